//! What a handler may do with a hit.

use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;

use crate::geometry::{barrier, puck};
use crate::rig::{Game, Rig, assert_exact, at, pair, times};

#[test]
fn an_ignored_hit_is_reported_once_and_the_next_still_comes() {
    let mut rig = Rig::new();
    let disc = rig.add(puck(10.0, 1.0));
    rig.add(puck(20.0, 0.0));
    rig.add(barrier(21.5));
    assert_eq!(times(&rig.run_with(30.0, |_, _| {})), [at(8.0), at(10.5)]);
    rig.steer(disc, -1.0, 0.0);
    assert_eq!(times(&rig.run_with(70.0, |_, _| {})), [at(47.5), at(48.0)]);
}

#[test]
fn a_shot_that_slows_as_it_pierces_and_turns_inside_hits_once() {
    let mut rig = Rig::new();
    let shot = rig.add(puck(10.0, 2.0));
    rig.add(Shape::disc(dvec2(25.0, 50.0), 4.0));
    assert_eq!(
        times(&rig.run_with(7.0, |rig, _| rig.steer(shot, 1.0, 0.0))),
        [at(5.0)]
    );
    for (until, speed) in [(7.5, -1.0), (40.0, 1.0)] {
        rig.steer(shot, speed, 0.0);
        assert_eq!(rig.run(until, 1.0), []);
    }
}

#[test]
fn a_walker_stopped_by_a_wall_is_stopped_again_each_time_it_pushes() {
    let mut rig = Rig::new();
    rig.add(barrier(20.0));
    let walker = rig.add(puck(10.0, 0.0));
    for second in 2..50 {
        rig.steer(walker, 11.0, 0.0);
        let log = rig.run_with(f64::from(second), |rig, _| rig.steer(walker, 0.0, 0.0));
        assert_eq!(log.len(), 1);
        assert_exact(rig.position(walker), 19.0, 50.0);
    }
}

#[test]
fn a_walker_that_slides_along_a_slanting_wall_never_gets_through() {
    let mut rig = Rig::new();
    rig.add(Shape::wall(dvec2(0.0, 0.0), dvec2(70.0, 30.0)));
    let (walker, up) = (
        rig.add(Shape::disc(dvec2(10.0, 9.0), 1.0)),
        dvec2(-3.0, 7.0).normalize(),
    );
    for second in 1..200 {
        let push = -up * 5.0 + dvec2(0.7, 0.3) * f64::from(second % 3 - 1);
        rig.steer(walker, push.x, push.y);
        rig.run_with(f64::from(second), |rig, contact| {
            let Contact::Hit(hit) = contact else { return };
            let slide = rig.velocity(walker).reject_from(hit.normal);
            rig.steer(walker, slide.x, slide.y);
        });
        assert!((rig.position(walker).dot(up) - 1.0).abs() < 1e-9);
    }
}

#[test]
fn either_side_or_both_may_be_despawned() {
    for (doomed, later) in [
        ([true, false], 28.0),
        ([false, true], 29.0),
        ([true, true], 0.0),
    ] {
        let mut rig = Rig::new();
        rig.add(barrier(1.0));
        rig.add(barrier(40.0));
        let discs = [rig.add(puck(10.0, 1.0)), rig.add(puck(30.0, -1.0))];
        assert_eq!(pair(rig.next(9.0).unwrap()), (discs[0], discs[1]));
        for (disc, _) in discs.into_iter().zip(doomed).filter(|side| side.1) {
            rig.sim.world_mut().despawn(disc).unwrap();
        }
        let expected = if later > 0.0 { vec![at(later)] } else { vec![] };
        assert_eq!(times(&rig.run(35.0, 1.0)), expected);
    }
}

