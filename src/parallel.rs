//! Spreading work over the cores, where the build has threads and the job is worth starting them.

/// The stack of every thread that parses, checks or plays: ample for the deepest nesting allowed.
#[cfg(feature = "parallel")]
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// Applies `work` to each item and keeps their order. Only a `large` job uses other threads.
#[cfg(feature = "parallel")]
pub(crate) fn map<T: Send, R: Send>(
    items: Vec<T>,
    large: bool,
    work: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    use rayon::prelude::*;
    use rayon::{ThreadPool, ThreadPoolBuilder};
    use std::sync::LazyLock;

    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

    if large
        && items.len() > 1
        && let Some(pool) = &*POOL
    {
        return pool.install(|| items.into_par_iter().map(work).collect());
    }
    items.into_iter().map(work).collect()
}

/// Applies `work` to each item in turn.
#[cfg(not(feature = "parallel"))]
pub(crate) fn map<T, R>(items: Vec<T>, _large: bool, work: impl Fn(T) -> R) -> Vec<R> {
    items.into_iter().map(work).collect()
}
