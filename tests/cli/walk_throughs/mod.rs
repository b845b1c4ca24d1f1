//! The README and the walk-throughs: their commands run, and give the blocks and the figures that the pages show.
//! The figures stand only in the pages. Each test here says which sentence quotes which result.

mod page;

use page::{Page, noted};

use crate::support::Run;

/// Training is in single precision, whose rounding differs between processors. That may move a mean accuracy by this
/// many points, which is a node in each run.
const TRAINING_SLACK: f64 = 2.0;
/// The same for a model whose runs differ by more than ten points, where rounding can tip a whole run.
const ERRATIC_SLACK: f64 = 5.0;
/// The lesson's fits end at an optimum, so rounding moves their errors far less.
const FIT_SLACK: f64 = 1e-3;

/// The cells of a CSV file below its header and after its first column, row by row.
fn cells(text: &str) -> Vec<&str> {
    text.lines().skip(1).flat_map(|line| line.split(',').skip(1)).collect()
}

fn share_of_gaps(text: &str) -> f64 {
    let cells = cells(text);
    cells.iter().filter(|cell| cell.is_empty()).count() as f64 / cells.len() as f64
}

/// The number in a `column` of the row of this `model`.
fn of_model(run: &Run, model: &str, column: &str) -> f64 {
    let mut table = csv::Reader::from_reader(run.ok().as_bytes());
    let index = table.headers().unwrap().iter().position(|name| name == column).expect(column);
    let row = table.records().map(Result::unwrap).find(|row| &row[0] == model).expect(model);
    row[index].parse().unwrap()
}

fn percent(run: &Run, model: &str) -> f64 {
    100.0 * of_model(run, model, "test_accuracy")
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    let page = Page::run("README.md");
    let whole = page.folder.run("fourier data/karate.csv --signal data/karate-signal.csv");
    let energies: Vec<f64> = whole.column("faction").iter().map(|coefficient| coefficient.powi(2)).collect();
    page.quotes("you get all {} frequencies", &[energies.len() as f64]);
    page.quotes("Most of it lies in wave {}:", &[1.0]);
    assert!(energies[1] > energies.iter().sum::<f64>() / 2.0);
}

#[test]
fn sensors() {
    let page = Page::run("docs/sensors.md");
    page.warns_of_nothing();
    let readings = page.folder.read("data/sensors-readings.csv");
    page.quotes("has {} made-up weather stations", &[readings.lines().count() as f64 - 1.0]);
    page.quotes("and {}% are missing", &[100.0 * share_of_gaps(&readings)]);

    let trial = noted(page.command("-o clean.csv"), "the RMS error is {}, and {} for each signal's mean");
    page.quotes("an error of {} degrees, beside {} for", &trial);
    let errors = noted(page.command("--truth"), "is {} after denoising, {} before, {} in the gaps");
    page.quotes("have noise of {} degree", &errors[1..2]);
    page.quotes("falls from {} to {}, and is {} in the gaps", &[errors[1], errors[0], errors[2]]);

    let in_time = page.command("-o hourly.csv");
    let ours = noted(in_time, "hidden values the RMS error is {},")[0];
    let linear = noted(in_time, "for linear interpolation in time it is {}")[0];
    page.quotes("The trial's error is {}, and that of linear interpolation {}.", &[ours, linear]);
    let hours = page.folder.read("data/sensors-hourly.csv").lines().next().unwrap().matches(',').count();
    page.quotes("has {} days at the same stations", &[hours as f64 / 24.0]);

    let scores = page.command("--scores");
    let warm = noted(scores, r#"node "s{}" reads {} higher than expected from "h{}" to "h{}""#);
    page.quotes("`s{}` is {} degrees too warm from `h{}` to `h{}`", &warm);
    let stuck = noted(scores, r#"node "s{}" is stuck at one value from "h{}" to "h{}""#);
    page.quotes("`s{}` is stuck from `h{}` to `h{}`", &stuck);
}

#[test]
fn communities() {
    let page = Page::run("docs/communities.md");
    page.warns_of_nothing();
    let club = noted(page.command("cluster karate"), "; {} of {} nodes are misplaced");
    page.quotes("misplace {} of its {} members", &club);

    let planted = page.command("-o clusters.csv");
    page.quotes("finds all {} again", &noted(planted, "chose -k {},"));
    page.quotes("Here it is {} on average", &noted(planted, "conductance {} on average"));
    page.quotes("beside it: {} against {}.", &noted(planted, "; modularity {} ({} if rewired"));
    page.quotes("An adjusted Rand index of {} means", &noted(planted, "adjusted Rand index is {} "));
    let textbook = page.folder.run("cluster network.csv --labels planted.csv --objective cut");
    assert_eq!(noted(&textbook, "adjusted Rand index is {} "), [1.0]);

    let mesh = page.command("--balance");
    let sizes = noted(mesh, "4 clusters of {}, {}, {} and {} nodes");
    let cut = noted(mesh, "weight between clusters {}")[0];
    page.quotes("parts have {} to {} nodes, and {} edges", &[sizes[3], sizes[0], cut]);
}

#[test]
fn generations() {
    let page = Page::run("docs/generations.md");
    let lesson = page.folder.run("generations");
    let both = |column| ["bruna", "polynomial"].map(|model| of_model(&lesson, model, column));
    page.quotes_within(FIT_SLACK, "on its own graph, {} against {}.", &both("error"));
    page.quotes_within(FIT_SLACK, "the lead is gone: {} against {}.", &both("error_fewer_edges"));
    page.quotes_within(FIT_SLACK, "on a new graph it is {} against {}.", &both("error_new_graph"));

    let alike = page.command("alike.csv --labels groups.csv --runs 10 --plot");
    let unlike = page.command("unlike.csv --labels groups.csv --runs 10 --models bruna,polynomial");
    let is_erratic = |run, model| of_model(run, model, "test_std") > 0.1;
    let slack = |run, model| if is_erratic(run, model) { ERRATIC_SLACK } else { TRAINING_SLACK };
    for model in ["bruna", "spline", "polynomial", "chebyshev", "gcn", "sgc", "mlp"] {
        let row = format!("| `{model}` | {{}} | {{}} ± {{}} |");
        let spread = 100.0 * of_model(alike, model, "test_std");
        let figures = [of_model(alike, model, "parameters"), percent(alike, model), spread];
        page.quotes_within(slack(alike, model), &row, &figures);
    }
    let quotes_accuracy = |sentence, run, model| {
        page.quotes_within(slack(run, model), sentence, &[percent(run, model)]);
    };
    quotes_accuracy("held at their start it scores {}%", page.command("--filter-lr 1e-12"), "bruna");
    let per_channel = page.command("--per-channel");
    page.quotes("has {} million parameters", &[of_model(per_channel, "bruna", "parameters") / 1e6]);
    quotes_accuracy("by heart, and scores {}%", per_channel, "bruna");
    quotes_accuracy("no such term, and scores {}%", page.command("--degree 1"), "chebyshev");

    quotes_accuracy("The polynomial scores {}%", unlike, "polynomial");
    quotes_accuracy("while Bruna's layer gets {}%", unlike, "bruna");
    quotes_accuracy("ten times the rate brings it to {}%", page.command("--filter-lr 0.1"), "bruna");
    page.folder.run("predict unlike.csv --load bruna.safetensors").fails(1, &["belongs to another graph"]);
}
