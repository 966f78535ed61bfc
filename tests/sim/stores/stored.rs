//! Stores in files.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use hecs_desk::store::Request;

use super::Item::Iron;
use super::{Mill, TOOK, add, mill, until};
use crate::Outcome;
use crate::rig::{fixture, with_each_number_edited};

/// At 1 s, one has a claim, one is served, and one waits for two stores until 9 s.
fn busy() -> Outcome<(Sim<Mill>, [Entity; 4])> {
    let (mut sim, [holder, served, waiter]) = mill();
    let chest = add(&mut sim, Store::new(9).with((Iron, 3))?);
    let site = add(&mut sim, Store::new(2));
    sim.claim(holder, chest, (Iron, 2), Mill::Claimed)?;
    until(&mut sim, 1)?;
    sim.take(served, chest, (Iron, 1), Mill::Took)?;
    let carry = Request::new().take(chest, (Iron, 2)).put(site, 2);
    sim.request(waiter, carry.timeout(Span::from_secs(8)), Mill::Gave)?;
    Ok((sim, [holder, served, waiter, chest]))
}

#[test]
fn a_game_saved_in_version_1_of_stores_goes_on() -> Outcome {
    let (_, [holder, served, waiter, chest]) = busy()?;
    for name in ["store-v1.json", "store-v1.save"] {
        let (mut sim, []) = mill();
        sim.load(fixture(name))?;
        assert_eq!(until(&mut sim, 5)?, [(1, served, TOOK)]);
        sim.release(holder, chest, (Iron, 2))?;
        assert_eq!(until(&mut sim, 99)?, [(5, waiter, super::GAVE)]);
    }
    Ok(())
}

#[test]
fn an_upgrade_reaches_the_events_of_requests_and_may_despawn_a_store() -> Outcome {
    let (mut old, [holder, served, waiter, chest]) = busy()?;
    let (mut sim, []) = mill();
    let schema = Schema::new().version(1).upgrade_events(0, |old| match old {
        Mill::Took(how) => Some(Mill::Gave(how)),
        other => Some(other),
    });
    sim.set_schema(schema.upgrade_world(0, move |sim| sim.despawn(chest)));
    sim.load_bytes(&old.save_to_bytes(Format::Binary)?)?;
    let (gone, lost) = (
        Mill::Gave(Err(Missed::Gone)),
        Mill::Claimed(Err(Missed::ClaimLost)),
    );
    assert_eq!(
        until(&mut sim, 99)?,
        [
            (1, served, gone.clone()),
            (1, waiter, gone),
            (1, holder, lost)
        ]
    );
    Ok(())
}

#[test]
fn no_number_in_an_edited_save_causes_a_panic_or_an_overflow() -> Outcome {
    let (mut sim, entities) = busy()?;
    let json = String::from_utf8_lossy(&sim.save_to_bytes(Format::Json)?).into_owned();
    let mut loaded = 0;
    for text in with_each_number_edited(
        &json,
        &["0", "7", "4294967295", "4294967297", "18446744073709551615"],
    ) {
        if sim.load_bytes(text.as_bytes()).is_ok() {
            loaded += 1;
            for entity in entities {
                sim.circle(entity);
                sim.set_count(entities[3], (Iron, 5)).ok();
                // The edited number may be the limit on events in one instant.
                sim.step().ok();
                let stores = sim.world_mut().query_mut::<&Store>();
                assert!(stores.into_iter().all(|it| it.total() <= it.capacity()));
                sim.despawn(entity).ok();
            }
        }
    }
    assert!(loaded > 50);
    Ok(())
}
