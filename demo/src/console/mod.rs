//! The console: an entity whose system events run the lines given with `--at`, and what it has printed.

mod command;

use std::collections::VecDeque;
use std::time::Duration;

pub(crate) use command::{Command, HELP, read_event};
use hecs_desk::Time;

use crate::platform;

const MOST_LINES: usize = 12;
/// How long a line stays on screen by the wall clock, which no pause stops.
const FADE: Duration = Duration::from_secs(5);

/// Marks the entity whose events wake the console.
#[derive(Default)]
pub(crate) struct Prompt;

/// The lines belong to the present, so they are kept outside the world, which is saved and rewound.
#[derive(Debug, Default)]
pub(crate) struct Console {
    /// Lines yet to run, in order of time.
    pub(crate) waiting: VecDeque<(Time, String)>,
    pub(crate) output: VecDeque<(Tone, String)>,
    /// When each of the last lines of output was printed, for those that have not faded.
    fresh: VecDeque<Duration>,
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
        for line in text.lines().map(|line| (tone, line.to_owned())) {
            // A slider that is dragged during a replay is refused in every frame.
            if tone == Tone::Error && self.output.back() == Some(&line) {
                self.output.pop_back();
                self.fresh.pop_back();
            }
            self.output.push_back(line);
            self.fresh.push_back(platform::now());
        }
        self.output
            .drain(..self.output.len().saturating_sub(MOST_LINES));
        self.fresh
            .drain(..self.fresh.len().saturating_sub(MOST_LINES));
    }

    pub(crate) fn print_error(&mut self, error: &anyhow::Error) {
        self.print(Tone::Error, &format!("{error:#}"));
    }

    /// How many of the last lines of output have not faded.
    pub(crate) fn fresh(&self) -> usize {
        self.fresh.len()
    }

    /// Fades the lines that are old at this wall time.
    pub(crate) fn fade(&mut self, now: Duration) {
        self.fresh.retain(|&printed| now < printed + FADE);
    }

    pub(crate) fn fade_all(&mut self) {
        self.fresh.clear();
    }
}
