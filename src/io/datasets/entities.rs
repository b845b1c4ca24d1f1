//! The Entities sets (Ristoski et al. 2016): a knowledge graph in N-Triples, whose literals are nodes too,
//! and tables of the entities that train and test.

use foldhash::HashMap;
use oxttl::NTriplesParser;

use super::read_text;
use crate::data::{Labels, Part, Relations, Split};
use crate::error::{Error, Result, quoted};
use crate::graph::{GraphBuilder, Nodes};
use crate::io::GraphOptions;
use crate::io::files::bundle::{Bundle, Member};
use crate::io::graph::draft::Draft;
use crate::io::text::{Source, lines};
use crate::note::Note;

/// The tables of labelled entities, and the part of the split that each one lists.
const LABEL_FILES: [(&str, Part); 2] = [("trainingSet.tsv", Part::Train), ("testSet.tsv", Part::Test)];

/// An estimate of the memory for a node without its name, and for a triple without its predicate.
const BYTES_PER_NODE: usize = 256;
const BYTES_PER_TRIPLE: usize = 192;

/// The marker is the file of triples, from which the publishers stripped those that give the labels away.
pub(super) fn is_marker(name: &str) -> bool {
    name.ends_with("_stripped.nt")
}

/// Reads the graph, with the predicates as the types of its edges, and the labels with their split.
pub(super) fn read(
    bundle: &Bundle,
    triples: &Member,
    options: &GraphOptions,
    _: &mut Vec<Note>,
) -> Result<Draft> {
    let graph = KnowledgeGraph::parse(&read_text(bundle, triples)?)?;
    let mut classes = vec![None; graph.names.len()];
    let mut parts = vec![None; graph.names.len()];
    for (name, part) in LABEL_FILES {
        let table = read_text(bundle, bundle.require_sibling(triples, name)?)?;
        for (node, class) in graph.labelled_nodes(&table)? {
            classes[node] = Some(class.to_owned());
            parts[node] = Some(part);
        }
    }
    let relations = Relations::new(graph.arcs.iter().copied(), &Labels::new(graph.predicates));
    let builder = GraphBuilder::from_parts(Nodes::from_distinct(graph.names), graph.arcs, Vec::new())
        .directed(options.directed.unwrap_or(true));
    Ok(Draft::from(builder).after_build(|mut dataset| {
        dataset.relations = Some(relations);
        dataset.with_labels(Labels::new(classes))?.with_splits([Split::predefined(parts)])
    }))
}

/// Triples as arcs from subject to object.
#[derive(Default)]
struct KnowledgeGraph {
    /// The nodes' names, in the order of their first appearance.
    names: Vec<String>,
    /// The index of each name.
    indices: HashMap<String, u32>,
    arcs: Vec<[u32; 2]>,
    /// The predicate of each arc. Every arc has one.
    predicates: Vec<Option<String>>,
}

impl KnowledgeGraph {
    fn parse(source: &Source) -> Result<Self> {
        // Each name is kept three times, and the parser copies a triple that it is at.
        source.budget.spend(source.text.len(), 3)?;
        let mut meter = source.budget.meter();
        let mut graph = Self::default();
        for triple in NTriplesParser::new().lenient().for_slice(&source.text) {
            let triple = triple.map_err(|error| {
                Error::input(&source.path, format!("the triples are damaged or cut short ({error})"))
            })?;
            let subject = graph.node(&triple.subject.to_string());
            let object = graph.node(&triple.object.to_string());
            graph.arcs.push([subject, object]);
            graph.predicates.push(Some(triple.predicate.into_string()));
            meter.reach(BYTES_PER_NODE * graph.names.len() + BYTES_PER_TRIPLE * graph.arcs.len())?;
        }
        Ok(graph)
    }

    /// The index of an RDF term's node, which is added if it is new.
    fn node(&mut self, term: &str) -> u32 {
        // The tables of labels write an IRI without its angle brackets.
        let name = term.strip_prefix('<').and_then(|iri| iri.strip_suffix('>')).unwrap_or(term);
        if let Some(&index) = self.indices.get(name) {
            return index;
        }
        let index = self.names.len() as u32;
        self.names.push(name.into());
        self.indices.insert(name.into(), index);
        index
    }

    /// The node and the class in each row of a table of labels. The data sets name their columns differently,
    /// so the node is whichever other cell names one.
    fn labelled_nodes<'a>(&self, table: &'a Source) -> Result<Vec<(usize, &'a str)>> {
        let mut rows = lines(&table.text).filter(|line| !line.trim().is_empty());
        let header = rows.next().unwrap_or_default();
        let Some(label_column) = header.split('\t').position(|cell| cell.starts_with("label")) else {
            return Err(table.error(0, "no column's name starts with \"label\""));
        };
        table.budget.spend(table.line_count(), size_of::<(usize, &str)>())?;
        let mut labelled = Vec::new();
        for line in rows {
            let class = line.split('\t').nth(label_column);
            let mut other_cells = line.split('\t').enumerate().filter(|&(column, _)| column != label_column);
            let node = other_cells.find_map(|(_, cell)| self.indices.get(cell));
            let (Some(&node), Some(class)) = (node, class) else {
                let message = format!("{} gives no entity of the graph a label", quoted(line));
                return Err(table.error_in(line, message));
            };
            labelled.push((node as usize, class));
        }
        Ok(labelled)
    }
}
