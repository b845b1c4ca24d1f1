//! `train --model auto` and `compare --config`.

use crate::support::{Folder, folder};

fn karate() -> Folder {
    folder()
        .with("e.csv", include_str!("../../data/karate.csv"))
        .with("l.csv", include_str!("../../data/karate-factions.csv"))
}

#[test]
fn auto_prints_the_command_that_repeats_its_choice() {
    let files = karate();
    let auto = files
        .run("train e.csv --labels l.csv --model auto --budget=1 --epochs 20 --runs 2 --save a.safetensors");
    let command = auto
        .says("to repeat this choice")
        .err
        .lines()
        .find_map(|line| line.split_once(": spectral "))
        .unwrap()
        .1;
    assert!(!command.contains("auto") && !command.contains("budget"));
    files.run(&command.replace("a.safetensors", "b.safetensors")).ok();
    let [a, b] = ["a", "b"].map(|name| std::fs::read(files.path(format!("{name}.safetensors"))).unwrap());
    assert_eq!(a, b);
    files.run("train e.csv --labels l.csv --budget 1").fails(2, &["only --model auto"]);
    files.run("train e.csv --labels l.csv --model auto --split random:80/0/20").fails(2, &["validation"]);
}

const CONFIG: &str = r#"
seeds = 2
parameters = 2000
models = ["gcn", { name = "deep", model = "chebyshev", degree = 3 }]
datasets = [{ name = "club", path = "e.csv", labels = "l.csv", unweighted = true }]

[settings]
epochs = 5
"#;

#[test]
fn an_experiment_meets_the_budget_and_takes_up_where_it_stopped() {
    let files = karate().with("x.toml", CONFIG);
    let first = files.run("compare --config x.toml");
    first.says("deep on club: 2 runs, of which 0").has_column("parameters", &[2000.0; 2], 80.0);
    assert_eq!(files.run("compare --config x.toml").says("of which 2").ok(), first.ok());

    let files = files.with("x.toml", CONFIG.replace("seeds = 2", "seeds = 3"));
    let resumed = files.run("compare --config x.toml");
    std::fs::remove_file(files.path("x.runs.json")).unwrap();
    let fresh = files.run("compare --config x.toml");
    resumed.says("3 runs, of which 2").has_column("test_accuracy", &fresh.column("test_accuracy"), 0.0);

    // Other data under the same name is not mistaken for the old.
    let files = files.with("e.csv", format!("{}5,30\n", include_str!("../../data/karate.csv")));
    files.run("compare --config x.toml").says("gcn on club: 3 runs, of which 0");
}

#[test]
fn a_stored_record_of_runs_opens() {
    let files = karate().with("x.toml", CONFIG).with("x.runs.json", include_str!("../fixtures/runs-v1.json"));
    files.run("compare --config x.toml").says("gcn on club: 2 runs, of which 2");
}

#[test]
fn a_fault_in_the_config_is_named_before_any_run() {
    for (from, to, words) in [
        ("degree", "degre", "model deep"),
        ("unweighted", "unweighed", "data set club"),
        ("seeds", "sedes", "line 2"),
    ] {
        let files = karate().with("x.toml", CONFIG.replace(from, to));
        files.run("compare --config x.toml").fails(1, &["x.toml", words, to]);
        assert!(!files.path("x.runs.json").exists());
    }
    karate().run("compare --config x.toml --self-loops drop").fails(2, &["--self-loops"]);
    karate().run("compare").fails(2, &["--config"]);
}

#[test]
fn each_flag_of_train_for_data_and_training_is_a_key() {
    let files = karate();
    let help = files.run("train -h").out;
    let (help, _) = help.split_once("Output and resources:").unwrap();
    let (before_drawing, from_drawing) = help.split_once("Drawing:").unwrap();
    let help = [before_drawing, from_drawing.split_once("Arguments:").unwrap().1].concat();
    let flags = help.lines().filter_map(|line| line.strip_prefix("      --")?.split([' ', '[']).next());
    let of_the_verb = ["model", "budget", "save", "save-response"];
    let keys: Vec<_> = flags.filter(|flag| !of_the_verb.contains(flag)).collect();
    assert!(keys.len() > 60);
    for key in keys {
        // Without a model the file is refused after its keys are read, and nothing is trained.
        let config = format!("models = []\ndatasets = [{{ path = 'e.csv', {key} = true }}]");
        let error = karate().with("x.toml", config).run("compare --config x.toml").err;
        assert!(error.contains("x.toml") && !error.contains("no such key"), "{error}");
    }
}

#[test]
fn a_key_with_a_wrong_value_or_a_conflict_is_named() {
    for (keys, words) in [
        ("folds = 'many'", "folds: \"many\" is not a whole number"),
        ("merge = 'first'", "merge: \"first\" is not one of"),
        ("directed = 'yes'", "directed: \"yes\" is not true or false"),
        ("folds = 3, split_index = 0", "folds and split-index cannot be used together"),
        ("task = 'nodes'", "task needs graphs"),
    ] {
        let files = karate().with("x.toml", CONFIG.replace("unweighted = true", keys));
        files.run("compare --config x.toml").fails(1, &["data set club", words]);
    }
}
