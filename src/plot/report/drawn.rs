//! The nodes and edges that the page holds: all of them, or an even sample of more than a browser can take.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::graph::Graph;
use crate::plot::Scene;
use crate::plot::scene::is_sampled;

/// At these limits a page has about 100 MB.
const MAX_NODES: usize = 250_000;
const MAX_EDGES: usize = 2_000_000;

pub(super) struct Drawn {
    /// The graph's nodes that are on the page, in ascending order.
    pub nodes: Vec<usize>,
    /// Each node's index among those.
    index_of: Vec<Option<u32>>,
    /// The positive and the negative edges, by the indices of their ends.
    edges: [Vec<[u32; 2]>; 2],
}

/// Numbers as the script reads them: their little-endian bytes, in base 64.
pub(super) fn packed<const N: usize>(numbers: impl Iterator<Item = [u8; N]>) -> String {
    STANDARD.encode(numbers.collect::<Vec<_>>().as_flattened())
}

impl Drawn {
    pub fn of(scene: &Scene) -> Self {
        let n = scene.places.len();
        let nodes: Vec<usize> = (0..n).filter(|&node| is_sampled(node, n, MAX_NODES)).collect();
        let mut index_of = vec![None; n];
        for (index, &node) in (0..).zip(&nodes) {
            index_of[node] = Some(index);
        }
        let between_those =
            || scene.edges().filter_map(|(i, j, weight)| Some(([index_of[i]?, index_of[j]?], weight)));
        let count = between_those().count();
        let mut edges = [Vec::new(), Vec::new()];
        for (_, (ends, weight)) in
            between_those().enumerate().filter(|&(edge, _)| is_sampled(edge, count, MAX_EDGES))
        {
            edges[usize::from(weight < 0.0)].push(ends);
        }
        Self { nodes, index_of, edges }
    }

    /// Where a node of the graph is among those on the page, if it is there.
    pub fn index(&self, node: usize) -> Option<u32> {
        self.index_of[node]
    }

    pub fn edge_count(&self) -> usize {
        self.edges.iter().map(Vec::len).sum()
    }

    /// All that the script needs to draw the graph. The `members` are the nodes of its largest component.
    pub fn to_json(&self, scene: &Scene, undirected: &Graph, members: &[usize]) -> Value {
        let floats =
            |values: &[f64]| packed(self.nodes.iter().map(|&node| (values[node] as f32).to_le_bytes()));
        let indices = |indices: &[u32]| packed(indices.iter().map(|index| index.to_le_bytes()));
        let [xs, ys] = [0, 1].map(|axis| Vec::from_iter(scene.places.iter().map(|place| place[axis])));
        let range = |along: &[f64]| {
            let values = members.iter().map(|&node| along[node]);
            [values.clone().fold(1.0, f64::min), values.fold(0.0, f64::max)]
        };
        let degrees = scene.degrees();
        let own_name = |node: usize| scene.graph.nodes().name(node);
        let has_other_names = self.nodes.iter().any(|&node| scene.name(node) != own_name(node));
        // A sample of a mesh has hardly a whole triangle, and is drawn as dots.
        let surface = scene.surface.as_ref().filter(|_| self.nodes.len() == scene.places.len()).map(|surface| {
            json!({
                "triangles": packed(surface.triangles.as_flattened().iter().map(|&node| (node as u32).to_le_bytes())),
                "brightness": packed(surface.brightness.iter().map(|brightness| brightness.to_le_bytes())),
            })
        });
        json!({
            "names": Vec::from_iter(self.nodes.iter().map(|&node| scene.name(node))),
            "ids": has_other_names.then(|| Vec::from_iter(self.nodes.iter().map(|&node| own_name(node)))),
            "xs": floats(&xs),
            "ys": floats(&ys),
            "sizes": floats(&scene.sizes()),
            "degrees": floats(&degrees),
            "neighbours": packed(self.nodes.iter().map(|&node| (undirected.neighbors(node).len() as u32).to_le_bytes())),
            "whole": [[0.0, scene.width], [0.0, scene.height]],
            "component": [range(&xs), range(&ys)],
            "positive": indices(self.edges[0].as_flattened()),
            "negative": indices(self.edges[1].as_flattened()),
            "directed": scene.graph.is_directed(),
            "surface": surface,
        })
    }
}
