//! What only a `Sim` asks of its runner.

use std::time::Duration;

use hecs::{Entity, World};

use super::Runner;
use super::round::Stage;
use crate::realtime::{Clock, Driver, WallTimers};
use crate::{Error, Event, Fired, Scheduler, Time};

impl<E: Event> Runner<E> {
    pub(crate) fn for_sim() -> Self {
        #[cfg(not(target_family = "wasm"))]
        let runner = Self::new();
        #[cfg(target_family = "wasm")]
        let runner = Self {
            has_clock: false,
            ..Self::with_clock(|| Duration::ZERO)
        };
        Self {
            needs_screen: false,
            ..runner
        }
    }

    pub(crate) fn set_clock(&mut self, clock: impl Clock) {
        self.inbox.set_waker(clock.waker());
        self.wall.replace(clock);
        self.has_clock = true;
        if !self.wall_timers.is_empty() {
            // They count on the new clock from its first reading.
            self.wall.now();
        }
    }

    pub(crate) fn on_wall(
        &mut self,
        world: &World,
        entity: Entity,
        replaying: bool,
    ) -> Result<WallTimers<'_, E>, Error> {
        self.check_clock()?;
        world.entity(entity)?;
        self.wall_timers.sweep(world);
        Ok(WallTimers {
            now: self.wall.now(),
            table: &mut self.wall_timers,
            entity,
            replaying,
        })
    }

    pub(super) fn deliver_wall_timers<D: Driver<E> + ?Sized>(
        &mut self,
        now: Duration,
        driver: &mut D,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) {
        while let Some((target, event)) = self.wall_timers.take_due(now, world) {
            self.status.undelivered += u64::from(!driver.send(world, scheduler, target, event));
        }
    }

    pub(super) fn check_clock(&self) -> Result<(), Error> {
        self.has_clock.then_some(()).ok_or(Error::NotSetUp {
            call: "sim.set_clock(..)",
        })
    }

    /// Whether [`step_at_once`](Self::step_at_once) has nothing to add to the driver's step.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.monitor.is_none()
            && !self.inbox.has_queues()
            && self.wall_timers.is_empty()
            && !self.is_stopped()
    }

    /// If all that the next step needs of the runner is [`after_routine`](Self::after_routine), the
    /// time by which its event must be due.
    #[inline]
    pub(crate) fn routine_limit(&self, paced: bool, now: Time) -> Option<Time> {
        if self.pace.is_held() {
            None
        } else if paced {
            let catching_up = matches!(self.stage, Stage::CatchingUp) && now == self.left_at;
            (catching_up && self.round.deadline.is_far()).then(|| self.pace.target.max(now))
        } else {
            let quiet =
                !self.inbox.has_rung() && !self.inbox.is_closed() && self.wall_timers.is_empty();
            quiet.then_some(Time::NEVER)
        }
    }

    /// Takes note of a routine step, and of its event if it found one.
    #[inline]
    pub(crate) fn after_routine(
        &mut self,
        paced: bool,
        fired: Option<&Fired<E>>,
        scheduler: &Scheduler<E>,
    ) {
        if paced {
            self.left_at = scheduler.now();
        }
        let Some(fired) = fired else { return };
        if let (Some(monitor), Some(entity)) = (&self.monitor, scheduler.soon_due()) {
            monitor.expect(entity);
        }
        if paced {
            self.round.deadline.skip();
            return self.note(fired);
        }
        self.ran_dry = false;
        if let Some(monitor) = &mut self.monitor {
            monitor.sample(fired, || self.wall.now());
        }
    }

    /// While it is held, no simulated time is owed for the wall time that passes.
    #[inline]
    pub(crate) fn hold(&mut self, held: bool) {
        if held != self.pace.is_held() {
            let wall = self.pace_reading();
            self.pace.hold(wall, self.left_at, held);
            self.changed = true;
        }
    }

    /// Takes the world events that senders have queued, for a snapshot to hold.
    #[cfg(feature = "save")]
    pub(crate) fn take_world_inputs(&mut self) -> Vec<(hecs::Entity, E)> {
        self.inbox.take_if(|event| !event.is_system())
    }

    #[inline]
    pub(crate) fn count_undelivered(&mut self, inputs: u64) {
        self.status.undelivered += inputs;
    }

    pub(crate) fn follow_rewind(&mut self, now: Time) {
        self.follow_jump(now);
        self.forget_lost_time();
        self.has_old_handles = true;
        if let Some(monitor) = &mut self.monitor {
            monitor.forget_visits();
        }
    }

    #[inline]
    pub(crate) fn has_old_handles(&self) -> bool {
        self.has_old_handles
    }

    /// Lets go of the entities that a rewound world lacks, since it will give their handles to others.
    pub(crate) fn drop_old_handles(&mut self, world: &World) {
        self.has_old_handles = false;
        self.wall_timers.drop_gone(world);
        self.inbox.disown_gone(world);
        if let Some(frames) = &mut self.frames {
            frames.screen.look_in(world);
        }
        if let Some(shedder) = &mut self.shedder {
            shedder.target.look_in(world);
        }
    }

    /// A step that does not wait for the wall clock, but takes input and feeds the monitor.
    #[inline]
    pub(crate) fn step_at_once<D: Driver<E>>(
        &mut self,
        driver: &mut D,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Option<Fired<E>>, D::Error> {
        match self.take_input_and_step(driver, world, scheduler) {
            // The instant is over, so there is room for the inputs that were held back.
            Ok(None) if self.inbox.has_rung() => self.take_input_and_step(driver, world, scheduler),
            result => result,
        }
    }

    fn take_input_and_step<D: Driver<E>>(
        &mut self,
        driver: &mut D,
        world: &mut World,
        scheduler: &mut Scheduler<E>,
    ) -> Result<Option<Fired<E>>, D::Error> {
        if self.inbox.has_rung() {
            if (scheduler.now() != self.left_at || self.ran_dry) && driver.has_room() {
                self.inbox.renew();
            }
            self.left_at = scheduler.now();
            self.inbox.collect();
            self.deliver_inputs(driver, world, scheduler);
        }
        if !self.wall_timers.is_empty() {
            let now = self.wall.now();
            self.deliver_wall_timers(now, driver, world, scheduler);
        }
        let closed = self.inbox.is_closed();
        let limit = if closed { scheduler.now() } else { Time::NEVER };
        let result = driver.step_until(world, scheduler, limit);
        self.ran_dry = !matches!(result, Ok(Some(_)));
        match (&result, &mut self.monitor) {
            (_, None) => {}
            (Ok(Some(fired)), Some(monitor)) => monitor.sample(fired, || self.wall.now()),
            // A game with frames of its own steps until there is nothing, once in each.
            (_, Some(monitor)) => monitor.end_frame(self.wall.now()),
        }
        if closed && matches!(result, Ok(None)) {
            self.stage = Stage::Stopped;
        }
        result
    }
}
