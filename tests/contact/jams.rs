//! The guard ends every jam, says so, and leaves other runs alone.

use hecs_desk::contact::{Contact, Guard, Shape, dvec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::rig::{Rig, assert_near, at, barrier, puck};

/// The overlap that the rounding of many fast hits may leave.
const ROUNDING: f64 = 1e-6;

/// Runs within a budget of events, and counts the hits and those of them that were jams.
#[track_caller]
fn run(rig: &mut Rig, until: f64, restitution: f64, budget: u64) -> (u32, u32) {
    let (mut hits, mut jams) = (0, 0);
    while let Some(contact @ Contact::Hit(hit)) = rig.next(at(until)) {
        hits += 1;
        jams += u32::from(matches!(hit.guard, Some(Guard::Slide | Guard::Stop)));
        rig.bounce(contact, restitution);
        let (events, now) = (rig.scheduler.world_events(), rig.scheduler.now());
        assert!(events < budget, "stuck at {now}, restitution {restitution}");
    }
    (hits, jams)
}

fn hall(length: f64, height: f64) -> Rig {
    let mut rig = Rig::with_grid(length, 10);
    for wall in Shape::walls_around(dvec2(0.0, 0.0), dvec2(length, height)) {
        rig.add(wall);
    }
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
            run(&mut rig, 18.0, restitution, 200_000);
            rig.assert_apart_and_inside_to(&discs, 30.0, ROUNDING);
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
        assert_eq!(run(&mut rig, 10.0, 1.0, 50_000).1, 1);
        assert_near(rig.velocity(disc), 0.0, 2.0);
    }
}

#[test]
fn random_crushes_wedges_and_snug_fits_cost_a_bounded_number_of_events() {
    for seed in 0..60 {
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
        run(&mut rig, until, restitution, 100_000 * u64::from(count));
        rig.assert_apart_and_inside_to(&discs, 30.0, ROUNDING);
    }
}

#[test]
fn a_disc_a_billion_times_heavier_is_turned_round_with_its_energy() {
    // The floor of π / atan(1 / √ratio).
    for (ratio, expected) in [(3e8, 54_413), (1e9, 99_345), (1e10, 314_159)] {
        let mut rig = Rig::with_grid(10.0, 100);
        rig.add(Shape::wall(dvec2(0.0, -5.0), dvec2(0.0, 5.0)));
        let heavy = Shape::disc(dvec2(6.0, 0.0), 1.0).velocity(dvec2(-1.0, 0.0));
        let discs = [
            rig.add(Shape::disc(dvec2(3.0, 0.0), 0.2)),
            rig.add(heavy.mass(ratio)),
        ];
        assert_eq!(run(&mut rig, 100.0, 1.0, 1_000_000), (expected, 0));
        assert!((rig.energy(&discs) / (0.5 * ratio) - 1.0).abs() < 1e-9);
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
        assert!(run(&mut rig, 100.0, 1.0, 400_000).1 > 0);
    }
}

#[test]
fn a_hit_that_went_through_serde_still_stops_a_press() {
    let mut rig = Rig::new();
    rig.fence(100.0);
    let press = rig.add(puck(90.0, 1.0).immovable());
    rig.add(puck(97.0, 0.0));
    let log = rig.run_with(20.0, |rig, contact| {
        let text = serde_json::to_string(&contact).unwrap();
        rig.bounce(serde_json::from_str(&text).unwrap(), 0.0);
    });
    let last = log.last().unwrap().1;
    assert!(matches!(last, Contact::Hit(hit) if hit.guard == Some(Guard::Stop)));
    assert_eq!(rig.velocity(press).x, 0.0);
}
