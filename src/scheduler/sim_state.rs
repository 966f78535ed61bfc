//! What a `Sim` keeps in its scheduler, where `Timers` and snapshots can reach it.

use std::collections::VecDeque;

use hecs::{Entity, World};

use super::Scheduler;
use crate::scheduled::{Mailbox, Tie};
use crate::{Error, Event, Fired, Ticket};

/// An event that a step returns before the next one in the calendar.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct News<E> {
    pub(crate) entity: Entity,
    /// That of the event which gave rise to it.
    pub(crate) ticket: Ticket,
    pub(crate) event: E,
}

/// What was done through `Timers`, and the layers have yet to hear of.
pub(crate) enum Change<E: Event> {
    /// The `Sim` has a world that is new to it.
    NewWorld,
    /// `set_rate` was given this. If the entity follows another's clock, it is only one factor.
    OwnRate(Entity, f64),
    Rate(Entity),
    /// With the kinds of the timers that had nothing left to wait.
    CancelAll(Entity, Vec<E::Kind>),
    /// It has a `Scheduled` that came to it through hecs, with events or a clock.
    Adopted(Entity),
    /// An event that was woken will never fire.
    WakingLost {
        waiter: Entity,
        waker: Entity,
        kind: E::Kind,
    },
    /// This event of this entity's was woken, and is now held or no longer is.
    WakingHeld(Entity, Ticket),
    /// The entity's script was parked at a store, and must now ask as any other does.
    #[cfg_attr(not(feature = "script"), expect(dead_code))]
    Unparked(Entity),
    /// The level that had a mark with this event was removed.
    MarkLost(E),
    /// The game has changed a level of this entity's that has flows.
    Level(Entity),
    /// The changes before this one have been heard.
    Settled,
}

/// What the scheduler knows of a layer.
pub(crate) struct LayerEvents<E> {
    pub(crate) takes: fn(&E) -> bool,
    /// The layer works out its events' times from the rates, so a frozen group must not hold them too.
    pub(crate) goes_by_rates: bool,
}

pub(crate) struct SimState<E: Event> {
    /// The next step may have more to do than fire the next event. Only the step clears this.
    pub(crate) has_more_to_do: bool,
    /// The ticket of the event or news that is being handled.
    pub(super) ticket: Ticket,
    pub(crate) news: VecDeque<News<E>>,
    /// Empty in a bare scheduler.
    pub(crate) layers: Vec<LayerEvents<E>>,
    pub(crate) changes: VecDeque<Change<E>>,
    /// Is called for an entity before it is given an empty `Scheduled`.
    pub(crate) before_first_timers: fn(&mut World, Entity),
}

impl<E: Event> SimState<E> {
    pub(super) fn new() -> Self {
        Self {
            has_more_to_do: true,
            ticket: Ticket::VOID,
            news: VecDeque::new(),
            layers: Vec::new(),
            changes: VecDeque::new(),
            before_first_timers: |_, _| {},
        }
    }

    /// Drops what belongs to the game that a rewind leaves.
    pub(super) fn forget(&mut self) {
        (self.has_more_to_do, self.ticket) = (true, Ticket::VOID);
        self.news.clear();
        self.changes.clear();
    }

    pub(super) fn is_a_layers(&self, event: &E) -> bool {
        self.layers.iter().any(|layer| (layer.takes)(event))
    }

    /// Whether an event that counts on the world's clock may be held with a frozen group.
    pub(super) fn may_wait_with_group(&self, event: &E) -> bool {
        let keeps_its_time = |layer: &LayerEvents<E>| layer.goes_by_rates && (layer.takes)(event);
        !event.is_system() && !self.layers.iter().any(keeps_its_time)
    }

    #[cold]
    pub(super) fn note_lost_waking(&mut self, waiter: Entity, waker: Entity, kind: E::Kind) {
        self.note(Change::WakingLost {
            waiter,
            waker,
            kind,
        });
    }

    pub(crate) fn note(&mut self, change: Change<E>) {
        if !self.layers.is_empty() {
            self.changes.push_back(change);
            self.has_more_to_do = true;
        }
    }
}

impl<E: Event> Scheduler<E> {
    #[inline]
    pub(crate) fn sim_state(&mut self) -> &mut SimState<E> {
        &mut self.ledger.sim_state
    }

