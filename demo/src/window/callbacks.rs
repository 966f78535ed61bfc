//! Whether the wait for a browser's next call is free time or drawing.
//!
//! A browser draws a frame after the program has returned, and calls again when it has drawn and the
//! display is ready. It does not say how long each took. But a call that misses the display's next
//! refresh shows that no time was left over.

use std::time::Duration;

/// One and a half refreshes of a 60 Hz display.
const LATE: Duration = Duration::from_millis(25);

#[derive(Default)]
pub(super) struct Callbacks {
    /// When the present call began.
    arrived: Duration,
    has_drawn: bool,
    /// Whether the call after the last drawn frame came late.
    was_late: bool,
}

impl Callbacks {
    pub(super) fn arrive(&mut self, now: Duration) {
        if std::mem::take(&mut self.has_drawn) {
            self.was_late = now.saturating_sub(self.arrived) > LATE;
        }
        self.arrived = now;
    }

    /// True if the coming wait is free time. That must be said beforehand, so it goes by the last one.
    pub(super) fn leave_after_drawing(&mut self) -> bool {
        self.has_drawn = true;
        !self.was_late
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_free_only_while_the_browser_keeps_up_with_the_display() {
        let mut callbacks = Callbacks::default();
        let free = [0, 17, 33, 133, 233, 250].map(|millis| {
            callbacks.arrive(Duration::from_millis(millis));
            callbacks.leave_after_drawing()
        });
        assert_eq!(free, [true, true, true, false, false, true]);
    }

    #[test]
    fn calls_that_draw_nothing_do_not_make_a_low_frame_rate_late() {
        let mut callbacks = Callbacks::default();
        callbacks.leave_after_drawing();
        for millis in [17, 33, 50, 67, 83, 100] {
            callbacks.arrive(Duration::from_millis(millis));
        }
        assert!(callbacks.leave_after_drawing());
    }
}
