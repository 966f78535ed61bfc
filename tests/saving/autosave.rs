//! Saving on another thread.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::{Arc, Barrier};
use std::{env, thread, time::Duration};

use hecs_desk::prelude::*;
use hecs_desk::save::{self, Header};
use serde::{Deserialize, Serialize, Serializer};

use crate::Outcome;
use crate::game::{Energy, Game, schema};

/// Whoever writes it meets the test at the barrier twice.
#[derive(Clone, Deserialize)]
#[serde(from = "()")]
struct Gate(Option<Arc<Barrier>>);

impl From<()> for Gate {
    fn from((): ()) -> Self {
        Self(None)
    }
}

impl Serialize for Gate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A hash is taken in a form that is not for humans.
        if !serializer.is_human_readable() {
            return serializer.serialize_unit();
        }
        let barrier = self
            .0
            .as_ref()
            .expect("a gate that was loaded is not written");
        barrier.wait();
        barrier.wait();
        serializer.serialize_unit()
    }
}

fn game() -> Sim<Game> {
    let mut sim = Sim::new();
    sim.set_schema(schema().component::<Gate>("gate"));
    sim
}

#[test]
fn the_game_goes_on_during_an_autosave_and_the_newest_is_the_one_that_stays() -> Outcome {
    let (folder, mut sim, barrier) = (tempfile::tempdir()?, game(), Arc::new(Barrier::new(2)));
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
    let gate = sim.spawn((Gate(Some(barrier.clone())),)).entity();
    sim.autosave(&first)?;
    barrier.wait();
    // The writer is held at the gate. This one must give way, or it would hold the writer for ever.
    sim.autosave(&second)?;
    sim.despawn(gate)?;
    sim.step_until(Time::from_secs(5))?;
    sim.autosave(&second)?;
    assert!(sim.poll_autosave().is_none() && !first.exists());
    barrier.wait();

    sim.load(&first)?;
    assert!(sim.now() == Time::ZERO && sim.world().contains(gate));
    assert_eq!(Header::read(&second)?.time, Time::from_secs(5));
    let ended = [(); 3].map(|()| sim.poll_autosave());
    assert_eq!(ended, [Some(Ok(first)), Some(Ok(second)), None]);
    Ok(())
}

#[test]
fn an_autosave_never_replaces_a_later_save_and_outlasts_its_sim() -> Outcome {
    let (folder, mut sim) = (tempfile::tempdir()?, game());
    let path = folder.path().join("quick.save");
    let crowd: Vec<_> = (0..5000)
        .map(|_| sim.spawn((Energy(1.0),)).entity())
        .collect();
    sim.autosave(&path)?;
    crowd
        .into_iter()
        .try_for_each(|entity| sim.despawn(entity))?;
    sim.set_note("later");
    sim.save(&path)?;
    sim.finish_autosaves()?;
    assert_eq!(Header::read(&path)?.note, "later");

    sim.set_note("last");
    sim.autosave(&path)?;
    drop(sim);
    assert_eq!(Header::read(&path)?.note, "last");
    Ok(())
}

#[test]
fn an_autosave_that_fails_or_panics_is_reported_and_the_next_one_works() -> Outcome {
    let (folder, mut sim) = (tempfile::tempdir()?, game());
    let path = folder.path().join("quick.save");
    sim.autosave(folder.path().join("no/such.save"))?;
    let error = sim.finish_autosaves().unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(save::Error::Io { .. })));

    let gate = sim.spawn((Gate(None),)).entity();
    sim.autosave(&path)?;
    assert!(
        sim.finish_autosaves()
            .unwrap_err()
            .to_string()
            .contains("panicked")
    );
    sim.despawn(gate)?;
    sim.autosave(&path)?;
    sim.finish_autosaves()?;
    Ok(sim.load(&path)?)
}

#[test]
fn the_next_autosave_reports_a_failure_that_nobody_asked_about_and_goes_ahead() -> Outcome {
    let (folder, mut sim) = (tempfile::tempdir()?, game());
    let [missing, other, good] = ["no/such.save", "other", "good"].map(|it| folder.path().join(it));
    for round in 0..5 {
        assert_eq!(sim.autosave(&missing).is_err(), round > 0);
        // This waits for the autosave.
        sim.save(&other)?;
    }
    let error = sim.autosave(&good).unwrap_err();
    assert!(error.to_string().contains("such.save"), "{error}");
    sim.finish_autosaves()?;
    Ok(sim.load(&good)?)
}

const CROWD: usize = 2000;

/// Each save has the time in seconds as the energy of every entity.
#[test]
#[ignore = "another test runs it, and kills it"]
fn autosave_until_killed() -> Outcome {
    let (Some(path), mut sim) = (env::var_os("AUTOSAVE_PATH"), game()) else {
        return Ok(());
    };
    (0..CROWD).for_each(|_| _ = sim.spawn((Energy(0.0),)));
    for second in 0..10_000 {
        sim.step_until(Time::from_secs(second))?;
        let energies = sim.world_mut().query_mut::<&mut Energy>().into_iter();
        energies.for_each(|energy| energy.0 = second as f64);
        sim.autosave(&path)?;
        sim.finish_autosaves()?;
        println!("saved");
    }
    Ok(())
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_save() -> Outcome {
    let (folder, mut sim) = (tempfile::tempdir()?, game());
    let path = folder.path().join("auto.save");
    for delay in 0..25 {
        let mut child = Command::new(env::current_exe()?)
            .args(["autosave_until_killed", "--ignored", "--nocapture"])
            .env("AUTOSAVE_PATH", &path)
            .stdout(Stdio::piped())
            .spawn()?;
        let mut lines = BufReader::new(child.stdout.take().ok_or("no output")?).lines();
        assert!(lines.any(|line| line.is_ok_and(|line| line.ends_with("saved"))));
        thread::sleep(Duration::from_micros(700 * delay));
        child.kill()?;
        child.wait()?;

        sim.load(&path)?;
        let whole = Energy(sim.now().as_secs_f64());
        let energies = sim.world_mut().query_mut::<&Energy>().into_iter();
        assert!(energies.eq([&whole; CROWD]));
    }
    sim.save(&path)?;
    assert_eq!(std::fs::read_dir(folder.path())?.count(), 1);
    Ok(())
}
