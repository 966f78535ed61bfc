use std::any::Any;
use std::cmp::Ordering;
use std::sync::{Arc, atomic::Ordering::Relaxed};
use std::{collections::VecDeque, fmt, ops::Range};

use hecs::Entity;

use super::visits::Visits;
use crate::scheduler::Handled;
use crate::sim::{OwnHooks, Seen};
use crate::{Error, Event, Fired, Layer, Scheduler, Sim, Ticket, Time};

/// The latest world events, each of which can be traced to the event that scheduled it.
///
/// It leaves out system events, drops what a rollback undoes, and starts afresh when another game is
/// loaded. See the [module](super) for an example.
#[derive(Clone)]
pub struct Trace<E: Event> {
    /// Numbers rise, and so do the `effects`.
    entries: VecDeque<Entry<E::Kind>>,
    /// The events of the newest entries, if they are kept.
    events: Option<VecDeque<E>>,
    visits: Visits,
    capacity: usize,
    /// The lowest order number whose cause would be in the trace, if an event is its cause.
    known_from: u64,
    /// The first order number that the newest event can have taken.
    newest_from: u64,
    /// Later events were dropped, so the effects of the last one are known already.
    rolled_back: bool,
    /// Tells whether the newest event's handler has ended, and where.
    handled: Option<Arc<Handled>>,
}

/// One event in a [`Trace`]. `K` is the event's [kind](Event::Kind).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<K> {
    /// Its place among the run's world events, from 1.
    pub number: u64,
    /// When it fired.
    pub time: Time,
    /// Whom it was for.
    pub entity: Entity,
    /// What it was.
    pub kind: K,
    /// Who sent it.
    pub source: Option<Entity>,
    /// The ticket it had.
    pub ticket: Ticket,
    /// The order numbers of what it scheduled. Empty until the next event is recorded.
    effects: Range<u64>,
    /// The positions of its visits.
    visits: Range<u64>,
    /// The run's fingerprint with this event, which tells a rewind from a load of another game.
    fingerprint: u64,
}

impl<K> Entry<K> {
    fn is_followed_by(&self, number: u64, time: Time) -> bool {
        self.number.wrapping_add(1) == number && self.time <= time
    }

    fn may_have(&self, effects: &Range<u64>) -> bool {
        (1..=self.effects.start).contains(&effects.start)
    }
}

/// What scheduled an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause<'a, K> {
    /// This event's handler did, or this was the previous firing of a periodic event.
    Event(&'a Entry<K>),
    /// No world event did: it came from the setup, an input or a system event.
    Outside,
    /// The trace does not reach that far.
    Unknown,
}

impl<E: Event> Trace<E> {
    /// A trace that keeps the last `capacity` events. It allocates as it fills.
    pub fn new(capacity: usize) -> Self {
        Self {
            entries: VecDeque::new(),
            events: None,
            visits: Visits::default(),
            capacity,
            known_from: u64::MAX,
            newest_from: u64::MAX,
            rolled_back: false,
            handled: None,
        }
    }

    /// Sets whether it keeps a clone of each [`event`](Self::event) from now on, and not only its kind.
    /// Returns whether it did so before.
    pub fn keep_events(&mut self, keep: bool) -> bool {
        let kept = self.events.is_some();
        if keep != kept {
            self.events = keep.then(VecDeque::new);
        }
        kept
    }

    /// An entry's event with its data, if that was [kept](Self::keep_events).
    pub fn event(&self, entry: &Entry<E::Kind>) -> Option<&E> {
        let age = self.entries.back()?.number.checked_sub(entry.number)?;
        let mut newest_first = self.events.as_ref()?.iter().rev();
        newest_first.nth(age.try_into().ok()?)
    }

    /// Adds the event that the scheduler has just returned, unless it is a system event.
    ///
    /// After a rollback it replaces what was recorded from that point on. After events that it was not
    /// shown, it starts afresh.
    fn record(&mut self, fired: &Fired<E>, scheduler: &Scheduler<E>) {
        if fired.event.is_system() || self.capacity == 0 {
            return;
        }
        let number = scheduler.world_events();
        let (effects, next) = (scheduler.last_effects(), scheduler.next_order());
        match self.entries.back_mut() {
            Some(last)
                if !self.rolled_back
                    && last.is_followed_by(number, fired.time)
                    && last.may_have(&effects) =>
            {
                last.effects = effects;
            }
            _ => self.bridge(number, fired.time, next),
        }
        if self.entries.len() == self.capacity {
            let dropped = self.entries.pop_front().map_or(next, |old| old.effects.end);
            self.known_from = self.known_from.max(dropped);
        }
        self.entries.push_back(Entry {
            number,
            time: fired.time,
            entity: fired.entity,
            kind: fired.event.kind(),
            source: fired.source,
            ticket: fired.ticket,
            effects: next..next,
            visits: self.visits.end()..self.visits.end(),
            fingerprint: scheduler.fingerprint(),
        });
        if let Some(events) = &mut self.events {
            if events.len() == self.capacity {
                events.pop_front();
            }
            events.push_back(fired.event.clone());
        }
        let (first, handled) = scheduler.open_effects();
        self.newest_from = first;
        if !(self.handled.as_ref()).is_some_and(|known| Arc::ptr_eq(known, handled)) {
            self.handled = Some(handled.clone());
        }
    }

    fn record_visits(&mut self, members: &[Entity]) {
        if let Some(newest) = self.entries.back_mut() {
            self.visits.add(members, self.capacity);
            newest.visits.end = self.visits.end();
        }
    }

