//! `label`, alone and in `compare`.

use crate::support::folder;

const LEADERS: &str = "label data/karate.csv --labels data/karate-leaders.csv";

#[test]
fn two_leaders_label_the_club() {
    let folder = folder();
    let run = folder.run(&format!("{LEADERS} --probabilities --plot club.svg"));
    run.says("Poisson learning").says("not calibrated");
    assert!(
        run.clean()
            .starts_with("node,label,confidence,probability.Mr. Hi,probability.Officer\n0,Mr. Hi,1,1,0\n")
    );
    let factions = folder.read("data/karate-factions.csv");
    let right = factions.lines().skip(1).filter(|row| run.out.contains(&format!("\n{row},"))).count();
    assert!(right >= 32, "{right}");
    assert!(folder.read("club.svg").contains("Officer"));
    folder.run(&format!("{LEADERS} --method harmonic")).says("the harmonic solution").clean();
}

#[test]
fn a_component_without_a_label_has_empty_cells_and_formulas_are_guarded() {
    let folder = folder().with("g.csv", "source,target\na,b\nb,c\nc,d\nx,y\n");
    let folder = folder.with("l.csv", "node,label\na,=1+1\nd,plain\n");
    let run = folder.run("label g.csv --labels l.csv --probabilities --directed --plot g.svg");
    run.says("direction is dropped").says("2 nodes: \"x\", \"y\"");
    assert!(run.ok().ends_with("x,,,,\ny,,,,\n") && run.out.contains("\nb,'=1+1,"), "{}", run.out);
    assert!(folder.run("label g.csv --labels l.csv --format json").ok().contains("null"));
}

#[test]
fn a_data_set_is_scored_on_the_split_that_compare_uses() {
    let folder = folder();
    let compared =
        folder.run("compare karate --models label,mlp --split per-class:3/3 --runs 1 --plot c.svg");
    let models: Vec<&str> = compared.ok().lines().filter_map(|row| row.split(',').next()).collect();
    assert_eq!(models, ["model", "label", "mlp"]);
    compared.says("mlp does not beat label");
    assert!(folder.read("c.svg").contains(">label<"));
    let accuracy = compared.column("test_accuracy")[0];
    folder.run("label karate --split per-class:3/3").says(&format!("test accuracy is {accuracy:.4}")).ok();
    folder.run("compare karate --models label").has_column("parameters", &[0.0], 0.0);
}

#[test]
fn mistakes_say_what_to_do() {
    let folder = folder();
    folder.run("label data/karate.csv").fails(2, &["--labels"]);
    folder.run(&format!("{LEADERS} -o data/karate-leaders.csv")).fails(2, &["is an input"]);
    folder.run("train karate --model label").fails(2, &["spectral label", "--models gcn,label"]);
    folder.run("compare karate --models label --hidden 8").fails(2, &["hidden"]);
}
