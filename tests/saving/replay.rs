//! A replay is the run that was recorded, and a seek gives the state that the run had at that time.

use hecs_desk::hecs::Entity;
use hecs_desk::save::{self, Format};
use hecs_desk::{Sim, Span, Time, replay};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::game::{Energy, FORMATS, Game, Run, Seen, State, handle_in, play, schema};

const END: Time = Time::from_secs(10);

/// A game that is being recorded, and the entity that takes its input.
fn begin(run: Run) -> (Sim<Game>, Entity) {
    let mut sim = run.into_sim();
    let player = sim.spawn(()).entity();
    sim.set_seek_interval(100);
    sim.record();
    (sim, player)
}

/// Plays until `END` with inputs at random places: after frames, and among the events of an instant.
/// Returns the times of the inputs.
fn record(sim: &mut Sim<Game>, player: Entity, seed: u64) -> Outcome<Vec<Time>> {
    let (mut random, mut inputs) = (Pcg32::seed_from_u64(seed), Vec::new());
    while sim.now() < END {
        let limit = END.min(sim.now() + Span::hz(60));
        loop {
            if let choice @ 0..4 = random.random_range(0..60) {
                sim.input(
                    player,
                    if choice == 0 {
                        Game::Hatch(1)
                    } else {
                        Game::PokeFirst
                    },
                );
                inputs.push(sim.now());
            }
            match sim.step_until(limit)? {
                Some(fired) => handle_in(sim, fired)?,
                None => break,
            }
        }
    }
    Ok(inputs)
}

fn reload(sim: &mut Sim<Game>, format: Format) -> Outcome<Sim<Game>> {
    let mut replay = Run::empty().into_sim();
    replay.replay_bytes(&sim.recording_to_bytes(format)?)?;
    Ok(replay)
}

fn state(sim: &mut Sim<Game>) -> State {
    let (world, scheduler) = sim.parts();
    crate::game::state(world, scheduler)
}

/// Seeks, and returns the world events on the way.
fn seek(sim: &mut Sim<Game>, time: Time) -> Outcome<Vec<Seen>> {
    sim.seek(time)?;
    let events = play(sim, Time::ZERO)?;
    assert_eq!(sim.seek_progress(), None);
    Ok(events)
}

fn assert_replays(sim: &mut Sim<Game>) -> Outcome {
    let mut replay = reload(sim, Format::Binary)?;
    play(&mut replay, sim.now())?;
    assert_eq!(state(&mut replay), state(sim));
    Ok(())
}

#[test]
fn a_replay_is_the_same_run_however_time_is_cut_and_whatever_the_frame_rate() -> Outcome {
    for (seed, format) in (0..).zip(FORMATS) {
        let (mut live, player) = begin(Run::new(seed, 10));
        (live.on(player)?).set_every(Span::ZERO, Span::hz(60), Game::Render)?;
        assert!(record(&mut live, player, seed)?.len() > 100);
        for (cuts, frames) in [(1000, 60), (144, 0), (7, 25), (0, 100)] {
            let (mut replay, frame) = (reload(&mut live, format)?, Span::hz(frames));
            assert_eq!(replay.recorded(), Some(Time::ZERO..=END));
            replay.on(player)?.set_every(frame, frame, Game::Render)?;
            while replay.is_replaying() {
                let limit = END.min(replay.now() + Span::hz(cuts));
                play(&mut replay, limit)?;
            }
            assert_eq!(state(&mut replay), state(&mut live));
        }
    }
    Ok(())
}

#[test]
fn an_input_between_two_events_of_one_instant_keeps_its_place_and_has_no_source() -> Outcome {
    let (mut live, _) = begin(Run::empty());
    let mut timers = live.spawn((Energy(1.0),));
    timers.send_after(Span::from_secs(1), Game::Pulse);
    timers.send_after(Span::from_secs(1), Game::Pulse);
    let first = live.step()?.ok_or("nothing fired")?;
    live.input(first.entity, Game::Poke(0.5));
    handle_in(&mut live, first)?;
    let rest = play(&mut live, END)?;
    let replayed = play(&mut reload(&mut live, Format::Json)?, END)?;
    assert_eq!(replayed[1..], rest);
    let rest: Vec<_> = rest.into_iter().map(|seen| (seen.4, seen.2)).collect();
    assert_eq!(rest, [(Game::Poke(0.5), None), (Game::Pulse, None)]);
    Ok(())
}

