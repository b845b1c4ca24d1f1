//! NetworkX's adjacency list: on each line a node and then its neighbours. `#` starts a comment.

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

/// Reads a graph. A neighbour need not have a line of its own.
pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    if let Some(line) = lines_without_comments(source).find(|line| line.contains(" {")) {
        let message = format!(
            "this line has attributes, so it is no plain adjacency list; try {}",
            FORMAT.set_to("edges")
        );
        return Err(source.error_in(line, message));
    }
    let delimiters = delimiters(source);
    let mut graph = Collector::new(source, options);
    graph.allows_undeclared_nodes = true;
    for line in lines_without_comments(source) {
        let mut words = line.split(delimiters).filter(|word| !word.is_empty());
        let Some(node) = words.next() else { continue };
        graph.mention_node(node);
        graph.check_size(node)?;
        for neighbor in words {
            graph.add_edge(node, neighbor, None);
            graph.check_size(neighbor)?;
        }
    }
    graph.finish(notes)
}

fn lines_without_comments(source: &Source) -> impl Iterator<Item = &str> {
    lines(&source.text).filter_map(|line| line.split('#').next())
}

/// What separates the names. NetworkX writes any delimiter that it is given. But if some line is separated by
/// spaces alone, the commas and semicolons in other lines are parts of names.
fn delimiters(source: &Source) -> &'static [char] {
    let has_only_spaces = |line: &str| line.trim().contains([' ', '\t']) && !line.contains([',', ';']);
    if lines_without_comments(source).any(has_only_spaces) { &[' ', '\t'] } else { &[' ', '\t', ',', ';'] }
}

/// Fails if the graph has weights, or a name that would not be read back as it is.
pub(super) fn check(graph: &Graph) -> Result<(), String> {
    let is_special = |letter: char| letter.is_whitespace() || "#,;{".contains(letter);
    if let Some(name) = graph.nodes().iter().find(|name| name.contains(is_special)) {
        return Err(format!(
            "an adjacency list cannot hold the name {}; choose another format",
            quoted(name)
        ));
    }
    if has_weights(graph) {
        return Err(format!(
            "an adjacency list holds no weights; give {UNWEIGHTED}, or choose another format"
        ));
    }
    Ok(())
}

/// Writes a graph that has passed [`check`]. An undirected edge is listed from only one of its ends.
pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let mut lines: Vec<String> = graph.nodes().iter().map(String::from).collect();
    for (i, j, _) in graph.edges() {
        lines[i].push(' ');
        lines[i].push_str(graph.nodes().name(j));
    }
    for line in lines {
        writeln!(to, "{line}")?;
    }
    Ok(())
}
