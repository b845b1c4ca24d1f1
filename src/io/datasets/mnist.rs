//! MNIST's digits (LeCun et al. 1998), in IDX files, as signals on the graph of Defferrard et al. (2016):
//! each pixel is joined to its eight nearest, with the weight exp(−d²/σ²).

use crate::data::{Features, Labels, Part, Split};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Nodes};
use crate::io::GraphOptions;
use crate::io::array::compressed::BYTES_PER_FEATURE;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::admit;
use crate::note::Note;

/// How many nearest pixels each pixel is joined to, as in Defferrard et al.
const NEIGHBORS: usize = 8;
/// How many rows and columns away those are looked for. Even a corner has eight other pixels within two.
const SEARCH_RADIUS: usize = 2;
/// The IDX format's code for values that are unsigned bytes.
const IDX_BYTES: u8 = 8;

/// An estimate of the memory for an edge while the graph is made, or for an image's name, label and part.
const BYTES_PER_EDGE_OR_IMAGE: usize = 40;

/// The markers are the files of images. Copies of MNIST spell their names in two ways.
pub(super) fn is_marker(name: &str) -> bool {
    name.ends_with("-images-idx3-ubyte") || name.ends_with("-images.idx3-ubyte")
}

/// Reads the images as signals with values in 0…1, and their digits as labels.
pub(super) fn read(
    bundle: &Bundle,
    marker: &Member,
    options: &GraphOptions,
    _: &mut Vec<Note>,
) -> Result<Draft> {
    let Images { height, width, pixels, digits, count_per_file } = read_images(bundle, marker)?;
    let n = height * width;
    let nonzero_pixels = pixels.iter().filter(|&&value| value > 0).count();
    admit(&marker.path, n, NEIGHBORS * n + nonzero_pixels, options)?;
    bundle.budget.spend(nonzero_pixels, BYTES_PER_FEATURE)?;
    bundle.budget.spend(NEIGHBORS * n + digits.len(), BYTES_PER_EDGE_OR_IMAGE)?;

    let brightness = |&value: &u8| f64::from(value) / f64::from(u8::MAX);
    let signals =
        Features::from_rows(n, pixels.chunks_exact(n).map(|image| image.iter().map(brightness).enumerate()));
    // One file alone gets no split, since the images at its end are no fair sample of it.
    let mut splits = Vec::new();
    if count_per_file.len() > 1 {
        splits.push(usual_split(count_per_file[0], digits.len()));
    }
    Ok(Draft::from(pixel_graph(height, width, options)?).after_build(move |dataset| {
        dataset
            .with_signals(Nodes::numbered(digits.len())?, signals?)?
            .with_labels(Labels::new(digits.iter().map(|digit| Some(digit.to_string()))))?
            .with_splits(splits)
    }))
}

/// The content of all the files, with the training file's first.
#[derive(Default)]
struct Images {
    height: usize,
    width: usize,
    /// Image after image, and row after row within each.
    pixels: Vec<u8>,
    /// The digit that each image shows.
    digits: Vec<u8>,
    /// How many images came from each file.
    count_per_file: Vec<usize>,
}

/// Reads every file of images in the marker's folder, and its file of labels.
fn read_images(bundle: &Bundle, marker: &Member) -> Result<Images> {
    let mut files: Vec<&Member> =
        bundle.members().iter().filter(|file| is_marker(&file.name) && file.is_sibling_of(marker)).collect();
    files.sort_by_key(|file| !file.name.contains("train"));
    let mut images = Images::default();
    for file in files {
        let labels_name = file.name.replace("images", "labels").replace("idx3", "idx1");
        let labels_file = bundle.require_sibling(file, &labels_name)?;
        let ([count, height, width], pixels) = read_idx(bundle, file)?;
        let ([label_count], digits) = read_idx(bundle, labels_file)?;
        if images.count_per_file.is_empty() {
            images.height = height;
            images.width = width;
        }
        let same_size = height == images.height && width == images.width;
        let has_enough_neighbors = height.min(width) > SEARCH_RADIUS;
        if count == 0 || count != label_count || !same_size || !has_enough_neighbors {
            let message = format!(
                "{count} images of {height}×{width} do not fit {label_count} labels and the other files"
            );
            return Err(Error::input(&file.path, message));
        }
        bundle.budget.spend(pixels.len(), 1)?;
        images.pixels.extend(pixels);
        images.digits.extend(digits);
        images.count_per_file.push(count);
    }
    Ok(images)
}

