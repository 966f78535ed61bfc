//! The calls on an entity's clock.

use hecs::Entity;

use super::behind::{lag_of, present, rejoin, set_progress};
use super::follow::{follow, leads_to, pass_down};
use super::timed::{ADD, ClockEvent, Clocks, aim};
use super::timing::{Drive, Rate, Timing};
use super::{Sleep, refuse};
use crate::scheduled::Progress;
use crate::{Error, Event, Nests, Scheduled, Sim, Span, Time};

/// Each change of a clock's rate goes through all of its slows.
const MOST_SLOWS: usize = 1024;

impl<E: Event> Sim<E> {
    /// The calls on an entity's clock.
    ///
    /// # Errors
    ///
    /// If there is no such entity.
    pub fn clock_of(&mut self, entity: Entity) -> Result<ClockMut<'_, E>, Error> {
        self.inform_layers()?;
        self.world().entity(entity)?;
        Ok(ClockMut { sim: self, entity })
    }

    /// What the entity's clock reads. Give this to a [`Motion`](crate::motion::Motion) or an animation,
    /// and it slows with the entity. It is the world's time for one that has never had a rate.
    ///
    /// # Panics
    ///
    /// If a query is borrowing the entity's [`Scheduled`] mutably.
    pub fn own_time(&self, entity: Entity) -> Time {
        let scheduled = self.world().get::<&Scheduled<E>>(entity);
        scheduled.map_or(self.now(), |scheduled| scheduled.clock(self.now()))
    }
}

/// An entity's clock, from [`Sim::clock_of`].
///
/// Its rate is the product of the one [set](Sim::set_rate) for it, its timed slows, the share of a
/// flow that [drives](crate::flow::Flow::drives_clock) it, and the rate of the clock that it follows, up to 1,000,000. Its timers, waits, levels, body, cohort visits and
/// services all go by that.
///
/// ```
/// # #[cfg(not(feature = "derive"))] fn main() {}
/// # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
/// # use hecs_desk::prelude::*;
/// # #[derive(Clone, Event)]
/// # enum Game { Made }
/// # let mut sim = Sim::<Game>::new();
/// let (grid, machine) = (sim.spawn(()).entity(), sim.spawn(()).entity());
/// sim.clock_of(machine)?.follow(grid)?;
/// sim.on(machine)?.set_after(Span::from_secs(5), Game::Made);
///
/// sim.set_rate(grid, 0.5)?; // a brownout
/// assert_eq!(sim.step()?.map(|fired| fired.time), Some(Time::from_secs(10)));
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct ClockMut<'a, E: Event> {
    sim: &'a mut Sim<E>,
    entity: Entity,
}

impl<E: Event> ClockMut<'_, E> {
    /// Follows the clock of `leader`, in place of any other. If the leader is
    /// [despawned](Sim::despawn), it goes on to follow the clock that the leader followed.
    ///
    /// # Errors
    ///
    /// If there is no such leader, or the clock would follow itself; or the first error of a layer.
    pub fn follow(&mut self, leader: Entity) -> Result<(), Error> {
        let entity = self.entity;
        self.sim.world().entity(leader)?;
        if leads_to(self.sim.world_mut(), leader, entity) {
            return refuse(format!(
                "the clock of {entity:?} would follow itself if it followed {leader:?}"
            ));
        }
        timing_of(self.sim, leader)?;
        timing_of(self.sim, entity)?;
        follow(self.sim, entity, Some(leader));
        self.sim.inform_layers()
    }

    /// Follows the world's clock again.
    ///
    /// # Errors
    ///
    /// The first error of a layer.
    pub fn unfollow(&mut self) -> Result<(), Error> {
        follow(self.sim, self.entity, None);
        self.sim.inform_layers()
    }

    /// Stops time for the *group* of this clock and those that follow it, and counts the time that is
    /// lost. End that with [`thaw`](Self::thaw) or [`catch_up`](Self::catch_up).
    ///
    /// The members' timers and slows wait, and so do the messages that they have sent each other or
    /// that were pending with no source. Input, and messages from outside the group, still arrive.
    ///
    /// # Errors
    ///
    /// The first error of a layer.
    pub fn freeze(&mut self) -> Result<(), Error> {
        timing_of(self.sim, self.entity)?;
        set_progress(self.sim, self.entity, Progress::Frozen);
        self.sim.inform_layers()
    }

    /// Goes on from where it stands, at its usual rate. The lost time stays lost.
    ///
    /// # Errors
    ///
    /// The first error of a layer.
    pub fn thaw(&mut self) -> Result<(), Error> {
        rejoin(self.sim, self.entity);
        self.sim.inform_layers()
    }
}

