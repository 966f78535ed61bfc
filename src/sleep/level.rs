//! One level: a value that changes steadily, and its marks.

use std::borrow::Cow;

use hecs::Entity;

use super::{Joint, Ration, Side, refuse};
use crate::scheduled::{MAX_RATE, OwnTime, Shift};
use crate::scheduler::Change;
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
    /// As of `since`, which is on the entity's clock, or in its group's time once it has a joint.
    value: f64,
    since: OwnTime,
    slope: f64,
    limits: (f64, f64),
    /// Those of one direction are in the order in which the level passes them.
    marks: Vec<Mark<E>>,
    /// `Levels` stores these two, in its second version.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) spills: bool,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) joint: Option<Box<Joint>>,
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
            spills: false,
            joint: None,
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

    /// Its change in a second of the entity's clock, while it is within its limits. Flows add to that.
    pub fn slope(&self) -> f64 {
        self.slope
    }

    /// Its lowest and its highest value.
    pub fn limits(&self) -> (f64, f64) {
        self.limits
    }

    /// The entities whose [flows](crate::flow) use it, as of the last step.
    pub fn flows(&self) -> &[Entity] {
        self.joint.as_ref().map_or(&[], |it| &it.flows)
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
        } else if let Some(joint) = self.joint.as_ref().filter(|it| !it.is_valid()) {
            format!(
                "flows that add {} a second, at a share of {}",
                joint.gain, joint.ration.share
            )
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
            spills: self.spills,
            joint: self.joint,
        }
    }

    /// Its change in a second of the time that it counts in.
    fn gain(&self) -> f64 {
        self.joint.as_ref().map_or(self.slope, |it| it.gain)
    }

    /// When the level reaches the mark, if it has been heading for it.
    fn deadline(&self, mark: &Mark<E>) -> Option<OwnTime> {
        let heading = mark.along(self.gain()) > 0.0 && !mark.is_reached_by(self.value);
        heading.then(|| self.reaches(mark.value))
    }

    fn reaches(&self, value: f64) -> OwnTime {
        (self.since).after(Span::from_secs_f64((value - self.value) / self.gain()))
    }

    fn limit(&self, side: Side) -> f64 {
        [self.limits.0, self.limits.1][side as usize]
    }

    /// When a joined level comes to a limit, in its group's time.
    pub(crate) fn arrival(&self) -> Time {
        let joint = self.joint.as_ref().filter(|it| it.gain != 0.0);
        joint.map_or(Time::NEVER, |it| {
            self.reaches(self.limit(Side::ahead(it.gain))).to_time()
        })
    }

    fn value_at(&self, time: OwnTime) -> f64 {
        if time.to_time() >= self.arrival() && self.joint.is_some() {
            return self.limit(Side::ahead(self.gain()));
        }
        let ticks = time.ticks().saturating_sub(self.since.ticks());
        let value = self.value + self.gain() * (ticks as f64 / TICKS_PER_SECOND as f64);
        value.max(self.limits.0).min(self.limits.1)
    }

    /// Follows a move of its group's time.
    pub(super) fn shift(&mut self, shift: Shift) {
        let mut start = self.since.to_time().max(Time::ZERO + shift.earlier);
        let value = self.value_at(OwnTime::from_world(start));
        if let Some(joint) = &mut self.joint {
            if start != self.since.to_time() {
                self.value = value;
            }
            shift.apply(&mut joint.arrived);
            shift.apply(&mut start);
            self.since = OwnTime::from_world(start);
        }
    }
}

impl<E: Event> Level<E> {
    /// Its change in a second of the world's time, from its slope and its flows. `scheduled` is its entity's.
    pub fn trend(&self, scheduled: &Scheduled<E>, now: Time) -> f64 {
        let speed = self
            .joint
            .as_ref()
            .map_or(scheduled.rate(), |_| scheduled.lag().speed());
        match self.value(scheduled, now) == self.limit(Side::ahead(self.gain())) {
            true => 0.0,
            false => self.gain() * speed,
        }
    }

