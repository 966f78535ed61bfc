//! The events that end a slow and a catching up.

use hecs::Entity;

use super::behind::rejoin;
use super::follow::pass_down;
use super::timing::Timing;
use crate::{Error, Event, Fired, Layer, Nests, Sim, Time};

/// What changes a clock at a set time. Nest it in a game's event type, and the [`layer()`] handles it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ClockEvent {
    /// A timed [slow](super::ClockMut::slow) is over.
    SlowEnds,
    /// The clock has [made up](super::ClockMut::catch_up) its lost time.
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
    const WATCHES: bool = false;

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
        let present = timers.present();
        timing.extras().slows.retain(|&(_, end)| end > present);
        let mut has_caught_up = false;
        if let Some(behind) = timing.behind_mut() {
            behind.own.come_to(present);
            behind.above.come_to(present);
            has_caught_up = present >= behind.stage.end();
            timing.own = behind.own.last();
        }
        if has_caught_up {
            rejoin(sim, fired.entity);
        }
        pass_down(sim, fired.entity);
        aim(sim, fired.entity);
        sim.inform_layers()
    }

    fn rate_changed(sim: &mut Sim<E>, entity: Entity, _: f64) -> Result<(), Error> {
        if (sim.world.query_one_mut::<&Timing>(entity)).is_ok_and(|it| it.extras.is_some()) {
            aim(sim, entity);
        }
        Ok(())
    }
}

/// Sets the entity's two events for the times at which they are now due.
pub(super) fn aim<E: Nests<ClockEvent>>(sim: &mut Sim<E>, entity: Entity) {
    let Ok((mut timers, timing)) = sim.on_query::<&Timing>(entity) else {
        return;
    };
    let Some(extras) = &timing.extras else {
        return;
    };
    let delayed = extras.behind.iter().flat_map(|it| [&it.own, &it.above]);
    let changes = delayed.filter_map(|rate| rate.next_change());
    let next_change = timing.slows().map(|(_, end)| end).chain(changes).min();
    let caught_up = timing.stage().map(|stage| stage.end());
    for (event, due) in [
        (ClockEvent::SlowEnds, next_change),
        (
            ClockEvent::CaughtUp,
            caught_up.filter(|&it| it != Time::NEVER),
        ),
    ] {
        match due {
            Some(due) => timers.keep_at(due, event.into()),
            None => _ = timers.cancel(event),
        }
    }
}
