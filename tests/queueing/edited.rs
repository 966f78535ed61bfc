//! Whatever number in a stored network is edited, it is refused or it runs.

use hecs_desk::hecs::{Entity, World};
use hecs_desk::queueing::rand_distr::{Beta, Gamma};
use hecs_desk::queueing::{
    self, Discipline, EXIT, Error, Model, Network, Notice, Preempt, QueueEvent, Queues, Request,
    Route, Source, Station, Stock, Times, Until,
};
use hecs_desk::{Scheduler, Span};
use serde::Deserialize;
use serde_json::{Value, json};

fn model() -> Model {
    let cut = Station::new("cut", 1.0)
        .servers(2)
        .preempt(Preempt::Resume)
        .room(4)
        .push_out();
    let drill = Station::new("drill", Beta::new(9.0, 2.0).unwrap())
        .room(0)
        .blocking_by_priority();
    let oven = Station::new("oven", Gamma::new(2.0, 1.0).unwrap());
    Model::new()
        .client_limit(50)
        .class("rush", 1)
        .source(Source::new("in", 0.25).to("cut"))
        .source(
            Source::rates("rush", [(1.0, 2.0), (1.0, 0.0)])
                .class("rush")
                .to("cut"),
        )
        .station(
            cut.patience(Times::normal(2.0, 1.0))
                .to(Route::cycle(["drill", "drill", "oven"])),
        )
        .station(drill.breakdowns(2.0, 1.0).shifts([(2.0, 1), (0.5, 0)]))
        .station(
            oven.discipline(Discipline::Sharing)
                .to([("drill", 0.5), (EXIT, 0.5)]),
        )
        .stock(Stock::store("shelf", 1).by_priority())
}

fn listener(queues: &mut Queues<'_>, notice: Notice) -> Result<(), Error> {
    match notice {
        Notice::Blocked { client, .. } => queues.put_item(client, "shelf", client, 2.0),
        Notice::Broke { station, .. } => queues.request(station, "cut", Request::new()),
        Notice::Repaired { station, .. } => queues.pick_item(station, "shelf", station, 1.0),
        _ => Ok(()),
    }
}

fn started() -> (World, Scheduler<QueueEvent>, Entity) {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let mut queues = model().spawn(&mut world, &mut scheduler).unwrap();
    queues.run_with(Until::time(3.5), listener).unwrap();
    let network = queues.entity();
    drop(queues);
    (world, scheduler, network)
}

fn stored() -> Value {
    let (world, _, network) = started();
    serde_json::to_value(&*world.get::<&Network>(network).unwrap()).unwrap()
}

/// Adds the pointer of each number in `value`, but of only the first of many bins or jobs.
fn numbers(value: &Value, pointer: &str, found: &mut Vec<String>) {
    match value {
        Value::Number(_) => found.push(pointer.to_owned()),
        Value::Array(values) => {
            let most = if pointer.ends_with("bins") || pointer.ends_with("each") {
                1
            } else {
                6
            };
            for (index, value) in values.iter().enumerate().take(most) {
                numbers(value, &format!("{pointer}/{index}"), found);
            }
        }
        Value::Object(fields) => {
            for (name, value) in fields {
                numbers(value, &format!("{pointer}/{name}"), found);
            }
        }
        _ => {}
    }
}

/// Runs an edited network on and takes it apart. It may fail with any error.
fn exercise(edited: Network) {
    let (mut world, mut scheduler, network) = started();
    world.insert_one(network, edited).unwrap();
    let end = scheduler.now() + Span::from_secs(4);
    for _ in 0..30 {
        if let Some(fired) = scheduler.step_until(&mut world, end).unwrap() {
            queueing::handle_with(&mut world, &mut scheduler, fired, listener).ok();
        }
    }
    if let Ok(mut queues) = Queues::open(&mut world, &mut scheduler, network) {
        assert_eq!(queues.report().stations.len(), 3);
        for name in ["in", "rush", "cut", "oven", "drill"] {
            queues.remove(name).ok();
        }
        queues.despawn();
    }
}

#[test]
fn no_edited_number_causes_a_panic_a_hang_or_a_large_allocation() {
    let (mut stored, mut pointers) = (stored(), Vec::new());
    numbers(&stored, "", &mut pointers);
    // All stations have statistics of one shape.
    pointers.retain(|it| !it.contains("/visits/") || it.contains("/stations/0/visits/all/"));
    let (mut refused, mut run) = (0, 0);
    for pointer in pointers {
        let original = stored.pointer(&pointer).unwrap().clone();
        let edits = match original.as_u64() {
            Some(old) => [0, old.wrapping_add(1), u32::MAX.into(), u64::MAX].map(Value::from),
            None => [json!(0), json!(-1), json!(1e-300), json!(1e308)],
        };
        for edit in edits.into_iter().filter(|edit| *edit != original) {
            println!("{pointer} = {edit}");
            *stored.pointer_mut(&pointer).unwrap() = edit;
            let heap = allocation_counter::measure(|| match Network::deserialize(&stored) {
                Ok(network) => {
                    exercise(network);
                    run += 1;
                }
                Err(_) => refused += 1,
            });
            assert!(heap.bytes_max < 500_000, "{heap:?}");
        }
        *stored.pointer_mut(&pointer).unwrap() = original;
    }
    assert!(refused > 500 && run > 500, "{refused} refused, {run} run");
}

#[test]
fn edits_that_would_make_a_draw_endless_are_refused() {
    for (pointer, edit) in [
        ("/0/usual/patience/rng", json!({"state": 0, "increment": 0})),
        ("/1/usual/service/times/Library/Beta/b", json!(1e300)),
    ] {
        let mut stored = stored();
        *stored["state"]["stations"].pointer_mut(pointer).unwrap() = edit;
        let error = Network::deserialize(&stored).unwrap_err().to_string();
        assert!(error.contains("damaged in the station"), "{error}");
    }
}
