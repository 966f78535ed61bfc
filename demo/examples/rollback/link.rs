//! A UDP socket for ggrs that can delay, reorder and lose what it sends, as a bad network does.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use ggrs::{Message, NonBlockingSocket};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

pub(crate) struct Link {
    socket: UdpSocket,
    delay: Duration,
    loss: f64,
    random: Pcg32,
    held: Vec<(Instant, SocketAddr, Vec<u8>)>,
}

impl Link {
    pub(crate) fn open(address: SocketAddr, delay: Duration, loss: f64) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        let random = Pcg32::seed_from_u64(socket.local_addr()?.port().into());
        let held = Vec::new();
        Ok(Self {
            socket,
            delay,
            loss,
            random,
            held,
        })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Who has sent a message of ggrs, if anyone has. It is dropped, and ggrs sends it again.
    pub(crate) fn caller(&mut self) -> Option<SocketAddr> {
        self.receive_all_messages().first().map(|&(from, _)| from)
    }

    fn send_due(&mut self) {
        let now = Instant::now();
        for (_, to, bytes) in self.held.extract_if(.., |packet| packet.0 <= now) {
            // A packet that cannot be sent is one more that is lost.
            _ = self.socket.send_to(&bytes, to);
        }
    }
}

impl NonBlockingSocket<SocketAddr> for Link {
    fn send_to(&mut self, message: &Message, &to: &SocketAddr) {
        if let Ok(bytes) = postcard::to_stdvec(message)
            && !self.random.random_bool(self.loss)
        {
            let delay = self.delay.mul_f64(self.random.random_range(0.5..1.5));
            self.held.push((Instant::now() + delay, to, bytes));
        }
        self.send_due();
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        self.send_due();
        let (mut messages, mut bytes) = (Vec::new(), [0; 4096]);
        while let Ok((length, from)) = self.socket.recv_from(&mut bytes) {
            if let Ok(message) = postcard::from_bytes(&bytes[..length]) {
                messages.push((from, message));
            }
        }
        messages
    }
}
