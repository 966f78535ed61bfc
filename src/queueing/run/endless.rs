//! Finding out that a run would never end, before it starts or as it goes.

use super::until::{Count, Goal, Until};
use crate::Time;
use crate::queueing::Error;
use crate::queueing::model::span;
use crate::queueing::state::{NONE, Rota, State};

/// Where a run ends, and when it was last seen to get nearer.
pub(super) struct Ending<'a> {
    goal: &'a Goal,
    pub(super) limit: Time,
    count: Count,
    target: u64,
    /// The number of events and the count at the last progress.
    mark: (u64, u64),
}

impl<'a> Ending<'a> {
    /// Refuses a run that plainly has no end.
    pub(super) fn new(until: &'a Until, state: &State, listening: bool) -> Result<Self, Error> {
        let limit = match until.time.map(span).transpose() {
            Ok(length) => length.map_or(Time::NEVER, |length| Time::ZERO + length),
            Err(flaw) => return Err(Error::invalid("", format!("the end of the run {flaw}"))),
        };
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
        Ok(Self {
            goal: &until.goal,
            limit,
            count,
            target,
            mark: (0, count.of(state)),
        })
    }

    #[inline]
    pub(super) fn is_reached(&self, state: &State) -> bool {
        self.count.of(state) >= self.target && !state.warming_up
    }

    pub(super) fn check_range(&self, state: &State) -> Result<(), Error> {
        if state.overran && self.limit == Time::NEVER {
            return Err(Error::endless(
                "it would pass the clock's range of 165 years; use a larger unit of time",
            ));
        }
        Ok(())
    }

    pub(super) fn check_progress(
        &mut self,
        state: &State,
        events: u64,
        now: Time,
    ) -> Result<(), Error> {
        let (goal, count, mark) = (self.goal, self.count, &mut self.mark);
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
            "{symptom} in {stretch} events, up to {now}; end it at a time, or raise `progress_limit`"
        )))
    }
}

fn endless_source(state: &State) -> Option<&str> {
    let endless = state.sources.iter().find(|source| {
        source.armed && source.remaining.is_none() && !source.rota.as_ref().is_some_and(Rota::stops)
    });
    endless.map(|source| source.name.as_str())
}

/// Whether clients are about to come and none could ever leave. Those who are already there may
/// have come on terms of their own.
fn is_closed(state: &State) -> bool {
    let leaks = || {
        state
            .stations
            .iter()
            .any(|station| !station.removed && station.may_leak())
    };
    let sources = || state.sources.iter().filter(|source| source.armed);
    let passes_by = || sources().any(|source| source.way.targets().any(|target| target == NONE));
    state.jobs.len() == 0 && sources().next().is_some() && !leaks() && !passes_by()
}
