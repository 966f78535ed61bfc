//! Stores and containers.

use hecs_desk::Scheduler;
use hecs_desk::hecs::{Entity, World};
use hecs_desk::queueing::{Model, Notice, Queues, Report, Stock, Until};

use crate::timeline::{assert_close, now};

/// Lets `act` use the stock "s" for the entities 0, 1 and 2 at each of `times`. Gives what was
/// heard, as "time what entity item".
fn log(
    stock: Stock,
    times: &[f64],
    act: impl Fn(&mut Queues<'_>, [Entity; 3], f64),
) -> (Vec<String>, Report) {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let entities = [(); 3].map(|()| world.spawn(()));
    let mut queues = Model::new()
        .stock(stock)
        .spawn(&mut world, &mut scheduler)
        .unwrap();
    let mut log = Vec::new();
    let mut listener = |queues: &mut Queues<'_>, notice| {
        let (what, item) = match notice {
            Notice::Took { item, .. } => ("took", item),
            Notice::TimedOut { item, .. } => ("timeout", item),
            _ => ("put", None),
        };
        let item = item
            .map(|item| format!(" {}", item.id()))
            .unwrap_or_default();
        log.push(format!(
            "{} {what} {}{item}",
            now(queues),
            notice.client().unwrap().id()
        ));
        Ok(())
    };
    for &time in times {
        queues.run_with(Until::time(time), &mut listener).unwrap();
        act(&mut queues, entities, time);
    }
    queues.run_with(Until::empty(), &mut listener).unwrap();
    (log, queues.report())
}

#[test]
fn a_small_take_waits_behind_a_large_one_until_that_times_out() {
    let (log, report) = log(
        Stock::container("s", 10.0).level(4.0),
        &[0.0],
        |queues, [a, b, _], _| {
            queues.take(a, "s", 8.0, 5.0).unwrap();
            queues.take(b, "s", 1.0, None).unwrap();
        },
    );
    assert_eq!(log, ["5 timeout 0", "5 took 1"]);
    let stock = report.stock("s").unwrap();
    assert_eq!(
        (stock.level_now, stock.timeouts, stock.take_wait.mean),
        (3.0, 1, 5.0)
    );
    assert_close(stock.level, 4.0);
}

#[test]
fn a_put_waits_for_room_and_its_timeout_is_cancelled() {
    let (log, report) = log(
        Stock::container("s", 10.0).level(9.0),
        &[0.0, 2.0],
        |queues, [a, b, _], time| {
            if time == 0.0 {
                queues.put(a, "s", 5.0, 60.0)
            } else {
                queues.take(b, "s", 4.0, None)
            }
            .unwrap();
        },
    );
    assert_eq!(log, ["2 took 1", "2 put 0"]);
    assert_eq!((report.to, report.stocks[0].level_now), (2.0, 10.0));
}

#[test]
fn a_store_gives_its_oldest_item_and_returns_one_that_found_no_room() {
    let (log, _) = log(
        Stock::store("s", 2),
        &[0.0, 3.0],
        |queues, [a, b, c], time| {
            for item in [c, b, a] {
                if time == 0.0 {
                    queues.put_item(a, "s", item, 1.0)
                } else {
                    queues.take_item(b, "s", 0.0)
                }
                .unwrap();
            }
        },
    );
    assert_eq!(
        log,
        [
            "0 put 0",
            "0 put 0",
            "1 timeout 0 0",
            "3 took 1 2",
            "3 took 1 1",
            "3 timeout 1"
        ]
    );
}

#[test]
fn rounding_does_not_starve_the_last_taker() {
    let (log, _) = log(
        Stock::container("s", f64::INFINITY).level(0.3),
        &[0.0],
        |queues, entities, _| {
            entities
                .into_iter()
                .for_each(|entity| queues.take(entity, "s", 0.1, None).unwrap());
        },
    );
    assert_eq!(log, ["0 took 0", "0 took 1", "0 took 2"]);
}

