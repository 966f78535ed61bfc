//! Version 1 of the stored form. It is released: no name, type or order here may change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use hecs::Entity;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::form::{Form, enums, structs};
use crate::queueing::{Discipline, Notice, Outcome, Preempt, Times};
use crate::{Span, Ticket, Time};

mod live {
    pub(super) use crate::queueing::model::{Balking, Terms};
    pub(super) use crate::queueing::state::*;
}

structs! {
    State {
        entity: Entity,
        seed: Seed,
        client_limit: u32,
        progress_limit: u64,
        stations: Vec<StationState>,
        sources: Vec<SourceState>,
        stocks: Vec<StockState>,
        classes: Vec<(String, i32)>,
        names: BTreeMap<String, Part>,
        clients_host_timers: bool,
        jobs: Jobs,
        claims: BTreeSet<(u64, u32, u32)>,
        blocked_terms: BTreeMap<u32, Terms>,
        transfers: BTreeSet<(u64, u64, u32)>,
        notices: Vec<(Notice, u32)>,
        delivery_pending: bool,
        numbered: u64,
        walks: u64,
        turns: u64,
        swept: u32,
        overran: bool,
        opened: Time,
        warming_up: bool,
        clients: u32,
        updated: Time,
        area: f64,
        passages: ByClass<Passages>,
        records: Option<Vec<Visit>>,
    } without [index, scratch, ousted, suspects, roomy, gone, fault];

    Seed { model: u64, replication: u32 };

    Stream { times: Times, rng: Pcg32, cursor: u32 };

    SourceState {
        name: String,
        entity: Entity,
        removed: bool,
        gaps: Stream,
        remaining: Option<u64>,
        armed: bool,
        batch: u32,
        class: u16,
        way: Way,
    } without [rota];

    StationState {
        name: String,
        entity: Entity,
        removed: bool,
        discipline: Discipline,
        preempt: Option<Preempt>,
        interruption: Option<Preempt>,
        room: u32,
        blocking: bool,
        balking: Balking,
        balking_rng: Pcg32,
        usual: Rule,
        exceptions: Vec<Exception>,
        overflow: Way,
        renege: Way,
        shifts: Vec<(Span, u32)>,
        shift: u32,
        breakdowns: Option<(Stream, Stream)>,
        servers: u32,
        most: u32,
        down: bool,
        waiting: u32,
        impatient: u32,
        serving: u32,
        finished: u32,
        busy: u32,
        held: u32,
        queue: Line,
        in_service: Option<Line>,
        upstream: Line,
        blocked_on: Vec<(u32, u32)>,
        shared_clock: Time,
        shared_ends: BinaryHeap<Reverse<(Time, u32)>>,
        visited: u64,
        opened: Time,
        updated: Time,
        areas: Areas,
        longest: u32,
        failures: u64,
        visits: ByClass<Visits>,
    } without [clock, pushes_out, seated, inbound];

    Rule { service: Stream, patience: Option<Stream>, units: u32, way: Way };

    Exception {
        service: Option<Stream>,
        patience: Option<Stream>,
        units: Option<u32>,
        way: Option<Way>,
    };

    Line { ranked: bool, plain: List, levels: BTreeMap<i32, List> };

    List { first: u32, last: u32 };

    StockState {
        name: String,
        entity: Entity,
        capacity: f64,
        level: f64,
        items: Option<Vec<Entity>>,
        putting: BTreeMap<u64, Transfer>,
        taking: BTreeMap<u64, Transfer>,
        tally: StockTally,
    } without [ranked, order];

    Transfer {
        client: Entity,
        amount: f64,
        item: Option<Entity>,
        since: Time,
        timer: Option<Ticket>,
    } without [wanted, priority];

    Jobs { slots: Vec<Job>, vacant: Vec<u32> };

    Job {
        entity: Entity,
        role: Role,
        phase: Phase,
        hosts_timer: bool,
        drawn: bool,
        lost: bool,
        class: u16,
        station: u32,
        target: u32,
        exits: u32,
        previous: u32,
        next: u32,
        units: u32,
        priority: i32,
        number: u64,
        entered: Time,
        arrived: Time,
        since: Time,
        waited: Span,
        work: Span,
        left: Span,
        timer: Option<Ticket>,
    } without [overflowed, seat];

    Terms {
        class: Option<u16>,
        units: Option<u32>,
        priority: Option<i32>,
        patience: Option<Span>,
        service: Option<Span>,
    };

    Areas { waiting: f64, serving: f64, finished: f64, busy: f64, servers: f64, down: f64 };

    Visits { arrivals: u64, interruptions: u64, outcomes: [u64; 6], wait: Sample, stay: Sample };

    Passages { entered: u64, lost: u64, stay: Sample };

    StockTally {
        opened: Time,
        updated: Time,
        area: f64,
        timeouts: u64,
        put_wait: Sample,
        take_wait: Sample,
    };

    Sample {
        count: u64,
        zeros: u64,
        origin: f64,
        sum: f64,
        squares: f64,
        min: u64,
        max: u64,
        first_bin: u32,
        bins: Vec<u64>,
    };

    Visit {
        number: u64,
        class: u16,
        station: u32,
        arrived: Time,
        waited: Span,
        departed: Time,
        outcome: Outcome,
    };
}

enums! {
    Part { Station(index: u32), Source(index: u32), Stock(index: u32) };

    Way {
        To(station: u32),
        Split(bounds: Vec<(u32, f64)>, rng: Pcg32),
        Shortest(stations: Vec<u32>),
        Cycle(stations: Vec<u32>, turn: u32),
        Ask,
    };

    Balking { Never, At(waiting: u32), Chances(chances: Vec<f64>) };

    Role { Spawned, Guest, Claim };

    Phase { Vacant, Between, Waiting, Serving, Finished, Blocked, Leaving };
}

#[derive(Serialize, Deserialize)]
struct ByClass<T> {
    all: T,
    each: Vec<T>,
}

impl<L, F: Form<L>> Form<live::ByClass<L>> for ByClass<F> {
    fn of(live: &live::ByClass<L>) -> Self {
        Self {
            all: Form::of(&live.all),
            each: Form::of(&live.each),
        }
    }

    fn into_live(self) -> live::ByClass<L> {
        live::ByClass {
            all: self.all.into_live(),
            each: self.each.into_live(),
        }
    }
}
