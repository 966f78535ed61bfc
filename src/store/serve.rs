//! Whose turn it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hecs::{Entity, World};

use super::Stores;
use super::books::{line_of, set_state, store_of, tell};
use super::deals::{Asked, Deals, State, Want, needs};
use super::line::{FRONT, LineId, Side, Turn};
use crate::scheduler::Change;
use crate::{Event, Scheduled, Sim};

/// What is left to do once the layers have heard of every change. Serving sooner would favour whoever
/// happens to be thawed first.
#[derive(Default)]
pub(super) struct Work {
    lines: Vec<LineId>,
    /// Requests that wait again, and whose timers may say that they are served.
    to_tell: Vec<(Entity, Turn)>,
    /// The next request of each line that is being served.
    heads: BinaryHeap<Reverse<(Turn, Entity, LineId)>>,
}

fn work<E: Event>(sim: &mut Sim<E>) -> Option<&mut Work> {
    Some(&mut sim.layer_mut::<Stores<E>>()?.work)
}

/// Has the line served, if anyone waits for it. More room counts for the putters of every good.
pub(super) fn look_again<E: Event>(sim: &mut Sim<E>, id: LineId) {
    let mut goods = match id.side {
        Side::Goods => id.good..id.good.saturating_add(1),
        Side::Room => 0..usize::MAX,
    };
    while let Some(store) = store_of(sim.world_mut(), id.store)
        && let lines = store
            .requests()
            .lines
            .iter_mut()
            .enumerate()
            .take(goods.end)
            .skip(goods.start)
        && let Some((good, lines)) = { lines }.find(|it| it.1[id.side as usize].has_refused)
    {
        (lines[id.side as usize].has_refused, goods.start) = (false, good + 1);
        let Some(work) = work(sim) else { return };
        work.lines.push(LineId { good, ..id });
        if work.lines.len() == 1 {
            sim.scheduler.sim_state().note(Change::Settled);
        }
    }
}

/// For a request that has come back to its lines.
pub(super) fn tell_later<E: Event>(sim: &mut Sim<E>, asker: Entity, asked: &Asked) {
    if let Some(work) = work(sim) {
        work.to_tell.push((asker, asked.turn));
    }
    for (want, _) in needs(&asked.wants) {
        if let Some((line, _)) = line_of(sim.world_mut(), want.line) {
            line.has_refused = true;
        }
        look_again(sim, want.line);
    }
}

/// Serves the lines that have changed, all together in order of turn.
pub(super) fn serve<E: Event>(sim: &mut Sim<E>) -> Option<()> {
    let mut heads = std::mem::take(&mut work(sim)?.heads);
    while let Some(id) = work(sim)?.lines.pop() {
        heads.extend(head(sim.world_mut(), id, FRONT));
    }
    while let Some(Reverse((turn, asker, id))) = heads.pop() {
        if serve_one(sim, asker, turn) != Some(id) {
            heads.extend(head(sim.world_mut(), id, turn));
        }
    }
    work(sim)?.heads = heads;
    while let Some((asker, turn)) = work(sim)?.to_tell.pop() {
        tell(sim, asker, turn);
    }
    Some(())
}

/// The next in line, unless the store cannot fill it.
fn head(world: &mut World, id: LineId, turn: Turn) -> Option<Reverse<(Turn, Entity, LineId)>> {
    let (line, spare) = line_of(world, id)?;
    let place = line.after(turn)?;
    let fits = i64::from(place.count) <= spare;
    line.has_refused |= !fits;
    fits.then_some(Reverse((place.turn, place.asker, id)))
}

/// Returns the line that refuses it, if any.
fn serve_one<E: Event>(sim: &mut Sim<E>, asker: Entity, turn: Turn) -> Option<LineId> {
    let found = (sim.world_mut()).query_one_mut::<(&mut Deals<E>, Option<&Scheduled<E>>)>(asker);
    let (deals, scheduled) = found.ok()?;
    let (asked, _) = deals
        .request(turn)
        .filter(|it| it.0.state == State::Waiting)?;
    // Nothing tells of a `Scheduled` that is taken out of the world.
    let new = match scheduled
        .and_then(|it| it.event(asked.ticket))
        .map(|_| asked.wants.clone())
    {
        None => State::Held,
        Some(wants) => match admit::<E>(sim.world_mut(), turn, &wants) {
            Ok(()) => State::Served,
            Err(line) => return Some(line),
        },
    };
    set_state(sim, asker, turn, new);
    None
}

/// Lets the request go, past any who may be passed, or gives a line that refuses it.
pub(super) fn admit<E: Event>(world: &mut World, turn: Turn, wants: &[Want]) -> Result<(), LineId> {
    let mut passes = false;
    // A look at the head of each line spares most requests a walk along any.
    for most in [1, usize::MAX]
        .into_iter()
        .skip(usize::from(wants.len() == 1))
    {
        for (want, count) in needs(wants) {
            let (line, spare) = line_of(world, want.line).ok_or(want.line)?;
            let admitted = line.admits(turn, count, spare, most);
            line.has_refused |= admitted.is_none();
            passes |= admitted.ok_or(want.line)?;
        }
    }
    for (want, count) in needs(wants).filter(|_| passes) {
        let (line, spare) = line_of(world, want.line).ok_or(want.line)?;
        if line.admits(turn, count, spare, usize::MAX) == Some(true) {
            pass::<E>(world, want.line, turn);
        }
    }
    Ok(())
}

/// Marks all who are ahead of this turn as passed.
fn pass<E: Event>(world: &mut World, id: LineId, turn: Turn) {
    let mut last = FRONT;
    while let Some((line, _)) = line_of(world, id)
        && let Some(place) = line
            .after(last)
            .filter(|it| it.turn < turn)
            .and_then(|it| line.get_mut(it.turn))
    {
        place.was_passed = true;
        let (asker, theirs) = (place.asker, place.turn);
        let request = Deals::<E>::of(world, asker).and_then(|it| it.request(theirs));
        for want in request.into_iter().flat_map(|it| &mut it.0.wants) {
            want.was_passed |= want.line == id;
        }
        last = theirs;
    }
}
