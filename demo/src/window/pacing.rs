//! A run in real time: when a frame is drawn, and when the window may rest.

use std::time::Duration;

use hecs_desk::{Span, Time};

use super::callbacks::Callbacks;
use crate::cli::Options;
use crate::platform;
use crate::run::Run;
use crate::scene::Loop;

/// Frames a second while nothing moves. They are there to read input.
const IDLE_RATE: u32 = 10;
/// The same once no event is pending either, in a window that may not simply wait.
const RESTING_RATE: u32 = 2;
/// How long after the last event the visualizer's colours and timeline still change.
const AFTERGLOW: Span = Span::from_secs(4);
/// How long frames keep coming after the last input, for tooltips and scrolling to settle.
const SETTLING: Duration = Duration::from_millis(800);
/// How long after that a view may take to fade what the input made it show.
const LINGER: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Pacing {
    /// Nothing moves, and no event is pending.
    pub(super) at_rest: bool,
    /// The run has reached `--seconds`.
    pub(super) over: bool,
    /// The wall time of the last key, click or order.
    pub(super) last_input: Duration,
    /// While nothing moves, the wall time of the next frame that reads input.
    idle_frame: Option<Duration>,
    callbacks: Callbacks,
}

impl Pacing {
    pub(super) fn new() -> Self {
        Self {
            last_input: platform::now(),
            ..Self::default()
        }
    }

    /// Fires events, and sleeps, until one of them is a frame. False if that is not to be drawn,
    /// because a browser has called before a frame is due.
    pub(super) fn run_to_frame(&mut self, run: &mut Run, options: &Options) -> bool {
        self.callbacks.arrive(platform::now());
        match run.next_frame() {
            Ok(true) if self.is_too_early(run) => {
                run.sim.finish_drawing(false);
                return false;
            }
            Ok(is_frame) => self.over |= !is_frame,
            Err(error) => {
                run.sim.set_paused(true);
                run.console.print_error(&error);
            }
        }
        run.frames += 1;
        run.console.fade(platform::now());
        platform::sleep(Duration::from_millis(options.slow_draw));
        true
    }

    /// Ends a frame. True if nothing can change until there is input, and the window may wait for that.
    pub(super) fn end_frame(&mut self, run: &mut Run, options: &Options) -> bool {
        let (state, sim) = (run.sim.state(), &mut run.sim);
        let glowing = sim.focus().visualizer
            && (sim.past().next()).is_some_and(|last| state.now - last.time < AFTERGLOW);
        // A frame loop draws every frame, whatever moves.
        let has_frame_loop = sim.loops().running == Loop::Continuous;
        let moving = state.seeking
            || !state.paused && (glowing || has_frame_loop || state.replaying || sim.is_moving());
        let at_rest = !state.paused && !moving && !sim.has_pending();
        let was_at_rest = std::mem::replace(&mut self.at_rest, at_rest);

        let since_input = platform::now().saturating_sub(self.last_input);
        let animating = moving || since_input < SETTLING;
        let idle_rate = if at_rest { RESTING_RATE } else { IDLE_RATE };
        sim.end_frame(run.frame_rate.when_idle(idle_rate), animating);
        self.idle_frame =
            (!animating).then(|| platform::now() + Duration::from_secs(1) / IDLE_RATE);

        let is_fading = run.console.fresh() > 0 || since_input < SETTLING + LINGER;
        let still = (state.paused || at_rest && was_at_rest) && !animating && !is_fading;
        // A window that waits for input does not notice being closed, so it could not write its results.
        let endless = run.end == Time::NEVER && !options.has_results();
        let waits = still && endless && !platform::IS_BROWSER;
        if waits || platform::IS_BROWSER && self.callbacks.leave_after_drawing() {
            sim.finish_drawing(waits);
        }
        waits
    }

    /// A browser calls at the rate of its display, whatever the frame rate.
    fn is_too_early(&self, run: &Run) -> bool {
        platform::IS_BROWSER
            && !run.sim.state().needs_drawing
            && self.idle_frame.is_none_or(|due| platform::now() < due)
    }
}
