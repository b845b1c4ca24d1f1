//! Formats, streams, exit statuses, and files that must survive.

use crate::support::*;

#[test]
fn files_are_written_by_their_extension() {
    let folder = folder().with("g.csv", "a,b,0.1\n");
    for (file, expected) in [
        ("m.csv", "node,a,b\na,0,0.1\nb,0.1,0\n"),
        ("m.TSV", "node\ta\tb\na\t0\t0.1\nb\t0.1\t0\n"),
        ("m.json", "[\n{\"node\":\"a\",\"a\":0,\"b\":0.1},\n{\"node\":\"b\",\"a\":0.1,\"b\":0}\n]\n"),
    ] {
        assert_eq!(folder.run(&format!("matrix g.csv -o {file}")).ok(), "");
        assert_eq!(folder.read(file), expected);
    }
    assert_eq!(folder.run("matrix g.csv --format json").ok(), folder.read("m.json"));
    folder.run("matrix g.csv -o m.npy").ok();
    let bytes = std::fs::read(folder.path("m.npy")).unwrap();
    let array = npyz::NpyFile::new(&bytes[..]).unwrap();
    assert_eq!(
        (array.shape().to_vec(), array.into_vec::<f64>().unwrap()),
        (vec![2, 2], vec![0.0, 0.1, 0.1, 0.0])
    );
}

#[test]
fn numbers_round_trip_exactly() {
    let values = [0.1 + 0.2, 5e-324, -1.2345678901234567e300, 1e21];
    let signal: String = values.iter().map(|value| format!("{value:e}\n")).collect();
    folder()
        .pipe(signal.as_bytes(), "propagate data/directed.csv --signal - --hops 0")
        .has_column("x0", &values, 0.0);
}

#[test]
fn names_that_look_like_formulas_are_guarded_and_read_back() {
    let folder = folder().with("g.csv", "source,target\n=1+1,-5\n@x,-5\n\"# y\",-5\n''=z,-5\n");
    folder.run("matrix g.csv -o m.csv").says("apostrophe").ok();
    assert!(folder.read("m.csv").starts_with("node,\"# y\",''=z,-5,'=1+1,'@x\n"));
    assert_eq!(folder.run("matrix m.csv").ok(), folder.read("m.csv"));
    assert!(folder.run("matrix g.csv --raw-names").ok().contains(",=1+1,@x\n"));
    assert!(folder.run("matrix g.csv --format json").ok().contains("\"node\":\"=1+1\""));
}

#[test]
fn quiet_keeps_warnings_and_timings_cover_three_phases() {
    let run = adjacency("a,b,1\na,b,2\n", "--quiet --timings");
    let starts: Vec<&str> = run.err.lines().map(|line| line.rsplit_once(' ').unwrap().0).collect();
    assert!(starts[0].starts_with("warning:"));
    assert_eq!(starts[1..], ["time read", "time compute", "time write"]);
}

#[test]
fn bad_usage_exits_with_2() {
    for options in [
        "-k 0",
        "--laplacian odd",
        "--charge nan",
        "--threads 0",
        "--max-memory lots",
        "-o x.xlsx",
        "--save-basis u.txt",
        "--tol 0",
    ] {
        folder().run(&format!("fourier data/karate.csv {options}")).fails(2, &["error"]);
    }
    folder().run("fourier data/karate.csv -o data/karate.csv").fails(2, &["is an input"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = folder().with("g.csv", (1..400).map(|i| format!("0,{i}\n")).collect::<String>());
    let mut child = folder.command("matrix g.csv").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_run_that_fails_or_is_killed_while_writing_leaves_the_old_file() {
    let folder = folder()
        .with("g.csv", (1..6000).map(|i| format!("0,{i}\n")).collect::<String>())
        .with("old.npy", "old")
        .with("old.csv", "old");
    let entries = || std::fs::read_dir(folder.path(".")).unwrap().count();
    let before = entries();
    folder.run("matrix g.csv --list -o old.npy").fails(1, &["holds text"]);
    assert_eq!((folder.read("old.npy").as_str(), entries()), ("old", before));

    let mut child = folder.command("matrix g.csv -o old.csv").spawn().unwrap();
    while entries() == before && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let left = folder.read("old.csv");
    assert!(left == "old" || left.lines().count() == 6001);
}
