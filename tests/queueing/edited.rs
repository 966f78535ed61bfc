//! Whatever number in a stored network is edited, it is refused or it runs.

use hecs_desk::queueing::rand_distr::{Beta, Gamma};
use hecs_desk::queueing::{
    Discipline, EXIT, Error, Model, Network, Notice, Preempt, Queues, Request, Route, Source,
    Station, Stock, Times,
};
use hecs_desk::{Sim, Time};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::rig::{Game, assert_refused, game, play, swap_in};

fn model() -> Model {
    let cut = Station::new("cut", 1.0)
        .servers(2)
        .preempt(Preempt::Resume)
        .room(4)
        .patience(Times::normal(2.0, 1.0))
        .push_out();
    let drill = Station::new("drill", Beta::new(9.0, 2.0).unwrap())
        .room(0)
        .blocking_by_priority();
    let oven = Station::new("oven", Gamma::new(2.0, 1.0).unwrap()).discipline(Discipline::Sharing);
    let rush = Source::rates("rush", [(1.0, 2.0), (1.0, 0.0)]).class("rush");
    Model::new()
        .client_limit(50)
        .class("rush", 1)
        .source(Source::new("in", 0.25).to("cut"))
        .source(rush.to("cut"))
        .station(cut.to(Route::cycle(["drill", "drill", "oven"])))
        .station(drill.breakdowns(2.0, 1.0).shifts([(2.0, 1), (0.5, 0)]))
        .station(oven.to([("drill", 0.5), (EXIT, 0.5)]))
        .stock(Stock::store("shelf", 1).by_priority())
}

fn listener(queues: &mut Queues<'_, Game>, notice: Notice) -> Result<(), Error> {
    match notice {
        Notice::Blocked { client, .. } => queues.put_item(client, "shelf", client, 2.0),
        Notice::Broke { station, .. } => queues.request(station, "cut", Request::new()),
        Notice::Repaired { station, .. } => queues.pick_item(station, "shelf", station, 1.0),
        _ => Ok(()),
    }
}

fn started() -> Sim<Game> {
    let mut sim = game(&model()).unwrap();
    play(&mut sim, 3.5, listener).unwrap();
    sim
}

fn stored() -> Value {
    serde_json::to_value(started().queues().unwrap().network()).unwrap()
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
    let mut sim = started();
    swap_in(&mut sim, edited).unwrap();
    let (end, events) = (Time::from_secs_f64(7.5), sim.scheduler().world_events());
    while sim.scheduler().world_events() < events + 30
        && let Some(step) = sim.step_until(end).transpose()
    {
        if let (Ok(Game::Heard(notice)), Ok(mut queues)) = (step.map(|it| it.event), sim.queues()) {
            listener(&mut queues, notice).ok();
        }
    }
    let network = sim.queues().map(|mut queues| {
        assert_eq!(queues.report().stations.len(), 3);
        for name in ["in", "rush", "cut", "oven", "drill"] {
            queues.remove(name).ok();
        }
        queues.entity()
    });
    network.and_then(|network| sim.despawn(network)).ok();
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
fn a_damaged_or_newer_network_is_refused_and_the_part_is_named() {
    let refuses = |pointer: &str, edit: Value, message: &str| {
        let mut stored = stored();
        *stored.pointer_mut(pointer).unwrap() = edit;
        assert_refused(Network::deserialize(&stored), message);
    };
    let (cut, drill) = (r#"in the station "cut""#, r#"in the station "drill""#);
    refuses("/version", json!(3), "format version 3");
    refuses("/state/clients", json!(999), "damaged in its clients");
    refuses("/state/stations/0/waiting", json!(999), cut);
    refuses("/state/stations/1/queue/plain/first", json!(999), drill);
    refuses("/state/sources/0/way/To", json!(999), r#"the source "in""#);
    // These would make a draw endless.
    let stuck = json!({"state": 0, "increment": 0});
    refuses("/state/stations/0/usual/patience/rng", stuck, cut);
    let beta = "/state/stations/1/usual/service/times/Library/Beta/b";
    refuses(beta, json!(1e300), drill);
}
