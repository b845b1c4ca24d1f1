//! Matrix Market: a banner, a line with the size, and then the entries. In the `coordinate` layout each entry is a
//! line `row column [value]`, counted from 1. In the `array` layout all values follow, column by column.
//! An entry that is listed twice is the sum of the two, as in SciPy.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::error::{Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::files::atomic;
use crate::io::files::input::Input;
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::{Entries, Entry, admit, square_size};
use crate::io::text::{Pieces, Source, line_end, lines};
use crate::io::{GraphFormat, GraphOptions};
use crate::linalg::{Scalar, SparseMatrix};
use crate::note::Note;
use crate::option::{FORMAT, OptionName};

const MERGE: OptionName = OptionName("merge");

/// The length of the shortest entry, `1 1` and a line break. It bounds how many entries a file can really have.
const SHORTEST_ENTRY_BYTES: usize = 4;
/// The bytes of entries that are parsed at once, and those that one thread takes of them. They stay in the cache.
const PIECE_BYTES: u64 = 4 << 20;
const BYTES_PER_TASK: usize = 128 << 10;

/// Which entries a file stores.
#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    /// All of them.
    General,
    /// The lower triangle.
    Symmetric,
    /// The lower triangle without the diagonal. The upper one is its negative.
    SkewSymmetric,
}

/// What the first line declares, such as `%%MatrixMarket matrix coordinate real general`.
struct Banner {
    /// The layout is `coordinate`, and not `array`.
    is_coordinate: bool,
    /// The entries have no values, and stand for 1.
    is_pattern: bool,
    symmetry: Symmetry,
}

impl Banner {
    fn parse(source: &Source, line: &str) -> Result<Self> {
        let lower_case = line.trim_start_matches('%').to_ascii_lowercase();
        let words: Vec<&str> = lower_case.split_whitespace().take(6).collect();
        if let [_, _, _, "complex", _] = words[..] {
            return Err(source.error_in(line, "the matrix is complex, and a graph's weights are real"));
        }
        Self::of_words(&words).ok_or_else(|| {
            let example = "\"%%MatrixMarket matrix coordinate real general\"";
            let advice = format!("{} reads a plain list", FORMAT.set_to("edges"));
            source.error_in(line, format!("{} is no banner like {example}; {advice}", quoted(line)))
        })
    }

    fn of_words(words: &[&str]) -> Option<Self> {
        let ["matrixmarket", "matrix", layout, field, symmetry] = *words else { return None };
        let is_coordinate = match layout {
            "coordinate" => true,
            "array" => false,
            _ => return None,
        };
        let is_pattern = match field {
            "pattern" => true,
            "integer" | "unsigned-integer" | "real" | "double" => false,
            _ => return None,
        };
        let symmetry = match symmetry {
            "general" => Symmetry::General,
            "symmetric" | "hermitian" => Symmetry::Symmetric,
            "skew-symmetric" => Symmetry::SkewSymmetric,
            _ => return None,
        };
        Some(Self { is_coordinate, is_pattern, symmetry })
    }
}

/// Whether the `input` is a plain file with the usual banner of the `coordinate` layout, which is read faster in pieces.
pub(in crate::io) fn can_be_read_in_pieces(input: &Input, options: &GraphOptions) -> bool {
    matches!(options.format, None | Some(GraphFormat::MatrixMarket))
        && input.length().is_some()
        && input.starts_with(b"%%MatrixMarket matrix coordinate")
}

/// Reads such a file piece by piece, which avoids the page faults of holding its whole text.
pub(in crate::io) fn read_in_pieces(
    input: Input,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let (budget, length) = (input.budget.clone(), input.length().unwrap_or(0));
    let mut pieces = Pieces::new(input, PIECE_BYTES, &options.resources)?;
    let mut first = pieces.next_piece()?;
    if data_lines(&first.text).next().is_none() {
        return read(&pieces.into_whole(first, &budget)?, options, notes);
    }
    first.budget = budget;
    read_from(&first, Some(pieces), length, options, notes)
}

