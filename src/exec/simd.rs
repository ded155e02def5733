//! Vector instructions, chosen when the program runs.

/// Runs `work`, which must be `#[inline(always)]`, in the processor's widest vector instructions.
///
/// The `FnOnce` bound matters. Handed straight to pulp, a closure is taken for `Fn` and called
/// through a shim, which is compiled for the oldest processor and not always inlined.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
