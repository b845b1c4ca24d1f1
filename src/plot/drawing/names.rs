//! The names on a drawing: of all nodes if they are few, and otherwise of the leading ones. Many classes are named too,
//! since so many colours are hard to match with a legend.

use foldhash::HashMap;

use super::key::{Key, Legend};
use super::{Dots, Drawing};
use crate::plot::colour::{hex, ink_on};
use crate::plot::placer::Placer;
use crate::plot::svg::{INK, Point, Rect, Svg};
use crate::plot::text::{shared_words, text_width, told_apart};

const FONT: f64 = 9.0;
const MAX_LETTERS: usize = 20;
/// Up to this many nodes all get their names.
const MAX_ALL_NAMED: usize = 40;
/// Of a larger graph, one node is named for each so much of the drawing's area.
const AREA_PER_NAME: f64 = 20_000.0;
/// A hub has over this many times the median degree. A crowd without one, such as a grid or a road map, has no leaders.
const LEADING_OVER_MEDIAN: f64 = 2.0;
/// Names keep clear of all dots if these are no more than this many, and otherwise only of the named ones.
const MAX_AVOIDED_DOTS: usize = 300;
/// Among more, named nodes are this far apart. Hubs sit together, and their names would hide that whole part.
const GAP_IN_A_CROWD: f64 = 36.0;
/// More classes than this are named on the drawing.
const MAX_CLASSES_BY_COLOUR_ALONE: usize = 8;
/// One class is named for each so much of the drawing's area.
const AREA_PER_BADGE: f64 = 3000.0;
/// A class's name goes to the square of this size that has the most of its nodes.
const SQUARE: f64 = 24.0;

pub(super) fn draw(svg: &mut Svg, drawing: &Drawing, dots: &Dots) {
    let legend = match &drawing.key {
        Key::Legend(legend) => Some(legend),
        _ => None,
    };
    let named = leading_nodes(&drawing.scene.degrees(), legend, dots);
    let n = dots.centres.len();
    let avoided = if n <= MAX_AVOIDED_DOTS { (0..n).collect() } else { named.clone() };
    let mut placer =
        Placer::new(dots.area, avoided.iter().map(|&node| (dots.centres[node], dots.radii[node])));
    let mut badges = Svg::default();
    if let Some(legend) =
        legend.filter(|legend| legend.class_count > MAX_CLASSES_BY_COLOUR_ALONE && n > MAX_ALL_NAMED)
    {
        draw_badges(&mut badges, legend, dots, &mut placer);
    }

    let names = told_apart(&Vec::from_iter(named.iter().map(|&node| drawing.scene.name(node))), MAX_LETTERS);
    let mut labels = Svg::default();
    for (&node, name) in named.iter().zip(&names) {
        let (dot, radius) = (dots.centres[node], dots.radii[node]);
        let size = [text_width(name, FONT), FONT + 1.0];
        if size[0].max(FONT) <= 2.0 * radius && placer.on(dot, size).is_some() {
            labels.name(dot, FONT, &format!(r#"fill="{}""#, ink_on(drawing.marks[node].colour)), name);
        } else if let Some(centre) = placer.beside(dot, radius, size) {
            Placer::draw_leader(svg, dot, radius, centre, size);
            labels.label(centre, FONT, INK, name);
        }
    }
    svg.add(badges.0 + &labels.0);
}

/// All nodes if they are few, or else some of high degree. The first of each class comes before any second.
fn leading_nodes(degrees: &[f64], legend: Option<&Legend>, dots: &Dots) -> Vec<usize> {
    let mut nodes: Vec<usize> = (0..degrees.len()).collect();
    nodes.sort_by(|&a, &b| degrees[b].total_cmp(&degrees[a]));
    if nodes.len() <= MAX_ALL_NAMED {
        return nodes;
    }
    let median = degrees[nodes[nodes.len() / 2]];
    let has_hubs = degrees[nodes[0]] > LEADING_OVER_MEDIAN * median;
    if !has_hubs && nodes.len() > MAX_AVOIDED_DOTS {
        return Vec::new();
    }
    if let Some(legend) = legend {
        let mut has_leader = vec![false; legend.entries.len()];
        let (mut firsts, mut others) = (Vec::new(), Vec::new());
        for node in nodes {
            let class = legend.of_node[node];
            if has_leader[class] {
                others.push(node)
            } else {
                firsts.push(node)
            }
            has_leader[class] = true;
        }
        nodes = [firsts, others].concat();
    }
    let count = (dots.area.width() * dots.area.height() / AREA_PER_NAME) as usize;
    let least_gap = if degrees.len() > MAX_AVOIDED_DOTS { GAP_IN_A_CROWD } else { 0.0 };
    let mut leaders: Vec<usize> = Vec::new();
    for node in nodes {
        let [x, y] = dots.centres[node];
        let is_apart =
            |&other: &usize| (dots.centres[other][0] - x).hypot(dots.centres[other][1] - y) >= least_gap;
        if leaders.len() < count && leaders.iter().all(is_apart) {
            leaders.push(node);
        }
    }
    leaders
}

/// Writes each class's name where most of it is, in a frame of its colour. Words that all names begin with are left out.
fn draw_badges(svg: &mut Svg, legend: &Legend, dots: &Dots, placer: &mut Placer) {
    let room_for = (dots.area.width() * dots.area.height() / AREA_PER_BADGE) as usize;
    let classes = &legend.entries[..legend.class_count.min(room_for)];
    let names: Vec<&str> = classes.iter().map(|class| class.name.as_str()).collect();
    // Only words before a space go, so that 2.1 and −1 stay whole.
    let shared =
        names.first().and_then(|first| first[..shared_words(&names)].rfind(' ')).map_or(0, |space| space + 1);
    let names = told_apart(&Vec::from_iter(names.iter().map(|name| &name[shared..])), MAX_LETTERS);
    let mut members = vec![Vec::new(); classes.len()];
    for (&class, &centre) in
        legend.of_node.iter().zip(&dots.centres).filter(|&(&class, _)| class < classes.len())
    {
        members[class].push(centre);
    }
    for ((class, name), members) in classes.iter().zip(&names).zip(&members) {
        let Some(spot) = densest_spot(members) else { continue };
        let size = [text_width(name, FONT) + 6.0, FONT + 3.0];
        // A small class would vanish under its own name.
        let is_small = dots.usual_radius * (members.len() as f64).sqrt() < size[0];
        let on_it = if is_small { None } else { placer.on(spot, size) };
        let Some(centre) = on_it.or_else(|| placer.beside(spot, 3.0, size)) else { continue };
        Placer::draw_leader(svg, spot, 3.0, centre, size);
        let style = format!(r##"rx="4" fill="#fff" fill-opacity="0.9" stroke="{}""##, hex(class.mark.colour));
        svg.rect(Rect::around(centre, size[0], size[1]), &style);
        svg.name(centre, FONT, "", name);
    }
}

/// The mean of the `points` in the square that has the most of them.
fn densest_spot(points: &[Point]) -> Option<Point> {
    let mut squares: HashMap<[i32; 2], (usize, Point)> = HashMap::default();
    for &[x, y] in points {
        let (count, sum) = squares.entry([(x / SQUARE) as i32, (y / SQUARE) as i32]).or_default();
        *count += 1;
        *sum = [sum[0] + x, sum[1] + y];
    }
    let (_, (count, sum)) = squares.into_iter().max_by_key(|&(square, (count, _))| (count, square))?;
    Some(sum.map(|total| total / count as f64))
}
