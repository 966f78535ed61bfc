use std::time::Duration;

/// A frame longer than this is under 25 frames a second.
const SLOW_FRAME: Duration = Duration::from_millis(40);

/// What the loop is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Finding and handling events.
    Simulate,
    /// Drawing a frame.
    Draw,
    /// Sleeping, or waiting for the display.
    Free,
    /// Free time in which there is nothing new to show, so it does not make a frame count as slow.
    Idle,
}

/// Where the wall time of one frame went, or that of a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Time spent finding and handling events.
    pub simulate: Duration,
    /// Time spent drawing.
    pub draw: Duration,
    /// Time left over.
    pub free: Duration,
    /// The time in frames that came at under 25 a second.
    pub slow: Duration,
    /// How far the simulation was behind the wall clock at the end.
    pub lag: Duration,
    /// Events fired.
    pub events: u64,
    /// Entities that had a world event, each counted once a frame.
    pub visited: u64,
    /// Frames ended.
    pub frames: u64,
    idle: Duration,
}

impl Usage {
    /// All the time: simulating, drawing and free.
    pub fn wall(&self) -> Duration {
        self.simulate + self.draw + self.free
    }

    /// Frames a wall second, or 0 if no time has passed.
    pub fn frame_rate(&self) -> f64 {
        self.per_second(self.frames as f64)
    }

    /// The share of the time spent under 25 frames a second, from 0 to 1.
    pub fn slow_share(&self) -> f64 {
        self.per_second(self.slow.as_secs_f64())
    }

    fn per_second(&self, amount: f64) -> f64 {
        match self.wall() {
            Duration::ZERO => 0.0,
            wall => amount / wall.as_secs_f64(),
        }
    }

    pub(super) fn spend(&mut self, phase: Phase, time: Duration) {
        match phase {
            Phase::Simulate => self.simulate += time,
            Phase::Draw => self.draw += time,
            Phase::Free => self.free += time,
            Phase::Idle => {
                self.free += time;
                self.idle += time;
            }
        }
    }

    /// Makes this the record of one whole frame.
    pub(super) fn close_frame(&mut self) {
        let waited_for = self.wall() - self.idle;
        self.frames = 1;
        if waited_for > SLOW_FRAME {
            self.slow = waited_for;
        }
    }
}
