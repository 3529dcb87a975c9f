//! Multiplying by a polynomial whose weights repeat, as those of a fair die do.

use super::Weight;

/// The stretches of equal weights other than zero: where each starts, its length and its weight.
pub(super) fn plateaus<W: Weight>(weights: &[W]) -> impl Iterator<Item = (usize, usize, &W)> {
    let mut end = 0;
    weights.chunk_by(W::eq).filter_map(move |plateau| {
        end += plateau.len();
        (plateau[0] != W::default()).then(|| (end - plateau.len(), plateau.len(), &plateau[0]))
    })
}

/// What multiplying by these weights costs, in passes over the other polynomial.
pub(super) fn passes<W: Weight>(weights: &[W]) -> usize {
    plateaus(weights).map(|(_, width, _)| width.min(W::WINDOW)).sum()
}

/// Adds `weights` to `sum` at each of `width` offsets in a row.
///
/// A window is the end of one block of `width` weights and the start of the next. Nothing is
/// subtracted, so small probabilities stay accurate beside large ones.
pub(super) fn add_windows<W: Weight>(sum: &mut [W], weights: &[W], width: usize) {
    for (index, block) in weights.chunks(width).enumerate() {
        let (starts, ends) = sum[index * width..].split_at_mut(width);
        let mut running = W::default();
        for (place, slot) in starts.iter_mut().enumerate() {
            if let Some(weight) = block.get(place) {
                running += weight;
            }
            *slot += &running;
        }
        let mut running = W::default();
        for (slot, weight) in ends.iter_mut().zip(&block[1..]).rev() {
            running += weight;
            *slot += &running;
        }
    }
}
