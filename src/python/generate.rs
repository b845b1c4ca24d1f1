//! Graphs by rule and by chance.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::{NewArray, into_array};
use super::graph::PyGraph;
use super::job::Job;
use crate::Generator;

/// A graph of this `family`, with its coordinates and its blocks if it has any. `sizes` has all that the family needs.
#[pyfunction]
pub fn generate(
    job: &Job,
    family: &str,
    sizes: &Bound<'_, PyDict>,
    seed: u64,
) -> PyResult<(PyGraph, Option<NewArray>, Option<Vec<usize>>)> {
    let count = |name: &str| sizes.as_any().get_item(name)?.extract::<usize>();
    let chance = |name: &str| sizes.as_any().get_item(name)?.extract::<f64>();
    let generator = match family {
        "path" => Generator::Path { nodes: count("nodes")? },
        "ring" => Generator::Ring { nodes: count("nodes")? },
        "star" => Generator::Star { nodes: count("nodes")? },
        "complete" => Generator::Complete { nodes: count("nodes")? },
        "grid" => Generator::Grid { rows: count("rows")?, columns: count("columns")? },
        "torus" => Generator::Torus { rows: count("rows")?, columns: count("columns")? },
        "hypercube" => Generator::Hypercube { dimension: count("dimension")? },
        "random" if sizes.contains("edges")? => {
            Generator::RandomEdges { nodes: count("nodes")?, edges: count("edges")? }
        }
        "random" => Generator::Random { nodes: count("nodes")?, probability: chance("probability")? },
        "sensor" => Generator::Sensor { nodes: count("nodes")?, neighbors: count("neighbors")? },
        "sbm" => Generator::Sbm {
            nodes: count("nodes")?,
            blocks: count("blocks")?,
            inside: chance("inside")?,
            between: chance("between")?,
        },
        _ => return Err(PyValueError::new_err(format!("there is no family {family:?}"))),
    };
    let generated = job.run(sizes.py(), || generator.generate_with(seed, &job.resources))?;
    let coordinates = generated.coordinates.map(|points| into_array(sizes.py(), points)).transpose()?;
    Ok((PyGraph(generated.graph), coordinates, generated.blocks))
}
