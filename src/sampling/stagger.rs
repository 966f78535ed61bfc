use crate::Span;

/// 2⁶⁴ divided by the golden ratio.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// A first delay for the `index`th of many objects that share a period, so that they do not all
/// fall due together.
///
/// Any run of consecutive indices is spread evenly over the period, so you need not know how many
/// objects there will be. The delay is above zero and at most one period.
///
/// ```
/// use hecs_desk::{prelude::*, sampling::stagger};
///
/// #[derive(Clone, Event)]
/// enum Game { Think }
///
/// let mut sim = Sim::<Game>::new();
/// let period = Span::from_secs(1);
/// for index in 0..10_000 {
///     sim.spawn(()).set_every(stagger(period, index), period, Game::Think)?;
/// }
///
/// while sim.step_until(Time::from_millis(10))?.is_some() {}
/// assert!((98..=102).contains(&sim.scheduler().world_events()));
/// # Ok::<(), hecs_desk::Error>(())
/// ```
pub fn stagger(period: impl Into<Span>, index: u64) -> Span {
    let period = period.into();
    let early = (u128::from(period.ticks()) * u128::from(index.wrapping_mul(GOLDEN))) >> 64;
    period - Span::from_ticks(early as u64)
}
