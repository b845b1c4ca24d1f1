//! Series of points between two labelled axes.

use super::axis::Axis;
use super::svg::{HEIGHT, INK, Point, Shape, Svg, WIDTH, palette_colour, shortened};

/// The edges of the plotting area. A legend pushes its top down.
pub(super) const LEFT: f64 = 62.0;
pub(super) const TOP: f64 = 32.0;
pub(super) const RIGHT: f64 = WIDTH - 14.0;
pub(super) const BOTTOM: f64 = HEIGHT - 44.0;
pub(super) const GRID_COLOUR: &str = "#e6e6e6";
/// How far the baseline of a text lies below a point that the text is level with.
pub(super) const BASELINE_DROP: f64 = 4.0;

/// The legend is a small table above the plotting area.
pub(super) const LEGEND_COLUMNS: usize = 2;
const LEGEND_COLUMN_WIDTH: f64 = 175.0;
pub(super) const LEGEND_ROW_HEIGHT: f64 = 15.0;
const MAX_LEGEND_ENTRIES: usize = 8;
const MAX_LEGEND_LETTERS: usize = 24;

/// The room that the name of a point is taken to need, and its distance from the point.
const NAME_WIDTH: f64 = 66.0;
const NAME_HEIGHT: f64 = 11.0;
const NAME_GAP: f64 = 8.0;
/// A name that would overlap another moves down by this much, at most so many times.
const NAME_NUDGE: f64 = 3.0;
const MAX_NUDGES: u8 = 40;

/// A long series is cut into about this many runs, and only the extremes of each are drawn. That is about one run
/// for each pixel across the plotting area of a PNG.
const THINNED_RUNS: usize = 700;
/// With more dots than this, smaller ones are drawn.
const MAX_LARGE_DOTS: usize = 150;

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Line,
    /// A line with a marker on each point.
    MarkedLine,
    Dashed,
    Dots,
    /// Up from 0, and almost touching each other.
    Bars,
    /// One point, with its name beside it.
    NamedPoint,
}

struct Series {
    name: String,
    style: Style,
    /// A place in the palette, which also sets the shape of markers.
    colour: usize,
    /// In the units of the data.
    points: Vec<Point>,
}

/// The titles of two axes, and what is drawn between them.
pub(super) struct Chart {
    x_title: &'static str,
    y_title: &'static str,
    x_is_logarithmic: bool,
    y_is_logarithmic: bool,
    series: Vec<Series>,
}

/// The map from the units of the data to pixels.
struct Area {
    x_axis: Axis,
    y_axis: Axis,
    top: f64,
}

impl Area {
    fn x(&self, value: f64) -> f64 {
        LEFT + self.x_axis.fraction(value) * (RIGHT - LEFT)
    }

    fn y(&self, value: f64) -> f64 {
        BOTTOM - self.y_axis.fraction(value) * (BOTTOM - self.top)
    }
}

impl Chart {
    /// An empty chart with linear axes.
    pub fn new(x_title: &'static str, y_title: &'static str) -> Self {
        Self { x_title, y_title, x_is_logarithmic: false, y_is_logarithmic: false, series: Vec::new() }
    }

    pub fn with_logarithmic_x(self) -> Self {
        Self { x_is_logarithmic: true, ..self }
    }

    pub fn with_logarithmic_y(self) -> Self {
        Self { y_is_logarithmic: true, ..self }
    }

    /// Adds a series, without the points that are not finite. One without a name is not in the legend.
    pub fn add(&mut self, name: &str, style: Style, colour: usize, mut points: Vec<Point>) {
        points.retain(|[x, y]| x.is_finite() && y.is_finite());
        self.series.push(Series { name: name.into(), style, colour, points });
    }

