//! The random-walk basis at faint nodes: those whose degree is below 10⁻⁵ of the largest in their component.
//!
//! A solver finds u = D^½v with an error of about ε in each entry. At a node of degree 10⁻⁴⁰ that is all of u, and v is
//! noise. But the node's own row of Lv = λv has no such scale: (1 − λ)vᵢ is the weighted mean of its neighbours' entries.
//!
//! 1. Where a row of that equation does not hold, solve it for the faint nodes there, given their neighbours.
//! 2. Measure what is left of each row's error, and name the nodes where it would show.
//!
//! The coefficients of a vector that lives on a faint node have the same trouble, and the transform refines them.

use faer::{ColMut, ColRef, Mat, MatRef};
use rayon::prelude::*;

use super::Spectrum;
use crate::error::Result;
use crate::graph::LaplacianMatrix;
use crate::hash;
use crate::linalg::Scalar;
use crate::linalg::solve::small;

/// A row holds if its error is below this share of the vector's size: some dozens of roundings.
const ROUNDING: f64 = 1e-14;
/// An entry of u below this has lost three of its digits or more, and may be solved for.
const SMALL_ENTRY: f64 = 3e-3;
/// The most nodes that are solved for together. Outliers come alone or in small groups, and the cost is cubic.
const MAX_GROUP: usize = 64;
/// A repair may change an inner product with another vector by this, which keeps the basis well within its check.
const MAX_LOSS_OF_ORTHOGONALITY: f64 = 3e-14;
/// An estimated error counts from this share of a signal's or a vector's size. The estimates are rough, so it is well below
/// the 10⁻⁶ that is promised.
pub(crate) const VISIBLE_ERROR: f64 = 2e-8;
/// An iteration leaves errors of about this many times its tolerance at any node, faint or not. A judgement.
const ERROR_OVER_TOLERANCE: f64 = 30.0;
/// The frequencies that a partial basis leaves out, and that live on a faint node, are taken to be this far from any of its own.
const ASSUMED_GAP: f64 = 0.1;
/// The number of pseudo-random signals that stand for any.
const PROBES: usize = 2;

/// Pseudo-random signals of size 1 on `n` nodes, in groups of this many columns.
pub(crate) fn probes<T: Scalar>(n: usize, group: usize) -> Mat<T> {
    Mat::from_fn(n, PROBES * group, |i, j| T::from(hash::noise(j as u64, i, j)))
}

/// Row `i` of Lv − λv.
fn row_error<T: Scalar>(laplacian: &LaplacianMatrix<T>, value: f64, v: ColRef<'_, T>, i: usize) -> f64 {
    let mass = laplacian.mass()[i];
    let mean: T = laplacian.edges().row(i).map(|(j, weight)| weight.over(mass) * v[j]).sum();
    (v[i].times(laplacian.diagonal()[i] - value) - mean).modulus()
}

/// The node that holds most of a random-walk eigenvector.
pub(super) fn peak_node<T: Scalar>(mass: &[f64], v: ColRef<'_, T>) -> usize {
    let weight = |i: usize| v[i].modulus() * mass[i].sqrt();
    (0..mass.len()).max_by(|&a, &b| weight(a).total_cmp(&weight(b))).unwrap_or(0)
}

/// Step 1, for the eigenpairs `values` and `vectors`, whose residual may be up to `tolerance`.
pub(super) fn repair<T: Scalar>(
    laplacian: &LaplacianMatrix<T>,
    faint: &[usize],
    values: &[f64],
    vectors: &mut Mat<T>,
    tolerance: f64,
) {
    // A change at a node meets the other vectors' entries there, so the largest of those limits it.
    let mut largest_change = vec![0.0; laplacian.size()];
    for &i in faint {
        let largest_entry =
            vectors.row(i).iter().map(|v| v.modulus()).fold(0.0, f64::max) * laplacian.mass()[i].sqrt();
        largest_change[i] = (MAX_LOSS_OF_ORTHOGONALITY / largest_entry).min(tolerance / 16.0);
    }
    vectors.par_col_iter_mut().zip(values).for_each(|(vector, &value)| {
        Repair { laplacian, largest_change: &largest_change, value, vector }.run(faint);
    });
}

