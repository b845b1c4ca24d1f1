//! Series of points between two labelled axes.

mod axis;
mod bars;
mod frame;
mod results;

pub(super) use axis::Axis;
pub(super) use bars::GroupedBars;
pub(super) use frame::Frame;

use self::frame::{LEGEND_SAMPLE, draw_legend};
use super::figure::{Content, Room};
use super::placer::Placer;
use super::svg::{FONT_SIZE, Point, Shape, Svg, palette_colour};
use super::text::text_width;

const MAX_LEGEND_ENTRIES: usize = 8;
/// The radius of a point that has its name beside it.
const NAMED_POINT_RADIUS: f64 = 4.5;

/// A long series is cut into about this many runs, and only the extremes of each are drawn. That is about one run
/// for each pixel across the plotting area of a PNG.
const THINNED_RUNS: usize = 700;
/// With more dots than this, smaller ones are drawn.
const MAX_LARGE_DOTS: usize = 150;

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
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

#[derive(Debug)]
struct Series {
    name: String,
    style: Style,
    /// A place in the palette, which also sets the shape of markers.
    colour: usize,
    /// In the units of the data.
    points: Vec<Point>,
}

/// The titles of two axes, and what is drawn between them.
#[derive(Debug)]
pub(super) struct Chart {
    x_title: &'static str,
    y_title: &'static str,
    x_is_logarithmic: bool,
    y_is_logarithmic: bool,
    series: Vec<Series>,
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

    /// Axes that hold all the series.
    fn axes(&self) -> [Axis; 2] {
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
        [Axis::around(&xs, self.x_is_logarithmic), Axis::around(&ys, self.y_is_logarithmic)]
    }

    /// Whether x counts something, such as epochs. One or two whole numbers could be chance.
    fn x_is_a_count(&self) -> bool {
        let mut points = self.series.iter().flat_map(|series| &series.points);
        points.clone().count() > 2 && points.all(|[x, _]| x.fract() == 0.0)
    }

    /// Writes the name of each named point beside it, clear of the other names and, if it can, of the points.
    fn draw_names(&self, svg: &mut Svg, frame: &Frame) {
        let named = self.series.iter().filter(|series| series.style == Style::NamedPoint);
        let points: Vec<(&Series, Point)> =
            named.filter_map(|series| Some((series, frame.pixel(*series.points.first()?)))).collect();
        let mut placer =
            Placer::new(frame.area, points.iter().map(|&(_, point)| (point, NAMED_POINT_RADIUS)));
        for (series, point) in points {
            let size = [text_width(&series.name, FONT_SIZE), FONT_SIZE];
            let centre = placer.beside(point, NAMED_POINT_RADIUS, size).unwrap_or(point);
            Placer::draw_leader(svg, point, NAMED_POINT_RADIUS, centre, size);
            svg.label(centre, FONT_SIZE, &palette_colour(series.colour), &series.name);
        }
    }
}

impl Content for Chart {
    /// Draws the legend, the axes, and the series over them.
    fn draw(&self, svg: &mut Svg, room: Room) {
        let in_legend = |series: &&Series| !series.name.is_empty() && series.style != Style::NamedPoint;
        let legend: Vec<&Series> = self.series.iter().filter(in_legend).take(MAX_LEGEND_ENTRIES).collect();
        let names: Vec<&str> = legend.iter().map(|series| series.name.as_str()).collect();
        let below =
            draw_legend(svg, room.rect, &names, &|svg, index, start| legend[index].draw_sample(svg, start));

        let [x_axis, y_axis] = self.axes();
        let frame = Frame::new(below, x_axis, y_axis);
        frame.draw_x_axis(svg, self.x_title, self.x_is_a_count());
        frame.draw_y_axis(svg, self.y_title);
        for series in &self.series {
            let pixels: Vec<Point> =
                thinned(&series.points).into_iter().map(|point| frame.pixel(point)).collect();
            series.draw(svg, &pixels, frame.y(0.0));
        }
        self.draw_names(svg, &frame);
    }
}

impl Series {
    /// Draws these `pixels` in the style of the series. Bars stand on the height `base`.
    fn draw(&self, svg: &mut Svg, pixels: &[Point], base: f64) {
        let colour = &palette_colour(self.colour);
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
            Style::NamedPoint => self.draw_markers(svg, pixels, NAMED_POINT_RADIUS),
        }
    }

    fn draw_marked_line(&self, svg: &mut Svg, line: &[Point], marks: &[Point]) {
        svg.polyline(line, &palette_colour(self.colour), r#"stroke-width="2" stroke-linejoin="round""#);
        self.draw_markers(svg, marks, 3.2);
    }

    fn draw_markers(&self, svg: &mut Svg, pixels: &[Point], radius: f64) {
        for &point in pixels {
            svg.marker(point, radius, Shape::nth(self.colour), &palette_colour(self.colour));
        }
    }

    /// Draws what stands for the series in the legend, from this point to the right.
    fn draw_sample(&self, svg: &mut Svg, [x, y]: Point) {
        let ends = [[x, y], [x + LEGEND_SAMPLE, y]];
        let middle = [[x + LEGEND_SAMPLE / 2.0, y]];
        match self.style {
            Style::Dots => self.draw(svg, &middle, y),
            Style::MarkedLine => self.draw_marked_line(svg, &ends, &middle),
            _ => self.draw(svg, &ends, y),
        }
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
