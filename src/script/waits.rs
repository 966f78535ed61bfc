//! What a script can wait for.

use std::fmt;
use std::marker::PhantomData;

use hecs::Entity;

use super::__support::{Code, Context, Next};
use super::Limited;
use super::frames::{Mark, Want};
use crate::store::{Amount, Missed, Request, Side};
use crate::{Event, Span, Time};

/// What a script can `.await`. To add one of your own, write a script, or a function that returns a `Wait`.
#[diagnostic::on_unimplemented(
    message = "a script cannot wait for `{Self}`",
    label = "await another `#[script]`, or a wait of `hecs_desk::script` such as `sleep` or `take`"
)]
#[must_use = "a wait does nothing unless it is awaited"]
pub trait Wait: Sized {
    /// The game's event type.
    type Event: Event;
    /// What `.await` gives.
    type Output;

    /// Gives up with [`Missed::TimedOut`] after so long on the entity's clock.
    fn timeout(self, timeout: impl Into<Span>) -> Limited<Self> {
        Limited(self, Want::Timeout(timeout.into()))
    }

    /// Ends with [`Missed::Interrupted`] if the script is [interrupted](crate::Sim::interrupt), in place
    /// of going on afterwards. The script hears that when the other has ended.
    fn or_interrupted(self) -> Limited<Self> {
        Limited(self, Want::Interruption)
    }

    /// Labels the wait in saves. Write the label as a literal, in the expression that is awaited.
    fn named(self, _label: &'static str) -> Self {
        self
    }

    #[doc(hidden)]
    fn add_to(self, cx: &mut Context<Self::Event>);

    /// For a wait that stands alone.
    #[doc(hidden)]
    fn begin(self, cx: &mut Context<Self::Event>) {
        self.add_to(cx);
        cx.next = Next::Wait;
    }

    /// `None` if what was heard is not of this wait.
    #[doc(hidden)]
    fn output(cx: &mut Context<Self::Event>) -> Option<Self::Output>;
}

/// A call of a script that returns `R`. Await it in another script, or give it to [`Sim::start`](crate::Sim::start).
#[must_use = "a script does nothing unless it is started or awaited"]
pub struct Script<E, R>(pub(super) Code<E>, pub(super) PhantomData<fn() -> R>);

impl<E: Event, R: 'static> Wait for Script<E, R> {
    type Event = E;
    type Output = R;

    fn add_to(self, cx: &mut Context<E>) {
        cx.wants.push((0, Want::Call));
        cx.callees.push(self.0);
    }

    fn output(cx: &mut Context<E>) -> Option<R> {
        cx.value.take()?.downcast().ok().map(|value| *value)
    }
}

impl<E, R> fmt::Debug for Script<E, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.0.outline().name)
    }
}

/// A wait that gives `Result<(), Missed>`.
#[derive(Debug)]
#[must_use = "a wait does nothing unless it is awaited"]
pub struct Step<E>(Kind<E>);

#[derive(Debug)]
enum Kind<E> {
    Sleep(Span),
    Ask(Ask),
    Other(Want<E>),
}

/// One take or put.
#[derive(Debug)]
pub(super) struct Ask(pub(super) Entity, pub(super) Side, pub(super) Amount);

impl Ask {
    pub(super) fn into_request(self) -> Request {
        Request::new().and(self.0, self.1, false, self.2)
    }
}

impl<E: Event> Wait for Step<E> {
    type Event = E;
    type Output = Result<(), Missed>;

    fn add_to(self, cx: &mut Context<E>) {
        let want = match self.0 {
            Kind::Sleep(span) => Want::Sleep(span),
            Kind::Ask(ask) => Want::Request(Some(Box::new(ask.into_request()))),
            Kind::Other(want) => want,
        };
        cx.wants.push((0, want));
    }

