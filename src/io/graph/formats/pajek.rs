//! Pajek: sections such as `*Vertices n`, `*Edges` and `*Arcs`, with nodes counted from 1.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::data::AttributeWriter;
use crate::error::{Error, Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::GraphOptions;
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::{Entries, admit};
use crate::io::text::{Source, lines, plain_number};
use crate::note::Note;

#[derive(Clone, Copy, PartialEq)]
enum Section<'a> {
    Vertices,
    Pairs {
        arcs: bool,
    },
    Lists {
        arcs: bool,
    },
    Matrix,
    /// A partition or a vector of a project file, with a value for each node.
    Values(&'a str),
    Other,
}

#[derive(Default)]
struct Network {
    n: usize,
    /// The size of the first mode, if there are two.
    first_mode: Option<usize>,
    /// Edges, and arcs.
    lines: [Entries; 2],
    directed: bool,
    attributes: AttributeWriter,
    /// The lines, or a matrix's entries, that the section has had.
    seen: usize,
}

pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let (mut network, mut section) = (Network::default(), Section::Other);
    for line in lines(&source.text).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%')) {
        let Some(heading) = line.strip_prefix('*') else {
            network.line(source, section, line)?;
            continue;
        };
        let (keyword, rest) = heading.split_once([' ', '\t']).unwrap_or((heading, &heading[heading.len()..]));
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "vertices"
            && (matches!(section, Section::Values(_)) || network.n > 0 && section == Section::Other)
        {
            continue;
        }
        network.close(source, section)?;
        section = match keyword.as_str() {
            "network" | "vertices" if network.n > 0 => {
                notes.push(source.warning(source.offset(line), "only the file's first network is read"));
                section = Section::Other;
                break;
            }
            "vertices" => {
                let mut counts = rest.split_whitespace().map(|word| source.count(word));
                network.n = counts.next().unwrap_or_else(|| source.count(rest))?;
                network.first_mode = counts.next().transpose()?.filter(|&first| first < network.n);
                admit(&source.path, network.n, 0, options)?;
                Section::Vertices
            }
            "edges" | "arcs" => Section::Pairs { arcs: keyword == "arcs" },
            "edgeslist" | "arcslist" => Section::Lists { arcs: keyword == "arcslist" },
            "matrix" => Section::Matrix,
            "partition" | "vector" if network.n > 0 => {
                Section::Values(if rest.is_empty() { heading } else { rest.trim() })
            }
            "network" | "partition" | "vector" | "permutation" | "cluster" | "hierarchy" | "description" => {
                Section::Other
            }
            _ => return Err(source.error_in(line, format!("{} is no section of a Pajek file", quoted(line)))),
        };
    }
    network.close(source, section)?;
    if network.n == 0 {
        return Err(Error::input(
            &source.path,
            "there is no line *Vertices with a count; --from edges reads a plain list",
        ));
    }
    let nodes =
        match network.attributes.take_names("label", network.n) {
            Some(Ok(nodes)) => nodes,
            other => {
                notes.extend(other.map(|_| {
                    source.remark("the labels do not tell all nodes apart, so the numbers name them")
                }));
                Nodes::of_integers(1..=network.n as u32)
            }
        };
    let [mut edges, arcs] = network.lines;
    let matrix_only = !network.directed && !arcs.is_empty();
    if (network.directed || matrix_only) && options.directed != Some(false) {
        edges.mirror(1.0);
    }
    edges.append(arcs);
    let draft = if matrix_only {
        edges.into_draft(nodes, options)
    } else {
        edges.into_edges(nodes, network.directed, options)
    };
    Ok(draft.with_attributes(network.attributes.finish()))
}

impl Network {
    fn line(&mut self, source: &Source, section: Section<'_>, line: &str) -> Result<()> {
        let (n, mut words) = (self.n, line.split_ascii_whitespace());
        let first = words.next().unwrap_or(line);
        match section {
            Section::Vertices => {
                let (node, (label, rest)) = (source.node(first, n)?, label(line[first.len()..].trim_start()));
                self.attributes.set(node, "label", &label);
                let numbers = rest.split_ascii_whitespace().take_while(|word| plain_number(word).is_some());
                ["x", "y", "z"]
                    .into_iter()
                    .zip(numbers)
                    .for_each(|(name, value)| self.attributes.set(node, name, value));
            }
            Section::Pairs { arcs } => {
                let target = words
                    .next()
                    .ok_or_else(|| source.error_in(line, format!("{} has no target", quoted(line))))?;
                // A word in place of the weight starts the drawing's parameters.
                let is_weight =
                    |word: &&str| !word.starts_with(char::is_alphabetic) || word.parse::<f64>().is_ok();
                let weight = words.next().filter(is_weight).map_or(Ok(1.0), |word| source.number(word))?;
                self.lines[usize::from(arcs)].push([source.node(first, n)?, source.node(target, n)?], weight);
                self.directed |= arcs;
            }
            Section::Lists { arcs } => {
                for target in words {
                    let target = source.node(target.trim_start_matches('-'), n)?;
                    self.lines[usize::from(arcs)].push([source.node(first, n)?, target], 1.0);
                    self.directed |= arcs;
                }
            }
            Section::Matrix if n > 0 => {
                let (left, rows) = self.first_mode.map_or((0, n), |first| (first, first));
                for word in line.split_ascii_whitespace() {
                    let (i, j) = (self.seen / (n - left), left + self.seen % (n - left));
                    if i < rows {
                        self.lines[usize::from(left == 0)].push([i as u32, j as u32], source.number(word)?);
                    }
                    self.seen += 1;
                }
                return Ok(());
            }
            Section::Values(name) if self.seen < n => self.attributes.set(self.seen as u32, name, first),
            _ => {}
        }
        self.seen += 1;
        Ok(())
    }

    fn close(&mut self, source: &Source, section: Section<'_>) -> Result<()> {
        let (n, seen) = (self.n, std::mem::take(&mut self.seen));
        match section {
            Section::Vertices if seen > 0 => source.expect("vertices", n, seen),
            Section::Matrix => source.expect(
                "entries",
                self.first_mode.map_or(n.saturating_mul(n), |first| first * (n - first)),
                seen,
            ),
            _ => Ok(()),
        }
    }
}

/// A word or a text in quotes, and what follows it.
fn label(text: &str) -> (Cow<'_, str>, &str) {
    let Some(inside) = text.strip_prefix('"') else {
        let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        return (word.into(), rest);
    };
    let mut escaped = false;
    let end = inside.find(|letter| {
        let was = std::mem::replace(&mut escaped, false);
        escaped = letter == '\\' && !was;
        letter == '"' && !was
    });
    let (label, rest) = inside.split_at(end.unwrap_or(inside.len()));
    (label.replace("\\\"", "\"").replace("\\\\", "\\").into(), rest.trim_start_matches('"'))
}

pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    writeln!(to, "*Vertices {}", graph.node_count())?;
    for (name, number) in graph.nodes().iter().zip(1..) {
        writeln!(to, "{number} \"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))?;
    }
    writeln!(to, "{}", if graph.is_directed() { "*Arcs" } else { "*Edges" })?;
    graph.edges().try_for_each(|(i, j, weight)| writeln!(to, "{} {} {weight:?}", i + 1, j + 1))
}
