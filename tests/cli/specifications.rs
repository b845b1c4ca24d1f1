//! Other programs' files mean what their specifications say, and a doubtful guess gets a warning.

use crate::support::{Run, folder};

fn run(name: &str, content: impl AsRef<[u8]>, verb: &str, options: &str) -> Run {
    folder().with(name, content).run(&format!("{verb} {name} {options}"))
}

/// The edges of a file, without the header.
#[track_caller]
fn edges(run: &Run) -> &str {
    run.ok().split_once('\n').unwrap().1
}

/// A file as `convert` writes it in another format.
fn converted(name: &str, content: impl AsRef<[u8]>, output: &str) -> String {
    let folder = folder().with(name, content);
    folder.run(&format!("convert {name} -o {output}")).ok();
    folder.read(output)
}

#[test]
fn a_sparse_matrix_adds_up_repeated_entries() {
    let read = |kind: &str, body: &str, options: &str| {
        run("g.mtx", format!("%%MatrixMarket matrix coordinate {kind}\n{body}"), "convert", options)
    };
    let split_above = "2 2 3\n1 2 1\n1 2 2\n2 1 3";
    assert_eq!(edges(read("real general", split_above, "").says("added up 1 repeated")), "0,1,3\n");
    assert_eq!(edges(&read("real general", split_above, "--undirected")), "0,1,3\n");
    assert_eq!(edges(&read("real general", split_above, "--directed")), "0,1,3\n1,0,3\n");
    assert_eq!(edges(&read("real general", split_above, "--merge mean")), "0,1,1.5\n1,0,3\n");
    assert_eq!(edges(&read("real general", split_above, "--merge sum")), "0,1,3\n");
    assert_eq!(
        read("real general", split_above, "--unweighted").out,
        read("pattern general", "2 2 2\n1 2\n2 1", "").out
    );
    // An entry and its mirror image are still averaged.
    assert_eq!(edges(&read("real general", "2 2 3\n1 2 1\n1 2 2\n2 1 5", "--undirected")), "0,1,4\n");
    assert_eq!(edges(&read("pattern symmetric", "3 3 4\n2 1\n3 1\n3 2\n3 1", "")), "0,1,1\n0,2,2\n1,2,1\n");
    assert_eq!(edges(read("real symmetric", "2 2 2\n2 1 1\n1 2 1", "").says("entries in both")), "0,1,2\n");
    assert_eq!(edges(&folder().with_fixture("seeds").run("convert seeds/coo.npz")), "0,1,3\n");
}

#[test]
fn sums_of_unweighted_edges_keep_their_places_in_a_large_graph() {
    let path: String = (0..5000).map(|i| format!("{i} {}\n", i + 1)).collect();
    let run = run("g.txt", path + "2500 2501\n", "convert", "--merge sum");
    let mut expected = vec![1.0; 5000];
    expected[2500] = 2.0;
    run.has_column("weight", &expected, 0.0);
}

#[test]
fn konect_says_what_repeated_rows_mean() {
    let read = |text: &str, options: &str| run("out.g", text, "convert", options);
    let thrice = "% sym positive\n1 2\n1 2\n2 1\n";
    assert_eq!(read(thrice, "").clean(), "source,target,weight\n1,2,3\n");
    assert_eq!(read(thrice, "--merge mean").out, read("% sym unweighted\n1 2\n", "").out);
    assert_eq!(edges(&read("% asym positive\n1\t2 2\n1\t2 1\n2 1\t4\n", "")), "1,2,3\n2,1,4\n");

    let state = |events: &str, options: &str| {
        let run = run("out.g", format!("% sym dynamic\n{events}"), "matrix", options);
        run.clean();
        run.column("2")[0]
    };
    assert_eq!(state("1 2 +1\n1 2 -1\n1 2 +1\n", ""), 1.0);
    assert_eq!(state("1 2 +1\n2 1 -1\n2 3 +1\n", "--unweighted"), 0.0);
    assert_eq!(state("1 2 -1 20\n1 2 +1 10\n", ""), 0.0);

    read("% sym unweighted\n% 5 3 3\n1 2\n2 3\n", "")
        .says("warning: out.g, line 2: the file declares 5 edges, but has 2")
        .ok();
    let packed = folder().with_fixture("seeds").run("convert seeds/konect.tar.bz2");
    assert_eq!(packed.clean(), "source,target,weight\n1,2,2\n2,3,1\n");
}