#[test]
fn those_who_have_left_or_gone_get_nothing() {
    let (log, report) = log(
        Stock::container("s", 5.0),
        &[0.0],
        |queues, [a, b, c], _| {
            [a, b, c]
                .into_iter()
                .for_each(|entity| queues.take(entity, "s", 1.0, 9.0).unwrap());
            queues.leave(a).unwrap();
            queues.world_mut().despawn(b).unwrap();
            queues.put(a, "s", 3.0, None).unwrap();
        },
    );
    assert_eq!(log, ["0 put 0", "0 took 2"]);
    assert_eq!(report.stocks[0].level_now, 2.0);
}

#[test]
fn a_chosen_item_comes_out_and_the_rest_keep_their_order() {
    let (mut world, mut scheduler) = (World::new(), Scheduler::new());
    let client = world.spawn(());
    let items: Vec<_> = (1..=9_u32).map(|number| world.spawn((number,))).collect();
    let model = Model::new().stock(Stock::store("s", 9));
    let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
    for item in items {
        queues.put_item(client, "s", item, None).unwrap();
    }
    let number = |queues: &Queues<'_>, item| *queues.world().get::<&u32>(item).unwrap();
    let fifth = queues
        .network()
        .items("s")
        .unwrap()
        .find(|&item| number(&queues, item) == 5);
    queues.pick_item(client, "s", fifth.unwrap(), None).unwrap();
    for _ in 0..8 {
        queues.take_item(client, "s", None).unwrap();
    }
    let mut taken = Vec::new();
    let listener = |queues: &mut Queues<'_>, notice| {
        if let Notice::Took { item, .. } = notice {
            taken.push(number(queues, item.unwrap()));
        }
        Ok(())
    };
    queues.run_with(Until::empty(), listener).unwrap();
    assert_eq!(taken, [5, 1, 2, 3, 4, 6, 7, 8, 9]);
}

#[test]
fn one_who_waits_for_an_item_holds_up_nobody_and_keeps_its_turn() {
    let (log, _) = log(
        Stock::store("s", 5),
        &[0.0, 1.0, 2.0],
        |queues, [a, b, c], time| {
            if time == 0.0 {
                queues.pick_item(a, "s", c, None).unwrap();
                queues.take_item(b, "s", None).unwrap();
                queues.take_item(b, "s", 3.0).unwrap();
            } else {
                queues
                    .put_item(c, "s", if time == 1.0 { a } else { c }, None)
                    .unwrap();
            }
        },
    );
    assert_eq!(
        log,
        [
            "1 put 2",
            "1 took 1 0",
            "2 put 2",
            "2 took 0 2",
            "3 timeout 1"
        ]
    );
}

#[test]
fn a_raised_priority_overtakes_on_either_side_of_a_container() {
    let tank = Stock::container("s", 10.0).level(5.0).by_priority();
    for (puts, expected) in [(false, "0 took 1"), (true, "0 put 1")] {
        let (log, _) = log(tank.clone(), &[0.0], |queues, [a, b, c], _| {
            for (entity, amount) in [(a, 8.0), (b, 1.0)] {
                match puts {
                    true => queues.put(entity, "s", amount, None).unwrap(),
                    false => queues.take(entity, "s", amount, None).unwrap(),
                }
            }
            assert_eq!(queues.set_priority_at(c, "s", 1), Ok(false));
            assert_eq!(queues.set_priority_at(b, "s", 1), Ok(true));
        });
        assert_eq!(log, [expected]);
    }
}

#[test]
fn clients_wait_at_a_store_by_their_class_only_by_choice() {
    let store = Stock::store("s", 1);
    for (store, first) in [(store.clone(), "default"), (store.by_priority(), "urgent")] {
        let (mut world, mut scheduler) = (World::new(), Scheduler::new());
        let model = Model::new().class("urgent", 1).stock(store);
        let mut queues = model.spawn(&mut world, &mut scheduler).unwrap();
        for class in ["default", "urgent"] {
            let client = queues.spawn_client(class, ()).unwrap();
            queues.take_item(client, "s", None).unwrap();
        }
        queues
            .put_item(queues.entity(), "s", queues.entity(), None)
            .unwrap();
        let mut served = Vec::new();
        let listener = |queues: &mut Queues<'_>, notice| {
            if let Notice::Took { client, .. } = notice {
                served.push(queues.client(client).unwrap().class.to_owned());
            }
            Ok(())
        };
        queues.run_with(Until::empty(), listener).unwrap();
        assert_eq!(served, [first]);
    }
}
