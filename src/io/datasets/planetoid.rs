//! Planetoid's citation graphs (Yang et al. 2016): the files `ind.NAME.PART`.
//!
//! The first nodes are the rows of `allx` and `ally`, and row i of `tx` and `ty` is node `test.index[i]`.
//! The rows of `y` train, and the next 500 validate.

use super::pickle::{Object, Pickle};
use crate::data::{Features, Labels, Part, Split};
use crate::error::{Error, Result, file_name, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::array::compressed::Compressed;
use crate::io::files::bundle::{Bundle, Member, missing};
use crate::io::graph::draft::Draft;
use crate::note::Note;

const VALIDATION: usize = 500;

pub(super) fn marks(name: &str) -> bool {
    name.starts_with("ind.") && name.ends_with(".graph")
}

pub(super) fn read(
    bundle: &Bundle,
    graph: &Member,
    options: &GraphOptions,
    _: &mut Vec<Note>,
) -> Result<Draft> {
    let name = |part: &str| format!("{}{part}", graph.name.trim_end_matches("graph"));
    let part = |part: &str| bundle.require(graph, &name(part));
    let [train, known, tested] =
        ["y", "ally", "ty"].map(|name| unpickle(bundle, part(name)?, "one-hot labels", classes));
    let (train, known, tested) = (train?.len(), known?, tested?);
    let (listed, arcs) = unpickle(bundle, graph, "lists of neighbours", arcs)?;
    let n = listed.max(known.len() + tested.len());
    let disagree =
        |what: String| Error::input(&bundle.path, format!("{what}; the files belong to different data sets"));

    // Each node's row among those of `allx` and then `tx`.
    let mut rows: Vec<Option<usize>> = (0..n).map(|i| (i < known.len()).then_some(i)).collect();
    let (index, mut count) = (bundle.text(part("test.index")?)?, 0);
    for word in index.text.split_whitespace() {
        let slot = word.parse().ok().and_then(|node: usize| rows.get_mut(node)).filter(|slot| slot.is_none());
        *slot.ok_or_else(|| {
            index.error_in(word, format!("{} is not a test node, or comes twice", quoted(word)))
        })? = Some(known.len() + count);
        count += 1;
    }
    if count != tested.len() || train > known.len() {
        return Err(disagree(format!("there are {count} test nodes and {} test labels", tested.len())));
    }
    if let Some(node) = arcs.iter().flatten().find(|&&node| node as usize >= n) {
        return Err(disagree(format!("the graph names node {node}, but there are {n} nodes")));
    }

    let draft = Draft::of_mutual_arcs(Nodes::numbered(n)?, arcs, options);
    let class = |row: usize| *known.get(row).unwrap_or_else(|| &tested[row - known.len()]);
    let labels = Labels::new(rows.iter().map(|&row| Some(class(row?)?.to_string())));
    let splits = [Split::predefined(rows.iter().map(|&row| match row? {
        row if row >= known.len() => Some(Part::Test),
        row if row < train => Some(Part::Train),
        row => (row < train + VALIDATION).then_some(Part::Validation),
    }))];
    let draft = draft.after_build(|dataset| dataset.with_labels(labels)?.with_splits(splits));
    if let Some(absent) = ["allx", "tx"].into_iter().find(|name| part(name).is_err()) {
        let fault = format!("{}: {}", file_name(&bundle.path), missing(&name(absent)));
        return Ok(draft.after_build(|mut dataset| {
            dataset.incomplete = Some(fault);
            Ok(dataset)
        }));
    }
    let [all, test] = ["allx", "tx"].map(|name| unpickle(bundle, part(name)?, "a sparse matrix", matrix));
    let (all, test) = (all?, test?);
    if (all.height(), test.height(), all.width) != (known.len(), tested.len(), test.width) {
        return Err(disagree("the features and the labels differ in shape".into()));
    }
    let row = |row: usize| if row < known.len() { all.row(row) } else { test.row(row - known.len()) };
    let features = Features::from_rows(all.width, rows.iter().map(|at| at.iter().flat_map(|&at| row(at))));
    Ok(draft.after_build(|dataset| dataset.with_features(features?)))
}

fn unpickle<R>(
    bundle: &Bundle,
    member: &Member,
    what: &str,
    read: fn(Object<'_>, usize) -> Option<R>,
) -> Result<R> {
    let bytes = bundle.bytes(member)?;
    let pickle = Pickle::parse(&bytes).map_err(|fault| Error::input(&member.path, fault))?;
    read(pickle.top(), bytes.len()).ok_or_else(|| {
        Error::input(&member.path, format!("the pickle does not hold {what}; download it again"))
    })
}

fn classes(array: Object<'_>, _: usize) -> Option<Vec<Option<usize>>> {
    let (shape, values) = array.array()?;
    let [_, width @ (1..)] = shape[..] else { return None };
    Some(values.chunks_exact(width).map(|row| row.iter().position(|&value| value > 0.0)).collect())
}

fn matrix(matrix: Object<'_>, _: usize) -> Option<Compressed> {
    let [offsets, columns, values] =
        ["indptr", "indices", "data"].map(|name| Some(matrix.attribute(name)?.array()?.1));
    let width = matrix.attribute("_shape")?.items().nth(1)?.index()?;
    Compressed::new(width, &offsets?, &columns?, values?).ok()
}

/// How many nodes are listed, and the arcs. A pickle of `size` bytes has fewer, unless it reuses lists.
fn arcs(lists: Object<'_>, size: usize) -> Option<(usize, Vec<[u32; 2]>)> {
    let mut arcs = Vec::new();
    for (node, neighbors) in lists.entries() {
        for neighbor in neighbors.items() {
            arcs.push([node.index()? as u32, neighbor.index()? as u32]);
        }
        if arcs.len() > size {
            return None;
        }
    }
    (!arcs.is_empty()).then_some((lists.entries().len(), arcs))
}
