//! What two peers must agree on, and what they need not.

use std::collections::{HashMap, HashSet};

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::game::{Angry, Energy, Game};

#[derive(Clone, Debug, Default, PartialEq)]
struct Sprite(u32);

#[derive(Debug, Default, PartialEq)]
struct Cache(u32);

type Scores = HashMap<u32, u32>;

const SECOND: Span = Span::from_secs(1);

fn peer() -> (Sim<Game>, [Entity; 2]) {
    let mut sim = Sim::new();
    let schema = Schema::new()
        .component::<Energy>("energy")
        .component::<Angry>("angry");
    let schema = schema.component::<Scores>("scores");
    sim.set_schema(
        schema
            .for_show::<Sprite>("sprite")
            .not_saved::<Cache>("cache"),
    );
    let players = [1, 2].map(|number| {
        let mut timers = sim.spawn((Energy(number.into()), Sprite(number), Cache(number)));
        timers.set_after(SECOND, Game::Poke(0.5));
        timers.entity()
    });
    (sim, players)
}

fn looks(sim: &mut Sim<Game>) -> Vec<(u32, u32)> {
    let query = sim.world_mut().query_mut::<(&Sprite, &Cache)>().into_iter();
    query.map(|(sprite, cache)| (sprite.0, cache.0)).collect()
}

#[test]
fn what_is_for_show_survives_a_rewind_and_is_left_out_of_files() -> Outcome {
    let (mut sim, [first, _]) = peer();
    let snapshot = sim.snapshot()?;
    sim.despawn(first)?;
    // The first rebuilds the world, and the second overwrites it.
    for _ in 0..2 {
        sim.restore(&snapshot)?;
        assert_eq!(looks(&mut sim), [(1, 0), (2, 0)]);
    }
    for format in [Format::Binary, Format::Json] {
        sim.load_bytes(&snapshot.to_bytes(format)?)?;
        assert_eq!(looks(&mut sim), [(0, 0), (0, 0)]);
    }
    Ok(())
}

#[test]
fn a_spark_on_one_peer_changes_no_checksum_or_handle_and_outlasts_a_rewind() -> Outcome {
    struct Spark;

    let [(mut here, _), (mut there, _)] = [peer(), peer()];
    let snapshot = here.snapshot()?;
    let spark = here.show_world_mut().spawn((Spark,));
    assert_eq!(here.checksum()?, there.checksum()?);
    assert_eq!(here.spawn(()).entity(), there.spawn(()).entity());
    here.restore(&snapshot)?;
    here.load_bytes(&snapshot.to_bytes(Format::Binary)?)?;
    assert!(here.show_world().satisfies::<&Spark>(spark));
    Ok(())
}

#[test]
fn the_checksum_leaves_out_frames_sprites_and_the_order_of_a_map() -> Outcome {
    let [(mut here, [first, second]), (mut there, _)] = [peer(), peer()];
    let mut screen = first;
    for sim in [&mut here, &mut there] {
        screen = sim.world_mut().spawn(());
        let scores: Scores = (0..50).map(|key| (key, key % 7)).collect();
        sim.world_mut().insert_one(second, scores)?;
    }
    here.on(screen)?
        .set_every(Span::hz(60), Span::hz(60), Game::Render)?;
    there
        .on(first)?
        .set_every(Span::hz(144), Span::hz(144), Game::Sound)?;
    here.world_mut().remove_one::<Sprite>(first)?;
    there.world().get::<&mut Sprite>(second)?.0 = 9;
    there.world().get::<&mut Cache>(second)?.0 = 9;
    for limit in [Time::from_millis(500), Time::from_secs(2)] {
        for sim in [&mut here, &mut there] {
            while sim.step_until(limit)?.is_some() {}
        }
        here.tell(first, Game::Sound);
        assert_eq!(here.checksum()?, there.checksum()?);
    }
    Ok(())
}

