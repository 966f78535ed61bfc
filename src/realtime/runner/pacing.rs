//! The runner's answers to a step, in real time and without it.

use std::time::Duration;

use hecs::{Entity, World};

use super::{Runner, Stage};
use crate::sim::{Pacing, Role};
use crate::{Error, Event, Fired, Scheduler, Sim, Time};

impl<E: Event> Pacing<E> for Runner<E> {
    fn plan(&mut self, sim: &mut Sim<E>, limit: Time) -> Result<Option<Time>, Error> {
        self.hold(sim.now(), sim.control.holds_clock());
        self.status.undelivered = sim.control.undelivered;
        if self.is_paced {
            return self.plan_round(sim, limit);
        }
        if self.inbox.has_rung() {
            if self.collected_at != Some(sim.now()) && sim.control.has_room() {
                self.inbox.renew();
            }
            self.collected_at = Some(sim.now());
            self.inbox.collect();
            self.deliver_inputs(sim);
        }
        if !self.wall_timers.is_empty() {
            let now = self.wall.now();
            self.deliver_wall_timers(now, sim);
        }
        Ok(Some(match self.inbox.is_closed() {
            true => sim.now(),
            false => Time::NEVER,
        }))
    }

    fn saw(&mut self, fired: &Fired<E>, scheduler: &Scheduler<E>) -> bool {
        if self.is_paced && fired.event.is_system() && self.is_frame(fired) {
            self.start_frame(fired.time);
            return false;
        }
        (self.changed, self.is_retrying) = (true, false);
        if let Some(monitor) = &mut self.monitor {
            if let Some(entity) = scheduler.soon_due() {
                monitor.expect(entity);
            }
            monitor.sample(fired, || self.wall.now());
        }
        !self.is_paced || self.round.deadline.count() && matches!(self.stage, Stage::CatchingUp)
    }

    fn ran_dry(&mut self, sim: &mut Sim<E>, is_at_limit: bool) -> bool {
        if self.is_paced {
            return !is_at_limit && self.end_stage(sim);
        }
        self.collected_at = None;
        if let Some(monitor) = &mut self.monitor {
            // A game with frames of its own steps until there is nothing, once in each.
            monitor.end_frame(self.wall.now());
        }
        sim.control.is_stopped |= self.inbox.is_closed() && !is_at_limit;
        // The instant is over, so there is room for the inputs that were held back.
        self.is_retrying = !self.is_retrying && !is_at_limit && self.inbox.has_rung();
        self.is_retrying
    }

    fn role(&self) -> Role {
        if !self.is_paced && (self.inbox.has_queues() || !self.wall_timers.is_empty()) {
            Role::Polls
        } else if self.is_paced || self.monitor.is_some() {
            Role::Watches
        } else {
            Role::None
        }
    }

    fn has_input(&self) -> bool {
        self.inbox.has_rung() || self.inbox.is_closed() || !self.wall_timers.is_empty()
    }

    fn watches_visits(&self) -> bool {
        self.monitor.is_some()
    }

    fn saw_visits(&mut self, members: &[Entity], now: Time) {
        if let Some(monitor) = &mut self.monitor {
            monitor.visit_members(members, now);
        }
    }

    fn read_clock(&mut self, sim: &mut Sim<E>) {
        if self.makes_up() {
            let wall = self.wall.now();
            self.make_up(sim, wall);
        }
        self.hold(sim.now(), sim.control.holds_clock());
    }

    #[cfg(feature = "save")]
    fn take_world_inputs(&mut self) -> Vec<crate::sim::Input<E>> {
        self.inbox.take_if(|event| !event.is_system())
    }

    fn follow_jump(&mut self, now: Time) {
        (self.pace.target, self.round.from, self.changed) = (now, now, true);
        if let Some(shedder) = &mut self.shedder {
            shedder.unsent = true;
        }
    }

    fn follow_arrival(&mut self, now: Time) {
        let wall = self.pace_reading();
        self.pace.take_owed(wall, now);
        self.changed = true;
    }

    fn follow_rewind(&mut self, now: Time) {
        self.follow_jump(now);
        self.forget_lost_time();
        if let Some(monitor) = &mut self.monitor {
            monitor.forget_visits();
        }
    }

    fn drop_old_handles(&mut self, world: &World) {
        self.wall_timers.drop_gone(world);
        self.inbox.disown_gone(world);
        if let Some(frames) = &mut self.frames {
            frames.screen.look_in(world);
        }
        if let Some(shedder) = &mut self.shedder {
            shedder.target.look_in(world);
        }
    }
}

impl<E: Event> Runner<E> {
    pub(super) fn deliver_inputs(&mut self, sim: &mut Sim<E>) {
        for input in self.inbox.drain() {
            sim.deliver_or_keep(input);
        }
        self.status.undelivered = sim.control.undelivered;
    }

    pub(super) fn deliver_wall_timers(&mut self, now: Duration, sim: &mut Sim<E>) {
        while let Some(input) = self.wall_timers.take_due(now, sim.world()) {
            sim.deliver_or_keep(input.into());
        }
        self.status.undelivered = sim.control.undelivered;
    }
}
