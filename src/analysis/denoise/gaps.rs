//! Hides readings in gaps like those that the data has already.
//!
//! The pattern of gaps is moved to other sensors and other times. So the copies are as long as the originals, and
//! sensors that fail together in the data fail together in the trial.

use super::series::Series;
use crate::graph::Nodes;
use crate::hash;

/// A copy covers at most one part in this many of a series. A judgement: a trial needs many gaps to mean anything.
const MIN_PARTS: usize = 4;
/// Hiding gives up when it has covered each value this many times on average. By then all but e⁻⁸ of the
/// readings have been hit, so the rest are the ones that must stay.
const MAX_COVERINGS: usize = 8;

/// Consecutive time steps without a reading.
struct Gap {
    /// The sensor's place in `Gaps::order`.
    place: usize,
    start: usize,
    length: usize,
}

/// A pattern of gaps to copy.
pub(super) struct Gaps {
    /// The sensors, shuffled by name, so that the order of the nodes does not matter.
    order: Vec<usize>,
    gaps: Vec<Gap>,
}

impl Gaps {
    /// The gaps of the sensors that have any reading.
    pub fn of(nodes: &Nodes, series: &Series) -> Self {
        let mut order: Vec<usize> = (0..nodes.len()).collect();
        order.sort_by_cached_key(|&i| hash::mix(hash::text(nodes.name(i))));
        let mut gaps = Vec::new();
        for (place, &sensor) in order.iter().enumerate() {
            let mut start = 0;
            for run in series.row(sensor).chunk_by(|a, b| a.is_nan() == b.is_nan()) {
                if run[0].is_nan() && run.len() < series.steps {
                    gaps.push(Gap { place, start, length: run.len() });
                }
                start += run.len();
            }
        }
        // A trial may need only part of the pattern. This spreads that part over time, and keeps an outage whole.
        gaps.sort_by_key(|gap| hash::mix(gap.start as u64));
        Self { order, gaps }
    }

    /// Gaps of one step, on the same sensors.
    pub fn single(&self) -> Self {
        Self { order: self.order.clone(), gaps: vec![Gap { place: 0, start: 0, length: 1 }] }
    }

    pub fn is_empty(&self) -> bool {
        self.gaps.is_empty()
    }

    /// Turns `count` readings into gaps, or as many as leave each sensor one.
    pub fn hide(&self, series: &mut Series, count: usize, seed: u64) {
        if self.is_empty() {
            return self.single().hide(series, count, seed);
        }
        let steps = series.steps;
        let mut left: Vec<usize> =
            series.rows().map(|row| row.iter().filter(|x| !x.is_nan()).count()).collect();
        let mut hidden = 0;
        let mut covered = 0;
        for (copy, gap) in (0..).flat_map(|copy| self.gaps.iter().map(move |gap| (copy, gap))) {
            if hidden == count || covered > MAX_COVERINGS * series.values.len() {
                break;
            }
            let draw = hash::pair(seed, copy);
            let place = gap.place + (draw % self.order.len() as u64) as usize;
            let sensor = self.order[place % self.order.len()];
            let start = gap.start + (hash::mix(draw) % steps as u64) as usize;
            let length = gap.length.min(steps.div_ceil(MIN_PARTS));
            for t in start..start + length {
                let value = &mut series.values[sensor * steps + t % steps];
                if !value.is_nan() && left[sensor] > 1 && hidden < count {
                    *value = f64::NAN;
                    left[sensor] -= 1;
                    hidden += 1;
                }
            }
            covered += length;
        }
    }
}
