//! The thread that owns the file. What has queued up during one commit goes into the next.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rusqlite::params;
use serde::{Serialize, de::DeserializeOwned};

use super::file::{File, State};
use crate::formats::{Contents, Format, List, Point, Recorded, inputs};
use crate::replay::RULES;
use crate::sim::Promise;
use crate::{Error, Event, Time};

/// A game with no input is durable at most so far behind.
const PATIENCE: Duration = Duration::from_secs(1);
pub(super) const MOST_JOBS: usize = 8192;

pub(super) enum Job<E> {
    Input(Recorded<E>, Promise),
    Reached(Point),
    /// A snapshot that does not follow from what the file has. The inputs after it must wait for it.
    Start(Arc<Contents>, Point, Promise),
    /// A snapshot has been taken, which begins the next generation. Its bytes come later.
    Taken,
    Encoded(i64, Result<Vec<u8>, Error>),
    BackUp(PathBuf, Promise),
}

pub(super) struct Writer<E> {
    file: File,
    list: Arc<List>,
    /// Each says whether the journal has broken off.
    failures: Sender<(Error, bool)>,
    /// Nothing can be added to the journal, until a `Start` has been written.
    health: Result<(), Error>,
    inputs: Vec<Recorded<E>>,
    promises: Vec<Promise>,
    /// A point that is yet to be committed.
    reached: Option<Point>,
    committed: (Point, Instant),
    /// That of the latest snapshot, and that of the one in the file.
    generation: i64,
    stored: i64,
}

impl<E: Event + Serialize + DeserializeOwned> Writer<E> {
    pub(super) fn new(
        file: File,
        list: Arc<List>,
        failures: Sender<(Error, bool)>,
        point: Point,
    ) -> Self {
        Self {
            file,
            list,
            failures,
            health: Err(Error::NotSetUp { call: "sim.step()" }),
            inputs: Vec::new(),
            promises: Vec::new(),
            reached: None,
            committed: (point, Instant::now()),
            generation: 0,
            stored: 0,
        }
    }

    pub(super) fn run(mut self, jobs: &Receiver<Job<E>>) {
        loop {
            let first = match self.reached {
                Some(_) => jobs.recv_timeout(PATIENCE.saturating_sub(self.committed.1.elapsed())),
                None => jobs.recv().map_err(RecvTimeoutError::from),
            };
            let is_over = matches!(first, Err(RecvTimeoutError::Disconnected));
            (first.into_iter().chain(jobs.try_iter()).take(MOST_JOBS))
                .for_each(|job| self.take(job));
            if is_over || !self.inputs.is_empty() || self.committed.1.elapsed() >= PATIENCE {
                self.flush();
            }
            if is_over {
                return;
            }
        }
    }

    fn take(&mut self, job: Job<E>) {
        if !matches!(job, Job::Input(..) | Job::Reached(_)) {
            self.flush();
        }
        match job {
            Job::Input(input, promise) => {
                self.reached = Some(input.after);
                self.inputs.push(input);
                self.promises.push(promise);
            }
            Job::Reached(point) => self.reached = Some(point),
            Job::Start(snapshot, point, promise) => {
                self.generation += 1;
                let save = snapshot.to_bytes(Format::Binary).map_err(Error::from);
                self.health =
                    save.and_then(|save| self.store(&save, self.generation, point, i64::MAX));
                self.report(self.health.clone());
                promise.end(&self.health);
            }
            Job::Taken => self.generation += 1,
            // The journal is whole without this snapshot, so a failure costs nothing but the report.
            Job::Encoded(generation, save) if generation > self.stored && self.health.is_ok() => {
                let stored = save
                    .and_then(|save| self.store(&save, generation, self.committed.0, generation));
                self.report(stored);
            }
            Job::Encoded(..) => {}
            Job::BackUp(path, promise) => {
                promise.end(
                    &self
                        .health
                        .clone()
                        .and_then(|()| Ok(self.file.back_up(&path)?)),
                );
            }
        }
    }

    /// Commits a snapshot in place of the old one, and of the inputs of the generations `before` that one.
    fn store(
        &mut self,
        save: &[u8],
        generation: i64,
        point: Point,
        before: i64,
    ) -> Result<(), Error> {
        self.file.set_save(0, Time::ZERO, 0, save)?;
        self.file
            .write(|it| it.execute("DELETE FROM inputs WHERE generation < ?", [before]))?;
        self.commit(point)?;
        self.stored = generation;
        Ok(())
    }

    fn flush(&mut self) {
        let Some(point) = self.reached.take() else {
            return;
        };
        let inputs = std::mem::take(&mut self.inputs);
        if self.health.is_ok() {
            self.health = self.append(inputs).and_then(|()| self.commit(point));
            self.report(self.health.clone());
        }
        self.promises
            .drain(..)
            .for_each(|promise| promise.end(&self.health));
    }

    fn append(&self, inputs: Vec<Recorded<E>>) -> Result<(), Error> {
        if !inputs.is_empty() {
            let list = inputs::to_bytes(&self.list, inputs)?;
            let insert = "INSERT INTO inputs (generation, list) VALUES (?, ?)";
            self.file.write(|it| {
                it.prepare_cached(insert)?
                    .execute(params![self.generation, list])
            })?;
        }
        Ok(())
    }

    fn commit(&mut self, point: Point) -> Result<(), Error> {
        let (version, rules) = (self.list.version, RULES);
        self.file.commit(State {
            version,
            rules,
            point,
        })?;
        self.committed = (point, Instant::now());
        Ok(())
    }

    fn report(&self, outcome: Result<(), Error>) {
        _ = outcome.map_err(|error| self.failures.send((error, self.health.is_err())));
    }
}