#[test]
fn a_column_that_is_not_what_its_place_suggests_gets_a_warning() {
    let read = |text: &str, options: &str| run("g.txt", text, "info", options);
    for times in [
        "1 2 1082040961\n3 4 1082155839\n2 3 1082439619\n",
        "1 2 1082040961000\n2 3 1082439619000\n",
        "u v year\n1 2 1850\n2 3 7\n",
    ] {
        read(times, "--from edges").says("the weights look like times").ok();
        read(times, "--weight-column 3").clean();
        read(times, "--from edges --unweighted").clean();
    }
    read("1 2 1082040961\n3 4 1082155839\n2 3 1082439619\n", "").says("look like times").ok();
    read("1385982020 4 6\n1385982040 6 9\n", "").says("the sources look like times").ok();
    read("1,binds,2\n2,binds,3\n", "").says("looks like the edges' types").ok();

    let scores =
        "protein1 protein2 neighborhood fusion combined_score\na b 0 0 900\nb c 0 5 800\nc d 40 0 700\n";
    for options in ["", "--unweighted"] {
        read(scores, options)
            .says("2 of 3 rows are no edges")
            .says("another of \"fusion\", \"combined_score\"")
            .ok();
    }
    read(scores, "--weight-column combined_score").clean();
}

#[test]
fn sif_has_the_type_between_the_nodes() {
    let path = "node,101,102,103\n101,0,1,0\n102,1,0,1\n103,0,1,0\n";
    for name in ["g.sif", "g.txt"] {
        assert_eq!(run(name, "101 pp 102\n102 pp 103\n", "matrix", "").clean(), path);
    }
    let text = "node a\tbinds\tb\tc\nalone\n";
    let expected = "node,node a,b,c,alone\nnode a,0,1,1,0\nb,1,0,0,0\nc,1,0,0,0\nalone,0,0,0,0\n";
    assert_eq!(run("g.sif", text, "matrix", "").clean(), expected);
    assert_eq!(run("h.sif", converted("g.sif", text, "h.sif"), "matrix", "").clean(), expected);
    run("g.sif", "a b\n", "matrix", "").fails(1, &["line 1", "has no target"]);
}

