//! Counts the bodies that are looked at, so that tests can see how work grows.

#[cfg(test)]
thread_local! {
    pub(super) static STEPS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

#[inline(always)]
pub(super) fn count(_bodies: usize) {
    #[cfg(test)]
    STEPS.set(STEPS.get() + _bodies);
}
