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
