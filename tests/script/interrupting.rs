//! One script in the middle of another.

use hecs_desk::prelude::*;
use hecs_desk::script::*;

use crate::Outcome;
use crate::rig::{Game, GameKind, add, game, held, say, secs, until};

#[script]
async fn job(sim: &mut Sim<Game>, name: char, seconds: u64) -> Result<(), Missed> {
    sleep(secs(seconds)).await?;
    Ok(say(sim, name))
}

#[script]
async fn fetch(sim: &mut Sim<Game>, name: char, chest: Entity) -> Result<(), Missed> {
    take(chest, 1).await?;
    Ok(say(sim, name))
}

#[test]
fn each_goes_on_with_the_time_that_it_had_left() -> Outcome {
    let (mut sim, [me]) = game(layer().with::<job>());
    sim.start(me, job('a', 10))?;
    for (second, name) in [(4, 'b'), (5, 'c'), (5, 'd')] {
        until(&mut sim, second)?;
        sim.interrupt(me, job(name, 3))?;
    }
    let stack = stack::<Game>(sim.world().entity(me)?);
    let interrupted = Vec::from_iter(stack.map(|it| it.is_interrupted));
    assert_eq!(interrupted, [true, true, true, false]);
    assert_eq!(
        until(&mut sim, 99)?,
        ["8 'd'", "11 'c'", "13 'b'", "19 'a'"]
    );
    Ok(())
}

#[test]
fn they_nest_deeply() -> Outcome {
    let (mut sim, [me]) = game(layer().with::<job>());
    (0..2000).try_for_each(|_| sim.interrupt(me, job('a', 1)))?;
    let said = std::iter::from_fn(|| sim.step().transpose()).count();
    assert_eq!((said, sim.now()), (2000, Time::from_secs(2000)));
    Ok(())
}

#[test]
fn a_wait_that_asks_hears_of_it_afterwards_and_what_it_called_ends_at_once() -> Outcome {
    #[script]
    async fn doze(sim: &mut Sim<Game>, bed: Entity) -> Result<(), Missed> {
        claim(bed, 1).await?;
        job('z', 9).await
    }
    #[script]
    async fn night(sim: &mut Sim<Game>, bed: Entity) {
        let how = doze(bed).or_interrupted().await;
        say(sim, how);
    }
    let (mut sim, [me]) = game(layer().with::<job>().with::<doze>().with::<night>());
    let bed = add(&mut sim, Store::full(1));
    sim.start(me, night(bed))?;
    until(&mut sim, 1)?;
    sim.interrupt(me, job('b', 2))?;
    assert_eq!(held(&sim, bed)?, (1, 1));
    assert_eq!(until(&mut sim, 99)?, ["3 'b'", "3 Err(Interrupted)"]);
    Ok(())
}

#[test]
fn it_keeps_its_place_in_a_line_and_holds_up_nobody() -> Outcome {
    let (mut sim, [a, b, c]) = game(layer().with::<job>().with::<fetch>());
    let chest = add(&mut sim, Store::new(9));
    for (entity, name) in [(a, 'a'), (b, 'b'), (c, 'c')] {
        sim.start(entity, fetch(name, chest))?;
    }
    until(&mut sim, 1)?;
    sim.interrupt(a, job('x', 2))?;
    sim.set_count(chest, 1)?;
    assert_eq!(until(&mut sim, 5)?, ["1 'b'", "3 'x'"]);
    sim.set_count(chest, 1)?;
    assert_eq!(until(&mut sim, 9)?, ["5 'a'"]);
    Ok(())
}

#[test]
fn its_claims_are_kept_from_the_interrupter_and_it_hears_afterwards_of_their_loss() -> Outcome {
    #[script]
    async fn hold(sim: &mut Sim<Game>, chest: Entity) {
        _ = claim(chest, 1).await;
        let how = sleep(secs(9)).await;
        say(sim, how);
    }
    let (mut sim, [me]) = game(layer().with::<hold>().with::<fetch>().with::<job>());
    let chest = add(&mut sim, Store::new(2).with(1)?);
    sim.start(me, hold(chest))?;
    until(&mut sim, 1)?;
    sim.interrupt(me, fetch('f', chest))?;
    assert!(until(&mut sim, 2)?.is_empty());
    sim.set_count(chest, 2)?;
    assert_eq!(until(&mut sim, 3)?, ["2 'f'"]);
    assert_eq!(held(&sim, chest)?, (1, 0));
    sim.interrupt(me, job('b', 2))?;
    sim.despawn(chest)?;
    assert_eq!(until(&mut sim, 99)?, ["5 'b'", "5 Err(ClaimLost)"]);
    Ok(())
}

#[test]
fn what_happens_meanwhile_is_heard_afterwards() -> Outcome {
    #[script]
    async fn guard(sim: &mut Sim<Game>, gate: Entity) -> Result<(), Missed> {
        let order = first((job('a', 9), event(GameKind::Order))).await?;
        say(sim, order);
        woken(gate, Game::Opened).await?;
        say(sim, "open");
        script::until(Time::from_secs(8)).await?;
        Ok(say(sim, "late"))
    }
    let (mut sim, [me, gate]) = game(layer().with::<job>().with::<guard>());
    sim.start(me, guard(gate))?;
    until(&mut sim, 1)?;
    sim.interrupt(me, job('b', 2))?;
    sim.send(me, Game::Order(1));
    assert_eq!(until(&mut sim, 4)?, ["3 'b'", "3 B(Order(1))"]);
    sim.interrupt(me, job('c', 2))?;
    sim.wake_all(gate, GameKind::Opened);
    assert_eq!(until(&mut sim, 7)?, ["6 'c'", "6 open"]);
    sim.interrupt(me, job('d', 2))?;
    assert_eq!(until(&mut sim, 99)?, ["9 'd'", "9 late"]);
    Ok(())
}

#[test]
fn a_script_may_interrupt_itself() -> Outcome {
    #[script]
    async fn restless(sim: &mut Sim<Game>, me: Entity) -> Result<(), Error> {
        sim.interrupt(me, job('b', 2))?;
        Ok(job('a', 1).await?)
    }
    let (mut sim, [me]) = game(layer().with::<job>().with::<restless>());
    sim.start(me, restless())?;
    assert_eq!(until(&mut sim, 99)?, ["2 'b'", "3 'a'"]);
    Ok(())
}
