//! `generations` on graphs of one's own. The walk-through's test has the built-in one.

use crate::support::{Folder, folder};

const ERRORS: [&str; 4] = ["error", "error_fewer_edges", "error_more_nodes", "error_new_graph"];

fn with_graph(family: &str) -> Folder {
    let folder = folder();
    folder.run(&format!("generate {family} -o g.csv")).ok();
    folder
}

#[test]
fn only_the_first_generation_grows_with_the_graph_and_reaches_past_its_degree() {
    for nodes in [100.0, 200.0] {
        let run = with_graph(&format!("ring --nodes {nodes}")).run("generations g.csv");
        run.clean();
        assert_eq!(run.column("parameters"), [nodes, 8.0, 4.0, 1.0]);
        let hops = run.column("hops");
        assert!(hops[0] > 10.0, "{hops:?}");
        assert_eq!(hops[2..], [3.0, 1.0]);
        assert_eq!(run.err.matches("note: ").count() - run.err.matches("note: g.csv").count(), 4);
    }
}

#[test]
fn graphs_of_few_distinct_eigenvalues_and_signed_ones_are_fitted_too() {
    let signed: String =
        (0..40).map(|i| format!("{i},{},{}\n", (i + 1) % 40, if i % 3 == 0 { -2 } else { 1 })).collect();
    let families = ["star --nodes 30", "complete --nodes 16", "hypercube --dimension 5"];
    for folder in families.map(with_graph).into_iter().chain([folder().with("g.csv", signed)]) {
        let run = folder.run("generations g.csv --plot g.svg");
        run.clean();
        // Answering 0 is among each layer's choices, and has an error of 1.
        assert!(run.column("error").iter().all(|&error| error < 1.02), "{}", run.out);
        assert!(ERRORS.iter().flat_map(|name| run.column(name)).all(f64::is_finite), "{}", run.out);
        assert!(!folder.read("g.svg").contains("NaN"));
    }
}

#[test]
fn the_part_that_is_used_is_stated_and_a_tiny_graph_refused() {
    let ring: String = (0..20).map(|i| format!("{i},{}\n", (i + 1) % 20)).collect();
    let folder = folder().with("g.csv", ring + "a,b\n3,3\n");
    let run = folder.run("generations g.csv --directed");
    run.says("20 of the 22 nodes are used").says("direction is ignored").says("self-loops are ignored");
    assert_eq!(run.column("nodes"), [20.0; 4]);
    folder.run("generations data/directed.csv").fails(1, &["16 connected nodes are needed, and this has 4"]);
    folder.run("generations --max-memory 2M").fails(1, &["take a smaller graph"]);
}

#[test]
fn the_seed_alone_decides_the_errors() {
    let folder = folder();
    let errors = |flags: &str| folder.run(&format!("generations karate {flags}")).column("error");
    assert_eq!(errors("--seed 1"), errors("--seed 1"));
    assert_ne!(errors("--seed 1"), errors("--seed 2"));
}
