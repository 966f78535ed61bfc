//! Where the wall time went.

use std::time::Duration;

use hecs_desk::hecs::{Entity, World};
use hecs_desk::monitor::{KindCost, Monitor, Phase, pending_by_kind};
use hecs_desk::realtime::ManualClock;
use hecs_desk::{Event, Fired, Sim, Span, Time};
use rand::{RngExt, SeedableRng};

use crate::rig::{Game, GameKind, Rig, assert_near, ms};

#[derive(Clone)]
struct Numbered(u64);

impl Event for Numbered {
    type Kind = u64;

    fn kind(&self) -> u64 {
        self.0
    }
}

fn fired(millis: u64, entity: Entity, event: Game) -> Fired<Game> {
    Fired::new(Time::from_millis(millis), entity, event)
}

fn rows(kinds: &[KindCost<GameKind>]) -> Vec<(GameKind, u64, u128)> {
    (kinds
        .iter()
        .map(|row| (row.kind, row.events, row.cost.as_millis())))
    .collect()
}

#[test]
fn time_is_split_by_phase_kind_and_frame() {
    let (mut monitor, entity) = (Monitor::new(), World::new().spawn(()));
    monitor.event(&fired(0, entity, Game::Tick), ms(100));
    monitor.event(&fired(0, entity, Game::Key(1)), ms(101));
    monitor.event(&fired(0, entity, Game::Key(2)), ms(103));
    monitor.enter(Phase::Draw, ms(106));
    monitor.end_frame(ms(120));
    monitor.event(&fired(0, entity, Game::Tick), ms(130));
    monitor.set_lag(ms(9));
    monitor.enter(Phase::Draw, ms(170));
    monitor.end_frame(ms(180));

    let frames = monitor
        .frames()
        .map(|f| [f.simulate, f.draw, f.free, f.lag]);
    let expected = [[6, 14, 0, 0], [40, 10, 10, 9]].map(|frame| frame.map(ms));
    assert_eq!(frames.collect::<Vec<_>>(), expected);
    let total = monitor.total();
    assert_eq!(
        [total.simulate, total.draw, total.free],
        [46, 24, 10].map(ms)
    );
    assert_eq!((total.events, total.frames, total.lag), (4, 2, ms(9)));
    assert_eq!(total.visited, 2, "one entity, in each of two frames");
    assert_near(total.frame_rate(), 25.0, 1e-9);
    // The 60 ms frame was under 25 a second; the 20 ms one was not.
    assert_near(total.slow_share(), 0.75, 1e-9);
    assert_eq!(
        rows(monitor.kinds()),
        [(GameKind::Tick, 2, 41), (GameKind::Key, 2, 5)]
    );
    assert_eq!(rows(monitor.last_frame_kinds()), [(GameKind::Tick, 1, 40)]);
}

#[test]
fn a_measured_sampling_rate_follows_changes_and_fades_at_rest() {
    let (mut monitor, entity) = (Monitor::new(), World::new().spawn(()));
    let rate = |monitor: &Monitor<Game>, at| monitor.sampling_rate(entity, Time::from_millis(at));
    monitor.event(&fired(0, entity, Game::Tick), ms(0));
    assert_eq!(rate(&monitor, 0), None);
    for millis in [100, 100, 100, 200] {
        monitor.event(&fired(millis, entity, Game::Tick), ms(0));
    }
    assert_eq!(rate(&monitor, 250), Some(10.0));
    for millis in (210..=1000).step_by(10) {
        monitor.event(&fired(millis, entity, Game::Tick), ms(0));
    }
    assert_near(rate(&monitor, 1000).unwrap(), 100.0, 0.01);
    assert_eq!(rate(&monitor, 11_000), Some(0.1));
    assert_eq!(monitor.last_visit(entity), Some(Time::from_secs(1)));
}

#[test]
fn in_real_time_the_rates_are_those_of_the_visits_made_even_soon_after_a_rest()
-> Result<(), hecs_desk::Error> {
    let mut sim = hecs_desk::Sim::<Game>::new();
    let entities = [2, 30, 144].map(|hertz| (sim.spawn(()).entity(), hertz));
    sim.set_clock(hecs_desk::realtime::ManualClock::new());
    sim.set_monitor(Monitor::new());
    sim.real_time_headless();
    for start in [0, 60, 3600].map(Time::from_secs) {
        for (entity, hertz) in entities {
            let period = hecs_desk::Span::hz(hertz);
            let rest = start - sim.now();
            sim.on(entity)?.set_every(rest, period, Game::Tick)?;
            let (mut visits, end) = (0.0, sim.now().max(start) + period * 9);
            let first = sim.step()?.map(|it| it.time).expect("it is due");
            while sim.step_until(end)?.is_some() {
                visits += 1.0;
            }
            let rate = sim.monitor().and_then(|it| it.sampling_rate(entity, end));
            assert_near(
                rate.unwrap_or(0.0),
                visits / (end - first).as_secs_f64(),
                0.01,
            );
            sim.on(entity)?.cancel_all();
        }
    }
    Ok(())
}

