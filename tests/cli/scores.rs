//! Scores beside their baselines, and warnings about labels and models that mean less than they seem to.

use std::io::{BufRead, BufReader};

use crate::accounts::{COUNT, accounts, bank, table};

#[test]
fn a_model_that_only_knows_the_majority_is_called_out() {
    let constant = table("x", |_, _| "1".into());
    let run = bank()
        .with("x.csv", constant)
        .run("compare g.csv --features x.csv --labels fraud.csv --models mlp,gcn,bruna --runs 1");
    run.says("mlp is no better than the baseline").says("never predicts the class \"fraud\"");
    let frauds = accounts().iter().filter(|account| account.is_fraud()).count();
    run.says(&format!("\"honest\" ({}), \"fraud\" ({frauds})", COUNT - frauds));
    assert_eq!(run.column("test_accuracy")[0], run.column("baseline_accuracy")[0]);
    assert_eq!(run.column("test_auc")[0], 0.5);
    // With all scores tied, the precision is the share of the rare class.
    assert!(
        (run.column("test_average_precision")[0] + run.column("baseline_accuracy")[0] - 1.0).abs() < 1e-12
    );
    let generations: Vec<&str> = run.out.lines().map(|line| line.rsplit(',').next().unwrap()).collect();
    assert_eq!(generations, ["generation", "", "third", "first"]);
}

#[test]
fn a_mark_for_no_label_is_questioned_and_can_be_taken_out() {
    for mark in ["-1", "unknown", "?"] {
        let labels = table("label", |i, account| if i % 4 > 0 { mark.into() } else { account.plan.into() });
        let folder = bank().with("y.csv", labels);
        let train = "train g.csv --features x.csv --feature-columns age --labels y.csv --epochs 2";
        folder.run(train).says(&format!("--unlabelled {mark}")).ok();
        folder.run("label g.csv --labels y.csv").says(&format!("--unlabelled {mark}")).ok();
        assert!(
            !folder
                .run(&format!("label g.csv --labels y.csv --unlabelled {mark}"))
                .ok()
                .contains(&format!(",{mark},"))
        );
        folder
            .run(&format!("{train} --unlabelled {mark} --save m.safetensors"))
            .says("no label for 450 of 600")
            .ok();
        let predicted = folder.run("predict g.csv --features x.csv --load m.safetensors --probabilities");
        assert!(
            predicted
                .ok()
                .starts_with("node,label,confidence,probability.free,probability.plus,probability.pro\n")
        );
    }
    let signs = table("label", |_, account| if account.is_fraud() { "-1" } else { "1" }.into());
    let run = bank().with("y.csv", signs).run("train g.csv --labels y.csv --epochs 1");
    assert!(!run.err.contains("--unlabelled"), "{}", run.err);
}

#[test]
fn a_measurement_as_the_label_is_questioned() {
    let ages = table("label", |_, account| account.age.to_string());
    let tenths = table("label", |_, account| format!("{:.1}", f64::from(account.age) / 30.0));
    for labels in [ages, tenths] {
        bank().with("y.csv", labels).run("train g.csv --labels y.csv --epochs 1").says("--targets").ok();
    }
    let numbered = table("label", |i, _| (i % 40).to_string());
    assert!(
        !bank()
            .with("y.csv", numbered)
            .run("train g.csv --labels y.csv --epochs 1")
            .err
            .contains("--targets")
    );
}

#[test]
fn predict_repeats_the_test_score_of_train() {
    let folder = bank();
    let data = "g.csv --features x.csv --labels fraud.csv --split random:50/20/30 --seed 3";
    let trained = folder.run(&format!("train {data} --epochs 30 --save m.safetensors"));
    let predicted = folder.run(&format!("predict {data} --load m.safetensors"));
    predicted
        .says("on 180 test examples")
        .says(&format!("accuracy {:.4}", trained.column("test_accuracy")[0]));
    predicted.says(&format!("AUC {:.4}", trained.column("test_auc")[0]));
    assert!(!predicted.err.contains("another split"));
    let other_seed = data.replace("--seed 3", "--seed 4");
    folder
        .run(&format!("predict {other_seed} --load m.safetensors"))
        .says("another split")
        .says("--seed 3")
        .ok();
    assert!(
        String::from_utf8_lossy(&std::fs::read(folder.path("m.safetensors")).unwrap())
            .contains(r#"select\":\"auc"#)
    );
    let plans = folder.with("y.csv", table("label", |_, account| account.plan.into()));
    plans.run("train g.csv --labels y.csv --select auc").fails(2, &["two classes"]);
}

#[test]
fn a_row_appears_while_later_runs_go_on() {
    for verb in ["train --runs 50000", "compare --models mlp,bruna --runs 300"] {
        let folder = bank();
        let mut child = folder
            .command(&format!("{verb} g.csv --features x.csv --labels fraud.csv --epochs 3 -q"))
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let first_row = lines.nth(1).unwrap().unwrap();
        assert!(first_row.starts_with("0,0,") || first_row.starts_with("mlp,"));
        assert!(child.try_wait().unwrap().is_none());
        child.kill().unwrap();
        child.wait().unwrap();
    }
}

#[test]
fn auto_searches_apart_for_splits_that_test_on_each_others_examples() {
    let auto = "train g.csv --features x.csv --labels fraud.csv --model auto --budget 0.6 --epochs 3";
    let by_folds = bank().run(&format!("{auto} --folds 3"));
    assert_eq!(by_folds.column("run"), [0.0, 1.0, 2.0]);
    assert_eq!(by_folds.err.matches("to repeat this choice").count(), 3);
    // Two random splits leave most examples untested, and one search on those does for both.
    assert_eq!(bank().run(&format!("{auto} --runs 2")).err.matches("to repeat this choice").count(), 1);
}
