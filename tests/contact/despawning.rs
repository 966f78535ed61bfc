//! Bodies that go, whether or not the layer is told.

use hecs_desk::contact::{DVec2, Layers, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::save::Format;

use crate::geometry::{barrier, puck};
use crate::rig::{Rig, at, pair, times};
use crate::saving::reloaded;

const WAYS_TO_GO: [fn(&mut Rig, Entity); 5] = [
    |rig, entity| rig.sim.despawn(entity).unwrap(),
    |rig, entity| rig.bodies().remove(entity).unwrap(),
    |rig, entity| rig.sim.world_mut().despawn(entity).unwrap(),
    |rig, entity| drop(rig.sim.world_mut().remove_one::<Body>(entity).unwrap()),
    Rig::despawn_unheard,
];

#[test]
fn the_survivor_goes_on_to_hit_what_was_behind() {
    for go in WAYS_TO_GO {
        for obstacle in [puck(20.0, 0.0), puck(28.0, -1.0), barrier(19.0)] {
            for bodies in [1, 1000] {
                let mut rig = Rig::with_grid(100.0, bodies);
                let (disc, wall) = (rig.add(puck(10.0, 1.0)), rig.add(barrier(40.0)));
                let obstacle = rig.add(obstacle);
                assert_eq!(rig.run(7.999, 1.0), []);
                go(&mut rig, obstacle);
                let log = rig.run(40.0, 1.0);
                assert_eq!(times(&log), [at(29.0)]);
                assert_eq!(pair(log[0].1), (disc, wall));
            }
        }
    }
}

#[test]
fn an_entity_that_takes_over_the_id_is_not_mistaken_for_the_old_one() {
    let mut rig = Rig::with_grid(100.0, 1);
    let old = rig.add(puck(20.0, 0.0));
    rig.add(puck(10.0, 1.0));
    rig.despawn_unheard(old);
    let new = rig.add(puck(30.0, 0.0));
    assert_eq!(new.id(), old.id());
    assert_eq!(times(&rig.run(40.0, 1.0)), [at(18.0)]);
}

#[test]
fn a_cleared_world_starts_afresh_though_its_handles_repeat() {
    let mut rig = Rig::new();
    let before = [rig.add(puck(20.0, 0.0)), rig.add(puck(17.0, 1.0))];
    rig.sim.world_mut().clear();
    Space::new(rig.sim.world_mut(), DVec2::ZERO, DVec2::splat(100.0), 1000).unwrap();
    assert_eq!([rig.add(puck(20.0, 0.0)), rig.add(puck(10.0, 1.0))], before);
    assert_eq!(times(&rig.run(40.0, 1.0)), [at(8.0)]);
}

#[test]
fn the_place_of_a_despawned_body_is_free_and_queries_do_not_find_it() {
    for go in WAYS_TO_GO {
        let (mut rig, centre) = (Rig::new(), dvec2(20.0, 50.0));
        let gone = rig.add(puck(20.0, 0.0));
        go(&mut rig, gone);
        rig.sim.world_mut().spawn(());
        assert_eq!(rig.seen(centre - 5.0, centre + 5.0, Layers::ALL), []);
        assert_eq!(
            rig.bodies().nearest(centre, f64::INFINITY, Layers::ALL),
            None
        );
        rig.add(puck(20.0, 0.0));
    }
}

#[test]
fn a_sensor_hears_of_a_loss_at_once_if_told_and_else_at_its_roll_call() {
    for (go, heard) in WAYS_TO_GO.into_iter().zip([1.05, 1.05, 1.05, 1.05, 1.1]) {
        let mut rig = Rig::new();
        let sensor = rig.add(Shape::sensor(dvec2(50.0, 50.0), 10.0));
        let bodies = [47.0, 50.0, 53.0].map(|x| rig.add(puck(x, 0.0)));
        assert_eq!(rig.run(1.05, 1.0).len(), 3);
        bodies.into_iter().for_each(|body| go(&mut rig, body));
        assert_eq!(rig.bodies().inside(sensor), []);
        assert_eq!(
            rig.run(f64::INFINITY, 1.0),
            bodies.map(|body| (at(heard), Contact::Left { sensor, body }))
        );
    }
}

#[test]
fn a_sensor_that_goes_says_who_left_even_after_a_load_and_then_nothing_more() {
    let replace: fn(&mut Rig, Entity) =
        |rig, sensor| rig.bodies().insert(sensor, barrier(1.0)).unwrap();
    for go in WAYS_TO_GO[..4].iter().chain([&replace]) {
        let mut rig = Rig::new();
        let sensor = rig.add(Shape::sensor(dvec2(50.0, 50.0), 10.0));
        let [ball, rock, _] = [(50.0, 1.0), (45.0, 0.0), (30.0, 0.1)]
            .map(|(x, speed)| rig.add(puck(x, speed).layers(Layers::single(1), Layers::single(0))));
        assert_eq!(rig.run(1.0, 1.0).len(), 2);
        // The sensor goes before it has had its turn to report the rock.
        rig.sim.despawn(rock).unwrap();
        go(&mut rig, sensor);
        let left = [rock, ball].map(|body| (at(1.0), Contact::Left { sensor, body }));
        assert_eq!(
            reloaded(&mut rig, Format::Binary).run(f64::INFINITY, 1.0),
            left
        );
        assert_eq!(rig.run(f64::INFINITY, 1.0), left);
    }
}

#[test]
fn memory_does_not_grow_with_the_number_despawned() {
    let mut rig = Rig::new();
    rig.add(Shape::sensor(dvec2(50.0, 50.0), 30.0));
    rig.add(Shape::disc(dvec2(60.0, 50.0), 5.0).immovable());
    rig.run(0.0, 1.0);
    let shoot = |rig: &mut Rig, shots: u32| {
        for _ in 0..shots {
            rig.add(puck(10.0, 100.0));
            let until = rig.sim.now().as_secs_f64() + 1.0;
            let log = rig.run_with(until, |rig, contact| {
                if let Contact::Hit(hit) = contact {
                    rig.sim.world_mut().despawn(hit.b).unwrap();
                }
            });
            assert_eq!(log.len(), 3);
        }
    };
    shoot(&mut rig, 1_000);
    let growth = allocation_counter::measure(|| shoot(&mut rig, 4_000)).bytes_current;
    assert!(growth < 4_000, "{growth} bytes more");
}
