use hecs_desk::Time;
use hecs_desk::hecs::EntityRef;
use hecs_desk::motion::Motion;

use super::frame::Frame;
use super::model::{Message, Model};
use super::report::Report;
use crate::egui::{Key, PointerButton, Ui};
use crate::paint::{Bounds, Painter, Point};

/// The picture of a scene. It reads the world and changes it only by sending messages, which are recorded.
///
/// The shell keeps these keys: space, `.`, `-`, `=`, `0`, `V`, Home, backtick, Escape, and all with Ctrl.
/// The wheel zooms and a drag pans. A click selects the entity under it, which the visualizer shows.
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

    /// Where an entity is, for picking, message arrows and the selection ring. `None` if it is not drawn.
    fn marker(&self, frame: &Frame<'_, Self::Model>, entity: EntityRef<'_>) -> Option<Marker>;

    /// What to call an entity in the timeline and the inspector, such as "ball". The shell adds its number.
    fn name(_entity: EntityRef<'_>) -> &'static str {
        "entity"
    }

    /// The name with that number, unless the scene has numbers of its own.
    fn label(entity: EntityRef<'_>) -> String {
        format!("{} {}", Self::name(entity), entity.entity().id())
    }

    /// The scene's part of the side panel, about 290 points wide: figures, sliders, plots.
    fn panel(&mut self, _frame: &Frame<'_, Self::Model>, _ui: &mut Ui) {}

    /// Widgets laid over the world, such as a game's HUD. `ui` covers the world's part of the window.
    /// The shell's messages keep out of the room that is taken from it, as by a panel.
    fn hud(&mut self, _frame: &Frame<'_, Self::Model>, _ui: &mut Ui) {}

    /// Turns a key or a click into messages.
    fn input(&mut self, _frame: &Frame<'_, Self::Model>, _input: Input) {}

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

/// The circle that stands for an entity in the picture, for clicks and for the visualizer's marks.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    /// Its centre at the frame's time.
    pub at: Point,
    /// Its centre as of its last event. The visualizer draws the gap between the two.
    pub stored: Point,
    /// How far from its centre a click still means it.
    pub radius: f64,
}

impl Marker {
    /// For something that follows a course.
    pub fn moving(motion: &Motion<2>, now: Time, radius: f64) -> Self {
        Self {
            at: motion.position_at(now),
            stored: motion.stored_position(),
            radius,
        }
    }

    /// For something that does not move.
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
    /// A left click that has selected an entity in the open visualizer. The user is looking, so the world should not change.
    Selected(Point),
}
