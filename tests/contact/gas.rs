//! Long runs with many discs.

use hecs_desk::contact::dvec2;
use hecs_desk::prelude::*;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::geometry::{point, puck};
use crate::rig::{Game, Rig, pair};

#[test]
fn a_million_collisions_keep_the_discs_apart_the_box_shut_and_the_energy() {
    let (mut rig, mut rng) = (Rig::fenced(100.0, 1000), Pcg64::seed_from_u64(1));
    let discs: Vec<Entity> = (0..1000)
        .map(|n| (1.3 - 0.0006 * f64::from(n), f64::from(1 + n % 7)))
        .map(|(radius, mass)| rig.scatter(&mut rng, 100.0, radius, mass))
        .collect();
    let energy = rig.energy(&discs);

    let mut collisions = 0;
    while collisions < 1_000_000 {
        let contact = rig.next(f64::INFINITY).unwrap();
        rig.bounce(contact, 1.0);
        if matches!(contact, Contact::Hit(hit) if discs.binary_search(&hit.b).is_ok()) {
            collisions += 1;
            if collisions % 100_000 == 0 {
                rig.assert_apart_and_inside(&discs, 100.0, 1e-9);
            }
        }
    }
    assert!((rig.energy(&discs) / energy - 1.0).abs() < 1e-9);
    for scheduled in rig.sim.world_mut().query_mut::<&Scheduled<Game>>() {
        assert!(scheduled.len() <= 1);
    }
}

#[test]
fn a_boulder_among_dust_ten_thousand_times_smaller_lets_none_in() {
    let (mut rig, mut rng) = (Rig::fenced(100.0, 500), Pcg64::seed_from_u64(2));
    let mut discs = vec![rig.scatter(&mut rng, 100.0, 30.0, 100.0)];
    discs.extend((0..500).map(|_| rig.scatter(&mut rng, 100.0, 0.003, 1.0)));
    let mut on_boulder = 0;
    for second in 1..=40 {
        let log = rig.run(f64::from(second), 1.0);
        on_boulder += log
            .iter()
            .filter(|entry| pair(entry.1).0 == discs[0])
            .count();
        rig.assert_apart_and_inside(&discs, 100.0, 1e-9);
    }
    // Density 0.07, times a rim of 188, times a mean speed of 4 over π: 17 a second.
    assert!((450..950).contains(&on_boulder), "{on_boulder} hits");
}

#[test]
fn the_break_of_a_touching_rack_keeps_energy_and_every_ball() {
    let mut rig = Rig::fenced(100.0, 1000);
    let mut discs = vec![rig.add(Shape::disc(dvec2(10.0, 50.0), 1.0).velocity(dvec2(30.0, 0.0)))];
    for row in 0..8 {
        for ball in 0..=row {
            let centre = dvec2(
                50.0 + f64::from(row) * 3f64.sqrt(),
                50.0 + f64::from(2 * ball - row),
            );
            discs.push(rig.add(Shape::disc(centre, 1.0)));
        }
    }
    rig.run(20.0, 1.0);
    rig.assert_apart_and_inside(&discs, 100.0, 1e-9);
    assert!((rig.energy(&discs) - 450.0).abs() < 1e-9);
}

#[test]
fn bodies_that_fly_off_fall_asleep_and_still_meet_out_there() {
    let mut rig = Rig::new();
    rig.add(Shape::disc(dvec2(50.0, 50.0), 1.0).velocity(dvec2(-7.0, 3.0)));
    let chaser = rig.add(Shape::disc(dvec2(10.0, 5.0), 1.0).velocity(dvec2(2.0, 0.0)));
    rig.add(Shape::disc(dvec2(1_000_012.0, 5.0), 1.0).velocity(dvec2(1.0, 0.0)));
    let log = rig.run(f64::INFINITY, 1.0);
    assert_eq!(log.len(), 1);
    let due = Time::from_secs(1_000_000);
    assert!((due..=due + Span::from_ticks(1)).contains(&log[0].0));
    assert_eq!(rig.velocity(chaser), dvec2(1.0, 0.0));
    assert!(rig.sim.scheduler().world_events() < 100);
}

#[test]
fn a_disc_that_has_rested_for_a_century_is_hit_exactly() {
    let century = 100.0 * 365.0 * 86_400.0;
    let mut rig = Rig::new();
    let sleeper = rig.add(puck(50.0, 0.0));
    rig.run(century, 1.0);
    let start = rig.sim.now();
    rig.add(puck(10.0, 19.0));
    assert_eq!(
        rig.run(century + 10.0, 1.0)[0].0,
        start + Span::from_secs(2)
    );
    assert_eq!(rig.velocity(sleeper), dvec2(19.0, 0.0));
}

#[test]
fn a_cooling_gas_clumps_and_loses_no_disc() {
    for restitution in [0.0, 0.2, 0.6] {
        let (mut rig, mut rng) = (Rig::fenced(40.0, 200), Pcg64::seed_from_u64(4));
        let discs: Vec<Entity> = (0..200)
            .map(|_| rig.scatter(&mut rng, 40.0, 1.0, 1.0))
            .collect();
        let energy = rig.energy(&discs);
        rig.run(100.0, restitution);
        rig.assert_apart_and_inside(&discs, 40.0, 1e-9);
        assert!(rig.energy(&discs) < 0.01 * energy);
    }
}

/// The fingerprints were taken with the first release, and must never change.
#[test]
fn a_gas_round_a_large_disc_and_under_moving_sensors_runs_as_it_did() {
    for (restitution, released) in [
        (0.0, 3345964802715328846),
        (0.5, 11080385406062405913),
        (1.0, 1738471595632154253),
    ] {
        let (mut rig, mut rng) = (Rig::fenced(40.0, 400), Pcg64::seed_from_u64(4));
        rig.add(Shape::disc(dvec2(20.0, 20.0), 8.0).mass(50.0));
        for _ in 0..400 {
            rig.scatter(&mut rng, 40.0, 0.6, 1.0);
        }
        for range in [6.0, 12.0, 25.0] {
            let sensor = Shape::sensor(point(&mut rng, 10.0, 30.0), range);
            rig.add(sensor.velocity(point(&mut rng, -3.0, 3.0)));
        }
        rig.run(10.0, restitution);
        assert_eq!(rig.fingerprint(), released);
    }
}
