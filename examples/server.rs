//! A headless game server: a bakery that takes orders over TCP.
//!
//! ```text
//! cargo run --example server [PORT]
//! nc 127.0.0.1 7878          # then type: bake 3
//! ```
//!
//! Each connection has two threads, which only move lines. The game runs on one thread, with no
//! locks, and sleeps until the next event or the next line. Type `quit` on its console to end it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use hecs_desk::prelude::*;
use hecs_desk::realtime::Sender;

const PATIENCE: Span = Span::from_secs(60);
const LONGEST_LINE: u64 = 200;
const HELP: &str = "say `bake SECONDS` (1 to 30) or `bye`";

#[derive(Clone, Event)]
enum Game {
    /// The network thread asks for an entity for a new connection.
    Join(Client, SyncSender<Entity>),
    Line(String),
    Baked,
    Leave,
}

/// A component: the way to a client's writing thread. Dropping it hangs up.
#[derive(Clone)]
struct Client(SyncSender<String>);

fn main() -> Result<(), Error> {
    let port = std::env::args().nth(1).unwrap_or("7878".into());
    let port = port
        .parse()
        .map_err(|_| Error::other(format!("{port} is not a port number")))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    println!("listening on {}", listener.local_addr()?);

    let mut sim = Sim::<Game>::new();
    let door = sim.spawn(()).entity();
    sim.real_time_headless();

    let network = sim.sender(1024);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let network = network.clone();
            thread::spawn(move || serve(stream, door, &network).ok());
        }
    });
    let console = sim.sender(1);
    thread::spawn(move || {
        if io::stdin()
            .lines()
            .map_while(Result::ok)
            .any(|line| line.trim() == "quit")
        {
            console.stop();
        }
    });

    while let Some(fired) = sim.step()? {
        let answer = match fired.event {
            Game::Join(client, reply) => {
                client.0.try_send(format!("welcome: {HELP}")).ok();
                let mut timers = sim.spawn((client,));
                timers.set_after(PATIENCE, Game::Leave);
                reply.try_send(timers.entity()).ok();
                continue;
            }
            Game::Line(line) => {
                let mut timers = sim.on(fired.entity)?;
                timers.set_after(PATIENCE, Game::Leave); // replaces the last timeout
                match line.strip_prefix("bake ").map(|text| text.trim().parse()) {
                    Some(Ok(seconds @ 1..=30)) => {
                        timers.send_after(Span::from_secs(seconds), Game::Baked);
                        "in the oven"
                    }
                    _ => HELP,
                }
            }
            Game::Baked => "your loaf is ready",
            Game::Leave => {
                sim.despawn(fired.entity)?; // and its pending events with it
                continue;
            }
        };
        // The game never waits for a client: one that has stopped reading is dropped.
        let line = format!("{:.3} s: {answer}", fired.time.as_secs_f64());
        let sent = sim.world().get::<&Client>(fired.entity)?.0.try_send(line);
        if sent.is_err() {
            sim.despawn(fired.entity)?;
        }
    }
    Ok(())
}

/// Turns one connection's lines into events for its entity.
fn serve(stream: TcpStream, door: Entity, game: &Sender<Game>) -> Result<(), Error> {
    let (outgoing, lines) = sync_channel::<String>(64);
    let mut writer = stream.try_clone()?;
    thread::spawn(move || {
        lines
            .iter()
            .try_for_each(|line| writeln!(writer, "{line}"))
            .ok();
        writer.shutdown(Shutdown::Both)
    });

    let (reply, joined) = sync_channel(1);
    game.send_blocking(door, Game::Join(Client(outgoing), reply))?;
    let player = joined.recv().map_err(Error::other)?;

    let mut reader = BufReader::new(stream);
    loop {
        let mut line = String::new();
        let read = reader.by_ref().take(LONGEST_LINE).read_line(&mut line);
        let command = line.trim().to_lowercase();
        if read.is_err() || !line.ends_with('\n') || command == "bye" {
            return Ok(game.send_blocking(player, Game::Leave)?);
        }
        game.send_blocking(player, Game::Line(command))?;
    }
}
