//! Reads and writes the value of a setting as text.

use std::ops::RangeInclusive;

use super::choices::{Norm, Readout, Scaling, Select, Skip};
use crate::error::{Error, quoted};
use crate::graph::{Laplacian, Operator};

/// A type that a setting can have.
pub(super) trait SettingValue: Sized {
    /// The value, or what is wrong with the `text`.
    fn read(text: &str) -> Result<Self, String>;

    /// The text that [`read`](Self::read) takes back to this value.
    fn show(&self) -> String;
}

/// Reads a value, and checks that the number in it, or each number of a list, is within `range`.
pub(super) fn parse_within<V: SettingValue>(text: &str, range: RangeInclusive<f64>) -> Result<V, String> {
    let value = V::read(text.trim())?;
    check_range(text, range)?;
    Ok(value)
}

fn check_range(text: &str, range: RangeInclusive<f64>) -> Result<(), String> {
    for part in text.split(',') {
        let Ok(number) = part.trim().parse::<f64>() else { continue };
        if !number.is_finite() {
            return Err(format!("{number} is not a finite number"));
        }
        if !range.contains(&number) {
            return Err(format!("{number} is not between {:?} and {:?}", range.start(), range.end()));
        }
    }
    Ok(())
}

/// Implements [`SettingValue`] for a primitive type. `expected` says what its text must be.
macro_rules! primitive_value {
    ($type:ty, $expected:literal) => {
        impl SettingValue for $type {
            fn read(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| format!("{} is not {}", quoted(text), $expected))
            }

            fn show(&self) -> String {
                self.to_string()
            }
        }
    };
}

primitive_value!(usize, "a whole number");
primitive_value!(f64, "a number");
primitive_value!(bool, "true or false");

/// Implements [`SettingValue`] for enums with named variants, whose errors already list the names.
macro_rules! named_values {
    ($($type:ty),+) => {$(
        impl SettingValue for $type {
            fn read(text: &str) -> Result<Self, String> {
                text.parse().map_err(|error: Error| error.message())
            }

            fn show(&self) -> String {
                self.to_string()
            }
        }
    )+};
}

named_values!(Laplacian, Operator, Scaling, Select, Skip, Norm, Readout);

/// A list with commas between its numbers.
impl SettingValue for Vec<usize> {
    fn read(text: &str) -> Result<Self, String> {
        text.split(',').map(|part| usize::read(part.trim())).collect()
    }

    fn show(&self) -> String {
        self.iter().map(usize::show).collect::<Vec<_>>().join(",")
    }
}
