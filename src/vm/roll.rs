//! Stopping for dice, and going on with what they gave.

use smallvec::SmallVec;

use super::{Flow, Machine, PendingPools, Stop, Value};
use crate::compile::{Arg, Dice, Instruction, Label, Op, Yield};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::run::RunMistake;
use crate::dice::{self, DiceOdds, Die, End, Flaw, Generator, Keep, Term, TooLarge, Weight};

/// The dice that the machine has stopped for, with all their numbers known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PendingRoll {
    /// Each term with its sign.
    Sum(SmallVec<[(i64, Term); 1]>),
    Faces(Term),
    /// With each possible face and its score.
    Score(Term, Vec<(i64, i64)>),
    Pools(PendingPools),
}

impl PendingRoll {
    pub(crate) fn score(scores: &[(i64, i64)], face: i64) -> i64 {
        scores.binary_search_by_key(&face, |&(face, _)| face).map_or(0, |at| scores[at].1)
    }

    /// Tells a generator that these dice are next.
    #[inline]
    pub(crate) fn begin(&self, generator: &mut Generator) {
        match self {
            Self::Faces(term) | Self::Score(term, _) => generator.begin_roll(&term.die),
            Self::Sum(terms) => terms.iter().take(1).for_each(|it| generator.begin_roll(&it.1.die)),
            Self::Pools(_) => {}
        }
    }

    pub(crate) fn roll(&self, generator: &mut Generator) -> Result<Value, RunMistake> {
        self.begin(generator);
        let mut faces = |term: &Term| {
            Ok::<_, Flaw>(term.roll(|die| Ok::<_, Flaw>(generator.face(die)))?.faces())
        };
        let add = |total: i64, part: i64| total.checked_add(part).ok_or(RunMistake::Overflow);
        Ok(match self {
            Self::Pools(_) => Value::Void,
            Self::Faces(term) => Value::list(faces(term)?.into_iter().map(Value::Int)),
            Self::Score(term, scores) => Value::Int(
                faces(term)?
                    .into_iter()
                    .try_fold(0, |total, face| add(total, Self::score(scores, face)))?,
            ),
            Self::Sum(terms) => Value::Int(
                terms
                    .iter()
                    .try_fold(0, |total, (sign, term)| add(total, sign * term.total(generator)?))?,
            ),
        })
    }

    /// What `roll` gives, if that is a number.
    #[inline]
    pub(super) fn total(&self, generator: &mut Generator) -> Option<i64> {
        match self {
            Self::Sum(terms) if let [(sign, term)] = &terms[..] => {
                generator.begin_roll(&term.die);
                Some(sign * term.total(generator).ok()?)
            }
            _ => Some(self.roll(generator).ok()?.int()),
        }
    }

    /// The odds of what `roll` gives. Exploding dice may lose `cut_off` of the probability.
    pub(crate) fn odds<W: Weight>(&self, cut_off: f64) -> Result<DiceOdds<Value, W>, TooLarge> {
        fn of<T, W>(odds: DiceOdds<T, W>, value: impl Fn(T) -> Value) -> DiceOdds<Value, W> {
            let outcomes = odds.outcomes.into_iter().map(|(it, weight)| (value(it), weight));
            DiceOdds { outcomes: outcomes.collect(), cut_off: odds.cut_off, total: odds.total }
        }
        Ok(match self {
            Self::Pools(_) => super::pools::declined(),
            Self::Sum(terms) => of(dice::sum_odds(terms, cut_off)?, Value::Int),
            Self::Score(term, scores) => {
                of(dice::scored_odds(term, &|face| Self::score(scores, face), cut_off)?, Value::Int)
            }
            Self::Faces(term) => of(dice::faces_odds(term, cut_off)?, |faces| {
                Value::list(faces.into_iter().map(Value::Int))
            }),
        })
    }

    /// Roughly how many outcomes there are, leaving explosions aside.
    pub(crate) fn breadth(&self) -> f64 {
        let sums = |term: &Term| term.count as f64 * term.die.sides() as f64;
        match self {
            Self::Sum(terms) => terms.iter().map(|(_, term)| sums(term)).sum(),
            Self::Score(term, _) => sums(term),
            Self::Pools(_) => 1.0,
            Self::Faces(term) => (1..=term.count)
                .map(|dice| 1.0 + (term.die.sides() - 1) as f64 / dice as f64)
                .product(),
        }
    }

    /// The dice as they would be written.
    pub(crate) fn notation(&self) -> String {
        match self {
            Self::Faces(term) | Self::Score(term, _) => term.to_string(),
            Self::Pools(_) => "these dice".into(),
            Self::Sum(terms) => {
                let signed = |(sign, term): &(i64, Term)| {
                    format!(" {} {term}", if *sign < 0 { '-' } else { '+' })
                };
                terms.iter().map(signed).collect::<String>().trim_start_matches([' ', '+']).into()
            }
        }
    }
}

