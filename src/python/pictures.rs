//! Pictures and the report, as text.

use faer::Col;
use pyo3::prelude::*;

use super::arrays::Matrix;
use super::graph::PyGraph;
use super::job::Job;
use crate::plot::{Figure, Panel, Report, ReportOptions, Scene};

/// A graph with a place for each node.
#[pyclass(frozen, name = "Scene")]
pub struct PyScene(Scene);

#[pymethods]
impl PyScene {
    /// At the `coordinates`, or else in a layout.
    #[new]
    fn new(
        py: Python<'_>,
        job: &Job,
        graph: &PyGraph,
        coordinates: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let matrix = coordinates.map(Matrix::<f64>::of).transpose()?;
        let places = matrix.as_ref().map(Matrix::view).transpose()?;
        job.run(py, || places.map_or_else(|| Ok(Scene::new(&graph.0)), |places| Scene::at(&graph.0, places)))
            .map(Self)
    }

    fn of_graph(&self, title: &str) -> String {
        Figure::new([Panel::graph(title, &self.0)]).to_svg()
    }

    fn of_classes(&self, title: &str, labels: Vec<usize>, names: Vec<String>) -> PyResult<String> {
        Ok(Figure::new([Panel::classes(title, &self.0, &labels, &names)?]).to_svg())
    }

    /// A panel for each of the `titles` and its column of the `signals`, after a chart of the `eigenvalues` if there are any.
    fn of_signals(
        &self,
        titles: Vec<String>,
        signals: &Bound<'_, PyAny>,
        eigenvalues: Vec<f64>,
    ) -> PyResult<String> {
        let matrix = Matrix::<f64>::of(signals)?;
        let mut panels = Vec::from_iter((!eigenvalues.is_empty()).then(|| Panel::spectrum(&eigenvalues)));
        for (title, column) in titles.iter().zip(matrix.view()?.col_iter()) {
            panels.push(Panel::signal(title, &self.0, column)?);
        }
        Ok(Figure::new(panels).to_svg())
    }

    /// The page about the `graph` that this is a scene of.
    fn report(&self, py: Python<'_>, job: &Job, graph: &PyGraph, contents: Contents) -> PyResult<String> {
        let options = ReportOptions {
            title: contents.title,
            laplacian: contents.laplacian.parse()?,
            signal: contents.signal.map(|(name, values)| (name, Col::from_iter(values))),
            seed: contents.seed,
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
}
