//! Tracing cards. A deal is a multiset, and is cut into smaller hands only where its order is read:
//! the first five of ten cards are as good as five that are dealt from the ten.

use std::ops::Range;
use std::rc::Rc;

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::dice::ranks;
use super::symbol::{Order, Runs, Symbol};
use super::tracer::{Halt, Traced, Tracer};
use crate::dice::circuit::{Source, Supply, Ways, Wire};
use crate::vm::Value;

#[derive(Default)]
pub(super) struct Deals {
    all: Vec<Deal>,
    /// The lists that are a stretch of one, just as it was dealt.
    stretches: Vec<(Rc<Runs>, Stretch)>,
    /// What is known to be at least 0, though its bounds may not show it: the cards left after a deal.
    pub remainders: Vec<Wire>,
}

/// A known number of cards in order, with their places from 0.
enum Deal {
    /// The hands that it has been cut into.
    Hands(Vec<(Range<i64>, Runs)>),
    /// One stretch or the other.
    Either(Wire, [Stretch; 2]),
    /// With what has been made of each card.
    Mapped(Stretch, Rc<FxHashMap<Value, Value>>),
}

#[derive(Clone)]
pub(super) struct Stretch {
    deal: usize,
    pub places: Range<i64>,
}

impl Deals {
    pub(super) fn stretch_of(&self, list: &Symbol) -> Option<Stretch> {
        let Symbol::List(list) = list else { return None };
        self.stretches.iter().find(|(it, _)| Rc::ptr_eq(it, list)).map(|(_, it)| it.clone())
    }
}

