//! Whether a round ends with a frame, and that frame from its event to the end of its drawing.

use std::time::Duration;

use hecs::Entity;

use super::{Runner, Stage};
use crate::monitor::Phase;
use crate::realtime::{FrameRate, frames::Frames};
use crate::{Error, Event, Fired, Sim, Time};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Frame {
    #[default]
    None,
    Due,
    /// Only there to hand control back to a host that cannot sleep.
    Early,
}

impl<E: Event> Runner<E> {
    pub(in crate::realtime) fn set_frames(
        &mut self,
        screen: Entity,
        event: E,
        rate: FrameRate,
    ) -> Result<(), Error> {
        if !event.is_system() {
            return Err(Error::bad_argument(format!(
                "the frame event {:?} must be a system event: mark it #[event(system)]",
                event.kind()
            )));
        }
        self.frames = Some(Frames::new(screen, event, rate));
        self.changed = true;
        Ok(())
    }

    /// The frame rate that was asked for, if there are frames.
    pub fn frame_rate(&self) -> Option<FrameRate> {
        self.frames.as_ref().map(|frames| frames.rate)
    }

    /// Changes the frame rate. It does nothing before [`Sim::real_time`](crate::Sim::real_time).
    pub fn set_frame_rate(&mut self, rate: FrameRate) {
        if let Some(frames) = &mut self.frames {
            frames.set_rate(rate);
        }
    }

    /// Says whether the picture changes between events, as it does while anything moves. It starts
    /// true. While false, a frame comes only after an event, or at the
    /// [idle rate](FrameRate::when_idle).
    pub fn set_animating(&mut self, animating: bool) {
        self.changed |= animating != self.animating;
        self.animating = animating;
    }

    /// Asks for a frame although no event has fired, as when the window was resized.
    pub fn request_frame(&mut self) {
        self.changed = true;
    }

    /// In the frame's handler: false if showing the last picture again will do. That is so when
    /// nothing has changed, and when a clock that cannot sleep brings a frame before its time.
    pub fn needs_drawing(&self) -> bool {
        self.needs_drawing
    }

    /// In the frame's handler: drawing is done, and the time until the next step is free. Call it
    /// before waiting for the display, if that wait should not count as drawing.
    pub fn finish_drawing(&mut self) {
        if let Stage::Drawing { since } = self.stage {
            let now = self.wall.now();
            if let Some(frames) = &mut self.frames {
                frames.drawing = now - since;
            }
            self.enter(Phase::Free, now);
            self.stage = Stage::Drawn;
        }
    }

    /// In the frame's handler: like [`finish_drawing`](Self::finish_drawing), before a wait that may
    /// last any time, as in a window's blocking event loop. It is not taken for a suspend, so
    /// simulated time keeps up with it.
    pub fn finish_drawing_and_idle(&mut self) {
        self.finish_drawing();
        let now = self.wall.now();
        self.enter(Phase::Idle, now);
        self.pace.expect_sleep(Duration::MAX);
    }

    /// Puts the frame event in the calendar, if this round has one.
    pub(super) fn schedule_frame(&mut self, sim: &mut Sim<E>) {
        let Some(frames) = &self.frames else { return };
        self.round.frame = self.choose_frame(frames);
        // Not `on`: adding a `Scheduled` would change the order of queries, and so perhaps the game.
        if self.round.frame != Frame::None
            && let Ok((timers, ())) = sim.on_query::<()>(frames.screen.entity())
        {
            let mut timers = timers.sent_by(None);
            timers.set_at(timers.now(), frames.event.clone());
        }
    }

    fn choose_frame(&self, frames: &Frames<E>) -> Frame {
        let slot = if self.animating || self.changed {
            Some(frames.slot())
        } else {
            frames.idle_slot()
        };
        // A host that paces the loop itself comes a little early as often as a little late.
        let (tolerance, otherwise) = if self.wall.clock.can_sleep() {
            (Duration::ZERO, Frame::None)
        } else {
            (frames.shortest_period() / 2, Frame::Early)
        };
        if self.round.cut || slot.is_some_and(|slot| slot <= self.round.started + tolerance) {
            Frame::Due
        } else {
            otherwise
        }
    }

    /// The frame is pending behind world events that there is no time for or that a pause holds, or its
    /// entity has no `Scheduled`.
    pub(super) fn send_frame_out_of_turn(&mut self, sim: &mut Sim<E>) {
        let Some(frames) = &self.frames else { return };
        let (screen, event) = (frames.screen.entity(), frames.event.clone());
        if let Ok((mut timers, ())) = sim.on_query::<()>(screen) {
            timers.cancel(event.kind());
        }
        sim.control.direct.push_front((screen, event));
        self.stage = Stage::FrameIsNext;
    }

    pub(super) fn is_frame(&self, fired: &Fired<E>) -> bool {
        self.frames.as_ref().is_some_and(|it| it.is_frame(fired))
    }

    #[inline(never)]
    pub(super) fn start_frame(&mut self, time: Time) {
        self.end_round(time);
        self.needs_drawing = false;
        if self.round.frame == Frame::Early {
            return;
        }
        self.needs_drawing = std::mem::take(&mut self.changed) || self.animating;
        self.window.frames += 1;
        if let Some(frames) = &mut self.frames {
            frames.take_slot(self.round.started);
        }
        let since = self.wall.now();
        self.enter(Phase::Draw, since);
        self.stage = Stage::Drawing { since };
    }

    pub(super) fn end_frame(&mut self) {
        if let Some(monitor) = &mut self.monitor {
            monitor.end_frame(self.wall.now());
        }
        self.stage = self.after_round();
    }
}
