//! The probability that waits at a node, by the values of the counters.
//!
//! One counter runs along rows of amounts stored side by side, and the others pick the row. Taking
//! damage then slides a whole row at once.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::amount::{Amount, Share};
use crate::vm::Shift;

/// The most amounts in one row.
const LONGEST_ROW: i64 = 1 << 22;
/// Up to this many rows are searched, and more are indexed.
const FEW_ROWS: usize = 8;

/// A value for each counter. In a row's key, the dense one's is 0.
pub(super) type Key = SmallVec<[i64; 4]>;

/// The least and the most of each counter.
pub(super) type Window = SmallVec<[(i64, i64); 4]>;

pub(super) struct Mass<A: Amount> {
    pub rows: Vec<Row<A>>,
    index: FxHashMap<Key, usize>,
    pub total: A,
    width: usize,
    /// The counter that runs along a row. Without one, each row holds one amount.
    pub dense: Option<usize>,
}

pub(super) struct Row<A: Amount> {
    pub key: Key,
    /// The dense counter's value at the first amount.
    pub first: i64,
    words: Vec<A::Word>,
}

/// Some of a mass, on its way along edges.
pub(super) struct Portion<'m, A: Amount> {
    pub mass: &'m Mass<A>,
    pub rows: &'m [Row<A>],
    /// Of the values that the counters had in `mass`.
    pub window: Window,
    pub shifts: SmallVec<[Shift; 4]>,
    pub weight: &'m A,
    /// The mass's total, times that of the roll whose weight it has.
    pub total: &'m A,
}

/// A row would be too long.
pub(super) struct Thin;

impl<A: Amount> Mass<A> {
    pub(super) fn empty(total: A, dense: Option<usize>) -> Self {
        Self { rows: Vec::new(), index: FxHashMap::default(), width: total.width(), total, dense }
    }

    /// Certainty that every counter is 0.
    pub(super) fn certain(counters: usize, dense: Option<usize>) -> Self {
        let row =
            Row { key: Key::from_elem(0, counters), first: 0, words: A::one().as_words().to_vec() };
        Self { rows: vec![row], ..Self::empty(A::one(), dense) }
    }

    pub(super) fn bytes(&self) -> usize {
        self.rows.iter().map(|row| 160 + size_of_val(&row.words[..])).sum()
    }

    /// The dense counter's values in a row.
    pub(super) fn span(&self, row: &Row<A>) -> Range<i64> {
        row.first..row.first + (row.words.len() / self.width) as i64
    }

    /// Drops the zeros at the ends of each row. Nothing may be added afterwards.
    pub(super) fn trim(&mut self) {
        let width = self.width;
        self.index = FxHashMap::default();
        self.rows.retain_mut(|row| {
            let is_set = |word: &A::Word| *word != A::Word::default();
            let Some((first, last)) =
                row.words.iter().position(is_set).zip(row.words.iter().rposition(is_set))
            else {
                return false;
            };
            row.words.truncate((last / width + 1) * width);
            row.words.drain(..first / width * width);
            row.first += (first / width) as i64;
            true
        });
    }

