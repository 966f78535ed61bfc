//! Which entities and kinds the user wants to see, and to stop at.

use std::collections::BTreeSet;

use hecs_desk::hecs::Entity;

use crate::source::Source;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Filter {
    pub(crate) search: String,
    pub(crate) hidden_kinds: BTreeSet<usize>,
    /// Whether entities with no event in view have rows too.
    pub(crate) at_rest: bool,
}

impl Filter {
    pub(crate) fn shows(&self, kind: usize) -> bool {
        !self.hidden_kinds.contains(&kind)
    }

    pub(crate) fn search(&self) -> Search {
        let text = self.search.trim().to_lowercase();
        match text.parse() {
            Ok(id) => Search::Id(id),
            Err(_) if text.is_empty() => Search::All,
            Err(_) => Search::Words(text.split_whitespace().map(str::to_owned).collect()),
        }
    }
}

pub(crate) enum Search {
    All,
    Id(u32),
    /// Each is part of the entity's label. A number must be a whole word of it.
    Words(Vec<String>),
}

impl Search {
    pub(crate) fn finds(&self, source: &dyn Source, entity: Entity) -> bool {
        match self {
            Self::All => true,
            Self::Id(id) => entity.id() == *id,
            Self::Words(words) => {
                let label = source.label(entity).to_lowercase();
                words.iter().all(|word| match word.parse::<u32>() {
                    Ok(_) => label.split(' ').any(|part| part == word),
                    Err(_) => label.contains(word),
                })
            }
        }
    }

    /// How many entities it can look at in a frame. Making a name is what takes time.
    pub(crate) fn budget(&self) -> usize {
        match self {
            Self::All | Self::Id(_) => 100_000,
            Self::Words(_) => 5_000,
        }
    }
}

/// The kinds and the entities to pause at.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Stops {
    pub(crate) kinds: Vec<usize>,
    pub(crate) entities: Vec<Entity>,
}

pub(crate) fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T) {
    match list.iter().position(|listed| *listed == item) {
        Some(index) => _ = list.remove(index),
        None => list.push(item),
    }
}
