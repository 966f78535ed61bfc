//! The guard ends every jam, says so, and leaves other runs alone.
//!
//! The fingerprints were taken with the first release, and must never change.

use hecs_desk::contact::{Guard, dvec2};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::geometry::{barrier, puck};
use crate::rig::{Rig, assert_exact};

/// The overlap that the rounding of many fast hits may leave.
const ROUNDING: f64 = 1e-6;

/// Runs within a budget of events, and counts the hits and those of them that were jams.
#[track_caller]
pub(crate) fn count_jams(rig: &mut Rig, until: f64, restitution: f64, budget: u64) -> (u32, u32) {
    let (mut hits, mut jams) = (0, 0);
    while let Some(contact @ Contact::Hit(hit)) = rig.next(until) {
        hits += 1;
        jams += u32::from(matches!(hit.guard, Some(Guard::Slide | Guard::Stop)));
        rig.bounce(contact, restitution);
        let (events, now) = (rig.sim.scheduler().world_events(), rig.sim.now());
        assert!(events < budget, "stuck at {now}, restitution {restitution}");
    }
    (hits, jams)
}

fn hall(length: f64, height: f64) -> Rig {
    let mut rig = Rig::with_grid(length, 10);
    rig.fence(dvec2(length, height));
    rig
}

fn press(x: f64, radius: f64, speed: f64) -> Shape {
    Shape::disc(dvec2(x, 5.0), radius)
        .velocity(dvec2(-speed, 0.0))
        .immovable()
}

#[test]
fn a_press_on_a_staggered_row_costs_few_events() {
    for restitution in [0.0, 0.5, 1.0] {
        for offsets in [[0.3, -0.3, 0.3], [0.3; 3]] {
            let mut rig = hall(30.0, 10.0);
            let discs = [0, 1, 2].map(|n| {
                rig.add(Shape::disc(
                    dvec2(2.0 + 2.5 * n as f64, 5.0 + offsets[n]),
                    1.0,
                ))
            });
            rig.add(press(20.0, 4.5, 1.0));
            count_jams(&mut rig, 18.0, restitution, 200_000);
            rig.assert_apart_and_inside(&discs, 30.0, ROUNDING);
        }
    }
}

#[test]
fn a_disc_in_a_snug_channel_comes_to_slide_and_the_hit_says_so() {
    for slack in [1e-7, 1e-5, 5e-3] {
        let mut rig = Rig::new();
        rig.add(barrier(9.0));
        rig.add(barrier(11.0 + slack));
        let disc = rig.add(puck(10.0, 0.0).velocity(dvec2(30.0, 2.0)));
        assert_eq!(count_jams(&mut rig, 10.0, 1.0, 50_000).1, 1);
        assert_exact(rig.velocity(disc), 0.0, 2.0);
    }
}

#[test]
fn random_crushes_wedges_and_snug_fits_cost_a_bounded_number_of_events() {
    for seed in 0..36 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let restitution = [0.0, 1.0, rng.random(), rng.random()][seed as usize % 4];
        let count = rng.random_range(1..6u32);
        let slack = 10f64.powf(rng.random_range(-10.0..-2.5));
        let mut rig = match seed % 3 {
            0 => hall(2.0 * f64::from(count) + slack, 10.0),
            _ => hall(30.0, 10.0),
        };
        let mut discs = Vec::new();
        for n in (0..count).map(f64::from) {
            let shape = match seed % 3 {
                0 => Shape::disc(dvec2(1.0 + 2.0 * n, 5.0), 1.0)
                    .velocity(dvec2(rng.random_range(1.0..9.0), 0.0)),
                _ => Shape::disc(dvec2(2.0 + 2.5 * n, rng.random_range(4.0..6.0)), 1.0),
            };
            discs.push(rig.add(shape.mass(10f64.powf(rng.random_range(-1.0..1.0)))));
        }
        if seed % 3 == 2 {
            // A funnel, whose tip the discs are driven into.
            rig.add(Shape::wall(dvec2(0.0, 5.0), dvec2(0.9, 10.0)));
            rig.add(Shape::wall(dvec2(0.0, 5.0), dvec2(0.9, 0.0)));
        }
        let mut until = 100.0;
        if seed % 3 != 0 {
            let speed = 10f64.powf(rng.random_range(-1.0..1.0));
            rig.add(press(20.0, rng.random_range(3.5..4.9), speed));
            until = 18.0 / speed;
        }
        println!("seed {seed}");
        count_jams(&mut rig, until, restitution, 100_000 * u64::from(count));
        rig.assert_apart_and_inside(&discs, 30.0, ROUNDING);
    }
}

