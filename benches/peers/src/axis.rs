use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::show;

/// One axis of a [`crate::Chart`]. Its range follows the data.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) title: String,
    log: bool,
    show: fn(f64) -> String,
    range: Range<f64>,
    ticks: Vec<f64>,
}

impl Axis {
    /// An axis that includes zero.
    pub fn linear(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            log: false,
            show: show::number,
            range: 0.0..1.0,
            ticks: Vec::new(),
        }
    }

    /// A logarithmic axis. Points at zero or below are left out.
    pub fn log(title: impl Into<String>) -> Self {
        Self {
            log: true,
            ..Self::linear(title)
        }
    }

    /// How to write the ticks: one of [`crate::show`], say.
    pub fn show(self, show: fn(f64) -> String) -> Self {
        Self { show, ..self }
    }

    pub(crate) fn can_place(&self, value: f64) -> bool {
        self.scale(value).is_finite()
    }

    /// The same axis, running between the round numbers that enclose `values`.
    pub(crate) fn fitted(&self, values: impl Iterator<Item = f64>) -> Self {
        let (low, high) = values
            .filter(|&value| self.can_place(value))
            .map(|value| (value, value))
            .reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
            .unwrap_or((1.0, 10.0));
        let mut ticks = if self.log {
            round_numbers(low, if low < high { high } else { low * 2.0 })
        } else {
            even_steps(low.min(0.0), high.max(0.0))
        };
        let range = ticks[0]..ticks[ticks.len() - 1];
        if self.log && ticks.len() > 9 {
            ticks.retain(|tick| (tick.log10() - tick.log10().round()).abs() < 1e-9);
        }
        Self {
            range,
            ticks,
            ..self.clone()
        }
    }

    fn scale(&self, value: f64) -> f64 {
        if self.log { value.log10() } else { value }
    }
}

/// 1, 2, 5, 10, 20..., from the last at or below `low` to the first at or above `high`.
fn round_numbers(low: f64, high: f64) -> Vec<f64> {
    let all: Vec<f64> = (low.log10().floor() as i32 - 1..=high.log10().ceil() as i32)
        .flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)))
        .collect();
    let first = all.partition_point(|&tick| tick <= low * (1.0 + 1e-9)) - 1;
    let last = all.partition_point(|&tick| tick < high * (1.0 - 1e-9));
    all[first..=last.max(first)].to_vec()
}

fn even_steps(low: f64, high: f64) -> Vec<f64> {
    let high = if low < high { high } else { low + 1.0 };
    let step = round_numbers((high - low) / 4.0, high - low)[0];
    ((low / step).floor() as i32..=(high / step).ceil() as i32)
        .map(|steps| f64::from(steps) * step)
        .collect()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let (start, end) = (self.scale(self.range.start), self.scale(self.range.end));
        let share = (self.scale(*value) - start) / (end - start);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            Vec::new()
        } else {
            self.ticks.clone()
        }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        (self.show)(*value)
    }
}
