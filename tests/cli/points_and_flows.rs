//! The options of `knn`, and `embed --charge`.

use crate::support::folder;

#[test]
fn knn_takes_a_local_sigma_and_the_cosine() {
    let folder = folder().with("line.csv", "x\n0\n1\n3\n11").with("rays.csv", "x,y\n1,0\n40,30\n0,2");
    let local = folder.run("knn line.csv -k 1 --sigma local");
    local.has_column("weight", &[-1.0, -2.0, -4.0].map(f64::exp), 1e-12);
    let cosine = folder.run("knn rays.csv -k 1 --metric cosine --sigma 1");
    cosine.has_column("weight", &[-0.04, -0.16].map(f64::exp), 1e-12);
    folder.run("knn line.csv --sigma wide").fails(2, &["or local"]);
    folder.run("knn rays.csv --geographic --standardize").fails(2, &["along the Earth"]);
}

#[test]
fn knn_names_a_column_that_swamps_the_others() {
    let folder = folder().with("p.csv", "height,income\n1.5,30000\n1.9,30100\n1.5,30300\n1.9,30400");
    folder.run("knn p.csv -k 2").says("warning: column \"income\" swamps").says("--standardize").ok();
    let standardized = folder.run("knn p.csv -k 1 --standardize");
    standardized.has_column("target", &[2.0, 3.0], 0.0);
    assert!(!standardized.err.contains("swamps"));
}

#[test]
fn standardised_places_are_plain_columns() {
    let folder = folder().with("p.csv", "lat,lon,price\n0,0,1\n0.1,50,2\n0,100,4");
    folder.run("knn p.csv").says("along the Earth").clean();
    folder.run("knn p.csv --standardize").says("the 3 coordinates are lat, lon, price").clean();
}

#[test]
fn embed_with_a_charge_puts_a_cycle_round_a_circle() {
    let folder = folder().with("g.csv", "a,b\nb,c\nc,a");
    let run = folder.run("embed g.csv --charge 0.25 --plot p.svg");
    assert!(run.clean().starts_with("node,u1_re,u1_im,u2_re,u2_im\n"));
    let (re, im) = (run.column("u1_re"), run.column("u1_im"));
    let turn = (im[0].atan2(re[0]) - im[1].atan2(re[1])).to_degrees().rem_euclid(360.0);
    assert!((turn - 120.0).abs() < 1e-9);
    let picture = folder.read("p.svg");
    assert!(picture.contains("complex plane") && !picture.contains("NaN"));
}
