//! Parsers for the values of options.

use std::fmt::Display;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// One of an enum's names, which the help then lists.
pub fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = spectral_gcn::Error> + Copy + Display + Send + Sync,
{
    PossibleValuesParser::new(all.iter().map(|&variant| name(variant))).try_map(|text| text.parse::<T>())
}

/// A number that is neither infinite nor NaN.
pub fn finite(text: &str) -> Result<f64, String> {
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ => Err("expected a finite number, such as 0.25".into()),
    }
}

/// A number strictly between 0 and 1.
pub fn tolerance(text: &str) -> Result<f64, String> {
    match text.parse() {
        Ok(value) if value > 0.0 && value < 1.0 => Ok(value),
        _ => Err("expected a number between 0 and 1, such as 1e-8".into()),
    }
}

/// A whole number above 0.
pub fn positive(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(count) if count > 0 => Ok(count),
        _ => Err("expected a whole number of at least 1".into()),
    }
}

/// Bytes, from a size such as `512M` or `1.5GiB`. The prefixes are powers of 1024.
pub fn size(text: &str) -> Result<u64, String> {
    let text = text.to_ascii_uppercase();
    let text = text.strip_suffix("IB").or(text.strip_suffix('B')).unwrap_or(&text);
    let mut number = text;
    let mut unit = 1.0;
    for (prefix, power) in [('K', 1), ('M', 2), ('G', 3), ('T', 4)] {
        if let Some(digits) = text.strip_suffix(prefix) {
            number = digits;
            unit = 1024f64.powi(power);
        }
    }
    match finite(number.trim()) {
        Ok(number) if number > 0.0 => Ok((number * unit) as u64),
        _ => Err("expected a size such as 500M or 2G".into()),
    }
}

/// `--x` and `--no-x` as one choice, which is `None` if neither is given.
pub fn either(yes: bool, no: bool) -> Option<bool> {
    if yes || no { Some(yes) } else { None }
}
