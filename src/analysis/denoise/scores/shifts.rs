//! Finds stretches in which a sensor reads too high or too low.
//!
//! A sensor's residuals r follow an autoregression: the innovations rₜ − φ·rₜ₋₁ are independent, with Student's t
//! distribution. A shift by δ over a stretch changes the innovations within it and the first one after it. Its
//! evidence is twice the logarithm of the likelihood ratio, which for normal noise would be the square of the shift
//! in standard deviations. For each δ of a grid, Viterbi's algorithm finds the best stretches in one pass.

use std::f64::consts::LN_2;
use std::ops::Range;

use super::robust::spread;
use crate::analysis::denoise::series::{or_zero, times_of_readings};

/// The degrees of freedom of the t distribution. Weather and traffic have sudden changes that are no faults, and a
/// normal distribution would rank them above a day of wrong readings. A judgement.
const DEGREES_OF_FREEDOM: f64 = 8.0;
/// φ is estimated from residuals that are cut off at this many standard deviations, so that faults do not set it.
const CLIP: f64 = 3.0;
/// The largest φ. At 1, an innovation after a gap would have no finite variance.
const MAX_PERSISTENCE: f64 = 0.98;
/// The ratio of one shift of the grid to the next. A shift is then missed by 13% at most.
const SHIFT_RATIO: f64 = 1.3;
/// The most shifts of each sign, which span five decades. Anything larger is found as single readings.
const MAX_SHIFTS: usize = 44;
/// The evidence that starting a stretch costs: that of five standard deviations. Less would cut noise into stretches.
const STARTING_COST: f64 = 25.0;

/// One sensor's residuals, as innovations.
pub(super) struct Innovations {
    readings: Vec<Reading>,
    /// The standard deviation of an innovation after one step.
    deviation: f64,
    /// The largest residual's size.
    largest: f64,
}

/// A reading's innovation, and how shifts change it. All three are in the innovation's standard deviations.
struct Reading {
    time: usize,
    innovation: f64,
    /// What a shift of this reading by 1 adds to the innovation.
    own: f64,
    /// What a shift of the reading before takes off it.
    inherited: f64,
}

/// Consecutive readings that are all off by about the same amount.
pub(super) struct Shift {
    pub times: Range<usize>,
    pub evidence: f64,
}

/// Twice the negative log-likelihood of an innovation, up to a constant.
fn cost(innovation: f64) -> f64 {
    (DEGREES_OF_FREEDOM + 1.0) * (innovation * innovation / DEGREES_OF_FREEDOM).ln_1p()
}

/// The correlation φ of consecutive values, between 0 and its limit.
pub(super) fn persistence(values: &[f64]) -> f64 {
    let limit = CLIP * spread(values.iter().copied());
    let mut products = 0.0;
    let mut squares = 0.0;
    for pair in values.windows(2).filter(|pair| !pair[0].is_nan() && !pair[1].is_nan()) {
        let [a, b] = [pair[0], pair[1]].map(|x| (x / limit).clamp(-1.0, 1.0));
        products += or_zero(a * b);
        squares += or_zero(a * a + b * b) / 2.0;
    }
    or_zero(products / squares).clamp(0.0, MAX_PERSISTENCE)
}

impl Innovations {
    /// Fits the autoregression to the `residuals`, with a standard deviation of at least `min_deviation`. φ comes from
    /// the `sound` ones, since a long fault would pass for persistence.
    pub fn new(residuals: &[f64], sound: &[f64], min_deviation: f64) -> Self {
        let phi = persistence(sound);
        let mut readings: Vec<Reading> = Vec::new();
        for time in times_of_readings(residuals) {
            // Over a gap of g steps the past fades by φᵍ, and the variance grows by (1 − φ²ᵍ) / (1 − φ²).
            let (fading, past) = match readings.last() {
                Some(last) => (phi.powf((time - last.time) as f64), residuals[last.time]),
                None => (0.0, 0.0),
            };
            let own = ((1.0 - phi * phi) / (1.0 - fading * fading)).sqrt();
            let innovation = own * (residuals[time] - fading * past);
            readings.push(Reading { time, innovation, own, inherited: own * fading });
        }
        let deviation = spread(readings.iter().map(|reading| reading.innovation)).max(min_deviation);
        let largest = residuals.iter().fold(0.0, |largest, x| x.abs().max(largest));
        let mut innovations = Self { readings, deviation, largest };
        innovations.widen(|_| deviation);
        innovations
    }

