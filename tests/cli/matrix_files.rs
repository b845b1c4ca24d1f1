//! Adjacency matrices, and telling them from edge lists.

use crate::support::*;

const NAMED: &str = "node,a,b,c\na,0,1,0\nb,1,0,2.5\nc,0,2.5,0\n";
const BARE: &str = "node,0,1,2\n0,0,1,0\n1,1,0,2.5\n2,0,2.5,0\n";

#[test]
fn names_may_be_on_rows_columns_both_or_neither() {
    for (content, expected) in [
        (NAMED, NAMED),
        (",c,a,b\na,0,0,1\nb,2.5,1,0\nc,0,0,2.5\n", NAMED),
        ("a;b;c\n0;1;0\n1;0;2,5\n0;2,5;0\n", NAMED),
        ("a,0,1,0\nb,1,0,2.5\nc,0,2.5,0\n", NAMED),
        ("\"a\" \"b\" \"c\"\n\"a\" 0 1 0\n\"b\" 1 0 2.5\n\"c\" 0 2.5 0\n", NAMED),
        ("0 1 0\n1 0 2.5\n0 2.5 0\n", BARE),
        ("0,1,2\n0,1,0\n1,0,2.5\n0,2.5,0\n", BARE),
        (BARE, BARE),
        ("0,0,1,0\n1,1,0,2.5\n2,0,2.5,0\n", BARE),
        (",V1,V2,V3\n0,0,1,0\n1,1,0,2.5\n2,0,2.5,0\n", BARE),
        (",a,b,c\n0,0,1,0\n1,1,0,2.5\n2,0,2.5,0\n", NAMED),
        ("5,6,7\n0,1,0\n1,0,1\n0,1,0\n", "node,5,6,7\n5,0,1,0\n6,1,0,1\n7,0,1,0\n"),
        (",source,sink\nsource,False,True\nsink,False,False\n", "node,source,sink\nsource,0,1\nsink,0,0\n"),
    ] {
        assert_eq!(adjacency(content, "--merge sum").clean(), expected, "{content:?}");
    }
}

#[test]
fn small_squares_are_edge_lists_or_ambiguous() {
    assert_eq!(adjacency("0,1\n1,2\n", "").ok().lines().count(), 4);
    assert_eq!(adjacency("0,1\n1,2\n", "--from matrix").ok(), "node,0,1\n0,0,1\n1,1,2\n");
    let square = "1,2,1\n2,3,1\n3,4,1\n";
    adjacency(square, "").fails(1, &["ambiguous", "--from"]);
    assert_eq!(adjacency(square, "--from edges").ok().lines().count(), 5);
    assert_eq!(adjacency(format!("source,target,weight\n{square}"), "").ok().lines().count(), 5);
}

#[test]
fn a_matrix_is_directed_unless_it_is_symmetric_to_rounding() {
    let info = |content: &str, options: &str| {
        folder().with("g.csv", content).run(&format!("info g.csv {options}")).ok().to_owned()
    };
    assert!(info("0,1,0\n1.0000000000000002,0,1\n0,1,0\n", "").contains("directed,false"));
    assert!(info("0,1,0\n1.001,0,1\n0,1,0\n", "").contains("directed,true"));
    assert!(
        info("0,1,0\n0,0,1\n1,0,0\n", "--undirected")
            .contains("edges,3\nself_loops,0\ncomponents,1\nisolated,0\ndirected,false")
    );
}

#[test]
fn a_damaged_matrix_names_its_fault() {
    adjacency(",1.5,0,2\n1.5,0,3,0\n0,3,0,1\n2,0,1,0\n", "").fails(1, &["line 1", "missing"]);
    adjacency("node,a,b\na,0,x\nb,1,0\n", "--from matrix").fails(1, &["line 2", "\"x\""]);
    adjacency(",a,b\na,0,1\nc,1,0\n", "--from matrix").fails(1, &["line 3", "\"c\"", "\"b\""]);
    adjacency("0,1,0\n1,0\n0,1,0\n", "--from matrix").fails(1, &["line 2", "differ in length"]);
    adjacency("0,1,0,1\n1,0,1,1\n", "--from matrix").fails(1, &["2 rows and 4 columns"]);
    adjacency("0,1,0,0,0\n1,0,1,0,0\n0,1,,1,0\n0,0,1,0,1\n0,0,0,1,0\n", "").fails(1, &["line 3", "missing"]);
}

#[test]
fn a_matrix_in_many_pieces_is_the_same_in_any_order() {
    const N: usize = 3000;
    let mut entries: Vec<[usize; 2]> =
        (1..=N).flat_map(|i| [[i, i], [i, i % N + 1], [i % N + 1, i]]).collect();
    let text = |entries: &[[usize; 2]]| {
        let lines: String =
            entries.iter().map(|[i, j]| format!("{i} {j} {:.15}\n", (i + j) as f64 / 7.0)).collect();
        format!("%%MatrixMarket matrix coordinate real general\n{N} {N} {}\n{lines}", entries.len())
    };
    // Under this limit a piece has 64 KiB.
    let listed = |text: &str| folder().with("g.mtx", text).run("convert g.mtx --max-memory 4MB");
    let unsorted = listed(&text(&entries));
    assert_eq!(unsorted.ok().lines().count(), 1 + 2 * N);
    entries.sort_unstable();
    assert!(listed(&text(&entries)).ok() == unsorted.ok());
    entries.sort_unstable_by_key(|&[i, j]| [j, i]);
    assert!(listed(&text(&entries)).ok() == unsorted.ok());

    entries[8000] = [N + 1, 1];
    listed(&text(&entries)).fails(1, &["line 8003"]);
}

#[test]
fn indices_of_any_length_are_read() {
    let zeros = |count: usize| "0".repeat(count);
    let lines: String =
        (0..12).map(|count| format!("{}{} {}1234\n", zeros(count), 95 + count, zeros(count))).collect();
    let text = format!("%%MatrixMarket matrix coordinate pattern general\n1234 1234 12\n{lines}");
    let listed = folder().with("g.mtx", text).run("convert g.mtx");
    for source in 94..106 {
        assert!(listed.ok().contains(&format!("\n{source},1233")), "{source}");
    }
}
