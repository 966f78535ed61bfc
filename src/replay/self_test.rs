use std::{collections::BTreeMap, fmt};

use hecs::World;

use super::{Difference, Error, LoggedEvent};
use crate::{
    Event, Fired, Sim, Time,
    formats::{
        Format, Schema, Snapshot,
        compare::{self, Hashes},
        digest::Digest,
    },
};

/// How many world events a rollback lets fire before it takes them back.
const RUN_AHEAD: usize = 16;

type Hash<'a> = Box<dyn Fn(&World) -> u64 + 'a>;

/// Tests that your game goes on exactly as it would have, wherever it is saved.
///
/// It runs the game undisturbed, and then again while saving and restoring it at many points, and
/// reports the first difference. That finds state kept outside the world, fields that serde skips,
/// and dependence on hash order or the wall clock.
///
/// ```
/// use hecs_desk::{prelude::*, replay::SelfTest};
/// # #[derive(Clone, Event, serde::Serialize, serde::Deserialize)]
/// # enum Game { Hop }
///
/// let mut sim = Sim::<Game>::new();
/// sim.spawn(()).send(Game::Hop);
///
/// let mut hops = 0; // The mistake: this is not in the world.
/// let result = SelfTest::new(&sim.schema(), Time::from_secs(60)).run_sim(sim, |sim, fired| {
///     hops += 1;
///     sim.on(fired.entity)?.set_after(Span::from_secs(hops), Game::Hop);
///     Ok::<(), Error>(())
/// });
/// // The second run schedules its first hop for another time.
/// assert!(result.unwrap_err().to_string().contains(r#"component "scheduled" differ at 0s"#));
/// ```
pub struct SelfTest<'a, E: Event> {
    schema: &'a Schema<E>,
    until: Time,
    points: usize,
    formats: Vec<Format>,
    hash: Option<Hash<'a>>,
}

/// What a [`SelfTest`] that passed has covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many world events were compared.
    pub events: usize,
    /// At how many points the game was saved and restored.
    pub points: usize,
}

impl<'a, E: Event> SelfTest<'a, E> {
    /// A test that runs up to and including the time `until`.
    pub fn new(schema: &'a Schema<E>, until: Time) -> Self {
        Self {
            schema,
            until,
            points: 60,
            formats: vec![Format::Binary, Format::Json],
            hash: None,
        }
    }

    /// At how many points to save, spread evenly over the world events. The default is 60.
    #[must_use]
    pub fn points(mut self, points: usize) -> Self {
        self.points = points;
        self
    }

    /// The formats that the points take in turn, besides a rollback in memory. The default is both.
    #[must_use]
    pub fn formats(mut self, formats: &[Format]) -> Self {
        self.formats = formats.to_vec();
        self
    }

    /// Compares this hash after every world event, instead of all saved components at each point.
    ///
    /// It finds the very event at which the state differs.
    #[must_use]
    pub fn hash(mut self, hash: impl Fn(&World) -> u64 + 'a) -> Self {
        self.hash = Some(Box::new(hash));
        self
    }

    /// Runs the test from this state. `handle` is the game's `match`, and gets system events too.
    ///
    /// # Errors
    ///
    /// [`Error::EventsDiffer`] or [`Error::ComponentsDiffer`] for the first difference, or the
    /// error of the handler, a step or a save.
    pub fn run_sim<X: fmt::Display>(
        &self,
        sim: Sim<E>,
        handle: impl FnMut(&mut Sim<E>, Fired<E>) -> Result<(), X>,
    ) -> Result<Report, Error> {
        let mut run = Run {
            test: self,
            schema: sim.with_layers(self.schema.clone()),
            sim,
            handle,
        };
        let start = run.snapshot()?;
        // The length of the run is not known yet, so the marks thin out as it grows.
        let (mut expected, mut marks, mut stride) = (Vec::new(), BTreeMap::new(), 1);
        loop {
            if expected.len() % stride == 0 {
                marks.insert(expected.len(), run.checksums()?);
                if marks.len() > self.points.max(1).saturating_mul(2) {
                    stride *= 2;
                    marks.retain(|index, _| index % stride == 0);
                }
            }
            match run.next()? {
                Some(event) => expected.push(event),
                None => break,
            }
        }
        let last = run.checksums()?;

        run.sim.restore(&start)?;
        let mut after = format!("going back to the start at {}", start.now());
        let wanted = self.points.min(marks.len());
        let mut points = 0;
        for index in 0..=expected.len() {
            if let Some(mark) = marks.get(&index) {
                run.compare(mark, &after)?;
                if points * marks.len() < (index / stride + 1) * wanted {
                    after = run.disturb(points, &expected[index..], &after)?;
                    points += 1;
                    run.compare(mark, &after)?;
                }
            }
            run.expect(expected.get(index), &after)?;
        }
        run.compare(&last, &after)?;
        let events = expected.len();
        Ok(Report { events, points })
    }
}

