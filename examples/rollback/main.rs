//! A two-player game with rollback on ggrs.
//!
//! `Peer::serve` is the whole of the glue: ggrs's state is a `Snapshot`, and its frame is one
//! `step_until`. The game first passes ggrs's own sync test. Then two peers play it over a link with
//! delay and loss, and end as a game without a network does.
//!
//! Run it with `cargo run --example rollback --features save`.

mod game;
mod link;

use std::{collections::BTreeMap, rc::Rc, thread, time::Duration};

use game::{Buttons, Duel, Players};
use ggrs::{Frame, GgrsRequest, PlayerType, SessionBuilder, SessionState};
use hecs_desk::{prelude::*, save::Snapshot};
use link::{Link, Socket};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const FRAMES: Frame = 600;

struct Netplay;

impl ggrs::Config for Netplay {
    type Input = Buttons;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Snapshot<Duel>;
    type Address = usize;
}

/// A game's checksum and score at the start of a frame.
type Outcome = (u32, [u32; 2]);

struct Peer {
    sim: Sim<Duel>,
    players: Players,
    /// For the comparisons below. A rollback replaces the frames that it plays again.
    outcomes: BTreeMap<Frame, Outcome>,
    rollbacks: u32,
}

impl Peer {
    fn new() -> Self {
        let (sim, players) = game::start();
        Self {
            sim,
            players,
            outcomes: BTreeMap::new(),
            rollbacks: 0,
        }
    }

    fn serve(&mut self, requests: Vec<GgrsRequest<Netplay>>) -> Result<(), Error> {
        let (sim, players) = (&mut self.sim, self.players);
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let snapshot = sim.snapshot()?;
                    let checksum = snapshot.checksum()?;
                    cell.save(frame, Some(snapshot), Some(checksum.into()));
                    let hits = game::hits_taken(sim, players);
                    self.outcomes.insert(frame, (checksum, hits));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    let snapshot = cell
                        .load()
                        .ok_or_else(|| Error::other("ggrs asked for a frame that was not saved"))?;
                    sim.restore(&snapshot)?;
                    self.rollbacks += 1;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    game::advance(sim, players, [inputs[0].0, inputs[1].0])?;
                }
            }
        }
        Ok(())
    }
}

/// Stands in for a player, who changes buttons every few frames.
fn buttons(player: usize, frame: Frame) -> Buttons {
    let mut random = Pcg32::seed_from_u64((frame / 7) as u64 * 2 + player as u64);
    Buttons {
        direction: random.random_range(-1..=1),
        throw: random.random_bool(0.4),
    }
}

fn play_without_a_network() -> Result<Outcome, Error> {
    let (mut sim, players) = game::start();
    for frame in 0..FRAMES {
        game::advance(&mut sim, players, [buttons(0, frame), buttons(1, frame)])?;
    }
    let snapshot = sim.snapshot()?;
    Ok((snapshot.checksum()?, game::hits_taken(&sim, players)))
}

/// ggrs rolls back seven frames in every frame, and fails if a checksum then differs.
fn sync_test() -> Result<Peer, Error> {
    let builder = SessionBuilder::<Netplay>::new().with_check_distance(7);
    let mut session = builder.start_synctest_session().map_err(Error::other)?;
    let mut peer = Peer::new();
    for frame in 0..=FRAMES {
        for player in 0..2 {
            let added = session.add_local_input(player, buttons(player, frame));
            added.map_err(Error::other)?;
        }
        peer.serve(session.advance_frame().map_err(Error::other)?)?;
    }
    Ok(peer)
}

/// Returns the peers, and how many packets were lost.
fn play_over_a_bad_link() -> Result<([Peer; 2], u32), Error> {
    let link = Link::new();
    let connect = |address: usize| {
        let (link, other) = (Rc::clone(&link), 1 - address);
        SessionBuilder::<Netplay>::new()
            .with_disconnect_timeout(Duration::from_secs(60))
            .add_player(PlayerType::Local, address)?
            .add_player(PlayerType::Remote(other), other)?
            .start_p2p_session(Socket { link, address })
    };
    let [first, second] = [0, 1].map(|address| connect(address).map_err(Error::other));
    let (mut sessions, mut peers) = ([first?, second?], [Peer::new(), Peer::new()]);
    let mut confirmed = [0; 2];
    while confirmed.iter().any(|&frame| frame <= FRAMES) {
        for (player, (session, peer)) in sessions.iter_mut().zip(&mut peers).enumerate() {
            session.poll_remote_clients();
            if session.current_state() == SessionState::Running {
                let added =
                    session.add_local_input(player, buttons(player, session.current_frame()));
                added.map_err(Error::other)?;
                peer.serve(session.advance_frame().map_err(Error::other)?)?;
                confirmed[player] = session.confirmed_frame();
            }
        }
        link.borrow_mut().frame += 1;
        // Frames are hurried, but ggrs resends by the wall clock.
        thread::sleep(Duration::from_micros(500));
    }
    let lost = link.borrow().lost;
    Ok((peers, lost))
}

fn main() -> Result<(), Error> {
    let print = |who: &str, (checksum, hits): Outcome, rollbacks: u32| {
        println!("{who:<10}  checksum {checksum:08x}  hits taken {hits:?}  rollbacks {rollbacks}");
    };
    let (tested, ([first, second], lost)) = (sync_test()?, play_over_a_bad_link()?);
    println!("After {FRAMES} frames, with {lost} packets lost:");
    print("no network", play_without_a_network()?, 0);
    for (who, peer) in [("sync test", tested), ("peer 0", first), ("peer 1", second)] {
        print(who, peer.outcomes[&FRAMES], peer.rollbacks);
    }
    Ok(())
}

#[test]
fn the_game_passes_the_sync_test() -> Result<(), Error> {
    let peer = sync_test()?;
    assert!(peer.rollbacks > 500);
    assert_eq!(peer.outcomes[&FRAMES], play_without_a_network()?);
    Ok(())
}

#[test]
fn two_peers_on_a_bad_link_end_as_a_game_without_one() -> Result<(), Error> {
    let (expected, (peers, lost)) = (play_without_a_network()?, play_over_a_bad_link()?);
    assert!(lost > 50 && expected.1.iter().all(|&hits| hits > 0));
    for peer in peers {
        assert!(peer.rollbacks > 20);
        assert_eq!(peer.outcomes[&FRAMES], expected);
    }
    Ok(())
}
