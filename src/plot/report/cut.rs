//! The Fiedler cut: a connected graph in two, by the sign of its lowest eigenvector outside the null space.

use faer::ColRef;

use super::Study;
use super::words::paragraph;
use crate::error::counted;
use crate::fourier::Spectrum;
use crate::graph::{Graph, Laplacian};
use crate::note::rounded;

/// An entry below this share of its vector's largest has no sign to speak of.
const NEGLIGIBLE_SHARE: f64 = 1e-9;
/// Eigenvalues that differ by less than this share count as one that is repeated.
const REPEATED_WITHIN: f64 = 1e-6;
/// A cut is a bottleneck below the first conductance. From the second on, about as much leaves the smaller side as a
/// random half of a graph would lose. Both are judgements, as is the share of the nodes that makes a side small.
const BOTTLENECK: f64 = 0.15;
const NO_GROUP: f64 = 0.4;
const SMALL_SIDE: f64 = 0.05;
/// Another threshold is mentioned if it gives less than this share of the conductance.
const MUCH_NARROWER: f64 = 0.5;

pub(super) struct Cut {
    /// The index of its eigenvector.
    pub index: usize,
    /// Whether each node is on the smaller side.
    pub is_on_smaller_side: Vec<bool>,
    /// Whether other eigenvectors have the same eigenvalue.
    is_one_of_many: bool,
    /// The nodes at which the eigenvector is 0.
    zeros: usize,
}

/// Each entry's sign, as −1, 0 or 1.
pub(super) fn signs(vector: ColRef<'_, f64>) -> Vec<i8> {
    let negligible = NEGLIGIBLE_SHARE * vector.norm_max();
    vector.iter().map(|&entry| i8::from(entry > negligible) - i8::from(entry < -negligible)).collect()
}

impl Cut {
    /// Nodes whose entry is 0 go with the larger side. There is no cut if all entries have one sign.
    pub fn of(component: &Graph, spectrum: &Spectrum) -> Option<Self> {
        // With negative weights, already the lowest eigenvector changes sign.
        let index = usize::from(!component.is_signed());
        let eigenvalues = spectrum.eigenvalues();
        let eigenvalue = *eigenvalues.get(index)?;
        let signs = signs(spectrum.eigenvectors().col(index));
        let count = |sign: i8| signs.iter().filter(|&&other| other == sign).count();
        let rarer = if count(1) <= count(-1) { 1 } else { -1 };
        let is_one_of_many =
            eigenvalues.get(index + 1).is_some_and(|next| next - eigenvalue < REPEATED_WITHIN * next);
        let is_on_smaller_side = signs.iter().map(|&sign| sign == rarer).collect();
        (count(rarer) > 0).then_some(Self { index, is_on_smaller_side, is_one_of_many, zeros: count(0) })
    }

    /// The nodes on the larger side and on the smaller.
    pub fn sizes(&self) -> [usize; 2] {
        [false, true].map(|side| self.is_on_smaller_side.iter().filter(|&&other| other == side).count())
    }

    fn separates(&self, i: usize, j: usize) -> bool {
        self.is_on_smaller_side[i] != self.is_on_smaller_side[j]
    }

    /// The weight that crosses the cut, over the lesser of the two sides' volumes.
    fn conductance(&self, graph: &Graph) -> f64 {
        let crossing: f64 =
            graph.edges().filter(|&(i, j, _)| self.separates(i, j)).map(|(_, _, weight)| weight).sum();
        let mut volumes = [0.0; 2];
        for (degree, &side) in graph.degrees().into_iter().zip(&self.is_on_smaller_side) {
            volumes[usize::from(side)] += degree;
        }
        crossing / volumes[0].min(volumes[1])
    }
}

