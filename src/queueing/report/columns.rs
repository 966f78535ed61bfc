//! A report as rows of named figures: the one shape behind its tables and its CSV.

use super::{ClassReport, Report, Summary};

/// Every figure that a row may have, in the order of the CSV's columns.
pub(super) const FIGURES: [&str; 44] = [
    "servers",
    "arrivals",
    "served",
    "lost",
    "full",
    "balked",
    "reneged",
    "evicted",
    "withdrawn",
    "interruptions",
    "breakdowns",
    "throughput",
    "utilisation",
    "busy",
    "down",
    "queue",
    "longest_queue",
    "blocked",
    "present",
    "present_now",
    "wait_mean",
    "wait_deviation",
    "wait_min",
    "wait_p50",
    "wait_p90",
    "wait_p95",
    "wait_p99",
    "wait_max",
    "stay_mean",
    "stay_deviation",
    "stay_min",
    "stay_p50",
    "stay_p90",
    "stay_p95",
    "stay_p99",
    "stay_max",
    "level",
    "level_now",
    "puts",
    "takes",
    "timeouts",
    "put_wait_mean",
    "take_wait_mean",
    "take_wait_p95",
];
const WAIT: usize = 20;
const STAY: usize = 28;

/// What a row is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Subject<'a> {
    /// "station", "network" or "stock".
    pub(super) sort: &'static str,
    pub(super) name: &'a str,
    /// Empty for all classes together.
    pub(super) class: &'a str,
}

/// The figures of one subject. Those that do not apply to it, or have no data, are `None`.
pub(super) struct Row<'a, T> {
    pub(super) subject: Subject<'a>,
    pub(super) figures: [Option<T>; FIGURES.len()],
}

impl<T: Copy> Row<'_, T> {
    pub(super) fn get(&self, figure: &str) -> Option<T> {
        self.figures[FIGURES.iter().position(|name| *name == figure)?]
    }
}

impl<'a> Row<'a, f64> {
    fn new(sort: &'static str, name: &'a str, class: &'a str) -> Self {
        Self {
            subject: Subject { sort, name, class },
            figures: [None; FIGURES.len()],
        }
    }

    fn with(mut self, figure: &str, value: impl Into<Option<f64>>) -> Self {
        let index = FIGURES.iter().position(|name| *name == figure);
        self.figures[index.expect("the figure is listed")] = value.into();
        self
    }

    fn with_count(self, figure: &str, count: u64) -> Self {
        self.with(figure, count as f64)
    }

    fn with_summary(mut self, first: usize, it: &Summary) -> Self {
        let values = [
            it.mean,
            it.deviation,
            it.min,
            it.p50,
            it.p90,
            it.p95,
            it.p99,
            it.max,
        ];
        for (figure, value) in self.figures[first..].iter_mut().zip(values) {
            *figure = observed(it, value);
        }
        self
    }

    fn with_flow(self, [arrivals, served, lost]: [u64; 3], throughput: f64) -> Self {
        let row = self
            .with_count("arrivals", arrivals)
            .with_count("served", served);
        row.with_count("lost", lost).with("throughput", throughput)
    }
}

fn observed(summary: &Summary, value: f64) -> Option<f64> {
    (summary.count > 0).then_some(value)
}

fn class_rows<'a>(
    sort: &'static str,
    name: &'a str,
    classes: &'a [ClassReport],
) -> impl Iterator<Item = Row<'a, f64>> {
    classes.iter().map(move |class| {
        Row::new(sort, name, &class.name)
            .with_flow([class.arrivals, class.served, class.lost], class.throughput)
            .with_summary(WAIT, &class.wait)
            .with_summary(STAY, &class.stay)
    })
}

pub(super) fn rows(report: &Report) -> Vec<Row<'_, f64>> {
    let mut rows = Vec::new();
    for it in &report.stations {
        let row = Row::new("station", &it.name, "")
            .with("servers", it.servers.map(f64::from))
            .with_flow([it.arrivals, it.served, it.lost], it.throughput)
            .with_count("full", it.full)
            .with_count("balked", it.balked)
            .with_count("reneged", it.reneged)
            .with_count("evicted", it.evicted)
            .with_count("withdrawn", it.withdrawn)
            .with_count("interruptions", it.interruptions)
            .with_count("breakdowns", it.breakdowns)
            .with("utilisation", it.servers.map(|_| it.utilisation))
            .with("busy", it.busy)
            .with("down", it.down)
            .with("queue", it.queue)
            .with("longest_queue", f64::from(it.longest_queue))
            .with("blocked", it.blocked)
            .with("present", it.present)
            .with("present_now", f64::from(it.present_now))
            .with_summary(WAIT, &it.wait)
            .with_summary(STAY, &it.stay);
        rows.push(row);
        rows.extend(class_rows("station", &it.name, &it.classes));
    }
    let it = &report.network;
    let row = Row::new("network", "", "")
        .with_flow([it.arrivals, it.served, it.lost], it.throughput)
        .with("present", it.present)
        .with("present_now", f64::from(it.present_now))
        .with_summary(STAY, &it.stay);
    rows.push(row);
    rows.extend(class_rows("network", "", &it.classes));
    rows.extend(report.stocks.iter().map(|it| {
        Row::new("stock", &it.name, "")
            .with("level", it.level)
            .with("level_now", it.level_now)
            .with_count("puts", it.put_wait.count)
            .with_count("takes", it.take_wait.count)
            .with_count("timeouts", it.timeouts)
            .with("put_wait_mean", observed(&it.put_wait, it.put_wait.mean))
            .with("take_wait_mean", observed(&it.take_wait, it.take_wait.mean))
            .with("take_wait_p95", observed(&it.take_wait, it.take_wait.p95))
    }));
    rows
}

/// How many decimals show this many significant digits.
pub(super) fn decimals(value: f64, digits: i32) -> usize {
    if value == 0.0 || !value.is_finite() {
        return 0;
    }
    (digits - 1 - value.abs().log10().floor() as i32).clamp(0, 12) as usize
}
