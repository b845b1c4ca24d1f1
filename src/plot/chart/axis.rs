//! An axis: its range, and round numbers along it.

use crate::note::rounded;
use crate::plot::text::number_to;

/// The margin at each end is the values' span over this.
const SPAN_PER_MARGIN: f64 = 25.0;
/// A logarithmic axis reaches at least this many decades to each side of its middle, so it holds a power of ten.
const MIN_HALF_DECADES: f64 = 0.55;
/// A shorter logarithmic axis may hold only one power of ten, which shows no scale, so it gets ticks between them.
const MAX_SUBDIVIDED_DECADES: f64 = 2.0;
/// A margin below this share of the values' size means that they differ only by rounding.
const MIN_RELATIVE_MARGIN: f64 = 1e-11;
/// The most steps between ticks that fit along an axis.
const MAX_STEPS: u8 = 7;
/// A label that would need more decimals, or whose step is this large, is written without trailing zeros, or with an exponent.
const MAX_DECIMALS: usize = 4;
const LARGE_STEP: f64 = 1e6;

/// The range that an axis shows. On a logarithmic axis, `low` and `high` are logarithms to base 10.
pub(in crate::plot) struct Axis {
    low: f64,
    high: f64,
    is_logarithmic: bool,
}

/// A marked value on an axis.
pub(in crate::plot) struct Tick {
    pub value: f64,
    pub label: String,
}

impl Axis {
    /// An axis that holds all `values`, with a margin. Without any that it can show, it holds 0 and 1.
    pub fn around(values: &[f64], is_logarithmic: bool) -> Self {
        let positions = values.iter().map(|&value| if is_logarithmic { value.log10() } else { value });
        let finite = positions.filter(|position| position.is_finite());
        let low = finite.clone().reduce(f64::min).unwrap_or(0.0);
        let high = finite.reduce(f64::max).unwrap_or(1.0);

        // Dividing first keeps the difference from overflowing.
        let usual_margin = high / SPAN_PER_MARGIN - low / SPAN_PER_MARGIN;
        let margin = if is_logarithmic {
            usual_margin.max(MIN_HALF_DECADES - (high - low) / 2.0)
        } else if usual_margin > MIN_RELATIVE_MARGIN * high.abs() {
            usual_margin
        } else {
            // All values are the same, and the axis still needs a length.
            if high == 0.0 { 1.0 } else { high.abs() / 10.0 }
        };
        Self { low: low - margin, high: high + margin, is_logarithmic }
    }

    /// A linear axis that begins exactly at 0, for bars to stand on.
    pub fn up_to(high: f64) -> Self {
        Self { low: 0.0, high: if high > 0.0 { high } else { 1.0 }, is_logarithmic: false }
    }

    /// A linear axis with exactly these ends.
    pub fn between(low: f64, high: f64) -> Self {
        Self { low, high, is_logarithmic: false }
    }

    /// How far along a value lies, from 0 to 1.
    pub fn fraction(&self, value: f64) -> f64 {
        let position = if self.is_logarithmic { value.log10() } else { value };
        ((position - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// Evenly spaced round numbers, or powers of ten on a logarithmic axis.
    pub fn ticks(&self, whole_numbers_only: bool) -> Vec<Tick> {
        if self.is_logarithmic && self.high - self.low < MAX_SUBDIVIDED_DECADES {
            return self.ticks_within_decades();
        }
        let mut step = self.round_step();
        if whole_numbers_only || self.is_logarithmic {
            step = step.max(1.0);
        }
        let first_multiple = (self.low / step).ceil();
        // One more than can fit, in case of rounding.
        let positions = (0..=MAX_STEPS + 1).map(|count| (first_multiple + f64::from(count)) * step);
        positions
            .take_while(|&position| position <= self.high)
            .map(|position| self.tick(position, step))
            .collect()
    }

    /// 1, 2 and 5 times each power of ten, on a logarithmic axis.
    fn ticks_within_decades(&self) -> Vec<Tick> {
        let powers = (self.low.floor() as i32..=self.high.floor() as i32).map(|decade| 10f64.powi(decade));
        let values = powers.flat_map(|power| [power, 2.0 * power, 5.0 * power]);
        let shown = values.filter(|value| (self.low..=self.high).contains(&value.log10()));
        shown.map(|value| Tick { value, label: rounded(value) }).collect()
    }

    /// The least of 1, 2 and 5 times a power of ten that crosses the axis within `MAX_STEPS`.
    fn round_step(&self) -> f64 {
        let length = self.high - self.low;
        let max_steps = f64::from(MAX_STEPS);
        let power = 10f64.powf((length / max_steps).log10().floor());
        for multiple in [1.0, 2.0, 5.0, 10.0] {
            let step = multiple * power;
            if max_steps * step >= length {
                return step;
            }
        }
        power
    }

    /// The tick at a `position`, with as many decimals as the `step` between ticks has.
    fn tick(&self, position: f64, step: f64) -> Tick {
        if self.is_logarithmic {
            let value = 10f64.powf(position);
            return Tick { value, label: rounded(value) };
        }
        // Adding 0 turns −0 into 0.
        let value = position + 0.0;
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let is_long = decimals > MAX_DECIMALS || step >= LARGE_STEP;
        Tick { value, label: if is_long { number_to(value, step) } else { format!("{value:.decimals$}") } }
    }
}
