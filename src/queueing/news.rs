//! Hands a network's notices to a `Sim` as news, one at a time.
//!
//! The game may answer a notice with any call, and a client that is leaving must live until its
//! `Left` has been heard. So each notice is followed by an [`Errand`], news that only the layer
//! hears, which goes on with the next. All of it is saved with the rest of the news.

use hecs::Entity;

use super::engine::Engine;
use crate::Has;
use crate::queueing::event::Errand;
use crate::queueing::{Error, Notice, QueueEvent};

/// Deals with one event or errand, and tells the first notice that is waiting.
pub(super) fn act<E: Has<QueueEvent>>(
    engine: &mut Engine<'_, E>,
    entity: Entity,
    event: QueueEvent,
    news: fn(Notice) -> E,
) -> Result<(), Error> {
    match event.errand() {
        Some(Errand::Dismiss(slot)) => {
            // First, so that the client's despawn is put ahead of it.
            engine.run_errand(event.network, Errand::TellNext);
            engine.dismiss_if_heard(slot);
        }
        Some(_) => tell_next(engine, news),
        None => {
            engine.fire(entity, event);
            engine.sweep();
            engine.settle();
            tell_next(engine, news);
        }
    }
    engine.state.fault.take().map_or(Ok(()), Err)
}

fn tell_next<E: Has<QueueEvent>>(engine: &mut Engine<'_, E>, news: fn(Notice) -> E) {
    let network = engine.state.entity;
    engine.state.delivery_pending = false;
    while let Some((notice, leaving)) = engine.next_notice() {
        let alive = notice.client().is_none_or(|it| engine.world.contains(it));
        let errand = match leaving {
            Some(slot) => Some(Errand::Dismiss(slot)),
            None if !alive => continue,
            None => (!engine.state.notices.is_empty()).then_some(Errand::TellNext),
        };
        if let Some(errand) = errand {
            engine.state.delivery_pending = true;
            engine.run_errand(network, errand);
        }
        if alive {
            let entity = notice.client().or(notice.place()).unwrap_or(network);
            engine.scheduler.tell_first(entity, news(notice));
        }
        return;
    }
}
