//! The data sets that come as one `.npz`. Citations, co-authors and Amazon (Shchur et al. 2018) have sparse
//! matrices in parts. The heterophilous ones (Platonov et al. 2023) have edges, dense features and masks.

use crate::data::{Features, Labels, Part, Split};
use crate::error::Result;
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::graph::formats::Arrays;

pub(in crate::io) fn read(arrays: Arrays<'_>, options: &GraphOptions) -> Result<Draft> {
    let prefix = |stem: &str| {
        ["_", "_matrix."]
            .map(|joint| format!("{stem}{joint}"))
            .into_iter()
            .find(|prefix| arrays.has(&format!("{prefix}indptr")))
    };
    let named = |names: [&'static str; 2]| names.into_iter().find(|name| arrays.has(name));
    let features = match (prefix("attr"), named(["attr_matrix", "node_features"])) {
        (Some(prefix), _) => Some(arrays.compressed(&prefix)?.into_features()),
        (_, Some(name)) if !arrays.holds_objects(name)? => Some(Features::new(arrays.matrix(name)?.as_ref())),
        _ => None,
    };
    let features = features.transpose().map_err(|error| arrays.fault(error.to_string()))?;
    let labels = named(["labels", "node_labels"]).map(|name| arrays.list(name)).transpose()?;
    let labels = labels
        .map(|labels| Labels::new(labels.iter().map(|&class| (class >= 0.0).then(|| class.to_string()))));
    let draft = match (prefix("adj"), &features) {
        (Some(prefix), _) => arrays.compressed_graph(&prefix, false, options)?,
        (None, Some(features)) if arrays.has("edges") => edges(arrays, features.height(), options)?,
        _ => return arrays.graph(options),
    };
    let splits = if arrays.has("train_masks") { splits(arrays)? } else { Vec::new() };
    Ok(draft.after_build(|mut dataset| {
        dataset =
            features.into_iter().try_fold(dataset, |dataset, features| dataset.with_features(features))?;
        labels
            .into_iter()
            .try_fold(dataset, |dataset, labels| dataset.with_labels(labels))?
            .with_splits(splits)
    }))
}

fn edges(arrays: Arrays<'_>, n: usize, options: &GraphOptions) -> Result<Draft> {
    let edges = arrays.matrix("edges")?;
    if edges.ncols() != 2
        || edges.row_iter().any(|ends| ends.iter().any(|end| !(0.0..n as f64).contains(end)))
    {
        return Err(arrays.fault(format!("the edges are not pairs of nodes below {n}")));
    }
    Ok(Draft::of_mutual_arcs(
        Nodes::numbered(n)?,
        edges.row_iter().map(|ends| [ends[0] as u32, ends[1] as u32]).collect(),
        options,
    ))
}

/// Each mask has a row per split.
fn splits(arrays: Arrays<'_>) -> Result<Vec<Split>> {
    let masks = [arrays.matrix("train_masks")?, arrays.matrix("val_masks")?, arrays.matrix("test_masks")?];
    if masks.iter().any(|mask| mask.shape() != masks[0].shape()) {
        return Err(arrays.fault("the masks differ in shape"));
    }
    let masks = masks.each_ref().map(|mask| if mask.ncols() == 1 { mask.transpose() } else { mask.as_ref() });
    let part =
        |split, node| masks.iter().position(|mask| mask[(split, node)] != 0.0).map(|part| Part::ALL[part]);
    Ok((0..masks[0].nrows())
        .map(|split| Split::predefined((0..masks[0].ncols()).map(|node| part(split, node))))
        .collect())
}
