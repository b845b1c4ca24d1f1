//! A symmetric matrix as it stands, and not as a graph.

use std::path::Path;

use super::graph::options::GraphOptions;
use super::read::read_graph_with;
use crate::error::{Error, Result, quoted};
use crate::graph::{Nodes, Operator, SelfLoops};
use crate::linalg::SparseMatrix;
use crate::note::{Note, Noted};

/// Two mirrored entries may differ by this share of the largest in their rows. Assembling a matrix leaves that much rounding.
const ASYMMETRY: f64 = 1e-12;

/// Reads a symmetric matrix, with the names of its rows, from any file that can hold an adjacency matrix. A file that lists
/// only one triangle is mirrored.
pub fn read_matrix_with(
    path: impl AsRef<Path>,
    options: &GraphOptions,
) -> Result<Noted<(Nodes, SparseMatrix)>> {
    read_symmetric(path.as_ref(), options)
}

fn read_symmetric(path: &Path, options: &GraphOptions) -> Result<Noted<(Nodes, SparseMatrix)>> {
    let options = GraphOptions { directed: Some(true), self_loops: SelfLoops::Once, ..options.clone() };
    let Noted { value: graph, mut notes } = read_graph_with(path, &options)?;
    let nodes = graph.nodes().clone();
    let matrix = graph.matrix(Operator::Adjacency)?;
    let off_diagonal = || matrix.entries().filter(|&(i, j, _)| i != j);
    if off_diagonal().next().is_some() && off_diagonal().all(|(i, j, _)| matrix.get(j, i) == 0.0) {
        notes.push(Note::remark("the matrix lists each pair of rows once, and is mirrored"));
        let mirrored = matrix.with_transpose(|there, back| if there == 0.0 { back } else { there });
        return Ok(Noted { value: (nodes, mirrored), notes });
    }
    let sizes: Vec<f64> =
        (0..matrix.size()).map(|i| matrix.row(i).map(|(_, entry)| entry.abs()).fold(0.0, f64::max)).collect();
    let differs = |&(i, j, entry): &(usize, usize, f64)| {
        (entry - matrix.get(j, i)).abs() > ASYMMETRY * sizes[i].max(sizes[j])
    };
    if let Some((i, j, entry)) = off_diagonal().find(differs) {
        let (row, column, mirrored) = (quoted(nodes.name(i)), quoted(nodes.name(j)), matrix.get(j, i));
        let message = format!(
            "the matrix is not symmetric: row {row} has {entry} in column {column}, and the other way it is {mirrored}"
        );
        return Err(Error::input(path, message));
    }
    Ok(Noted { value: (nodes, matrix.with_transpose(f64::midpoint)), notes })
}
