//! What a key, a button or a view asks of the shell.

use std::any::Any;

use hecs_desk::hecs::Entity;
use hecs_desk::realtime::FrameRate;
use serde_json::Value;

use super::model::Loop;

/// It is carried out after the frame.
pub(crate) enum Order {
    /// Zero pauses, and any other speed resumes.
    SetSpeed(f64),
    /// Works out the speed from the present one, and leaves a pause as it is.
    ChangeSpeed(fn(f64) -> f64),
    TogglePause,
    SingleStep,
    SetFrameRate(FrameRate),
    QuickSave,
    QuickLoad,
    SwitchLoop(Loop),
    Command(String),
    Send(Request),
    /// With an input for the new world.
    Restart(Option<Request>),
    Open(&'static str),
    Quit,
}

/// An input for the world, whatever the scene's event type.
pub(crate) enum Request {
    Spawn(u32),
    SwitchLoop(Loop),
    /// An event as serde writes it.
    Json(Entity, Value),
    /// A `Message` of the scene's own event type.
    Message(Box<dyn Any>),
}
