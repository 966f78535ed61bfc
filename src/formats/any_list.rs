//! A list of values that hold the game's events, with its type erased.

use std::any::Any;

use serde::{Serialize, de::DeserializeOwned};

use super::old_events::Converting;
use super::reader::{Read, Reader};

/// Only a list that holds old events needs the conversions.
pub(crate) type ReadList = fn(&mut Reader<'_>, Converting<'_>) -> Read<AnyList>;

trait Items: Any + Send + Sync + erased_serde::Serialize {}

impl<T: Any + Send + Sync + Serialize> Items for Vec<T> {}

/// `None` if it is empty.
#[derive(Default)]
pub(crate) struct AnyList(Option<Box<dyn Items>>);

impl AnyList {
    pub(crate) fn new<T: Any + Send + Sync + Serialize>(items: Vec<T>) -> Self {
        Self((!items.is_empty()).then(|| Box::new(items) as _))
    }

    /// A [`ReadList`] for today's events.
    pub(crate) fn read<T: Any + Send + Sync + Serialize + DeserializeOwned>(
        input: &mut Reader<'_>,
        _: Converting<'_>,
    ) -> Read<Self> {
        input.read::<Vec<T>>().map(Self::new)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Empty unless they are of this type.
    pub(crate) fn items<T: Any>(&self) -> &[T] {
        let items = self.0.as_deref().map(|items| items as &dyn Any);
        let items = items.and_then(|items| items.downcast_ref::<Vec<T>>());
        items.map_or(&[], Vec::as_slice)
    }

    pub(crate) fn values(&self) -> &dyn erased_serde::Serialize {
        match &self.0 {
            Some(items) => &**items,
            None => super::column::NOTHING,
        }
    }
}
