//! Ends, joints, corners and immovable discs.

use std::f64::consts::TAU;

use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::geometry::{barrier, point, puck, rect, wall};
use crate::rig::{Rig, assert_exact, at, times};

#[test]
fn a_wall_is_hit_from_either_side_and_the_hit_says_where_and_how_hard() {
    for (x, speed) in [(10.0, 3.0), (30.0, -3.0)] {
        let mut rig = Rig::new();
        let (disc, wall) = (rig.add(puck(x, speed)), rig.add(barrier(20.0)));
        let [(time, Contact::Hit(hit))] = rig.run(9.0, 1.0)[..] else {
            panic!("not one hit")
        };
        assert_eq!((time, hit.a, hit.b, hit.speed), (at(3.0), disc, wall, 3.0));
        assert_eq!(
            (hit.point, hit.normal),
            (dvec2(20.0, 50.0), dvec2(-speed / 3.0, 0.0))
        );
    }
}

#[test]
fn the_end_of_a_wall_and_the_corner_of_a_box_deflect_as_a_point_does() {
    let (near, far) = ([24.0, 53.0], [24.0, 90.0]);
    for solid in [wall(near, far), wall(far, near), rect(near, [40.0, 90.0])] {
        let mut rig = Rig::new();
        rig.add(solid);
        let disc = rig.add(Shape::disc(dvec2(10.0, 50.0), 5.0).velocity(dvec2(5.0, 0.0)));
        // The normal is -(4, 3) / 5.
        assert_eq!(times(&rig.run(5.0, 1.0)), [at(2.0)]);
        assert_exact(rig.velocity(disc), -1.4, -4.8);
    }
}

#[test]
fn a_wall_met_end_on_sends_the_disc_back() {
    let mut rig = Rig::new();
    rig.add(Shape::wall(dvec2(20.0, 50.0), dvec2(60.0, 50.0)));
    let disc = rig.add(puck(10.0, 3.0));
    assert_eq!(times(&rig.run(9.0, 1.0)), [at(3.0)]);
    assert_eq!(rig.velocity(disc), dvec2(-3.0, 0.0));
}

#[test]
fn a_disc_slides_along_joined_walls_without_catching() {
    let mut rig = Rig::new();
    let along = dvec2(0.6, 0.8);
    for piece in 0..20 {
        rig.add(Shape::wall(
            along * f64::from(5 * piece),
            along * f64::from(5 * piece + 5),
        ));
    }
    rig.add(Shape::disc(along.perp(), 1.0).velocity(along * 7.0));
    assert_eq!(rig.run(20.0, 1.0), []);
}

#[test]
fn a_hit_on_a_joint_is_one_hit() {
    let mut rig = Rig::new();
    rig.add(Shape::wall(dvec2(20.0, 0.0), dvec2(20.0, 50.0)));
    rig.add(Shape::wall(dvec2(20.0, 50.0), dvec2(20.0, 100.0)));
    let disc = rig.add(Shape::disc(dvec2(10.0, 41.0), 1.0).velocity(dvec2(3.0, 3.0)));
    assert_eq!(times(&rig.run(9.0, 1.0)), [at(3.0)]);
    assert_exact(rig.velocity(disc), -3.0, 3.0);
}

