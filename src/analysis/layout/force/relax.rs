//! Moves nodes down the energy Σ wᵢⱼ dᵢⱼ − c Σ mᵢmⱼ log dᵢⱼ + ½ g Σ mᵢ‖xᵢ‖², for the distances dᵢⱼ = ‖xᵢ − xⱼ‖.
//!
//! The first two terms are Noack's LinLog model (2007), whose minima set the communities of high modularity apart. The
//! third is gravity, which keeps loose groups in the picture. The drawing is held at a root mean square radius of 1, and
//! c is set at each step so that it neither grows nor shrinks.

use rayon::prelude::*;

use super::repulsion::{Kernel, repulsion};
use super::{Vector, between, moved, scaled, squared_length};
use crate::analysis::network::Network;

/// The work of a step is about the nodes plus the edges over this. All steps of a level take about `WORK`, within the
/// two limits.
const EDGES_PER_NODE_OF_WORK: usize = 8;
const WORK: usize = 5_000_000;
const MIN_STEPS: usize = 40;
const MAX_STEPS: usize = 200;
/// The share of its last move that a node makes again, and the share of the way to its balance that it goes besides.
const MOMENTUM: f32 = 0.85;
const STEP_SIZE: f32 = 0.7;
/// The longest move, so that two nodes which come very close are not shot out of the picture.
const MAX_MOVE: f32 = 0.2;
/// How strongly gravity draws the picture together, as a share of what the edges do.
const GRAVITY: f32 = 0.3;
/// Near nodes repel this much harder besides, or else a community would shrink to a dot. Near is within about the root
/// of `SQUARED_RANGE`, or `RANGE_IN_SPACINGS` if there are few nodes.
const NEAR_BOOST: f32 = 5.0;
const SQUARED_RANGE: f32 = 0.005;
const RANGE_IN_SPACINGS: f32 = 2.0;
/// Within this share of the spacing, repulsion fades and does not grow without bound.
const SOFTENING_IN_SPACINGS: f32 = 0.22;
/// The fewest nodes that are worth handing to another thread.
const MIN_NODES_PER_TASK: usize = 512;

/// What its edges do to one node.
#[derive(Default)]
struct Attraction {
    force: Vector,
    /// A bound on how fast the force changes when the node moves.
    stiffness: f32,
    /// The sum of each edge's force times its length.
    virial: f32,
}

/// Moves the `places` of the `network`'s nodes towards a balance of the forces.
pub(super) fn relax(network: &Network, places: &mut [Vector]) {
    let n = places.len();
    let masses: Vec<f32> = network.volumes.iter().map(|&mass| mass as f32).collect();
    // The square of the usual distance between near nodes.
    let squared_spacing = 1.0 / n as f32;
    let kernel = Kernel {
        squared_softening: SOFTENING_IN_SPACINGS.powi(2) * squared_spacing,
        near_boost: NEAR_BOOST,
        squared_range: SQUARED_RANGE + RANGE_IN_SPACINGS.powi(2) * squared_spacing,
    };
    let mut moves = vec![[0.0; 2]; n];
    for _ in 0..step_count(network) {
        standardize(places, &masses);
        let pushes = repulsion(places, &masses, kernel);
        let pull_on = |i: usize| attraction(network, places, i, squared_spacing);
        let pulls: Vec<Attraction> =
            (0..n).into_par_iter().with_min_len(MIN_NODES_PER_TASK).map(pull_on).collect();

        // The size is at rest when the virials, the sums of force times distance, cancel. Each pair is in them twice.
        let inward = pulls.iter().map(|pull| f64::from(pull.virial)).sum::<f64>() as f32 / 2.0;
        let outward =
            pushes.iter().zip(&masses).map(|(push, mass)| f64::from(mass * push.virial)).sum::<f64>() as f32
                / 2.0;
        let gravity = GRAVITY * inward;
        let strength = (inward + gravity) / outward;

        // Fᵢ = Σⱼ wᵢⱼ(xⱼ − xᵢ)/dᵢⱼ + mᵢ(c·pushᵢ − g·xᵢ), and the move is momentum plus Fᵢ over its stiffness.
        for i in 0..n {
            let stiffness = pulls[i].stiffness + gravity * masses[i];
            let field = moved(scaled(strength, pushes[i].force), -gravity, places[i]);
            let force = moved(pulls[i].force, masses[i], field);
            let step = moved(scaled(MOMENTUM, moves[i]), STEP_SIZE / stiffness, force);
            let brake = (MAX_MOVE / squared_length(step).sqrt()).min(1.0);
            moves[i] = scaled(brake, step);
            places[i] = moved(places[i], brake, step);
        }
    }
    standardize(places, &masses);
}

fn step_count(network: &Network) -> usize {
    /// A handful of nodes settles sooner, and a graph may have very many such components.
    const STEPS_PER_NODE: usize = 4;

    let n = network.node_count();
    let affordable = WORK / (n + network.edge_count() / EDGES_PER_NODE_OF_WORK);
    affordable.clamp(MIN_STEPS, MAX_STEPS).min(MIN_STEPS + STEPS_PER_NODE * n)
}

/// An edge pulls equally hard at any length, but for one shorter than the spacing, which is a spring.
fn attraction(network: &Network, places: &[Vector], i: usize, squared_spacing: f32) -> Attraction {
    let mut sum = Attraction::default();
    for (j, pull) in network.edges.row(i) {
        let way = between(places[i], places[j]);
        let stiffness = pull as f32 / (squared_length(way) + squared_spacing).sqrt();
        sum.force = moved(sum.force, stiffness, way);
        sum.stiffness += stiffness;
        sum.virial += stiffness * squared_length(way);
    }
    sum
}

/// Moves the centre of mass to the origin, and scales the root mean square radius to 1.
fn standardize(places: &mut [Vector], masses: &[f32]) {
    let mean = |value: &dyn Fn(Vector) -> f32| {
        places.iter().zip(masses).map(|(&place, mass)| f64::from(mass * value(place))).sum::<f64>() as f32
    };
    let centre = [0, 1].map(|axis| mean(&|place| place[axis]));
    let radius = mean(&|place| squared_length(between(centre, place))).sqrt().max(f32::MIN_POSITIVE);
    for place in places {
        *place = scaled(1.0 / radius, between(centre, *place));
    }
}
