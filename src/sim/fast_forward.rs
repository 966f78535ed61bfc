//! A span that the world runs through without waiting, and the input that waits for its end.

use super::{Input, Sim};
use crate::pacer::slowed;
use crate::{Event, Span, Time};

pub(crate) struct FastForward<E> {
    from: Time,
    /// The end of what the game asked for. From there to `arrival` is wall time that is made up,
    /// which like all wall time stops at a step's limit and follows a change of speed.
    asked_until: Time,
    pub(super) arrival: Time,
    pub(crate) inputs: Vec<Input<E>>,
}

impl<E> FastForward<E> {
    fn new(now: Time) -> Self {
        Self {
            from: now,
            asked_until: now,
            arrival: now,
            inputs: Vec::new(),
        }
    }

    pub(crate) fn follow_speed(&mut self, now: Time, old: f64, new: f64) {
        let start = self.asked_until.max(now);
        self.arrival = start + slowed(self.arrival - start, old, new);
    }

    /// A recovery has moved the clock, and that is no part of the span.
    pub(super) fn put_off(&mut self, span: Span) {
        for time in [&mut self.from, &mut self.asked_until, &mut self.arrival] {
            *time += span;
        }
    }

    /// How far a step with this limit may go.
    pub(super) fn reach(&self, limit: Time) -> Time {
        self.arrival.min(limit.max(self.asked_until))
    }
}

impl<E: Event> Sim<E> {
    /// Has the next steps return the world's events for `span` without waiting, as for the time that a
    /// player was away. Real time then goes on from there.
    ///
    /// Input for the world that is given meanwhile, also by a sender or a wall timer, counts on
    /// arrival. Frames and system events go on, so a long one can show its
    /// [progress](Self::fast_forward_progress).
    ///
    /// | With | It |
    /// | --- | --- |
    /// | a second call | grows by that span |
    /// | any speed, even 0, or a step's limit | goes on |
    /// | a pause | waits for `resume`, or for an input for the world, which lets it arrive |
    /// | a load, a rollback or a seek | ends, and the input that waited is dropped |
    /// | a save | is not stored. The input that waits is, and counts at once after a load. |
    /// | a recording | records the input on arrival |
    ///
    /// ```
    /// # #[cfg(not(feature = "derive"))] fn main() {}
    /// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
    /// use hecs_desk::prelude::*;
    ///
    /// #[derive(Clone, PartialEq, Event)]
    /// enum Game { Fish, Click }
    ///
    /// let mut sim = Sim::<Game>::new();
    /// let (player, period) = (sim.spawn(()).entity(), Span::from_secs(3));
    /// sim.on(player)?.set_every(period, period, Game::Fish)?;
    /// sim.real_time_headless();
    ///
    /// sim.fast_forward(Span::from_secs(3600));
    /// sim.input(player, Game::Click);
    /// let mut fish = 0;
    /// while sim.step()?.is_some_and(|fired| fired.event == Game::Fish) {
    ///     fish += 1;
    /// }
    /// assert_eq!(fish, 1200);
    /// # Ok(()) }
    /// ```
    pub fn fast_forward(&mut self, span: impl Into<Span>) {
        self.read_clock();
        let (now, span) = (self.now(), span.into());
        let forward = self.make_up(span);
        forward.asked_until = forward.asked_until.max(now) + span;
    }

    /// How far a [fast-forward](Self::fast_forward) has come, from 0 to 1. `None` if there is none on
    /// its way.
    pub fn fast_forward_progress(&self) -> Option<f64> {
        let forward = self.control.forward.as_ref()?;
        Some((self.now() - forward.from).ratio(forward.arrival - forward.from))
    }

    /// Fast-forwards by `span` more, as for wall time that was lost.
    pub(crate) fn make_up(&mut self, span: Span) -> &mut FastForward<E> {
        let now = self.now();
        let forward = self.control.forward.get_or_insert(FastForward::new(now));
        forward.arrival = forward.arrival.max(now) + span;
        forward
    }

    pub(super) fn end_fast_forward(&mut self) {
        if let Some(forward) = self.control.forward.take() {
            self.control.inputs.extend(forward.inputs);
            self.replan();
        }
    }
}