#[test]
fn graphml_data_belongs_to_its_own_element_and_key() {
    let text = std::fs::read_to_string("tests/fixtures/seeds/yed.graphml").unwrap();
    let (before, after) = text.split_once("Bo").unwrap();
    let json = converted("g.graphml", [before.as_bytes(), b"Zo\xeb", after.as_bytes()].concat(), "h.json");
    assert!(json.contains(r#"{"id": "n0", "class": "own", "x": 1, "y": 2, "label": "Ada"}"#), "{json}");
    assert!(json.contains(r#"{"id": "n1", "class": "plain", "x": 3, "y": 4, "label": "Zoë"}"#), "{json}");
    assert!(json.contains(r#""weight": 2.0"#), "{json}");
    run("g.graphml", text.replace("undirected", "both"), "info", "").fails(1, &["the direction \"both\""]);
}

#[test]
fn a_gexf_attribute_is_not_overwritten_by_the_drawing() {
    let text = r#"<gexf><graph defaultedgetype="Directed"><attributes class="node"><attribute id="0" title="x"/></attributes>
        <nodes><node id="a"><attvalues><attvalue for="0" value="7"/></attvalues><viz:position x="1"/></node></nodes></graph></gexf>"#;
    let json = converted("g.gexf", text, "h.json");
    assert!(json.contains(r#""x": 7, "graphics.x": 1"#) && json.contains(r#""directed": true"#), "{json}");
}

#[test]
fn long_integers_stay_exact() {
    for long in ["9007199254740993", "-9007199254740993", "18446744073709551617"] {
        let text = format!(r#"{{"nodes": [{{"id": "a", "n": {long}, "list": [{long}]}}], "links": []}}"#);
        for output in ["h.json", "h.gml", "h.graphml", "h.gexf"] {
            let written = converted("g.json", &text, output);
            assert_eq!(written.matches(long).count(), 2, "{written}");
            assert!(!written.contains("double"), "{written}");
        }
    }
}

#[test]
fn pajek_is_read_with_plain_backslashes_relations_and_unlisted_vertices() {
    let text = "*Vertices 3\n1 \"C:\\dir\\\" 0.1 0.2\n3 \"a \"b\" c&#34;\"\n*Edges\n1: 1 2\n2: 2 3 5\n";
    let run = run("g.net", text, "convert", "");
    assert_eq!(run.clean(), "source,target,weight\nC:\\dir\\,2,1\n2,\"a \"\"b\"\" c\"\"\",5\n");
}

#[test]
fn a_pajek_name_may_hold_a_line_break() {
    let list = "source,target,weight\n\"a\nb&#9;\",c\\,2\n";
    assert_eq!(run("h.net", converted("g.csv", list, "h.net"), "convert", "").clean(), list);
    run("g.net", "*Vertices 2\n1 \"a\nb\"\n*Edges\n1 2", "info", "").fails(1, &["line 2", "not closed"]);
    run("g.net", "*Vertices 2\n1 a\n1 b\n*Edges\n1 2", "info", "").fails(1, &["line 3", "listed twice"]);
}

#[test]
fn a_pajek_partition_may_come_first_and_must_fit() {
    let network = "*Network n\n*Vertices 3\n*Edges\n1 2\n2 3\n";
    let side = |text: String| run("g.paj", text, "propagate", "--signal side --hops 0");
    side(format!("*Partition side\n*Vertices 3\n1\n1\n2\n{network}")).has_column(
        "side",
        &[1.0, 1.0, 2.0],
        0.0,
    );
    for values in ["*Vertices 2\n1\n2\n", "*Vertices 4\n1\n1\n2\n2\n"] {
        side(format!("{network}*Partition side\n{values}")).fails(1, &["values for 3 vertices"]);
    }
}

#[test]
fn other_binary_files_are_refused_by_name() {
    for (name, start, words) in [
        ("t.parquet", &b"PAR1\x15\0"[..], "a Parquet file"),
        ("t.csv.xz", b"\xfd7zXZ\0", "xz -d"),
        ("t.csv.zst", b"\x28\xb5\x2f\xfd\0", "zstd -d"),
        ("t.xls", b"\xd0\xcf\x11\xe0\0", "save the sheet as CSV"),
        ("t.xlsx", include_bytes!("../fixtures/seeds/book.xlsx"), "save the sheet as CSV"),
    ] {
        let folder = folder().with(name, start);
        for command in ["info", "propagate karate --signal", "label karate --labels", "info karate --nodes"] {
            folder.run(&format!("{command} {name}")).fails(1, &[name, words]);
        }
    }
    assert_eq!(edges(&run("g.csv", "PAR1,F2,2\nF2,BZh9,1\n", "convert", "")), "BZh9,F2,1\nF2,PAR1,2\n");
}

#[test]
fn the_heading_of_a_list_of_nodes_is_no_node() {
    let read = |list: &str| {
        folder()
            .with("g.csv", "source,target\nann,bo\n")
            .with("n.csv", list)
            .run("matrix g.csv --nodes n.csv")
    };
    for list in [
        "account\nbo\nann\n",
        "age,node\n3,bo\n4,ann\n",
        "holder,age\nbo,3\nann,4\n",
        "Holder ID,city\nbo,Oslo\nann,Lima\n",
    ] {
        assert_eq!(read(list).clean(), "node,bo,ann\nbo,0,1\nann,1,0\n");
    }
    assert!(read("cy\nbo\nann\n").says("\"cy\" has no edge").ok().starts_with("node,cy,bo,ann\n"));
    assert!(read("node\ncy\nbo\nann\n").clean().starts_with("node,cy,bo,ann\n"));
}

#[test]
fn features_of_python_objects_leave_the_labels() {
    let folder = folder().with_fixture("seeds");
    folder.run("convert seeds/objects.npz -o out").says("node_features holds Python objects").ok();
    assert_eq!(folder.read("out/labels.csv"), "node,label\n0,0\n1,1\n2,1\n");
}

#[test]
fn labels_that_are_spelled_nearly_alike_get_a_warning() {
    for other in ["Zoë.", "zoë"] {
        let folder =
            folder().with_fixture("formats").with("l.csv", format!("node,label\na,Zoë\nb,{other}\n"));
        folder.run("label formats/g.csv --labels l.csv").says("some labels differ only in").ok();
    }
}
