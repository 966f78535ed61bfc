//! Scripts: a job of several steps as an `async fn` that is saved, rolled back and replayed.
//!
//! ```
//! use hecs_desk::{prelude::*, script::*};
//!
//! #[derive(Clone, Event)]
//! enum Game { #[event(nested)] Script(ScriptEvent) }
//!
//! #[script]
//! async fn inserter(sim: &mut Sim<Game>, from: Entity, to: Entity) -> Result<(), Missed> {
//!     loop {
//!         take(from, 1).await?;
//!         sleep(Span::from_secs(1)).await?;
//!         put(to, 1).await?;
//!     }
//! }
//!
//! let mut sim = Sim::<Game>::new();
//! sim.add(script::layer().with::<inserter>());
//! let [pile, chest] = [Store::full(3), Store::new(9)].map(|it| sim.spawn((it,)).entity());
//! let arm = sim.spawn(()).entity();
//! sim.start(arm, inserter(pile, chest))?;
//! assert!(sim.step()?.is_none()); // the loop sees only the scripts that fail
//! assert_eq!(sim.world().get::<&Store>(chest)?.total(), 3);
//! # Ok::<(), Error>(())
//! ```
//!
//! [`Sim::start`](crate::Sim::start), [`Sim::interrupt`](crate::Sim::interrupt) and
//! [`Sim::stop_script`](crate::Sim::stop_script) say which script an entity runs. The manual's page on
//! scripts has the rules.
//!
//! # Limits
//!
//! - A script cannot step, save, load or roll back its own game.
//! - One [`first`] has up to 256 waits, of which one may be a script. An entity has up to 10,000 scripts under way.
//! - A wrong wait, such as a `take` of more than the store can hold, also ends the scripts that called it.
//! - `sim.checksum()` does not see the order within a list that is a local.
//!
//! # Stored form
//!
//! The component `hecs-desk.scripts` has, for each script, its `name`, its `place`, its `locals`, and as `places`
//! the 32-bit FNV-1a hash of each place in order. A shadowed local has a `'` after its name.

// Invariants:
// - An entity has a stack of frames. A *run* is a script that was started, or that interrupts, with those
//   that it has called. Only the last run goes on, and the timers of the others are suspended.
// - Whatever a frame has pending has a kind with the frame's id in it, so it can be cancelled by kind.
// - The body of a frame that runs is out of the world, so that it can be lent the `Sim`.
// - Clean-ups may make any call, so they run only when the stack is in order again.

#[doc(hidden)]
#[path = "support.rs"]
pub mod __support;
mod arm;
mod calls;
mod combine;
mod event;
mod frames;
mod items;
mod layer;
mod quick;
mod run;
mod stored;
mod turns;
mod view;
mod waits;

pub use self::__support::{Listed, Saved};
pub use self::combine::{First, FirstOf, Limited, first};
pub use self::event::{Failure, ScriptEvent, ScriptEventKind};
pub(crate) use self::frames::Running;
pub use self::items::Items;
pub use self::layer::{Scripts, layer};
pub use self::stored::OldScript;
pub(crate) use self::stored::{list_component, upgrade};
pub use self::view::{Status, locals, stack};
pub use self::waits::{
    Script, Sent, Step, Wait, claim, end_of, event, falls_to, put, request, rises_to, sleep, take,
    transfer, until, woken,
};
