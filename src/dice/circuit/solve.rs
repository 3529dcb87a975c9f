//! The joint odds of a circuit's outputs.
//!
//! A state is a row of wires: the outputs as far as they are known, and how many dice of each chain
//! are still to be placed. Each step reveals one variable in every state that can still depend on it.
//! Dice that the outputs no longer depend on are dropped at once, whatever they show.
//!
//! A probability is weighed by the binomial or hypergeometric chance of each step. A count of ways
//! is weighed only by the dice that the step places, so that every state has the same denominator.

use std::ops::Range;

use dashu_base::BitTest;
use dashu_int::UBig;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::absorb::absorb;
use super::gates::{Circuit, Wire, bit};
use super::join::join;
use super::schedule::{Forest, Order};
use super::substitution::{Change, Substitution};
use super::{Source, Supply};
use crate::FxIndexMap;
use crate::dice::{DiceOdds, TooLarge, Weight, ratio_to_f64};

const MOST_DICE: i64 = 1_000;
const MOST_BITS: usize = 1 << 16;
const MOST_BYTES: usize = 150 << 20;

/// The orders race, and the one that seems nearest to its end goes on. Each has a handicap, by how
/// seldom it is best.
const ORDERS: [(Order, u64); 3] =
    [(Order::Descending, 1), (Order::BySource, 3), (Order::Ascending, 8)];
/// What an order that is not yet tried is taken to need.
const UNTRIED_EFFORT: u64 = 300_000;

/// In the place of a size that has been found out.
const SETTLED: Wire = Wire::small(-1);

type State = SmallVec<[Wire; 6]>;

/// Where a state keeps what is known of a chain.
#[derive(Clone)]
struct Slots {
    left: usize,
    /// Its size, if that depends on other dice.
    size: Option<usize>,
    /// How many cards are left, and then each stock that depends on another deal.
    deck: Range<usize>,
}

struct Run<W> {
    circuit: Circuit,
    forest: Forest,
    sequence: Vec<usize>,
    outputs: usize,
    slots: Vec<Slots>,
    /// By class.
    stocks: Vec<Option<usize>>,
    /// By chain: the steps that it has still to take, last first.
    upcoming: Vec<Vec<usize>>,
    /// The states that wait for each step, and then those that are finished.
    waiting: Vec<FxIndexMap<State, W>>,
    step: usize,
    reveal: Substitution,
    exhaust: Substitution,
    /// `any_way`, by its arguments.
    free: FxHashMap<(usize, i32, i32), W>,
    total: W,
    cut_off: f64,
    /// The effort of one multiplication of weights, and that of the last step for each state.
    arithmetic: u64,
    pace: u64,
}

/// The odds of each row of values that `outputs` can take. It adds its work to the circuit's effort,
/// and gives up when that passes `allowance`.
pub(crate) fn solve<W: Weight>(
    circuit: &mut Circuit,
    sources: &[Source],
    outputs: &[Wire],
    allowance: u64,
) -> Result<DiceOdds<Vec<i64>, W>, TooLarge> {
    let Some((mut fewer, sources, outputs)) = absorb(circuit, sources, outputs) else {
        return race(circuit, sources, outputs, allowance);
    };
    fewer.effort += circuit.effort;
    fewer.has_overflowed |= circuit.has_overflowed;
    let odds = race(&mut fewer, &sources, &outputs, allowance);
    circuit.effort = fewer.effort;
    odds
}

fn race<W: Weight>(
    circuit: &mut Circuit,
    sources: &[Source],
    outputs: &[Wire],
    allowance: u64,
) -> Result<DiceOdds<Vec<i64>, W>, TooLarge> {
    let sources = &join(circuit, sources, outputs);
    let mut entrants: Vec<(Order, u64, Option<Run<W>>)> =
        ORDERS.into_iter().map(|(order, handicap)| (order, handicap, None)).collect();
    while circuit.effort <= allowance && !circuit.has_overflowed {
        let outlook = |at: &usize| {
            let (_, handicap, run) = &entrants[*at];
            handicap * run.as_ref().map_or(UNTRIED_EFFORT, Run::outlook)
        };
        let at = (0..entrants.len()).min_by_key(outlook).ok_or(TooLarge)?;
        let Some(run) = &mut entrants[at].2 else {
            let mut run = Run::new(circuit, sources, outputs, entrants[at].0)?;
            circuit.effort += run.circuit.effort;
            if run.states() == 0 {
                return Ok(run.odds());
            }
            if entrants.iter().flat_map(|it| &it.2).any(|other| other.is_like(&run)) {
                entrants.remove(at);
            } else {
                entrants[at].2 = Some(run);
            }
            continue;
        };
        let before = run.circuit.effort;
        let stepped = run.advance(before + allowance.saturating_sub(circuit.effort));
        circuit.effort += run.circuit.effort - before;
        match stepped {
            Ok(()) if run.states() == 0 => return Ok(run.odds()),
            Ok(()) => {}
            Err(TooLarge) => _ = entrants.remove(at),
        }
    }
    Err(TooLarge)
}

