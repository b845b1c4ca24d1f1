//! Matrix Market: a banner, a line with the size, and then the entries. In the `coordinate` layout each entry is a
//! line `row column [value]`, counted from 1. In the `array` layout all values follow, column by column.
//! An entry that is listed twice is the sum of the two, as in SciPy.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::error::{Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::GraphOptions;
use crate::io::files::atomic;
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::{Entries, Entry, admit, square_size};
use crate::io::text::{Source, line_end, lines};
use crate::linalg::{Scalar, SparseMatrix};
use crate::note::Note;
use crate::option::{FORMAT, OptionName};

const MERGE: OptionName = OptionName("merge");

/// The length of the shortest entry, `1 1` and a line break. It bounds how many entries a file can really have.
const SHORTEST_ENTRY_BYTES: usize = 4;
/// One more thread is used for each so many bytes of entries. A judgement: less is not worth handing over.
const BYTES_PER_THREAD: usize = 64 << 10;
/// Any number of so many digits fits in a `u32`.
const SAFE_DIGITS: usize = 9;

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

/// Reads the file's matrix as an adjacency matrix.
pub(super) fn read(source: &Source, options: &GraphOptions, notes: &mut Vec<Note>) -> Result<Draft> {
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
            Coordinates { source, n, is_pattern: banner.is_pattern }.read(body, declared, options)?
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

/// The entries in one thread's share of the lines.
#[derive(Default)]
struct Part {
    entries: Entries,
    /// How many the file has, zeros included.
    count: usize,
}

impl Coordinates<'_> {
    /// Reads the `body` below the size in parallel. It must hold as many entries as are `declared`.
    fn read(&self, body: &str, declared: usize, options: &GraphOptions) -> Result<Entries> {
        let expected = declared.min(body.len() / SHORTEST_ENTRY_BYTES);
        admit(&self.source.path, self.n, expected, options)?;
        let part_count = rayon::current_num_threads().min(1 + body.len() / BYTES_PER_THREAD);
        let boundary = |part: usize| line_end(body, body.len() * part / part_count);
        let read_part = |part: usize| {
            // The first part has room for the others to be appended.
            let capacity = if part == 0 { expected } else { expected / (part_count - 1) };
            self.read_lines(&body[boundary(part)..boundary(part + 1)], capacity)
        };
        let parts: Vec<Result<Part>> = (0..part_count).into_par_iter().map(read_part).collect();

        let mut parts = parts.into_iter();
        let mut all = parts.next().transpose()?.unwrap_or_default();
        for part in parts {
            let part = part?;
            all.entries.append(part.entries);
            all.count += part.count;
        }
        self.source.check_count("entries", declared, all.count)?;
        Ok(all.entries)
    }

    /// Reads the whole lines in `text`, which are expected to hold `capacity` entries.
    fn read_lines(&self, text: &str, capacity: usize) -> Result<Part> {
        let mut entries = Entries::with_capacity(capacity, !self.is_pattern);
        let mut meter = self.source.budget.meter();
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
                meter.reach(Entries::BYTES_EACH * count)?;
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

/// The entry that `text` starts with, and its length in bytes, if it is sound and has single spaces. Nearly all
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
    let mut number = 0;
    let mut end = start;
    while end - start < SAFE_DIGITS
        && let Some(digit @ 0..=9) = text.get(end).map(|byte| byte.wrapping_sub(b'0'))
    {
        number = 10 * number + usize::from(digit);
        end += 1;
    }
    if (1..=n).contains(&number) { Some((number as u32 - 1, end)) } else { None }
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
