//! What the page's drawings show. A frame is one signal or one set of classes, with its true value on each node.

use colorous::Color;
use faer::{Col, Mat};
use serde_json::{Value, json};

use super::Study;
use super::cut::signs;
use super::drawn::packed;
use crate::error::{Result, counted};
use crate::filter::{FilterOptions, Response};
use crate::graph::{LaplacianMatrix, Operator};
use crate::hash;
use crate::note::rounded;
use crate::plot::colour::{CLASS_COLOURS, ColourScale, Palette, class_colour, in_order_of_colours};
use crate::plot::colouring::Values;

/// The steps of a palette.
const LEVELS: u8 = 255;

/// As many eigenvectors are shown as have about this many entries, within the next two limits. The page stays light.
const EIGENVECTOR_ENTRIES: usize = 400_000;
const MIN_EIGENVECTORS: usize = 24;
const MAX_EIGENVECTORS: usize = 120;
/// The lowest eigenvectors say the most about a graph, so none of this many is skipped.
const CONSECUTIVE_EIGENVECTORS: usize = 16;
/// An eigenvector whose entries differ by less than this share is drawn as the constant that it is.
const CONSTANT_WITHIN: f64 = 1e-5;
/// What rounding may leave of a 0, as a share of the largest value that it was computed with.
const ROUNDING: f64 = 1e-13;