/// The first set of dice in a check or a save.
#[derive(Clone, Debug, Hash)]
pub(super) struct NaturalRoll {
    pub face: Option<Value>,
    /// How many more times it is rolled after the next.
    extra: u64,
    keeps_highest: bool,
    best: Option<Value>,
}

impl NaturalRoll {
    /// The most dice that one die becomes. Past that, they are rolled in turn.
    const MOST_JOINED: u64 = 100;

    pub(super) fn new(advantage: i64, disadvantage: i64) -> Self {
        Self {
            face: None,
            extra: advantage.abs_diff(disadvantage),
            keeps_highest: advantage > disadvantage,
            best: None,
        }
    }

    /// The best of several rolls of one die is one roll that keeps the best: `2d20kh1`.
    fn join(&self, term: &mut Term) -> bool {
        let is_one_die = term.count == 1
            && term.keep.is_none()
            && term.successes.is_none()
            && term.explode.as_ref().is_none_or(|it| it.compound);
        let joins =
            is_one_die && self.best.is_none() && (1..Self::MOST_JOINED).contains(&self.extra);
        if joins {
            term.count += self.extra as i64;
            term.keep = Some(Keep {
                drop: false,
                end: if self.keeps_highest { End::Highest } else { End::Lowest },
                count: 1,
            });
        }
        joins
    }

    /// Yields the roll that is kept, once there are no more to make.
    fn take(&mut self, value: Value, is_joined: bool) -> Option<Value> {
        let face = |it: &Value| it.one_or_many().iter().map(Value::int).sum::<i64>();
        let stands = |best: &Value| {
            face(best) == face(&value) || (face(best) > face(&value)) == self.keeps_highest
        };
        let kept = self.best.take().filter(stands).unwrap_or(value);
        if self.extra > 0 && !is_joined {
            (self.extra, self.best) = (self.extra - 1, Some(kept));
            return None;
        }
        let total = if kept.is_int() { kept.clone() } else { face(&kept).into() };
        (self.face, self.extra) = (Some(total), 0);
        Some(kept)
    }
}

impl<'a> Machine<'a> {
    pub(super) fn term(&self, term: &Term<usize>, instruction: &Instruction) -> Term {
        term.map(|&position| self.int(instruction.args[position]))
    }

    /// The natural roll, if the next dice are to give it.
    #[inline]
    pub(super) fn awaited(&self) -> Option<&NaturalRoll> {
        self.stack.naturals.last().filter(|it| it.face.is_none())
    }

