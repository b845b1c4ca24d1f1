//! Paints a mesh's triangles from the back to the front, each blending the colours of its corners.

use super::image::{Image, channels};
use super::{Dots, Mark};
use crate::plot::scene::Surface;

/// A pixel this far outside a triangle, as a share of its height, still counts as inside, so that no seam shows.
const OVERLAP: f32 = 1e-3;

pub(super) fn paint(image: &mut Image, surface: &Surface, dots: &Dots, marks: &[Mark]) {
    for (triangle, brightness) in surface.triangles.iter().zip(&surface.brightness) {
        let [a, b, c] = triangle.map(|node| image.locate(dots.centres[node]));
        let colours = triangle.map(|node| channels(marks[node].colour));
        let low = [0, 1].map(|axis| a[axis].min(b[axis]).min(c[axis]));
        let high = [0, 1].map(|axis| a[axis].max(b[axis]).max(c[axis]));
        let whole = signed_area([a, b, c]);
        for (index, pixel) in image.pixels_between(low, high) {
            let barycentric =
                [[pixel, b, c], [a, pixel, c], [a, b, pixel]].map(|part| signed_area(part) / whole);
            if barycentric.iter().all(|share| (-OVERLAP..=1.0 + OVERLAP).contains(share)) {
                let blend = |channel: usize| {
                    (0..3).map(|corner| barycentric[corner] * colours[corner][channel]).sum::<f32>()
                };
                image.paint(index, [0, 1, 2].map(|channel| brightness * blend(channel)), 1.0);
            }
        }
    }
}

fn signed_area([a, b, c]: [[f32; 2]; 3]) -> f32 {
    ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
}
