//! Keeping lines, reserved sums and timers in step with the deals.

use hecs::{Entity, World};

use super::Store;
use super::deals::{Asked, Claim, Deals, OUTCOMES, Scope, State, TIMED_OUT, Want, needs};
use super::line::{Line, LineId, Place, Side, Turn};
use super::serve::{look_again, tell_later};
use crate::{Event, Sim, Span};

/// A store that has taken another's place is not the one that the deals mean.
pub(super) fn store_of(world: &mut World, entity: Entity) -> Option<&mut Store> {
    let store = world.query_one_mut::<&mut Store>(entity).ok();
    store.filter(|store| store.books.tie.is_to(entity))
}

/// The line, and what is spare for it.
pub(super) fn line_of(world: &mut World, id: LineId) -> Option<(&mut Line, i64)> {
    let store = store_of(world, id.store).filter(|it| id.good < it.goods.len())?;
    let spare = store.spare(id.good, id.side);
    Some((
        &mut store.requests().lines[id.good][id.side as usize],
        spare,
    ))
}

/// Enters in the stores' books that the request goes from the state `old` to its own.
pub(super) fn book<E: Event>(sim: &mut Sim<E>, asker: Entity, asked: &Asked, old: State) {
    for (want, count) in needs(&asked.wants) {
        let Some((line, _)) = line_of(sim.world_mut(), want.line) else {
            continue;
        };
        let (turn, was_passed) = (asked.turn, want.was_passed);
        match old {
            State::Waiting => line.remove(turn),
            State::Served => line.reserved -= i64::from(want.needed),
            State::Held | State::Missed(..) => {}
        }
        match asked.state {
            State::Waiting => line.insert(Place {
                turn,
                asker,
                count,
                was_passed,
            }),
            State::Served => line.reserved += i64::from(want.needed),
            State::Held | State::Missed(..) => {}
        }
        if matches!(old, State::Waiting | State::Served) && asked.state != State::Served {
            look_again(sim, want.line);
        }
    }
}

/// Takes the request out of the books.
pub(super) fn unbook<E: Event>(sim: &mut Sim<E>, asker: Entity, asked: &mut Asked) {
    let old = std::mem::replace(&mut asked.state, State::Held);
    book(sim, asker, asked, old);
}

pub(super) fn set_state<E: Event>(sim: &mut Sim<E>, asker: Entity, turn: Turn, new: State) {
    let Some((asked, _)) = Deals::<E>::of(sim.world_mut(), asker).and_then(|it| it.request(turn))
    else {
        return;
    };
    let (old, asked) = (std::mem::replace(&mut asked.state, new), asked.clone());
    book(sim, asker, &asked, old);
    match new {
        State::Waiting => tell_later(sim, asker, &asked),
        _ => _ = tell(sim, asker, turn),
    }
}

/// Makes the request's timer say what its state does. A held one is left alone, so that it keeps its
/// place in the instant if it is served again.
pub(super) fn tell<E: Event>(sim: &mut Sim<E>, asker: Entity, turn: Turn) -> Option<()> {
    let (timers, deals) = sim.on_query::<&mut Deals<E>>(asker).ok()?;
    let (asked, events) = deals.request(turn)?;
    let (outcome, source) = match (asked.state, asked.wants.first()?.line.store) {
        (State::Held, _) => return None,
        (State::Waiting, first) => (TIMED_OUT, first),
        (State::Served, first) => (Ok(()), first),
        (State::Missed(missed, store), _) => (Err(missed), store),
    };
    let timer = timers
        .scheduled()
        .timer(asked.ticket)
        .filter(|_| outcome != asked.told)?;
    if asked.told == TIMED_OUT {
        asked.timeout = timers.scheduled().remaining_of(&timer, timers.now());
    }
    let delay = if outcome == TIMED_OUT {
        asked.timeout
    } else {
        Span::ZERO
    };
    let event = events[OUTCOMES.iter().position(|&it| it == outcome)?].clone();
    asked.ticket = (timers.sent_by(Some(source))).send_marked(Some(asked.ticket), delay, event);
    asked.told = outcome;
    Some(())
}

/// Moves the goods of a request that was admitted, or makes its claims. `lost` is for those.
pub(super) fn carry_out<E: Event>(
    sim: &mut Sim<E>,
    asker: Entity,
    (turn, scope): (Turn, Scope),
    wants: &[Want],
    lost: Option<&E>,
) {
    for &Want {
        line,
        is_claim,
        count,
        covered,
        ..
    } in wants
    {
        if let (true, Some(lost)) = (is_claim, lost) {
            let owner = scope.owner;
            add_claim(
                sim,
                asker,
                Claim {
                    turn,
                    line,
                    count,
                    owner,
                },
                lost.clone(),
            );
            continue;
        } else if covered > 0 {
            reduce_claim(sim, asker, line, covered, |owner| scope.has(owner));
        }
        let Some(store) = store_of(sim.world_mut(), line.store) else {
            continue;
        };
        let room = store.capacity - store.total();
        store.books.last_served[line.side as usize] = Some(asker);
        // Only an edited save can ask for more than there is.
        let side = match (line.side, store.goods.get_mut(line.good)) {
            (Side::Goods, Some((_, held))) => {
                *held -= count.min(*held);
                Side::Room
            }
            (Side::Room, Some((_, held))) => {
                *held += count.min(room);
                Side::Goods
            }
            (_, None) => continue,
        };
        look_again(sim, LineId { side, ..line });
    }
}

fn add_claim<E: Event>(sim: &mut Sim<E>, holder: Entity, mut claim: Claim, lost: E) {
    reserve(sim, claim.line, claim.count.into());
    if let Some(deals) = Deals::<E>::of(sim.world_mut(), holder) {
        let old = deals.claim(claim.line, |owner| owner == claim.owner);
        let old = old.map(|index| deals.claims.remove(index));
        claim.count = old.map_or(0, |old| old.0.count).saturating_add(claim.count);
        deals.claims.push((claim, lost));
    }
}

/// Takes so many off the claims whose owner is `wanted`, the last first. Returns the event for the loss
/// of the last one of which nothing is left.
pub(super) fn reduce_claim<E: Event>(
    sim: &mut Sim<E>,
    holder: Entity,
    line: LineId,
    count: u32,
    wanted: impl Fn(u16) -> bool,
) -> Option<E> {
    let (deals, mut left, mut lost) = (Deals::<E>::of(sim.world_mut(), holder)?, count, None);
    while let Some(index) = deals.claim(line, &wanted).filter(|_| left > 0) {
        let claimed = &mut deals.claims[index].0.count;
        (*claimed, left) = (claimed.saturating_sub(left), left.saturating_sub(*claimed));
        if *claimed == 0 {
            lost = Some(deals.claims.remove(index).1);
        }
    }
    reserve(sim, line, -i64::from(count - left));
    leave(sim, holder, line.store);
    lost
}

pub(super) fn reserve<E: Event>(sim: &mut Sim<E>, id: LineId, count: i64) {
    if let Some((line, _)) = line_of(sim.world_mut(), id) {
        line.reserved += count;
    }
    if count < 0 {
        look_again(sim, id);
    }
}

/// Takes the entity off the store's parties, unless it has other deals there.
pub(super) fn leave<E: Event>(sim: &mut Sim<E>, entity: Entity, store: Entity) {
    let deals = Deals::<E>::of(sim.world_mut(), entity);
    if deals.is_none_or(|deals| deals.lines().all(|line| line.store != store))
        && let Some(store) = store_of(sim.world_mut(), store)
    {
        store.requests().parties.remove(&entity);
    }
}