impl<W: Weight> Run<W> {
    fn new(
        whole: &mut Circuit,
        sources: &[Source],
        outputs: &[Wire],
        order: Order,
    ) -> Result<Self, TooLarge> {
        let forest = Forest::new(whole, sources, outputs, order);
        let [total, found, unread] = denominators(whole, sources, &forest)?;
        let sequence = forest.sequence();
        let (mut circuit, wires) = forest.transfer(whole, &sequence);
        let mut moved = |wire: Wire| circuit.moved(wire, &wires);
        let mut state: State = outputs.iter().map(|&output| moved(output)).collect();
        let (mut slots, mut stocks) = (Vec::new(), vec![None; forest.classes.len()]);
        for (at, chain) in forest.chains.iter().enumerate() {
            let (left, is_known) = (state.len(), chain.size.constant().is_some());
            state.push(if is_known { chain.size } else { Wire::ZERO });
            state.extend((!is_known).then(|| moved(chain.size)));
            let deck = state.len();
            state.extend(chain.deck.map(|cards| Wire::small(cards as i32)));
            for (class, stock) in forest.classes.iter().zip(&mut stocks) {
                if class.chain == at && class.stock.constant().is_none() {
                    *stock = Some(state.len());
                    state.push(moved(class.stock));
                }
            }
            slots.push(Slots {
                left,
                size: (!is_known).then_some(left + 1),
                deck: deck..state.len(),
            });
        }
        let mut upcoming = vec![Vec::new(); slots.len()];
        for (step, &class) in sequence.iter().enumerate().rev() {
            upcoming[forest.classes[class].chain].push(step);
        }
        let mut weight = W::chance(&found, &total);
        weight *= &W::counted(&unread);
        let cut_off = ratio_to_f64(&(&total - found), &total);
        let total = W::counted(&total);
        let words = W::words(std::slice::from_ref(&total)) as u64;
        let mut run = Self {
            circuit,
            forest,
            waiting: (0..=sequence.len()).map(|_| FxIndexMap::default()).collect(),
            sequence,
            outputs: outputs.len(),
            slots,
            stocks,
            upcoming,
            step: 0,
            reveal: Substitution::new(),
            exhaust: Substitution::new(),
            free: FxHashMap::default(),
            total,
            cut_off,
            arithmetic: if words > 1 { 60 + words * (4 + words / 8) } else { 5 },
            pace: 0,
        };
        if run.circuit.has_overflowed || whole.has_overflowed {
            return Err(TooLarge);
        }
        let step = run.settle(&mut state, &mut weight);
        run.waiting[step].insert(state, weight);
        Ok(run)
    }

    /// Whether it would take the same steps.
    fn is_like(&self, other: &Self) -> bool {
        let gates = |run: &Self| -> Vec<u32> {
            run.sequence.iter().map(|&class| run.forest.classes[class].gate).collect()
        };
        gates(self) == gates(other)
    }

    fn states(&self) -> usize {
        self.waiting[self.step..self.sequence.len()].iter().map(FxIndexMap::len).sum()
    }

    /// About how much effort it will have taken in all.
    fn outlook(&self) -> u64 {
        let steps = (self.sequence.len() - self.step) as u64;
        self.circuit.effort + self.states() as u64 * self.pace * steps.min(6)
    }

