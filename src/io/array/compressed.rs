//! SciPy's compressed sparse rows, checked before they are trusted.

use crate::data::Features;

pub(in crate::io) struct Compressed {
    pub width: usize,
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Compressed {
    /// From the arrays `indptr`, `indices` and `data`.
    pub fn new(width: usize, offsets: &[f64], columns: &[f64], values: Vec<f64>) -> Result<Self, String> {
        let ends = offsets.first().zip(offsets.last());
        if ends != Some((&0.0, &(columns.len() as f64)))
            || !offsets.is_sorted()
            || columns.len() != values.len()
        {
            return Err("the sparse matrix's indptr, indices and data do not fit together".into());
        }
        let inside = 0.0..(width as f64).min(u32::MAX.into());
        if let Some(column) = columns.iter().find(|column| !inside.contains(column)) {
            return Err(format!("the sparse matrix has the index {column}, but only {width} columns"));
        }
        let offsets = offsets.iter().map(|&offset| offset as usize).collect();
        Ok(Self { width, offsets, columns: columns.iter().map(|&column| column as u32).collect(), values })
    }

    pub fn into_features(self) -> crate::Result<Features> {
        Features::from_rows(self.width, (0..self.height()).map(|i| self.row(i)))
    }

    pub fn height(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn row(&self, i: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        (self.offsets[i]..self.offsets[i + 1]).map(|at| (self.columns[at] as usize, self.values[at]))
    }
}
