//! Whether the first row of a table names the signals, or holds the values of a node.

use super::frame::Frame;
use crate::io::text::is_missing;

/// Whether the first row names the signals.
pub(super) fn has_header(frame: &Frame<'_>) -> bool {
    // The option speaks of the file's first row, which in a transposed table is the frame's first column.
    if !frame.options.transpose
        && let Some(given) = frame.options.header
    {
        return given;
    }
    let n = frame.nodes.len();
    let corner_is_node = frame.node(0, 0, 0).is_some();
    let has_one_row_too_many = frame.height() == n + 1;

    if (1..frame.width()).any(|column| frame.is_text(0, column)) {
        // `a,abc` above `b,1` is node a with a bad value, if there is just one row for each node.
        let is_node_with_bad_value = corner_is_node && frame.height() == n;
        return !is_node_with_bad_value;
    }
    // pandas and R leave the heading of their index empty.
    if frame.width() > 1 && frame.text(0, 0).is_empty() {
        return true;
    }
    // Text that is no node is a heading. Above other names, though, it may be a misspelled node.
    if frame.is_text(0, 0) && !corner_is_node && (has_one_row_too_many || !has_names_below_corner(frame)) {
        return true;
    }
    has_one_row_too_many && is_integers_above_decimals(frame)
}

/// Whether a first row that is read as data looks so much like a header that the user should be warned.
pub(super) fn may_be_header(frame: &Frame<'_>) -> bool {
    if frame.options.header.is_some() || frame.options.transpose {
        return false;
    }
    // One or two integers prove little, unless they are the headings 0 and 1 that pandas gives by default.
    let is_telling = match frame.width() {
        0 | 1 => false,
        2 => frame.value(0, 0) == 0.0 && frame.value(0, 1) == 1.0,
        _ => true,
    };
    is_telling && is_integers_above_decimals(frame)
}

/// Whether the first column has a name below its first cell: text, or a node that is called like a gap, such as `NA`.
fn has_names_below_corner(frame: &Frame<'_>) -> bool {
    (1..frame.height()).any(|row| {
        frame.is_text(row, 0) || (is_missing(&frame.text(row, 0)) && frame.node(row, 0, row).is_some())
    })
}

/// Whether the first row is distinct integers while the rest has decimals, as where signals are named by year.
fn is_integers_above_decimals(frame: &Frame<'_>) -> bool {
    let first_row = (0..frame.width()).map(|column| (0, column));
    frame.are_distinct_integers(first_row) && frame.has_decimals(1, 0)
}
