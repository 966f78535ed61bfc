//! The calls of a `Sim` on stores.

use std::cmp::Reverse;

use hecs::Entity;
use smallvec::SmallVec;

use super::books::{book, carry_out, reduce_claim};
use super::component::check_fit;
use super::deals::{Asked, Deals, Events, OUTCOMES, Outcome, Scope, State, TIMED_OUT, needs};
use super::ending::{end, mend};
use super::layer::{ADD, check_present, open};
use super::line::{LineId, Side};
use super::serve::{admit, look_again};
use super::{Amount, Missed, Request, Store, Stores};
use crate::{Error, Event, Sim, Span};

impl<E: Event> Sim<E> {
    /// Takes goods from a [store](crate::store), now or when it has them. They are out of it when
    /// `event(Ok(()))` fires on `taker`.
    ///
    /// # Errors
    ///
    /// As for [`request`](Self::request).
    pub fn take<M: Into<E>>(
        &mut self,
        taker: Entity,
        store: Entity,
        amount: impl Into<Amount>,
        event: impl Fn(Result<(), Missed>) -> M,
    ) -> Result<(), Error> {
        self.request(taker, Request::new().take(store, amount), event)
    }

    /// Takes from several stores together, when all of them can give.
    ///
    /// # Errors
    ///
    /// As for [`request`](Self::request).
    pub fn take_all<M: Into<E>>(
        &mut self,
        taker: Entity,
        amounts: impl IntoIterator<Item = (Entity, impl Into<Amount>)>,
        event: impl Fn(Result<(), Missed>) -> M,
    ) -> Result<(), Error> {
        let add = |request: Request, (store, amount)| request.take(store, amount);
        self.request(taker, amounts.into_iter().fold(Request::new(), add), event)
    }

    /// Puts goods into a store, now or when it has room.
    ///
    /// # Errors
    ///
    /// As for [`request`](Self::request).
    pub fn put<M: Into<E>>(
        &mut self,
        putter: Entity,
        store: Entity,
        amount: impl Into<Amount>,
        event: impl Fn(Result<(), Missed>) -> M,
    ) -> Result<(), Error> {
        self.request(putter, Request::new().put(store, amount), event)
    }

    /// Reserves goods, or borrows a thing, until `holder` [takes](Self::take) or [releases](Self::release)
    /// them, or is despawned. If they go meanwhile, the event fires again with [`Missed::ClaimLost`].
    ///
    /// # Errors
    ///
    /// As for [`request`](Self::request).
    pub fn claim<M: Into<E>>(
        &mut self,
        holder: Entity,
        store: Entity,
        amount: impl Into<Amount>,
        event: impl Fn(Result<(), Missed>) -> M,
    ) -> Result<(), Error> {
        self.request(holder, Request::new().claim(store, amount), event)
    }

    /// Has `event` fire on `asker` with the way that the request ended. If that is `Ok`, it is done.
    ///
    /// It replaces the asker's request of that kind. Cancel or suspend it like a timer.
    ///
    /// # Errors
    ///
    /// If an entity has gone or has no [`Store`], or the [layer](super::layer()) was not added.
    /// [`Error::BadArgument`] for a count of 0 or one beyond the capacity, or unless `event` gives world
    /// events of one kind. Nothing has then changed.
    pub fn request<M: Into<E>>(
        &mut self,
        asker: Entity,
        request: Request,
        event: impl Fn(Result<(), Missed>) -> M,
    ) -> Result<(), Error> {
        let [done, timed_out, gone, lost] = OUTCOMES.map(|it: Outcome| event(it).into());
        self.request_with(asker, &request, [done, timed_out, gone, lost.clone(), lost])
    }

    fn request_with(
        &mut self,
        asker: Entity,
        request: &Request,
        events: Events<E>,
    ) -> Result<(), Error> {
        let kind = events[0].kind();
        if events.iter().any(|it| it.kind() != kind || it.is_system()) {
            return Err(Error::bad_argument(format!(
                "a request's events must be world events of one kind, such as {kind:?}, however it ends"
            )));
        }
        self.check_request(asker, request)?;
        self.withdraw(asker, kind);
        self.inform_layers()?;
        self.listen_for(Some(&events[0]));
        self.ask(asker, request, Scope::default(), events)
    }