    /// The present of the time that it counts in.
    fn time(&self, scheduled: &Scheduled<E>, now: Time) -> OwnTime {
        match self.joint {
            Some(_) => OwnTime::from_world(scheduled.present(u16::MAX, now)),
            None => scheduled.own_time(now),
        }
    }

    /// Its value at the world's time `now`. `scheduled` is its entity's.
    pub fn value(&self, scheduled: &Scheduled<E>, now: Time) -> f64 {
        let own = self.time(scheduled, now);
        let mut value = self.value_at(own);

        // A mark fires at the nearest tick of the world. The arithmetic above may then be a hair short
        // of it, and a fast clock may be short by some ticks, even after its rate has changed again.
        for mark in &self.marks {
            let Some(deadline) = self.deadline(mark).filter(|_| !mark.is_reached_by(value)) else {
                continue;
            };
            let short = deadline.since(own).ticks();
            let present = scheduled.present(u16::MAX, now);
            let clock = scheduled.own_clock().filter(|_| self.joint.is_none());
            let is_due = || clock.is_some_and(|it| it.due(deadline, present) == present);
            let has_fired = || !scheduled.contains(mark.event.kind());
            if short == 0 || short <= MAX_RATE.into() && (is_due() || has_fired()) {
                value = mark.value;
            }
        }
        value
    }

    /// Starts it on the entity whose timers these are.
    pub(super) fn start(&mut self, timers: &mut Timers<'_, E>) {
        self.joint = None;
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
        self.since = self.time(timers.scheduled(), timers.now());
        self.disturb(timers);
        // A mark that was reached before and still is has fired, or is about to.
        let jumped = |mark: &&Mark<E>| mark.is_reached_by(value) && !mark.is_reached_by(before);
        for mark in self.marks.iter().filter(jumped) {
            timers.set_after(Span::ZERO, mark.event.clone());
        }
        self.arm(timers, value);
    }

    /// Has its flows solved again.
    pub(super) fn disturb(&mut self, timers: &mut Timers<'_, E>) {
        if let Some(joint) = self.joint.as_mut().filter(|it| !it.is_stale) {
            joint.is_stale = true;
            timers.note(Change::Level(timers.entity()));
        }
    }

    /// A level that is put at a limit has no trace of goods or room, by which a loop could start.
    pub(super) fn drain(&mut self, timers: &mut Timers<'_, E>) {
        let value = self.value(timers.scheduled(), timers.now());
        let side = [Side::Empty, Side::Full]
            .into_iter()
            .find(|&it| self.limit(it) == value);
        if let Some((joint, side)) = self.joint.as_mut().zip(side) {
            joint.ration = Ration::none(side);
            self.disturb(timers);
        }
    }

    /// Its joint, which is new if it had none.
    pub(super) fn join(&mut self, timers: &mut Timers<'_, E>) -> &mut Joint {
        if self.joint.is_none() {
            self.value = self.value(timers.scheduled(), timers.now());
            self.joint = Some(Box::default());
            self.since = self.time(timers.scheduled(), timers.now());
            self.arm(timers, self.value);
            self.drain(timers);
        }
        self.joint.get_or_insert_default()
    }

    /// Goes on with what its flows and its slope now add in a second.
    pub(crate) fn set_gain(&mut self, timers: &mut Timers<'_, E>, gain: f64) {
        let value = self.value(timers.scheduled(), timers.now());
        let gain = if value == self.limit(Side::ahead(gain)) {
            0.0
        } else {
            gain
        };
        if let Some(joint) = self.joint.as_mut().filter(|it| it.gain != gain) {
            (joint.gain, self.value) = (gain, value);
            self.since = self.time(timers.scheduled(), timers.now());
            self.arm(timers, value);
        }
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
            Some(deadline) if self.joint.is_some() => {
                timers.set_in_group(deadline.to_time(), mark.event.clone())
            }
            Some(deadline) => timers.set_after(deadline.since(own), mark.event.clone()),
            None => _ = timers.cancel(mark.event.kind()),
        }
    }
}
