//! VTK's legacy format, up to version 5.1: polygonal data, or an unstructured grid whose cells are faces.
//!
//! Each section is a line of text and then its numbers, which are words too, or else big-endian binary. Values on points and
//! cells come last, and are not read. The crate for this format, vtkio, has no release that reads version 5.1.

use std::path::Path;

use super::Polygons;
use crate::error::{Error, Result, quoted};
use crate::io::files::budget::Budget;

/// What such a file starts with.
pub(super) const MAGIC: &str = "# vtk DataFile";

/// VTK's numbers for the types of cells. Those below the first are points and lines, and those above the last are solid or
/// curved.
const TRIANGLE: usize = 5;
const TRIANGLE_STRIP: usize = 6;
const POLYGON: usize = 7;
const PIXEL: usize = 8;
const QUADRILATERAL: usize = 9;

pub(super) fn read(path: &Path, bytes: &[u8], budget: &Budget) -> Result<Polygons> {
    let mut file = File { path, rest: bytes, budget, is_binary: false };
    file.header()?;
    let mut polygons = Polygons::default();
    let mut grid_cells = Polygons::default();
    while let Some(line) = file.next_filled_line() {
        let line = line.to_ascii_uppercase();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["DATASET", "POLYDATA" | "UNSTRUCTURED_GRID"] => {}
            ["POINTS", count, kind] => {
                polygons.vertices =
                    file.numbers(file.count(count)?.saturating_mul(3), kind)?.as_chunks().0.to_vec();
            }
            ["POLYGONS", count, size] => {
                file.cells(count, size)?.faces().for_each(|face| polygons.push_face(face.iter().copied()))
            }
            ["TRIANGLE_STRIPS", count, size] => {
                file.cells(count, size)?.faces().for_each(|strip| polygons.push_strip(strip))
            }
            ["VERTICES" | "LINES", count, size] => drop(file.cells(count, size)?),
            ["CELLS", count, size] => grid_cells = file.cells(count, size)?,
            ["CELL_TYPES", _] => file.add_by_type(&grid_cells, &mut polygons)?,
            ["FIELD", _, arrays] => file.skip_field(file.count(arrays)?)?,
            ["METADATA"] => file.skip_metadata(),
            ["POINT_DATA" | "CELL_DATA", ..] => break,
            _ => {
                return Err(file.error(format!(
                    "{} is no part of a surface of polygons, or a count before it is wrong",
                    quoted(&line)
                )));
            }
        }
        polygons.check_size(budget)?;
    }
    Ok(polygons)
}

/// What is left of a file.
struct File<'a> {
    path: &'a Path,
    rest: &'a [u8],
    budget: &'a Budget,
    is_binary: bool,
}

