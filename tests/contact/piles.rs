//! Piles settle, and jams under gravity end.

use hecs_desk::contact::{Guard, dvec2};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::geometry::{ball, rect, wall};
use crate::rig::Rig;

/// Square, of boxes, with a pointed bottom, or round, about the line x = 20.
fn cup(rig: &mut Rig, kind: u64, half: f64) -> Vec<Entity> {
    let (left, right) = (20.0 - half, 20.0 + half);
    let mut points = vec![[left, 300.0], [left, 0.0], [right, 0.0], [right, 300.0]];
    match kind % 4 {
        0 => {}
        1 => {
            let boxes = [
                rect([left - 1.0, -1.0], [right + 1.0, 0.0]),
                rect([left - 1.0, 0.0], [left, 300.0]),
                rect([right, 0.0], [right + 1.0, 300.0]),
            ];
            return boxes.map(|part| rig.add(part)).to_vec();
        }
        2 => points.insert(2, [20.0, -half]),
        _ => {
            let angles = (1..8).map(|n| f64::from(n) * std::f64::consts::PI / 8.0);
            points.splice(
                2..2,
                angles.map(|angle| [20.0 - half * angle.cos(), -half * angle.sin()]),
            );
        }
    }
    points
        .windows(2)
        .map(|ends| rig.add(wall(ends[0], ends[1])))
        .collect()
}

fn pour(rig: &mut Rig, rng: &mut Pcg64, count: u32, half: f64, mixed: bool) -> Vec<Entity> {
    let drop = |n: u32| {
        let (radius, mass) = match mixed {
            true => (
                rng.random_range(0.2..0.55),
                10f64.powf(rng.random_range(-1.0..1.0)),
            ),
            false => (0.5, 1.0),
        };
        let x = 20.0 + (half - 0.6) * rng.random_range(-1.0..1.0);
        rig.add(ball(x, 3.0 + 1.2 * f64::from(n), radius).mass(mass))
    };
    (0..count).map(drop).collect()
}

#[track_caller]
fn settle(
    rig: &mut Rig,
    discs: &[Entity],
    cup: &[Entity],
    restitution: f64,
    seconds: u32,
) -> usize {
    let (start, mut hits) = (rig.sim.now().as_secs_f64(), 0);
    for step in 1..=2 * seconds {
        hits += rig.run(start + f64::from(step) / 2.0, restitution).len();
        rig.assert_apart(discs, cup, 1e-7);
        if rig.is_idle() {
            assert!(
                discs
                    .iter()
                    .all(|&disc| rig.body(disc).supports().len() > 0)
            );
            return hits;
        }
    }
    let motions: Vec<_> = discs
        .iter()
        .map(|&disc| rig.body(disc).motion())
        .filter(|it| !it.is_resting())
        .collect();
    panic!("after {hits} hits these still move: {motions:?}");
}

#[test]
fn twenty_discs_poured_into_a_cup_sleep_within_a_minute() {
    for seed in 0..24 {
        println!("seed {seed}");
        let (mut rig, mut rng) = (Rig::new(), Pcg64::seed_from_u64(seed));
        let half = [2.0, 1.3, 3.1][seed as usize % 3];
        let cup = cup(&mut rig, seed, half);
        let discs = pour(&mut rig, &mut rng, 20, half, false);
        assert!(settle(&mut rig, &discs, &cup, 0.3, 60) < 20_000);
    }
}

#[test]
fn a_mixed_pile_settles_again_when_a_disc_is_pulled_out_and_falls_without_its_cup() {
    for seed in 0..8 {
        println!("seed {seed}");
        let (mut rig, mut rng) = (Rig::new(), Pcg64::seed_from_u64(seed));
        let restitution = [0.0, 0.5, 0.8][seed as usize % 3];
        let cup = cup(&mut rig, seed, 2.0);
        let mut discs = pour(&mut rig, &mut rng, 30, 2.0, true);
        settle(&mut rig, &discs, &cup, restitution, 120);
        let bears = |&lower: &Entity| {
            discs
                .iter()
                .any(|&it| rig.body(it).supports().any(|on| on == lower))
        };
        let lowest = discs.iter().position(bears).unwrap();
        rig.sim.despawn(discs.remove(lowest)).unwrap();
        settle(&mut rig, &discs, &cup, restitution, 120);
        cup.iter().for_each(|&part| rig.sim.despawn(part).unwrap());
        rig.run(rig.sim.now().as_secs_f64() + 3.0, restitution);
        assert!(discs.iter().all(|&disc| rig.position(disc).y < -20.0));
    }
}

#[test]
fn a_column_in_a_snug_tube_settles() {
    for (slack, restitution) in [
        (0.0, 0.0),
        (0.0, 0.7),
        (1e-8, 0.3),
        (1e-4, 0.0),
        (1e-2, 0.5),
    ] {
        let mut rig = Rig::new();
        let cup = cup(&mut rig, 0, 0.5 + slack);
        let drop = |n: u32| {
            ball(20.0, 1.0 + 1.1 * f64::from(n), 0.5).velocity(dvec2(f64::from(n % 3), 0.0))
        };
        let discs: Vec<Entity> = (0..6).map(|n| rig.add(drop(n))).collect();
        settle(&mut rig, &discs, &cup, restitution, 60);
    }
}

#[test]
fn a_box_that_crushes_falling_discs_is_stopped_after_a_bounded_number_of_events() {
    for seed in 0..16 {
        println!("seed {seed}");
        let (mut rig, mut rng) = (Rig::new(), Pcg64::seed_from_u64(seed));
        let restitution = [0.0, 1.0, rng.random()][seed as usize % 3];
        let mut solids = cup(&mut rig, seed, 1.3);
        let count = rng.random_range(1..5);
        let discs = pour(&mut rig, &mut rng, count, 1.3, seed % 2 == 0);
        let speed = 10f64.powf(rng.random_range(-0.5..1.0));
        let press = rig.add(rect([18.7, 9.0], [21.3, 19.0]).velocity(dvec2(0.0, -speed)));
        solids.push(press);
        let log = rig.run(12.0 / speed, restitution);
        let stops = |it: &(Time, Contact)| matches!(it.1, Contact::Hit(hit) if hit.guard == Some(Guard::Stop));
        assert!(log.iter().any(stops) && rig.velocity(press).y == 0.0);
        rig.assert_apart(&discs, &solids, 1e-7);
    }
}

#[test]
fn an_immovable_weight_on_a_ball_is_stopped() {
    for lower in [ball(5.0, 1.0, 1.0), Shape::disc(dvec2(5.0, 1.0), 1.0)] {
        let mut rig = Rig::new();
        let floor = rig.add(wall([0.0, 0.0], [40.0, 0.0]));
        let discs = [lower, ball(5.0, 6.0, 2.0).immovable()].map(|disc| rig.add(disc));
        rig.run(5.0, 0.5);
        assert!(rig.is_idle());
        rig.assert_apart(&discs, &[floor], 1e-7);
    }
}
