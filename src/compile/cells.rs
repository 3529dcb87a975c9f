//! A place for each declaration to keep what is worked out on first use.

use std::ops::Index;
use std::sync::OnceLock;

const PAGE: usize = 256;

type Page<T> = Box<[OnceLock<T>]>;

/// Pages past the first are made when they are reached, so that a large program that plays little
/// is quick to make ready.
pub(crate) struct Cells<T> {
    first: Page<T>,
    later: Page<Page<T>>,
}

fn page<T>(len: usize) -> Page<T> {
    (0..len).map(|_| OnceLock::new()).collect()
}

impl<T> Cells<T> {
    pub(crate) fn new(len: usize) -> Self {
        Self { first: page(len.min(PAGE)), later: page(len.saturating_sub(1) / PAGE) }
    }

    #[inline(never)]
    fn past_first(&self, at: usize) -> &OnceLock<T> {
        &self.later[at / PAGE - 1].get_or_init(|| page(PAGE))[at % PAGE]
    }
}

impl<T> Index<usize> for Cells<T> {
    type Output = OnceLock<T>;

    #[inline]
    fn index(&self, at: usize) -> &OnceLock<T> {
        self.first.get(at).unwrap_or_else(|| self.past_first(at))
    }
}
