//! The user's valley, as the view finds it.

use hecs_desk::hecs::Ref;

use crate::scene::Frame;
use crate::scenes::defence::event::Order;
use crate::scenes::defence::map::Cell;
use crate::scenes::defence::model::Defence;
use crate::scenes::defence::rules::Design;
use crate::scenes::defence::towers::Tower;
use crate::scenes::defence::valley::{Outcome, Valley};

pub(super) fn home<'a>(frame: &Frame<'a, Defence>) -> Option<Ref<'a, Valley>> {
    frame.get::<Valley>(frame.model.home)
}

pub(super) fn takes_orders(home: &Valley) -> bool {
    !home.autoplay && home.outcome == Outcome::Playing
}

pub(super) fn new_game(frame: &Frame<'_, Defence>) {
    frame.restart_with(frame.model.home, Order::Autoplay(false));
}

pub(super) fn design_at(frame: &Frame<'_, Defence>, home: &Valley, cell: Cell) -> Option<Design> {
    Some(frame.get::<Tower>(home.tower_at(cell)?)?.design)
}
