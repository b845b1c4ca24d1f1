//! Large allocations. The first touch of a page makes the system supply it, which costs more than most
//! passes over a matrix do, so pages are made large and touched on all threads.
#![allow(unsafe_code)]

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::sync::{Arc, Once};

use faer::Mat;
use rayon::prelude::*;

use super::chunks::for_each_chunk;
use super::scalar::Element;

/// The fewest entries that a thread computes for a table, so that waking it is worth while.
const MIN_ENTRIES_TO_COMPUTE: usize = 1 << 14;
/// The entries that a thread sets to zero at once: 1 MiB of `f64`.
const ENTRIES_TO_CLEAR: usize = 1 << 17;

/// Asks for huge pages under memory that is not yet touched. They also make scattered reads faster.
fn prefer_huge<T>(_start: *const T, _length: usize) {
    #[cfg(target_os = "linux")]
    {
        /// The size of a huge page on x86-64 and on most Arm systems.
        const HUGE_PAGE: usize = 2 << 20;
        let first_page = _start.addr().next_multiple_of(HUGE_PAGE);
        let end = _start.addr() + _length * size_of::<T>();
        let whole_pages = end.saturating_sub(first_page) / HUGE_PAGE;
        if whole_pages > 0 {
            let start = _start.with_addr(first_page).cast_mut().cast();
            // SAFETY: this advice changes neither what the memory holds nor whether it may be used.
            unsafe { libc::madvise(start, whole_pages * HUGE_PAGE, libc::MADV_HUGEPAGE) };
        }
    }
}

/// Makes the allocator reuse freed scratch, and not hand its pages back to the system, which would have to supply them again.
///
/// glibc does that for blocks up to the largest that was freed so far (see `M_MMAP_THRESHOLD` in mallopt(3)). So this frees one,
/// untouched. It saves a new process a sixth of the time to decompose a graph of up to 1,000 nodes.
pub(crate) fn reuse_freed_pages() {
    /// A larger block was measured to save no more.
    const BLOCK_BYTES: usize = 4 << 20;
    static DONE: Once = Once::new();
    DONE.call_once(|| drop(black_box(Vec::<u8>::with_capacity(BLOCK_BYTES))));
}

/// Zeros whose pages are supplied when they are first written.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Vec<T> {
    let zeros = bytemuck::zeroed_vec(length);
    prefer_huge(zeros.as_ptr(), length);
    zeros
}

/// Zeros that can be shared, in small pages, for a table of which only a few entries will be written.
pub(crate) fn sparse_zeros(length: usize) -> Arc<[f64]> {
    // SAFETY: bytes of zero are the number 0.
    unsafe { Arc::new_zeroed_slice(length).assume_init() }
}

/// An empty vector with room for this many.
pub(crate) fn reserved<T>(capacity: usize) -> Vec<T> {
    let room = Vec::with_capacity(capacity);
    prefer_huge(room.as_ptr(), capacity);
    room
}

/// `entry(0)`, `entry(1)`, …, computed on all threads.
pub(crate) fn tabulate<T: Send>(length: usize, entry: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    let mut table = reserved(length);
    (0..length).into_par_iter().with_min_len(MIN_ENTRIES_TO_COMPUTE).map(entry).collect_into_vec(&mut table);
    table
}

/// `Mat::zeros`, written on all threads.
pub(crate) fn zeros<T: Element>(rows: usize, columns: usize) -> Mat<T> {
    if rows * columns <= ENTRIES_TO_CLEAR {
        return Mat::from_fn(rows, columns, |_, _| T::zeroed());
    }
    let mut matrix = Mat::<T>::with_capacity(rows, columns);
    let length = matrix.col_stride() as usize * (columns - 1) + rows;
    prefer_huge(matrix.as_ptr(), length);
    // SAFETY: the matrix owns room for `columns` columns of `rows` entries at this stride, and
    // `MaybeUninit` may be uninitialised.
    let entries =
        unsafe { std::slice::from_raw_parts_mut(matrix.as_ptr_mut().cast::<MaybeUninit<T>>(), length) };
    for_each_chunk(entries, ENTRIES_TO_CLEAR, &|_, part| part.fill(MaybeUninit::new(T::zeroed())));
    // SAFETY: these dimensions are the capacity, and every entry was just written.
    unsafe { matrix.set_dims(rows, columns) };
    matrix
}
