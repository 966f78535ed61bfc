//! The ways to sleep: clocks that follow others, waits, and levels with marks.
//!
//! | The game says | Call |
//! | --- | --- |
//! | "These machines run on that grid, in that region." | [`ClockMut::follow`] |
//! | "Half speed for four seconds." | [`ClockMut::slow`] |
//! | "Nobody is near; stop. Later, make up the time." | [`ClockMut::freeze`], [`ClockMut::catch_up`] |
//! | "Wake me when the gate opens, or in 5 s." | [`Sim::wait`], [`Sim::wake_one`] |
//! | "Tell me when food falls to 30." | [`Sim::add_level`] |
//! | "Hold this job, and go on with it later." | [`Timers::suspend`](crate::Timers::suspend) |
//!
//! All of it lives in components, which every schema saves. An entity that sleeps causes no events,
//! and one that uses none of this has none of the components.

mod behind;
mod clock;
mod follow;
mod joint;
mod level;
mod levels;
mod timed;
mod timing;
mod unloaded;
mod wait;

use hecs::{Entity, Or};

pub(crate) use self::behind::Loaded;
pub use self::clock::ClockMut;
pub(crate) use self::clock::drive;
pub(crate) use self::follow::set_own_rate;
pub(crate) use self::joint::{Joint, Orphans, Pace, Ration, Side};
pub use self::level::Level;
pub(crate) use self::levels::rearm;
pub use self::levels::{LevelMut, Levels};
pub use self::timed::{ClockEvent, layer};
pub use self::timing::Timing;
#[cfg(feature = "save")]
pub(crate) use self::unloaded::Unloaded;
pub(crate) use self::unloaded::deliver as deliver_wakings;
pub use self::wait::Waiters;
pub(crate) use self::wait::pass_on_held;
use self::{follow::Leaderless, wait::Line};
use crate::scheduled::LostWakings;
use crate::sim::{Dropped, OwnHooks};
use crate::{Error, Event, Layer, Scheduled, Sim};

/// Hears of despawns. A `Sim` adds it by itself with the first of this module's components.
struct Sleep;

impl<E: Event> Layer<E> for Sleep {
    const WATCHES: bool = false;

    fn name() -> &'static str {
        "hecs_desk::sleep"
    }

    fn added(sim: &mut Sim<E>) {
        sim.set_own_hooks::<Self>(OwnHooks {
            dropped,
            ..OwnHooks::NONE
        });
        sim.parts().1.sim_state().before_first_timers = unloaded::before_first_timers;
    }

    fn despawning(sim: &mut Sim<E>, entity: Entity) -> Result<(), Error> {
        wait::wake_every_kind(sim, entity);
        if let Some(left) = follow::take_out(sim.world_mut(), entity) {
            follow::hand_over(sim, entity, &left.followers, left.leader);
        }
        if let Ok(scheduled) = sim.world_mut().query_one_mut::<&mut Scheduled<E>>(entity)
            && scheduled.has_woken()
        {
            let lost = scheduled.lost_wakings();
            // Or it could be woken again, for another of its waits.
            scheduled.drain(drop);
            pass_on(sim, &lost);
        }
        sim.inform_layers()
    }
}

/// Does what `despawning` would have, from what the components have left.
fn dropped<E: Event>(sim: &mut Sim<E>, entity: Entity, dropped: &Dropped) -> Result<(), Error> {
    for line in dropped.get::<Line>(entity) {
        wait::wake_line(sim, entity, line.clone());
    }
    for left in dropped.get::<Leaderless>(entity) {
        let next = |&gone: &Entity| dropped.get::<Leaderless>(gone).next()?.leader;
        let leaders = std::iter::successors(left.leader, next).take(u16::MAX.into());
        let leader = { leaders }.find(|&it| sim.world().satisfies::<&Timing>(it));
        follow::hand_over(sim, entity, &left.followers, leader);
    }
    (dropped.get::<LostWakings<E>>(entity)).for_each(|lost| pass_on(sim, lost));
    Ok(())
}

fn pass_on<E: Event>(sim: &mut Sim<E>, lost: &LostWakings<E>) {
    for &(waker, kind) in lost {
        sim.wake_one(waker, kind);
    }
}

type Users<'a, E> = Or<&'a Timing, Or<&'a Waiters, &'a Levels<E>>>;

/// Takes up a world that is new to the `Sim`.
pub(crate) fn adopt<E: Event>(sim: &mut Sim<E>) {
    let (world, scheduler) = sim.parts();
    if world.query_mut::<Users<'_, E>>().into_iter().len() == 0 {
        return;
    }
    scheduler.sim_state().before_first_timers = unloaded::before_first_timers;
    for (entity, waiters) in world.query_mut::<(Entity, &mut Waiters)>() {
        waiters.tie = scheduler.tie(entity);
    }
    let mut old_groups = Vec::new();
    for (entity, timing) in world.query_mut::<(Entity, &mut Timing)>() {
        if let Some(extras) = &mut timing.extras {
            extras.tie = scheduler.tie(entity);
            old_groups.extend(extras.old_lag.map(|_| entity));
        }
    }
    sim.add_built_in(Sleep);
    behind::upgrade(sim, old_groups);
}

/// Takes up an entity whose components came through hecs.
pub(crate) fn adopt_entity<E: Event>(sim: &mut Sim<E>, entity: Entity) {
    let (world, scheduler) = sim.parts();
    if let Ok(waiters) = world.query_one_mut::<&mut Waiters>(entity) {
        waiters.tie = scheduler.tie(entity);
    }
    if world.satisfies::<Users<'_, E>>(entity) {
        sim.add_built_in(Sleep);
    }
    follow::adopt(sim, entity);
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Error> {
    Err(Error::bad_argument(reason))
}
