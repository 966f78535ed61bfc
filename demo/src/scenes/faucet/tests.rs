use hecs_desk::{Event, Time};

use super::model::{
    Droplet, FRAME, FRAME_START, Fate, Faucet, FaucetEvent, FaucetEventKind as Kind, Missile,
};
use crate::scenes::trial::Trial;

#[test]
fn it_drips_until_a_message_closes_it_and_then_nothing_is_pending() {
    let mut trial = Trial::<Faucet>::new();
    let log = trial.until(Time::from_secs(11));
    let of_kind = |kind| log.iter().filter(move |it| it.event.kind() == kind);
    let beat = (1..=33).map(|n| Time::from_millis(300 * n));
    assert!(of_kind(Kind::Drip).map(|fired| fired.time).eq(beat));
    let off = of_kind(Kind::TurnOff).next().unwrap();
    assert_eq!(off.time, Time::from_secs(10));
    assert!(off.source.is_some_and(|timer| timer != off.entity));

    assert!(trial.all::<Droplet>().is_empty());
    assert_eq!(trial.next_time(), None);
}

#[test]
fn it_can_be_opened_again() {
    let mut trial = Trial::<Faucet>::new();
    trial.run_to(20);
    trial.sim.input(trial.model.tap, FaucetEvent::TurnOn);
    trial.run_to(23);
    assert_eq!(trial.figure("drips"), 33.0 + 10.0);
}

#[test]
fn inside_one_frame_one_missile_is_stopped_in_time_and_the_other_is_not() {
    let mut trial = Trial::<Faucet>::new();
    let fates = |trial: &Trial<Faucet>| [0, 1].map(|it| trial.all::<Missile>()[it].fate);
    trial.until(FRAME_START);
    assert_eq!(fates(&trial), [Fate::Flying; 2]);
    trial.until(FRAME_START + FRAME);
    assert_eq!(fates(&trial), [Fate::SwitchedOff, Fate::Exploded]);
    assert!(trial.fired_by(60, Kind::Hit).is_empty());
}
