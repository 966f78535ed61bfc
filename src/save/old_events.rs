//! Reading the events of an older version of the game, wherever the library keeps them.

use std::{
    any::{Any, TypeId, type_name},
    marker::PhantomData,
    sync::Arc,
};

use hecs::{Component, Entity};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};

use super::{
    column::{self, ReadColumn, Rows},
    source::Input,
};
use crate::{Event, Scheduled, cohort::Roster, replay::Recorded, scheduler::News, sleep::Levels};

/// A stored type of the library's that has the game's events inside it.
pub(crate) trait HoldsEvents<E>: Sized {
    /// Reads the stored form with `Old` in the place of `E`, and passes each event through
    /// `upgrade`, which gives `None` to drop it. Only an item of a list may be dropped whole, by
    /// returning `None`; a component must stay.
    fn read_old<'de, Old: DeserializeOwned, D: Deserializer<'de>>(
        stored: D,
        upgrade: impl Fn(Old) -> Option<E>,
    ) -> Result<Option<Self>, D::Error>;
}

/// The library's components that hold events. Each is in every schema, and is upgraded.
pub(super) fn built_in<E: Event + Serialize + DeserializeOwned>(list: &mut impl Holders<E>) {
    list.holder::<Scheduled<E>>("scheduled");
    list.holder::<Roster<E>>("hecs-desk.cohort");
    list.holder::<Levels<E>>("hecs-desk.levels");
}

pub(super) trait Holders<E> {
    fn holder<T>(&mut self, name: &'static str)
    where
        T: HoldsEvents<E> + Component + Clone + Serialize + DeserializeOwned;
}

type Convert = dyn Fn(Box<dyn Any>) -> Option<Box<dyn Any>> + Send + Sync;

/// One call of `Schema::upgrade_events`, with its types erased.
#[derive(Clone)]
pub(super) struct Conversion {
    pub(super) from: u32,
    old: TypeId,
    pub(super) new: (TypeId, &'static str),
    convert: Arc<Convert>,
}

impl Conversion {
    pub(super) fn new<Old: 'static, New: 'static>(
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

pub(crate) type ReadList<T> = fn(Input<'_, '_>, &[Conversion]) -> erased_serde::Result<Vec<T>>;

/// The ways to read a file whose events are of one old type.
#[derive(Clone)]
pub(super) struct Readers<E> {
    pub(super) columns: Vec<(TypeId, ReadColumn)>,
    pub(super) news: ReadList<News<E>>,
    pub(super) inputs: ReadList<Recorded<(Entity, E)>>,
}

impl<E: Event + Serialize + DeserializeOwned> Readers<E> {
    pub(super) fn new<Old: DeserializeOwned + 'static>() -> Self {
        let mut columns = Columns::<Old>(Vec::new(), PhantomData);
        built_in::<E>(&mut columns);
        Self {
            columns: columns.0,
            news: |input, chain| read_list::<E, Old, _>(input, usize::MAX, chain),
            inputs: |input, chain| read_list::<E, Old, _>(input, usize::MAX, chain),
        }
    }
}

struct Columns<Old>(Vec<(TypeId, ReadColumn)>, PhantomData<Old>);

impl<E: Event, Old: DeserializeOwned + 'static> Holders<E> for Columns<Old> {
    fn holder<T: HoldsEvents<E> + Component + Clone + Serialize>(&mut self, _: &'static str) {
        self.0.push((TypeId::of::<T>(), |input, most, chain| {
            read_list::<E, Old, T>(input, most, chain).map(column::saved)
        }));
    }
}

fn read_list<E: Event, Old: DeserializeOwned + 'static, T: HoldsEvents<E>>(
    input: Input<'_, '_>,
    most: usize,
    chain: &[Conversion],
) -> erased_serde::Result<Vec<T>> {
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
