//! Known results for a few discs.

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;

use crate::geometry::{puck, wall};
use crate::jams::count_jams;
use crate::rig::{Rig, assert_exact, at, times};

/// A wall, a disc of mass 1, and one of this `mass` that drives it there.
pub(crate) fn galperin(mass: f64) -> (Rig, [Entity; 2]) {
    let mut rig = Rig::with_grid(10.0, 100);
    rig.add(wall([0.0, -5.0], [0.0, 5.0]));
    let heavy = Shape::disc(dvec2(6.0, 0.0), 1.0).velocity(DVec2::NEG_X);
    let discs = [Shape::disc(dvec2(3.0, 0.0), 0.2), heavy.mass(mass)].map(|disc| rig.add(disc));
    (rig, discs)
}

/// G. Galperin, "Playing pool with π" (2003). The count is the floor of π / atan(1 / √mass).
#[test]
fn a_heavy_disc_and_a_wall_count_the_digits_of_pi_and_are_no_jam() {
    let masses = [1.0, 1e2, 1e4, 1e6, 1e8, 1e10];
    let counts = [3, 31, 314, 3_141, 31_415, 314_159];
    for (mass, expected) in masses.into_iter().zip(counts) {
        let (mut rig, discs) = galperin(mass);
        // With no time limit: the run ends because both discs fly off and fall asleep.
        assert_eq!(
            count_jams(&mut rig, f64::INFINITY, 1.0, 1_000_000),
            (expected, 0)
        );
        assert!((rig.energy(&discs) / (0.5 * mass) - 1.0).abs() < 1e-9);
    }
}

/// From the tests of python-billiards.
#[test]
fn a_blow_passes_through_touching_discs() {
    let mut rig = Rig::with_grid(10.0, 100);
    let discs = [-3.0, 0.0, 3.0, 5.0].map(|x| rig.add(Shape::disc(dvec2(x, 0.0), 1.0)));
    rig.steer(discs[0], 1.0, 0.0);
    assert_eq!(times(&rig.run(11.0, 1.0)), [at(1.0), at(2.0), at(2.0)]);
    for (disc, (x, speed)) in
        discs
            .into_iter()
            .zip([(-2.0, 0.0), (1.0, 0.0), (3.0, 0.0), (14.0, 1.0)])
    {
        assert_eq!(rig.position(disc), dvec2(x, 0.0));
        assert_eq!(rig.velocity(disc), dvec2(speed, 0.0));
    }
}

#[test]
fn a_disc_comes_straight_back_out_of_a_corner() {
    // At once, within one tick, and a nanosecond apart.
    for lag in [0.0, 1e-10, 1e-9] {
        let mut rig = Rig::fenced(100.0, 1000);
        let disc =
            rig.add(Shape::disc(dvec2(50.0, 50.0 - 40.0 * lag), 10.0).velocity(dvec2(40.0, 40.0)));
        assert_eq!(rig.run(1.5, 1.0).len(), 2);
        assert_eq!(rig.velocity(disc), dvec2(-40.0, -40.0));

        // Two hits every two seconds.
        assert_eq!(rig.run(10_000.0, 1.0).len(), 9_998);
        assert!(rig.position(disc).distance(dvec2(50.0, 50.0)) < 1e-6);
        assert_eq!(rig.velocity(disc), dvec2(40.0, 40.0));
    }
}

#[test]
fn a_hit_between_two_ticks_fires_on_the_later_and_bounces_at_the_exact_point() {
    let mut rig = Rig::new();
    rig.add(Shape::wall(dvec2(3.0, -5.0), dvec2(3.0, 5.0)));
    let disc = rig.add(Shape::disc(dvec2(1.0, 0.0), 1.0).velocity(dvec2(11.0, 0.0)));
    // An eleventh of a second is 320,727,272.7 ticks.
    assert_eq!(times(&rig.run(1.0, 1.0)), [Time::from_ticks(320_727_273)]);
    assert_exact(rig.position(disc), 2.0 - 10.0, 0.0);
}

#[test]
fn an_oblique_hit_sends_equal_discs_off_at_right_angles() {
    let mut rig = Rig::new();
    // The line of centres at the hit is (4, 3) / 5.
    let cue = rig.add(Shape::disc(dvec2(10.0, 10.0), 2.5).velocity(dvec2(5.0, 0.0)));
    let ball = rig.add(Shape::disc(dvec2(24.0, 13.0), 2.5));
    assert_eq!(times(&rig.run(3.0, 1.0)), [at(2.0)]);
    assert_exact(rig.velocity(ball), 3.2, 2.4);
    assert_exact(rig.velocity(cue), 1.8, -2.4);
}

#[test]
fn discs_part_at_the_restitution_times_their_closing_speed() {
    for (restitution, after) in [(0.0, [1.0, 1.0]), (0.5, [-0.5, 1.5]), (1.0, [-2.0, 2.0])] {
        let mut rig = Rig::new();
        let discs = [rig.add(puck(10.0, 4.0)), rig.add(puck(20.0, 0.0).mass(3.0))];
        assert_eq!(rig.run(30.0, restitution).len(), 1);
        assert_eq!(discs.map(|disc| rig.velocity(disc).x), after);
    }
}

#[test]
fn both_walls_of_a_corner_take_their_share() {
    let mut rig = Rig::fenced(100.0, 1000);
    let disc = rig.add(Shape::disc(dvec2(50.0, 50.0), 10.0).velocity(dvec2(40.0, 40.0)));
    rig.run(2.0, 0.5);
    assert_eq!(rig.velocity(disc), dvec2(-20.0, -20.0));
}
