//! The Entities sets (Ristoski et al. 2016): a knowledge graph in N-Triples, whose literals are nodes too,
//! and tables of the entities that train and test.

use foldhash::HashMap;
use oxttl::NTriplesParser;

use crate::data::{Labels, Part, Relations, Split};
use crate::error::{Error, Result, quoted};
use crate::graph::{GraphBuilder, Nodes};
use crate::io::GraphOptions;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::text::lines;
use crate::note::Note;

pub(super) fn marks(name: &str) -> bool {
    name.ends_with("_stripped.nt")
}

pub(super) fn read(
    bundle: &Bundle,
    triples: &Member,
    options: &GraphOptions,
    _: &mut Vec<Note>,
) -> Result<Draft> {
    let bare = |term: String| {
        term.strip_prefix('<').and_then(|iri| iri.strip_suffix('>')).map_or(term.clone(), Into::into)
    };
    let (mut places, mut names) = (HashMap::<String, u32>::default(), Vec::new());
    let (mut arcs, mut types) = (Vec::new(), Vec::new());
    for triple in NTriplesParser::new().lenient().for_slice(&bundle.text(triples)?.text) {
        let triple = triple.map_err(|error| {
            Error::input(&triples.path, format!("the triples are damaged or cut short ({error})"))
        })?;
        arcs.push([triple.subject.to_string(), triple.object.to_string()].map(|term| {
            *places.entry(bare(term)).or_insert_with_key(|name| {
                names.push(name.clone());
                names.len() as u32 - 1
            })
        }));
        types.push(Some(triple.predicate.into_string()));
    }

    let (mut classes, mut parts) = (vec![None; names.len()], vec![None; names.len()]);
    for (name, part) in [("trainingSet.tsv", Part::Train), ("testSet.tsv", Part::Test)] {
        let source = bundle.text(bundle.require(triples, name)?)?;
        let mut rows = lines(&source.text).filter(|line| !line.trim().is_empty());
        let column =
            rows.next().and_then(|header| header.split('\t').position(|cell| cell.starts_with("label")));
        let column = column.ok_or_else(|| source.error(0, "no column's name starts with \"label\""))?;
        for line in rows {
            let node = line
                .split('\t')
                .enumerate()
                .filter(|cell| cell.0 != column)
                .find_map(|cell| places.get(cell.1));
            let (&node, class) = node.zip(line.split('\t').nth(column)).ok_or_else(|| {
                source.error_in(line, format!("{} gives no entity of the graph a label", quoted(line)))
            })?;
            (classes[node as usize], parts[node as usize]) = (Some(class.to_owned()), Some(part));
        }
    }
    let relations = Relations::new(arcs.iter().copied(), &Labels::new(types));
    let builder = GraphBuilder::from_parts(Nodes::from_distinct(names), arcs, Vec::new());
    Ok(Draft::from(builder.directed(options.directed.unwrap_or(true))).after_build(|mut dataset| {
        dataset.relations = Some(relations);
        dataset.with_labels(Labels::new(classes))?.with_splits([Split::predefined(parts)])
    }))
}
