//! Running a network that has a scheduler to itself.

use hecs::Entity;

use super::{Deaf, Queues};
use crate::queueing::model::span;
use crate::queueing::state::{NONE, State};
use crate::queueing::{Client, Error, Notice, Outcome, QueueEvent, QueueEventKind};
use crate::{Scheduled, Time};

/// When a run ends. One that is not up to a time also ends when nothing is left to happen.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Until {
    goal: Goal,
    time: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
enum Goal {
    Time,
    Left(u64),
    Served(String, u64),
    Empty,
}

impl Until {
    /// Up to and including this simulated time, in seconds. The warm-up is part of it.
    pub fn time(seconds: f64) -> Self {
        Self::of(Goal::Time).or_time(seconds)
    }

    /// Until this many clients have left the network, served or not, since the warm-up.
    pub fn clients(count: u64) -> Self {
        Self::of(Goal::Left(count))
    }

    /// Until this station has served this many since the warm-up. It suits a closed network.
    pub fn served(station: impl Into<String>, count: u64) -> Self {
        Self::of(Goal::Served(station.into(), count))
    }

    /// Until the sources have stopped and the clients have gone, or nothing more can happen.
    pub fn empty() -> Self {
        Self::of(Goal::Empty)
    }

    /// Or until this simulated time, if it comes first.
    pub fn or_time(mut self, seconds: f64) -> Self {
        self.time = Some(seconds);
        self
    }

    fn of(goal: Goal) -> Self {
        Self { goal, time: None }
    }
}

/// What a run counts towards its end.
#[derive(Clone, Copy)]
enum Count {
    Left,
    Served(u32),
}

impl Count {
    #[inline]
    fn of(self, state: &State) -> u64 {
        match self {
            Self::Left => state.passages.all.lost + state.passages.all.stay.count,
            Self::Served(index) => state.station(index).visits.all.count(Outcome::Served),
        }
    }
}

/// Events between two looks at the progress of a run and, with no listener, between two sweeps.
const STRIDE: u64 = 64;

