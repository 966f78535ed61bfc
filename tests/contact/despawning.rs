//! Bodies that go without a word to the layer.

use hecs_desk::contact::{self, Body, Contact, DVec2, Layers, Shape, Space, dvec2};
use hecs_desk::hecs::Entity;

use crate::rig::{Rig, at, barrier, pair, puck, times};

const WAYS_TO_GO: [fn(&mut Rig, Entity); 4] = [
    |rig, entity| rig.world.despawn(entity).unwrap(),
    |rig, entity| drop(rig.world.remove_one::<Body>(entity).unwrap()),
    |rig, entity| contact::despawn(&mut rig.world, &mut rig.scheduler, entity).unwrap(),
    |rig, entity| contact::remove(&mut rig.world, &mut rig.scheduler, entity).unwrap(),
];

#[test]
fn the_survivor_goes_on_to_hit_what_was_behind() {
    for go in WAYS_TO_GO {
        for obstacle in [puck(20.0, 0.0), puck(28.0, -1.0), barrier(19.0)] {
            for bodies in [1, 1000] {
                let mut rig = Rig::with_grid(100.0, bodies);
                let (disc, wall) = (rig.add(puck(10.0, 1.0)), rig.add(barrier(40.0)));
                let obstacle = rig.add(obstacle);
                assert_eq!(rig.run(7.999), []);
                go(&mut rig, obstacle);
                let log = rig.run(40.0);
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
    rig.world.despawn(old).unwrap();
    let new = rig.add(puck(30.0, 0.0));
    assert_eq!(new.id(), old.id());
    assert_eq!(times(&rig.run(40.0)), [at(18.0)]);
}

#[test]
fn a_cleared_world_starts_afresh_though_its_handles_repeat() {
    let mut rig = Rig::new();
    let before = [rig.add(puck(20.0, 0.0)), rig.add(puck(17.0, 1.0))];
    rig.world.clear();
    rig.space = Space::new(&mut rig.world, DVec2::ZERO, DVec2::splat(100.0), 1000).unwrap();
    assert_eq!([rig.add(puck(20.0, 0.0)), rig.add(puck(10.0, 1.0))], before);
    assert_eq!(times(&rig.run(40.0)), [at(8.0)]);
}

#[test]
fn the_place_of_a_despawned_body_is_free_and_queries_do_not_find_it() {
    let mut rig = Rig::new();
    let gone = rig.add(puck(20.0, 0.0));
    rig.world.despawn(gone).unwrap();
    rig.world.spawn(());
    let centre = dvec2(20.0, 50.0);
    assert_eq!(
        rig.space
            .nearest(&rig.world, at(0.0), centre, f64::INFINITY, Layers::ALL),
        None
    );
    assert_eq!(
        rig.space
            .in_rect(&rig.world, at(0.0), centre - 5.0, centre + 5.0, Layers::ALL),
        []
    );
    rig.add(puck(20.0, 0.0));
}

#[test]
fn a_sensor_hears_of_a_loss_at_once_if_told_and_else_at_its_roll_call() {
    for (go, heard) in WAYS_TO_GO.into_iter().zip([1.1, 1.1, 1.05, 1.05]) {
        let mut rig = Rig::new();
        let sensor = rig.add(Shape::sensor(dvec2(50.0, 50.0), 10.0));
        let bodies = [47.0, 50.0, 53.0].map(|x| rig.add(puck(x, 0.0)));
        assert_eq!(rig.run(1.05).len(), 3);
        bodies.into_iter().for_each(|body| go(&mut rig, body));
        assert_eq!(contact::inside(&rig.world, sensor), []);
        assert_eq!(
            rig.run(f64::INFINITY),
            bodies.map(|body| (at(heard), Contact::Left { sensor, body }))
        );
    }
}

#[test]
fn a_sensor_that_has_gone_reports_nothing_more() {
    for go in WAYS_TO_GO {
        let mut rig = Rig::new();
        let sensor = rig.add(Shape::sensor(dvec2(50.0, 50.0), 10.0));
        rig.add(puck(50.0, 1.0));
        rig.add(puck(30.0, 1.0));
        assert_eq!(rig.run(1.0).len(), 1);
        go(&mut rig, sensor);
        assert_eq!(rig.run(f64::INFINITY), []);
    }
}

#[test]
fn memory_does_not_grow_with_the_number_despawned() {
    let mut rig = Rig::new();
    rig.add(Shape::sensor(dvec2(50.0, 50.0), 30.0));
    rig.add(Shape::disc(dvec2(60.0, 50.0), 5.0).immovable());
    rig.run(0.0);
    let shoot = |rig: &mut Rig, shots: u32| {
        for _ in 0..shots {
            rig.add(puck(10.0, 100.0));
            let until = rig.scheduler.now().as_secs_f64() + 1.0;
            let log = rig.run_with(until, |rig, contact| {
                if let Contact::Hit(hit) = contact {
                    rig.world.despawn(hit.b).unwrap();
                }
            });
            assert_eq!(log.len(), 3);
        }
    };
    shoot(&mut rig, 1_000);
    let growth = allocation_counter::measure(|| shoot(&mut rig, 10_000)).bytes_current;
    assert!(growth < 10_000, "{growth} bytes more");
}
