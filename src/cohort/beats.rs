//! A cohort's beats, and where the world's times fall among them.

use crate::scale::saturate;
use crate::scheduled::{OwnClock, OwnTime};
use crate::{Span, Time};

/// No run gets this far, and sums of beats stay clear of overflow below it.
pub(super) const LAST_BEAT: u64 = u64::MAX - 128;

#[derive(Clone, Copy)]
pub(super) struct Beats {
    /// Never zero.
    pub(super) length: Span,
    /// Beat 0. The cohort's clock was the world's then.
    pub(super) origin: Time,
    /// A copy of the cohort's clock, once it has had a rate.
    pub(super) clock: Option<OwnClock>,
    /// 2^64 over the length, rounded down, since a multiplication is quicker than a division.
    reciprocal: u64,
}

impl Beats {
    pub(super) fn new(length: Span, origin: Time, clock: Option<OwnClock>) -> Self {
        Self {
            length,
            origin,
            clock,
            reciprocal: u64::MAX / length.ticks(),
        }
    }

    /// How many whole beats fit in `span`.
    #[inline(always)]
    pub(super) fn count(&self, span: Span) -> u64 {
        // The estimate is right, or one too low.
        let estimate = ((u128::from(span.ticks()) * u128::from(self.reciprocal)) >> 64) as u64;
        let rest = span.ticks() - estimate * self.length.ticks();
        estimate + u64::from(rest >= self.length.ticks())
    }

    /// The last beat that is no later than the world's `time`.
    #[inline(always)]
    pub(super) fn last_by(&self, time: Time) -> u64 {
        match &self.clock {
            None => self.count(Span::from_ticks(
                time.ticks().saturating_sub(self.origin.ticks()),
            )),
            Some(clock) => self.last_on(clock, time),
        }
        .min(LAST_BEAT)
    }

    #[inline(never)]
    fn last_on(&self, clock: &OwnClock, time: Time) -> u64 {
        let own = clock
            .read(time)
            .ticks()
            .saturating_sub(self.origin.ticks().into());
        let beat = saturate(own / u128::from(self.length.ticks())).min(LAST_BEAT);
        // A beat fires at the nearest tick of the world, when a fast clock may read a little less.
        beat + u64::from(clock.due(self.reading(beat + 1), time) == time)
    }

    /// What the cohort's clock reads at a beat.
    pub(super) fn reading(&self, beat: u64) -> OwnTime {
        let since = u128::from(beat) * u128::from(self.length.ticks());
        OwnTime::from_ticks(since + u128::from(self.origin.ticks()))
    }

    /// Whether `now` lies between two beats. Rounding keeps a cohort with a rate from knowing.
    pub(super) fn is_between(&self, now: Time) -> bool {
        self.clock.is_none() && self.reading(self.last_by(now)) != OwnTime::from_world(now)
    }
}
