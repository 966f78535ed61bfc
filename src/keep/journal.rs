//! The game's side of a world file: when to take a snapshot, and handing the inputs to the writer.

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde::{Serialize, de::DeserializeOwned};

use super::file::File;
use super::writer::{Job, MOST_JOBS, Writer};
use crate::formats::{Contents, Format, Point, Recorded};
use crate::scheduler::Mark;
use crate::sim::{Input, Journal, Promise, Receipt};
use crate::{Error, Event, Sim};

/// The most that a recovery plays again. A snapshot costs about as much as 20 events for each entity.
const EVENTS_PER_ENTITY: u64 = 64;
const LEAST_EVENTS: u64 = 50_000;
const LONGEST_GAP: Duration = Duration::from_secs(300);
/// How often a game that never waits reports its point.
const EVENTS_PER_REPORT: u64 = 4096;
const RETRY: Duration = Duration::from_secs(1);

pub(super) struct Keeper<E: Event> {
    /// `None` once it is being dropped.
    jobs: Option<SyncSender<Job<E>>>,
    failures: Receiver<(Error, bool)>,
    /// The writer, and the thread that encodes a snapshot.
    threads: [Option<JoinHandle<()>>; 2],
    /// The state of the world that was read, until the first step has seen that nothing has changed it.
    read_state: Option<(Mark, u64)>,
    /// The scheduler's epoch, while the file follows the game.
    epoch: Option<Mark>,
    /// Why it does not, and since when.
    failure: Option<(Error, Instant)>,
    /// What the next step is to return.
    untold: Option<Error>,
    reported: Point,
    generation: i64,
    /// The count of events at the last snapshot, and when that was.
    taken: (u64, Instant),
    /// The last `Start`, while the writer has it.
    starting: Weak<Contents>,
}

impl<E: Event + Serialize + DeserializeOwned> Keeper<E> {
    pub(super) fn new(file: File, sim: &mut Sim<E>, is_new: bool) -> Result<Self, Error> {
        let ((jobs, queue), (failed, failures)) = (sync_channel(MOST_JOBS), channel());
        let (schema, reported) = (sim.schema(), Point::of(&sim.scheduler));
        let writer = Writer::new(file, Arc::clone(&schema.list), failed, reported);
        let writer = thread::Builder::new()
            .name("world file".into())
            .spawn(move || writer.run(&queue))?;
        Ok(Self {
            jobs: Some(jobs),
            failures,
            threads: [Some(writer), None],
            // The handlers of unheard news come before the first step can look.
            read_state: (!is_new && sim.scheduler.news().is_empty()).then(|| {
                (
                    sim.scheduler.epoch,
                    schema.state(&mut sim.world, &sim.scheduler),
                )
            }),
            epoch: None,
            failure: None,
            untold: None,
            reported,
            generation: 0,
            taken: (reported.events, Instant::now()),
            starting: Weak::new(),
        })
    }

    /// It waits while the writer is far behind.
    pub(super) fn send(&self, job: Job<E>) -> Result<(), Error> {
        let sent = self.jobs.as_ref().and_then(|it| it.send(job).ok());
        sent.ok_or_else(|| {
            Error::other("the world file's thread has ended: a type's serde code panicked")
        })
    }

    /// Has the file start again from the game as it is.
    pub(super) fn start(&mut self, sim: &mut Sim<E>) -> Result<Receipt, Error> {
        // A game that is rewound in each frame must not pile snapshots up.
        while self.starting.strong_count() > 0 {
            thread::sleep(Duration::from_millis(1));
        }
        let (snapshot, (promise, receipt)) = (self.snapshot(sim)?, Promise::new());
        (self.starting, self.reported) = (Arc::downgrade(&snapshot), Point::of(&sim.scheduler));
        self.send(Job::Start(snapshot, self.reported, promise))?;
        (self.epoch, self.failure) = (Some(sim.scheduler.epoch), None);
        Ok(receipt)
    }

