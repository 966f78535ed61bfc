//! Saves from one version of a game, loaded by a later one.

use hecs_desk::prelude::*;
use hecs_desk::save::{self, Format};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::Outcome;
use crate::game::FORMATS;

trait Stored: Event + Serialize + DeserializeOwned {}

impl<E: Event + Serialize + DeserializeOwned> Stored for E {}

fn secs(seconds: u64) -> Span {
    Span::from_secs(seconds)
}

fn sim_with<E: Stored>(schema: Schema<E>) -> Sim<E> {
    let mut sim = Sim::new();
    sim.set_schema(schema);
    sim
}

fn loaded<E: Stored>(schema: Schema<E>, bytes: &[u8]) -> Result<Sim<E>, Error> {
    let mut sim = sim_with(schema);
    sim.load_bytes(bytes).map(|()| sim)
}

fn refusal<E: Stored>(schema: Schema<E>, bytes: &[u8]) -> String {
    loaded(schema, bytes).expect_err("it loaded").to_string()
}

fn run<E: Event>(sim: &mut Sim<E>, seconds: u64) -> Outcome<Vec<Fired<E>>> {
    let step = || sim.step_until(Time::from_secs(seconds)).transpose();
    Ok(std::iter::from_fn(step).collect::<Result<_, _>>()?)
}

/// A JSON file as a tool leaves it that sorts keys, and without its checksum.
fn sorted(json: &[u8]) -> Outcome<Vec<u8>> {
    let mut file: Value = serde_json::from_slice(json)?;
    file.as_object_mut().ok_or("no object")?.remove("checksum");
    file.sort_all_objects();
    Ok(serde_json::to_vec(&file)?)
}

/// The game's save in each format, and with sorted keys.
fn saves<E: Stored>(sim: &mut Sim<E>) -> Outcome<[Vec<u8>; 3]> {
    let [binary, json] = FORMATS.map(|format| sim.save_to_bytes(format));
    Ok([binary?, sorted(&json.clone()?)?, json?])
}

#[test]
fn a_variant_added_in_the_middle_changes_no_pending_event() -> Outcome {
    #[derive(Clone, Event, Serialize, Deserialize)]
    enum Before {
        Heal,
        Reload,
    }
    #[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
    enum After {
        Heal,
        Explode,
        Reload,
    }

    let mut sim = Sim::<Before>::new();
    sim.spawn(()).set_after(secs(1), Before::Reload);
    let mut sim = loaded(Schema::<After>::new(), &sim.save_to_bytes(Format::Binary)?)?;
    assert_eq!(run(&mut sim, 1)?[0].event, After::Reload);
    Ok(())
}