#[test]
fn an_entity_does_not_inherit_the_rate_of_the_one_whose_id_it_took() {
    let (mut monitor, mut world) = (Monitor::new(), World::new());
    let old = world.spawn(());
    world.despawn(old).unwrap();
    let new = world.spawn(());
    for (millis, entity) in [(0, old), (10, old), (20, new)] {
        monitor.event(&fired(millis, entity, Game::Tick), ms(0));
    }
    assert_eq!(monitor.sampling_rate(new, Time::from_millis(20)), None);
    assert_eq!(monitor.last_visit(old), None);
}

#[test]
fn memory_stops_growing_at_the_limits() {
    let mut world = World::new();
    let entities: Vec<Entity> = (0..5_000).map(|_| world.spawn(())).collect();
    let mut monitor = Monitor::with_limits(10, 100);
    let mut feed = |numbers: std::ops::Range<u64>| {
        for number in numbers {
            let fired = Fired::new(Time::ZERO, entities[number as usize], Numbered(number));
            monitor.event(&fired, ms(number));
            monitor.end_frame(ms(number));
        }
    };
    feed(0..300);
    assert_eq!(
        allocation_counter::measure(|| feed(300..5_000)).count_total,
        0
    );
    assert_eq!((monitor.frames().len(), monitor.kinds().len()), (10, 256));
    assert_eq!(monitor.total().events, 5_000);
    assert!(monitor.last_visit(entities[99]).is_some());
    assert!(monitor.last_visit(entities[100]).is_none());
}

#[test]
fn pending_events_are_counted_by_kind() {
    let mut rig = Rig::headless();
    rig.tick_every(Span::from_secs(1));
    for key in 0..3 {
        rig.sim.send(rig.player, Game::Key(key));
    }
    let expected = [(GameKind::Key, 3), (GameKind::Tick, 1)];
    assert_eq!(pending_by_kind::<Game>(rig.sim.world()), expected);
}

#[test]
fn a_runner_with_no_monitor_reads_the_clock_far_less_than_once_an_event() {
    let readings = ManualClock::new();
    let counter = readings.clone();
    let mut rig = Rig::on(|clock| {
        move || {
            counter.advance(ms(1));
            clock.elapsed()
        }
    });
    rig.tick_every(Span::from_micros(10));
    rig.try_step();
    rig.clock.advance(ms(100));
    assert_eq!(std::iter::from_fn(|| rig.try_step()).count(), 10_000);
    assert!(readings.elapsed().as_millis() < 10_000 / 25);
}

/// Runs 100,000 events, whose kinds and nanoseconds `draw` gives by their number. Returns each kind's
/// cost by the monitor over its true cost, and how often the clock was read.
fn estimates<const KINDS: usize>(mut draw: impl FnMut(u64) -> (u64, u64)) -> ([f64; KINDS], u128) {
    let (clock, readings) = (ManualClock::new(), ManualClock::new());
    let (mut sim, wall, counter) = (Sim::<Numbered>::new(), clock.clone(), readings.clone());
    sim.set_clock(move || {
        counter.advance(ms(1));
        wall.elapsed()
    });
    sim.set_monitor(Monitor::new());
    let entity = sim.spawn(()).entity();
    let mut truth = [(0, Duration::ZERO); KINDS];
    for number in 0..100_000 {
        let (kind, nanos) = draw(number);
        sim.send(entity, Numbered(kind));
        sim.step().unwrap().unwrap();
        clock.advance(Duration::from_nanos(nanos));
        truth[kind as usize].0 += 1;
        truth[kind as usize].1 += Duration::from_nanos(nanos);
    }
    assert!(sim.step().unwrap().is_none());

    let monitor = sim.monitor().unwrap();
    assert_eq!(monitor.total().simulate, clock.elapsed());
    let costs = monitor.kinds().iter().map(|row| row.cost);
    assert_eq!(costs.sum::<Duration>(), clock.elapsed());
    let mut ratios = [0.0; KINDS];
    for row in monitor.kinds() {
        let (events, cost) = truth[row.kind as usize];
        assert_eq!(row.events, events);
        ratios[row.kind as usize] = row.cost.div_duration_f64(cost);
    }
    (ratios, readings.elapsed().as_millis())
}

#[test]
fn cheap_kinds_are_costed_from_a_few_readings_of_the_clock() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(1);
    let (ratios, readings) = estimates::<3>(|_| {
        let kind = rng.random_range(0..3);
        (kind, rng.random_range(10..50) * (1 + 2 * kind))
    });
    ratios.iter().for_each(|&it| assert_near(it, 1.0, 0.1));
    assert!(readings < 100_000 / 20, "{readings} readings");
}

#[test]
fn dear_kinds_and_rare_ones_among_cheap_ones_are_costed_exactly() {
    let (ratios, _) = estimates::<3>(|number| match number {
        // This one is cheap for long, and then expensive.
        _ if number % 2000 == 7 => (1, if number < 80_000 { 10 } else { 3_000_000 }),
        _ if number % 50 == 3 => (2, 6_000 + number),
        _ => (0, 50),
    });
    assert_eq!(ratios, [1.0; 3]);
}

#[test]
fn a_common_kind_that_is_dear_now_and_then_gets_the_blame() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(2);
    let (ratios, _) = estimates::<2>(|_| match rng.random_range(0..1000) {
        0 => (1, 2_000_000),
        other => (other % 2, 50),
    });
    assert_near(ratios[1], 1.0, 0.1);
}
