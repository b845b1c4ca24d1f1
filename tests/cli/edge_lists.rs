//! Edge lists as people and programs save them.

use std::io::Write;

use crate::support::*;

const PATH: &str = "node,a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n";
const WEIGHTED: &str = "node,a,b,c\na,0,0.5,0\nb,0.5,0,2\nc,0,2,0\n";

#[track_caller]
fn counts(content: &str, nodes: usize, edges: usize) -> Run {
    let run = folder().with("g.csv", content).run("info g.csv");
    assert!(run.ok().contains(&format!("nodes,{nodes}\nedges,{edges}\n")), "{content:?} gives {}", run.out);
    run
}

#[test]
fn every_layout_of_one_graph_reads_alike() {
    for content in [
        "a,b\nb,c",
        "a,b\nb,a\nb,c\n",
        "a;b\r\nb;c\r\n",
        "a\tb\rb\tc\r",
        "  a   b\nb\tc  \n",
        "a , b\n\n,\n\"b\", \"c\"\n",
        "a,b,\nb,c,\n",
        "sep=;\r\na;b\r\nb;c\r\n",
        "# a \"comment\n% another\na b # and one more\nb c\n",
        "#generated\n#Nodes: b\na b\n#one more remark\nb c\n",
        "Target,Year,SOURCE\nb,1999,a\nc,2004,b\n",
        "Start,End,Source,Target\n1999,2000,a,b\n1999,2004,b,c\n",
        "#,from,to\n1,a,b\n2,b,c\n",
        ",src,dst\n0,a,b\n1,b,c\n",
        "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n",
        "My graph\n\nsource,target\na,b\nb,c\n",
        "My graph, 2024;\n;\nnode1;node2\na;b\nb;c\n",
        "My graph\n\na,b\nb,c\n",
        ",,\n,source,target\n,a,b\n,b,c\n",
        "source,target\na,b\nsource,target\nb,c\n",
        "a b {}\nb c {'colour': 'red, dark'}\n",
    ] {
        assert_eq!(adjacency(content, "").clean(), PATH, "{content:?}");
    }
}

#[test]
fn every_spelling_of_the_weights_reads_alike() {
    for content in [
        "a,b,0.5\nb,c,2\n",
        "a,b,5e-1,1999\nb,c,+2.0,2004\n",
        "\u{feff}from;to;weight\r\na;b;0,5\r\nb;c;2,000\r\n",
        "a b 0,5\nb c 2\n",
        "count,to,from\n0.5,b,a\n2,c,b\n",
        "one,other,strength\na,b,0.5\nb,c,2\n",
        "one,other,year,value\na,b,1999,0.5\nb,c,2004,2\n",
        "a b {'weight': 0.5}\nb c {'colour': 'red', 'weight': np.float64(2.0)}\n",
        "a,b,0.25\nb,a,0.75\nb,c,0\nb,c,2\na,c,1\na,c,-1\n",
    ] {
        assert_eq!(adjacency(content, "").ok(), WEIGHTED, "{content:?}");
    }
    let chosen =
        adjacency("w,p,q\n0.5,a,b\n2,b,c\n", "--source-column P --target-column q --weight-column w");
    assert_eq!(chosen.says("weighted by \"w\"").clean(), WEIGHTED);
    assert_eq!(adjacency("a,b,0.5\nb,c,heavy\n", "--unweighted").clean(), PATH);
    assert_eq!(
        adjacency("source,target,year\na,b,1999\nb,c,2004\n", "").says("ignored \"year\"").clean(),
        PATH
    );
}

#[test]
fn names_are_text() {
    counts("C#,Java\nGo,F#\nGo,C\n", 5, 3);
    counts("NA,007\n7,NA\n\"Paris, TX\",Zürich\n", 5, 3);
    counts("#rust,#go\n#go,#c\n#zig,#d\n", 5, 3);
    counts("New York,Los Angeles\nLos Angeles,San Jose\n", 3, 2);
    counts("\"two\nlines\",\"say \"\"hi\"\"\"\n\"Al\" B,\"two\nlines\"\n", 3, 2);
    counts("sp|P1 sp|P2\nsp|P2 sp|P3\n", 3, 2);
    counts("from,to\nto,be\n", 3, 2);
    counts("1,2\n1.0,2\n", 3, 2).says("warning: g.csv, line 2: \"1\" and \"1.0\" are different");
}

#[test]
fn names_that_may_be_slips_get_a_warning() {
    for (a, b) in [("Dan", "DAN"), ("Zo\u{eb}", "Zoe\u{308}"), ("Ann Lee", "Ann\u{a0}Lee"), ("13", "1.3E+01")]
    {
        counts(&format!("{a},x\n{b},x\n"), 3, 2).says("are different nodes");
    }
    let star: String = (1..30).map(|i| format!("0,{i}\n")).collect();
    counts(&(star + "NaN,3\n"), 31, 30).says("line 30: the nodes are integers, except for \"NaN\"");
}

#[test]
fn nodes_are_sorted_as_numbers_only_if_all_are_integers() {
    let header = |content| adjacency(content, "").ok().lines().next().unwrap().to_owned();
    assert_eq!(
        header("10,9\n9,-3\n-20,007\n7,98765432109876543210\n"),
        "node,-20,-3,007,7,9,10,98765432109876543210"
    );
    assert_eq!(header("10,9\n9,x\n"), "node,10,9,x");
}

