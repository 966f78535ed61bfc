//! The console: an entity whose system events run the lines typed into it, and fade its output.

mod command;

use std::collections::VecDeque;

pub(crate) use command::{Command, HELP, MAX_SPEED, read_event};
use hecs_desk::Time;

const MOST_LINES: usize = 12;

/// Marks the entity whose events wake the console.
#[derive(Default)]
pub(crate) struct Prompt;

/// The lines belong to the present, so they are kept outside the world, which is saved and rewound.
#[derive(Debug, Default)]
pub(crate) struct Console {
    /// Lines yet to run, in order of time.
    pub(crate) waiting: VecDeque<(Time, String)>,
    pub(crate) output: VecDeque<(Tone, String)>,
    /// How many of the last lines of output have not faded.
    pub(crate) fresh: usize,
}

/// What a line of output is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Echo,
    Reply,
    Error,
}

impl Console {
    pub(crate) fn enqueue(&mut self, time: Time, line: String) {
        let place = self.waiting.partition_point(|waiting| waiting.0 <= time);
        self.waiting.insert(place, (time, line));
    }

    pub(crate) fn next_time(&self) -> Option<Time> {
        self.waiting.front().map(|waiting| waiting.0)
    }

    pub(crate) fn take_due(&mut self, now: Time) -> Option<String> {
        self.next_time().filter(|&time| time <= now)?;
        self.waiting.pop_front().map(|waiting| waiting.1)
    }

    pub(crate) fn print(&mut self, tone: Tone, text: &str) {
        for line in text.lines() {
            if self.output.len() == MOST_LINES {
                self.output.pop_front();
            }
            self.output.push_back((tone, line.to_owned()));
            self.fresh = self.output.len().min(self.fresh + 1);
        }
    }
}
