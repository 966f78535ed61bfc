//! Making a `Sim`, with the parts that every one has: clocks, waits, levels and cohorts.

use hecs::{Entity, World};

use crate::scheduler::Change;
use crate::{Error, Event, Scheduled, Scheduler, Sim, cohort, sleep};

impl<E: Event> Sim<E> {
    /// An empty world at [`Time::ZERO`](crate::Time::ZERO), with no layers.
    pub fn new() -> Self {
        Self::from_parts(World::new(), Scheduler::new())
    }

    /// Takes over a world and the scheduler that belongs to it.
    pub fn from_parts(world: World, scheduler: Scheduler<E>) -> Self {
        Self::assemble(world, scheduler, follow)
    }

    /// Runs the entity's clock at `rate` times the world's: 0.5 is slow motion, and 0 freezes it.
    /// Its timers and its body follow, as do the [clocks](Self::clock_of) that follow it, and every layer
    /// hears of it.
    ///
    /// ```
    /// # #[cfg(feature = "derive")] {
    /// # use hecs_desk::prelude::*;
    /// # #[derive(Clone, Event)]
    /// # enum Game { Attack }
    /// # let mut sim = Sim::<Game>::new();
    /// let orc = sim.spawn(()).entity();
    /// sim.on(orc).unwrap().set_after(Span::from_secs(1), Game::Attack);
    /// sim.set_rate(orc, 0.25).unwrap();
    /// assert_eq!(sim.step().unwrap().unwrap().time, Time::from_secs(4));
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`], [`Error::InvalidRate`] if `rate` is negative, NaN or above
    /// 1,000,000, or the first error of a layer.
    pub fn set_rate(&mut self, entity: Entity, rate: f64) -> Result<(), Error> {
        crate::scheduled::OwnClock::check(rate)?;
        self.inform_layers()?;
        if !sleep::set_own_rate(self, entity, rate) {
            self.on(entity)?.set_rate(rate)?;
        }
        self.inform_layers()
    }

    /// Gives entities back the [`Scheduled`] that was taken out of each, as when a chunk of the world was
    /// unloaded, and returns their number. Those that have gone are passed over.
    ///
    /// The events keep their times, and their order among each other. Overdue ones are due now, and if
    /// periodic start a new grid. To lose no firing, [freeze](crate::sleep::ClockMut::freeze) the chunk
    /// first, and let it catch up afterwards. Events that an entity was sent meanwhile stay, and it
    /// hears of the wakings that it has missed.
    ///
    /// # Errors
    ///
    /// The first error of a layer that hears of an entity's rate.
    pub fn put_back(
        &mut self,
        components: impl IntoIterator<Item = (Entity, Scheduled<E>)>,
    ) -> Result<usize, Error> {
        let (world, scheduler) = self.parts();
        let entities = scheduler.put_back(world, components);
        sleep::deliver_wakings(self, &entities);
        self.inform_layers().map(|()| entities.len())
    }
}

impl<E: Event> Default for Sim<E> {
    fn default() -> Self {
        Self::new()
    }
}

fn follow<E: Event>(sim: &mut Sim<E>, change: &Change<E>) {
    match *change {
        Change::NewWorld => {
            cohort::adopt(sim);
            sleep::adopt(sim);
        }
        Change::Adopted(entity) => {
            cohort::adopt_entity(sim, entity);
            sleep::adopt_entity(sim, entity);
        }
        Change::CancelAll(entity, ref ripe) => {
            cohort::rearm(sim, entity);
            sleep::rearm(sim, entity, ripe);
        }
        Change::OwnRate(entity, rate) => _ = sleep::set_own_rate(sim, entity, rate),
        Change::WakingLost { waker, kind, .. } => _ = sim.wake_one(waker, kind),
        Change::WakingHeld(waiter, ticket) => sleep::pass_on_held(sim, waiter, ticket),
        Change::Rate(_)
        | Change::Level(_)
        | Change::Unparked(_)
        | Change::MarkLost(_)
        | Change::Settled => {}
    }
}