impl Study<'_> {
    /// A paragraph on the cut that was found.
    pub(super) fn about_cut(&self) -> String {
        let Some(cut) = &self.cut else {
            let reason = if self.members.len() == 1 {
                "No edge joins two nodes"
            } else {
                "The eigenvector has one sign everywhere"
            };
            return paragraph(&[format!("{reason}, so there is nothing to cut.")]);
        };
        let component = &self.component;
        let [larger, smaller] = cut.sizes();
        let broken = component.edges().filter(|&(i, j, _)| cut.separates(i, j)).count();
        let mut sentences = vec![format!(
            "The sign of eigenvector {} cuts {} into sides of {larger} and {}, and the cut breaks {broken} of its {}.",
            cut.index,
            self.subject(),
            counted(smaller, "node"),
            counted(component.edge_count(), "edge")
        )];
        if cut.zeros > 0 {
            sentences
                .push(format!("It is 0 at {}, which the larger side takes.", counted(cut.zeros, "node")));
        }
        if component.is_signed() {
            let edges = || component.edges().filter(|&(i, j, _)| i != j);
            let at_odds = edges().filter(|&(i, j, weight)| cut.separates(i, j) == (weight > 0.0)).count();
            let negative = edges().filter(|&(_, _, weight)| weight < 0.0).count();
            sentences.push(format!(
                "In two perfect camps, all negative edges and no others would cross. The edges that break this rule number \
                 {at_odds}, and with all nodes in one camp they would be {negative}."
            ));
            if at_odds >= negative {
                sentences.push("So the cut finds no camps.".into());
            }
        } else {
            let plain = component.without_surface();
            let conductance = cut.conductance(&plain);
            sentences.push(format!(
                "Its conductance is {}: the weight that crosses, over the smaller of the two sides' sums of degrees.",
                rounded(conductance)
            ));
            sentences.push(verdict(conductance, smaller, larger).into());
            // The threshold goes on the random-walk Laplacian's eigenvector, as in Cheeger's inequality.
            let divisor =
                |mass: f64| if self.options.laplacian == Laplacian::Normalized { mass.sqrt() } else { 1.0 };
            let entries = self.spectrum.eigenvectors().col(cut.index).iter().zip(self.laplacian.mass());
            let (narrowest, nodes) =
                sweep(&plain, &Vec::from_iter(entries.map(|(entry, &mass)| entry / divisor(mass))));
            if narrowest < MUCH_NARROWER * conductance {
                sentences.push(format!(
                    "Cutting the same eigenvector at another value than 0 takes off {}, with a conductance of only {}.",
                    counted(nodes, "node"),
                    rounded(narrowest)
                ));
            }
        }
        if cut.is_one_of_many {
            sentences.push(
                "The eigenvalue is repeated, so other eigenvectors would cut elsewhere with as much right."
                    .into(),
            );
        }
        paragraph(&sentences)
    }
}

/// The least conductance of a cut at any threshold on a `vector`, and the nodes on its smaller side.
fn sweep(graph: &Graph, vector: &[f64]) -> (f64, usize) {
    let n = graph.node_count();
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&a, &b| vector[a].total_cmp(&vector[b]));
    let degrees = graph.degrees();
    let total_volume: f64 = degrees.iter().sum();
    let mut is_below = vec![false; n];
    let (mut crossing, mut volume) = (0.0, 0.0);
    let mut narrowest = (f64::INFINITY, 0);
    for (count, &node) in (1..n).zip(&order) {
        is_below[node] = true;
        volume += degrees[node];
        crossing += graph
            .neighbors(node)
            .map(|(other, weight)| if is_below[other] { -weight } else { weight })
            .sum::<f64>();
        let conductance = crossing / f64::min(volume, total_volume - volume);
        // A running sum cannot tell a crossing far below the total from rounding.
        let is_resolved = crossing > NEGLIGIBLE_SHARE * total_volume;
        if is_resolved && vector[order[count]] > vector[node] && conductance < narrowest.0 {
            narrowest = (conductance, count.min(n - count));
        }
    }
    narrowest
}

/// What a cut of this `conductance` says, between sides of so many nodes.
fn verdict(conductance: f64, smaller: usize, larger: usize) -> &'static str {
    let is_lopsided = (smaller as f64) < SMALL_SIDE * (smaller + larger) as f64;
    if smaller == 1 {
        "The cut takes off a single node, and so shows no groups."
    } else if conductance >= NO_GROUP {
        "That is so much that the sides are no groups of their own."
    } else if is_lopsided {
        "The cut takes off only a small part. The clusters above say more about the rest."
    } else if conductance < BOTTLENECK {
        "That is a bottleneck: the two sides are only weakly joined."
    } else {
        "The sides are groups, but for their size they are not sharply parted."
    }
}
