//! What a view may read, and what it may ask for.

use std::cell::RefCell;

use hecs_desk::hecs::{Component, Entity, Ref, World};
use hecs_desk::{Sim, Span, Time};
use hecs_desk_inspector::Inspector;

use super::model::{Message, Model};
use super::order::{Order, Request};
use crate::egui::{Color32, Ui};
use crate::paint::Point;

/// The scene as it stands in one frame. What a view asks for through it is done after the frame.
#[expect(
    missing_debug_implementations,
    reason = "it would print the whole world"
)]
pub struct Frame<'a, M: Model> {
    /// The scene's model.
    pub model: &'a M,
    /// The scene's `Sim`.
    pub sim: &'a Sim<M::Event>,
    /// Its world.
    pub world: &'a World,
    /// The simulated time to show. It goes back after a load or a scrub.
    pub now: Time,
    /// Where the pointer is, if it is over the world.
    pub pointer: Option<Point>,
    pub(crate) tints: Option<&'a Inspector<M::Event>>,
    pub(crate) orders: &'a RefCell<Vec<Order>>,
}

impl<'a, M: Model> Frame<'a, M> {
    /// An entity's `T`, if it has one.
    pub fn get<T: Component>(&self, entity: Entity) -> Option<Ref<'a, T>> {
        self.world.get::<&T>(entity).ok()
    }

    /// From 0 to 1 while something that began at `since` fades, which takes `life`. Otherwise `None`.
    pub fn age(&self, since: impl Into<Option<Time>>, life: Span) -> Option<f64> {
        Some((self.now - since.into()?).ratio(life)).filter(|&age| age < 1.0)
    }

    /// The same from 1 down to 0, where it stays.
    pub fn glow(&self, since: Option<Time>, life: Span) -> f32 {
        self.age(since, life).map_or(0.0, |age| 1.0 - age as f32)
    }

    /// The speed of the simulation against the wall clock; 0 while paused or seeking.
    pub fn speed(&self) -> f64 {
        let is_held = self.sim.is_paused() || self.sim.seek_progress().is_some();
        if is_held { 0.0 } else { self.sim.speed() }
    }

    /// The colour to draw an entity in: with the visualizer open, that of its sampling rate, flashing
    /// when it is visited; otherwise `own`.
    pub fn tint(&self, entity: Entity, own: Color32) -> Color32 {
        let tint = self.tints.and_then(|it| it.tint(self.sim, entity));
        tint.unwrap_or(own)
    }

    /// Sends an event to an entity, now.
    pub fn send(&self, entity: Entity, event: impl Into<M::Event>) {
        self.ask(Order::Send(Self::request(entity, event.into())));
    }

    /// Shows a button that sends an event to an entity.
    pub fn button(&self, ui: &mut Ui, text: &str, entity: Entity, event: M::Event) {
        if ui.button(text).clicked() {
            self.send(entity, event);
        }
    }

    /// Sets the speed. Zero pauses.
    pub fn set_speed(&self, speed: f64) {
        self.ask(Order::SetSpeed(speed));
    }

    /// Starts the scene again from time zero.
    pub fn restart(&self) {
        self.ask(Order::Restart(None));
    }

    /// Starts again, and sends the new world a message at once. The set-up hands out the same handles
    /// each time, so one that it made still holds.
    pub fn restart_with(&self, entity: Entity, event: impl Into<M::Event>) {
        self.ask(Order::Restart(Some(Self::request(entity, event.into()))));
    }

    fn ask(&self, order: Order) {
        self.orders.borrow_mut().push(order);
    }

    fn request(entity: Entity, event: M::Event) -> Request {
        let message: Message<M::Event> = (entity, event);
        Request::Message(Box::new(message))
    }
}