    #[inline(always)]
    fn begin(self, cx: &mut Context<E>) {
        match self.0 {
            Kind::Sleep(span) => cx.next = Next::Sleep(span),
            Kind::Ask(Ask(store, side, amount)) => {
                cx.next = Next::Ask(store, side);
                cx.amount.set(amount);
            }
            Kind::Other(want) => {
                cx.wants.push((0, want));
                cx.next = Next::Wait;
            }
        }
    }

    #[inline]
    fn output(cx: &mut Context<E>) -> Option<Self::Output> {
        Some(cx.heard.outcome)
    }
}

/// Waits for so long on the entity's clock.
#[inline]
pub fn sleep<E>(span: impl Into<Span>) -> Step<E> {
    Step(Kind::Sleep(span.into()))
}

/// Waits until this time of the world's.
pub fn until<E>(time: Time) -> Step<E> {
    Step(Kind::Other(Want::Until(time)))
}

/// Takes goods from a store, now or when it has them. They come from the script's own claim first.
#[inline]
pub fn take<E>(store: Entity, amount: impl Into<Amount>) -> Step<E> {
    Step(Kind::Ask(Ask(store, Side::Goods, amount.into())))
}

/// Puts goods into a store, now or when it has room.
#[inline]
pub fn put<E>(store: Entity, amount: impl Into<Amount>) -> Step<E> {
    Step(Kind::Ask(Ask(store, Side::Room, amount.into())))
}

/// Moves goods from one store to another in one step, so that no ending of the script can lose them.
pub fn transfer<E>(from: Entity, to: Entity, amount: impl Into<Amount>) -> Step<E> {
    let amount = amount.into();
    request(Request::new().take(from, amount.clone()).put(to, amount))
}

/// Reserves goods, or borrows a thing, until the script has taken or released them, or ends. If they go
/// meanwhile, the wait that it is in then ends with [`Missed::ClaimLost`].
pub fn claim<E>(store: Entity, amount: impl Into<Amount>) -> Step<E> {
    request(Request::new().claim(store, amount))
}

/// Waits for any takes, puts and claims, together.
pub fn request<E>(request: Request) -> Step<E> {
    Step(Kind::Other(Want::Request(Some(Box::new(request)))))
}

/// Waits until the entity's level of this name is at `value` or below.
pub fn falls_to<E>(entity: Entity, level: &str, value: f64) -> Step<E> {
    mark(entity, level, value, false)
}

/// Waits until the entity's level of this name is at `value` or above.
pub fn rises_to<E>(entity: Entity, level: &str, value: f64) -> Step<E> {
    mark(entity, level, value, true)
}

fn mark<E>(entity: Entity, level: &str, value: f64, rising: bool) -> Step<E> {
    let level = level.into();
    Step(Kind::Other(Want::Mark(Mark {
        entity,
        level,
        value,
        rising,
    })))
}

/// Stands in the line of `target` until that [wakes](crate::Sim::wake_one) it by the kind of `event`. The
/// game's loop sees the event too.
pub fn woken<E>(target: Entity, event: impl Into<E>) -> Step<E> {
    Step(Kind::Other(Want::Woken(target, event.into())))
}

/// Waits until the script that was started on another entity has ended, in any way.
pub fn end_of<E>(entity: Entity) -> Step<E> {
    Step(Kind::Other(Want::End(entity)))
}

/// The wait for an [`event()`].
#[derive(Debug)]
#[must_use = "a wait does nothing unless it is awaited"]
pub struct Sent<E>(Want<E>);

/// Waits for the next world event or news of this kind that is for the script's entity, and gives it.
/// The game's loop has it first.
pub fn event<E: Event>(kind: impl Into<E::Kind>) -> Sent<E> {
    Sent(Want::Event(format!("{:?}", kind.into())))
}

impl<E: Event> Wait for Sent<E> {
    type Event = E;
    type Output = Result<E, Missed>;

    fn add_to(self, cx: &mut Context<E>) {
        cx.wants.push((0, self.0));
    }

    fn output(cx: &mut Context<E>) -> Option<Self::Output> {
        cx.heard.outcome.map(|()| cx.heard.event.take()).transpose()
    }
}
