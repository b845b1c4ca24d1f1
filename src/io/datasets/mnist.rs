//! MNIST's digits (LeCun et al. 1998), in IDX files, as signals on the graph of Defferrard et al. (2016):
//! each pixel is joined to its eight nearest, with the weight exp(−d²/σ²).

use crate::data::{Features, Labels, Part, Split};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Nodes};
use crate::io::GraphOptions;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::admit;
use crate::note::Note;

pub(super) fn marks(name: &str) -> bool {
    name.ends_with("-images-idx3-ubyte") || name.ends_with("-images.idx3-ubyte")
}

pub(super) fn read(
    bundle: &Bundle,
    marker: &Member,
    options: &GraphOptions,
    _: &mut Vec<Note>,
) -> Result<Draft> {
    let mut files: Vec<&Member> = bundle
        .members()
        .iter()
        .filter(|own| marks(&own.name) && own.path.parent() == marker.path.parent())
        .collect();
    files.sort_by_key(|own| !own.name.contains("train"));
    let (mut pixels, mut digits, mut counts, mut shape) = (Vec::new(), Vec::new(), Vec::new(), None);
    for images in files {
        let labels =
            bundle.require(images, &images.name.replace("images", "labels").replace("idx3", "idx1"))?;
        let (([count, rows, columns], values), ([labelled], classes)) =
            (idx(bundle, images)?, idx(bundle, labels)?);
        if count != labelled
            || *shape.get_or_insert((rows, columns)) != (rows, columns)
            || rows.min(columns) < 3
            || count == 0
        {
            return Err(Error::input(
                &images.path,
                format!(
                    "{count} images of {rows}×{columns} do not fit {labelled} labels and the other files"
                ),
            ));
        }
        pixels.extend(values);
        digits.extend(classes);
        counts.push(count);
    }
    let (rows, columns) = shape.unwrap_or_default();
    admit(
        &marker.path,
        rows * columns,
        8 * rows * columns + pixels.iter().filter(|&&value| value > 0).count(),
        options,
    )?;
    let images = pixels
        .chunks_exact(rows * columns)
        .map(|image| image.iter().map(|&value| f64::from(value) / 255.0).enumerate());
    let signals = Features::from_rows(rows * columns, images);
    // The usual 55,000, 5,000 and 10,000. A file on its own has no split, and its end is no fair sample of it.
    let ends = [counts[0] * 11 / 12, counts[0]];
    let part = |at: usize| Some(Part::ALL[ends.iter().filter(|&&end| at >= end).count()]);
    let split = (counts.len() > 1).then(|| Split::predefined((0..digits.len()).map(part)));
    Ok(Draft::from(grid(rows, columns, options)?).after_build(move |dataset| {
        let dataset = dataset.with_signals(Nodes::numbered(digits.len())?, signals?)?;
        dataset
            .with_labels(Labels::new(digits.iter().map(|digit| Some(digit.to_string()))))?
            .with_splits(split)
    }))
}

/// An array of bytes: the code of its type, its number of dimensions, their lengths, and the values.
fn idx<const D: usize>(bundle: &Bundle, member: &Member) -> Result<([usize; D], Vec<u8>)> {
    let mut bytes = bundle.bytes(member)?;
    if bytes.len() < 4 + 4 * D || bytes[..4] != [0, 0, 8, D as u8] {
        return Err(Error::input(
            &member.path,
            format!("this is no IDX file of bytes in {D} dimensions; download it again"),
        ));
    }
    let shape: [usize; D] = std::array::from_fn(|d| u32::from_be_bytes(bytes.as_chunks().0[d + 1]) as usize);
    bytes.drain(..4 + 4 * D);
    if shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length)) != Some(bytes.len()) {
        return Err(Error::input(
            &member.path,
            format!(
                "the file declares the shape {shape:?}, but has {} values; download it again",
                bytes.len()
            ),
        ));
    }
    Ok((shape, bytes))
}

/// σ is the mean distance to the eighth neighbour. Of pixels that are equally far, the earlier is nearer.
fn grid(rows: usize, columns: usize, options: &GraphOptions) -> Result<GraphBuilder> {
    let (n, mut edges, mut reach) = (rows * columns, Vec::new(), 0.0);
    for i in 0..n {
        let (y, x) = (i / columns, i % columns);
        let around = |at: usize, end: usize| at.saturating_sub(2)..end.min(at + 3);
        let pixel = |v: usize, u: usize| (v.abs_diff(y).pow(2) + u.abs_diff(x).pow(2), v * columns + u);
        let mut near: Vec<_> =
            around(y, rows).flat_map(|v| around(x, columns).map(move |u| pixel(v, u))).collect();
        near.sort_unstable();
        reach += (near[8].0 as f64).sqrt() / n as f64;
        edges.extend(near[1..=8].iter().map(|&(squared, j)| (i.min(j), i.max(j), squared)));
    }
    edges.sort_unstable();
    edges.dedup();
    let weight =
        |squared: usize| if options.unweighted { 1.0 } else { (-(squared as f64) / (reach * reach)).exp() };
    Ok(GraphBuilder::new(Nodes::numbered(n)?)
        .edges(edges.into_iter().map(|(i, j, squared)| (i, j, weight(squared)))))
}
