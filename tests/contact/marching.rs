//! Every shape and acceleration against a solver that has no grid and solves no equation: it moves
//! all bodies on in small steps, and measures every pair.

use std::collections::BTreeSet;

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::rig::{at, pair, point};
use crate::stage::{GRAVITY, Game, Outline, Stage, random_polygon};

/// On grids from far too coarse to far too fine. One space in three wraps, and the rest have a fence.
pub(crate) fn scatter(rng: &mut Pcg64, seed: u64) -> (Stage, Vec<Entity>) {
    let wraps = seed.is_multiple_of(3);
    let side = if seed % 6 == 1 { 15.0 } else { 40.0 };
    let mut stage = Stage::with_grid(side, 1 << (seed % 14), wraps);
    let fence = Shape::walls_around(DVec2::ZERO, DVec2::splat(40.0));
    let mut all: Vec<Entity> = fence
        .into_iter()
        .filter(|_| !wraps)
        .map(|wall| stage.add(wall))
        .collect();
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
        all.extend(stage.bodies().spawn(shape, ()).ok());
    }
    (stage, all)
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
    fn read(stage: &Stage, entity: Entity) -> Self {
        let (body, now) = (stage.body(entity), stage.sim.now());
        Self {
            outline: stage.outline(entity),
            since: now.as_secs_f64(),
            velocity: body.velocity_at(now),
            pull: body.acceleration(),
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
        let (mut stage, all) = scatter(&mut Pcg64::seed_from_u64(seed), seed);
        let mut movers: Vec<Mover> = all.iter().map(|&it| Mover::read(&stage, it)).collect();
        let number = |entity: Entity| all.iter().position(|&it| it == entity).unwrap();
        let (shifts, period, mut inside) = (stage.shifts(), stage.period, BTreeSet::new());
        for step in 1..=150 {
            while let Some(fired) = stage.sim.step_until(at(0.02 * f64::from(step))).unwrap() {
                let Game::Touched(contact) = fired.event else {
                    panic!()
                };
                let ([a, b], time) = (
                    <[Entity; 2]>::from(pair(contact)).map(number),
                    fired.time.as_secs_f64(),
                );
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
                stage.bodies().bounce(hit, 1.0).unwrap();
                let closing = (movers[b].velocity(time) - movers[a].velocity(time)).dot(hit.normal);
                let share = 1.0 / (1.0 + stage.body(hit.a).mass() / stage.body(hit.b).mass());
                let expected = movers[a].velocity(time) + hit.normal * 2.0 * closing * share;
                let error = stage.velocity(hit.a).distance(expected);
                assert!(
                    error < 1e-6 || closing < 2.0 || !is_free,
                    "seed {seed}, {time}: {error}"
                );
                (movers[a], movers[b]) = (Mover::read(&stage, hit.a), Mover::read(&stage, hit.b));
                hits += 1;
            }
            let time = stage.sim.now().as_secs_f64();
            for (mover, &entity) in movers.iter_mut().zip(&all).filter(|it| it.0.is_supported) {
                *mover = Mover::read(&stage, entity);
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

mod saving {
    use hecs_desk::contact::Layers;
    use hecs_desk::save::Format;

    use super::*;
    use crate::stage::{assert_at, assert_close, ball, rect, wall};

    /// The world of `scene`, as format 1 of the extras saved it. Never write it again.
    const FIXTURE: &str = include_str!("fixtures/falling.json");

    fn load(stage: &mut Stage, bytes: &[u8]) -> Result<(), Error> {
        let snapshot = stage.sim.schema().from_bytes(bytes)?;
        stage.sim.restore(&snapshot)
    }

    fn meddle(stage: &mut Stage, all: &[Entity], rng: &mut Pcg64) {
        let (entity, vector) = (
            all[rng.random_range(4..28u32) as usize],
            point(rng, -9.0, 9.0),
        );
        // Many are refused, and alike on both sides.
        let _refused = match rng.random_range(0..9u32) {
            0 => stage.sim.despawn(entity),
            1 | 2 => stage.sim.set_rate(entity, (vector.x / 4.0).max(0.0)),
            3 => stage
                .bodies()
                .set_velocity(entity, vector)
                .map_err(Into::into),
            4 => stage
                .bodies()
                .set_position(entity, vector + 20.0)
                .map_err(Into::into),
            5 => stage
                .bodies()
                .set_radius(entity, vector.x / 4.0)
                .map_err(Into::into),
            _ => stage
                .bodies()
                .set_acceleration(entity, 3.0 * GRAVITY)
                .map_err(Into::into),
        };
    }

    #[test]
    fn a_copy_that_is_loaded_again_and_again_keeps_step_through_any_change() {
        for seed in 6..14 {
            let [(mut original, all), (mut copy, _)] =
                [(); 2].map(|()| scatter(&mut Pcg64::seed_from_u64(seed), seed));
            for round in 1..60u32 {
                let [expected, found] = [&mut original, &mut copy].map(|stage| {
                    meddle(
                        stage,
                        &all,
                        &mut Pcg64::seed_from_u64(seed << 8 | u64::from(round)),
                    );
                    (
                        stage.run(0.1 * f64::from(round), 0.3),
                        stage.sim.scheduler().fingerprint(),
                    )
                });
                assert!(found == expected, "seed {seed}, round {round}");
                if round % 3 == 0 {
                    let format = [Format::Binary, Format::Json][seed as usize % 2];
                    let bytes = copy.sim.snapshot().unwrap().to_bytes(format).unwrap();
                    load(&mut copy, &bytes).unwrap();
                }
            }
        }
    }

    /// In a space that wraps: a sleeper on a box, a slider, a ball in flight, and a sensor of walls.
    fn scene() -> (Stage, [Entity; 6]) {
        let mut stage = Stage::with_grid(40.0, 20, true);
        let shapes = [
            rect([0.0, 9.0], [9.0, 10.0]),
            ball(2.0, 11.0, 1.0),
            wall([20.0, 30.0], [28.0, 24.0]),
            ball(20.6, 30.8, 1.0),
            ball(6.0, 15.9, 1.0),
            Shape::sensor(dvec2(24.0, 24.0), 2.5)
                .sensing_walls()
                .layers(Layers::single(0), Layers::ALL),
        ];
        let entities = shapes.map(|shape| stage.add(shape));
        stage.run(0.5, 0.0);
        (stage, entities)
    }

    #[test]
    fn a_save_with_extras_of_format_1_goes_on() {
        let (mut stage, [floor, sleeper, _, slider, flier, _]) = (Stage::new(), scene().1);
        load(&mut stage, FIXTURE.as_bytes()).unwrap();
        assert_close(stage.position(flier), 6.0, 15.9 - 4.9 / 4.0);
        let log = stage.run(1.0, 0.0);
        assert_at(log.last().unwrap().0, 1.0);
        assert_close(stage.position(slider), 20.6 + 0.48 * 4.9, 30.8 - 0.36 * 4.9);
        stage.sim.despawn(floor).unwrap();
        stage.run(3.0, 0.0);
        assert_close(stage.position(sleeper), 2.0, 11.0 - 19.6 + 40.0);
    }

    #[test]
    fn a_world_that_is_loaded_without_a_sim_has_its_extras() {
        let (stage, entities) = scene();
        let (world, scheduler) = stage
            .sim
            .schema()
            .from_bytes(FIXTURE.as_bytes())
            .unwrap()
            .restore()
            .unwrap();
        let sim = Sim::from_parts(world, scheduler);
        for entity in entities {
            assert_eq!(
                sim.world().get::<&Body>(entity).unwrap().motion(),
                stage.body(entity).motion()
            );
        }
    }

    #[test]
    fn extras_of_a_later_format_are_refused() {
        let lines = FIXTURE
            .lines()
            .filter(|line| !line.contains("\"checksum\""));
        let text: String = lines.map(str::trim).collect();
        for component in ["contact.extra", "contact.wrap"] {
            let (before, after) = text.split_at(text.find(component).unwrap());
            let edited = before.to_owned()
                + &after
                    .replace(' ', "")
                    .replacen("\"version\":1", "\"version\":2", 1);
            let error = load(&mut Stage::new(), edited.as_bytes()).unwrap_err();
            assert!(error.to_string().contains("format 2"), "{error}");
        }
    }
}
