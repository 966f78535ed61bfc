//! One error type for `?`.

use std::panic::{RefUnwindSafe, UnwindSafe};

use hecs_desk::prelude::*;
use hecs_desk::queueing::{Model, Source, Until};
use hecs_desk::{realtime, replay, save};

use crate::rig::Game;

fn converted<T, X>(result: Result<T, X>) -> Error
where
    X: std::error::Error + Into<Error> + 'static,
{
    let cause = result.err().expect("the call is refused");
    let message = cause.to_string();
    let error: Error = cause.into();
    assert_eq!((error.to_string(), error.clone()), (message, error.clone()));
    error
}

#[test]
fn every_error_converts_and_keeps_its_message_and_its_cause() {
    let mut sim = Sim::<Game>::new();
    let rate = converted(FrameRate::fixed(0));
    assert!(matches!(rate, Error::BadArgument { .. }));
    let interval = converted(Sampling::fixed(-1.0));
    assert!(matches!(interval, Error::BadArgument { .. }) && interval != rate);
    let corner = contact::DVec2::ZERO;
    let space = converted(Space::new(sim.world_mut(), corner, corner, 1));
    assert!(space.downcast_ref::<contact::ContactError>().is_some());
    let model = Model::new().source(Source::new("street", 1.0).to("nowhere"));
    let route = converted(model.run(Until::time(1.0)));
    assert!(route.downcast_ref::<queueing::Error>().is_some());
    let file = converted(
        sim.schema()
            .load("no such file")
            .map_err(replay::Error::from),
    );
    assert!(matches!(file.downcast_ref(), Some(save::Error::Io { .. })));

    let sender = sim.sender(1);
    sim.stop();
    let refused = converted(sender.send(Entity::DANGLING, Game::Tick));
    assert_eq!(
        refused.downcast_ref(),
        Some(&realtime::SendError::Stopped(()))
    );
}

#[test]
fn a_kernel_error_that_went_through_a_layer_is_itself_again() {
    let gone = Error::from(hecs_desk::hecs::NoSuchEntity);
    assert_eq!(Error::from(contact::ContactError::from(gone.clone())), gone);
    assert_eq!(Error::from(queueing::Error::from(gone.clone())), gone);
    assert_eq!(
        Error::from(replay::Error::from(save::Error::from(gone.clone()))),
        gone
    );
}

#[test]
fn a_call_that_needs_a_layer_or_a_recording_names_the_line_to_add() {
    fn message<T>(result: Result<T, impl Into<Error>>) -> String {
        fn crosses_threads_and_panics(
            error: impl Send + Sync + UnwindSafe + RefUnwindSafe + ToString,
        ) -> String {
            error.to_string()
        }
        result
            .err()
            .map(Into::into)
            .map(crosses_threads_and_panics)
            .unwrap_or_default()
    }
    let mut sim = Sim::<Game>::new();
    assert!(message(sim.contact()).contains("sim.add(contact::layer("));
    assert!(message(Model::new().spawn_in(&mut sim)).contains("sim.add(queueing::layer("));
    assert!(message(sim.seek(Time::ZERO)).contains("sim.record()"));
    sim.add(queueing::layer(Game::Served));
    assert!(message(sim.queues()).contains("spawn_in"));
}
