//! Unsorted entries in chains of pooled chunks, so that no bucket keeps its peak size.

use arrayvec::ArrayVec;

use super::Entry;

pub(super) const CHUNK: usize = 32;

#[repr(C)] // the link shares a cache line with the length
struct Chunk<T> {
    next: Option<Box<Chunk<T>>>,
    entries: ArrayVec<Entry<T>, CHUNK>,
}

/// A stack of chunks.
struct Chain<T>(Option<Box<Chunk<T>>>);

impl<T> Chain<T> {
    #[inline]
    fn push(&mut self, mut chunk: Box<Chunk<T>>) {
        debug_assert!(chunk.next.is_none());
        std::mem::swap(&mut chunk.next, &mut self.0);
        self.0 = Some(chunk);
    }

    #[inline]
    fn pop(&mut self) -> Option<Box<Chunk<T>>> {
        let mut chunk = self.0.take()?;
        self.0 = chunk.next.take();
        Some(chunk)
    }

    fn chunks(&self) -> impl Iterator<Item = &Chunk<T>> {
        std::iter::successors(self.0.as_deref(), |chunk| chunk.next.as_deref())
    }
}

impl<T> Drop for Chain<T> {
    // The derived drop would recurse once for each chunk.
    #[inline]
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}

/// The chunks that no bucket is using.
pub(super) struct Pool<T> {
    free: Chain<T>,
    allocated: usize,
}

impl<T> Pool<T> {
    pub(super) fn new() -> Self {
        Self {
            free: Chain(None),
            allocated: 0,
        }
    }

    /// Makes sure of this many chunks, in use or free.
    pub(super) fn reserve(&mut self, chunks: usize) {
        while self.allocated < chunks {
            let chunk = self.allocate();
            self.free.push(chunk);
        }
    }

    #[cold]
    fn allocate(&mut self) -> Box<Chunk<T>> {
        self.allocated += 1;
        Box::new(Chunk {
            next: None,
            entries: ArrayVec::new(),
        })
    }

    #[inline]
    fn take(&mut self) -> Box<Chunk<T>> {
        self.free.pop().unwrap_or_else(|| self.allocate())
    }

    #[inline]
    fn give(&mut self, mut chunk: Box<Chunk<T>>) {
        chunk.entries.clear();
        self.free.push(chunk);
    }
}

pub(super) struct Bucket<T> {
    chunks: Chain<T>,
    /// What a sweep that stopped in this bucket has yet to see.
    unswept: Chain<T>,
    len: usize,
}

impl<T> Default for Bucket<T> {
    fn default() -> Self {
        Self {
            chunks: Chain(None),
            unswept: Chain(None),
            len: 0,
        }
    }
}

impl<T: Copy> Bucket<T> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn push(&mut self, entry: Entry<T>, pool: &mut Pool<T>) {
        self.len += 1;
        match &mut self.chunks.0 {
            Some(chunk) if !chunk.entries.is_full() => chunk.entries.push(entry),
            _ => {
                let mut chunk = pool.take();
                chunk.entries.push(entry);
                self.chunks.push(chunk);
            }
        }
    }

    /// One of the keys, and the bits in which any other differs from it.
    pub(super) fn spread(&self) -> (u128, u128) {
        let chunks = self.chunks.chunks().chain(self.unswept.chunks());
        let mut keys = chunks.flat_map(|chunk| chunk.entries.iter().map(Entry::key));
        let first = keys.next().unwrap_or(0);
        (first, keys.fold(0, |bits, key| bits | key ^ first))
    }

    /// Empties the bucket, oldest first: the entries of one instant then need no sorting.
    #[inline]
    pub(super) fn drain(
        &mut self,
        pool: &mut Pool<T>,
        mut take: impl FnMut(&[Entry<T>], &mut Pool<T>),
    ) {
        self.len = 0;
        while let Some(chunk) = self.chunks.pop() {
            self.unswept.push(chunk);
        }
        while let Some(chunk) = self.unswept.pop() {
            take(&chunk.entries, pool);
            pool.give(chunk);
        }
    }

    /// Filters one chunk through `keep`. Returns whether that was the last.
    pub(super) fn sweep(
        &mut self,
        pool: &mut Pool<T>,
        keep: &mut impl FnMut(&mut [Entry<T>]) -> usize,
    ) -> bool {
        if self.unswept.0.is_none() {
            std::mem::swap(&mut self.chunks, &mut self.unswept);
        }
        if let Some(mut chunk) = self.unswept.pop() {
            self.len -= chunk.entries.len();
            let kept = keep(&mut chunk.entries);
            for &entry in &chunk.entries[..kept] {
                self.push(entry, pool);
            }
            pool.give(chunk);
        }
        self.unswept.0.is_none()
    }
}
