use std::any::Any;

use hecs_desk::realtime::FrameRate;

use crate::paint::Bounds;
use crate::scene::Loop;
use crate::stage::Pace;

/// What a key, a button or a view asks for. It is done after the frame.
pub(super) enum Order {
    SetPace(Pace),
    SetSpeed(f64),
    SetFrameRate(FrameRate),
    StepOne,
    QuickSave,
    QuickLoad,
    SwitchLoop(Loop),
    Command(String),
    /// `Message`s of the scene's own event type.
    Send(Vec<Box<dyn Any>>),
    LookAt(Bounds),
    /// With a message for the new world.
    Restart(Option<Box<dyn Any>>),
    Open(&'static str),
    Quit,
}
