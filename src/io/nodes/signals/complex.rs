//! Complex signals, which a table holds in the two columns `NAME_re` and `NAME_im`.

use faer::Mat;

use super::Signals;
use crate::linalg::Scalar;

/// The columns that make one signal.
struct Parts {
    real: usize,
    imaginary: Option<usize>,
}

impl Signals {
    /// The same columns as `T`. If that is complex, real and imaginary parts are joined.
    pub(in crate::io) fn paired<T: Scalar>(self) -> Signals<T> {
        let mut names = Vec::new();
        let mut parts = Vec::new();
        for (column, name) in self.names.iter().enumerate() {
            if !T::IS_REAL {
                if let Some(stem) = name.strip_suffix("_im")
                    && self.column_named(stem, "_re").is_some()
                {
                    // It is taken together with its real part.
                    continue;
                }
                if let Some(stem) = name.strip_suffix("_re")
                    && let Some(imaginary) = self.column_named(stem, "_im")
                {
                    names.push(stem.to_owned());
                    parts.push(Parts { real: column, imaginary: Some(imaginary) });
                    continue;
                }
            }
            names.push(name.clone());
            parts.push(Parts { real: column, imaginary: None });
        }
        let values = Mat::from_fn(self.values.nrows(), parts.len(), |node, signal| {
            let Parts { real, imaginary } = parts[signal];
            T::from_parts(
                self.values[(node, real)],
                imaginary.map_or(0.0, |column| self.values[(node, column)]),
            )
        });
        Signals { names, values }
    }

    /// The column whose name is the `stem` followed by the `suffix`.
    fn column_named(&self, stem: &str, suffix: &str) -> Option<usize> {
        self.names.iter().position(|name| name.strip_suffix(suffix) == Some(stem))
    }
}
