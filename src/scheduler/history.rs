//! What lets a recording or a trace follow a scheduler that it does not own.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A number that no other mark in this process has, and that is higher than all before it.
/// It is never stored, and decides nothing in a run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark(u64);

impl Default for Mark {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// Without the number, so that equal runs print alike.
impl fmt::Debug for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Mark")
    }
}

/// The last world event whose handler has ended. A trace shares it with the scheduler, because it
/// is asked for causes when it has no scheduler at hand.
#[derive(Default)]
pub(crate) struct Handled {
    /// The event's place among the world events. `u64::MAX` once the scheduler has been rewound.
    pub(crate) number: AtomicU64,
    /// The first order number that its handler did not take.
    pub(crate) end: AtomicU64,
}

impl Handled {
    #[inline]
    pub(super) fn set(&self, number: u64, end: u64) {
        self.number.store(number, Relaxed);
        self.end.store(end, Relaxed);
    }
}
