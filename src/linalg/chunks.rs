//! The parallel loop that most passes over a vector use.

use rayon::prelude::*;

/// Calls `work` on each chunk of `data`, with the index of the chunk's first entry, on all threads.
///
/// rayon compiles its whole scheduler again for each closure that it is given. Behind `dyn`, all callers share one copy.
pub(super) fn for_each_chunk<T: Send>(
    data: &mut [T],
    length: usize,
    work: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    if data.len() <= length {
        return work(0, data);
    }
    data.par_chunks_mut(length).enumerate().for_each(|(chunk, entries)| work(chunk * length, entries));
}
