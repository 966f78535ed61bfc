use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use hecs_desk::Time;
use hecs_desk::hecs::{Entity, EntityRef, World};

use super::model::{Message, Model, Report};
use crate::egui::{Color32, Key, PointerButton, Ui};
use crate::paint::{Bounds, Painter, Point};

/// The picture of a scene. It reads the world and changes it only by sending messages, which are recorded.
///
/// The shell keeps these keys: space, `.`, `-`, `=`, `0`, `V`, Home, backtick, Escape, and all with Ctrl.
/// The wheel zooms and a drag pans. While the visualizer is open, a click selects the entity under it.
pub trait View: Default + 'static {
    /// What it shows.
    type Model: Model;

    /// The scene's own keys and what they do, for the line of help: `[("F", "fire")]`.
    const KEYS: &'static [(&'static str, &'static str)] = &[];
    /// Whether the visualizer is open at the start. `V` toggles it.
    const VISUALIZER: bool = true;

    /// The part of the world that the camera shows at first. `y` points up.
    fn bounds(&self, frame: &Frame<'_, Self::Model>) -> Bounds;

    /// Draws the world as it is at `frame.now`. The painter drops what is out of view.
    fn draw(&mut self, frame: &Frame<'_, Self::Model>, painter: &mut Painter);

    /// Where an entity is, for picking, message arrows and the selection ring. `None` if it has no place.
    fn place(&self, frame: &Frame<'_, Self::Model>, entity: EntityRef<'_>) -> Option<Place>;

    /// What to call an entity in the timeline and the inspector, such as "ball". The shell adds its number.
    fn name(_entity: EntityRef<'_>) -> &'static str {
        "entity"
    }

    /// The scene's part of the side panel, about 290 points wide: figures, sliders, plots.
    fn panel(
        &mut self,
        _frame: &Frame<'_, Self::Model>,
        _ui: &mut Ui,
        _actions: &mut Actions<Self::Model>,
    ) {
    }

    /// Widgets laid over the world, such as a game's HUD. `ui` covers the world's part of the window.
    /// The shell's messages keep out of the room that is taken from it, as by a panel.
    fn hud(
        &mut self,
        _frame: &Frame<'_, Self::Model>,
        _ui: &mut Ui,
        _actions: &mut Actions<Self::Model>,
    ) {
    }

    /// Turns a key or a click into messages.
    fn input(
        &mut self,
        _frame: &Frame<'_, Self::Model>,
        _input: Input,
        _actions: &mut Actions<Self::Model>,
    ) {
    }

    /// The message that a restart sends to the new world, to keep a choice that the user has made.
    fn opening(
        &self,
        _frame: &Frame<'_, Self::Model>,
    ) -> Option<Message<<Self::Model as Model>::Event>> {
        None
    }

    /// Adds what it has measured in the window to the summary of a run.
    fn report(&self, _report: &mut Report) {}

    /// Whether the picture changes between events. While it does not, the shell draws next to nothing.
    fn is_moving(&self, _frame: &Frame<'_, Self::Model>) -> bool {
        true
    }
}

/// What a view may read.
pub struct Frame<'a, M> {
    /// The scene's model.
    pub model: &'a M,
    /// The scene's world.
    pub world: &'a World,
    /// The simulated time to show. It goes back after a load or a scrub.
    pub now: Time,
    /// The speed of the simulation against the wall clock; 0 while paused or seeking.
    pub speed: f64,
    /// Whether a recording is playing, so that messages are refused.
    pub replaying: bool,
    /// The selected entity.
    pub selected: Option<Entity>,
    /// Where the pointer is, if it is over the world.
    pub pointer: Option<Point>,
    /// What the previous frame cost.
    pub cost: FrameCost,
    pub(crate) tint: &'a dyn Fn(Entity) -> Option<Color32>,
}

impl<M> Frame<'_, M> {
    /// The colour to draw an entity in: with the visualizer open, that of its sampling rate, flashing
    /// when it is visited; otherwise `own`.
    pub fn tint(&self, entity: Entity, own: Color32) -> Color32 {
        (self.tint)(entity).unwrap_or(own)
    }
}

impl<M> fmt::Debug for Frame<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame")
            .field("now", &self.now)
            .finish_non_exhaustive()
    }
}

/// How the wall time of one frame was spent.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameCost {
    /// Handling world events.
    pub simulate: Duration,
    /// Drawing and presenting.
    pub draw: Duration,
    /// Asleep.
    pub free: Duration,
}

/// Where an entity is.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Its centre at the frame's time.
    pub at: Point,
    /// Its centre as of its last event. The visualizer draws the gap between the two.
    pub stored: Point,
    /// How far from its centre a click still means it.
    pub radius: f64,
}

impl Place {
    /// The place of something that does not move.
    pub fn fixed(at: impl Into<Point>, radius: f64) -> Self {
        let at = at.into();
        Self {
            at,
            stored: at,
            radius,
        }
    }
}

/// A key or a click that no panel took, in the order in which they came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// A key went down. Auto-repeat is left out.
    Pressed(Key),
    /// A key came up.
    Released(Key),
    /// A click on the world, at this point of it.
    Click(PointerButton, Point),
    /// A left click that has selected an entity. The user is looking, so the world should not change.
    Selected(Point),
}

/// What a view asks of the shell. It is done after the frame.
pub struct Actions<M: Model> {
    pub(crate) wishes: Wishes,
    model: PhantomData<M>,
}

/// The content of [`Actions`]. Each box holds a [`Message`].
#[derive(Debug, Default)]
pub(crate) struct Wishes {
    pub(crate) messages: Vec<Box<dyn Any>>,
    pub(crate) speed: Option<f64>,
    pub(crate) look_at: Option<Bounds>,
    pub(crate) restart: Option<Option<Box<dyn Any>>>,
}

impl<M: Model> Actions<M> {
    pub(crate) fn new() -> Self {
        Self {
            wishes: Wishes::default(),
            model: PhantomData,
        }
    }

    /// Sends an event to an entity, now.
    pub fn send(&mut self, entity: Entity, event: impl Into<M::Event>) {
        let message: Message<M::Event> = (entity, event.into());
        self.wishes.messages.push(Box::new(message));
    }

    /// Sets the speed, up to 1,000. Zero pauses.
    pub fn set_speed(&mut self, speed: f64) {
        self.wishes.speed = Some(speed);
    }

    /// Moves the camera to show `bounds`.
    pub fn look_at(&mut self, bounds: Bounds) {
        self.wishes.look_at = Some(bounds);
    }

    /// Starts the scene again from time zero.
    pub fn restart(&mut self) {
        self.wishes.restart = Some(None);
    }

    /// Starts again, and sends the new world a message at once. The set-up hands out the same handles
    /// each time, so one that it made still holds.
    pub fn restart_with(&mut self, entity: Entity, event: impl Into<M::Event>) {
        let message: Message<M::Event> = (entity, event.into());
        self.wishes.restart = Some(Some(Box::new(message)));
    }
}

impl<M: Model> fmt::Debug for Actions<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Actions").field(&self.wishes).finish()
    }
}