    /// Reveals the next variable. It fails if the work is too much, or the order does not suit.
    fn advance(&mut self, allowance: u64) -> Result<(), TooLarge> {
        let (step, at, before) = (self.step, self.sequence[self.step], self.circuit.effort);
        let states = std::mem::take(&mut self.waiting[step]);
        let (chain, next) = (self.forest.classes[at].chain, self.forest.classes[at].next);
        let onto = next.map(|next| self.forest.classes[next].chain);
        let Slots { left, size, .. } = self.slots[chain];
        let is_ready = |state: &State| {
            size.is_none_or(|size| state[size] == SETTLED)
                && self.stocks[at].is_none_or(|stock| state[stock].constant().is_some())
        };
        if !states.keys().all(is_ready) {
            return Err(TooLarge);
        }
        let most = states.keys().map(|state| state[left].offset).max().unwrap_or(0);
        let mut tables = FxIndexMap::default();
        let mut table_of = Vec::with_capacity(states.len());
        for state in states.keys() {
            let entry = tables.entry(self.cards(state, at));
            table_of.push(entry.index());
            entry.or_insert_with_key(|&cards| self.placings(at, cards, most));
        }
        self.upcoming[chain].pop();
        self.exhaust.start(Change::Exhaust(chain));
        let mut after = State::new();
        for shown in 0..=most {
            self.reveal.start(Change::Reveal(step as u32, shown));
            self.circuit.effort += 3 * states.len() as u64;
            for (count, ((state, weight), &table)) in states.iter().zip(&table_of).enumerate() {
                let row = &tables[table][state[left].offset as usize];
                let Some(Some(factor)) = row.get(shown as usize) else { continue };
                let others = state[left].offset - shown;
                after.clear();
                after.extend(state.iter().map(|&wire| self.reveal.apply(&mut self.circuit, wire)));
                after[left] = Wire::ZERO;
                if let Some(onto) = onto {
                    after[self.slots[onto].left].offset += others;
                }
                if let Some((stock, _)) = tables.get_index(table).and_then(|it| *it.0) {
                    after[self.slots[chain].deck.start].offset -= stock;
                    self.stocks[at].inspect(|&slot| after[slot] = Wire::ZERO);
                }
                if others == 0 && onto == Some(chain) {
                    after
                        .iter_mut()
                        .for_each(|it| *it = self.exhaust.apply(&mut self.circuit, *it));
                }
                let mut weight = weight.clone();
                weight *= factor;
                let step = self.settle(&mut after, &mut weight);
                match self.waiting[step].get_mut(&after[..]) {
                    Some(had) => *had += &weight,
                    None => _ = self.waiting[step].insert(State::from_slice(&after), weight),
                }
                self.circuit.effort += 35 + 5 * after.len() as u64 + self.arithmetic;
                if count % 256 == 0 && self.is_spent(allowance, after.len()) {
                    return Err(TooLarge);
                }
            }
        }
        self.step += 1;
        if !states.is_empty() {
            self.pace = (self.circuit.effort - before) / states.len() as u64;
        }
        if self.circuit.has_overflowed { Err(TooLarge) } else { Ok(()) }
    }

    fn is_spent(&self, allowance: u64, width: usize) -> bool {
        // Nothing takes more bytes than nanoseconds.
        let bytes = || {
            let states: usize = self.waiting.iter().map(FxIndexMap::len).sum();
            states * (100 + 8 * width + self.arithmetic as usize) + 250 * self.circuit.len()
        };
        let effort = self.circuit.effort;
        effort > allowance || (effort > MOST_BYTES as u64 / 8 && bytes() > MOST_BYTES)
    }

    /// In a deal: how many cards are of a class, and how many are left in all.
    fn cards(&self, state: &State, at: usize) -> Option<(i32, i32)> {
        let class = &self.forest.classes[at];
        let left = state[self.slots[class.chain].deck.clone().next()?].offset;
        let stock = self.stocks[at].map_or(class.stock, |slot| state[slot]).offset;
        Some((if class.next.is_some() { stock.min(left) } else { left }, left))
    }

    /// For each number of dice, the weight of each number of them showing a class, if they can.
    fn placings(&mut self, at: usize, cards: Option<(i32, i32)>, most: i32) -> Vec<Vec<Option<W>>> {
        let weights = |ways: &UBig, all: &UBig| {
            let hit = (!ways.is_zero()).then(|| {
                let mut hit = W::counted(ways);
                hit *= &W::chance(ways, all);
                hit
            });
            [(ways < all).then(|| W::chance(&(all - ways), all)), hit]
        };
        let class = &self.forest.classes[at];
        let of_die = weights(&class.ways, &class.onward);
        let mut rows = vec![vec![Some(W::one())]];
        for placed in 0..most {
            let mut row = vec![None::<W>; placed as usize + 2];
            for (shown, weight) in rows[placed as usize].iter().enumerate() {
                let Some(weight) = weight else { continue };
                let of_card = cards.map(|(stock, left)| {
                    weights(&(stock as usize - shown).into(), &((left - placed) as usize).into())
                });
                for (sum, factor) in
                    row[shown..].iter_mut().zip(of_card.as_ref().unwrap_or(&of_die))
                {
                    let Some(mut more) = factor.clone() else { continue };
                    more *= weight;
                    *sum.get_or_insert_default() += &more;
                }
            }
            rows.push(row);
        }
        self.circuit.effort += (most * most) as u64 * (5 + self.arithmetic);
        rows
    }