/// These end by an event, so they need the [layer](super::layer()).
impl<E: Nests<ClockEvent>> ClockMut<'_, E> {
    /// Multiplies the rate by `factor` for `span` of the world's time, which does not count while the
    /// entity is frozen. Slows stack. A factor of 0 is a stun, and one above 1 a haste.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidRate`], [`Error::NotSetUp`], [`Error::BadArgument`] if it has 1,024 slows
    /// already, or the first error of a layer.
    pub fn slow(&mut self, factor: f64, span: impl Into<Span>) -> Result<(), Error> {
        self.sim.need::<Clocks>(ADD)?;
        let (factor, lag) = (
            Rate::try_from(factor)?,
            lag_of::<E>(self.sim.world_mut(), Some(self.entity)),
        );
        let end = present(self.sim, &lag) + span.into();
        let slows = &mut timing_of(self.sim, self.entity)?.extras().slows;
        if slows.len() >= MOST_SLOWS {
            return refuse(format!(
                "a clock can have at most {MOST_SLOWS} slows at once"
            ));
        }
        slows.push((factor, end));
        self.apply_and_aim()
    }

    /// Ends all of its timed slows now.
    ///
    /// # Errors
    ///
    /// The first error of a layer.
    pub fn end_slows(&mut self) -> Result<(), Error> {
        timing_of(self.sim, self.entity)?.extras().slows.clear();
        self.apply_and_aim()
    }

    /// Runs a [frozen](Self::freeze) group at `speed` times the world's pace, until it has made up the
    /// time that it lost. Its events fire in just the order, and at just the readings of its clocks,
    /// that they would have if it had never been frozen. A lower speed spreads that work over more frames.
    ///
    /// # Errors
    ///
    /// If `speed` is not above 1 and at most 1,000,000, or the clock is neither frozen nor catching
    /// up; [`Error::NotSetUp`]; or the first error of a layer.
    pub fn catch_up(&mut self, speed: f64) -> Result<(), Error> {
        Rate::try_from(speed)?;
        if speed <= 1.0 {
            return refuse(format!("a clock never catches up at a speed of {speed}"));
        }
        self.go_on(Progress::Speed(speed))
    }

    /// [`catch_up`](Self::catch_up) in no time: the next steps give all that the group has missed, at
    /// this instant and before any other event.
    ///
    /// Bodies, cohorts and queueing stations move by their rates, so a group that has any of those
    /// catches up at the highest speed instead, which makes up an hour in 3.6 ms.
    ///
    /// # Errors
    ///
    /// As for `catch_up`.
    pub fn catch_up_now(&mut self) -> Result<(), Error> {
        self.go_on(Progress::AtOnce)
    }

    fn go_on(&mut self, progress: Progress) -> Result<(), Error> {
        self.sim.need::<Clocks>(ADD)?;
        let entity = self.entity;
        let timing = self.sim.world_mut().query_one_mut::<&Timing>(entity);
        if timing.ok().and_then(Timing::stage).is_none() {
            return refuse(format!(
                "the clock of {entity:?} has no time to make up: only `freeze` counts lost time"
            ));
        }
        set_progress(self.sim, entity, progress);
        self.sim.inform_layers()
    }

    fn apply_and_aim(&mut self) -> Result<(), Error> {
        pass_down(self.sim, self.entity);
        let heard = self.sim.inform_layers();
        aim(self.sim, self.entity);
        heard
    }
}

/// Has a flow's share multiply the rate of the entity's clock, or no longer. The layers have yet to be informed.
pub(crate) fn drive<E: Event>(
    sim: &mut Sim<E>,
    entity: Entity,
    share: Option<f64>,
) -> Result<(), Error> {
    let timing = timing_of(sim, entity)?;
    let before = timing.rate_before_drive().unwrap_or(timing.rate.0);
    timing.extras().drive = share.map(|share| Drive { share, before });
    pass_down(sim, entity);
    Ok(())
}

/// The entity's `Timing`, added if it has none.
fn timing_of<E: Event>(sim: &mut Sim<E>, entity: Entity) -> Result<&mut Timing, Error> {
    if !sim.world().satisfies::<&Timing>(entity) {
        let rate = Rate(sim.on(entity)?.scheduled().clock_rate());
        sim.world_mut().insert_one(entity, Timing::new(rate))?;
        sim.add_built_in(Sleep);
    }
    Ok(sim.world_mut().query_one_mut::<&mut Timing>(entity)?)
}
