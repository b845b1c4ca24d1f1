//! NumPy's `.npz` format: a zip archive with a member `NAME.npy` for each array.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use faer::{Mat, MatRef};
use npyz::Order;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::io::array::npy::{self, invalid};
use crate::io::files::BUFFER_BYTES;
use crate::linalg::Scalar;

/// The shape of an array that is a single value.
pub(super) const SCALAR: &[usize] = &[];

/// A file, or bytes in memory, to read from. As a trait object, it lets the zip code be compiled once for both.
pub(crate) trait ReadSeek: Read + Seek {}
impl<R: Read + Seek> ReadSeek for R {}

/// The same to write to.
pub(super) trait WriteSeek: Write + Seek {}
impl<W: Write + Seek> WriteSeek for W {}

/// Writes named arrays, without compression.
pub(super) struct NpzWriter<'a>(ZipWriter<&'a mut dyn WriteSeek>);

impl<'a> NpzWriter<'a> {
    pub fn new(file: &'a mut dyn WriteSeek) -> Self {
        Self(ZipWriter::new(file))
    }

    /// Adds the array that `write` writes.
    fn add(&mut self, name: &str, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        // `large_file` allows a member of more than 4 GiB.
        let options =
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        self.0.start_file(format!("{name}.npy"), options)?;
        let mut member = BufWriter::with_capacity(BUFFER_BYTES, &mut self.0);
        write(&mut member)?;
        member.flush()
    }

    pub fn add_integer(&mut self, name: &str, value: i64) -> io::Result<()> {
        self.add(name, &|to| npy::write::<i64>(to, "<i8", SCALAR, Order::C, [value]))
    }

    pub fn add_numbers(&mut self, name: &str, shape: &[usize], values: &[f64]) -> io::Result<()> {
        self.add(name, &|to| npy::write::<f64>(to, "<f8", shape, Order::C, values))
    }

    /// Adds strings. NumPy gives them all the same length, which is that of the longest.
    pub fn add_texts(&mut self, name: &str, shape: &[usize], texts: &[&str]) -> io::Result<()> {
        let longest = texts.iter().map(|text| text.chars().count()).max().unwrap_or(1);
        let dtype = format!("<U{longest}");
        self.add(name, &|to| npy::write::<str>(to, &dtype, shape, Order::C, texts.iter().copied()))
    }

    pub fn add_matrix<T: Scalar>(&mut self, name: &str, matrix: MatRef<'_, T>) -> io::Result<()> {
        self.add(name, &|to| npy::write_matrix(to, matrix))
    }

    /// Writes the archive's directory, without which it cannot be read.
    pub fn finish(self) -> io::Result<()> {
        self.0.finish()?;
        Ok(())
    }
}

/// Reads arrays by their names.
pub(super) struct NpzReader<'a>(ZipArchive<&'a mut dyn ReadSeek>);

impl<'a> NpzReader<'a> {
    pub fn new(file: &'a mut dyn ReadSeek) -> ZipResult<Self> {
        Ok(Self(ZipArchive::new(file)?))
    }

    /// The memory that all arrays take once they are read, with `T` for their numbers. A damaged one counts as none,
    /// and is reported when it is read.
    pub fn bytes_when_read<T>(&mut self) -> f64 {
        let mut bytes = 0.0;
        for index in 0..self.0.len() {
            let Ok(member) = self.0.by_index(index) else { continue };
            let size = member.size();
            bytes += npy::open(member, size).map_or(0, |array| npy::bytes_when_read::<T>(&array)) as f64;
        }
        bytes
    }

    /// An array's stream of bytes, and its length.
    fn open(&mut self, name: &str) -> io::Result<(impl Read, u64)> {
        let member =
            self.0.by_name(&format!("{name}.npy")).map_err(|_| invalid(format!("it has no array {name}")))?;
        let size = member.size();
        Ok((BufReader::with_capacity(BUFFER_BYTES, member), size))
    }

    /// An array of numbers. One of one dimension is a column.
    pub fn matrix<T: Scalar>(&mut self, name: &str) -> io::Result<Mat<T>> {
        let (mut member, size) = self.open(name)?;
        let matrix = npy::read(&mut member, size)?;
        // A member's checksum is tested only when its end is read.
        io::copy(&mut member, &mut io::sink())?;
        Ok(matrix)
    }

    /// An array that is a single number.
    pub fn number(&mut self, name: &str) -> io::Result<f64> {
        let array = self.matrix::<f64>(name)?;
        if array.shape() != (1, 1) {
            return Err(invalid(format!("its {name} is not one number")));
        }
        Ok(array[(0, 0)])
    }

    /// An array of strings.
    pub fn texts(&mut self, name: &str) -> io::Result<Vec<String>> {
        let (member, size) = self.open(name)?;
        npy::open(member, size)?.into_vec()
    }

    /// An array that is a single string.
    pub fn text(&mut self, name: &str) -> io::Result<String> {
        Ok(self.texts(name)?.concat())
    }
}
