//! A Fourier basis on disk. The `.npz` form can be read back; `docs/formats.md` lists its arrays.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use faer::Mat;
use npyz::Order;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::error::{Error, Result};
use crate::fourier::{Origin, Spectrum};
use crate::graph::{LaplacianMatrix, Nodes};
use crate::io::array::npy::{self, invalid};
use crate::io::files::{atomic, extension};
use crate::io::{Table, TableOptions};
use crate::linalg::Scalar;
use crate::linalg::dense::Eigenpairs;
use crate::note::Note;
use crate::resources::Resources;

const FORMAT_VERSION: i64 = 1;

/// Saves a basis, by the extension of `path`: `.npz` with all that [`read_basis`] needs, `.npy` with
/// the n×k eigenvectors alone, or a table of `node,u0,u1,…`.
pub fn write_basis<T: Scalar>(path: impl AsRef<Path>, spectrum: &Spectrum<T>) -> Result<()> {
    write_basis_with(path, spectrum, &TableOptions::default()).map(drop)
}

/// [`write_basis`], with options for a table and the notes on writing one.
pub fn write_basis_with<T: Scalar>(
    path: impl AsRef<Path>,
    spectrum: &Spectrum<T>,
    options: &TableOptions,
) -> Result<Vec<Note>> {
    let (path, vectors) = (path.as_ref(), spectrum.eigenvectors());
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

pub(crate) fn encode_basis<T: Scalar>(file: impl Write + Seek, spectrum: &Spectrum<T>) -> io::Result<()> {
    let mut archive = ZipWriter::new(file);
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let mut add = |name: &str, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        archive.start_file(format!("{name}.npy"), stored)?;
        let mut member = io::BufWriter::with_capacity(1 << 16, &mut archive);
        write(&mut member)?;
        member.flush()
    };
    let texts = |to: &mut dyn Write, shape: &[usize], texts: &[&str]| {
        let longest = texts.iter().map(|text| text.chars().count()).max().unwrap_or(1);
        npy::write::<str>(to, &format!("<U{longest}"), shape, Order::C, texts.iter().copied())
    };
    let Origin { kind, charge, fingerprint } = spectrum.origin;
    let (values, nodes) = (spectrum.eigenvalues(), spectrum.nodes());
    add("format_version", &|to| npy::write::<i64>(to, "<i8", &[], Order::C, [FORMAT_VERSION]))?;
    add("laplacian", &|to| texts(to, &[], &[kind.name()]))?;
    add("charge", &|to| npy::write::<f64>(to, "<f8", &[], Order::C, [charge.unwrap_or(f64::NAN)]))?;
    add("tolerance", &|to| npy::write::<f64>(to, "<f8", &[], Order::C, [spectrum.tolerance]))?;
    add("fingerprint", &|to| texts(to, &[], &[&format!("{fingerprint:016x}")]))?;
    add("nodes", &|to| texts(to, &[nodes.len()], &nodes.iter().collect::<Vec<_>>()))?;
    add("eigenvalues", &|to| npy::write::<f64>(to, "<f8", &[values.len()], Order::C, values))?;
    add("eigenvectors", &|to| npy::write_matrix(to, spectrum.eigenvectors()))?;
    archive.finish()?;
    Ok(())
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

pub(crate) trait Seekable: Read + Seek {}
impl<R: Read + Seek> Seekable for R {}

/// `path` is only for messages.
pub(crate) fn decode_basis<T: Scalar>(
    path: &Path,
    file: &mut dyn Seekable,
    laplacian: &LaplacianMatrix<T>,
    resources: &Resources,
) -> Result<Spectrum<T>> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::input(
            path,
            format!("this is no usable basis: {cause}; save one with fourier --save-basis FILE.npz"),
        )
    };
    let mut archive = Archive(ZipArchive::new(file).map_err(|error| unusable(&error))?);
    let bytes = archive.0.decompressed_size().unwrap_or(0) as f64;
    resources.admit(bytes, "the saved basis", "save fewer frequencies, with -k")?;
    let saved = archive.origin().map_err(|error| unusable(&error))?;
    if let Some(difference) = difference(saved, Origin::of(laplacian)) {
        return Err(Error::input(path, difference));
    }
    let (pairs, tolerance) = archive.eigenpairs(laplacian.nodes()).map_err(|error| unusable(&error))?;
    Spectrum::checked(laplacian, pairs, tolerance).map_err(|error| unusable(&error))
}

