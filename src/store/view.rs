//! Reading who waits for what, and who holds it.

use hashbrown::{HashMap, HashSet};
use hecs::Entity;

use super::Store;
use super::deals::{Deals, State};
use super::line::{LineId, Side, Turn};
use crate::{Event, Sim, Ticket};

/// One part of a request, or a claim, as [`Sim::deals`] shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deal {
    /// Who has asked.
    pub entity: Entity,
    /// At which store.
    pub store: Entity,
    /// The good's name, which is empty in a store of one good.
    pub good: String,
    /// How many.
    pub count: u32,
    /// Whether it is for room, and not for goods.
    pub is_room: bool,
    /// How far it has come.
    pub state: DealState,
    /// That of the request's pending event. A claim has none, and a script may wait with none.
    pub ticket: Option<Ticket>,
}

/// How far a [`Deal`] has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DealState {
    /// It stands in line.
    Waiting,
    /// It keeps its place while it is suspended or frozen.
    Held,
    /// Its event is about to fire.
    Served,
    /// It is a claim that was granted.
    Claimed,
}

impl<E: Event> Sim<E> {
    /// What the entity waits for and holds, and if it is a [store](crate::store), all that others do there.
    /// They are in order of turn.
    pub fn deals(&self, entity: Entity) -> Vec<Deal> {
        let store = self.world.get::<&Store>(entity);
        let parties = store.iter().flat_map(|it| it.parties()).chain([entity]);
        let (parties, mut found) = (HashSet::<_>::from_iter(parties), Vec::<(Turn, Deal)>::new());
        for party in parties {
            let Ok(deals) = self.world.get::<&Deals<E>>(party) else {
                continue;
            };
            let mut add =
                |turn: Turn, line: LineId, count: u32, state: DealState, ticket: Option<Ticket>| {
                    let LineId { side, store, good } = line;
                    let held = self
                        .world
                        .get::<&Store>(store)
                        .ok()
                        .filter(|_| party == entity || store == entity)?;
                    let (good, is_room) = (held.goods.get(good)?.0.to_string(), side == Side::Room);
                    found.push((
                        turn,
                        Deal {
                            entity: party,
                            store,
                            good,
                            count,
                            is_room,
                            state,
                            ticket,
                        },
                    ));
                    Some(())
                };
            for (claim, _) in &deals.claims {
                add(
                    claim.turn,
                    claim.line,
                    claim.count,
                    DealState::Claimed,
                    None,
                );
            }
            for asked in deals.asked() {
                let state = match asked.state {
                    State::Waiting => DealState::Waiting,
                    State::Held => DealState::Held,
                    State::Served => DealState::Served,
                    State::Missed(..) => continue,
                };
                (asked.wants.iter()).for_each(|it| {
                    _ = add(asked.turn, it.line, it.count, state, Some(asked.ticket))
                });
            }
        }
        found.sort_by_key(|it| it.0);
        let own = self.parked_at(entity).filter(|&store| store != entity);
        let own = own.into_iter().flat_map(|store| self.parked_deals(store));
        (found.into_iter().map(|it| it.1))
            .chain(self.parked_deals(entity))
            .chain(own.filter(|deal| deal.entity == entity))
            .collect()
    }

    fn parked_deals(&self, store: Entity) -> Vec<Deal> {
        let Ok(held) = self.world.get::<&Store>(store) else {
            return Vec::new();
        };
        let deals = held.books.parked.iter().map(|parked| Deal {
            entity: parked.other,
            store,
            good: held.goods[usize::from(parked.good)].0.to_string(),
            count: parked.count.into(),
            is_room: parked.side == Side::Room,
            state: DealState::Waiting,
            ticket: None,
        });
        deals.collect()
    }

    /// The shortest circle in which the entity waits, starting with itself: each lacks what the next has
    /// claimed. Empty if there is none. To prevent one, ask for all the claims in one request.
    pub fn circle(&self, entity: Entity) -> Vec<Entity> {
        let (mut reached, mut waiter_of, mut seen) = (vec![entity], HashMap::new(), HashSet::new());
        let mut index = 0;
        while let Some(&waiter) = reached.get(index) {
            index += 1;
            for holder in self.holders_against(waiter, |line| waiter == entity || seen.insert(line))
            {
                if holder == entity {
                    let way = std::iter::successors(Some(waiter), |it| waiter_of.get(it).copied());
                    return way.collect::<Vec<_>>().into_iter().rev().collect();
                } else if waiter_of.try_insert(holder, waiter).is_ok() {
                    reached.push(holder);
                }
            }
        }
        Vec::new()
    }

    /// The others who have claimed what it lacks, in those lines that are `wanted`.
    fn holders_against(
        &self,
        waiter: Entity,
        mut wanted: impl FnMut(LineId) -> bool,
    ) -> Vec<Entity> {
        let (deals, mut holders) = (self.world.get::<&Deals<E>>(waiter), Vec::new());
        let waiting = deals
            .iter()
            .flat_map(|it| it.asked())
            .filter(|it| it.state == State::Waiting);
        for want in waiting.flat_map(|it| &it.wants) {
            if let Ok(store) = self.world.get::<&Store>(want.line.store)
                && want.line.good < store.goods.len()
                && store.spare(want.line.good, want.line.side) < want.needed.into()
                && wanted(want.line)
            {
                holders.extend(store.parties().filter_map(|party| {
                    let deals = self
                        .world
                        .get::<&Deals<E>>(party)
                        .ok()
                        .filter(|_| party != waiter)?;
                    Some((
                        deals
                            .claims
                            .iter()
                            .find(|it| it.0.line.shares_with(want.line))?
                            .0
                            .turn,
                        party,
                    ))
                }));
            }
        }
        holders.sort_unstable();
        holders.into_iter().map(|it| it.1).collect()
    }
}
