//! What is left for an eigensolver once the graph's structure has been used.
//!
//! Components decompose separately. Within one, a class of m twins has m − 1 eigenvectors in closed
//! form, the contrasts between its members. All other eigenvectors are constant on the class, so it
//! folds into one row of a smaller Hermitian block B = SᵀLS, where column a of S is 1/√m on class a.

use crate::graph::{Components, LaplacianMatrix};
use crate::linalg::{Scalar, SparseMatrix, power_of_two};

pub(super) struct Plan<'a, T> {
    pub laplacian: &'a LaplacianMatrix<T>,
    /// The nodes, class after class and block after block; in a class, by name.
    members: Vec<u32>,
    /// Where each class starts in `members`.
    class_starts: Vec<usize>,
    /// The first class of each block.
    block_starts: Vec<usize>,
    /// Each node's row in its block.
    row: Vec<u32>,
}

impl<'a, T: Scalar> Plan<'a, T> {
    pub fn new(laplacian: &'a LaplacianMatrix<T>) -> Self {
        let (nodes, leader) = (laplacian.nodes(), super::twins::leaders(laplacian));
        let (mut members, mut class_starts, mut block_starts) = (Vec::new(), vec![0], vec![0]);
        let mut row = vec![0; nodes.len()];
        for component in Components::new(laplacian.edges(), nodes).iter() {
            let start = members.len();
            members.extend_from_slice(component);
            members[start..].sort_by_key(|&i| leader[i as usize]);
            let mut end = start;
            for (a, class) in
                members[start..].chunk_by_mut(|&i, &j| leader[i as usize] == leader[j as usize]).enumerate()
            {
                class.sort_unstable_by_key(|&i| nodes.name(i as usize));
                class.iter().for_each(|&i| row[i as usize] = a as u32);
                end += class.len();
                class_starts.push(end);
            }
            block_starts.push(class_starts.len() - 1);
        }
        Self { laplacian, members, class_starts, block_starts, row }
    }

    /// A block for each component, the largest component first.
    pub fn blocks(&self) -> Vec<Block<'_, T>> {
        let block = |at: &[usize]| {
            let starts = &self.class_starts[at[0]..=at[1]];
            let nodes = &self.members[starts[0]..starts[starts.len() - 1]];
            let norm = nodes.iter().map(|&i| self.laplacian.diagonal()[i as usize]).fold(0.0, f64::max);
            Block { plan: self, starts, nodes, norm }
        };
        self.block_starts.windows(2).map(block).collect()
    }
}

/// One component, with its twins folded.
pub(super) struct Block<'a, T> {
    plan: &'a Plan<'a, T>,
    starts: &'a [usize],
    pub nodes: &'a [u32],
    /// The component's largest diagonal entry: its norm, to a factor of 2.
    pub norm: f64,
}

impl<'a, T: Scalar> Block<'a, T> {
    /// The number of classes.
    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    /// At least as many as [`Self::matrix`] has.
    pub fn entries(&self) -> usize {
        self.classes().map(|class| 1 + self.plan.laplacian.edges().columns(class[0] as usize).len()).sum()
    }

    pub fn class(&self, a: usize) -> &'a [u32] {
        &self.plan.members[self.starts[a]..self.starts[a + 1]]
    }

    pub fn classes(&self) -> impl Iterator<Item = &'a [u32]> {
        (0..self.size()).map(|a| self.class(a))
    }

    pub fn name(&self, node: u32) -> &'a str {
        self.plan.laplacian.nodes().name(node as usize)
    }

    /// What the block is divided by to bring its norm near 1.
    pub fn scale(&self) -> f64 {
        power_of_two(self.norm)
    }

    /// B divided by [`Self::scale`].
    pub fn matrix(&self) -> SparseMatrix<T> {
        let (laplacian, scale) = (self.plan.laplacian, self.scale());
        SparseMatrix::from_rows(self.size(), |a, row| {
            let class = self.class(a);
            let (i, m) = (class[0] as usize, class.len() as f64);
            row.push((a, T::from((laplacian.diagonal()[i] + (m - 1.0) * self.within(class)) / scale)));
            for (j, weight) in laplacian.edges().row(i) {
                let b = self.plan.row[j] as usize;
                let other = self.class(b);
                if b != a && other[0] as usize == j {
                    let entry = laplacian.hermitian_entry(i, j, weight);
                    row.push((b, entry.over(scale).times((m * other.len() as f64).sqrt())));
                }
            }
        })
    }

    /// The eigenvalue of the contrasts within a class.
    pub fn contrast_value(&self, class: &[u32]) -> f64 {
        self.plan.laplacian.diagonal()[class[0] as usize] - self.within(class)
    }

    /// The entry of L between two members of a class.
    fn within(&self, class: &[u32]) -> f64 {
        let (laplacian, &[i, j, ..]) = (self.plan.laplacian, class) else { return 0.0 };
        let (i, j) = (i as usize, j as usize);
        laplacian.hermitian_entry(i, j, laplacian.edges().get(i, j)).re()
    }

    /// The folded unit vector along M^½·1, which L maps to 0 if the component's weights are all
    /// real and positive.
    pub fn null_vector(&self) -> Option<Vec<f64>> {
        let laplacian = self.plan.laplacian;
        let positive = |i: usize| {
            laplacian.loops()[i] >= 0.0
                && laplacian.edges().row(i).all(|(_, w)| w.im() == 0.0 && w.re() > 0.0)
        };
        self.classes().all(|class| positive(class[0] as usize)).then(|| {
            let masses =
                || self.classes().map(|class| class.len() as f64 * laplacian.mass()[class[0] as usize]);
            let total = masses().sum::<f64>().sqrt();
            masses().map(|mass| mass.sqrt() / total).collect()
        })
    }
}