impl Queues<'_> {
    /// Runs the network. It can be changed and run on afterwards.
    ///
    /// This is for a scheduler whose event type is [`QueueEvent`]. A game's own loop calls
    /// [`handle`](crate::queueing::handle) instead.
    ///
    /// # Errors
    /// [`Error::Overloaded`], [`Error::Deadlock`], [`Error::Stalled`], [`Error::Endless`], or
    /// [`Error::Invalid`] for a negative or NaN time.
    pub fn run(&mut self, until: Until) -> Result<(), Error> {
        self.drive(&until, None::<&mut Deaf<QueueEvent>>)
    }

    /// As [`run`](Self::run), and tells `listener` of all that happens.
    ///
    /// # Errors
    /// As [`run`](Self::run), and whatever the listener returns.
    pub fn run_with(
        &mut self,
        until: Until,
        mut listener: impl FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.drive(&until, Some(&mut listener))
    }

    /// From a listener, ends the run once the event in hand has been dealt with.
    pub fn stop(&mut self) {
        self.stopping = true;
    }

    fn drive<L>(&mut self, until: &Until, mut listener: Option<&mut L>) -> Result<(), Error>
    where
        L: FnMut(&mut Queues<'_>, Notice) -> Result<(), Error>,
    {
        let listening = listener.is_some();
        let (limit, count, target) = self.check_goal(until, listening)?;
        let (timed, network) = (until.goal == Goal::Time, self.entity());
        let (mut events, mut mark) = (0_u64, (0, count.of(self.state())));
        self.stopping = false;
        while !self.stopping {
            let state = self.state();
            if !timed && count.of(state) >= target && !state.warming_up {
                break;
            }
            if !timed && self.is_idle() {
                return self.check_range(limit);
            }
            // With a time limit, `step_until` would move the clock on past the end of the run.
            let ends =
                !timed && limit != Time::NEVER && self.scheduler.next_time(self.world).is_none();
            let stepped = if ends {
                Ok(None)
            } else {
                self.scheduler.step_until(self.world, limit)
            };
            // Read in place: moving what was only just written stalls the processor.
            let fired = match &stepped {
                Ok(Some(fired)) => fired,
                Ok(None) if !timed && self.sweep_all()? => continue,
                Ok(None) => return self.check_range(limit),
                Err(error) => return Err(self.explain(error.clone())),
            };
            events += 1;
            let checks = events.is_multiple_of(STRIDE);
            if fired.event.network == network {
                self.act(
                    fired.entity,
                    fired.event,
                    listening || checks,
                    listener.as_deref_mut(),
                )?;
            } else if let Some(listener) = &mut listener {
                super::handle_with(self.world, self.scheduler, *fired, &mut **listener)?;
            } else {
                super::handle(self.world, self.scheduler, *fired)?;
            }
            if checks && limit == Time::NEVER {
                self.check_progress(&until.goal, count, events, &mut mark)?;
            }
        }
        Ok(())
    }

    /// The last time of a run and the count that ends it, unless it is plain that it has no end.
    fn check_goal(&self, until: &Until, listening: bool) -> Result<(Time, Count, u64), Error> {
        if self.delivering {
            return Err(Error::invalid("", "a listener cannot start a run"));
        }
        let limit = match until.time.map(span).transpose() {
            Ok(length) => length.map_or(Time::NEVER, |length| Time::ZERO + length),
            Err(flaw) => return Err(Error::invalid("", format!("the end of the run {flaw}"))),
        };
        let state = self.state();
        let (count, target) = match &until.goal {
            Goal::Time if limit == Time::NEVER => {
                return Err(Error::endless(
                    "its end is beyond the clock's range of 165 years",
                ));
            }
            Goal::Time | Goal::Empty => (Count::Left, u64::MAX),
            Goal::Left(clients) => (Count::Left, *clients),
            Goal::Served(name, clients) => {
                (Count::Served(state.find_station(name.into())?), *clients)
            }
        };
        // A listener may stop any source and take any client away.
        if limit == Time::NEVER && !listening {
            if let (Goal::Empty, Some(name)) = (&until.goal, endless_source(state)) {
                return Err(Error::endless(format!(
                    "the source {name:?} has no `limit`"
                )));
            }
            if matches!(count, Count::Left) && target > count.of(state) && is_closed(state) {
                let cause =
                    "no client can leave a closed network; use `Until::time` or `Until::served`";
                return Err(Error::endless(cause));
            }
        }
        Ok((limit, count, target))
    }

    /// Whether only shifts and breakdowns remain.
    #[inline]
    fn is_idle(&self) -> bool {
        let state = self.state();
        state.jobs.len() == 0
            && !state.sources.iter().any(|source| source.armed)
            && state.notices.is_empty()
            && !self
                .world
                .query::<&Scheduled<QueueEvent>>()
                .iter()
                .any(|scheduled| {
                    scheduled.contains(QueueEventKind::Wake)
                        || scheduled.contains(QueueEventKind::TimeOut)
                })
    }

    /// Frees the places of all despawned clients, and says whether there were any.
    fn sweep_all(&mut self) -> Result<bool, Error> {
        self.change(|engine| {
            (0..engine.state.jobs.slots.len())
                .filter(|_| engine.sweep())
                .count()
                > 0
        })
    }

    fn check_range(&self, limit: Time) -> Result<(), Error> {
        let state = self.state();
        if state.overran && limit == Time::NEVER {
            return Err(Error::endless(
                "it would pass the clock's range of 165 years; use a larger unit of time",
            ));
        }
        Ok(())
    }

    /// `mark` holds the number of events and the count when the run was last seen to get on.
    fn check_progress(
        &self,
        goal: &Goal,
        count: Count,
        events: u64,
        mark: &mut (u64, u64),
    ) -> Result<(), Error> {
        let state = self.state();
        let refills = || *goal == Goal::Empty && endless_source(state).is_some();
        if state.warming_up || count.of(state) != mark.1 && !refills() {
            *mark = (events, count.of(state));
        }
        let stretch = events - mark.0;
        if stretch
            <= state
                .progress_limit
                .saturating_add(100 * u64::from(state.clients))
        {
            return Ok(());
        }
        let symptom = match (count, endless_source(state)) {
            (Count::Served(index), _) => {
                format!("{:?} has served nobody", state.station(index).name)
            }
            (_, Some(name)) if refills() => format!("the source {name:?} has not stopped"),
            _ => "no client has left".to_owned(),
        };
        Err(Error::endless(format!(
            "{symptom} in {stretch} events, up to {}; end it at a time, or raise `progress_limit`",
            self.now()
        )))
    }

    /// Words a loop in zero time in terms of the model.
    #[cold]
    fn explain(&self, error: crate::Error) -> Error {
        let crate::Error::Stalled { time, entity, .. } = error else {
            return error.into();
        };
        let (state, place) = (self.state(), self.place_of(entity));
        let name = state
            .part(place.into())
            .map(|part| state.identity(part).0.to_owned());
        Error::Stalled {
            time,
            name: name.unwrap_or_default(),
        }
    }

    fn place_of(&self, entity: Entity) -> Entity {
        let client = self.world.get::<&Client>(entity).ok();
        client
            .and_then(|client| self.network.client(&client)?.station)
            .unwrap_or(entity)
    }
}

fn endless_source(state: &State) -> Option<&str> {
    let endless = state
        .sources
        .iter()
        .find(|source| source.armed && source.remaining.is_none());
    endless.map(|source| source.name.as_str())
}

/// Whether clients are about to come and none could ever leave. Those who are already there may
/// have come on terms of their own.
fn is_closed(state: &State) -> bool {
    let leaks = state
        .stations
        .iter()
        .filter(|station| !station.removed)
        .any(|station| station.may_leak());
    let sources = || state.sources.iter().filter(|source| source.armed);
    let passes_by = sources().any(|source| source.way.targets().any(|target| target == NONE));
    let untouched = state.jobs.len() == 0 && sources().next().is_some();
    untouched && !leaks && !passes_by
}
