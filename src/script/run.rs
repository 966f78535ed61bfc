//! Running scripts from one wait to the next.

use hecs::Entity;
use smallvec::SmallVec;

use super::__support::{Code, Context, Next};
use super::arm::{CleanUps, Key, end_frames, tell_of_end};
use super::calls::{check_listed, push, take_interruptions};
use super::combine::MOST;
use super::event::resume;
use super::frames::{Running, Waiting, Want};
use super::waits::Ask;
use super::{Failure, ScriptEvent};
use crate::scheduled::Lag;
use crate::store::{self, Missed, Parked, Store, Tried};
use crate::{Error, Event, Nests, Scheduled, Sim, Span};

/// A frame whose code is out of the world, to be run.
pub(super) struct Lent<E> {
    id: u16,
    is_called: bool,
    code: Code<E>,
}

impl<E: Event> Running<E> {
    /// The last frame, if it is this one.
    #[inline]
    pub(super) fn lend(&mut self, id: u16) -> Option<Lent<E>> {
        let frame = self.frames.last_mut().filter(|it| it.id == id)?;
        let (is_called, code) = (frame.is_called, frame.code.take()?);
        frame.waiting = Waiting::Wants;
        Some(Lent {
            id,
            is_called,
            code,
        })
    }

    #[inline]
    fn take_back(&mut self, code: Code<E>, waiting: Waiting) {
        if let Some(frame) = self.frames.last_mut() {
            (frame.code, frame.waiting) = (Some(code), waiting);
        }
    }
}

/// The stores at which someone who is parked can be served.
type Changed = SmallVec<[Entity; 4]>;

/// Runs the script, and then every script that can be served because of it.
#[inline]
pub(super) fn run<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    cx: &mut Context<E>,
    lent: Lent<E>,
) -> Result<(), Error> {
    let mut changed = Changed::new();
    run_entity(sim, cx, lent, &mut changed).and(match changed.is_empty() {
        true => Ok(()),
        false => hand_over(sim, cx, &mut changed),
    })
}

fn hand_over<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    cx: &mut Context<E>,
    changed: &mut Changed,
) -> Result<(), Error> {
    let (first, mut result) = (cx.entity, Ok(()));
    let lag = sim
        .world
        .query_one_mut::<&Scheduled<E>>(first)
        .map_or(Lag::NONE, |it| it.lag().clone());
    while let Some(store) = changed.pop() {
        let found = sim.world.query_one_mut::<&mut Store>(store).ok();
        let Some((parked, has_more)) = found.and_then(Store::serve_parked) else {
            continue;
        };
        let ran = match wake(sim, parked.other, &lag) {
            Some(lent) => {
                changed.extend(has_more.then_some(store));
                cx.entity = parked.other;
                cx.hear(Ok(()));
                let ran = run_entity(sim, cx, lent, changed);
                if sim.is_watched() {
                    sim.show_visits(&[parked.other]);
                }
                ran
            }
            None => take_back(sim, store, parked),
        };
        if ran.is_err() {
            result = result.and(ran);
        }
    }
    sim.scheduler.act_as(first);
    result
}

/// Lends a script that is parked, unless it is held, lives in another time, or the instant has stalled.
#[inline]
fn wake<E: Event>(sim: &mut Sim<E>, entity: Entity, lag: &Lag) -> Option<Lent<E>> {
    let found = sim
        .world
        .query_one_mut::<(&Scheduled<E>, &mut Running<E>)>(entity);
    let (scheduled, running) = found.ok()?;
    let frame = running.frames.last()?;
    let can_run =
        scheduled.lag() == lag && scheduled.rate() > 0.0 && sim.scheduler.may_skip_event();
    let id = (can_run && matches!(frame.waiting, Waiting::Parked(_))).then_some(frame.id)?;
    sim.scheduler.act_as(entity);
    running.lend(id)
}

#[cold]
fn take_back<E: Event>(sim: &mut Sim<E>, store: Entity, parked: Parked) -> Result<(), Error> {
    sim.world
        .query_one_mut::<&mut Store>(store)?
        .take_back(parked);
    sim.unpark(store)
}

