//! What a `for` loop with a wait in it has left to do, in a form that can be saved.

use std::collections::VecDeque;
use std::ops::{Range, RangeFrom, RangeInclusive};

use serde::{Deserialize, Serialize};

/// What a `for` loop can go through while it waits: a range, an array, a `Vec` or a `VecDeque`.
#[diagnostic::on_unimplemented(
    message = "a `for` loop that waits cannot go through `{Self}`, which could not be saved",
    label = "write a range, or a list that the loop owns: `list.clone()`, or `.collect::<Vec<_>>()`"
)]
pub trait Items {
    /// The items that are left. It must be [`Saved`](super::Saved).
    type Rest: Iterator;

    /// All of them.
    fn into_rest(self) -> Self::Rest;
}

/// serde leaves out whether an inclusive range is used up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Through<T>(Option<RangeInclusive<T>>);

impl<T: PartialOrd> Iterator for Through<T>
where
    RangeInclusive<T>: Iterator<Item = T>,
{
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let item = self.0.as_mut()?.next();
        self.0.take_if(|range| RangeInclusive::is_empty(range));
        item
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct List<T>(VecDeque<T>);

impl<T> Iterator for List<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.pop_front()
    }
}

macro_rules! items {
    ($([$($more:tt)*] $items:ty => $rest:ty, $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T $($more)*> Items for $items where $rest: Iterator {
            type Rest = $rest;

            fn into_rest(self) -> $rest {
                $convert(self)
            }
        }
    )*};
}

items! {
    [] Range<T> => Range<T>, |range| range;
    [] RangeFrom<T> => RangeFrom<T>, |range| range;
    [] RangeInclusive<T> => Through<T>, |range| Through(Some(range));
    [] Vec<T> => List<T>, |list| List(VecDeque::from(list));
    [] VecDeque<T> => List<T>, List;
    [, const N: usize] [T; N] => List<T>, |list| List(VecDeque::from(list));
}
