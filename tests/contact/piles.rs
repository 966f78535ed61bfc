//! Piles settle, and jams under gravity end.

use hecs_desk::contact::{Guard, dvec2};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::stage::{Stage, ball, rect, wall};

/// Square, of boxes, with a pointed bottom, or round, about the line x = 20.
fn cup(stage: &mut Stage, kind: u64, half: f64) -> Vec<Entity> {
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
            return boxes.map(|part| stage.add(part)).to_vec();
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
        .map(|ends| stage.add(wall(ends[0], ends[1])))
        .collect()
}

fn pour(stage: &mut Stage, rng: &mut Pcg64, count: u32, half: f64, mixed: bool) -> Vec<Entity> {
    let drop = |n: u32| {
        let (radius, mass) = match mixed {
            true => (
                rng.random_range(0.2..0.55),
                10f64.powf(rng.random_range(-1.0..1.0)),
            ),
            false => (0.5, 1.0),
        };
        let x = 20.0 + (half - 0.6) * rng.random_range(-1.0..1.0);
        stage.add(ball(x, 3.0 + 1.2 * f64::from(n), radius).mass(mass))
    };
    (0..count).map(drop).collect()
}

#[track_caller]
fn settle(
    stage: &mut Stage,
    discs: &[Entity],
    cup: &[Entity],
    restitution: f64,
    seconds: u32,
) -> usize {
    let (start, mut hits) = (stage.sim.now().as_secs_f64(), 0);
    for step in 1..=2 * seconds {
        hits += stage.run(start + f64::from(step) / 2.0, restitution).len();
        stage.assert_apart(discs, cup);
        if stage.is_idle() {
            assert!(
                discs
                    .iter()
                    .all(|&disc| stage.body(disc).supports().len() > 0)
            );
            return hits;
        }
    }
    let motions: Vec<_> = discs
        .iter()
        .map(|&disc| stage.body(disc).motion())
        .filter(|it| !it.is_resting())
        .collect();
    panic!("after {hits} hits these still move: {motions:?}");
}

#[test]
fn twenty_discs_poured_into_a_cup_sleep_within_a_minute() {
    for seed in 0..24 {
        println!("seed {seed}");
        let (mut stage, mut rng) = (Stage::new(), Pcg64::seed_from_u64(seed));
        let half = [2.0, 1.3, 3.1][seed as usize % 3];
        let cup = cup(&mut stage, seed, half);
        let discs = pour(&mut stage, &mut rng, 20, half, false);
        assert!(settle(&mut stage, &discs, &cup, 0.3, 60) < 20_000);
    }
}

#[test]
fn a_mixed_pile_settles_again_when_a_disc_is_pulled_out_and_falls_without_its_cup() {
    for seed in 0..8 {
        println!("seed {seed}");
        let (mut stage, mut rng) = (Stage::new(), Pcg64::seed_from_u64(seed));
        let restitution = [0.0, 0.5, 0.8][seed as usize % 3];
        let cup = cup(&mut stage, seed, 2.0);
        let mut discs = pour(&mut stage, &mut rng, 30, 2.0, true);
        settle(&mut stage, &discs, &cup, restitution, 120);
        let bears = |&lower: &Entity| {
            discs
                .iter()
                .any(|&it| stage.body(it).supports().any(|on| on == lower))
        };
        let lowest = discs.iter().position(bears).unwrap();
        stage.sim.despawn(discs.remove(lowest)).unwrap();
        settle(&mut stage, &discs, &cup, restitution, 120);
        cup.iter()
            .for_each(|&part| stage.sim.despawn(part).unwrap());
        stage.run(stage.sim.now().as_secs_f64() + 3.0, restitution);
        assert!(discs.iter().all(|&disc| stage.position(disc).y < -20.0));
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
        let mut stage = Stage::new();
        let cup = cup(&mut stage, 0, 0.5 + slack);
        let drop = |n: u32| {
            ball(20.0, 1.0 + 1.1 * f64::from(n), 0.5).velocity(dvec2(f64::from(n % 3), 0.0))
        };
        let discs: Vec<Entity> = (0..6).map(|n| stage.add(drop(n))).collect();
        settle(&mut stage, &discs, &cup, restitution, 60);
    }
}

#[test]
fn a_box_that_crushes_falling_discs_is_stopped_after_a_bounded_number_of_events() {
    for seed in 0..16 {
        println!("seed {seed}");
        let (mut stage, mut rng) = (Stage::new(), Pcg64::seed_from_u64(seed));
        let restitution = [0.0, 1.0, rng.random()][seed as usize % 3];
        let mut solids = cup(&mut stage, seed, 1.3);
        let count = rng.random_range(1..5);
        let discs = pour(&mut stage, &mut rng, count, 1.3, seed % 2 == 0);
        let speed = 10f64.powf(rng.random_range(-0.5..1.0));
        let press = stage.add(rect([18.7, 9.0], [21.3, 19.0]).velocity(dvec2(0.0, -speed)));
        solids.push(press);
        let mut stops = 0;
        stage.run_with(12.0 / speed, |stage, hit| {
            stops += u32::from(hit.guard == Some(Guard::Stop));
            stage.bodies().bounce(hit, restitution).unwrap();
        });
        assert!(stops > 0 && stage.velocity(press).y == 0.0);
        stage.assert_apart(&discs, &solids);
    }
}

#[test]
fn an_immovable_weight_on_a_ball_is_stopped() {
    for lower in [ball(5.0, 1.0, 1.0), Shape::disc(dvec2(5.0, 1.0), 1.0)] {
        let mut stage = Stage::new();
        let floor = stage.add(wall([0.0, 0.0], [40.0, 0.0]));
        let discs = [lower, ball(5.0, 6.0, 2.0).immovable()].map(|disc| stage.add(disc));
        stage.run(5.0, 0.5);
        assert!(stage.is_idle());
        stage.assert_apart(&discs, &[floor]);
    }
}