fn difference(saved: Origin, wanted: Origin) -> Option<String> {
    if saved.kind != wanted.kind {
        Some(format!(
            "the basis is of the {0} Laplacian, not the {1} one; give --laplacian {0}",
            saved.kind, wanted.kind
        ))
    } else if saved.charge != wanted.charge {
        Some(match saved.charge {
            Some(charge) => {
                format!("the basis is of the magnetic Laplacian with charge {charge}; give --charge {charge}")
            }
            None => "the basis is not of a magnetic Laplacian; leave out --charge".into(),
        })
    } else {
        (saved.fingerprint != wanted.fingerprint).then(|| {
            "the basis belongs to another graph: nodes, edges or weights differ; read the graph with the options \
             that it was saved with, or save a new basis"
                .into()
        })
    }
}

struct Archive<'a>(ZipArchive<&'a mut dyn Seekable>);

impl Archive<'_> {
    fn member(&mut self, name: &str) -> io::Result<(impl Read, u64)> {
        let member =
            self.0.by_name(&format!("{name}.npy")).map_err(|_| invalid(format!("it has no array {name}")))?;
        let size = member.size();
        Ok((BufReader::with_capacity(1 << 16, member), size))
    }

    fn numbers<T: Scalar>(&mut self, name: &str) -> io::Result<Mat<T>> {
        let (mut member, size) = self.member(name)?;
        let numbers = npy::read(&mut member, size)?;
        // The archive's checksum is tested at the end of a member.
        io::copy(&mut member, &mut io::sink())?;
        Ok(numbers)
    }

    fn texts(&mut self, name: &str) -> io::Result<Vec<String>> {
        let (member, size) = self.member(name)?;
        npy::open(member, size)?.into_vec()
    }

    fn number(&mut self, name: &str) -> io::Result<f64> {
        let array = self.numbers(name)?;
        (array.shape() == (1, 1))
            .then(|| array[(0, 0)])
            .ok_or_else(|| invalid(format!("its {name} is not one number")))
    }

    fn origin(&mut self) -> io::Result<Origin> {
        let version = self.number("format_version")?;
        if version != FORMAT_VERSION as f64 {
            return Err(invalid(format!("it has format version {version}, which needs a newer release")));
        }
        Ok(Origin {
            kind: self.texts("laplacian")?.concat().parse().map_err(io::Error::other)?,
            charge: Some(self.number("charge")?).filter(|charge| !charge.is_nan()),
            fingerprint: u64::from_str_radix(&self.texts("fingerprint")?.concat(), 16)
                .map_err(io::Error::other)?,
        })
    }

    /// The eigenpairs with their rows in the order of `nodes`, and the residual that they met.
    fn eigenpairs<T: Scalar>(&mut self, nodes: &Nodes) -> io::Result<(Eigenpairs<T>, f64)> {
        let (names, values, mut vectors) =
            (self.texts("nodes")?, self.numbers::<f64>("eigenvalues")?, self.numbers::<T>("eigenvectors")?);
        let rows: Option<Vec<usize>> =
            names.iter().enumerate().map(|(i, name)| nodes.position_near(name, i)).collect();
        let fits =
            values.ncols() == 1 && values.nrows() > 0 && vectors.shape() == (nodes.len(), values.nrows());
        let rows =
            rows.filter(|rows| fits && rows.len() == nodes.len() && values.col_as_slice(0).is_sorted());
        let rows = rows.ok_or_else(|| invalid("its arrays do not fit together"))?;
        for j in 0..vectors.ncols() {
            let saved = vectors.col_as_slice(j).to_vec();
            rows.iter().zip(saved).for_each(|(&i, entry)| vectors[(i, j)] = entry);
        }
        Ok((Eigenpairs { values: values.col_as_slice(0).to_vec(), vectors }, self.number("tolerance")?))
    }
}
