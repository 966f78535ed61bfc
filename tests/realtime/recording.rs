//! A real-time run through a recording.

use hecs_desk::hecs::Entity;
use hecs_desk::replay::Recording;
use hecs_desk::sampling::Sampling;
use hecs_desk::save::Schema;
use hecs_desk::{Span, Time};

use crate::rig::{Game, Rig, fixed, handle, ms};
use crate::shedding::crowd;

type Tape = Recording<Game, (Entity, Game)>;

fn record(rig: &mut Rig) -> Tape {
    let schema = Schema::new().component::<Sampling>("sampling");
    Recording::start(&schema, &mut rig.world, &rig.scheduler).unwrap()
}

fn step(rig: &mut Rig, tape: &mut Tape) -> (Time, Game) {
    let fired = rig
        .runner
        .step_with(tape, &mut rig.world, &mut rig.scheduler);
    let fired = fired.unwrap().unwrap();
    rig.clock.advance(rig.event_cost);
    handle(&mut rig.world, &mut rig.scheduler, &fired);
    (fired.time, fired.event)
}

#[test]
fn a_run_that_shed_load_replays_the_same_on_a_fast_machine() {
    let mut rig = crowd(3.0, 0);
    let mut tape = record(&mut rig);
    while rig.clock.elapsed().as_secs() < 10 {
        step(&mut rig, &mut tape);
    }
    let (events, fingerprint) = (rig.scheduler.world_events(), rig.scheduler.fingerprint());
    let unshed = rig.scheduler.now().as_secs_f64() * 5_000.0;
    assert!((events as f64) < unshed / 2.0);

    rig.event_cost = ms(0);
    rig.runner.set_frame_rate(fixed(144));
    tape.seek(Time::ZERO);
    assert!(step(&mut rig, &mut tape).0 < Time::from_millis(20));
    while rig.scheduler.world_events() < events {
        step(&mut rig, &mut tape);
    }
    assert_eq!(rig.scheduler.fingerprint(), fingerprint);
}

#[test]
fn a_replay_wakes_for_recorded_input_in_real_time_and_leaves_out_live_input() {
    let mut rig = Rig::headless();
    rig.tick_every(Span::from_secs(1));
    let (mut tape, sender) = (record(&mut rig), rig.runner.sender(1));
    step(&mut rig, &mut tape);
    rig.clock.advance(ms(200));
    sender.send(rig.player, Game::Key(1)).unwrap();
    let key = (Time::from_millis(1200), Game::Key(1));
    assert_eq!(step(&mut rig, &mut tape), key);
    step(&mut rig, &mut tape);

    tape.seek(Time::ZERO);
    sender.send(rig.player, Game::Key(2)).unwrap();
    assert_eq!(step(&mut rig, &mut tape), (Time::from_secs(1), Game::Tick));
    assert_eq!(step(&mut rig, &mut tape), key);
    assert_eq!(rig.clock.elapsed(), ms(2000 + 1200));
    assert_eq!(rig.runner.status().undelivered, 1);
}

#[test]
fn input_pushed_by_a_frame_ends_the_sleep_of_an_idle_runner() {
    let mut rig = Rig::windowed(fixed(60).when_idle(0));
    let mut tape = record(&mut rig);
    rig.runner.set_animating(false);
    assert_eq!(step(&mut rig, &mut tape).1, Game::Render);
    tape.push((rig.player, Game::Key(1)));
    assert_eq!(step(&mut rig, &mut tape).1, Game::Key(1));
    assert!(rig.clock.elapsed() < ms(40));
}

#[test]
fn frames_and_system_input_leave_the_order_of_queries_alone() {
    let mut rig = Rig::headless();
    let sampling = Sampling::fixed(1.0).unwrap();
    let entities = [(); 3].map(|()| rig.world.spawn((sampling,)));
    let order = |rig: &mut Rig| -> Vec<Entity> {
        let query = rig.world.query_mut::<Entity>().with::<&Sampling>();
        query.into_iter().collect()
    };
    let mut tape = record(&mut rig);
    (rig.runner.set_frames(entities[0], Game::Render, fixed(60))).unwrap();
    (rig.runner.sender(1).send(entities[1], Game::Render)).unwrap();
    let mut renders = Vec::new();
    while rig.clock.elapsed() < ms(10) {
        let fired = (rig.runner).step_with(&mut tape, &mut rig.world, &mut rig.scheduler);
        renders.push(fired.unwrap().unwrap().entity);
    }
    assert_eq!(renders, [entities[1], entities[0], entities[0]]);
    assert_eq!(order(&mut rig), entities);

    tape.seek(Time::ZERO);
    step(&mut rig, &mut tape);
    assert_eq!(order(&mut rig), entities);
}

#[test]
fn frames_drawn_in_the_middle_of_an_instant_stay_out_of_the_trace_and_the_log() {
    let mut rig = Rig::windowed(fixed(60));
    for key in 0..30 {
        (rig.scheduler).send(&mut rig.world, rig.player, Game::Key(key));
    }
    let mut trace = hecs_desk::trace::Trace::new(100);
    let (mut log, mut frames) = (hecs_desk::replay::EventLog::new(), 0);
    while rig.scheduler.world_events() < 30 {
        let fired = rig.step();
        trace.record(&fired, &rig.scheduler);
        log.record(&fired, &rig.scheduler);
        assert_eq!(fired.ticket.is_system(), fired.event == Game::Render);
        match fired.event {
            Game::Render => frames += 1,
            _ => rig.clock.advance(ms(10)),
        }
    }
    assert!(frames > 5);
    assert!(trace.iter().map(|entry| entry.ticket.order()).eq(1..=30));
    assert!(log.events().iter().map(|event| event.order).eq(1..=30));
}