/// One eigenpair that is being repaired.
struct Repair<'a, T> {
    laplacian: &'a LaplacianMatrix<T>,
    /// How much an entry of u may change at each node. It is 0 unless the node is faint.
    largest_change: &'a [f64],
    value: f64,
    vector: ColMut<'a, T>,
}

impl<T: Scalar> Repair<'_, T> {
    fn run(mut self, faint: &[usize]) {
        let size = self.vector[peak_node(self.laplacian.mass(), self.vector.as_ref())].modulus();
        let mut is_grouped = vec![false; self.laplacian.size()];
        for &i in faint {
            let is_wrong = row_error(self.laplacian, self.value, self.vector.as_ref(), i) > ROUNDING * size;
            if is_wrong && !is_grouped[i] && self.has_lost_digits(i, size) {
                let group = self.group_of(i, size, &mut is_grouped);
                if group.len() <= MAX_GROUP {
                    self.solve_for(&group);
                }
            }
        }
    }

    /// Whether node `i` is faint, and has a small entry of u, which would be small even if v had its full `size` there.
    fn has_lost_digits(&self, i: usize, size: f64) -> bool {
        let root_of_mass = self.laplacian.mass()[i].sqrt();
        self.largest_change[i] > 0.0 && root_of_mass * size.max(self.vector[i].modulus()) < SMALL_ENTRY
    }

    /// The nodes that have lost digits and are connected to `first` through such nodes.
    fn group_of(&self, first: usize, size: f64, is_grouped: &mut [bool]) -> Vec<usize> {
        let mut group = vec![first];
        is_grouped[first] = true;
        let mut visited = 0;
        while visited < group.len() {
            for (j, _) in self.laplacian.edges().row(group[visited]) {
                if !is_grouped[j] && self.has_lost_digits(j, size) {
                    is_grouped[j] = true;
                    group.push(j);
                }
            }
            visited += 1;
        }
        group
    }

    /// Solves the `group`'s rows for its entries. If that changes them by more than rounding explains, the group has the same
    /// frequency itself, and is left as it is.
    fn solve_for(&mut self, group: &[usize]) {
        let mass = self.laplacian.mass();
        let mut rows = vec![vec![T::ZERO; group.len() + 1]; group.len()];
        for (place, (row, &i)) in rows.iter_mut().zip(group).enumerate() {
            row[place] = T::from(self.laplacian.diagonal()[i] - self.value);
            for (j, weight) in self.laplacian.edges().row(i) {
                match group.iter().position(|&member| member == j) {
                    Some(column) => row[column] = -weight.over(mass[i]),
                    None => row[group.len()] += weight.over(mass[i]) * self.vector[j],
                }
            }
        }
        let solved = small::solve(rows);
        let is_small = |(&i, &entry): (&usize, &T)| {
            (entry - self.vector[i]).modulus() * mass[i].sqrt() <= self.largest_change[i]
        };
        if group.iter().zip(&solved).all(is_small) {
            for (&i, entry) in group.iter().zip(solved) {
                self.vector[i] = entry;
            }
        }
    }
}

/// How much a frequency's part in a result depends on its vector.
#[derive(Clone, Copy)]
pub(crate) struct Sensitivity {
    /// The size of its gain.
    pub gain: f64,
    /// How fast the gain changes with the frequency. An error in a row of Lv = λv is passed on by that too.
    pub slope: f64,
}

/// Step 2.
impl<T: Scalar> Spectrum<T> {
    /// The least error that is reported. A basis that was asked for to a loose tolerance is held to no more than that.
    fn visible_error(&self) -> f64 {
        VISIBLE_ERROR.max(ERROR_OVER_TOLERANCE * self.tolerance)
    }

