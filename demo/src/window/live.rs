//! A session in real time, with its view: the loop of events in which frames are one kind.

mod orders;
mod probe;

use std::cell::RefCell;
use std::time::Duration;

use anyhow::{Error, Result};
use hecs_desk::hecs::Entity;
use hecs_desk::monitor::Monitor;
use hecs_desk::realtime::{FrameRate, Runner};
use hecs_desk::save::Snapshot;
use hecs_desk::{Event, Span, Time};

use super::stage::{Attention, Focus, Order, Stage, State};
use crate::cli::Options;
use crate::console::Tone;
use crate::egui::Ui;
use crate::paint::{Bounds, Painter};
use crate::platform;
use crate::scene::{Actions, Frame, FrameCost, Input, Loop, Model, Shell, ShellKind, View};
use crate::session::{Session, Summary};
use crate::visualizer::{self, Probe, SWEEP_RATE};

/// Frames a second while nothing moves. They are there to read input.
const IDLE_RATE: u32 = 10;
/// The same once no event is pending either, in a window that may not simply wait.
const RESTING_RATE: u32 = 2;
/// How long after the last event the visualizer's colours and timeline still change.
const AFTERGLOW: Span = Span::from_secs(4);

type EventOf<V> = <<V as View>::Model as Model>::Event;

struct Live<V: View> {
    session: Session<V::Model>,
    runner: Runner<EventOf<V>>,
    view: V,
    actions: Actions<V::Model>,
    focus: Focus,
    /// In the order first seen, which gives each its colour.
    kinds: RefCell<Vec<<EventOf<V> as Event>::Kind>>,
    /// The quick save, where there are no files.
    slot: Option<Snapshot<EventOf<V>>>,
    slow_draw: Duration,
    at_rest: bool,
    /// The world is held only until the runner has paused too.
    braking: bool,
    /// While nothing moves, the wall time of the next frame that reads input.
    idle_frame: Option<Duration>,
    /// The last frame only handed control back to the browser.
    skipped: bool,
}

pub(crate) fn stage<V: View>(options: &Options) -> Result<Box<dyn Stage>> {
    let mut live = Live {
        session: Session::start(options)?,
        runner: platform::runner(),
        view: V::default(),
        actions: Actions::new(),
        focus: Focus::default(),
        kinds: RefCell::default(),
        slot: None,
        slow_draw: Duration::from_millis(options.slow_draw),
        at_rest: false,
        braking: false,
        idle_frame: None,
        skipped: false,
    };
    live.follow_world()?;
    Ok(Box::new(live))
}

/// A monitor with room for the entities of the largest scene.
fn new_monitor<E: Event>() -> Monitor<E> {
    Monitor::with_limits(600, 1 << 22)
}