#[test]
fn fields_may_be_added_with_a_default_moved_removed_and_widened() -> Outcome {
    #[derive(Clone, Event, Serialize, Deserialize)]
    enum Before {
        Hit { damage: u32 },
    }
    #[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
    enum After {
        Hit {
            #[serde(default)]
            is_critical: bool,
            damage: u32,
        },
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct OldStats {
        health: u8,
        luck: Vec<Option<Option<u8>>>,
        mana: u8,
        speed: f32,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Stats {
        speed: f64,
        mana: Option<u8>,
        health: u64,
    }

    let mut sim = sim_with(Schema::<Before>::new().component::<OldStats>("stats"));
    let (health, luck, mana, speed) = (1, vec![Some(None)], 2, 0.5);
    let mut timers = sim.spawn((OldStats {
        health,
        luck,
        mana,
        speed,
    },));
    timers.set_after(secs(1), Before::Hit { damage: 7 });
    let bytes = sim.save_to_bytes(Format::Binary)?;

    let mut sim = loaded(Schema::<After>::new().component::<Stats>("stats"), &bytes)?;
    let fired = run(&mut sim, 1)?.remove(0);
    let (is_critical, damage) = (false, 7);
    assert_eq!(
        fired.event,
        After::Hit {
            is_critical,
            damage
        }
    );
    let (speed, mana, health) = (0.5, Some(2), 1);
    assert_eq!(
        *sim.world().get::<&Stats>(fired.entity)?,
        Stats {
            speed,
            mana,
            health
        }
    );
    Ok(())
}

#[test]
fn a_component_that_does_not_fit_is_named_with_its_entity_and_field() -> Outcome {
    #[derive(Clone, Serialize, Deserialize)]
    struct Bag<T> {
        items: Vec<Item<T>>,
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Item<T> {
        label: T,
    }

    let mut sim = sim_with(Schema::<v1::Game>::new().component::<Bag<u32>>("bag"));
    sim.spawn(());
    sim.spawn((Bag::<u32> { items: Vec::new() },));
    sim.spawn((Bag {
        items: vec![Item { label: 200_u32 }],
    },));
    for format in FORMATS {
        let schema = Schema::<v1::Game>::new().component::<Bag<String>>("bag");
        let message = refusal(schema, &sim.save_to_bytes(format)?);
        let place =
            "component \"bag\" of entity 2v1, field `items[0].label`: invalid type: integer";
        assert!(message.contains(place), "{message}");
    }
    Ok(())
}

mod v1 {
    use super::*;

    #[derive(Clone, Debug, Event, Serialize, Deserialize)]
    pub(super) enum Game {
        Boom,
        Smoke,
    }

    #[derive(Clone, Serialize, Deserialize)]
    pub(super) struct Cart {
        pub(super) place: f64,
        pub(super) km_an_hour: f64,
    }

    pub(super) fn sim() -> Sim<Game> {
        let schema = Schema::new().version(1).component::<Cart>("cart");
        sim_with(schema.component::<u8>("mark"))
    }

    pub(super) fn cart(place: f64) -> Cart {
        let km_an_hour = 36.0;
        Cart { place, km_an_hour }
    }
}

mod v2 {
    use super::*;

    #[derive(Clone, Event, Serialize, Deserialize)]
    pub(super) enum Game {
        Explode { centimetres: u32 },
    }

    #[derive(Clone, Serialize, Deserialize)]
    pub(super) struct Speed(pub(super) f64);
}

#[derive(Clone, Debug, PartialEq, Event, Serialize, Deserialize)]
enum Game {
    Explode { metres: f64 },
}

const EXPLODE: Game = Game::Explode { metres: 2.5 };

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Place(f64);

/// In metres a second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Speed(f64);

fn without_upgrades() -> Schema<Game> {
    let schema = Schema::new().version(3).component::<u8>("mark");
    schema
        .component::<Place>("place")
        .component::<Speed>("speed")
}

fn with_old_events() -> Schema<Game> {
    without_upgrades()
        .upgrade_events(2, |v2::Game::Explode { centimetres }| {
            let metres = f64::from(centimetres) / 100.0;
            Some(Game::Explode { metres })
        })
        .upgrade_events(1, |old| match old {
            v1::Game::Boom => Some(v2::Game::Explode { centimetres: 250 }),
            v1::Game::Smoke => None,
        })
}

fn schema() -> Schema<Game> {
    with_old_events()
        .upgrade(1, "cart", |old: v1::Cart| {
            (Place(old.place), v2::Speed(old.km_an_hour))
        })
        .upgrade(2, "speed", |old: v2::Speed| (Speed(old.0 / 3.6),))
}

#[test]
fn two_upgrades_in_a_chain_leave_a_slowed_timer_as_in_a_run_that_was_never_saved() -> Outcome {
    fn until_2_s<E: Event>(sim: &mut Sim<E>, cart: Entity, event: E) -> Outcome {
        sim.on(cart)?.set_after(secs(4), event);
        sim.set_rate(cart, 0.5)?;
        run(sim, 2).map(drop)
    }

    let mut unsaved = sim_with(schema());
    let cart = unsaved.spawn((Place(1.0), Speed(10.0))).entity();
    until_2_s(&mut unsaved, cart, EXPLODE)?;
    unsaved.set_rate(cart, 1.0)?;
    let expected = run(&mut unsaved, 9)?;
    assert_eq!(expected[0].time, Time::from_secs(5));

    let mut old = v1::sim();
    old.spawn((v1::cart(1.0),));
    until_2_s(&mut old, cart, v1::Game::Boom)?;
    for bytes in saves(&mut old)? {
        let mut sim = loaded(schema(), &bytes)?;
        sim.set_rate(cart, 1.0)?;
        assert_eq!(run(&mut sim, 9)?, expected);
        assert_eq!(
            sim.scheduler().fingerprint(),
            unsaved.scheduler().fingerprint()
        );
        assert_eq!(sim.checksum()?, unsaved.checksum()?);
    }
    Ok(())
}

#[test]
fn a_save_from_the_middle_of_the_chain_takes_only_the_later_upgrades() -> Outcome {
    let old = Schema::new().version(2).component::<v2::Speed>("speed");
    let mut old = sim_with::<v2::Game>(old);
    let mut timers = old.spawn((v2::Speed(72.0),));
    timers.set_after(secs(1), v2::Game::Explode { centimetres: 50 });
    let cart = timers.entity();
    let snapshot = schema().from_bytes(&old.save_to_bytes(Format::Binary)?)?;
    assert_eq!(snapshot.version(), 2);
    // Written again, it is of today's version, and is not converted twice.
    let mut sim = loaded(schema(), &snapshot.to_bytes(Format::Binary)?)?;
    assert_eq!(*sim.world().get::<&Speed>(cart)?, Speed(20.0));
    assert_eq!(run(&mut sim, 1)?[0].event, Game::Explode { metres: 0.5 });
    Ok(())
}

#[test]
fn an_upgraded_event_keeps_its_period_and_count_and_a_dropped_one_is_gone() -> Outcome {
    let mut old = v1::sim();
    let mut timers = old.spawn(());
    timers.set_repeat(secs(1), secs(2), 4, v1::Game::Boom)?;
    timers.set_every(secs(1), secs(1), v1::Game::Smoke)?;
    run(&mut old, 1)?;
    for bytes in saves(&mut old)? {
        let fired = run(&mut loaded(schema(), &bytes)?, 60)?.into_iter();
        assert!(fired.map(|it| it.time).eq([3, 5, 7].map(Time::from_secs)));
    }
    Ok(())
}

#[test]
fn unheard_news_and_the_event_of_a_cohort_are_upgraded() -> Outcome {
    let mut old = v1::sim();
    let (cohort, member) = (
        old.spawn_cohort(secs(1), v1::Game::Boom)?,
        old.spawn(()).entity(),
    );
    old.tell(member, v1::Game::Smoke);
    old.tell(member, v1::Game::Boom);
    for bytes in saves(&mut old)? {
        let mut sim = loaded(schema(), &bytes)?;
        // The cohort was asleep, so this event comes from the component that holds it.
        sim.cohort(cohort)?.join(member, secs(1))?;
        let fired = run(&mut sim, 1)?.into_iter();
        assert!(
            fired
                .map(|it| (it.entity, it.event))
                .eq([(member, EXPLODE), (cohort, EXPLODE)])
        );
    }
    old.spawn_cohort(secs(1), v1::Game::Smoke)?;
    let message = refusal(schema(), &old.save_to_bytes(Format::Binary)?);
    assert!(
        message.contains("entity 2v1: a cohort needs its event"),
        "{message}"
    );
    Ok(())
}

#[test]
fn the_marks_of_a_level_and_a_suspended_timer_are_upgraded() -> Outcome {
    let mut old = v1::sim();
    let [stove, bomb] = [(); 2].map(|()| old.spawn(()).entity());
    let fuel = Level::new("fuel", 10.0).falling_to(5.0, v1::Game::Smoke);
    old.add_level(stove, fuel.falling_to(0.0, v1::Game::Boom))?;
    old.on(bomb)?.set_after(secs(3), v1::Game::Boom);
    run(&mut old, 1)?;
    old.on(bomb)?.suspend(v1::GameKind::Boom);
    run(&mut old, 2)?;
    for bytes in saves(&mut old)? {
        let mut sim = loaded(schema(), &bytes)?;
        sim.level(stove, "fuel")?.set_slope(-2.0)?;
        sim.on(bomb)?.resume(GameKind::Explode);
        let fired = run(&mut sim, 60)?
            .into_iter()
            .map(|it| (it.entity, it.time));
        assert!(fired.eq([(bomb, Time::from_secs(4)), (stove, Time::from_secs(7))]));
    }
    Ok(())
}

#[test]
fn an_old_recording_replays_with_its_inputs_upgraded() -> Outcome {
    let mut old = v1::sim();
    let cart = old.spawn((v1::cart(1.0),)).entity();
    old.record();
    run(&mut old, 2)?;
    old.input(cart, v1::Game::Boom);
    run(&mut old, 3)?;
    let json = old.recording_to_bytes(Format::Json)?;
    for bytes in [
        old.recording_to_bytes(Format::Binary)?,
        sorted(&json)?,
        json,
    ] {
        let mut sim = sim_with(schema());
        sim.replay_bytes(&bytes)?;
        // Saved again, it is a recording of today's version.
        let again = sim.recording_to_bytes(Format::Binary)?;
        sim.replay_bytes(&again)?;
        let fired = run(&mut sim, 3)?.into_iter();
        assert!(
            fired
                .map(|it| (it.time, it.event))
                .eq([(Time::from_secs(2), EXPLODE)])
        );
        assert!(!sim.is_replaying());
    }
    Ok(())
}

#[test]
fn upgrades_keep_handles_and_the_order_of_queries() -> Outcome {
    let mut old = v1::sim();
    let carts: Vec<_> = (0..6_u8)
        .map(|index| match index % 2 {
            0 => old.spawn((v1::cart(index.into()), index)).entity(),
            _ => old.spawn((v1::cart(index.into()),)).entity(),
        })
        .collect();
    old.despawn(carts[0])?;
    let bytes = old.save_to_bytes(Format::Binary)?;
    let order: Vec<_> = old.world_mut().query_mut::<Entity>().into_iter().collect();
    let next = old.spawn(()).entity();
    // Without the marks, the two archetypes become one.
    for schema in [schema(), schema().upgrade(2, "mark", |_: u8| ())] {
        let mut sim = loaded(schema, &bytes)?;
        let places = sim.world_mut().query_mut::<(Entity, &Place)>().into_iter();
        let places = places.map(|(entity, place)| (entity, place.0));
        assert!(places.eq(order.iter().map(|&it| (it, it.id().into()))));
        assert_eq!(sim.spawn(()).entity(), next);
        sim.save_to_bytes(Format::Binary)?;
    }
    Ok(())
}

#[test]
fn an_upgrade_of_the_world_comes_between_those_of_components() -> Outcome {
    let mut old = v1::sim();
    let cart = old.spawn((v1::cart(1.0),)).entity();
    let bytes = old.save_to_bytes(Format::Binary)?;
    let schema = schema().upgrade_world(1, move |sim| {
        sim.world().get::<&mut v2::Speed>(cart)?.0 += 36.0;
        sim.spawn((v2::Speed(18.0),)).set_after(secs(1), EXPLODE);
        Ok(())
    });
    let mut sim = loaded(schema, &bytes)?;
    assert_eq!(*sim.world().get::<&Speed>(cart)?, Speed(20.0));
    let new = run(&mut sim, 1)?[0].entity;
    assert_eq!(*sim.world().get::<&Speed>(new)?, Speed(5.0));
    Ok(())
}

#[test]
fn a_type_may_be_upgraded_to_itself_in_each_version() -> Outcome {
    let mut old = sim_with(without_upgrades().version(1));
    let cart = old.spawn((Speed(1.0),)).entity();
    let schema = without_upgrades()
        .upgrade(2, "speed", |old: Speed| (Speed(old.0 * 10.0),))
        .upgrade(1, "speed", |old: Speed| (Speed(old.0 + 1.0),));
    let sim = loaded(schema, &old.save_to_bytes(Format::Binary)?)?;
    assert_eq!(*sim.world().get::<&Speed>(cart)?, Speed(20.0));
    Ok(())
}

#[test]
fn upgrades_that_fail_or_do_not_fit_say_why_and_leave_the_game_alone() -> Outcome {
    let mut old = v1::sim();
    old.spawn((v1::cart(1.0),));
    let bytes = old.save_to_bytes(Format::Binary)?;
    let cart = |old: v1::Cart| (v2::Speed(old.km_an_hour),);
    let boom = |_: v1::Game| Some(v2::Game::Explode { centimetres: 1 });
    for (schema, cause) in [
        (
            with_old_events().upgrade(1, "cart", cart),
            "turns \"cart\" into a type which",
        ),
        (
            with_old_events().upgrade(1, "cart", |old: v1::Cart| (old,)),
            "v1::Cart, which",
        ),
        (
            without_upgrades().upgrade_events(1, boom),
            "v2::Game, which",
        ),
        (
            schema().upgrade(1, "luck", |_: u8| ()),
            "u8 stands for both \"luck\" and \"mark\"",
        ),
        (schema().upgrade_world(3, |_| Ok(())), "own version is 3"),
        (
            schema().upgrade_world(2, |_| Err(Error::other("no moat"))),
            "version 2 failed: no moat",
        ),
        (schema().oldest_version(2), "older version of the game, 1"),
    ] {
        let mut sim = sim_with(schema);
        sim.spawn(()).set_after(secs(1), EXPLODE);
        let message = sim.load_bytes(&bytes).expect_err(cause).to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!(run(&mut sim, 1)?.len(), 1);
    }
    let older = sim_with(Schema::<Game>::new()).save_to_bytes(Format::Binary)?;
    let error = schema().from_bytes(&older).unwrap_err();
    assert!(matches!(
        error,
        save::Error::GameVersion {
            found: 0,
            oldest: 1,
            ..
        }
    ));
    Ok(())
}

#[test]
fn a_folder_of_old_saves_is_run_and_each_that_fails_is_named() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (folder, mut sim, mut handled) = (folder.path(), sim_with(schema()), 0);
    let mut check = |seconds| {
        sim.check_saves(folder, secs(seconds), |_, fired| {
            handled += 1;
            (fired.time < Time::from_secs(6))
                .then_some(())
                .ok_or("too late")
        })
    };
    assert!(
        check(1)
            .unwrap_err()
            .to_string()
            .contains("there is no save in")
    );

    let mut old = v1::sim();
    old.spawn((v1::cart(1.0),))
        .set_every(secs(1), secs(1), v1::Game::Boom)?;
    old.save(folder.join("early.json"))?;
    run(&mut old, 2)?;
    std::fs::create_dir(folder.join("1.0"))?;
    old.save(folder.join("1.0/late.save"))?;
    std::fs::write(folder.join(".gitattributes"), "* -text")?;
    assert_eq!(check(3)?, 2);

    std::fs::write(folder.join("notes.txt"), "hello")?;
    let message = check(4).unwrap_err().to_string();
    let [late, notes] = message.lines().collect::<Vec<_>>()[..] else {
        panic!("{message}");
    };
    assert!(
        late.ends_with("late.save: Explode failed at 6s: too late"),
        "{late}"
    );
    assert!(
        notes.ends_with("notes.txt: the file is not a hecs-desk save"),
        "{notes}"
    );
    assert_eq!(handled, 2 * 3 + 2 * 4);
    Ok(())
}

#[test]
fn upgrades_run_in_the_order_of_their_versions_however_they_are_listed() -> Outcome {
    let mut old = sim_with(without_upgrades().version(1));
    let cart = old.spawn((Speed(1.0),)).entity();
    let append = |digit: f64| {
        move |sim: &mut Sim<Game>| {
            let mut speed = sim.world().get::<&mut Speed>(cart)?;
            speed.0 = 10.0 * speed.0 + digit;
            Ok(())
        }
    };
    let schema = (without_upgrades().version(5))
        .upgrade_world(4, append(5.0))
        .upgrade_world(3, append(4.0))
        .upgrade(2, "speed", |it: Speed| (Speed(10.0 * it.0 + 3.0),))
        .upgrade(1, "speed", |it: Speed| (Speed(10.0 * it.0 + 2.0),));
    let sim = loaded(schema, &old.save_to_bytes(Format::Binary)?)?;
    assert_eq!(*sim.world().get::<&Speed>(cart)?, Speed(12345.0));
    Ok(())
}
