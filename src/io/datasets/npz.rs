//! The data sets that come as one `.npz`, in two layouts:
//!
//! - Citations, co-authors and Amazon (Shchur et al. 2018) have the sparse matrices `adj` and `attr`, and `labels`.
//! - The heterophilous graphs (Platonov et al. 2023) have `edges`, `node_features`, `node_labels` and masks.

use faer::{Mat, MatRef};

use crate::data::{Features, Labels, Part, Split};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::array::compressed::BYTES_PER_FEATURE;
use crate::io::array::npz::Arrays;
use crate::io::graph::draft::Draft;
use crate::note::Note;

/// An estimate of the memory for a label, which may be a class of its own.
const BYTES_PER_LABEL: usize = 128;

/// Reads a data set in either layout, or a graph as SciPy or NumPy saves it with whatever lies beside that.
pub(in crate::io) fn read(
    arrays: Arrays<'_>,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    if arrays.names().count() == 1 {
        return arrays.graph(options);
    }
    let features = read_features(arrays, notes)?;
    let labels = read_labels(arrays, notes)?;
    let node_count = features.as_ref().map(Features::height).or(labels.as_ref().map(Labels::len));
    let draft = if let Some(prefix) = sparse_prefix(arrays, "adj") {
        let is_by_columns = false;
        arrays.compressed_graph(&prefix, is_by_columns, options)?
    } else if let Some(n) = node_count
        && arrays.has("edges")
    {
        read_edges(arrays, n, options)?
    } else {
        arrays.graph(options)?
    };
    let splits = if arrays.has("train_masks") { read_splits(arrays)? } else { Vec::new() };
    Ok(draft.after_build(|mut dataset| {
        if let Some(features) = features {
            dataset = dataset.with_features(features)?;
        }
        if let Some(labels) = labels {
            dataset = dataset.with_labels(labels)?;
        }
        dataset.with_splits(splits)
    }))
}

/// What the names of a sparse matrix's arrays start with, if it is there. The files have either `adj_indptr` or
/// `adj_matrix.indptr`.
fn sparse_prefix(arrays: Arrays<'_>, matrix: &str) -> Option<String> {
    let prefixes = [format!("{matrix}_"), format!("{matrix}_matrix.")];
    prefixes.into_iter().find(|prefix| arrays.has(&format!("{prefix}indptr")))
}

/// The first of these arrays that is there, unless it holds Python objects. Those get a warning, except for the single
/// `None` by which some files say that they have no such array.
fn numeric_array<'n>(
    arrays: Arrays<'_>,
    names: [&'n str; 2],
    notes: &mut Vec<Note>,
) -> Result<Option<&'n str>> {
    let Some(name) = names.into_iter().find(|name| arrays.has(name)) else { return Ok(None) };
    let Some(shape) = arrays.shape_of_objects(name)? else { return Ok(Some(name)) };
    if !shape.is_empty() {
        let message = format!("{name} holds Python objects, and is left out; save it with dtype float");
        notes.push(Note::warning(arrays.fault(message).message()));
    }
    Ok(None)
}

/// The features, from a sparse or a dense matrix.
fn read_features(arrays: Arrays<'_>, notes: &mut Vec<Note>) -> Result<Option<Features>> {
    let budget = &arrays.0.budget;
    let features = if let Some(prefix) = sparse_prefix(arrays, "attr") {
        arrays.compressed(&prefix)?.into_features(budget)
    } else if let Some(name) = numeric_array(arrays, ["attr_matrix", "node_features"], notes)? {
        let matrix = arrays.matrix(name)?;
        budget.spend(matrix.nrows(), BYTES_PER_FEATURE * (matrix.ncols() + 1))?;
        Features::new(matrix.as_ref())
    } else {
        return Ok(None);
    };
    features.map(Some).map_err(|error| match error {
        Error::Memory { .. } => error,
        _ => arrays.fault(error.message()),
    })
}

/// The labels, which are numbers. A negative one means that the node has none.
fn read_labels(arrays: Arrays<'_>, notes: &mut Vec<Note>) -> Result<Option<Labels>> {
    let Some(name) = numeric_array(arrays, ["labels", "node_labels"], notes)? else { return Ok(None) };
    let classes = arrays.list(name)?;
    arrays.0.budget.spend(classes.len(), BYTES_PER_LABEL)?;
    Ok(Some(Labels::new(classes.iter().map(|&class| (class >= 0.0).then(|| class.to_string())))))
}

/// The graph on `n` nodes whose edges are the rows of the array `edges`, listed in one direction or both.
fn read_edges(arrays: Arrays<'_>, n: usize, options: &GraphOptions) -> Result<Draft> {
    let edges = arrays.matrix("edges")?;
    let is_node = |end: &f64| (0.0..n as f64).contains(end) && end.fract() == 0.0;
    if edges.ncols() != 2 || !edges.row_iter().all(|ends| ends.iter().all(is_node)) {
        return Err(arrays.fault(format!("the edges are not pairs of nodes below {n}")));
    }
    let arcs = edges.row_iter().map(|ends| [ends[0] as u32, ends[1] as u32]).collect();
    Ok(Draft::of_mutual_arcs(Nodes::numbered(n)?, arcs, options))
}

/// The splits, from a mask for each part. A node that is in several masks gets the first of their parts.
fn read_splits(arrays: Arrays<'_>) -> Result<Vec<Split>> {
    let train = arrays.matrix("train_masks")?;
    let validation = arrays.matrix("val_masks")?;
    let test = arrays.matrix("test_masks")?;
    if validation.shape() != train.shape() || test.shape() != train.shape() {
        return Err(arrays.fault("the masks differ in shape"));
    }
    let masks = [
        (Part::Train, row_per_split(&train)),
        (Part::Validation, row_per_split(&validation)),
        (Part::Test, row_per_split(&test)),
    ];
    let (split_count, n) = row_per_split(&train).shape();
    let mut splits = Vec::new();
    for split in 0..split_count {
        let part_of = |node| masks.iter().find(|(_, mask)| mask[(split, node)] != 0.0).map(|&(part, _)| part);
        splits.push(Split::predefined((0..n).map(part_of)));
    }
    Ok(splits)
}

/// A mask with a row per split and a column per node. A single split has one dimension, and was read as a column.
fn row_per_split(mask: &Mat<f64>) -> MatRef<'_, f64> {
    if mask.ncols() == 1 { mask.transpose() } else { mask.as_ref() }
}