impl<E: Event> fmt::Debug for SelfTest<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SelfTest")
            .field("until", &self.until)
            .field("points", &self.points)
            .field("formats", &self.formats)
            .finish_non_exhaustive()
    }
}

struct Run<'a, E: Event, H> {
    test: &'a SelfTest<'a, E>,
    schema: Schema<E>,
    sim: Sim<E>,
    handle: H,
}

impl<E: Event, X: fmt::Display, H> Run<'_, E, H>
where
    H: FnMut(&mut Sim<E>, Fired<E>) -> Result<(), X>,
{
    /// Handles events up to and including the next world event or news.
    fn next(&mut self) -> Result<Option<LoggedEvent>, Error> {
        while let Some(fired) = self.sim.step_until(self.test.until)? {
            let mut logged = LoggedEvent::new(&fired, self.sim.scheduler());
            let (time, is_system) = (fired.time, fired.ticket.is_system());
            if let Err(error) = (self.handle)(&mut self.sim, fired) {
                let message = error.to_string();
                return Err(Error::Handler { time, message });
            }
            if !is_system {
                logged.hash = self.test.hash.as_ref().map(|hash| hash(self.sim.world()));
                return Ok(Some(logged));
            }
        }
        Ok(None)
    }

    fn expect(&mut self, expected: Option<&LoggedEvent>, after: &str) -> Result<(), Error> {
        let second = self.next()?;
        if second.as_ref() == expected {
            return Ok(());
        }
        let first = expected.cloned();
        Err(Error::EventsDiffer {
            difference: Box::new(Difference { first, second }),
            after: after.into(),
        })
    }

    fn snapshot(&mut self) -> Result<Snapshot<E>, Error> {
        self.sim.settle()?;
        Ok(self.sim.snapshot_by(&self.schema)?)
    }

    fn checksums(&mut self) -> Result<Hashes, Error> {
        Ok(match self.test.hash {
            Some(_) => Hashes::new(),
            None => self.snapshot()?.contents.hashes(Digest::default())?,
        })
    }

    fn compare(&mut self, expected: &Hashes, after: &str) -> Result<(), Error> {
        match compare::first_difference(expected, &self.checksums()?) {
            None => Ok(()),
            Some(name) => Err(Error::ComponentsDiffer {
                name,
                time: self.sim.now(),
                after: after.into(),
            }),
        }
    }

    /// Saves and restores the game in the way whose turn it is, and says what it did.
    fn disturb(
        &mut self,
        turn: usize,
        coming: &[LoggedEvent],
        after: &str,
    ) -> Result<String, Error> {
        let snapshot = self.snapshot()?;
        let formats = &self.test.formats;
        if let Some(&format) = formats.get(turn % (formats.len() + 1)) {
            let loaded = self.schema.from_bytes(&snapshot.to_bytes(format)?)?;
            self.sim.restore(&loaded)?;
            return Ok(format!(
                "saving and loading as {format:?} at {}",
                snapshot.now()
            ));
        }
        for event in coming.iter().take(RUN_AHEAD) {
            self.expect(Some(event), after)?;
        }
        self.sim.restore(&snapshot)?;
        Ok(format!("rolling back to {}", snapshot.now()))
    }
}
