//! Durable inputs from several threads, beside plain inserts into SQLite in transactions of the same size.

use std::path::Path;
use std::{thread, time::Instant};

use hecs_desk::prelude::*;

#[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
enum Game {
    Order(u32),
}

const THREADS: u32 = 4;
const REPEATS: usize = 5;

/// Each thread sends `in_flight` inputs and then waits for their receipts, so many `rounds` over.
fn kept(path: &Path, in_flight: u32, rounds: u32) -> Result<(), Error> {
    let mut sim = Sim::<Game>::new();
    let shop = sim.spawn(()).entity();
    sim.keep(path, Schema::new())?;
    sim.real_time_headless();
    let sender = sim.sender(4096);
    let client = || {
        for _ in 0..rounds {
            let sent = (0..in_flight).map(|number| sender.send_durably(shop, Game::Order(number)));
            sent.collect::<Result<Vec<_>, _>>()?
                .into_iter()
                .try_for_each(|it| it.wait())?;
        }
        Ok::<(), Error>(())
    };
    thread::scope(|scope| {
        let clients = [(); THREADS as usize].map(|()| scope.spawn(client));
        for _ in 0..THREADS * in_flight * rounds {
            sim.step()?;
        }
        clients
            .into_iter()
            .try_for_each(|it| it.join().expect("it does not panic"))
    })
}

fn inserted(path: &Path, in_flight: u32, rounds: u32) -> rusqlite::Result<()> {
    let mut file = rusqlite::Connection::open(path)?;
    file.execute_batch(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         CREATE TABLE inputs (id INTEGER PRIMARY KEY, time INT, entity INT, event BLOB)",
    )?;
    for round in 0..rounds {
        let batch = file.transaction()?;
        let mut insert =
            batch.prepare_cached("INSERT INTO inputs (time, entity, event) VALUES (?, 1, ?)")?;
        (0..THREADS * in_flight)
            .try_for_each(|number| insert.execute((round, number.to_le_bytes())).map(drop))?;
        drop(insert);
        batch.commit()?;
    }
    Ok(())
}

fn seconds(work: impl FnOnce(&Path) -> Result<(), Error>) -> Result<f64, Error> {
    // The system's folder for such files may be in memory.
    let (folder, start) = (
        tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?,
        Instant::now(),
    );
    work(&folder.path().join("world.db")).map(|()| start.elapsed().as_secs_f64())
}

fn main() -> Result<(), Error> {
    // `cargo test --all-targets` runs this too, without the flag, and should not have to wait.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    println!(
        "| inputs in flight | durable inputs a second | plain inserts a second | ratio |\n| --: | --: | --: | --: |"
    );
    for (in_flight, rounds) in [(1, 1000), (25, 1000), (250, 200), (2500, 30)] {
        let (mut ours, mut plain) = (Vec::new(), Vec::new());
        for _ in 0..REPEATS {
            ours.push(seconds(|path| kept(path, in_flight, rounds))?);
            plain.push(seconds(|path| {
                inserted(path, in_flight, rounds).map_err(Error::other)
            })?);
        }
        let [ours, plain] = [ours, plain].map(|mut samples| {
            samples.sort_by(f64::total_cmp);
            f64::from(THREADS * in_flight * rounds) / samples[REPEATS / 2]
        });
        println!(
            "| {} | {ours:.0} | {plain:.0} | {:.2}x |",
            THREADS * in_flight,
            ours / plain
        );
    }
    Ok(())
}
