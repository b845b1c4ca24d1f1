//! Panels that draw a graph, with its nodes coloured by a signal or by their classes.

use faer::ColRef;
use num_complex::Complex64;

use super::colour_scale::{ColourScale, colour_at};
use super::scene::sample;
use super::svg::{HEIGHT, INK, Point, SKY_BLUE, Shape, Svg, VERMILION, WIDTH, palette_colour, shortened};
use super::{Panel, Scene};
use crate::error::{Error, Result};
use crate::linalg::Scalar;
use crate::note::rounded;

/// The space around the drawing. The title is above it, and a caption may be below.
const SIDE_MARGIN: f64 = 20.0;
const TOP_MARGIN: f64 = 42.0;
const BOTTOM_MARGIN: f64 = 26.0;
/// The further space on the right that a colour bar or a legend of classes takes.
const COLOUR_BAR_WIDTH: f64 = 62.0;
const LEGEND_WIDTH: f64 = 84.0;

const EDGE_COLOUR: &str = "#999";
/// The colour of a node where a signal has a gap.
const GAP_COLOUR: &str = "#fff";
/// The colour of a node that is in none of the named classes.
const STRAY_COLOUR: &str = "#ccc";

/// Edges darken where they cross only if they are separate elements. Batches of this many do, in a smaller file.
const EDGES_PER_ELEMENT: usize = 200;
/// About how many edges get an arrowhead. More would cover the nodes.
const MAX_ARROWS: usize = 60;
/// An arrowhead's length, and half its width.
const ARROW_LENGTH: f64 = 7.0;
const ARROW_SPREAD: f64 = 3.0;
/// Nodes get an outline if their radius is above this. On smaller ones it would hide the colour.
const MIN_OUTLINED_RADIUS: f64 = 2.5;
/// Nodes are named if there are at most this many.
const MAX_NAMED_NODES: usize = 40;
const MAX_NAME_LETTERS: usize = 12;
/// The classes that the legend has room for.
const MAX_LEGEND_CLASSES: usize = 16;
const MAX_LEGEND_LETTERS: usize = 11;
/// The least width or height of a scene that is divided by, for nodes that lie on one line.
const MIN_SCENE_SIZE: f64 = 1e-9;

/// How a node looks.
struct Marker {
    shape: Shape,
    colour: String,
}

impl Marker {
    fn disc(colour: impl Into<String>) -> Self {
        Self { shape: Shape::Disc, colour: colour.into() }
    }

    /// The marker of a signal's value, or of a gap in it.
    fn of_value(value: f64, scale: ColourScale) -> Self {
        if value.is_nan() {
            Self::disc(GAP_COLOUR)
        } else {
            Self::disc(colour_at(scale.fraction(value), scale.is_signed))
        }
    }

    /// The marker of a class, where `class_count` classes have names.
    fn of_class(label: usize, class_count: usize) -> Self {
        if label < class_count {
            Self { shape: Shape::nth(label), colour: palette_colour(label).into() }
        } else {
            Self::disc(STRAY_COLOUR)
        }
    }
}

impl Panel {
    /// The graph alone.
    pub fn graph(title: &str, scene: &Scene) -> Self {
        Self::new(title, draw_graph(scene, 0.0, &|_| 0.0, &|_| Marker::disc(palette_colour(SKY_BLUE))))
    }

    /// A signal on the graph. Of a complex one the real part is shown, and a gap is an empty ring.
    pub fn signal<T: Scalar>(title: &str, scene: &Scene, values: ColRef<'_, T>) -> Result<Self> {
        Self::signal_like(title, scene, values, values)
    }

    /// A signal in the colours that `like` has, so that the two can be compared.
    pub fn signal_like<T: Scalar>(
        title: &str,
        scene: &Scene,
        values: ColRef<'_, T>,
        like: ColRef<'_, T>,
    ) -> Result<Self> {
        let real_parts = |column: ColRef<'_, T>| column.iter().map(|value| value.re()).collect::<Vec<f64>>();
        Self::real_signal(title, scene, &real_parts(values), ColourScale::of(&real_parts(like)))
    }

