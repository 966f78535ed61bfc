//! What a `Sim` keeps in its scheduler, where `Timers` and snapshots can reach it.

use std::collections::VecDeque;

use hecs::Entity;

use super::Scheduler;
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
pub(crate) enum Change {
    /// `set_rate` was given this. If the entity follows another's clock, it is only one factor.
    OwnRate(Entity, f64),
    Rate(Entity),
    CancelAll(Entity),
}

pub(crate) struct Hosting<E> {
    /// The `Sim` may have more to do than fire the next event. Only it clears this.
    pub(crate) attention: bool,
    /// The ticket of the event or news that is being handled.
    pub(super) ticket: Ticket,
    pub(crate) news: VecDeque<News<E>>,
    /// For each layer, whether an event is its own. Empty in a bare scheduler.
    pub(crate) layers: Vec<fn(&E) -> bool>,
    pub(crate) changes: VecDeque<Change>,
}

impl<E> Hosting<E> {
    pub(super) fn new() -> Self {
        Self {
            attention: true,
            ticket: Ticket::VOID,
            news: VecDeque::new(),
            layers: Vec::new(),
            changes: VecDeque::new(),
        }
    }

    /// Drops what belongs to the game that a rewind leaves.
    pub(super) fn forget(&mut self) {
        (self.attention, self.ticket) = (true, Ticket::VOID);
        self.news.clear();
        self.changes.clear();
    }

    pub(crate) fn note(&mut self, change: Change) {
        if !self.layers.is_empty() {
            self.changes.push_back(change);
            self.attention = true;
        }
    }
}

impl<E: Event> Scheduler<E> {
    #[inline]
    pub(crate) fn hosting(&mut self) -> &mut Hosting<E> {
        &mut self.ledger.hosting
    }

    /// The news that has not been heard, oldest first.
    pub(crate) fn news(&self) -> &VecDeque<News<E>> {
        &self.ledger.hosting.news
    }

    pub(crate) fn tell(&mut self, entity: Entity, event: E) {
        let news = self.make_news(entity, event);
        self.ledger.hosting.news.push_back(news);
    }

    /// [`tell`](Self::tell), ahead of the other news.
    #[cfg(feature = "queueing")]
    pub(crate) fn tell_first(&mut self, entity: Entity, event: E) {
        let news = self.make_news(entity, event);
        self.ledger.hosting.news.push_front(news);
    }

    /// Moves a message from `host` to `owner`, and has the rest of its delay count on the owner's
    /// clock. It keeps its ticket, and so its place among the events of its instant.
    #[cfg(feature = "queueing")]
    pub(crate) fn move_to_clock(
        &mut self,
        world: &mut hecs::World,
        host: Entity,
        ticket: Ticket,
        owner: Entity,
    ) {
        use crate::{Scheduled, ticket::Rank};
        let host = world.query_one_mut::<&mut Scheduled<E>>(host).ok();
        if let Some(mut timer) = host.and_then(|host| host.remove(ticket))
            && let Ok(scheduled) = world.query_one_mut::<&mut Scheduled<E>>(owner)
        {
            if !std::mem::replace(&mut timer.own_clock, true) {
                timer.start(timer.due - self.now(), self.now(), scheduled.own_clock());
            }
            (self.ledger).index(owner, timer.due, Rank::new(ticket, &timer.event));
            scheduled.insert(timer);
        }
    }

    fn make_news(&mut self, entity: Entity, event: E) -> News<E> {
        let (run, hosting) = (&mut self.ledger.run, &mut self.ledger.hosting);
        // News can go round in a loop that takes no time, just as events can.
        run.instant_count = run.instant_count.saturating_add(1);
        hosting.attention = true;
        News {
            entity,
            ticket: run.source.map_or(Ticket::VOID, |_| hosting.ticket),
            event,
        }
    }

    #[inline]
    pub(crate) fn next_news(&mut self) -> Result<Option<Fired<E>>, Error> {
        let (run, hosting) = (&mut self.ledger.run, &mut self.ledger.hosting);
        if let Some(next) = hosting.news.front()
            && run.instant_count > run.instant_limit
        {
            return Err(run.stall(next.entity, &next.event));
        }
        let Some(news) = hosting.news.pop_front() else {
            return Ok(None);
        };
        hosting.ticket = news.ticket;
        Ok(Some(Fired {
            time: run.now,
            entity: news.entity,
            source: run.source,
            ticket: news.ticket,
            event: news.event,
        }))
    }
}