    /// Makes ready for an event that does not simply follow the newest. `next` is the next order number.
    #[cold]
    fn bridge(&mut self, number: u64, time: Time, next: u64) {
        self.drop_from(number);
        let rolled_back = std::mem::take(&mut self.rolled_back);
        match self.entries.back() {
            // Its handler did not run again, so what is known of it stands.
            Some(last) if last.is_followed_by(number, time) && rolled_back => {}
            // The scheduler was restored since, and has forgotten what that event did.
            Some(last) if last.is_followed_by(number, time) => self.known_from = next,
            _ => {
                self.clear();
                self.known_from = if number == 1 { 0 } else { next };
            }
        }
    }

    fn drop_from(&mut self, number: u64) {
        while let Some(last) = self.entries.back().filter(|last| last.number >= number) {
            self.visits.drop_from(last.visits.start);
            self.entries.pop_back();
            self.events.as_mut().and_then(VecDeque::pop_back);
            (self.rolled_back, self.newest_from) = (true, u64::MAX);
        }
    }

    /// Forgets everything.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.events.iter_mut().for_each(VecDeque::clear);
        self.visits.drop_from(0);
        self.known_from = u64::MAX;
    }

    /// How many events it holds.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The events, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Entry<E::Kind>> + ExactSizeIterator {
        self.entries.iter()
    }

    /// The members of a [cohort](crate::cohort) that an event visited, or the scripts that it served, in order. The trace
    /// keeps as many of the latest visits as it can keep events.
    pub fn visits(
        &self,
        entry: &Entry<E::Kind>,
    ) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator {
        self.visits.of(&entry.visits).copied()
    }

    /// Whether it still has all the [`visits`](Self::visits) made from this event on.
    pub fn has_visits_from(&self, entry: &Entry<E::Kind>) -> bool {
        entry.visits.start >= self.visits.first
    }

    /// The event that fired with this ticket. It searches back from the newest.
    pub fn find(&self, ticket: Ticket) -> Option<&Entry<E::Kind>> {
        self.entries.iter().rfind(|entry| entry.ticket == ticket)
    }

    /// What scheduled the event with this ticket, which may have fired or be pending still.
    pub fn cause(&self, ticket: Ticket) -> Cause<'_, E::Kind> {
        let order = ticket.order();
        if ticket.is_system() {
            return Cause::Unknown;
        }
        if order >= self.newest_from
            && let Some((newest, handled)) = self.entries.back().zip(self.handled.as_ref())
        {
            return match handled.number.load(Relaxed).cmp(&newest.number) {
                // Its handler is still running.
                Ordering::Less => Cause::Event(newest),
                Ordering::Equal if order < handled.end.load(Relaxed) => Cause::Event(newest),
                Ordering::Equal => Cause::Outside,
                Ordering::Greater => Cause::Unknown,
            };
        }
        let index = self
            .entries
            .partition_point(|entry| entry.effects.end <= order);
        match self.entries.get(index) {
            Some(entry) if entry.effects.contains(&order) => Cause::Event(entry),
            Some(_) if order >= self.known_from => Cause::Outside,
            _ => Cause::Unknown,
        }
    }

    /// The event with this ticket if it has fired, then its cause, then that one's, and so on.
    pub fn chain(&self, ticket: Ticket) -> impl Iterator<Item = &Entry<E::Kind>> {
        let cause = |ticket| match self.cause(ticket) {
            Cause::Event(entry) => Some(entry),
            Cause::Outside | Cause::Unknown => None,
        };
        let first = self.find(ticket).or_else(|| cause(ticket));
        // A cause is always earlier, unless two games were mixed without `clear`.
        std::iter::successors(first, move |entry| {
            cause(entry.ticket).filter(|cause| cause.number < entry.number)
        })
    }
}

impl<E: Event> Layer<E> for Trace<E> {
    fn added(sim: &mut Sim<E>) {
        let record = |trace: &mut dyn Any, seen: Seen<'_, E>, scheduler: &Scheduler<E>| match (
            trace.downcast_mut::<Self>(),
            seen,
        ) {
            (Some(trace), Seen::Event(fired)) => trace.record(fired, scheduler),
            (Some(trace), Seen::Visit(entity)) => trace.record_visits(&[entity]),
            (None, _) => {}
        };
        sim.set_own_hooks::<Self>(OwnHooks {
            records: Some(record),
            ..OwnHooks::NONE
        });
    }

    fn watch(&mut self, sim: &mut Sim<E>, fired: &Fired<E>) {
        self.record(fired, sim.scheduler());
    }

    fn watch_visits(&mut self, _: &mut Sim<E>, members: &[Entity]) {
        self.record_visits(members);
    }

    fn rewound(sim: &mut Sim<E>) -> Result<(), Error> {
        let (events, fingerprint) = (
            sim.scheduler().world_events(),
            sim.scheduler().fingerprint(),
        );
        if let Some(trace) = sim.layer_mut::<Self>() {
            trace.drop_from(events.saturating_add(1));
            if (trace.entries.back()).is_none_or(|last| last.fingerprint != fingerprint) {
                trace.clear();
            }
        }
        Ok(())
    }
}

impl<E: Event> fmt::Debug for Trace<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace")
            .field("len", &self.len())
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}

impl<K: fmt::Debug> fmt::Display for Entry<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {} for {:?}", self.kind, self.time, self.entity)
    }
}
