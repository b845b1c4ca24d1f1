//! The library's errors and notes in Python's terms: exceptions for errors, and keywords for options.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};

use crate::{Error, Mention};

/// An option as Python's messages write it: the keyword in backticks, and after it the value if there is one.
pub fn keyword(option: &Mention) -> String {
    // Most options are keywords of the same name. For the others, this is the nearest thing that Python has.
    let keyword = match option.name() {
        "from" | "to" => "format".into(),
        "save-basis" => "Spectrum.save".into(),
        "save" => "Model.save".into(),
        "list" => "spectral download --list".into(),
        "no-header" => "header=False".into(),
        "density" => "spectral fourier --density".into(),
        "categorical" => "astype(\"category\")".into(),
        "signal-columns" | "feature-columns" => "table[columns]".into(),
        name => name.replace('-', "_"),
    };
    match option.value() {
        Some(value) => format!("`{keyword}` {value}"),
        None => format!("`{keyword}`"),
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.spelled(keyword);
        match error {
            // The kind chooses the subclass of OSError, such as FileNotFoundError.
            Error::Io { cause, .. } => std::io::Error::new(cause.kind(), message).into(),
            Error::Memory { .. } => PyMemoryError::new_err(message),
            Error::Cancelled => PyRuntimeError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}
