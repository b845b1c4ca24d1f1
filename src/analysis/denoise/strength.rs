//! Chooses the strength τ of a linear smoother y = Hx from the data.
//!
//! With the noise σ known, Stein's unbiased estimate of the squared error is ‖x − y‖² − 2σ²·tr(I − H) + mσ²
//! for m values. Without it, generalized cross-validation takes the least m‖x − y‖² / tr(I − H)². The trace
//! is the mean of zᵀ(I − H)z over random signs z (Hutchinson's estimator), or exact where that costs no more.
//!
//! The search tries τ = 10ᵖ over the mean of L's diagonal, first for whole exponents p and then near the best.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use super::groups::Group;
use super::smoother::Smoother;
use super::{NOISE, STRENGTH};
use crate::error::Result;
use crate::hash;
use crate::note::{Note, rounded};
use crate::resources::Resources;

/// The range of the exponent p. At its low end values hardly change, and at its high end the result is nearly flat.
const MIN_EXPONENT: f64 = -3.0;
const MAX_EXPONENT: f64 = 4.0;
/// The steps in p that refine the best whole exponent. The last is a factor of 1.33 in τ.
const REFINING_STEPS: [f64; 3] = [0.5, 0.25, 0.125];
/// A score is clearly worse than the best if it is above this multiple of it. A judgement.
const CLEARLY_WORSE: f64 = 1.05;
/// What the progress is a share of: a little over the 8 whole exponents and the 6 refinements at most.
const PROGRESS_STEPS: f64 = 16.0;
/// About how many random signs all probe vectors hold between them. The trace's relative error falls like one
/// over the square root of this, so it is good to about a percent.
const PROBE_ENTRIES: usize = 100_000;
/// The tolerance of the solves. Scores are only compared, so they need fewer digits than the result.
const TRIAL_TOLERANCE: f64 = 1e-7;

/// What a strength is chosen from. Values and noise are in the standardized units of the groups.
pub(super) struct Search<'a> {
    pub smoother: &'a Smoother<'a>,
    pub groups: &'a [Group],
    /// The noise's standard deviation σ, if it is known.
    pub noise: Option<f64>,
    /// The seed of the probe vectors.
    pub seed: u64,
    pub resources: &'a Resources,
}

/// A strength that was tried.
pub(super) struct Trial {
    pub strength: f64,
    /// The estimated mean squared error. Stein's estimate can be negative.
    score: f64,
}

/// The outcome of a search.
pub(super) struct Choice {
    /// The strength with the least score.
    pub strength: f64,
    /// All that were tried, by ascending strength.
    pub trials: Vec<Trial>,
}

/// The exponent with the least score so far.
struct Best {
    exponent: f64,
    score: f64,
}

/// The terms of both scores, summed over the measured values of some signals.
#[derive(Default)]
struct Fit {
    /// m.
    value_count: f64,
    /// ‖x − y‖².
    squared_residual: f64,
    /// tr(I − H).
    trace: f64,
}

impl Trial {
    /// The estimated root mean square error.
    pub fn rms_error(&self) -> f64 {
        self.score.max(0.0).sqrt()
    }
}

impl Best {
    /// Whether a trial that is no better shows that the minimum lies behind. The score is flat at the weakest
    /// strengths, so an early best only counts from a floor: two decades past p = −1, or clearly worse past p = 0.
    fn is_left_behind_by(&self, exponent: f64, score: f64) -> bool {
        let is_far_past = exponent >= self.exponent.max(-1.0) + 2.0;
        let is_clearly_worse = exponent > self.exponent.max(0.0) && score > CLEARLY_WORSE * self.score.abs();
        is_far_past || is_clearly_worse
    }
}

