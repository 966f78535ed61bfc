//! An entity's pending events beyond those that fit inline.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::OnceLock;

use super::slot::{Detail, Position, Slot, Tag, Timer};
use crate::{Event, Ticket, Time};

/// Up to this many events, a search by kind looks at them all.
const FEW: usize = 12;

/// Slots in the order of their tickets. A removed event leaves a hole, so that the rest need not move.
#[derive(Clone)]
struct Lane<E> {
    slots: VecDeque<Slot<Option<E>>>,
    len: usize,
}

impl<E> Lane<E> {
    const fn new() -> Self {
        Self {
            slots: VecDeque::new(),
            len: 0,
        }
    }

    #[inline]
    fn push(&mut self, slot: Slot<E>) {
        let order = slot.tag.ticket().order();
        let before = |other: &Slot<Option<E>>| other.tag.ticket().order() < order;
        let mut stored = slot.holding(None);
        stored.event = Some(slot.event);
        self.len += 1;
        if self.slots.back().is_none_or(before) {
            self.slots.push_back(stored);
        } else {
            self.slots
                .insert(self.slots.partition_point(before), stored);
        }
    }

    #[inline]
    fn find(&self, ticket: Ticket) -> Option<usize> {
        let order = |slot: &Slot<Option<E>>| slot.tag.ticket().order();
        // Right when the events are taken in turn, or were scheduled in one go.
        let guess = ticket.order().checked_sub(order(self.slots.front()?))? as usize;
        let index = match self.slots.get(guess) {
            Some(slot) if slot.tag.ticket() == ticket => guess,
            _ => self
                .slots
                .binary_search_by_key(&ticket.order(), order)
                .ok()?,
        };
        self.slots[index].event.is_some().then_some(index)
    }

    #[inline]
    fn remove(&mut self, ticket: Ticket) -> Option<Slot<E>> {
        let index = self.find(ticket)?;
        let hole = &mut self.slots[index];
        let event = hole.event.take()?;
        let slot = hole.holding(event);
        self.len -= 1;
        while self.slots.front().is_some_and(|slot| slot.event.is_none()) {
            self.slots.pop_front();
        }
        if self.slots.len() > 8 * self.len {
            self.slots.retain(|slot| slot.event.is_some());
        }
        Some(slot)
    }
}

type ByKind<K> = HashMap<K, BTreeSet<Position>>;

#[derive(Clone)]
pub(super) struct Overflow<E: Event> {
    /// World events, then system events: each has its own rising order numbers.
    lanes: [Lane<E>; 2],
    details: HashMap<Ticket, Detail>,
    /// Built by the first search by kind among many, so that plain messages never pay for it.
    by_kind: OnceLock<ByKind<E::Kind>>,
}

impl<E: Event> Default for Overflow<E> {
    fn default() -> Self {
        Self {
            lanes: [Lane::new(), Lane::new()],
            details: HashMap::new(),
            by_kind: OnceLock::new(),
        }
    }
}

impl<E: Event> Overflow<E> {
    pub(super) fn len(&self) -> usize {
        self.lanes[0].len + self.lanes[1].len
    }

    #[inline]
    pub(super) fn insert(&mut self, slot: Slot<E>, detail: Option<Detail>) {
        let ticket = slot.tag.ticket();
        if let Some(by_kind) = self.by_kind.get_mut() {
            let position = slot.holding(&slot.event).unpack(|| detail).position();
            by_kind
                .entry(slot.event.kind())
                .or_default()
                .insert(position);
        }
        if let Some(detail) = detail {
            self.details.insert(ticket, detail);
        }
        self.lanes[usize::from(ticket.is_system())].push(slot);
    }

