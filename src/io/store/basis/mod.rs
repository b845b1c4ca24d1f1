//! A Fourier basis on disk. The `.npz` form can be read back; `docs/formats.md` lists its arrays.

mod npz;

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::path::Path;

use npz::{NpzReader, NpzWriter, ReadSeek, SCALAR};

use crate::error::{Error, Result};
use crate::fourier::{Origin, Spectrum};
use crate::graph::{LaplacianMatrix, Nodes};
use crate::io::array::npy::{self, invalid};
use crate::io::export::table::{Table, TableOptions};
use crate::io::files::{atomic, extension};
use crate::linalg::Scalar;
use crate::linalg::dense::Eigenpairs;
use crate::note::Note;
use crate::option::{CHARGE, COUNT, LAPLACIAN, SAVE_BASIS};
use crate::resources::Resources;

/// The version of the set of arrays, which a reader must know.
const FORMAT_VERSION: i64 = 1;

/// Saves a basis, by the extension of `path`: `.npz` with all that [`read_basis`] needs, `.npy` with
/// the n×k eigenvectors alone, or a table of `node,u0,u1,…`.
pub fn write_basis<T: Scalar>(path: impl AsRef<Path>, spectrum: &Spectrum<T>) -> Result<()> {
    write_basis_with(path, spectrum, &TableOptions::default())?;
    Ok(())
}

/// [`write_basis`], with options for a table and the notes on writing one.
pub fn write_basis_with<T: Scalar>(
    path: impl AsRef<Path>,
    spectrum: &Spectrum<T>,
    options: &TableOptions,
) -> Result<Vec<Note>> {
    let path = path.as_ref();
    let vectors = spectrum.eigenvectors();
    match extension(path).as_str() {
        "npz" => atomic::write_file(path, |file| encode_basis(file, spectrum))?,
        "npy" => atomic::write_file(path, |file| npy::write_matrix(file, vectors))?,
        _ => {
            let names: Vec<String> = (0..vectors.ncols()).map(|j| format!("u{j}")).collect();
            return Table::of_signals(spectrum.nodes(), &names, vectors)?.save(path, options);
        }
    }
    Ok(Vec::new())
}

/// Writes the `.npz` form.
pub(crate) fn encode_basis<T: Scalar>(mut file: impl Write + Seek, spectrum: &Spectrum<T>) -> io::Result<()> {
    let Origin { kind, charge, fingerprint } = spectrum.origin;
    let names: Vec<&str> = spectrum.nodes().iter().collect();
    let eigenvalues = spectrum.eigenvalues();
    let mut npz = NpzWriter::new(&mut file);
    npz.add_integer("format_version", FORMAT_VERSION)?;
    npz.add_texts("laplacian", SCALAR, &[kind.name()])?;
    // NaN stands for a Laplacian that is not magnetic.
    npz.add_numbers("charge", SCALAR, &[charge.unwrap_or(f64::NAN)])?;
    npz.add_numbers("tolerance", SCALAR, &[spectrum.tolerance])?;
    npz.add_texts("fingerprint", SCALAR, &[&format!("{fingerprint:016x}")])?;
    npz.add_texts("nodes", &[names.len()], &names)?;
    npz.add_numbers("eigenvalues", &[eigenvalues.len()], eigenvalues)?;
    npz.add_matrix("eigenvectors", spectrum.eigenvectors())?;
    npz.finish()
}

/// Opens a `.npz` basis that was saved for this Laplacian, and checks it like a new one. The graph's
/// nodes may be in another order; any other difference is an error.
pub fn read_basis<T: Scalar>(path: impl AsRef<Path>, laplacian: &LaplacianMatrix<T>) -> Result<Spectrum<T>> {
    read_basis_with(path, laplacian, &Resources::default())
}

/// [`read_basis`] within a memory limit.
pub fn read_basis_with<T: Scalar>(
    path: impl AsRef<Path>,
    laplacian: &LaplacianMatrix<T>,
    resources: &Resources,
) -> Result<Spectrum<T>> {
    let path = path.as_ref();
    let file = File::open(path).map_err(|error| Error::io(path, error))?;
    decode_basis(path, &mut BufReader::new(file), laplacian, resources)
}

