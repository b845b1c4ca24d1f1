//! `train`, `predict` and `compare`.

use crate::support::{Folder, folder};

const KARATE: &str = "data/karate.csv --labels data/karate-factions.csv";

fn path() -> Folder {
    folder()
        .with("g.csv", "a,b\nb,c\nc,d\nd,e\ne,f\n")
        .with("y.csv", "node,label\na,x\nb,x\nc,x\nd,y\ne,y\nf,y\n")
}

#[test]
fn the_tables_have_their_columns() {
    let folder = folder();
    let train =
        folder.run(&format!("train {KARATE} --runs 2 --seed 5 --save m.safetensors --save-response g.csv"));
    let (header, rows) = train.clean().split_once('\n').unwrap();
    assert!(
        header.starts_with(
            "run,seed,parameters,epochs,train_accuracy,validation_accuracy,test_accuracy,seconds,"
        )
    );
    assert!(
        header.ends_with(",test_average_precision,baseline_accuracy,baseline_macro_f1")
            && rows.starts_with("0,5,594,200,")
    );
    assert_eq!(train.column("seed"), [5.0, 6.0]);
    assert!(folder.read("g.csv").starts_with("index,eigenvalue,layer1,layer2\n0,0,1,1\n"));
    assert!(
        folder
            .run("predict data/karate.csv --load m.safetensors")
            .clean()
            .starts_with("node,label,confidence\n")
    );
    let compare = folder.run(&format!("compare {KARATE} --epochs 20"));
    // With no features and no edges to go by, the perceptron can only guess.
    compare.says("warning: mlp is no better than the baseline");
    assert_eq!(compare.err.matches("warning:").count(), 1, "{}", compare.err);
    let models: Vec<_> = compare.ok().lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(models, ["model", "bruna", "spline", "polynomial", "chebyshev", "gcn", "sgc", "mlp"]);
    assert!(
        compare.out.starts_with(
            "model,parameters,setup_seconds,epoch_seconds,test_accuracy,test_std,test_macro_f1,"
        )
    );
}

#[test]
fn a_seed_gives_the_same_file() {
    let folder = folder();
    let saved = |seed: u8| {
        folder.run(&format!("train {KARATE} --model spline --seed {seed} --save m")).ok();
        std::fs::read(folder.path("m")).unwrap()
    };
    assert!(saved(1) == saved(1) && saved(1) != saved(2));
}

#[test]
fn every_rung_of_the_ladder_trains() {
    for operator in ["adjacency", "adjacency --add-loops 1", "mean", "two-sided", "gcn --add-loops 2"] {
        let run = folder().run(&format!("train {KARATE} --operator {operator} --select last"));
        assert!(run.column("train_accuracy")[0] > 0.9, "{operator}");
    }
}

#[test]
fn labels_as_people_save_them() {
    let predicted = |labels: &str| {
        let folder = path().with("y.csv", labels).with("s.csv", "a,TRAIN\nb,val\nc,test\nf,train\ne,val\n");
        folder.run("train g.csv --labels y.csv --split s.csv --save m").clean();
        folder.run("predict g.csv --load m").out
    };
    let expected = predicted("node,label\na,1\nb,1\ne,2\nf,2\n");
    for labels in [
        "f,2\na,1\nb,1\ne,2\n",
        "\u{feff}Label;Node\r\n1;a\r\n1;b\r\n;c\r\n2;e\r\n2;f\r\n",
        ",member,faction\n0,a,1.0\n1,b,1.0\n2,c,\n3,e,2.0\n4,f,2.0\n",
        "Factions\n\nid,age,class\na,30,1\nb,31,1\nd,9,NA\ne,32,2\nf,33,2\n",
        "1\n1\nNA\nNA\n2\n2\n",
    ] {
        assert_eq!(predicted(labels), expected, "{labels:?}");
    }
}

#[test]
fn a_part_that_is_empty_has_no_score() {
    let run = path()
        .with("s.csv", "node,split\na,train\nf,train\n")
        .run("train g.csv --labels y.csv --split s.csv");
    assert!(run.says("last epoch is kept").ok().contains(",200,1,,,"));
}

