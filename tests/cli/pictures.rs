//! What the pictures of `--plot` show.

use std::collections::HashSet;

use crate::support::{Folder, folder};

/// The picture that these `arguments` draw.
fn picture(folder: &Folder, arguments: &str) -> String {
    folder.run(&format!("{arguments} --plot p.svg")).ok();
    folder.read("p.svg")
}

/// Each text in a picture, as its attributes and its content.
fn texts(svg: &str) -> Vec<(&str, &str)> {
    svg.split("<text ")
        .skip(1)
        .map(|rest| rest.split("</text>").next().unwrap().split_once('>').unwrap())
        .collect()
}

fn has_texts(svg: &str, wanted: &[&str]) -> bool {
    wanted.iter().all(|wanted| texts(svg).iter().any(|(_, text)| text == wanted))
}

/// A ring of `count` cliques of five, whose nodes' names all begin with `start`.
fn cliques(count: usize, start: &str) -> String {
    let inside = (0..5 * count).flat_map(|i| (i / 5 * 5..i).map(move |j| (i, j)));
    let between = (0..count).map(|clique| (5 * clique, (5 * clique + 6) % (5 * count)));
    inside.chain(between).map(|(i, j)| format!("{start}{i},{start}{j}\n")).collect()
}

#[test]
fn a_picture_has_its_title_and_size() {
    let folder = folder();
    let svg = picture(&folder, "fourier karate --title Club --size 900x500");
    assert!(has_texts(&svg, &["Club", "Spectrum"]) && svg.contains(r#"width="900" height="500""#));
    for (size, bytes) in
        [("333x100", [0, 0, 1, 77, 0, 0, 0, 100]), ("100x2000", [0, 0, 0, 100, 0, 0, 7, 208])]
    {
        folder.run(&format!("cluster karate --plot p.png --size {size}")).ok();
        assert_eq!(std::fs::read(folder.path("p.png")).unwrap()[16..24], bytes);
    }
    folder.run("info karate --plot p.svg --size 9000x500").fails(2, &["100 to 8000"]);
    folder.run("info karate --plot p.svg --size large").fails(2, &["1200x800"]);
    folder.run("info karate --title Club").fails(2, &["--plot"]);
}

#[test]
fn names_stay_apart_and_different() {
    let start = "https://example.org/a/long/way/down/";
    let svg = picture(&folder().with("g.csv", cliques(6, start)), "info g.csv");
    let number = |attributes: &str, name: &str| -> f64 {
        attributes.split(&format!("{name}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
    };
    let names: Vec<_> =
        texts(&svg).into_iter().filter(|(attributes, _)| attributes.contains(r#"class="name""#)).collect();
    assert_eq!(names.iter().map(|(_, name)| name).collect::<HashSet<_>>().len(), 30);
    for (index, (first, _)) in names.iter().enumerate() {
        for (second, _) in &names[..index] {
            let gap = |axis: &str| (number(first, axis) - number(second, axis)).abs();
            assert!(gap("x") > 14.0 || gap("y") > 9.0, "{first} and {second}");
        }
    }
}

#[test]
fn two_dozen_clusters_have_their_own_colours_and_their_sizes() {
    let svg = picture(&folder().with("g.csv", cliques(24, "n")), "cluster g.csv -k 24");
    let fills: HashSet<&str> =
        svg.split(r##"fill="#"##).skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert_eq!(fills.iter().filter(|fill| fill.len() == 6).count(), 24);
    assert_eq!(texts(&svg).iter().filter(|(_, text)| *text == "(5)").count(), 24);
}

#[test]
fn nodes_are_coloured_by_a_file_an_attribute_or_their_labels() {
    let gml = "graph [ node [ id 0 side \"left\" ] node [ id 1 side \"right\" ] edge [ source 0 target 1 ] ]";
    let folder = folder()
        .with("g.gml", gml)
        .with("g.csv", "a,b\nb,c")
        .with("v.csv", "node;kind;mass\na;x;0,5\nb;y;2,5\nc;;");
    assert!(has_texts(&picture(&folder, "info g.gml --color-by side"), &["left", "right", "(1)"]));
    assert!(has_texts(
        &picture(&folder, "cluster g.csv --color-by v.csv --color-column kind"),
        &["x", "y", "unknown"]
    ));
    assert!(has_texts(
        &picture(&folder, "info g.csv --color-by v.csv --color-column mass"),
        &["0.5", "1.5", "2.5"]
    ));
    assert!(has_texts(
        &picture(&folder, "embed karate --color-by label"),
        &["Officer", "(17)", "u1", "u2", "0.0"]
    ));
    assert!(has_texts(&picture(&folder, "train karate --epochs 2 --color-by label"), &["Officer", "Loss"]));
    folder.run("info g.csv --plot p.svg --color-by v.csv").fails(1, &["\"kind\"", "--color-column"]);
    folder.run("info g.gml --plot p.svg --color-by age").fails(1, &["\"side\""]);
}

#[test]
fn a_colour_bar_has_distinct_ends_and_says_what_it_clips() {
    let signal =
        |value: &dyn Fn(usize) -> f64| (0..150).map(|i| format!("n{i},{}\n", value(i))).collect::<String>();
    let folder = folder()
        .with("g.csv", cliques(30, "n"))
        .with("outlier.csv", signal(&|i| if i == 7 { 1000.0 } else { i as f64 / 150.0 }))
        .with("pressure.csv", signal(&|i| 101_325.0 + 16.5 * i as f64 / 149.0));
    assert!(has_texts(&picture(&folder, "info g.csv --color-by outlier.csv"), &["max 1000"]));
    assert!(has_texts(&picture(&folder, "info g.csv --color-by pressure.csv"), &["101325", "101341.5"]));
}

#[test]
fn signs_direction_and_phase_show() {
    let folder = folder().with("g.csv", "source,target,weight\na,b,1\nb,c,-1\nc,a,1");
    let svg = picture(&folder, "info g.csv --directed");
    assert_eq!(svg.matches(r#"class="arrow""#).count(), 3);
    assert_eq!(svg.matches("stroke-dasharray").count(), 1);
    assert!(!picture(&folder, "info g.csv --unweighted").contains("arrow"));
    let magnetic = picture(&folder, "fourier g.csv --unweighted --charge 0.25");
    assert!(has_texts(&magnetic, &["Eigenvector 0: phase in degrees", "Eigenvector 0: modulus"]));
}

#[test]
fn a_map_has_degrees_on_its_axes() {
    let folder = folder().with("p.csv", "node,lat,lon\na,60,10\nb,61,14\nc,62,12");
    assert!(has_texts(&picture(&folder, "knn p.csv -k 1"), &["lat", "lon", "10", "14", "62.0"]));
}

#[test]
fn a_large_graph_and_a_surface_are_images() {
    let folder = folder().with("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0.3\nf 1 2 3\nf 2 4 3");
    let large = picture(&folder, "generate grid --rows 80 --size 420x340");
    assert!(large.contains("<image") && large.matches("<circle").count() < 100);
    assert!(picture(&folder, "info m.obj").contains("<image"));
    assert_eq!(picture(&folder, "info m.obj --layout force").matches("<circle").count(), 4);
}

#[test]
fn nodes_go_by_a_label_that_tells_them_apart() {
    let nodes = r#"<node id="1" label="Ada"/><node id="2" label="Bo"/>"#;
    let gexf = format!(
        r#"<gexf><graph><nodes>{nodes}</nodes><edges><edge source="1" target="2"/></edges></graph></gexf>"#
    );
    let folder = folder().with("g.gexf", gexf).with("n.csv", "node,label\n1,Cy");
    assert!(has_texts(&picture(&folder, "info g.gexf"), &["Ada", "Bo"]));
    assert!(has_texts(&picture(&folder, "info g.gexf --name-by n.csv"), &["Cy", "2"]));
    assert!(folder.run("report g.gexf").ok().contains(r#""names":["Ada","Bo"]"#));
}

#[test]
fn phases_round_a_cycle_have_one_turn_on_their_scale() {
    let cycle: String = (0..8).map(|i| format!("n{i},n{}\n", (i + 1) % 8)).collect();
    assert!(has_texts(
        &picture(&folder().with("g.csv", cycle), "embed g.csv --charge 0.25"),
        &["-180", "180"]
    ));
}

#[test]
fn numbers_with_a_flaw_do_not_silently_become_classes() {
    let values: String = (0..34).map(|node| format!("{node},\"{node},221.65\"\n")).collect();
    let folder = folder().with("v.csv", format!("node,value\n{values}"));
    folder.run("info karate --plot x.svg --color-by v.csv").says("is no number").ok();
}