impl File<'_> {
    fn error(&self, message: impl Into<String>) -> Error {
        Error::input(self.path, message)
    }

    fn cut_short(&self) -> Error {
        self.error("the file ends before all that it declares; it is cut short, or a count is wrong")
    }

    fn next_line(&mut self) -> Option<String> {
        let end = memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len());
        let (line, rest) = self.rest.split_at(end);
        let line = (!self.rest.is_empty()).then(|| String::from_utf8_lossy(line.trim_ascii()).into_owned());
        self.rest = rest.strip_prefix(b"\r\n").unwrap_or(&rest[rest.len().min(1)..]);
        line
    }

    fn next_filled_line(&mut self) -> Option<String> {
        self.rest = self.rest.trim_ascii_start();
        self.next_line()
    }

    /// Reads the version, the title, and whether numbers are binary.
    fn header(&mut self) -> Result<()> {
        if !self.next_filled_line().is_some_and(|line| line.starts_with(MAGIC)) {
            return Err(self
                .error(format!("it does not start with {}; VTK's XML formats are not read", quoted(MAGIC))));
        }
        self.next_line();
        self.is_binary = match self.next_filled_line().unwrap_or_default().to_ascii_uppercase().as_str() {
            "ASCII" => false,
            "BINARY" => true,
            _ => return Err(self.error("its third line must be ASCII or BINARY")),
        };
        Ok(())
    }

    fn count(&self, word: &str) -> Result<usize> {
        word.parse().map_err(|_| self.error(format!("{} is not a whole number", quoted(word))))
    }

    /// The next `count` numbers, which have the type of this upper-case name.
    fn numbers(&mut self, count: usize, kind: &str) -> Result<Vec<f64>> {
        if count > self.rest.len() {
            return Err(self.cut_short());
        }
        self.budget.check(count, 2 * size_of::<f64>())?;
        if !self.is_binary {
            return (0..count).map(|_| self.word_as_number()).collect();
        }
        match kind {
            "FLOAT" => self.binary(count, |bytes| f32::from_be_bytes(bytes).into()),
            "DOUBLE" => self.binary(count, f64::from_be_bytes),
            "INT" | "UNSIGNED_INT" | "VTKIDTYPE" | "VTKTYPEINT32" => {
                self.binary(count, |bytes| i32::from_be_bytes(bytes).into())
            }
            "LONG" | "UNSIGNED_LONG" | "VTKTYPEINT64" => {
                self.binary(count, |bytes| i64::from_be_bytes(bytes) as f64)
            }
            _ => Err(self.error(format!(
                "binary values of the type {} are not read; save the file as ASCII",
                quoted(kind)
            ))),
        }
    }

    fn binary<const SIZE: usize>(&mut self, count: usize, number: fn([u8; SIZE]) -> f64) -> Result<Vec<f64>> {
        let bytes = self.rest.split_off(..count * SIZE).ok_or_else(|| self.cut_short())?;
        Ok(bytes.as_chunks().0.iter().copied().map(number).collect())
    }

    fn word_as_number(&mut self) -> Result<f64> {
        let rest = self.rest.trim_ascii_start();
        let (word, rest) = rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
        self.rest = rest;
        fast_float2::parse(word).map_err(|_| match word {
            [] => self.cut_short(),
            _ => self.error(format!(
                "{} is not a number, or a count before it is wrong",
                quoted(&String::from_utf8_lossy(word))
            )),
        })
    }

    fn whole_numbers(&mut self, count: usize, kind: &str) -> Result<Vec<usize>> {
        let numbers = self.numbers(count, kind)?;
        match numbers.iter().find(|&&number| number < 0.0 || number.fract() != 0.0) {
            Some(number) => {
                Err(self.error(format!("a cell has {number}, where a whole number from 0 belongs")))
            }
            None => Ok(numbers.into_iter().map(|number| number as usize).collect()),
        }
    }

    /// The cells of a section whose line ends with this `count` and `size`, as the faces of a mesh without vertices.
    fn cells(&mut self, count: &str, size: &str) -> Result<Polygons> {
        let (count, size) = (self.count(count)?, self.count(size)?);
        let unsound =
            |file: &Self| file.error("the cells' lengths do not add up to the size that the file declares");
        // From version 5, the starts of all cells come first, and then all corners.
        if self.rest.trim_ascii_start().starts_with(b"OFFSETS") {
            let starts = self.named_array(count)?;
            let corners = self.named_array(size)?;
            if !starts.is_sorted() || starts.last().is_some_and(|&last| last != size) {
                return Err(unsound(self));
            }
            return Ok(Polygons {
                corners,
                ends: starts.into_iter().skip(1).collect(),
                vertices: Vec::new(),
            });
        }
        let numbers = self.whole_numbers(size, "INT")?;
        let mut rest = numbers.as_slice();
        let mut cells = Polygons::default();
        while let Some(&length) = rest.split_off_first() {
            cells.push_face(rest.split_off(..length).ok_or_else(|| unsound(self))?.iter().copied());
        }
        if cells.ends.len() == count { Ok(cells) } else { Err(unsound(self)) }
    }

    /// A line with a name and a type, and then `count` whole numbers.
    fn named_array(&mut self, count: usize) -> Result<Vec<usize>> {
        let line = self.next_filled_line().unwrap_or_default().to_ascii_uppercase();
        self.whole_numbers(count, line.split_whitespace().nth(1).unwrap_or_default())
    }

    /// Reads the types of a grid's `cells`, and adds those that are faces to the `polygons`.
    fn add_by_type(&mut self, cells: &Polygons, polygons: &mut Polygons) -> Result<()> {
        for (cell, kind) in cells.faces().zip(self.whole_numbers(cells.ends.len(), "INT")?) {
            match (kind, cell) {
                (..TRIANGLE, _) => {}
                (TRIANGLE | POLYGON | QUADRILATERAL, _) => polygons.push_face(cell.iter().copied()),
                (TRIANGLE_STRIP, _) => polygons.push_strip(cell),
                // A pixel lists its corners row by row.
                (PIXEL, &[a, b, c, d]) => polygons.push_face([a, b, d, c]),
                _ => {
                    return Err(self.error(format!(
                        "cells of type {kind} are solid or curved; extract the surface as triangles"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Passes over so many `arrays` of values that belong to the whole file, such as its time.
    fn skip_field(&mut self, arrays: usize) -> Result<()> {
        for _ in 0..arrays {
            let line = self.next_filled_line().ok_or_else(|| self.cut_short())?.to_ascii_uppercase();
            let [_, components, tuples, kind] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                return Err(self.error(format!("{} does not start an array of a field", quoted(&line))));
            };
            self.numbers(self.count(components)?.saturating_mul(self.count(tuples)?), kind)?;
            if self.rest.trim_ascii_start().starts_with(b"METADATA") {
                self.next_filled_line();
                self.skip_metadata();
            }
        }
        Ok(())
    }

    /// It ends at an empty line.
    fn skip_metadata(&mut self) {
        while self.next_line().is_some_and(|line| !line.is_empty()) {}
    }
}
