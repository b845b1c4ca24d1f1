//! A run of numbers that lies in memory or in a mapped file. The kernels cannot tell which.
#![allow(unsafe_code)]

use std::fmt;
use std::ops::{Deref, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::Mmap;

#[derive(Clone)]
pub(crate) enum Buffer<T> {
    Owned(Vec<T>),
    Mapped(Mapped<T>),
}

/// A part of a mapping. It keeps its own address, so that reading it costs no more than reading a vector.
#[derive(Clone)]
pub(crate) struct Mapped<T> {
    entries: NonNull<[T]>,
    _mapping: Arc<Mmap>,
}

// SAFETY: it only gives out shared slices, of a mapping that any thread may read or drop.
unsafe impl<T: Sync> Send for Mapped<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Mapped<T> {}

impl<T: Pod> Buffer<T> {
    /// The numbers in these `bytes` of a `mapping`, if those exist and are whole, aligned numbers.
    pub fn mapped(mapping: &Arc<Mmap>, bytes: Range<usize>) -> Option<Self> {
        let entries: &[T] = bytemuck::try_cast_slice(mapping.get(bytes)?).ok()?;
        Some(Self::Mapped(Mapped { entries: entries.into(), _mapping: mapping.clone() }))
    }
}

impl<T: Clone> Buffer<T> {
    /// The vector, to be changed. Mapped numbers are copied first.
    #[inline]
    pub fn to_mut(&mut self) -> &mut Vec<T> {
        if let Self::Mapped(_) = self {
            *self = Self::Owned(self.to_vec());
        }
        let Self::Owned(vector) = self else { unreachable!("it has just been copied") };
        vector
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(vector) => vector,
            // SAFETY: the address is that of a slice in the mapping, which stays in place for as long as it is shared.
            Self::Mapped(mapped) => unsafe { mapped.entries.as_ref() },
        }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(vector: Vec<T>) -> Self {
        Self::Owned(vector)
    }
}

impl<T: PartialEq> PartialEq for Buffer<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
