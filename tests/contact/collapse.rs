//! Inelastic bounces, and the cases that would hit for ever.

use hecs_desk::contact::{Shape, dvec2};
use hecs_desk::hecs::Entity;
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::rig::{Rig, assert_near, barrier, puck};

#[test]
fn discs_part_at_the_restitution_times_their_closing_speed() {
    for (restitution, after) in [(0.0, [1.0, 1.0]), (0.5, [-0.5, 1.5]), (1.0, [-2.0, 2.0])] {
        let mut rig = Rig::new();
        let discs = [rig.add(puck(10.0, 4.0)), rig.add(puck(20.0, 0.0).mass(3.0))];
        assert_eq!(
            rig.run_with(30.0, |rig, contact| rig.bounce(contact, restitution))
                .len(),
            1
        );
        assert_eq!(discs.map(|disc| rig.velocity(disc).x), after);
    }
}

#[test]
fn both_walls_of_a_corner_take_their_share() {
    let mut rig = Rig::new();
    rig.fence(100.0);
    let disc = rig.add(Shape::disc(dvec2(50.0, 50.0), 10.0).velocity(dvec2(40.0, 40.0)));
    rig.run_with(2.0, |rig, contact| rig.bounce(contact, 0.5));
    assert_eq!(rig.velocity(disc), dvec2(-20.0, -20.0));
}

/// Three discs in a line collapse below a restitution of 7 - 4√3, about 0.072.
#[test]
fn a_row_that_would_collapse_goes_on_with_its_momentum() {
    for (count, restitution) in [(3, 0.0), (3, 0.05), (20, 0.0), (20, 0.3)] {
        let mut rig = Rig::new();
        let mut discs = vec![rig.add(puck(5.0, 1.0))];
        discs.extend((1..count).map(|n| rig.add(puck(7.0 + 2.01 * f64::from(n), 0.0))));
        let log = rig.run_with(40.0, |rig, contact| rig.bounce(contact, restitution));
        assert!(log.len() < 100_000, "{} hits", log.len());
        rig.assert_apart_and_inside(&discs, 100.0);
        let momentum: f64 = discs.iter().map(|&disc| rig.velocity(disc).x).sum();
        assert!(
            (momentum - 1.0).abs() < 1e-9,
            "{count} discs at {restitution}: {momentum}"
        );
        assert!(discs.is_sorted_by_key(|&disc| rig.position(disc).x));
    }
}

#[test]
fn a_cooling_gas_clumps_and_loses_no_disc() {
    for restitution in [0.0, 0.2, 0.6] {
        let (mut rig, mut rng) = (Rig::with_grid(40.0, 200), Pcg64::seed_from_u64(4));
        rig.fence(40.0);
        let discs: Vec<Entity> = (0..200)
            .map(|_| rig.scatter(&mut rng, 40.0, 1.0, 1.0))
            .collect();
        let energy = rig.energy(&discs);
        rig.run_with(100.0, |rig, contact| rig.bounce(contact, restitution));
        rig.assert_apart_and_inside(&discs, 40.0);
        assert!(rig.energy(&discs) < 0.01 * energy);
    }
}

#[test]
fn a_disc_wedged_between_two_walls_slides_along_them() {
    for slack in [0.0, 1e-9] {
        let mut rig = Rig::new();
        rig.add(barrier(9.0));
        rig.add(barrier(11.0 + slack));
        let disc = rig.add(Shape::disc(dvec2(10.0, 10.0), 1.0).velocity(dvec2(3.0, 2.0)));
        rig.run(5.0);
        assert_near(rig.velocity(disc), 0.0, 2.0);
        assert!(rig.position(disc).distance(dvec2(10.0, 20.0)) < 1e-8);
    }
}

#[test]
fn a_row_wedged_between_two_walls_stops() {
    let mut rig = Rig::with_grid(10.0, 10);
    rig.fence(10.0);
    let discs = [1.0, 3.0, 5.0, 7.0, 9.0].map(|x| rig.add(Shape::disc(dvec2(x, 5.0), 1.0)));
    rig.steer(discs[2], 1.0, 0.0);
    rig.run(5.0);
    rig.assert_apart_and_inside(&discs, 10.0);
    assert!(rig.energy(&discs) < 1e-20);
}

#[test]
fn a_press_stops_rather_than_crush_a_disc_through_a_wall() {
    for restitution in [0.0, 0.5, 1.0] {
        let mut rig = Rig::new();
        rig.fence(100.0);
        let discs = [
            rig.add(puck(90.0, 1.0).immovable()),
            rig.add(puck(97.0, 0.0)),
        ];
        rig.run_with(20.0, |rig, contact| rig.bounce(contact, restitution));
        rig.assert_apart_and_inside(&discs, 100.0);
        assert_eq!(rig.velocity(discs[0]).x, 0.0);
        assert!((rig.position(discs[0]).x - 97.0).abs() < 1e-3);
    }
}
