//! A session in real time: when a frame is drawn, and when the window may rest.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Error, Result};
use hecs_desk::{Span, Time};

use super::callbacks::Callbacks;
use crate::cli::Options;
use crate::console::Tone;
use crate::platform;
use crate::session::{Session, Turn};
use crate::stage::Call;

/// Frames a second while nothing moves. They are there to read input.
const IDLE_RATE: u32 = 10;
/// The same once no event is pending either, in a window that may not simply wait.
const RESTING_RATE: u32 = 2;
/// How long after the last event the visualizer's colours and timeline still change.
const AFTERGLOW: Span = Span::from_secs(4);
/// How long a view may take, once input has ceased, to fade what that input made it show.
const LINGER: Duration = Duration::from_secs(1);

pub(super) struct Live {
    pub(super) session: Session,
    /// Nothing moves, and no event is pending.
    pub(super) at_rest: bool,
    /// The run has reached `--seconds`.
    pub(super) over: bool,
    slow_draw: Duration,
    /// While nothing moves, the wall time of the next frame that reads input.
    idle_frame: Option<Duration>,
    /// The wall time of the last frame that had recent input.
    attended: Duration,
    callbacks: Callbacks,
    /// The number of entities that the interval between snapshots was last fitted to.
    fitted_to: u32,
}

/// Why the window may need frames although the scene stands still.
#[derive(Clone, Copy)]
pub(super) struct Attention {
    pub(super) recent_input: bool,
    pub(super) visualizer: bool,
    /// A window that waits for input does not notice being closed, so it could not write its results.
    pub(super) has_results: bool,
}

impl Live {
    pub(super) fn start(options: &Options) -> Result<Self> {
        let session = Session::start(options)?;
        let mut live = Self {
            fitted_to: session.stage.world().len(),
            callbacks: Callbacks::default(),
            session,
            at_rest: false,
            over: false,
            slow_draw: Duration::from_millis(options.slow_draw),
            idle_frame: None,
            attended: Duration::ZERO,
        };
        live.start_frames()?;
        Ok(live)
    }

    /// Fires events, and sleeps, until one of them is a frame. False if that is not to be drawn,
    /// because a browser has called before a frame is due.
    pub(super) fn run_to_frame(&mut self) -> bool {
        self.callbacks.arrive(platform::now());
        loop {
            match self.session.advance() {
                Ok(Turn::Console) => continue,
                Ok(Turn::Frame) if self.is_too_early() => {
                    self.call(Call::FinishDrawing);
                    return false;
                }
                Ok(Turn::Frame) => {}
                Ok(Turn::End) => self.over = true,
                Err(error) => {
                    self.call(Call::Pause);
                    self.report(&error);
                }
            }
            self.session.frames += 1;
            self.session.console.fade(platform::now());
            platform::sleep(self.slow_draw);
            return true;
        }
    }

    /// Ends a frame. True if nothing can change until there is input, and the window may wait for that.
    pub(super) fn end_frame(&mut self, attention: Attention) -> bool {
        self.follow_size();
        let stage = &mut self.session.stage;
        let (state, now) = (stage.state(), stage.now());
        let (paused, seeking) = (state.pace.paused, state.seek_progress.is_some());
        let glowing = attention.visualizer
            && (stage.past().next()).is_some_and(|last| now - last.time < AFTERGLOW);
        // A frame loop draws every frame, whatever moves.
        let moving = seeking
            || !paused && (glowing || stage.is_sweeping() || state.replaying || stage.is_moving());
        let at_rest = !paused && !moving && !stage.has_pending();
        let was_at_rest = std::mem::replace(&mut self.at_rest, at_rest);

        let animating = moving || attention.recent_input;
        let idle_rate = if at_rest { RESTING_RATE } else { IDLE_RATE };
        let rate = self.session.frame_rate.when_idle(idle_rate);
        self.call(Call::SetFrames { rate, animating });
        self.idle_frame =
            (!animating).then(|| platform::now() + Duration::from_secs(1) / IDLE_RATE);

        if attention.recent_input {
            self.attended = platform::now();
        }
        let is_fading =
            self.session.console.fresh() > 0 || platform::now() < self.attended + LINGER;
        let still = (paused || at_rest && was_at_rest) && !animating && !is_fading;
        let endless = self.session.end == Time::NEVER;
        let waits = still && endless && !attention.has_results && !platform::IS_BROWSER;
        if waits {
            self.call(Call::Idle);
        } else if platform::IS_BROWSER && self.callbacks.leave_after_drawing() {
            self.call(Call::FinishDrawing);
        }
        waits
    }

    pub(super) fn quick_save(&mut self) -> Result<()> {
        let (file, now) = (self.quick_file(), self.session.stage.now());
        self.session.stage.call(Call::Save(&file))?;
        let text = format!("saved at {:.2} s as {}", now.as_secs_f64(), file.display());
        self.session.console.print(Tone::Reply, &text);
        Ok(())
    }

    pub(super) fn quick_load(&mut self) -> Result<()> {
        let file = self.quick_file();
        self.session.load(&file).context("cannot load")?;
        // The screen may be another entity in that world.
        self.start_frames()?;
        let now = self.session.stage.now();
        let text = format!("loaded the save from {:.2} s", now.as_secs_f64());
        self.session.console.print(Tone::Reply, &text);
        Ok(())
    }

    /// Prints a failure on the console.
    pub(super) fn report(&mut self, error: &Error) {
        (self.session.console).print(Tone::Error, &format!("{error:#}"));
    }

    /// A world that has grown would otherwise be copied whole every few events for each entity.
    fn follow_size(&mut self) {
        let size = self.session.stage.world().len();
        if size.abs_diff(self.fitted_to) > self.fitted_to / 4 {
            self.fitted_to = size;
            if let Err(error) = self.session.fit_seek_interval() {
                self.report(&error);
            }
        }
    }

    fn start_frames(&mut self) -> Result<()> {
        let session = &mut self.session;
        let frames = Call::RealTime(session.screen, session.frame_rate);
        session.stage.call(frames)
    }

    fn call(&mut self, call: Call<'_>) {
        if let Err(error) = self.session.stage.call(call) {
            self.report(&error);
        }
    }

    /// A browser calls at the rate of its display, whatever the frame rate.
    fn is_too_early(&self) -> bool {
        platform::IS_BROWSER
            && !self.session.stage.state().needs_drawing
            && self.idle_frame.is_none_or(|due| platform::now() < due)
    }

    fn quick_file(&self) -> PathBuf {
        format!("{}.quicksave", self.session.scene.name).into()
    }
}
