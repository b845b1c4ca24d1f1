//! Numbers in cells, with decimal points or commas.

use super::{Separator, TableLayout};
use crate::error::{Result, quoted};

/// A finite number as programs write it.
#[inline]
pub(in crate::io) fn plain_number(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok().filter(|value: &f64| value.is_finite())
}

pub(in crate::io) fn is_missing(cell: &str) -> bool {
    ["", "NA", "NaN", "N/A", "#N/A"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// A mask or an adjacency matrix may be saved as True and False.
fn truth(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word)).map(|value| value as f64)
}

/// Whether a cell is a word, and no attempt at a number.
pub(in crate::io) fn is_text(cell: &str) -> bool {
    let number = fast_float2::parse::<f64, _>(cell).is_ok()
        || spelled(cell, '.', ',').or(spelled(cell, ',', '.')).is_some();
    !number && !is_missing(cell) && truth(cell).is_none()
}

/// What a file's numbers show about its commas. `1,200` alone could be 1.2 or 1200.
#[derive(Clone, Copy, Default)]
pub(in crate::io) struct Notation {
    commas_allowed: bool,
    decimal_comma: bool,
    decimal_point: bool,
    grouping_point: bool,
}

impl Notation {
    /// Looks at the `columns` of all rows.
    pub fn of(layout: &TableLayout<'_>, columns: impl Fn(usize) -> bool) -> Result<Self> {
        let start = layout.sample[0].start;
        let commas_allowed = layout.separator != Separator::COMMA;
        let mut notation = Self { commas_allowed, ..Self::default() };
        if !commas_allowed || !layout.source.text[start..].contains(',') {
            return Ok(notation);
        }
        let mut rows = layout.rows(start);
        while let Some(row) = rows.next_row()? {
            for (_, cell) in row.cells.iter().enumerate().filter(|&(column, _)| columns(column)) {
                match (spelled(cell, '.', ','), spelled(cell, ',', '.')) {
                    (Some(_), None) => {
                        notation.decimal_comma = true;
                        notation.grouping_point |= cell.contains('.');
                    }
                    (None, Some(_)) => notation.decimal_point = true,
                    _ => {}
                }
            }
        }
        Ok(notation)
    }

    /// Whether a number with a decimal point means what it does to a program.
    pub fn is_plain(self) -> bool {
        !self.decimal_comma
    }

    /// A cell's number, if it is a finite one and its meaning is certain.
    #[inline]
    pub fn parse(self, cell: &str) -> Option<f64> {
        if self.is_plain()
            && let Some(value) = plain_number(cell)
        {
            return Some(value);
        }
        match (spelled(cell, '.', ','), spelled(cell, ',', '.')) {
            (None, None) => truth(cell),
            _ if !self.commas_allowed => None,
            (Some(comma), Some(point)) if comma != point => match (self.decimal_comma, self.decimal_point) {
                (true, false) if self.grouping_point || !cell.contains('.') => Some(comma),
                (false, true) => Some(point),
                _ => None,
            },
            (comma, point) => comma.or(point),
        }
    }

    /// Why [`Self::parse`] refuses a cell.
    pub fn fault(self, cell: &str) -> String {
        let cause = match (spelled(cell, '.', ','), spelled(cell, ',', '.')) {
            (Some(comma), Some(point)) if self.commas_allowed => format!("is ambiguous; write {comma} or {point}"),
            (None, None) if fast_float2::parse::<f64, _>(cell).is_ok() => "is not a finite number".into(),
            (None, None) => "is not a number".into(),
            _ => "has a comma, which separates cells in this file; write it with a decimal point and no grouping".into(),
        };
        format!("{} {cause}", quoted(cell))
    }
}

/// A cell's value if `group` separates thousands in it and `decimal` starts the fraction.
fn spelled(cell: &str, group: char, decimal: char) -> Option<f64> {
    let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
    if let Some((head, groups)) = whole.trim_start_matches(['-', '+']).split_once(group) {
        let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let head_fits = (1..=3).contains(&head.len()) && digits(head) && !head.starts_with('0');
        if !head_fits || !groups.split(group).all(|part| part.len() == 3 && digits(part)) {
            return None;
        }
    }
    let point = if cell.contains(decimal) { "." } else { "" };
    plain_number(&format!("{}{point}{fraction}", whole.replace(group, "")))
}
