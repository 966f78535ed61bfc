//! What a script can do besides sleep, take and put: wait for anything, call another, and end.

use hecs::Entity;

use super::__support::{Code, Context, Next};
use super::arm::{CleanUps, Key, end_frames, tell_of_end};
use super::calls::{check_listed, push};
use super::combine::MOST;
use super::frames::{Lent, Running, Want};
use super::waits::Ask;
use super::{Failure, ScriptEvent};
use crate::store::Missed;
use crate::{Error, Event, Nests, Sim, Span};

/// Whether the frame that was lent is still there, whatever its code has done.
pub(super) fn is_lent<E: Event>(
    sim: &mut Sim<E>,
    entity: Entity,
    result: &mut Result<(), Error>,
) -> bool {
    keep(result, sim.inform_layers());
    let running = Running::<E>::of(&mut sim.world, entity);
    running.is_some_and(|it| it.frames.last().is_some_and(|it| it.code.is_none()))
}

#[inline(never)]
pub(super) fn keep(first: &mut Result<(), Error>, next: Result<(), Error>) {
    *first = std::mem::replace(first, Ok(())).and(next);
}

/// Does what the script has asked for. Returns the frame that is to run next.
#[inline(never)]
pub(super) fn go_on<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    cx: &mut Context<E>,
    lent: Lent<E>,
    result: &mut Result<(), Error>,
) -> Option<Lent<E>> {
    let entity = cx.entity;
    let key = Key::new(entity, lent.id);
    if let Next::Ask(store, side) = cx.next {
        let request = Ask(store, side, cx.amount.clone()).into_request();
        cx.wants.push((0, Want::Request(Some(Box::new(request)))));
    }
    let mut clean_ups = Vec::new();
    match cx.next {
        Next::Ask(..) | Next::Wait | Next::Sleep(_) => match wait(sim, cx, key) {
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
        Next::NeedsSim | Next::Stalled | Next::Misfit => keep(result, fault(sim, cx, &lent.code)),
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

pub(super) fn report_error<E: Nests<ScriptEvent>>(
    sim: &mut Sim<E>,
    cx: &mut Context<E>,
    code: &Code<E>,
) {
    let (Some(error), outline) = (cx.error.take(), code.0.outline()) else {
        return;
    };
    let missed =
        (error.downcast_ref::<Missed>()).or_else(|| error.downcast_ref::<Error>()?.downcast_ref());
    let failure = Failure {
        script: outline.name.into(),
        place: outline
            .places
            .get(cx.place)
            .map_or("start", |it| it.name)
            .into(),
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
        let (mut cx, outer) = (
            Context::new(&sim.scheduler, entity),
            sim.in_script.replace(entity),
        );
        sim.scheduler.sim_state().has_more_to_do = true;
        code.0.resume(Some(sim), &mut cx);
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
