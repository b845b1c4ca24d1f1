//! The two matrices of a pencil, and what is done with them to panels of vectors.

use std::sync::Arc;

use faer::Mat;

use crate::error::{Error, Result};
use crate::hash;
use crate::linalg::block::Block;
use crate::linalg::dense::{Eigenpairs, small};
use crate::linalg::lowest::request::Request;
use crate::linalg::operator::{Bounded, LinearOperator};
use crate::linalg::panel::{RowProducts, column_dots, for_each_row, inner, sum_over_rows, transform};
use crate::linalg::products::product;
use crate::linalg::recurrence::Step;
use crate::linalg::sparse::order::Permutation;
use crate::linalg::sparse::{Csr, SparseMatrix};

/// Each round of orthonormalising divides the condition number by up to 1/√ε. So three suffice for columns that are
/// dependent to rounding, and the others are a margin.
const MAX_ROUNDS: usize = 6;
/// A round leaves an error of ε over the least eigenvalue of the scaled Gram matrix. From this one on, it is the last.
const MIN_GRAM_EIGENVALUE: f64 = 0.01;
/// The first of the streams of [`hash::noise`] that random panels come from.
const FIRST_STREAM: u64 = 1 << 32;

/// A and M, with their rows in one order.
pub(crate) struct Pencil<'a> {
    pub(super) order: Arc<Permutation>,
    stiffness: Box<dyn LinearOperator + 'a>,
    /// Those of A, if they are at hand.
    pub(super) entries: Option<Csr<f64>>,
    /// M, unless it is the identity.
    pub(super) mass: Option<Csr<f64>>,
}

impl<'a> Pencil<'a> {
    /// A is the request's operator. Unless that has entries, the `order` must leave its rows as they are.
    pub fn new(
        request: &Request<'a, f64>,
        mass: Option<&SparseMatrix>,
        order: impl Into<Arc<Permutation>>,
    ) -> Self {
        let order = order.into();
        let entries = request.operator.to_sparse().map(|matrix| order.reorder(matrix.csr()));
        let stiffness: Box<dyn LinearOperator> = match &entries {
            Some(entries) => Box::new(Bounded { matrix: entries.for_kernel(), bound: request.bound }),
            None => Box::new(request.operator),
        };
        let mass = mass.map(|mass| order.reorder(&mass.csr().with_value_per_entry()));
        Self { order, stiffness, entries, mass }
    }

    /// A, in this order of rows.
    pub fn stiffness(&self) -> &dyn LinearOperator {
        &*self.stiffness
    }

    pub(super) fn size(&self) -> usize {
        self.order.nodes.len()
    }

    /// A panel of noise, which is the same for the same `draw`. Its columns have a length of about 1.
    pub(super) fn random<const N: usize>(&self, draw: usize) -> Block {
        // The noise has a variance of ⅓.
        let scale = (3.0 / self.size() as f64).sqrt();
        Block::from_fn(self.size(), N, |i, j| scale * hash::noise(FIRST_STREAM + draw as u64, i, j))
    }

    /// Y ← AX.
    pub(super) fn apply_stiffness(&self, x: &Block, y: &mut Block) -> Result<()> {
        self.stiffness.step(Step::PRODUCT, x, y)
    }

    /// Y ← MX.
    pub(super) fn apply_mass<const N: usize>(&self, x: &Block, y: &mut Block) {
        let x = x.panel::<N>();
        match self.mass.as_ref().map(RowProducts::of) {
            Some(mass) => for_each_row(
                y.panel_mut::<N>(),
                #[inline(always)]
                |i, row| *row = mass.row(i, x),
            ),
            None => for_each_row(y.panel_mut::<N>(), |i, row| *row = x[i]),
        }
    }

    /// Sets `residuals` to AX − MXΘ, and returns Θ and the residuals' lengths. Θ is the `values`, or else the Rayleigh
    /// quotients.
    pub(super) fn residuals<const N: usize>(
        &self,
        x: &Block,
        values: Option<[f64; N]>,
        residuals: &mut Block,
    ) -> Result<[[f64; N]; 2]> {
        self.apply_stiffness(x, residuals)?;
        let x = x.panel::<N>();
        let values = values.unwrap_or_else(|| column_dots(x, residuals.panel()));
        let mass = self.mass.as_ref().map(RowProducts::of);
        let [squares] = sum_over_rows(
            residuals.panel_mut::<N>(),
            #[inline(always)]
            |i, row| {
                let weighted = match mass {
                    Some(mass) => mass.row(i, x),
                    None => x[i],
                };
                *row = std::array::from_fn(|c| row[c] - values[c] * weighted[c]);
                [std::array::from_fn(|c| row[c] * row[c])]
            },
        );
        Ok([values, squares.map(f64::sqrt)])
    }

