//! Seeking gives the state that the run had at that time.

use hecs_desk::replay::{Recording, Step};
use hecs_desk::save::Format;
use hecs_desk::{Span, Time};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::Outcome;
use crate::game::{Game, Input, Run, schema};
use crate::replay::{END, record, reload};

/// Seeks, and returns how many world events that took.
fn seek(run: &mut Run, recording: &mut Recording<Game, Input>, time: Time) -> Outcome<usize> {
    run.seen.clear();
    recording.seek(time);
    assert!(recording.is_seeking());
    run.play(recording, Time::ZERO)?;
    assert!(!recording.is_seeking());
    Ok(run.seen.len())
}

#[test]
fn seeking_back_and_forth_gives_the_state_of_a_straight_replay() -> Outcome {
    let mut live = Run::new(1, 10);
    let mut recording = record(&mut live, 1)?;
    let (mut straight, mut run) = reload(&recording, &live, Format::Binary)?;
    let (mut loaded, mut loaded_run) = reload(&recording, &live, Format::Binary)?;
    loaded.set_snapshot_interval(100);
    let mut times: Vec<_> = (0..=100)
        .map(|tenth| Time::from_millis(100 * tenth))
        .collect();
    times.extend(recording.inputs().map(|(time, _)| time));
    times.sort();
    let mut states = Vec::new();
    for &time in &times {
        run.play(&mut straight, time)?;
        states.push(run.state());
    }
    let mut random = Pcg32::seed_from_u64(1);
    for _ in 0..300 {
        let index = random.random_range(0..times.len());
        assert!(seek(&mut live, &mut recording, times[index])? <= 100);
        seek(&mut loaded_run, &mut loaded, times[index])?;
        for run in [&mut live, &mut loaded_run] {
            assert_eq!(run.scheduler.now(), times[index]);
            assert_eq!(run.state(), states[index]);
        }
    }
    Ok(())
}

#[test]
fn a_seek_past_either_end_stops_there() -> Outcome {
    let mut run = Run::new(2, 10);
    run.steps(100)?;
    let start = run.scheduler.now();
    let mut recording = record(&mut run, 2)?;
    let last = run.state();
    seek(&mut run, &mut recording, Time::ZERO)?;
    assert_eq!(run.scheduler.now(), start);
    assert_eq!(recording.end_time(&run.scheduler), END);
    seek(&mut run, &mut recording, Time::NEVER)?;
    assert_eq!((run.scheduler.now(), run.state()), (END, last));
    assert!(!recording.is_replaying());
    Ok(())
}

#[test]
fn an_input_after_a_seek_replaces_the_future() -> Outcome {
    let (fork, later) = (Time::from_millis(4321), Time::from_secs(8));
    let mut run = Run::new(3, 10);
    let mut recording = record(&mut run, 3)?;
    let kept = recording.inputs().filter(|(time, _)| *time <= fork).count();
    recording.seek(fork);
    recording.push(Input::Hatch(3));
    run.play(&mut recording, later)?;
    assert_eq!(recording.inputs().len(), kept + 1);
    assert_eq!(recording.end_time(&run.scheduler), later);

    // The snapshots of the old future must be gone too.
    let state = run.state();
    let (mut replay, mut replayed) = reload(&recording, &run, Format::Binary)?;
    for time in [Time::from_secs(6), later] {
        replayed.play(&mut replay, time)?;
        seek(&mut run, &mut recording, time)?;
        assert_eq!(run.state(), replayed.state());
    }
    assert_eq!(run.state(), state);
    Ok(())
}

