//! Files that are small beside the memory limit, but would grow past it, are refused.

use crate::support::folder;

/// Each file has at most 1 MB, and so passes the rule that it must fit four times.
const LIMIT: &str = "--max-memory 6MB";
const COUNT: usize = 250_000;

#[test]
fn what_is_made_of_a_graph_file_counts() {
    let names: String = (0..COUNT / 2).map(|i| format!("n{i} ")).collect();
    for (name, content) in [
        ("g.csv", ",".repeat(COUNT)),
        ("g.csv", "1,2\n".repeat(COUNT)),
        ("g.adjlist", "a ".repeat(COUNT)),
        ("g.sif", names),
        ("g.json", format!(r#"{{"nodes": [{{"id": 0, "x": [{}0]}}], "links": []}}"#, "0,".repeat(COUNT))),
        ("g.json", format!(r#"{{"nodes": [{}{{}}], "links": []}}"#, "{},".repeat(COUNT))),
        ("g.gml", format!("graph [ node [ id 0 {} ] ]", "a 0 ".repeat(COUNT))),
        ("g.net", format!("*Vertices 2\n*Edgeslist\n1 {}", "2 ".repeat(2 * COUNT))),
        ("g.graph", format!("2 1\n{}\n1\n", "2 ".repeat(2 * COUNT))),
        ("g.mtx", format!("%%MatrixMarket matrix array real general\n700 700\n{}", "2\n".repeat(700 * 700))),
    ] {
        folder().with(name, content).run(&format!("info {name} {LIMIT}")).fails(1, &[name, "--max-memory"]);
    }
}

#[test]
fn files_of_values_keep_to_the_limit_too() {
    for content in ["1,".repeat(COUNT), "1\n".repeat(2 * COUNT)] {
        let folder = folder().with("t.csv", content);
        for command in [
            "propagate karate --signal t.csv",
            "train karate --features t.csv",
            "label karate --labels t.csv",
            "filter karate --signal t.csv --response theta:t.csv",
            "knn t.csv",
        ] {
            folder.run(&format!("{command} {LIMIT}")).fails(1, &["t.csv", "--max-memory"]);
        }
    }
}

#[test]
fn a_single_value_is_bounded() {
    let long = "x".repeat((4 << 20) + 1);
    for (name, content) in [
        ("g.csv", format!("a,{long}\n")),
        ("g.adjlist", format!("a {long}\n")),
        ("g.json", format!(r#"{{"nodes": [{{"id": 0, "x": "{long}"}}], "links": []}}"#)),
        ("g.graphml", format!(r#"<graphml><graph><node id="{long}"/></graph></graphml>"#)),
    ] {
        folder()
            .with(name, content)
            .run(&format!("info {name}"))
            .fails(1, &["line 1", "the limit is 4194304"]);
    }
}