#[test]
fn a_recording_may_start_in_mid_run_go_through_a_file_and_be_continued() -> Outcome {
    let mut before = Run::new(3, 10);
    before.steps(333)?;
    let (mut live, player) = begin(before.copy(Format::Json)?);
    record(&mut live, player, 3)?;
    let (folder, mut replay) = (tempfile::tempdir()?, Run::empty().into_sim());
    live.save_recording(folder.path().join("game.rec"))?;
    replay.replay(folder.path().join("game.rec"))?;
    assert_eq!(replay.recorded(), Some(before.scheduler.now()..=END));
    play(&mut replay, END)?;

    for sim in [&mut live, &mut replay] {
        assert!(!sim.is_replaying());
        sim.input(player, Game::Hatch(2));
        play(sim, END + Span::from_secs(1))?;
    }
    assert_eq!(state(&mut replay), state(&mut live));
    assert_replays(&mut replay)
}

#[test]
fn a_change_that_was_not_recorded_is_reported_between_the_inputs_around_it() -> Outcome {
    let (mut live, player) = begin(Run::new(5, 10));
    for second in 1..=4 {
        play(&mut live, Time::from_secs(second))?;
        match second {
            2 => _ = live.send(player, Game::Hatch(1)),
            _ => live.input(player, Game::PokeFirst),
        }
    }
    let mut replay = reload(&mut live, Format::Binary)?;
    for _ in 0..2 {
        let error = play(&mut replay, END).unwrap_err();
        let Some(&replay::Error::Desync { agreed, found, .. }) = error.downcast_ref() else {
            return Err(error.into());
        };
        let [one, two, three] = [1, 2, 3].map(Time::from_secs);
        assert!(
            one <= agreed && agreed <= two && two < found && found <= three,
            "{error}"
        );
    }
    replay.go_live();
    play(&mut replay, END)?;
    assert_replays(&mut replay)
}

#[test]
fn an_unlisted_component_is_reported_and_the_game_can_go_on() -> Outcome {
    let (mut sim, _) = begin(Run::new(7, 10));
    play(&mut sim, Time::ZERO)?;
    let culprit = sim.world_mut().spawn((1u8,));
    let error = play(&mut sim, END).unwrap_err();
    let cause = error.downcast_ref();
    assert!(matches!(cause, Some(&save::Error::Unlisted { entity, .. }) if entity == culprit));
    sim.despawn(culprit)?;
    assert!(play(&mut sim, END)?.len() > 1000);
    Ok(())
}

#[test]
fn seeking_back_and_forth_gives_the_state_of_a_straight_replay() -> Outcome {
    let (mut live, player) = begin(Run::new(1, 10));
    let mut times = record(&mut live, player, 1)?;
    times.extend((0..=100).map(|tenth| Time::from_millis(100 * tenth)));
    times.sort();
    let (mut straight, mut states) = (reload(&mut live, Format::Binary)?, Vec::new());
    for &time in &times {
        play(&mut straight, time)?;
        states.push(state(&mut straight));
    }
    let (mut loaded, mut random) = (reload(&mut live, Format::Binary)?, Pcg32::seed_from_u64(1));
    loaded.set_seek_interval(100);
    for _ in 0..300 {
        let index = random.random_range(0..times.len());
        assert!(seek(&mut live, times[index])?.len() <= 100);
        seek(&mut loaded, times[index])?;
        for sim in [&mut live, &mut loaded] {
            assert_eq!((sim.now(), &state(sim)), (times[index], &states[index]));
        }
    }
    Ok(())
}

#[test]
fn a_seek_past_either_end_stops_there() -> Outcome {
    let mut run = Run::new(2, 10);
    run.steps(100)?;
    let (mut sim, player) = begin(run);
    let start = sim.now();
    record(&mut sim, player, 2)?;
    let last = state(&mut sim);
    seek(&mut sim, Time::ZERO)?;
    assert_eq!((sim.now(), sim.recorded()), (start, Some(start..=END)));
    seek(&mut sim, Time::NEVER)?;
    assert_eq!((sim.now(), state(&mut sim)), (END, last));
    assert!(!sim.is_replaying());
    Ok(())
}

