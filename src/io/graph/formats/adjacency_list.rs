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

pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let content = || lines(&source.text).filter_map(|line| line.split('#').next());
    if let Some(line) = content().find(|line| line.contains(" {")) {
        return Err(source
            .error_in(line, "this line has attributes, so it is no plain adjacency list; try --from edges"));
    }
    // NetworkX writes any delimiter that it is given.
    let delimiters: &[char] =
        if content().any(|line| line.trim().contains([' ', '\t']) && !line.contains([',', ';'])) {
            &[' ', '\t']
        } else {
            &[' ', '\t', ',', ';']
        };
    let mut graph = Collector::new(options);
    graph.open = true;
    for line in content() {
        let mut words = line.split(delimiters).filter(|word| !word.is_empty());
        let Some(node) = words.next() else { continue };
        // A node may have several lines.
        graph.node(node).ok();
        words.for_each(|neighbor| graph.edge(node, neighbor, None));
    }
    graph.finish(source, notes)
}

pub(super) fn check(graph: &Graph) -> Result<(), String> {
    match graph
        .nodes()
        .iter()
        .find(|name| name.contains(|letter: char| letter.is_whitespace() || "#,;{".contains(letter)))
    {
        Some(name) => {
            Err(format!("an adjacency list cannot hold the name {}; choose another format", quoted(name)))
        }
        None if has_weights(graph) => {
            Err("an adjacency list holds no weights; give --unweighted, or choose another format".into())
        }
        None => Ok(()),
    }
}

pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let mut lines: Vec<String> = graph.nodes().iter().map(Into::into).collect();
    graph.edges().for_each(|(i, j, _)| lines[i].extend([" ", graph.nodes().name(j)]));
    lines.iter().try_for_each(|line| writeln!(to, "{line}"))
}
