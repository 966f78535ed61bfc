//! What the frames of each stage cost. Wall times belong to the view: the world never sees them.

use std::collections::BTreeMap;

use hecs_desk::Span;
use hecs_desk::monitor::Usage;

/// Under this many frames a second, a loop has fallen behind.
pub(super) const SMOOTH: f64 = 25.0;

/// The frames of one stage, added up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reading {
    frames: u32,
    /// Seconds of simulating, drawing and free time.
    seconds: [f64; 3],
    /// The seconds that passed in the world.
    simulated: f64,
}

impl Reading {
    pub(super) fn frame_rate(self) -> f64 {
        f64::from(self.frames) / self.wall()
    }

    /// The shares of simulating, drawing and free time.
    pub(super) fn shares(self) -> [f64; 3] {
        self.seconds.map(|part| part / self.wall())
    }

    fn wall(self) -> f64 {
        self.seconds.iter().sum()
    }

    /// A fixed frame rate keeps its frames by slowing the world down, which does not count.
    fn holds(self) -> bool {
        self.frame_rate() >= SMOOTH && self.simulated >= 0.9 * self.wall()
    }
}

/// What the readings of one loop show, in numbers of balls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Unmeasured,
    /// It held 25 frames a second with the most that it was measured with.
    Holds(u32),
    /// It crosses 25 here, between two stages in a row.
    Limit(u32),
    /// It was behind from here on, and nothing shows where it crossed.
    Behind(u32),
}

/// One loop's readings, by the number of balls.
#[derive(Debug, Default)]
pub(super) struct Readings(BTreeMap<u32, Reading>);

impl Readings {
    pub(super) fn add(&mut self, balls: u32, cost: Usage, simulated: Span) {
        let parts = [cost.simulate, cost.draw, cost.free].map(|part| part.as_secs_f64());
        let wall: f64 = parts.iter().sum();
        // The first frames of a stage also make up for the time that it took to arrange.
        let is_catching_up = !self.0.contains_key(&balls) && simulated.as_secs_f64() > 1.05 * wall;
        if wall == 0.0 || is_catching_up {
            return;
        }
        let reading = self.0.entry(balls).or_default();
        reading.frames += 1;
        reading.seconds = [0, 1, 2].map(|part| reading.seconds[part] + parts[part]);
        reading.simulated += simulated.as_secs_f64();
    }

    /// Each reading, with its number of balls.
    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = (u32, Reading)> {
        self.0.iter().map(|(&balls, &reading)| (balls, reading))
    }

    /// Whether it is behind with this many, and because of the balls rather than the drawing.
    pub(super) fn is_beaten_at(&self, balls: u32) -> bool {
        (self.0.get(&balls)).is_some_and(|reading| !reading.holds() && reading.shares()[0] > 0.45)
    }

    /// A dip that the frame rate recovers from is some other program's doing, and is passed over.
    pub(super) fn verdict(&self) -> Verdict {
        let held = self.iter().rfind(|(_, reading)| reading.holds());
        let behind = (self.iter()).find(|&(balls, _)| held.is_none_or(|(fewer, _)| balls > fewer));
        match (held, behind) {
            (None, None) => Verdict::Unmeasured,
            (Some((balls, _)), None) => Verdict::Holds(balls),
            (Some((fewer, fast)), Some((more, slow)))
                if more <= 2 * fewer && slow.frame_rate() < SMOOTH =>
            {
                // Each ball takes the same time from drawing, so the rate falls in a straight line.
                let share = (fast.frame_rate() - SMOOTH) / (fast.frame_rate() - slow.frame_rate());
                Verdict::Limit(fewer + (f64::from(more - fewer) * share).round() as u32)
            }
            (_, Some((balls, _))) => Verdict::Behind(balls),
        }
    }
}
