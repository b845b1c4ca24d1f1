//! Tables of features with numbers in different units, categories and gaps.

use crate::accounts::{bank, table};
use crate::support::folder;

const TRAIN: &str = "train g.csv --features x.csv --labels fraud.csv";

#[test]
fn a_rare_class_is_found_with_no_flags() {
    let run = bank().run(TRAIN);
    run.says("\"age\" are filled in and flagged").says("\"plan\" are categories").clean();
    assert!(run.column("test_auc")[0] > 0.98 && run.column("test_macro_f1")[0] > 0.8, "{}", run.out);
    assert!(!run.err.contains("signal"), "{}", run.err);
}

#[test]
fn whole_numbers_beside_one_hot_columns_are_no_bag_of_words() {
    let header = "age,balance,free,r0,r1,r2,r3,r4,r5,r6,r7,r8,r9";
    let features = table(header, |i, account| {
        let regions: Vec<&str> = (0..10).map(|region| if i % 10 == region { "1" } else { "0" }).collect();
        format!(
            "{},{},{},{}",
            account.age,
            account.balance,
            u8::from(account.plan == "free"),
            regions.join(",")
        )
    });
    let run = bank().with("x.csv", features).run(TRAIN);
    run.says("--scale-features columns");
    assert!(run.column("test_auc")[0] > 0.98, "{}", run.out);
}

#[test]
fn a_model_carries_its_encoding_to_other_tables() {
    let folder = bank();
    folder.run(&format!("{TRAIN} --epochs 20 --save m.safetensors")).ok();
    let predict =
        |file: &str| folder.run(&format!("predict g.csv --load m.safetensors --logits --features {file}"));
    let expected = predict("x.csv").column("logit.fraud");

    // Other columns in another order, and a row far away with a new category and a new gap.
    let other = table("plan,note,balance,age,extra", |i, account| {
        let age = if i % 50 == 0 { "NA".into() } else { account.age.to_string() };
        let (plan, balance) =
            if i == 300 { ("gold", String::new()) } else { (account.plan, account.balance.to_string()) };
        format!("{plan},text {i},{balance},{age},{i}")
    });
    std::fs::write(folder.path("other.csv"), other).unwrap();
    let run = predict("other.csv");
    run.says("in 1 row, the feature \"plan\"").says("\"gold\"").says("\"balance\" have gaps");
    let changed = run.column("logit.fraud").iter().zip(&expected).filter(|(a, b)| a != b).count();
    // Two layers carry the change to at most 1 + 4 + 4·3 nodes.
    assert!((1..=17).contains(&changed), "{changed}");

    std::fs::write(folder.path("fewer.csv"), table("age,balance", |_, _| "1,2".into())).unwrap();
    predict("fewer.csv").fails(1, &["\"plan\""]);
    let changed = |header, row| {
        std::fs::write(folder.path("changed.csv"), table(header, |_, _| String::from(row))).unwrap();
        predict("changed.csv")
    };
    changed("Age,Balance,plan", "40,900,pro").says("taken by position").ok();
    changed("age,balance,plan", "40,9e9,pro").says("\"balance\" lie far outside").ok();
    changed("age,balance,plan", "old,900,pro").fails(1, &["held numbers in training"]);
}

#[test]
fn columns_that_are_no_features_are_left_out() {
    let everything = table("name,age,label,part", |i, account| {
        format!("account {i},{},{},{}", account.age, account.plan, ["train", "train", "val", "test"][i % 4])
    });
    let run =
        bank().with("all.csv", everything).run("train g.csv --features all.csv --labels all.csv --epochs 50");
    run.says("\"name\" is left out").says("\"label\" holds the labels").says("\"part\" holds a split");
    assert!(run.column("test_accuracy")[0] < 0.5, "{}", run.out);
}

#[test]
fn a_word_among_numbers_is_an_error_unless_they_are_categories() {
    let rooms = table("rooms", |i, _| ["1", "2", "3", "4+"][i % 4].into());
    let folder = bank().with("x.csv", rooms);
    folder.run(TRAIN).fails(1, &["\"4+\" is not a number", "--categorical"]);
    folder
        .run(&format!("{TRAIN} --categorical rooms --epochs 2 --save m.safetensors"))
        .says("in 4 columns")
        .ok();
    folder.run("predict g.csv --features x.csv --load m.safetensors").clean();
    folder.run(&format!("{TRAIN} --categorical doors")).fails(1, &["no feature \"doors\""]);
}

#[test]
fn numbers_with_units_are_questioned() {
    let shares = table("share", |i, _| format!("{}%", i % 100));
    bank().with("x.csv", shares).run(&format!("{TRAIN} --epochs 1")).says("look like numbers").ok();
}

#[test]
fn the_features_of_test_graphs_change_no_weight() {
    let model = |test_value: &str, test_kind: &str| {
        let lines =
            |line: &dyn Fn(usize) -> String, count| (0..count).map(line).collect::<Vec<_>>().join("\n");
        let feature = |i: usize| match i / 2 {
            8.. => format!("{i},{test_value},{test_kind}"),
            _ => format!("{i},{}.5,{}", i * i, ["a", "b"][i % 2]),
        };
        let part = |graph: usize| {
            if graph < 6 {
                "train"
            } else if graph < 8 {
                "validation"
            } else {
                "test"
            }
        };
        let folder = folder()
            .with("g.csv", lines(&|graph| format!("{},{}", 2 * graph, 2 * graph + 1), 12))
            .with("x.csv", format!("node,size,kind\n{}", lines(&feature, 24)))
            .with("m.csv", format!("node,graph\n{}", lines(&|i| format!("{i},g{}", i / 2), 24)))
            .with("y.csv", format!("graph,label\n{}", lines(&|graph| format!("g{graph},{}", graph % 2), 12)))
            .with(
                "s.csv",
                format!("graph,split\n{}", lines(&|graph| format!("g{graph},{}", part(graph)), 12)),
            );
        folder.run("train g.csv --features x.csv --graphs m.csv --labels y.csv --split s.csv --epochs 3 --save m.safetensors").ok();
        std::fs::read(folder.path("m.safetensors")).unwrap()
    };
    assert_eq!(model("1", "a"), model("1e6", "c"));
}

#[test]
fn a_folder_keeps_gaps_categories_and_targets() {
    let folder = bank();
    std::fs::create_dir(folder.path("set")).unwrap();
    for (from, to) in [("g.csv", "edges.csv"), ("x.csv", "features.csv"), ("risk.csv", "targets.csv")] {
        std::fs::copy(folder.path(from), folder.path("set").join(to)).unwrap();
    }
    folder.run("convert set -o copy/").ok();
    assert_eq!(folder.read("copy/features.csv"), folder.read("x.csv"));
    assert_eq!(folder.read("copy/targets.csv"), folder.read("risk.csv"));
}
