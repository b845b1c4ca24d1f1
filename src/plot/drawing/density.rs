//! Paints every edge and node of a large graph. Each pixel counts what passes over it, so nothing hides anything else.

use rayon::prelude::*;

use super::image::{Channels, Image, channels};
use super::{Dots, Mark};
use crate::plot::Scene;

/// The colour of the positive and of the negative edges, and their opacity where they are densest.
const POSITIVE: (Channels, f32) = ([105.0, 105.0, 110.0], 0.6);
const NEGATIVE: (Channels, f32) = ([215.0, 25.0, 28.0], 0.7);
/// This share of the pixels with edges count as densest. Below them, opacity follows the logarithm of the count.
const DENSEST_SHARE: f64 = 0.02;
/// A line's ink in one pixel, as a whole number, so that sums do not depend on their order.
const FULL_INK: f32 = 16.0;
/// The most tables of ink that are filled at once, since each is as large as the image.
const MAX_TABLES: usize = 4;
/// Where dots overlap, one of full emphasis counts for this many others.
const WEIGHT_OF_EMPHASIS: f32 = 30.0;
/// The opacity of a single dot. A second one in its place covers as much of the rest.
const DOT_OPACITY: f32 = 0.92;

pub(super) fn paint_edges(image: &mut Image, scene: &Scene, dots: &Dots) {
    let ends: Vec<[f32; 2]> = dots.centres.iter().map(|&centre| image.locate(centre)).collect();
    let (negative, positive): (Vec<_>, Vec<_>) = scene.edges().partition(|&(_, _, weight)| weight < 0.0);
    let mut full_scale = None;
    for (edges, (colour, max_opacity)) in [(positive, POSITIVE), (negative, NEGATIVE)] {
        let Some(ink) = ink_of(&edges, &ends, image) else { continue };
        // Both signs are on one scale.
        let full_scale = *full_scale.get_or_insert_with(|| densest(&ink));
        for (index, &amount) in ink.iter().enumerate().filter(|&(_, &amount)| amount > 0) {
            let share = (amount as f32 / FULL_INK).ln_1p() / (full_scale / FULL_INK).ln_1p();
            image.paint(index, colour, max_opacity * share.min(1.0));
        }
    }
}

/// How much of the `edges` lies on each pixel, if there are any.
fn ink_of(edges: &[(usize, usize, f64)], ends: &[[f32; 2]], image: &Image) -> Option<Vec<u32>> {
    let tables = rayon::current_num_threads().min(MAX_TABLES);
    let of_part = |part: &[(usize, usize, f64)]| {
        let mut ink = vec![0; image.width * image.height];
        part.iter().for_each(|&(i, j, _)| add_line(&mut ink, image.width, ends[i], ends[j]));
        ink
    };
    edges.par_chunks(edges.len().div_ceil(tables).max(1)).map(of_part).reduce_with(|mut sum, ink| {
        sum.iter_mut().zip(ink).for_each(|(sum, amount)| *sum = sum.saturating_add(amount));
        sum
    })
}

/// Wu's line: a step of one pixel along the longer axis shares its ink between the two nearest pixels across.
fn add_line(ink: &mut [u32], width: usize, from: [f32; 2], to: [f32; 2]) {
    let along = usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs());
    let across = 1 - along;
    let (from, to) = if from[along] <= to[along] { (from, to) } else { (to, from) };
    let slope = (to[across] - from[across]) / (to[along] - from[along]).max(f32::MIN_POSITIVE);
    let strides = [1, width];
    for step in from[along].ceil() as usize..=to[along] as usize {
        let offset = from[across] + slope * (step as f32 - from[along]);
        let whole = offset as u32;
        let in_second = (FULL_INK * (offset - whole as f32)) as u32;
        let first = step * strides[along] + whole as usize * strides[across];
        for (index, amount) in [(first, FULL_INK as u32 - in_second), (first + strides[across], in_second)] {
            if let Some(pixel) = ink.get_mut(index) {
                *pixel = pixel.saturating_add(amount);
            }
        }
    }
}

/// The ink from which a pixel counts as densest.
fn densest(ink: &[u32]) -> f32 {
    let mut amounts: Vec<u32> =
        ink.iter().copied().filter(|&amount| amount > 0).chain([FULL_INK as u32]).collect();
    let rank = ((1.0 - DENSEST_SHARE) * (amounts.len() - 1) as f64) as usize;
    (*amounts.select_nth_unstable(rank).1 as f32).max(FULL_INK)
}

/// What the dots on one pixel add up to.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// How many there are. One that covers a part of the pixel counts by that part.
    count: f32,
    weight: f32,
    weighted_colour: Channels,
}

/// Gives each pixel the mean colour of the dots on it, and more opacity the more they are.
pub(super) fn paint_nodes(image: &mut Image, dots: &Dots, marks: &[Mark]) {
    let mut sums = vec![Sum::default(); image.width * image.height];
    for ((&centre, radius), mark) in dots.centres.iter().zip(&dots.radii).zip(marks) {
        let [x, y] = image.locate(centre);
        // Coverage falls from 1 to 0 over the pixel that the rim passes through.
        let reach = (radius * image.resolution) as f32 + 0.5;
        let weight = 1.0 + WEIGHT_OF_EMPHASIS * mark.emphasis.powi(2);
        let colour = channels(mark.colour);
        for (index, [u, v]) in image.pixels_between([x - reach, y - reach], [x + reach, y + reach]) {
            let coverage = (reach - ((u - x).powi(2) + (v - y).powi(2)).sqrt()).clamp(0.0, 1.0);
            let sum = &mut sums[index];
            sum.count += coverage;
            sum.weight += coverage * weight;
            sum.weighted_colour = [0, 1, 2].map(|c| sum.weighted_colour[c] + coverage * weight * colour[c]);
        }
    }
    for (index, sum) in sums.iter().enumerate() {
        let opacity = 1.0 - (1.0 - DOT_OPACITY).powf(sum.count);
        if opacity > 0.0 {
            image.paint(index, sum.weighted_colour.map(|channel| channel / sum.weight), opacity);
        }
    }
}
