//! Saves figures and reports.

use std::io::Write;
use std::path::Path;

use crate::error::{Error, Result};
use crate::io::files::{atomic, extension};
use crate::plot::{Figure, Report};

/// Saves a figure as `.svg` or, with the feature `png`, as `.png`.
pub fn write_figure(path: impl AsRef<Path>, figure: &Figure) -> Result<()> {
    let path = path.as_ref();
    let bytes = match extension(path).as_str() {
        "svg" => figure.to_svg().into_bytes(),
        #[cfg(feature = "png")]
        "png" => figure.to_png()?,
        _ => return Err(Error::input(path, "the extension names no picture that can be written; use .svg")),
    };
    atomic::write_file(path, |file| file.write_all(&bytes))
}

/// Saves a report's page.
pub fn write_report(path: impl AsRef<Path>, report: &Report) -> Result<()> {
    atomic::write_file(path.as_ref(), |file| file.write_all(report.html.as_bytes()))
}
