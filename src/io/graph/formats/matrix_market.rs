//! Matrix Market: a banner, the size, and then the entries with their places or column by column.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::error::{Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::GraphOptions;
use crate::io::files::atomic;
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::{Entries, admit, square};
use crate::io::text::{Source, lines};
use crate::linalg::{Scalar, SparseMatrix};

pub(super) fn read(source: &Source, options: &GraphOptions) -> Result<Draft> {
    let banner = lines(source.text.trim_start()).next().unwrap_or_default();
    let lower = banner.trim_start_matches('%').to_ascii_lowercase();
    let (sparse, pattern, sign) = match lower.split_whitespace().collect::<Vec<_>>()[..] {
        [_, _, _, "complex", _] => {
            return Err(source.error_in(banner, "the matrix is complex, and a graph's weights are real"));
        }
        [
            "matrixmarket",
            "matrix",
            layout @ ("coordinate" | "array"),
            field @ ("pattern" | "integer" | "unsigned-integer" | "real" | "double"),
            symmetry @ ("general" | "symmetric" | "hermitian" | "skew-symmetric"),
        ] => (
            layout == "coordinate",
            field == "pattern",
            (symmetry != "general").then_some(if symmetry.contains('-') { -1.0 } else { 1.0 }),
        ),
        _ => {
            let example = "\"%%MatrixMarket matrix coordinate real general\"";
            return Err(source.error_in(
                banner,
                format!("{} is no banner like {example}; --from edges reads a plain list", quoted(banner)),
            ));
        }
    };
    let size = content(&source.text).next().unwrap_or(banner);
    let counts: Vec<usize> = size.split_ascii_whitespace().map_while(|word| word.parse().ok()).collect();
    if counts.len() != 2 + usize::from(sparse) {
        return Err(source.error_in(size, format!("{} does not give the matrix's size", quoted(size))));
    }
    let n = square(&source.path, counts[0], counts[1])?;
    admit(&source.path, n, 0, options)?;
    let body = &source.text[source.offset(size) + size.len()..];
    let mut entries = if sparse {
        admit(&source.path, n, counts[2].min(body.len() / 4), options)?;
        coordinates(source, body, n, counts[2], pattern)?
    } else {
        array(source, body, n, sign)?
    };
    let nodes = Nodes::numbered(n)?;
    if sign == Some(1.0) && options.directed != Some(true) {
        return Ok(entries.into_edges(nodes, false, options));
    }
    sign.into_iter().for_each(|sign| entries.mirror(sign));
    Ok(entries.into_draft(nodes, options))
}

fn content(text: &str) -> impl Iterator<Item = &str> {
    lines(text).map(str::trim_ascii).filter(|line| !line.is_empty() && !line.starts_with('%'))
}

fn coordinates(source: &Source, body: &str, n: usize, declared: usize, pattern: bool) -> Result<Entries> {
    let parts = rayon::current_num_threads().min(1 + (body.len() >> 16));
    let edge = |part: usize| {
        let at = body.len() * part / parts;
        memchr::memchr2(b'\n', b'\r', &body.as_bytes()[at..]).map_or(body.len(), |length| at + length)
    };
    let part = |part: usize| {
        // The first part has room for the others to be appended.
        let room = declared.min(body.len() / 4) / if part == 0 { 1 } else { parts - 1 };
        let (mut entries, mut count) = (Entries::with_capacity(room, !pattern), 0);
        let mut rest = body[edge(part)..edge(part + 1)].trim_ascii_start();
        while !rest.is_empty() {
            let (entry, length) = match usual_entry(rest.as_bytes(), n, pattern) {
                Some((entry, length)) => (Some(entry), length),
                None => {
                    let line = lines(rest).next().unwrap_or(rest);
                    (
                        (!line.starts_with('%')).then(|| entry(source, line, n, pattern)).transpose()?,
                        line.len(),
                    )
                }
            };
            if let Some((pair, weight)) = entry {
                entries.push(pair, weight);
                count += 1;
            }
            rest = rest[length..].trim_ascii_start();
        }
        Ok((entries, count))
    };
    let mut parts = (0..parts).into_par_iter().map(part).collect::<Vec<_>>().into_iter();
    let (mut all, mut found) = parts.next().transpose()?.unwrap_or_default();
    for part in parts {
        let (entries, count) = part?;
        all.append(entries);
        found += count;
    }
    source.expect("entries", declared, found).map(|()| all)
}

