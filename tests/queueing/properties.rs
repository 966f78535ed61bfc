//! Laws that hold in every network, checked over random ones.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hecs_desk::hecs::{Entity, World};
use hecs_desk::queueing::{
    Client, Discipline, EXIT, Error, Model, Network, Preempt, Queues, Report, Request, Route,
    Source, Station, Times, Until,
};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::rig::{assert_close, staged};

/// From this seed on, stations may also push out and block by priority.
pub(crate) const RANKED: u64 = 10_000;
const NAMES: [&str; 5] = ["a", "b", "c", "d", "e"];
const CLASSES: [(&str, i32); 3] = [("low", -1), ("default", 0), ("high", 2)];
const POLICIES: [Preempt; 4] = [
    Preempt::Resume,
    Preempt::Restart,
    Preempt::Redraw,
    Preempt::Evict,
];

fn pick<T: Copy>(rng: &mut Pcg32, among: &[T]) -> T {
    *among.choose(rng).unwrap()
}

/// Whole numbers are among them, so that events tie.
fn times(rng: &mut Pcg32, mean: f64) -> Times {
    match rng.random_range(0..3) {
        0 => Times::exponential(mean),
        1 => Times::choice([0.0, mean, 2.0 * mean]),
        _ => Times::uniform(0.0, 2.0 * mean),
    }
}

/// Gives a station one option.
type Tweak<'a> = &'a dyn Fn(Station, &mut Pcg32) -> Station;

fn station(rng: &mut Pcg32, name: &str, names: &[&str], ranked: bool) -> Station {
    let servers = rng.random_range(1..5);
    let mut it = Station::new(name, times(rng, 1.0)).servers(servers);
    it = it.to([
        (pick(rng, names), 0.3),
        (pick(rng, names), 0.3),
        (EXIT, 0.4),
    ]);
    let options: [Tweak<'_>; 6] = [
        &|it, rng| it.room(rng.random_range(0..3)),
        &|it, rng| it.room(rng.random_range(0..3)).blocking(),
        &|it, rng| it.overflow_to(Route::shortest([pick(rng, names), pick(rng, names)])),
        &|it, _| it.shifts([(4.0, servers), (2.0, 0), (3.0, 1)]),
        &|it, rng| it.breakdowns(times(rng, 8.0), times(rng, 1.0)),
        &|it, _| it.unlimited(),
    ];
    let with_a_queue: [Tweak<'_>; 8] = [
        &|it, _| it.discipline(Discipline::LastCome),
        &|it, _| it.discipline(Discipline::Priority),
        &|it, rng| it.preempt(pick(rng, &POLICIES)),
        &|it, rng| it.interruption(pick(rng, &POLICIES)),
        &|it, rng| it.patience(times(rng, 2.0)),
        &|it, rng| it.renege_to([(pick(rng, names), 0.5), (EXIT, 0.5)]),
        &|it, _| it.balking([0.1, 0.5]),
        &|it, rng| it.units_for(pick(rng, &CLASSES).0, rng.random_range(1..=servers)),
    ];
    let shares = rng.random_bool(0.2);
    for option in options
        .iter()
        .chain(with_a_queue.iter().filter(|_| !shares))
    {
        if rng.random_bool(0.27) {
            it = option(it, rng);
        }
    }
    if ranked {
        if rng.random_bool(0.3) {
            it = it.blocking_by_priority();
        }
        if !shares && rng.random_bool(0.5) {
            it = it.room(2).discipline(Discipline::Priority).push_out();
        }
    }
    if shares {
        it.discipline(Discipline::Sharing)
    } else {
        it
    }
}

pub(crate) fn random_model(seed: u64) -> Model {
    let rng = &mut Pcg32::seed_from_u64(seed);
    let names = &NAMES[..rng.random_range(1..=5_u32) as usize];
    let mut model = Model::new().seed(seed).records();
    for (class, priority) in CLASSES {
        let source = Source::new(class, times(rng, 3.0))
            .class(class)
            .batch(rng.random_range(1..3));
        model = model
            .class(class, priority)
            .source(source.limit(40).to(pick(rng, names)));
    }
    names.iter().fold(model, |model, name| {
        model.station(station(rng, name, names, seed >= RANKED))
    })
}

#[track_caller]
fn check_conservation(report: &Report, world: &World) {
    let network = &report.network;
    let present = u64::from(network.present_now);
    assert_eq!(network.arrivals, network.served + network.lost + present);
    assert_eq!(world.query::<&Client>().iter().count() as u64, present);
    for it in &report.stations {
        assert_eq!(it.arrivals, it.served + it.lost + u64::from(it.present_now));
        let by_class: u64 = it.classes.iter().map(|class| class.arrivals).sum();
        assert_eq!(it.arrivals, by_class);
        assert!((0.0..=1.0 + 1e-12).contains(&it.utilisation));
    }
}

