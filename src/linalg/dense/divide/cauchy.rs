//! The product with [`Secular`]'s eigenvectors, which form the Cauchy-like matrix ẑᵢ/(dᵢ − λⱼ), by the fast multipole method.
//!
//! The poles and roots are halved again and again into *clusters*. Between two clusters that lie well apart, 1/(d − λ) is so
//! smooth that its values at a few Chebyshev points of each give it to rounding. So a row is multiplied in four steps:
//!
//! 1. Going up, each cluster's poles are replaced by *charges* at its points.
//! 2. Those give *potentials* at the points of each cluster that is well apart, unless their parents were so already.
//! 3. Going down, the potentials are interpolated to the children's points, and at last to the roots.
//! 4. Neighbouring leaves add their entries as they stand.
//!
//! With evenly spread poles, that takes about 350 multiplications for each entry of the result (Gu and Eisenstat 1995; Fong and
//! Darve 2009). Each step is a list of small matrix products, which is made once and serves all rows.

use std::f64::consts::PI;
use std::ops::Range;
use std::sync::LazyLock;

use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, Par};
use rayon::prelude::*;

use super::poles::Root;
use super::secular::Secular;
use crate::linalg::dense::lanes::column_mut;
use crate::linalg::vectorized;

/// Two clusters are well apart if the gap between them is this many times the larger radius. Each interpolation point then
/// divides the error by 2.5 + √(2.5² − 1) = 4.8.
const GAP_IN_RADII: f64 = 1.5;
/// The interpolation points. 4.8²⁴ is 2·10¹⁶, so they reach the level of rounding.
const POINTS: usize = 24;
/// The most roots in a leaf. Leaves then have 32 to 64, where steps 2 and 4 together cost the least.
const MAX_LEAF: usize = 64;
/// With up to this many poles, writing out all entries is as fast. Measured.
const MAX_DIRECT_POLES: usize = 400;
/// The fewest roots whose entries are worth a thread's while, by judgement.
const MIN_ROOTS_PER_THREAD: usize = 64;

/// The Chebyshev points of −1…1.
static UNIT_POINTS: LazyLock<[f64; POINTS]> =
    LazyLock::new(|| std::array::from_fn(|p| (PI * p as f64 / (POINTS - 1) as f64).cos()));

/// Some rows of the matrix, as a list of products. They work on the columns of one array: first the poles', and last the roots'.
pub(super) struct CauchyMatrix {
    products: Vec<Product>,
    /// The columns of that array.
    pub work_columns: usize,
}

/// The columns from `to` on get those from `from` on, times the `matrix`.
struct Product {
    from: usize,
    to: usize,
    matrix: Mat<f64>,
    /// Whether it adds to them, and does not replace them.
    adds: bool,
}

impl CauchyMatrix {
    /// The rows of these ascending `terms` of the secular equation.
    pub fn new(secular: &Secular, terms: &[usize]) -> Self {
        let entries = Entries {
            secular,
            poles: terms.iter().map(|&i| secular.poles[i]).collect(),
            z_hat: terms.iter().map(|&i| secular.z_hat[i]).collect(),
        };
        let roots = secular.roots.len();
        if terms.len() > MAX_DIRECT_POLES {
            return Tree::new(entries, terms).into_matrix();
        }
        let matrix = entries.block(0..terms.len(), 0..roots);
        Self {
            products: vec![Product { from: 0, to: terms.len(), matrix, adds: false }],
            work_columns: terms.len() + roots,
        }
    }

    /// Multiplies the first columns of `work` by the matrix, and leaves the result in the last.
    pub fn multiply(&self, mut work: MatMut<'_, f64>) {
        for Product { from, to, matrix, adds } in &self.products {
            let (left, right) = work.rb_mut().split_at_col_mut(*from.max(to));
            let (input, output) = if from <= to {
                (left.subcols_mut(*from, matrix.nrows()), right)
            } else {
                (right, left.get_mut(.., *to..))
            };
            let accumulation = if *adds { Accum::Add } else { Accum::Replace };
            matmul(
                output.get_mut(.., ..matrix.ncols()),
                accumulation,
                input.rb().get(.., ..matrix.nrows()),
                matrix,
                1.0,
                Par::Seq,
            );
        }
    }
}

