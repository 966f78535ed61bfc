//! The component that holds goods, and how goods are named.

use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::io::Write;

use hashbrown::HashSet;
use hecs::Entity;
use smallvec::SmallVec;

use super::line::{Line, Side};
use super::parked::Parked;
use crate::scheduled::Tie;
use crate::{Error, Event, Scheduler};

/// A type whose values name goods: `impl Good for Item {}`. `()` is the good of a store that has only one.
///
/// A good is known and saved by what `Debug` prints, so keep that as you would a serde name.
pub trait Good: Debug {}

impl Good for () {}
impl Good for str {}
impl Good for String {}
impl<G: Good + ?Sized> Good for &G {}

/// So many of a good: `(Item::Iron, 2)`, or plain `2` in a store of one good.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Amount {
    /// Empty for `()`.
    pub(super) name: SmallVec<[u8; 32]>,
    pub(super) count: u32,
}

impl Amount {
    /// Assignment that does not copy an empty name.
    #[cfg(feature = "script")]
    #[inline(always)]
    pub(crate) fn set(&mut self, new: Self) {
        self.count = new.count;
        if !(new.name.is_empty() && self.name.is_empty()) {
            self.name = new.name;
        }
    }
}

impl From<u32> for Amount {
    #[inline]
    fn from(count: u32) -> Self {
        let name = SmallVec::new();
        Self { name, count }
    }
}

impl<G: Good> From<(G, u32)> for Amount {
    fn from((good, count): (G, u32)) -> Self {
        let mut text = SmallVec::<[u8; 32]>::new();
        _ = write!(text, "{good:?}");
        let name = match &text[..] {
            b"()" => SmallVec::new(),
            [b'"', name @ .., b'"'] | name => name.into(),
        };
        Self { name, count }
    }
}

/// The component with whole counts of goods, which share one capacity. Change it through the
/// [`Sim`](crate::Sim). A clone has the same goods, and no line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Stored")
)]
pub struct Store {
    #[cfg(feature = "serde")]
    version: crate::versioned::Version,
    pub(super) capacity: u32,
    /// Requests know a good by its index, so none is ever removed.
    pub(super) goods: Goods,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) books: Books,
}

type Goods = SmallVec<[(Box<str>, u32); 1]>;

/// What follows from the deals and the scripts on a store. It is no part of the store's value.
#[derive(Default)]
pub(super) struct Books {
    /// In order of turn. There are none while it has parties.
    pub(super) parked: SmallVec<[Parked; 1]>,
    /// `None` until the first request, so that a store that only scripts use stays small.
    pub(super) requests: Option<Box<Requests>>,
    /// Who has last had goods, and room, by [`Side`].
    pub(super) last_served: [Option<Entity>; 2],
    pub(super) tie: Tie,
}

#[derive(Default)]
pub(super) struct Requests {
    /// For each good, by [`Side`].
    pub(super) lines: Vec<[Line; 2]>,
    /// All who have a request or a claim here.
    pub(super) parties: HashSet<Entity>,
}

impl Store {
    /// An empty store with room for so many.
    pub fn new(capacity: u32) -> Self {
        Self {
            #[cfg(feature = "serde")]
            version: crate::versioned::Version,
            capacity,
            goods: Goods::new(),
            books: Books::default(),
        }
    }

    /// A full store of one good: so many beds, or a pile.
    pub fn full(count: u32) -> Self {
        let mut store = Self::new(count);
        store.goods.push((Box::default(), count));
        store
    }

    /// Starts it with so many of a good.
    ///
    /// # Errors
    ///
    /// [`Error::BadArgument`] if they do not fit, or if it would have goods with and without names.
    pub fn with(mut self, amount: impl Into<Amount>) -> Result<Self, Error> {
        self.set(&amount.into()).map(|_| self)
    }

    /// Who has last put goods in, for finding out why it is empty. It is not saved, so let no rule depend on it.
    pub fn last_giver(&self) -> Option<Entity> {
        self.books.last_served[Side::Room as usize]
    }

    /// The same for taking goods out.
    pub fn last_taker(&self) -> Option<Entity> {
        self.books.last_served[Side::Goods as usize]
    }

    /// How many it can hold, of all goods together.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// How many it holds, of all goods together. What is claimed counts until it is taken.
    #[inline]
    pub fn total(&self) -> u32 {
        self.goods.iter().map(|good| good.1).sum()
    }

    /// How many of this good it holds.
    pub fn count(&self, good: impl Good) -> u32 {
        (self.find(&(good, 0).into())).map_or(0, |good| self.goods[good].1)
    }

    /// How many of this good are neither claimed nor about to be taken.
    pub fn free(&self, good: impl Good) -> u32 {
        (self.find(&(good, 0).into())).map_or(0, |good| self.spare(good, Side::Goods).max(0) as u32)
    }

    /// The room that is neither filled, claimed nor about to be filled.
    pub fn room(&self) -> u32 {
        self.spare(0, Side::Room).max(0) as u32
    }

    /// The name and the count of each good that it has.
    pub fn goods(&self) -> impl Iterator<Item = (&str, u32)> {
        let present = self.goods.iter().filter(|good| good.1 > 0);
        present.map(|(name, count)| (&**name, *count))
    }

