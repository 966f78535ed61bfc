//! The visits of one beat.

use std::hint::black_box;

use hecs::{Entity, Query, World};

use super::roster::{Roster, elapsed_on_own_clock};
use super::visit::{Effect, Visit, writes};
use super::wheel::ROWS;
use crate::scheduler::FetchMembers;
use crate::{Event, Span, Time};

/// The slots of at least so many members are listed before they are visited. That keeps the
/// mispredicted branches of reading bits out of the loop of visits.
const BATCH: usize = 256;

/// What comes of the visits.
pub(super) struct Beat<E> {
    pub(super) count: usize,
    pub(super) effects: Vec<Effect<E>>,
    /// Only kept if a monitor or a layer is watching.
    pub(super) visited: Option<Vec<Entity>>,
}

impl<E: Event> Beat<E> {
    /// `each` returns `None` if the member could not be visited.
    pub(super) fn run<Q: Query>(
        &mut self,
        roster: &mut Roster<E>,
        world: &World,
        now: Time,
        fetchers: &[FetchMembers],
        mut each: impl FnMut(&mut Visit<'_, E>, Q::Item<'_>) -> Option<Span>,
    ) {
        let (mut slots, mut entities) = (Vec::new(), Vec::new());
        let parts = roster.wheel.parts();
        for part in 0..parts {
            roster.wheel.take_part(part, &mut slots);
            if slots.len() < BATCH && part + 1 < parts {
                continue;
            }
            let entity_in = |&slot: &u32| roster.members[slot as usize].entity;
            let reads_ahead = parts > 1 && !fetchers.is_empty() && are_sparser_than(2, &slots);
            if reads_ahead {
                entities.clear();
                entities.extend(slots.iter().map(entity_in));
                fetchers.iter().for_each(|fetch| fetch(world, &entities));
            }
            let mut view = world.view::<Q>();
            if parts > 1 && !reads_ahead && are_sparser_than(8, &slots) {
                // The processor cannot foresee these addresses. In a loop this short, its misses in the
                // cache overlap, and the visits then find the members and hecs's records of them there.
                black_box(
                    slots
                        .iter()
                        .filter(|&it| view.contains(entity_in(it)))
                        .count(),
                );
            }
            let passed_over = visit_batch(roster, &slots, now, |entity, elapsed| {
                let item = view.get_mut(entity)?;
                let mut visit = Visit {
                    entity,
                    now,
                    elapsed,
                    world,
                    effects: &mut self.effects,
                    writes: writes::<Q>,
                };
                each(&mut visit, item)
            });
            if !passed_over.is_empty() {
                slots.retain(|slot| passed_over.binary_search(slot).is_err());
                (passed_over.into_iter()).for_each(|slot| roster.passed_over(slot, world));
            }
            self.count += slots.len();
            if let Some(visited) = &mut self.visited {
                visited.extend(
                    slots
                        .iter()
                        .map(|&slot| roster.members[slot as usize].entity),
                );
            }
            slots.clear();
        }
    }
}

/// Whether a batch holds fewer than one in `n` of the slots in its range.
fn are_sparser_than(n: usize, slots: &[u32]) -> bool {
    matches!(slots, [first, .., last] if (last - first) as usize > n * slots.len())
}

/// Visits members that were taken from the wheel, and puts them back. Returns, in order, the slots of
/// those that could not be visited.
#[inline(never)]
fn visit_batch<E>(
    roster: &mut Roster<E>,
    slots: &[u32],
    now: Time,
    mut visit: impl FnMut(Entity, Span) -> Option<Span>,
) -> Vec<u32> {
    let beats = roster.beats;
    // Unless the cohort has a rate, `now` is the wheel's base, and a shorter span falls in its rows.
    let near = match beats.clock {
        None => (beats.length * ROWS).min(Time::from_ticks(u64::MAX - 1) - now),
        Some(_) => Span::ZERO,
    };
    let mut unusual = Vec::new();
    let (mut rows, members) = (roster.wheel.rows(), &mut roster.members[..]);
    for &slot in slots {
        let member = &mut members[slot as usize];
        let (elapsed, near) = match member.last {
            Time::NEVER => (elapsed_on_own_clock(&roster.rated, slot, now), Span::ZERO),
            last => (
                Span::from_ticks(now.ticks().saturating_sub(last.ticks())),
                near,
            ),
        };
        match visit(member.entity, elapsed) {
            Some(within) if within < near => {
                member.last = now;
                member.deadline = Time::from_ticks(now.ticks() + within.ticks());
                rows.insert(slot, beats.count(within).max(1));
            }
            within => unusual.push((slot, within)),
        }
    }
    drop(rows);
    let mut passed_over = Vec::new();
    for (slot, within) in unusual {
        match within {
            Some(within) => roster.visited(slot, within, now),
            None => passed_over.push(slot),
        }
    }
    passed_over
}
