//! Stores and containers.

use hecs_desk::Sim;
use hecs_desk::hecs::Entity;
use hecs_desk::queueing::{Model, Notice, Stock};

use crate::Fallible;
use crate::rig::{Game, assert_close, empty_game, until};

/// A game with the stock "s", and entities whose ids are 0, 1 and 2.
fn with_stock(stock: Stock) -> Fallible<(Sim<Game>, [Entity; 3])> {
    let mut sim = empty_game();
    let entities = [(); 3].map(|()| sim.world_mut().spawn(()));
    let model = Model::new().class("urgent", 1).stock(stock);
    model.spawn_in(&mut sim)?;
    Ok((sim, entities))
}

/// What is heard up to this second, as "time what entity item".
fn log(sim: &mut Sim<Game>, second: u64) -> Fallible<Vec<String>> {
    let line = |(time, notice): (f64, Notice)| {
        let (what, item) = match notice {
            Notice::Took { item, .. } => ("took", item),
            Notice::TimedOut { item, .. } => ("timeout", item),
            _ => ("put", None),
        };
        let item = item.map_or(String::new(), |item| format!(" {}", item.id()));
        format!("{time} {what} {}{item}", notice.client().unwrap().id())
    };
    Ok(until(sim, second)?.into_iter().map(line).collect())
}

#[test]
fn a_small_take_waits_behind_a_large_one_until_that_times_out() -> Fallible {
    let (mut sim, [a, b, _]) = with_stock(Stock::container("s", 10.0).level(4.0))?;
    sim.queues()?.take(a, "s", 8.0, 5.0)?;
    sim.queues()?.take(b, "s", 1.0, None)?;
    assert_eq!(log(&mut sim, 5)?, ["5 timeout 0", "5 took 1"]);
    let stock = &sim.queues()?.report().stocks[0];
    assert_eq!((stock.level_now, stock.timeouts), (3.0, 1));
    assert_eq!(stock.take_wait.mean, 5.0);
    assert_close(stock.level, 4.0);
    Ok(())
}

#[test]
fn a_put_waits_for_room_and_its_timeout_is_cancelled() -> Fallible {
    let (mut sim, [a, b, _]) = with_stock(Stock::container("s", 10.0).level(9.0))?;
    sim.queues()?.put(a, "s", 5.0, 60.0)?;
    assert!(log(&mut sim, 2)?.is_empty());
    sim.queues()?.take(b, "s", 4.0, None)?;
    assert_eq!(log(&mut sim, 99)?, ["2 took 1", "2 put 0"]);
    assert_eq!(sim.queues()?.network().level("s")?, 10.0);
    assert_eq!(sim.scheduler().world_events(), 0);
    Ok(())
}

#[test]
fn a_store_gives_its_oldest_item_and_returns_one_that_found_no_room() -> Fallible {
    let (mut sim, [a, b, c]) = with_stock(Stock::store("s", 2))?;
    for item in [c, b, a] {
        sim.queues()?.put_item(a, "s", item, 1.0)?;
    }
    assert_eq!(log(&mut sim, 3)?, ["0 put 0", "0 put 0", "1 timeout 0 0"]);
    for _ in 0..3 {
        sim.queues()?.pick_item(b, "s", None, 0.0)?;
    }
    let heard = log(&mut sim, 9)?;
    assert_eq!(heard, ["3 took 1 2", "3 took 1 1", "3 timeout 1"]);
    Ok(())
}

#[test]
fn rounding_does_not_starve_the_last_taker() -> Fallible {
    let (mut sim, entities) = with_stock(Stock::container("s", f64::INFINITY).level(0.3))?;
    for entity in entities {
        sim.queues()?.take(entity, "s", 0.1, None)?;
    }
    assert_eq!(log(&mut sim, 9)?, ["0 took 0", "0 took 1", "0 took 2"]);
    Ok(())
}

#[test]
fn those_who_have_left_or_gone_get_nothing() -> Fallible {
    let (mut sim, [a, b, c]) = with_stock(Stock::container("s", 5.0))?;
    let mut queues = sim.queues()?;
    for entity in [a, b, c] {
        queues.take(entity, "s", 1.0, 9.0)?;
    }
    queues.leave(a)?;
    queues.world_mut().despawn(b)?;
    queues.put(a, "s", 3.0, None)?;
    assert_eq!(queues.network().level("s")?, 2.0);
    drop(queues);
    assert_eq!(log(&mut sim, 99)?, ["0 put 0", "0 took 2"]);
    Ok(())
}

#[test]
fn a_chosen_item_comes_out_and_the_rest_keep_their_order() -> Fallible {
    let (mut sim, [a, b, c]) = with_stock(Stock::store("s", 9))?;
    for item in [a, b, c] {
        sim.queues()?.put_item(a, "s", item, None)?;
    }
    assert!(sim.queues()?.network().items("s")?.eq([a, b, c]));
    for item in [Some(b), None, None] {
        sim.queues()?.pick_item(a, "s", item, None)?;
    }
    let taken = &log(&mut sim, 9)?[3..];
    assert_eq!(taken, ["0 took 0 1", "0 took 0 0", "0 took 0 2"]);
    Ok(())
}

#[test]
fn one_who_waits_for_an_item_holds_up_nobody_and_keeps_its_turn() -> Fallible {
    let (mut sim, [a, b, c]) = with_stock(Stock::store("s", 5))?;
    sim.queues()?.pick_item(a, "s", c, None)?;
    sim.queues()?.pick_item(b, "s", None, None)?;
    sim.queues()?.pick_item(b, "s", None, 3.0)?;
    sim.queues()?.put_item(c, "s", a, None)?;
    assert_eq!(log(&mut sim, 2)?, ["0 put 2", "0 took 1 0"]);
    sim.queues()?.put_item(c, "s", c, None)?;
    assert_eq!(log(&mut sim, 9)?, ["2 put 2", "2 took 0 2", "3 timeout 1"]);
    Ok(())
}

#[test]
fn a_raised_priority_overtakes_on_either_side_of_a_container() -> Fallible {
    for (puts, expected) in [(false, "0 took 1"), (true, "0 put 1")] {
        let tank = Stock::container("s", 10.0).level(5.0).by_priority();
        let (mut sim, [a, b, c]) = with_stock(tank)?;
        for (entity, amount) in [(a, 8.0), (b, 1.0)] {
            match puts {
                true => sim.queues()?.put(entity, "s", amount, None)?,
                false => sim.queues()?.take(entity, "s", amount, None)?,
            }
        }
        assert!(!sim.queues()?.set_priority_at(c, "s", 1)?);
        assert!(sim.queues()?.set_priority_at(b, "s", 1)?);
        assert_eq!(log(&mut sim, 9)?, [expected]);
    }
    Ok(())
}

#[test]
fn clients_wait_at_a_store_by_their_class_only_by_choice() -> Fallible {
    let store = Stock::store("s", 1);
    for (store, first) in [(store.clone(), "default"), (store.by_priority(), "urgent")] {
        let (mut sim, [item, ..]) = with_stock(store)?;
        for class in ["default", "urgent"] {
            let client = sim.queues()?.spawn_client(class, ())?;
            sim.queues()?.pick_item(client, "s", None, None)?;
        }
        sim.queues()?.put_item(item, "s", item, None)?;
        let [_, (_, Notice::Took { client, .. })] = until(&mut sim, 9)?[..] else {
            panic!("one put and one take are heard");
        };
        assert_eq!(sim.queues()?.client(client).unwrap().class, first);
    }
    Ok(())
}
