//! Files that are mapped into memory, and scratch files for what does not fit there.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};

use super::BUFFER_BYTES;
use crate::error::{Error, Result};
use crate::linalg::{Buffer, zeroed};

/// Maps the file at `path`, to be read.
pub(in crate::io) fn map(path: &Path) -> Result<Arc<Mmap>> {
    File::open(path).and_then(|file| map_file(&file)).map_err(|error| Error::io(path, error))
}

fn map_file(file: &File) -> io::Result<Arc<Mmap>> {
    // SAFETY: the file must not be changed in place while it is mapped. This library only ever replaces a file, and the
    // manual asks the same of users.
    Ok(Arc::new(unsafe { Mmap::map(file) }?))
}

/// Stops counting a `mapping`'s pages as this process's memory, until it reads them again.
pub(in crate::io) fn release(_mapping: &Mmap) {
    #[cfg(unix)]
    // SAFETY: the pages of a shared mapping come back from the file as they were.
    let _ = unsafe { _mapping.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
}

/// A file without a name, which is gone once it is dropped or the process ends in any way. Threads may share it.
pub(in crate::io) struct Scratch {
    file: Mutex<File>,
    /// What messages call it.
    folder: PathBuf,
}

impl Scratch {
    pub fn new(folder: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(|error| Error::io(folder, error))?;
        Ok(Self { file: Mutex::new(file), folder: folder.into() })
    }

    fn with_file<R>(&self, work: impl FnOnce(&mut File) -> io::Result<R>) -> Result<R> {
        work(&mut self.file.lock().unwrap_or_else(PoisonError::into_inner))
            .map_err(|error| Error::io(&self.folder, error))
    }

    /// Adds `numbers` at the end, and returns their indices. All numbers in a file have one type.
    pub fn append<T: Pod>(&self, numbers: &[T]) -> Result<Range<usize>> {
        self.with_file(|file| {
            let start = file.seek(SeekFrom::End(0))? as usize / size_of::<T>();
            file.write_all(bytemuck::cast_slice(numbers))?;
            Ok(start..start + numbers.len())
        })
    }

    /// The numbers with these `indices`.
    pub fn read<T: Pod>(&self, indices: Range<usize>) -> Result<Vec<T>> {
        let mut numbers = zeroed(indices.len());
        self.with_file(|file| {
            file.seek(SeekFrom::Start((indices.start * size_of::<T>()) as u64))?;
            file.read_exact(bytemuck::cast_slice_mut(&mut numbers))
        })?;
        Ok(numbers)
    }

    /// All the numbers, where they lie.
    pub fn into_buffer<T: Pod>(self) -> Result<Buffer<T>> {
        let mapping = self.with_file(|file| map_file(file))?;
        Ok(Buffer::mapped(&mapping, 0..mapping.len())
            .expect("the file holds whole numbers, from the start of a page"))
    }

    /// So many `bytes` of zeros, to be written in place.
    pub fn into_mapping(self, bytes: usize) -> Result<MmapMut> {
        self.with_file(|file| {
            // Writing the zeros makes a full disk an error here, where in a mapping it would end the process.
            let zeros = vec![0; BUFFER_BYTES];
            for start in (0..bytes).step_by(BUFFER_BYTES) {
                file.write_all(&zeros[..BUFFER_BYTES.min(bytes - start)])?;
            }
            // SAFETY: the file has no name, so nothing else can change it.
            unsafe { MmapMut::map_mut(&*file) }
        })
    }
}
