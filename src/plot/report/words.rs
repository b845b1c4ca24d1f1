//! What the page says about this graph, as HTML.

use super::{MAX_NODES_FOR_WHOLE_SPECTRUM, Study};
use crate::error::counted;
use crate::graph::Laplacian;
use crate::note::rounded;
use crate::option::{self, Mention, OptionName};
use crate::plot::svg::{escaped, shortened};

const SIGNAL: OptionName = OptionName("signal");

/// The most letters of a user's name for a node or a signal that a sentence shows.
const MAX_NAME_LETTERS: usize = 80;
/// Below these shares of the Laplacian's norm, the algebraic connectivity is called small or moderate. Judgements.
const SMALL_CONNECTIVITY: f64 = 0.02;
const MODERATE_CONNECTIVITY: f64 = 0.25;
/// An eigenvalue this close to 2 is 2 but for rounding.
const BIPARTITE_TOLERANCE: f64 = 1e-9;

impl Study<'_> {
    /// A paragraph on the graph's size, degrees and components, and on what the page leaves out.
    pub(super) fn about_graph(&self) -> String {
        let graph = self.graph;
        let nodes = counted(graph.node_count(), "node");
        let edges = counted(graph.edge_count(), "edge");
        let mut sentences = vec![format!("The graph has {nodes} and {edges}.")];
        sentences.extend(self.about_degrees());
        if self.component_count == 1 {
            sentences.push("It is connected: a path leads from any node to any other.".into());
        } else {
            sentences.push(format!(
                "It falls into {} components with no edge between them, and the largest has {}.",
                self.component_count,
                counted(self.largest_component.len(), "node")
            ));
        }
        if graph.is_directed() {
            sentences.push("Its edges have a direction, which this page ignores.".into());
        }
        if graph.is_signed() {
            sentences.push("Some weights are negative: such an edge wants its ends to be opposite.".into());
        }
        if let Some(caption) = &self.scene.caption {
            sentences.push(format!("In the pictures, {caption}."));
        }
        paragraph(&sentences)
    }

    /// A sentence on the mean and the greatest number of neighbours, unless there are no edges.
    fn about_degrees(&self) -> Option<String> {
        let graph = self.graph.to_undirected();
        let n = graph.node_count();
        // Among equals `max_by_key` takes the last, and the first node is wanted.
        let hub = (0..n).rev().max_by_key(|&i| graph.neighbors(i).len())?;
        let most = graph.neighbors(hub).len();
        if most == 0 {
            return None;
        }
        let mean = rounded(2.0 * graph.edge_count() as f64 / n as f64);
        let name = in_bold(graph.nodes().name(hub));
        Some(format!("A node has {mean} neighbours on average, and {name} has the most, {most}."))
    }

    /// A paragraph on what the lowest and the highest eigenvalues say about the graph.
    pub(super) fn about_spectrum(&self) -> String {
        let eigenvalues = self.spectrum.eigenvalues();
        let kind = self.options.laplacian;
        // With negative weights, the eigenvalues no longer count components or show bipartiteness.
        let is_unsigned = !self.graph.is_signed();
        let is_connected = self.component_count == 1;
        let opening = if is_connected { "The" } else { "In the largest component, the" };

        let mut sentences = vec![format!("These are the eigenvalues of the {kind} Laplacian.")];
        if is_unsigned {
            let times = if is_connected { "once".into() } else { format!("{} times", self.component_count) };
            sentences.push(format!("The eigenvalue 0 comes once for each component, so {times}."));
            if let Some(&second) = eigenvalues.get(1) {
                sentences.push(format!("{opening} next is {}, the algebraic connectivity.", rounded(second)));
                sentences.push(verdict_on_connectivity(second / self.spectrum.norm).into());
            }
        }
        let has_whole_spectrum = eigenvalues.len() == self.largest_component.len();
        if has_whole_spectrum && let [_, .., highest] = *eigenvalues {
            sentences.push(format!("{opening} highest is {}.", rounded(highest)));
            let ends_at_two = kind != Laplacian::Combinatorial && self.graph.areas().is_none();
            if is_unsigned && ends_at_two && highest > 2.0 - BIPARTITE_TOLERANCE {
                sentences
                    .push("Reaching 2 means that it is bipartite: every edge runs between two sides.".into());
            }
        }
        if self.graph.node_count() > MAX_NODES_FOR_WHOLE_SPECTRUM {
            sentences.push(
                "The graph is large, so the first chart has its largest component's lowest eigenvalues, \
                 and the second an estimate of how all are spread."
                    .into(),
            );
        }
        paragraph(&sentences)
    }

    /// A paragraph that says which signal is filtered.
    pub(super) fn about_signal(&self) -> String {
        if let Some((name, _values)) = &self.options.signal {
            return paragraph(&[format!("The signal is {}.", in_bold(name))]);
        }
        // The page is a finished file that no front end rewords, so the option gets its default spelling here.
        let advice =
            option::spelled(&format!("Give <code>{SIGNAL}</code> to see your own."), Mention::to_string);
        paragraph(&["The signal is made up: a slow wave across the picture, plus noise.".into(), advice])
    }
}

/// What an algebraic connectivity of this share of the Laplacian's norm means.
fn verdict_on_connectivity(share: f64) -> &'static str {
    if share < SMALL_CONNECTIVITY {
        "That is small: the graph is long and thin, or some group hangs on few edges."
    } else if share < MODERATE_CONNECTIVITY {
        "That is moderate: there are groups, but they are well joined."
    } else {
        "That is large: any cut in two breaks many edges."
    }
}

fn paragraph(sentences: &[String]) -> String {
    format!("<p>{}</p>", sentences.join(" "))
}

/// A user's name for something, made safe for HTML.
fn in_bold(name: &str) -> String {
    format!("<b>{}</b>", escaped(&shortened(name, MAX_NAME_LETTERS)))
}
