//! A scene's `Sim`, model and view behind one trait, so that the rest of the shell is compiled once.

mod scene_sim;

use std::path::Path;

use anyhow::{Error, Result};
use hecs_desk::hecs::{Entity, EntityRef, World};
use hecs_desk::realtime::{FrameRate, Status};
use hecs_desk::{Span, Time};
pub(crate) use scene_sim::scene;

use crate::cli::Options;
use crate::console::Prompt;
use crate::egui::{Context, Ui};
use crate::paint::{Bounds, Painter, Point};
use crate::scene::{Input, Loop, Marker, Order, Report, Request, Screen, Setup, Shell};

/// What is known of a scene before it runs.
#[derive(Clone, Copy)]
pub(crate) struct Scene {
    pub(crate) name: &'static str,
    pub(crate) caption: &'static str,
    pub(crate) keys: &'static [(&'static str, &'static str)],
    pub(crate) objects: u32,
    pub(crate) object_limits: Option<(u32, u32)>,
    pub(crate) seconds: u64,
    /// Takes the world from the file that the options name, or else sets up a new one.
    pub(crate) open: fn(&Options, Setup) -> Result<Box<dyn AnySim>>,
}

/// A running scene, whatever its event type.
pub(crate) trait AnySim {
    fn world(&self) -> &World;
    fn state(&self) -> State;
    fn loops(&self) -> Loops;
    /// Whether any event is still to fire.
    fn has_pending(&mut self) -> bool;

    /// Hands the model its events, until there is something for the shell.
    fn run_until(&mut self, limit: Time) -> Result<Stop>;
    /// Gives the world an input, and returns the event as text.
    fn send(&mut self, request: Request) -> Result<String>;
    /// Replaces all that is pending on one of the shell's entities.
    fn set_timer(&mut self, entity: Entity, time: Option<Time>, event: Shell) -> Result<()>;
    fn set_speed(&mut self, speed: f64) -> Result<()>;
    fn set_paused(&mut self, paused: bool);
    fn single_step(&mut self);
    /// In a window, the inspector does this.
    #[cfg(test)]
    fn seek(&mut self, time: Time);
    #[cfg(test)]
    fn set_seek_interval(&mut self, events: u64);
    #[cfg(test)]
    fn set_clock(&mut self, clock: hecs_desk::realtime::ManualClock);

    fn start_frames(&mut self, screen: Entity, rate: FrameRate) -> Result<()>;
    /// Ends a frame's handler, and says when the next frame is wanted.
    fn end_frame(&mut self, rate: FrameRate, animating: bool);
    /// The time until the next step is free. If the window waits for input, it may last for ever.
    fn finish_drawing(&mut self, waits_for_input: bool);

    /// To a file, or in a browser to its storage.
    fn save(&mut self, path: &Path) -> Result<()>;
    /// A failure leaves the running game as it is.
    fn load(&mut self, path: &Path) -> Result<()>;
    fn save_recording(&mut self, path: &Path) -> Result<()>;
    fn write_trace(&self, path: &Path) -> Result<()>;
    /// Adds the scene's own results.
    fn report(&self, report: &mut Report);

    /// The world events that have fired, newest first.
    fn past(&self) -> Box<dyn Iterator<Item = PastEvent> + '_>;
    /// Gives whom the events of this last span were for, and the members that they visited. False if the
    /// trace has lost some, and `None` if there is none.
    fn visited(&self, span: Span, each: &mut dyn FnMut(Entity)) -> Option<bool>;
    /// Shows the inspector, which may change the focus.
    fn inspect(&mut self, context: &Context);
    /// The selected entity, and those that it waits for.
    fn chain(&self) -> &[Entity];
    fn focus(&mut self) -> &mut Focus;

    // The rest go to the scene's view.
    fn namer(&self) -> Namer;
    fn marker(&self, entity: EntityRef<'_>) -> Option<Marker>;
    fn bounds(&self) -> Bounds;
    fn draw(&self, painter: &mut Painter);
    fn panel(&self, ui: &mut Ui);
    fn hud(&self, ui: &mut Ui);
    fn input(&self, input: Input);
    fn opening(&self) -> Option<Request>;
    fn is_moving(&self) -> bool;
    fn take_orders(&self) -> Vec<Order>;
}

impl dyn AnySim + '_ {
    /// What to call an entity, such as "ball 7".
    pub(crate) fn label(&self, entity: Entity) -> String {
        let found = self.world().entity(entity);
        found.map_or(format!("gone {}", entity.id()), |it| {
            name_of(it, self.namer())
        })
    }

    pub(crate) fn marker_of(&self, entity: Entity) -> Option<Marker> {
        self.marker(self.world().entity(entity).ok()?)
    }
}

type Namer = fn(EntityRef<'_>) -> String;

/// The scene names all but the shell's own entities.
fn name_of(entity: EntityRef<'_>, namer: Namer) -> String {
    match entity {
        _ if entity.has::<Screen>() => format!("screen {}", entity.entity().id()),
        _ if entity.has::<Prompt>() => format!("console {}", entity.entity().id()),
        _ => namer(entity),
    }
}

/// Why [`AnySim::run_until`] came back.
pub(crate) enum Stop {
    Shell(Shell),
    /// The model could not handle an event.
    Failed(Error),
    Limit,
}

/// How the `Sim` stands.
pub(crate) struct State {
    pub(crate) now: Time,
    /// Never zero: during a pause it is the speed to resume at.
    pub(crate) speed: f64,
    pub(crate) paused: bool,
    pub(crate) seeking: bool,
    pub(crate) replaying: bool,
    pub(crate) replay_is_compared: bool,
    pub(crate) recorded_until: Time,
    pub(crate) status: Status,
    pub(crate) needs_drawing: bool,
    pub(crate) world_events: u64,
    pub(crate) fingerprint: u64,
}

pub(crate) struct Loops {
    pub(crate) running: Loop,
    /// `None` while the scene goes from one to the next by itself.
    pub(crate) chosen: Option<Loop>,
    /// Those that the user can switch to.
    pub(crate) offered: Vec<Loop>,
}

pub(crate) struct PastEvent {
    pub(crate) time: Time,
    pub(crate) entity: Entity,
    /// Who sent it, if that was another entity.
    pub(crate) sender: Option<Entity>,
}

/// What the user is looking at.
#[derive(Clone, Copy)]
pub(crate) struct Focus {
    /// Whether the inspector and the marks over the world are shown.
    pub(crate) visualizer: bool,
    pub(crate) tinted: bool,
    pub(crate) selected: Option<Entity>,
    pub(crate) pointer: Option<Point>,
}
