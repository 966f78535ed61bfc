//! The work of a call must not grow with the parts of the network that it has nothing to do with.
//! Each test does some job `n` times in a network of size `n`, and counts the steps of all walks.

use hecs::Entity;

use super::engine::Audience;
use super::state::STEPS;
use super::{EXIT, Model, Notice, Queues, Request, Source, Station, Stock, Until};
use crate::Sim;

/// `job` is given an empty network, `n` names and `n` entities.
#[track_caller]
fn assert_linear(job: impl Fn(&mut Queues<'_>, &[String], &[Entity])) {
    let [few, many] = [250, 1_000].map(|n| {
        let mut sim = Sim::new();
        let names: Vec<_> = (0..n).map(|index| index.to_string()).collect();
        let entities: Vec<_> = (0..n).map(|_| sim.spawn(()).entity()).collect();
        let mut queues = Queues::spawn(&Model::new(), 0, &mut sim, Audience::Listener).unwrap();
        let before = STEPS.get();
        job(&mut queues, &names, &entities);
        STEPS.get() - before
    });
    assert!(many <= 5 * few.max(250), "{few} steps grew to {many}");
}

#[test]
fn a_run_does_not_search_the_world_after_each_wake_up() {
    assert_linear(|queues, _, entities| {
        for (delay, &entity) in (1..).zip(entities) {
            queues.wake_after(entity, f64::from(delay), 0).unwrap();
        }
        queues.run(Until::empty()).unwrap();
        assert_eq!(queues.now().as_secs_f64(), entities.len() as f64);
    });
}

#[test]
fn a_run_does_not_search_the_world_when_each_wake_up_sets_the_next() {
    assert_linear(|queues, _, entities| {
        let mut rest = entities.iter();
        let mut wake = |queues: &mut Queues<'_>, _: Option<Notice>| {
            rest.next()
                .map_or(Ok(()), |&next| queues.wake_after(next, 1.0, 0))
        };
        wake(queues, None).unwrap();
        queues
            .run_with(Until::empty(), |queues, notice| wake(queues, Some(notice)))
            .unwrap();
        assert_eq!(queues.now().as_secs_f64(), entities.len() as f64);
    });
}

#[test]
fn a_run_does_not_search_the_world_after_each_timeout() {
    assert_linear(|queues, names, entities| {
        for (delay, (name, &entity)) in (1..).zip(names.iter().zip(entities)) {
            queues.add_stock(Stock::store(name, 1)).unwrap();
            queues
                .pick_item(entity, name, None, f64::from(delay))
                .unwrap();
        }
        queues.run(Until::empty()).unwrap();
        assert_eq!(queues.now().as_secs_f64(), entities.len() as f64);
    });
}

#[test]
fn sources_that_have_stopped_cost_a_run_nothing() {
    assert_linear(|queues, names, _| {
        queues.add_station(Station::new("s", 0.5)).unwrap();
        for (time, name) in (1..).zip(names) {
            queues
                .add_source(Source::at(name, [f64::from(time)]).to("s"))
                .unwrap();
        }
        queues.run(Until::empty()).unwrap();
        assert_eq!(queues.report().network.served, names.len() as u64);
    });
}

#[test]
fn adding_breaking_and_removing_a_station_leave_the_others_alone() {
    assert_linear(|queues, names, entities| {
        for (name, &entity) in names.iter().zip(entities) {
            queues.add_station(Station::new(name, 1.0)).unwrap();
            queues.send(entity, name).unwrap();
        }
        for name in names {
            queues.break_down(name, 1.0).unwrap();
            queues.remove(name).unwrap();
        }
    });
}

#[test]
fn a_class_is_found_without_a_search() {
    assert_linear(|queues, names, _| {
        for name in names {
            let source = Source::new(name, 1.0).class(name).to(EXIT);
            queues.add_source(source).unwrap();
            queues.spawn_client(name, ()).unwrap();
        }
    });
}

#[test]
fn a_request_does_not_pass_the_entitys_other_requests() {
    assert_linear(|queues, names, entities| {
        for name in names {
            queues.add_station(Station::resource(name)).unwrap();
            queues.request(entities[0], name, Request::new()).unwrap();
        }
        for name in names.iter().rev() {
            queues.release(entities[0], name).unwrap();
        }
    });
}

#[test]
fn picking_an_item_passes_neither_the_other_items_nor_those_who_wait_for_others() {
    assert_linear(|queues, _, entities| {
        queues.add_stock(Stock::store("s", u32::MAX)).unwrap();
        let (early, late) = entities.split_at(entities.len() / 2);
        for &item in late {
            queues.pick_item(item, "s", item, None).unwrap();
        }
        for &item in entities {
            queues.put_item(item, "s", item, None).unwrap();
        }
        for &item in early.iter().rev() {
            queues.pick_item(item, "s", item, None).unwrap();
        }
        assert_eq!(queues.network().level("s"), Ok(0.0));
    });
}
