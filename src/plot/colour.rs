//! From values to colours: blue to red around 0 if there are both signs, and otherwise viridis.

use colorous::{Color, RED_BLUE, VIRIDIS};

/// One value in this many, at each end, does not set the range. A few outliers would make all others look alike.
const OUTLIERS_ONE_IN: usize = 100;
/// If the other values span less than this share of the whole range, the outliers are all there is to see.
const MIN_INNER_SPAN: f64 = 1e-6;
/// Values of one sign that stay below this share of those of the other sign are taken for rounding errors.
const NEGLIGIBLE_SHARE: f64 = 1e-9;
/// A range below this share of its values' size is taken for a constant.
const MIN_RELATIVE_SPAN: f64 = 1e-12;
/// The red–blue palette is darkened to this, because its white middle would vanish on the page.
const BRIGHTNESS: f64 = 0.9;

/// The values at the two ends of a palette.
#[derive(Clone, Copy)]
pub(super) struct ColourScale {
    pub low: f64,
    pub high: f64,
    /// Whether the palette is the diverging one, with 0 in its middle.
    pub is_signed: bool,
}

impl ColourScale {
    /// The scale that suits the finite ones among these `values`.
    pub fn of(values: &[f64]) -> Self {
        let mut sorted: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let [min, .., max] = sorted[..] else {
            let only = sorted.first().copied().unwrap_or(0.0);
            return Self { low: only, high: only, is_signed: false };
        };
        let outliers = sorted.len() / OUTLIERS_ONE_IN;
        let inner_low = sorted[outliers];
        let inner_high = sorted[sorted.len() - 1 - outliers];
        let inner_values_vary = inner_high - inner_low > MIN_INNER_SPAN * (max - min);
        let (low, high) = if inner_values_vary { (inner_low, inner_high) } else { (min, max) };

        let has_both_signs = min < -NEGLIGIBLE_SHARE * max && max > -NEGLIGIBLE_SHARE * min;
        if has_both_signs {
            Self::around_zero(high.abs().max(low.abs()))
        } else {
            Self { low, high, is_signed: false }
        }
    }

    /// The diverging scale from −`extent` to `extent`.
    pub fn around_zero(extent: f64) -> Self {
        Self { low: -extent, high: extent, is_signed: true }
    }

    /// How far along the palette a value lies, from 0 to 1. A constant lies in the middle.
    pub fn fraction(self, value: f64) -> f64 {
        let span = self.high - self.low;
        if span > MIN_RELATIVE_SPAN * self.high.abs() {
            ((value - self.low) / span).clamp(0.0, 1.0)
        } else {
            0.5
        }
    }
}

/// The colour at a `fraction` of the way along the signed or the unsigned palette, as `#rrggbb`.
pub(super) fn colour_at(fraction: f64, is_signed: bool) -> String {
    let colour = if is_signed {
        // The palette is reversed, so that red is high, and its darkest twentieth at each end is left out.
        let Color { r, g, b } = RED_BLUE.eval_continuous(0.95 - 0.9 * fraction);
        let darkened = |channel: u8| (BRIGHTNESS * f64::from(channel)) as u8;
        Color { r: darkened(r), g: darkened(g), b: darkened(b) }
    } else {
        VIRIDIS.eval_continuous(fraction)
    };
    format!("#{colour:x}")
}
