//! `--mass`, the M of Ax = λMx.

use std::path::{Path, PathBuf};

use spectral_gcn::io::{GraphFormat, GraphOptions, read_matrix_with};
use spectral_gcn::{Error, Nodes, SparseMatrix};

use super::{GraphArgs, read_signals};
use crate::context::Context;
use crate::{Failure, Result};

#[derive(clap::Args)]
pub struct MassArgs {
    /// Solve Ax = λMx with a mesh's lumped or full mass, or with a file's: a value per node, or a matrix as .mtx or .npz
    /// [default: lumped, on a mesh]
    #[arg(long, value_name = "lumped|full|FILE", conflicts_with_all = ["laplacian", "add_loops", "charge"])]
    mass: Option<PathBuf>,
}

impl MassArgs {
    /// M on these `nodes` of the graph that has been read. It is `None` without the flag, and for the lumped mass, which a
    /// mesh's own Laplacian has.
    pub fn read(&self, nodes: &Nodes, graph: &GraphArgs, context: &Context) -> Result<Option<SparseMatrix>> {
        let Some(path) = &self.mass else { return Ok(None) };
        match (path.to_str(), graph.mesh().filter(|_| !graph.unweighted)) {
            (Some("lumped"), Some(_)) => Ok(None),
            (Some("full"), Some(mesh)) => Ok(Some(mesh.graph().nodes().select(&mesh.full_mass(), nodes)?)),
            (Some(name @ ("lumped" | "full")), None) => Err(Failure::Usage(format!(
                "--mass {name} does not apply: it needs a mesh with its weights; give a file of masses"
            ))),
            _ if matches!(GraphFormat::of(path), Some(GraphFormat::MatrixMarket | GraphFormat::Npz)) => {
                read_matrix(path, nodes, context).map(Some)
            }
            _ => read_diagonal(path, nodes, graph, context).map(Some),
        }
    }
}

/// A matrix with a row for each node goes by their order. A larger one goes by their names.
fn read_matrix(path: &Path, nodes: &Nodes, context: &Context) -> Result<SparseMatrix> {
    let mut options = GraphOptions::default();
    options.resources = context.resources();
    let (rows, mass) = context.noted(context.read(path, |path| read_matrix_with(path, &options))?);
    if rows.len() == nodes.len() {
        return Ok(mass);
    }
    let mismatch = || {
        format!("{} has {} rows, which do not match the {} nodes", path.display(), rows.len(), nodes.len())
    };
    Ok(rows.select(&mass, nodes).map_err(|_| Error::Invalid(mismatch()))?)
}

fn read_diagonal(path: &Path, nodes: &Nodes, graph: &GraphArgs, context: &Context) -> Result<SparseMatrix> {
    let masses = read_signals::<f64>(path, nodes, &graph.signal_options(context), context)?.values;
    if masses.ncols() != 1 {
        let columns = masses.ncols();
        let message = format!(
            "{} has {columns} columns of values; give one, or a matrix as .mtx or .npz",
            path.display()
        );
        return Err(Error::Invalid(message).into());
    }
    Ok(SparseMatrix::diagonal(masses.col_as_slice(0)))
}