/// Reads the file's matrix as an adjacency matrix.
pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
    read_from(source, None, source.text.len(), options, notes)
}

/// Reads a text of this `length`, which starts with the `source` and may go on in `more` pieces.
fn read_from(
    source: &Source,
    more: Option<Pieces>,
    length: usize,
    options: &GraphOptions,
    notes: &mut Vec<Note>,
) -> Result<Draft> {
    let first_line = lines(source.text.trim_start()).next().unwrap_or_default();
    let banner = Banner::parse(source, first_line)?;

    // The size is the rows, the columns and, in the coordinate layout, the number of entries.
    let size_line = data_lines(&source.text).next().unwrap_or(first_line);
    let size: Vec<usize> =
        size_line.split_ascii_whitespace().map_while(|word| word.parse().ok()).take(4).collect();
    let (n, declared_entries) = match size[..] {
        [rows, columns, count] if banner.is_coordinate => {
            (square_size(&source.path, rows, columns)?, Some(count))
        }
        [rows, columns] if !banner.is_coordinate => (square_size(&source.path, rows, columns)?, None),
        _ => {
            let message = format!("{} does not give the matrix's size", quoted(size_line));
            return Err(source.error_in(size_line, message));
        }
    };
    admit(&source.path, n, 0, options)?;

    let body = &source.text[source.offset(size_line) + size_line.len()..];
    let mut entries = match declared_entries {
        Some(declared) => {
            let expected = declared.min(length / SHORTEST_ENTRY_BYTES);
            admit(&source.path, n, expected, options)?;
            let all = Coordinates { source, n, is_pattern: banner.is_pattern }.read(body, more, expected)?;
            source.check_count("entries", declared, all.count)?;
            all.entries
        }
        None => read_array(source, body, n, banner.symmetry)?,
    };
    let nodes = Nodes::numbered(n)?;
    if banner.symmetry == Symmetry::General {
        return entries.into_summed_draft(nodes, options, &source.budget);
    }
    if options.allows_adding_repeats() && entries.has_both_triangles() {
        let message = format!(
            "the banner promises one triangle, but there are entries in both; \
             an entry and its mirror image are added up, as in SciPy, unless {} is given",
            MERGE.set_to("mean")
        );
        notes.push(source.warning(source.offset(first_line), message));
    }
    if banner.symmetry == Symmetry::Symmetric && options.directed != Some(true) {
        // One triangle already lists each undirected edge once.
        return Ok(entries.into_edges(nodes, false, options).adding_repeats(options));
    }
    source.budget.spend(1, entries.bytes())?;
    entries.mirror(if banner.symmetry == Symmetry::Symmetric { 1.0 } else { -1.0 });
    entries.into_summed_draft(nodes, options, &source.budget)
}

/// The lines that are neither empty nor comments, trimmed.
fn data_lines(text: &str) -> impl Iterator<Item = &str> {
    lines(text).map(str::trim_ascii).filter(|line| !line.is_empty() && !line.starts_with('%'))
}

/// Reads the `array` layout of an n×n matrix from the `body` below the size.
fn read_array(source: &Source, body: &str, n: usize, symmetry: Symmetry) -> Result<Entries> {
    let stored_rows = |column: usize| match symmetry {
        Symmetry::General => 0..n,
        Symmetry::Symmetric => column..n,
        Symmetry::SkewSymmetric => column + 1..n,
    };
    let mut words = data_lines(body).flat_map(str::split_ascii_whitespace);
    let mut entries = Entries::default();
    let mut meter = source.budget.meter();
    let mut found = 0;
    for column in 0..n {
        for (row, word) in stored_rows(column).zip(&mut words) {
            entries.push([row as u32, column as u32], source.number(word)?);
            meter.reach(entries.bytes())?;
            found += 1;
        }
    }
    let declared = (0..n).map(|column| stored_rows(column).len()).sum();
    source.check_count("entries", declared, found + words.count())?;
    Ok(entries)
}