#[test]
fn a_heavy_disc_excuses_no_endless_jam() {
    for mass in [1e6, 1e9, 1e20] {
        let mut rig = hall(6.0 + 1e-6, 10.0);
        for (x, mass) in [(1.0, 1.0), (3.0, mass), (5.0, 1.0)] {
            rig.add(
                Shape::disc(dvec2(x, 5.0), 1.0)
                    .mass(mass)
                    .velocity(dvec2(1.0, 0.0)),
            );
        }
        assert!(count_jams(&mut rig, 100.0, 1.0, 400_000).1 > 0);
    }
}

/// Three discs in a line collapse below a restitution of 7 - 4√3, about 0.072.
#[test]
fn a_row_that_would_collapse_goes_on_with_its_momentum() {
    for (count, restitution) in [(3, 0.0), (3, 0.05), (20, 0.0), (20, 0.3)] {
        let mut rig = Rig::new();
        let mut discs = vec![rig.add(puck(5.0, 1.0))];
        discs.extend((1..count).map(|n| rig.add(puck(7.0 + 2.01 * f64::from(n), 0.0))));
        let log = rig.run(40.0, restitution);
        assert!(log.len() < 100_000, "{} hits", log.len());
        rig.assert_apart_and_inside(&discs, 100.0, 1e-9);
        let momentum: f64 = discs.iter().map(|&disc| rig.velocity(disc).x).sum();
        assert!(
            (momentum - 1.0).abs() < 1e-9,
            "{count} discs at {restitution}: {momentum}"
        );
        assert!(discs.is_sorted_by_key(|&disc| rig.position(disc).x));
    }
}

#[test]
fn a_disc_wedged_between_two_walls_slides_along_them() {
    for (slack, released) in [(0.0, Some(12488542292256666270)), (1e-9, None)] {
        let mut rig = Rig::new();
        rig.add(barrier(9.0));
        rig.add(barrier(11.0 + slack));
        let disc = rig.add(puck(10.0, 0.0).velocity(dvec2(3.0, 2.0)));
        rig.run(5.0, 1.0);
        assert_exact(rig.velocity(disc), 0.0, 2.0);
        assert!(rig.position(disc).distance(dvec2(10.0, 60.0)) < 1e-8);
        assert!(released.is_none_or(|released| rig.fingerprint() == released));
    }
}

#[test]
fn a_row_wedged_between_two_walls_stops() {
    let mut rig = Rig::fenced(10.0, 10);
    let discs = [1.0, 3.0, 5.0, 7.0, 9.0].map(|x| rig.add(Shape::disc(dvec2(x, 5.0), 1.0)));
    rig.steer(discs[2], 1.0, 0.0);
    rig.run(5.0, 1.0);
    rig.assert_apart_and_inside(&discs, 10.0, 1e-9);
    assert!(rig.energy(&discs) < 1e-20);
    assert_eq!(rig.fingerprint(), 13083912554031803895);
}

#[test]
fn a_press_stops_rather_than_crush_a_disc_even_if_its_hits_go_through_serde() {
    for (restitution, released) in [
        (0.0, Some(4136094883074463301)),
        (0.5, None),
        (1.0, Some(9607087277620494418)),
    ] {
        let mut rig = Rig::fenced(100.0, 1000);
        let discs = [puck(90.0, 1.0).immovable(), puck(97.0, 0.0)].map(|disc| rig.add(disc));
        let log = rig.run_with(20.0, |rig, contact| {
            let text = serde_json::to_string(&contact).unwrap();
            rig.bounce(serde_json::from_str(&text).unwrap(), restitution);
        });
        let last = log.last().unwrap().1;
        assert!(matches!(last, Contact::Hit(hit) if hit.guard == Some(Guard::Stop)));
        rig.assert_apart_and_inside(&discs, 100.0, 1e-9);
        assert_eq!(rig.velocity(discs[0]).x, 0.0);
        assert!((rig.position(discs[0]).x - 97.0).abs() < 1e-3);
        assert!(released.is_none_or(|released| rig.fingerprint() == released));
    }
}