    #[inline]
    pub(crate) fn mailbox(&self) -> &Mailbox {
        &self.ledger.mailbox
    }

    /// For a component of this entity's that must tell of its dropping.
    pub(crate) fn tie(&self, entity: Entity) -> Tie {
        Tie::new(entity, &self.ledger.mailbox)
    }

    /// False while news is unheard, or the handler of a world event may have more to do.
    #[cfg(feature = "save")]
    pub(crate) fn is_between_events(&self) -> bool {
        self.news().is_empty() && self.ledger.run.source.is_none()
    }

    /// The news that has not been heard, oldest first.
    pub(crate) fn news(&self) -> &VecDeque<News<E>> {
        &self.ledger.sim_state.news
    }

    pub(crate) fn tell(&mut self, entity: Entity, event: E) {
        let news = self.make_news(entity, event);
        self.ledger.sim_state.news.push_back(news);
    }

    /// [`tell`](Self::tell), ahead of the other news.
    #[cfg(any(feature = "queueing", feature = "script"))]
    pub(crate) fn tell_first(&mut self, entity: Entity, event: E) {
        let news = self.make_news(entity, event);
        self.ledger.sim_state.news.push_front(news);
    }

    /// Moves a message from `host` to `owner`, and has the rest of its delay count on the owner's
    /// clock. It keeps its ticket, and so its place among the events of its instant.
    #[cfg(feature = "queueing")]
    pub(crate) fn move_to_clock(
        &mut self,
        world: &mut World,
        host: Entity,
        ticket: Ticket,
        owner: Entity,
    ) {
        use crate::Scheduled;
        let (now, host) = (
            self.now(),
            world.query_one_mut::<&mut Scheduled<E>>(host).ok(),
        );
        let take = |host: &mut Scheduled<E>| {
            let left = host.remaining_of(&host.timer(ticket)?, now);
            Some((host.remove(ticket)?, left))
        };
        if let Some((mut timer, left)) = host.and_then(take)
            && let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(owner)
        {
            if !timer.is_on_own_clock() {
                timer.counts = crate::scheduled::Counts::on(true);
                timer.depth = scheduled.lag().depth();
                timer.start(
                    left,
                    scheduled.present(timer.depth, now),
                    scheduled.own_clock(),
                );
            }
            (self.ledger).index_timer(owner, scheduled.lag(), &timer.as_ref());
            scheduled.insert(timer);
        }
    }

    /// Counts something that is done with no event, as it too can go round in a loop that takes no
    /// time. False once the instant's allowance is used up.
    #[cfg(feature = "script")]
    #[inline]
    pub(crate) fn may_skip_event(&mut self) -> bool {
        let run = &mut self.ledger.run;
        let may = run.instant_count < run.instant_limit;
        run.instant_count += u64::from(may);
        may
    }

    #[cfg(feature = "script")]
    #[inline]
    pub(crate) fn instant_limit(&self) -> u64 {
        self.ledger.run.instant_limit
    }

    /// Makes the entity the source of what is scheduled in the rest of this handler.
    #[cfg(feature = "script")]
    #[inline]
    pub(crate) fn act_as(&mut self, entity: Entity) {
        self.ledger.run.source = self.ledger.run.source.and(Some(entity));
    }

    fn make_news(&mut self, entity: Entity, event: E) -> News<E> {
        let (run, sim_state) = (&mut self.ledger.run, &mut self.ledger.sim_state);
        // News can go round in a loop that takes no time, just as events can.
        run.instant_count = run.instant_count.saturating_add(1);
        sim_state.has_more_to_do = true;
        News {
            entity,
            ticket: run.source.map_or(Ticket::VOID, |_| sim_state.ticket),
            event,
        }
    }

    #[inline]
    pub(crate) fn next_news(&mut self) -> Result<Option<Fired<E>>, Error> {
        let (run, sim_state) = (&mut self.ledger.run, &mut self.ledger.sim_state);
        if let Some(next) = sim_state.news.front()
            && run.instant_count > run.instant_limit
        {
            return Err(run.stall(next.entity, &next.event));
        }
        let Some(news) = sim_state.news.pop_front() else {
            return Ok(None);
        };
        sim_state.ticket = news.ticket;
        Ok(Some(Fired {
            time: run.now,
            entity: news.entity,
            source: run.source,
            ticket: news.ticket,
            event: news.event,
        }))
    }
}
