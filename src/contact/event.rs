//! The events that the layer schedules for itself.

use hecs::Entity;

use crate::Event;

/// The contact layer's own event. Nest it in your event type, and the [layer](super::layer())
/// handles it.
///
/// It has priority 100, so that at one instant contacts come before a game's ordinary events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContactEvent(pub(super) Cause);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Cause {
    Crossing,
    Meeting(Entity),
    /// Follows a hit, unless the handler changes the body, which plans for it anyway.
    Replan,
    RollCall,
}

/// The kinds of [`ContactEvent`]. A body has at most one of each pending. Do not cancel them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ContactEventKind {
    /// The body's next contact, or its crossing into another cell of the grid.
    Next,
    /// An occupied sensor's look for bodies that were despawned.
    RollCall,
}

impl Event for ContactEvent {
    type Kind = ContactEventKind;

    fn kind(&self) -> ContactEventKind {
        match self.0 {
            Cause::RollCall => ContactEventKind::RollCall,
            _ => ContactEventKind::Next,
        }
    }

    fn priority(&self) -> i8 {
        100
    }
}

// What the derive would write, and what lets `#[event(nested)]` name the kind from another crate.
impl<Outer> crate::__nesting::Derived<Outer> for ContactEvent {
    type Kind = ContactEventKind;
}
