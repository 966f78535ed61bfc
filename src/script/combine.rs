//! Waits that are made of others.

use super::__support::Context;
use super::Wait;
use super::frames::Want;
use crate::store::Missed;

/// A wait with a [`timeout`](Wait::timeout), or that [hears of an interruption](Wait::or_interrupted).
#[derive(Debug)]
#[must_use = "a wait does nothing unless it is awaited"]
pub struct Limited<W: Wait>(pub(super) W, pub(super) Want<W::Event>);

impl<W: Wait<Output = Result<T, X>>, T, X: From<Missed>> Wait for Limited<W> {
    type Event = W::Event;
    type Output = W::Output;

    fn add_to(self, cx: &mut Context<W::Event>) {
        self.0.add_to(cx);
        cx.wants.push((0, self.1));
    }

    fn output(cx: &mut Context<W::Event>) -> Option<W::Output> {
        match cx.heard.outcome {
            Ok(()) => W::output(cx),
            Err(missed) => Some(Err(missed.into())),
        }
    }
}

/// Which of the waits of a [`first`] has ended, with what it gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs, reason = "they are the waits in their order")]
pub enum First<A, B, C = Never, D = Never> {
    A(A),
    B(B),
    C(C),
    D(D),
}

/// [`Infallible`](std::convert::Infallible) that can be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Never {}

/// The wait for the [`first`] of several.
#[derive(Debug)]
#[must_use = "a wait does nothing unless it is awaited"]
pub struct FirstOf<W>(W);

/// Waits for the first of several to end, and gives up the others. At most one may be a script.
///
/// A tuple of two to four gives a [`First`]. A `Vec` of up to 256 gives the index and what that wait gave.
/// If the one that ends has failed, so does this, with the error type of the first in the tuple.
pub fn first<W>(waits: W) -> FirstOf<W> {
    FirstOf(waits)
}

/// The most waits in one `first`, and so the base of a path's digits.
pub(super) const MOST: u32 = 256;

fn add<W: Wait>(wait: W, index: u32, cx: &mut Context<W::Event>) {
    let before = cx.wants.len();
    wait.add_to(cx);
    for (path, _) in &mut cx.wants[before..] {
        *path = path.saturating_mul(MOST).saturating_add(index);
    }
}

fn next_index<E>(cx: &mut Context<E>) -> u32 {
    let path = cx.heard.path;
    cx.heard.path /= MOST;
    path % MOST
}

macro_rules! tuples {
    ($(($($index:tt $wait:ident $value:ident $error:ident),*))*) => {$(
        impl<A, TA, XA, $($wait, $value, $error),*> Wait for FirstOf<(A, $($wait),*)>
        where
            A: Wait<Output = Result<TA, XA>>,
            $($wait: Wait<Event = A::Event, Output = Result<$value, $error>>, XA: From<$error>,)*
        {
            type Event = A::Event;
            type Output = Result<First<TA, $($value),*>, XA>;

            fn add_to(self, cx: &mut Context<A::Event>) {
                add(self.0.0, 0, cx);
                $(add(self.0.$index, $index, cx);)*
            }

            fn output(cx: &mut Context<A::Event>) -> Option<Self::Output> {
                Some(match next_index(cx) {
                    0 => A::output(cx)?.map(First::A),
                    $($index => $wait::output(cx)?.map(First::$wait).map_err(XA::from),)*
                    _ => return None,
                })
            }
        }
    )*};
}

tuples! { (1 B TB XB) (1 B TB XB, 2 C TC XC) (1 B TB XB, 2 C TC XC, 3 D TD XD) }

impl<W: Wait<Output = Result<T, X>>, T, X> Wait for FirstOf<Vec<W>> {
    type Event = W::Event;
    type Output = Result<(usize, T), X>;

    fn add_to(self, cx: &mut Context<W::Event>) {
        (self.0.into_iter().zip(0..)).for_each(|(wait, index)| add(wait, index, cx));
    }

    fn output(cx: &mut Context<W::Event>) -> Option<Self::Output> {
        let index = next_index(cx) as usize;
        Some(W::output(cx)?.map(|value| (index, value)))
    }
}