#[test]
fn nothing_escapes_from_a_star_with_sharp_corners_of_both_kinds() {
    let (mut rig, mut rng) = (Rig::new(), Pcg64::seed_from_u64(3));
    let corner = |n: u32| {
        50.0 + DVec2::from_angle(TAU * f64::from(n % 14) / 14.0) * [48.0, 12.0][n as usize % 2]
    };
    for n in 0..14 {
        rig.add(Shape::wall(corner(n), corner(n + 1)));
    }
    let mut discs = Vec::new();
    for n in 0..14 {
        // Each is aimed straight at a corner.
        let centre = 50.0 + (corner(n) - 50.0).normalize() * 6.0;
        discs.push(rig.add(Shape::disc(centre, 0.3).velocity(corner(n) - centre)));
    }
    discs.push(rig.add(Shape::disc(DVec2::splat(50.0), 2.0).velocity(point(&mut rng, -9.0, 9.0))));
    let energy = rig.energy(&discs);
    assert!(rig.run(300.0, 1.0).len() > 5_000);
    for &disc in &discs {
        let centre = rig.position(disc);
        let winding: f64 = (0..14)
            .map(|n| (corner(n) - centre).angle_to(corner(n + 1) - centre))
            .sum();
        assert!(
            (winding - TAU).abs() < 1e-6,
            "a disc is outside, at {centre}"
        );
    }
    assert!((rig.energy(&discs) / energy - 1.0).abs() < 1e-11);
}

#[test]
fn a_bullet_that_crosses_the_grid_within_a_tick_hits_a_thin_wall() {
    let mut rig = Rig::with_grid(0.1, 1000);
    rig.add(Shape::wall(dvec2(0.09, 0.0), dvec2(0.09, 0.1)));
    let bullet = rig.add(Shape::disc(dvec2(0.0, 0.05), 1e-4).velocity(dvec2(1e9, 0.0)));
    assert_eq!(rig.run(1.0, 1.0).len(), 1);
    assert_eq!(rig.velocity(bullet), dvec2(-1e9, 0.0));
}

#[test]
fn a_wall_far_longer_than_the_grid_is_met_anywhere() {
    let mut rig = Rig::new();
    rig.add(Shape::wall(dvec2(-1e9, 0.0), dvec2(1e9, 0.0)));
    for x in [50.0, -5e8] {
        rig.add(Shape::disc(dvec2(x, 9.0), 1.0).velocity(dvec2(0.0, -4.0)));
    }
    assert_eq!(times(&rig.run(9.0, 1.0)), [at(2.0), at(2.0)]);
}

#[test]
fn a_wall_built_behind_a_disc_is_not_hit_and_one_built_ahead_is() {
    let mut rig = Rig::with_grid(100.0, 1);
    rig.add(puck(10.0, 1.0));
    rig.run(10.0, 1.0);
    rig.add(barrier(15.0));
    rig.add(barrier(25.0));
    assert_eq!(times(&rig.run(20.0, 1.0)), [at(14.0)]);
}

#[test]
fn a_door_lets_discs_through_only_while_it_is_open() {
    let mut rig = Rig::new();
    let door = rig.add(barrier(20.0));
    let (early, late) = (rig.add(puck(15.0, 1.0)), rig.add(puck(5.0, 1.0)));
    for (until, meets) in [(3.9, Layers::NONE), (13.9, Layers::ALL)] {
        assert_eq!(rig.run(until, 1.0), []);
        let on = Layers::single(0);
        rig.bodies().set_layers(door, on, meets).unwrap();
    }
    assert_eq!(times(&rig.run(20.0, 1.0)), [at(14.0)]);
    assert_eq!((rig.velocity(early).x, rig.velocity(late).x), (1.0, -1.0));
}

#[test]
fn an_immovable_disc_keeps_its_course_and_bats_others_away() {
    let mut rig = Rig::new();
    let (bat, ball) = (
        rig.add(puck(10.0, 2.0).immovable()),
        rig.add(puck(21.0, -1.0)),
    );
    assert_eq!(times(&rig.run(9.0, 1.0)), [at(3.0)]);
    assert_eq!((rig.velocity(bat).x, rig.velocity(ball).x), (2.0, 5.0));
}

#[test]
fn two_things_that_cannot_be_moved_hit_once_and_pass_through() {
    let mut rig = Rig::new();
    let roller = rig.add(puck(10.0, 1.0).immovable());
    rig.add(puck(20.0, 0.0).immovable());
    rig.add(barrier(30.0));
    assert_eq!(times(&rig.run(40.0, 1.0)), [at(8.0), at(19.0)]);
    assert_exact(rig.position(roller), 50.0, 50.0);
}
