//! The calls on an entity's clock.

use hecs::Entity;

use super::follow::{leads_to, pass_down, set_leader};
use super::timed::{ADD, ClockEvent, Clocks, aim};
use super::timing::{Lag, Rate, Timing};
use super::{Sleep, refuse};
use crate::scheduled::Clock;
use crate::{Error, Event, Nests, Scheduled, Sim, Span, Time};

impl<E: Event> Sim<E> {
    /// The calls on an entity's clock.
    ///
    /// # Errors
    ///
    /// If there is no such entity.
    pub fn clock_of(&mut self, entity: Entity) -> Result<OwnClock<'_, E>, Error> {
        self.inform_layers()?;
        self.world().entity(entity)?;
        Ok(OwnClock { sim: self, entity })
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
/// Its rate is the product of the one [set](Sim::set_rate) for it, its timed slows, and the rate of the
/// clock that it follows, up to 1,000,000. Its timers, waits, levels, body, cohort visits and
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
pub struct OwnClock<'a, E: Event> {
    sim: &'a mut Sim<E>,
    entity: Entity,
}

impl<E: Event> OwnClock<'_, E> {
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
        set_leader(self.sim.world_mut(), entity, Some(leader));
        self.apply()
    }

    /// Follows the world's clock again.
    ///
    /// # Errors
    ///
    /// The first error of a layer.
    pub fn unfollow(&mut self) -> Result<(), Error> {
        set_leader(self.sim.world_mut(), self.entity, None);
        self.apply()
    }

    /// Stops the clock and those that follow it, and counts the time that it loses. End that with
    /// [`thaw`](Self::thaw) or [`catch_up`](Self::catch_up).
    ///
    /// # Errors
    ///
    /// The first error of a layer.
    pub fn freeze(&mut self) -> Result<(), Error> {
        let now = self.sim.now();
        let own = self.sim.on(self.entity)?.scheduled().own_time(now);
        let (unfrozen, speed) = (Clock::from_now(1.0, now, own, 0), Rate::ZERO);
        let lag = &mut timing_of(self.sim, self.entity)?.extras().lag;
        lag.get_or_insert(Lag { unfrozen, speed }).speed = speed;
        self.apply()
    }

    /// Goes on from where it stands, at its usual rate. The lost time stays lost.
    ///
    /// # Errors
    ///
    /// The first error of a layer.
    pub fn thaw(&mut self) -> Result<(), Error> {
        timing_of(self.sim, self.entity)?.extras().lag = None;
        self.apply()
    }

    fn apply(&mut self) -> Result<(), Error> {
        pass_down(self.sim, self.entity, 0);
        self.sim.inform_layers()
    }
}

/// These end by an event, so they need the [layer](super::layer()).
impl<E: Nests<ClockEvent>> OwnClock<'_, E> {
    /// Multiplies the rate by `factor` for `span` of the world's time. Slows stack. A factor of 0 is a
    /// stun, and one above 1 a haste.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidRate`], [`Error::NotSetUp`], or the first error of a layer.
    pub fn slow(&mut self, factor: f64, span: impl Into<Span>) -> Result<(), Error> {
        self.sim.need::<Clocks>(ADD)?;
        let slow = (Rate::try_from(factor)?, self.sim.now() + span.into());
        timing_of(self.sim, self.entity)?.extras().slows.push(slow);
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

    /// Runs a [frozen](Self::freeze) clock at `speed` times its usual rate, until it reads just what it
    /// would have read had it never been frozen. Every timer fires on the way, in order. A lower speed
    /// spreads that work over more frames.
    ///
    /// # Errors
    ///
    /// If `speed` is not above 1 and at most 1,000,000, or the clock is neither frozen nor catching
    /// up; [`Error::NotSetUp`]; or the first error of a layer.
    pub fn catch_up(&mut self, speed: f64) -> Result<(), Error> {
        self.sim.need::<Clocks>(ADD)?;
        let (entity, speed) = (self.entity, Rate::try_from(speed)?);
        if speed.0 <= 1.0 {
            return refuse(format!(
                "a clock never catches up at a speed of {}",
                speed.0
            ));
        }
        let timing = self.sim.world_mut().query_one_mut::<&mut Timing>(entity);
        match timing.ok().and_then(|it| it.extras.as_mut()?.lag.as_mut()) {
            Some(lag) => lag.speed = speed,
            None => {
                return refuse(format!(
                    "the clock of {entity:?} has no time to make up: only `freeze` counts lost time"
                ));
            }
        }
        self.apply()
    }

    fn apply_and_aim(&mut self) -> Result<(), Error> {
        let heard = self.apply();
        aim(self.sim, self.entity);
        heard
    }
}

/// The entity's `Timing`, added if it has none.
fn timing_of<E: Event>(sim: &mut Sim<E>, entity: Entity) -> Result<&mut Timing, Error> {
    if !sim.world().satisfies::<&Timing>(entity) {
        let rate = Rate(sim.on(entity)?.scheduled().rate());
        sim.world_mut().insert_one(entity, Timing::new(rate))?;
        sim.add_built_in(Sleep);
    }
    Ok(sim.world_mut().query_one_mut::<&mut Timing>(entity)?)
}
