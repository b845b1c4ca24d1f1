//! Makes room in the dense parts of a drawing, and keeps each node among the same neighbours.
//!
//! The nodes flow with the velocity v(x) = (1/n) Σ (x − xⱼ)/‖x − xⱼ‖². Its divergence is 2π times their density, so in
//! the time t the area around every node grows by the same 2πt/n, and empty space does not grow at all.

use super::repulsion::{Kernel, repulsion};
use super::{Vector, moved, scaled, squared_length};

/// At 1 the flow would add as much area as an even drawing has. Few nodes need more, to have room for their names.
const TIME: f32 = 0.6;
const TIME_IF_FEW: f32 = 1.0;
const FEW_NODES: usize = 200;
const STEPS: u8 = 30;
/// Beyond this radius, distances from the centre are compressed, so that a few far nodes do not set the picture's size.
const RIM: f32 = 1.6;
/// The most that they can then lie beyond it.
const WIDTH_OF_RIM: f32 = 0.6;

/// Spreads `places` whose centre is the origin, and whose root mean square radius is 1.
pub(super) fn spread(places: &mut [Vector]) {
    places.iter_mut().for_each(compress_outlier);
    let n = places.len();
    let masses = vec![1.0 / n as f32; n];
    let duration = if n <= FEW_NODES { TIME_IF_FEW } else { TIME };
    // The flow is fastest at first, so the steps begin short.
    let time_at = |step: u8| duration * (f32::from(step) / f32::from(STEPS)).powi(3);
    for step in 0..STEPS {
        let interval = time_at(step + 1) - time_at(step);
        // With this softening, one neighbour moves a node by less than the room that the step makes.
        let kernel = Kernel { squared_softening: interval / n as f32, near_boost: 0.0, squared_range: 1.0 };
        let velocities = repulsion(places, &masses, kernel);
        for (place, velocity) in places.iter_mut().zip(velocities) {
            *place = moved(*place, interval, velocity.force);
        }
    }
}

fn compress_outlier(place: &mut Vector) {
    let radius = squared_length(*place).sqrt();
    if radius > RIM {
        let beyond = radius - RIM;
        let compressed = RIM + beyond * WIDTH_OF_RIM / (beyond + WIDTH_OF_RIM);
        *place = scaled(compressed / radius, *place);
    }
}
