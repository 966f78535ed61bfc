use hecs_desk::Time;

use super::model::{Droplet, FRAME, FRAME_START, Fate, Faucet, FaucetEvent, Missile};
use crate::scenes::trial::Trial;

#[test]
fn it_drips_until_a_message_closes_it_and_then_nothing_is_pending() {
    let mut trial = Trial::<Faucet>::new();
    let log = trial.until(Time::from_secs(11));
    let drips = log
        .iter()
        .filter(|fired| matches!(fired.event, FaucetEvent::Drip));
    assert!(
        drips
            .map(|fired| fired.time)
            .eq((1..=33).map(|n| Time::from_millis(300 * n)))
    );
    let off = log
        .iter()
        .find(|fired| matches!(fired.event, FaucetEvent::TurnOff))
        .unwrap();
    assert_eq!(off.time, Time::from_secs(10));
    assert!(off.source.is_some_and(|timer| timer != off.entity));

    assert!(trial.all::<Droplet>().is_empty());
    assert_eq!(trial.next_time(), None);
}

#[test]
fn it_can_be_opened_again() {
    let mut trial = Trial::<Faucet>::new();
    trial.until(Time::from_secs(20));
    trial.sim.input(trial.model.tap, FaucetEvent::TurnOn);
    trial.until(Time::from_secs(23));
    assert_eq!(trial.report()["drips"], 33 + 10);
}

#[test]
fn inside_one_frame_one_missile_is_stopped_in_time_and_the_other_is_not() {
    let mut trial = Trial::<Faucet>::new();
    let fates = |trial: &Trial<Faucet>| {
        trial
            .all::<Missile>()
            .iter()
            .map(|m| m.fate)
            .collect::<Vec<_>>()
    };
    trial.until(FRAME_START);
    assert_eq!(fates(&trial), [Fate::Flying; 2]);
    trial.until(FRAME_START + FRAME);
    assert_eq!(fates(&trial), [Fate::SwitchedOff, Fate::Exploded]);
    let later = trial.until(Time::from_secs(60));
    assert!(
        !later
            .iter()
            .any(|fired| matches!(fired.event, FaucetEvent::Hit))
    );
}
