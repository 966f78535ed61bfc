//! An entity's pending events beyond the first few, in hash tables.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use foldhash::fast::FixedState;
use hecs::Entity;

use super::slot::{Detail, Slot};
use super::timer::{Position, Timer};
use crate::{Event, Ticket, Time};

/// Up to this many events, a search by kind looks at them all.
const FEW: usize = 12;

type ByTicket<T> = HashMap<Ticket, T, FixedState>;
type ByKind<K> = HashMap<K, BTreeSet<Position>>;

#[derive(Clone)]
pub(super) struct Overflow<E: Event> {
    slots: ByTicket<Slot<E>>,
    details: ByTicket<Detail>,
    /// Built by the first search by kind among many, so that plain messages never pay for it.
    by_kind: OnceLock<ByKind<E::Kind>>,
}

impl<E: Event> Default for Overflow<E> {
    fn default() -> Self {
        Self {
            slots: ByTicket::default(),
            details: ByTicket::default(),
            by_kind: OnceLock::new(),
        }
    }
}

impl<E: Event> Overflow<E> {
    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(super) fn insert(&mut self, slot: Slot<E>, detail: Option<Detail>) {
        let ticket = slot.tag.ticket();
        if let Some(by_kind) = self.by_kind.get_mut() {
            let position = slot.view(|| detail).position();
            by_kind
                .entry(slot.event.kind())
                .or_default()
                .insert(position);
        }
        if let Some(detail) = detail {
            self.details.insert(ticket, detail);
        }
        self.slots.insert(ticket, slot);
    }

    /// Removes this event if it is `due` then, or whenever it is due if that is `None`.
    #[inline]
    pub(super) fn remove(&mut self, ticket: Ticket, due: Option<Time>) -> Option<Timer<E>> {
        let slot = match self.slots.entry(ticket) {
            Entry::Occupied(found) if due.is_none_or(|due| found.get().due == due) => {
                found.remove()
            }
            _ => return None,
        };
        let timer = slot.unpack(|| self.details.remove(&ticket));
        if self.by_kind.get().is_some() || self.is_sparse() {
            self.tidy(timer.event.kind(), timer.as_ref().position());
        }
        Some(timer)
    }

    /// Iterating costs the map's capacity, so that must follow its length down.
    #[inline]
    fn is_sparse(&self) -> bool {
        self.slots.capacity() > 8 * self.len().max(FEW)
    }

    #[cold]
    fn tidy(&mut self, kind: E::Kind, removed: Position) {
        if let Some(by_kind) = self.by_kind.get_mut()
            && let Entry::Occupied(mut positions) = by_kind.entry(kind)
        {
            positions.get_mut().remove(&removed);
            if positions.get().is_empty() {
                positions.remove();
            }
        }
        if self.is_sparse() {
            self.slots.shrink_to(2 * self.len());
            self.details.shrink_to(2 * self.len());
        }
    }

    /// Removes the events of this kind, and returns their number.
    pub(super) fn remove_kind(&mut self, kind: E::Kind, lost: &mut dyn FnMut(Entity)) -> usize {
        let before = self.len();
        while let Some(Timer { ticket, .. }) = self.first(kind) {
            self.slots[&ticket].cancel(&mut &mut *lost);
            self.remove(ticket, None);
        }
        before - self.len()
    }

    #[inline]
    pub(super) fn slot(&self, ticket: Ticket) -> Option<&Slot<E>> {
        self.slots.get(&ticket)
    }

    #[inline]
    pub(super) fn slot_mut(&mut self, ticket: Ticket) -> Option<&mut Slot<E>> {
        self.slots.get_mut(&ticket)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Timer<&E>> {
        self.slots.values().map(|slot| self.view(slot))
    }

    pub(super) fn into_timers(mut self) -> impl Iterator<Item = Timer<E>> {
        self.slots
            .into_iter()
            .map(move |(ticket, slot)| slot.unpack(|| self.details.remove(&ticket)))
    }

    pub(super) fn retime(&mut self, mut change: impl FnMut(&mut Timer<&E>) -> bool) {
        self.by_kind.take();
        for (ticket, slot) in &mut self.slots {
            if let Some(detail) = slot.retime(|| self.details.get(ticket).copied(), &mut change) {
                self.details.insert(*ticket, detail);
            }
        }
    }

    /// [`retime`](Self::retime) for the events that have a detail, at no cost for the others.
    pub(super) fn retime_detailed(&mut self, mut change: impl FnMut(&mut Timer<&E>) -> bool) {
        if self.details.capacity() > 8 * self.details.len().max(FEW) {
            self.details.shrink_to(2 * self.details.len());
        }
        for (ticket, detail) in &mut self.details {
            let slot = self.slots.get_mut(ticket).expect("a detail has a slot");
            let before = slot.view(|| Some(*detail)).position();
            let Some(moved) = slot.retime(|| Some(*detail), &mut change) else {
                continue;
            };
            *detail = moved;
            if let Some(by_kind) = self.by_kind.get_mut() {
                let positions = by_kind.entry(slot.event.kind()).or_default();
                positions.remove(&before);
                positions.insert(slot.view(|| Some(moved)).position());
            }
        }
    }

    /// The event of this kind that fires first.
    pub(super) fn first(&self, kind: E::Kind) -> Option<Timer<&E>> {
        if self.len() <= FEW {
            return self
                .iter()
                .filter(|timer| timer.event.kind() == kind)
                .min_by_key(Timer::position);
        }
        let (.., rank) = self.by_kind().get(&kind)?.first()?;
        self.timer(rank.ticket())
    }

    /// The events of this kind, at no cost for the others.
    pub(super) fn of_kind(&self, kind: E::Kind) -> impl Iterator<Item = Timer<&E>> {
        let positions = self.by_kind().get(&kind).into_iter().flatten();
        positions.filter_map(|(.., rank)| self.timer(rank.ticket()))
    }

    pub(super) fn timer(&self, ticket: Ticket) -> Option<Timer<&E>> {
        Some(self.view(self.slot(ticket)?))
    }

    fn by_kind(&self) -> &ByKind<E::Kind> {
        self.by_kind.get_or_init(|| {
            let mut by_kind = ByKind::new();
            for timer in self.iter() {
                by_kind
                    .entry(timer.event.kind())
                    .or_default()
                    .insert(timer.position());
            }
            by_kind
        })
    }

    fn view<'a>(&self, slot: &'a Slot<E>) -> Timer<&'a E> {
        slot.view(|| self.details.get(&slot.tag.ticket()).copied())
    }
}
