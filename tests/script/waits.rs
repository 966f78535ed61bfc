//! Each thing that a script can wait for.

use hecs_desk::contact::{DVec2, dvec2};
use hecs_desk::prelude::*;
use hecs_desk::script::*;

use crate::Outcome;
use crate::rig::{DESPAWNS, Game, GameKind, add, game, held, say, secs, until};

#[script]
async fn nap(sim: &mut Sim<Game>, seconds: u64) -> Result<u64, Missed> {
    sleep(secs(seconds)).await?;
    say(sim, "awake");
    Ok(seconds)
}

#[test]
fn a_span_counts_on_the_entitys_clock_and_a_time_on_the_worlds() -> Outcome {
    #[script]
    async fn shift(sim: &mut Sim<Game>) -> Result<(), Missed> {
        nap(2).await?;
        script::until(Time::from_secs(7)).named("seven").await?;
        say(sim, "seven");
        script::until(Time::from_secs(9)).named("nine").await?;
        Ok(say(sim, "nine"))
    }
    let (mut sim, [me]) = game(layer().with::<shift>().with::<nap>());
    sim.set_rate(me, 0.5)?;
    sim.start(me, shift())?;
    assert_eq!(until(&mut sim, 8)?, ["4 awake", "7 seven"]);
    sim.set_rate(me, 0.0)?;
    assert!(until(&mut sim, 20)?.is_empty());
    sim.set_rate(me, 1.0)?;
    assert_eq!(until(&mut sim, 30)?, ["20 nine"]);
    Ok(())
}

#[script]
async fn watch(sim: &mut Sim<Game>, tank: Entity) {
    let high = rises_to(tank, "water", 6.0).await;
    say(sim, high);
    let low = falls_to(tank, "water", 7.0).await;
    say(sim, low);
}

fn tank(sim: &mut Sim<Game>, tank: Entity) -> Outcome {
    sim.add_level(
        tank,
        Level::new("water", 0.0)
            .with_slope(2.0)
            .with_limits(0.0, 10.0),
    )
}

#[test]
fn a_mark_may_be_on_any_entity_and_one_that_is_reached_ends_the_wait_at_once() -> Outcome {
    let (mut sim, [me, other]) = game(layer().with::<watch>());
    tank(&mut sim, me)?;
    sim.start(me, watch(me))?;
    sim.start(other, watch(me))?;
    assert!(until(&mut sim, 1)?.is_empty());
    sim.cancel_all(me)?;
    sim.level(me, "water")?.set_slope(1.0)?;
    assert_eq!(until(&mut sim, 9)?, ["5 Ok(())"; 4]);
    let levels = sim.world().get::<&hecs_desk::sleep::Levels<Game>>(me)?;
    assert_eq!(levels.iter().flat_map(Level::marks).count(), 0);
    Ok(())
}

#[test]
fn a_level_that_goes_ends_the_wait_and_one_that_is_replaced_does_not() -> Outcome {
    let remove = |sim: &mut Sim<Game>, tank| sim.level(tank, "water").map(|it| it.remove());
    for end in [DESPAWNS[0], DESPAWNS[1], remove] {
        let (mut sim, [me, other]) = game(layer().with::<watch>());
        tank(&mut sim, other)?;
        sim.start(me, watch(other))?;
        until(&mut sim, 2)?;
        tank(&mut sim, other)?;
        assert!(until(&mut sim, 4)?.is_empty());
        end(&mut sim, other)?;
        assert_eq!(until(&mut sim, 4)?[0], "4 Err(Gone)");
    }
    Ok(())
}

#[test]
fn a_waking_goes_down_the_line_and_survives_cancel_all() -> Outcome {
    #[script]
    async fn queue(sim: &mut Sim<Game>, gate: Entity, name: char) {
        let how = woken(gate, Game::Opened).await;
        say(sim, (name, how));
    }
    let (mut sim, [gate, a, b, c]) = game(layer().with::<queue>());
    for (entity, name) in [(a, 'a'), (b, 'b'), (c, 'c')] {
        sim.start(entity, queue(gate, name))?;
    }
    until(&mut sim, 1)?;
    sim.cancel_all(c)?;
    sim.wake_one(gate, GameKind::Opened);
    sim.stop_script(a)?;
    assert_eq!(until(&mut sim, 2)?, ["1 ('b', Ok(()))"]);
    sim.despawn(gate)?;
    assert_eq!(until(&mut sim, 3)?, ["2 ('c', Err(Gone))"]);
    Ok(())
}

#[script]
async fn obey(sim: &mut Sim<Game>) -> Result<(), Missed> {
    loop {
        let order = event(GameKind::Order).timeout(secs(5)).await?;
        say(sim, order);
    }
}

#[test]
fn a_script_hears_every_event_of_an_instant_after_the_games_loop() -> Outcome {
    let (mut sim, [me, other]) = game(layer().with::<obey>());
    sim.start(me, obey())?;
    until(&mut sim, 1)?;
    for (entity, number) in [(me, 1), (other, 2), (me, 3)] {
        sim.send(entity, Game::Order(number));
    }
    sim.tell(me, Game::Order(4));
    assert_eq!(sim.step()?.map(|it| it.event), Some(Game::Order(4)));
    let failure = "6 the script `obey` failed after `event(GameKind::Order)`: the wait timed out";
    assert_eq!(
        until(&mut sim, 9)?,
        ["1 Order(4)", "1 Order(1)", "1 Order(3)", failure]
    );
    Ok(())
}

