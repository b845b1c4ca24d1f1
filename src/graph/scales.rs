//! How far apart in size a graph's weights are, and which nodes that puts at the mercy of rounding.
//!
//! A Gaussian affinity gives an outlier weights like 10⁻⁴⁰. Methods that are accurate in a norm then say nothing about it.
//! Everything here is cheap for a graph of ordinary weights, which takes none of the careful paths.

use super::components::find;
use super::{Components, Laplacian, LaplacianMatrix};
use crate::error::listed;
use crate::linalg::Scalar;
use crate::note::Note;
use crate::option::OptionName;

const SIGMA: OptionName = OptionName("sigma");

/// Weights are *graded* if the largest is over this many times the smallest. Below that, double precision has digits to
/// spare for everything that they magnify. A judgement.
const GRADED_SPREAD: f64 = 1e4;
/// A node is *faint* if its degree is below this share of the largest in its component. The random-walk Laplacian magnifies
/// errors there by the root of the ratio, which from here on could turn a filter's default tolerance into a visible error.
const FAINT_SHARE: f64 = 1e-5;
/// A group is *barely attached* if no edge that leaves it has this share of its own heaviest weight. An iteration that stops
/// at a residual of that size does not notice those edges.
const BARELY_ATTACHED_SHARE: f64 = 1e-9;

impl<T: Scalar> LaplacianMatrix<T> {
    /// The largest weight over the smallest, by size. It is 1 without edges.
    pub(crate) fn weight_spread(&self) -> f64 {
        if self.is_of_mesh() {
            // An edge between two right angles weighs next to nothing, but its triangles' other edges hold its ends together.
            return 1.0;
        }
        let loops = self.loops().iter().map(|weight| weight.abs());
        let sizes =
            self.edges().values().iter().map(|weight| weight.re().abs().max(weight.im().abs())).chain(loops);
        let extend = |(least, most): (f64, f64), size: f64| (least.min(size), most.max(size));
        let (least, most) = sizes.filter(|&size| size > 0.0).fold((f64::INFINITY, 0.0), extend);
        (most / least).max(1.0)
    }

    pub(crate) fn is_graded(&self) -> bool {
        self.weight_spread() > GRADED_SPREAD
    }

    /// The faint nodes of a random-walk Laplacian. The other Laplacians magnify nothing, and have none.
    pub(crate) fn faint_nodes(&self) -> Vec<usize> {
        if self.kind() != Laplacian::RandomWalk || !self.is_graded() {
            return Vec::new();
        }
        let mass = self.mass();
        let mut faint = Vec::new();
        for members in Components::new(self.edges(), self.nodes()).iter() {
            let nodes = || members.iter().map(|&i| i as usize);
            let largest = nodes().map(|i| mass[i]).fold(0.0, f64::max);
            faint.extend(nodes().filter(|&i| mass[i] < FAINT_SHARE * largest));
        }
        faint.sort_unstable();
        faint
    }

    /// The warning that double precision does not resolve `what` at these `nodes`, unless there are none.
    pub(crate) fn unresolved_warning(&self, what: &str, mut nodes: Vec<usize>) -> Option<Note> {
        nodes.sort_unstable();
        nodes.dedup();
        let names = listed(nodes.iter().map(|&i| self.nodes().name(i)));
        let orders = self.weight_spread().log10().min(f64::from(2 * f64::MAX_10_EXP));
        (!nodes.is_empty()).then(|| {
            Note::warning(format!(
                "double precision cannot resolve {what} at and around node {names}, since the weights span {orders:.0} \
                 orders of magnitude; raise the smallest weights, drop those edges, or join points with {}",
 SIGMA.set_to("local")
            ))
        })
    }

    /// Joins the nodes along their edges from the heaviest down. Where that joins two groups, of which the lighter is barely
    /// attached, it gives a node of that one. A single node has no weight of its own, and never counts.
    pub(crate) fn barely_attached(&self) -> Vec<usize> {
        if self.weight_spread() * BARELY_ATTACHED_SHARE < 1.0 {
            return Vec::new();
        }
        let mut edges: Vec<_> =
            self.edges().entries().filter(|&(i, j, _)| i < j).map(|(i, j, w)| (w.modulus(), i, j)).collect();
        edges.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Each group is a tree of parents, whose root holds the group's heaviest weight.
        let mut parents: Vec<u32> = (0..self.size() as u32).collect();
        let mut heaviest = vec![0.0; self.size()];
        let mut found = Vec::new();
        for (weight, i, j) in edges {
            let [a, b] = [i, j].map(|node| find(&mut parents, node as u32) as usize);
            if a == b {
                continue;
            }
            let (lighter, heavier) = if heaviest[a] < heaviest[b] { (a, b) } else { (b, a) };
            if weight < BARELY_ATTACHED_SHARE * heaviest[lighter] {
                found.push(if lighter == a { i } else { j });
            }
            parents[lighter] = heavier as u32;
            heaviest[heavier] = weight.max(heaviest[heavier]);
        }
        found
    }
}
