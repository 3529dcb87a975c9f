//! A vector whose copies share all but a page or two.

use std::ops::{Index, IndexMut};

use super::Shared;

pub(crate) const PAGE: usize = 64;

/// The first page is held directly, so that a short one costs what a `Vec` does.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Paged<T> {
    first: Vec<T>,
    later: Vec<Shared<Vec<T>>>,
}

impl<T> Paged<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.later.last().map_or(self.first.len(), |last| self.later.len() * PAGE + last.len())
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> Option<&T> {
        self.first.get(at).or_else(|| self.later.get((at / PAGE).checked_sub(1)?)?.get(at % PAGE))
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        (0..self.len()).map(|at| &self[at])
    }

    #[inline]
    pub(crate) fn first_page(&self) -> &[T] {
        &self.first
    }

    #[inline(never)]
    fn past_first(&self, at: usize) -> &T {
        &self.later[at / PAGE - 1][at % PAGE]
    }
}

impl<T: Clone> Paged<T> {
    pub(crate) fn push(&mut self, item: T) {
        match self.later.last_mut() {
            None if self.first.len() < PAGE => self.first.push(item),
            Some(last) if last.len() < PAGE => last.edit().push(item),
            _ => self.later.push(Shared::new(vec![item])),
        }
    }

    /// An item to change, after defaults have been added as far as it.
    #[inline]
    pub(crate) fn reach(&mut self, at: usize) -> &mut T
    where
        T: Default,
    {
        (self.len()..=at).for_each(|_| self.push(T::default()));
        &mut self[at]
    }
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { first: Vec::new(), later: Vec::new() }
    }
}

impl<T> Index<usize> for Paged<T> {
    type Output = T;

    #[inline]
    fn index(&self, at: usize) -> &T {
        self.first.get(at).unwrap_or_else(|| self.past_first(at))
    }
}

impl<T: Clone> IndexMut<usize> for Paged<T> {
    #[inline]
    fn index_mut(&mut self, at: usize) -> &mut T {
        match at.checked_sub(PAGE) {
            None => &mut self.first[at],
            Some(at) => &mut self.later[at / PAGE].edit()[at % PAGE],
        }
    }
}

impl<T: Clone> FromIterator<T> for Paged<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut all = Self::default();
        items.into_iter().for_each(|item| all.push(item));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shared::fingerprint;

    #[test]
    fn an_edit_to_a_copy_leaves_the_original_and_can_be_undone() {
        for len in [1, PAGE - 1, PAGE, PAGE + 1, 2 * PAGE, 3 * PAGE + 5] {
            let original: Paged<usize> = (0..len).collect();
            let before = fingerprint(&original);
            let mut copy = original.clone();
            copy[len - 1] = usize::MAX;
            assert_ne!(fingerprint(&copy), before);
            copy[len - 1] = len - 1;
            assert_eq!(fingerprint(&copy), before);
            *copy.reach(len + PAGE) = 7;
            assert_eq!((copy.len(), copy[len], copy[len + PAGE]), (len + PAGE + 1, 0, 7));
            assert!(original.iter().copied().eq(0..len));
            assert_eq!((original.get(len - 1), original.get(len)), (Some(&(len - 1)), None));
        }
    }
}
