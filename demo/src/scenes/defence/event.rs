//! The events of the game, and the orders that a player can give.

use hecs_desk::Event;
use hecs_desk::contact::{Contact, ContactEvent};
use serde::{Deserialize, Serialize};

use super::map::Cell;
use super::rules::{Design, Weapon};
use crate::scene::Shell;

/// The events of the game.
#[derive(Clone, Debug, Event, Serialize, Deserialize)]
pub enum DefenceEvent {
    /// A valley's next wave sets out.
    Wave,
    /// A column lets its next creep out of the cave.
    March,
    /// A creep reaches a corner of the road, or the keep.
    Turn,
    /// A creep is struck by a shot of this design.
    Struck(Design),
    /// A creep takes a dose of poison, which does this much damage.
    Dose(u32),
    /// A creep's clock goes back to its usual rate.
    Thaw,
    /// A troll heals a little.
    Heal,
    /// A tower shoots, or falls asleep if nothing is in range.
    Aim,
    /// A shot comes down without having touched anything.
    Land,
    /// A puff is over.
    Vanish,
    /// A valley's built-in player looks for something to buy.
    Think,
    /// A player's order to a valley.
    #[event(nested)]
    Order(Order),
    /// The contact layer's own events.
    #[event(nested)]
    Contact(ContactEvent),
    /// The shell's own events.
    #[event(nested)]
    Shell(Shell),
    /// News of a creep that comes in range, or of a shot that touches one.
    Touched(Contact),
}

/// A message to a valley. One that cannot be carried out changes nothing, and the map shows why.
#[derive(Clone, Copy, Debug, Event, Serialize, Deserialize)]
pub enum Order {
    /// Builds a tower on a tile of grass.
    Build(Weapon, Cell),
    /// Raises a tower by one level.
    Upgrade(Cell),
    /// Takes a tower down, for most of its price.
    Sell(Cell),
    /// Brings on the next wave now, for a bonus.
    Call,
    /// Hands the valley to the built-in player, or takes it back.
    Autoplay(bool),
}
