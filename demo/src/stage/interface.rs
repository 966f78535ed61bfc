//! A running scene as the shell sees it, whatever its types.

use std::any::Any;
use std::fs::File;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Error, Result};
use hecs_desk::Time;
use hecs_desk::hecs::Entity;
use hecs_desk::realtime::{FrameRate, Status};
use serde_json::Value;

use crate::egui::{Context, Ui};
use crate::paint::{Bounds, Painter, Point};
use crate::scene::{Input, Loop, Report, Setup, Shell, Wishes};
use crate::visualizer::{Probe, Visualizer};

/// What is known of a scene before it runs.
#[derive(Clone, Copy)]
pub(crate) struct Scene {
    pub(crate) name: &'static str,
    pub(crate) caption: &'static str,
    pub(crate) keys: &'static [(&'static str, &'static str)],
    pub(crate) opens_visualizer: bool,
    pub(crate) objects: u32,
    pub(crate) object_limits: Option<(u32, u32)>,
    pub(crate) seconds: u64,
    pub(crate) open: fn(Origin<'_>) -> Result<Box<dyn Stage>>,
}

/// Where a world comes from.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    New(Setup),
    Save(&'a Path),
    Recording(&'a Path),
}

pub(crate) trait Stage: Probe {
    /// Steps the `Sim` and hands the model its events, until there is something for the shell.
    fn run_until(&mut self, limit: Time) -> Result<Cue>;
    fn call(&mut self, call: Call<'_>) -> Result<()>;
    /// Gives the world an input, and returns the event as text.
    fn send(&mut self, request: Request) -> Result<String>;
    fn state(&self) -> State;
    /// Whether any event is still to fire.
    fn has_pending(&mut self) -> bool;
    /// A line for each event that a single step has fired since the last call.
    fn take_stepped(&mut self) -> Vec<String>;
    fn report(&self) -> Report;
    /// Shows the inspector, which shares its selection and whether it is open with `visualizer`.
    fn inspect(&mut self, context: &Context, visualizer: &mut Visualizer);

    // The rest go to the scene's view.
    fn set_focus(&mut self, focus: Focus);
    fn bounds(&mut self) -> Bounds;
    fn draw(&mut self, painter: &mut Painter);
    fn panel(&mut self, ui: &mut Ui);
    fn hud(&mut self, ui: &mut Ui);
    fn input(&mut self, input: Input);
    fn opening(&mut self) -> Option<Box<dyn Any>>;
    fn is_moving(&mut self) -> bool;
    fn take_wishes(&mut self) -> Wishes;
}

/// Why [`Stage::run_until`] came back.
pub(crate) enum Cue {
    Shell(Shell),
    /// The model could not handle an event.
    Failed(Error),
    Limit,
}

/// The calls on a `Sim` that the shell makes.
pub(crate) enum Call<'a> {
    Pause,
    Resume,
    SingleStep,
    SetSpeed(f64),
    Record,
    SetSeekInterval(u64),
    SetSeekBudget(usize),
    /// In a window, the inspector makes this call and the next.
    #[cfg(test)]
    Seek(Time),
    #[cfg(test)]
    GoLive,
    /// To a file, or in a browser to its storage.
    Save(&'a Path),
    /// A failure leaves the running game as it is.
    Load(&'a Path),
    SaveRecording(&'a Path),
    /// Starts a trace of so many events.
    Trace(usize),
    WriteTrace(File),
    /// Starts a monitor.
    Monitor,
    /// With frames on this entity.
    RealTime(Entity, FrameRate),
    SetFrames {
        rate: FrameRate,
        animating: bool,
    },
    FinishDrawing,
    /// Before the window waits for input.
    Idle,
    SetTimer(Entity, Time, Shell),
    CancelAll(Entity),
}

/// An input for the world.
pub(crate) enum Request {
    Spawn(u32),
    SwitchLoop(Loop),
    /// An event as serde writes it.
    Json(Entity, Value),
    /// A `Message` of the scene's own event type.
    Message(Box<dyn Any>),
}

/// How the run keeps time with the wall clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// Never zero: it is the speed to resume at.
    pub(crate) speed: f64,
    pub(crate) paused: bool,
}

/// How the `Sim` stands.
pub(crate) struct State {
    pub(crate) pace: Pace,
    pub(crate) status: Status,
    pub(crate) needs_drawing: bool,
    pub(crate) main_loop: Loop,
    pub(crate) chosen_loop: Option<Loop>,
    /// Those that the user can switch to.
    pub(crate) loops: Vec<Loop>,
    pub(crate) recorded: RangeInclusive<Time>,
    pub(crate) replaying: bool,
    pub(crate) replay_is_compared: bool,
    pub(crate) seek_progress: Option<f64>,
    pub(crate) world_events: u64,
    pub(crate) fingerprint: u64,
}

/// What the user is looking at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Focus {
    pub(crate) selected: Option<Entity>,
    pub(crate) pointer: Option<Point>,
    pub(crate) tinted: bool,
}