    fn real_signal(title: &str, scene: &Scene, values: &[f64], scale: ColourScale) -> Result<Self> {
        check_length(values.len(), scene)?;
        // Values near 0 are pale, and must not cover the others.
        let prominence = |i: usize| if scale.is_signed { values[i].abs() } else { 0.0 };
        let marker = |i: usize| Marker::of_value(values[i], scale);
        let mut svg = draw_graph(scene, COLOUR_BAR_WIDTH, &prominence, &marker);
        draw_colour_bar(&mut svg, scale);
        Ok(Self::new(title, svg))
    }

    /// Where an impulse at the `source` has gone. Its `shares` of the peak are coloured by their logarithm, and grey
    /// below the `floor`.
    pub(super) fn impulse(
        title: &str,
        caption: &str,
        scene: &Scene,
        shares: &[f64],
        source: usize,
        floor: f64,
    ) -> Self {
        let scale = ColourScale { low: floor.log10(), high: 0.0, is_signed: false };
        let marker = |i: usize| {
            if shares[i] < floor {
                Marker::disc(STRAY_COLOUR)
            } else {
                Marker::of_value(shares[i].log10(), scale)
            }
        };
        let mut svg = draw_graph(scene, COLOUR_BAR_WIDTH, &|i| shares[i], &marker);
        if let Ok(index) = scene.shown.binary_search(&source) {
            let place = fit_to_panel(scene, COLOUR_BAR_WIDTH)[index];
            svg.add(format_args!(r#"<g stroke="{}" stroke-width="1.5">"#, palette_colour(VERMILION)));
            svg.marker(place, scene.node_radius() * HEIGHT + 2.5, Shape::Disc, "none");
            svg.add("</g>");
        }
        let decades = (0..=-scale.low.round() as i32).map(|decade| -f64::from(decade));
        let labels = decades.map(|exponent| (scale.fraction(exponent), rounded(10f64.powf(exponent))));
        draw_labelled_colour_bar(&mut svg, scale, labels);
        if scene.caption.is_none() {
            svg.text([WIDTH / 2.0, HEIGHT - 8.0], "middle", "", caption);
        }
        Self::new(title, svg)
    }

    /// The phases of a complex signal in degrees, with arrowheads on some of a directed graph's edges. A value of 0
    /// has no phase, and is an empty ring.
    pub fn phases(title: &str, scene: &Scene, values: ColRef<'_, Complex64>) -> Result<Self> {
        check_length(values.nrows(), scene)?;
        let phases = unwrapped_phases(values);
        let scale = ColourScale::of(&phases);
        let marker = |i: usize| Marker::of_value(phases[i], scale);
        let mut svg = draw_graph(scene, COLOUR_BAR_WIDTH, &|_| 0.0, &marker);
        if scene.is_directed {
            draw_arrowheads(&mut svg, scene, &fit_to_panel(scene, COLOUR_BAR_WIDTH));
        }
        draw_colour_bar(&mut svg, scale);
        Ok(Self::new(title, svg))
    }

    /// Classes on the graph, each with a colour and a shape. A label past the `names` is grey.
    pub fn classes(title: &str, scene: &Scene, labels: &[usize], names: &[String]) -> Result<Self> {
        check_length(labels.len(), scene)?;
        // All labels past the names count as one more class.
        let stray_class = names.len();
        let mut sizes = vec![0usize; stray_class + 1];
        for &label in labels {
            sizes[label.min(stray_class)] += 1;
        }
        // Large classes must not cover small ones.
        let prominence = |i: usize| -(sizes[labels[i].min(stray_class)] as f64);
        let mut svg =
            draw_graph(scene, LEGEND_WIDTH, &prominence, &|i| Marker::of_class(labels[i], names.len()));

        let listed = names.len().min(MAX_LEGEND_CLASSES);
        for (label, name) in names[..listed].iter().enumerate() {
            draw_legend_row(&mut svg, label, &Marker::of_class(label, names.len()), name);
        }
        if sizes[stray_class] > 0 {
            draw_legend_row(&mut svg, listed, &Marker::disc(STRAY_COLOUR), "strays");
        }
        Ok(Self::new(title, svg))
    }
}

/// Each value's phase in degrees, or NaN for 0. A palette has two ends and a circle has none, so the circle is cut
/// where the phases leave the widest gap, and they are counted from there.
fn unwrapped_phases(values: ColRef<'_, Complex64>) -> Vec<f64> {
    let phase = |z: &Complex64| if *z == Complex64::ZERO { f64::NAN } else { z.arg().to_degrees() };
    let phases: Vec<f64> = values.iter().map(phase).collect();
    let mut sorted: Vec<f64> = phases.iter().copied().filter(|phase| !phase.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let gap_before = |i: usize| {
        if i == 0 { sorted[0] + 360.0 - sorted[sorted.len() - 1] } else { sorted[i] - sorted[i - 1] }
    };
    let after_widest = (0..sorted.len()).max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b)));
    let start = after_widest.map_or(0.0, |i| sorted[i]);
    phases.iter().map(|phase| (phase - start).rem_euclid(360.0)).collect()
}

