use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use hecs_desk::hecs::{Entity, World};
use hecs_desk::queueing::{self, Network, Notice, QueueEvent, Source, Station, Times};
use hecs_desk::save::Schema;
use hecs_desk::{Event, Fired, Sim, Span, Time};
use serde::{Deserialize, Serialize};

use super::plan::{AGAIN, DESKS, Rates, TO_DESKS, WALKS};
use super::theory;
use crate::scene::{Model, Report, Setup, Shell, get, only};

/// Bounds an overloaded queue. Below a load of 97% it is as good as unlimited.
const ROOM: u32 = 300;
pub(super) const PERIOD: Span = Span::from_millis(500);
pub(super) const READINGS: usize = 240;

/// The events of the scene.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum TerminalEvent {
    /// The log notes the length of each queue.
    Read,
    /// Passengers now arrive at this rate a second.
    Arrivals(f64),
    /// Each server of the station with this index, from 0 to 3, now works at this rate.
    Service(u8, f64),
    /// The network's own events.
    #[event(nested)]
    Queue(QueueEvent),
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
    /// News of a passenger. The view reads the network instead.
    Noticed(Notice),
    /// The means and the plots start afresh, to forget an overload.
    Reset,
}

/// One queue at one time.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Reading {
    pub(super) waiting: u32,
    /// Since the last reset or change of a rate.
    pub(super) mean: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Log {
    pub(super) rates: Rates,
    pub(super) readings: VecDeque<[Reading; 4]>,
}

/// The model: the handles of the network and of the log, which takes input.
#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    pub(super) network: Entity,
    pub(super) log: Entity,
}

impl Model for Terminal {
    type Event = TerminalEvent;

    const NAME: &'static str = "queues";
    const CAPTION: &'static str =
        "Passengers queue at four stations. Raise the speed, and each mean settles on theory.";
    const SECONDS: u64 = 600;

    fn components(schema: Schema<TerminalEvent>) -> Schema<TerminalEvent> {
        schema.component::<Log>("log")
    }

    fn install(sim: &mut Sim<TerminalEvent>) {
        sim.add(queueing::layer(TerminalEvent::Noticed));
    }

    fn setup(sim: &mut Sim<TerminalEvent>, setup: Setup) -> Result<()> {
        let rates = Rates {
            arrivals: 1.5,
            services: [2.4, 0.7, 1.1, 2.3],
        };
        let desk = |index: usize| {
            let (name, servers) = DESKS[index];
            Station::new(name, Times::rate(rates.services[index]))
                .servers(servers)
                .room(ROOM)
        };
        let mut model = queueing::Model::new()
            .seed(setup.seed)
            .source(Source::new("door", Times::rate(rates.arrivals)).to("way in"))
            .station(desk(0).to([("to desks", TO_DESKS), ("to kiosk", 1.0 - TO_DESKS)]))
            .station(desk(1).to("from desks"))
            .station(desk(2).to("from kiosk"))
            .station(desk(3).to([("way back", AGAIN), ("way out", 1.0 - AGAIN)]));
        for (name, seconds, next) in WALKS {
            model = model.station(Station::new(name, seconds).unlimited().to(next));
        }
        model.spawn_in(sim)?;
        let readings = VecDeque::new();
        sim.spawn((Log { rates, readings },))
            .set_every(Span::ZERO, PERIOD, TerminalEvent::Read)?;
        Ok(())
    }

    fn attach(world: &World) -> Result<Self> {
        Ok(Self {
            network: only::<Network>(world)?,
            log: only::<Log>(world)?,
        })
    }

    fn handle(&mut self, sim: &mut Sim<TerminalEvent>, fired: Fired<TerminalEvent>) -> Result<()> {
        match fired.event {
            TerminalEvent::Read => self.read(sim.world(), fired.time)?,
            TerminalEvent::Arrivals(rate) => {
                let mut queues = sim.queues()?;
                queues.set_gaps("door", times(rate)?)?;
                queues.clear_statistics();
                drop(queues);
                get::<Log>(sim, self.log)?.rates.arrivals = rate;
            }
            TerminalEvent::Service(index, rate) => {
                let index = usize::from(index);
                let (name, _) = DESKS
                    .get(index)
                    .context("the stations are numbered 0 to 3")?;
                let mut queues = sim.queues()?;
                queues.set_service(*name, times(rate)?)?;
                queues.clear_statistics();
                drop(queues);
                get::<Log>(sim, self.log)?.rates.services[index] = rate;
            }
            TerminalEvent::Reset => {
                sim.queues()?.clear_statistics();
                get::<Log>(sim, self.log)?.readings.clear();
            }
            TerminalEvent::Noticed(_) | TerminalEvent::Queue(_) | TerminalEvent::Shell(_) => {}
        }
        Ok(())
    }

    fn report(&self, world: &World, now: Time, report: &mut Report) {
        let (Ok(network), Ok(log)) = (
            world.get::<&Network>(self.network),
            world.get::<&Log>(self.log),
        ) else {
            return;
        };
        let Ok(figures) = network.report(now) else {
            return;
        };
        report.add("passengers", figures.network.served);
        for ((name, _), theory) in DESKS.into_iter().zip(theory::solve(&log.rates)) {
            report.add(&format!("{name}_queue"), figures[name].queue);
            report.add(&format!("{name}_theory"), theory.queue);
        }
    }
}

impl Terminal {
    fn read(&self, world: &World, now: Time) -> Result<()> {
        let network = world.get::<&Network>(self.network)?;
        let report = network.report(now)?;
        let mut readings = [Reading {
            waiting: 0,
            mean: 0.0,
        }; 4];
        for (reading, (name, _)) in readings.iter_mut().zip(DESKS) {
            *reading = Reading {
                waiting: network.station(name)?.waiting,
                mean: report[name].queue,
            };
        }
        let mut log = world.get::<&mut Log>(self.log)?;
        if log.readings.len() >= READINGS {
            log.readings.pop_front();
        }
        log.readings.push_back(readings);
        Ok(())
    }
}

fn times(rate: f64) -> Result<Times> {
    ensure!(
        (0.01..=100.0).contains(&rate),
        "a rate is from 0.01 to 100 a second, not {rate}"
    );
    Ok(Times::rate(rate))
}
