//! The game under ggrs. [`serve`] is the whole of the glue.

use std::net::SocketAddr;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use ggrs::{
    DesyncDetection, Frame, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder,
    SessionState,
};
use hecs_desk::{Sim, save::Snapshot};

use crate::Options;
use crate::game::{self, Buttons, Duel, Player, Players, You};
use crate::link::Link;

pub(crate) struct Netplay;

impl ggrs::Config for Netplay {
    type Input = Buttons;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Snapshot<Duel>;
    type Address = SocketAddr;
}

pub(crate) fn serve(
    sim: &mut Sim<Duel>,
    players: Players,
    request: GgrsRequest<Netplay>,
) -> Result<()> {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            cell.save(frame, Some(sim.snapshot()?), Some(sim.checksum()?.into()));
        }
        GgrsRequest::LoadGameState { cell, .. } => {
            sim.restore(
                &cell
                    .load()
                    .context("ggrs asked for a frame that was not saved")?,
            )?;
        }
        GgrsRequest::AdvanceFrame { inputs } => {
            game::advance(sim, players, [inputs[0].0, inputs[1].0])?;
        }
    }
    Ok(())
}

/// A game's checksum and score.
pub(crate) fn outcome(sim: &mut Sim<Duel>, players: Players) -> Result<String> {
    let (checksum, hits) = (sim.checksum()?, game::hits_taken(sim, players));
    Ok(format!("checksum {checksum:016x}, hits taken {hits:?}"))
}

pub(crate) struct Peer {
    pub(crate) sim: Sim<Duel>,
    pub(crate) players: Players,
    /// 0 for the host, and 1 for the guest.
    pub(crate) me: usize,
    pub(crate) rollbacks: u32,
    /// The outcome at the start of the frame `--frames`. A rollback may still change it.
    pub(crate) outcome: Option<String>,
    pub(crate) session: P2PSession<Netplay>,
    options: Options,
    other: SocketAddr,
    started: Instant,
    /// Frames to sit out, so that the other player can catch up.
    skip: u32,
}

impl Peer {
    pub(crate) fn new(options: &Options, link: Link, other: SocketAddr) -> Result<Self> {
        let me = usize::from(options.join.is_some());
        let session = SessionBuilder::new()
            .with_fps(options.fps.into())?
            // Without this, ggrs never compares the checksums.
            .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
            .with_disconnect_timeout(options.timeout())
            .add_player(PlayerType::Local, me)?
            .add_player(PlayerType::Remote(other), 1 - me)?
            .start_p2p_session(link)?;
        let (mut sim, players) = game::start();
        sim.world_mut().insert_one(players[me], You)?;
        Ok(Self {
            sim,
            players,
            me,
            rollbacks: 0,
            outcome: None,
            session,
            options: options.clone(),
            other,
            started: Instant::now(),
            skip: 0,
        })
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.session.current_state() == SessionState::Running
    }

    /// The last frame for which both players' input is known.
    pub(crate) fn confirmed(&self) -> Frame {
        if self.is_playing() {
            self.session.confirmed_frame()
        } else {
            0
        }
    }

    /// One turn of the network, and one frame of the game unless it must wait.
    pub(crate) fn tick(&mut self, buttons: Buttons) -> Result<()> {
        self.session.poll_remote_clients();
        self.hear_events()?;
        if !self.is_playing() {
            let is_in_time = self.started.elapsed() < self.options.timeout();
            ensure!(is_in_time, "nobody answers at {}", self.other);
            return Ok(());
        } else if self.skip > 0 {
            self.skip -= 1;
            return Ok(());
        }
        self.session.add_local_input(self.me, buttons)?;
        for request in self.session.advance_frame()? {
            match request {
                GgrsRequest::LoadGameState { .. } => self.rollbacks += 1,
                GgrsRequest::SaveGameState { frame, .. } => self.before_saving(frame)?,
                GgrsRequest::AdvanceFrame { .. } => {}
            }
            serve(&mut self.sim, self.players, request)?;
        }
        Ok(())
    }

    fn before_saving(&mut self, frame: Frame) -> Result<()> {
        if Some(frame) == self.options.cheat_at {
            self.sim
                .world()
                .get::<&mut Player>(self.players[1 - self.me])?
                .hits_taken += 1;
        }
        if frame == self.options.frames {
            self.outcome = Some(outcome(&mut self.sim, self.players)?);
        }
        Ok(())
    }

    fn hear_events(&mut self) -> Result<()> {
        let (frame, seconds) = (self.session.current_frame(), self.options.timeout);
        for event in self.session.events() {
            match event {
                GgrsEvent::Synchronized { addr } => println!("playing against {addr}"),
                GgrsEvent::WaitRecommendation { skip_frames } => self.skip = skip_frames,
                GgrsEvent::Disconnected { addr } => bail!(
                    "the other player has gone: nothing came from {addr} for {seconds} s, at frame {frame}"
                ),
                GgrsEvent::DesyncDetected {
                    frame,
                    local_checksum,
                    remote_checksum,
                    ..
                } => bail!(
                    "the two games differ at frame {frame}: the checksum is \
                     {local_checksum:016x} here and {remote_checksum:016x} there"
                ),
                _ => {}
            }
        }
        Ok(())
    }
}