#[test]
fn a_hit_due_at_this_very_instant_is_dropped_if_a_handler_turns_one_side_away() {
    let mut rig = Rig::new();
    rig.add(barrier(20.0));
    let discs = [30.0, 70.0].map(|y| rig.add(Shape::disc(dvec2(10.0, y), 1.0).velocity(DVec2::X)));
    let log = rig.run_with(30.0, |rig, _| {
        discs
            .into_iter()
            .for_each(|disc| rig.steer(disc, -1.0, 0.0))
    });
    assert_eq!(times(&log), [at(9.0)]);
}

#[test]
fn a_body_may_be_moved_and_resized() {
    let mut rig = Rig::new();
    rig.add(barrier(20.0));
    rig.add(barrier(90.0));
    let disc = rig.add(puck(10.0, 1.0));
    rig.next(9.0).unwrap();
    rig.bodies().set_position(disc, dvec2(50.0, 50.0)).unwrap();
    rig.bodies().set_radius(disc, 25.0).unwrap();
    assert_eq!(times(&rig.run(40.0, 1.0)), [at(24.0)]);
}

#[test]
fn two_meet_only_if_each_meets_the_layer_of_the_other() {
    let [red, blue] = [1, 31].map(Layers::single);
    for (red_meets, blue_meets, hits) in [
        (blue, red, 1),
        (blue, blue, 0),
        (!blue, red, 0),
        (red | blue, Layers::ALL, 1),
    ] {
        let mut rig = Rig::new();
        rig.add(puck(10.0, 1.0).layers(red, red_meets));
        rig.add(puck(20.0, 0.0).layers(blue, blue_meets));
        assert_eq!(rig.run(20.0, 1.0).len(), hits);
    }
}

#[test]
fn bodies_of_two_spaces_never_meet() {
    let mut rig = Rig::new();
    rig.add(puck(10.0, 1.0));
    let space = Space::new(rig.sim.world_mut(), DVec2::ZERO, DVec2::splat(100.0), 10).unwrap();
    let mut bodies = rig.bodies().in_space(space);
    let upstairs = [puck(10.0, 2.0), barrier(21.0)].map(|shape| bodies.spawn(shape, ()).unwrap());
    let log = rig.run(30.0, 1.0);
    assert_eq!((log.len(), pair(log[0].1)), (1, upstairs.into()));
}

#[test]
fn a_hit_comes_first_at_its_instant_sorts_its_sides_and_is_the_cause_of_what_follows()
-> Result<(), Error> {
    struct Ball;
    struct Post;

    let Rig { mut sim, .. } = Rig::new();
    sim.add(Trace::new(100));
    let post = sim.contact()?.spawn(puck(20.0, 0.0), (Post,))?;
    let ball = sim.spawn((Ball,)).entity();
    sim.on(ball)?.set_at(at(8.0), Game::Whistle);
    sim.contact()?.insert(ball, puck(10.0, 1.0))?;

    let first = sim.step()?.unwrap();
    let Game::Touched(Contact::Hit(hit)) = first.event else {
        panic!("{first:?} is no hit");
    };
    assert_eq!(hit.between::<Ball, Ball>(sim.world()), None);
    assert_eq!(hit.between::<Ball, Post>(sim.world()), Some((ball, post)));

    let ticket = sim.on(ball)?.send(Game::Whistle);
    let trace = sim.layer::<Trace<Game>>().unwrap();
    let cause = trace.chain(ticket).next().unwrap();
    assert_eq!((cause.ticket, cause.time), (first.ticket, at(8.0)));
    Ok(())
}

#[test]
fn a_disc_whose_timers_are_all_cancelled_stays_in_its_box() {
    let mut rig = Rig::fenced(100.0, 10);
    let disc = rig.add(puck(50.0, 49.0));
    rig.sim.cancel_all(disc).unwrap();
    assert_eq!(times(&rig.run(2.0, 1.0)), [at(1.0)]);
    rig.sim.on(disc).unwrap().cancel_all();
    assert_eq!(times(&rig.run(5.0, 1.0)), [at(3.0), at(5.0)]);
}
