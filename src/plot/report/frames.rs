//! The signals that the page's sliders step through. A frame is one signal, as a byte for each node that is drawn.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use faer::{Col, Mat};
use serde_json::{Value, json};

use super::Study;
use crate::error::Result;
use crate::filter::{FilterOptions, Response};
use crate::graph::{Graph, Laplacian};
use crate::hash;
use crate::note::rounded;
use crate::plot::colour_scale::ColourScale;

/// A node's byte is a level of the palette up to this one, or else `HOLLOW`. `report.js` relies on both.
pub(super) const MAX_LEVEL: u8 = 254;
/// The byte of a node without a value.
const HOLLOW: u8 = 255;

/// As many eigenvectors are shown as take about this many bytes, within the next two limits. The page stays light.
const EIGENVECTOR_BYTES: usize = 600_000;
const MIN_EIGENVECTORS: usize = 24;
const MAX_EIGENVECTORS: usize = 120;
/// The lowest eigenvectors say the most about a graph, so none of this many is skipped.
const CONSECUTIVE_EIGENVECTORS: usize = 16;
/// The product of two entries of a unit vector that are both about 1e-10, where signs may be rounding errors.
const NEGLIGIBLE_PRODUCT: f64 = 1e-20;

/// The times of diffusion, for a Laplacian that is scaled to the bound 2.
const DIFFUSION_TIMES: [f64; 10] = [0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
/// The tolerance of the filters, well below one level of the palette.
const FILTER_TOLERANCE: f64 = 1e-4;
/// The highest degree of polynomial whose impulse response is shown.
const MAX_IMPULSE_DEGREE: usize = 3;
/// An impulse response is drawn to this power, which keeps its faint rim visible.
const IMPULSE_GAMMA: f64 = 0.25;

impl Study<'_> {
    /// The frame of a signal with a value, or NaN, for each node of the graph.
    fn frame(&self, caption: String, scale: ColourScale, values: &[f64]) -> Value {
        let level = |value: f64| {
            if value.is_nan() { HOLLOW } else { (f64::from(MAX_LEVEL) * scale.fraction(value)).round() as u8 }
        };
        let levels: Vec<u8> = self.scene.shown.iter().map(|&i| level(values[i])).collect();
        json!({
            "caption": caption,
            "levels": STANDARD.encode(levels),
            "signed": scale.is_signed,
            "range": [scale.low, scale.high],
        })
    }

    /// Extends values on the largest component to all nodes, with NaN on the other components.
    fn on_all_nodes(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut all = vec![f64::NAN; self.graph.node_count()];
        for (&i, value) in self.largest_component.iter().zip(values) {
            all[i] = value;
        }
        all
    }

    /// Eigenvectors of the largest component, from the lowest up.
    pub(super) fn eigenvector_frames(&self) -> Vec<Value> {
        let eigenvalues = self.spectrum.eigenvalues();
        let max_frames =
            (EIGENVECTOR_BYTES / self.scene.shown.len()).clamp(MIN_EIGENVECTORS, MAX_EIGENVECTORS);
        let mut frames = Vec::new();
        for j in eigenvectors_to_show(eigenvalues.len(), max_frames) {
            let entries = self.on_all_nodes(self.spectrum.eigenvectors().col(j).iter().copied());
            let sign_changes =
                self.graph.edges().filter(|&(a, b, _)| entries[a] * entries[b] < -NEGLIGIBLE_PRODUCT).count();
            let caption = format!(
                "Eigenvector {j}, with λ = {}. It changes sign across {sign_changes} of {} edges.",
                rounded(eigenvalues[j]),
                self.graph.edge_count()
            );
            frames.push(self.frame(caption, ColourScale::of(&entries), &entries));
        }
        frames
    }

    /// The signal after more and more diffusion, all on the colour scale of the signal itself.
    pub(super) fn diffusion_frames(&self) -> Result<Vec<Value>> {
        let kind = match self.options.laplacian {
            // The random-walk form has the same eigenvalues, and leaves a constant as it is.
            Laplacian::Normalized => Laplacian::RandomWalk,
            other => other,
        };
        let laplacian = self.graph.laplacian(kind);
        let bound = laplacian.bound();
        let signal = match &self.options.signal {
            Some((_name, values)) => values.clone(),
            None => self.noisy_wave(),
        };
        let scale = ColourScale::of(&signal.iter().copied().collect::<Vec<f64>>());
        let resources = self.options.resources.clone();
        let options = FilterOptions { tolerance: FILTER_TOLERANCE, resources, ..FilterOptions::default() };

        let mut frames = Vec::new();
        for scaled_time in DIFFUSION_TIMES {
            let time = 2.0 * scaled_time / bound;
            let diffused: Mat<f64> =
                Response::heat(time).apply_with(&laplacian, signal.as_mat(), &options)?.values;
            let caption = if scaled_time == 0.0 {
                "The signal itself: every frequency passes.".into()
            } else {
                format!("The heat filter exp(−{}·λ).", rounded(time))
            };
            let mut frame = self.frame(caption, scale, diffused.col_as_slice(0));
            frame["time"] = json!(time);
            frame["bound"] = json!(bound);
            frames.push(frame);
        }
        Ok(frames)
    }

    /// A made-up signal: about one period of a slanted sine wave across the picture, plus noise as strong.
    fn noisy_wave(&self) -> Col<f64> {
        let mut wave = vec![0.0; self.graph.node_count()];
        for (&i, [x, y]) in self.scene.shown.iter().zip(&self.scene.places) {
            wave[i] = (5.0 * x + 3.0 * y).sin();
        }
        Col::from_fn(wave.len(), |i| wave[i] + hash::noise(self.options.seed, i, 0))
    }

    /// An impulse on the largest component, through random gains θ and through (1 − λ/b)ᴷ for the bound b.
    pub(super) fn impulse_frames(&self) -> Result<Vec<Value>> {
        let component = self.graph.subgraph(&self.largest_component);
        let source = self.node_of_median_degree(&component);
        let impulse = Mat::from_fn(component.node_count(), 1, |i, _| f64::from(i == source));

        let gain_count = self.spectrum.eigenvectors().ncols();
        let theta = Col::from_fn(gain_count, |j| hash::noise(self.options.seed, j, 1));
        let response = self.spectrum.apply_gains(theta.as_ref(), impulse.as_ref())?;
        let filter = format!("A free θ, with {gain_count} parameters,");
        let mut frames = vec![self.impulse_frame(&filter, source, &response)];

        let laplacian = component.laplacian(self.options.laplacian);
        let mut response = impulse;
        for degree in 1..=MAX_IMPULSE_DEGREE {
            response = &response - laplacian.apply(response.as_ref())? / laplacian.bound();
            let filter = format!("Degree {degree}, with {} parameters,", degree + 1);
            frames.push(self.impulse_frame(&filter, source, &response));
        }
        Ok(frames)
    }

    /// Where a node of the largest component stands among the nodes that are drawn, if it is one of them.
    fn place_in_scene(&self, member: usize) -> Option<usize> {
        self.scene.shown.binary_search(&self.largest_component[member]).ok()
    }

    /// Among the nodes of the largest `component` that are drawn, one with the median number of neighbours.
    fn node_of_median_degree(&self, component: &Graph) -> usize {
        // The first node always counts, in case none is drawn.
        let is_candidate = |&member: &usize| member == 0 || self.place_in_scene(member).is_some();
        let mut candidates: Vec<usize> = (0..component.node_count()).filter(is_candidate).collect();
        candidates.sort_by_key(|&member| component.neighbors(member).len());
        candidates[candidates.len() / 2]
    }

    /// The frame of a `filter`'s `response` to an impulse at `source`. Nodes that it does not reach are hollow.
    fn impulse_frame(&self, filter: &str, source: usize, response: &Mat<f64>) -> Value {
        let as_drawn = |&y: &f64| if y == 0.0 { f64::NAN } else { y.signum() * y.abs().powf(IMPULSE_GAMMA) };
        let values = self.on_all_nodes(response.col(0).iter().map(as_drawn));
        let reached = values.iter().filter(|value| !value.is_nan()).count();
        let caption = format!("{filter} reaches {reached} of {} nodes.", response.nrows());
        let scale = ColourScale::around_zero(response.norm_max().powf(IMPULSE_GAMMA));
        let mut frame = self.frame(caption, scale, &values);
        frame["source"] = json!(self.place_in_scene(source));
        frame
    }
}

/// All of `count` indices if they fit in `max_frames`. Otherwise the first few, and then ever wider steps to the last.
fn eigenvectors_to_show(count: usize, max_frames: usize) -> Vec<usize> {
    if count <= max_frames {
        return (0..count).collect();
    }
    let mut indices: Vec<usize> = (0..CONSECUTIVE_EIGENVECTORS).collect();
    let last_step = max_frames - CONSECUTIVE_EIGENVECTORS - 1;
    let span = count - CONSECUTIVE_EIGENVECTORS - 1;
    for step in 0..=last_step {
        let progress = step as f64 / last_step as f64;
        indices.push(CONSECUTIVE_EIGENVECTORS + (span as f64 * progress.powi(2)) as usize);
    }
    // The first steps can be shorter than one index.
    indices.dedup();
    indices
}
