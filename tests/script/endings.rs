//! However a script ends, its claims return and its clean-ups run.

use hecs_desk::prelude::*;
use hecs_desk::script::*;

use crate::Outcome;
use crate::rig::{DESPAWNS, Game, add, game, held, say, secs, until};

#[script]
fn tidy(sim: &mut Sim<Game>, name: char) {
    say(sim, name);
}

/// At 2 s it ends in the way that `how` names.
#[script]
async fn inner(sim: &mut Sim<Game>, me: Entity, beds: Entity, how: u8) -> Result<(), Error> {
    claim(beds, 1).await?;
    sim.finally(tidy('c'))?;
    sleep(secs(2)).await?;
    match how {
        0 => return Ok(()),
        1 => return Err(Error::other("broken")),
        2 => _ = sim.stop_script(me)?,
        3 => sim.start(me, tidy('n'))?,
        4 => sim.despawn(me)?,
        _ => sim.world_mut().despawn(me)?,
    }
    take(beds, 1).await?;
    unreachable!("it has been stopped")
}

#[script]
async fn outer(sim: &mut Sim<Game>, beds: Entity, how: u8) -> Result<(), Error> {
    sim.finally(tidy('a'))?;
    claim(beds, 1).await?;
    sim.finally(tidy('b'))?;
    inner(beds, how).await
}

fn sleeper(how: u8) -> Outcome<(Sim<Game>, Entity, Entity)> {
    let (mut sim, [me]) = game(layer().with::<tidy>().with::<inner>().with::<outer>());
    let beds = add(&mut sim, Store::full(3));
    sim.start(me, outer(beds, how))?;
    assert!(until(&mut sim, 1)?.is_empty() && held(&sim, beds)? == (3, 1));
    Ok((sim, me, beds))
}

#[test]
fn a_script_that_ends_itself_cleans_up() -> Outcome {
    let failure = "2 the script `outer` failed after `inner(beds, how)`: broken";
    for how in 0..6 {
        let (mut sim, _, beds) = sleeper(how)?;
        let mut expected = vec!["2 'c'", "2 'b'", "2 'a'"];
        match how {
            1 => expected.insert(1, failure),
            3 => expected.push("2 'n'"),
            _ => {}
        }
        assert_eq!(until(&mut sim, 9)?, expected, "way {how}");
        assert_eq!(held(&sim, beds)?, (3, 3));
    }
    Ok(())
}

#[test]
fn a_script_that_the_game_ends_cleans_up() -> Outcome {
    let stop = |sim: &mut Sim<Game>, me| sim.stop_script(me).map(|had| assert!(had));
    let replace = |sim: &mut Sim<Game>, me| sim.start(me, tidy('n'));
    for end in [DESPAWNS[0], DESPAWNS[1], stop, replace] {
        let (mut sim, me, beds) = sleeper(0)?;
        end(&mut sim, me)?;
        assert_eq!(until(&mut sim, 9)?[..3], ["1 'c'", "1 'b'", "1 'a'"]);
        assert!(held(&sim, beds)? == (3, 3) && sim.deals(beds).is_empty());
    }
    Ok(())
}

#[test]
fn a_called_script_uses_its_callers_claim_and_gives_back_only_its_own() -> Outcome {
    #[script]
    async fn helper(sim: &mut Sim<Game>, pile: Entity) -> Result<(), Missed> {
        take(pile, 1).await?;
        claim(pile, 1).await
    }
    #[script]
    async fn boss(sim: &mut Sim<Game>, pile: Entity) -> Result<(), Missed> {
        claim(pile, 3).await?;
        helper(pile).await?;
        sleep(secs(9)).await
    }
    let (mut sim, [me]) = game(layer().with::<boss>().with::<helper>());
    let pile = add(&mut sim, Store::full(4));
    sim.start(me, boss(pile))?;
    until(&mut sim, 1)?;
    assert_eq!(held(&sim, pile)?, (3, 1));
    Ok(())
}

