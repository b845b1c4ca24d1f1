//! Outputs are checked before the work, and no finished work is lost.

use crate::support::{Folder, folder};

/// Each verb with the options that it needs. The graph does not exist, so an error that is not about it came first.
const VERBS: [&str; 16] = [
    "info absent.csv",
    "matrix absent.csv",
    "propagate absent.csv --signal s.csv",
    "fourier absent.csv",
    "convolve absent.csv --signal s.csv --kernel s.csv",
    "filter absent.csv --signal s.csv --response heat:1",
    "denoise absent.csv --signal s.csv",
    "cluster absent.csv",
    "label absent.csv",
    "embed absent.csv",
    "train absent.csv",
    "predict absent.csv --load absent.safetensors",
    "compare absent.csv",
    "generations absent.csv",
    "convert absent.csv",
    "report absent.csv",
];
const KARATE: &str = "data/karate.csv --labels data/karate-factions.csv --epochs 3";

fn make_read_only(folder: &Folder, name: &str) {
    let mut permissions = std::fs::metadata(folder.path(name)).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path(name), permissions).unwrap();
}

/// The options in a verb's help that take a file, each with whether its first line speaks of writing one.
fn file_options(folder: &Folder, verb: &str) -> Vec<(String, bool)> {
    let help = folder.run(&format!("{} -h", verb.split(' ').next().unwrap()));
    let mut options = Vec::new();
    for entry in help.ok().split("\n  ").collect::<Vec<_>>().windows(2) {
        let Some((head, rest)) = entry[0].split_once(" <FILE") else { continue };
        let description = format!("{} {}", rest.split_once('>').unwrap().1, entry[1]);
        let first_word = description.split_whitespace().next().unwrap();
        let option = head.rsplit(' ').next().unwrap();
        options
            .push((option.into(), option == "--output" || ["Write", "Save", "Draw"].contains(&first_word)));
    }
    options
}

#[test]
fn every_output_of_every_verb_is_checked_against_every_file() {
    let folder = folder().with("s.csv", "1").with("mine.svg", "mine").with("locked.svg", "locked");
    make_read_only(&folder, "locked.svg");
    let mut pairs = 0;
    for verb in VERBS {
        let options = file_options(&folder, verb);
        for (output, _) in options.iter().filter(|(_, writes)| *writes) {
            folder.run(&format!("{verb} {output} locked.svg")).fails(1, &["read-only"]);
            folder.run(&format!("{verb} {output} nowhere/new.svg")).fails(1, &["no folder"]);
            for (other, _) in options.iter().filter(|(other, _)| other != output) {
                let verb = verb
                    .replace(&format!("{other} s.csv"), "")
                    .replace(&format!("{other} absent.safetensors"), "");
                let run = folder.run(&format!("{verb} {output} mine.svg {other} data/../mine.svg"));
                // Some options exclude each other, or need a third.
                if !run.err.contains("Usage:") {
                    run.fails(2, &["a file of its own"]);
                    pairs += 1;
                }
            }
        }
    }
    assert!(pairs > 100, "{pairs}");
    assert_eq!([folder.read("mine.svg"), folder.read("locked.svg")], ["mine", "locked"]);
}

#[test]
fn inputs_are_known_however_they_are_named() {
    let folder = folder().with("g.csv", "1\n").with("x.toml", CONFIG);
    folder.run("convert karate -o club").ok();
    std::fs::create_dir(folder.path("lone")).unwrap();
    let folder = folder.with("lone/g.csv", "a,b\n").with("lone/README", "");
    for line in [
        "filter karate --signal data/karate-signal.csv --response theta:g.csv -o g.csv",
        "knn data/karate-signal.csv -o data/karate-signal.csv",
        "info club -o club/labels.csv",
        "convert club -o club",
        "info lone -o lone/g.csv",
        "convert karate --nodes club/labels.csv -o club",
        "compare --config x.toml -o data/karate-factions.csv",
    ] {
        folder.run(line).fails(2, &["is an input"]);
    }
    folder.run("compare --config x.toml -o x.runs.json").fails(2, &["the record of runs"]);
    folder.run("generate sbm -n 9 --save-labels new.csv -o ./new.csv").fails(2, &["used twice"]);
    folder.run("info karate -o data").fails(1, &["is a folder"]);
    // A result may be kept beside a data set, and be replaced there.
    for _ in 0..2 {
        folder.run("info club -o club/out.csv").ok();
    }
}

