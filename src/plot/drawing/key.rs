//! What the colours of a drawing mean, on its right: a colour bar, or a legend of classes.

use super::Mark;
use crate::note::rounded;
use crate::plot::chart::Axis;
use crate::plot::colour::{ColourScale, hex};
use crate::plot::svg::{BASELINE_DROP, Rect, Svg};
use crate::plot::text::{text_width, told_apart};

const FONT: f64 = 10.0;
/// The space on the right of a key.
const MARGIN: f64 = 6.0;

const BAR_WIDTH: f64 = 10.0;
/// The bar's length, as a share of the panel's height.
const BAR_SHARE: f64 = 0.64;
const BAR_SLICES: u8 = 50;
/// The length of the point that a bar gets where values lie beyond its end.
const POINT_LENGTH: f64 = 12.0;

const ROW_HEIGHT: f64 = 13.5;
const SWATCH_WIDTH: f64 = 14.0;
/// The most of the panel's width that a legend takes in further columns, and that one name takes.
const MAX_LEGEND_SHARE: f64 = 0.36;
const MAX_NAME_SHARE: f64 = 0.22;

#[derive(Debug)]
pub(super) enum Key {
    None,
    Bar(ColourBar),
    Legend(Legend),
}

impl Key {
    /// Draws the key at the right of the `room`, and returns its width.
    pub fn draw(&self, svg: &mut Svg, room: Rect) -> f64 {
        svg.add(format_args!(r#"<g font-size="{FONT}">"#));
        let width = match self {
            Self::None => 0.0,
            Self::Bar(bar) => bar.draw(svg, room),
            Self::Legend(legend) => legend.draw(svg, room),
        };
        svg.add("</g>");
        width
    }
}

#[derive(Debug)]
pub(super) struct ColourBar {
    scale: ColourScale,
    /// Each text, with its fraction of the way up. Those that come first win if there is no room for all.
    labels: Vec<(f64, String)>,
    /// The texts for the least and the greatest value, each if it lies beyond the bar.
    clipped: [Option<String>; 2],
}

impl ColourBar {
    /// The bar for these `values`, with its ends and round numbers between them.
    pub fn new(scale: ColourScale, values: &[f64]) -> Self {
        let mut labels =
            Vec::from([scale.low, scale.high].map(|end| (scale.fraction(end), scale.label(end))));
        if !scale.is_constant() {
            let ticks = Axis::between(scale.low, scale.high).ticks(false);
            labels.extend(ticks.into_iter().map(|tick| (scale.fraction(tick.value), tick.label)));
        }
        let [least, greatest] = scale.clipped(values).map(|value| value.map(|value| scale.label(value)));
        Self {
            scale,
            labels,
            clipped: [least.map(|text| format!("min {text}")), greatest.map(|text| format!("max {text}"))],
        }
    }

    /// The bar for a `scale` of logarithms that ends at 0, with the powers of ten.
    pub fn of_decades(scale: ColourScale) -> Self {
        let exponents = (0..=-scale.low.round() as i32).map(|decade| -f64::from(decade));
        let labels =
            exponents.map(|exponent| (scale.fraction(exponent), rounded(10f64.powf(exponent)))).collect();
        Self { scale, labels, clipped: [None, None] }
    }

    fn draw(&self, svg: &mut Svg, room: Rect) -> f64 {
        let label_widths = self.labels.iter().map(|(_, label)| BAR_WIDTH + 4.0 + text_width(label, FONT));
        let clipped_widths = self.clipped.iter().flatten().map(|text| text_width(text, FONT));
        let width = label_widths.chain(clipped_widths).fold(0.0, f64::max) + MARGIN;
        let left = room.right - width;
        let bar =
            Rect::around([left + BAR_WIDTH / 2.0, room.centre()[1]], BAR_WIDTH, BAR_SHARE * room.height());
        let y_at = |fraction: f64| bar.bottom - fraction * bar.height();

        // Each slice is painted over the rest of the bar, so that no seam shows between two.
        for slice in 0..BAR_SLICES {
            let colour = hex(self.scale.colour_at(f64::from(slice) / f64::from(BAR_SLICES - 1)));
            svg.rect(
                Rect { bottom: y_at(f64::from(slice) / f64::from(BAR_SLICES)), ..bar },
                &format!(r#"fill="{colour}""#),
            );
        }
        let mut written: Vec<f64> = Vec::new();
        for (fraction, label) in &self.labels {
            let y = y_at(*fraction);
            if written.iter().all(|other| (other - y).abs() > 1.3 * FONT) {
                svg.text([bar.right + 4.0, y + BASELINE_DROP], "start", "", label);
                written.push(y);
            }
        }
        for (text, (end, outwards)) in self.clipped.iter().zip([(0.0, 1.0), (1.0, -1.0)]) {
            let Some(text) = text else { continue };
            let base = y_at(end) + outwards;
            let tip = base + outwards * POINT_LENGTH;
            svg.polygon(
                &[[bar.left, base], [bar.centre()[0], tip], [bar.right, base]],
                &hex(self.scale.colour_at(end)),
                "",
            );
            svg.text([left, tip + outwards * 0.8 * FONT + BASELINE_DROP], "start", "", text);
        }
        width
    }
}

/// A class, as the legend lists it.
#[derive(Debug)]
pub(super) struct Entry {
    pub name: String,
    pub size: usize,
    pub mark: Mark,
}

#[derive(Debug)]
pub(super) struct Legend {
    /// The named classes, and last the nodes that are in none, if there are any.
    pub entries: Vec<Entry>,
    /// How many of them are named classes.
    pub class_count: usize,
    /// Each node's entry.
    pub of_node: Vec<usize>,
}

impl Legend {
    /// Lists as many classes as fit, with their sizes, and counts the rest.
    fn draw(&self, svg: &mut Svg, room: Rect) -> f64 {
        /// More than any panel has room for.
        const MAX_ENTRIES: usize = 200;

        let candidates = &self.entries[..self.entries.len().min(MAX_ENTRIES)];
        let letters = (MAX_NAME_SHARE * room.width() / text_width("n", FONT)) as usize;
        let names = told_apart(&Vec::from_iter(candidates.iter().map(|entry| entry.name.as_str())), letters);
        let row_width =
            |(name, entry): (&String, &Entry)| text_width(&format!("{name} ({})", entry.size), FONT);
        let column_width =
            SWATCH_WIDTH + names.iter().zip(candidates).map(row_width).fold(0.0, f64::max) + MARGIN;

        let max_rows = (((room.height() - MARGIN) / ROW_HEIGHT) as usize).max(2);
        let max_columns = ((MAX_LEGEND_SHARE * room.width() / column_width) as usize).max(1);
        let cells = candidates.len().min(max_rows * max_columns);
        let listed = if cells < self.entries.len() { cells - 1 } else { cells };
        let columns = cells.div_ceil(max_rows).max(1);
        let rows = cells.div_ceil(columns);
        let width = column_width * columns as f64;
        let top = room.centre()[1] - ROW_HEIGHT * (rows as f64 - 1.0) / 2.0;
        let start_of = |cell: usize| {
            [
                room.right - width + column_width * (cell / rows) as f64,
                top + ROW_HEIGHT * (cell % rows) as f64,
            ]
        };

        for (cell, (entry, name)) in candidates[..listed].iter().zip(&names).enumerate() {
            let [x, y] = start_of(cell);
            svg.marker([x + 5.0, y], 4.3, entry.mark.shape, &hex(entry.mark.colour));
            svg.text([x + SWATCH_WIDTH, y + BASELINE_DROP], "start", "", name);
            let in_grey = r##"fill="#666""##;
            svg.text(
                [x + column_width - MARGIN, y + BASELINE_DROP],
                "end",
                in_grey,
                &format!("({})", entry.size),
            );
        }
        if listed < cells {
            let [x, y] = start_of(listed);
            svg.text([x, y + BASELINE_DROP], "start", "", &format!("{} more", self.entries.len() - listed));
        }
        width
    }
}
