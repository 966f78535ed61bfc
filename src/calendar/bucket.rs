//! Unsorted entries in chains of pooled chunks, so that no bucket keeps its peak size.

use std::mem;

use super::Entry;

pub(super) const CHUNK: usize = 32;

struct Chunk {
    entries: [Entry; CHUNK],
    next: Stack,
}

#[derive(Default)]
struct Stack(Option<Box<Chunk>>);

impl Stack {
    #[inline]
    fn push(&mut self, mut chunk: Box<Chunk>) {
        mem::swap(&mut chunk.next, self);
        // The chunk came with no link, so there is nothing here to drop.
        mem::forget(self.0.replace(chunk));
    }

    #[inline]
    fn pop(&mut self) -> Option<Box<Chunk>> {
        let mut chunk = self.0.take()?;
        mem::swap(&mut chunk.next, self);
        Some(chunk)
    }
}

impl Drop for Stack {
    // The derived drop would recurse once for each chunk.
    #[inline]
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}

/// The chunks that no bucket is using.
#[derive(Default)]
pub(super) struct Pool {
    free: Stack,
    allocated: usize,
}

impl Pool {
    /// Makes sure of this many chunks, in use or free.
    pub(super) fn reserve(&mut self, chunks: usize) {
        while self.allocated < chunks {
            let chunk = self.allocate();
            self.free.push(chunk);
        }
    }

    #[cold]
    fn allocate(&mut self) -> Box<Chunk> {
        self.allocated += 1;
        Box::new(Chunk {
            entries: [Entry::default(); CHUNK],
            next: Stack::default(),
        })
    }
}

/// Every chunk is full but the top one. The length is kept here so that a push only writes to its
/// chunk, and need not wait for it to reach the cache.
#[derive(Default)]
struct Chain {
    chunks: Stack,
    len: usize,
}

impl Chain {
    #[inline(always)]
    fn push(&mut self, entry: Entry, pool: &mut Pool) {
        let index = self.len % CHUNK;
        if index == 0 {
            self.chunks
                .push(pool.free.pop().unwrap_or_else(|| pool.allocate()));
        }
        if let Some(chunk) = &mut self.chunks.0 {
            chunk.entries[index] = entry;
        }
        self.len += 1;
    }

    #[inline]
    fn top_len(&self) -> usize {
        self.len.wrapping_sub(1) % CHUNK + 1
    }

    fn slices(&self) -> impl Iterator<Item = &[Entry]> {
        let chunks =
            std::iter::successors(self.chunks.0.as_deref(), |chunk| chunk.next.0.as_deref());
        let mut len = self.top_len();
        chunks.map(move |chunk| &chunk.entries[..mem::replace(&mut len, CHUNK)])
    }

    /// Oldest first: the entries of one instant then need no sorting.
    #[inline]
    fn drain(&mut self, pool: &mut Pool, take: &mut impl FnMut(&[Entry], &mut Pool)) {
        if self.len > CHUNK {
            let mut newest_first = mem::take(&mut self.chunks);
            while let Some(chunk) = newest_first.pop() {
                self.chunks.push(chunk);
            }
        }
        while let Some(chunk) = self.chunks.pop() {
            let len = self.len.min(CHUNK);
            self.len -= len;
            take(&chunk.entries[..len], pool);
            pool.free.push(chunk);
        }
    }
}

#[derive(Default)]
pub(super) struct Bucket {
    entries: Chain,
    /// What a sweep that stopped in this bucket has yet to see.
    unswept: Chain,
}

impl Bucket {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.entries.len + self.unswept.len
    }

    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry, pool: &mut Pool) {
        self.entries.push(entry, pool);
    }

    /// One of the keys, and the bits in which any other differs from it.
    pub(super) fn spread(&self) -> (u128, u128) {
        let mut slices = self
            .entries
            .slices()
            .chain(self.unswept.slices())
            .peekable();
        let first = slices.peek().map_or(0, |entries| entries[0].key());
        (
            first,
            slices
                .flatten()
                .fold(0, |bits, entry| bits | entry.key() ^ first),
        )
    }

    #[inline]
    pub(super) fn drain(&mut self, pool: &mut Pool, mut take: impl FnMut(&[Entry], &mut Pool)) {
        if self.unswept.len != 0 {
            self.unswept.drain(pool, &mut take);
        }
        self.entries.drain(pool, &mut take);
    }

    /// Filters one chunk through `keep`. Returns whether that was the last.
    pub(super) fn sweep(
        &mut self,
        pool: &mut Pool,
        keep: &mut impl FnMut(&mut [Entry]) -> usize,
    ) -> bool {
        if self.unswept.len == 0 {
            mem::swap(&mut self.entries, &mut self.unswept);
        }
        if let Some(mut chunk) = self.unswept.chunks.pop() {
            let len = self.unswept.top_len();
            self.unswept.len -= len;
            let kept = keep(&mut chunk.entries[..len]);
            for &entry in &chunk.entries[..kept] {
                self.push(entry, pool);
            }
            pool.free.push(chunk);
        }
        self.unswept.len == 0
    }
}