/// The reader of the `coordinate` layout of an n×n matrix.
struct Coordinates<'a> {
    source: &'a Source,
    n: usize,
    is_pattern: bool,
}

/// The entries in some lines.
struct Part {
    entries: Entries,
    /// How many the file has, zeros included.
    count: usize,
}

impl Coordinates<'_> {
    /// Reads the `body` below the size and any `more` pieces, which are `expected` to hold so many entries.
    fn read(&self, body: &str, more: Option<Pieces>, expected: usize) -> Result<Part> {
        let mut all = Part { entries: Entries::with_capacity(expected, !self.is_pattern), count: 0 };
        let mut append = |parts: Vec<Result<Part>>| -> Result<()> {
            for part in parts {
                let part = part?;
                self.source.budget.spend(part.count, Entries::BYTES_EACH)?;
                all.entries.append(part.entries);
                all.count += part.count;
            }
            Ok(())
        };
        let boundary = |at: usize| line_end(body, at.min(body.len()));
        for first in (0..body.len()).step_by(PIECE_BYTES as usize) {
            append(self.read_parts(&body[boundary(first)..boundary(first + PIECE_BYTES as usize)]))?;
        }
        let Some(mut pieces) = more else { return Ok(all) };
        let mut next_piece = || (!pieces.is_finished()).then(|| pieces.next_piece());
        let mut parts = Vec::new();
        let mut next = next_piece();
        while let Some(Ok(piece)) = &next {
            // While other threads parse a piece, this one stores the last one's entries and fetches the next.
            let earlier = std::mem::take(&mut parts);
            next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| parts = Coordinates { source: piece, ..*self }.read_parts(&piece.text));
                append(earlier).map(|()| next_piece())
            })?;
        }
        // A fault in these lines comes before any in the piece that could not be fetched.
        append(parts)?;
        next.transpose()?;
        Ok(all)
    }

    /// Reads the whole lines in `text` on all threads.
    fn read_parts(&self, text: &str) -> Vec<Result<Part>> {
        let count = 1 + text.len() / BYTES_PER_TASK;
        let boundary = |part: usize| if part == 0 { 0 } else { line_end(text, text.len() * part / count) };
        (0..count)
            .into_par_iter()
            .with_max_len(1)
            .map(|part| self.read_lines(&text[boundary(part)..boundary(part + 1)]))
            .collect()
    }

    fn read_lines(&self, text: &str) -> Result<Part> {
        let mut entries = Entries::with_capacity(text.len() / SHORTEST_ENTRY_BYTES / 2, !self.is_pattern);
        let mut count = 0;
        let mut rest = text.trim_ascii_start();
        while !rest.is_empty() {
            let (entry, length) = match plain_entry(rest.as_bytes(), self.n, self.is_pattern) {
                Some((entry, length)) => (Some(entry), length),
                None => {
                    let line = &rest[..line_end(rest, 0)];
                    (self.parse_line(line)?, line.len())
                }
            };
            if let Some(entry) = entry {
                entries.push([entry.row, entry.column], entry.weight);
                count += 1;
            }
            rest = rest[length..].trim_ascii_start();
        }
        Ok(Part { entries, count })
    }

    /// The entry on a line with any spacing, or nothing for a comment.
    fn parse_line(&self, line: &str) -> Result<Option<Entry>> {
        if line.starts_with('%') {
            return Ok(None);
        }
        let source = self.source;
        let mut words = line.split_ascii_whitespace();
        let (row, column, weight) = match (words.next(), words.next(), words.next(), words.next()) {
            (Some(row), Some(column), None, _) if self.is_pattern => (row, column, 1.0),
            (Some(row), Some(column), Some(value), None) if !self.is_pattern => {
                (row, column, source.number(value)?)
            }
            _ => {
                let shown = quoted(line.trim_ascii());
                let message = format!("{shown} is not an entry of the kind that the banner declares");
                return Err(source.error_in(line, message));
            }
        };
        Ok(Some(Entry { row: source.node(row, self.n)?, column: source.node(column, self.n)?, weight }))
    }
}

