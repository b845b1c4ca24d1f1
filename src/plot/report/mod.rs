//! One page that explains a graph and its spectrum, and works offline.

mod frames;
mod words;

use faer::Col;
use serde_json::json;

use frames::MAX_LEVEL;

use super::colour_scale::colour_at;
use super::svg::{escaped, shortened};
use super::{Figure, Panel, Scene};
use crate::error::{Error, Result};
use crate::filter::{Density, DensityOptions};
use crate::fourier::{Eigenvalues, Spectrum, SpectrumOptions};
use crate::graph::{Graph, Laplacian, LaplacianMatrix};
use crate::note::Note;
use crate::resources::Resources;

/// Up to this many nodes the whole spectrum is computed. A judgement, since its time grows like n³.
const MAX_NODES_FOR_WHOLE_SPECTRUM: usize = 3000;
/// The eigenpairs that are computed for a larger graph.
const LOWEST_PAIRS: usize = 24;
/// The tolerance of the eigenvectors, which are only drawn.
const EIGENVECTOR_TOLERANCE: f64 = 1e-6;
/// Places go into the page as whole numbers up to this, which is short to write and finer than the canvas's pixels.
const PLACE_RESOLUTION: f64 = 4000.0;
/// Names are cut so that they have about this many letters in all, but each keeps a length within the two limits.
const TOTAL_NAME_LETTERS: usize = 800_000;
const MIN_NAME_LETTERS: usize = 24;
const MAX_NAME_LETTERS: usize = 200;

/// What goes into a report.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The page's heading.
    pub title: String,
    /// Which Laplacian.
    pub laplacian: Laplacian,
    /// The name and the values of the signal to filter. Without one, a noisy signal is made up.
    pub signal: Option<(String, Col<f64>)>,
    /// The seed of what is made up.
    pub seed: u64,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

/// An HTML page with all its styles, scripts and data inside.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The page.
    pub html: String,
    /// What was assumed.
    pub notes: Vec<Note>,
}

impl Report {
    /// The report on a graph, drawn as in `scene`.
    pub fn new(graph: &Graph, scene: &Scene, options: &ReportOptions) -> Result<Self> {
        if scene.nodes != *graph.nodes() {
            return Err(Error::Invalid("the scene shows another graph".into()));
        }
        let laplacian = graph.laplacian(options.laplacian);
        let study = Study::new(graph, scene, options)?;
        let fields = [
            ("title", escaped(&options.title)),
            ("style", include_str!("report.css").into()),
            ("script", include_str!("report.js").into()),
            ("charts", study.charts(&laplacian)?),
            ("data", study.data_for_script()?),
            ("graph", study.about_graph()),
            ("spectrum", study.about_spectrum()),
            ("signal", study.about_signal()),
        ];
        let html = fill_template(include_str!("report.html"), &fields);
        Ok(Self { html, notes: laplacian.notes().to_vec() })
    }
}

/// Replaces each `@@name@@` by the text of the field of that name. It takes one pass, so a `@@` in a field stays.
fn fill_template(template: &str, fields: &[(&str, String)]) -> String {
    let mut page = String::new();
    for (index, part) in template.split("@@").enumerate() {
        let is_placeholder = index % 2 == 1;
        match fields.iter().find(|(name, _)| *name == part) {
            Some((_, text)) if is_placeholder => page += text,
            _ => page += part,
        }
    }
    page
}

/// What is known of the graph, from which all parts of the page are made.
struct Study<'a> {
    graph: &'a Graph,
    scene: &'a Scene,
    options: &'a ReportOptions,
    component_count: usize,
    /// The nodes of the largest component, in ascending order.
    largest_component: Vec<usize>,
    /// The spectrum of that component: all of it, or its lowest pairs.
    spectrum: Spectrum,
}

impl<'a> Study<'a> {
    /// Finds the largest component, and computes its spectrum.
    fn new(graph: &'a Graph, scene: &'a Scene, options: &'a ReportOptions) -> Result<Self> {
        let mut components = graph.components();
        let component_count = components.len();
        let largest_component = components.swap_remove(0);
        let is_large = largest_component.len() > MAX_NODES_FOR_WHOLE_SPECTRUM;
        let spectrum_options = SpectrumOptions {
            count: if is_large { Some(LOWEST_PAIRS) } else { None },
            tolerance: EIGENVECTOR_TOLERANCE,
            resources: options.resources.clone(),
        };
        let laplacian = graph.subgraph(&largest_component).laplacian(options.laplacian);
        let spectrum = Spectrum::with(&laplacian, &spectrum_options)?;
        Ok(Self { graph, scene, options, component_count, largest_component, spectrum })
    }

    /// Two SVG documents: eigenvalues against their index, and the density of those of the whole graph's `laplacian`.
    fn charts(&self, laplacian: &LaplacianMatrix) -> Result<String> {
        let to_svg = |panel: Panel| Figure::new([panel]).to_svg();
        let resources = self.options.resources.clone();
        if self.graph.node_count() <= MAX_NODES_FOR_WHOLE_SPECTRUM {
            let options = SpectrumOptions { resources, ..SpectrumOptions::default() };
            let eigenvalues = Eigenvalues::with(laplacian, &options)?.values;
            Ok(to_svg(Panel::spectrum(&eigenvalues)) + &to_svg(Panel::histogram(&eigenvalues)))
        } else {
            let options = DensityOptions { seed: self.options.seed, resources, ..DensityOptions::default() };
            let density = Density::with(laplacian, &options)?;
            Ok(to_svg(Panel::spectrum(self.spectrum.eigenvalues())) + &to_svg(Panel::density(&density)))
        }
    }

    /// The JSON from which `report.js` draws the graph and its signals.
    fn data_for_script(&self) -> Result<String> {
        let scene = self.scene;
        let name_letters = (TOTAL_NAME_LETTERS / scene.shown.len()).clamp(MIN_NAME_LETTERS, MAX_NAME_LETTERS);
        let names: Vec<String> =
            scene.shown.iter().map(|&i| shortened(scene.nodes.name(i), name_letters)).collect();
        let places: Vec<u16> = scene
            .places
            .as_flattened()
            .iter()
            .map(|coordinate| (PLACE_RESOLUTION * coordinate) as u16)
            .collect();
        let palette = |is_signed: bool| -> Vec<String> {
            (0..=MAX_LEVEL)
                .map(|level| colour_at(f64::from(level) / f64::from(MAX_LEVEL), is_signed))
                .collect()
        };
        let data = json!({
            "names": names,
            "places": places,
            "size": [PLACE_RESOLUTION * scene.width, PLACE_RESOLUTION * scene.height],
            "edges": scene.edges.as_flattened(),
            "radius": scene.node_radius(),
            "opacity": scene.edge_opacity(),
            "palettes": [palette(false), palette(true)],
            "vectors": self.eigenvector_frames(),
            "filters": self.diffusion_frames()?,
            "impulses": self.impulse_frames()?,
        });
        // Without any "<", no node's name can close the script element that holds the data.
        Ok(data.to_string().replace('<', "\\u003c"))
    }
}