/// The times of diffusion, for a Laplacian that is scaled to the bound 2.
const DIFFUSION_TIMES: [f64; 10] = [0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
/// The tolerance of the filters. It is relative to the signal's size, which may be far above its variation.
const FILTER_TOLERANCE: f64 = 1e-12;
/// The highest degree of polynomial whose impulse response is shown.
const MAX_IMPULSE_DEGREE: usize = 3;
/// An impulse response is coloured by this power of its values, which keeps its faint rim visible.
const IMPULSE_GAMMA: f64 = 0.25;

/// The colours of unsigned values, of signed ones, and of classes.
pub(super) fn palettes() -> Value {
    let of_scale = |palette: Palette| {
        let scale = ColourScale { low: 0.0, high: 1.0, palette };
        Vec::from_iter(
            (0..=LEVELS).map(|level| scale.colour_at(f64::from(level) / f64::from(LEVELS)).as_array()),
        )
    };
    let classes = (0..CLASS_COLOURS.len()).map(class_colour).map(|colour: Color| colour.as_array());
    json!({ "unsigned": of_scale(Palette::Sequential), "signed": of_scale(Palette::Diverging), "classes": Vec::from_iter(classes) })
}

/// How a frame's values are stored.
#[derive(Clone, Copy)]
enum Precision {
    /// For a user's numbers, which come back as they were given.
    Double,
    Single,
}

impl Study<'_> {
    /// A frame with a value, or NaN, for each node of the graph.
    fn frame(&self, caption: &str, values: &[f64], precision: Precision) -> Value {
        let drawn = self.drawn.nodes.iter().map(|&node| values[node]);
        match precision {
            Precision::Double => {
                json!({ "caption": caption, "doubles": packed(drawn.map(f64::to_le_bytes)) })
            }
            Precision::Single => {
                json!({ "caption": caption, "singles": packed(drawn.map(|value| (value as f32).to_le_bytes())) })
            }
        }
    }

    /// The frame of a signal, on this `scale`.
    fn signal_frame(&self, caption: &str, values: &[f64], precision: Precision, scale: ColourScale) -> Value {
        let mut frame = self.frame(caption, values, precision);
        frame["scale"] = legend(scale, values);
        frame
    }

    /// The frame of each node's class, if it has one.
    fn class_frame(
        &self,
        caption: &str,
        classes: impl Iterator<Item = Option<usize>>,
        names: &[String],
    ) -> Value {
        let values: Vec<f64> = classes.map(|class| class.map_or(f64::NAN, |class| class as f64)).collect();
        let mut frame = self.frame(caption, &values, Precision::Single);
        frame["classes"] = json!(names);
        frame
    }

    /// Extends values on the largest component to all nodes, with NaN on the other components.
    fn on_all_nodes(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut all = vec![f64::NAN; self.graph.node_count()];
        for (&i, value) in self.members.iter().zip(values) {
            all[i] = value;
        }
        all
    }

    pub(super) fn cluster_frame(&self) -> Value {
        let count = self.clusters.count;
        let names: Vec<String> = (0..count).map(|label| format!("cluster {label}")).collect();
        self.class_frame(
            "",
            self.clusters.labels.iter().map(|&label| (label < count).then_some(label)),
            &names,
        )
    }

    /// The frame of the user's own colouring, if there is one.
    pub(super) fn own_frame(&self) -> Result<Option<Value>> {
        let Some(colouring) = &self.options.colouring else { return Ok(None) };
        Ok(Some(match &colouring.values {
            Values::Classes(labels) => {
                self.scene.check_length(labels.len())?;
                let order = in_order_of_colours(&labels.sizes());
                let names: Vec<String> =
                    order.nodes.iter().map(|&class| labels.classes()[class as usize].clone()).collect();
                let places = (0..labels.len()).map(|i| Some(order.position(labels.class(i)?)));
                self.class_frame(colouring.name(), places, &names)
            }
            Values::Numbers(numbers) => {
                self.scene.check_length(numbers.len())?;
                self.signal_frame(colouring.name(), numbers, Precision::Double, ColourScale::of(numbers))
            }
        }))
    }

    pub(super) fn cut_frame(&self) -> Option<Value> {
        let sides =
            self.on_all_nodes(self.cut.as_ref()?.is_on_smaller_side.iter().map(|&side| f64::from(side)));
        let classes = sides.into_iter().map(|side| (!side.is_nan()).then_some(side as usize));
        Some(self.class_frame(
            "The edges of the cut are black.",
            classes,
            &["side A".into(), "side B".into()],
        ))
    }

    /// Eigenvectors of the largest component, from the lowest up.
    pub(super) fn eigenvector_frames(&self) -> Vec<Value> {
        let eigenvalues = self.spectrum.eigenvalues();
        let max_frames =
            (EIGENVECTOR_ENTRIES / self.drawn.nodes.len()).clamp(MIN_EIGENVECTORS, MAX_EIGENVECTORS);
        let frame = |j: usize| {
            let vector = self.spectrum.eigenvectors().col(j);
            let signs = signs(vector);
            let sign_changes = self.component.edges().filter(|&(a, b, _)| signs[a] * signs[b] < 0).count();
            let caption = format!(
                "Eigenvector {j}, with λ = {}. It changes sign across {sign_changes} of {} in {}.",
                self.eigenvalue_text(j),
                counted(self.component.edge_count(), "edge"),
                self.subject()
            );
            let entries = self.on_all_nodes(vector.iter().copied());
            let is_constant =
                vector.iter().all(|entry| (entry - vector[0]).abs() <= CONSTANT_WITHIN * vector[0].abs());
            let mut frame = self.frame(&caption, &entries, Precision::Single);
            let for_scale = if is_constant { &[vector[0]][..] } else { &entries };
            frame["scale"] = legend(ColourScale::of(for_scale), for_scale);
            frame
        };
        eigenvectors_to_show(eigenvalues.len(), max_frames).into_iter().map(frame).collect()
    }

    /// Eigenvalue `j` in a few digits, unless it has none.
    pub(super) fn eigenvalue_text(&self, j: usize) -> String {
        let eigenvalue = self.spectrum.eigenvalues()[j];
        if j == 0 && !self.component.is_signed() {
            "0".into()
        } else if eigenvalue.abs() < ROUNDING * self.spectrum.norm {
            "0 to within rounding".into()
        } else {
            rounded(eigenvalue)
        }
    }

    /// The signal after more and more diffusion, all on the colour scale of the signal itself.
    pub(super) fn diffusion_frames(&self, laplacian: &LaplacianMatrix) -> Result<Vec<Value>> {
        let bound = laplacian.bound();
        let signal = match &self.options.signal {
            Some((_name, values)) => values.clone(),
            None => self.noisy_wave(),
        };
        self.scene.check_length(signal.nrows())?;
        let scale = ColourScale::of(&signal.iter().copied().collect::<Vec<f64>>());
        let resources = self.options.resources.clone();
        let options = FilterOptions { tolerance: FILTER_TOLERANCE, resources, ..FilterOptions::default() };

        let mut frames = Vec::new();
        for scaled_time in DIFFUSION_TIMES {
            let time = 2.0 * scaled_time / bound;
            let (caption, diffused) = if scaled_time == 0.0 {
                ("The signal itself: every frequency passes.".into(), signal.as_mat().to_owned())
            } else {
                let diffused = Response::heat(time).apply_with(laplacian, signal.as_mat(), &options)?.values;
                (format!("The heat filter exp(−{}·λ).", rounded(time)), diffused)
            };
            let mut frame = self.signal_frame(&caption, diffused.col_as_slice(0), Precision::Double, scale);
            frame["time"] = json!(time);
            frame["bound"] = json!(bound);
            frame["computed"] = json!(scaled_time > 0.0 || self.options.signal.is_none());
            frames.push(frame);
        }
        Ok(frames)
    }

    /// A made-up signal: about one period of a slanted sine wave across the picture, plus noise as strong.
    fn noisy_wave(&self) -> Col<f64> {
        let places = &self.scene.places;
        let wave = |[x, y]: [f64; 2]| (5.0 * x + 3.0 * y).sin();
        Col::from_fn(places.len(), |i| wave(places[i]) + hash::noise(self.options.seed, i, 0))
    }

    /// An impulse on the largest component: through random gains θ, through (1 − λ/b)ᴷ for the bound b, and through Â.
    pub(super) fn impulse_frames(&self) -> Result<Vec<Value>> {
        let n = self.members.len();
        let source = self.node_of_median_degree();
        let impulse = Mat::from_fn(n, 1, |i, _| f64::from(i == source));

        let gain_count = self.spectrum.eigenvectors().ncols();
        let theta = Col::from_fn(gain_count, |j| hash::noise(self.options.seed, j, 1));
        let mut response = self.spectrum.apply_gains(theta.as_ref(), impulse.as_ref())?;
        let noise = ROUNDING * response.norm_max();
        response.col_mut(0).iter_mut().filter(|value| value.abs() < noise).for_each(|value| *value = 0.0);
        let filter = if self.has_whole_spectrum() {
            format!("Bruna's filter, with {},", counted(n, "parameter"))
        } else {
            format!(
                "Bruna's filter would have {n} parameters. Truncated to the lowest {gain_count} frequencies, it"
            )
        };
        let mut frames = vec![self.impulse_frame("First", &filter, source, &response)];

        let laplacian = &self.laplacian;
        let mut response = impulse.clone();
        for degree in 1..=MAX_IMPULSE_DEGREE {
            response = &response - laplacian.apply(response.as_ref())? / laplacian.bound();
            let filter = format!("A polynomial of degree {degree}, with {} parameters,", degree + 1);
            frames.push(self.impulse_frame("Second", &filter, source, &response));
        }

        let response = self.component.without_surface().matrix(Operator::Gcn)?.apply(impulse.as_ref())?;
        frames.push(self.impulse_frame(
            "Third",
            "One layer of GCN, whose filter has no parameters,",
            source,
            &response,
        ));
        Ok(frames)
    }

    /// Among the nodes of the largest component that are on the page, one with the median number of neighbours.
    fn node_of_median_degree(&self) -> usize {
        // The first node always counts, in case none is there.
        let is_candidate = |&member: &usize| member == 0 || self.drawn.index(self.members[member]).is_some();
        let mut candidates: Vec<usize> = (0..self.members.len()).filter(is_candidate).collect();
        candidates.sort_by_key(|&member| self.component.neighbors(member).len());
        candidates[candidates.len() / 2]
    }

    /// The frame of a `filter`'s `response` to an impulse at `source`.
    fn impulse_frame(&self, generation: &str, filter: &str, source: usize, response: &Mat<f64>) -> Value {
        let values = self.on_all_nodes(response.col(0).iter().copied());
        let reached: Vec<usize> = self.members.iter().copied().filter(|&node| values[node] != 0.0).collect();
        let drawn = reached.iter().filter(|&&node| self.drawn.index(node).is_some()).count();
        let mut caption =
            format!("{filter} reaches {} of {}", reached.len(), counted(self.members.len(), "node"));
        caption +=
            &if drawn < reached.len() { format!(", and {drawn} of those are drawn.") } else { ".".into() };
        let mut frame = self.signal_frame(
            &caption,
            &values,
            Precision::Single,
            ColourScale::around_zero(response.norm_max()),
        );
        frame["heading"] = json!(format!("{generation} generation"));
        frame["gamma"] = json!(IMPULSE_GAMMA);
        frame["source"] = json!(self.drawn.index(self.members[source]));
        frame
    }
}

/// A `scale` as the script takes it, with what it clips of these `values`.
fn legend(scale: ColourScale, values: &[f64]) -> Value {
    json!({
        "ends": [scale.low, scale.high],
        "labels": [scale.label(scale.low), scale.label(scale.high)],
        "clipped": scale.clipped(values).map(|value| value.map(|value| scale.label(value))),
        "signed": scale.palette == Palette::Diverging,
        "constant": scale.is_constant(),
    })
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
