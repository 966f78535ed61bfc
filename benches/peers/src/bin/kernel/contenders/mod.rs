//! Everybody who takes part.

mod desque;
mod handler;
mod keyed_heap;
mod nexosim;
mod polling;
mod radix;
mod wheel;

use anyhow::{Result, ensure};
use peers::Suite;

pub(crate) use self::polling::FRAME;
use self::{
    desque::Desque, handler::Handler, keyed_heap::KeyedHeap, nexosim::Nexosim, polling::Polling,
    radix::RadixQueue, wheel::Wheel,
};
use crate::model::{
    desk::Desk,
    queue::{Heap, Queued},
    runner::Contender,
    workload::Workload,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Who {
    Desk,
    ReadingAhead,
    Heap,
    KeyedHeap,
    Radix,
    Desque,
    Nexosim,
    Wheel,
    Polling,
    Handler,
}

/// Each contender, with its word for `--only` and its name in a table.
const ROLL: [(Who, &str, &str); 10] = [
    (Who::Desk, "desk", "hecs-desk"),
    (Who::ReadingAhead, "ahead", "hecs-desk, with read_ahead"),
    (Who::Heap, "heap", "BinaryHeap"),
    (Who::KeyedHeap, "keyed", "BinaryHeap, tuned"),
    (Who::Radix, "radix", "radix-heap"),
    (Who::Desque, "desque", "desque"),
    (Who::Nexosim, "nexosim", "NeXosim"),
    (Who::Wheel, "wheel", "timer wheel (to 1 ms)"),
    (Who::Polling, "polling", "polling (to a frame)"),
    (Who::Handler, "handler", "handler alone"),
];

impl Who {
    /// Those that `--only` names, or all.
    pub(crate) fn chosen(suite: &Suite) -> Result<Vec<Self>> {
        let words = ROLL.map(|(_, word, _)| word.to_owned());
        let only = suite.only().unwrap_or(&words);
        for word in only {
            let known = words.join(", ");
            ensure!(words.contains(word), "`{word}` is none of: {known}");
        }
        let chosen = ROLL.iter().filter(|row| only.iter().any(|w| w == row.1));
        Ok(chosen.map(|row| row.0).collect())
    }

    pub(crate) fn name(self) -> &'static str {
        let row = ROLL.iter().find(|row| row.0 == self);
        row.expect("everybody is on the roll").2
    }

    /// Whether it fires every event in the order of its time.
    pub(crate) fn is_exact(self) -> bool {
        !matches!(self, Self::Wheel | Self::Polling)
    }

    pub(crate) fn start(self, workload: Workload) -> Box<dyn Contender> {
        match self {
            Self::Desk => Box::new(Desk::new(workload)),
            Self::ReadingAhead => Box::new(Desk::new(workload).reading_ahead()),
            Self::Heap => Box::new(Queued::new(workload, Heap::default())),
            Self::KeyedHeap => Box::new(Queued::new(workload, KeyedHeap::default())),
            Self::Radix => Box::new(Queued::new(workload, RadixQueue::new())),
            Self::Desque => Box::new(Desque::new(workload)),
            Self::Nexosim => Box::new(Nexosim::new(workload)),
            Self::Wheel => Box::new(Queued::new(workload, Wheel::new())),
            Self::Polling => Box::new(Polling::new(workload)),
            Self::Handler => Box::new(Handler::new(workload)),
        }
    }
}
