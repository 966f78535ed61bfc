use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The contents of a store, oldest first, from which any item can be taken without a search. One
/// entity may be among them several times.
#[derive(Clone, Debug, Default)]
pub(crate) struct Items {
    in_order: BTreeMap<u64, Entity>,
    /// The bits of each entity, with its key in `in_order`.
    by_entity: BTreeSet<(u64, u64)>,
}

impl Items {
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Entity> + ExactSizeIterator {
        self.in_order.values().inspect(|_| super::count_step())
    }

    pub(crate) fn push(&mut self, item: Entity) {
        let key = self
            .in_order
            .last_key_value()
            .map_or(0, |(last, _)| last + 1);
        self.in_order.insert(key, item);
        self.by_entity.insert((item.to_bits().get(), key));
    }

    pub(crate) fn contains(&self, item: Entity) -> bool {
        self.key_of(item).is_some()
    }

    /// Removes the item that is `wanted`, or with `None` the oldest.
    pub(crate) fn take(&mut self, wanted: Option<Entity>) -> Option<Entity> {
        let key = match wanted {
            Some(item) => self.key_of(item)?,
            None => *self.in_order.first_key_value()?.0,
        };
        let item = self.in_order.remove(&key)?;
        self.by_entity.remove(&(item.to_bits().get(), key));
        Some(item)
    }

    fn key_of(&self, item: Entity) -> Option<u64> {
        let bits = item.to_bits().get();
        let mut copies = self.by_entity.range((bits, 0)..=(bits, u64::MAX));
        copies.next().map(|&(_, key)| key)
    }
}

impl Serialize for Items {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.in_order.values())
    }
}

impl<'de> Deserialize<'de> for Items {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut items = Self::default();
        for item in Vec::deserialize(deserializer)? {
            items.push(item);
        }
        Ok(items)
    }
}
