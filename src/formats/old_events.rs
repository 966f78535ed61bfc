//! Reading the events of an older version of the game, wherever the library keeps them.

use std::{
    any::{Any, TypeId, type_name},
    marker::PhantomData,
    sync::Arc,
};

use hecs::Component;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};

use super::{
    AnyList, Recorded,
    any_list::ReadList,
    column::{self, ReadColumn, Rows},
    reader::{Read, Reader},
};
use crate::{Event, Scheduled, scheduler::News, versioned::HoldsEvents};

type Convert = dyn Fn(Box<dyn Any>) -> Option<Box<dyn Any>> + Send + Sync;

/// One call of `Schema::upgrade_events`, with its types erased.
#[derive(Clone)]
pub(crate) struct Conversion {
    pub(super) from: u32,
    old: TypeId,
    pub(super) new: (TypeId, &'static str),
    convert: Arc<Convert>,
}

impl Conversion {
    pub(crate) fn new<Old: 'static, New: 'static>(
        from: u32,
        upgrade: impl Fn(Old) -> Option<New> + Send + Sync + 'static,
    ) -> Self {
        Self {
            from,
            old: TypeId::of::<Old>(),
            new: (TypeId::of::<New>(), type_name::<New>()),
            // An earlier upgrade may have gone straight to a later type.
            convert: Arc::new(move |event| match event.downcast() {
                Ok(old) => Some(Box::new(upgrade(*old)?)),
                Err(other) => Some(other),
            }),
        }
    }

    /// The last of a chain that changes an event on its way.
    pub(super) fn last(chain: &[Self]) -> Option<&Self> {
        chain
            .iter()
            .reduce(|last, next| match last.new.0 == next.old {
                true => next,
                false => last,
            })
    }
}

/// The ways to read a file whose events are of one old type.
#[derive(Clone)]
pub(crate) struct Readers {
    pub(super) columns: Vec<(TypeId, ReadColumn)>,
    pub(super) news: ReadList,
    pub(super) inputs: ReadList,
}

impl Readers {
    pub(crate) fn new<E: Event + Serialize, Old: DeserializeOwned + 'static>() -> Self {
        let readers = Self {
            columns: Vec::new(),
            news: |input, chain| {
                read_list::<E, Old, News<E>>(input, usize::MAX, chain).map(AnyList::new)
            },
            inputs: |input, chain| {
                read_list::<E, Old, Recorded<E>>(input, usize::MAX, chain).map(AnyList::new)
            },
        };
        readers.and::<E, Old, Scheduled<E>>()
    }

    /// Adds a component that holds events.
    pub(crate) fn and<E: Event, Old: DeserializeOwned + 'static, T>(mut self) -> Self
    where
        T: HoldsEvents<E> + Component + Clone + Serialize,
    {
        self.columns.push((TypeId::of::<T>(), |input, most, chain| {
            read_list::<E, Old, T>(input, most, chain).map(column::saved)
        }));
        self
    }
}

fn read_list<E: Event, Old: DeserializeOwned + 'static, T: HoldsEvents<E>>(
    input: &mut Reader<'_>,
    most: usize,
    chain: &[Conversion],
) -> Read<Vec<T>> {
    let holder = Holder::<E, Old, T>(chain, PhantomData);
    let list = Rows(most, &holder).deserialize(input)?;
    Ok(list.into_iter().flatten().collect())
}

struct Holder<'a, E, Old, T>(&'a [Conversion], PhantomData<(E, Old, T)>);

impl<'de, E: Event, Old, T> DeserializeSeed<'de> for &Holder<'_, E, Old, T>
where
    Old: DeserializeOwned + 'static,
    T: HoldsEvents<E>,
{
    type Value = Option<T>;

    fn deserialize<D: Deserializer<'de>>(self, stored: D) -> Result<Option<T>, D::Error> {
        T::read_old(stored, |old: Old| {
            let old: Box<dyn Any> = Box::new(old);
            let new = (self.0.iter()).try_fold(old, |event, step| (step.convert)(event))?;
            Some(*new.downcast().expect("the chain was checked to end in `E`"))
        })
    }
}

impl<E> HoldsEvents<E> for News<E> {
    fn read_old<'de, Old: DeserializeOwned, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Option<Self>, D::Error> {
        let old = News::<Old>::deserialize(stored)?;
        let (entity, ticket) = (old.entity, old.ticket);
        Ok(upgrade(old.event).map(|event| News {
            entity,
            ticket,
            event,
        }))
    }
}
