//! The stations of the terminal, the ways between them, and their rates.

use hecs_desk::queueing;
use serde::{Deserialize, Serialize};

/// The stations that have a queue, and their servers.
pub(super) const DESKS: [(&str, u32); 4] =
    [("security", 1), ("desks", 2), ("kiosk", 1), ("gate", 1)];
/// The share that goes from security to the desks; the rest use the kiosk.
pub(super) const TO_DESKS: f64 = 0.6;
/// The share that the gate sends back to security.
pub(super) const AGAIN: f64 = 0.15;
/// Walks are stations with unlimited servers. Each has its seconds and where it leads.
pub(super) const WALKS: [(&str, f64, &str); 7] = [
    ("way in", 0.6, "security"),
    ("to desks", 1.0, "desks"),
    ("to kiosk", 1.0, "kiosk"),
    ("from desks", 1.1, "gate"),
    ("from kiosk", 1.1, "gate"),
    ("way back", 5.0, "security"),
    ("way out", 0.8, queueing::EXIT),
];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Rates {
    pub(super) arrivals: f64,
    pub(super) services: [f64; 4],
}
