//! Values that their copies share until one of them changes.

mod layered;
mod paged;

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::OnceLock;

// It has no weak count, so an edit needs no atomic write.
use triomphe::Arc;

use xxhash_rust::xxh3::xxh3_128;

pub(crate) use layered::Layered;
pub(crate) use paged::{PAGE, Paged};

/// Copying one costs a count, and hashing it a second time costs nothing.
#[derive(Debug, Default)]
pub(crate) struct Shared<T>(Arc<Inner<T>>);

#[derive(Debug, Default)]
struct Inner<T> {
    value: T,
    fingerprint: OnceLock<u128>,
}

impl<T: Clone> Shared<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Arc::new(Inner { value, fingerprint: OnceLock::new() }))
    }

    #[inline(always)]
    pub(crate) fn edit(&mut self) -> &mut T {
        if !self.0.is_unique() {
            self.detach();
        }
        let inner = Arc::get_mut(&mut self.0).expect("no other copy is left");
        inner.fingerprint = OnceLock::new();
        &mut inner.value
    }

    #[inline(never)]
    fn detach(&mut self) {
        *self = Self::new(self.0.value.clone());
    }

    /// Whether neither has been edited since one was copied from the other.
    #[inline]
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.value
    }
}

impl<T: Hash> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.fingerprint.get_or_init(|| fingerprint(&self.0.value)).hash(state);
    }
}

/// 128 bits of hash, which is enough to stand for the value: among a billion states, the chance
/// that any two collide is under 1e-20.
pub(crate) fn fingerprint(value: &impl Hash) -> u128 {
    let mut block = BlockHasher { bytes: [0; BLOCK], filled: 0 };
    value.hash(&mut block);
    block.digest()
}

/// The longest input that XXH3 hashes without setting up for a stream.
const BLOCK: usize = 240;

/// Gathers many small writes. A full block is replaced by its hash.
struct BlockHasher {
    bytes: [u8; BLOCK],
    filled: usize,
}

impl BlockHasher {
    fn digest(&self) -> u128 {
        xxh3_128(&self.bytes[..self.filled])
    }

    #[inline(never)]
    fn overflow(&mut self, bytes: &[u8]) {
        let (fits, rest) = bytes.split_at(BLOCK - self.filled);
        self.write(fits);
        let digest = self.digest().to_le_bytes();
        self.filled = 0;
        self.write(&digest);
        rest.chunks(BLOCK / 2).for_each(|chunk| self.write(chunk));
    }
}

impl Hasher for BlockHasher {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        match self.bytes.get_mut(self.filled..self.filled + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.filled += bytes.len();
            }
            None => self.overflow(bytes),
        }
    }

    /// Lengths and the tags of variants are small, so that four bytes hold them.
    #[inline(always)]
    fn write_usize(&mut self, value: usize) {
        self.write_u32(value as u32);
    }

    fn finish(&self) -> u64 {
        self.digest() as u64
    }
}