    /// Takes in the sizes that are now known, and drops the dice that no longer matter. Gives the
    /// next step that the state must take.
    #[inline]
    fn settle(&mut self, state: &mut [Wire], weight: &mut W) -> usize {
        let groups = |circuit: &Circuit, wires: &[Wire]| {
            wires.iter().fold(0, |groups, wire| groups | circuit.facts(wire.gate).groups)
        };
        let (mut needed, mut next) =
            (groups(&self.circuit, &state[..self.outputs]), self.sequence.len());
        for chain in (0..self.slots.len()).rev() {
            let Some(&step) = self.upcoming[chain].last() else {
                state[self.slots[chain].deck.clone()].fill(Wire::ZERO);
                continue;
            };
            let Slots { left, size, deck } = self.slots[chain].clone();
            let is_needed = needed & self.forest.chains[chain].reach != 0;
            let cards = deck.clone().next().map_or(0, |slot| state[slot].offset);
            if let Some(size) = size.filter(|&size| state[size] != SETTLED) {
                if is_needed && state[size].constant().is_none() {
                    needed |= groups(&self.circuit, &state[size..deck.end]);
                    next = next.min(step);
                    continue;
                }
                let rolled = if is_needed { state[size].offset } else { 0 };
                let unrolled = self.forest.chains[chain].starting as i32 - rolled;
                *weight *= self.any_way(step, unrolled, cards - rolled);
                (state[left], state[size]) = (Wire::small(rolled), SETTLED);
            }
            if is_needed {
                needed |= groups(&self.circuit, &state[deck]);
                if state[left] != Wire::ZERO || needed & bit(chain) != 0 {
                    next = next.min(step);
                }
                continue;
            }
            if state[left] != Wire::ZERO {
                *weight *= self.any_way(step, state[left].offset, cards);
                state[left] = Wire::ZERO;
            }
            state[deck].fill(Wire::ZERO);
        }
        next
    }

    /// The weight of some dice showing the class of a step or any after it, or of any deal.
    fn any_way(&mut self, step: usize, dice: i32, cards: i32) -> &W {
        let class = &self.forest.classes[self.sequence[step]];
        let is_deal = self.forest.chains[class.chain].deck.is_some();
        self.free.entry((step, dice, cards)).or_insert_with(|| {
            W::counted(&if is_deal {
                deals(cards.into(), dice.into())
            } else {
                class.onward.pow(dice as usize)
            })
        })
    }

    fn odds(&mut self) -> DiceOdds<Vec<i64>, W> {
        let values = |state: &[Wire]| state.iter().map(|wire| i64::from(wire.offset)).collect();
        let finished = self.waiting.pop().into_iter().flatten();
        let mut outcomes: Vec<(Vec<_>, W)> =
            finished.map(|(state, weight)| (values(&state[..self.outputs]), weight)).collect();
        outcomes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        DiceOdds::new(outcomes, self.total.clone(), self.cut_off)
    }
}

/// The ways of dealing some cards in order.
fn deals(cards: i64, dealt: i64) -> UBig {
    (cards - dealt + 1..=cards).map(|left| UBig::from(left as u64)).product()
}

/// The ways in which the sources can fall, those of them that are not cut off, and the factor in that
/// of the sources that are not read. One that was cut off counts even then, since its bounds may be why.
fn denominators(
    circuit: &Circuit,
    sources: &[Source],
    forest: &Forest,
) -> Result<[UBig; 3], TooLarge> {
    if forest.chains.iter().any(|chain| chain.most > MOST_DICE) {
        return Err(TooLarge);
    }
    let (mut total, mut found, mut unread) = (UBig::ONE, UBig::ONE, UBig::ONE);
    for (at, source) in sources.iter().enumerate() {
        let (most, is_read) = (source.most(circuit, at), forest.sources.binary_search(&at).is_ok());
        let (all, followed, dice): (_, UBig, _) = match &source.supply {
            Supply::Dice(die) => (die.total.clone(), die.each.iter().sum(), most as usize),
            Supply::Deck(_, cards) => (deals(*cards, most), deals(*cards, most), 1),
        };
        if !is_read && all == followed {
            continue;
        }
        if total.bit_len() + all.bit_len().saturating_mul(dice) > MOST_BITS {
            return Err(TooLarge);
        }
        total *= all.pow(dice);
        found *= followed.pow(dice);
        unread *= followed.pow(if is_read { 0 } else { dice });
    }
    Ok([total, found, unread])
}
