//! Copying between running state and its stored form.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use hecs::Entity;
use rand_pcg::Pcg32;

use crate::queueing::state::{Items, Table};
use crate::queueing::{Discipline, Notice, Outcome, Preempt, Times};
use crate::{Span, Ticket, Time};

/// The stored form of `Live`.
pub(super) trait Form<Live> {
    fn of(live: &Live) -> Self;
    fn into_live(self) -> Live;
}

/// Declares stored structs, each a form of the struct of that name in the module `live`.
///
/// The fields after `without` are not in this form, and start from their defaults. A field in
/// neither list is a compile error, so none is forgotten or stored by accident.
macro_rules! structs {
    ($(
        $name:ident { $($field:ident: $type:ty),* $(,)? } $(without [$($other:ident),* $(,)?])?;
    )*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(super) struct $name {
            $($field: $type,)*
        }

        impl Form<live::$name> for $name {
            fn of(live: &live::$name) -> Self {
                Self { $($field: Form::of(&live.$field),)* }
            }

            fn into_live(self) -> live::$name {
                live::$name {
                    $($field: self.$field.into_live(),)*
                    $($($other: Default::default(),)*)?
                }
            }
        }
    )*};
}

/// As `structs`, for enums. The values in a variant are named here only to be copied.
macro_rules! enums {
    ($(
        $name:ident { $($variant:ident $(($($value:ident: $type:ty),*))?),* $(,)? };
    )*) => {$(
        #[derive(serde::Serialize, serde::Deserialize)]
        enum $name {
            $($variant $(($($type),*))?,)*
        }

        impl Form<live::$name> for $name {
            fn of(live: &live::$name) -> Self {
                match live {
                    $(live::$name::$variant $(($($value),*))? =>
                        Self::$variant $(($(Form::of($value)),*))?,)*
                }
            }

            fn into_live(self) -> live::$name {
                match self {
                    $(Self::$variant $(($($value),*))? =>
                        live::$name::$variant $(($($value.into_live()),*))?,)*
                }
            }
        }
    )*};
}

pub(super) use {enums, structs};

/// Types whose own serialisation is public, and so already fixed.
macro_rules! unchanged {
    ($($type:ty),*) => {$(
        impl Form<$type> for $type {
            fn of(live: &Self) -> Self {
                Clone::clone(live)
            }

            fn into_live(self) -> Self {
                self
            }
        }
    )*};
}

unchanged!(bool, u16, u32, u64, i32, f64, String, [u64; 6]);
unchanged!(BTreeSet<(u64, u32, u32)>, BTreeSet<(u64, u64, u32)>);
unchanged!(BinaryHeap<Reverse<(Time, u32)>>);
unchanged!(Entity, Pcg32, Span, Ticket, Time);
unchanged!(Discipline, Notice, Outcome, Preempt, Times);

macro_rules! lists {
    ($($list:ident),*) => {$(
        impl<L, F: Form<L>> Form<$list<L>> for Vec<F> {
            fn of(live: &$list<L>) -> Self {
                live.iter().map(F::of).collect()
            }

            fn into_live(self) -> $list<L> {
                self.into_iter().map(F::into_live).collect()
            }
        }
    )*};
}

lists!(Vec, VecDeque, Table);

impl Form<Items> for Vec<Entity> {
    fn of(live: &Items) -> Self {
        live.iter().copied().collect()
    }

    fn into_live(self) -> Items {
        self.into_iter().collect()
    }
}

impl<L, F: Form<L>> Form<Option<L>> for Option<F> {
    fn of(live: &Option<L>) -> Self {
        live.as_ref().map(F::of)
    }

    fn into_live(self) -> Option<L> {
        self.map(F::into_live)
    }
}

impl<L, M, F: Form<L>, G: Form<M>> Form<(L, M)> for (F, G) {
    fn of(live: &(L, M)) -> Self {
        (F::of(&live.0), G::of(&live.1))
    }

    fn into_live(self) -> (L, M) {
        (self.0.into_live(), self.1.into_live())
    }
}

impl<K: Clone + Ord, L, F: Form<L>> Form<BTreeMap<K, L>> for BTreeMap<K, F> {
    fn of(live: &BTreeMap<K, L>) -> Self {
        live.iter()
            .map(|(key, value)| (key.clone(), F::of(value)))
            .collect()
    }

    fn into_live(self) -> BTreeMap<K, L> {
        self.into_iter()
            .map(|(key, value)| (key, value.into_live()))
            .collect()
    }
}