/// What the entries are made of.
struct Entries<'a> {
    secular: &'a Secular,
    poles: Vec<f64>,
    z_hat: Vec<f64>,
}

impl Entries<'_> {
    fn block(&self, rows: Range<usize>, roots: Range<usize>) -> Mat<f64> {
        let (poles, z_hat) = (&self.poles[rows.clone()], &self.z_hat[rows]);
        let write_column = |(column, j): (faer::ColMut<'_, f64>, usize)| {
            let column = column_mut(column.as_mat_mut(), 0);
            let (root, scale) = (self.secular.roots[j], self.secular.scales[j]);
            vectorized(
                #[inline(always)]
                || {
                    for ((entry, &pole), z) in column.iter_mut().zip(poles).zip(z_hat) {
                        *entry = scale * z / root.subtracted_from(pole);
                    }
                },
            );
        };
        let mut block = Mat::zeros(poles.len(), roots.len());
        block.par_col_iter_mut().zip(roots).with_min_len(MIN_ROOTS_PER_THREAD).for_each(write_column);
        block
    }
}

/// Consecutive roots, the poles among them, and the interval that holds both.
struct Cluster {
    roots: Range<usize>,
    poles: Range<usize>,
    /// The interval's lower end. Positions are measured from it, which keeps them accurate however narrow it is.
    origin: f64,
    radius: f64,
}

impl Cluster {
    fn point(&self, p: usize) -> Root {
        Root { origin: self.origin, offset: self.radius * (1.0 + UNIT_POINTS[p]) }
    }

    fn is_well_apart_from(&self, other: &Self) -> bool {
        let (lower, upper) = if self.origin < other.origin { (self, other) } else { (other, self) };
        let gap = upper.origin - lower.origin - 2.0 * lower.radius;
        gap >= GAP_IN_RADII * self.radius.max(other.radius)
    }

    /// The matrix whose column j interpolates from the points to the j-th of the `places`, times the factor that comes with it.
    ///
    /// By the barycentric formula, point p has a share proportional to (−1)ᵖ/(x − xₚ), halved at the two ends.
    fn interpolation(&self, places: impl ExactSizeIterator<Item = (Root, f64)>) -> Mat<f64> {
        let offsets: [f64; POINTS] = std::array::from_fn(|p| self.point(p).offset);
        let mut weights: [f64; POINTS] = std::array::from_fn(|p| if p % 2 == 0 { 1.0 } else { -1.0 });
        weights[0] /= 2.0;
        weights[POINTS - 1] /= 2.0;
        let mut matrix = Mat::zeros(POINTS, places.len());
        for (j, (place, factor)) in places.enumerate() {
            let x = place.relative_to(self.origin);
            let shares = matrix.col_as_slice_mut(j);
            if let Some(hit) = offsets.iter().position(|&offset| offset == x) {
                shares[hit] = factor;
                continue;
            }
            let terms: [f64; POINTS] = std::array::from_fn(|p| weights[p] / (x - offsets[p]));
            let scale = factor / terms.iter().sum::<f64>();
            shares.copy_from_slice(&terms.map(|term| term * scale));
        }
        matrix
    }
}

/// A complete binary tree of clusters. Cluster 0 holds everything, and the children of c are 2c + 1 and 2c + 2.
struct Tree<'a> {
    entries: Entries<'a>,
    clusters: Vec<Cluster>,
}

impl<'a> Tree<'a> {
    fn new(entries: Entries<'a>, terms: &[usize]) -> Self {
        let Secular { poles, roots, .. } = entries.secular;
        let depth = roots.len().div_ceil(MAX_LEAF).next_power_of_two().ilog2();
        let terms_before = |index: usize| terms.partition_point(|&term| term < index);
        let mut clusters = Vec::new();
        for level in 0..=depth {
            for part in 0..1 << level {
                let (first, end) = ((roots.len() * part) >> level, (roots.len() * (part + 1)) >> level);
                let origin = poles[first];
                let radius = roots[end - 1].relative_to(origin) / 2.0;
                clusters.push(Cluster {
                    roots: first..end,
                    poles: terms_before(first)..terms_before(end),
                    origin,
                    radius,
                });
            }
        }
        Self { entries, clusters }
    }

