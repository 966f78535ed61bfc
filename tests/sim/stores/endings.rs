//! Despawns, cancels, what the game takes away, and bad arguments.

use hecs_desk::prelude::*;
use hecs_desk::store::Request;

use super::Item::Iron;
use super::{CLAIMED, Mill, MillKind, TOOK, add, despawn, mill, total, until};
use crate::Outcome;

const LOST: Mill = Mill::Claimed(Err(Missed::ClaimLost));

#[test]
fn what_was_served_to_one_who_goes_is_the_nexts() -> Outcome {
    let endings: [fn(&mut Sim<Mill>, Entity) -> Outcome; 6] = [
        |sim, it| despawn(sim, it, false),
        |sim, it| despawn(sim, it, true),
        |sim, it| sim.cancel_all(it).map(drop),
        |sim, it| Ok(_ = sim.on(it)?.cancel(MillKind::Took)),
        |sim, it| sim.on(it)?.set_every(Span::FOREVER, Span::FOREVER, TOOK),
        |sim, it| {
            Ok(sim
                .world_mut()
                .remove_one::<Scheduled<Mill>>(it)
                .map(drop)?)
        },
    ];
    for ending in endings {
        let (mut sim, [first, second]) = mill();
        let chest = add(&mut sim, Store::new(9));
        sim.take(first, chest, 1, Mill::Took)?;
        sim.take(second, chest, 1, Mill::Took)?;
        until(&mut sim, 10)?;
        sim.set_count(chest, 1)?;
        ending(&mut sim, first)?;
        assert_eq!(until(&mut sim, 99)?, [(10, second, TOOK)]);
        assert_eq!((total(&sim, chest)?, sim.deals(chest)), (0, vec![]));
    }
    Ok(())
}

#[test]
fn a_request_that_is_held_or_cancelled_wakes_no_plain_wait_on_its_store() -> Outcome {
    let (mut sim, [taker, waiter]) = mill();
    let chest = add(&mut sim, Store::new(9));
    sim.wait(waiter, &[chest], Span::FOREVER, TOOK)?;
    sim.take(taker, chest, 1, Mill::Took)?;
    sim.on(taker)?.suspend(MillKind::Took);
    assert_eq!(until(&mut sim, 1)?, []);
    sim.cancel_all(taker)?;
    assert_eq!((until(&mut sim, 2)?, sim.deals(chest)), (vec![], vec![]));
    Ok(())
}

#[test]
fn a_claim_returns_when_its_holder_goes() -> Outcome {
    for is_plain in [false, true] {
        let (mut sim, [colonist, next]) = mill();
        let pile = add(&mut sim, Store::full(5));
        sim.claim(colonist, pile, 5, Mill::Claimed)?;
        sim.take(next, pile, 5, Mill::Took)?;
        until(&mut sim, 3)?;
        despawn(&mut sim, colonist, is_plain)?;
        assert_eq!(until(&mut sim, 9)?, [(3, next, TOOK)]);
    }
    Ok(())
}

#[test]
fn a_store_that_goes_tells_its_parties_and_the_game() -> Outcome {
    for is_plain in [false, true] {
        let (mut sim, [holder, taker]) = mill();
        let goods = Store::new(9).with((Iron, 2))?;
        let [chest, untouched] = [(); 2].map(|()| add(&mut sim, goods.clone()));
        sim.claim(holder, chest, (Iron, 2), Mill::Claimed)?;
        sim.take(taker, chest, (Iron, 1), Mill::Took)?;
        until(&mut sim, 1)?;
        despawn(&mut sim, chest, is_plain)?;
        despawn(&mut sim, untouched, is_plain)?;
        let spilled = Mill::Spilled(Box::new(goods));
        let gone = Mill::Took(Err(Missed::Gone));
        let heard = [
            (chest, spilled.clone()),
            (untouched, spilled),
            (taker, gone),
            (holder, LOST),
        ];
        assert_eq!(until(&mut sim, 9)?, heard.map(|(who, what)| (1, who, what)));
    }
    Ok(())
}

