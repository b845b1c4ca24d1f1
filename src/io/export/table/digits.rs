//! Cells as text. Numbers get the fewest digits that read back exactly.

use std::io;

use super::Cell;

/// Buffers in which numbers are written without allocating.
#[derive(Default)]
pub(super) struct Digits {
    integer: itoa::Buffer,
    float: zmij::Buffer,
}

impl Digits {
    /// A cell's text, without any quoting. It fails for a number that is not finite.
    pub fn of_cell<'a>(&'a mut self, cell: &'a Cell<'_>) -> io::Result<&'a str> {
        match cell {
            Cell::Text(text) => Ok(text),
            Cell::Empty => Ok(""),
            Cell::Bool(true) => Ok("true"),
            Cell::Bool(false) => Ok("false"),
            Cell::Integer(value) => Ok(self.integer.format(*value)),
            Cell::Number(value) if value.is_finite() => Ok(self.of_number(*value)),
            Cell::Number(_) => {
                Err(io::Error::new(io::ErrorKind::InvalidData, "a result is not a finite number"))
            }
        }
    }

    /// A number's digits. A whole one has no decimal point.
    pub fn of_number(&mut self, value: f64) -> &str {
        // Adding 0.0 turns −0.0 into 0.0.
        let digits = self.float.format(value + 0.0);
        digits.strip_suffix(".0").unwrap_or(digits)
    }
}
