//! A map that is cheap to copy and then add a little to.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use triomphe::Arc;

/// Copies share a base, and each keeps its changes on top until they number about the square root of
/// the base's size. It then merges them into a base of its own, which it changes in place.
#[derive(Clone)]
pub(crate) struct Layered<K, V> {
    base: Arc<FxHashMap<K, V>>,
    changes: FxHashMap<K, V>,
}

impl<K: Clone + Eq + Hash, V: Clone> Layered<K, V> {
    #[inline]
    pub(crate) fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.changes.get(key).or_else(|| self.base.get(key))
    }

    /// In no particular order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.base.iter().filter(|(key, _)| !self.changes.contains_key(key)).chain(&self.changes)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        self.writable().0.insert(key, value);
    }

    /// A value to change, which is the default if it had none.
    pub(crate) fn reach(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        let (map, below) = self.writable();
        map.entry(key)
            .or_insert_with_key(|key| below.and_then(|it| it.get(key)).cloned().unwrap_or_default())
    }

    /// The layer that takes a change, and any below it.
    fn writable(&mut self) -> (&mut FxHashMap<K, V>, Option<&FxHashMap<K, V>>) {
        if !self.base.is_unique() && self.changes.len().pow(2) < self.base.len() {
            return (&mut self.changes, Some(&self.base));
        }
        let base = Arc::make_mut(&mut self.base);
        if !self.changes.is_empty() {
            base.extend(std::mem::take(&mut self.changes));
        }
        (base, None)
    }
}

impl<K, V> Default for Layered<K, V> {
    fn default() -> Self {
        Self { base: Arc::default(), changes: FxHashMap::default() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn each_copy_keeps_what_a_plain_map_would() {
        let mut versions = vec![(Layered::<u32, u32>::default(), BTreeMap::new())];
        for step in 0..300 {
            let (mut map, mut plain) = versions[step as usize].clone();
            map.insert(step, step);
            plain.insert(step, step);
            *map.reach(step * 7 % 100) += 1;
            *plain.entry(step * 7 % 100).or_default() += 1;
            versions.push((map, plain));
        }
        for (map, plain) in &versions {
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_unstable();
            assert!(entries.into_iter().eq(plain));
            assert!((0..300).all(|key| map.get(&key) == plain.get(&key)));
        }
    }
}
