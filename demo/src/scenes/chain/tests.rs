use hecs_desk::hecs::Entity;
use hecs_desk::motion::Motion;
use hecs_desk::{Event, Time};

use super::model::{
    Bullet, Button, Chain, ChainEvent, ChainEventKind as Kind, Gun, HEALTH, TARGET_RADIUS, Target,
};
use crate::scenes::trial::Trial;

fn press(trial: &mut Trial<Chain>, button: Button) {
    trial.sim.input(trial.model.player, ChainEvent::Key(button));
}

fn target(trial: &Trial<Chain>, index: usize) -> Entity {
    trial.all::<Gun>()[0].targets[index]
}

#[test]
fn a_key_leads_to_a_hit_and_each_message_names_its_sender() {
    let mut trial = Trial::<Chain>::new();
    press(&mut trial, Button::Down);
    press(&mut trial, Button::Fire);
    let log = trial.until(Time::from_secs(5));
    let first = |kind| log.iter().find(|it| it.event.kind() == kind).unwrap();
    let [shoot, sample, hit] = [Kind::Shoot, Kind::Sample, Kind::Hit].map(first);

    let Chain { player, gun } = trial.model;
    assert_eq!((shoot.source, shoot.entity), (Some(player), gun));
    assert_eq!(sample.source, Some(gun));
    assert_eq!(
        (hit.source, hit.entity),
        (Some(sample.entity), target(&trial, 1))
    );
    let health = [0, 1, 2, 3].map(|it| trial.get::<Target>(target(&trial, it)).health);
    assert_eq!(health, [HEALTH, HEALTH - 1, HEALTH, HEALTH]);
    assert!(trial.all::<Bullet>().is_empty());
}

#[test]
fn the_hit_comes_at_the_instant_of_contact() {
    let mut trial = Trial::<Chain>::new();
    press(&mut trial, Button::Fire);
    let hit = &trial.fired_by(5, Kind::Hit)[0];

    let mut again = Trial::<Chain>::new();
    press(&mut again, Button::Fire);
    again.until(Time::from_ticks(hit.time.ticks() - 1));
    let motion = |entity| again.get::<Motion<2>>(entity);
    let gap =
        motion(hit.source.unwrap()).distance_at(hit.time, motion(hit.entity).position_at(hit.time));
    assert!((gap - TARGET_RADIUS).abs() < 1e-8, "{gap}");
}

#[test]
fn the_gun_ignores_the_player_while_it_reloads() {
    let mut trial = Trial::<Chain>::new();
    for millis in [0, 100, 249, 251] {
        trial.until(Time::from_millis(millis));
        press(&mut trial, Button::Fire);
    }
    trial.run_to(5);
    let figures = ["keys", "bullets", "hits"].map(|name| trial.figure(name));
    assert_eq!(figures, [4.0, 2.0, 2.0]);
}

#[test]
fn three_hits_stop_a_target_until_it_recovers() {
    let mut trial = Trial::<Chain>::new();
    for millis in [0, 300, 600] {
        trial.until(Time::from_millis(millis));
        press(&mut trial, Button::Fire);
    }
    let top = target(&trial, 0);
    for (seconds, health) in [(3, 0), (7, HEALTH)] {
        trial.run_to(seconds);
        assert_eq!(trial.all::<Target>()[0].health, health);
        assert_eq!(trial.get::<Motion<2>>(top).is_resting(), health == 0);
    }
}

#[test]
fn the_autopilot_never_misses() {
    let mut trial = Trial::<Chain>::new();
    trial.run_to(90);
    press(&mut trial, Button::Auto);
    trial.run_to(95);
    assert_eq!(["bullets", "hits"].map(|it| trial.figure(it)), [100.0; 2]);
}