/// In a run that starts and ends empty, Little's law is exact.
#[track_caller]
fn check_littles_law(report: &Report) {
    for station in &report.stations {
        let visits = (report.records.iter()).filter(|it| it.station == station.name);
        let stays = visits.clone().map(|it| it.departed - it.arrived).sum();
        let waits = visits.map(|it| it.waited).sum();
        assert_close(station.present * report.to, stays);
        assert_close(station.queue * report.to, waits);
        if station.lost == 0 {
            assert_close(station.present, station.throughput * station.stay.mean);
        }
    }
}

#[test]
fn clients_are_conserved_and_littles_law_holds() {
    let emptied = AtomicU32::new(0);
    for seed in (0..300).chain(RANKED..RANKED + 100) {
        println!("seed {seed}");
        staged(&random_model(seed), |queues| {
            let halfway = queues.run(Until::time(30.0));
            check_conservation(&queues.report(), queues.world());
            let result = halfway.and_then(|()| queues.run(Until::empty().or_time(1e5)));
            let report = queues.report();
            check_conservation(&report, queues.world());
            let (network, stations) = (&report.network, &report.stations);
            match result {
                // A service that restarts, and is longer than any shift, never ends.
                Ok(()) if stations.iter().any(|it| it.interruptions > 1_000) => {}
                Ok(()) => {
                    assert_eq!((network.arrivals, network.present_now), (120, 0));
                    check_littles_law(&report);
                    assert_close(network.present, stations.iter().map(|it| it.present).sum());
                    emptied.fetch_add(1, Relaxed);
                }
                Err(Error::Deadlock { stations, .. }) => check_stays_deadlocked(queues, &stations),
                Err(error) => return Err(error),
            }
            Ok(())
        });
    }
    let emptied = emptied.into_inner();
    assert!((600..800).contains(&emptied), "{emptied} ran empty");
}

fn check_stays_deadlocked(queues: &mut Queues<'_>, stations: &[String]) {
    let end = Until::time(queues.now().as_secs_f64() + 200.0);
    while queues.run(end.clone()).is_err() {}
    for name in stations {
        assert!(
            queues.network().station(name).unwrap().blocked > 0,
            "{name} came free"
        );
    }
}

#[test]
fn a_listener_that_does_nothing_changes_nothing() {
    for seed in 0..150 {
        let (model, until) = (random_model(seed), Until::time(60.0));
        assert_eq!(
            model.run(until.clone()),
            model.run_with(until, |_, _| Ok(())),
            "seed {seed}"
        );
    }
}

/// One call of the user's, at random. Many are refused, which must do no harm either.
fn meddle(queues: &mut Queues<'_>, rng: &mut Pcg32, client: Entity) -> Result<(), Error> {
    let station = pick(rng, &NAMES);
    let request = Request::new()
        .units(rng.random_range(1..3))
        .priority(rng.random_range(-1..4));
    match rng.random_range(0..120) {
        0 => queues.send(client, station),
        1 => queues.send_with(client, station, request.class("high").patience(1.0)),
        2 | 3 => queues.request(client, station, request.lasting(2.0)),
        4 | 5 => queues.release(client, station),
        6 => queues.leave(client),
        7 => queues.world_mut().despawn(client).map_err(Error::from),
        8 => queues.break_down(station, 0.5),
        9 => queues.repair(station),
        10 => queues.set_servers(station, rng.random_range(4..6)),
        11 => queues.set_room(station, rng.random_range(1..9)),
        12..30 => queues
            .set_priority_at(client, station, rng.random_range(-1..4))
            .map(drop),
        _ => Ok(()),
    }
}

#[test]
fn the_laws_survive_whatever_a_listener_does() {
    let emptied = AtomicU32::new(0);
    for seed in (0..200).chain(RANKED..RANKED + 100) {
        println!("seed {seed}");
        staged(&random_model(seed), |queues| {
            let rng = &mut Pcg32::seed_from_u64(seed);
            for end in [10.0, 20.0, 40.0, 1e4] {
                let result = queues.run_with(Until::empty().or_time(end), |queues, notice| {
                    notice.client().map(|client| meddle(queues, rng, client));
                    Ok(())
                });
                if !matches!(result, Err(Error::Deadlock { .. })) {
                    result?;
                }
                // Loading checks every count and every link against the jobs.
                let stored = postcard::to_stdvec(queues.network()).unwrap();
                postcard::from_bytes::<Network>(&stored).unwrap();
            }
            let report = queues.report();
            if report.network.present_now == 0 {
                check_conservation(&report, queues.world());
                check_littles_law(&report);
                emptied.fetch_add(1, Relaxed);
            }
            Ok(())
        });
    }
    let emptied = emptied.into_inner();
    assert!(emptied > 525, "{emptied} networks ran empty");
}
