//! What the release offered and its own tests do not use: each public type with its traits, and a
//! few calls and fields. `.ci/released-api` type-checks this against today's library.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use hecs_desk::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Event, Serialize, Deserialize)]
enum Game {
    Tick,
}

macro_rules! implement {
    ($($type:ty),+: $($bounds:tt)+) => {
        const _: fn() = || {
            fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

implement! {
    Scheduled<Game>:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + Serialize +
    DeserializeOwned
}
implement! {
    Pending<'static, Game>:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug
}
implement! {
    Pacer, realtime::ManualClock, monitor::Monitor<Game>, replay::EventLog, save::Schema<Game>:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default
}
implement! {
    Timers<'static, Game>:
    Send + Sync + Unpin + RefUnwindSafe + Debug
}
implement! {
    Scheduler<Game>:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug + Default
}
implement! {
    Checkpoint, queueing::Part:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Eq + Serialize +
    DeserializeOwned
}
implement! {
    Fired<Game>, queueing::Key<'static>, monitor::Phase, contact::ContactEventKind:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash
}
implement! {
    Error, queueing::Replications, queueing::Error, contact::Error, sampling::Error:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display + PartialEq
}
implement! {
    Time, Span:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Display + Default +
    PartialEq + Eq + PartialOrd + Ord + Hash + Serialize + DeserializeOwned
}
implement! {
    Ticket, queueing::Preempt, queueing::QueueEventKind, contact::Layers, contact::Space:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq + Hash
    + Serialize + DeserializeOwned
}
implement! {
    trace::Trace<Game>, queueing::Stock, realtime::Sender<Game>, replay::Step<Game, u8>:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug
}
implement! {
    trace::Entry<GameKind>, realtime::SendError<Game>, realtime::Error, replay::Difference:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display + PartialEq + Eq
}
implement! {
    trace::Cause<'static, GameKind>, queueing::StationStatus, queueing::ClientStatus<'static>,
    queueing::Activity, monitor::KindCost<GameKind>, replay::Report:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq
}
implement! {
    queueing::Notice, motion::Motion<2>, sampling::Sampling:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Serialize
    + DeserializeOwned
}
implement! {
    queueing::Outcome:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Display + PartialEq +
    Eq + Hash + Serialize + DeserializeOwned
}
implement! {
    queueing::Source, queueing::Station:
    Send + Sync + Unpin + Clone + Debug
}
implement! {
    queueing::Times, queueing::Network:
    Send + Sync + Unpin + Clone + Debug + Serialize + DeserializeOwned
}
implement! {
    queueing::Model:
    Send + Sync + Unpin + Clone + Debug + Default
}
implement! {
    queueing::Route:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq
}
implement! {
    queueing::Discipline:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq +
    Eq + Hash + Serialize + DeserializeOwned
}
implement! {
    queueing::Request<'static>:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq
}
implement! {
    queueing::Queues<'static>, replay::Recording<Game, u8>:
    Send + Sync + Unpin + Debug
}
implement! {
    queueing::Until:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq
}
implement! {
    queueing::Record, queueing::NetworkReport, queueing::StationReport, queueing::ClassReport,
    queueing::StockReport:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + PartialEq + Serialize
}
implement! {
    queueing::Summary:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq +
    Serialize
}
implement! {
    queueing::Report:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display + PartialEq +
    Serialize
}
implement! {
    queueing::Interval:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Display + PartialEq +
    Serialize
}
implement! {
    queueing::QueueEvent, queueing::Client, contact::ContactEvent:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq +
    Serialize + DeserializeOwned
}
implement! {
    realtime::Runner<Game>:
    Send + Unpin + Debug + Default
}
implement! {
    realtime::FrameRate:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Display + Default +
    PartialEq + Eq + Hash
}
implement! {
    realtime::Load:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq +
    Eq + PartialOrd + Ord + Hash + Serialize + DeserializeOwned
}
implement! {
    realtime::Status:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Display + Default +
    PartialEq
}
implement! {
    monitor::Usage:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq +
    Eq
}
implement! {
    replay::LoggedEvent:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Display + PartialEq + Eq +
    Serialize + DeserializeOwned
}
implement! {
    replay::Error, save::Error:
    Send + Sync + Unpin + Debug + Display
}
implement! {
    replay::SelfTest<'static, Game>:
    Unpin + Debug
}
implement! {
    contact::Body, contact::Grid:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Serialize + DeserializeOwned
}
implement! {
    contact::Contact, contact::Hit, contact::Nearby, contact::Shape, sampling::Activity:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq
}
implement! {
    save::Format:
    Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + Default + PartialEq +
    Eq + Hash
}
implement! {
    save::Snapshot<Game>:
    Send + Sync + Unpin + Clone + Debug + Serialize
}

fn calls(
    model: &queueing::Model,
    queues: &mut queueing::Queues<'_>,
    station: queueing::Station,
    stock: queueing::Stock,
    times: queueing::Times,
    runner: &mut realtime::Runner<Game>,
    client: hecs::Entity,
) -> Result<(), queueing::Error> {
    let _: queueing::Replications = model.replicate_with(2u32, |_: &mut queueing::Queues<'_>| Ok(()))?;
    let _: queueing::Station = station.patience_for("class", times.clone());
    let _: hecs::Entity = queues.add_stock(stock)?;
    queues.set_priority("class", 1i32)?;
    queues.set_patience("station", times)?;
    queues.set_class(client, "class")?;
    queues.set_client_limit(1u32);
    let _: Vec<queueing::Record> = queues.take_records();
    let _: Option<&mut monitor::Monitor<Game>> = runner.monitor_mut();
    Ok(())
}

const fn constant_calls(layers: contact::Layers) -> contact::Layers {
    layers.union(layers)
}

fn fields(
    status: queueing::StationStatus,
    station: queueing::StationReport,
    stock: queueing::StockReport,
) -> (u32, [u64; 3], f64) {
    let lost = [station.balked, station.evicted, station.withdrawn];
    (status.serving, lost, stock.put_wait.p90)
}
