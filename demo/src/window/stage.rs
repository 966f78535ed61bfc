//! A running scene as the window sees it, whatever its types.

use std::any::Any;
use std::ops::RangeInclusive;

use anyhow::Result;
use hecs_desk::Time;
use hecs_desk::hecs::Entity;
use hecs_desk::realtime::Status;

use crate::cli::Options;
use crate::egui::Ui;
use crate::paint::{Bounds, Painter, Point};
use crate::scene::{Input, Loop};
use crate::session::{Pace, Summary};
use crate::visualizer::Probe;

pub(crate) trait Stage: Probe {
    /// Fires events, and sleeps, until one of them is a frame. False if that is not to be drawn,
    /// because a browser has called before a frame is due.
    fn run_to_frame(&mut self) -> bool;
    fn state(&self) -> State;
    fn set_focus(&mut self, focus: Focus);

    // These five go to the scene's view.
    fn bounds(&mut self) -> Bounds;
    fn draw(&mut self, painter: &mut Painter);
    fn panel(&mut self, ui: &mut Ui);
    fn hud(&mut self, ui: &mut Ui);
    fn input(&mut self, input: Input);

    /// Carries out what the view asked for, and returns the orders that are the window's.
    fn take_actions(&mut self) -> Vec<Order>;
    /// A failure is printed on the console.
    fn obey(&mut self, order: Order);
    fn report(&mut self, error: &anyhow::Error);
    /// Ends a frame. True if nothing can change until there is input, and the window may wait for that.
    fn end_frame(&mut self, attention: Attention) -> bool;
    fn finish(&mut self, options: &Options) -> Result<Summary>;
}

/// What the bars show.
pub(crate) struct State {
    pub(crate) name: &'static str,
    pub(crate) caption: &'static str,
    pub(crate) keys: &'static [(&'static str, &'static str)],
    pub(crate) opens_visualizer: bool,
    pub(crate) pace: Pace,
    pub(crate) status: Status,
    /// `None` if the scene has no choice.
    pub(crate) main_loop: Option<Loop>,
    pub(crate) recorded: RangeInclusive<Time>,
    pub(crate) replaying: bool,
    /// Nothing moves, and no event is pending.
    pub(crate) at_rest: bool,
    /// The run has reached `--seconds`.
    pub(crate) over: bool,
    pub(crate) console: Entity,
}

/// What the user is looking at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Focus {
    pub(crate) selected: Option<Entity>,
    pub(crate) pointer: Option<Point>,
    pub(crate) tinted: bool,
}

/// Why the window may need frames although the scene stands still.
#[derive(Clone, Copy)]
pub(crate) struct Attention {
    pub(crate) recent_input: bool,
    pub(crate) visualizer: bool,
    /// A window that waits for input does not notice being closed, so it could not write its results.
    pub(crate) has_results: bool,
}

/// What a key, a button or a view asks for.
pub(crate) enum Order {
    SetPace(Pace),
    StepOne,
    Seek(Time),
    TakeOver,
    QuickSave,
    QuickLoad,
    SwitchLoop(Loop),
    Command(String),
    /// A `Message` of the scene's own event type.
    Send(Box<dyn Any>),
    // The rest are the window's own.
    LookAt(Bounds),
    /// With a message for the new world.
    Restart(Option<Box<dyn Any>>),
    Open(&'static str),
    Quit,
}
