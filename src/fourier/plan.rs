//! What is left for an eigensolver once the graph's structure has been used.
//!
//! Components decompose separately. Within one, a class of m twins has m − 1 eigenvectors in closed
//! form, the contrasts between its members. All other eigenvectors are constant on the class, so it
//! folds into one row of a smaller Hermitian matrix B = SᵀLS, where column a of S is 1/√m on class a.
//! A node without a twin is a class of one.

use super::canonical::CLUSTER_WIDTH;
use super::twins;
use crate::graph::{Components, LaplacianMatrix, geometric_mean};
use crate::linalg::lowest::fineness;
use crate::linalg::{Scalar, SparseMatrix, power_of_two};

/// A graph's nodes, grouped into components and within those into classes of twins.
pub(super) struct Plan<'a, T> {
    laplacian: &'a LaplacianMatrix<T>,
    /// The nodes, class after class and component after component; in a class, by name.
    members: Vec<u32>,
    /// Where each class starts in `members`, and where the last one ends.
    class_starts: Vec<usize>,
    /// The first class of each component, and then the number of classes.
    component_starts: Vec<usize>,
    places: Vec<Place>,
}

/// All that folding an edge needs to know of its far end, together, so that it costs one cache miss.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The node's row in its component's folded matrix.
    row: u32,
    /// The size of its class. All fields are 0 unless it is the first member.
    stands_for: u32,
    mass: f64,
}

impl<'a, T: Scalar> Plan<'a, T> {
    pub fn new(laplacian: &'a LaplacianMatrix<T>) -> Self {
        let nodes = laplacian.nodes();
        let (leaders, components) =
            rayon::join(|| twins::leaders(laplacian), || Components::new(laplacian.edges(), nodes));
        let leader = |node: u32| leaders[node as usize];
        let mut members = Vec::new();
        let mut class_starts = vec![0];
        let mut component_starts = vec![0];
        let mut places = vec![Place::default(); nodes.len()];
        for component in components.iter() {
            let start = members.len();
            members.extend_from_slice(component);
            members[start..].sort_by_key(|&i| leader(i));
            let classes = members[start..].chunk_by_mut(|&i, &j| leader(i) == leader(j));
            let mut end = start;
            for (row, class) in classes.enumerate() {
                class.sort_unstable_by_key(|&i| nodes.name(i as usize));
                let first = class[0] as usize;
                places[first] =
                    Place { row: row as u32, stands_for: class.len() as u32, mass: laplacian.mass()[first] };
                end += class.len();
                class_starts.push(end);
            }
            component_starts.push(class_starts.len() - 1);
        }
        Self { laplacian, members, class_starts, component_starts, places }
    }

    /// The components, the largest first.
    pub fn components(&self) -> Vec<FoldedComponent<'_, T>> {
        let mut components = Vec::with_capacity(self.component_starts.len() - 1);
        for classes in self.component_starts.windows(2) {
            let class_starts = &self.class_starts[classes[0]..=classes[1]];
            let nodes = &self.members[self.class_starts[classes[0]]..self.class_starts[classes[1]]];
            let norm = nodes.iter().map(|&i| self.laplacian.diagonal()[i as usize]).fold(0.0, f64::max);
            let diagonal = nodes.iter().map(|&i| self.laplacian.diagonal()[i as usize]);
            let fineness = if self.laplacian.is_of_mesh() { fineness(diagonal, norm) } else { 1.0 };
            components.push(FoldedComponent {
                plan: self,
                class_starts,
                node_count: nodes.len(),
                norm,
                fineness,
            });
        }
        components
    }
}

/// One connected component, with each class of twins folded into one row.
pub(super) struct FoldedComponent<'a, T> {
    plan: &'a Plan<'a, T>,
    /// This component's part of the plan's `class_starts`.
    class_starts: &'a [usize],
    /// The number of nodes before folding.
    pub node_count: usize,
    /// The component's largest diagonal entry: its norm, to a factor of 2.
    pub norm: f64,
    /// How much finer than that its eigenvalues are resolved. It is 1 except on a mesh with tiny triangles.
    pub fineness: f64,
}

impl<'a, T: Scalar> FoldedComponent<'a, T> {
    /// The number of classes, which is the size of B.
    pub fn size(&self) -> usize {
        self.class_starts.len() - 1
    }