    /// Without the inputs that wait, since the journal gets each when it is sent.
    fn snapshot(&mut self, sim: &mut Sim<E>) -> Result<Arc<Contents>, Error> {
        self.taken = (sim.scheduler.world_events(), Instant::now());
        let snapshot = sim.schema().snapshot(&mut sim.world, &sim.scheduler)?;
        self.generation += 1;
        Ok(snapshot.contents)
    }

    /// Has the file follow the game again, if it does not. It says whether it does.
    pub(super) fn follow(&mut self, sim: &mut Sim<E>) -> bool {
        if sim.control.is_replaying() {
            self.epoch = None;
        } else if self.epoch != Some(sim.scheduler.epoch)
            && self
                .failure
                .as_ref()
                .is_none_or(|it| it.1.elapsed() >= RETRY)
            && let Err(error) = self.start(sim)
        {
            self.fail(error);
        }
        self.epoch == Some(sim.scheduler.epoch)
    }

    fn fail(&mut self, error: Error) {
        (self.epoch, self.untold) = (None, Some(error.clone()));
        self.failure = Some((error, Instant::now()));
    }

    fn snapshot_in_background(&mut self, sim: &mut Sim<E>) -> Result<(), Error> {
        let snapshot = self.snapshot(sim)?;
        self.send(Job::Taken)?;
        let (jobs, generation) = (self.jobs.clone(), self.generation);
        let encode = move || {
            let save = snapshot.to_bytes(Format::Binary).map_err(Error::from);
            _ = jobs.map(|it| it.send(Job::Encoded(generation, save)));
        };
        self.threads[1] = Some(
            thread::Builder::new()
                .name("snapshot".into())
                .spawn(encode)?,
        );
        Ok(())
    }

    /// A journal could not be played on a world that was changed, so that is refused even when there is none.
    pub(super) fn check_unchanged(&mut self, sim: &mut Sim<E>) -> Result<(), Error> {
        if let Some((epoch, state)) = self.read_state
            && epoch == sim.scheduler.epoch
            && state != sim.schema().state(&mut sim.world, &sim.scheduler)
        {
            return Err(Error::bad_argument(
                "the world was changed between `keep` and the first step: set it up before `keep`, or only if \
                 that says `Opened::New`, and make any later change by an input",
            ));
        }
        self.read_state = None;
        Ok(())
    }
}

impl<E: Event + Serialize + DeserializeOwned> Journal<E> for Keeper<E> {
    fn tend(&mut self, sim: &mut Sim<E>) -> Result<(), Error> {
        self.check_unchanged(sim)?;
        match self.failures.try_recv() {
            Ok((error, true)) => self.fail(error),
            Ok((error, false)) => self.untold = Some(error),
            Err(_) => {}
        }
        let point = Point::of(&sim.scheduler);
        sim.control.journal_due = point.events.saturating_add(EVENTS_PER_REPORT);
        if self.follow(sim) && std::mem::replace(&mut self.reported, point) != point {
            self.send(Job::Reached(point))?;
            let (events, most) = (
                point.events - self.taken.0,
                EVENTS_PER_ENTITY * u64::from(sim.world.len()),
            );
            let is_due = events >= most.max(LEAST_EVENTS)
                || events > 0 && self.taken.1.elapsed() >= LONGEST_GAP;
            if is_due && self.threads[1].as_ref().is_none_or(JoinHandle::is_finished) {
                self.snapshot_in_background(sim)?;
            }
        }
        self.untold.take().map_or(Ok(()), Err)
    }

    fn note(&mut self, sim: &mut Sim<E>, input: &mut Input<E>) {
        let promise = std::mem::take(&mut input.promise);
        if self.follow(sim) {
            let (after, input) = (
                Point::of(&sim.scheduler),
                (input.target, input.event.clone()),
            );
            _ = self.send(Job::Input(
                Recorded {
                    after,
                    input,
                    lineage: Mark::default(),
                },
                promise,
            ));
        } else if let Some((error, _)) = &self.failure {
            promise.end(&Err(error.clone()));
        }
    }
}

impl<E: Event> Drop for Keeper<E> {
    fn drop(&mut self) {
        self.jobs = None;
        for thread in self.threads.iter_mut().filter_map(Option::take) {
            _ = thread.join();
        }
    }
}
