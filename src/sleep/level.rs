//! One level: a value that changes steadily, and its marks.

use std::borrow::Cow;

use super::refuse;
use crate::scheduled::{MAX_RATE, OwnTime};
use crate::{Error, Event, Scheduled, Span, TICKS_PER_SECOND, Time, Timers};

/// A value that rises or falls steadily on an entity's clock, such as hunger, charge or heat. It
/// causes no event until it reaches a *mark*. Give it to [`Sim::add_level`](crate::Sim::add_level).
///
/// A mark fires once each time that the level reaches it in the mark's direction, by its slope or by a
/// jump. In that handler the level reads as having reached it. Each mark is a timer of the entity's, so
/// it needs a kind of its own, and [`Scheduled::remaining`] says how far off it is.
///
/// ```
/// # #[cfg(not(feature = "derive"))] fn main() {}
/// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
/// # use hecs_desk::prelude::*;
/// # #[derive(Clone, Event)]
/// # enum Game { Hungry }
/// # let mut sim = Sim::<Game>::new();
/// let colonist = sim.spawn(()).entity();
/// let food = Level::new("food", 100.0).with_slope(-2.0).with_limits(0.0, 100.0);
/// sim.add_level(colonist, food.falling_to(30.0, Game::Hungry))?;
///
/// assert_eq!(sim.step()?.map(|hungry| hungry.time), Some(Time::from_secs(35)));
/// sim.level(colonist, "food")?.add(50.0)?; // a meal
/// assert_eq!(sim.step()?.map(|hungry| hungry.time), Some(Time::from_secs(60)));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Level<E> {
    name: Cow<'static, str>,
    /// As of `since`, which is on the entity's clock.
    value: f64,
    since: OwnTime,
    slope: f64,
    limits: (f64, f64),
    /// Those of one direction are in the order in which the level passes them.
    marks: Vec<Mark<E>>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Mark<E> {
    value: f64,
    rising: bool,
    event: E,
}

impl<E> Mark<E> {
    /// `value` as it counts in this mark's direction.
    fn along(&self, value: f64) -> f64 {
        if self.rising { value } else { -value }
    }

    fn is_reached_by(&self, value: f64) -> bool {
        self.along(value) >= self.along(self.value)
    }
}

impl<E> Level<E> {
    /// A level that stands still, and has no limits or marks. The name tells an entity's levels apart.
    pub fn new(name: impl Into<Cow<'static, str>>, value: f64) -> Self {
        Self {
            name: name.into(),
            value,
            since: OwnTime::default(),
            slope: 0.0,
            limits: (f64::MIN, f64::MAX),
            marks: Vec::new(),
        }
    }

    /// It changes by so much in a second of the entity's clock.
    #[must_use]
    pub fn with_slope(self, slope: f64) -> Self {
        Self { slope, ..self }
    }

    /// It stops at these values. Either may be infinite.
    #[must_use]
    pub fn with_limits(self, lowest: f64, highest: f64) -> Self {
        let finite = |limit: f64| limit.clamp(f64::MIN, f64::MAX);
        let limits = (finite(lowest), finite(highest));
        Self { limits, ..self }
    }

    /// Adds a mark that fires when the level falls to `value`.
    #[must_use]
    pub fn falling_to(self, value: f64, event: impl Into<E>) -> Self {
        self.with_mark(value, false, event.into())
    }

    /// Adds a mark that fires when the level rises to `value`.
    #[must_use]
    pub fn rising_to(self, value: f64, event: impl Into<E>) -> Self {
        self.with_mark(value, true, event.into())
    }

