//! A `.sgraph` gives what its source gives, however little memory made it, and a damaged one is refused.

use std::fmt::Write as _;
use std::io::Write as _;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Folder, folder};

/// Under this limit the lists below are read in about ten pieces, and sorted in many buckets.
const LIMIT: &str = "--max-memory 4MB";
const NODES: usize = 3000;
const EDGES: usize = 60_000;

/// A line for each of many random edges, among them repeats and self-loops.
fn edge_list(header: &str, line: impl Fn(usize, usize, usize) -> String) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut text = String::from(header);
    for index in 0..EDGES {
        writeln!(text, "{}", line(index, random.random_range(0..NODES), random.random_range(0..NODES)))
            .unwrap();
    }
    text
}

/// An array of so many `rows`, from its `numbers` in the file's order.
fn npy(numbers: &[f64], rows: usize, is_single: bool, is_by_columns: bool) -> Vec<u8> {
    let (kind, order) = (if is_single { "f4" } else { "f8" }, if is_by_columns { "True" } else { "False" });
    let shape = format!("({rows}, {})", numbers.len() / rows);
    let header =
        format!("{:117}\n", format!("{{'descr': '<{kind}', 'fortran_order': {order}, 'shape': {shape}, }}"));
    let mut bytes = [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes()].concat();
    for &number in numbers {
        if is_single {
            bytes.extend((number as f32).to_le_bytes());
        } else {
            bytes.extend(number.to_le_bytes());
        }
    }
    bytes
}

fn noise(count: usize) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

/// All numbers of a table that the command printed.
fn numbers(table: &str) -> Vec<f64> {
    table.lines().skip(1).flat_map(|line| line.split(',').skip(1)).map(|cell| cell.parse().unwrap()).collect()
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, case: &str) {
    assert_eq!(actual.len(), expected.len(), "{case}");
    let error =
        actual.iter().zip(expected).map(|(a, e)| (a - e).abs() / e.abs().max(1.0)).fold(0.0, f64::max);
    assert!(error <= tolerance, "{case}: the error is {error}");
}

#[test]
fn a_long_list_gives_the_graph_that_reading_it_gives() {
    let weighted = edge_list("source,target,weight\n", |i, a, b| format!("{a},{b},{}", i % 5));
    let cases = [
        (edge_list("", |_, a, b| format!("{a} {b}")), ""),
        (edge_list("", |_, a, b| format!("{a} {b}")), "--directed --self-loops drop"),
        (edge_list("", |_, a, b| format!("{a} {b}")), "--merge sum"),
        (edge_list("# ids\n", |_, a, b| format!("{}\t{}", a * 1_000_003, b)), ""),
        (edge_list("source,target\n", |_, a, b| format!("\"n,\n{a}\",\"n,\n{b}\"")), ""),
        // What shows only in the last piece still counts for the first.
        (edge_list("", |i, a, b| if i + 1 < EDGES { format!("{a},{b}") } else { "007,last".into() }), ""),
        (edge_list("", |i, a, b| format!("{a},{b},{}", if i + 1 < EDGES { 1 } else { 7 })), ""),
        // A hub's row is longer than a bucket.
        (edge_list("", |i, a, b| format!("{},{b}", if i % 4 == 0 { 0 } else { a })), ""),
        (weighted.clone(), ""),
        (weighted.clone(), "--merge max --directed"),
        (weighted, "--unweighted"),
    ];
    for (index, (text, options)) in cases.iter().enumerate() {
        let folder = folder().with("g.txt", text);
        let read = folder.run(&format!("convert g.txt {options}"));
        let converted = folder.run(&format!("convert g.txt -o g.sgraph {options} {LIMIT}"));
        assert_eq!(converted.ok(), "");
        assert!(folder.run("convert g.sgraph").ok() == read.ok(), "case {index}");
        assert_eq!(converted.err.contains("warning:"), read.err.contains("warning:"), "case {index}");

        folder.pipe(text.as_bytes(), &format!("convert - -o piped.sgraph {options} {LIMIT}")).ok();
        let bytes = |name| std::fs::read(folder.path(name)).unwrap();
        assert!(bytes("piped.sgraph") == bytes("g.sgraph"), "case {index}");
    }
}

