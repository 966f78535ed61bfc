//! Scheduling for an entity whose group is [behind](crate::scheduled::Lag), and changing its groups.

use hecs::Entity;

use super::{Change, Timers};
use crate::scheduled::{Counts, Lag, OwnClock, OwnTime, Progress, Shift, Stage, Timer};
use crate::{Event, Span, Time};

impl<E: Event> Timers<'_, E> {
    /// The depth at which an event that is scheduled now counts.
    #[inline]
    pub(super) fn depth_for(&self, own_clock: bool, event: &E, is_delayed: bool) -> u16 {
        match self.scheduled.lag().is_empty() {
            true => 0,
            false => self.depth_in_group(own_clock, event, is_delayed),
        }
    }

    /// Messages among a group's members wait with it, and those from outside do not. A member that
    /// answers one from outside with no delay is heard at once.
    #[inline(never)]
    fn depth_in_group(&self, own_clock: bool, event: &E, is_delayed: bool) -> u16 {
        let lag = self.scheduled.lag();
        if own_clock {
            return lag.depth();
        } else if !self.ledger.sim_state.may_wait_with_group(event) {
            return 0;
        }
        let in_hand = self.ledger.mailbox.group_times();
        let handled = self.ledger.run.source.map(|_| self.ledger.sim_state.ticket);
        let sender = self.ledger.mailbox.sender().clone();
        let sender = sender.filter(|(ticket, _)| is_delayed && handled == Some(*ticket));
        let senders = sender
            .iter()
            .flat_map(|(_, lag)| lag.stages())
            .map(|it| it.leader);
        let leaders = in_hand.iter().map(|it| it.0).chain(senders);
        let is_inside = |stage: &&Stage| leaders.clone().any(|it| it == stage.leader);
        lag.down_to(u16::MAX).take_while(is_inside).count() as u16
    }

    /// The present of the entity's own group, or the world's if that is not behind.
    #[inline]
    pub(crate) fn present(&self) -> Time {
        self.scheduled.present(u16::MAX, self.now())
    }

    /// [`set_at`](Self::set_at) with a time in the entity's own group, unless it is due then already.
    pub(crate) fn keep_at(&mut self, time: Time, event: E) {
        let (depth, kind) = (self.scheduled.lag().depth(), event.kind());
        let pending = self.scheduled.first(kind);
        if pending.is_none_or(|timer| (timer.due, timer.depth) != (time, depth)) {
            self.start_in_group(time, self.source, event);
        }
    }

    /// [`set_at`](Self::set_at) with a time in the entity's own group. It waits with any group that is frozen later.
    pub(crate) fn set_in_group(&mut self, time: Time, event: E) {
        self.start_in_group(time, Some(self.entity), event);
    }

    fn start_in_group(&mut self, time: Time, source: Option<Entity>, event: E) {
        self.cancel(event.kind());
        let left = time - self.present();
        let timer = Timer {
            source,
            ..self.timer(left, false, event)
        };
        self.start(timer, self.scheduled.lag().depth(), left);
    }

    /// Puts the entity into other groups, or into the same ones with other stages. Its clock reads as
    /// it did, and each event keeps its ticket and the span that it has left.
    ///
    /// `in_hand` has the group times from before the change. `is_member` tells who moves with it.
    pub(crate) fn set_lag(
        &mut self,
        new: Lag,
        in_hand: &[(Entity, Time)],
        is_member: impl Fn(Entity) -> bool,
    ) {
        let (now, old) = (self.now(), self.scheduled.lag().clone());
        if old == new {
            return;
        }
        let in_hand_now = self.ledger.mailbox.group_times().clone();
        let before = |depth: u16| old.present(depth, now, in_hand);
        let after = |depth: u16| new.present(depth, now, &in_hand_now);

        let own = Shift::new(before(u16::MAX), after(u16::MAX));
        let clock = self
            .scheduled
            .own_clock()
            .map_or(OwnClock::plain(), |&it| it)
            .shifted(own);

        let find =
            |lag: &Lag, leader: Entity| lag.down_to(u16::MAX).position(|it| it.leader == leader);
        let holds_anew = |stage: &Stage| match find(&old, stage.leader) {
            Some(index) => {
                stage.progress == Progress::Frozen
                    && old.stages()[index].progress != Progress::Frozen
            }
            None => true,
        };
        self.scheduled.set_lag(clock, new.clone(), |timer| {
            let mut kept = old.down_to(timer.depth).rev();
            let kept = kept.find_map(|stage| find(&new, stage.leader));
            let mut depth = kept.map_or(0, |index| index as u16 + 1);
            let sim_state = &self.ledger.sim_state;
            let is_groups_own = match timer.source {
                _ if timer.is_suspended() || !sim_state.may_wait_with_group(timer.event) => false,
                _ if sim_state.is_a_layers(timer.event) => true,
                Some(source) => is_member(source),
                // One with no delay may be an input, such as the order to thaw.
                None => timer.span > Span::ZERO,
            };
            while is_groups_own && new.stages().get(usize::from(depth)).is_some_and(holds_anew) {
                depth += 1;
            }
            if timer.is_on_own_clock() {
                let deadline = timer.deadline().unwrap_or(OwnTime::from_world(timer.due));
                timer.counts = Counts::OnOwnClock(Some(deadline));
                depth = new.depth();
            }
            Shift::new(before(timer.depth), after(depth)).apply(&mut timer.due);
            let was_running = timer.due != Time::NEVER && old.frozen_by(timer.depth).is_none();
            let has_moved = timer.depth > 0 || depth > 0 || timer.is_on_own_clock();
            timer.depth = depth;
            if has_moved {
                self.ledger.index_timer(self.entity, &new, timer);
            }
            if timer.is_woken && was_running && new.frozen_by(depth).is_some() {
                (self.ledger.sim_state).note(Change::WakingHeld(self.entity, timer.ticket));
            }
            has_moved
        });
        self.ledger.sim_state.note(Change::Rate(self.entity));
    }
}
