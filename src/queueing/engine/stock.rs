//! Putting into and taking from stores and containers.

use hecs::Entity;

use super::{Engine, Kind};
use crate::queueing::state::{PartId, Side, Transfer};
use crate::queueing::{Notice, QueueEvent};
use crate::{Has, Span};

impl<E: Has<QueueEvent>> Engine<'_, E> {
    /// Makes a transfer now if it can be made and nobody is ahead. Otherwise it waits its turn.
    pub(in crate::queueing) fn offer(
        &mut self,
        index: u32,
        side: Side,
        mut transfer: Transfer,
        timeout: Span,
    ) {
        let stock = &mut self.state.stocks[index as usize];
        if stock.would_lead(side, &transfer) && stock.allows(side, &transfer) {
            self.transfer(index, side, &transfer);
        } else {
            let stock = stock.entity;
            let own_clock = timeout != Span::FOREVER && self.clock_of(transfer.client).is_some();
            let host = if own_clock { transfer.client } else { stock };
            self.state.turns += 1;
            let turn = self.state.turns;
            transfer.timer = self.arm_on(host, own_clock, timeout, Kind::TimeOut, turn as u32);
            self.state.index.timeouts += usize::from(transfer.timer.is_some());
            self.state
                .transfers
                .insert((transfer.client.to_bits().get(), turn, index));
            self.state.stocks[index as usize].enqueue(side, turn, transfer);
        }
        self.flow(index);
    }

    fn transfer(&mut self, index: u32, side: Side, transfer: &Transfer) {
        let stock = &mut self.state.stocks[index as usize];
        let item = stock.transfer(side, transfer, self.now);
        let (client, stock) = (transfer.client, stock.entity);
        self.notify(match side {
            Side::Put => Notice::Put { client, stock },
            Side::Take => Notice::Took {
                client,
                stock,
                item,
            },
        });
    }

    /// Serves both lines for as long as either can move.
    pub(super) fn flow(&mut self, index: u32) {
        while self.serve_first(index, Side::Take) || self.serve_first(index, Side::Put) {}
    }

    fn serve_first(&mut self, index: u32, side: Side) -> bool {
        let stock = &mut self.state.stocks[index as usize];
        let Some((turn, transfer)) = stock.next(side) else {
            return false;
        };
        let alive = self.sim.world().contains(transfer.client);
        if alive && !stock.allows(side, &transfer) {
            return false;
        }
        self.cancel_transfer(index, turn);
        if alive {
            self.transfer(index, side, &transfer);
        }
        true
    }

    /// Changes the priority of an entity's waiting transfers at a stock, and says whether it has any.
    pub(in crate::queueing) fn rerank_transfers(
        &mut self,
        entity: Entity,
        index: u32,
        priority: i32,
    ) -> bool {
        let here = self
            .state
            .transfers_of(entity)
            .filter(|&(_, stock)| stock == index);
        let turns: Vec<u64> = here.map(|(turn, _)| turn).collect();
        let stock = &mut self.state.stocks[index as usize];
        for &turn in &turns {
            if let Some((side, transfer)) = stock.dequeue(turn) {
                stock.enqueue(
                    side,
                    turn,
                    Transfer {
                        priority,
                        ..transfer
                    },
                );
            }
        }
        self.flow(index);
        !turns.is_empty()
    }

    /// Takes a transfer out of its line.
    pub(super) fn cancel_transfer(&mut self, index: u32, turn: u64) -> Option<Transfer> {
        let stock = &mut self.state.stocks[index as usize];
        let (_, transfer) = stock.dequeue(turn)?;
        let host = stock.entity;
        self.state
            .transfers
            .remove(&(transfer.client.to_bits().get(), turn, index));
        self.state.index.timeouts -= usize::from(transfer.timer.is_some());
        if let Some(ticket) = transfer.timer
            && !self.revoke(host, ticket)
        {
            self.revoke(transfer.client, ticket);
        }
        Some(transfer)
    }

    /// An event has room for only the low bits of the turn, which name the latest that has them.
    /// `host` is the stock, or the client if that has a clock.
    pub(super) fn time_out(&mut self, host: Entity, low_bits: u32) {
        let turns = self.state.turns;
        let turn = turns.wrapping_sub((turns as u32).wrapping_sub(low_bits).into());
        let bits = host.to_bits().get();
        let mut own = (self.state.transfers).range((bits, turn, 0)..=(bits, turn, u32::MAX));
        let part = own.next().map(|&(_, _, index)| PartId::Stock(index));
        if let Some(PartId::Stock(index)) = part.or_else(|| self.state.part(host.into()))
            && self.turn_away(index, turn)
        {
            self.flow(index);
        }
    }

    /// Ends a waiting transfer as timed out, and says whether there was one.
    pub(super) fn turn_away(&mut self, index: u32, turn: u64) -> bool {
        let Some(Transfer { client, item, .. }) = self.cancel_transfer(index, turn) else {
            return false;
        };
        let stock = &mut self.state.stocks[index as usize];
        stock.tally.timeouts += 1;
        let stock = stock.entity;
        self.notify(Notice::TimedOut {
            client,
            stock,
            item,
        });
        true
    }
}
