//! An input on its way to the world, and the promise to tell its sender when it is durable.

#[cfg(feature = "keep")]
use std::sync::{Arc, OnceLock};

use hecs::Entity;

#[cfg(feature = "keep")]
use crate::Error;

pub(crate) struct Input<E> {
    pub(crate) target: Entity,
    pub(crate) event: E,
    #[cfg(feature = "keep")]
    pub(crate) promise: Promise,
}

impl<E> From<(Entity, E)> for Input<E> {
    fn from((target, event): (Entity, E)) -> Self {
        Self {
            target,
            event,
            #[cfg(feature = "keep")]
            promise: Promise::default(),
        }
    }
}

/// Tells when something has reached the disk. Any thread can hold it.
#[cfg(feature = "keep")]
#[derive(Debug)]
#[must_use = "nothing is known to be durable until the receipt says so"]
pub struct Receipt(Arc<OnceLock<Result<(), Error>>>);

#[cfg(feature = "keep")]
impl Receipt {
    /// Waits until it is durable. An input needs a step of the game for that, so the game's own thread must use
    /// [`outcome`](Self::outcome) instead.
    ///
    /// # Errors
    ///
    /// If the input was dropped, or the file could not be written. An input may have taken effect even so.
    pub fn wait(self) -> Result<(), Error> {
        self.0.wait().clone()
    }

    /// What [`wait`](Self::wait) would give, or `None` if that is not known yet.
    pub fn outcome(&self) -> Option<Result<(), Error>> {
        self.0.get().cloned()
    }
}

/// The other end of a receipt, if anyone has asked for one.
#[cfg(feature = "keep")]
#[derive(Default)]
pub(crate) struct Promise(Option<Arc<OnceLock<Result<(), Error>>>>);

#[cfg(feature = "keep")]
impl Promise {
    pub(crate) fn new() -> (Self, Receipt) {
        let outcome = Arc::new(OnceLock::new());
        (Self(Some(Arc::clone(&outcome))), Receipt(outcome))
    }

    pub(crate) fn end(mut self, outcome: &Result<(), Error>) {
        if let Some(place) = self.0.take() {
            _ = place.set(outcome.clone());
        }
    }
}

#[cfg(feature = "keep")]
impl Drop for Promise {
    fn drop(&mut self) {
        if let Some(place) = self.0.take() {
            _ = place.set(Err(Error::other(
                "the input was not kept: it is a system event, its entity has gone, or the game has ended, \
                 was rewound, is replaying or has had no `sim.keep(..)`",
            )));
        }
    }
}
