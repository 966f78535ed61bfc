//! Time per event, for each workload, size and contender.

use anyhow::{Context, Result};
use peers::{Axis, Chart, Suite, Table, show};

use crate::{
    contenders::Who,
    model::{
        delays::Delays,
        workload::{Churn, Hold, Mail, Periodic, Sleepers, Timeouts, Workload},
    },
    race::{Times, race},
};

/// The parts that run one workload at several sizes.
pub(crate) const PARTS: [&str; 8] = [
    "hold", "uniform", "skewed", "periodic", "timeouts", "churn", "instant", "messages",
];

/// One workload's times at each size.
pub(crate) struct Series {
    pub(crate) part: &'static str,
    pub(crate) by_size: Vec<(u64, Times)>,
}

pub(crate) fn run(suite: &Suite, part: &'static str) -> Result<Series> {
    match part {
        "hold" => series(suite, part, |n| Hold::new(n, Delays::exponential(1.0))),
        "uniform" => series(suite, part, |n| Hold::new(n, Delays::uniform())),
        "skewed" => series(suite, part, |n| Hold::new(n, Delays::skewed())),
        "periodic" => series(suite, part, Periodic),
        "timeouts" => series(suite, part, Timeouts::new),
        "churn" => series(suite, part, Churn::new),
        "instant" => series(suite, part, Hold::together),
        "messages" => series(suite, part, Mail::new),
        _ => unreachable!("`{part}` is not in PARTS"),
    }
}

fn sizes(suite: &Suite, part: &str) -> Vec<u64> {
    let all = [100, 10_000, 100_000, 1_000_000, 10_000_000];
    let largest = match part {
        "messages" => 100_000,
        "instant" => 1_000_000,
        _ => 10_000_000,
    };
    suite.sizes(
        &all[..all.partition_point(|&size| size <= largest)],
        &all[..2],
    )
}

/// Two variants of peers have a row only where they show something.
fn has_row(who: Who, part: &str) -> bool {
    match who {
        Who::NexosimModels => part == "hold",
        Who::OrderedRadix => part == "instant",
        _ => true,
    }
}

/// Why a contender sits out, if it does.
fn excuse(who: Who, part: &str, size: u64) -> Option<&'static str> {
    match who {
        Who::Polling if part == "messages" => {
            Some("Polling is left out: a timer component holds one deadline.")
        }
        Who::Wheel if part == "periodic" && size > 1_000_000 => {
            Some("So does the timer wheel here, where a whole sample lies within one of its ticks.")
        }
        Who::NexosimModels if size > 100_000 => {
            Some("A NeXosim model for each entity stops at 100,000, to save memory and time.")
        }
        Who::Plain | Who::Desque | Who::Nexosim | Who::Handler
            if size > 1_000_000 && part != "hold" =>
        {
            Some("Rows with a dash stop at 1,000,000, to save memory and time.")
        }
        _ => None,
    }
}

fn series<W: Workload>(
    suite: &Suite,
    part: &'static str,
    workload: impl Fn(u32) -> W,
) -> Result<Series> {
    let mut rows = Who::chosen(suite)?;
    rows.retain(|&who| has_row(who, part));
    let sizes = sizes(suite, part);
    let counted = if part == "messages" { part } else { "entities" };
    let headings = sizes.iter().map(|&size| show::count(size));
    let mut table = Table::new([counted.to_owned()].into_iter().chain(headings));

    let mut by_size = Vec::new();
    for size in sizes {
        let mut field = rows.clone();
        field.retain(|&who| {
            let excuse = excuse(who, part, size);
            excuse.inspect(|why| table.note(why)).is_none()
        });
        let [times] = race(suite, &field, [workload(crate::entities(size)?)])
            .with_context(|| format!("in `{part}` at {}", show::count(size)))?;
        by_size.push((size, times));
    }

    for &who in &rows {
        let cells = by_size.iter().map(|(_, times)| times.cell(who));
        table.row([who.name().to_owned()].into_iter().chain(cells));
    }
    suite.table(part, &table)?;
    if part == "hold" && by_size.len() > 1 {
        suite.chart(part, &chart(&rows, &by_size))?;
    }
    Ok(Series { part, by_size })
}

fn chart(rows: &[Who], by_size: &[(u64, Times)]) -> Chart {
    let x = Axis::log("entities, each with one event pending");
    let y = Axis::log("time per event").show(show::duration);
    let empty = Chart::new("The hold model: lower is faster", x, y);
    rows.iter().fold(empty, |chart, &who| {
        let points = (by_size.iter()).filter_map(|(n, times)| Some((*n as f64, times.of(who)?)));
        match who {
            Who::Handler => chart.guide(who.name(), points),
            Who::NexosimModels => chart,
            _ => chart.line(who.name(), points),
        }
    })
}

/// The times of 1,000 busy entities.
pub(crate) struct AmongSleepers {
    pub(crate) count: u64,
    pub(crate) alone: Times,
    /// With sleepers added that have no event, and that have one each.
    pub(crate) added: [Times; 2],
    pub(crate) mixed: Times,
}

pub(crate) fn sleepers(suite: &Suite) -> Result<AmongSleepers> {
    let count = suite.sizes(&[1_000_000], &[10_000]).into_iter().max();
    let count = crate::entities(count.context("no size")?)?;
    let busy = Hold::new(1_000, Delays::exponential(1.0));
    let among = |pending, mixed| {
        busy.clone().among(Sleepers {
            count,
            pending,
            mixed,
        })
    };
    let workloads = [
        busy.clone(),
        among(false, false),
        among(true, false),
        among(true, true),
    ];
    let mut rows = Who::chosen(suite)?;
    rows.retain(|&who| has_row(who, "sleepers"));
    let times = race(suite, &rows, workloads).context("in `sleepers`")?;

    let mut table = Table::new([
        &format!("{} sleepers", show::count(count.into())),
        "none",
        "without events",
        "an event each",
        "an event each, mixed in",
    ]);
    for who in rows {
        let cells = times.iter().map(|times| times.cell(who));
        table.row([who.name().to_owned()].into_iter().chain(cells));
    }
    suite.table("sleepers", &table)?;
    let [alone, idle, pending, mixed] = times;
    Ok(AmongSleepers {
        count: count.into(),
        alone,
        added: [idle, pending],
        mixed,
    })
}
