//! `.sgraph`: a graph's arrays as they lie in memory, so that the file can be mapped. `docs/formats.md` has the layout.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::Pod;
use crc32fast::Hasher;
use memmap2::Mmap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, file_name};
use crate::graph::{Graph, GraphBuilder, Nodes, Reordered, Repeats};
use crate::io::GraphOptions;
use crate::io::files::{atomic, mapping};
use crate::linalg::sparse::Pattern;
use crate::linalg::sparse::order::{MIN_ROWS_TO_REORDER, Permutation, for_locality};
use crate::linalg::{Buffer, Csr, SparseMatrix, sparse_zeros};
use crate::note::Note;
use crate::resources::Resources;

pub(in crate::io) const MAGIC: &[u8; 8] = b"\x89SGRAPH\n";
const VERSION: u64 = 1;
/// The header and the trailer are two words each, and every array starts on a word.
const WORD: usize = 8;
/// The bytes that are written or summed at once. They stay in the second-level cache.
const CHUNK_BYTES: usize = 1 << 20;
/// The memory for finding an order: a queue or labels, and the order with its inverse.
const BYTES_PER_NODE_TO_REORDER: f64 = 24.0;

/// What the file holds, and where.
#[derive(Serialize, Deserialize)]
struct Directory {
    directed: bool,
    merge: String,
    /// Whether the names are only positions.
    anonymous: bool,
    /// The weight of all edges, if they have the same.
    shared_weight: Option<f64>,
    arrays: BTreeMap<String, Extent>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Extent {
    start: usize,
    bytes: usize,
    /// The CRC-32 of those bytes, and of the zeros that fill their last word.
    checksum: u32,
}

/// The arrays are stored as this machine holds them, which must be as the format says.
fn check_machine(path: &Path) -> Result<()> {
    if cfg!(target_endian = "little") && size_of::<usize>() == WORD {
        return Ok(());
    }
    Err(Error::input(path, "a .sgraph file needs a little-endian 64-bit processor"))
}

/// Writes a `graph`, and with it a copy of the edges in an order for locality if one is found.
pub(in crate::io) fn write(path: &Path, graph: &Graph, resources: &Resources) -> Result<()> {
    check_machine(path)?;
    let edges = graph.links().csr();
    let n = graph.node_count();
    resources.admit(BYTES_PER_NODE_TO_REORDER * n as f64, "ordering the nodes", "allow more memory")?;
    resources.report("ordering the nodes", 0.0)?;
    let order = if n >= MIN_ROWS_TO_REORDER { for_locality(edges.pattern()) } else { None };

    let (text, ends) = graph.nodes().text_and_ends();
    let bytes_of_edges = size_of_val(edges.pattern().offsets())
        + size_of_val(edges.pattern().columns())
        + size_of_val(edges.values());
    let expected_bytes = text.len() + size_of_val(ends) + bytes_of_edges * (1 + usize::from(order.is_some()));
    let loops = || (0u32..).zip(graph.loops()).filter(|&(_, &weight)| weight != 0.0);
    atomic::write_while(path, |file| {
        let mut writer =
            Writer { path, file, written: 0, expected_bytes, arrays: BTreeMap::new(), resources };
        writer.write(&[*MAGIC, VERSION.to_le_bytes()].concat())?;
        writer.array("names", text)?;
        writer.array("name_ends", ends)?;
        writer.array_of("loop_nodes", loops().map(|(node, _)| node))?;
        writer.array_of("loop_weights", loops().map(|(_, &weight)| weight))?;
        writer.array("offsets", edges.pattern().offsets())?;
        writer.array("columns", edges.pattern().columns())?;
        if edges.shared_value().is_none() {
            writer.array("weights", edges.values())?;
        }
        if let Some(order) = &order {
            writer.reordered(edges, order)?;
        }
        let directory = Directory {
            directed: graph.is_directed(),
            merge: graph.merge_rule().name().into(),
            anonymous: graph.nodes().is_anonymous(),
            shared_weight: edges.shared_value(),
            arrays: std::mem::take(&mut writer.arrays),
        };
        let json = serde_json::to_vec(&directory).expect("a directory is plain data");
        writer.write(&json)?;
        writer.write(bytemuck::cast_slice(&[json.len() as u64, crc32fast::hash(&json).into()]))
    })
}

struct Writer<'a> {
    path: &'a Path,
    file: &'a mut dyn Write,
    written: usize,
    expected_bytes: usize,
    arrays: BTreeMap<String, Extent>,
    resources: &'a Resources,
}

