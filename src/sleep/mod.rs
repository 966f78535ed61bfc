//! The ways to sleep: clocks that follow others, waits, and levels with marks.
//!
//! | The game says | Call |
//! | --- | --- |
//! | "These machines run on that grid, in that region." | [`OwnClock::follow`] |
//! | "Half speed for four seconds." | [`OwnClock::slow`] |
//! | "Nobody is near; stop. Later, make up the time." | [`OwnClock::freeze`], [`OwnClock::catch_up`] |
//! | "Wake me when the chest has something, or in 5 s." | [`Sim::wait`], [`Sim::wake_one`] |
//! | "Tell me when food falls to 30." | [`Sim::add_level`] |
//! | "Hold this job, and go on with it later." | [`Timers::suspend`](crate::Timers::suspend) |
//!
//! All of it lives in components, which every schema saves. An entity that sleeps causes no events,
//! and one that uses none of this has none of the components.

mod clock;
mod follow;
mod level;
mod levels;
mod timed;
mod timing;
#[cfg(feature = "serde")]
mod version;
mod wait;

use hecs::{Entity, Or};

pub use self::clock::OwnClock;
pub(crate) use self::follow::{pass_down, set_own_rate};
pub use self::level::Level;
pub(crate) use self::levels::rearm;
pub use self::levels::{LevelMut, Levels};
pub use self::timed::{ClockEvent, layer};
pub use self::timing::Timing;
pub use self::wait::Waiters;
use crate::{Error, Event, Layer, Sim};

/// Hears of despawns. A `Sim` adds it by itself with the first of this module's components.
struct Sleep;

impl<E: Event> Layer<E> for Sleep {
    fn name() -> &'static str {
        "hecs_desk::sleep"
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
        wait::wake(sim, entity, None, usize::MAX);
        follow::hand_over_followers(sim, entity)
    }
}

/// Adds the layer if the world, which is new to the `Sim`, needs it.
pub(crate) fn adopt<E: Event>(sim: &mut Sim<E>) {
    let users = sim
        .world_mut()
        .query_mut::<Or<&Timing, Or<&Waiters, &Levels<E>>>>();
    if users.into_iter().len() > 0 {
        sim.add_built_in(Sleep);
    }
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Error> {
    Err(Error::BadArgument {
        reason: reason.into(),
    })
}
