//! `denoise` over time, and its scores.

use crate::support::{Folder, folder};

const DENOISE: &str = "denoise stations.csv --signal data/sensors-hourly.csv";

fn with_stations() -> Folder {
    let folder = folder();
    folder.run("knn data/sensors.csv -k 6 -o stations.csv").ok();
    folder
}

fn empty_cells(csv: &str) -> Vec<Vec<bool>> {
    csv.lines().map(|line| line.split(',').map(str::is_empty).collect()).collect()
}

#[test]
fn the_trial_stands_beside_interpolation_and_suggests_time() {
    let folder = with_stations();
    let alone = folder.run(&format!("{DENOISE} --holdout 0.2"));
    alone.says("for linear interpolation in time it is").says("give --time").ok();
    let together = folder.run(&format!("{DENOISE} --holdout 0.2 --time"));
    together.says("for linear interpolation in time it is").says("smoothing moved the readings").ok();
    assert!(!together.err.contains("warning"), "{}", together.err);
}

#[test]
fn scores_have_the_gaps_of_the_readings_and_notes_name_the_faults() {
    let folder = with_stations();
    let run = folder.run(&format!("{DENOISE} --time --scores scores.csv"));
    run.says(r#"is stuck at one value from "h20" to "h43""#)
        .says(r#"than expected from "h50" to "h73""#)
        .ok();
    let sorted = |name: &str| {
        let text = folder.read(name);
        let mut lines: Vec<&str> = text.lines().collect();
        lines.sort_by_key(|line| line.split(',').next());
        empty_cells(&lines.join("\n"))
    };
    assert_eq!(sorted("scores.csv"), sorted("data/sensors-hourly.csv"));
}

#[test]
fn scores_need_a_file_of_their_own() {
    let folder = with_stations();
    folder.run(&format!("{DENOISE} --scores data/sensors-hourly.csv")).fails(2, &["a file of its own"]);
    folder.run(&format!("{DENOISE} --scores same.csv -o same.csv")).fails(2, &["a file of its own"]);
    folder.run(&format!("{DENOISE} --scores absent/scores.csv")).fails(1, &["no folder"]);
}
