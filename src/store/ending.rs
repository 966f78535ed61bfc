//! How deals end: by their event, by a cancel, with their entity, or with their store.

use hecs::Entity;

use super::Missed;
use super::books::{carry_out, leave, line_of, reduce_claim, reserve, set_state, store_of, unbook};
use super::deals::{Asked, Claim, Deals, Remains, State};
use super::line::{LineId, Turn};
use super::request::least_capacity;
use crate::{Event, Sim, Span};

/// Ends the request that `which` picks. If its event `has_fired` and it was served, the deal is done.
pub(super) fn end<E: Event>(
    sim: &mut Sim<E>,
    asker: Entity,
    has_fired: bool,
    which: impl Fn(&Asked, &E) -> bool,
) -> Option<Asked> {
    let requests = &mut Deals::<E>::of(sim.world_mut(), asker)?.requests;
    let index = requests.iter().position(|it| which(&it.0, &it.1[0]))?;
    let (mut asked, [.., lost]) = requests.remove(index);
    let is_done = has_fired && asked.state == State::Served;
    unbook(sim, asker, &mut asked);
    if is_done {
        carry_out(
            sim,
            asker,
            (asked.turn, asked.scope),
            &asked.wants,
            Some(&lost),
        );
    }
    (asked.wants.iter()).for_each(|want| leave(sim, asker, want.line.store));
    Some(asked)
}

/// Gives back all that an entity held which has gone.
pub(super) fn retire<E: Event>(sim: &mut Sim<E>, entity: Entity, (requests, claims): Remains) {
    for mut asked in requests {
        unbook(sim, entity, &mut asked);
        (asked.wants.iter()).for_each(|want| leave(sim, entity, want.line.store));
    }
    for claim in claims {
        reserve(sim, claim.line, -i64::from(claim.count));
        leave(sim, entity, claim.line.store);
    }
}

enum Deal {
    Request(Asked),
    Claim(Claim),
}

/// The deals that these entities have on the store and that have not failed, in order of turn.
fn deals_on<E: Event>(
    sim: &mut Sim<E>,
    store: Entity,
    parties: impl IntoIterator<Item = Entity>,
) -> Vec<(Turn, Entity, Deal)> {
    let mut found = Vec::new();
    for party in parties {
        let Some(deals) = Deals::<E>::of(sim.world_mut(), party) else {
            continue;
        };
        let here = deals
            .live()
            .filter(|it| it.wants.iter().any(|want| want.line.store == store));
        found.extend(here.map(|it| (it.turn, party, Deal::Request(it.clone()))));
        let here = deals.claims.iter().filter(|it| it.0.line.store == store);
        found.extend(here.map(|(it, _)| (it.turn, party, Deal::Claim(*it))));
    }
    found.sort_by_key(|it| it.0);
    found
}

/// Ends every deal on a store that has gone.
pub(super) fn close<E: Event>(
    sim: &mut Sim<E>,
    store: Entity,
    parties: impl IntoIterator<Item = Entity>,
) {
    let mut deals = deals_on(sim, store, parties);
    deals.sort_by_key(|it| matches!(it.2, Deal::Claim(_)));
    for (turn, party, deal) in deals {
        match deal {
            Deal::Request(_) => set_state(sim, party, turn, State::Missed(Missed::Gone, store)),
            Deal::Claim(claim) => _ = lose_claim(sim, party, claim),
        }
    }
}

/// After the game has changed a store: takes back, from the last in turn, what is no longer there, and
/// ends the requests that could never fit.
pub(super) fn mend<E: Event>(sim: &mut Sim<E>, entity: Entity) -> Option<()> {
    let store = store_of(sim.world_mut(), entity)?;
    let (capacity, parties) = (store.capacity, Vec::from_iter(store.parties()));
    let is_short = |sim: &mut Sim<E>, line: LineId| {
        line.store == entity && line_of(sim.world_mut(), line).is_some_and(|it| it.1 < 0)
    };
    let mut deals = deals_on(sim, entity, parties);
    // A request can wait again, so it gives way before any claim does.
    deals.sort_by_key(|it| matches!(it.2, Deal::Request(_)));
    for (turn, party, deal) in deals.into_iter().rev() {
        match deal {
            Deal::Request(asked) => {
                let here = asked.wants.iter().filter(|it| it.line.store == entity);
                let parts = here.clone().map(|it| (it.line.side, it.is_claim, it.count));
                if least_capacity(parts) > capacity.into() {
                    set_state(sim, party, turn, State::Missed(Missed::Gone, entity));
                } else if asked.state == State::Served && { here }
                    .any(|it| it.needed > 0 && is_short(sim, it.line))
                {
                    set_state(sim, party, turn, State::Waiting);
                }
            }
            Deal::Claim(claim) if is_short(sim, claim.line) => _ = lose_claim(sim, party, claim),
            Deal::Claim(_) => {}
        }
    }
    Some(())
}

fn lose_claim<E: Event>(sim: &mut Sim<E>, holder: Entity, claim: Claim) -> Option<()> {
    let line = claim.line;
    let lost = reduce_claim(sim, holder, line, u32::MAX, |owner| owner == claim.owner)?;
    let mut timers = sim
        .on(holder)
        .ok()?
        .sent_by(Some(line.store))
        .on_own_clock();
    timers.send_after(Span::ZERO, lost);
    let relies_on_it = |asked: &&Asked| {
        let mut wants = asked.wants.iter();
        asked.scope.has(claim.owner) && wants.any(|it| it.line == line && it.covered > 0)
    };
    let relying = Deals::<E>::of(sim.world_mut(), holder)?
        .live()
        .filter(relies_on_it);
    for turn in relying.map(|it| it.turn).collect::<Vec<_>>() {
        set_state(
            sim,
            holder,
            turn,
            State::Missed(Missed::ClaimLost, line.store),
        );
    }
    Some(())
}