/// The entry that `text` starts with, and its length in bytes, if it is sound, with single spaces and at most eight digits in an index. Nearly all
/// lines are like this, and are read in one pass. The others are left to [`Coordinates::parse_line`].
#[inline]
fn plain_entry(text: &[u8], n: usize, is_pattern: bool) -> Option<(Entry, usize)> {
    let after_space = |at: usize| (text.get(at) == Some(&b' ')).then_some(at + 1);
    let (row, row_end) = plain_index(text, 0, n)?;
    let (column, mut end) = plain_index(text, after_space(row_end)?, n)?;
    let mut weight = 1.0;
    if !is_pattern {
        let start = after_space(end)?;
        let (value, length) = fast_float2::parse_partial::<f64, _>(&text[start..]).ok()?;
        weight = value;
        end = start + length;
    }
    let ends_line = matches!(text.get(end), None | Some(b'\n' | b'\r'));
    (weight.is_finite() && ends_line).then_some((Entry { row, column, weight }, end))
}

/// The index from 0 for the number from 1 to `n` at byte `start`, and where its digits end.
#[inline(always)]
fn plain_index(text: &[u8], start: usize, n: usize) -> Option<(u32, usize)> {
    let (number, digits) = leading_number(*text.get(start..)?.first_chunk()?);
    if (1..=n).contains(&(number as usize)) { Some((number - 1, start + digits)) } else { None }
}

/// The number that eight bytes start with, and how many digits it has. All bytes are worked on at once, since a loop would
/// mispredict where the digits end.
#[inline(always)]
fn leading_number(bytes: [u8; 8]) -> (u32, usize) {
    let in_each_byte = |byte: u8| u64::from_le_bytes([byte; 8]);
    // A digit becomes its value, and is the only byte to stay below 16 when 6 is added.
    let values = u64::from_le_bytes(bytes) ^ in_each_byte(b'0');
    let non_digits = (values | values.wrapping_add(in_each_byte(6))) & in_each_byte(0xF0);
    let digits = non_digits.trailing_zeros() / u8::BITS;
    // Shifting drops what follows, and pads with leading zeros. Then neighbours are joined, three times.
    let ones = values.unbounded_shl(u8::BITS * (8 - digits));
    let pairs = (10 * ones + (ones >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (100 * pairs + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    ((10_000 * (fours & 0xFFFF) + (fours >> 32)) as u32, digits as usize)
}

/// Writes a graph's adjacency matrix. That of an undirected graph is stored as its lower triangle.
pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let n = graph.node_count();
    let symmetry = if graph.is_directed() { "general" } else { "symmetric" };
    writeln!(to, "%%MatrixMarket matrix coordinate real {symmetry}\n{n} {n} {}", graph.edges().count())?;
    for (i, j, weight) in graph.edges() {
        let (row, column) = if graph.is_directed() { (i, j) } else { (i.max(j), i.min(j)) };
        writeln!(to, "{} {} {weight:?}", row + 1, column + 1)?;
    }
    Ok(())
}

/// Saves the nonzero entries, with rows and columns counted from 1, as `scipy.io.mmread` reads them.
pub fn write_matrix_market<T: Scalar>(path: impl AsRef<Path>, matrix: &SparseMatrix<T>) -> Result<()> {
    atomic::write_file(path.as_ref(), |file| {
        let n = matrix.size();
        let field = if T::IS_REAL { "real" } else { "complex" };
        writeln!(file, "%%MatrixMarket matrix coordinate {field} general\n{n} {n} {}", matrix.nonzeros())?;
        for (i, j, value) in matrix.entries() {
            if T::IS_REAL {
                writeln!(file, "{} {} {:?}", i + 1, j + 1, value.re())?;
            } else {
                writeln!(file, "{} {} {:?} {:?}", i + 1, j + 1, value.re(), value.im())?;
            }
        }
        Ok(())
    })
}