#[test]
fn every_change_to_the_game_gives_another_checksum() -> Outcome {
    type Change = fn(&mut Sim<Game>, [Entity; 2]) -> Result<(), Error>;
    fn energy(sim: &mut Sim<Game>, entity: Entity, value: f64) -> Result<(), Error> {
        Ok(sim.world_mut().insert_one(entity, Energy(value))?)
    }
    fn poke(sim: &mut Sim<Game>, entity: Entity, delay: Span, amount: f64) -> Result<(), Error> {
        sim.on(entity)?.set_after(delay, Game::Poke(amount));
        Ok(())
    }
    let changes: [Change; 18] = [
        |_, _| Ok(()),
        |sim, [first, _]| energy(sim, first, 1.0 + f64::EPSILON),
        |sim, [first, second]| energy(sim, first, 2.0).and(energy(sim, second, 1.0)),
        |sim, [first, second]| energy(sim, first, -1.0).and(energy(sim, second, -2.0)),
        |sim, [first, _]| Ok(sim.world_mut().insert_one(first, Angry)?),
        |sim, [_, second]| Ok(sim.world_mut().insert_one(second, Angry)?),
        |sim, [first, _]| Ok(sim.world_mut().insert_one(first, Scores::from([(1, 2)]))?),
        |sim, [first, _]| Ok(sim.world_mut().insert_one(first, Scores::from([(2, 1)]))?),
        |sim, [first, _]| poke(sim, first, SECOND, 0.5),
        |sim, [first, _]| poke(sim, first, SECOND, 0.25),
        |sim, [first, _]| poke(sim, first, SECOND * 2, 0.5),
        |sim, [first, _]| sim.cancel_all(first).map(drop),
        |sim, [first, _]| sim.set_rate(first, 0.5),
        |sim, [first, second]| sim.despawn(first).and(sim.despawn(second)),
        |sim, [first, second]| sim.despawn(second).and(sim.despawn(first)),
        |sim, _| sim.step_until(Time::from_millis(1)).map(drop),
        |sim, _| {
            sim.world_mut().spawn(());
            Ok(())
        },
        |sim, [first, _]| {
            sim.tell(first, Game::Act);
            Ok(())
        },
    ];
    let mut seen = HashMap::new();
    for (index, change) in changes.into_iter().enumerate() {
        let (mut sim, players) = peer();
        change(&mut sim, players)?;
        let checksum = sim.checksum()?;
        assert_eq!(seen.insert(checksum, index), None, "change {index}");
        let bytes = sim.save_to_bytes(Format::Binary)?;
        sim.load_bytes(&bytes)?;
        assert_eq!(sim.checksum()?, checksum, "change {index}");
    }
    Ok(())
}

#[test]
fn a_field_that_is_left_out_does_not_let_its_neighbour_pass_for_it() -> Outcome {
    #[derive(Clone, Serialize, Deserialize)]
    struct Hands {
        #[serde(skip_serializing_if = "Option::is_none")]
        left: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        right: Option<u8>,
    }

    let [one, other] = [(Some(1), None), (None, Some(1))].map(|(left, right)| {
        let mut sim = Sim::<Game>::new();
        sim.set_schema(Schema::new().component::<Hands>("hands"));
        sim.spawn((Hands { left, right },));
        sim.checksum()
    });
    assert_ne!(one?, other?);
    Ok(())
}

#[test]
fn a_checksum_refuses_a_component_that_is_not_listed() {
    let (mut sim, _) = peer();
    sim.spawn((7_u8,));
    let message = sim.checksum().unwrap_err().to_string();
    assert!(message.contains("entity 2v1 has 1 component"), "{message}");
}

#[test]
fn a_checksum_sees_texts_keys_wide_numbers_and_the_count_of_a_timer() -> Outcome {
    type Ledger = (String, HashMap<u8, u8>, u128);
    let checksum = |text: &str, key: u8, wide: u128, count: u32| {
        let mut sim = Sim::<Game>::new();
        sim.set_schema(Schema::new().component::<Ledger>("ledger"));
        let ledger: Ledger = (text.to_owned(), [(key, 1)].into(), wide);
        let second = Span::from_secs(1);
        (sim.spawn((ledger,))).set_repeat(second, second, count, Game::Act)?;
        sim.checksum()
    };
    let all = [
        checksum("iron plate", 1, 0, 2)?,
        checksum("iron plane", 1, 0, 2)?,
        checksum("iron plate\0", 1, 0, 2)?,
        checksum("iron plate", 2, 0, 2)?,
        checksum("iron plate", 1, 1, 2)?,
        checksum("iron plate", 1, 1 << 64, 2)?,
        checksum("iron plate", 1, 0, 3)?,
    ];
    assert_eq!(HashSet::from(all).len(), all.len(), "{all:x?}");
    Ok(())
}
