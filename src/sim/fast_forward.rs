//! A span that the world runs through without waiting, and the input that waits for its end.

use hecs::Entity;

use crate::pacer::slowed;
use crate::{Span, Time};

pub(super) struct FastForward<E> {
    from: Time,
    /// The end of what the game asked for. From there to `arrival` is wall time that is made up,
    /// which like all wall time stops at a step's limit and follows a change of speed.
    asked_until: Time,
    pub(super) arrival: Time,
    pub(super) inputs: Vec<(Entity, E)>,
}

impl<E> FastForward<E> {
    pub(super) fn new(now: Time) -> Self {
        Self {
            from: now,
            asked_until: now,
            arrival: now,
            inputs: Vec::new(),
        }
    }

    pub(super) fn add_asked(&mut self, now: Time, span: Span) {
        self.asked_until = self.asked_until.max(now) + span;
        self.add_made_up(now, span);
    }

    pub(super) fn add_made_up(&mut self, now: Time, span: Span) {
        self.arrival = self.arrival.max(now) + span;
    }

    pub(super) fn follow_speed(&mut self, now: Time, old: f64, new: f64) {
        let start = self.asked_until.max(now);
        self.arrival = start + slowed(self.arrival - start, old, new);
    }

    /// How far a step with this limit may go.
    pub(super) fn reach(&self, limit: Time) -> Time {
        self.arrival.min(limit.max(self.asked_until))
    }

    pub(super) fn progress(&self, now: Time) -> f64 {
        (now - self.from).ratio(self.arrival - self.from)
    }
}
