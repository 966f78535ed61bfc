//! Casts of rays and discs.

use hecs_desk::contact::{Cast, DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::geometry::{point, rect, wall};
use crate::marching::scatter;
use crate::rig::{Rig, assert_close};

#[test]
fn a_ray_meets_a_disc_at_its_edge() {
    let mut rig = Rig::new();
    let disc = rig.add(Shape::disc(dvec2(5.0, 0.6), 1.0));
    let mut ray_to = |x: f64| rig.bodies().cast(Cast::ray(DVec2::ZERO, dvec2(x, 0.0)));
    let found = ray_to(1e9).unwrap();
    assert!(found.entity == disc && (found.distance - 4.2).abs() < 1e-12);
    assert_close(found.normal, -0.8, -0.6);
    assert_close(found.point, 4.2, 0.0);
    assert_eq!(ray_to(4.1), None);
}

#[test]
fn a_cast_passes_its_caster_sensors_other_layers_and_what_is_filtered_or_gone() {
    struct Glass;
    let mut rig = Rig::new();
    rig.add(Shape::disc(DVec2::ZERO, 1.0));
    rig.add(Shape::sensor(dvec2(3.0, 0.0), 1.0));
    let gone = rig.add(Shape::disc(dvec2(4.0, 0.0), 1.0));
    rig.despawn_unheard(gone);
    rig.add(wall([6.0, -1.0], [6.0, 1.0]).layers(Layers::single(1), Layers::ALL));
    rig.bodies()
        .spawn(rect([8.0, -1.0], [9.0, 1.0]), (Glass,))
        .unwrap();
    rig.add(rect([30.0, -1.0], [31.0, 1.0]));

    let bodies = rig.bodies();
    for radius in [0.0, 0.5] {
        let cast = Cast::disc(dvec2(-0.2, 0.0), dvec2(99.0, 0.0), radius);
        let solid = cast.layers(Layers::single(0));
        // A filter may itself make a query.
        let opaque = solid.filter(|body| !body.has::<Glass>() && bodies.cast(cast).is_some());
        for (found, x) in [
            (bodies.cast(cast), 6.0),
            (bodies.cast(solid), 8.0),
            (bodies.cast(opaque), 30.0),
        ] {
            assert_close(found.unwrap().point, x, 0.0);
            assert!((found.unwrap().distance - (x + 0.2 - radius)).abs() < 1e-12);
        }
    }
}

#[test]
fn a_ray_finds_no_crack_at_a_corner_and_nonsense_finds_nothing() {
    let mut rig = Rig::new();
    rig.add(rect([0.3, 0.3], [0.7, 0.7]));
    let found = rig.bodies().cast(Cast::ray(DVec2::ZERO, DVec2::ONE));
    assert_close(found.unwrap().point, 0.3, 0.3);
    for cast in [
        Cast::ray(DVec2::ZERO, DVec2::ZERO),
        Cast::ray(DVec2::NAN, DVec2::ONE),
        Cast::ray(DVec2::ZERO, DVec2::INFINITY),
        Cast::disc(DVec2::ZERO, DVec2::ONE, -1.0),
        Cast::disc(DVec2::ZERO, DVec2::ONE, f64::NAN),
    ] {
        assert_eq!(rig.bodies().cast(cast), None);
    }
}

#[test]
fn casts_stop_where_a_march_against_every_body_does() {
    let mut found = 0;
    for seed in 0..12 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let (mut rig, all) = scatter(&mut rng, seed);
        rig.run(0.5, 1.0);
        let shifts = rig.shifts();
        let solids = all.iter().filter(|&&it| !rig.body(it).is_sensor());
        let solids: Vec<_> = solids.map(|&it| (it, rig.outline(it))).collect();
        for _ in 0..30 {
            let (from, to) = (point(&mut rng, -20.0, 60.0), point(&mut rng, -20.0, 60.0));
            let radius = rng.random_range(-1.0..1.0f64).max(0.0);
            let gaps = |distance: f64| {
                let point = from + (to - from).normalize() * distance;
                let point = rig
                    .period
                    .map_or(point, |side| point.rem_euclid(DVec2::splat(side)));
                let gaps = solids
                    .iter()
                    .map(|(it, outline)| (outline.gap(point, &shifts) - radius, *it));
                gaps.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
            };
            if gaps(0.0).0 < 0.0 {
                continue;
            }
            // No body is nearer than the least gap, so a step of that length passes none.
            let (mut distance, mut expected) = (0.0, None);
            while distance < from.distance(to) && expected.is_none() {
                let (gap, entity) = gaps(distance);
                (distance, expected) = (distance + gap, (gap < 1e-9).then_some(entity));
            }
            let obstacle = rig.bodies().cast(Cast::disc(from, to, radius));
            assert_eq!(obstacle.map(|it| it.entity), expected, "seed {seed}");
            assert!(obstacle.is_none_or(|it| (it.distance - distance).abs() < 1e-6));
            found += u32::from(obstacle.is_some());
        }
    }
    assert!(found > 100, "{found}");
}