/// The shape and the values of an IDX file of bytes in `D` dimensions.
///
/// Its header is 1 + `D` words of four bytes. The first has two zeros, the code of the values' type, and `D`. The
/// others are the lengths of the dimensions, in big-endian order.
fn read_idx<const D: usize>(bundle: &Bundle, member: &Member) -> Result<([usize; D], Vec<u8>)> {
    let mut bytes = bundle.bytes(member)?;
    let (words, _) = bytes.as_chunks::<4>();
    if words.len() < 1 + D || words[0] != [0, 0, IDX_BYTES, D as u8] {
        let message = format!("this is no IDX file of bytes in {D} dimensions; download it again");
        return Err(Error::input(&member.path, message));
    }
    let shape: [usize; D] = std::array::from_fn(|d| u32::from_be_bytes(words[1 + d]) as usize);
    bytes.drain(..4 * (1 + D));
    let declared = shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length));
    let found = bytes.len();
    if declared != Some(found) {
        let message =
            format!("the file declares the shape {shape:?}, but has {found} values; download it again");
        return Err(Error::input(&member.path, message));
    }
    Ok((shape, bytes))
}

/// The last twelfth of the training file validates, and the other files test. For the whole of MNIST that gives
/// the usual 55,000, 5,000 and 10,000.
fn usual_split(in_training_file: usize, total: usize) -> Split {
    let mut parts = vec![Some(Part::Train); in_training_file * 11 / 12];
    parts.resize(in_training_file, Some(Part::Validation));
    parts.resize(total, Some(Part::Test));
    Split::predefined(parts)
}

/// The nearest-neighbour graph of the pixels. σ is the mean distance from a pixel to its furthest neighbour.
fn pixel_graph(height: usize, width: usize, options: &GraphOptions) -> Result<GraphBuilder> {
    let n = height * width;
    let mut edges = Vec::new();
    let mut sigma = 0.0;
    for i in 0..n {
        // The nearest pixel is `i` itself.
        let nearby = nearby_pixels(i, height, width);
        for &(squared_distance, j) in &nearby[1..=NEIGHBORS] {
            edges.push((i.min(j), i.max(j), squared_distance));
        }
        let (furthest_squared, _) = nearby[NEIGHBORS];
        sigma += (furthest_squared as f64).sqrt() / n as f64;
    }
    edges.sort_unstable();
    edges.dedup();
    let weight = |squared_distance: usize| {
        if options.unweighted { 1.0 } else { (-(squared_distance as f64) / (sigma * sigma)).exp() }
    };
    let edges = edges.into_iter().map(|(i, j, squared_distance)| (i, j, weight(squared_distance)));
    Ok(GraphBuilder::new(Nodes::numbered(n)?).edges(edges))
}

/// The pixels around `pixel` as (squared distance, index), nearest first. Ties go to the lower index.
fn nearby_pixels(pixel: usize, height: usize, width: usize) -> Vec<(usize, usize)> {
    let row = pixel / width;
    let column = pixel % width;
    let around =
        |centre: usize, end: usize| centre.saturating_sub(SEARCH_RADIUS)..end.min(centre + SEARCH_RADIUS + 1);
    let mut nearby = Vec::new();
    for y in around(row, height) {
        for x in around(column, width) {
            nearby.push((y.abs_diff(row).pow(2) + x.abs_diff(column).pow(2), y * width + x));
        }
    }
    nearby.sort_unstable();
    nearby
}
