//! Files of signals, and how their rows find their nodes.

use crate::support::*;

/// The signals as they were read, on the path 0–1–2 or a–b–c.
fn read(graph: &str, signal: impl AsRef<[u8]>, options: &str) -> Run {
    folder()
        .with("g.csv", graph)
        .with("x.csv", signal)
        .run(&format!("propagate g.csv --signal x.csv --hops 0 {options}"))
}

const NUMBERED: &str = "1,0\n1,2\n";
const NAMED: &str = "a,b\nb,c\n";

#[test]
fn rows_are_joined_by_name() {
    for (content, options) in [
        ("node,x\n2,30\n0,10.5\n1,20\n", ""),
        ("x;Node\n30;2\n10,5;0\n20;1\n", ""),
        ("id,x\n2,30\n0,10.5\n1,20\n", ""),
        (",node,x\n0,2,30\n1,0,10.5\n2,1,20\n", ""),
        ("Readings\n\nnode,x,\n2,30,\n0,10.5,\n1,20,\n", ""),
        ("x,station,kind\n30,2,a\n10.5,0,b\n20,1,c\n", "--node-column station --signal-columns x"),
        ("node,2,0,1\nx,30,10.5,20\n", "--transpose"),
        ("x\n10.5\n20\n30\n", ""),
    ] {
        assert_eq!(read(NUMBERED, content, options).clean(), "node,x\n0,10.5\n1,20\n2,30\n", "{content:?}");
    }
}

#[test]
fn tables_without_names_get_numbered_columns_and_the_graphs_order() {
    let expected = "node,x0\na,10.5\nb,20\nc,30\n";
    assert_eq!(read(NAMED, "10.5\n20\n30\n", "").says("node order").clean(), expected);
    assert_eq!(read(NAMED, "c,30\na,10.5\nb,20\n", "").clean(), expected);
    assert_eq!(read(NAMED, "10.5,20,30\n", "--transpose").clean(), expected);
    assert_eq!(read(NAMED, "c,a,b\n30,10.5,20\n", "--transpose").clean(), expected);
    assert_eq!(read(NAMED, ",x0\n0,10.5\n1,20\n2,30\n", "").clean(), expected);
    read("0,1,0\n1,0,1\n0,1,0\n", "town,x\nq,1\np,2\nr,3\n", "").says("match no node").has_column(
        "x",
        &[1.0, 2.0, 3.0],
        0.0,
    );
}

#[test]
fn integers_above_decimals_are_a_header_if_the_row_count_says_so() {
    assert!(read(NAMED, "2023,2024\n.5,1\n2,3\n4,5\n", "").clean().starts_with("node,2023,2024\na,0.5,1\n"));
    assert!(read(NAMED, "2023,2024\n.5,1\n2,3\n", "").clean().starts_with("node,x0,x1\na,2023,2024\n"));
    let (matrix, sensors) = ("0,1,0\n1,0,1\n0,1,0\n", "773,767,717\n64.5,67.5,61.5\n");
    read(matrix, sensors, "--transpose").says("warning:").says("--signal-header").has_column(
        "x1",
        &[64.5, 67.5, 61.5],
        0.0,
    );
    assert_eq!(
        read(matrix, sensors, "--transpose --signal-header").clean(),
        "node,x0\n0,64.5\n1,67.5\n2,61.5\n"
    );
}

#[test]
fn faults_name_the_nodes_and_values() {
    for (content, words) in [
        ("node,x\na,1\nb,2\nd,3\n", ["line 4", "no node \"d\", and there is no row for \"c\""]),
        ("node,x\na,1\nb,2\nb,3\n", ["line 4", "\"b\" is repeated"]),
        ("node,x\na,1\nb,2\n", ["x.csv", "no row for node \"c\""]),
        ("node,x\na,1\nb,\nc,3\n", ["line 3", "denoise"]),
        ("node,x\na,1\nb,NA\nc,3\n", ["line 3", "denoise"]),
        ("a,abc\nb,2\nc,3\n", ["line 1", "\"abc\" is not a number"]),
        ("1\ninf\n3\n", ["line 2", "\"inf\""]),
        ("x\n1\n\"\"\n3\n", ["line 3", "denoise"]),
        ("1\n2\n", ["2 nodes", "has 3"]),
        ("1,2,3\n", ["x.csv", "--transpose"]),
        ("node\na\nb\nc\n", ["x.csv", "no column of values"]),
    ] {
        read(NAMED, content, "").fails(1, &words);
    }
}

#[test]
fn nodes_beside_an_index_are_found_and_near_misses_get_a_warning() {
    read(NAMED, ",name,x\n0,c,3\n1,b,2\n2,a,1\n", "").has_column("x", &[1.0, 2.0, 3.0], 0.0);
    read(NUMBERED, ",name,x\n0,2,3\n1,1,2\n2,0,1\n", "").says("warning:").says("--node-column");
    for ids in ["2,5\n1,6\n9,7\n", "2.0,5\n1.0,6\n0.0,7\n"] {
        read(NUMBERED, format!("key,x\n{ids}"), "").says("warning:").says("looks like the nodes");
    }
    read(NUMBERED, "id,x\n2,5\n1,6\n9,7\n", "").fails(1, &["no node \"9\""]);
    read(NUMBERED, "id,x\n2.0,5\n1.0,6\n0.0,7\n", "").says("warning:").says("names no node");
    read(NUMBERED, "0,1\n0.5,1\n0.6,2\n", "").says("warning:").says("--signal-header");
}

#[test]
fn a_column_of_remarks_is_left_out_with_a_warning() {
    let run = read(NAMED, "node,state,x\na,ok,1\nb,ok,2\nc,new,3\n", "");
    assert_eq!(run.says("\"state\" holds only text").ok(), "node,x\na,1\nb,2\nc,3\n");
}

#[test]
fn the_largest_component_takes_its_rows_from_a_signal_on_all_nodes() {
    let run = read("a,b\nb,c\nd,e\n", "node,x\ne,5\nd,4\nc,3\nb,2\na,1\n", "--largest-component");
    run.says("skipped 2 nodes").has_column("x", &[1.0, 2.0, 3.0], 0.0);
}

#[test]
fn arrays_are_read_by_order() {
    let folder = folder().with("g.csv", NAMED).with("x.csv", "x,y\n1,4\n2,5\n3,6.5\n");
    folder.run("propagate g.csv --signal x.csv --hops 0 -o x.npy").ok();
    assert_eq!(
        folder.run("propagate g.csv --signal x.npy --hops 0").clean(),
        "node,x0,x1\na,1,4\nb,2,5\nc,3,6.5\n"
    );
    folder.run("propagate data/karate.csv --signal x.npy").fails(1, &["3 rows", "34 nodes"]);
    let bytes = std::fs::read(folder.path("x.npy")).unwrap();
    read(NAMED, &bytes[..bytes.len() - 9], "").fails(1, &["cut short"]);
}
