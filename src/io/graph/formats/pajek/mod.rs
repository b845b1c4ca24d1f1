//! Pajek: sections such as `*Vertices n`, `*Edges` (undirected) and `*Arcs` (directed), with nodes counted from 1.
//!
//! A project file (`.paj`) also has partitions and vectors, which become the nodes' attributes.

mod label;

use std::io::{self, Write};

use crate::data::AttributeWriter;
use crate::error::{Error, Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::GraphOptions;
use crate::io::files::budget::{Meter, check_value};
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::{Entries, admit};
use crate::io::text::{Source, lines, plain_number};
use crate::note::Note;
use crate::option::FORMAT;

/// What the lines below a heading hold.
#[derive(Clone, Copy)]
enum Section {
    /// `node [label [x y z]]`
    Vertices,
    /// `[relation:] source target [weight]`
    Pairs { directed: bool },
    /// `source target target …`
    Lists { directed: bool },
    /// The entries of the adjacency matrix, row by row.
    Matrix,
    /// A partition or a vector, with one value for each node.
    Values,
    /// A permutation or the like, which is not read.
    OtherValues,
    /// Nothing that is read.
    Skipped,
}

/// A partition or a vector. It may come before its network, or belong to another.
struct Values<'a> {
    name: &'a str,
    values: Vec<&'a str>,
}

/// Where the reading of a file has got to.
struct Reader<'a> {
    source: &'a Source,
    options: &'a GraphOptions,
    section: Section,
    /// How many lines, or entries of a matrix, the section has had.
    items_in_section: usize,
    /// 0 until `*Vertices` gives it.
    node_count: usize,
    /// In a two-mode (bipartite) network, how many of the nodes are in the first mode.
    first_mode: Option<usize>,
    edges: Entries,
    /// The arcs, and the entries of a square matrix.
    arcs: Entries,
    /// Whether a section of arcs had any. A matrix does not count, since it may prove symmetric.
    lists_arcs: bool,
    attributes: AttributeWriter,
    /// Whether each node has had its line below `*Vertices`.
    is_listed: Vec<bool>,
    /// Whether that line had a label.
    has_label: Vec<bool>,
    partitions: Vec<Values<'a>>,
    /// The memory that those take.
    partition_bytes: usize,
    meter: Meter,
}

/// Reads the first network of a file.
pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    let mut reader = Reader {
        source,
        options,
        section: Section::Skipped,
        items_in_section: 0,
        node_count: 0,
        first_mode: None,
        edges: Entries::default(),
        arcs: Entries::default(),
        lists_arcs: false,
        attributes: AttributeWriter::default(),
        is_listed: Vec::new(),
        has_label: Vec::new(),
        partitions: Vec::new(),
        partition_bytes: 0,
        meter: source.budget.meter(),
    };
    for line in lines(&source.text).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('%')) {
        let Some(heading) = Heading::parse(line) else {
            reader.read_line(line)?;
            continue;
        };
        if reader.continues_section(&heading) {
            continue;
        }
        reader.end_section()?;
        if reader.node_count > 0 && matches!(heading.keyword.as_str(), "network" | "vertices") {
            notes.push(source.warning(source.offset(line), "only the file's first network is read"));
            break;
        }
        reader.section = reader.start_section(&heading)?;
    }
    if matches!(reader.section, Section::Vertices)
        && (1..reader.node_count).contains(&reader.items_in_section)
    {
        // Vertices need not be listed, but a file that ends among them has been cut short.
        source.check_count("vertices", reader.node_count, reader.items_in_section)?;
    }
    reader.end_section()?;
    reader.finish(notes)
}

/// A line that starts a section, such as `*Vertices 34`.
struct Heading<'a> {
    line: &'a str,
    /// The word after the star, in lower case.
    keyword: String,
    /// The rest of the line.
    arguments: &'a str,
}

impl<'a> Heading<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let text = line.strip_prefix('*')?;
        // Even empty arguments are a slice of the text, so that an error about them can name the line.
        let (keyword, arguments) = text.split_once([' ', '\t']).unwrap_or((text, &text[text.len()..]));
        Some(Self { line, keyword: keyword.to_ascii_lowercase(), arguments })
    }
}

impl<'a> Reader<'a> {
    /// Whether a heading is the `*Vertices n` that a partition, a vector or the like repeats below its own heading.
    fn continues_section(&self, heading: &Heading<'_>) -> bool {
        heading.keyword == "vertices"
            && self.items_in_section == 0
            && matches!(self.section, Section::Values | Section::OtherValues)
    }

