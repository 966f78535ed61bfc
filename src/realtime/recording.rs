use hecs::{Entity, World};

use super::Driver;
use super::driver::Direct;
use crate::replay::{Error, Recording, Step};
use crate::{Event, Fired, Scheduled, Scheduler, Time};

/// Records all that reaches the world through a runner: keys, messages from threads, and load.
/// While it replays, live input for the world is left out.
impl<E: Event> Driver<E> for Recording<E, (Entity, E)> {
    type Error = Error;

    fn step_until(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Fired<E>>, Error> {
        // A seek has its own goal, and the runner's limit belongs to the time that it leaves.
        let limit = if self.is_seeking() { Time::ZERO } else { limit };
        loop {
            match self.next_for_game(world, scheduler, limit)? {
                Some(Step::Event(fired)) => return Ok(Some(fired)),
                Some(_) => {}
                None => return Ok(None),
            }
        }
    }

    fn send(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        target: Entity,
        event: E,
    ) -> bool {
        if !world.contains(target) {
            return false;
        }
        if !event.is_system() {
            let live = !self.is_replaying() && !self.is_seeking();
            return live.then(|| self.push((target, event))).is_some();
        }
        // Adding a `Scheduled` would change the order of queries, and no replay would repeat that.
        if world.satisfies::<&Scheduled<E>>(target) {
            return Direct.send(world, scheduler, target, event);
        }
        self.pass_on(target, event);
        true
    }

    fn next_time(&mut self, world: &World, scheduler: &mut Scheduler<E>) -> Option<Time> {
        if self.is_seeking() {
            return Some(Time::ZERO);
        }
        Recording::next_time(self, world, scheduler)
    }
}

type Input<E> = (Entity, E);

impl<E: Event> Recording<E, Input<E>> {
    /// The next event or rewind. The inputs on the way are sent as messages.
    #[inline]
    pub(crate) fn next_for_game(
        &mut self,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
        limit: Time,
    ) -> Result<Option<Step<E, Input<E>>>, Error> {
        loop {
            match Recording::step_until(self, world, scheduler, limit)? {
                Some(Step::Input((target, event))) => _ = scheduler.send(world, target, event),
                step => return Ok(step),
            }
        }
    }
}
