//! What the page says about this graph, as HTML.

use super::Study;
use crate::error::counted;
use crate::graph::Laplacian;
use crate::note::rounded;
use crate::option::{self, Mention, OptionName};
use crate::plot::svg::escaped;

const SIGNAL: OptionName = OptionName("signal");

/// An eigenvalue this close to 2 is 2 but for rounding.
const BIPARTITE_TOLERANCE: f64 = 1e-9;

impl Study<'_> {
    /// What the spectrum belongs to.
    pub(super) fn subject(&self) -> &'static str {
        if self.component_count == 1 { "the graph" } else { "the largest component" }
    }

    /// A paragraph on the graph's size, degrees and components, and on what the page leaves out.
    pub(super) fn about_graph(&self) -> String {
        let given = &self.scene.graph;
        let nodes = counted(given.node_count(), "node");
        let edges = counted(given.edge_count(), "edge");
        let mut sentences = vec![format!("The graph has {nodes} and {edges}.")];
        if given.is_directed() {
            sentences.push(format!(
                "They have a direction, which arrows show where there is room. The analysis ignores it, and so counts {}.",
                counted(self.graph.edge_count(), "edge")
            ));
        }
        sentences.extend(self.about_degrees());
        if self.component_count == 1 {
            sentences.push("It is connected: a path leads from any node to any other.".into());
        } else {
            sentences.push(format!(
                "It falls into {} components with no edge between them, and the largest has {} and {}.",
                self.component_count,
                counted(self.members.len(), "node"),
                counted(self.component.edge_count(), "edge")
            ));
        }
        if given.is_signed() {
            sentences.push(
                "Some weights are negative. Such an edge is red, and wants its ends to be opposite.".into(),
            );
        }
        if self.drawn.nodes.len() < given.node_count() || self.drawn.edge_count() < given.edge_count() {
            sentences.push(format!(
                "That is more than a page can hold, so its drawings, lists and search have an even sample of {} and {}.",
                counted(self.drawn.nodes.len(), "node"),
                counted(self.drawn.edge_count(), "edge")
            ));
        } else if let Some(surface) = &self.scene.surface {
            sentences.push(format!(
                "The drawings show the front of its surface, seen along {}.",
                surface.line_of_sight
            ));
        }
        paragraph(&sentences)
    }

    /// A sentence on the mean and the greatest number of neighbours, unless there are no edges.
    fn about_degrees(&self) -> Option<String> {
        let graph = &self.graph;
        let n = graph.node_count();
        // Among equals `max_by_key` takes the last, and the first node is wanted.
        let hub = (0..n).rev().max_by_key(|&i| graph.neighbors(i).len())?;
        let most = graph.neighbors(hub).len();
        if most == 0 {
            return None;
        }
        let mean = rounded(2.0 * graph.edge_count() as f64 / n as f64);
        Some(format!(
            "The mean number of neighbours is {mean}, and no node has more than the {most} of {}.",
            self.link_to(hub)
        ))
    }

    /// A paragraph on the Laplacian, and on what its lowest and highest eigenvalues say.
    pub(super) fn about_spectrum(&self) -> String {
        let eigenvalues = self.spectrum.eigenvalues();
        let kind = self.options.laplacian;
        // With negative weights, the eigenvalues no longer count components or show bipartiteness.
        let is_unsigned = !self.component.is_signed();

        let mut sentences = vec![format!("This page uses the {kind} Laplacian, L = {}.", self.formula())];
        if self.component_count > 1 {
            sentences.push(format!(
                "Each of the {} components has a spectrum of its own. The charts, and the numbers of the eigenvectors, are \
                 those of the largest, which has {}.",
                self.component_count,
                counted(self.members.len(), "eigenvalue")
            ));
        }
        if is_unsigned && eigenvalues.len() > 1 {
            sentences.push(format!(
                "Eigenvalue 0 is 0, and eigenvalue 1 is {}: the algebraic connectivity, which is small if there is a narrow cut.",
                self.eigenvalue_text(1)
            ));
        }
        if !self.has_whole_spectrum() {
            sentences.push(
                "With so many, only the lowest are computed. The second chart estimates how all are spread."
                    .into(),
            );
        } else if let [_, .., highest] = *eigenvalues {
            sentences.push(format!("The highest is {}.", rounded(highest)));
            let ends_at_two = kind != Laplacian::Combinatorial && self.graph.areas().is_none();
            if is_unsigned && ends_at_two && highest > 2.0 - BIPARTITE_TOLERANCE {
                sentences.push(format!(
                    "Reaching 2 means that {} is bipartite: every edge runs between two sides.",
                    self.subject()
                ));
            }
        }
        paragraph(&sentences)
    }

    fn formula(&self) -> String {
        let is_mesh = self.graph.areas().is_some();
        let mass = if is_mesh { "M" } else { "D" };
        let formula = match self.options.laplacian {
            Laplacian::Combinatorial => "D − A".into(),
            Laplacian::Normalized => format!("{mass}<sup>−½</sup>(D − A){mass}<sup>−½</sup>"),
            Laplacian::RandomWalk => format!("{mass}<sup>−1</sup>(D − A)"),
        };
        let areas = if is_mesh && self.options.laplacian != Laplacian::Combinatorial {
            ", with the vertices' areas M"
        } else {
            ""
        };
        format!(r#"<span class="number">{formula}</span>, for the weights A and the degrees D{areas}"#)
    }

    /// What the Laplacian's null vector follows, if it is not a constant.
    fn null_vector(&self) -> Option<&'static str> {
        let mass = if self.graph.areas().is_some() {
            "the root of each vertex's area"
        } else {
            "the root of each node's degree"
        };
        (self.options.laplacian == Laplacian::Normalized).then_some(mass)
    }

    /// A paragraph that explains eigenvector 0.
    pub(super) fn about_eigenvectors(&self) -> String {
        let first = if self.component.is_signed() {
            "Negative edges leave no signal smooth everywhere, so already eigenvector 0 varies, and tends to change sign across them.".into()
        } else if let Some(shape) = self.null_vector() {
            format!(
                "Eigenvector 0 follows {shape}. That is what this Laplacian has in place of a constant, and it shows no groups."
            )
        } else {
            "Eigenvector 0 is the same on every node: it stands for a signal's mean, and shows no groups."
                .into()
        };
        let mut sentences = vec![first];
        if self.component_count > 1 {
            sentences
                .push("The drawings are of the largest component. Nodes of the others are hollow.".into());
        }
        paragraph(&sentences)
    }

    /// A paragraph that says which signal is filtered, and what becomes of it.
    pub(super) fn about_signal(&self) -> String {
        let mut sentences = match &self.options.signal {
            Some((name, _values)) => vec![format!("The signal is <b>{}</b>.", escaped(name))],
            None => vec![
                "The signal is made up: a slow wave across the picture, plus noise.".into(),
                // The page is a finished file that no front end rewords, so the option gets its default spelling here.
                option::spelled(&format!("Give <code>{SIGNAL}</code> to see your own."), Mention::to_string),
            ],
        };
        if let Some(shape) = self.null_vector() {
            sentences.push(format!(
                "Under the normalized Laplacian it tends to a multiple of {shape}, and not to its mean."
            ));
        }
        paragraph(&sentences)
    }
}

pub(super) fn paragraph(sentences: &[String]) -> String {
    format!("<p>{}</p>", sentences.join(" "))
}
