//! Each player is a process of this test program, on a loopback port that it opens itself.

use std::env;
use std::io::{BufRead, BufReader, Lines};
use std::net::UdpSocket;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use clap::Parser;
use ggrs::SessionBuilder;

use crate::Options;
use crate::game::{self, Buttons};
use crate::peer::{Netplay, outcome, serve};

const FRAMES: i32 = 300;
/// The long timeout is for a busy machine.
const BAD_LINK: &str = "--delay 20 --loss 15 --timeout 10";

#[test]
#[ignore = "the other tests run it"]
fn player() {
    if let Ok(options) = env::var("PLAYER_OPTIONS")
        && let Err(error) = crate::play(Options::parse_from(options.split(' ')))
    {
        println!("error: {error:#}");
    }
}

struct Process(Child, Lines<BufReader<ChildStdout>>);

impl Process {
    fn start(options: &str) -> Result<Self> {
        let options = format!("rollback --headless --fps 200 {options}");
        let mut child = Command::new(env::current_exe()?)
            .args(["tests::player", "--exact", "--ignored", "--nocapture"])
            .env("PLAYER_OPTIONS", options)
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().context("no output")?);
        Ok(Self(child, output.lines()))
    }

    fn pair(host: &str, guest: &str) -> Result<[Self; 2]> {
        let mut host = Self::start(host)?;
        let guest = Self::start(&format!("{guest} --join {}", host.after("--join ")?))?;
        Ok([host, guest])
    }

    /// Waits for a line with these words, and returns the rest of it.
    fn after(&mut self, words: &str) -> Result<String> {
        let mut others = Vec::new();
        for line in &mut self.1 {
            let line = line?;
            match line.split_once(words) {
                Some((_, rest)) => return Ok(rest.to_owned()),
                None => others.push(line),
            }
        }
        anyhow::bail!("it never said {words:?}, only {others:?}")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn without_a_network() -> Result<String> {
    let (mut sim, players) = game::start();
    for frame in 0..FRAMES {
        game::advance(
            &mut sim,
            players,
            [0, 1].map(|player| Buttons::of_bot(player, frame)),
        )?;
    }
    assert!(game::hits_taken(&sim, players).iter().all(|&hits| hits > 0));
    outcome(&mut sim, players)
}

#[test]
fn two_processes_on_a_bad_link_end_as_a_game_without_a_network() -> Result<()> {
    let options = format!("--frames {FRAMES} {BAD_LINK}");
    for mut player in Process::pair(&options, &options)? {
        assert_eq!(player.after("frames: ")?, without_a_network()?);
        assert!(player.after("rollbacks: ")?.parse::<u32>()? > 10);
    }
    Ok(())
}

#[test]
fn a_planted_desync_is_caught_at_the_next_comparison() -> Result<()> {
    let [mut host, mut guest] = Process::pair("--timeout 3", "--timeout 3 --cheat-at 55")?;
    // The one that sees it first may be gone before the other does.
    let caught = host
        .after("differ at frame ")
        .or_else(|_| guest.after("differ at frame "))?;
    assert!(caught.starts_with("60: "), "{caught}");
    Ok(())
}

#[test]
fn a_player_who_vanishes_or_never_answers_is_named() -> Result<()> {
    let [mut host, guest] = Process::pair("--timeout 3", "--timeout 3")?;
    let address = host.after("playing against ")?;
    drop(guest);
    let deaf = UdpSocket::bind("127.0.0.1:0")?;
    let mut lonely = Process::start(&format!("--timeout 1 --join {}", deaf.local_addr()?))?;

    assert!(
        host.after("error: the other player has gone")?
            .contains(&address)
    );
    assert_eq!(
        lonely.after("error: nobody answers at ")?,
        deaf.local_addr()?.to_string()
    );
    Ok(())
}

/// ggrs rolls back seven frames in every frame, and fails if a checksum then differs.
#[test]
fn the_game_passes_the_sync_test_and_shows_each_landing_once() -> Result<()> {
    let builder = SessionBuilder::<Netplay>::new().with_check_distance(7);
    let (mut session, (mut sim, players)) = (builder.start_synctest_session()?, game::start());
    for frame in 0..FRAMES {
        for player in 0..2 {
            session.add_local_input(player, Buttons::of_bot(player, frame))?;
        }
        (session.advance_frame()?.into_iter()).try_for_each(|it| serve(&mut sim, players, it))?;
        // A puff outlasts one reload but not two, so each player has at most two.
        assert!(sim.show_world().len() <= 4);
    }
    assert!(!sim.show_world().is_empty());
    assert_eq!(outcome(&mut sim, players)?, without_a_network()?);
    Ok(())
}
