//! Known results for elastic discs.

use hecs_desk::Time;
use hecs_desk::contact::{Shape, dvec2};

use crate::rig::{Rig, assert_near, at, times};

/// G. Galperin, "Playing pool with π" (2003).
#[test]
fn a_heavy_disc_and_a_wall_count_the_digits_of_pi() {
    for (mass, expected) in [(1.0, 3), (1e2, 31), (1e4, 314), (1e6, 3_141), (1e8, 31_415)] {
        let mut rig = Rig::with_grid(10.0, 100);
        rig.add(Shape::wall(dvec2(0.0, -5.0), dvec2(0.0, 5.0)));
        rig.add(Shape::disc(dvec2(3.0, 0.0), 0.2));
        rig.add(
            Shape::disc(dvec2(6.0, 0.0), 1.0)
                .velocity(dvec2(-1.0, 0.0))
                .mass(mass),
        );
        // With no time limit: the run ends because both discs fly off and fall asleep.
        assert_eq!(
            rig.run(f64::INFINITY).len(),
            expected,
            "with a mass of {mass}"
        );
    }
}

/// From the tests of python-billiards.
#[test]
fn a_blow_passes_through_touching_discs() {
    let mut rig = Rig::with_grid(10.0, 100);
    let discs = [-3.0, 0.0, 3.0, 5.0].map(|x| rig.add(Shape::disc(dvec2(x, 0.0), 1.0)));
    rig.steer(discs[0], 1.0, 0.0);
    assert_eq!(times(&rig.run(11.0)), [at(1.0), at(2.0), at(2.0)]);
    assert_eq!(
        discs.map(|disc| rig.position(disc)),
        [-2.0, 1.0, 3.0, 14.0].map(|x| dvec2(x, 0.0))
    );
    assert_eq!(
        discs.map(|disc| rig.velocity(disc)),
        [0.0, 0.0, 0.0, 1.0].map(|x| dvec2(x, 0.0))
    );
}

#[test]
fn a_disc_comes_straight_back_out_of_a_corner() {
    // At once, within one tick, and a nanosecond apart.
    for lag in [0.0, 1e-10, 1e-9] {
        let mut rig = Rig::new();
        rig.fence(100.0);
        let disc =
            rig.add(Shape::disc(dvec2(50.0, 50.0 - 40.0 * lag), 10.0).velocity(dvec2(40.0, 40.0)));
        assert_eq!(rig.run(1.5).len(), 2);
        assert_eq!(rig.velocity(disc), dvec2(-40.0, -40.0));

        // Two hits every two seconds.
        assert_eq!(rig.run(10_000.0).len(), 9_998);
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
    assert_eq!(times(&rig.run(1.0)), [Time::from_ticks(320_727_273)]);
    assert_near(rig.position(disc), 2.0 - 10.0, 0.0);
}

#[test]
fn an_oblique_hit_sends_equal_discs_off_at_right_angles() {
    let mut rig = Rig::new();
    // The line of centres at the hit is (4, 3) / 5.
    let cue = rig.add(Shape::disc(dvec2(10.0, 10.0), 2.5).velocity(dvec2(5.0, 0.0)));
    let ball = rig.add(Shape::disc(dvec2(24.0, 13.0), 2.5));
    assert_eq!(times(&rig.run(3.0)), [at(2.0)]);
    assert_near(rig.velocity(ball), 3.2, 2.4);
    assert_near(rig.velocity(cue), 1.8, -2.4);
}
