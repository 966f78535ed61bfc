use std::fmt;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Exp1};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::portable::{Portable, convert};
use crate::{Span, TICKS_PER_SECOND};

/// Where the lengths of services, gaps, patience or repairs come from, in seconds.
///
/// A number, a [`Span`] and the continuous distributions of [`rand_distr`] all convert into
/// `Times`. The constructors never fail: a bad parameter is reported, with the name of its station,
/// when the model is run.
///
/// ```
/// use hecs_desk::queueing::{Station, Times, rand_distr::Gamma};
///
/// Station::new("oven", 90.0);
/// Station::new("till", Times::exponential(30.0));
/// Station::new("lathe", Times::list([4.0, 4.0, 3.0]));
/// Station::new("surgery", Gamma::new(2.0, 300.0).unwrap());
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Times(Law);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Law {
    Fixed(Span),
    Exponential {
        mean_ticks: f64,
    },
    Uniform(Span, Span),
    PositiveNormal(rand_distr::Normal<Portable>),
    List(Vec<Span>),
    Choice(Vec<Span>),
    Library(Box<Library>),
    Flawed(String),
    #[serde(skip_deserializing)]
    Custom(Custom),
}

impl Times {
    /// A time that never ends: your code ends the service or the repair.
    pub fn never() -> Self {
        Span::FOREVER.into()
    }

    /// Exponential times with this mean.
    pub fn exponential(mean: f64) -> Self {
        Self::checked(span(mean).map(|rounded| match rounded {
            Span::ZERO | Span::FOREVER => Law::Fixed(rounded),
            _ => Law::Exponential {
                mean_ticks: mean * TICKS_PER_SECOND as f64,
            },
        }))
    }

    /// Exponential times at this rate a second: the gaps of a Poisson process. Zero is never.
    pub fn rate(per_second: f64) -> Self {
        if per_second >= 0.0 {
            Self::exponential(1.0 / per_second.abs())
        } else {
            Self(Law::Flawed(format!("has a rate of {per_second}")))
        }
    }

    /// Uniform times from `low` to `high`.
    pub fn uniform(low: f64, high: f64) -> Self {
        Self::checked(spans([low, high]).and_then(|ends| {
            if low <= high && high.is_finite() {
                Ok(Law::Uniform(ends[0], ends[1]))
            } else {
                Err(format!("has the range {low} to {high}"))
            }
        }))
    }

    /// Normal times, drawn again while negative. A negative draw from `rand_distr`'s `Normal` is an
    /// error instead.
    pub fn normal(mean: f64, deviation: f64) -> Self {
        Self::checked(
            match rand_distr::Normal::new(Portable(mean), Portable(deviation)) {
                Ok(normal) if mean >= 0.0 && mean.is_finite() && deviation >= 0.0 => {
                    Ok(Law::PositiveNormal(normal))
                }
                _ => Err(format!(
                    "has a mean of {mean} and a deviation of {deviation}"
                )),
            },
        )
    }

    /// These times in order, starting again after the last.
    pub fn list(seconds: impl IntoIterator<Item = f64>) -> Self {
        Self::checked(spans(seconds).map(Law::List))
    }

    /// One of these times at random, each equally likely: an empirical distribution.
    pub fn choice(seconds: impl IntoIterator<Item = f64>) -> Self {
        Self::checked(spans(seconds).map(Law::Choice))
    }

    /// Any other distribution. It is code rather than data, so a network that uses it cannot be
    /// saved, and its draws are only as portable as that code.
    pub fn custom(distribution: impl Distribution<f64> + Send + Sync + 'static) -> Self {
        Self(Law::Custom(Custom(Arc::new(move |rng| {
            distribution.sample(rng)
        }))))
    }

    /// The gaps that lead to these instants, exact to the tick.
    pub(super) fn gaps_to(instants: &[f64]) -> Self {
        Self::checked(spans(instants.iter().copied()).and_then(|ends| {
            if let Some(pair) = instants.windows(2).find(|pair| pair[1] < pair[0]) {
                return Err(format!("goes back from {} to {}", pair[0], pair[1]));
            }
            let starts = std::iter::once(&Span::ZERO).chain(&ends);
            let gaps = ends.iter().zip(starts).map(|(&end, &start)| end - start);
            Ok(Law::List(gaps.collect()))
        }))
    }

    fn checked(law: Result<Law, String>) -> Self {
        Self(law.unwrap_or_else(Law::Flawed))
    }

    /// Says what is wrong, in a sentence whose subject is `what`.
    pub(in crate::queueing) fn check(&self, what: &str) -> Result<(), String> {
        match &self.0 {
            Law::Flawed(flaw) => Err(format!("{what} {flaw}")),
            Law::List(spans) | Law::Choice(spans) if spans.is_empty() => {
                Err(format!("{what} is an empty list"))
            }
            Law::Uniform(low, high) if low > high => Err(format!("{what} has an empty range")),
            Law::PositiveNormal(normal) if normal.mean().0 < 0.0 => {
                Err(format!("{what} has a negative mean"))
            }
            Law::Exponential { mean_ticks } if mean_ticks.is_nan() || *mean_ticks <= 0.0 => {
                Err(format!("{what} has no positive mean"))
            }
            Law::Library(library) if !library.is_sound() => {
                Err(format!("{what} has parameters that contradict each other"))
            }
            _ => Ok(()),
        }
    }

    pub(in crate::queueing) fn is_always(&self, value: Span) -> bool {
        match &self.0 {
            Law::Fixed(span) => *span == value,
            Law::Uniform(low, high) => [*low, *high] == [value; 2],
            Law::List(spans) | Law::Choice(spans) => spans.iter().all(|&span| span == value),
            _ => false,
        }
    }