    #[inline]
    pub(super) fn remove(&mut self, ticket: Ticket) -> Option<Timer<E>> {
        let slot = self.lanes[usize::from(ticket.is_system())].remove(ticket)?;
        let timer = slot.unpack(|| self.details.remove(&ticket));
        if let Some(by_kind) = self.by_kind.get_mut() {
            let kind = timer.event.kind();
            if let Some(positions) = by_kind.get_mut(&kind) {
                positions.remove(&timer.as_ref().position());
                if positions.is_empty() {
                    by_kind.remove(&kind);
                }
            }
        }
        Some(timer)
    }

    /// Removes the events of this kind, and returns their number.
    pub(super) fn remove_kind(&mut self, kind: E::Kind) -> usize {
        let before = self.len();
        while let Some(Timer { ticket, .. }) = self.first(kind)
            && self.remove(ticket).is_some()
        {}
        before - self.len()
    }

    #[inline]
    pub(super) fn get(&self, ticket: Ticket) -> Option<Timer<&E>> {
        let lane = &self.lanes[usize::from(ticket.is_system())];
        self.view(&lane.slots[lane.find(ticket)?])
    }

    /// The tag of this event, if it is due at `time`.
    #[inline]
    pub(super) fn tag_mut(&mut self, ticket: Ticket, time: Time) -> Option<&mut Tag> {
        let lane = &mut self.lanes[usize::from(ticket.is_system())];
        let index = lane.find(ticket)?;
        let slot = &mut lane.slots[index];
        (slot.due == time).then_some(&mut slot.tag)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Timer<&E>> {
        self.lanes
            .iter()
            .flat_map(|lane| &lane.slots)
            .filter_map(|slot| self.view(slot))
    }

    pub(super) fn into_timers(mut self) -> impl Iterator<Item = Timer<E>> {
        let slots = self.lanes.into_iter().flat_map(|lane| lane.slots);
        slots.filter_map(move |mut slot| {
            let event = slot.event.take()?;
            Some(
                slot.holding(event)
                    .unpack(|| self.details.remove(&slot.tag.ticket())),
            )
        })
    }

    pub(super) fn update(
        &mut self,
        chosen: impl Fn(&Timer<&E>) -> bool,
        mut change: impl FnMut(&mut Timer<E>),
    ) {
        self.by_kind.take();
        for stored in self.lanes.iter_mut().flat_map(|lane| &mut lane.slots) {
            let ticket = stored.tag.ticket();
            let Some(event) = stored.event.take() else {
                continue;
            };
            let mut timer = stored
                .holding(event)
                .unpack(|| self.details.get(&ticket).copied());
            if chosen(&timer.as_ref()) {
                change(&mut timer);
                let (slot, detail) = Slot::pack(timer);
                *stored = slot.holding(None);
                stored.event = Some(slot.event);
                self.details.extend(detail.map(|detail| (ticket, detail)));
            } else {
                stored.event = Some(timer.event);
            }
        }
    }

    pub(super) fn clear_stamps(&mut self) {
        self.lanes
            .iter_mut()
            .flat_map(|lane| &mut lane.slots)
            .for_each(|slot| slot.tag.clear_stamp());
    }

    /// The event of this kind that fires first.
    pub(super) fn first(&self, kind: E::Kind) -> Option<Timer<&E>> {
        if self.len() <= FEW {
            return self
                .iter()
                .filter(|timer| timer.event.kind() == kind)
                .min_by_key(Timer::position);
        }
        let by_kind = self.by_kind.get_or_init(|| {
            let mut by_kind = ByKind::new();
            for timer in self.iter() {
                by_kind
                    .entry(timer.event.kind())
                    .or_default()
                    .insert(timer.position());
            }
            by_kind
        });
        let (.., rank) = by_kind.get(&kind)?.first()?;
        self.get(rank.ticket())
    }

    #[inline]
    fn view<'a>(&self, slot: &'a Slot<Option<E>>) -> Option<Timer<&'a E>> {
        let detail = || self.details.get(&slot.tag.ticket()).copied();
        Some(slot.holding(slot.event.as_ref()?).unpack(detail))
    }
}