    /// Multiplies the standard deviation at each time by a `factor`.
    pub fn widen(&mut self, factor: impl Fn(usize) -> f64) {
        for reading in &mut self.readings {
            let factor = factor(reading.time);
            reading.innovation /= factor;
            reading.own /= factor;
            reading.inherited /= factor;
        }
    }

    /// Each reading's time, and its innovation in standard deviations.
    pub fn standardized(&self) -> impl Iterator<Item = (usize, f64)> {
        self.readings.iter().map(|reading| (reading.time, reading.innovation))
    }

    /// Each reading's time, and the evidence that it alone is off. The shift is the one of least squares.
    pub fn single_readings(&self) -> impl Iterator<Item = (usize, f64)> {
        self.readings.iter().enumerate().map(|(k, reading)| {
            let (after, inherited) =
                self.readings.get(k + 1).map_or((0.0, 0.0), |next| (next.innovation, next.inherited));
            let shift = (reading.own * reading.innovation - inherited * after)
                / (reading.own.powi(2) + inherited.powi(2));
            (reading.time, or_zero(self.evidence(k..k + 1, shift)).max(0.0))
        })
    }

    /// How much less likely the readings at these `times` are than typical ones, as evidence. A normal density's
    /// mean is 1/√2 of its peak, which is a cost of ln 2.
    pub fn surprise(&self, times: &Range<usize>) -> f64 {
        let first = self.readings.partition_point(|reading| reading.time < times.start);
        let within = self.readings[first..].iter().take_while(|reading| reading.time < times.end);
        within.map(|reading| cost(reading.innovation) - LN_2).sum()
    }

    /// The best stretches for each shift of the grid. Those of different shifts may overlap.
    pub fn shifts(&self) -> Vec<Shift> {
        let sizes = std::iter::successors(Some(self.deviation), |size| Some(size * SHIFT_RATIO));
        let mut shifts = Vec::new();
        for size in sizes.take(MAX_SHIFTS).take_while(|&size| size <= self.largest * SHIFT_RATIO) {
            for shift in [size, -size] {
                for stretch in self.best_stretches(shift) {
                    let times = self.readings[stretch.start].time..self.readings[stretch.end - 1].time + 1;
                    shifts.push(Shift { times, evidence: self.evidence(stretch, shift) });
                }
            }
        }
        shifts
    }

    /// How much better the innovations look when this `stretch` of the readings is moved back by `shift`.
    fn evidence(&self, stretch: Range<usize>, shift: f64) -> f64 {
        let gain = |k: usize| {
            let reading = &self.readings[k];
            let own = if k < stretch.end { reading.own } else { 0.0 };
            let inherited = if k > stretch.start { reading.inherited } else { 0.0 };
            cost(reading.innovation) - cost(reading.innovation - shift * (own - inherited))
        };
        (stretch.start..self.readings.len().min(stretch.end + 1)).map(gain).sum()
    }

    /// The stretches of the readings on the cheapest path through the two states, sound and shifted.
    fn best_stretches(&self, shift: f64) -> Vec<Range<usize>> {
        let mut sound = 0.0;
        let mut shifted = f64::INFINITY;
        // For each reading and each of its states, whether the reading before was shifted.
        let mut was_shifted: Vec<[bool; 2]> = Vec::with_capacity(self.readings.len());
        for &Reading { innovation, own, inherited, .. } in &self.readings {
            let stays_sound = sound + cost(innovation);
            let ends = shifted + cost(innovation + shift * inherited);
            let starts = sound + STARTING_COST + cost(innovation - shift * own);
            let goes_on = shifted + cost(innovation - shift * (own - inherited));
            was_shifted.push([ends < stays_sound, goes_on < starts]);
            (sound, shifted) = (stays_sound.min(ends), starts.min(goes_on));
        }

        let mut stretches: Vec<Range<usize>> = Vec::new();
        let mut is_shifted = shifted < sound;
        for (k, before) in was_shifted.iter().enumerate().rev() {
            match stretches.last_mut() {
                Some(stretch) if is_shifted && stretch.start == k + 1 => stretch.start = k,
                _ if is_shifted => stretches.push(k..k + 1),
                _ => {}
            }
            is_shifted = before[usize::from(is_shifted)];
        }
        stretches
    }
}
