//! The gated layer of Bresson and Laurent, as Dwivedi et al. (2023) have it. It is no filter g(L): each edge
//! j → i has a gate for each channel, which weighs what passes along it.
//!
//! êᵢⱼ = eᵢⱼC + xⱼD + xᵢE, and yᵢ = xᵢA + Σⱼ σ(êᵢⱼ) ⊙ xⱼB / (Σⱼ σ(êᵢⱼ) + ε). The edges' state e starts
//! from their weights, and each layer adds ReLU(norm(ê)) to it.

use super::{Domain, Layer, Linear, Normalizer, Parameters, Real, Shape, Slot, Tape, Var};
use crate::nn::config::Norm;

/// The ε above, which keeps a node without edges from dividing by 0. Any value far below a gate's would do.
const EPSILON: f64 = 1e-6;
/// A rough count of the values and gradients that the layer has for each node, and again for each arc.
const BLOCKS: usize = 14;

pub(super) struct Gated {
    /// A.
    root: Linear,
    /// B.
    message: Linear,
    /// D.
    gate_from_source: Linear,
    /// E.
    gate_from_target: Linear,
    /// From an edge's weight to its first state. Only the first layer has one.
    edge_embedding: Option<Linear>,
    /// C.
    gate_from_edge: Linear,
    /// Normalises the change to the edges' state. The last layer has none, since no layer would read that state.
    edge_norm: Option<Normalizer>,
}

impl Gated {
    pub fn new(parameters: &mut Parameters, slot: Slot, norm: Norm) -> Self {
        let outputs = slot.shape.outputs;
        let is_first = slot.previous_outputs.is_none();
        let state_width = slot.previous_outputs.unwrap_or(outputs);
        Self {
            root: Linear::uniform(parameters, "A.", slot.shape),
            message: Linear::uniform(parameters, "B.", slot.shape),
            gate_from_source: Linear::uniform(parameters, "D.", slot.shape),
            gate_from_target: Linear::uniform(parameters, "E.", slot.shape),
            edge_embedding: is_first
                .then(|| Linear::uniform(parameters, "edge.", Shape { inputs: 1, outputs })),
            gate_from_edge: Linear::uniform(parameters, "C.", Shape { inputs: state_width, outputs }),
            edge_norm: (!slot.is_last).then(|| Normalizer::new(parameters, "edge_norm", norm, outputs)),
        }
    }

    /// e + ReLU(norm(ê)), for the next layer. Where the width changes, e is left out.
    fn next_edge_state<T: Real>(&self, tape: &mut Tape<'_, T>, e: Var, e_hat: Var) -> Option<Var> {
        let change = self.edge_norm.as_ref()?.apply(tape, e_hat);
        let change = tape.relu(change);
        Some(if tape.shape(e) == tape.shape(change) { tape.sum(e, change) } else { change })
    }
}

impl<T: Real> Layer<T> for Gated {
    fn forward<'a>(&'a self, tape: &mut Tape<'a, T>, domain: &'a Domain<T>, x: Var) -> Var {
        self.forward_with_edges(tape, domain, x, &mut None)
    }

    fn forward_with_edges<'a>(
        &'a self,
        tape: &mut Tape<'a, T>,
        domain: &'a Domain<T>,
        x: Var,
        edge_state: &mut Option<Var>,
    ) -> Var {
        let arcs = domain.arcs.as_ref().expect("a gated layer's domain has arcs");
        let weights = tape.constant(&arcs.weights);
        let e = match &self.edge_embedding {
            Some(embedding) => embedding.apply(tape, weights),
            None => edge_state.expect("the first layer embeds the edges"),
        };
        let xa = self.root.apply(tape, x);
        let xb = self.message.apply(tape, x);
        let xd = self.gate_from_source.apply(tape, x);
        let xe = self.gate_from_target.apply(tape, x);

        // êᵢⱼ = eᵢⱼC + xⱼD + xᵢE.
        let e_hat = self.gate_from_edge.apply(tape, e);
        let e_hat = tape.propagate_and_add(1.0, &arcs.gather_sources, xd, &[(1.0, e_hat)]);
        let e_hat = tape.propagate_and_add(1.0, &arcs.gather_targets, xe, &[(1.0, e_hat)]);
        *edge_state = self.next_edge_state(tape, e, e_hat);

        // yᵢ = xᵢA + Σⱼ σ(êᵢⱼ) ⊙ xⱼB / (Σⱼ σ(êᵢⱼ) + ε).
        let gates = tape.sigmoid(e_hat);
        let messages = tape.propagate(&arcs.gather_sources, xb);
        let gated = tape.hadamard(gates, messages);
        let message_sums = tape.propagate(&arcs.sum_at_targets, gated);
        let gate_sums = tape.propagate(&arcs.sum_at_targets, gates);
        let inverse_gate_sums = tape.reciprocal(gate_sums, EPSILON);
        let mean = tape.hadamard(message_sums, inverse_gate_sums);
        tape.sum(xa, mean)
    }

    fn hops(&self) -> Option<usize> {
        Some(1)
    }

    fn blocks_on_tape(&self, domain: &Domain<T>) -> usize {
        let arcs_per_node = domain.operator().matrix.values().len() / domain.nodes;
        BLOCKS * (1 + arcs_per_node)
    }
}