    pub(super) fn whole<'m>(&'m self, weight: &'m A, total: &'m A) -> Portion<'m, A> {
        self.some(&self.rows, weight, total)
    }

    pub(super) fn some<'m>(
        &'m self,
        rows: &'m [Row<A>],
        weight: &'m A,
        total: &'m A,
    ) -> Portion<'m, A> {
        let counters = rows.first().map_or(0, |row| row.key.len());
        let mut window = Window::from_elem((i64::MAX, i64::MIN), counters);
        for row in rows {
            for (counter, (least, most)) in window.iter_mut().enumerate() {
                let values = if Some(counter) == self.dense {
                    self.span(row)
                } else {
                    row.key[counter]..row.key[counter] + 1
                };
                (*least, *most) = (values.start.min(*least), (values.end - 1).max(*most));
            }
        }
        Portion {
            mass: self,
            rows,
            window,
            shifts: SmallVec::from_elem(Shift::NONE, counters),
            weight,
            total,
        }
    }

    fn words<'r>(&self, row: &'r Row<A>, values: &Range<i64>) -> &'r [A::Word] {
        &row.words[(values.start - row.first) as usize * self.width
            ..(values.end - row.first) as usize * self.width]
    }

    /// Adds a portion. Gives the words that it has grown by, and the words multiplied.
    pub(super) fn add(&mut self, portion: &Portion<A>) -> Result<(usize, usize), Thin> {
        let (mut grown, mut work) = (0, 0);
        let scaled = self.total.to_meet(portion.total).map(|(mine, theirs)| {
            grown += self.rescale(&mine);
            theirs.times(portion.weight)
        });
        let (factor, source) = (scaled.as_ref().unwrap_or(portion.weight), portion.mass);
        let along = self.dense.map_or(Shift::NONE, |dense| portion.shifts[dense]);
        let mut key = Key::from_elem(0, portion.shifts.len());
        for (row, values) in portion.pieces() {
            for (counter, value) in
                key.iter_mut().enumerate().filter(|&(counter, _)| Some(counter) != self.dense)
            {
                *value = portion.shifts[counter].apply(row.key[counter]);
            }
            let (first, last) = (along.apply(values.start), along.apply(values.end - 1));
            let (at, width) = (self.row(&key, first), self.width);
            let target = &mut self.rows[at];
            grown += target.cover(first..last + 1, width)?;
            // Values that the shift clamps pile up at its ends, and those between slide.
            let low = (along.low - along.add + 1).clamp(values.start, values.end);
            let high = (along.high - along.add).clamp(low, values.end);
            let mut add = |at: i64, words: &[A::Word], source_width: usize| {
                let from = (at - target.first) as usize * width;
                A::add_multiple(&mut target.words[from..], width, words, source_width, factor);
            };
            for (piled, at) in [(values.start..low, first), (high..values.end, last)] {
                if !piled.is_empty() {
                    let sum = A::sum(source.words(row, &piled), source.width);
                    add(at, sum.as_words(), sum.as_words().len().max(1));
                }
            }
            if low < high {
                add(low + along.add, source.words(row, &(low..high)), source.width);
            }
            work += 64 + source.words(row, &values).len() * factor.as_words().len();
        }
        Ok((grown, work))
    }

    /// Where the row with a key stands, made empty if there is none.
    #[inline]
    fn row(&mut self, key: &Key, first: i64) -> usize {
        let found = match self.rows.len() {
            ..=FEW_ROWS => self.rows.iter().position(|row| row.key == *key),
            _ => self.index.get(key).copied(),
        };
        found.unwrap_or_else(|| {
            self.rows.push(Row { key: key.clone(), first, words: Vec::new() });
            if self.rows.len() > FEW_ROWS {
                let unindexed = self.rows.iter().enumerate().skip(self.index.len());
                self.index.extend(unindexed.map(|(at, row)| (row.key.clone(), at)));
            }
            self.rows.len() - 1
        })
    }

    /// Multiplies the total and every amount. Gives the words that it has grown by.
    fn rescale(&mut self, factor: &A) -> usize {
        if *factor == A::one() {
            return 0;
        }
        self.total *= factor;
        let (old, new) =
            (std::mem::replace(&mut self.width, self.total.width()), self.total.width());
        let mut grown = 0;
        for row in &mut self.rows {
            let mut words = vec![A::Word::default(); row.words.len() / old * new];
            A::add_multiple(&mut words, new, &row.words, old, factor);
            grown += words.len() - row.words.len();
            row.words = words;
        }
        grown
    }
}

