use std::{fmt, path::Path};

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::{
    Event, Fired, Scheduler, Time,
    formats::{
        Error, Format, Header,
        container::{self, Content},
        exact::Exact,
        fields::{self, Fields},
        file,
    },
};

/// Version 2 writes large integers in JSON as strings.
const FORMAT_VERSION: u32 = 2;

/// A layer that logs the world events of one run, to compare with another's.
///
/// It keeps every event, at about 100 bytes each, so it is a tool for debugging. After a rollback it
/// replaces what was logged from that point on.
///
/// ```
/// # use hecs_desk::{prelude::*, replay::EventLog};
/// # #[derive(Clone, Event)]
/// # enum Game { Explode }
/// let run = |fuse| {
///     let mut sim = Sim::<Game>::new();
///     sim.spawn(()).set_after(Span::from_secs(fuse), Game::Explode);
///     sim.add(EventLog::new());
///     while let Ok(Some(_)) = sim.step() {}
///     sim.layer::<EventLog>().cloned().unwrap_or_default()
/// };
/// assert_eq!(run(3).first_difference(&run(3)), None);
/// let difference = run(3).first_difference(&run(4)).expect("the fuses differ");
/// assert_eq!(difference.second.map(|event| event.time), Some(Time::from_secs(4)));
/// ```
#[derive(Clone, Debug, Default)]
pub struct EventLog {
    /// In rising order of their numbers.
    events: Vec<LoggedEvent>,
    /// Whether the last event was left out.
    skipped: bool,
}

/// One event in an [`EventLog`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoggedEvent {
    /// Its place among the run's world events, from 1.
    pub number: u64,
    /// When it fired.
    pub time: Time,
    /// Whom it was for.
    pub entity: Entity,
    /// Its kind, as `Debug` prints it.
    pub kind: String,
    /// Who sent it.
    pub source: Option<Entity>,
    /// Its [order number](crate::Ticket::order).
    pub order: u64,
    /// What was given to [`EventLog::add_hash`] after it.
    pub hash: Option<u64>,
}

/// The first place at which two runs differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What the first run fired there. None if its log has no such event.
    pub first: Option<LoggedEvent>,
    /// The same for the second run.
    pub second: Option<LoggedEvent>,
}

impl LoggedEvent {
    pub(super) fn new<E: Event>(fired: &Fired<E>, scheduler: &Scheduler<E>) -> Self {
        Self {
            number: scheduler.world_events(),
            time: fired.time,
            entity: fired.entity,
            kind: format!("{:?}", fired.event.kind()),
            source: fired.source,
            order: fired.ticket.order(),
            hash: None,
        }
    }
}

impl EventLog {
    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// Attaches a hash of your own state to the event just recorded. Call it after the handler.
    ///
    /// It reveals a difference in state at once, before that changes any event.
    pub fn add_hash(&mut self, hash: u64) {
        if let Some(event) = self.events.last_mut().filter(|_| !self.skipped) {
            event.hash = Some(hash);
        }
    }

    /// The events, oldest first.
    pub fn events(&self) -> &[LoggedEvent] {
        &self.events
    }

    /// The first event at which this run and the other differ, or at which only one goes on.
    ///
    /// If one log starts later, as after a load, the comparison starts there.
    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        let start = |log: &Self| log.events.first().map_or(0, |event| event.number);
        let start = start(self).max(start(other));
        let [mut firsts, mut seconds] =
            [self, other].map(|log| log.events.iter().skip_while(|event| event.number < start));
        loop {
            match (firsts.next(), seconds.next()) {
                (None, None) => return None,
                (first, second) if first == second => {}
                (first, second) => {
                    let (first, second) = (first.cloned(), second.cloned());
                    return Some(Difference { first, second });
                }
            }
        }
    }

    /// Saves the log, for comparing runs on two machines. A name that ends in `.json` gives JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Io`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        file::write(path, &self.to_bytes(Format::of(path))?)
    }

    /// Loads a log of either format.
    ///
    /// # Errors
    ///
    /// [`Error::Io`], or as for [`from_bytes`](Self::from_bytes).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_bytes(&file::read(path.as_ref())?)
    }

    /// The content of the file that [`save`](Self::save) writes.
    ///
    /// # Errors
    ///
    /// None with today's formats, which can hold any log.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        let (version, events) = (FORMAT_VERSION, Exact(&self.events));
        let encoded = container::encode(
            Content::EventLog,
            format,
            &Header::default(),
            &Written { version, events },
        );
        Ok(encoded?.bytes)
    }

    /// As [`load`](Self::load), from a file's content.
    ///
    /// # Errors
    ///
    /// If the bytes are truncated, edited, newer or not a log.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let file = container::open(Content::EventLog, bytes, container::SIZE_LIMIT, None)?;
        file.read(|reader| {
            let (mut log, mut fields) = (Self::new(), Fields::new(reader, &["version", "events"])?);
            while let Some(name) = fields.next(reader, 2)? {
                match name {
                    "version" => _ = fields::version(reader, FORMAT_VERSION)?,
                    _ => log.events = reader.read()?,
                }
            }
            Ok(log)
        })
    }
}

#[derive(Serialize)]
#[serde(rename = "EventLog")]
struct Written<'a> {
    version: u32,
    events: Exact<'a>,
}

impl fmt::Display for LoggedEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {} for {:?}", self.kind, self.time, self.entity)?;
        match self.source {
            Some(source) => write!(f, " from {source:?}")?,
            None => f.write_str(" from outside")?,
        }
        write!(f, " (order {}", self.order)?;
        if let Some(hash) = self.hash {
            write!(f, ", hash {hash:x}")?;
        }
        f.write_str(")")
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let events = [&self.first, &self.second];
        let number = events.into_iter().flatten().map(|event| event.number).min();
        write!(f, "the runs differ at world event {}:", number.unwrap_or(0))?;
        for (run, event) in ["first: ", "second:"].into_iter().zip(events) {
            match event {
                Some(event) => write!(f, "\n  {run} {event}")?,
                None => write!(f, "\n  {run} nothing")?,
            }
        }
        Ok(())
    }
}

/// Logs every world event: `sim.add(EventLog::new())`.
impl<E: Event> crate::Layer<E> for EventLog {
    fn watch(&mut self, sim: &mut crate::Sim<E>, fired: &Fired<E>) {
        self.skipped = fired.event.is_system();
        if !self.skipped {
            let event = LoggedEvent::new(fired, sim.scheduler());
            let kept = self.events.partition_point(|it| it.number < event.number);
            self.events.truncate(kept);
            self.events.push(event);
        }
    }
}