    /// Ends the asker's request of this kind, if it has one.
    pub(crate) fn withdraw(&mut self, asker: Entity, kind: E::Kind) {
        if let Some(old) = end(self, asker, false, |_, event| event.kind() == kind)
            && let Ok(mut timers) = self.on(asker)
        {
            timers.discard(old.ticket);
        }
    }

    /// Makes a request that was [checked](Self::check_request).
    pub(crate) fn ask(
        &mut self,
        asker: Entity,
        request: &Request,
        scope: Scope,
        events: Events<E>,
    ) -> Result<(), Error> {
        let wants = request.wants(self, asker, scope)?;
        let is_held = self.on(asker)?.scheduled().rate() == 0.0 && needs(&wants).next().is_some();
        let turn = (Reverse(request.priority), self.scheduler.next_order());
        let (state, told, delay, event) = match is_held {
            true => (State::Held, TIMED_OUT, request.timeout, &events[1]),
            false => match admit::<E>(self.world_mut(), turn, &wants) {
                Ok(()) => (State::Served, Ok(()), Span::ZERO, &events[0]),
                Err(_) => (State::Waiting, TIMED_OUT, request.timeout, &events[1]),
            },
        };
        let mut timers = self.on(asker)?.sent_by(Some(wants[0].line.store));
        let (ticket, timeout) = (
            timers.send_marked(None, delay, event.clone()),
            request.timeout,
        );
        let asked = Asked {
            turn,
            scope,
            wants,
            state,
            ticket,
            told,
            timeout,
        };
        book(self, asker, &asked, State::Held);
        for want in &asked.wants {
            open(self, want.line.store)?
                .requests()
                .parties
                .insert(asker);
        }
        match Deals::of(&mut self.world, asker) {
            Some(deals) => deals.requests.push((asked, events)),
            None => {
                let mut deals = Deals::new(self.scheduler.tie(asker));
                deals.requests = vec![(asked, events)];
                self.layer_mut::<Stores<E>>()
                    .into_iter()
                    .for_each(|it| it.has_requests = true);
                self.world.insert_one(asker, deals)?;
            }
        }
        Ok(())
    }

    /// Does the takes and puts within this call, if they would be served at once, and says whether it has.
    ///
    /// # Errors
    ///
    /// As for [`request`](Self::request), or if it has a claim. Give that a timeout of zero.
    pub fn request_now(&mut self, asker: Entity, request: Request) -> Result<bool, Error> {
        if request.has_claims() {
            return Err(Error::bad_argument(
                "a claim needs an event to tell of its loss; use `request` with a timeout of zero",
            ));
        }
        self.check_request(asker, &request)?;
        let wants = request.wants(self, asker, Scope::default())?;
        let turn = (Reverse(request.priority), self.scheduler.next_order());
        let is_admitted = admit::<E>(self.world_mut(), turn, &wants).is_ok();
        if is_admitted {
            carry_out(self, asker, (turn, Scope::default()), &wants, None);
        }
        self.inform_layers().map(|()| is_admitted)
    }

    /// Makes ready for a call on stores that names this entity.
    fn need_stores(&mut self, entity: Entity) -> Result<(), Error> {
        self.need::<Stores<E>>(ADD)?;
        check_present(self, entity)
    }

    /// Refuses one that could never be served, and has those who are parked get in line before it.
    pub(crate) fn check_request(&mut self, asker: Entity, request: &Request) -> Result<(), Error> {
        self.need_stores(asker)?;
        request.check(self)?;
        request.stores().try_for_each(|store| self.unpark(store))
    }