#[test]
fn what_the_game_takes_away_is_lost_to_the_last_in_turn() -> Outcome {
    let (mut sim, [first, second, taker, greedy]) = mill();
    let pile = add(&mut sim, Store::full(6));
    sim.claim(first, pile, 2, Mill::Claimed)?;
    sim.claim(second, pile, 2, Mill::Claimed)?;
    assert_eq!(
        until(&mut sim, 1)?,
        [(0, first, CLAIMED), (0, second, CLAIMED)]
    );
    sim.take(taker, pile, 2, Mill::Took)?;
    sim.take(greedy, pile, 6, Mill::Took)?;
    sim.set_count(pile, 3)?;
    assert_eq!(until(&mut sim, 2)?, [(1, second, LOST)]);
    sim.set_capacity(pile, 4)?;
    sim.set_count(pile, 4)?;
    assert_eq!(
        until(&mut sim, 3)?,
        [(2, greedy, Mill::Took(Err(Missed::Gone))), (2, taker, TOOK)]
    );
    Ok(())
}

#[test]
fn one_who_was_unloaded_goes_on_when_it_is_put_back() -> Outcome {
    let (mut sim, [away, here]) = mill();
    let chest = add(&mut sim, Store::new(9));
    sim.take(away, chest, 1, Mill::Took)?;
    sim.take(here, chest, 1, Mill::Took)?;
    let scheduled = sim.world_mut().remove_one(away)?;
    sim.set_count(chest, 2)?;
    assert_eq!(until(&mut sim, 5)?, [(0, here, TOOK)]);
    sim.put_back([(away, scheduled)])?;
    assert_eq!(
        (until(&mut sim, 9)?, total(&sim, chest)?),
        (vec![(5, away, TOOK)], 0)
    );
    Ok(())
}

#[test]
fn a_bad_argument_is_named_and_changes_nothing() -> Outcome {
    let (mut sim, [arm, rock]) = mill();
    let [chest, gone] = [(); 2].map(|()| add(&mut sim, Store::new(50)));
    sim.despawn(gone)?;
    sim.set_count(chest, 2)?;
    sim.take(arm, chest, 3, Mill::Took)?;
    let before = sim.checksum()?;
    let both = Request::new().take(chest, 1).claim(chest, 1);
    for (result, cause) in [
        (sim.take(arm, chest, 60, Mill::Took), "holds at most 50"),
        (
            sim.take_all(arm, [(chest, u32::MAX); 2], Mill::Took),
            "holds at most 50",
        ),
        (sim.take(arm, chest, 0, Mill::Took), "can be of 0"),
        (
            sim.take_all(arm, [(chest, 1); 300], Mill::Took),
            "from 1 to 256",
        ),
        (
            sim.take_all(arm, [(chest, 1), (gone, 1)], Mill::Took),
            "no such entity",
        ),
        (sim.take(gone, chest, 1, Mill::Took), "no such entity"),
        (sim.take(arm, rock, 1, Mill::Took), "Store"),
        (sim.take(arm, chest, (Iron, 1), Mill::Took), "have names"),
        (
            sim.take(arm, chest, 1, |it| it.map_or(Mill::Done, |()| TOOK)),
            "one kind",
        ),
        (
            sim.request(arm, both.clone(), Mill::Took),
            "both claim and use",
        ),
        (sim.request_now(arm, both).map(drop), "needs an event"),
        (sim.release(arm, chest, 1), "a claim on 0"),
        (sim.set_count(chest, 51), "holds at most 50"),
        (sim.set_capacity(chest, 1), "holds at most 1"),
        (
            Sim::<Mill>::new().take(arm, chest, 1, Mill::Took),
            "store::layer()",
        ),
    ] {
        let message = result.expect_err(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(sim.checksum()?, before);
    Ok(())
}
