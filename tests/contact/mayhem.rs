//! Everything at once, at random: the contacts must fit the geometry, and not depend on the grid.

use std::collections::BTreeSet;

use hecs_desk::contact::{DVec2, Layers};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::geometry::point;
use crate::rig::{Log, Rig, pair};

/// Solids bounce off each other. Ghosts hit everything, and nothing comes of it but a despawn.
const SOLID: Layers = Layers::single(0);
const GHOST: Layers = Layers::single(1);

/// Every body but the fence.
fn cast(rig: &Rig) -> Vec<Entity> {
    let mut query = rig.sim.world().query::<Entity>().with::<&Body>();
    let mut cast: Vec<Entity> = query.iter().collect();
    cast.sort_by_key(|entity| entity.id());
    cast.split_off(4)
}

/// Through hecs. With an odd seed, the layer must find out for itself.
fn despawn(rig: &mut Rig, seed: u64, entity: Entity) {
    match seed % 2 {
        0 => rig.sim.world_mut().despawn(entity).unwrap(),
        _ => rig.despawn_unheard(entity),
    }
}

fn meddle(rig: &mut Rig, seed: u64, rng: &mut Pcg64) {
    let cast = cast(rig);
    let size = 0.1 * f64::from(1 << rng.random_range(0..7u32));
    let (centre, velocity) = (
        point(rng, 1.0, 99.0),
        point(rng, -20.0, 20.0) * f64::from(rng.random_range(0..4u32).min(1)),
    );
    let choice = rng.random_range(0..if cast.len() < 40 { 6 } else { 14u32 });
    let shape = match choice {
        0..=2 => Some(Shape::disc(centre, size)),
        3 => Some(
            Shape::disc(centre, size)
                .layers(GHOST, Layers::ALL)
                .may_overlap(),
        ),
        4 => Some(Shape::sensor(centre, 4.0 * size)),
        _ => None,
    };
    // Many of these are refused for an overlap or a wall, which is part of the test.
    if let Some(shape) = shape {
        return drop(rig.try_add(shape.velocity(velocity)));
    } else if choice == 5 {
        return drop(rig.try_add(Shape::wall(centre, centre + velocity)));
    }
    let entity = cast[rng.random_range(0..cast.len() as u32) as usize];
    match choice {
        6..=8 => despawn(rig, seed, entity),
        9 => rig.sim.despawn(entity).unwrap(),
        10 => _ = rig.bodies().set_velocity(entity, velocity),
        11 => _ = rig.bodies().set_position(entity, centre),
        12 => _ = rig.bodies().set_radius(entity, size),
        _ => {
            let rate = f64::from(rng.random_range(0..3u32)) / 2.0;
            rig.sim.set_rate(entity, rate).unwrap();
        }
    }
}

/// Plays one quarter of a second. What happens depends on nothing but the world and the arguments.
pub(crate) fn round(rig: &mut Rig, seed: u64, round: u32) -> Log {
    let mut rng = Pcg64::seed_from_u64(seed << 32 | u64::from(round));
    (0..3).for_each(|_| meddle(rig, seed, &mut rng));
    rig.run_with(0.25 * f64::from(round + 1), |rig, contact| {
        let Contact::Hit(hit) = contact else { return };
        let ghost = [hit.a, hit.b]
            .into_iter()
            .find(|&side| rig.body(side).layers() == GHOST);
        match ghost {
            None => rig.bounce(contact, 0.9),
            // Not at the start of a round, where hits tie and their order is the grid's to choose.
            Some(ghost) if rig.sim.now().ticks() % 7 == 1 => despawn(rig, seed, ghost),
            Some(_) => {}
        }
    })
}

#[test]
fn solids_stay_apart_and_sensors_know_exactly_who_is_inside() {
    for seed in 0..4 {
        let mut rig = Rig::fenced(100.0, 1 << (5 * seed));
        let (mut visits, mut entered) = (BTreeSet::new(), 0);
        for number in 0..300 {
            for (_, contact) in round(&mut rig, seed, number) {
                match contact {
                    Contact::Entered { .. } => {
                        assert!(visits.insert(pair(contact)), "seed {seed}: entered twice");
                        entered += 1;
                    }
                    Contact::Left { .. } => {
                        assert!(visits.remove(&pair(contact)), "seed {seed}: never entered")
                    }
                    _ => {}
                }
            }
            let cast = cast(&rig);
            let is_disc = |entity: &Entity| {
                !rig.body(*entity).is_sensor() && rig.body(*entity).wall().is_none()
            };
            for disc in cast.iter().copied().filter(is_disc) {
                for &other in cast.iter().filter(|&&other| other != disc) {
                    let gap = rig.outline(other).gap(rig.position(disc), &[DVec2::ZERO])
                        - rig.body(disc).radius();
                    if rig.body(other).is_sensor() {
                        assert_eq!(
                            visits.contains(&(other, disc)),
                            gap < 0.0,
                            "seed {seed}, round {number}"
                        );
                    } else if [disc, other]
                        .iter()
                        .all(|&side| rig.body(side).layers() == SOLID)
                    {
                        assert!(gap > -1e-9, "seed {seed}, round {number}: {gap}");
                    }
                }
            }
            visits.retain(|&(sensor, _)| rig.sim.world().contains(sensor));
        }
        rig.run_with(75.1, |rig, contact| {
            if let Contact::Left { .. } = contact {
                visits.remove(&pair(contact));
            }
            rig.bounce(contact, 1.0);
        });
        assert!(
            visits
                .iter()
                .all(|&(_, body)| rig.sim.world().contains(body)),
            "seed {seed}: a loss went unheard"
        );
        assert!(entered > 50, "seed {seed}: only {entered} visits");
    }
}

#[test]
fn the_hits_are_the_same_to_the_bit_on_any_grid() {
    for seed in 0..6 {
        let [coarse, middling, fine] = [1, 200, 50_000].map(|bodies| {
            let mut rig = Rig::fenced(100.0, bodies);
            let mut log: Log = (0..300)
                .flat_map(|number| round(&mut rig, seed, number))
                .collect();
            log.retain(|entry| matches!(entry.1, Contact::Hit(_)));
            log.sort_by_key(|&(time, contact)| (time, pair(contact)));
            log
        });
        assert!(coarse.len() > 500);
        for other in [middling, fine] {
            assert_eq!(
                coarse.iter().zip(&other).find(|(a, b)| a != b),
                None,
                "seed {seed}"
            );
            assert_eq!(coarse.len(), other.len());
        }
    }
}

/// The fingerprints were taken with the first release, and must never change.
#[test]
fn random_changes_run_as_they_did_on_any_grid() {
    for (bodies, released) in [
        (1, 13968705340088807478),
        (200, 15982795368076828665),
        (50_000, 12505965398522160290),
    ] {
        let mut rig = Rig::fenced(100.0, bodies);
        (0..200).for_each(|number| drop(round(&mut rig, 7, number)));
        assert_eq!(rig.fingerprint(), released);
    }
}