    /// Makes the first `columns` of the `new` panels orthonormal, and orthogonal to the `earlier` ones, by rounds of block
    /// Gram–Schmidt and [`Whitening`]. Any others become 0.
    /// Columns that are nearly so already stay in their places.
    ///
    /// It returns the C for which the former columns are [earlier, new]·C. If they are known to lie mostly in the last
    /// few of the earlier panels, the `nearest`, then the first round takes out only those.
    pub(super) fn orthonormalize<const N: usize>(
        &self,
        new: &mut [Block],
        columns: usize,
        earlier: &[&Block],
        nearest: Option<usize>,
    ) -> Result<Mat<f64>> {
        let known = earlier.len() * N;
        let mut coefficients = Mat::from_fn(known + columns, columns, |i, j| f64::from(i == known + j));
        for round in 0..MAX_ROUNDS {
            let skipped =
                nearest.filter(|_| round == 0).map_or(0, |nearest| earlier.len().saturating_sub(nearest));
            let against = &earlier[skipped..];
            let products = self.products_with::<N>(against, new);
            let (overlap, gram) = products.get(.., ..columns).split_at_row(against.len() * N);
            let gram = gram.get(..columns, ..);
            if let Some(empty) = (0..columns).find(|&j| gram[(j, j)] == 0.0) {
                new[empty / N]
                    .as_mat_mut()
                    .col_mut(empty % N)
                    .copy_from(self.random::<1>(known + empty).as_mat().col(0));
                coefficients.row_mut(known + empty).fill(0.0);
                let later = self.orthonormalize::<N>(new, columns, earlier, None)?;
                let mut total = product(later.as_ref(), coefficients.get(known.., ..));
                let mut of_earlier = total.get_mut(..known, ..);
                of_earlier += coefficients.get(..known, ..);
                return Ok(total);
            }

            // By Pythagoras, this is the Gram matrix of what is left once the overlap is taken out.
            let rest = gram - product(overlap.transpose(), overlap);
            let lengths: Vec<f64> = (0..columns).map(|j| gram[(j, j)].sqrt()).collect();
            let whitening = Whitening::of(&rest, &lengths)?;
            let mut change = Mat::zeros(products.nrows(), columns);
            change.get_mut(..overlap.nrows(), ..).copy_from(-product(overlap, whitening.matrix.as_ref()));
            change.subrows_mut(overlap.nrows(), columns).copy_from(&whitening.matrix);
            transform::<N>(against, new, change.as_ref());

            let of_new = coefficients.get(known.., ..).to_owned();
            let mut of_earlier = coefficients.get_mut(skipped * N..known, ..);
            of_earlier += product(overlap, of_new.as_ref());
            coefficients.get_mut(known.., ..).copy_from(product(whitening.inverse.as_ref(), of_new.as_ref()));
            if skipped == 0 && whitening.is_accurate {
                return Ok(coefficients);
            }
        }
        Err(Error::Numerical("the iteration's vectors have become dependent".into()))
    }

    /// [earlier, new]ᵀM·new.
    fn products_with<const N: usize>(&self, earlier: &[&Block], new: &[Block]) -> Mat<f64> {
        let weigh = |panel: &Block| {
            let mut weighted = Block::zeros(self.size(), N);
            self.apply_mass::<N>(panel, &mut weighted);
            weighted
        };
        let weighted: Option<Vec<Block>> = self.mass.as_ref().map(|_| new.iter().map(weigh).collect());
        let left: Vec<&Block> = earlier.iter().copied().chain(new).collect();
        inner::<N>(&left, &Vec::from_iter(weighted.as_deref().unwrap_or(new)))
    }
}

/// A Z with ZᵀGZ = I, for a Gram matrix G.
struct Whitening {
    matrix: Mat<f64>,
    inverse: Mat<f64>,
    /// Whether that holds to rounding. If it does not, ZᵀGZ is still better conditioned than G.
    is_accurate: bool,
}

impl Whitening {
    /// With the `lengths` in D and D⁻¹GD⁻¹ = UΛUᵀ, Z is D⁻¹UΛ^-½ (Stathopoulos and Wu 2002). Where Λ is near I, a last
    /// factor Uᵀ makes that the least change of the columns (Löwdin 1950).
    fn of(gram: &Mat<f64>, lengths: &[f64]) -> Result<Self> {
        let m = lengths.len();
        let scaled = Mat::from_fn(m, m, |i, j| gram[(i, j)] / lengths[i] / lengths[j]);
        let Eigenpairs { values, vectors: u } = small(scaled.as_ref())?;
        // An eigenvalue below mε is only rounding, and may even be negative.
        let root = |j: usize| values[j].max(m as f64 * f64::EPSILON).sqrt();
        let mut matrix = Mat::from_fn(m, m, |i, j| u[(i, j)] / (lengths[i] * root(j)));
        let mut inverse = Mat::from_fn(m, m, |j, i| u[(i, j)] * lengths[i] * root(j));
        let is_accurate = values[0] >= MIN_GRAM_EIGENVALUE;
        if is_accurate {
            matrix = product(matrix.as_ref(), u.transpose());
            inverse = product(u.as_ref(), inverse.as_ref());
        }
        Ok(Self { matrix, inverse, is_accurate })
    }
}