impl Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|error| Error::io(self.path, error))?;
        self.written += bytes.len();
        self.resources.report("writing the graph", self.written as f64 / self.expected_bytes as f64)
    }

    fn array<T: Pod>(&mut self, name: &str, numbers: &[T]) -> Result<()> {
        self.array_in_chunks(name, numbers.chunks(CHUNK_BYTES / size_of::<T>()))
    }

    /// Writes an array of `numbers` that are never all in memory.
    fn array_of<T: Pod>(&mut self, name: &str, mut numbers: impl Iterator<Item = T>) -> Result<()> {
        let next_chunk = || Vec::from_iter(numbers.by_ref().take(CHUNK_BYTES / size_of::<T>()));
        self.array_in_chunks(name, std::iter::repeat_with(next_chunk).take_while(|chunk| !chunk.is_empty()))
    }

    fn array_in_chunks<T: Pod>(&mut self, name: &str, chunks: impl Iterator<Item: AsRef<[T]>>) -> Result<()> {
        let start = self.written;
        let mut hasher = Hasher::new();
        for chunk in chunks {
            hasher.update(bytemuck::cast_slice(chunk.as_ref()));
            self.write(bytemuck::cast_slice(chunk.as_ref()))?;
        }
        let bytes = self.written - start;
        let padding = &[0; WORD][..bytes.next_multiple_of(WORD) - bytes];
        hasher.update(padding);
        self.arrays.insert(name.into(), Extent { start, bytes, checksum: hasher.finalize() });
        self.write(padding)
    }

    /// The `edges` in this `order`. Each row keeps the order of its entries, so its sums are rounded as before.
    fn reordered(&mut self, edges: &Csr<f64>, order: &Permutation) -> Result<()> {
        let pattern = edges.pattern();
        let spans = || order.nodes.iter().map(|&node| pattern.span(node as usize));
        let ends = spans().scan(0, |end, span| {
            *end += span.len();
            Some(*end)
        });
        self.array("order", &order.nodes)?;
        self.array_of("ordered_offsets", [0].into_iter().chain(ends))?;
        let columns = spans().flat_map(|span| &pattern.columns()[span]);
        self.array_of("ordered_columns", columns.map(|&column| order.positions[column as usize]))?;
        if edges.shared_value().is_none() {
            self.array_of("ordered_weights", spans().flat_map(|span| &edges.values()[span]).copied())?;
        }
        Ok(())
    }
}