    /// The section that a heading starts. `*Vertices` also gives the number of nodes.
    fn start_section(&mut self, heading: &Heading<'a>) -> Result<Section> {
        Ok(match heading.keyword.as_str() {
            "vertices" => {
                self.read_node_counts(heading.arguments)?;
                Section::Vertices
            }
            "edges" => Section::Pairs { directed: false },
            "arcs" => Section::Pairs { directed: true },
            "edgeslist" => Section::Lists { directed: false },
            "arcslist" => Section::Lists { directed: true },
            "matrix" => Section::Matrix,
            "partition" | "vector" => {
                // One without a name is called by its keyword.
                let name =
                    if heading.arguments.is_empty() { &heading.line[1..] } else { heading.arguments.trim() };
                self.partitions.push(Values { name: name.trim_matches('"'), values: Vec::new() });
                self.partition_bytes += 2 * size_of::<Values<'_>>();
                self.check_memory()?;
                Section::Values
            }
            "permutation" | "cluster" | "hierarchy" => Section::OtherValues,
            "network" | "description" => Section::Skipped,
            _ => {
                let message = format!("{} is no section of a Pajek file", quoted(heading.line));
                return Err(self.source.error_in(heading.line, message));
            }
        })
    }

    /// Reads what follows `*Vertices`: the number of nodes, and perhaps that of the first mode.
    fn read_node_counts(&mut self, arguments: &str) -> Result<()> {
        let mut words = arguments.split_whitespace();
        self.node_count = self.source.count(words.next().unwrap_or(arguments))?;
        let first_mode = words.next().map(|word| self.source.count(word)).transpose()?;
        self.first_mode = first_mode.filter(|&count| count < self.node_count);
        // No edges are known yet, but the nodes alone may be too many.
        admit(&self.source.path, self.node_count, 0, self.options)?;
        self.is_listed = vec![false; self.node_count];
        self.has_label = vec![false; self.node_count];
        Ok(())
    }