    fn with_mark(mut self, value: f64, rising: bool, event: E) -> Self {
        self.marks.push(Mark {
            value,
            rising,
            event,
        });
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its change in a second of the entity's clock, while it is within its limits.
    pub fn slope(&self) -> f64 {
        self.slope
    }

    /// The value and the event of each mark.
    pub fn marks(&self) -> impl Iterator<Item = (f64, &E)> {
        self.marks.iter().map(|mark| (mark.value, &mark.event))
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let (lowest, highest) = self.limits;
        let within = |value: f64| value.is_finite() && (lowest..=highest).contains(&value);
        let fault = if lowest.is_nan() || highest.is_nan() || lowest > highest {
            format!("the limits {lowest} and {highest}")
        } else if !within(self.value) {
            format!("the value {}, which is not within its limits", self.value)
        } else if !self.slope.is_finite() {
            format!("the slope {}", self.slope)
        } else if let Some(mark) = self.marks.iter().find(|mark| !within(mark.value)) {
            format!("a mark at {}, which is not within its limits", mark.value)
        } else {
            return Ok(());
        };
        refuse(format!("the level {:?} cannot have {fault}", self.name))
    }

    /// The same level with other events. A mark whose event is dropped goes.
    #[cfg(feature = "serde")]
    pub(super) fn map<New>(self, upgrade: impl Fn(E) -> Option<New>) -> Level<New> {
        let marks = self.marks.into_iter().filter_map(
            |Mark {
                 value,
                 rising,
                 event,
             }| {
                upgrade(event).map(|event| Mark {
                    value,
                    rising,
                    event,
                })
            },
        );
        Level {
            name: self.name,
            value: self.value,
            since: self.since,
            slope: self.slope,
            limits: self.limits,
            marks: marks.collect(),
        }
    }

    /// When the level reaches the mark on the entity's clock, if it has been heading for it.
    fn deadline(&self, mark: &Mark<E>) -> Option<OwnTime> {
        let heading = mark.along(self.slope) > 0.0 && !mark.is_reached_by(self.value);
        let seconds = heading.then(|| (mark.value - self.value) / self.slope)?;
        Some(self.since.after(Span::from_secs_f64(seconds)))
    }
}

impl<E: Event> Level<E> {
    /// Its value at the world's time `now`. `scheduled` is its entity's.
    pub fn value(&self, scheduled: &Scheduled<E>, now: Time) -> f64 {
        let own = scheduled.own_time(now);
        let ticks = own.ticks().saturating_sub(self.since.ticks());
        let value = self.value + self.slope * (ticks as f64 / TICKS_PER_SECOND as f64);
        let mut value = value.max(self.limits.0).min(self.limits.1);

        // A mark fires at the nearest tick of the world. The arithmetic above may then be a hair short
        // of it, and a fast clock may be short by some ticks, even after its rate has changed again.
        for mark in &self.marks {
            let Some(deadline) = self.deadline(mark).filter(|_| !mark.is_reached_by(value)) else {
                continue;
            };
            let short = deadline.since(own).ticks();
            let present = scheduled.present(u16::MAX, now);
            let is_due =
                || (scheduled.own_clock()).is_some_and(|it| it.due(deadline, present) == present);
            let has_fired = || !scheduled.contains(mark.event.kind());
            if short == 0 || short <= MAX_RATE.into() && (is_due() || has_fired()) {
                value = mark.value;
            }
        }
        value
    }

    /// Starts it on the entity whose timers these are.
    pub(super) fn start(&mut self, timers: &mut Timers<'_, E>) {
        (self.marks).sort_by(|a, b| a.along(a.value).total_cmp(&b.along(b.value)));
        self.since = timers.scheduled().own_time(timers.now());
        self.arm(timers, self.value);
    }

    /// Adds a mark to a level that has started, unless it has reached that. Says whether it has.
    #[cfg(feature = "script")]
    pub(super) fn watch(
        &mut self,
        timers: &mut Timers<'_, E>,
        value: f64,
        rising: bool,
        event: E,
    ) -> Result<bool, Error> {
        let (kind, mark) = (
            event.kind(),
            Mark {
                value,
                rising,
                event,
            },
        );
        let is_reached = mark.is_reached_by(self.value(timers.scheduled(), timers.now()));
        if !is_reached {
            let index = (self.marks).partition_point(|it| it.along(it.value) <= mark.along(value));
            self.marks.insert(index, mark);
            self.check().inspect_err(|_| self.remove_mark(kind))?;
            self.aim(timers, &self.marks[index]);
        }
        Ok(is_reached)
    }

    #[cfg(feature = "script")]
    pub(super) fn remove_mark(&mut self, kind: E::Kind) {
        self.marks.retain(|mark| mark.event.kind() != kind);
    }

    /// Goes on from the value that `jump` makes of the present one, with this slope.
    pub(super) fn change(
        &mut self,
        timers: &mut Timers<'_, E>,
        jump: impl FnOnce(f64) -> f64,
        slope: f64,
    ) {
        let before = self.value(timers.scheduled(), timers.now());
        let value = jump(before).max(self.limits.0).min(self.limits.1);
        if (value, slope) == (before, self.slope) {
            return;
        }
        (self.value, self.slope) = (value, slope);
        self.since = timers.scheduled().own_time(timers.now());
        // A mark that was reached before and still is has fired, or is about to.
        let jumped = |mark: &&Mark<E>| mark.is_reached_by(value) && !mark.is_reached_by(before);
        for mark in self.marks.iter().filter(jumped) {
            timers.set_after(Span::ZERO, mark.event.clone());
        }
        self.arm(timers, value);
    }

    /// After a `cancel_all`, which has removed timers of the kinds `ripe` that were about to fire.
    pub(super) fn rearm(&self, timers: &mut Timers<'_, E>, ripe: &[E::Kind]) {
        let value = self.value(timers.scheduled(), timers.now());
        for mark in self.marks.iter().filter(|mark| mark.is_reached_by(value)) {
            if ripe.contains(&mark.event.kind()) {
                timers.set_unless_pending(Span::ZERO, mark.event.clone());
            }
        }
        self.arm(timers, value);
    }

    /// Sets or cancels the timer of each mark that the present `value` has not reached.
    fn arm(&self, timers: &mut Timers<'_, E>, value: f64) {
        for mark in self.marks.iter().filter(|mark| !mark.is_reached_by(value)) {
            self.aim(timers, mark);
        }
    }

    fn aim(&self, timers: &mut Timers<'_, E>, mark: &Mark<E>) {
        let own = timers.scheduled().own_time(timers.now());
        match self.deadline(mark) {
            Some(deadline) => timers.set_after(deadline.since(own), mark.event.clone()),
            None => _ = timers.cancel(mark.event.kind()),
        }
    }
}