    /// The faint nodes at which an eigenvector may be visibly wrong. An error in a node's row is divided by the gap to the
    /// frequencies that live on that node.
    pub(super) fn nodes_with_wrong_entries(&self, laplacian: &LaplacianMatrix<T>) -> Vec<usize> {
        let (values, vectors) = (self.eigenvalues(), self.eigenvectors());
        let mass = laplacian.mass();
        let of_vector = |k: usize| {
            let size = vectors[(peak_node(mass, vectors.col(k)), k)].modulus();
            self.faint.iter().copied().filter(move |&i| {
                let error = row_error(laplacian, values[k], vectors.col(k), i);
                // Equal eigenvalues get a warning of their own.
                let others = (0..values.len()).filter(|&l| values[l] != values[k]);
                let over_gap =
                    |l: usize| mass[i].sqrt() * vectors[(i, l)].modulus() / (values[l] - values[k]).abs();
                let size = size.max(vectors[(i, k)].modulus());
                error > ROUNDING * size
                    && error * others.map(over_gap).fold(1.0 / ASSUMED_GAP, f64::max)
                        > self.visible_error() * size
            })
        };
        // The test is dear, and one node is enough for a warning.
        (0..values.len()).into_par_iter().filter_map(|k| of_vector(k).next()).collect()
    }

    /// The faint nodes at which Σ gₖx̂ₖvₖ may be visibly wrong, for a signal x of size 1 and gains with these `sensitivities`.
    ///
    /// The estimate at node i is Σₖ (gₖ + g + g′ₖ)·|x̂ₖ|·|rᵢₖ| + |vᵢₖ|·(gₖ·δx̂ₖ + (gₖ + g)·ε·|x̂ₖ|). Here rᵢₖ is the error of
    /// the node's row, δx̂ₖ that of a coefficient, and g the gain of the frequencies that live on the node.
    pub(crate) fn nodes_with_wrong_sums(
        &self,
        laplacian: &LaplacianMatrix<T>,
        sensitivities: &[Sensitivity],
    ) -> Result<Vec<usize>> {
        if self.faint.is_empty() {
            return Ok(Vec::new());
        }
        let (values, vectors) = (self.eigenvalues(), self.eigenvectors());
        let probes = probes::<T>(laplacian.size(), 1);
        let coefficients = self.transform(probes.as_ref())?;
        let sizes = largest_in_rows(coefficients.as_ref());
        let uncertainties = match self.correction(probes.as_ref(), coefficients.as_ref()) {
            Some(correction) => largest_in_rows(correction.as_ref()),
            None if self.is_full() => vec![0.0; values.len()],
            // Nothing refines a partial basis's coefficients, so each has the rounding of the heaviest nodes in it.
            None => vec![f64::EPSILON * laplacian.mass().iter().sum::<f64>().sqrt(); values.len()],
        };
        let error_at = |i: usize| -> f64 {
            // What any vector gets wrong here is put down to the frequencies that live on the node, and takes their gains.
            let share_here = |k: usize| (laplacian.mass()[i].sqrt() * vectors[(i, k)].modulus()).powi(2);
            let local_gain: f64 = (0..values.len()).map(|k| share_here(k) * sensitivities[k].gain).sum();
            let of_frequency = |k: usize| {
                let Sensitivity { gain, slope } = sensitivities[k];
                let entry = vectors[(i, k)].modulus();
                let of_row = (gain + local_gain + slope)
                    * sizes[k]
                    * row_error(laplacian, values[k], vectors.col(k), i);
                of_row + entry * (gain * uncertainties[k] + (gain + local_gain) * f64::EPSILON * sizes[k])
            };
            (0..values.len()).map(of_frequency).sum()
        };
        Ok(self.faint.par_iter().copied().filter(|&i| error_at(i) > self.visible_error()).collect())
    }
}

fn largest_in_rows<T: Scalar>(matrix: MatRef<'_, T>) -> Vec<f64> {
    matrix.row_iter().map(|row| row.iter().map(|entry| entry.modulus()).fold(0.0, f64::max)).collect()
}