#[test]
fn a_failure_says_what_was_missed() -> Outcome {
    let (mut sim, me, beds) = sleeper(0)?;
    sim.despawn(beds)?;
    let failure = std::iter::from_fn(|| sim.step().ok()?).find_map(|fired| match fired.event {
        Game::Script(ScriptEvent::Failed(failure)) => Some((fired.entity, failure.missed)),
        _ => None,
    });
    assert_eq!(failure, Some((me, Some(Missed::ClaimLost))));
    Ok(())
}

#[test]
fn a_loop_that_never_waits_stalls_and_the_game_goes_on() -> Outcome {
    #[script]
    #[allow(clippy::while_immutable_condition, reason = "it is meant to spin")]
    async fn spin(sim: &mut Sim<Game>, how: u8, chest: Entity) -> Result<(), Error> {
        sim.finally(tidy('a'))?;
        let mut turns = 0_u32;
        while how == 0 {
            turns += 1;
        }
        for _ in 0.. {
            if how != 1 {
                break;
            }
        }
        loop {
            match how {
                2 if turns > 0 => sleep(secs(1)).await?,
                3 => transfer(chest, chest, 1).await?,
                4 => (take(chest, 1).await?, put(chest, 1).await?).0,
                5 => idle().await,
                _ => {}
            }
        }
    }
    #[script]
    async fn idle(sim: &mut Sim<Game>) {}
    for how in 0..6 {
        let (mut sim, [me]) = game(layer().with::<spin>().with::<tidy>().with::<idle>());
        let chest = add(&mut sim, Store::full(1));
        sim.parts().1.set_instant_limit(100);
        sim.start(me, spin(how, chest))?;
        let error = sim.step().err();
        assert!(
            matches!(error, Some(Error::Stalled { entity, .. }) if entity == me),
            "way {how}"
        );
        assert_eq!(sim.stop_script(me)?, how > 2);
        assert_eq!(until(&mut sim, 1)?, ["0 'a'"]);
    }
    Ok(())
}

#[test]
fn a_wrong_use_fails_with_its_cause() -> Outcome {
    #[script]
    async fn wrong(sim: &mut Sim<Game>, me: Entity, how: u8, chest: Entity) -> Result<(), Error> {
        match how {
            0 => take(chest, 9).await?,
            1 => put(me, 1).await?,
            2 => rises_to(me, "mood", 1.0).await?,
            3 => tidy('a').await,
            4 => _ = first((wrong(0, chest), wrong(1, chest))).await?,
            5 => _ = first(Vec::<Step<Game>>::new()).await?,
            6 => wrong(6, chest).await?,
            7 => _ = sim.snapshot()?,
            8 => _ = sim.step()?,
            9 => end_of(me).await?,
            _ => sim.finally(wrong(0, chest))?,
        }
        Ok(())
    }
    let causes = [
        "9 cannot be in a store that holds at most 1",
        "missing hecs_desk::store::component::Store component",
        "has no level named \"mood\"",
        "the script `tidy` is not listed; write `sim.add(script::layer().with::<tidy>())`",
        "only one wait of a `first` can be a script",
        "1 to 256 things",
        "does one call itself for ever?",
        "cannot step, save, load or roll back",
        "cannot step, save, load or roll back",
        "its own end",
        "a clean-up cannot wait",
    ];
    for (how, cause) in (0..).zip(causes) {
        let (mut sim, [me]) = game(layer().with::<wrong>());
        let chest = add(&mut sim, Store::full(1));
        sim.start(me, wrong(how, chest))?;
        let said = until(&mut sim, 1)?;
        assert!(said.len() == 1 && said[0].contains(cause), "{said:?}");
        assert!(!sim.stop_script(me)? && sim.on(me)?.scheduled().is_empty());
    }
    Ok(())
}

#[test]
fn a_script_that_is_not_listed_cannot_be_started() {
    let mut sim = Sim::<Game>::new();
    let me = sim.spawn(()).entity();
    let error = |sim: &mut Sim<Game>| sim.start(me, tidy('a')).unwrap_err().to_string();
    assert_eq!(
        error(&mut sim),
        "this needs `sim.add(script::layer())` first"
    );
    sim.add(layer());
    assert!(error(&mut sim).contains("with::<tidy>()"));
}