/// Lends a view its frame. It takes fields, not a `Live`, so that the view can be borrowed beside them.
fn with_frame<M: Model, R>(
    session: &Session<M>,
    runner: &Runner<M::Event>,
    focus: Focus,
    act: impl FnOnce(&Frame<'_, M>) -> R,
) -> R {
    let (now, monitor) = (session.scheduler.now(), runner.monitor());
    let sweeping = focus.tinted && session.model.running_loop(&session.world) == Loop::Continuous;
    let tint = |entity: Entity| {
        let monitor = monitor.filter(|_| focus.tinted)?;
        if sweeping {
            return Some(visualizer::tint(Some(SWEEP_RATE.into()), None, 1.0));
        }
        let age = monitor
            .last_visit(entity)
            .map(|time| (now - time).as_secs_f64());
        Some(visualizer::tint(
            monitor.sampling_rate(entity, now),
            age,
            session.pace.speed,
        ))
    };
    let last = monitor
        .and_then(|monitor| monitor.frames().next_back())
        .copied()
        .unwrap_or_default();
    act(&Frame {
        model: &session.model,
        world: &session.world,
        now,
        speed: session.pace.actual_speed(),
        selected: focus.selected,
        pointer: focus.pointer,
        cost: FrameCost {
            simulate: last.simulate,
            draw: last.draw,
            free: last.free,
        },
        tint: &tint,
    })
}

impl<V: View> Live<V> {
    fn with_view<R>(
        &mut self,
        act: impl FnOnce(&mut V, &Frame<'_, V::Model>, &mut Actions<V::Model>) -> R,
    ) -> R {
        with_frame(&self.session, &self.runner, self.focus, |frame| {
            act(&mut self.view, frame, &mut self.actions)
        })
    }

    /// Points the runner at a world that is new to it.
    fn follow_world(&mut self) -> Result<()> {
        self.runner.set_monitor(Some(new_monitor()));
        Ok(self.runner.set_frames(
            self.session.screen,
            Shell::Render,
            self.session.pace.frame_rate,
        )?)
    }

    /// True if the event was a frame.
    fn fire_next(&mut self) -> Result<bool> {
        let Session {
            tape,
            world,
            scheduler,
            ..
        } = &mut self.session;
        let Some(fired) = self.runner.step_with(tape, world, scheduler)? else {
            return Ok(true);
        };
        if fired.event.kind() == ShellKind::Render.into() && self.is_too_early() {
            self.runner.finish_drawing();
            self.skipped = true;
            return Ok(true);
        }
        if self.session.tape.held && !fired.event.is_system() {
            let entity = self.label(fired.entity);
            self.session.print(
                Tone::Reply,
                &format!("{:?} for {entity} at {}", fired.event, fired.time),
            )?;
        }
        let is_frame = self.session.handle(fired)?;
        // The console has paused. The world stops at this instant, not at the next frame.
        if self.session.pace.paused && !self.session.tape.held && self.runner.speed() > 0.0 {
            (self.session.tape.held, self.braking) = (true, true);
        }
        Ok(is_frame)
    }

    /// A browser calls at the rate of its display, whatever the frame rate.
    fn is_too_early(&self) -> bool {
        platform::IS_BROWSER
            && !self.runner.needs_drawing()
            && !self.is_over()
            && self.idle_frame.is_none_or(|due| platform::now() < due)
    }

    /// Under load, the last frame may come before the last events of its instant.
    fn finish_instant(&mut self) -> Result<()> {
        while let Some(fired) = self.session.step()? {
            self.session.handle(fired)?;
        }
        Ok(())
    }

    /// Stops the world where it is, even between two events of one instant. Frames and input go on.
    fn halt(&mut self, error: &Error) {
        self.hold(0);
        self.report(error);
    }

    /// Pauses, after so many more world events.
    fn hold(&mut self, steps: u32) {
        (self.session.pace.paused, self.braking) = (true, false);
        (self.session.tape.held, self.session.tape.steps) = (true, steps);
    }

    fn is_over(&self) -> bool {
        self.now() >= self.session.tape.end && !self.session.tape.held
    }
}

impl<V: View> Stage for Live<V> {
    fn run_to_frame(&mut self) -> bool {
        loop {
            let was_held = self.session.tape.held && self.session.tape.steps == 0;
            match self.fire_next() {
                Ok(true) => break,
                Ok(false) => {}
                // No world event can have caused it, so it would only come again.
                Err(error) if was_held => break self.report(&error),
                Err(error) => self.halt(&error),
            }
        }
        if std::mem::take(&mut self.skipped) {
            return false;
        }
        if self.is_over()
            && let Err(error) = self.finish_instant()
        {
            self.halt(&error);
        }
        platform::sleep(self.slow_draw);
        true
    }

    fn state(&self) -> State {
        let Session {
            model,
            world,
            tape,
            scheduler,
            ..
        } = &self.session;
        State {
            name: V::Model::NAME,
            caption: V::Model::CAPTION,
            keys: V::KEYS,
            opens_visualizer: V::VISUALIZER,
            pace: self.session.pace,
            status: self.runner.status(),
            main_loop: model
                .switch_loop(world, Loop::Continuous)
                .map(|_| model.running_loop(world)),
            recorded: tape.recording.start_time()..=tape.recording.end_time(scheduler),
            replaying: tape.recording.is_replaying(),
            at_rest: self.at_rest,
            over: self.is_over(),
            console: self.session.console,
        }
    }

    fn set_focus(&mut self, focus: Focus) {
        self.focus = focus;
    }

    fn bounds(&mut self) -> Bounds {
        self.with_view(|view, frame, _| view.bounds(frame))
    }

    fn draw(&mut self, painter: &mut Painter) {
        self.with_view(|view, frame, _| view.draw(frame, painter));
    }

    fn panel(&mut self, ui: &mut Ui) {
        self.with_view(|view, frame, actions| view.panel(frame, ui, actions));
    }

    fn hud(&mut self, ui: &mut Ui) {
        self.with_view(|view, frame, actions| view.hud(frame, ui, actions));
    }

    fn input(&mut self, input: Input) {
        self.with_view(|view, frame, actions| view.input(frame, input, actions));
    }

    fn take_actions(&mut self) -> Vec<Order> {
        let actions = std::mem::replace(&mut self.actions, Actions::new());
        if let Err(error) = actions
            .messages
            .into_iter()
            .try_for_each(|message| self.session.send(message))
        {
            self.report(&error);
        }
        if let Some(speed) = actions.speed {
            self.session.pace.set_speed(speed);
        }
        let restart = actions
            .restart
            .map(|message| Order::Restart(message.map(|message| Box::new(message) as _)));
        actions
            .look_at
            .map(Order::LookAt)
            .into_iter()
            .chain(restart)
            .collect()
    }

    fn obey(&mut self, order: Order) {
        if let Err(error) = self.carry_out(order) {
            self.report(&error);
        }
    }

    fn report(&mut self, error: &Error) {
        if self
            .session
            .print(Tone::Error, &format!("{error:#}"))
            .is_err()
        {
            platform::warn(format_args!("error: {error:#}"));
        }
    }

    fn end_frame(&mut self, attention: Attention) -> bool {
        let (pace, now) = (self.session.pace, self.now());
        let has_braked = self.braking && self.runner.speed() == 0.0;
        if has_braked || !pace.paused {
            (
                self.session.tape.held,
                self.session.tape.steps,
                self.braking,
            ) = (false, 0, false);
        }
        let glowing = attention.visualizer
            && self
                .past()
                .next()
                .is_some_and(|last| now - last.time < AFTERGLOW);
        // A frame loop draws every frame, whatever moves.
        let moving = !pace.paused
            && (glowing
                || self.is_sweeping()
                || self.session.tape.recording.is_replaying()
                || self.with_view(|view, frame, _| view.is_moving(frame)));
        let nothing_due = self
            .session
            .scheduler
            .next_time(&self.session.world)
            .is_none();
        let was_at_rest =
            std::mem::replace(&mut self.at_rest, !pace.paused && !moving && nothing_due);
        let endless = self.session.tape.end == Time::NEVER;
        let still = (pace.paused || self.at_rest && was_at_rest)
            && !attention.recent_input
            && !self.braking;
        let waits = still && endless && !attention.has_results && !platform::IS_BROWSER;

        let idle_rate = if self.at_rest {
            RESTING_RATE
        } else {
            IDLE_RATE
        };
        self.keep_pace(pace.actual_speed(), pace.frame_rate.when_idle(idle_rate));
        let animating = moving || attention.recent_input || self.braking;
        self.runner.set_animating(animating);
        self.idle_frame =
            (!animating).then(|| platform::now() + Duration::from_secs(1) / IDLE_RATE);
        if waits {
            // The input that ends the wait is to be drawn at once.
            self.runner.request_frame();
            self.runner.finish_drawing_and_idle();
        } else if platform::IS_BROWSER {
            self.runner.finish_drawing();
        }
        waits
    }

    fn finish(&mut self, options: &Options) -> Result<Summary> {
        self.session.finish(&self.view, options)
    }
}

impl<V: View> Live<V> {
    fn keep_pace(&mut self, speed: f64, frame_rate: FrameRate) {
        self.runner.set_frame_rate(frame_rate);
        if speed != self.runner.speed()
            && let Err(error) = self.runner.set_speed(speed)
        {
            self.report(&error.into());
        }
    }
}
