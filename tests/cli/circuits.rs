//! `solve` and `resistance`.

use crate::support::{Folder, folder};

/// Resistors of 1 and of 1/4 in a row, and another component.
fn circuit() -> Folder {
    folder().with("g.csv", "source,target,weight\na,b,1\nb,c,4\nd,e,1\n")
}

#[test]
fn solve_gives_potentials_and_says_what_it_took_out() {
    let files = circuit().with("b.csv", "node,current\nc,-3\na,3\nb,0\nd,2\ne,0\n");
    let run = files.run("solve g.csv --signal b.csv");
    run.says("its mean on each of the 2 components").has_column(
        "current",
        &[2.25, -0.75, -1.5, 0.5, -0.5],
        1e-12,
    );
}

#[test]
fn resistance_takes_every_edge_or_the_given_pairs() {
    circuit().run("resistance g.csv").has_column("resistance", &[1.0, 0.25, 1.0], 1e-12);
    for pairs in
        ["c,a\nb,b\n", "from;to\nc;a\nb;b\n", "note,target,source\nx,a,c\ny,b,b\n", ",u,v\n0,c,a\n1,b,b\n"]
    {
        let run = circuit().with("p.csv", pairs).run("resistance g.csv --pairs p.csv");
        assert_eq!(run.clean(), "source,target,resistance\nc,a,1.25\nb,b,0\n");
    }
    let apart = circuit().with("p.csv", "a,e\n").run("resistance g.csv --pairs p.csv");
    assert_eq!(apart.says("no path joins 1 pair").column("resistance"), [f64::INFINITY]);
}

#[test]
fn resistance_refuses_unknown_nodes_and_negative_weights() {
    circuit()
        .with("p.csv", "a,b\na,z\n")
        .run("resistance g.csv --pairs p.csv")
        .fails(1, &["p.csv", "no node \"z\""]);
    folder().with("g.csv", "a,b,-1\nb,c,1\n").run("resistance g.csv").fails(1, &["negative", "--unweighted"]);
}