    pub(super) fn before_roll(&mut self, dice: &Dice, instruction: &Instruction) -> Flow<'a> {
        if dice.yields == Yield::Kept {
            let part = self.get(instruction.args[0]);
            let Value::Dice(formula) = &part else {
                if dice.in_sum {
                    self.narrate(|log| log.term(dice.terms[0].0 < 0, &Label::None, part.int()));
                }
                self.put(instruction.out, part);
                return Ok(());
            };
            self.charge(formula.sets.iter().map(|it| 10 + it.term.count as usize).sum())?;
            return Err(Stop::Roll.into());
        }
        for (_, term) in &dice.terms {
            let term = self.term(term, instruction);
            term.validate().map_err(RunMistake::from)?;
            self.charge(10 + term.count as usize)?;
            if dice.yields == Yield::Possible {
                let faces =
                    term.possible_faces().filter(|faces| term.count > 0 && faces.len() <= 1_000);
                self.jump_if(faces.is_none(), instruction);
                self.put(instruction.out, Value::list(faces.into_iter().flatten().map(Value::Int)));
                return Ok(());
            }
        }
        Err(Stop::Roll.into())
    }

    fn dice(&self) -> (&'a Dice, &'a Instruction) {
        match self.current() {
            instruction @ Instruction { op: Op::Roll(dice), .. } => (dice, instruction),
            _ => unreachable!("dice are asked for only at a roll"),
        }
    }

    /// The terms of the roll in hand, and whether they have had the dice of any advantage joined to them.
    fn terms(&self) -> (SmallVec<[(i64, Term); 1]>, bool) {
        let (dice, instruction) = self.dice();
        let mut terms: SmallVec<_> = match dice.yields {
            Yield::Kept => self
                .get(instruction.args[0])
                .dice()
                .sets
                .into_iter()
                .map(|it| (it.sign, it.term))
                .collect(),
            _ => dice
                .terms
                .iter()
                .map(|(sign, term)| (*sign, self.term(term, instruction)))
                .collect(),
        };
        let is_joined = match (self.awaited(), &mut terms[..], dice.yields) {
            (Some(natural), [(1.., term)], Yield::Kept)
            | (Some(natural), [(_, term)], Yield::Total) => natural.join(term),
            _ => false,
        };
        (terms, is_joined)
    }

    /// At `Stop::Roll`.
    pub(crate) fn request(&self) -> PendingRoll {
        if let Some(pools) = self.pending_pools() {
            return PendingRoll::Pools(pools);
        }
        let ((dice, instruction), mut terms) = (self.dice(), self.terms().0.into_iter());
        match (dice.yields, instruction.args.last()) {
            (Yield::Faces, _) if let Some((_, term)) = terms.next() => PendingRoll::Faces(term),
            (Yield::Score, Some(&scores)) if let Some((_, term)) = terms.next() => {
                let scores = self.get(scores);
                let faces = term.possible_faces().into_iter().flatten();
                PendingRoll::Score(term, faces.zip(scores.items().iter().map(Value::int)).collect())
            }
            _ => PendingRoll::Sum(terms.collect()),
        }
    }

    /// At `Stop::Roll`: the list that one item is being drawn from.
    pub(crate) fn deck(&self) -> Option<&[Value]> {
        let Instruction { op: Op::Roll(dice), args, .. } = self.current() else { return None };
        let (Yield::Item { .. }, &[_, _, Arg::Register(list)]) = (dice.yields, &args[..]) else {
            return None;
        };
        Some(self.register(list).items())
    }

    /// Answers `Stop::Roll`.
    pub(crate) fn rolled(&mut self, mut value: Value) {
        if let Op::Pools(region) = &self.current().op {
            self.note_answers(region, &value);
            return self.answer(value);
        }
        let (dice, instruction) = self.dice();
        if let Yield::Item { .. } = dice.yields {
            value = self.get(instruction.args[2]).items()[value.int() as usize - 1].clone();
        }
        if let Some(natural) = self
            .awaited()
            .filter(|_| !matches!(dice.yields, Yield::Item { is_int: false } | Yield::Place))
        {
            let is_joined = natural.extra > 0 && self.terms().1;
            // With more to roll, the machine stays at this instruction.
            let Some(kept) =
                self.stack.naturals.last_mut().and_then(|it| it.take(value, is_joined))
            else {
                return;
            };
            value = kept;
        }
        self.answer(value);
    }

    /// Answers `Stop::Roll` in code that keeps no log.
    pub(crate) fn roll(&mut self, generator: &mut Generator) -> Result<(), Box<Diagnostic>> {
        let value = self.request().roll(generator).map_err(|mistake| self.blame(mistake))?;
        self.rolled(value);
        Ok(())
    }

    /// Answers `Stop::Roll` in code that keeps a log, a face at a time.
    pub(crate) fn roll_aloud(
        &mut self,
        face: impl FnMut(&Die) -> Result<i64, RunMistake>,
    ) -> Result<(), Box<Diagnostic>> {
        let (dice, (mut terms, is_joined)) = (self.dice().0, self.terms());
        let (sign, term) = terms.swap_remove(0);
        // Only kept dice carry their sign in their value.
        let own_sign = if dice.yields == Yield::Kept { sign } else { 1 };
        let subtract = dice.in_sum.then_some(dice.terms[0].0 * own_sign < 0);
        let roll = term.roll(face).map_err(|mistake| self.blame(mistake))?;
        let rivalled = self
            .awaited()
            .filter(|it| !is_joined && (it.extra > 0 || it.best.is_some()))
            .map(|it| it.keeps_highest);
        if !matches!(dice.yields, Yield::Item { .. } | Yield::Place) {
            self.narrate(|log| log.dice(&term, &roll, subtract.filter(|_| rivalled.is_none())));
        }
        self.rolled(match dice.yields {
            Yield::Faces => Value::list(roll.faces().into_iter().map(Value::Int)),
            _ => Value::Int(own_sign * roll.total()),
        });
        if let (Some(highest), Some(subtract), Some(face)) = (
            rivalled,
            subtract,
            self.stack.naturals.last().and_then(|it| it.face.as_ref().map(Value::int)),
        ) {
            let label = Label::Words(
                format!("the {} {term}", if highest { "best" } else { "worst" }).into(),
            );
            self.narrate(|log| log.term(subtract, &label, own_sign * face));
        }
        Ok(())
    }
}

impl From<Flaw> for RunMistake {
    fn from(flaw: Flaw) -> Self {
        Self::CannotRoll { flaw: flaw.to_string(), help: flaw.help() }
    }
}
