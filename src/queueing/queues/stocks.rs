//! Calls on stores and containers.

use hecs::Entity;

use super::Queues;
use crate::queueing::model::span;
use crate::queueing::state::{Side, Transfer};
use crate::queueing::{Error, Key, QueueEvent};
use crate::{Has, Span};

/// What a transfer moves.
#[derive(Clone, Copy)]
enum Goods {
    Amount(f64),
    /// An item, or with `None` the oldest.
    Item(Option<Entity>),
}

impl<E: Has<QueueEvent>> Queues<'_, E> {
    /// Takes an amount from a container on behalf of any entity, as soon as it is there.
    ///
    /// You hear [`Took`](crate::queueing::Notice::Took), or
    /// [`TimedOut`](crate::queueing::Notice::TimedOut) after `timeout` seconds. With `None` it
    /// waits for ever.
    ///
    /// ```
    /// use hecs_desk::queueing::{Model, Notice, Route, Source, Stock, Until};
    ///
    /// let report = Model::new()
    ///     .source(Source::population("cars", 3).to(Route::ask()))
    ///     .stock(Stock::container("tank", 200.0).level(100.0))
    ///     .run_with(Until::empty(), |queues, notice| match notice {
    ///         Notice::Spawned { client, .. } => queues.take(client, "tank", 40.0, 60.0),
    ///         Notice::Took { client, .. } | Notice::TimedOut { client, .. } => queues.leave(client),
    ///         _ => Ok(()),
    ///     })?;
    /// assert_eq!((report.stocks[0].level_now, report.stocks[0].timeouts), (20.0, 1));
    /// # Ok::<(), hecs_desk::queueing::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the container or the entity is unknown, the amount could never fit, the timeout is
    /// negative or NaN, or as many wait at stocks as the network may have clients.
    pub fn take<'k>(
        &mut self,
        entity: Entity,
        container: impl Into<Key<'k>>,
        amount: f64,
        timeout: impl Into<Option<f64>>,
    ) -> Result<(), Error> {
        let goods = Goods::Amount(amount);
        self.offer(entity, container.into(), Side::Take, goods, timeout.into())
    }

    /// Puts an amount into a container, as soon as there is room for all of it. You hear
    /// [`Put`](crate::queueing::Notice::Put) or `TimedOut`.
    ///
    /// # Errors
    /// As [`take`](Self::take).
    pub fn put<'k>(
        &mut self,
        entity: Entity,
        container: impl Into<Key<'k>>,
        amount: f64,
        timeout: impl Into<Option<f64>>,
    ) -> Result<(), Error> {
        let goods = Goods::Amount(amount);
        self.offer(entity, container.into(), Side::Put, goods, timeout.into())
    }

    /// Takes `item` from a store, or with `None` the oldest, as soon as it is there. The others keep
    /// their order, and nobody who wants another item waits behind this. You hear `Took`, with the
    /// item, or `TimedOut`.
    ///
    /// To choose by your own components, look through [`Network::items`](crate::queueing::Network::items).
    ///
    /// # Errors
    /// As [`take`](Self::take).
    pub fn pick_item<'k>(
        &mut self,
        entity: Entity,
        store: impl Into<Key<'k>>,
        item: impl Into<Option<Entity>>,
        timeout: impl Into<Option<f64>>,
    ) -> Result<(), Error> {
        let goods = Goods::Item(item.into());
        self.offer(entity, store.into(), Side::Take, goods, timeout.into())
    }

    /// Puts `item` into a store, as soon as there is room. The store keeps only its handle. You
    /// hear `Put`, or `TimedOut` with the item.
    ///
    /// # Errors
    /// As [`take`](Self::take).
    pub fn put_item<'k>(
        &mut self,
        entity: Entity,
        store: impl Into<Key<'k>>,
        item: Entity,
        timeout: impl Into<Option<f64>>,
    ) -> Result<(), Error> {
        let goods = Goods::Item(Some(item));
        self.offer(entity, store.into(), Side::Put, goods, timeout.into())
    }

    fn offer(
        &mut self,
        client: Entity,
        stock: Key<'_>,
        side: Side,
        goods: Goods,
        timeout: Option<f64>,
    ) -> Result<(), Error> {
        let state = self.state();
        let index = state.find_stock(stock)?;
        let stock = &state.stocks[index as usize];
        let refuse = |cause: String| Error::invalid(&stock.name, cause);
        let (amount, item) = match (goods, stock.items.is_some()) {
            (Goods::Amount(amount), false) => (amount, None),
            (Goods::Item(item), true) => (1.0, item),
            (Goods::Amount(_), true) => {
                return Err(refuse("a store holds items, not amounts".to_owned()));
            }
            (Goods::Item(_), false) => {
                return Err(refuse("a container holds amounts, not items".to_owned()));
            }
        };
        if !(amount.is_finite() && amount >= 0.0) {
            return Err(refuse(format!("an amount is {amount}")));
        }
        if amount > stock.capacity {
            return Err(refuse(format!(
                "an amount of {amount} can never fit into {}",
                stock.capacity
            )));
        }
        let timeout = timeout.map_or(Ok(Span::FOREVER), span);
        let timeout = timeout.map_err(|flaw| refuse(format!("a timeout {flaw}")))?;
        self.watch(client)?;
        let (state, stock) = (self.state(), &self.state().stocks[index as usize]);
        let (since, limit) = (self.now(), state.client_limit);
        if state.transfers.len() >= limit as usize {
            return Err(Error::Overloaded {
                time: since,
                limit,
                station: stock.name.clone(),
            });
        }
        let slot = stock.ranked.then(|| self.slot_of(client)).flatten();
        let priority = slot.map_or(0, |slot| {
            state.classes[usize::from(state.jobs[slot].class)].1
        });
        let transfer = Transfer {
            client,
            amount,
            item: item.filter(|_| side == Side::Put),
            wanted: item.filter(|_| side == Side::Take),
            priority,
            since,
            timer: None,
        };
        self.change(|engine| engine.offer(index, side, transfer, timeout))
    }
}
