//! A snapshot's unheard news, which a schema can write and read although it has no serde bounds.

use std::collections::VecDeque;

use serde::de::{self, DeserializeOwned, DeserializeSeed};
use serde::{Deserializer, Serialize};

use crate::scheduler::News;

pub(super) type Unheard<E> = VecDeque<News<E>>;

type Read<E> = fn(&mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<Unheard<E>>;

pub(super) struct NewsCodec<E> {
    pub(super) values: fn(&Unheard<E>) -> &dyn erased_serde::Serialize,
    pub(super) read: Read<E>,
}

impl<E: Serialize + DeserializeOwned> NewsCodec<E> {
    pub(super) fn new() -> Self {
        Self {
            values: |news| news,
            read: |deserializer| erased_serde::deserialize(deserializer),
        }
    }
}

impl<E> Clone for NewsCodec<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for NewsCodec<E> {}

impl<'de, E> DeserializeSeed<'de> for NewsCodec<E> {
    type Value = Unheard<E>;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<Unheard<E>, D::Error> {
        let mut erased = <dyn erased_serde::Deserializer<'_>>::erase(value);
        (self.read)(&mut erased).map_err(de::Error::custom)
    }
}