#[test]
fn a_first_row_that_may_be_a_header_is_an_edge_with_a_warning() {
    counts("0,1\n0,5\n5,7\n", 4, 3).clean();
    counts("0,1\na,b\nb,c\n", 5, 3).says("warning: g.csv, line 1").says("--header");
    counts("u,v\n1,2\n2,3\n", 3, 2).clean();
    assert_eq!(adjacency("0,1\na,b\nb,c\n", "--header").clean(), PATH);
    assert!(adjacency("source,target\na,b\n", "--no-header").clean().starts_with("node,a,b,source,target"));
}

#[test]
fn repeats_are_merged_by_the_rule_and_counted() {
    for (rule, weight) in [("mean", 2.0), ("sum", 4.0), ("max", 3.0), ("min", 1.0)] {
        let run = adjacency("a,b,1\nb,a,3\na,b,0\n", &format!("--merge {rule}"));
        run.says("merged 1 repeated edge").says("warning: repeated weights disagree").has_column(
            "b",
            &[weight, 0.0],
            0.0,
        );
    }
    adjacency("a,b\nb,a\n", "--merge sum").has_column("b", &[2.0, 0.0], 0.0);
    counts("a,b,0.1\na,b,0.2\na,b,-0.3\nc,c,0\n", 3, 0);
}

#[test]
fn only_the_formats_own_field_makes_a_graph_directed() {
    let directed = |content| counts(content, 2, 1).out.contains("directed,true");
    assert!(directed("% asym unweighted\n% 1 2 2\n1 2\n"));
    assert!(!directed("% sym unweighted\n1 2\n"));
    assert!(!directed("# Directed graph\n% asym is not a field here\n1\t2\n"));
    counts("% bip unweighted\n1 1\n1 2\n", 3, 2);
    counts("1 2\t0.5\n2 3\t1\n", 3, 2);
}

#[test]
fn packed_piped_and_utf16_text_reads_alike() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(b"a,b\nb,c\n").unwrap();
    let packed = packed.finish().unwrap();
    assert_eq!(folder().pipe(&packed, "matrix -").clean(), PATH);
    adjacency(&packed[..packed.len() - 6], "").fails(1, &["g.csv", "cut short"]);
    let utf16: Vec<u8> = "\u{feff}a\tb\r\nb\tc\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(adjacency(utf16, "").clean(), PATH);
    adjacency(b"a,b\nb,Z\xfcrich\n", "").fails(1, &["line 2", "UTF-8"]);
}

#[test]
fn a_list_of_nodes_gives_the_order_and_the_isolated_ones() {
    let folder = folder()
        .with("g.csv", "a,New York\n")
        .with("n.csv", "node\nNew York\nz\na\n")
        .with("short.csv", "a\n");
    assert!(folder.run("matrix g.csv --nodes n.csv").ok().starts_with("node,New York,z,a\nNew York,0,0,1\n"));
    assert!(
        folder.run("matrix g.csv --nodes n.csv --largest-component").ok().starts_with("node,New York,a\n")
    );
    folder.run("matrix g.csv --nodes short.csv").fails(1, &["short.csv", "\"New York\""]);
}

#[test]
fn bad_input_names_the_line_and_the_value() {
    for (content, line, value) in [
        ("a,b,1\nb,c,abc\n", 2, "\"abc\" is not a number"),
        ("a,b,abc\nb,c,1\n", 1, "abc"),
        ("1,2,1\r\n2,3,NaN\r\n", 2, "\"NaN\" is not a finite"),
        ("source,target,weight\r1,2,inf\r", 2, "inf"),
        ("a,b,1\nb,c,\n", 2, "missing"),
        ("a,b\nc\nd,e\n", 2, "\"c\" has one cell"),
        ("New York,Boston\nLos Angeles\n", 2, "one cell"),
        ("a,b\n,c\n", 2, "empty name"),
        ("a;b;1,200\nb;c;3\n", 1, "\"1,200\" is ambiguous"),
        ("a;b;0,5\nb;c;1.200\n", 2, "\"1.200\" is ambiguous"),
        ("source,target,weight\na,b,0,5\n", 2, "4 cells"),
        ("a,b\n\"b,c\nc,d\n", 2, "never closed"),
        ("source,target\n", 1, "no edges"),
        ("", 1, "empty"),
    ] {
        adjacency(content, "").fails(1, &[&format!("g.csv, line {line}:"), value]);
    }
    adjacency("a,b\n", "--weight-column cost").fails(1, &["\"cost\""]);
    folder().run("info absent.csv").fails(1, &["absent.csv"]);
}

#[test]
fn a_file_read_in_parts_is_read_whole() {
    let rows = |spell: fn(usize) -> String| {
        (1..80_000).map(|i| format!("{},{},{}\r\n", spell(i - 1), spell(i), i % 3 + 1)).collect::<String>()
    };
    for content in [rows(|i| i.to_string()), rows(|i| format!("n{i}"))] {
        let folder = folder().with("g.csv", &content).with("bad.csv", content + "1,2,x\n");
        let degrees = |threads| folder.run(&format!("info g.csv --degrees --threads {threads}"));
        assert_eq!(
            degrees(1).column("out_degree").iter().sum::<f64>(),
            (1..80_000).map(|i| f64::from(2 * (i % 3 + 1))).sum::<f64>()
        );
        assert!(degrees(1).ok() == degrees(4).ok());
        folder.run("info bad.csv --threads 4").fails(1, &["line 80000:"]);
    }
}
