//! METIS: a line `nodes edges [format [weights per node]]`, and then a line of neighbours for each node.
//! The format's three digits say whether there are node sizes, node weights and edge weights.

use std::io::{self, Write};

use super::has_weights;
use crate::data::AttributeWriter;
use crate::error::{Error, Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::Entries;
use crate::io::text::{Source, lines};

pub(super) fn read(source: &Source, options: &GraphOptions) -> Result<Draft> {
    let mut lines = lines(source.text.trim_start()).filter(|line| !line.trim_start().starts_with('%'));
    let header = lines.find(|line| !line.trim().is_empty()).unwrap_or(&source.text);
    let counts: Option<Vec<usize>> = header.split_ascii_whitespace().map(|word| word.parse().ok()).collect();
    let (n, m, format, constraints) = match counts.as_deref() {
        Some(&[n, m]) => (n, m, 0, 0),
        Some(&[n, m, format @ (0 | 1 | 10 | 11 | 100 | 101 | 110 | 111), ref rest @ ..])
            if rest.len() < 2 =>
        {
            (n, m, format, format / 10 % 10 * rest.first().map_or(1, |&count| count.max(1)))
        }
        _ => {
            return Err(source.error_in(
                header,
                format!("{} is no METIS header; --from edges reads a plain list", quoted(header)),
            ));
        }
    };
    let (mut entries, mut attributes, mut found) = (Entries::default(), AttributeWriter::default(), [0; 2]);
    for (line, i) in lines.by_ref().take(n).zip(0..) {
        let mut words = line.split_ascii_whitespace();
        let short =
            || source.error_in(line, format!("{} lacks a weight that the header declares", quoted(line)));
        let weights =
            (0..constraints).map(|k| if constraints == 1 { "weight".into() } else { format!("weight.{k}") });
        for name in (format >= 100).then(|| "size".to_owned()).into_iter().chain(weights) {
            attributes.set(i, &name, words.next().ok_or_else(short)?);
        }
        while let Some(word) = words.next() {
            let weight = if format % 10 == 1 { source.number(words.next().ok_or_else(short)?)? } else { 1.0 };
            entries.push([i, source.node(word, n)?], weight);
            found[1] += 1;
        }
        found[0] += 1;
    }
    source.expect("nodes", n, found[0] + lines.filter(|line| !line.trim().is_empty()).count())?;
    source.expect("ends of edges", m.saturating_mul(2), found[1])?;
    if !entries.is_symmetric() {
        return Err(Error::input(
            &source.path,
            "some edge is not listed alike from both its ends, as METIS requires",
        ));
    }
    Ok(entries.into_draft(Nodes::numbered(n)?, options).with_attributes(attributes.finish()))
}

pub(super) fn check(graph: &Graph) -> Result<(), String> {
    let (what, flag) = if graph.is_directed() {
        ("direction", "--undirected")
    } else if graph.self_loop_count() > 0 {
        ("self-loops", "--self-loops drop")
    } else if graph.edges().any(|edge| edge.2.fract() != 0.0 || !(1.0..=i32::MAX.into()).contains(&edge.2)) {
        ("weights but positive whole ones", "--unweighted")
    } else {
        return Ok(());
    };
    Err(format!("METIS holds no {what}; give {flag}, or choose another format"))
}

pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let weighted = has_weights(graph);
    writeln!(to, "{} {}{}", graph.node_count(), graph.edge_count(), if weighted { " 001" } else { "" })?;
    for i in 0..graph.node_count() {
        let word = |(j, weight): (usize, f64)| {
            if weighted { format!("{} {weight}", j + 1) } else { (j + 1).to_string() }
        };
        writeln!(to, "{}", graph.neighbors(i).map(word).collect::<Vec<_>>().join(" "))?;
    }
    Ok(())
}