    /// Ends the current section, which must have had as many entries as a matrix needs, if it is one.
    fn end_section(&mut self) -> Result<()> {
        let n = self.node_count;
        let found = std::mem::take(&mut self.items_in_section);
        match std::mem::replace(&mut self.section, Section::Skipped) {
            Section::Matrix => {
                let declared = match self.first_mode {
                    Some(first_mode) => first_mode * (n - first_mode),
                    None => n.saturating_mul(n),
                };
                self.source.check_count("entries", declared, found)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn check_memory(&mut self) -> Result<()> {
        self.meter
            .reach(self.edges.bytes() + self.arcs.bytes() + self.attributes.bytes() + self.partition_bytes)
    }

    /// Reads a line that is no heading.
    fn read_line(&mut self, mut line: &'a str) -> Result<()> {
        let mut first_word = line.split_ascii_whitespace().next().unwrap_or(line);
        // The edges of all relations make one graph.
        if first_word.ends_with(':') && matches!(self.section, Section::Pairs { .. } | Section::Lists { .. })
        {
            line = line[first_word.len()..].trim_ascii_start();
            first_word = line.split_ascii_whitespace().next().unwrap_or(line);
        }
        let rest = &line[first_word.len()..];
        match self.section {
            Section::Vertices => self.read_vertex(first_word, rest)?,
            Section::Pairs { .. } if rest.is_empty() => {
                return Err(self.source.error_in(line, format!("{} has no target", quoted(line))));
            }
            Section::Pairs { directed } => self.read_pair(first_word, rest, directed)?,
            Section::Lists { directed } => self.read_list(first_word, rest, directed)?,
            // A matrix counts its entries, and not its lines.
            Section::Matrix if self.node_count > 0 => return self.read_matrix_entries(line),
            Section::Values => {
                if let Some(partition) = self.partitions.last_mut() {
                    partition.values.push(first_word);
                    self.partition_bytes += size_of::<&str>();
                }
            }
            _ => {}
        }
        self.items_in_section += 1;
        self.check_memory()
    }

    /// The position of the node with this number.
    fn node(&self, number: &str) -> Result<u32> {
        self.source.node(number, self.node_count)
    }

    /// Reads a vertex's label and coordinates from the `rest` of its line.
    fn read_vertex(&mut self, number: &str, rest: &str) -> Result<()> {
        let node = self.node(number)?;
        if std::mem::replace(&mut self.is_listed[node as usize], true) {
            return Err(self.source.error_in(number, format!("vertex {number} is listed twice")));
        }
        check_value(rest).map_err(|message| self.source.error_in(number, message))?;
        let Some((label, after_label)) = label::split(rest.trim_start()) else {
            let message =
                "the label's quotation mark is not closed on its line; write a line break in it as &#10;";
            return Err(self.source.error_in(number, message));
        };
        self.has_label[node as usize] = !label.trim().is_empty();
        self.attributes.set(node, "label", &label);
        let coordinates =
            after_label.split_ascii_whitespace().take_while(|word| plain_number(word).is_some());
        for (axis, value) in ["x", "y", "z"].into_iter().zip(coordinates) {
            self.attributes.set(node, axis, value);
        }
        Ok(())
    }

    /// Reads the target and the weight of an edge or arc from the `rest` of its line.
    fn read_pair(&mut self, from: &str, rest: &str, directed: bool) -> Result<()> {
        let mut words = rest.split_ascii_whitespace();
        let to = words.next().unwrap_or(rest);
        // A word in place of the weight starts the drawing's parameters. But `NaN` and `inf` are faulty weights.
        let is_weight = |word: &str| !word.starts_with(char::is_alphabetic) || word.parse::<f64>().is_ok();
        let weight = match words.next() {
            Some(word) if is_weight(word) => self.source.number(word)?,
            _ => 1.0,
        };
        self.add([self.node(from)?, self.node(to)?], weight, directed);
        Ok(())
    }

    /// Reads the `targets` of one node. A minus sign before one is ignored.
    fn read_list(&mut self, from: &str, targets: &str, directed: bool) -> Result<()> {
        for word in targets.split_ascii_whitespace() {
            let target = self.node(word.trim_start_matches('-'))?;
            self.add([self.node(from)?, target], 1.0, directed);
            self.check_memory()?;
        }
        Ok(())
    }

    fn add(&mut self, ends: [u32; 2], weight: f64, directed: bool) {
        if directed {
            self.arcs.push(ends, weight);
            self.lists_arcs = true;
        } else {
            self.edges.push(ends, weight);
        }
    }

    /// Reads further entries of the matrix. A two-mode network's has a row for each node of the first mode and a
    /// column for each of the second, and its entries are undirected.
    fn read_matrix_entries(&mut self, line: &str) -> Result<()> {
        let rows = self.first_mode.unwrap_or(self.node_count);
        let first_column = self.first_mode.unwrap_or(0);
        let columns = self.node_count - first_column;
        for word in line.split_ascii_whitespace() {
            let row = self.items_in_section / columns;
            let column = first_column + self.items_in_section % columns;
            // Surplus entries are only counted, for the error at the section's end.
            if row < rows {
                let entries = if self.first_mode.is_some() { &mut self.edges } else { &mut self.arcs };
                entries.push([row as u32, column as u32], self.source.number(word)?);
                self.check_memory()?;
            }
            self.items_in_section += 1;
        }
        Ok(())
    }

    /// Makes a graph of what was read.
    fn finish(mut self, notes: &mut Vec<Note>) -> Result<Draft> {
        if self.node_count == 0 {
            let message = format!(
                "there is no line *Vertices with a count; {} reads a plain list",
                FORMAT.set_to("edges")
            );
            return Err(Error::input(&self.source.path, message));
        }
        let nodes = self.name_nodes(notes)?;
        self.add_partitions(notes)?;
        let has_matrix = !self.lists_arcs && !self.arcs.is_empty();
        let mut entries = self.edges;
        // Among arcs, an edge is an arc in each direction, with the same weight.
        if (self.lists_arcs || has_matrix) && self.options.directed != Some(false) {
            self.source.budget.spend(1, entries.bytes())?;
            entries.mirror(1.0);
        }
        entries.append(self.arcs);
        // A matrix is directed only if it is not symmetric, and listed arcs always are.
        let draft = if has_matrix {
            entries.admit_sorting(&self.source.budget)?;
            entries.into_draft(nodes, self.options)
        } else {
            entries.into_edges(nodes, self.lists_arcs, self.options)
        };
        Ok(draft.with_attributes(self.attributes.finish()))
    }

    /// Makes attributes of the partitions and vectors that have a value for each node, and warns of the first other.
    fn add_partitions(&mut self, notes: &mut Vec<Note>) -> Result<()> {
        let mut warning = None;
        for (number, Values { name, values }) in (1..).zip(std::mem::take(&mut self.partitions)) {
            if values.len() != self.node_count {
                warning.get_or_insert_with(|| {
                    let counts = format!("{} values for {} vertices", values.len(), self.node_count);
                    let message =
                        format!("{} has {counts}; such partitions and vectors are left out", quoted(name));
                    self.source.warning(self.source.offset(name), message)
                });
                continue;
            }
            let free_name = if self.attributes.has(name) { format!("{name}_{number}") } else { name.into() };
            for (node, value) in (0..).zip(values) {
                self.attributes.set(node, &free_name, value);
                self.check_memory()?;
            }
        }
        notes.extend(warning);
        Ok(())
    }

    /// The nodes, named by their labels if those all differ, and else by their numbers. A vertex without a label
    /// among others has its number for one.
    fn name_nodes(&mut self, notes: &mut Vec<Note>) -> Result<Nodes> {
        if self.has_label.contains(&true) {
            for node in 0..self.node_count {
                if !self.has_label[node] {
                    self.attributes.set(node as u32, "label", &(node + 1).to_string());
                    self.check_memory()?;
                }
            }
        }
        match self.attributes.take_names("label", self.node_count) {
            Some(Ok(nodes)) => return Ok(nodes),
            Some(Err(_)) => {
                notes.push(
                    self.source.remark("the labels do not tell all nodes apart, so the numbers name them"),
                );
            }
            None => {}
        }
        Ok(Nodes::of_integers(1..=self.node_count as u32))
    }
}

/// Writes a graph, with the nodes' names as their labels.
pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    writeln!(to, "*Vertices {}", graph.node_count())?;
    for (i, name) in graph.nodes().iter().enumerate() {
        writeln!(to, "{} \"{}\"", i + 1, label::encoded(name))?;
    }
    writeln!(to, "{}", if graph.is_directed() { "*Arcs" } else { "*Edges" })?;
    for (i, j, weight) in graph.edges() {
        writeln!(to, "{} {} {weight:?}", i + 1, j + 1)?;
    }
    Ok(())
}
