//! Whether a file writes its numbers with decimal points or with decimal commas.
//!
//! `1,200` alone could be 1.2 or 1200. It is only read if another cell of the file, such as `0,5`, settles which.

use super::layout::TableLayout;
use super::number::{is_float, plain_number, truth_value, with_decimal_comma, with_decimal_point};
use super::separator::Separator;
use crate::error::{Result, quoted};

/// What the numbers of one file show about its notation. The default reads numbers as programs write them.
#[derive(Clone, Copy, Default)]
pub(in crate::io) struct Notation {
    /// Numbers may hold commas, because the file separates its cells by something else.
    commas_allowed: bool,
    /// Some cell is only a number if its comma is decimal, as in `0,5`.
    has_decimal_comma: bool,
    /// Some cell is only a number if its point is decimal or its commas group thousands, as in `0.5`.
    has_decimal_point: bool,
    /// Some cell groups thousands by points, as in `1.234,5`.
    has_thousands_point: bool,
}

impl Notation {
    /// The notation of a table, judged from all its rows in the columns for which `holds_numbers` is true.
    pub fn of(layout: &TableLayout<'_>, holds_numbers: impl Fn(usize) -> bool) -> Result<Self> {
        Self::of_columns(layout, &holds_numbers)
    }

    fn of_columns(layout: &TableLayout<'_>, holds_numbers: &dyn Fn(usize) -> bool) -> Result<Self> {
        let commas_allowed = layout.separator != Separator::COMMA;
        Self { commas_allowed, ..Self::default() }.after_seeing(layout, layout.sample[0].start, holds_numbers)
    }

    /// The notation once the rows from byte `start` on have been seen too.
    pub fn after_seeing(
        self,
        layout: &TableLayout<'_>,
        start: usize,
        holds_numbers: &dyn Fn(usize) -> bool,
    ) -> Result<Self> {
        let mut notation = self;
        if !self.commas_allowed || !layout.source.text[start..].contains(',') {
            return Ok(notation);
        }
        let mut rows = layout.rows(start);
        while let Some(row) = rows.next_row()? {
            for (column, cell) in row.cells.iter().enumerate() {
                if holds_numbers(column) {
                    notation.observe(cell);
                }
            }
        }
        Ok(notation)
    }

    /// Takes note of a cell that is a number in only one of the two notations.
    fn observe(&mut self, cell: &str) {
        match (with_decimal_comma(cell), with_decimal_point(cell)) {
            (Some(_), None) => {
                self.has_decimal_comma = true;
                self.has_thousands_point |= cell.contains('.');
            }
            (None, Some(_)) => self.has_decimal_point = true,
            _ => {}
        }
    }

    /// Whether a number with a decimal point means in this file what it means to a program.
    pub fn is_plain(self) -> bool {
        !self.has_decimal_comma
    }

    /// A cell's number, if it is a finite one and its meaning is certain.
    #[inline]
    pub fn parse(self, cell: &str) -> Option<f64> {
        if self.is_plain()
            && let Some(value) = plain_number(cell)
        {
            return Some(value);
        }
        self.parse_localized(cell)
    }

    /// [`Self::parse`], for a cell that has to be tried in both notations.
    fn parse_localized(self, cell: &str) -> Option<f64> {
        let by_comma = with_decimal_comma(cell);
        let by_point = with_decimal_point(cell);
        if by_comma.is_none() && by_point.is_none() {
            return truth_value(cell);
        }
        if !self.commas_allowed {
            return None;
        }
        let is_ambiguous = by_comma.is_some() && by_point.is_some() && by_comma != by_point;
        if !is_ambiguous {
            return by_comma.or(by_point);
        }
        match (self.has_decimal_comma, self.has_decimal_point) {
            // Beside decimal commas, `1.200` is only taken for 1200 if another cell groups its thousands so.
            (true, false) if self.has_thousands_point || !cell.contains('.') => by_comma,
            (false, true) => by_point,
            _ => None,
        }
    }

    /// Why [`Self::parse`] refuses a cell.
    pub fn fault(self, cell: &str) -> String {
        const STRAY_COMMA: &str =
            "has a comma, which separates cells in this file; write it with a decimal point and no grouping";
        let cause = match (with_decimal_comma(cell), with_decimal_point(cell)) {
            (Some(by_comma), Some(by_point)) if self.commas_allowed => {
                format!("is ambiguous; write {by_comma} or {by_point}")
            }
            (None, None) if is_float(cell) => "is not a finite number".into(),
            (None, None) => "is not a number".into(),
            _ => STRAY_COMMA.into(),
        };
        format!("{} {cause}", quoted(cell))
    }
}
