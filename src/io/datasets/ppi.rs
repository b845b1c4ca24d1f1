//! PPI (Zitnik and Leskovec 2017): for each of `train`, `valid` and `test`, some graphs in node-link JSON,
//! with arrays of the nodes' features, their many labels and their graphs. As in PyTorch Geometric, edges have no
//! weights.

use faer::Mat;

use super::read_text;
use crate::data::{Features, Labels, Part, Split, Task};
use crate::error::{Error, Result, file_name};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::array::compressed::BYTES_PER_FEATURE;
use crate::io::array::npy;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::graph::formats::node_link::File;
use crate::io::text::Source;
use crate::note::Note;

/// What the names of each part's files start with.
const PARTS: [(&str, Part); 3] = [("train", Part::Train), ("valid", Part::Validation), ("test", Part::Test)];

/// An estimate of the memory for the name of a node's graph.
const BYTES_PER_NODE: usize = 128;

/// The markers are the three files `PART_graph_id.npy`.
pub(super) fn is_marker(name: &str) -> bool {
    name.strip_suffix("_graph_id.npy").is_some_and(|prefix| PARTS.iter().any(|&(known, _)| known == prefix))
}

/// Reads the parts that are there into one graph. It has a split only if all three are.
pub(super) fn read(
    bundle: &Bundle,
    marker: &Member,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let mut union = Union::default();
    let mut absent = Vec::new();
    for (name, part) in PARTS {
        let prefix = format!("{name}_");
        if bundle.members().iter().any(|member| member.name.starts_with(&prefix)) {
            union.read_part(bundle, marker, name, part)?;
        } else {
            absent.push(name);
        }
    }
    let mut splits = Vec::new();
    if absent.is_empty() {
        splits.push(Split::predefined(union.parts));
    } else {
        notes.push(Note::warning(format!(
            "{}: the files of {} are missing, so it has no split of its own",
            file_name(&bundle.path),
            absent.join(" and ")
        )));
    }
    let features = stack_rows(&union.features);
    let tags = stack_rows(&union.tags);
    let graph_names = union.graph_names;
    let draft = Draft::of_mutual_arcs(Nodes::numbered(graph_names.len())?, union.arcs, options);
    Ok(draft.after_build(move |dataset| {
        dataset
            .with_graphs(Labels::new(graph_names), Task::Nodes)?
            .with_features(features?)?
            .with_tags(tags?)?
            .with_splits(splits)
    }))
}

/// The disjoint union of the parts that have been read, with their nodes numbered through.
#[derive(Default)]
struct Union {
    arcs: Vec<[u32; 2]>,
    /// For each node, the name of its graph, such as `train-3`.
    graph_names: Vec<Option<String>>,
    /// For each node, its part of the split.
    parts: Vec<Option<Part>>,
    /// For each part, a matrix with a row per node.
    features: Vec<Mat<f64>>,
    /// For each part, a matrix with a row per node and a column per label.
    tags: Vec<Mat<f64>>,
}

impl Union {
    /// Adds the part whose files start with `name`.
    fn read_part(&mut self, bundle: &Bundle, marker: &Member, name: &str, part: Part) -> Result<()> {
        let member = |suffix: &str| bundle.require_sibling(marker, &format!("{name}_{suffix}"));
        let graph_ids = read_array(bundle, member("graph_id.npy")?)?;
        let features = read_array(bundle, member("feats.npy")?)?;
        let tags = read_array(bundle, member("labels.npy")?)?;
        let links = read_text(bundle, member("graph.json")?)?;

        let n = graph_ids.nrows();
        let fits = |array: &Mat<f64>, earlier: &[Mat<f64>]| {
            array.nrows() == n && earlier.iter().all(|other| other.ncols() == array.ncols())
        };
        if graph_ids.ncols() != 1 || !fits(&features, &self.features) || !fits(&tags, &self.tags) {
            let message = format!("the arrays of {name} do not fit together; download them again");
            return Err(Error::input(&bundle.path, message));
        }
        bundle.budget.spend(n, BYTES_PER_NODE + BYTES_PER_FEATURE * (features.ncols() + tags.ncols()))?;
        self.add_links(&links, n)?;
        self.graph_names.extend(graph_ids.col(0).iter().map(|id| Some(format!("{name}-{id}"))));
        self.parts.resize(self.graph_names.len(), Some(part));
        self.features.push(features);
        self.tags.push(tags);
        Ok(())
    }

    /// Adds the links among a part's `n` nodes, which will follow the nodes that are already there.
    fn add_links(&mut self, json: &Source, n: usize) -> Result<()> {
        let offset = self.graph_names.len();
        for link in File::parse(json)?.links {
            let end = |key: &str| {
                let node: usize = link.get(key)?.parse().ok()?;
                (node < n).then(|| (offset + node) as u32)
            };
            let (Some(source), Some(target)) = (end("source"), end("target")) else {
                return Err(Error::input(&json.path, format!("a link does not join two of the {n} nodes")));
            };
            self.arcs.push([source, target]);
        }
        Ok(())
    }
}

fn read_array(bundle: &Bundle, member: &Member) -> Result<Mat<f64>> {
    npy::from_bytes(&member.path, &bundle.bytes(member)?, &bundle.budget)
}

/// The rows of matrices of the same width, one matrix below the other.
fn stack_rows(matrices: &[Mat<f64>]) -> Result<Features> {
    let width = matrices.first().map_or(0, |matrix| matrix.ncols());
    let rows = matrices.iter().flat_map(|matrix| matrix.row_iter());
    Features::from_rows(width, rows.map(|row| row.iter().copied().enumerate()))
}
