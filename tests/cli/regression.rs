//! Predicting numbers.

use crate::accounts::{accounts, bank, table};
use crate::support::folder;

#[test]
fn targets_are_predicted_in_their_own_units() {
    // The second target is known for only some nodes, and some of those are marked.
    let targets = table("risk,tiny", |i, account| match i % 5 {
        0 => format!("{},", account.risk),
        1 => format!("{},-999", account.risk),
        _ => format!("{},{}", account.risk, f64::from(account.balance) * 1e-9),
    });
    let folder = bank().with("y.csv", targets);
    folder.run("train g.csv --targets y.csv --epochs 1").says("--unlabelled -999").ok();
    let data = "g.csv --features x.csv --targets y.csv --unlabelled -999";
    let trained = folder.run(&format!("train {data} --save m.safetensors --plot p.svg"));
    assert!(trained.column("test_r2")[0] > 0.98, "{}", trained.clean());
    assert!(trained.column("test_mae")[0] <= trained.column("test_rmse")[0]);
    assert!(trained.column("test_rmse")[0] < 0.15 * trained.column("baseline_rmse")[0]);

    let predicted = folder.run(&format!("predict {data} --load m.safetensors"));
    assert!(predicted.says("on 600 labelled examples").clean().starts_with("node,risk,tiny\n"));
    let errors = predicted
        .column("risk")
        .into_iter()
        .zip(accounts())
        .map(|(risk, account)| (risk - account.risk).abs());
    assert!(errors.sum::<f64>() / 600.0 < 4.0);
    folder.run("predict g.csv --features x.csv --load m.safetensors --probabilities").fails(2, &["numbers"]);
}

#[test]
fn a_target_of_whole_graphs_is_learned() {
    // Paths of 2 to 11 nodes, whose target is their length.
    let (mut edges, mut members, mut targets) = (String::new(), String::new(), String::new());
    for graph in 0..60 {
        let length = 2 + graph % 10;
        edges.extend((1..length).map(|i| format!("{graph}-{},{graph}-{i}\n", i - 1)));
        members.extend((0..length).map(|i| format!("{graph}-{i},{graph}\n")));
        targets += &format!("{graph},{length}\n");
    }
    let folder = folder()
        .with("g.csv", edges)
        .with("m.csv", format!("node,graph\n{members}"))
        .with("y.csv", format!("graph,length\n{targets}"));
    let run = folder.run("train g.csv --graphs m.csv --targets y.csv --save m.safetensors");
    assert!(run.column("test_r2")[0] > 0.98, "{}", run.out);
    assert!(
        folder.run("predict g.csv --graphs m.csv --load m.safetensors").ok().starts_with("graph,length\n")
    );
}

#[test]
fn noise_as_a_target_gets_a_warning() {
    let noise = table("noise", |i, _| ((i * i) as f64).sin().to_string());
    let run = bank()
        .with("y.csv", noise)
        .run("compare g.csv --features x.csv --targets y.csv --models mlp --epochs 30");
    run.says("mlp is no better than the baseline for the target \"noise\"");
    assert!(run.column("test_r2")[0] < 0.05);
}

#[test]
fn what_is_no_target_is_refused() {
    let folder = bank();
    folder.run("train g.csv --targets fraud.csv").fails(1, &["\"honest\" is not a number", "--labels"]);
    folder.run("train g.csv --targets risk.csv --split per-class:5/5").fails(2, &["no one class"]);
    folder.run("train g.csv --targets risk.csv --select auc").fails(2, &["two classes"]);
    folder.run("train g.csv --targets risk.csv --minority-weight 2").fails(2, &["no rarest class"]);
    folder
        .run("train g.csv --targets risk.csv --features risk.csv --epochs 1")
        .says("equals the target")
        .ok();
}

#[test]
fn a_model_of_version_2_predicts_as_it_did() {
    let run = folder()
        .with_fixture("table")
        .run("predict data/karate.csv --features table/features.csv --load table/model-v2.safetensors");
    let stored = std::fs::read_to_string("tests/fixtures/table/model-v2-values.csv").unwrap();
    let values: Vec<f64> =
        stored.lines().skip(1).map(|line| line.split_once(',').unwrap().1.parse().unwrap()).collect();
    run.has_column("dues", &values, 1e-3);
}