/// Reads the `.npz` form, and checks that it is a basis of `laplacian`. `path` is only for messages.
pub(crate) fn decode_basis<T: Scalar>(
    path: &Path,
    file: &mut dyn ReadSeek,
    laplacian: &LaplacianMatrix<T>,
    resources: &Resources,
) -> Result<Spectrum<T>> {
    let damaged = |error: io::Error| unusable(path, &error.to_string());
    let mut npz = NpzReader::new(file).map_err(|error| unusable(path, &error.to_string()))?;
    resources.admit(
        npz.bytes_when_read::<T>(),
        "the saved basis",
        &format!("save fewer frequencies, with {COUNT}"),
    )?;
    check_version(&mut npz).map_err(damaged)?;
    let saved = read_origin(&mut npz).map_err(damaged)?;
    if let Some(message) = mismatch(saved, Origin::of(laplacian)) {
        return Err(Error::input(path, message));
    }
    let pairs = read_eigenpairs(&mut npz, laplacian.nodes()).map_err(damaged)?;
    let tolerance = npz.number("tolerance").map_err(damaged)?;
    Spectrum::checked(laplacian, pairs, tolerance).map_err(|error| unusable(path, &error.message()))
}

/// The error for a file that is damaged, or is no basis at all.
fn unusable(path: &Path, cause: &str) -> Error {
    let option = SAVE_BASIS.set_to("FILE.npz");
    Error::input(path, format!("this is no usable basis: {cause}; save one with {option}"))
}

fn check_version(npz: &mut NpzReader<'_>) -> io::Result<()> {
    let version = npz.number("format_version")?;
    if version != FORMAT_VERSION as f64 {
        return Err(invalid(format!("it has format version {version}, which needs a newer release")));
    }
    Ok(())
}

/// Reads which Laplacian of which graph the basis was computed for.
fn read_origin(npz: &mut NpzReader<'_>) -> io::Result<Origin> {
    let kind = npz.text("laplacian")?.parse().map_err(io::Error::other)?;
    let charge = npz.number("charge")?;
    let fingerprint = u64::from_str_radix(&npz.text("fingerprint")?, 16).map_err(io::Error::other)?;
    Ok(Origin { kind, charge: if charge.is_nan() { None } else { Some(charge) }, fingerprint })
}

/// Says how the Laplacian of a `saved` basis differs from the `wanted` one, if it does.
fn mismatch(saved: Origin, wanted: Origin) -> Option<String> {
    if saved.kind != wanted.kind {
        let option = LAPLACIAN.set_to(saved.kind);
        return Some(format!(
            "the basis is of the {} Laplacian, not the {} one; give {option}",
            saved.kind, wanted.kind
        ));
    }
    if saved.charge != wanted.charge {
        return Some(match saved.charge {
            Some(charge) => {
                format!(
                    "the basis is of the magnetic Laplacian with charge {charge}; give {}",
                    CHARGE.set_to(charge)
                )
            }
            None => format!("the basis is not of a magnetic Laplacian; leave out {CHARGE}"),
        });
    }
    if saved.fingerprint != wanted.fingerprint {
        let message = "the basis belongs to another graph: nodes, edges or weights differ; read the graph with the \
                       options that it was saved with, or save a new basis";
        return Some(message.into());
    }
    None
}

/// Reads the eigenpairs, and puts the rows of the eigenvectors in the order of `nodes`.
fn read_eigenpairs<T: Scalar>(npz: &mut NpzReader<'_>, nodes: &Nodes) -> io::Result<Eigenpairs<T>> {
    let inconsistent = || invalid("its arrays do not fit together");
    let names = npz.texts("nodes")?;
    let values = npz.matrix::<f64>("eigenvalues")?;
    let mut vectors = npz.matrix::<T>("eigenvectors")?;
    let count = values.nrows();
    let is_ascending_list = count > 0 && values.ncols() == 1 && values.col_as_slice(0).is_sorted();
    if !is_ascending_list || names.len() != nodes.len() || vectors.shape() != (nodes.len(), count) {
        return Err(inconsistent());
    }

    let mut node_of_row = Vec::with_capacity(names.len());
    for (row, name) in names.iter().enumerate() {
        node_of_row.push(nodes.position_near(name, row).ok_or_else(inconsistent)?);
    }
    // One column is copied at a time, so that the basis is not in memory twice.
    for j in 0..count {
        let saved = vectors.col_as_slice(j).to_vec();
        for (&node, entry) in node_of_row.iter().zip(saved) {
            vectors[(node, j)] = entry;
        }
    }
    Ok(Eigenpairs { values: values.col_as_slice(0).to_vec(), vectors })
}
