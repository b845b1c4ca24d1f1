//! What `info` says of attributes and degrees, and messages that list what there is to choose from.

use crate::support::folder;

/// `c0,c1,…`
fn headings(count: usize) -> String {
    (0..count).map(|j| format!("c{j}")).collect::<Vec<_>>().join(",")
}

#[test]
fn info_names_the_attributes_of_nodes_and_edges() {
    let json = r#"{"nodes": [{"id": "a", "pm2.5": 3, "place": [0, 1]}, {"id": "b", "pm2.5": 4, "place": [2, 3]}],
                   "links": [{"source": "a", "target": "b", "weight": 2, "since": 1999}]}"#;
    let folder =
        folder().with("g.json", json).with("g.csv", "source,target,weight,kind\na,b,1,road\nc,d,1,rail");
    folder.run("info g.json").says("file: pm2.5, place\n").says("numbers: since, weight\n").ok();
    folder.run("info g.csv --largest-component").says("numbers: weight, kind\n").ok();
    assert!(!folder.run("info data/karate.csv").err.contains("attributes"));
}

#[test]
fn info_says_what_the_degrees_are() {
    let folder = folder().with("g.csv", "a,b,2\nb,c,3");
    assert!(!folder.run("info g.csv").says("degrees are weighted").err.contains("out-degrees"));
    assert!(
        !folder.run("info g.csv --directed --unweighted").says("out-degrees").err.contains("are weighted")
    );
    assert!(!folder.run("info g.csv --unweighted").err.contains("degrees"));
}

#[test]
fn the_columns_to_choose_from_are_all_listed() {
    let row = ["1"; 30].join(",");
    let folder = folder()
        .with("g.csv", format!("source,target,{}\na,b,{row}", headings(30)))
        .with("x.csv", format!("node,{}\na,{row}\nb,{row}", headings(30)));
    for arguments in [
        "info g.csv --weight-column absent",
        "fourier g.csv -q --signal x.csv --signal-columns absent",
        "fourier g.csv -q --signal x.csv --node-column absent",
        "cluster g.csv -q --labels x.csv",
    ] {
        folder.run(arguments).fails(1, &["\"c0\"", "\"c29\""]);
    }
}

#[test]
fn thousands_of_columns_do_not_flood_the_screen() {
    let table = format!("source,target,{}\na,b,{}", headings(3000), ["1"; 3000].join(","));
    let run = folder().with("g.csv", table).run("info g.csv --weight-column absent");
    run.fails(1, &["and 2802 more"]);
    assert!(run.err.len() < 3000);
}

#[test]
fn opposite_weights_that_cancel_leave_a_graph_that_can_be_drawn() {
    let folder = folder().with("g.csv", "x,y,1\ny,z,1\nz,x,1\nc,d,1\nd,c,-1\n");
    folder.run("info g.csv --directed --plot g.svg").ok();
    assert!(!folder.read("g.svg").contains("NaN"));
    assert!(!folder.run("report g.csv --directed").ok().contains("\"NaN"));
}
