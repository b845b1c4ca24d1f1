//! Cytoscape's simple interaction format: on each line a node, the type of its edges, and their targets. A line may
//! also be a node alone. If the file has any tab, only tabs separate, and names may hold spaces.

use std::io::{self, Write};

use super::collector::Collector;
use super::has_weights;
use crate::error::{Result, quoted};
use crate::graph::Graph;
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::text::{Source, lines};
use crate::note::Note;
use crate::option::{FORMAT, UNWEIGHTED};

/// The types that Cytoscape's manual lists, such as `pp` between two proteins.
const USUAL_TYPES: [&str; 8] = ["pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"];

/// The words of each line that is no comment.
fn rows(text: &str) -> impl Iterator<Item = impl Iterator<Item = &str>> {
    let separator = if text.contains('\t') { '\t' } else { ' ' };
    let rows = lines(text).filter(|line| !line.starts_with("# "));
    rows.map(move |line| line.split(separator).map(str::trim).filter(|word| !word.is_empty()))
}

/// Whether the `head` of a text has edges, and all of them are of the usual types.
pub(in crate::io::graph) fn has_usual_types(head: &str) -> bool {
    let mut rows: Vec<Vec<&str>> = rows(head).map(Iterator::collect).collect();
    let is_edge = |words: &Vec<&str>| words.len() > 2 && USUAL_TYPES.contains(&words[1]);
    // The head may end in the middle of a line.
    rows.pop_if(|last| last.len() == 2 && !head.ends_with(['\n', '\r']));
    rows.iter().any(is_edge) && rows.iter().all(|words| words.len() <= 1 || is_edge(words))
}

/// Reads a graph. The types are left out.
pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let mut graph = Collector::new(source, options);
    for mut words in rows(&source.text) {
        let Some(node) = words.next() else { continue };
        graph.mention_node(node);
        graph.check_size(node)?;
        let Some(kind) = words.next() else { continue };
        let mut targets = words.peekable();
        if targets.peek().is_none() {
            let message = format!(
                "the type {} has no target; {} reads a plain list",
                quoted(kind),
                FORMAT.set_to("edges")
            );
            return Err(source.error_in(kind, message));
        }
        for target in targets {
            graph.mention_node(target);
            graph.add_edge(node, target, None);
            graph.check_size(target)?;
        }
    }
    notes.push(source.remark("read as SIF, in which the second word of a line is the type of its edges"));
    graph.finish(notes)
}

/// Fails if the graph has weights, or a name that would not be read back as it is.
pub(super) fn check(graph: &Graph) -> Result<(), String> {
    let is_unfit = |name: &&str| name.contains(char::is_control) || name.starts_with("# ");
    if let Some(name) = graph.nodes().iter().find(is_unfit) {
        return Err(format!("SIF cannot hold the name {}; choose another format", quoted(name)));
    }
    if has_weights(graph) {
        return Err(format!("SIF holds no weights; give {UNWEIGHTED}, or choose another format"));
    }
    Ok(())
}

/// Writes a graph that has passed [`check`]: first each node alone, which keeps their order, and then the edges.
pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let nodes = graph.nodes();
    // Without an edge there would be no tab, and spaces would separate.
    let ending = if graph.edges().next().is_none() { "\t" } else { "" };
    for name in nodes.iter() {
        writeln!(to, "{name}{ending}")?;
    }
    for (i, j, _) in graph.edges() {
        writeln!(to, "{}\t{}\t{}", nodes.name(i), USUAL_TYPES[0], nodes.name(j))?;
    }
    Ok(())
}
