//! Deals that follow each other from one deck, as when a loop draws a card and takes it out.
//!
//! If the circuit only ever adds their cards together, they are as good as one larger deal, and no
//! state need remember what is left of each card.

use dashu_int::UBig;

use super::gates::{Circuit, Wire};
use super::schedule::Columns;
use super::{Source, Supply, Ways};

/// The most sources back that a deal is looked for.
const REACH: usize = 8;

/// The same sources, with the first of each such run dealing for all, and the others dealing nothing.
pub(super) fn join(circuit: &Circuit, sources: &[Source], outputs: &[Wire]) -> Vec<Source> {
    // For each source, the one whose leavings it deals from, with that one's deck. None has two such.
    let mut follows = Vec::<Option<(usize, Supply)>>::new();
    for (at, source) in sources.iter().enumerate() {
        let is_free = |before: &usize| !follows.iter().flatten().any(|it| it.0 == *before);
        let deck =
            |before| Some((before, deck_before(circuit, (before, &sources[before]), source)?));
        follows
            .push((at.saturating_sub(REACH)..at).rev().filter_map(deck).find(|it| is_free(&it.0)));
    }
    let mut joined = sources.to_vec();
    if follows.iter().all(Option::is_none) {
        return joined;
    }
    let mut columns = Columns::default();
    outputs.iter().for_each(|&output| columns.need(circuit, output));
    for (source, _) in sources.iter().zip(&follows).filter(|(_, deck)| deck.is_none()) {
        columns.need(circuit, source.size);
        if let Supply::Deck(stocks, _) = &source.supply {
            stocks.iter().for_each(|&stock| columns.need(circuit, stock));
        }
    }
    for (at, deck) in follows.into_iter().enumerate().rev() {
        let of = |source: usize| circuit.variables(source).map(|gate| columns.by_gate.get(&gate));
        if let Some((before, deck)) = deck.filter(|(before, _)| of(*before).eq(of(at))) {
            let cards = std::mem::replace(&mut joined[at].size, Wire::ZERO).offset;
            joined[before].size.offset += cards;
            joined[before].supply = deck;
        }
    }
    joined
}

/// If a source deals from what an earlier one has left, and both sizes are known: that one's deck.
fn deck_before(
    circuit: &Circuit,
    (at, before): (usize, &Source),
    source: &Source,
) -> Option<Supply> {
    let Supply::Deck(left, cards) = &source.supply else { return None };
    let (dealt, counts) =
        (source.size.constant().and(before.size.constant())?, circuit.variables(at));
    if counts.len() != left.len() {
        return None;
    }
    let whole = left
        .iter()
        .zip(counts)
        .map(|(&left, count)| circuit.terms([(left, 1), (Wire::of(count), 1)]));
    match &before.supply {
        Supply::Deck(stocks, _) => whole
            .eq(stocks.iter().map(|&it| circuit.terms([(it, 1)])))
            .then(|| before.supply.clone()),
        // One card from a known deck is a die.
        Supply::Dice(die) => {
            let stocks =
                whole.map(|(terms, stock)| u32::try_from(stock).ok().filter(|_| terms.is_empty()));
            let stocks: Vec<_> = stocks.collect::<Option<_>>()?;
            let ways = Ways::new(
                stocks.iter().map(|&it| it.into()).collect(),
                UBig::from((cards + 1) as u64),
            );
            let stocks = stocks.into_iter().map(|it| Wire::small(it as i32)).collect();
            (dealt == 1 && (&ways.each, &ways.total) == (&die.each, &die.total))
                .then_some(Supply::Deck(stocks, cards + 1))
        }
    }
}
