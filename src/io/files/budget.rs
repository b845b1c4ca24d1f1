//! The memory that one reading may take, from its first byte to its result.
//!
//! A file's size says little about that: the two bytes `0,` can become a cell, a column's name and a number. So each
//! reader counts what it makes of the bytes, by estimates that stand beside its code, and all count towards one limit.
//! What is freed on the way is not given back, since the allocator may well keep it.

use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result, file_name, quoted};
use crate::option::MAX_MEMORY;
use crate::resources::Resources;

/// The most bytes in one name, cell or attribute. A judgement: far more than a text or an outline of a region has.
pub(in crate::io) const MOST_VALUE_BYTES: usize = 4 << 20;
/// So little is never refused, and the system is not asked about it. The program itself takes more.
const ALWAYS_GRANTED: u64 = 4 << 20;
/// A [`Meter`] reports in steps of this size. A judgement: threads then seldom meet at the shared sum.
const METER_STEP: usize = 256 << 10;

/// What a reading has taken so far. Clones share the sum.
#[derive(Clone)]
pub(in crate::io) struct Budget(Arc<Account>);

struct Account {
    /// What messages call the file or folder that is being read.
    file: String,
    resources: Resources,
    /// It is found once, because free memory falls as the reading goes on.
    limit: OnceLock<u64>,
    spent: AtomicU64,
}

impl Budget {
    /// A budget for reading `path`, of which nothing is spent.
    pub fn new(path: &Path, resources: &Resources) -> Self {
        let file = file_name(path);
        let resources = resources.clone();
        Self(Arc::new(Account { file, resources, limit: OnceLock::new(), spent: AtomicU64::new(0) }))
    }

    /// Counts `count` things of `bytes_each` that are about to be made, and fails if they do not fit.
    pub fn spend(&self, count: usize, bytes_each: usize) -> Result<()> {
        // No machine has so much, and the sum cannot overflow before the first refusal ends the reading.
        const BEYOND_ANY_LIMIT: usize = usize::MAX >> 8;
        self.0.spent.fetch_add(count.saturating_mul(bytes_each).min(BEYOND_ANY_LIMIT) as u64, Relaxed);
        self.check(0, 0)
    }

    /// The same for things that are soon dropped, and so do not count afterwards.
    pub fn check(&self, count: usize, bytes_each: usize) -> Result<()> {
        let needed = self.0.spent.load(Relaxed).saturating_add(count.saturating_mul(bytes_each) as u64);
        self.admit(needed, || format!("reading {}, as far as it has been seen,", self.0.file))
    }

    /// Fails unless `needed` bytes are within the limit, whatever has been spent. `work` says what needs them.
    pub fn admit(&self, needed: u64, work: impl FnOnce() -> String) -> Result<()> {
        if needed <= ALWAYS_GRANTED {
            return Ok(());
        }
        let available = *self.0.limit.get_or_init(|| self.0.resources.memory_limit());
        if needed <= available {
            return Ok(());
        }
        let advice = format!("check that it is the right file, or raise {MAX_MEMORY}");
        Err(Error::Memory { work: work(), needed, available, advice })
    }

    /// A meter for something that grows in a loop.
    pub fn meter(&self) -> Meter {
        Meter { budget: self.clone(), reported: 0 }
    }

    /// What is left of the limit.
    pub fn left(&self) -> usize {
        let limit = *self.0.limit.get_or_init(|| self.0.resources.memory_limit());
        limit.saturating_sub(self.0.spent.load(Relaxed)) as usize
    }
}

/// Follows the size of something that grows. Most calls cost one comparison.
pub(in crate::io) struct Meter {
    budget: Budget,
    reported: usize,
}

impl Meter {
    /// Takes note that the thing now has this many bytes, and fails if they do not fit.
    #[inline]
    pub fn reach(&mut self, bytes: usize) -> Result<()> {
        if bytes < self.reported + METER_STEP {
            return Ok(());
        }
        let growth = bytes - std::mem::replace(&mut self.reported, bytes);
        self.budget.spend(1, growth)
    }
}

/// Fails, with the reason, if a name, a cell or an attribute is longer than [`MOST_VALUE_BYTES`].
#[inline]
pub(in crate::io) fn check_value(value: &str) -> Result<(), String> {
    if value.len() <= MOST_VALUE_BYTES {
        return Ok(());
    }
    let start = quoted(&value[..value.floor_char_boundary(20)]);
    Err(format!(
        "the value that starts with {start} has {} bytes, and the limit is {MOST_VALUE_BYTES}; shorten or remove it",
        value.len()
    ))
}
