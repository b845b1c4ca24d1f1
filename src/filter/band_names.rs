//! The names of a filter bank's output columns: SIGNAL.BAND, with each signal's bands side by side and counted from 0.

use super::Response;
use crate::error::{Error, Result};

impl Response {
    /// The names of the columns that filtering gives, from those of the `signals`. Only a bank changes them.
    ///
    /// ```
    /// let bank = spectral_gcn::Response::meyer(2);
    /// let columns = bank.band_names(&["x".into(), "y".into()]);
    /// assert_eq!(columns, ["x.0", "x.1", "y.0", "y.1"]);
    /// assert_eq!(bank.signal_names(&columns)?, ["x", "y"]);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn band_names(&self, signals: &[String]) -> Vec<String> {
        band_names(signals, self.bands())
    }

    /// The names of the signals that synthesis gives, from those of the bands' `columns`.
    ///
    /// Columns that are named as bands must be those of this bank, in order. Others are taken as they come.
    pub fn signal_names(&self, columns: &[String]) -> Result<Vec<String>> {
        let signals = signal_names(columns, self.bands());
        let are_named_as_bands = columns.iter().any(|name| name.ends_with(".0"));
        if are_named_as_bands && self.band_names(&signals) != columns {
            let last = self.bands() - 1;
            return Err(Error::Invalid(format!(
                "each signal needs the columns SIGNAL.0 to SIGNAL.{last}, in order; give the bank that made them"
            )));
        }
        Ok(signals)
    }
}

/// SIGNAL.BAND for each signal and band. A single band keeps its signal's name.
pub(crate) fn band_names(signals: &[String], bands: usize) -> Vec<String> {
    if bands == 1 {
        return signals.to_vec();
    }
    let mut columns = Vec::new();
    for signal in signals {
        for band in 0..bands {
            columns.push(format!("{signal}.{band}"));
        }
    }
    columns
}

/// The inverse of [`band_names`]: each signal is called after its first column.
pub(crate) fn signal_names(columns: &[String], bands: usize) -> Vec<String> {
    if bands == 1 {
        return columns.to_vec();
    }
    columns.iter().step_by(bands).map(|name| name.strip_suffix(".0").unwrap_or(name).into()).collect()
}

/// The order of the `columns` that puts each signal's bands side by side and ascending, where its first one was.
/// A column that is not named as a band, or has no name, counts as a signal of its own.
#[cfg(feature = "python")]
pub(crate) fn band_order(columns: &[Option<String>]) -> Vec<usize> {
    let mut first_column_of = foldhash::HashMap::default();
    let mut sort_keys = Vec::new();
    for (column, name) in columns.iter().enumerate() {
        sort_keys.push(match name.as_deref().and_then(signal_and_band) {
            Some((signal, band)) => (*first_column_of.entry(signal).or_insert(column), band),
            None => (column, 0),
        });
    }
    let mut order: Vec<usize> = (0..columns.len()).collect();
    order.sort_by_key(|&column| sort_keys[column]);
    order
}

/// The two parts of a name SIGNAL.BAND.
#[cfg(feature = "python")]
fn signal_and_band(name: &str) -> Option<(&str, usize)> {
    let (signal, band) = name.rsplit_once('.')?;
    if !band.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some((signal, band.parse().ok()?))
}