#[test]
fn going_live_or_rolling_back_replaces_the_future_with_its_snapshots() -> Outcome {
    let (fork, later) = (Time::from_millis(4321), Time::from_secs(8));
    for way in 0..3 {
        let (mut sim, player) = begin(Run::new(3, 10));
        sim.input(player, Game::Hatch(1));
        play(&mut sim, fork)?;
        let snapshot = sim.snapshot()?;
        record(&mut sim, player, 3)?;
        match way {
            0 => sim.restore(&snapshot)?,
            1 => seek(&mut sim, fork).map(|_| sim.go_live())?,
            _ => {
                sim.seek(fork)?;
                sim.go_live();
                play(&mut sim, Time::ZERO)?;
            }
        }
        assert_eq!(sim.recorded(), Some(Time::ZERO..=fork));
        sim.input(player, Game::Hatch(3));
        assert!(
            play(&mut sim, later)?
                .iter()
                .any(|it| it.4 == Game::Hatch(3))
        );

        let (end, mut replay) = (state(&mut sim), reload(&mut sim, Format::Binary)?);
        for time in [Time::from_secs(6), later] {
            play(&mut replay, time)?;
            seek(&mut sim, time)?;
            assert_eq!(state(&mut sim), state(&mut replay));
        }
        assert_eq!(state(&mut sim), end);
    }
    Ok(())
}

#[test]
fn a_rollback_to_before_the_recording_starts_another() -> Outcome {
    let mut sim = Run::new(1, 10).into_sim();
    let snapshot = sim.snapshot()?;
    play(&mut sim, Time::from_secs(1))?;
    sim.record();
    play(&mut sim, Time::from_secs(2))?;
    sim.restore(&snapshot)?;
    play(&mut sim, Time::from_secs(3))?;
    assert_eq!(sim.recorded(), Some(Time::ZERO..=Time::from_secs(3)));
    assert_replays(&mut sim)
}

/// The bytes that the snapshots for seeking take.
fn free_snapshots(sim: &mut Sim<Game>) -> i64 {
    -allocation_counter::measure(|| sim.set_seek_budget(0)).bytes_current
}

#[test]
fn snapshots_stay_within_the_budget_and_spread_out() -> Outcome {
    let (mut sim, _) = begin(Run::new(4, 10));
    sim.set_seek_interval(10);
    sim.set_seek_budget(100_000);
    let events = play(&mut sim, Time::from_secs(60))?.len();
    for second in (0..60).rev() {
        assert!(seek(&mut sim, Time::from_secs(second))?.len() < events / 4);
    }
    let freed = free_snapshots(&mut sim);
    assert!((20_000..=100_000).contains(&freed), "{freed}");
    Ok(())
}

#[test]
fn the_budget_counts_the_heap_that_components_own() -> Outcome {
    let (mut sim, _) = begin(Run::new(4, 10));
    sim.set_schema(schema().component::<Vec<u64>>("map"));
    sim.spawn((vec![0u64; 100_000],));
    sim.set_seek_budget(2_000_000);
    play(&mut sim, END)?;
    let freed = free_snapshots(&mut sim);
    assert!((800_000..=2_000_000).contains(&freed), "{freed}");
    Ok(())
}

#[test]
fn no_system_event_fires_during_a_seek_and_a_periodic_one_keeps_its_phase() -> Outcome {
    let (mut sim, player) = begin(Run::new(5, 10));
    (sim.on(player)?).set_every(Span::from_millis(250), Span::from_secs(1), Game::Render)?;
    play(&mut sim, END)?;
    let (goal, mut frames) = (Time::from_millis(3100), Vec::new());
    sim.seek(goal)?;
    while let Some(fired) = sim.step_until(Time::from_secs(5))? {
        assert!(!fired.ticket.is_system() || fired.time >= goal);
        frames.extend((fired.event == Game::Render).then_some(fired.time));
        handle_in(&mut sim, fired)?;
    }
    assert_eq!(frames, [3350, 4350].map(Time::from_millis));
    Ok(())
}