    /// Draws the axes, the series over them, and the legend.
    pub fn draw(&self) -> Svg {
        let in_legend = |series: &&Series| !series.name.is_empty() && series.style != Style::NamedPoint;
        let legend: Vec<&Series> = self.series.iter().filter(in_legend).take(MAX_LEGEND_ENTRIES).collect();
        let area = self.area(TOP + LEGEND_ROW_HEIGHT * legend.len().div_ceil(LEGEND_COLUMNS) as f64);
        let mut svg = Svg::default();
        self.draw_axes(&mut svg, &area);
        self.draw_series(&mut svg, &area);
        draw_legend(&mut svg, &legend);
        svg
    }

    /// Axes that hold all the series.
    fn area(&self, top: f64) -> Area {
        let mut xs = Vec::new();
        let mut ys = Vec::new();
        for series in &self.series {
            for &[x, y] in &series.points {
                xs.push(x);
                ys.push(y);
            }
            if series.style == Style::Bars {
                // Bars stand on 0, and the outer ones reach half a step past their points.
                ys.push(0.0);
                if let [[first, _], [second, _], ..] = series.points[..] {
                    let [last, _] = series.points[series.points.len() - 1];
                    let half_step = (second - first) / 2.0;
                    xs.extend([first - half_step, last + half_step]);
                }
            }
        }
        Area {
            x_axis: Axis::around(&xs, self.x_is_logarithmic),
            y_axis: Axis::around(&ys, self.y_is_logarithmic),
            top,
        }
    }

    /// Whether x counts something, such as epochs. One or two whole numbers could be chance.
    fn x_is_a_count(&self) -> bool {
        let mut points = self.series.iter().flat_map(|series| &series.points);
        points.clone().count() > 2 && points.all(|[x, _]| x.fract() == 0.0)
    }

