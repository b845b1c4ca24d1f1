//! PPI (Zitnik and Leskovec 2017): for each of `train`, `valid` and `test`, some graphs in node-link JSON,
//! with arrays of the nodes' features, their many labels and their graphs. As in PyG, edges have no weights.

use crate::data::{Features, Labels, Part, Split, Task};
use crate::error::{Error, Result, file_name};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::array::npy;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::graph::formats::node_link::File;
use crate::note::Note;

const PARTS: [&str; 3] = ["train", "valid", "test"];

pub(super) fn marks(name: &str) -> bool {
    name.strip_suffix("_graph_id.npy").is_some_and(|part| PARTS.contains(&part))
}

pub(super) fn read(
    bundle: &Bundle,
    marker: &Member,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let (mut arcs, mut graphs, mut parts, mut arrays) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let present =
        |name: &&str| bundle.members().iter().any(|member| member.name.starts_with(&format!("{name}_")));
    for (name, &part) in PARTS.iter().zip(Part::ALL).filter(|(name, _)| present(name)) {
        let member = |what: &str| bundle.require(marker, &format!("{name}_{what}"));
        let array = |what: &str| {
            member(what)
                .and_then(|own| npy::from_bytes::<f64>(&own.path, &bundle.bytes(own)?, &bundle.resources))
        };
        let (ids, both, source) = (
            array("graph_id.npy")?,
            [array("feats.npy")?, array("labels.npy")?],
            bundle.text(member("graph.json")?)?,
        );
        let (first, n) = (graphs.len(), ids.nrows());
        let like_first = |k: usize| {
            arrays.first().is_none_or(|first: &[faer::Mat<f64>; 2]| first[k].ncols() == both[k].ncols())
        };
        if ids.ncols() != 1 || (0..2).any(|k| both[k].nrows() != n || !like_first(k)) {
            return Err(Error::input(
                &bundle.path,
                format!("the arrays of {name} do not fit together; download them again"),
            ));
        }
        for link in File::parse(&source)?.links {
            let end = |key| {
                link.get(key)?.parse().ok().filter(|&node: &usize| node < n).map(|node| (first + node) as u32)
            };
            let ends = end("source").zip(end("target"));
            arcs.push(
                ends.ok_or_else(|| {
                    Error::input(&source.path, format!("a link does not join two of the {n} nodes"))
                })?
                .into(),
            );
        }
        graphs.extend(ids.col(0).iter().map(|id| Some(format!("{name}-{id}"))));
        parts.resize(graphs.len(), Some(part));
        arrays.push(both);
    }
    let whole = arrays.len() == PARTS.len();
    if !whole {
        let absent: Vec<&str> = PARTS.into_iter().filter(|name| !present(name)).collect();
        notes.push(Note::warning(format!(
            "{}: the files of {} are missing, so it has no split of its own",
            file_name(&bundle.path),
            absent.join(" and ")
        )));
    }
    let [features, tags] = [0, 1].map(|k| {
        let rows =
            arrays.iter().flat_map(|both| both[k].row_iter()).map(|row| row.iter().copied().enumerate());
        Features::from_rows(arrays.first().map_or(0, |both| both[k].ncols()), rows)
    });
    Ok(Draft::of_mutual_arcs(Nodes::numbered(graphs.len())?, arcs, options).after_build(move |dataset| {
        let dataset = dataset.with_graphs(Labels::new(graphs), Task::Nodes)?.with_features(features?)?;
        dataset.with_tags(tags?)?.with_splits(whole.then(|| Split::predefined(parts)))
    }))
}
