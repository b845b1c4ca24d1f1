//! Planetoid's citation graphs (Yang et al. 2016): the files `ind.NAME.PART`, most of which are pickles.
//!
//! | Part | What it holds |
//! |---|---|
//! | `graph` | Each node's neighbours |
//! | `allx`, `ally` | The features and one-hot labels of the first nodes, which are all but the test nodes |
//! | `y` | The labels of the training nodes, which are the first of those |
//! | `tx`, `ty` | The features and labels of the test nodes |
//! | `test.index` | The node that each row of `tx` and `ty` belongs to |
//!
//! Below, a *row* counts through `allx` and then `tx`, or through `ally` and then `ty`.

use super::pickle::{Object, Pickle};
use super::read_text;
use crate::data::{Features, Labels, Part, Split};
use crate::error::{Error, Result, file_name, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::array::compressed::Compressed;
use crate::io::files::budget::Budget;
use crate::io::files::bundle::{Bundle, Member, missing_file_message};
use crate::io::graph::draft::Draft;
use crate::note::Note;

/// How many nodes after the training nodes validate, as in Kipf and Welling (2017).
const VALIDATION_NODES: usize = 500;

/// An estimate of the memory for a node's row, class and part.
const BYTES_PER_NODE: usize = 64;

/// The marker is `ind.NAME.graph`.
pub(super) fn is_marker(name: &str) -> bool {
    name.starts_with("ind.") && name.ends_with(".graph")
}

/// Reads the graph with its labels and its standard split, and its features unless their files are missing.
pub(super) fn read(
    bundle: &Bundle,
    marker: &Member,
    options: &GraphOptions,
    _: &mut Vec<Note>,
) -> Result<Draft> {
    let files = Files { bundle, marker };
    let train_count = files.classes("y")?.len();
    let other_classes = files.classes("ally")?;
    let test_classes = files.classes("ty")?;
    let counts = RowCounts { train: train_count, non_test: other_classes.len(), test: test_classes.len() };
    let Adjacency { node_count, arcs } = files.adjacency()?;
    let n = node_count.max(counts.non_test + counts.test);
    bundle.budget.spend(n, BYTES_PER_NODE)?;
    let rows = files.row_of_each_node(n, counts)?;
    if let Some(node) = arcs.iter().flatten().find(|&&node| node as usize >= n) {
        return Err(files.mismatch(&format!("the graph names node {node}, but there are {n} nodes")));
    }

    let class_of_row = [other_classes, test_classes].concat();
    let labels = Labels::new(rows.iter().map(|&row| Some(class_of_row[row?]?.to_string())));
    let split = Split::predefined(rows.iter().map(|&row| counts.part_of(row?)));
    let draft = Draft::of_mutual_arcs(Nodes::numbered(n)?, arcs, options)
        .after_build(|dataset| dataset.with_labels(labels)?.with_splits([split]));

    // Without features the graph can still be analysed, so only training refuses it.
    if let Some(absent) = ["allx", "tx"].into_iter().find(|part| files.member(part).is_err()) {
        let reason = format!("{}: {}", file_name(&bundle.path), missing_file_message(&files.name(absent)));
        return Ok(draft.after_build(|mut dataset| {
            dataset.incomplete = Some(reason);
            Ok(dataset)
        }));
    }
    let others = files.sparse_matrix("allx")?;
    let test = files.sparse_matrix("tx")?;
    if others.height() != counts.non_test || test.height() != counts.test || others.width != test.width {
        return Err(files.mismatch("the features and the labels differ in shape"));
    }
    let features = features_by_node(&rows, &others, &test);
    Ok(draft.after_build(|dataset| dataset.with_features(features?)))
}

/// How many rows the files of labels have.
#[derive(Clone, Copy)]
struct RowCounts {
    /// In `y`.
    train: usize,
    /// In `ally`.
    non_test: usize,
    /// In `ty`.
    test: usize,
}

impl RowCounts {
    /// The part of the standard split that a row is in, if any.
    fn part_of(self, row: usize) -> Option<Part> {
        if row >= self.non_test {
            Some(Part::Test)
        } else if row < self.train {
            Some(Part::Train)
        } else if row < self.train + VALIDATION_NODES {
            Some(Part::Validation)
        } else {
            None
        }
    }
}

/// The content of `ind.NAME.graph`.
struct Adjacency {
    /// How many nodes have a list of neighbours.
    node_count: usize,
    arcs: Vec<[u32; 2]>,
}

/// The files of one data set, by the parts that their names end in.
struct Files<'a> {
    bundle: &'a Bundle,
    marker: &'a Member,
}

