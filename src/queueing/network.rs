use std::fmt;

use hecs::Entity;

use super::state::{Job, Phase, Role, State, UNLIMITED};
use super::{Client, Error, Key, Report};
use crate::scheduled::Tie;
use crate::{Span, Time};

/// The component that holds a running network: its queues, random streams and statistics.
///
/// Read it through `&World`, as a view does. To change it, open it as [`Queues`](super::Queues),
/// which borrows its contents. Meanwhile the component in the world is hollow, and its
/// methods give [`Error::NoNetwork`]: ask [`Queues::network`](super::Queues::network) instead.
pub struct Network {
    pub(super) state: Option<Box<State>>,
    pub(super) tie: Tie,
}

impl Drop for Network {
    #[inline]
    fn drop(&mut self) {
        self.tie.post(|| self.state.take());
    }
}

impl Clone for Network {
    fn clone(&self) -> Self {
        Self::new(self.state.clone())
    }
}

/// A station at this moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StationStatus {
    /// How many are in the queue.
    pub waiting: u32,
    /// How many are being served.
    pub serving: u32,
    /// How many have been served, and wait for room or for a route.
    pub blocked: u32,
    /// How many servers are on duty. `None` is unlimited.
    pub servers: Option<u32>,
    /// Whether it has broken down.
    pub down: bool,
}

impl StationStatus {
    /// How many are at the station in all.
    pub fn present(&self) -> u32 {
        self.waiting + self.serving + self.blocked
    }
}

/// A client at this moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStatus<'a> {
    /// The name of its class.
    pub class: &'a str,
    /// The station that it is at, if any.
    pub station: Option<Entity>,
    /// What it is doing there.
    pub activity: Activity,
    /// When it came into the network.
    pub entered: Time,
    /// When it came to its present or latest station.
    pub arrived: Time,
}

/// What a client is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It is at no station.
    Idle,
    /// It is in the queue.
    Waiting,
    /// It has its servers.
    #[non_exhaustive]
    InService {
        /// When this stretch of service began.
        since: Time,
        /// When it will end if undisturbed; [`Time::NEVER`] if your code is to end it, or while the
        /// station is frozen.
        due: Time,
    },
    /// It shares a processor.
    Sharing,
    /// It has been served, and waits for room or for a route.
    Blocked,
}

impl Network {
    #[inline]
    pub(super) fn new(state: Option<Box<State>>) -> Self {
        Self {
            state,
            tie: Tie::default(),
        }
    }

    pub(super) fn state(&self) -> Result<&State, Error> {
        self.state.as_deref().ok_or(Error::NoNetwork)
    }

    /// The entity of a station, source or stock, on which to put your own components.
    ///
    /// # Errors
    /// If nothing has that name.
    pub fn entity(&self, name: &str) -> Result<Entity, Error> {
        let (state, key) = (self.state()?, Key::Name(name));
        let part = state
            .part(key)
            .ok_or_else(|| key.unknown("station, source or stock"))?;
        Ok(state.identity(part).1)
    }

    /// How things stand at a station.
    ///
    /// # Errors
    /// If there is no such station.
    pub fn station<'k>(&self, station: impl Into<Key<'k>>) -> Result<StationStatus, Error> {
        let state = self.state()?;
        let station = state.station(state.find_station(station.into())?);
        Ok(StationStatus {
            waiting: station.waiting,
            serving: station.serving,
            blocked: station.finished,
            servers: Some(station.servers).filter(|&servers| servers != UNLIMITED),
            down: station.down,
        })
    }

    /// Those who wait at a station, the next to be served first.
    ///
    /// # Errors
    /// If there is no such station.
    pub fn queue<'k>(
        &self,
        station: impl Into<Key<'k>>,
    ) -> Result<impl Iterator<Item = Entity>, Error> {
        let state = self.state()?;
        let queue = &state.station(state.find_station(station.into())?).queue;
        Ok(queue.iter(&state.jobs).map(|slot| state.jobs[slot].entity))
    }

    /// The amount in a container, or the number of items in a store.
    ///
    /// # Errors
    /// If there is no such stock.
    pub fn level<'k>(&self, stock: impl Into<Key<'k>>) -> Result<f64, Error> {
        let state = self.state()?;
        Ok(state.stocks[state.find_stock(stock.into())? as usize].level)
    }

    /// The items in a store, the oldest first. A container has none.
    ///
    /// # Errors
    /// If there is no such stock.
    pub fn items<'k>(
        &self,
        store: impl Into<Key<'k>>,
    ) -> Result<impl Iterator<Item = Entity>, Error> {
        let state = self.state()?;
        let items = &state.stocks[state.find_stock(store.into())? as usize].items;
        Ok(items.iter().flat_map(|items| items.iter().copied()))
    }

    /// Where a client is and what it is doing. `None` if it is not in this network.
    pub fn client(&self, client: &Client) -> Option<ClientStatus<'_>> {
        let state = self.state().ok()?;
        let job = job_of(state, client)?;
        let station = job.is_at_station().then(|| state.station(job.station));
        Some(ClientStatus {
            class: &state.classes[usize::from(job.class)].0,
            station: station.map(|station| station.entity),
            activity: match (job.phase, station) {
                (Phase::Waiting, _) => Activity::Waiting,
                (Phase::Serving, Some(station)) if station.shares() => Activity::Sharing,
                (Phase::Serving, Some(station)) => Activity::InService {
                    since: job.since,
                    due: station.end_of(job, station.updated),
                },
                (Phase::Finished | Phase::Blocked, _) => Activity::Blocked,
                _ => Activity::Idle,
            },
            entered: job.entered,
            arrived: job.arrived,
        })
    }

    /// How much of its service a client has had by `now`, which is the present time, from 0 to 1.
    /// It allows for sharing, interruptions and the station's rate. `None` unless it is being served.
    pub fn progress(&self, client: &Client, now: Time) -> Option<f64> {
        let state = self.state().ok()?;
        let job = job_of(state, client).filter(|job| job.phase == Phase::Serving)?;
        Some(match state.station(job.station).rest_of(job, now) {
            Span::FOREVER => 0.0,
            rest => (job.work - rest).ratio(job.work),
        })
    }

    /// The statistics up to `now`, which is the present time.
    ///
    /// # Errors
    /// [`Error::NoNetwork`] while the network is open.
    pub fn report(&self, now: Time) -> Result<Report, Error> {
        Ok(Report::new(self.state()?, now))
    }
}

/// The job that a component names, unless it has since left.
pub(super) fn job_of<'a>(state: &'a State, client: &Client) -> Option<&'a Job> {
    let job = state.jobs.get(client.slot)?;
    let same = client.network() == state.entity && job.number == client.number();
    (same && job.role != Role::Claim).then_some(job)
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Network");
        if let Some(state) = &self.state {
            out.field("parts", &state.names.keys())
                .field("clients", &state.clients);
        }
        out.finish_non_exhaustive()
    }
}