#[inline(never)]
fn run_entity<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    cx: &mut Context<E>,
    mut lent: Lent<E>,
    changed: &mut Changed,
) -> Result<(), Error> {
    let entity = cx.entity;
    (sim.in_script, sim.is_script_disturbed) = (Some(entity), false);
    let mut result = Ok(());
    loop {
        (cx.is_called, cx.next, cx.place) = (lent.is_called, Next::Misfit, 0);
        cx.fuel = sim.scheduler.instant_limit().saturating_add(2);
        lent.code.0.resume(sim, cx);
        if (sim.is_script_disturbed || sim.scheduler.mailbox().has_mail())
            && !is_lent(sim, entity, &mut result)
        {
            report_error(sim, cx, &lent.code);
            cx.wants.clear();
            cx.callees.clear();
            break;
        }
        let waiting = match cx.next {
            Next::Sleep(span) => {
                if let Ok((timers, running)) = sim.on_query::<&mut Running<E>>(entity) {
                    (timers.on_own_clock()).send_after(span, resume::<E>(lent.id, 0, Ok(())));
                    running.take_back(lent.code, Waiting::Timer);
                    break;
                }
                Key::new(entity, lent.id).post(sim, span, Ok(()));
                Some(Waiting::Timer)
            }
            Next::Ask => match try_or_park(sim, cx, changed) {
                Tried::Done(_) => continue,
                Tried::Parked(parked) => Some(Waiting::Parked(parked)),
                Tried::NeedsRequest => None,
            },
            _ => None,
        };
        if let Some(waiting) = waiting {
            Running::of(&mut sim.world, entity).map(|it| it.take_back(lent.code, waiting));
            break;
        }
        match go_on(sim, cx, lent, &mut result) {
            Some(next) => lent = next,
            None => break,
        }
    }
    sim.in_script = None;
    match sim.is_script_disturbed {
        true => result.and(take_interruptions(sim)),
        false => result,
    }
}

/// Whether the frame that was lent is still there, whatever its code has done.
fn is_lent<E: Event>(sim: &mut Sim<E>, entity: Entity, result: &mut Result<(), Error>) -> bool {
    keep(result, sim.inform_layers());
    let running = Running::<E>::of(&mut sim.world, entity);
    running.is_some_and(|it| it.frames.last().is_some_and(|it| it.code.is_none()))
}

fn keep(first: &mut Result<(), Error>, next: Result<(), Error>) {
    *first = std::mem::replace(first, Ok(())).and(next);
}

#[inline]
fn try_or_park<E: Event>(sim: &mut Sim<E>, cx: &mut Context<E>, changed: &mut Changed) -> Tried {
    let Some(Ask(store, side, amount)) = cx.ask.as_ref().filter(|_| sim.scheduler.may_skip_event())
    else {
        return Tried::NeedsRequest;
    };
    let Some(held) = store::open(sim, *store).ok() else {
        return Tried::NeedsRequest;
    };
    match held.try_or_park(cx.entity, *side, amount) {
        Tried::Done(can_serve) => {
            if can_serve && changed.last() != Some(store) {
                changed.push(*store);
            }
            cx.hear(Ok(()));
            Tried::Done(can_serve)
        }
        Tried::Parked(parked) => Tried::Parked(Parked {
            other: *store,
            ..parked
        }),
        Tried::NeedsRequest => Tried::NeedsRequest,
    }
}

/// Does any other thing that a script has asked for. Returns the frame that is to run next.
#[inline(never)]
fn go_on<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    cx: &mut Context<E>,
    lent: Lent<E>,
    result: &mut Result<(), Error>,
) -> Option<Lent<E>> {
    let entity = cx.entity;
    let key = Key::new(entity, lent.id);
    if let (Next::Ask, Some(ask)) = (cx.next, cx.ask.take()) {
        cx.wants
            .push((0, Want::Request(Some(Box::new(ask.into_request())))));
    }
    let mut clean_ups = Vec::new();
    match cx.next {
        Next::Ask | Next::Wait | Next::Sleep(_) => match wait(sim, cx, key) {
            Ok(callee) => {
                let running = Running::of(&mut sim.world, entity)?;
                let index = running.index_of(key.id)?;
                running.frames[index].code = Some(lent.code);
                let callee = Key::new(entity, callee?);
                if sim.scheduler.may_skip_event() {
                    return running.lend(callee.id);
                }
                callee.post(sim, Span::ZERO, Ok(()));
                return None;
            }
            Err(error) => cx.error = Some(error.into()),
        },
        Next::Returned if lent.is_called => {
            let running = Running::<E>::of(&mut sim.world, entity)?;
            let caller = running.frames.iter().nth_back(1)?;
            let call = caller.wants().iter().find(|it| matches!(it.1, Want::Call));
            (cx.heard.path, cx.heard.outcome) = (call.map_or(0, |it| it.0), Ok(()));
            let caller = Key::new(entity, caller.id);
            clean_ups = caller.close(sim);
            let next = Running::of(&mut sim.world, entity)?.lend(caller.id);
            keep(result, clean_up(sim, entity, clean_ups));
            return next.filter(|_| is_lent(sim, entity, result));
        }
        Next::Returned => {}
        Next::Stalled | Next::Misfit => keep(result, fault(sim, cx, &lent.code)),
    }
    // The whole run ends, as a fault in a script is nothing that its caller could handle.
    report_error(sim, cx, &lent.code);
    let running = Running::<E>::of(&mut sim.world, entity)?;
    let run = running.run_of(running.index_of(key.id)?);
    let (is_last, ended) = (run.start == 0, Vec::from_iter(running.frames.drain(run)));
    clean_ups.extend(end_frames(sim, entity, ended));
    match is_last {
        true => tell_of_end(sim, entity),
        false => super::layer::resume_last_run(sim, entity),
    }
    keep(result, clean_up(sim, entity, clean_ups));
    None
}

