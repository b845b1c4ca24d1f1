//! The penalty yᵀPy on values over the graph and time.
//!
//! P = G ⊗ I + H ⊗ DᵀD, where D takes the changes from one time step to the next. G weighs the levels and H the
//! changes, and each is a weighted sum of three matrices on the sensors:
//!
//! - I, which keeps a level near the sensor's usual one, and a change small;
//! - the graph's Laplacian, which keeps them near the neighbours' (for changes, Qiu et al. 2017);
//! - the Laplacian of the same edges, weighted by how closely their two ends have moved together. On a road, the
//!   nearest sensor may watch the other direction.

use rayon::prelude::*;

use crate::analysis::denoise::series::{Series, mean, or_zero};
use crate::linalg::{SparseMatrix, dot};

/// The number of terms of P.
pub(super) const TERMS: usize = 6;
/// A number for each term: I, the given Laplacian and the learned one for levels, and then the same for changes.
pub(super) type Weights = [f64; TERMS];

/// Two sensors are compared by their changes over this many steps, since over one step noise hides what they share.
/// A judgement.
const CORRELATION_LAG: usize = 4;
/// The range of a correlation, so that no edge vanishes and none outweighs all the others. A judgement.
const MIN_CORRELATION: f64 = 0.02;
const MAX_CORRELATION: f64 = 0.98;

/// An edge, seen from one end.
pub(super) struct Link {
    pub neighbor: usize,
    /// −1 if the edge's weight is negative, so that its ends should move in opposite ways.
    pub sign: f64,
    given: f64,
    learned: f64,
}

/// The edges at each sensor. Both kinds of weight are scaled to a mean degree of 1, so all terms are of one size.
pub(super) struct Penalty {
    pub links: Vec<Vec<Link>>,
}

/// An entry of G and the same entry of H.
#[derive(Clone, Copy)]
pub(super) struct Coupling {
    pub level: f64,
    pub change: f64,
}

impl Link {
    pub fn coupling(&self, weights: &Weights) -> Coupling {
        Coupling {
            level: weights[1] * self.given + weights[2] * self.learned,
            change: weights[4] * self.given + weights[5] * self.learned,
        }
    }
}

impl Penalty {
    pub fn new(edges: &SparseMatrix, readings: &Series) -> Self {
        let changes = unit_changes(readings);
        let links_at = |i: usize| -> Vec<Link> {
            let link = |(neighbor, weight): (usize, f64)| {
                let sign = weight.signum();
                let correlation = sign * dot(changes.row(i), changes.row(neighbor));
                // The share of the variance that the neighbour explains, over the share that it does not.
                let explained = correlation.clamp(MIN_CORRELATION, MAX_CORRELATION).powi(2);
                Link { neighbor, sign, given: weight.abs(), learned: explained / (1.0 - explained) }
            };
            edges.row(i).map(link).collect()
        };
        let mut links: Vec<Vec<Link>> = (0..edges.size()).into_par_iter().map(links_at).collect();

        let mean_given = mean(links.iter().flatten().map(|link| link.given));
        let mean_learned = mean(links.iter().flatten().map(|link| link.learned));
        let links_per_sensor = edges.nonzeros() as f64 / edges.size() as f64;
        for link in links.iter_mut().flatten() {
            link.given = link.given / mean_given / links_per_sensor;
            link.learned = link.learned / mean_learned / links_per_sensor;
            // A sensor that is silent or constant has no correlation with anything.
            if link.learned.is_nan() {
                link.learned = link.given;
            }
        }
        Self { links }
    }

    /// The diagonals of G and H at one sensor.
    pub fn diagonal(&self, sensor: usize, weights: &Weights) -> Coupling {
        let mut sum = Coupling { level: weights[0], change: weights[3] };
        for link in &self.links[sensor] {
            let coupling = link.coupling(weights);
            sum.level += coupling.level;
            sum.change += coupling.change;
        }
        sum
    }

    /// aᵀPₖb for each term Pₖ.
    pub fn forms(&self, a: &Series, b: &Series) -> Weights {
        let forms_at = |i: usize| {
            let own = products(a.row(i), b.row(i));
            let mut forms = [own.level, 0.0, 0.0, own.change, 0.0, 0.0];
            for link in &self.links[i] {
                let across = products(a.row(i), b.row(link.neighbor));
                let level = own.level - link.sign * across.level;
                let change = own.change - link.sign * across.change;
                forms[1] += link.given * level;
                forms[2] += link.learned * level;
                forms[4] += link.given * change;
                forms[5] += link.learned * change;
            }
            forms
        };
        let parts: Vec<Weights> = (0..self.links.len()).into_par_iter().map(forms_at).collect();
        std::array::from_fn(|term| parts.iter().map(|forms| forms[term]).sum())
    }
}

/// aᵀb and (Da)ᵀ(Db), for two series.
fn products(a: &[f64], b: &[f64]) -> Coupling {
    let change = a.windows(2).zip(b.windows(2)).map(|(a, b)| (a[1] - a[0]) * (b[1] - b[0])).sum();
    Coupling { level: dot(a, b), change }
}

/// Each sensor's changes, scaled to length 1. They are NaN if it has none.
fn unit_changes(readings: &Series) -> Series {
    let filled = readings.interpolated();
    let change =
        |i: usize, t: usize| or_zero(filled.row(i)[t] - filled.row(i)[t.saturating_sub(CORRELATION_LAG)]);
    let mut changes = Series::from_fn(filled.sensors(), filled.steps, change);
    for row in changes.values.chunks_mut(filled.steps) {
        let length = dot(row, row).sqrt();
        for change in row {
            *change /= length;
        }
    }
    changes
}
