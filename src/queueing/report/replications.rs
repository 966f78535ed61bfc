use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Report;
use super::columns::{FIGURES, Row, decimals, rows};

/// The reports of independent runs of one model. It prints as a table of confidence intervals.
///
/// ```
/// use hecs_desk::queueing::{Model, Source, Station, Times, Until};
///
/// let runs = Model::new()
///     .source(Source::new("arrivals", Times::rate(0.5)).to("server"))
///     .station(Station::new("server", Times::rate(1.0)))
///     .warm_up(100.0)
///     .replicate(10, Until::time(5_000.0))?
///     .confidence(0.999);
/// assert!(runs.interval(|report| report["server"].stay.mean).contains(2.0));
/// # Ok::<(), hecs_desk::queueing::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Replications {
    reports: Vec<Report>,
    pub(super) level: f64,
}

/// A confidence interval for a mean, from Student's t distribution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// The mean over the replications.
    pub mean: f64,
    /// How far the interval reaches to either side.
    pub half_width: f64,
}

impl Interval {
    /// Whether `value` lies in the interval.
    pub fn contains(&self, value: f64) -> bool {
        (value - self.mean).abs() <= self.half_width
    }
}

impl fmt::Display for Interval {
    /// Shows two digits of the half-width, unless a precision is given.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let usual = match self.half_width > self.mean.abs() * 1e-9 {
            true => decimals(self.half_width, 2),
            false if self.mean.fract() == 0.0 => 0,
            false => decimals(self.mean, 4),
        };
        let places = f.precision().unwrap_or(usual);
        let text = format!("{:.places$} ± {:.places$}", self.mean, self.half_width);
        // `pad` would cut the text to the precision.
        let width = f.width().unwrap_or(0);
        match f.align() {
            Some(fmt::Alignment::Left) => write!(f, "{text:<width$}"),
            Some(fmt::Alignment::Center) => write!(f, "{text:^width$}"),
            _ => write!(f, "{text:>width$}"),
        }
    }
}

impl Replications {
    pub(in crate::queueing) fn new(reports: Vec<Report>) -> Self {
        Self {
            reports,
            level: 0.95,
        }
    }

    /// Sets the level of confidence of all intervals, which is 0.95 at first.
    ///
    /// # Panics
    /// If `level` is not strictly between 0 and 1.
    #[must_use]
    #[track_caller]
    pub fn confidence(mut self, level: f64) -> Self {
        assert!(
            level > 0.0 && level < 1.0,
            "a level of confidence is between 0 and 1, not {level}"
        );
        self.level = level;
        self
    }

    /// The report of each replication, in order.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The confidence interval of any figure that can be had from a report.
    pub fn interval(&self, figure: impl FnMut(&Report) -> f64) -> Interval {
        let values: Vec<f64> = self.reports.iter().map(figure).collect();
        interval(&values, self.quantile(values.len()))
    }

    /// Student's t for a mean of `count` values.
    fn quantile(&self, count: usize) -> f64 {
        let t = StudentsT::new(0.0, 1.0, count as f64 - 1.0);
        t.map_or(f64::INFINITY, |t| t.inverse_cdf(0.5 + self.level / 2.0))
    }

    /// The interval of every figure, over the replications in which it has a value.
    pub(super) fn rows(&self) -> Vec<Row<'_, Interval>> {
        // The order of first appearance, with a class kept under its station.
        let (mut places, mut groups) = (BTreeMap::new(), BTreeMap::new());
        for row in self.reports.iter().flat_map(rows) {
            let next = places.len();
            let place = *places
                .entry((row.subject.sort, row.subject.name))
                .or_insert(next);
            groups
                .entry((place, row.subject))
                .or_insert_with(Vec::new)
                .push(row);
        }
        let mut quantiles = BTreeMap::new();
        let mut summarise = |group: &[Row<'_, f64>], figure: usize| {
            let mut values: Vec<f64> = group.iter().filter_map(|row| row.figures[figure]).collect();
            // A class that never came has no row, but its counts are known.
            if !values.is_empty()
                && matches!(
                    FIGURES[figure],
                    "arrivals" | "served" | "lost" | "throughput"
                )
            {
                values.resize(self.reports.len(), 0.0);
            }
            let count = Some(values.len()).filter(|&count| count > 1)?;
            Some(interval(
                &values,
                *quantiles
                    .entry(count)
                    .or_insert_with(|| self.quantile(count)),
            ))
        };
        let rows = groups.iter().map(|(&(_, subject), group)| Row {
            subject,
            figures: std::array::from_fn(|figure| summarise(group, figure)),
        });
        rows.collect()
    }
}

fn interval(values: &[f64], quantile: f64) -> Interval {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values
        .iter()
        .map(|value| (value - mean) * (value - mean))
        .sum();
    let half_width = quantile * (squares / (count - 1.0) / count).sqrt();
    Interval { mean, half_width }
}
