use hecs_desk::prelude::*;
use hecs_desk::save::Format;

use super::Colony::{self, Hungry, Take, Work};
use super::{ColonyKind as Kind, colony, secs, until};
use crate::Outcome;
use crate::rig::fixture;

/// At 10 s, a game with one of everything under way.
fn busy() -> Outcome<Sim<Colony>> {
    let (mut sim, [region, chest, colonist]) = colony();
    sim.clock_of(colonist)?.follow(region)?;
    let food = Level::new("food", 100.0).with_slope(-2.0);
    sim.add_level(colonist, food.falling_to(30.0, Hungry))?;
    sim.on(colonist)?.set_after(secs(8), Work);
    sim.wait(colonist, &[chest], Span::FOREVER, Take)?;
    until(&mut sim, 5)?;
    sim.on(colonist)?.suspend(Kind::Work);
    sim.clock_of(region)?.freeze()?;
    until(&mut sim, 10)?;
    sim.clock_of(region)?.catch_up(2.0)?;
    sim.clock_of(colonist)?.slow(0.5, secs(10))?;
    Ok(sim)
}

#[test]
fn a_game_saved_in_version_1_of_these_components_goes_on() -> Outcome {
    let (_, [_, chest, colonist]) = colony();
    for name in ["sleep-v1.json", "sleep-v1.save"] {
        let (mut sim, []) = colony();
        let path = fixture(name);
        sim.load(path)?;
        sim.on(colonist)?.resume(Kind::Work);
        sim.despawn(chest)?;
        // The colonist's clock reads 5 s, then 10 s when the region has caught up at 15 s, and 12.5 s
        // when the slow ends at 20 s.
        assert_eq!(
            until(&mut sim, 99)?,
            [(10.0, Take), (13.0, Work), (42.5, Hungry)]
        );
    }
    Ok(())
}

#[test]
fn a_game_saved_in_the_midst_of_catching_up_goes_on() -> Outcome {
    let (mut sim, [region, chest, colonist, away]) = colony();
    for member in [colonist, away] {
        sim.clock_of(member)?.follow(region)?;
        sim.wait(member, &[chest], Span::FOREVER, Take)?;
    }
    sim.on(colonist)?.set_repeat(secs(4), secs(4), 3, Work)?;
    let chunk = super::take_out(&mut sim, &[away])?;
    sim.clock_of(region)?.freeze()?;
    until(&mut sim, 10)?;
    sim.clock_of(region)?.catch_up_now()?;
    assert_eq!(sim.step()?.map(|fired| fired.event), Some(Work));
    sim.wake_all(chest, Kind::Take);
    for name in ["sleep-v2.json", "sleep-v2.save"] {
        let (mut loaded, []) = colony();
        loaded.load(fixture(name))?;
        assert_eq!(
            until(&mut loaded, 20)?,
            [(10.0, Take), (10.0, Work), (12.0, Work)]
        );
        loaded.put_back(chunk.clone())?;
        assert_eq!(until(&mut loaded, 99)?, [(20.0, Take)]);
    }
    Ok(())
}

#[test]
fn no_number_in_an_edited_save_causes_a_panic_or_a_hang() -> Outcome {
    let mut sim = busy()?;
    let json = String::from_utf8_lossy(&sim.snapshot()?.to_bytes(Format::Json)?).into_owned();
    let (mut loaded, mut refused) = (0, 0);
    // The last three are the handles of the entities, which can make a circle of clocks.
    let numbers = [
        "0",
        "-1",
        "7",
        "1e308",
        "18446744073709551615",
        "4294967296",
        "4294967297",
        "4294967298",
    ];
    for text in crate::rig::with_each_number_edited(&json, &numbers) {
        let read = sim
            .schema()
            .from_bytes(text.as_bytes())
            .map_err(Error::from);
        if read.and_then(|snapshot| sim.restore(&snapshot)).is_err() {
            refused += 1;
            continue;
        }
        loaded += 1;
        let entities: Vec<Entity> = sim.world().iter().map(|it| it.entity()).collect();
        for &entity in &entities {
            sim.set_rate(entity, 0.9)?;
            sim.clock_of(entity)?.follow(entities[2]).ok();
            sim.level(entity, "food")
                .and_then(|mut it| it.add(1.0))
                .ok();
            sim.on(entity)?.resume(Kind::Work);
        }
        for &entity in &entities {
            sim.step()?;
            sim.despawn(entity)?;
        }
    }
    assert!(loaded > 50 && refused > 50, "{loaded} and {refused}");
    Ok(())
}

#[test]
fn a_newer_or_an_impossible_component_is_refused_with_its_cause() -> Outcome {
    let levels = "3/components/hecs-desk.levels/0";
    let cohort = "1/components/hecs-desk.cohort/0";
    for (name, component, field, value, cause) in [
        ("sleep", levels, "version", 3_u64, "format version 3"),
        ("sleep", levels, "levels/0/limits/1", 50, "the value 100"),
        ("cohort", cohort, "version", 2, "format version 2"),
        ("cohort", cohort, "members/3/0", 4294967297, "the member"),
        ("cohort", cohort, "members/3/1", u64::MAX, "do not fit"),
    ] {
        let text = std::fs::read_to_string(fixture(&format!("{name}-v1.json")))?;
        // The cohort's fixture is from a game with other events.
        let text = text.replace("Tick", "Work");
        let mut save: serde_json::Value = serde_json::from_str(&text).map_err(Error::other)?;
        save.as_object_mut().expect("a save").remove("checksum");
        let path = format!("/content/archetypes/{component}/{field}");
        *save.pointer_mut(&path).expect("the fixture has it") = value.into();
        let (mut sim, []) = colony();
        sim.set_schema(Schema::new().component::<Span>("wait"));
        super::assert_refused(sim.load_bytes(save.to_string().as_bytes()), cause);
    }
    Ok(())
}