#[test]
fn a_model_without_a_response_is_refused_before_it_is_trained() {
    let typed: String = (0..34).map(|i| format!("{i},{},{}\n", (i + 1) % 34, i % 2)).collect();
    let folder = folder().with("typed.csv", format!("source,target,kind\n{typed}"));
    let endless = "--labels data/karate-factions.csv --epochs 100000000 --save-response g.csv";
    for model in [
        "data/karate.csv --model mlp",
        "data/karate.csv --model gated",
        "data/karate.csv --operator adjacency",
        "typed.csv --relation-column kind",
    ] {
        folder.run(&format!("train {model} {endless}")).fails(2, &["--save-response does not apply"]);
    }
}

#[test]
fn every_other_model_has_a_response() {
    let folder = folder();
    for model in
        "bruna spline polynomial chebyshev gcn sgc appnp gpr bernstein chebyshev2 jacobi magnet".split(' ')
    {
        folder.run(&format!("train {KARATE} --model {model} --save-response {model}.csv")).ok();
        assert!(folder.read(&format!("{model}.csv")).contains("layer"), "{model}");
    }
}

#[test]
fn a_search_that_ends_without_a_response_keeps_its_model() {
    let folder = folder();
    let search = "--model auto --budget 1 --operator adjacency --save m.safetensors --save-response g.csv";
    let run = folder.run(&format!("train {KARATE} {search}"));
    assert!(run.ok().contains("test_accuracy") && folder.path("m.safetensors").exists());
    assert_ne!(folder.path("g.csv").exists(), run.err.contains("g.csv is not written"));
}

#[test]
fn an_array_takes_a_comparison_and_refuses_text_before_the_work() {
    let folder = folder().with("x.toml", CONFIG);
    let table = folder.run(&format!("compare {KARATE} --models gcn,mlp"));
    folder.run(&format!("compare {KARATE} --models gcn,mlp -o c.npy")).ok();
    let bytes = std::fs::read(folder.path("c.npy")).unwrap();
    let columns = table.ok().lines().next().unwrap().split(',').count() as u64;
    assert_eq!(npyz::NpyFile::new(&bytes[..]).unwrap().shape(), [2, columns - 2]);
    for verb in ["label absent.csv", "knn absent.csv", "generations absent.csv", "compare --config x.toml"] {
        folder.run(&format!("{verb} -o t.npy")).fails(1, &["holds text"]);
    }
    assert!(!folder.path("x.runs.json").exists());
}

const CONFIG: &str = r#"
seeds = 6
models = ["gcn", "sgc"]
datasets = [{ path = "data/karate.csv", labels = "data/karate-factions.csv" }]
"#;

#[test]
fn two_writers_of_one_record_lose_no_run() {
    use spectral_gcn::io::Journal;
    use spectral_gcn::nn::Record;

    let folder = folder().with("x.toml", format!("{CONFIG}settings = {{ epochs = 1 }}"));
    folder.run("compare --config x.toml").ok();
    let path = folder.path("x.runs.json");
    let runs =
        || serde_json::from_str::<serde_json::Value>(&folder.read("x.runs.json")).unwrap()["runs"].clone();
    let key = runs().as_object().unwrap().keys().next().unwrap().clone();

    let journals = [(); 2].map(|()| Journal::open(&path).unwrap());
    std::thread::scope(|scope| {
        for (writer, journal) in journals.iter().enumerate() {
            let figures = journal.get(&key).unwrap();
            scope.spawn(move || {
                (0..50).for_each(|run| journal.add(&format!("{writer} {run}"), &figures).unwrap())
            });
        }
    });
    assert_eq!(runs().as_object().unwrap().len(), 12 + 2 * 50);
}