/// Refuses values that are not one for each node.
fn check_length(count: usize, scene: &Scene) -> Result<()> {
    let nodes = scene.nodes.len();
    if count != nodes {
        return Err(Error::Invalid(format!("{count} values do not fit {nodes} nodes")));
    }
    Ok(())
}

/// Draws the edges, the nodes, their names and the caption, and leaves `key_width` free on the right.
/// Nodes of greater `prominence` are drawn over the others.
fn draw_graph(
    scene: &Scene,
    key_width: f64,
    prominence: &dyn Fn(usize) -> f64,
    marker: &dyn Fn(usize) -> Marker,
) -> Svg {
    let mut svg = Svg::default();
    let pixels = fit_to_panel(scene, key_width);
    let radius = scene.node_radius() * HEIGHT;
    draw_edges(&mut svg, scene, &pixels, radius);

    let mut order: Vec<usize> = (0..scene.shown.len()).collect();
    order.sort_by(|&a, &b| prominence(scene.shown[a]).total_cmp(&prominence(scene.shown[b])));
    if radius > MIN_OUTLINED_RADIUS {
        svg.add(format_args!(r#"<g stroke="{INK}" stroke-width="0.4">"#));
    } else {
        svg.add("<g>");
    }
    for index in order {
        let Marker { shape, colour } = marker(scene.shown[index]);
        svg.marker(pixels[index], radius, shape, &colour);
    }
    svg.add("</g>");

    if scene.shown.len() <= MAX_NAMED_NODES {
        draw_names(&mut svg, scene, &pixels, radius);
    }
    if let Some(caption) = &scene.caption {
        svg.text([SIDE_MARGIN, HEIGHT - 8.0], "start", r##"font-size="9" fill="#666""##, caption);
    }
    svg
}

/// The scene's places in pixels: centred, undistorted, and as large as the margins allow.
fn fit_to_panel(scene: &Scene, key_width: f64) -> Vec<Point> {
    let width = WIDTH - key_width - 2.0 * SIDE_MARGIN;
    let height = HEIGHT - TOP_MARGIN - BOTTOM_MARGIN;
    let scale = (width / scene.width.max(MIN_SCENE_SIZE)).min(height / scene.height.max(MIN_SCENE_SIZE));
    let centre_x = SIDE_MARGIN + width / 2.0;
    let centre_y = TOP_MARGIN + height / 2.0;
    let to_pixels = |&[x, y]: &Point| {
        [centre_x + scale * (x - scene.width / 2.0), centre_y + scale * (y - scene.height / 2.0)]
    };
    scene.places.iter().map(to_pixels).collect()
}

fn draw_edges(svg: &mut Svg, scene: &Scene, pixels: &[Point], node_radius: f64) {
    let thickness = (node_radius / 5.0).clamp(0.3, 1.0);
    let style = format!(r#"stroke-width="{thickness:.1}" stroke-opacity="{:.2}""#, scene.edge_opacity());
    for batch in scene.edges.chunks(EDGES_PER_ELEMENT) {
        let segments: Vec<[Point; 2]> = batch.iter().map(|&[a, b]| [pixels[a], pixels[b]]).collect();
        svg.segments(&segments, EDGE_COLOUR, &style);
    }
}

/// Draws an arrowhead half-way along each of a sample of the edges that are long enough to show one.
fn draw_arrowheads(svg: &mut Svg, scene: &Scene, pixels: &[Point]) {
    let length = |[from, to]: [Point; 2]| (to[0] - from[0]).hypot(to[1] - from[1]);
    let lines = scene.edges.iter().map(|&[source, target]| [pixels[source], pixels[target]]);
    let long_lines: Vec<[Point; 2]> = lines.filter(|&line| length(line) > 3.0 * ARROW_LENGTH).collect();
    for index in sample(long_lines.len(), MAX_ARROWS) {
        let line @ [from, to] = long_lines[index];
        let dx = (to[0] - from[0]) / length(line);
        let dy = (to[1] - from[1]) / length(line);
        let [x, y] = [from[0].midpoint(to[0]), from[1].midpoint(to[1])];
        let barb = |side: f64| [x - ARROW_LENGTH * dx - side * dy, y - ARROW_LENGTH * dy + side * dx];
        svg.polyline(&[barb(ARROW_SPREAD), [x, y], barb(-ARROW_SPREAD)], INK, r#"stroke-width="0.8""#);
    }
}

/// Writes each node's name inside it if that is very short, and otherwise below it.
fn draw_names(svg: &mut Svg, scene: &Scene, pixels: &[Point], node_radius: f64) {
    // A white halo keeps a name readable over edges.
    let style =
        r##"font-size="8" stroke="#fff" stroke-width="2" stroke-linejoin="round" paint-order="stroke""##;
    for (&i, &[x, y]) in scene.shown.iter().zip(pixels) {
        let name = shortened(scene.nodes.name(i), MAX_NAME_LETTERS);
        let drop = if name.len() <= 2 { 3.0 } else { node_radius + 8.0 };
        svg.text([x, y + drop], "middle", style, &name);
    }
}

/// Draws the palette as an upright bar, with the values at its ends and its middle.
fn draw_colour_bar(svg: &mut Svg, scale: ColourScale) {
    let label = |fraction: f64| colour_bar_label(scale.low + fraction * (scale.high - scale.low), scale);
    draw_labelled_colour_bar(svg, scale, [0.0, 0.5, 1.0].map(|fraction| (fraction, label(fraction))));
}

/// The same with any `labels`, each at its fraction of the way up.
fn draw_labelled_colour_bar(
    svg: &mut Svg,
    scale: ColourScale,
    labels: impl IntoIterator<Item = (f64, String)>,
) {
    const X: f64 = WIDTH - 58.0;
    const TOP: f64 = 70.0;
    const LENGTH: f64 = 200.0;
    const SLICES: u8 = 50;
    /// A tenth more than a slice's share of the bar, so that no seam shows between two slices.
    const SLICE_HEIGHT: f64 = 4.4;
    for slice in 0..SLICES {
        let y = TOP + LENGTH * f64::from(slice) / f64::from(SLICES);
        let colour = colour_at(1.0 - f64::from(slice) / f64::from(SLICES - 1), scale.is_signed);
        svg.polyline(&[[X, y], [X, y + SLICE_HEIGHT]], &colour, r#"stroke-width="10""#);
    }
    for (fraction, label) in labels {
        svg.text([X + 8.0, TOP + LENGTH * (1.0 - fraction) + 4.0], "start", r#"font-size="10""#, &label);
    }
}

/// A value with enough decimals to show two digits of the scale's span, since three significant digits cannot tell
/// 273.1 from 273.4. They serve for a range around 0, and where the decimals would be too long.
fn colour_bar_label(value: f64, scale: ColourScale) -> String {
    let decimals = (1.0 - (scale.high - scale.low).log10().floor()).max(0.0);
    let is_long = decimals > 4.0 || scale.high.abs() > 1e6;
    if scale.is_signed || is_long { rounded(value) } else { format!("{value:.*}", decimals as usize) }
}

fn draw_legend_row(svg: &mut Svg, row: usize, marker: &Marker, name: &str) {
    let y = 44.0 + 16.0 * row as f64;
    svg.marker([WIDTH - 78.0, y], 4.5, marker.shape, &marker.colour);
    svg.text([WIDTH - 69.0, y + 4.0], "start", r#"font-size="10""#, &shortened(name, MAX_LEGEND_LETTERS));
}
