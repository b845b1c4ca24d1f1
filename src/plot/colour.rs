//! The colours of nodes. Values go from blue to red around 0 if they have both signs, and are otherwise in viridis.

use std::cmp::Reverse;

use colorous::{Color, RAINBOW, RED_BLUE, VIRIDIS};

use super::text::number_to;
use crate::linalg::sparse::order::Permutation;

/// The colour of a node where a signal has a gap.
pub(super) const GAP_COLOUR: Color = Color { r: 255, g: 255, b: 255 };
/// The colour of a node that is in none of the named classes.
pub(super) const STRAY_COLOUR: Color = Color { r: 204, g: 204, b: 204 };
/// Six of Okabe and Ito's colours, which colour-blind readers can tell apart, and then in turn the colour that is furthest in Oklab from all before it.
pub(crate) const CLASS_COLOURS: [u32; 30] = [
    0x0072B2, 0xE69F00, 0x009E73, 0xD55E00, 0xCC79A7, 0x56B4E9, 0x771144, 0x115511, 0x22EE77, 0x3311AA,
    0x9933BB, 0xCC1166, 0x114466, 0x885544, 0x8877EE, 0xDDDD11, 0x11EEEE, 0x55BB11, 0x998811, 0xEE99EE,
    0x88BB88, 0x664488, 0xCC55DD, 0x447711, 0xAA1111, 0x5555DD, 0x663311, 0x226666, 0x886699, 0xEE9988,
];

/// One value in this many, at each end, may be clipped. A few outliers would make all others look alike.
const OUTLIERS_ONE_IN: usize = 100;
/// They are clipped only if the other values span less than this share of the whole range.
const MAX_INNER_SPAN: f64 = 0.4;
/// If the other values span less than this share of the whole range, the outliers are all there is to see.
const MIN_INNER_SPAN: f64 = 1e-6;
/// Values of one sign that stay below this share of those of the other sign are taken for rounding errors.
const NEGLIGIBLE_SHARE: f64 = 1e-9;
/// A range below this share of its values' size is taken for a constant.
const MIN_RELATIVE_SPAN: f64 = 1e-12;
/// The red–blue palette is darkened to this, because its white middle would vanish on the page.
const BRIGHTNESS: f64 = 0.9;

/// The values at the two ends of a palette.
#[derive(Clone, Copy, Debug)]
pub(super) struct ColourScale {
    pub low: f64,
    pub high: f64,
    pub palette: Palette,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Palette {
    Sequential,
    /// With 0 in its middle.
    Diverging,
    /// With the same colour at both ends.
    Cyclic,
}

impl ColourScale {
    /// The scale that suits the finite ones among these `values`.
    pub fn of(values: &[f64]) -> Self {
        let mut sorted: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let [min, .., max] = sorted[..] else {
            let only = sorted.first().copied().unwrap_or(0.0);
            return Self { low: only, high: only, palette: Palette::Sequential };
        };
        let outliers = sorted.len() / OUTLIERS_ONE_IN;
        let inner_low = sorted[outliers];
        let inner_high = sorted[sorted.len() - 1 - outliers];
        let is_clipped = (MIN_INNER_SPAN..MAX_INNER_SPAN).contains(&((inner_high - inner_low) / (max - min)));
        let (low, high) = if is_clipped { (inner_low, inner_high) } else { (min, max) };

        let has_both_signs = min < -NEGLIGIBLE_SHARE * max && max > -NEGLIGIBLE_SHARE * min;
        if has_both_signs {
            Self::around_zero(high.abs().max(low.abs()))
        } else {
            Self { low, high, palette: Palette::Sequential }
        }
    }

    /// The diverging scale from −`extent` to `extent`.
    pub fn around_zero(extent: f64) -> Self {
        Self { low: -extent, high: extent, palette: Palette::Diverging }
    }

    /// Whether its ends differ only by rounding.
    pub fn is_constant(self) -> bool {
        self.high - self.low <= MIN_RELATIVE_SPAN * self.high.abs()
    }

    /// How far along the palette a value lies, from 0 to 1. A constant lies in the middle.
    pub fn fraction(self, value: f64) -> f64 {
        if self.is_constant() { 0.5 } else { ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0) }
    }

    /// The colour at a `fraction` of the way along the palette.
    pub fn colour_at(self, fraction: f64) -> Color {
        match self.palette {
            Palette::Sequential => VIRIDIS.eval_continuous(fraction),
            Palette::Cyclic => RAINBOW.eval_continuous(fraction),
            Palette::Diverging => {
                // The palette is reversed, so that red is high, and its darkest twentieth at each end is left out.
                let Color { r, g, b } = RED_BLUE.eval_continuous(0.95 - 0.9 * fraction);
                let darkened = |channel: u8| (BRIGHTNESS * f64::from(channel)) as u8;
                Color { r: darkened(r), g: darkened(g), b: darkened(b) }
            }
        }
    }

    /// A value with enough digits to place it on the scale: three of the scale's span, or of the value if it lies far
    /// beyond.
    pub fn label(self, value: f64) -> String {
        if self.is_constant() {
            return number_to(value, 1e-6 * value.abs());
        }
        let beyond = (value - self.high).max(self.low - value);
        number_to(value, (self.high - self.low).max(beyond) / 100.0)
    }

    /// The least and the greatest of the `values`, each if it lies beyond its end of the scale.
    pub fn clipped(self, values: &[f64]) -> [Option<f64>; 2] {
        let finite = values.iter().copied().filter(|value| value.is_finite());
        let rounding = NEGLIGIBLE_SHARE * (self.high - self.low) + MIN_RELATIVE_SPAN * self.high.abs();
        [
            finite.clone().reduce(f64::min).filter(|&least| least < self.low - rounding),
            finite.reduce(f64::max).filter(|&greatest| greatest > self.high + rounding),
        ]
    }
}

/// The colour of the class at this place. The colours repeat.
pub(super) fn class_colour(index: usize) -> Color {
    let [_, r, g, b] = CLASS_COLOURS[index % CLASS_COLOURS.len()].to_be_bytes();
    Color { r, g, b }
}

/// The order in which classes of these `sizes` get their colours. If those must repeat, the largest classes come first.
pub(super) fn in_order_of_colours(sizes: &[usize]) -> Permutation {
    let mut classes: Vec<u32> = (0..sizes.len() as u32).collect();
    if sizes.len() > CLASS_COLOURS.len() {
        classes.sort_by_key(|&class| Reverse(sizes[class as usize]));
    }
    Permutation::new(classes)
}

/// Black or white, whichever reads better on a `background`.
pub(super) fn ink_on(background: Color) -> &'static str {
    let [red, green, blue] = background.as_array().map(f64::from);
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    if luma > 128.0 { "#000" } else { "#fff" }
}

/// A colour as `#rrggbb`.
pub(super) fn hex(colour: Color) -> String {
    format!("#{colour:x}")
}