impl Tracer<'_> {
    pub(super) fn draw_one(&mut self, deck: Runs) -> Traced<Symbol> {
        let hand = self.deal(deck, Wire::ONE)?;
        self.only_card(hand)
    }

    pub(super) fn draw_several(&mut self, deck: Runs, wanted: Wire) -> Traced<Symbol> {
        let hand = self.deal(deck, wanted)?;
        let Some(size @ 2..) = wanted.constant().filter(|&size| size == hand.fewest) else {
            return Ok(hand.into());
        };
        self.dealt(Deal::Hands(vec![(0..size, hand)]), size)
    }

    fn dealt(&mut self, deal: Deal, size: i64) -> Traced<Symbol> {
        self.deals.all.push(deal);
        self.part_of(&Stretch { deal: self.deals.all.len() - 1, places: 0..size }, 0..size)
    }

    /// One list or the other, if both are stretches of one length.
    pub(super) fn either_deal(
        &mut self,
        condition: Wire,
        sides: [&Symbol; 2],
    ) -> Option<Traced<Symbol>> {
        let sides = [self.deals.stretch_of(sides[0])?, self.deals.stretch_of(sides[1])?];
        let [size, other] = sides.each_ref().map(|it| it.places.end - it.places.start);
        (size == other).then(|| self.dealt(Deal::Either(condition, sides), size))
    }

    /// If a list is a stretch, and each of its runs has been `made` into a known card: the new stretch.
    pub(super) fn mapped_deal(&mut self, list: &Symbol, made: &Runs) -> Option<Traced<Symbol>> {
        let (whole, Symbol::List(list)) = (self.deals.stretch_of(list)?, list) else { return None };
        let pair = |(old, new): (&(Symbol, Wire), &(Symbol, Wire))| {
            old.0.known().zip(new.0.known()).filter(|_| old.1 == new.1)
        };
        let map: FxHashMap<_, _> =
            list.runs.iter().zip(&made.runs).map(pair).collect::<Option<_>>()?;
        let size = whole.places.end - whole.places.start;
        (list.runs.len() == made.runs.len())
            .then(|| self.dealt(Deal::Mapped(whole, map.into()), size))
    }

    /// The cards at some places of a deal, in any order.
    fn cards(&mut self, deal: usize, places: Range<i64>) -> Traced<Vec<(Symbol, Wire)>> {
        self.cut(deal, places.start)?;
        self.cut(deal, places.end)?;
        let within = |this: &mut Self, whole: &Stretch| {
            let start = whole.places.start;
            this.cards(whole.deal, start + places.start..start + places.end)
        };
        let mut runs = Vec::new();
        match &self.deals.all[deal] {
            Deal::Hands(hands) => {
                let hands = hands.iter().filter(|(it, _)| places.contains(&it.start));
                runs.extend(hands.flat_map(|(_, hand)| hand.runs.iter().cloned()));
            }
            &Deal::Either(condition, ref sides) => {
                for (side, taken) in
                    sides.clone().iter().zip([condition, self.circuit.not(condition)])
                {
                    for (card, times) in within(self, side)? {
                        runs.push((card, self.circuit.choice(taken, times, Wire::ZERO)));
                    }
                }
            }
            Deal::Mapped(whole, map) => {
                let (whole, map) = (whole.clone(), map.clone());
                for (card, times) in within(self, &whole)? {
                    let made = card.known().and_then(|it| map.get(&it)).ok_or(Halt::Declined)?;
                    runs.push((self.symbol(made.clone()), times));
                }
            }
        }
        self.spend(30 * runs.len()).map(|()| runs)
    }

    /// The cards at some places of a stretch, which are counted as in its deal.
    pub(super) fn part_of(&mut self, whole: &Stretch, places: Range<i64>) -> Traced<Symbol> {
        let runs = self.cards(whole.deal, places.clone())?;
        let fewest = places.end - places.start;
        let mut list = self.merged(Runs { runs, order: Order::Lost, fewest })?;
        list.order = if fewest > 1 { Order::Lost } else { Order::Listed };
        let list = Rc::new(list);
        self.deals.stretches.push((list.clone(), Stretch { deal: whole.deal, places }));
        Ok(Symbol::List(list))
    }

    pub(super) fn card_at(&mut self, whole: &Stretch, place: i64) -> Traced<Symbol> {
        if !whole.places.contains(&place) {
            return Err(Halt::Mistake);
        }
        let hand = self.part_of(whole, place..place + 1)?;
        let hand = self.runs(&hand)?;
        self.only_card(hand)
    }

    /// Makes a hand of a deal start at a place.
    fn cut(&mut self, deal: usize, place: i64) -> Traced<()> {
        let Deal::Hands(hands) = &self.deals.all[deal] else { return Ok(()) };
        let Some(at) = hands.iter().position(|(it, _)| it.start < place && place < it.end) else {
            return Ok(());
        };
        let (places, hand) = hands[at].clone();
        let size = self.circuit.number(place - places.start);
        let front = self.deal(hand.clone(), size)?;
        let back = self.difference(hand, front.clone())?;
        if let Deal::Hands(hands) = &mut self.deals.all[deal] {
            hands.splice(at..=at, [(places.start..place, front), (place..places.end, back)]);
        }
        Ok(())
    }

    fn only_card(&mut self, hand: Runs) -> Traced<Symbol> {
        self.among(hand.runs.into_iter().filter_map(|(card, times)| Some((card.known()?, times))))
    }

    /// The deck may depend on other dice, but its size may not.
    fn deal(&mut self, deck: Runs, wanted: Wire) -> Traced<Runs> {
        let cards = self.length(&deck).constant().ok_or(Halt::Declined)?;
        let size = self.clamped(wanted, 0, cards);
        let gap = self.circuit.subtract(wanted, size);
        let fits = self.circuit.is_zero(gap);
        let is_wrong = self.circuit.not(fits);
        self.mistake_if(is_wrong);
        let (faces, stocks): (Vec<_>, Vec<_>) = self.tally(deck)?.into_iter().unzip();
        if size == Wire::ZERO {
            return Ok(Runs::of([]));
        }
        let limits: Vec<_> = stocks.iter().map(|&stock| self.circuit.bounds(stock).1).collect();
        let counts = self.circuit.counts(size, cards, &limits);
        for (&stock, &count) in stocks.iter().zip(&counts) {
            self.deals.remainders.push(self.circuit.subtract(stock, count));
        }
        // One card from a known deck is a die, and can join others like it.
        let ways = stocks.iter().map(|it| it.constant().map(|it| UBig::from(it as u64)));
        let supply = match ways.collect::<Option<_>>().filter(|_| size == Wire::ONE) {
            Some(each) => Supply::Dice(Rc::new(Ways::new(each, (cards as u64).into()))),
            None => Supply::Deck(stocks, cards),
        };
        self.sources.push(Source { size, ranks: ranks(faces.iter()), supply });
        let runs = faces.into_iter().map(|face| self.symbol(face)).zip(counts).collect();
        let (fewest, most) = self.circuit.bounds(size);
        Ok(Runs { runs, order: if most > 1 { Order::Lost } else { Order::Listed }, fewest })
    }
}