impl<A: Amount> Row<A> {
    /// Makes room for some values, with more to spare once it has had to grow.
    #[inline]
    fn cover(&mut self, values: Range<i64>, width: usize) -> Result<usize, Thin> {
        let (length, had) = ((self.words.len() / width) as i64, self.words.len());
        let (before, after) = (self.first - values.start, values.end - (self.first + length));
        if before <= 0 && after <= 0 {
            return Ok(0);
        }
        let spare = if length == 0 { 0 } else { 2 + length / 4 };
        let [before, after] = [before, after].map(|lack| if lack > 0 { lack + spare } else { 0 });
        if before + length + after > LONGEST_ROW {
            return Err(Thin);
        }
        let mut words = vec![A::Word::default(); (before + length + after) as usize * width];
        words[before as usize * width..][..had].copy_from_slice(&self.words);
        (self.words, self.first) = (words, self.first - before);
        Ok(self.words.len() - had + if had == 0 { 20 } else { 0 })
    }
}

impl<A: Amount> Clone for Portion<'_, A> {
    fn clone(&self) -> Self {
        Self {
            window: Window::from_slice(&self.window),
            shifts: SmallVec::from_slice(&self.shifts),
            ..*self
        }
    }
}

impl<'m, A: Amount> Portion<'m, A> {
    /// Each row in the window, with the dense counter's values that are.
    #[inline]
    fn pieces(&self) -> impl Iterator<Item = (&'m Row<A>, Range<i64>)> {
        let dense = self.mass.dense;
        let (least, most) = dense.map_or((0, 0), |dense| self.window[dense]);
        self.rows.iter().filter_map(move |row| {
            let mut keys = row.key.iter().zip(&self.window).enumerate();
            let inside = keys.all(|(counter, (value, (least, most)))| {
                Some(counter) == dense || (least..=most).contains(&value)
            });
            let span = self.mass.span(row);
            Some((row, span.start.max(least)..span.end.min(most + 1)))
                .filter(|(_, values)| inside && !values.is_empty())
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pieces().all(|(row, values)| {
            self.mass.words(row, &values).iter().all(|word| *word == A::Word::default())
        })
    }

    pub(super) fn share(&self) -> Share<A> {
        let mut amount = A::default();
        self.pieces().for_each(|(row, values)| {
            amount += &A::sum(self.mass.words(row, &values), self.mass.width)
        });
        Share { amount: amount.times(self.weight), total: self.total.clone() }
    }

    pub(super) fn shift(&mut self, shifts: &[Shift]) {
        self.shifts.iter_mut().zip(shifts).for_each(|(shift, next)| *shift = shift.then(*next));
    }

    /// The parts in which a counter is now at most `bound`, and above it.
    pub(super) fn split(self, counter: usize, bound: i64) -> [Option<Self>; 2] {
        let (shift, (least, most)) = (self.shifts[counter], self.window[counter]);
        if shift.apply(most) <= bound {
            return [Some(self), None];
        }
        if shift.apply(least) > bound {
            return [None, Some(self)];
        }
        let (mut below, mut above) = (self.clone(), self);
        (below.window[counter].1, above.window[counter].0) =
            (bound - shift.add, bound - shift.add + 1);
        [Some(below), Some(above)]
    }
}

impl<A: Amount> Mass<A> {
    /// Calls `visit` with each value that a counter has, and the portion in which it has it.
    pub(super) fn by_value<E>(
        &mut self,
        counter: usize,
        mut visit: impl FnMut(i64, Portion<A>) -> Result<(), E>,
    ) -> Result<(), E> {
        let one = A::one();
        if Some(counter) != self.dense {
            self.rows.sort_by_key(|row| row.key[counter]);
            let mut groups = self.rows.chunk_by(|a, b| a.key[counter] == b.key[counter]);
            return groups.try_for_each(|rows| {
                visit(rows[0].key[counter], self.some(rows, &one, &self.total))
            });
        }
        let whole = self.whole(&one, &self.total);
        (whole.window[counter].0..=whole.window[counter].1).try_for_each(|value| {
            let mut portion = whole.clone();
            portion.window[counter] = (value, value);
            if portion.is_empty() { Ok(()) } else { visit(value, portion) }
        })
    }
}