    /// An upper bound on the number of entries in [`Self::matrix`].
    pub fn max_entries(&self) -> usize {
        self.classes().map(|class| 1 + self.plan.laplacian.edges().columns(class[0] as usize).len()).sum()
    }

    /// The nodes that are folded into this `row`, sorted by name.
    pub fn class(&self, row: usize) -> &'a [u32] {
        &self.plan.members[self.class_starts[row]..self.class_starts[row + 1]]
    }

    /// All classes, in the order of the rows.
    pub fn classes(&self) -> impl Iterator<Item = &'a [u32]> {
        (0..self.size()).map(|row| self.class(row))
    }

    pub fn name(&self, node: u32) -> &'a str {
        self.plan.laplacian.nodes().name(node as usize)
    }

    /// What B is divided by to bring its norm near 1.
    pub fn scale(&self) -> f64 {
        power_of_two(self.norm)
    }

    /// Eigenvalues this close count as one.
    pub fn resolution(&self) -> f64 {
        CLUSTER_WIDTH * self.fineness * self.norm
    }

    /// A number that no eigenvalue of B exceeds.
    pub fn bound(&self) -> f64 {
        self.classes().map(|class| self.plan.laplacian.row_bound(class[0] as usize)).fold(0.0, f64::max)
    }

    /// B divided by [`Self::scale`].
    ///
    /// For classes a and b, with m and m′ members and the first members i and j, `B[a][b]` = √(mm′)·`L[i][j]`. On the
    /// diagonal, `B[a][a]` is `L[i][i]` plus the m − 1 entries between i and its twins.
    pub fn matrix(&self) -> SparseMatrix<T> {
        let laplacian = self.plan.laplacian;
        let scale = self.scale();
        SparseMatrix::par_from_rows(self.size(), &|a, row| {
            let class = self.class(a);
            let i = class[0] as usize;
            let members = class.len() as f64;
            let diagonal = laplacian.diagonal()[i] + (members - 1.0) * self.entry_between_twins(class);
            row.push((a as u32, T::from(diagonal / scale)));
            for (j, weight) in laplacian.edges().row(i) {
                let other = self.plan.places[j];
                if other.stands_for > 0 {
                    let entry = -weight.over(geometric_mean(laplacian.mass()[i], other.mass));
                    row.push((
                        other.row,
                        entry.over(scale).times((members * f64::from(other.stands_for)).sqrt()),
                    ));
                }
            }
        })
    }

    /// The eigenvalue of the contrasts within a class.
    pub fn contrast_value(&self, class: &[u32]) -> f64 {
        self.plan.laplacian.diagonal()[class[0] as usize] - self.entry_between_twins(class)
    }

    /// The entry of L between any two members of a class, or 0 for a class of one.
    fn entry_between_twins(&self, class: &[u32]) -> f64 {
        if class.len() < 2 {
            return 0.0;
        }
        let laplacian = self.plan.laplacian;
        let i = class[0] as usize;
        let j = class[1] as usize;
        laplacian.hermitian_entry(i, j, laplacian.edges().get(i, j)).re()
    }

    /// [`Self::root_of_mass`], if L maps it to 0. It does on a mesh, and if the component's weights are all real and positive.
    pub fn null_vector(&self) -> Option<Vec<f64>> {
        let laplacian = self.plan.laplacian;
        let has_positive_weights = |i: usize| {
            laplacian.loops()[i] >= 0.0
                && laplacian.edges().row(i).all(|(_, weight)| weight.im() == 0.0 && weight.re() > 0.0)
        };
        let is_null =
            laplacian.is_of_mesh() || self.classes().all(|class| has_positive_weights(class[0] as usize));
        is_null.then(|| self.root_of_mass())
    }

    /// The folded unit vector along M^½·1.
    pub fn root_of_mass(&self) -> Vec<f64> {
        let laplacian = self.plan.laplacian;
        let mass = |class: &[u32]| class.len() as f64 * laplacian.mass()[class[0] as usize];
        let length = self.classes().map(mass).sum::<f64>().sqrt();
        self.classes().map(|class| mass(class).sqrt() / length).collect()
    }
}
