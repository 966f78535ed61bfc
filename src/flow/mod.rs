//! Flows: rates that join [levels](crate::sleep::Level), such as power, water and production.
//!
//! A [`Flow`] runs at a *share*, from 0 to 1, of its full rates. Shares change only when a level becomes empty
//! or full, or the game changes something, so the time between costs nothing.
//!
//! ```
//! # #[cfg(not(feature = "derive"))] fn main() {}
//! # #[cfg(feature = "derive")] fn main() -> Result<(), hecs_desk::Error> {
//! use hecs_desk::prelude::*;
//!
//! #[derive(Clone, Event)]
//! enum Game { #[event(nested)] Flow(FlowEvent) }
//!
//! let mut sim = Sim::<Game>::new();
//! sim.add(flow::layer());
//! let [grid, panel, lamp] = [(); 3].map(|()| sim.spawn(()).entity());
//! sim.add_level(grid, Level::new("charge", 100.0).with_limits(0.0, 100.0))?;
//! sim.add_flow(panel, Flow::new().gives(grid, "charge", 15.0))?;
//! sim.add_flow(lamp, Flow::new().takes(grid, "charge", 25.0))?;
//!
//! sim.step_until(Time::from_secs(60))?;
//! assert_eq!(sim.flow(lamp)?.share(), 0.6);
//! # Ok(()) }
//! ```
//!
//! Changes are solved together when the handler ends, or when you read a share. That takes time in proportion to
//! the flows of the levels that the change reaches. It reaches further only through levels that are empty or full.
//! Flows still fill and drain a level whose own clock is at rate 0.
//!
//! # Limits
//!
//! | What | Limit | Beyond it |
//! | --- | --- | --- |
//! | A rate | 0 to 10¹⁰⁰ | `Error::BadArgument` |
//! | The levels of one flow, and the flows of one level | 256 and 250,000 | `Error::BadArgument` |
//! | A level that swings | 8 arrivals at a limit, each within 0.1 s of the last | It counts as being at that limit, which ends the swing. |
//! | The search for shares | 100 attempts | Flows are cut until no level is overdrawn, and it tries again 0.1 s later. |
//!
//! Goods are conserved to rounding, and to what flows in one tick of the world at each change.

// Invariants:
// - A change only marks flows and levels as stale. They are solved together before time moves on, before a
//   snapshot, and before the game reads a share.
// - A level lists each flow that has a port to it, unless that port is marked as gone.
// - Each level's equation is in its own group's time, so a network inside one group never notices a freeze.

mod calls;
mod component;
mod gather;
mod layer;
mod leap;
mod linear;
mod settle;
mod solve;

pub use self::calls::FlowMut;
pub use self::component::{Flow, Flowing, Hold, Reason};
pub use self::layer::{FlowEvent, layer};
