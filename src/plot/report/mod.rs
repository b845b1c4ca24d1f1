//! One page that explains a graph and its spectrum, and works offline.
//!
//! The page itself is in `page`. Its script draws the `frames` on the graph that `drawn` hands it, and the rest is `words`.

mod clusters;
mod cut;
mod drawn;
mod frames;
mod words;

use faer::Col;
use serde_json::json;

use self::cut::Cut;
use self::drawn::Drawn;
use super::svg::escaped;
use super::{Colouring, Figure, Panel, Scene, Size};
use crate::analysis::{ClusterOptions, Clusters, cluster_with};
use crate::error::{Error, Result};
use crate::filter::{Density, DensityOptions};
use crate::fourier::{Spectrum, SpectrumOptions};
use crate::graph::{Graph, Laplacian, LaplacianMatrix};
use crate::note::Note;
use crate::resources::Resources;

/// Up to this many nodes the whole spectrum is computed. A judgement, since its time grows like n³.
const MAX_NODES_FOR_WHOLE_SPECTRUM: usize = 3000;
/// The eigenpairs that are computed for a larger graph.
const LOWEST_PAIRS: usize = 24;
/// The tolerance of the eigenvectors, of which the page shows four digits.
const EIGENVECTOR_TOLERANCE: f64 = 1e-8;
/// A chart of this size can still be read on a phone.
const CHART_SIZE: Size = Size { width: 360, height: 292 };
/// The largest that a drawing gets on the page, by default.
const DRAWING_SIZE: Size = Size { width: 860, height: 640 };
/// The page's script, in the order in which its parts depend on each other.
const SCRIPT: [&str; 5] = [
    include_str!("page/data.js"),
    include_str!("page/paint.js"),
    include_str!("page/view.js"),
    include_str!("page/controls.js"),
    include_str!("page/page.js"),
];

/// What goes into a report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The page's heading.
    pub title: String,
    /// The Laplacian of the eigenvectors and of the filter. By default it is the random-walk one, which has the
    /// normalized one's eigenvalues and leaves a constant signal as it is.
    pub laplacian: Laplacian,
    /// The name and the values of the signal to filter. Without one, a noisy signal is made up.
    pub signal: Option<(String, Col<f64>)>,
    /// The seed of what is made up.
    pub seed: u64,
    /// The memory limit and the progress callback.
    pub resources: Resources,
    /// Classes or numbers of one's own, which get a drawing too.
    pub colouring: Option<Colouring>,
    /// The largest that a drawing gets.
    pub size: Option<Size>,
}

impl Default for ReportOptions {
    fn default() -> Self {
        Self {
            title: String::new(),
            laplacian: Laplacian::RandomWalk,
            signal: None,
            seed: 0,
            resources: Resources::default(),
            colouring: None,
            size: None,
        }
    }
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
        if scene.graph.nodes() != graph.nodes() {
            return Err(Error::Invalid("the scene shows another graph".into()));
        }
        let laplacian = graph.laplacian(options.laplacian);
        let study = Study::new(graph, scene, options)?;
        let fields = [
            ("title", escaped(&options.title)),
            ("style", include_str!("page/style.css").into()),
            ("script", SCRIPT.concat()),
            ("charts", study.charts()?),
            ("data", study.data_for_script(&laplacian)?),
            ("graph", study.about_graph()),
            ("clusters", study.about_clusters()?),
            ("spectrum", study.about_spectrum()),
            ("eigenvectors", study.about_eigenvectors()),
            ("cut", study.about_cut()),
            ("signal", study.about_signal()),
        ];
        let html = fill_template(include_str!("page/page.html"), &fields);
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
    /// The graph without direction.
    graph: Graph,
    scene: &'a Scene,
    options: &'a ReportOptions,
    drawn: Drawn,
    component_count: usize,
    /// The nodes of the largest component, in ascending order, and the graph on them.
    members: Vec<usize>,
    component: Graph,
    /// That component's Laplacian, and its spectrum: all of it, or its lowest pairs.
    laplacian: LaplacianMatrix,
    spectrum: Spectrum,
    /// That component in two, unless it cannot be cut.
    cut: Option<Cut>,
    clusters: Clusters,
}

impl<'a> Study<'a> {
    fn new(graph: &Graph, scene: &'a Scene, options: &'a ReportOptions) -> Result<Self> {
        let graph = graph.to_undirected();
        let mut components = graph.components();
        let component_count = components.len();
        let members = components.swap_remove(0);
        let component = graph.subgraph(&members);
        let spectrum_options = SpectrumOptions {
            count: (members.len() > MAX_NODES_FOR_WHOLE_SPECTRUM).then_some(LOWEST_PAIRS),
            tolerance: EIGENVECTOR_TOLERANCE,
            resources: options.resources.clone(),
        };
        let laplacian = component.laplacian(options.laplacian);
        let spectrum = Spectrum::with(&laplacian, &spectrum_options)?;
        let cut = Cut::of(&component, &spectrum);
        let cluster_options = ClusterOptions {
            seed: options.seed,
            resources: options.resources.clone(),
            ..ClusterOptions::default()
        };
        let clusters = cluster_with(&graph.positive_part(), &cluster_options)?;
        let drawn = Drawn::of(scene);
        Ok(Self {
            graph,
            scene,
            options,
            drawn,
            component_count,
            members,
            component,
            laplacian,
            spectrum,
            cut,
            clusters,
        })
    }

    fn has_whole_spectrum(&self) -> bool {
        self.spectrum.eigenvalues().len() == self.members.len()
    }

    /// Two SVG documents on the largest component: its eigenvalues against their index, and their density.
    fn charts(&self) -> Result<String> {
        let eigenvalues = self.spectrum.eigenvalues();
        let panels = if self.has_whole_spectrum() {
            let title =
                if self.component_count == 1 { "Spectrum" } else { "Spectrum of the largest component" };
            [Panel::spectrum_titled(title, eigenvalues), Panel::histogram(eigenvalues)]
        } else {
            let resources = self.options.resources.clone();
            let options = DensityOptions { seed: self.options.seed, resources, ..DensityOptions::default() };
            let density = Density::with(&self.laplacian, &options)?;
            let title = format!("The lowest {} of {} eigenvalues", eigenvalues.len(), self.members.len());
            [Panel::spectrum_titled(&title, eigenvalues), Panel::density(&density)]
        };
        Ok(panels.map(|panel| Figure::new([panel]).with_size(CHART_SIZE).to_svg()).concat())
    }

    /// The JSON that `data.js` reads.
    fn data_for_script(&self, laplacian: &LaplacianMatrix) -> Result<String> {
        let Size { width, height } = self.options.size.unwrap_or(DRAWING_SIZE);
        let data = json!({
            "graph": self.drawn.to_json(self.scene, &self.graph, &self.members),
            "size": [width, height],
            "palettes": frames::palettes(),
            "frames": {
                "clusters": [self.cluster_frame()],
                "own": Vec::from_iter(self.own_frame()?),
                "vectors": self.eigenvector_frames(),
                "cut": Vec::from_iter(self.cut_frame()),
                "filters": self.diffusion_frames(laplacian)?,
                "impulses": self.impulse_frames()?,
            },
        });
        // Without any "<", no node's name can close the script element that holds the data.
        Ok(data.to_string().replace('<', "\\u003c"))
    }
}
