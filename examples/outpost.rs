//! A server whose world outlasts a kill.
//!
//! `outpost FILE` takes each line `build NAME` as an order, and answers `ok NAME` when that is durable.
//! `outpost FILE --list` prints what has been built.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::{io, thread};

use hecs_desk::keep::{Opened, Receipt};
use hecs_desk::prelude::*;
use hecs_desk::realtime::Sender;
use serde::{Deserialize, Serialize};

#[derive(Clone, Event, Serialize, Deserialize)]
enum Game {
    Build(String),
    Produce,
}

#[derive(Clone, Serialize, Deserialize)]
struct Building {
    name: String,
    made: u64,
}

const SHIFT: Span = Span::from_secs(5);

fn main() -> Result<(), Error> {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|it| it.starts_with("--"));
    let ([file], true) = (&files[..], flags.iter().all(|it| it == "--list")) else {
        return Err(Error::other("usage: outpost FILE [--list]"));
    };
    let lists = !flags.is_empty();
    if lists && !std::fs::exists(file)? {
        return Err(Error::other(format!("there is no file {file}")));
    }

    // This world is replaced by the file's, in which the office has the same handle.
    let mut sim = Sim::<Game>::new();
    let office = sim.spawn(()).entity();
    let schema = Schema::new()
        .name("outpost")
        .component::<Building>("building");
    if sim.keep(file, schema)? == Opened::RecoveringUncompared {
        eprintln!("the journal is from an older version, and is played without being compared");
    }
    sim.real_time_headless();

    let (orders, (promised, receipts)) =
        (sim.sender(1024), sync_channel::<(String, Receipt)>(1024));
    thread::spawn(move || {
        if !lists && let Err(error) = take_orders(&orders, office, &promised) {
            eprintln!("{error}");
        }
        orders.stop();
    });
    // Orders are read while earlier ones wait for the disk, so that one commit serves many.
    let answers = thread::spawn(move || {
        for (name, receipt) in receipts {
            match receipt.wait() {
                Ok(()) => println!("ok {name}"),
                Err(error) => eprintln!("{name} is not durable: {error}"),
            }
        }
    });

    while let Some(fired) = sim.step()? {
        match fired.event {
            Game::Build(name) => {
                sim.spawn((Building { name, made: 0 },))
                    .set_every(SHIFT, SHIFT, Game::Produce)?
            }
            Game::Produce => {
                sim.world_mut()
                    .query_one_mut::<&mut Building>(fired.entity)?
                    .made += 1
            }
        }
    }
    sim.close_file()?;
    if lists {
        (sim.world_mut().query_mut::<&Building>().into_iter())
            .for_each(|it| println!("{}", it.name));
    }
    answers
        .join()
        .map_err(|_| Error::other("the answers could not be printed"))
}

fn take_orders(
    game: &Sender<Game>,
    office: Entity,
    promised: &SyncSender<(String, Receipt)>,
) -> Result<(), Error> {
    for line in io::BufRead::split(io::stdin().lock(), b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}').trim();
        match line.split_once(char::is_whitespace) {
            Some((verb, name)) if verb.eq_ignore_ascii_case("build") => {
                let name = name.trim().to_owned();
                let receipt = game.send_durably(office, Game::Build(name.clone()))?;
                promised.send((name, receipt)).map_err(Error::other)?;
            }
            _ if line.is_empty() => {}
            _ => eprintln!("{line:?} is not an order: say `build NAME`"),
        }
    }
    Ok(())
}