#[test]
fn bad_data_is_named() {
    let train = |name: &str, content: &str, flags: &str| {
        path().with(name, content).run(&format!("train g.csv --labels y.csv {flags}"))
    };
    train("y.csv", "node,label\na,x\nzed,y\n", "").fails(1, &["y.csv, line 3", "zed"]);
    train("y.csv", "zed,x\na,x\nb,y\n", "").fails(1, &["y.csv, line 1", "zed"]);
    train("y.csv", "node,u,v\na,x,x\nb,y,y\n", "").fails(1, &["--label-column"]);
    train("y.csv", "a,x\nb,x\nc,x\n", "").fails(1, &["two classes"]);
    train("s.csv", "a,train\nf,test\n", "--split s.csv").fails(1, &["class \"y\" has no training example"]);
    train("s.csv", "a,train\nf,tset\n", "--split s.csv").fails(1, &["tset", "validation"]);
    train("x.csv", "node,u\na,1\nb,2\n", "--features x.csv").fails(1, &["no row for node \"c\""]);
    train("x", "", "--split per-class:20/30").fails(1, &["fewer than the 50"]);
    train("x", "", "--split random:60/60/60").fails(2, &["at most 100"]);
    train("x", "", "--lr 1e25").fails(1, &["diverged", "--lr"]);
    train("x", "", "--dropout 1.5").fails(2, &["--dropout", "1.5"]);
    train("x", "", "--degree 3").fails(2, &["--degree does not apply to gcn"]);
    train("x", "", "--save y.csv").fails(2, &["is an input"]);
    train("x", "", "--hidden 60000 --layers 9 --max-memory 1G").fails(1, &["needs", "--hidden"]);
    path().run("train g.csv").fails(2, &["--labels"]);
    let table = "node,u,label\na,1,0\nb,2,0\nc,3,0\nd,4,1\ne,5,1\nf,6,1\n";
    train("y.csv", table, "--features y.csv").says("feature \"label\" equals the label").ok();
}

#[test]
fn a_model_that_does_not_fit_is_refused() {
    let folder = path().with("x.csv", "1,2.5\n".repeat(5) + "0,1\n").with("wide.csv", "1,2.5,3\n".repeat(6));
    folder.run("train g.csv --labels y.csv --features x.csv --save m").ok();
    folder.run("predict g.csv --features wide.csv --load m").fails(1, &["takes 2 features, but 3"]);
    folder.run("predict g.csv --load data/karate-gcn.safetensors").fails(1, &["another graph"]);
    let model = std::fs::read(folder.path("m")).unwrap();
    let end = model.len() - 4;
    let damaged = |bytes: &[u8]| {
        std::fs::write(folder.path("bad"), bytes).unwrap();
        folder.run("predict g.csv --features x.csv --load bad")
    };
    damaged(&model[..end]).fails(1, &["damaged or cut short"]);
    damaged(b"").fails(1, &["damaged or cut short"]);
    damaged(&[&model[..end], &f32::NAN.to_le_bytes()].concat()).fails(1, &["damaged", "finite"]);
    damaged(&[&model[..end], &[0; 4]].concat()).says("warning: bad: the weights are not those").ok();
    let version = model.windows(10).position(|bytes| bytes == br#"version\":"#).unwrap() + 10;
    damaged(&[&model[..version], b"9", &model[version + 1..]].concat()).fails(1, &["version 9"]);
}

#[test]
fn pickles_are_data() {
    let planetoid = || folder().with_fixture("planetoid");
    assert!(planetoid().run("info planetoid").clean().contains("features,3\nclasses,2\n"));
    let folder = planetoid().with("planetoid/ind.tiny.y", b"\x80\x02cos\nmkdir\nU\x03ran\x85R.");
    folder.run("train planetoid").fails(1, &["ind.tiny.y", "os.mkdir", "not data"]);
    assert!(!folder.path("ran").exists());
    planetoid()
        .with("planetoid/ind.tiny.tx", b"\x80\x02((((")
        .run("train planetoid")
        .fails(1, &["cut short"]);
    let folder = planetoid();
    std::fs::remove_file(folder.path("planetoid/ind.tiny.allx")).unwrap();
    folder.run("train planetoid").fails(1, &["incomplete", "ind.tiny.allx"]);
    folder.run("info planetoid").says("ind.tiny.allx").ok();
}