/// Makes the waits of a frame that is lent. Returns the id of the script that it calls, if any.
fn wait<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    cx: &mut Context<E>,
    key: Key,
) -> Result<Option<u16>, Error> {
    let (mut wants, callee) = (std::mem::take(&mut cx.wants), cx.callees.pop());
    let is_too_deep = wants.iter().any(|it| it.0 == u32::MAX);
    if cx.callees.drain(..).len() > 0 {
        return Err(Error::bad_argument(
            "only one wait of a `first` can be a script; start the others on entities of their own, and wait for `end_of` those",
        ));
    } else if wants.is_empty() || wants.len() > MOST as usize || is_too_deep {
        return Err(Error::bad_argument(format!(
            "a script can wait for 1 to {MOST} things at once, in `first`s that nest 3 deep"
        )));
    }
    callee.iter().try_for_each(|code| check_listed(sim, code))?;
    let mut each = wants.iter_mut().zip(0..);
    let armed = each.try_for_each(|((_, want), wait)| key.at(wait).arm(sim, want));
    if let Some(frame) = Running::frame(&mut sim.world, key.entity, key.id) {
        frame.more().wants = wants;
    }
    armed?;
    callee
        .map(|code| push(sim, key.entity, code, true))
        .transpose()
}

/// For a script that has stalled, or cannot go on.
fn fault<E: Event>(sim: &Sim<E>, cx: &mut Context<E>, code: &Code<E>) -> Result<(), Error> {
    let Next::Stalled = cx.next else {
        cx.error = Some(
            "the wait that was saved does not fit this place; mend that with `upgrade_script`"
                .into(),
        );
        return Ok(());
    };
    let kind = format!(
        "the script `{}`, which has a loop that never waits and was stopped,",
        code.0.outline().name
    );
    Err(Error::Stalled {
        time: sim.now(),
        entity: cx.entity,
        kind,
    })
}

fn report_error<E: Nests<ScriptEvent>>(sim: &mut Sim<E>, cx: &mut Context<E>, code: &Code<E>) {
    let (Some(error), outline) = (cx.error.take(), code.0.outline()) else {
        return;
    };
    let missed =
        (error.downcast_ref::<Missed>()).or_else(|| error.downcast_ref::<Error>()?.downcast_ref());
    let failure = Failure {
        script: outline.name.into(),
        place: outline.places[cx.place].name.into(),
        message: error.to_string(),
        missed: missed.copied(),
    };
    sim.tell(cx.entity, ScriptEvent::Failed(Box::new(failure)));
}

pub(super) fn clean_up<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    entity: Entity,
    clean_ups: CleanUps<E>,
) -> Result<(), Error> {
    let mut result = Ok(());
    for mut code in clean_ups {
        let (mut cx, outer) = (Context::new(entity), sim.in_script.replace(entity));
        cx.fuel = sim.scheduler.instant_limit().saturating_add(2);
        sim.scheduler.sim_state().has_more_to_do = true;
        code.0.resume(sim, &mut cx);
        sim.in_script = outer;
        match cx.next {
            Next::Returned => {}
            Next::Stalled | Next::Misfit => keep(&mut result, fault(sim, &mut cx, &code)),
            _ => cx.error = Some("a clean-up cannot wait; use calls such as `request_now`".into()),
        }
        report_error(sim, &mut cx, &code);
    }
    result
}
