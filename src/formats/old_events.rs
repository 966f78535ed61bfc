//! Reading the events of an older version of the game, wherever the library keeps them.

use std::{
    any::{Any, TypeId, type_name},
    cell::Cell,
    marker::PhantomData,
    sync::Arc,
};

use hecs::{Component, Entity, World};
use serde::{
    Deserializer, Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};

use super::{
    AnyList, Recorded,
    any_list::ReadList,
    column::{self, ReadColumn, Rows},
};
use crate::{Event, Scheduled, scheduler::News, versioned::HoldsEvents};

type Convert = dyn Fn(Box<dyn Any>, Entity, &World) -> Option<Box<dyn Any>> + Send + Sync;

/// One call of `Schema::upgrade_events`, with its types erased.
#[derive(Clone)]
pub(crate) struct Conversion {
    pub(super) from: u32,
    old: TypeId,
    pub(super) new: (TypeId, &'static str),
    convert: Arc<Convert>,
    /// It looks at the event's entity, so the file must first be read without its events.
    pub(crate) needs_world: bool,
}

impl Conversion {
    pub(crate) fn new<Old: 'static, New: 'static>(
        from: u32,
        upgrade: impl Fn(Old, Entity, &World) -> Option<New> + Send + Sync + 'static,
        needs_world: bool,
    ) -> Self {
        Self {
            from,
            old: TypeId::of::<Old>(),
            new: (TypeId::of::<New>(), type_name::<New>()),
            // An earlier upgrade may have gone straight to a later type.
            convert: Arc::new(move |event, entity, world| match event.downcast() {
                Ok(old) => Some(Box::new(upgrade(*old, entity, world)?)),
                Err(other) => Some(other),
            }),
            needs_world,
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

/// What the old events of one list are converted with.
#[derive(Clone, Copy)]
pub(crate) struct Converting<'a> {
    pub(super) chain: &'a [Conversion],
    /// `None` while the file is read to get this. Every event is then dropped.
    pub(super) world: Option<&'a World>,
    /// That of each row of a column, if any conversion needs them.
    pub(super) entities: &'a [Entity],
}

impl Converting<'_> {
    fn convert<E: 'static>(self, old: impl Any, entity: Entity) -> Option<E> {
        let (old, world): (Box<dyn Any>, _) = (Box::new(old), self.world?);
        let new =
            (self.chain.iter()).try_fold(old, |it, step| (step.convert)(it, entity, world))?;
        Some(*new.downcast().expect("the chain was checked to end in `E`"))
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
            news: |input, converting| {
                let list = input.read::<Vec<News<Old>>>()?.into_iter();
                let list = list.filter_map(
                    |News {
                         entity,
                         ticket,
                         event,
                     }| {
                        let event = converting.convert::<E>(event, entity)?;
                        Some(News {
                            entity,
                            ticket,
                            event,
                        })
                    },
                );
                Ok(AnyList::new(list.collect()))
            },
            inputs: |input, converting| {
                let list = input.read::<Vec<Recorded<Old>>>()?.into_iter();
                let list = list.filter_map(
                    |Recorded {
                         after,
                         input: (target, event),
                         lineage,
                     }| {
                        let input = (target, converting.convert::<E>(event, target)?);
                        Some(Recorded {
                            after,
                            input,
                            lineage,
                        })
                    },
                );
                Ok(AnyList::new(list.collect()))
            },
        };
        readers.and::<E, Old, Scheduled<E>>()
    }

    /// Adds a component that holds events.
    pub(crate) fn and<E: Event, Old: DeserializeOwned + 'static, T>(mut self) -> Self
    where
        T: HoldsEvents<E> + Component + Clone + Serialize,
    {
        self.columns
            .push((TypeId::of::<T>(), |input, most, converting| {
                let holder = Holder::<E, Old, T>(converting, Cell::new(0), PhantomData);
                let rows = Rows(most, &holder).deserialize(input)?;
                Ok(column::saved(rows.into_iter().flatten().collect()))
            }));
        self
    }
}

/// With the number of the next row.
struct Holder<'a, E, Old, T>(Converting<'a>, Cell<usize>, PhantomData<(E, Old, T)>);

impl<'de, E: Event, Old, T> DeserializeSeed<'de> for &Holder<'_, E, Old, T>
where
    Old: DeserializeOwned + 'static,
    T: HoldsEvents<E>,
{
    type Value = Option<T>;

    fn deserialize<D: Deserializer<'de>>(self, stored: D) -> Result<Option<T>, D::Error> {
        let entity = self.0.entities.get(self.1.replace(self.1.get() + 1));
        let was_read = Cell::new(false);
        let read = T::read_old(stored, |old: Old| {
            was_read.set(true);
            self.0
                .convert(old, entity.copied().unwrap_or(Entity::DANGLING))
        });
        // One that cannot do without its events refuses them only once it has been read.
        match read {
            Err(_) if self.0.world.is_none() && was_read.get() => Ok(None),
            read => read.map(Some),
        }
    }
}