    /// Gives back all or part of a claim on goods.
    ///
    /// # Errors
    ///
    /// If an entity has gone. [`Error::BadArgument`] if the holder has not claimed so many.
    pub fn release(
        &mut self,
        holder: Entity,
        store: Entity,
        amount: impl Into<Amount>,
    ) -> Result<(), Error> {
        self.release_part(holder, store, Side::Goods, &amount.into())
    }

    /// Gives back all or part of a claim on room.
    ///
    /// # Errors
    ///
    /// As for [`release`](Self::release).
    pub fn release_room(
        &mut self,
        holder: Entity,
        store: Entity,
        amount: impl Into<Amount>,
    ) -> Result<(), Error> {
        self.release_part(holder, store, Side::Room, &amount.into())
    }

    fn release_part(
        &mut self,
        holder: Entity,
        store: Entity,
        side: Side,
        amount: &Amount,
    ) -> Result<(), Error> {
        self.need_stores(holder)?;
        let good = self.world.get::<&Store>(store)?.find(amount);
        let line = LineId {
            side,
            store,
            good: good.unwrap_or(usize::MAX),
        };
        let unused = Deals::<E>::of(&mut self.world, holder)
            .map_or(0, |it| it.unused(line, Scope::default()));
        if amount.count > unused {
            return Err(Error::bad_argument(format!(
                "{holder:?} cannot release {}, since it has a claim on {unused} at {store:?}",
                amount.count
            )));
        }
        reduce_claim(self, holder, line, amount.count, |_| true);
        self.inform_layers()
    }

    /// Gives back all of the holder's claims, but for what its pending requests are to use.
    ///
    /// # Errors
    ///
    /// If it has gone, or the layer was not added.
    pub fn release_all(&mut self, holder: Entity) -> Result<(), Error> {
        self.need_stores(holder)?;
        self.release_claims(holder, |_| true);
        self.inform_layers()
    }

    /// The same for the claims whose [owner](Scope) is `wanted`.
    pub(crate) fn release_claims(&mut self, holder: Entity, wanted: impl Fn(u16) -> bool) {
        let claims = Deals::<E>::of(&mut self.world, holder)
            .into_iter()
            .flat_map(|it| &it.claims);
        let lines = claims.filter(|it| wanted(it.0.owner)).map(|it| it.0.line);
        for line in lines.collect::<SmallVec<[_; 4]>>() {
            let deals = Deals::<E>::of(&mut self.world, holder);
            let unused = deals.map_or(0, |it| it.unused(line, Scope::default()));
            reduce_claim(self, holder, line, unused, &wanted);
        }
    }

    /// Sets how many of a good a store holds, whatever its line. If that leaves too few goods or too
    /// little room for the claims, the last of those are [lost](Missed::ClaimLost).
    ///
    /// # Errors
    ///
    /// If there is no such store. [`Error::BadArgument`] if they do not fit.
    pub fn set_count(&mut self, store: Entity, amount: impl Into<Amount>) -> Result<(), Error> {
        self.need_stores(store)?;
        self.unpark(store)?;
        let held = open(self, store)?;
        let good = held.set(&amount.into())?;
        if held
            .spare(good, Side::Goods)
            .min(held.spare(good, Side::Room))
            < 0
        {
            mend(self, store);
        }
        for side in [Side::Goods, Side::Room] {
            look_again(self, LineId { side, store, good });
        }
        self.inform_layers()
    }

    /// Sets how many a store can hold. Requests that could no longer fit end with [`Missed::Gone`].
    ///
    /// # Errors
    ///
    /// If there is no such store. [`Error::BadArgument`] if it holds more than that.
    pub fn set_capacity(&mut self, store: Entity, capacity: u32) -> Result<(), Error> {
        self.need_stores(store)?;
        self.unpark(store)?;
        let held = open(self, store)?;
        check_fit(held.total().into(), capacity)?;
        if std::mem::replace(&mut held.capacity, capacity) > capacity {
            mend(self, store);
        }
        look_again(
            self,
            LineId {
                side: Side::Room,
                store,
                good: 0,
            },
        );
        self.inform_layers()
    }
}