/// Maps the graph at `path`. Of the `options`, those apply that change no edge's place.
pub(in crate::io) fn read(path: &Path, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Graph> {
    check_machine(path)?;
    let mut file = MappedFile::open(path)?;
    if options.unweighted {
        file.directory.shared_weight = Some(1.0);
    }
    let (nodes, edges) = rayon::join(|| file.nodes(), || file.edges(""));
    let nodes = nodes?;
    let edges = SparseMatrix::from_sorted(edges?).filter(|edges| edges.size() == nodes.len());
    let edges = edges.ok_or_else(|| file.damaged("its rows do not fit its nodes"))?;
    let loops = file.loops(nodes.len(), options.unweighted)?;
    let stored_merge =
        file.directory.merge.parse().map_err(|_| file.damaged("it names no rule for merging"))?;
    let merge = if options.leaves_merging_to_format() { stored_merge } else { options.merge };
    // An undirected graph is also the directed one that has each edge both ways.
    let directed = file.directory.directed || options.directed == Some(true);
    if directed && !file.directory.directed {
        notes.push(Note::remark(format!(
            "{}: it was converted as undirected, so each edge goes both ways",
            file_name(path)
        )));
    }
    notes.extend(warning_if_settled(path, options));
    let builder = GraphBuilder::new(nodes).directed(directed).merge(merge).self_loops(options.self_loops);
    let graph = builder
        .assemble(edges, loops, &Repeats::default())
        .map_err(|_| file.damaged("a weight is not finite"))?
        .value;
    mapping::release(&file.mapping);

    let node_count = graph.node_count();
    let graph = graph.in_file(Box::new(move || file.reordered(node_count)));
    if options.directed == Some(false) {
        graph.admit_undirected(&options.resources)?;
        return Ok(graph.to_undirected());
    }
    Ok(graph)
}

/// Warns of `options` that come too late, since the conversion has settled what they choose.
fn warning_if_settled(path: &Path, options: &GraphOptions) -> Option<Note> {
    let is_too_late =
        options.chooses_a_column() || options.header.is_some() || !options.leaves_merging_to_format();
    is_too_late.then(|| {
        Note::warning(format!("{}: its columns and repeats were settled when it was converted; to change them, convert its source again", file_name(path)))
    })
}

/// A file whose directory is sound. Each array is held against its checksum, and each index against its bounds,
/// before it is used.
struct MappedFile {
    path: PathBuf,
    mapping: Arc<Mmap>,
    directory: Directory,
}

fn damaged(path: &Path, fault: &str) -> Error {
    Error::input(path, format!("the graph's file is damaged: {fault}; copy or convert it again"))
}

impl MappedFile {
    fn open(path: &Path) -> Result<Self> {
        let mapping = mapping::map(path)?;
        if !mapping.starts_with(MAGIC) {
            return Err(Error::input(path, "a .sgraph file is mapped, so it cannot be packed; unpack it"));
        }
        let cut_short = || damaged(path, "it is cut short, or its directory has changed");
        let word_at = |start: usize| Some(u64::from_le_bytes(*mapping.get(start..)?.first_chunk()?));
        let version = word_at(WORD).ok_or_else(cut_short)?;
        if version != VERSION {
            let message = format!(
                "the file has the format {version}, and only {VERSION} is read; update spectral, or convert the graph again"
            );
            return Err(Error::input(path, message));
        }
        let trailer = mapping.len() - 2 * WORD;
        let read_directory = || {
            let json = &mapping[trailer.checked_sub(word_at(trailer)? as usize)?..trailer];
            (word_at(trailer + WORD)? == u64::from(crc32fast::hash(json)))
                .then(|| serde_json::from_slice(json).ok())?
        };
        let directory = read_directory().ok_or_else(cut_short)?;
        Ok(Self { path: path.into(), mapping, directory })
    }

    fn damaged(&self, fault: &str) -> Error {
        damaged(&self.path, fault)
    }

    /// The array of this `name`, once its checksum has proved right.
    fn array<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        let checked = || {
            let Extent { start, bytes, checksum } = *self.directory.arrays.get(name)?;
            let padded = self.mapping.get(start..)?.get(..bytes.checked_next_multiple_of(WORD)?)?;
            let hasher_of = |chunk: &[u8]| {
                let mut hasher = Hasher::new();
                hasher.update(chunk);
                hasher
            };
            let hasher =
                padded.par_chunks(CHUNK_BYTES).map(hasher_of).reduce(Hasher::new, |mut first, second| {
                    first.combine(&second);
                    first
                });
            (hasher.finalize() == checksum).then(|| Buffer::mapped(&self.mapping, start..start + bytes))?
        };
        checked().ok_or_else(|| {
            self.damaged(&format!("its {} do not match their checksum", name.replace('_', " ")))
        })
    }

    fn nodes(&self) -> Result<Nodes> {
        let nodes = Nodes::from_text_and_ends(
            self.array("names")?,
            self.array("name_ends")?,
            self.directory.anonymous,
        );
        nodes.ok_or_else(|| self.damaged("its names are no text"))
    }

    /// The matrix in the arrays whose names have this `prefix`.
    fn edges(&self, prefix: &str) -> Result<Csr<f64>> {
        let pattern = Pattern::checked_square(
            self.array(&format!("{prefix}offsets"))?,
            self.array(&format!("{prefix}columns"))?,
        );
        let pattern = pattern.ok_or_else(|| self.damaged("an edge leads to no node"))?;
        if let Some(weight) = self.directory.shared_weight {
            return Ok(Csr::with_shared_value(pattern, weight));
        }
        let weights: Buffer<f64> = self.array(&format!("{prefix}weights"))?;
        if weights.len() != pattern.columns().len() {
            return Err(self.damaged("its weights do not fit its edges"));
        }
        Ok(Csr::with_buffer(pattern, weights))
    }

    /// Each node's self-loop, in pages that take memory only where there is one.
    fn loops(&self, node_count: usize, unweighted: bool) -> Result<Arc<[f64]>> {
        let mut loops = sparse_zeros(node_count);
        let slots = Arc::get_mut(&mut loops).expect("nothing shares it yet");
        for (&node, &weight) in
            self.array::<u32>("loop_nodes")?.iter().zip(self.array::<f64>("loop_weights")?.iter())
        {
            let slot =
                slots.get_mut(node as usize).ok_or_else(|| self.damaged("a self-loop is at no node"))?;
            *slot = if unweighted { 1.0 } else { weight };
        }
        Ok(loops)
    }

    fn reordered(&self, node_count: usize) -> Result<Option<Reordered>> {
        if !self.directory.arrays.contains_key("order") {
            return Ok(None);
        }
        let edges = self.edges("ordered_")?;
        match Permutation::checked(self.array("order")?.to_vec()) {
            Some(order) if order.nodes.len() == node_count && edges.height() == node_count => {
                Ok(Some(Reordered { order, edges }))
            }
            _ => Err(self.damaged("its order does not fit its nodes")),
        }
    }
}