    /// The next time, or the draw itself if it is negative or NaN. `cursor` is the place in a list.
    #[inline(always)]
    pub(in crate::queueing) fn draw(&self, rng: &mut Pcg32, cursor: &mut u32) -> Result<Span, f64> {
        match self.0 {
            Law::Exponential { mean_ticks } => Ok(Span::from_ticks(
                (exponential(rng) * mean_ticks + 0.5) as u64,
            )),
            Law::Fixed(span) => Ok(span),
            _ => self.draw_other(rng, cursor),
        }
    }

    fn draw_other(&self, rng: &mut Pcg32, cursor: &mut u32) -> Result<Span, f64> {
        let seconds = match &self.0 {
            Law::Uniform(low, high) => {
                return Ok(Span::from_ticks(
                    rng.random_range(low.ticks()..=high.ticks()),
                ));
            }
            Law::List(spans) => {
                let index = *cursor as usize % spans.len();
                *cursor = index as u32 + 1;
                return Ok(spans[index]);
            }
            Law::Choice(spans) => {
                return Ok(spans[rng.random_range(0..spans.len() as u64) as usize]);
            }
            Law::PositiveNormal(normal) => normal
                .sample_iter(rng)
                .map(|seconds| seconds.0)
                .find(|seconds| seconds.is_nan() || *seconds >= 0.0)
                .unwrap_or(f64::NAN),
            Law::Library(library) => library.sample(rng),
            Law::Custom(custom) => (custom.0)(rng),
            Law::Fixed(_) | Law::Exponential { .. } | Law::Flawed(_) => f64::NAN,
        };
        span(seconds).map_err(|_| seconds)
    }
}

/// `Exp1` gets values beyond 7.69 from the platform's logarithm. The distribution has no memory, so
/// a large value can be replaced by the cut plus a fresh draw, and the logarithm never shows.
#[inline]
fn exponential(rng: &mut Pcg32) -> f64 {
    const CUT: f64 = 7.0;
    let mut base = 0.0;
    loop {
        let draw: f64 = Exp1.sample(rng);
        if draw < CUT {
            return base + draw;
        }
        base += CUT;
    }
}

/// A length that a user gave in seconds. The error continues a sentence about it.
pub(in crate::queueing) fn span(seconds: f64) -> Result<Span, String> {
    if seconds >= 0.0 {
        Ok(Span::from_secs_f64(seconds))
    } else if seconds.is_nan() {
        Err("is NaN".to_owned())
    } else {
        Err(format!("is negative ({seconds})"))
    }
}

fn spans(seconds: impl IntoIterator<Item = f64>) -> Result<Vec<Span>, String> {
    seconds.into_iter().map(span).collect()
}

impl From<f64> for Times {
    fn from(seconds: f64) -> Self {
        Self::checked(span(seconds).map(Law::Fixed))
    }
}

impl From<Span> for Times {
    fn from(span: Span) -> Self {
        Self(Law::Fixed(span))
    }
}

macro_rules! library {
    ($($name:ident<$float:ty>),*) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        enum Library {
            $($name(rand_distr::$name<$float>),)*
        }

        impl Library {
            fn sample(&self, rng: &mut Pcg32) -> f64 {
                match self {
                    $(Self::$name(distribution) => distribution.sample(rng).into(),)*
                }
            }
        }

        $(impl From<rand_distr::$name<f64>> for Times {
            fn from(distribution: rand_distr::$name<f64>) -> Self {
                Library::$name(convert(&distribution)).into_times()
            }
        })*
    };
}

// `Uniform` is plain arithmetic.
library!(
    Beta<Portable>,
    Cauchy<Portable>,
    ChiSquared<Portable>,
    Exp<Portable>,
    FisherF<Portable>,
    Frechet<Portable>,
    Gamma<Portable>,
    Gumbel<Portable>,
    InverseGaussian<Portable>,
    LogNormal<Portable>,
    Normal<Portable>,
    NormalInverseGaussian<Portable>,
    Pareto<Portable>,
    Pert<Portable>,
    SkewNormal<Portable>,
    StudentT<Portable>,
    Triangular<Portable>,
    Uniform<f64>,
    Weibull<Portable>
);

impl Library {
    /// Whether a draw will end. A loaded beta distribution may reject every candidate unless its
    /// constants are those of its parameters, which only its serialised form shows.
    fn is_sound(&self) -> bool {
        let stored = match self {
            Self::Beta(beta) => serde_json::to_value(beta),
            Self::Pert(pert) => serde_json::to_value(pert).map(|pert| pert["beta"].clone()),
            _ => return true,
        };
        stored.is_ok_and(|stored| {
            let [a, b] = ["a", "b"].map(|name| stored[name].as_f64().unwrap_or(f64::INFINITY));
            let rebuilt = [(a, b), (b, a)].map(|(a, b)| rand_distr::Beta::new(a, b));
            let mut rebuilt = rebuilt.into_iter().flatten();
            rebuilt.any(|beta| serde_json::to_value(beta).is_ok_and(|beta| beta == stored))
        })
    }

    fn into_times(self) -> Times {
        // `Exp::new(0.0)` holds an infinity, which JSON could not save.
        if matches!(self, Self::Exp(_)) && self.sample(&mut Pcg32::seed_from_u64(0)).is_infinite() {
            return Times::never();
        }
        Times(Law::Library(Box::new(self)))
    }
}

#[derive(Clone)]
struct Custom(Arc<dyn Fn(&mut Pcg32) -> f64 + Send + Sync>);

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Serialize for Custom {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom(
            "a network that uses `Times::custom` cannot be saved",
        ))
    }
}
