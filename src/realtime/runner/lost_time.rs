//! Making up the wall time that a suspend or a stall has cost.

use std::time::Duration;

use super::{Runner, Stage};
use crate::{Event, Sim, Span};

/// A shorter loss during a fast-forward is put down to its own events. If that were made up too,
/// a heavy world would never arrive.
const SHORTEST_SUSPEND: Duration = Duration::from_secs(10);

impl<E: Event> Runner<E> {
    /// Makes up as much as `span` of the wall time that each suspend or long stall costs, where it
    /// would be [dropped](crate::realtime::Status::dropped). It starts at zero.
    ///
    /// The world [fast-forwards](crate::Sim::fast_forward) by that time at its speed, so none is made
    /// up for a game that was paused. Unlike a span that you ask for, this one stops at a step's limit,
    /// and shrinks if the speed is lowered on the way. Time lost to overload is never made up.
    ///
    /// ```
    /// use hecs_desk::{prelude::*, realtime::ManualClock};
    ///
    /// #[derive(Clone, Event)]
    /// enum Game { Fish }
    ///
    /// let (mut sim, clock) = (Sim::<Game>::new(), ManualClock::new());
    /// let period = Span::from_secs(3);
    /// sim.spawn(()).set_every(period, period, Game::Fish)?;
    /// sim.set_clock(clock.clone());
    /// sim.real_time_headless();
    /// sim.runner_mut().make_up_to(Span::from_secs(8 * 3600));
    /// sim.step()?;
    ///
    /// clock.advance(std::time::Duration::from_secs(7200)); // the device sleeps
    /// while sim.step_until(Time::from_secs(7203))?.is_some() {}
    /// assert_eq!(clock.elapsed().as_secs(), 7203);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn make_up_to(&mut self, span: impl Into<Span>) {
        self.pace.most_made_up = span.into().into();
    }

    /// Starts a fast-forward if time was lost since the last look.
    pub(super) fn make_up(&mut self, sim: &mut Sim<E>, wall: Duration) {
        let lost = self.pace.take_lost(wall, self.wall.clock.missed());
        if (lost >= SHORTEST_SUSPEND || sim.control.forward.is_none())
            && let Some(span) = self.pace.make_up(wall, lost, sim.now())
        {
            sim.make_up(span);
        }
    }

    /// What was lost so far belongs to a game that has been replaced.
    pub(super) fn forget_lost_time(&mut self) {
        if self.makes_up() {
            let wall = self.wall.now();
            self.pace.take_lost(wall, self.wall.clock.missed());
        }
    }

    pub(super) fn makes_up(&self) -> bool {
        !self.pace.most_made_up.is_zero() && !matches!(self.stage, Stage::Starting | Stage::Stopped)
    }
}
