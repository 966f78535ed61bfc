//! Hands a network's notices to a game as news, one at a time.
//!
//! The game may answer a notice with any call, and a client that is leaving must live until its
//! `Left` has been heard. So each notice is followed by an [`Action`], news that only the layer
//! hears, which goes on with the next. All of it is saved with the rest of the news.

use hecs::Entity;

use super::engine::Engine;
use super::event::Action;
use super::{Error, Notice, QueueEvent};
use crate::Has;

/// Carries out an action that is addressed to `entity`, and tells the first notice that is waiting.
pub(super) fn act<E: Has<QueueEvent>>(
    engine: &mut Engine<'_, E>,
    entity: Entity,
    action: Action,
    news: fn(Notice) -> E,
) -> Result<(), Error> {
    match action {
        Action::Timer(kind, index) => {
            engine.fire(entity, kind, index);
            engine.sweep();
            engine.settle();
            tell_next(engine, news);
        }
        Action::Dismiss { job } => {
            // First, so that the client's despawn is put ahead of it.
            engine.defer(engine.state.entity, Action::TellNext);
            engine.dismiss_if_heard(job);
        }
        Action::TellNext | Action::Despawn => tell_next(engine, news),
    }
    engine.state.fault.take().map_or(Ok(()), Err)
}

fn tell_next<E: Has<QueueEvent>>(engine: &mut Engine<'_, E>, news: fn(Notice) -> E) {
    let network = engine.state.entity;
    engine.state.delivery_pending = false;
    while let Some((notice, leaving)) = engine.next_notice() {
        let alive = (notice.client()).is_none_or(|it| engine.sim.world().contains(it));
        let then = match leaving {
            Some(job) => Some(Action::Dismiss { job }),
            None if !alive => continue,
            None => (!engine.state.notices.is_empty()).then_some(Action::TellNext),
        };
        if let Some(action) = then {
            engine.state.delivery_pending = true;
            engine.defer(network, action);
        }
        if alive {
            let entity = notice.client().or(notice.part()).unwrap_or(network);
            engine.sim.parts().1.tell_first(entity, news(notice));
        }
        return;
    }
}