#[test]
fn an_event_for_a_frozen_script_is_kept_for_it() -> Outcome {
    let (mut sim, [me]) = game(layer().with::<obey>());
    sim.start(me, obey())?;
    until(&mut sim, 1)?;
    sim.clock_of(me)?.freeze()?;
    sim.input(me, Game::Order(1));
    assert!(until(&mut sim, 20)?.is_empty());
    sim.clock_of(me)?.thaw()?;
    assert_eq!(until(&mut sim, 21)?, ["20 Order(1)"]);
    Ok(())
}

#[test]
fn a_script_hears_of_a_hit() -> Outcome {
    #[script]
    async fn fly(sim: &mut Sim<Game>) -> Result<(), Error> {
        if let Game::Touched(Contact::Hit(hit)) = event(GameKind::Touched).await? {
            sim.contact()?.bounce(hit, 0.0)?;
            say(sim, "hit");
        }
        Ok(())
    }
    let (mut sim, []) = game(layer().with::<fly>());
    sim.add(contact::layer(Game::Touched));
    Space::new(sim.world_mut(), DVec2::ZERO, dvec2(10.0, 10.0), 1)?;
    sim.contact()?
        .spawn(Shape::rect(dvec2(6.0, 0.0), dvec2(7.0, 10.0)), ())?;
    let shape = Shape::disc(dvec2(1.0, 5.0), 1.0).velocity(dvec2(2.0, 0.0));
    let ball = sim.contact()?.spawn(shape, ())?;
    sim.start(ball, fly())?;
    assert_eq!(until(&mut sim, 9)?, ["2 hit"]);
    Ok(())
}

#[test]
fn another_scripts_end_is_heard_of_however_it_comes() -> Outcome {
    #[script]
    async fn follow(sim: &mut Sim<Game>, other: Entity) {
        let how = end_of(other).await;
        say(sim, how);
    }
    let stop = |sim: &mut Sim<Game>, it| sim.stop_script(it).map(drop);
    type End = fn(&mut Sim<Game>, Entity) -> Outcome;
    let endings: [(End, &[&str]); 5] = [
        (|_, _| Ok(()), &["3 awake", "3 Ok(())"]),
        (
            |sim, it| sim.interrupt(it, nap(1)),
            &["2 awake", "4 awake", "4 Ok(())"],
        ),
        (stop, &["1 Ok(())"]),
        (DESPAWNS[0], &["1 Err(Gone)"]),
        (DESPAWNS[1], &["1 Err(Gone)"]),
    ];
    for (end, expected) in endings {
        let (mut sim, [me, other]) = game(layer().with::<follow>().with::<nap>());
        sim.start(other, nap(3))?;
        sim.start(me, follow(other))?;
        until(&mut sim, 1)?;
        end(&mut sim, other)?;
        assert_eq!(until(&mut sim, 9)?, expected);
    }
    Ok(())
}

#[test]
fn the_first_of_several_gives_up_the_others() -> Outcome {
    #[script]
    async fn choose(sim: &mut Sim<Game>, left: Entity, right: Entity) -> Result<(), Missed> {
        loop {
            let either = first(vec![take(left, 1), take(right, 1)]);
            match first((nap(3), either, event(GameKind::Order))).await? {
                First::A(seconds) => return Ok(say(sim, seconds)),
                First::B((index, ())) => say(sim, index),
                First::C(order) => say(sim, order),
            }
        }
    }
    let (mut sim, [me]) = game(layer().with::<choose>().with::<nap>());
    let [left, right] = [0, 1].map(|_| add(&mut sim, Store::full(1)));
    sim.start(me, choose(left, right))?;
    sim.on(me)?.send_after(secs(2), Game::Order(7));
    assert_eq!(
        until(&mut sim, 9)?,
        ["0 0", "0 1", "2 Order(7)", "5 awake", "5 3"]
    );
    sim.set_count(left, 1)?;
    assert!(until(&mut sim, 10)?.is_empty() && held(&sim, left)? == (1, 1));
    assert!(sim.on(me)?.scheduled().is_empty());
    Ok(())
}

#[test]
fn every_wait_can_have_a_timeout_and_so_can_one_of_the_users() -> Outcome {
    fn lunch() -> impl Wait<Event = Game, Output = Result<u64, Missed>> {
        nap(9).timeout(secs(2))
    }
    #[script]
    async fn impatient(sim: &mut Sim<Game>, other: Entity, chest: Entity) {
        let ends = [
            sleep(secs(9)).timeout(secs(1)).await,
            script::until(Time::NEVER).timeout(secs(1)).await,
            take(chest, 1).timeout(secs(1)).await,
            falls_to(other, "water", 0.0).timeout(secs(1)).await,
            woken(other, Game::Opened).timeout(secs(1)).await,
            end_of(other).timeout(secs(1)).await,
            first((nap(9), put(chest, 2)))
                .timeout(secs(1))
                .await
                .map(drop),
            lunch().await.map(drop),
        ];
        say(sim, ends == [Err(Missed::TimedOut); 8]);
    }
    let (mut sim, [me, other]) = game(layer().with::<impatient>().with::<nap>());
    let chest = add(&mut sim, Store::new(2));
    sim.request(other, store::Request::new().claim_room(chest, 1), |_| {
        Game::Order(0)
    })?;
    tank(&mut sim, other)?;
    sim.start(other, nap(99))?;
    sim.start(me, impatient(other, chest))?;
    assert_eq!(until(&mut sim, 50)?, ["9 true"]);
    assert!(sim.on(me)?.scheduled().is_empty());
    Ok(())
}
