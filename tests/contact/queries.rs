//! Queries against a look at every body.

use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::geometry::{barrier, point, puck};
use crate::rig::Rig;

#[test]
fn queries_agree_with_a_look_at_every_disc() {
    let (mut rig, mut rng) = (Rig::new(), Pcg64::seed_from_u64(5));
    let discs: Vec<Entity> = (0..400)
        .map(|n| {
            let disc = Shape::disc(
                point(&mut rng, -20.0, 120.0),
                0.01 * 2000f64.powf(rng.random()),
            );
            rig.add(
                disc.velocity(point(&mut rng, -3.0, 3.0))
                    .layers(Layers::single(n % 8), Layers::NONE),
            )
        })
        .collect();
    for round in 0..200 {
        rig.run(0.1 * f64::from(round), 1.0);
        let layers = Layers::single(round % 8) | Layers::single(0);
        let (centre, range) = (point(&mut rng, -60.0, 160.0), rng.random_range(0.0..40.0));
        let mut all = discs.clone();
        all.retain(|&disc| rig.body(disc).layers() & layers != Layers::NONE);
        let gap =
            |disc: Entity, to: DVec2| rig.position(disc).distance(to) - rig.body(disc).radius();

        let (min, max) = (centre - range, centre + 0.5 * range);
        let mut seen = all.clone();
        seen.retain(|&disc| gap(disc, rig.position(disc).clamp(min, max)) <= 0.0);
        assert_eq!(rig.seen(min, max, layers), seen);

        all.sort_by(|&a, &b| gap(a, centre).total_cmp(&gap(b, centre)));
        let (space, world, now) = (rig.space(), rig.sim.world(), rig.sim.now());
        let nearest = |range: f64| space.nearest(world, now, centre, range, layers);
        let first = nearest(f64::INFINITY).unwrap();
        assert_eq!(
            (first.entity, first.position),
            (all[0], rig.position(all[0]))
        );
        let second = space.nearest_where(world, now, centre, 1e3, layers, |disc| disc != all[0]);
        assert_eq!(second.unwrap().entity, all[1]);

        all.retain(|&disc| gap(disc, centre) <= range);
        let within = space.within(world, now, centre, range, layers);
        assert!(within.iter().map(|nearby| nearby.entity).eq(all));
        assert_eq!(nearest(range), within.first().copied());
    }
}

#[test]
fn a_wall_is_found_once_by_its_nearest_point_and_a_sensor_only_for_drawing() {
    let mut rig = Rig::new();
    let (wall, sensor) = (
        rig.add(barrier(20.0)),
        rig.add(Shape::sensor(dvec2(10.0, 33.0), 5.0)),
    );
    rig.add(Shape::wall(dvec2(0.0, 90.0), dvec2(90.0, 0.0)).layers(Layers::single(1), Layers::ALL));
    let [found] = rig.bodies().within(dvec2(10.0, 33.0), 30.0, Layers::ALL)[..] else {
        panic!("not one body");
    };
    assert_eq!(
        (found.entity, found.position, found.distance),
        (wall, dvec2(20.0, 33.0), 10.0)
    );
    assert_eq!(
        rig.seen(DVec2::ZERO, DVec2::splat(44.0), Layers::ALL),
        [wall, sensor]
    );
}

#[test]
fn of_two_as_near_the_older_comes_first_whatever_their_ids() {
    let mut rig = Rig::new();
    let spare = rig.sim.world_mut().spawn(());
    let older = rig.add(puck(60.0, 0.0));
    rig.sim.world_mut().despawn(spare).unwrap();
    assert!(rig.add(puck(40.0, 0.0)).id() < older.id());
    let found = rig.bodies().nearest(dvec2(50.0, 50.0), 20.0, Layers::ALL);
    assert_eq!(found.unwrap().entity, older);
}

#[test]
fn a_nan_finds_nothing() {
    let mut rig = Rig::new();
    rig.add(puck(50.0, 0.0));
    rig.add(barrier(0.0));
    for (centre, range) in [
        (DVec2::NAN, 1e3),
        (DVec2::ZERO, f64::NAN),
        (DVec2::NAN, f64::INFINITY),
    ] {
        assert_eq!(rig.bodies().within(centre, range, Layers::ALL), []);
        assert_eq!(rig.bodies().nearest(centre, range, Layers::ALL), None);
        assert_eq!(rig.seen(centre - range, centre + range, Layers::ALL), []);
    }
}
