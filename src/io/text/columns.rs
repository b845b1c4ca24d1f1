//! Finds a table's columns by their names.

/// The position of the column with this name. The exact spelling is preferred to one in another letter case.
pub(in crate::io) fn find_column(header: &[impl AsRef<str>], name: &str) -> Option<usize> {
    if let Some(exact) = header.iter().position(|cell| cell.as_ref() == name) {
        return Some(exact);
    }
    let lower_case = name.to_lowercase();
    header.iter().position(|cell| cell.as_ref().to_lowercase() == lower_case)
}
