use super::criterion::Criterion;
use super::criterion::{check_ordered, check_positive};
use super::{Activity, stagger};
use crate::Error;
use crate::{Event, Span, Timers};

/// Keeps a runaway speed from stalling the game.
const DEFAULT_MAXIMUM: f64 = 10_000.0;

/// A component: how often an object wants to be sampled. Sampling rates are in samples a second.
///
/// To change it at run time, assign another, and call [`schedule`](Self::schedule) if the change
/// should not wait for the next sample.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Settings", into = "Settings"))]
pub struct Sampling(Settings);

/// A `Sampling` that has not been checked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Settings {
    criterion: Criterion,
    minimum: f64,
    maximum: f64,
    shed_limit: u32,
    shed: u32,
}

impl Sampling {
    /// One sampling rate, whenever the object is not at rest.
    ///
    /// # Errors
    ///
    /// If `rate` is not positive and finite.
    pub fn fixed(rate: f64) -> Result<Self, Error> {
        Self::new(Criterion::Fixed(rate))
    }

    /// A band of sampling rates. Each end is a speed and the sampling rate at it. The rate is
    /// linear between them and level outside.
    ///
    /// ```
    /// use hecs_desk::{Span, sampling::{Activity, Sampling}};
    ///
    /// let sampling = Sampling::by_speed((1.0, 10.0), (11.0, 110.0))?;
    /// assert_eq!(sampling.interval(Activity::moving(5.0)), Some(Span::hz(50)));
    /// assert_eq!(sampling.interval(Activity::moving(0.0)), None);
    /// # Ok::<(), hecs_desk::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a number is not finite, a rate is not positive, or the speeds are negative or out of order.
    pub fn by_speed(slow: (f64, f64), fast: (f64, f64)) -> Result<Self, Error> {
        Self::new(Criterion::BySpeed(slow, fast))
    }

    /// As seldom as keeps the object within `bound` of its last stored position, give or take the
    /// distance it covers in half a tick.
    ///
    /// # Errors
    ///
    /// If `bound` is not positive and finite.
    pub fn position_error(bound: f64) -> Result<Self, Error> {
        Self::new(Criterion::PositionError(bound))
    }

    /// Level of detail. Each end is a [distance from the camera](Activity::at_distance) and the
    /// sampling rate at it. The rate is linear between them and level outside.
    ///
    /// The camera then steers the world. For a run to replay, move it by world events.
    ///
    /// ```
    /// use hecs_desk::{Span, sampling::{Activity, Sampling}};
    ///
    /// let sampling = Sampling::by_distance((10.0, 60.0), (200.0, 2.0))?;
    /// assert_eq!(sampling.interval(Activity::AWAKE.at_distance(900.0)), Some(Span::hz(2)));
    /// # Ok::<(), hecs_desk::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`by_speed`](Self::by_speed).
    pub fn by_distance(near: (f64, f64), far: (f64, f64)) -> Result<Self, Error> {
        Self::new(Criterion::ByDistance(near, far))
    }

    /// Keeps the sampling rate between these, whatever the criterion or the load asks for. They
    /// start at 0 and 10,000. An object at rest still has no event.
    ///
    /// # Errors
    ///
    /// If either is negative or not finite, the maximum is 0, or they are out of order.
    pub fn with_limits(self, minimum: f64, maximum: f64) -> Result<Self, Error> {
        Self::try_from(Settings {
            minimum,
            maximum,
            ..self.0
        })
    }

    /// Opts in to being sampled up to `factor` times less often under
    /// [`Load`](crate::realtime::Load).
    #[must_use]
    pub fn sheddable(mut self, factor: u32) -> Self {
        self.0.shed_limit = factor;
        self
    }

    /// The span until the next sample, which is at least one tick. `None` if none is needed.
    #[inline]
    pub fn interval(&self, activity: Activity) -> Option<Span> {
        if !activity.awake {
            return None;
        }
        let settings = &self.0;
        let shed = f64::from(settings.shed.min(settings.shed_limit).max(1));
        // `min` comes first because it turns NaN into the maximum.
        let rate = settings.criterion.rate(activity).min(settings.maximum);
        let interval = Span::from_secs_f64(1.0 / (rate / shed).max(settings.minimum).abs());
        (interval != Span::FOREVER).then(|| interval.max(Span::from_ticks(1)))
    }

    /// Sets `event` for the next sample, or cancels it if none is needed. Returns the interval.
    pub fn schedule<E: Event>(
        &self,
        timers: &mut Timers<'_, E>,
        activity: Activity,
        event: impl Into<E>,
    ) -> Option<Span> {
        set_or_cancel(timers, self.interval(activity), event.into())
    }

    /// [`schedule`](Self::schedule) for a first sample: it comes early by an amount that differs
    /// from entity to entity, so that objects that start together are not sampled together. See
    /// [`stagger`].
    ///
    /// The amount comes from the entity's id. For two runs to agree, they must spawn the same
    /// entities in the same order, the one for frames included.
    pub fn start<E: Event>(
        &self,
        timers: &mut Timers<'_, E>,
        activity: Activity,
        event: impl Into<E>,
    ) -> Option<Span> {
        let index = u64::from(timers.entity().id());
        let first = self.interval(activity).map(|span| stagger(span, index));
        set_or_cancel(timers, first, event.into())
    }

    /// The [`interval`](Self::interval) as a [cohort](crate::cohort) wants it: [`Span::FOREVER`] for
    /// an object that needs no sample.
    #[inline]
    pub fn within(&self, activity: Activity) -> Span {
        self.interval(activity).unwrap_or(Span::FOREVER)
    }

    pub(crate) fn shed(&mut self, factor: u32) {
        self.0.shed = factor;
    }

    fn new(criterion: Criterion) -> Result<Self, Error> {
        Self::try_from(Settings {
            criterion,
            minimum: 0.0,
            maximum: DEFAULT_MAXIMUM,
            shed_limit: 1,
            shed: 1,
        })
    }
}

fn set_or_cancel<E: Event>(
    timers: &mut Timers<'_, E>,
    delay: Option<Span>,
    event: E,
) -> Option<Span> {
    if let Some(delay) = delay {
        timers.set_after(delay, event);
    } else {
        timers.cancel(event.kind());
    }
    delay
}

impl TryFrom<Settings> for Sampling {
    type Error = Error;

    fn try_from(settings: Settings) -> Result<Self, Error> {
        settings.criterion.check()?;
        check_positive("sampling rate", settings.maximum)?;
        check_ordered("sampling rate", settings.minimum, settings.maximum)?;
        Ok(Self(settings))
    }
}

impl From<Sampling> for Settings {
    fn from(sampling: Sampling) -> Self {
        sampling.0
    }
}
