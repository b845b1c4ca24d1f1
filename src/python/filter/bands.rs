//! The library's names for the columns of a filter bank, for pandas tables.

use pyo3::prelude::*;

use crate::filter::band_names as names;

/// SIGNAL.BAND for each signal and band.
#[pyfunction]
pub fn band_names(signals: Vec<String>, bands: usize) -> Vec<String> {
    names::band_names(&signals, bands)
}

/// The signals that these columns are the bands of.
#[pyfunction]
pub fn signal_names(columns: Vec<String>, bands: usize) -> Vec<String> {
    names::signal_names(&columns, bands)
}

/// The order of the columns that synthesis needs. A column whose name is no text is `None`.
#[pyfunction]
pub fn band_order(columns: Vec<Option<String>>) -> Vec<usize> {
    names::band_order(&columns)
}
