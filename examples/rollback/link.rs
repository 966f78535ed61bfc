//! A network in memory that delays, reorders and loses packets.

use std::{cell::RefCell, rc::Rc};

use ggrs::{Message, NonBlockingSocket};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

const DELAY_IN_FRAMES: std::ops::RangeInclusive<u64> = 3..=6;
const LOSS: f64 = 0.15;

struct Packet {
    arrives: u64,
    from: usize,
    to: usize,
    message: Message,
}

pub(crate) struct Link {
    pub(crate) frame: u64,
    pub(crate) lost: u32,
    random: Pcg32,
    packets: Vec<Packet>,
}

impl Link {
    pub(crate) fn new() -> Rc<RefCell<Self>> {
        let (random, packets) = (Pcg32::seed_from_u64(1), Vec::new());
        Rc::new(RefCell::new(Self {
            frame: 0,
            lost: 0,
            random,
            packets,
        }))
    }
}

/// One end of the link. Its address is its player's number.
pub(crate) struct Socket {
    pub(crate) link: Rc<RefCell<Link>>,
    pub(crate) address: usize,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let link = &mut *self.link.borrow_mut();
        if link.random.random_bool(LOSS) {
            link.lost += 1;
            return;
        }
        let arrives = link.frame + link.random.random_range(DELAY_IN_FRAMES);
        let (from, message) = (self.address, message.clone());
        link.packets.push(Packet {
            arrives,
            from,
            to,
            message,
        });
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Link { frame, packets, .. } = &mut *self.link.borrow_mut();
        let arrived = packets.extract_if(.., |packet| {
            packet.to == self.address && packet.arrives <= *frame
        });
        arrived
            .map(|packet| (packet.from, packet.message))
            .collect()
    }
}
