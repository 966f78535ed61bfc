//! M/M/1 as plain event-driven loops, with the statistics that hecs-desk keeps for a station.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rand::SeedableRng;
use rand_distr::{Distribution, Exp1};
use rand_pcg::Pcg32;

use crate::models::{ARRIVAL_RATE, SERVICE_RATE};

/// The pending events of the loop.
pub trait EventList: Default {
    fn schedule(&mut self, time: f64, event: Event);
    fn next(&mut self) -> (f64, Event);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Departure,
    Arrival,
}

/// The least that this one model needs: a variable for each of its two events.
pub struct TwoVariables([f64; 2]);

impl Default for TwoVariables {
    fn default() -> Self {
        Self([f64::INFINITY; 2])
    }
}

impl EventList for TwoVariables {
    fn schedule(&mut self, time: f64, event: Event) {
        self.0[event as usize] = time;
    }

    fn next(&mut self) -> (f64, Event) {
        let [departure, arrival] = &mut self.0;
        if departure <= arrival {
            (
                std::mem::replace(departure, f64::INFINITY),
                Event::Departure,
            )
        } else {
            (std::mem::replace(arrival, f64::INFINITY), Event::Arrival)
        }
    }
}

/// The textbook's event list. The bits of a positive float sort as the float does.
#[derive(Default)]
pub struct Heap(BinaryHeap<Reverse<(u64, Event)>>);

impl EventList for Heap {
    fn schedule(&mut self, time: f64, event: Event) {
        self.0.push(Reverse((time.to_bits(), event)));
    }

    fn next(&mut self) -> (f64, Event) {
        let Reverse((bits, event)) = self.0.pop().expect("an arrival is always pending");
        (f64::from_bits(bits), event)
    }
}

/// Moments, extremes and a histogram with 64 bins to each doubling.
pub struct Series {
    count: u64,
    sum: f64,
    squares: f64,
    min: f64,
    max: f64,
    bins: Vec<u64>,
}

impl Series {
    fn new() -> Self {
        Self {
            count: 0,
            sum: 0.0,
            squares: 0.0,
            min: f64::INFINITY,
            max: 0.0,
            bins: vec![0; 64 * 64],
        }
    }

    fn add(&mut self, value: f64) {
        const FIRST_BIN: u64 = (1023 - 32) * 64;
        self.count += 1;
        self.sum += value;
        self.squares += value * value;
        self.min = self.min.min(value);
        self.max = self.max.max(value);
        self.bins[(value.to_bits() >> 46).saturating_sub(FIRST_BIN) as usize] += 1;
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.count as f64
    }
}

pub struct Statistics {
    arrivals: u64,
    longest: usize,
    queue_area: f64,
    busy_area: f64,
    wait: Series,
    pub stay: Series,
}

pub fn run<L: EventList>(clients: u64) -> Statistics {
    let (mut gaps, mut services) = (Pcg32::seed_from_u64(1), Pcg32::seed_from_u64(2));
    let draw = |rng: &mut Pcg32, rate: f64| Distribution::<f64>::sample(&Exp1, rng) * rate.recip();
    let mut stats = Statistics {
        arrivals: 0,
        longest: 0,
        queue_area: 0.0,
        busy_area: 0.0,
        wait: Series::new(),
        stay: Series::new(),
    };
    let (mut events, mut queue) = (L::default(), VecDeque::new());
    let (mut last, mut in_service) = (0.0, None);
    events.schedule(draw(&mut gaps, ARRIVAL_RATE), Event::Arrival);
    while stats.stay.count < clients {
        let (now, event) = events.next();
        stats.queue_area += (now - last) * queue.len() as f64;
        stats.busy_area += (now - last) * f64::from(u8::from(in_service.is_some()));
        last = now;
        match event {
            Event::Arrival => {
                stats.arrivals += 1;
                queue.push_back(now);
                events.schedule(now + draw(&mut gaps, ARRIVAL_RATE), Event::Arrival);
            }
            Event::Departure => stats.stay.add(now - in_service.take().unwrap_or(now)),
        }
        if in_service.is_none()
            && let Some(arrived) = queue.pop_front()
        {
            in_service = Some(arrived);
            stats.wait.add(now - arrived);
            events.schedule(now + draw(&mut services, SERVICE_RATE), Event::Departure);
        }
        stats.longest = stats.longest.max(queue.len());
    }
    std::hint::black_box(stats)
}