    /// Draws the grid, the ticks' labels, the axes and their titles.
    fn draw_axes(&self, svg: &mut Svg, area: &Area) {
        let top = area.top;
        for tick in area.x_axis.ticks(self.x_is_a_count()) {
            let x = area.x(tick.value);
            svg.polyline(&[[x, top], [x, BOTTOM]], GRID_COLOUR, "");
            svg.text([x, BOTTOM + 15.0], "middle", "", &tick.label);
        }
        for tick in area.y_axis.ticks(false) {
            let y = area.y(tick.value);
            svg.polyline(&[[LEFT, y], [RIGHT, y]], GRID_COLOUR, "");
            svg.text([LEFT - 5.0, y + BASELINE_DROP], "end", "", &tick.label);
        }
        svg.polyline(&[[LEFT, top], [LEFT, BOTTOM], [RIGHT, BOTTOM]], INK, "");
        svg.text([(LEFT + RIGHT) / 2.0, HEIGHT - 11.0], "middle", "", self.x_title);
        // The rotation turns the coordinates too, so (x, y) on the page is (−y, x) here.
        svg.text([-(top + BOTTOM) / 2.0, 14.0], "middle", r#"transform="rotate(-90)""#, self.y_title);
    }

    fn draw_series(&self, svg: &mut Svg, area: &Area) {
        let mut placed_names = Vec::new();
        for series in &self.series {
            let pixels: Vec<Point> =
                thinned(&series.points).iter().map(|&[x, y]| [area.x(x), area.y(y)]).collect();
            series.draw(svg, &pixels, area.y(0.0));
            if series.style == Style::NamedPoint
                && let Some(&point) = pixels.first()
            {
                series.draw_name(svg, point, &mut placed_names);
            }
        }
    }
}

/// Where the legend's entry of this `index` begins.
pub(super) fn legend_place(index: usize) -> Point {
    let x = LEFT + LEGEND_COLUMN_WIDTH * (index % LEGEND_COLUMNS) as f64;
    let y = TOP + 3.0 + LEGEND_ROW_HEIGHT * (index / LEGEND_COLUMNS) as f64;
    [x, y]
}

/// Draws a sample of each series beside its name.
fn draw_legend(svg: &mut Svg, entries: &[&Series]) {
    for (index, series) in entries.iter().enumerate() {
        let [x, y] = legend_place(index);
        let ends = [[x, y], [x + 20.0, y]];
        let middle = [[x + 10.0, y]];
        match series.style {
            Style::Dots => series.draw(svg, &middle, y),
            Style::MarkedLine => series.draw_marked_line(svg, &ends, &middle),
            _ => series.draw(svg, &ends, y),
        }
        svg.text([x + 25.0, y + BASELINE_DROP], "start", "", &shortened(&series.name, MAX_LEGEND_LETTERS));
    }
}

impl Series {
    /// Draws these `pixels` in the style of the series. Bars stand on the height `base`.
    fn draw(&self, svg: &mut Svg, pixels: &[Point], base: f64) {
        let colour = palette_colour(self.colour);
        match self.style {
            Style::Line => svg.polyline(pixels, colour, r#"stroke-width="1.6" stroke-linejoin="round""#),
            Style::MarkedLine => self.draw_marked_line(svg, pixels, pixels),
            Style::Dashed => svg.polyline(pixels, colour, r#"stroke-width="1.6" stroke-dasharray="5 3""#),
            Style::Bars => {
                let width = match pixels {
                    [[first, _], [second, _], ..] => (0.9 * (second - first)).max(0.5),
                    _ => 8.0,
                };
                let bars: Vec<[Point; 2]> = pixels.iter().map(|&[x, y]| [[x, base], [x, y]]).collect();
                svg.segments(&bars, colour, &format!(r#"stroke-width="{width:.1}""#));
            }
            Style::Dots if pixels.len() > MAX_LARGE_DOTS => self.draw_markers(svg, pixels, 1.3),
            Style::Dots => self.draw_markers(svg, pixels, 2.8),
            Style::NamedPoint => self.draw_markers(svg, pixels, 4.5),
        }
    }

    fn draw_marked_line(&self, svg: &mut Svg, line: &[Point], marks: &[Point]) {
        svg.polyline(line, palette_colour(self.colour), r#"stroke-width="2" stroke-linejoin="round""#);
        self.draw_markers(svg, marks, 3.2);
    }

    fn draw_markers(&self, svg: &mut Svg, pixels: &[Point], radius: f64) {
        for &point in pixels {
            svg.marker(point, radius, Shape::nth(self.colour), palette_colour(self.colour));
        }
    }

    /// Writes the name beside a point, moved down until it clears the names that are `placed` already.
    fn draw_name(&self, svg: &mut Svg, [point_x, point_y]: Point, placed: &mut Vec<Point>) {
        let near_right_edge = point_x > RIGHT - 80.0;
        let anchor = if near_right_edge { "end" } else { "start" };
        let x = if near_right_edge { point_x - NAME_GAP } else { point_x + NAME_GAP };
        let is_clear = |y: &f64| {
            placed.iter().all(|[other_x, other_y]| {
                (other_x - x).abs() > NAME_WIDTH || (other_y - y).abs() >= NAME_HEIGHT
            })
        };
        let mut heights =
            (0..MAX_NUDGES).map(|nudges| point_y + BASELINE_DROP + NAME_NUDGE * f64::from(nudges));
        let y = heights.find(is_clear).unwrap_or(point_y);
        svg.text([x, y], anchor, &format!(r#"fill="{}""#, palette_colour(self.colour)), &self.name);
        placed.push([x, y]);
    }
}

/// The lowest and the highest point of each run of a long series, which look the same as all of them.
fn thinned(points: &[Point]) -> Vec<Point> {
    // Below four points in a run, thinning would not even halve them.
    if points.len() <= 4 * THINNED_RUNS {
        return points.to_vec();
    }
    let by_height = |[_, a]: &Point, [_, b]: &Point| a.total_cmp(b);
    let mut kept = Vec::new();
    for run in points.chunks(points.len() / THINNED_RUNS) {
        let lowest = run.iter().copied().min_by(by_height).unwrap_or(run[0]);
        let highest = run.iter().copied().max_by(by_height).unwrap_or(run[0]);
        let mut extremes = [lowest, highest];
        extremes.sort_by(|[a, _], [b, _]| a.total_cmp(b));
        kept.extend(extremes);
    }
    kept
}
