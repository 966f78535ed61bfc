//! The events that end a slow and a catching up.

use hecs::Entity;

use super::follow::pass_down;
use super::timing::{Rate, Timing};
use crate::scale::{divide, multiply};
use crate::{Error, Event, Fired, Layer, Nests, Scheduled, Sim, Span, Time};

/// What changes a clock at a set time. Nest it in a game's event type, and the [`layer()`] handles it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ClockEvent {
    /// A timed [slow](super::OwnClock::slow) is over.
    SlowEnds,
    /// The clock has [made up](super::OwnClock::catch_up) its lost time.
    CaughtUp,
}

impl Event for ClockEvent {
    type Kind = Self;

    fn kind(&self) -> Self {
        *self
    }

    /// The other events of the instant see the new rate.
    fn priority(&self) -> i8 {
        i8::MAX
    }
}

/// The layer for timed slows and for catching up, for [`Sim::add`]. The rest of this module needs none.
pub fn layer<E: Nests<ClockEvent>>() -> impl Layer<E> {
    Clocks
}

pub(super) struct Clocks;

pub(super) const ADD: &str = "sim.add(sleep::layer())";

impl<E: Nests<ClockEvent>> Layer<E> for Clocks {
    fn name() -> &'static str {
        "hecs_desk::sleep::clocks"
    }

    fn takes(event: &E) -> bool {
        event.nested().is_some()
    }

    fn handle(sim: &mut Sim<E>, fired: Fired<E>) -> Result<(), Error> {
        let Ok((timers, timing)) = sim.on_query::<&mut Timing>(fired.entity) else {
            return Ok(());
        };
        let mut skip = Span::ZERO;
        if fired.event.nested() == Some(&ClockEvent::CaughtUp) {
            // The clock is less than one fast tick short of its exact reading.
            skip = timing.behind(timers.scheduled(), fired.time);
            timing.extras().lag = None;
        }
        timing.extras().slows.retain(|&(_, end)| end > fired.time);
        pass_down(sim, fired.entity, skip.ticks());
        aim(sim, fired.entity);
        sim.inform_layers()
    }

    fn rate_changed(sim: &mut Sim<E>, entity: Entity, _: f64) -> Result<(), Error> {
        aim(sim, entity);
        Ok(())
    }
}

/// Sets the entity's two events for the times at which they are now due.
pub(super) fn aim<E: Nests<ClockEvent>>(sim: &mut Sim<E>, entity: Entity) {
    let Ok((mut timers, timing)) = sim.on_query::<&Timing>(entity) else {
        return;
    };
    if timing.extras.is_none() {
        return;
    }
    let slow_ends = timing.slows().map(|(_, end)| end).min();
    let caught_up = caught_up_at(timing, timers.scheduled(), timers.now());
    for (event, due) in [
        (ClockEvent::SlowEnds, slow_ends),
        (ClockEvent::CaughtUp, caught_up),
    ] {
        match due {
            Some(due) if timers.scheduled().due(event) != Some(due) => timers.set_at(due, event),
            Some(_) => {}
            None => _ = timers.cancel(event),
        }
    }
}

/// The last tick of the world at which the fast clock has not passed its exact reading.
fn caught_up_at<E: Event>(timing: &Timing, scheduled: &Scheduled<E>, now: Time) -> Option<Time> {
    let lag = timing.lag().filter(|lag| lag.speed != Rate::ZERO)?;
    let gain = Some(scheduled.rate() - lag.unfrozen.rate()).filter(|&gain| gain > 0.0)?;
    let behind = (lag.unfrozen.read(now).ticks()).saturating_sub(scheduled.own_time(now).ticks());
    let nearest = divide(behind, gain);
    Some(now + Span::from_ticks(nearest - u64::from(multiply(nearest, gain) > behind)))
}
