//! Which column names the nodes, and tables of labels that would be misread.

use crate::support::{Run, folder};

const PATH: &str = "source,target\n0,1\n1,2\n2,3\n";

fn signal(content: &str, options: &str) -> Run {
    folder()
        .with("g.csv", PATH)
        .with("x.csv", content)
        .run(&format!("propagate g.csv --signal x.csv --hops 0 {options}"))
}

fn labels(content: &str, options: &str) -> Run {
    folder().with("g.csv", PATH).with("y.csv", content).run(&format!("label g.csv --labels y.csv {options}"))
}

#[test]
fn an_identifier_names_the_nodes_wherever_it_stands() {
    for heading in ["id", "Node ID", "name", "station"] {
        let run = signal(&format!("value,{heading}\n30,3\n10,1\n0.5,0\n20,2\n"), "");
        assert_eq!(run.clean(), "node,value\n0,0.5\n1,10\n2,20\n3,30\n");
    }
    signal("value,id\n30,4\n10,2\n0.5,1\n20,3\n", "").fails(1, &["no node \"4\""]);
    signal("value,id\n30,14\n10,12\n0.5,11\n20,13\n", "").says("warning:").says("names no node").ok();
    signal("value,id\n0,3\n1,1\n2,0\n3,2\n", "").says("warning:").says("--node-column").ok();
    assert!(labels("label,site\nb,3\nb,2\na,1\na,0\n", "").ok().contains("\n0,a,1\n"));
}

#[test]
fn a_heading_is_not_taken_for_the_first_label() {
    labels("label\na\na\nb\n", "").fails(1, &["3 rows for 4 nodes"]);
    labels("faction\n0\n0\n1\n", "").fails(1, &["3 rows for 4 nodes"]);
    labels("faction\na\na\nb\n", "").says("warning:").says("if it is a heading");
    assert!(!labels("a\na\nb\nb\n", "").err.contains("heading"));
}

#[test]
fn a_misspelt_column_of_nodes_is_refused() {
    let files = folder().with("g.csv", PATH).with("y.csv", "id,account,label\n7,3,a\n8,0,b\n");
    let train = |column: &str| {
        files.run(&format!(
            "train g.csv --labels y.csv --epochs 1 --split random:100/0/0 --node-column {column}"
        ))
    };
    train("acount").fails(1, &["no column \"acount\""]);
    train("account").ok();
}

#[test]
fn two_spellings_of_one_text_are_one_class() {
    let run = labels("node,label\n0,caf\u{e9}\n1,cafe\u{301}\n3,bar\n", "--probabilities");
    assert_eq!(run.ok().lines().next().unwrap().matches("caf").count(), 1);
}

#[test]
fn a_table_that_lies_the_other_way_is_told_so() {
    let table = "node,0,1,2,3\nx,5,6,7,8\n";
    signal(table, "").fails(1, &["--transpose"]);
    signal(table, "--transpose").has_column("x", &[5.0, 6.0, 7.0, 8.0], 0.0);
    labels("node,0,1,2,3\nlabel,a,a,b,b\n", "").fails(1, &["transpose"]);
}