    fn first_leaf(&self) -> usize {
        self.clusters.len() / 2
    }

    /// The first of the columns for the charges of cluster c. Those of its potentials, and of the roots, follow.
    fn charges(&self, c: usize) -> usize {
        self.entries.poles.len() + c * POINTS
    }

    fn potentials(&self, c: usize) -> usize {
        self.charges(self.clusters.len() + c)
    }

    fn root_column(&self, root: usize) -> usize {
        self.potentials(self.clusters.len()) + root
    }

    fn into_matrix(self) -> CauchyMatrix {
        let count = self.clusters.len();
        // For each cluster, those of its level that are not well apart from it.
        let mut neighbors = vec![vec![0]];
        let mut far = vec![Vec::new()];
        for c in 1..count {
            let candidates =
                neighbors[(c - 1) / 2].iter().flat_map(|&other: &usize| [2 * other + 1, 2 * other + 2]);
            let (apart, near) =
                candidates.partition(|&other| self.clusters[c].is_well_apart_from(&self.clusters[other]));
            far.push(apart);
            neighbors.push(near);
        }
        let mut products: Vec<Product> =
            (1..count).into_par_iter().rev().map(|c| self.charges_of(c)).collect();
        products.par_extend(
            (1..count).into_par_iter().flat_map_iter(|c| self.results_of(c, &far[c], &neighbors[c])),
        );
        CauchyMatrix { products, work_columns: self.root_column(self.clusters[0].roots.end) }
    }

    /// Step 1 for cluster c.
    fn charges_of(&self, c: usize) -> Product {
        let cluster = &self.clusters[c];
        let (from, interpolation) = if c >= self.first_leaf() {
            let pole =
                |i: usize| (Root { origin: self.entries.poles[i], offset: 0.0 }, self.entries.z_hat[i]);
            (cluster.poles.start, cluster.interpolation(cluster.poles.clone().map(pole)))
        } else {
            let point_of_children = |i: usize| (self.clusters[2 * c + 1 + i / POINTS].point(i % POINTS), 1.0);
            (self.charges(2 * c + 1), cluster.interpolation((0..2 * POINTS).map(point_of_children)))
        };
        Product { from, to: self.charges(c), matrix: interpolation.transpose().to_owned(), adds: false }
    }

    /// Steps 2 and 3 for cluster c, and for a leaf step 4.
    fn results_of(&self, c: usize, far: &[usize], neighbors: &[usize]) -> Vec<Product> {
        let cluster = &self.clusters[c];
        let parent = (c - 1) / 2;
        let to = self.potentials(c);
        // Nothing is far from the whole, so it hands no potentials down.
        let inherited = if parent == 0 {
            Mat::zeros(0, POINTS)
        } else {
            self.clusters[parent].interpolation((0..POINTS).map(|p| (cluster.point(p), 1.0)))
        };
        let mut products =
            vec![Product { from: self.potentials(parent), to, matrix: inherited, adds: false }];
        for run in far.chunk_by(|a, b| a + 1 == *b) {
            let sources: Vec<Root> = run
                .iter()
                .flat_map(|&other| (0..POINTS).map(move |p| self.clusters[other].point(p)))
                .collect();
            let targets: [Root; POINTS] = std::array::from_fn(|p| cluster.point(p));
            let matrix = Mat::from_fn(sources.len(), POINTS, |i, p| {
                (sources[i].relative_to(cluster.origin) - targets[p].offset).recip()
            });
            products.push(Product { from: self.charges(run[0]), to, matrix, adds: true });
        }
        if c < self.first_leaf() {
            return products;
        }

        let Secular { roots, scales, .. } = self.entries.secular;
        let matrix = cluster.interpolation(cluster.roots.clone().map(|j| (roots[j], scales[j])));
        let to = self.root_column(cluster.roots.start);
        products.push(Product { from: self.potentials(c), to, matrix, adds: false });
        for run in neighbors.chunk_by(|a, b| a + 1 == *b) {
            let poles = self.clusters[run[0]].poles.start..self.clusters[run[run.len() - 1]].poles.end;
            products.push(Product {
                from: poles.start,
                to,
                matrix: self.entries.block(poles, cluster.roots.clone()),
                adds: true,
            });
        }
        products
    }
}
