//! Parts of a world that its copies share until one of them changes.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

/// Copying one costs a count, and hashing it a second time costs nothing.
#[derive(Debug, Default)]
pub(crate) struct Shared<T>(Arc<Inner<T>>);

#[derive(Clone, Debug, Default)]
struct Inner<T> {
    value: T,
    fingerprint: OnceLock<u128>,
}

impl<T: Clone> Shared<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Arc::new(Inner { value, fingerprint: OnceLock::new() }))
    }

    #[inline]
    pub(crate) fn edit(&mut self) -> &mut T {
        let inner = Arc::make_mut(&mut self.0);
        inner.fingerprint = OnceLock::new();
        &mut inner.value
    }

    /// Whether neither has been edited since one was copied from the other.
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
    let mut bytes = Bytes(SmallVec::new());
    value.hash(&mut bytes);
    xxhash_rust::xxh3::xxh3_128(&bytes.0)
}

struct Bytes(SmallVec<[u8; 2048]>);

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }
}