type Entry = ([u32; 2], f64);

fn entry(source: &Source, line: &str, n: usize, pattern: bool) -> Result<Entry> {
    let mut words = line.split_ascii_whitespace();
    let (i, j, weight) = match (words.next(), words.next(), words.next(), words.next()) {
        (Some(i), Some(j), None, _) if pattern => (i, j, 1.0),
        (Some(i), Some(j), Some(weight), None) if !pattern => (i, j, source.number(weight)?),
        _ => {
            let fault =
                format!("{} is not an entry of the kind that the banner declares", quoted(line.trim_ascii()));
            return Err(source.error_in(line, fault));
        }
    };
    Ok(([source.node(i, n)?, source.node(j, n)?], weight))
}

/// The same and its length, in one pass, if the text starts with a sound entry that has single spaces.
#[inline]
fn usual_entry(text: &[u8], n: usize, pattern: bool) -> Option<(Entry, usize)> {
    let node = |start: usize| {
        let (mut node, mut end) = (0usize, start);
        while let Some(digit @ 0..=9) =
            text.get(end).filter(|_| end - start < 9).map(|byte| byte.wrapping_sub(b'0'))
        {
            (node, end) = (10 * node + usize::from(digit), end + 1);
        }
        (1..=n).contains(&node).then(|| (node as u32 - 1, end))
    };
    let spaced = |end: usize| (text.get(end) == Some(&b' ')).then_some(end + 1);
    let (i, end) = node(0)?;
    let (j, end) = node(spaced(end)?)?;
    let (weight, end) = if pattern {
        (1.0, end)
    } else {
        let (weight, length) = fast_float2::parse_partial::<f64, _>(&text[spaced(end)?..]).ok()?;
        (weight, end + 1 + length)
    };
    (weight.is_finite() && matches!(text.get(end), None | Some(b'\n' | b'\r')))
        .then_some((([i, j], weight), end))
}

/// A symmetric matrix has only its lower triangle, and a skew one not even the diagonal.
fn array(source: &Source, body: &str, n: usize, sign: Option<f64>) -> Result<Entries> {
    let top = |j: usize| sign.map_or(0, |sign| j + usize::from(sign < 0.0));
    let (mut words, mut entries) = (content(body).flat_map(str::split_ascii_whitespace), Entries::default());
    let mut found = 0;
    for (pair, word) in (0..n).flat_map(|j| (top(j)..n).map(move |i| [i as u32, j as u32])).zip(&mut words) {
        entries.push(pair, source.number(word)?);
        found += 1;
    }
    source.expect("entries", (0..n).map(|j| n - top(j)).sum(), found + words.count()).map(|()| entries)
}

pub(super) fn write(to: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let (n, symmetry) = (graph.node_count(), if graph.is_directed() { "general" } else { "symmetric" });
    writeln!(to, "%%MatrixMarket matrix coordinate real {symmetry}\n{n} {n} {}", graph.edges().count())?;
    graph.edges().try_for_each(|(i, j, weight)| {
        let (i, j) = if graph.is_directed() { (i, j) } else { (i.max(j), i.min(j)) };
        writeln!(to, "{} {} {weight:?}", i + 1, j + 1)
    })
}

/// Saves the nonzero entries, with rows and columns counted from 1, as `scipy.io.mmread` reads them.
pub fn write_matrix_market<T: Scalar>(path: impl AsRef<Path>, matrix: &SparseMatrix<T>) -> Result<()> {
    atomic::write_file(path.as_ref(), |file| {
        let (field, n) = (if T::IS_REAL { "real" } else { "complex" }, matrix.size());
        writeln!(file, "%%MatrixMarket matrix coordinate {field} general\n{n} {n} {}", matrix.nonzeros())?;
        matrix.entries().try_for_each(|(i, j, value)| match T::IS_REAL {
            true => writeln!(file, "{} {} {:?}", i + 1, j + 1, value.re()),
            false => writeln!(file, "{} {} {:?} {:?}", i + 1, j + 1, value.re(), value.im()),
        })
    })
}
