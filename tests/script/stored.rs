//! Saves of scripts, and what becomes of them when the code changes.

use hecs_desk::prelude::*;
use hecs_desk::save::Format;
use hecs_desk::script::*;

use crate::Outcome;
use crate::rig::{Game, GameKind, add, game, held, say, secs, until};

#[script]
async fn step(sim: &mut Sim<Game>, name: char) {
    _ = sleep(secs(2)).await;
    say(sim, name);
}

/// Versions of one script. Saves come from the first, at 3 s, in the middle of step `b`.
macro_rules! versions {
    ($($version:ident($sim:ident, $bed:ident) $body:block)*) => {
        $(#[script(name = "job")] async fn $version($sim: &mut Sim<Game>, $bed: Entity) $body)*
    };
}

versions! {
    released(sim, bed) {
        let count = 7_u32;
        _ = claim(bed, 1).await;
        step('a').await;
        step('b').await;
        step('c').await;
        say(sim, count);
    }
    with_steps_added_and_removed(sim, bed) {
        let count = 0_u64;
        step('x').await;
        step('y').await;
        step('b').await;
        step('z').await;
        say(sim, count);
    }
    reordered(sim, bed) {
        step('b').await;
        step('a').await;
    }
    without_the_step(sim, bed) {
        step('a').await;
        step('B').await;
        step('c').await;
    }
    with_a_new_local(sim, bed) {
        let (count, tool) = (0_u32, 'x');
        step('b').await;
        say(sim, (count, tool));
    }
    with_another_type(sim, bed) {
        let count = String::new();
        step('b').await;
        say(sim, count);
    }
}

type Upgrade = fn(&mut OldScript<'_, Game>, &World) -> Outcome;

/// The game after it has loaded a save of the released script, and its bed.
fn load<Today: Listed<Game>>(upgrade: Upgrade) -> Outcome<(Sim<Game>, Entity)> {
    let (mut old, [me]) = game(layer().with::<released>().with::<step>());
    let bed = add(&mut old, Store::full(1));
    old.start(me, released(bed))?;
    until(&mut old, 3)?;
    let (mut sim, []) = game(layer().with::<Today>().with::<step>());
    sim.set_schema(Schema::new().version(1).upgrade_script(0, "job", upgrade));
    let loaded = sim.load_bytes(&old.save_to_bytes(Format::Binary)?);
    assert_eq!(sim.load_bytes(&old.save_to_bytes(Format::Json)?), loaded);
    assert_eq!(sim.world().is_empty(), loaded.is_err());
    loaded.map(|()| (sim, bed))
}

fn refusal<Today: Listed<Game>>() -> String {
    load::<Today>(|_, _| Ok(()))
        .map(drop)
        .unwrap_err()
        .to_string()
}

#[test]
fn added_and_removed_steps_need_no_upgrade() -> Outcome {
    let (mut sim, _) = load::<with_steps_added_and_removed>(|_, _| Ok(()))?;
    assert_eq!(until(&mut sim, 99)?, ["4 'b'", "6 'z'", "6 7"]);
    Ok(())
}

#[test]
fn a_save_that_no_longer_fits_is_refused_by_name() {
    for (refusal, cause) in [
        (
            refusal::<reordered>(),
            "`step('b')` now comes before `step('a')`",
        ),
        (
            refusal::<without_the_step>(),
            r#"no such wait now, but ["start", "step('a')", "step('B')""#,
        ),
        (
            refusal::<with_a_new_local>(),
            "the save has no local `tool`",
        ),
        (
            refusal::<with_another_type>(),
            "its local `count` does not fit",
        ),
    ] {
        assert!(
            refusal.contains("on entity 0v1, the script `job` cannot go on at `step('b')`"),
            "{refusal}"
        );
        assert!(
            refusal.contains(cause) && refusal.ends_with("`upgrade_script`"),
            "{refusal}"
        );
    }
    assert!(refusal::<step>().contains("the script `job` is not listed"));
}

#[test]
fn an_upgrade_moves_a_script_or_changes_its_locals() -> Outcome {
    let (mut sim, _) = load::<without_the_step>(|old, _| {
        old.go_on_at("step('B')");
        Ok(())
    })?;
    assert_eq!(until(&mut sim, 99)?, ["4 'b'", "6 'c'"]);
    let (mut sim, _) = load::<with_a_new_local>(|old, world| {
        assert!(old.place() == "step('b')" && world.satisfies::<&Scheduled<Game>>(old.entity()));
        old.set_local("count", &(old.local::<u32>("count")? + 1))?;
        old.set_local("tool", &'t')
    })?;
    assert_eq!(until(&mut sim, 99)?, ["4 'b'", "4 (8, 't')"]);
    Ok(())
}

#[test]
fn an_upgrade_starts_a_script_again_without_its_claims() -> Outcome {
    let (mut sim, bed) = load::<reordered>(|old, _| {
        old.start_again(reordered(old.entity()));
        Ok(())
    })?;
    assert_eq!(held(&sim, bed)?, (1, 1));
    assert_eq!(until(&mut sim, 99)?, ["5 'b'", "7 'a'"]);
    Ok(())
}

#[script]
async fn all_waits(sim: &mut Sim<Game>, other: Entity, chest: Entity) -> Result<(), Error> {
    sim.finally(sign_off())?;
    claim(chest, 1).await?;
    let times = first((
        sleep(secs(50)),
        script::until(Time::from_secs(60)),
        put(chest, 1),
        end_of(other),
    ));
    let news = first((
        woken(other, Game::Order(1)),
        event(GameKind::Opened),
        rises_to(other, "water", 9.0),
    ));
    let how = first((fetch(other), times, news))
        .or_interrupted()
        .timeout(secs(70))
        .await?;
    Ok(say(sim, how))
}

#[script]
async fn fetch(sim: &mut Sim<Game>, from: Entity) -> Result<(), Missed> {
    take(from, 1).await
}

#[script]
fn sign_off(sim: &mut Sim<Game>) {
    say(sim, "off");
}

/// At 1 s, one waits for everything at once, and another was interrupted while it was to hear of an event.
fn busy() -> Outcome<(Sim<Game>, [Entity; 3])> {
    let scripts = layer().with::<all_waits>().with::<fetch>().with::<step>();
    let (mut sim, [me, second]) = game(scripts.with::<sign_off>());
    let [other, chest, empty] =
        [Store::new(1), Store::full(2), Store::new(1)].map(|it| add(&mut sim, it));
    sim.add_level(other, Level::new("water", 0.0).with_slope(1.0))?;
    sim.start(other, fetch(empty))?;
    sim.start(me, all_waits(other, chest))?;
    sim.start(second, all_waits(other, chest))?;
    while sim.step_until(Time::from_secs(1))?.is_some() {}
    sim.send(second, Game::Opened);
    sim.step()?;
    sim.interrupt(second, step('s'))?;
    Ok((sim, [me, other, empty]))
}

const BUSY: [&str; 5] = ["3 's'", "3 C(B(Opened))", "3 off", "9 C(C(()))", "9 off"];

#[test]
fn a_game_saved_in_version_1_of_scripts_goes_on() -> Outcome {
    for name in ["script-v1.json", "script-v1.save"] {
        let (mut sim, [_, other, empty]) = busy()?;
        let path = format!("{}/script/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
        sim.load(path)?;
        assert_eq!(until(&mut sim, 99)?, BUSY);
        assert_eq!(sim.deals(empty)[0].entity, other);
    }
    Ok(())
}

#[test]
fn an_upgrade_of_events_reaches_scripts_and_sees_the_entity() -> Outcome {
    let (mut sim, [me, other, _]) = busy()?;
    sim.tell(other, Game::Order(0));
    sim.input(me, Game::Order(0));
    let file = sim.save_to_bytes(Format::Json)?;
    sim.set_schema(
        Schema::new()
            .version(1)
            .upgrade_events_of(0, |old, entity, world: &World| {
                Some(match old {
                    Game::Opened => Game::Order(entity.id()),
                    Game::Order(0) => Game::Said(world.satisfies::<&Store>(entity).to_string()),
                    other => other,
                })
            }),
    );
    sim.load_bytes(&file)?;
    assert_eq!(
        until(&mut sim, 3)?,
        ["1 true", "1 false", "3 's'", "3 C(B(Order(1)))", "3 off"]
    );
    Ok(())
}

#[test]
fn a_rollback_and_a_replay_run_the_same_and_the_checksum_sees_locals() -> Outcome {
    let (mut sim, [me, ..]) = busy()?;
    let snapshot = sim.snapshot()?;
    let mut checksums = Vec::new();
    for name in ['a', 'a', 'b'] {
        sim.restore(&snapshot)?;
        sim.interrupt(me, step(name))?;
        while sim.step_until(Time::from_secs(2))?.is_some() {}
        checksums.push(sim.checksum()?);
    }
    assert!(checksums[0] == checksums[1] && checksums[1] != checksums[2]);
    sim.restore(&snapshot)?;
    assert_eq!(until(&mut sim, 99)?, BUSY);
    Ok(())
}

#[test]
fn no_number_in_an_edited_save_causes_a_panic() -> Outcome {
    let (mut sim, entities) = busy()?;
    let json = String::from_utf8_lossy(&sim.save_to_bytes(Format::Json)?).into_owned();
    let lines = Vec::from_iter(json.lines().filter(|line| !line.contains("\"checksum\"")));
    let mut loaded = 0;
    for (index, line) in lines.iter().enumerate() {
        let last = line.trim_end_matches(',').rsplit(' ').next();
        let number = last.filter(|word| word.len() < 3 && word.parse::<u8>().is_ok());
        for edited in number
            .into_iter()
            .flat_map(|it| ["0", "200"].map(|new| line.replace(it, new)))
        {
            let text = [&lines[..index], &[&edited], &lines[index + 1..]]
                .concat()
                .join("\n");
            if sim.load_bytes(text.as_bytes()).is_ok() {
                loaded += 1;
                (0..9).for_each(|_| _ = sim.step());
                entities
                    .into_iter()
                    .for_each(|it| _ = (sim.deals(it), sim.despawn(it)));
            }
        }
    }
    assert!(loaded > 50);
    Ok(())
}
