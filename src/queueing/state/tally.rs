//! Running statistics, in memory that is bounded however long the run.

use serde::{Deserialize, Serialize};

use crate::queueing::Outcome;
use crate::{Span, TICKS_PER_SECOND};

/// A bin is a float's exponent and this many bits of its mantissa: 64 bins to each doubling.
const SHIFT: u32 = 52 - 6;

/// The moments and the histogram of a series of spans, in ticks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub(crate) count: u64,
    pub(crate) zeros: u64,
    /// The first value. Sums are taken about it, so that a small spread is not lost in rounding.
    pub(crate) origin: f64,
    pub(crate) sum: f64,
    pub(crate) squares: f64,
    pub(crate) min: u64,
    pub(crate) max: u64,
    pub(crate) first_bin: u32,
    pub(crate) bins: Vec<u64>,
}

impl Sample {
    #[inline]
    pub(crate) fn add(&mut self, span: Span) {
        let (ticks, value) = (span.ticks(), float(span));
        if self.count == 0 {
            (self.origin, self.min) = (value, ticks);
        }
        self.count += 1;
        let offset = value - self.origin;
        self.sum += offset;
        self.squares += offset * offset;
        self.min = self.min.min(ticks);
        self.max = self.max.max(ticks);
        let bin = (value.to_bits() >> SHIFT) as u32;
        match self.bins.get_mut(bin.wrapping_sub(self.first_bin) as usize) {
            Some(count) => *count += 1,
            None if ticks == 0 => self.zeros += 1,
            None => self.widen(bin),
        }
    }

    #[cold]
    fn widen(&mut self, bin: u32) {
        if self.bins.is_empty() {
            self.first_bin = bin;
        }
        let below = self.first_bin.saturating_sub(bin) as usize;
        self.bins.splice(0..0, std::iter::repeat_n(0, below));
        self.first_bin = self.first_bin.min(bin);
        let index = (bin - self.first_bin) as usize;
        self.bins.resize(self.bins.len().max(index + 1), 0);
        self.bins[index] += 1;
    }

    /// Whether a loaded sample adds up, and has only bins that a span can fall into.
    pub(crate) fn is_sound(&self) -> bool {
        let bin = |ticks: u64| (ticks as f64).to_bits() >> SHIFT;
        let first = u64::from(self.first_bin);
        let in_range = match self.bins.len() as u64 {
            0 => first == 0,
            bins => first >= bin(1) && first + bins - 1 <= bin(u64::MAX),
        };
        let total = self
            .bins
            .iter()
            .try_fold(self.zeros, |sum, &count| sum.checked_add(count));
        in_range && self.min <= self.max && total == Some(self.count) && is_count(self.count)
    }

    pub(crate) fn mean(&self) -> f64 {
        seconds(self.origin + self.sum / self.count.max(1) as f64)
    }

    pub(crate) fn deviation(&self) -> f64 {
        let count = self.count.max(2) as f64;
        let variance = (self.squares - self.sum * self.sum / count) / (count - 1.0);
        seconds(variance.max(0.0).sqrt())
    }

    pub(crate) fn min(&self) -> f64 {
        seconds(self.min as f64)
    }

    pub(crate) fn max(&self) -> f64 {
        seconds(self.max as f64)
    }

    /// The least value that `share` of the series does not exceed, as the middle of its bin.
    pub(crate) fn quantile(&self, share: f64) -> f64 {
        // The slack keeps 0.07 of 100 from rounding up to the eighth.
        let rank = (share * self.count as f64 * (1.0 - 1e-12)).ceil() as u64;
        if rank <= self.zeros.max(1) {
            return self.min();
        }
        let mut seen = self.zeros;
        for (bin, count) in (u64::from(self.first_bin)..).zip(&self.bins) {
            seen += count;
            if seen >= rank && rank < self.count {
                let middle = f64::from_bits(bin << SHIFT | 1 << (SHIFT - 1));
                return seconds(middle).clamp(self.min(), self.max());
            }
        }
        self.max()
    }
}

/// The visits of one class, or of all, to one station.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Visits {
    pub(crate) arrivals: u64,
    pub(crate) interruptions: u64,
    pub(crate) outcomes: [u64; 6],
    pub(crate) wait: Sample,
    pub(crate) stay: Sample,
}

impl Visits {
    pub(crate) fn is_sound(&self) -> bool {
        let mut counts = [self.arrivals, self.interruptions]
            .into_iter()
            .chain(self.outcomes);
        counts.all(is_count) && self.wait.is_sound() && self.stay.is_sound()
    }

    #[inline]
    pub(crate) fn end(&mut self, outcome: Outcome, wait: Span, stay: Span) {
        self.outcomes[outcome as usize] += 1;
        if outcome == Outcome::Served {
            self.wait.add(wait);
            self.stay.add(stay);
        }
    }

    #[inline]
    pub(crate) fn count(&self, outcome: Outcome) -> u64 {
        self.outcomes[outcome as usize]
    }
}

/// The passages of one class, or of all, through the whole network.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Passages {
    pub(crate) entered: u64,
    pub(crate) lost: u64,
    pub(crate) stay: Sample,
}

impl Passages {
    pub(crate) fn is_sound(&self) -> bool {
        is_count(self.entered) && is_count(self.lost) && self.stay.is_sound()
    }

    #[inline]
    pub(crate) fn end(&mut self, lost: bool, stay: Span) {
        if lost {
            self.lost += 1;
        } else {
            self.stay.add(stay);
        }
    }
}

/// Figures for all classes together, and for each once the network has several.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ByClass<T> {
    pub(crate) all: T,
    /// Empty while the network has one class.
    pub(crate) each: Vec<T>,
}

impl<T: Clone + Default> ByClass<T> {
    #[inline]
    pub(crate) fn update(&mut self, class: u16, mut change: impl FnMut(&mut T)) {
        change(&mut self.all);
        if let Some(own) = self.each.get_mut(usize::from(class)) {
            change(own);
        }
    }

    /// Makes room for this many classes. All that went before belongs to the first.
    pub(crate) fn fit(&mut self, classes: usize) {
        if classes > 1 {
            if self.each.is_empty() {
                self.each.push(self.all.clone());
            }
            self.each.resize_with(classes, T::default);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.all = T::default();
        self.each.fill_with(T::default);
    }
}

/// Whether a loaded count is one that a run could reach. A few of those can be added, and counted
/// on from, without overflow.
pub(crate) fn is_count(count: u64) -> bool {
    count < 1 << 60
}

/// A span as a number of ticks.
#[inline]
pub(crate) fn float(span: Span) -> f64 {
    // Most processors convert a signed integer in one step, and an unsigned one in several.
    match i64::try_from(span.ticks()) {
        Ok(ticks) => ticks as f64,
        Err(_) => float_of_decades(span),
    }
}

#[cold]
#[inline(never)]
fn float_of_decades(span: Span) -> f64 {
    span.ticks() as f64
}

pub(crate) fn seconds(ticks: f64) -> f64 {
    ticks / TICKS_PER_SECOND as f64
}
