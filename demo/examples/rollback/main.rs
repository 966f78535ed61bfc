//! A snowball duel between two processes over UDP, with rollback on ggrs.
//!
//! Start the host with `cargo run -p hecs-desk-demo --example rollback`. It prints the option that
//! makes a second one join it. With `--headless`, bots play, and both print how the game ended.

mod game;
mod link;
mod peer;
#[cfg(test)]
mod tests;
mod window;

use std::net::SocketAddr;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Parser, value_parser};
use game::Buttons;
use link::Link;
use peer::Peer;

/// ggrs runs at most 8 frames ahead of what it knows. So once the other player's input is known for
/// this many frames past the end, they know the end too.
const FRAMES_PAST_THE_END: i32 = 20;

/// A snowball duel for two players, with rollback. Without --join, it waits for the other.
#[derive(Clone, Parser)]
struct Options {
    /// The address that the host printed.
    #[arg(long, value_name = "ADDRESS")]
    join: Option<SocketAddr>,
    /// This player's own address. Port 0 takes any that is free.
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:0")]
    listen: SocketAddr,
    /// Let a bot play, without a window.
    #[arg(long)]
    headless: bool,
    /// How many frames a headless game lasts.
    #[arg(long, default_value_t = 600, value_parser = value_parser!(i32).range(1..1 << 30))]
    frames: i32,
    /// Frames to play in a second. Both players need the same.
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u16).range(1..=1000))]
    fps: u16,
    /// Hold back each packet for about so many milliseconds.
    #[arg(long, value_name = "MS", default_value_t = 0)]
    delay: u16,
    /// Lose this percentage of the packets.
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = value_parser!(u8).range(..=100))]
    loss: u8,
    /// Give up after so many seconds of silence.
    #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
    timeout: u16,
    /// Add a hit to this copy of the game alone, to see the desync caught.
    #[arg(long, value_name = "FRAME")]
    cheat_at: Option<i32>,
}

impl Options {
    fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    fn frame(&self) -> Duration {
        Duration::from_secs(1) / self.fps.into()
    }
}

fn main() -> Result<()> {
    play(Options::parse())
}

fn play(options: Options) -> Result<()> {
    let (delay, loss) = (
        Duration::from_millis(options.delay.into()),
        f64::from(options.loss) / 100.0,
    );
    let mut link = Link::open(options.listen, delay, loss)
        .with_context(|| format!("cannot listen at {}", options.listen))?;
    if options.join.is_none() {
        println!(
            "waiting; start the other player with --join {}",
            link.address()?
        );
    }
    let other = loop {
        match options.join.or_else(|| link.caller()) {
            Some(other) => break other,
            None => thread::sleep(options.frame()),
        }
    };
    let peer = Peer::new(&options, link, other)?;
    match options.headless {
        true => play_headless(peer, &options),
        false => window::play(peer, options.frame()),
    }
}

fn play_headless(mut peer: Peer, options: &Options) -> Result<()> {
    let mut knows_the_end = false;
    while peer.confirmed() < options.frames + FRAMES_PAST_THE_END {
        match peer.tick(Buttons::of_bot(peer.me, peer.session.current_frame())) {
            Ok(()) => knows_the_end = peer.confirmed() > options.frames + FRAMES_PAST_THE_END / 4,
            // The other has finished, and its last packets were lost.
            Err(_) if knows_the_end => break,
            Err(error) => return Err(error),
        }
        thread::sleep(options.frame());
    }
    let outcome = peer.outcome.context("the last frame was never saved")?;
    println!("after {} frames: {outcome}", options.frames);
    println!("rollbacks: {}", peer.rollbacks);
    Ok(())
}
