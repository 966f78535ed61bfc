use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

use hecs::{Entity, World};

use crate::sim::Input;

/// Gives [input](crate::Sim::input) from any thread, through a bounded queue.
///
/// The `Sim` wakes, brings the world up to the present, and turns each event into a message stamped
/// with that simulated time. Messages keep their order. Clones share one queue. If they come faster
/// than they can be handled, the queue stays full and the world goes on.
///
/// ```
/// use hecs_desk::prelude::*;
///
/// #[derive(Clone, Debug, PartialEq, Event)]
/// enum Game { Say(String) }
///
/// let mut sim = Sim::<Game>::new();
/// let player = sim.spawn(()).entity();
/// sim.real_time_headless();
///
/// let sender = sim.sender(64);
/// std::thread::spawn(move || sender.send(player, Game::Say("hello".into())));
///
/// let fired = sim.step()?.unwrap();
/// assert_eq!(fired.event, Game::Say("hello".into()));
/// # Ok::<(), hecs_desk::Error>(())
/// ```
pub struct Sender<E> {
    shared: Arc<Shared<E>>,
}

/// Not a channel, because either end must be able to close it with no accepted input lost. std's
/// `sync_channel`, drained and then dropped, lost one in 382 of 1,000 trials. `async-channel` can
/// close, but adds eight crates, and both take 24 MB at once for a capacity of a million.
struct Shared<E> {
    queue: Mutex<Queue<E>>,
    room: Condvar,
    capacity: usize,
    bell: Arc<Bell>,
}

/// How all of a runner's queues tell it that they have something.
struct Bell {
    /// For a loop that does not sleep, and must not take a lock at each step.
    rung: AtomicBool,
    waker: Mutex<Waker>,
}

impl Bell {
    fn waker(&self) -> MutexGuard<'_, Waker> {
        self.waker.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ring(&self) {
        self.rung.store(true, SeqCst);
        self.waker().wake_by_ref();
    }
}

struct Queue<E> {
    inputs: VecDeque<Input<E>>,
    /// How many more inputs the runner may take before it has finished the present instant.
    allowance: usize,
    closed: bool,
}

impl<E> Shared<E> {
    /// No user code runs under the lock, so even a poisoned queue is whole.
    fn lock(&self) -> MutexGuard<'_, Queue<E>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self) {
        self.lock().closed = true;
        self.room.notify_all();
    }
}

impl<E> Sender<E> {
    /// Queues an event for `target`, without waiting.
    ///
    /// # Errors
    ///
    /// Gives the event back if the queue is full, or the runner has stopped.
    pub fn send(&self, target: Entity, event: impl Into<E>) -> Result<(), SendError<E>> {
        let input = (target, event.into()).into();
        self.push(self.shared.lock(), input)
    }

    /// Queues an event for `target`, and waits for room if the queue is full. On the runner's own
    /// thread that wait would never end.
    ///
    /// # Errors
    ///
    /// Gives the event back if the runner has stopped.
    pub fn send_blocking(&self, target: Entity, event: impl Into<E>) -> Result<(), SendError<E>> {
        self.push_blocking((target, event.into()).into())
    }

    /// [`send_blocking`](Self::send_blocking), with a receipt that tells when the game's
    /// [world file](crate::Sim::keep) has the input. Send many before you wait, and one commit serves them all.
    ///
    /// # Errors
    ///
    /// Gives the event back if the runner has stopped.
    #[cfg(feature = "keep")]
    pub fn send_durably(
        &self,
        target: Entity,
        event: impl Into<E>,
    ) -> Result<crate::sim::Receipt, SendError<E>> {
        let (event, (promise, receipt)) = (event.into(), crate::sim::Promise::new());
        self.push_blocking(Input {
            target,
            event,
            promise,
        })
        .map(|()| receipt)
    }

    fn push_blocking(&self, input: Input<E>) -> Result<(), SendError<E>> {
        let shared = &*self.shared;
        let full = |queue: &mut Queue<E>| !queue.closed && queue.inputs.len() >= shared.capacity;
        let queue = shared.room.wait_while(shared.lock(), full);
        self.push(queue.unwrap_or_else(PoisonError::into_inner), input)
    }

    /// Stops the runner, once every input that it has accepted has fired. This works even when the
    /// queue is full.
    pub fn stop(&self) {
        self.shared.close();
        self.shared.bell.ring();
    }

    fn push(
        &self,
        mut queue: MutexGuard<'_, Queue<E>>,
        input: Input<E>,
    ) -> Result<(), SendError<E>> {
        if queue.closed {
            return Err(SendError::Stopped(input.event));
        }
        if queue.inputs.len() >= self.shared.capacity {
            return Err(SendError::Full(input.event));
        }
        queue.inputs.push_back(input);
        let first = queue.inputs.len() == 1;
        drop(queue);
        if first {
            self.shared.bell.ring();
        }
        Ok(())
    }
}

impl<E> Clone for Sender<E> {
    fn clone(&self) -> Self {
        let shared = self.shared.clone();
        Self { shared }
    }
}

impl<E> fmt::Debug for Sender<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender")
            .field("capacity", &self.shared.capacity)
            .finish_non_exhaustive()
    }
}

/// Why a [`Sender`] refused an event, with the event.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError<E> {
    /// The queue is full. There is room again once the runner has emptied it.
    #[error("the event was not sent: the runner's input queue is full")]
    Full(E),
    /// The runner has been stopped or dropped.
    #[error("the event was not sent: the runner has stopped")]
    Stopped(E),
}

