//! The memory of which contacts have been reported and are not over yet.

use std::collections::BTreeMap;

use hecs::Entity;

/// Names one body for good: an entity can lose its body and get another, but a space never gives
/// a serial number twice. Ties are broken by it, never by entity ids or storage order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Tag {
    pub(super) serial: u64,
    pub(super) entity: Entity,
}

/// The bodies that this one is passing through, is inside, or holds. Both sides of a pair keep the
/// link, but for walls, which keep none.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Links {
    /// Inline, because every hit makes a link and most bounces undo it at once.
    first: Option<Tag>,
    rest: Option<Box<Rest>>,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Rest {
    entities: BTreeMap<u64, Entity>,
    /// Links added since the dead were last cleared out.
    added: u32,
}

impl Links {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.first.is_none() && self.rest.is_none()
    }

    #[inline]
    pub(super) fn contains(&self, tag: Tag) -> bool {
        self.first == Some(tag)
            || self
                .rest
                .as_ref()
                .is_some_and(|rest| rest.entities.contains_key(&tag.serial))
    }

    /// True when enough links have been added to pay for a look for dead ones.
    #[inline]
    pub(super) fn insert(&mut self, tag: Tag) -> bool {
        if self.first.is_none() {
            self.first = Some(tag);
            return false;
        }
        let rest = self.rest.get_or_insert_default();
        rest.entities.insert(tag.serial, tag.entity);
        rest.added = rest.added.saturating_add(1);
        let due = rest.added as usize > 8 + rest.entities.len() / 2;
        if due {
            rest.added = 0;
        }
        due
    }

    #[inline]
    pub(super) fn remove(&mut self, tag: Tag) {
        if self.first == Some(tag) {
            self.first = None;
        } else if let Some(rest) = &mut self.rest {
            rest.entities.remove(&tag.serial);
            if rest.entities.is_empty() {
                self.rest = None;
            }
        }
    }

    /// In no useful order.
    pub(super) fn iter(&self) -> impl Iterator<Item = Tag> {
        let rest = self.rest.iter().flat_map(|rest| &rest.entities);
        self.first
            .into_iter()
            .chain(rest.map(|(&serial, &entity)| Tag { serial, entity }))
    }

    /// Oldest body first.
    pub(super) fn sorted(&self) -> Vec<Tag> {
        let mut tags: Vec<Tag> = self.iter().collect();
        tags.sort();
        tags
    }
}
