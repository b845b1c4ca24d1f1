//! What a report says is true of its graph. `tests/browser` drives the page.

use crate::support::folder;

fn assert_says(edges: &str, flags: &str, sentences: &[&str]) {
    let run = folder().with("g.csv", edges).run(&format!("report g.csv {flags}"));
    for sentence in sentences {
        assert!(run.ok().contains(sentence), "{sentence}");
    }
}

fn list(edges: impl Iterator<Item = (usize, usize)>) -> String {
    edges.map(|(i, j)| format!("n{i},n{j}\n")).collect()
}

fn two_cliques() -> String {
    list((0..10).flat_map(|i| (i / 5 * 5..i).map(move |j| (i, j))).chain([(0, 5)]))
}

#[test]
fn the_words_follow_from_the_cut() {
    let cliques =
        ["sides of 5 and 5 nodes", "breaks 1 of its 21 edges", "conductance is 0.0476", "a bottleneck"];
    assert_says(&two_cliques(), "", &cliques);
    assert_says(
        &list((1..10).map(|leaf| (0, leaf))),
        "",
        &["conductance is 1:", "eigenvalue is repeated", "no groups"],
    );
    let camps = "source,target,weight\na,b,1\nc,d,1\na,c,-1\nb,d,-1";
    assert_says(
        camps,
        "",
        &["sign of eigenvector 0", "break this rule number 0", "the positive edges make 2 clusters"],
    );
    assert_says("a,a", "", &["nothing to cut"]);
}

#[test]
fn the_laplacian_that_is_named_is_the_one_that_filters() {
    let ones: String = (0..10).map(|i| format!("n{i},1\n")).collect();
    let folder = folder().with("g.csv", two_cliques()).with("x.csv", ones);
    for (flag, name, vector_0, keeps_a_constant) in [
        ("", "random-walk Laplacian", "is the same on every node", true),
        ("--laplacian combinatorial", "combinatorial Laplacian", "is the same on every node", true),
        ("--laplacian normalized", "normalized Laplacian", "follows the root of each node's degree", false),
    ] {
        let run = folder.run(&format!("report g.csv --signal x.csv {flag}"));
        assert!(
            run.ok().contains(&format!("uses the {name}"))
                && run.out.contains(&format!("Eigenvector 0 {vector_0}"))
        );
        let data = run.out.split(r#"application/json">"#).nth(1).unwrap().split("</script>").next().unwrap();
        let data: serde_json::Value = serde_json::from_str(data).unwrap();
        let beyond_the_constant = &data["frames"]["filters"][9]["scale"]["clipped"];
        assert_eq!(beyond_the_constant[1].is_null(), keeps_a_constant, "{name}");
    }
}

#[test]
fn indices_and_counts_are_those_of_the_largest_component() {
    let edges = two_cliques() + &list((10..610).step_by(2).map(|i| (i, i + 1)));
    let sentences = [
        "301 components",
        "Spectrum of the largest component",
        "which has 10 eigenvalues",
        "changes sign across 1 of 21 edges in the largest component",
        "with 10 parameters, reaches",
    ];
    assert_says(&edges, "", &sentences);
}

#[test]
fn on_a_large_graph_brunas_filter_is_said_to_be_truncated() {
    let sentences = [
        "would have 3100 parameters. Truncated to the lowest 24",
        "The lowest 24 of 3100 eigenvalues",
        "degree 3, with 4 parameters, reaches 7 of 3100 nodes",
        "GCN, whose filter has no parameters, reaches 3 of 3100 nodes",
    ];
    assert_says(&list((0..3100).map(|i| (i, (i + 1) % 3100))), "", &sentences);
}