impl Files<'_> {
    fn name(&self, part: &str) -> String {
        format!("{}{part}", self.marker.name.trim_end_matches("graph"))
    }

    fn member(&self, part: &str) -> Result<&Member> {
        self.bundle.require_sibling(self.marker, &self.name(part))
    }

    /// The error for files that contradict each other.
    fn mismatch(&self, how: &str) -> Error {
        Error::input(&self.bundle.path, format!("{how}; the files belong to different data sets"))
    }

    /// Parses a pickle, and lets `convert` take the `expected` value from it.
    fn unpickle<R>(
        &self,
        member: &Member,
        expected: &str,
        convert: fn(&Pickle<'_>, &Budget) -> Option<R>,
    ) -> Result<R> {
        let bytes = self.bundle.bytes(member)?;
        let budget = &self.bundle.budget;
        let converted = Pickle::parse(&bytes, budget).map(|pickle| convert(&pickle, budget));
        // Both steps give up once the budget is overdrawn, and then the file is not at fault.
        budget.check(0, 0)?;
        converted.map_err(|message| Error::input(&member.path, message))?.ok_or_else(|| {
            Error::input(&member.path, format!("the pickle does not hold {expected}; download it again"))
        })
    }

    fn classes(&self, part: &str) -> Result<Vec<Option<usize>>> {
        self.unpickle(self.member(part)?, "one-hot labels", classes_of_one_hot)
    }

    fn sparse_matrix(&self, part: &str) -> Result<Compressed> {
        self.unpickle(self.member(part)?, "a sparse matrix", |pickle, budget| {
            csr_matrix(pickle.root(), budget)
        })
    }

    fn adjacency(&self) -> Result<Adjacency> {
        self.unpickle(self.marker, "lists of neighbours", adjacency_lists)
    }

    /// The row of each of the `n` nodes. Some have none: CiteSeer's test indices have gaps.
    fn row_of_each_node(&self, n: usize, counts: RowCounts) -> Result<Vec<Option<usize>>> {
        let mut rows: Vec<Option<usize>> = (0..counts.non_test).map(Some).collect();
        rows.resize(n, None);
        let index = read_text(self.bundle, self.member("test.index")?)?;
        let mut test_nodes = 0;
        for word in index.text.split_whitespace() {
            match word.parse::<usize>() {
                Ok(node) if node < n && rows[node].is_none() => {
                    rows[node] = Some(counts.non_test + test_nodes)
                }
                _ => {
                    let message = format!("{} is not a test node, or comes twice", quoted(word));
                    return Err(index.error_in(word, message));
                }
            }
            test_nodes += 1;
        }
        if test_nodes != counts.test || counts.train > counts.non_test {
            let how = format!("there are {test_nodes} test nodes and {} test labels", counts.test);
            return Err(self.mismatch(&how));
        }
        Ok(rows)
    }
}

/// The rows of `allx` and `tx` in the order of the nodes. A node without a row gets zeros.
fn features_by_node(rows: &[Option<usize>], others: &Compressed, test: &Compressed) -> Result<Features> {
    let entries = |row: usize| {
        if row < others.height() { others.row(row) } else { test.row(row - others.height()) }
    };
    Features::from_rows(others.width, rows.iter().map(|row| row.map(entries).into_iter().flatten()))
}

/// The column of the 1 in each row of a NumPy matrix. A row of zeros has no class.
fn classes_of_one_hot(pickle: &Pickle<'_>, budget: &Budget) -> Option<Vec<Option<usize>>> {
    let array = pickle.root().array(budget)?;
    let [_, width] = array.shape[..] else { return None };
    if width == 0 {
        return None;
    }
    Some(array.values.chunks_exact(width).map(|row| row.iter().position(|&value| value > 0.0)).collect())
}

/// A SciPy `csr_matrix`.
fn csr_matrix(matrix: Object<'_>, budget: &Budget) -> Option<Compressed> {
    let offsets = matrix.attribute("indptr")?.array(budget)?.values;
    let columns = matrix.attribute("indices")?.array(budget)?.values;
    let values = matrix.attribute("data")?.array(budget)?.values;
    let width = matrix.attribute("_shape")?.items().nth(1)?.index()?;
    Compressed::new(width, &offsets, &columns, values).ok()
}

/// A dictionary from each node to a list of its neighbours.
fn adjacency_lists(pickle: &Pickle<'_>, budget: &Budget) -> Option<Adjacency> {
    let lists = pickle.root();
    let mut meter = budget.meter();
    let mut arcs = Vec::new();
    for (node, neighbors) in lists.entries() {
        for neighbor in neighbors.items() {
            arcs.push([node.index()? as u32, neighbor.index()? as u32]);
        }
        meter.reach(size_of_val(&arcs[..])).ok()?;
        // Each arc takes at least a byte. More arcs mean that one list is used over and over, by which a small
        // file could fill the memory.
        if arcs.len() > pickle.byte_count() {
            return None;
        }
    }
    if arcs.is_empty() {
        return None;
    }
    Some(Adjacency { node_count: lists.entries().len(), arcs })
}
