//! The few SVG elements that pictures are made of, and their colours.

use std::fmt::{Display, Write};

use super::colour::{class_colour, hex};

/// The size of ordinary text, and how far its baseline lies below a point that it is level with.
pub(super) const FONT_SIZE: f64 = 11.0;
pub(super) const BASELINE_DROP: f64 = 4.0;
/// The colour of text and axes.
pub(super) const INK: &str = "#222";
/// The colours of a chart's series: the first of the classes' colours, and last black.
pub(super) const SERIES_COLOURS: usize = 7;
/// The places of some colours in the palette.
pub(super) const BLUE: usize = 0;
pub(super) const ORANGE: usize = 1;
pub(super) const GREEN: usize = 2;
pub(super) const VERMILION: usize = 3;
pub(super) const SKY_BLUE: usize = 5;
pub(super) const BLACK: usize = 6;

/// [x, y].
pub(super) type Point = [f64; 2];

/// An upright rectangle. y goes down.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn around([x, y]: Point, width: f64, height: f64) -> Self {
        Self {
            left: x - width / 2.0,
            top: y - height / 2.0,
            right: x + width / 2.0,
            bottom: y + height / 2.0,
        }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        [self.left.midpoint(self.right), self.top.midpoint(self.bottom)]
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    pub fn holds(self, other: Self) -> bool {
        self.left <= other.left
            && other.right <= self.right
            && self.top <= other.top
            && other.bottom <= self.bottom
    }
}

/// The colour at this place in the palette, which repeats.
pub(super) fn palette_colour(index: usize) -> String {
    match index % SERIES_COLOURS {
        BLACK => "#000".into(),
        place => hex(class_colour(place)),
    }
}

/// The shape of a marker.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Disc,
    Square,
    Triangle,
    Diamond,
}

impl Shape {
    /// The shapes in turn, so that series and classes differ by more than their colours.
    pub fn nth(index: usize) -> Self {
        const ALL: [Shape; 4] = [Shape::Disc, Shape::Square, Shape::Triangle, Shape::Diamond];
        ALL[index % ALL.len()]
    }
}

/// The text of some SVG elements, one on each line. A `style` argument holds further attributes, as SVG text.
#[derive(Default)]
pub(super) struct Svg(pub String);

impl Svg {
    /// Appends an element that is written out already.
    pub fn add(&mut self, element: impl Display) {
        _ = writeln!(self.0, "{element}");
    }

    /// Writes `text` with its baseline at y. The `anchor` says which of its start, middle or end is at x.
    pub fn text(&mut self, [x, y]: Point, anchor: &str, style: &str, text: &str) {
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" {style}>{}</text>"#,
            escaped(text)
        ));
    }

    /// Text around a `centre`, with a white halo that keeps it readable over lines and dots.
    pub fn label(&mut self, centre: Point, font_size: f64, colour: &str, text: &str) {
        let halo = r##"stroke="#fff" stroke-width="2.4" stroke-linejoin="round" paint-order="stroke""##;
        self.name(centre, font_size, &format!(r#"fill="{colour}" {halo}"#), text);
    }

    /// Text around a `centre`.
    pub fn name(&mut self, [x, y]: Point, font_size: f64, style: &str, text: &str) {
        let style = format!(r#"class="name" font-size="{font_size}" {style}"#);
        self.text([x, y + BASELINE_DROP * font_size / FONT_SIZE], "middle", &style, text);
    }

    pub fn rect(&mut self, rect: Rect, style: &str) {
        self.add(format_args!(
            r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" {style}/>"#,
            rect.left,
            rect.top,
            rect.width(),
            rect.height()
        ));
    }

    /// A line through all `points`.
    pub fn polyline(&mut self, points: &[Point], colour: &str, style: &str) {
        self.path(&path_through(points), colour, style);
    }

    /// The filled shape with these `corners`.
    pub fn polygon(&mut self, corners: &[Point], colour: &str, style: &str) {
        self.add(format_args!(r#"<path d="{}z" fill="{colour}" {style}/>"#, path_through(corners)));
    }

    /// Separate straight lines, as one element.
    pub fn segments(&mut self, segments: &[[Point; 2]], colour: &str, style: &str) {
        let data: String = segments.iter().map(|ends| path_through(ends)).collect();
        self.path(&data, colour, style);
    }

    fn path(&mut self, data: &str, colour: &str, style: &str) {
        self.add(format_args!(r#"<path d="{data}" fill="none" stroke="{colour}" {style}/>"#));
    }

    /// A filled shape around a point. All shapes look about as large as the disc of this `radius`.
    pub fn marker(&mut self, [x, y]: Point, radius: f64, shape: Shape, colour: &str) {
        // From the centre to the top of a triangle or a diamond.
        let tip = 1.25 * radius;
        let top = y - tip;
        let geometry = match shape {
            Shape::Disc => format!(r#"circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}""#),
            Shape::Square => {
                let side = 1.8 * radius;
                let left = x - side / 2.0;
                let top = y - side / 2.0;
                format!(r#"path d="M{left:.1} {top:.1}h{side:.1}v{side:.1}h-{side:.1}z""#)
            }
            Shape::Triangle => {
                let height = 1.75 * tip;
                let base = 2.0 * tip;
                format!(r#"path d="M{x:.1} {top:.1}l{tip:.1} {height:.1}h-{base:.1}z""#)
            }
            Shape::Diamond => {
                format!(
                    r#"path d="M{x:.1} {top:.1}l{tip:.1} {tip:.1}l-{tip:.1} {tip:.1}l-{tip:.1}-{tip:.1}z""#
                )
            }
        };
        self.add(format_args!(r#"<{geometry} fill="{colour}"/>"#));
    }
}

/// The path data that moves to the first point, and draws straight lines to the others.
fn path_through(points: &[Point]) -> String {
    let mut data = String::new();
    for [x, y] in points {
        let command = if data.is_empty() { 'M' } else { ' ' };
        _ = write!(data, "{command}{x:.1} {y:.1}");
    }
    data
}

/// Escapes a text, so that neither SVG nor HTML takes any of it for markup.
pub(super) fn escaped(text: &str) -> String {
    // XML forbids these two code points and most control characters, even as escapes.
    let is_forbidden = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_safe(&text.replace(is_forbidden, "\u{fffd}")).into()
}
