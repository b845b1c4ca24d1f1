//! The choice of vector instructions, which is made at run time so that one binary suits every processor.

#[cfg(test)]
thread_local! {
    /// Lets a test run our kernels on narrower instructions than the processor has.
    pub(super) static FORCED: std::cell::Cell<Option<pulp::Arch>> = const { std::cell::Cell::new(None) };
}

/// The widest vector instructions that the processor has.
#[inline(always)]
pub(super) fn arch() -> pulp::Arch {
    #[cfg(test)]
    if let Some(arch) = FORCED.get() {
        return arch;
    }
    pulp::Arch::new()
}

/// The widest that hold no more than so many `f64`, which are at least four.
#[inline(always)]
pub(super) fn arch_within(lanes: usize) -> pulp::Arch {
    debug_assert!(lanes >= 4);
    match arch() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        pulp::Arch::V4(avx512) if lanes < 8 => pulp::Arch::V3(*avx512),
        widest => widest,
    }
}

/// Runs `work` with the widest vector instructions that the processor has. Only code that is inlined into this call
/// gets them, so `work` and what it calls are marked `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    arch().dispatch(work)
}