#[test]
fn a_bad_line_far_down_is_named_and_the_old_graph_stays() {
    let text =
        edge_list("a,b,weight\n", |i, a, b| format!("{a},{b},{}", if i == 50_000 { "x" } else { "2" }));
    let folder = folder().with("g.csv", text).with("g.sgraph", "old");
    folder.run(&format!("convert g.csv -o g.sgraph {LIMIT}")).fails(1, &["g.csv", "line 50002"]);
    assert_eq!(folder.read("g.sgraph"), "old");
}

#[test]
fn what_a_piece_or_a_converted_graph_cannot_settle_is_said() {
    let text = edge_list("a,b\n", |i, a, b| if i + 1 < EDGES { format!("{a},{b}") } else { "a,5".into() });
    let folder = folder().with("g.csv", text);
    folder.run(&format!("convert g.csv -o g.sgraph {LIMIT}")).fails(1, &["line 1", "--no-header"]);
    folder.run(&format!("convert g.csv -o g.sgraph --no-header {LIMIT}")).ok();
    folder.run("info g.sgraph --merge sum").says("convert its source again").ok();
    folder.run("info g.sgraph --directed").says("both ways").ok();
    folder.run("knn g.sgraph").fails(1, &["a graph on disk"]);
}

#[test]
fn a_killed_conversion_leaves_no_file() {
    let folder = folder();
    let mut child = folder.command(&format!("convert - -o g.sgraph {LIMIT}")).spawn().unwrap();
    // A pipe holds far less than this, so most of it is on disk when the call returns.
    child.stdin.as_mut().unwrap().write_all(edge_list("", |_, a, b| format!("{a},{b}")).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let names: Vec<_> =
        std::fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(names, ["data"]);
}

#[test]
fn the_verbs_print_what_they_print_for_the_source() {
    let folder = folder();
    folder.run("convert data/karate.csv -o g.sgraph").clean();
    let (signal, labels) = ("--signal data/karate-signal.csv", "--labels data/karate-factions.csv");
    for command in [
        "info GRAPH".into(),
        "matrix GRAPH --operator normalized".into(),
        "fourier GRAPH".into(),
        "fourier GRAPH --density".into(),
        "cluster GRAPH".into(),
        "embed GRAPH".into(),
        "resistance GRAPH".into(),
        "info GRAPH --largest-component --directed".into(),
        format!("filter GRAPH {signal} --response heat:1"),
        format!("denoise GRAPH {signal}"),
        format!("solve GRAPH {signal}"),
        format!("label GRAPH {labels}"),
    ] {
        let command: String = command;
        let [mapped, read] =
            ["g.sgraph", "data/karate.csv"].map(|graph| folder.run(&command.replace("GRAPH", graph)));
        if command.contains("--directed") {
            assert!(mapped.ok().contains("edges,156"), "{}", mapped.out);
        } else {
            assert_eq!(mapped.ok(), read.ok(), "{command}");
        }
    }
    let [mapped, read] = ["g.sgraph", "data/karate.csv"]
        .map(|graph| numbers(folder.run(&format!("propagate {graph} {signal}")).ok()));
    assert_close(&mapped, &read, 1e-14, "propagate");
    folder.run(&format!("train g.sgraph {labels} --epochs 5")).ok();
    folder.run("report g.sgraph -o report.html").ok();
}

/// Runs a `verb` from `x.npy` to `y.npy` on the mapped graph, and compares that with its table for the graph in memory.
#[track_caller]
fn assert_blocks_agree(folder: &Folder, verb: &str, options: &str, tolerance: f64) {
    folder.run(&format!("{verb} g.sgraph --signal x.npy -o y.npy {options}")).says("a block at a time").ok();
    let written = numbers(folder.run("propagate g.csv --signal y.npy --hops 0").ok());
    let expected = numbers(folder.run(&format!("{verb} g.csv --signal x.npy {options}")).ok());
    assert_close(&written, &expected, tolerance, options);
}

#[test]
fn signals_go_through_in_blocks_and_in_their_own_precision() {
    const WIDTH: usize = 19;
    for (is_weighted, is_single, is_by_columns) in
        [(false, true, false), (true, true, true), (true, false, false)]
    {
        let text = edge_list("", |i, a, b| {
            format!("{},{},{}", a % 500, b % 500, 1 + usize::from(is_weighted) * (i % 3))
        });
        let folder = folder()
            .with("g.csv", text)
            .with("x.npy", npy(&noise(500 * WIDTH), 500, is_single, is_by_columns));
        folder.run("convert g.csv -o g.sgraph").ok();
        let tolerance = if is_single { 1e-5 } else { 1e-12 };
        for options in ["--hops 2", "--operator mean --hops 3", "--operator random-walk"] {
            assert_blocks_agree(&folder, "propagate", options, tolerance);
        }
        for options in ["heat:2", "heat:2 --laplacian random-walk", "heat:0.01 --laplacian combinatorial"] {
            assert_blocks_agree(
                &folder,
                "filter",
                &format!("--method chebyshev --response {options}"),
                tolerance,
            );
        }
        let size = std::fs::metadata(folder.path("y.npy")).unwrap().len() as usize;
        assert_eq!(size / (500 * WIDTH), if is_single { 4 } else { 8 });
    }
}

#[test]
fn the_stored_order_changes_no_result() {
    const SIDE: usize = 260;
    let count = SIDE * SIDE;
    // 7919 is prime, so this scatters a grid's nodes.
    let name = |node: usize| node * 7919 % count;
    let mut text = String::new();
    for node in 0..count - SIDE {
        writeln!(text, "{},{},2\n{},{},3", name(node), name(node + 1), name(node), name(node + SIDE))
            .unwrap();
    }
    let folder = folder().with("g.csv", text).with("x.npy", npy(&noise(2 * count), count, false, false));
    folder.run("convert g.csv -o g.sgraph").ok();
    let bytes = std::fs::read(folder.path("g.sgraph")).unwrap();
    assert!(String::from_utf8_lossy(&bytes[bytes.len() - 1000..]).contains("ordered_weights"));
    assert_blocks_agree(&folder, "filter", "--response heat:3", 1e-12);
    assert_blocks_agree(&folder, "propagate", "--hops 12", 1e-12);
}

#[test]
fn bad_signals_on_disk_are_named() {
    let mut values = noise(34);
    values[5] = f64::NAN;
    let folder = folder()
        .with("nan.npy", npy(&values, 34, false, false))
        .with("few.npy", npy(&noise(30), 30, true, false));
    folder.run("convert karate -o g.sgraph").ok();
    folder.run("filter g.sgraph --signal nan.npy --response heat:1 -o y.npy").fails(1, &["nan.npy", "NaN"]);
    folder.run("propagate g.sgraph --signal few.npy -o y.npy").fails(1, &["30 rows", "34 nodes"]);
    assert!(!folder.path("y.npy").exists());
}

#[test]
fn a_model_trained_on_disk_predicts_the_same_in_memory() {
    const COUNT: usize = 600;
    let mut features = noise(4 * COUNT);
    let folder = folder();
    folder.run(&format!("generate sbm -n {COUNT} --blocks 3 --save-labels y.csv -o g.csv")).ok();
    // The features alone tell the block only about half of the time.
    for (node, block) in numbers(&folder.read("y.csv")).into_iter().enumerate() {
        features[4 * node + block as usize] += 0.4;
    }
    let folder = folder.with("x.npy", npy(&features, COUNT, true, false));
    folder.run("convert g.csv -o g.sgraph").ok();
    for model in ["sgc", "chebyshev --layers 1", "polynomial --layers 1", "gpr --layers 1"] {
        let data = "--features x.npy --labels y.csv --split stratified:60/20/20";
        let trained = folder.run(&format!("train g.sgraph {data} --model {model} --save m.safetensors"));
        let accuracy = trained.says("stay on disk").column("test_accuracy")[0];
        assert!(accuracy > 0.8, "{model}: {accuracy}");
        let [on_disk, in_memory] = ["g.sgraph", "g.csv"].map(|graph| {
            numbers(
                folder.run(&format!("predict {graph} --features x.npy --load m.safetensors --logits")).ok(),
            )
        });
        assert_close(&on_disk, &in_memory, 1e-4, model);
    }
}