impl Search<'_> {
    /// Finds the strength with the least estimated error, and notes the choice and any doubt about it.
    pub fn choose(&self, notes: &mut Vec<Note>) -> Result<Choice> {
        let mut trials = Vec::new();
        let best = self.scan_whole_exponents(&mut trials)?;
        let best = self.refine(best, &mut trials)?;
        let strength =
            trials.iter().find(|trial| trial.score == best.score).map_or(1.0, |trial| trial.strength);

        let how = if self.noise.is_some() { "for that noise" } else { "by cross-validation" };
        notes.push(Note::remark(format!("chose {} {how}", STRENGTH.set_to(strength))));
        notes.extend(self.warning_at_end_of_range(best.exponent));
        trials.sort_by(|a, b| a.strength.total_cmp(&b.strength));
        Ok(Choice { strength, trials })
    }

    /// Walks up the whole exponents. Large strengths cost the most to solve, so it stops once it is past the best.
    fn scan_whole_exponents(&self, trials: &mut Vec<Trial>) -> Result<Best> {
        let mut best = Best { exponent: MIN_EXPONENT, score: f64::INFINITY };
        let mut exponent = MIN_EXPONENT;
        while exponent <= MAX_EXPONENT {
            let score = self.try_exponent(exponent, trials)?;
            if score < best.score {
                best = Best { exponent, score };
            } else if best.is_left_behind_by(exponent, score) {
                break;
            }
            exponent += 1.0;
        }
        Ok(best)
    }

    /// Moves by ever smaller steps, each time to the first side that has a lower score.
    fn refine(&self, mut best: Best, trials: &mut Vec<Trial>) -> Result<Best> {
        for step in REFINING_STEPS {
            for exponent in [best.exponent - step, best.exponent + step] {
                if !(MIN_EXPONENT..=MAX_EXPONENT).contains(&exponent) {
                    continue;
                }
                let score = self.try_exponent(exponent, trials)?;
                if score < best.score {
                    best = Best { exponent, score };
                    break;
                }
            }
        }
        Ok(best)
    }

    /// A best at either end of the range is no true minimum, unless the signals are constant and any strength does.
    fn warning_at_end_of_range(&self, exponent: f64) -> Option<Note> {
        if self.groups.iter().all(|group| group.values.norm_max() == 0.0) {
            None
        } else if exponent == MIN_EXPONENT {
            Some(Note::warning(format!(
                "the strength is the least in its range, so values hardly change; \
                 if they are noisy, give {NOISE} or {STRENGTH}"
            )))
        } else if exponent == MAX_EXPONENT {
            Some(Note::warning(format!(
                "the strength is the greatest in its range, so the result is nearly flat; \
                 the signal may not follow the graph, or give {NOISE} or {STRENGTH}"
            )))
        } else {
            None
        }
    }

    /// Scores the strength that has this exponent, and adds it to the `trials`.
    fn try_exponent(&self, exponent: f64, trials: &mut Vec<Trial>) -> Result<f64> {
        // It is rounded as the note shows it, so that a user who gives that strength repeats the result.
        let strength = rounded(10f64.powf(exponent) / self.smoother.mean_diagonal).parse().unwrap_or(1.0);
        let score = self.score(strength)?;
        trials.push(Trial { strength, score });
        self.resources.report("choosing the strength", trials.len() as f64 / PROGRESS_STEPS)?;
        Ok(score)
    }

    /// The estimated mean squared error at this strength: Stein's if the noise is known, or else cross-validation's.
    fn score(&self, strength: f64) -> Result<f64> {
        let fits: Vec<Fit> =
            self.groups.par_iter().map(|group| self.fit(group, strength)).collect::<Result<_>>()?;
        let mut total = Fit::default();
        for fit in fits {
            total.value_count += fit.value_count;
            total.squared_residual += fit.squared_residual;
            total.trace += fit.trace;
        }
        let Fit { value_count, squared_residual, trace } = total;
        Ok(match self.noise {
            Some(sigma) => (squared_residual - 2.0 * sigma * sigma * trace) / value_count + sigma * sigma,
            None => value_count * squared_residual / (trace * trace).max(f64::MIN_POSITIVE),
        })
    }

    /// Smooths a group's signals, together with the probe vectors that give the trace.
    fn fit(&self, group: &Group, strength: f64) -> Result<Fit> {
        let (n, width) = group.values.shape();
        let probe_count = PROBE_ENTRIES.div_ceil(n * self.groups.len()).min(n);
        // With as many probes as nodes, the unit vectors give the trace exactly.
        let is_exact = probe_count == n;
        let stream = hash::pair(self.seed, group.columns[0] as u64);
        let nodes = self.smoother.laplacian.nodes();
        let probe_entry = |i: usize, probe: usize| {
            if is_exact {
                f64::from(i == probe)
            } else {
                // A node's signs follow from its name, so the order of the nodes does not matter.
                hash::noise(stream, hash::text(nodes.name(i)) as usize, probe).signum()
            }
        };
        // The signals come first, and then the probes.
        let x = Mat::from_fn(n, width + probe_count, |i, j| {
            if !group.measured[i] {
                0.0
            } else if j < width {
                group.values[(i, j)]
            } else {
                probe_entry(i, j - width)
            }
        });

        let residuals = &x - self.smoother.smooth(&group.known, strength, TRIAL_TOLERANCE, x.clone())?;
        let probe_sum = inner_product(&residuals, &x, &group.measured, width..width + probe_count);
        let trace = if is_exact { probe_sum } else { probe_sum / probe_count as f64 };
        Ok(Fit {
            value_count: group.value_count() as f64,
            squared_residual: inner_product(&residuals, &residuals, &group.measured, 0..width),
            // All signals of a group have the same H.
            trace: trace * width as f64,
        })
    }
}

/// Σ aᵢⱼbᵢⱼ over the `measured` rows of these `columns`.
fn inner_product(a: &Mat<f64>, b: &Mat<f64>, measured: &[bool], columns: Range<usize>) -> f64 {
    let mut sum = 0.0;
    for j in columns {
        for i in 0..measured.len() {
            if measured[i] {
                sum += a[(i, j)] * b[(i, j)];
            }
        }
    }
    sum
}
