//! Pictures and the report, as text.

use faer::Col;
use pyo3::prelude::*;

use super::arrays::Matrix;
use super::graph::PyGraph;
use super::job::Job;
use crate::data::Labels;
use crate::plot::{Colouring, Figure, Panel, Report, ReportOptions, Scene, Size};

/// A width and a height, if any are given.
pub(super) type Sides = Option<(u32, u32)>;

fn size_of(sides: Sides) -> PyResult<Option<Size>> {
    Ok(sides.map(|(width, height)| Size::new(width, height)).transpose()?)
}

/// The `panels` as SVG, under the `title` unless that is empty.
pub(super) fn to_svg(py: Python<'_>, panels: Vec<Panel>, title: &str, sides: Sides) -> PyResult<String> {
    let mut figure = Figure::new(panels);
    if !title.is_empty() {
        figure = figure.with_title(title);
    }
    if let Some(size) = size_of(sides)? {
        figure = figure.with_size(size);
    }
    Ok(py.detach(|| figure.to_svg()))
}

/// A graph with a place for each node.
#[pyclass(frozen, name = "Scene")]
pub struct PyScene(Scene);

#[pymethods]
impl PyScene {
    /// At the `coordinates`, or else in a `layout`.
    #[new]
    fn new(
        py: Python<'_>,
        job: &Job,
        graph: &PyGraph,
        coordinates: Option<&Bound<'_, PyAny>>,
        layout: Option<&str>,
    ) -> PyResult<Self> {
        let matrix = coordinates.map(Matrix::<f64>::of).transpose()?;
        let places = matrix.as_ref().map(Matrix::view).transpose()?;
        let layout = layout.map(str::parse).transpose()?;
        let scene = job.run(py, || match (places, layout) {
            (Some(places), _) => Scene::at(&graph.0, places),
            (None, Some(layout)) => Ok(Scene::laid_out(&graph.0, layout)),
            (None, None) => Ok(Scene::new(&graph.0)),
        });
        scene.map(Self)
    }

    fn of_graph(&self, py: Python<'_>, title: &str, size: Sides) -> PyResult<String> {
        to_svg(py, vec![Panel::graph(title, &self.0)], "", size)
    }

    fn of_classes(
        &self,
        py: Python<'_>,
        labels: Vec<Option<String>>,
        title: &str,
        size: Sides,
    ) -> PyResult<String> {
        let colouring = Colouring::of_classes(title, Labels::new(labels));
        to_svg(py, vec![Panel::coloured(title, &self.0, &colouring)?], "", size)
    }

    /// A panel for each of the `names` and its column of the `signals`, after a chart of the `eigenvalues` if there are any.
    fn of_signals(
        &self,
        names: Vec<String>,
        signals: &Bound<'_, PyAny>,
        eigenvalues: Vec<f64>,
        title: &str,
        size: Sides,
    ) -> PyResult<String> {
        let matrix = Matrix::<f64>::of(signals)?;
        let mut panels = Vec::from_iter((!eigenvalues.is_empty()).then(|| Panel::spectrum(&eigenvalues)));
        for (name, column) in names.iter().zip(matrix.view()?.col_iter()) {
            panels.push(Panel::signal(name, &self.0, column)?);
        }
        to_svg(signals.py(), panels, title, size)
    }

    /// The page about the `graph` that this is a scene of.
    fn report(&self, py: Python<'_>, job: &Job, graph: &PyGraph, contents: Contents) -> PyResult<String> {
        let options = ReportOptions {
            title: contents.title,
            laplacian: contents.laplacian.parse()?,
            signal: contents.signal.map(|(name, values)| (name, Col::from_iter(values))),
            seed: contents.seed,
            colouring: contents.labels.map(|labels| Colouring::of_classes("label", Labels::new(labels))),
            size: size_of(contents.size)?,
            resources: job.resources.clone(),
        };
        let report = job.run(py, || Report::new(&graph.0, &self.0, &options))?;
        job.tell(&report.notes);
        Ok(report.html)
    }
}

/// [`ReportOptions`], as the dict of Python's keywords.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Contents {
    title: String,
    laplacian: String,
    signal: Option<(String, Vec<f64>)>,
    seed: u64,
    labels: Option<Vec<Option<String>>>,
    size: Sides,
}
