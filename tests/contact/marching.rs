//! Every shape and acceleration against a solver that has no grid and solves no equation: it moves
//! all bodies on in small steps, and measures every pair.

use std::collections::BTreeSet;

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::geometry::{GRAVITY, Outline, point, random_polygon};
use crate::rig::{Rig, pair};

/// On grids from far too coarse to far too fine. One space in three wraps, and the rest have a fence.
pub(crate) fn scatter(rng: &mut Pcg64, seed: u64) -> (Rig, Vec<Entity>) {
    let wraps = seed.is_multiple_of(3);
    let side = if seed % 6 == 1 { 15.0 } else { 40.0 };
    let mut rig = Rig::with_space(side, 1 << (seed % 14), wraps);
    let mut all = Vec::new();
    if !wraps {
        all.extend(rig.fence(DVec2::splat(40.0)));
    }
    while all.len() < 28 {
        let (centre, velocity) = (point(rng, 6.0, 34.0), point(rng, -15.0, 15.0));
        let size = 0.3 * 15f64.powf(rng.random());
        let pull =
            [DVec2::ZERO, GRAVITY, point(rng, -20.0, 20.0)][rng.random_range(0..3u32) as usize];
        let shape = match rng.random_range(0..12u32) {
            0 => Shape::wall(centre, centre + velocity / 3.0),
            1 => random_polygon(rng, centre, size),
            2 => random_polygon(rng, centre, size).velocity(velocity / 20.0),
            3 => Shape::rect(centre, centre + dvec2(size, 1.0)),
            4 => Shape::sensor(centre, 2.0 * size),
            5 => Shape::sensor(centre, size)
                .velocity(velocity)
                .acceleration(pull)
                .sensing_walls(),
            _ => Shape::disc(centre, size / 2.0)
                .velocity(velocity)
                .acceleration(pull)
                .mass(size),
        };
        all.extend(rig.try_add(shape).ok());
    }
    (rig, all)
}

/// A body as it was at its last hit.
struct Mover {
    outline: Outline,
    since: f64,
    velocity: DVec2,
    pull: DVec2,
    is_sensor: bool,
    senses_walls: bool,
    is_supported: bool,
}

impl Mover {
    fn read(rig: &Rig, entity: Entity) -> Self {
        let (body, now) = (rig.body(entity), rig.sim.now());
        Self {
            outline: rig.outline(entity),
            since: now.as_secs_f64(),
            velocity: body.velocity_at(now),
            pull: body.motion().acceleration().into(),
            is_sensor: body.is_sensor(),
            senses_walls: body.velocity() != DVec2::ZERO,
            is_supported: body.supports().len() > 0,
        }
    }

    fn velocity(&self, time: f64) -> DVec2 {
        self.velocity + self.pull * (time - self.since)
    }

    fn outline(&self, time: f64, period: Option<f64>) -> Outline {
        let mut way = self.velocity.midpoint(self.velocity(time)) * (time - self.since);
        if let Some(side) = period {
            way -= ((self.outline.corners[0] + way) / side).floor() * side;
        }
        let corners = self
            .outline
            .corners
            .iter()
            .map(|&corner| corner + way)
            .collect();
        Outline {
            corners,
            ..self.outline
        }
    }
}

#[test]
fn every_contact_comes_when_a_march_over_all_pairs_says() {
    let (mut hits, mut visits) = (0, 0);
    for seed in 0..18 {
        let (mut rig, all) = scatter(&mut Pcg64::seed_from_u64(seed), seed);
        let mut movers: Vec<Mover> = all.iter().map(|&it| Mover::read(&rig, it)).collect();
        let number = |entity: Entity| all.iter().position(|&it| it == entity).unwrap();
        let (shifts, period, mut inside) = (rig.shifts(), rig.period, BTreeSet::new());
        for step in 1..=150 {
            while let Some(contact) = rig.next(0.02 * f64::from(step)) {
                let [a, b] = <[Entity; 2]>::from(pair(contact)).map(number);
                let time = rig.sim.now().as_secs_f64();
                // Only free flight is foreseen here, so a disc that slides is taken on trust.
                let is_free = !movers[a].is_supported && !movers[b].is_supported;
                let [first, second] = [a, b].map(|n| movers[n].outline(time, period));
                let gap = second.gap(first.corners[0], &shifts) - first.radius;
                assert!(
                    gap.abs() < 1e-6 || time == 0.0 || !is_free,
                    "seed {seed}, {time}: {gap}"
                );
                let Contact::Hit(hit) = contact else {
                    assert!(inside.insert((a, b)) || inside.remove(&(a, b)));
                    assert_eq!(
                        inside.contains(&(a, b)),
                        matches!(contact, Contact::Entered { .. })
                    );
                    visits += 1;
                    continue;
                };
                let nudged =
                    second.gap(first.corners[0] + 0.01 * hit.normal, &shifts) - first.radius;
                assert!(
                    (nudged - 0.01).abs() < 1e-6 || !is_free,
                    "seed {seed}, {time}: a wrong normal"
                );
                rig.bounce(contact, 1.0);
                let closing = (movers[b].velocity(time) - movers[a].velocity(time)).dot(hit.normal);
                let share = 1.0 / (1.0 + rig.body(hit.a).mass() / rig.body(hit.b).mass());
                let expected = movers[a].velocity(time) + hit.normal * 2.0 * closing * share;
                let error = rig.velocity(hit.a).distance(expected);
                assert!(
                    error < 1e-6 || closing < 2.0 || !is_free,
                    "seed {seed}, {time}: {error}"
                );
                (movers[a], movers[b]) = (Mover::read(&rig, hit.a), Mover::read(&rig, hit.b));
                hits += 1;
            }
            let time = rig.sim.now().as_secs_f64();
            for (mover, &entity) in movers.iter_mut().zip(&all).filter(|it| it.0.is_supported) {
                *mover = Mover::read(&rig, entity);
            }
            let outlines: Vec<Outline> = movers.iter().map(|it| it.outline(time, period)).collect();
            for (a, round) in outlines.iter().enumerate().filter(|it| it.1.radius > 0.0) {
                for (b, other) in outlines
                    .iter()
                    .enumerate()
                    .filter(|it| it.0 != a && !movers[it.0].is_sensor)
                {
                    let gap = other.gap(round.corners[0], &shifts) - round.radius;
                    if movers[a].is_sensor {
                        let is_seen =
                            gap < 0.0 && (other.corners.len() != 2 || movers[a].senses_walls);
                        assert_eq!(
                            inside.contains(&(a, b)),
                            is_seen,
                            "seed {seed}, {time}: {a} and {b}"
                        );
                    } else {
                        assert!(gap > -1e-6, "seed {seed}, {time}: {a} is {gap} from {b}");
                    }
                }
            }
        }
    }
    assert!(
        hits > 500 && visits > 500,
        "{hits} hits and {visits} visits"
    );
}