    /// Who waits for this good and for how many, in order, less the suspended and the frozen.
    pub fn takers(&self, good: impl Good) -> impl Iterator<Item = (Entity, u32)> {
        self.waiting((good, 0).into(), Side::Goods)
    }

    /// The same for those who wait for room for this good.
    pub fn putters(&self, good: impl Good) -> impl Iterator<Item = (Entity, u32)> {
        self.waiting((good, 0).into(), Side::Room)
    }

    fn waiting(&self, good: Amount, side: Side) -> impl Iterator<Item = (Entity, u32)> {
        let good = self.find(&good);
        let lines = good.and_then(|it| self.lines().get(it));
        let places = (lines.into_iter()).flat_map(move |it| it[side as usize].iter());
        let parked = self.books.parked.iter();
        let parked = parked.filter(move |it| (Some(it.good.into()), it.side) == (good, side));
        (places.map(|place| (place.asker, place.count)))
            .chain(parked.map(|it| (it.other, it.count.into())))
    }

    /// If it was moved to this entity, its old parties hear that it has gone.
    #[inline(always)]
    pub(crate) fn tie<E: Event>(&mut self, entity: Entity, scheduler: &Scheduler<E>) {
        if !self.books.tie.is_to(entity) {
            self.start_books(scheduler.tie(entity));
        }
    }

    #[cold]
    fn start_books(&mut self, tie: Tie) {
        Self::new(0).books = std::mem::take(&mut self.books);
        self.books.tie = tie;
    }

    fn lines(&self) -> &[[Line; 2]] {
        self.books.requests.as_ref().map_or(&[], |it| &it.lines)
    }

    pub(super) fn parties(&self) -> impl Iterator<Item = Entity> {
        self.books
            .requests
            .iter()
            .flat_map(|it| &it.parties)
            .copied()
    }

    #[inline]
    pub(super) fn requests(&mut self) -> &mut Requests {
        let requests = self.books.requests.get_or_insert_default();
        if requests.lines.len() < self.goods.len() {
            requests
                .lines
                .resize_with(self.goods.len(), Default::default);
        }
        requests
    }

    /// The goods or the room that nobody has reserved. Below zero only while the game has taken too much.
    pub(super) fn spare(&self, good: usize, side: Side) -> i64 {
        let reserved = |lines: &[Line; 2]| lines[side as usize].reserved;
        let lines = self.lines();
        match side {
            Side::Goods => i64::from(self.goods[good].1) - lines.get(good).map_or(0, reserved),
            Side::Room => {
                i64::from(self.capacity - self.total()) - lines.iter().map(reserved).sum::<i64>()
            }
        }
    }

    #[inline]
    pub(super) fn find(&self, amount: &Amount) -> Option<usize> {
        let is_it = |name: &[u8]| {
            name.len() == amount.name.len() && (name.is_empty() || *name == *amount.name)
        };
        self.goods.iter().position(|good| is_it(good.0.as_bytes()))
    }

    pub(super) fn find_or_add(&mut self, amount: &Amount) -> usize {
        self.find(amount).unwrap_or_else(|| {
            let name = String::from_utf8_lossy(&amount.name);
            self.goods.push((name.into(), 0));
            self.goods.len() - 1
        })
    }

    /// A request for a good without a name would wait for ever beside those that have one.
    pub(super) fn check_naming(&self, amount: &Amount) -> Result<(), Error> {
        match self.goods.first() {
            Some((name, _)) if name.is_empty() != amount.name.is_empty() => Err(mixed_naming()),
            _ => Ok(()),
        }
    }

    /// Returns the good's index.
    pub(super) fn set(&mut self, amount: &Amount) -> Result<usize, Error> {
        self.check_naming(amount)?;
        let others = self.total() - self.find(amount).map_or(0, |good| self.goods[good].1);
        check_fit(u64::from(others) + u64::from(amount.count), self.capacity)?;
        let good = self.find_or_add(amount);
        self.goods[good].1 = amount.count;
        Ok(good)
    }
}

pub(super) fn mixed_naming() -> Error {
    Error::bad_argument(
        "either all of a store's goods have names, as in `(Item::Iron, 2)`, or it has one with none",
    )
}

pub(super) fn check_fit(count: u64, capacity: u32) -> Result<(), Error> {
    match count <= capacity.into() {
        true => Ok(()),
        false => Err(Error::bad_argument(format!(
            "{count} cannot be in a store that holds at most {capacity}"
        ))),
    }
}

/// What is left of a store that has gone: a clone, its parties, and who was parked at it.
pub(super) type Remains = (Store, Vec<Entity>, Vec<Entity>);

impl Store {
    pub(super) fn remains(&self) -> Remains {
        let parked = self.books.parked.iter().map(|it| it.other);
        (self.clone(), self.parties().collect(), parked.collect())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.books.tie.post(|| self.remains());
    }
}

impl Clone for Books {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Books {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Books {}

impl Hash for Books {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Debug for Books {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename = "Store")]
struct Stored {
    #[serde(rename = "version")]
    _version: crate::versioned::Version,
    capacity: u32,
    goods: Goods,
}

#[cfg(feature = "serde")]
impl TryFrom<Stored> for Store {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        let total = stored.goods.iter().map(|good| u64::from(good.1)).sum();
        check_fit(total, stored.capacity)?;
        let mut store = Self::new(stored.capacity);
        store.goods = stored.goods;
        Ok(store)
    }
}
