//! The grid against a solver that has none, and shares no code with it.

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::rig::Rig;

const SIDE: f64 = 100.0;

struct Disc {
    position: DVec2,
    velocity: DVec2,
    radius: f64,
    mass: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Other {
    Disc(usize),
    Wall { axis: usize },
}

/// Tries every pair and every wall, moves everything on to the first hit, and bounces it.
fn solve_next(discs: &mut [Disc]) -> (f64, usize, Other) {
    let mut first = (f64::INFINITY, 0, Other::Disc(0));
    for (i, a) in discs.iter().enumerate() {
        for axis in 0..2 {
            let stop = if a.velocity[axis] > 0.0 {
                SIDE - a.radius
            } else {
                a.radius
            };
            let time = (stop - a.position[axis]) / a.velocity[axis];
            if time < first.0 {
                first = (time, i, Other::Wall { axis });
            }
        }
        for (j, b) in discs.iter().enumerate().skip(i + 1) {
            let (d, v) = (b.position - a.position, b.velocity - a.velocity);
            let root =
                (d.dot(v).powi(2) - v.dot(v) * (d.dot(d) - (a.radius + b.radius).powi(2))).sqrt();
            let time = (-d.dot(v) - root) / v.dot(v);
            if d.dot(v) < 0.0 && time < first.0 {
                first = (time, i, Other::Disc(j));
            }
        }
    }
    let (time, i, other) = first;
    discs
        .iter_mut()
        .for_each(|disc| disc.position += disc.velocity * time);
    match other {
        Other::Wall { axis } => discs[i].velocity[axis] *= -1.0,
        Other::Disc(j) => {
            let [a, b] = discs.get_disjoint_mut([i, j]).unwrap();
            let d = b.position - a.position;
            let push = d * (2.0 * (b.velocity - a.velocity).dot(d) / d.dot(d) / (a.mass + b.mass));
            a.velocity += push * b.mass;
            b.velocity -= push * a.mass;
        }
    }
    first
}

fn read(rig: &Rig, entities: &[Entity]) -> Vec<Disc> {
    let disc = |&entity| {
        let body = rig.body(entity);
        Disc {
            position: rig.position(entity),
            velocity: body.velocity(),
            radius: body.radius(),
            mass: body.mass(),
        }
    };
    entities.iter().map(disc).collect()
}

#[test]
fn the_grid_finds_the_hits_that_all_pairs_find() {
    for seed in 0..40 {
        let mut rng = Pcg64::seed_from_u64(seed);
        // Grids from far too coarse to far too fine, some of which cover only a part of the box.
        let mut rig = Rig::with_grid([100.0, 100.0, 30.0][seed as usize % 3], 1 << (seed % 16));
        rig.fence(DVec2::splat(SIDE));
        let entities: Vec<Entity> = (0..60)
            .map(|n| {
                let radius = [20.0, 8.0, 5.0].get(n).copied();
                let radius = radius.unwrap_or_else(|| 0.02 * 100f64.powf(rng.random()));
                let mass = rng.random_range(0.2..5.0);
                rig.scatter(&mut rng, SIDE, radius, mass)
            })
            .collect();

        // The motion is chaotic, so the solver starts afresh before rounding can grow.
        for _ in 0..12 {
            let (mut discs, mut time) = (read(&rig, &entities), rig.sim.now().as_secs_f64());
            for _ in 0..25 {
                let (delay, i, other) = solve_next(&mut discs);
                time += delay;
                let Some(contact @ Contact::Hit(hit)) = rig.next(f64::INFINITY) else {
                    panic!("seed {seed}: no hit at {time}");
                };
                rig.bounce(contact, 1.0);
                let error = (rig.sim.now().as_secs_f64() - time).abs();
                assert!(error < 1e-6, "seed {seed} at {time}");
                assert_eq!(hit.a, entities[i], "seed {seed} at {time}");
                match other {
                    Other::Disc(j) => assert_eq!(hit.b, entities[j]),
                    Other::Wall { axis } => {
                        assert_eq!(hit.normal.abs(), dvec2(1.0 - axis as f64, axis as f64))
                    }
                }
                let error = rig.velocity(hit.a).distance(discs[i].velocity);
                assert!(error < 1e-4, "seed {seed} at {time}");
            }
        }
    }
}
