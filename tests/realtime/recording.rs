//! A real-time run that is recorded.

use hecs_desk::hecs::Entity;
use hecs_desk::replay::EventLog;
use hecs_desk::sampling::Sampling;
use hecs_desk::save::Schema;
use hecs_desk::trace::Trace;
use hecs_desk::{Span, Time};

use crate::rig::{Game, Rig, fixed, handle, ms};
use crate::shedding::crowd;

fn record(rig: &mut Rig) {
    (rig.sim).set_schema(Schema::new().component::<Sampling>("sampling"));
    rig.sim.record();
}

fn step(rig: &mut Rig) -> (Time, Game) {
    let fired = rig.step();
    rig.clock.advance(rig.event_cost);
    handle(&mut rig.sim, &fired);
    (fired.time, fired.event)
}

#[test]
fn a_run_that_shed_load_replays_the_same_on_a_fast_machine() {
    let mut rig = crowd(3.0, 0);
    record(&mut rig);
    while rig.clock.elapsed().as_secs() < 10 {
        step(&mut rig);
    }
    let (events, fingerprint) = (
        rig.sim.scheduler().world_events(),
        rig.sim.scheduler().fingerprint(),
    );
    let unshed = rig.sim.now().as_secs_f64() * 5_000.0;
    assert!((events as f64) < unshed / 2.0);

    rig.event_cost = ms(0);
    rig.sim.runner_mut().set_frame_rate(fixed(144));
    rig.sim.seek(Time::ZERO).unwrap();
    assert!(step(&mut rig).0 < Time::from_millis(20));
    while rig.sim.scheduler().world_events() < events {
        step(&mut rig);
    }
    assert_eq!(rig.sim.scheduler().fingerprint(), fingerprint);
}

#[test]
fn a_replay_wakes_for_recorded_input_in_real_time_and_leaves_out_live_input() {
    let mut rig = Rig::headless();
    rig.tick_every(Span::from_secs(1));
    record(&mut rig);
    let sender = rig.sim.sender(1);
    step(&mut rig);
    rig.clock.advance(ms(200));
    sender.send(rig.player, Game::Key(1)).unwrap();
    let key = (Time::from_millis(1200), Game::Key(1));
    assert_eq!(step(&mut rig), key);
    step(&mut rig);

    rig.sim.seek(Time::ZERO).unwrap();
    sender.send(rig.player, Game::Key(2)).unwrap();
    assert_eq!(step(&mut rig), (Time::from_secs(1), Game::Tick));
    assert_eq!(step(&mut rig), key);
    assert_eq!(rig.clock.elapsed(), ms(2000 + 1200));
    assert_eq!(rig.sim.runner().status().undelivered, 1);
}

#[test]
fn frames_and_system_input_leave_the_order_of_queries_alone() {
    let mut rig = Rig::headless();
    let sampling = Sampling::fixed(1.0).unwrap();
    let entities = [(); 3].map(|()| rig.sim.world_mut().spawn((sampling,)));
    let order = |rig: &mut Rig| -> Vec<Entity> {
        let query = rig
            .sim
            .world_mut()
            .query_mut::<Entity>()
            .with::<&Sampling>();
        query.into_iter().collect()
    };
    record(&mut rig);
    (rig.sim.real_time(entities[0], Game::Render, fixed(60))).unwrap();
    (rig.sim.sender(1).send(entities[1], Game::Render)).unwrap();
    let mut renders = Vec::new();
    while rig.clock.elapsed() < ms(10) {
        renders.push(rig.step().entity);
    }
    assert_eq!(renders, [entities[1], entities[0], entities[0]]);
    assert_eq!(order(&mut rig), entities);

    rig.sim.seek(Time::ZERO).unwrap();
    step(&mut rig);
    assert_eq!(order(&mut rig), entities);
}

#[test]
fn frames_drawn_in_the_middle_of_an_instant_stay_out_of_the_trace_and_the_log() {
    let mut rig = Rig::windowed(fixed(60));
    for key in 0..30 {
        rig.sim.send(rig.player, Game::Key(key));
    }
    rig.sim.add(Trace::<Game>::new(100));
    rig.sim.add(EventLog::new());
    let mut frames = 0;
    while rig.sim.scheduler().world_events() < 30 {
        let fired = rig.step();
        assert_eq!(fired.ticket.is_system(), fired.event == Game::Render);
        match fired.event {
            Game::Render => frames += 1,
            _ => rig.clock.advance(ms(10)),
        }
    }
    assert!(frames > 5);
    let trace = rig.sim.layer::<Trace<Game>>().unwrap();
    let log = rig.sim.layer::<EventLog>().unwrap();
    assert!(trace.iter().map(|entry| entry.ticket.order()).eq(1..=30));
    assert!(log.events().iter().map(|event| event.order).eq(1..=30));
}