impl<E> SendError<E> {
    /// The event that was not sent.
    pub fn into_event(self) -> E {
        match self {
            Self::Full(event) | Self::Stopped(event) => event,
        }
    }
}

impl<E> fmt::Debug for SendError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full(_) => "Full(..)",
            Self::Stopped(_) => "Stopped(..)",
        })
    }
}

/// Keeps the cause, as a `SendError<()>`, and drops the event.
impl<E> From<SendError<E>> for crate::Error {
    fn from(error: SendError<E>) -> Self {
        Self::other(match error {
            SendError::Full(_) => SendError::Full(()),
            SendError::Stopped(_) => SendError::Stopped(()),
        })
    }
}

/// The runner's end of all its queues.
pub(super) struct Inbox<E> {
    queues: Vec<Arc<Shared<E>>>,
    bell: Arc<Bell>,
    taken: Vec<Input<E>>,
    closed: bool,
}

impl<E> Inbox<E> {
    pub(super) fn new() -> Self {
        Self {
            queues: Vec::new(),
            bell: Arc::new(Bell {
                rung: AtomicBool::new(false),
                waker: Mutex::new(Waker::noop().clone()),
            }),
            taken: Vec::new(),
            closed: false,
        }
    }

    pub(super) fn set_waker(&mut self, waker: Waker) {
        *self.bell.waker() = waker;
    }

    #[inline]
    pub(super) fn has_queues(&self) -> bool {
        !self.queues.is_empty()
    }

    /// Whether anything may have come since the last collection, or was left by it.
    #[inline]
    pub(super) fn has_rung(&self) -> bool {
        self.bell.rung.load(SeqCst)
    }

    pub(super) fn sender(&mut self, capacity: usize, waker: Waker) -> Sender<E> {
        self.set_waker(waker);
        let capacity = capacity.max(1);
        let shared = Arc::new(Shared {
            queue: Mutex::new(Queue {
                inputs: VecDeque::new(),
                allowance: capacity,
                closed: self.closed,
            }),
            room: Condvar::new(),
            capacity,
            bell: self.bell.clone(),
        });
        self.queues.push(shared.clone());
        Sender { shared }
    }

    pub(super) fn has_news(&self) -> bool {
        self.queues.iter().any(|shared| {
            let queue = shared.lock();
            queue.closed || !queue.inputs.is_empty()
        })
    }

    /// Notes that the instant at which the last inputs were delivered is over.
    pub(super) fn renew(&mut self) {
        for shared in &self.queues {
            shared.lock().allowance = shared.capacity;
        }
    }

    /// Takes what is queued, but at most a queueful for one instant. More could keep that instant
    /// from ever ending.
    pub(super) fn collect(&mut self) {
        self.bell.rung.store(false, SeqCst);
        // Closing comes first, so that nothing is accepted after the last collection.
        if self.queues.iter().any(|shared| shared.lock().closed) {
            self.close();
        }
        self.queues.retain(|shared| {
            let has_senders = Arc::strong_count(shared) > 1;
            let mut queue = shared.lock();
            let count = match self.closed {
                true => queue.inputs.len(),
                false => queue.inputs.len().min(queue.allowance),
            };
            if count > 0 {
                queue.allowance = queue.allowance.saturating_sub(count);
                self.taken.extend(queue.inputs.drain(..count));
                shared.room.notify_all();
            }
            if !queue.inputs.is_empty() {
                self.bell.rung.store(true, SeqCst);
            }
            has_senders || queue.closed || !queue.inputs.is_empty()
        });
    }

    /// Readdresses to nobody the inputs whose entities this world lacks. They are dropped and counted
    /// in their turn, outside the lock.
    pub(super) fn disown_gone(&mut self, world: &World) {
        let disown = |Input { target, .. }: &mut Input<E>| {
            if !world.contains(*target) {
                *target = Entity::DANGLING;
            }
        };
        self.taken.iter_mut().for_each(disown);
        for shared in &self.queues {
            shared.lock().inputs.iter_mut().for_each(disown);
        }
    }

    /// Takes the inputs that `is_wanted` from what was collected and from every queue.
    #[cfg(feature = "save")]
    pub(super) fn take_if(&mut self, is_wanted: fn(&E) -> bool) -> Vec<Input<E>> {
        let mut wanted: Vec<_> = self
            .taken
            .extract_if(.., |it| is_wanted(&it.event))
            .collect();
        for shared in &self.queues {
            let mut queue = shared.lock();
            for input in std::mem::take(&mut queue.inputs) {
                match is_wanted(&input.event) {
                    true => wanted.push(input),
                    false => queue.inputs.push_back(input),
                }
            }
            shared.room.notify_all();
        }
        wanted
    }

    /// Hands over what was collected.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = Input<E>> {
        self.taken.drain(..)
    }

    pub(super) fn close(&mut self) {
        self.closed = true;
        self.queues.iter().for_each(|shared| shared.close());
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed
    }
}

impl<E> Drop for Inbox<E> {
    fn drop(&mut self) {
        self.close();
        // A sender may keep its queue alive, and wait for the receipt of an input in it.
        for shared in &self.queues {
            let left = std::mem::take(&mut shared.lock().inputs);
            drop(left);
        }
    }
}
