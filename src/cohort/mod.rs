//! Many objects, each at its own sampling rate, for the price of one event.
//!
//! An exact event costs far more than a step of a query. Sampling needs no exact instant, only "no
//! later than", so a cohort rounds each member's wait down to whole beats, and visits those that are
//! due together.
//!
//! ```
//! # #[cfg(not(feature = "derive"))] fn main() {}
//! # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
//! use hecs_desk::prelude::*;
//!
//! #[derive(Clone, Event)]
//! enum Game { Drift }
//!
//! struct Position(f64);
//! struct Speed(f64);
//!
//! let mut sim = Sim::<Game>::new();
//! let clouds = sim.spawn_cohort(Span::hz(60), Game::Drift)?;
//! for speed in [0.1, 6.0] {
//!     let cloud = sim.world_mut().spawn((Position(0.0), Speed(speed)));
//!     sim.cohort(clouds)?.join(cloud, Span::ZERO)?;
//! }
//!
//! let mut visits = 0;
//! while let Some(fired) = sim.step_until(Time::from_secs(1))? {
//!     let mut cohort = sim.cohort(fired.entity)?;
//!     visits += cohort.visit::<(&mut Position, &Speed)>(|visit, (position, speed)| {
//!         position.0 += speed.0 * visit.elapsed().as_secs_f64();
//!         Span::from_secs_f64(0.1 / speed.0) // it moves at most 0.1 between two visits
//!     })?;
//! }
//! assert_eq!(visits, 1 + 60);
//! # Ok(()) }
//! ```
//!
//! # Rules
//!
//! 1. Beats are whole multiples of the cohort's `beat` from its spawning. The span given to
//!    [`join`](Cohort::join), or returned by a visit, means the last beat that is no later than that,
//!    but never one before the first beat after now. [`Span::FOREVER`](crate::Span::FOREVER) puts the
//!    member to sleep.
//! 2. Joining again only brings the next visit forward. That is how a sleeper is woken.
//! 3. The cohort's event fires at each beat at which a member is due, and at no other. After a plain
//!    `World::despawn` of a member with no `Scheduled` it may find nobody. Members that its handler does not visit are due at the next
//!    beat.
//! 4. The order within a beat depends only on the calls that were made, and survives a save.
//! 5. A despawned member is never visited. One that lacks the query's components is put to sleep. A
//!    member needs no `Scheduled`, and may be in several cohorts.
//! 6. A beat costs in proportion to the members that are due.
//! 7. Spans are on the member's clock, and beats on the cohort's. [`Sim::set_rate`](crate::Sim::set_rate)
//!    re-times a member's next visit, and 0 holds it. No member is visited twice in a beat.

mod beat;
mod beats;
mod handle;
mod layer;
mod next_visit;
#[cfg(feature = "parallel")]
mod parallel;
mod roster;
#[cfg(feature = "serde")]
mod stored;
mod visit;
mod wheel;

pub use handle::Cohort;
pub(crate) use layer::{adopt, adopt_entity, rearm};
pub use next_visit::{NextVisit, next_visits};
#[cfg(feature = "parallel")]
pub use parallel::Look;
#[cfg(feature = "save")]
pub(crate) use roster::Roster;
pub use visit::Visit;
