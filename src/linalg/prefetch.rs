//! Hints that ask for memory ahead of its use.
#![allow(unsafe_code)]

use super::block::CACHE_LINE;

/// Fetches into the second-level cache, which can await more lines at once than the first.
#[inline(always)]
pub(super) fn prefetch_line<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and is harmless at any address. SSE is part of x86-64.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(_address.cast());
    }
}

/// The same for all these `entries`.
#[inline(always)]
pub(super) fn prefetch<T>(entries: &[T]) {
    for line in entries.chunks(CACHE_LINE / size_of::<T>()) {
        prefetch_line(line.as_ptr());
    }
}
