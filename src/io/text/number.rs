//! What a single cell holds: a number, a truth value, a missing value or text.

/// How R, pandas and Excel write a missing value.
const MISSING: [&str; 5] = ["", "NA", "NaN", "N/A", "#N/A"];

/// A finite number as programs write it: with a decimal point, and with no separator for thousands.
#[inline]
pub(in crate::io) fn plain_number(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok().filter(|value: &f64| value.is_finite())
}

/// Whether a cell is a number as programs write it, be it infinite or NaN.
pub(super) fn is_float(cell: &str) -> bool {
    fast_float2::parse::<f64, _>(cell).is_ok()
}

/// Whether a cell is empty, or says that its value is missing.
pub(in crate::io) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// `1` for `1.0`, which is how pandas writes whole numbers once their column has a gap.
pub(in crate::io) fn without_decimal_zero(cell: &str) -> &str {
    match cell.strip_suffix(".0") {
        Some(digits) if digits.parse::<i64>().is_ok() => digits,
        _ => cell,
    }
}

/// 1 for True and 0 for False, as a mask or an adjacency matrix may be saved.
pub(super) fn truth_value(cell: &str) -> Option<f64> {
    if cell.eq_ignore_ascii_case("true") {
        Some(1.0)
    } else if cell.eq_ignore_ascii_case("false") {
        Some(0.0)
    } else {
        None
    }
}

/// Whether a cell is a word: not a number in any notation, not a truth value, and not missing.
pub(in crate::io) fn is_text(cell: &str) -> bool {
    let is_number =
        is_float(cell) || with_decimal_comma(cell).is_some() || with_decimal_point(cell).is_some();
    !is_number && !is_missing(cell) && truth_value(cell).is_none()
}

/// A cell's value in the notation `1.234,5`.
pub(super) fn with_decimal_comma(cell: &str) -> Option<f64> {
    localized_number(cell, '.', ',')
}

/// A cell's value in the notation `1,234.5`.
pub(super) fn with_decimal_point(cell: &str) -> Option<f64> {
    localized_number(cell, ',', '.')
}

/// A cell's value if `thousands_mark` groups its digits and `decimal_mark` starts its fraction.
fn localized_number(cell: &str, thousands_mark: char, decimal_mark: char) -> Option<f64> {
    let (whole, fraction) = cell.split_once(decimal_mark).unwrap_or((cell, ""));
    if !is_well_grouped(whole.trim_start_matches(['-', '+']), thousands_mark) {
        return None;
    }
    let point = if cell.contains(decimal_mark) { "." } else { "" };
    plain_number(&format!("{}{point}{fraction}", whole.replace(thousands_mark, "")))
}

/// Whether `thousands_mark` is absent from `digits`, or cuts them into threes from the right, as in `12,345,678`.
fn is_well_grouped(digits: &str, thousands_mark: char) -> bool {
    let Some((first, others)) = digits.split_once(thousands_mark) else { return true };
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let first_fits = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
    first_fits && others.split(thousands_mark).all(|group| group.len() == 3 && is_digits(group))
}