#[test]
fn snapshots_stay_within_the_budget_and_spread_out() -> Outcome {
    const BUDGET: usize = 100_000;
    let mut run = Run::new(4, 10);
    let mut recording = Recording::start(&schema(), &mut run.world, &run.scheduler)?;
    recording.set_snapshot_interval(10);
    recording.set_budget(BUDGET);
    for second in 1..=60 {
        run.play(&mut recording, Time::from_secs(second))?;
        assert!(recording.snapshot_bytes() <= BUDGET);
    }
    let events = run.seen.len();
    for second in (0..60).rev() {
        assert!(seek(&mut run, &mut recording, Time::from_secs(second))? < events / 4);
    }
    let estimate = recording.snapshot_bytes() as i64;
    let freed = -allocation_counter::measure(|| recording.set_budget(0)).bytes_current;
    assert!(
        freed <= BUDGET as i64 && freed > estimate / 2,
        "{freed} of {estimate}"
    );
    assert_eq!(recording.snapshot_bytes(), 0);
    Ok(())
}

#[test]
fn the_budget_counts_the_heap_that_components_own() -> Outcome {
    let mut run = Run::new(4, 10);
    run.world.spawn((vec![0u64; 100_000],));
    let schema = schema().component::<Vec<u64>>("map");
    let mut recording = Recording::start(&schema, &mut run.world, &run.scheduler)?;
    recording.set_snapshot_interval(100);
    recording.set_budget(2_000_000);
    run.play(&mut recording, END)?;
    let freed = -allocation_counter::measure(|| recording.set_budget(0)).bytes_current;
    assert!((800_000..=2_000_000).contains(&freed), "{freed}");
    Ok(())
}

/// The loop of a windowed game that is paused, with the seek made from inside a frame.
#[test]
fn the_next_frame_comes_at_the_time_sought_and_no_system_event_before_it() -> Outcome {
    for rearm_first in [false, true] {
        let mut run = Run::new(5, 10);
        let screen = run.scheduler.spawn(&mut run.world, ()).entity();
        run.scheduler.send(&mut run.world, screen, Game::Render);
        let mut recording =
            Recording::<_, Input>::start(&schema(), &mut run.world, &run.scheduler)?;
        recording.set_snapshot_interval(500);
        let mut targets = [7003, 2001, 2500, 0].map(Time::from_millis).into_iter();
        let (mut expected, mut rewinds) = (None, 0);
        while let Some(step) = recording.step(&mut run.world, &mut run.scheduler)? {
            match step {
                Step::Event(fired) if fired.event == Game::Render => {
                    assert!(expected.is_none_or(|time| time == fired.time));
                    let playing = expected.is_none() && fired.time < END;
                    let span = if playing {
                        Span::from_secs(1)
                    } else {
                        Span::ZERO
                    };
                    if rearm_first {
                        run.scheduler
                            .on(&mut run.world, screen)?
                            .set_after(span, Game::Render);
                    }
                    if !playing {
                        expected = targets.next();
                        let Some(target) = expected else { break };
                        recording.seek(target);
                    }
                    if !rearm_first {
                        run.scheduler
                            .on(&mut run.world, screen)?
                            .set_after(span, Game::Render);
                    }
                }
                Step::Event(fired) if fired.event == Game::Sound => {
                    assert!(expected.is_none_or(|time| time == fired.time));
                }
                Step::Rewound => rewinds += 1,
                other => run.apply(other)?,
            }
        }
        assert_eq!(targets.len(), 0);
        assert!(rewinds >= 3);
    }
    Ok(())
}

#[test]
fn a_periodic_system_event_keeps_its_period_and_phase_across_a_seek() -> Outcome {
    let mut run = Run::empty();
    let mut screen = run.scheduler.spawn(&mut run.world, ());
    screen.set_every(Span::from_millis(250), Span::from_secs(1), Game::Render)?;
    let mut recording = Recording::start(&schema(), &mut run.world, &run.scheduler)?;
    run.play(&mut recording, END)?;
    seek(&mut run, &mut recording, Time::from_millis(3100))?;
    for expected in [3350, 4350] {
        let step = recording.step(&mut run.world, &mut run.scheduler)?;
        assert!(
            matches!(step, Some(Step::Event(fired)) if fired.time == Time::from_millis(expected))
        );
    }
    Ok(())
}
