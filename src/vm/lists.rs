//! Lists and text, and the built-in functions over them.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::value::Items;
use super::{Flow, Machine, Value, estimate, number};
use crate::check::typed::{Arithmetic, Builtin, Comparison, TemplateId};
use crate::compile::{Arg, Instruction, Piece, Register};
use crate::diagnostic::run::{RunLimit, RunMistake};
use dashu_ratio::RBig;

const MAX_ITEMS: usize = 1_000_000;
/// So that the limit on steps also keeps lists within memory.
pub(super) const STEPS_PER_ITEM: usize = 3;
const MAX_ITEMS_MADE: usize = 100_000_000;
/// A list of fewer items than this is not weighed as it grows.
pub(super) const SHORT_LIST: usize = 16;
const MAX_TEXT_BYTES: usize = 1_000_000;

/// An item by its position from 1.
pub(super) fn item(list: &Value, position: i64) -> Result<Value, RunMistake> {
    let items = list.items();
    let found =
        usize::try_from(position).ok().and_then(|position| items.get(position.checked_sub(1)?));
    found.cloned().ok_or(RunMistake::NoSuchItem { position, length: items.len() })
}

#[inline(always)]
pub(super) fn push_int(items: &mut Vec<Value>, value: i64) {
    if items.len() == items.capacity() {
        items.reserve(1);
    }
    // With the room known to be there, this is built where it will stay.
    if items.len() < items.capacity() {
        items.push(Value::Int(value));
    }
}

/// How many values a list holds, with those of the lists in it, counting no further than the limit.
fn weight(items: &[Value]) -> usize {
    let mut total = items.len();
    for item in items {
        total += match item {
            Value::List(inner) if total <= MAX_ITEMS => weight(inner),
            Value::Text(text) => text.len() / 16,
            Value::Dice(dice) => dice.sets.len(),
            _ => 0,
        };
    }
    total
}

fn holds(comparison: Comparison, left: &Value, right: &Value) -> Result<bool, RunMistake> {
    match (left, right) {
        (Value::Estimate(_), _) | (_, Value::Estimate(_)) => {
            estimate::decide(comparison, left, right)
        }
        (Value::List(left), Value::List(right)) => {
            let pairs = left.iter().zip(right.iter());
            let equals = pairs.map(|(left, right)| holds(Comparison::Equal, left, right));
            let differ = left.len() != right.len() || includes(equals, false)?;
            Ok(differ == (comparison == Comparison::NotEqual))
        }
        _ => Ok(left.holds(comparison, right)),
    }
}

/// Whether one of the answers is `wanted`, unless an error comes first.
fn includes(
    mut answers: impl Iterator<Item = Result<bool, RunMistake>>,
    wanted: bool,
) -> Result<bool, RunMistake> {
    Ok(answers.find(|it| !matches!(it, Ok(answer) if *answer != wanted)).transpose()?.is_some())
}

impl<'a> Machine<'a> {
    /// Each line of a script has its own steps, but all may keep what they make.
    fn make(&mut self, items: usize) -> Flow<'a> {
        self.items_made += items;
        if self.items_made > MAX_ITEMS_MADE {
            return Err(RunMistake::TooLarge(RunLimit::ItemsMade(MAX_ITEMS_MADE)).into());
        }
        Ok(())
    }

    fn admit(&mut self, items: usize) -> Flow<'a> {
        if items > MAX_ITEMS {
            return Err(RunMistake::TooLarge(RunLimit::Items(MAX_ITEMS)).into());
        }
        self.make(items)?;
        self.charge(items * STEPS_PER_ITEM)
    }

    pub(super) fn list(&mut self, items: Vec<Value>) -> Flow<'a, Value> {
        self.admit(weight(&items))?;
        Ok(Value::List(items.into()))
    }

    pub(super) fn push(&mut self, list: Register, item: Value) -> Flow<'a, Value> {
        let mut items = match self.get(Arg::Register(list)) {
            Value::List(items) => items,
            _ => Items::default(),
        };
        // Taking it out of its register lets it grow in place.
        self.put(list, Value::Void);
        let size = weight(std::slice::from_ref(&item));
        Items::make_mut(&mut items).push(item);
        self.charge(size)?;
        // Weighing it whenever it doubles keeps the work in proportion.
        let has_doubled = items.len().is_power_of_two() && (items.len() >= SHORT_LIST || size > 1);
        if has_doubled || items.len() > MAX_ITEMS {
            self.admit(weight(&items))?;
        }
        Ok(Value::List(items))
    }

    pub(super) fn range(&mut self, first: i64, last: i64) -> Flow<'a, Value> {
        if first <= last {
            self.admit(
                usize::try_from(last.abs_diff(first)).unwrap_or(usize::MAX).saturating_add(1),
            )?;
        }
        Ok(Value::list((first..=last).map(Value::Int)))
    }

    #[inline(never)]
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        left: &Value,
        right: &Value,
    ) -> Flow<'a, bool> {
        self.charge(match left {
            Value::Int(_) | Value::Symbol(_) => 0,
            Value::Ratio(ratio) => number::steps(ratio),
            _ => weight(std::slice::from_ref(left)),
        })?;
        Ok(holds(comparison, left, right)?)
    }

    pub(super) fn contains(&mut self, list: &Value, item: &Value) -> Flow<'a, bool> {
        self.charge(weight(list.items()))?;
        if let Value::Int(_) = item
            && list.items().iter().all(|it| matches!(it, Value::Int(_)))
        {
            return Ok(list.items().contains(item));
        }
        Ok(includes(list.items().iter().map(|other| holds(Comparison::Equal, other, item)), true)?)
    }

    pub(super) fn join(&mut self, left: &Value, right: &Value) -> Flow<'a, Value> {
        match left {
            Value::Text(text) => self.admit_text([text, right.as_str()].concat()),
            _ => self.list(left.items().iter().chain(right.items()).map(Value::copy).collect()),
        }
    }

    /// As `join`, in the first list's own room, if nothing will read that list again.
    #[inline]
    pub(super) fn append(&mut self, instruction: &Instruction) -> Flow<'a, Option<Value>> {
        let [Arg::Register(left), Arg::Register(right)] = instruction.args[..] else {
            return Ok(None);
        };
        let (Value::List(front), Value::List(back)) = (self.register(left), self.register(right))
        else {
            return Ok(None);
        };
        let frame = self.stack.frame;
        let is_kept = left != instruction.out && frame.code.live(frame.at as usize)(left as usize);
        if is_kept || left == right || self.log.is_some() {
            return Ok(None);
        }
        self.admit(weight(front) + weight(back))?;
        let registers = &mut self.stack.registers[frame.base as usize..];
        let Value::List(mut items) = std::mem::take(&mut registers[left as usize]) else {
            return Ok(None);
        };
        let all = Items::make_mut(&mut items);
        for item in registers[right as usize].items() {
            match *item {
                Value::Int(whole) => push_int(all, whole),
                _ => all.push(item.clone()),
            }
        }
        Ok(Some(Value::List(items)))
    }

    fn admit_text(&mut self, text: String) -> Flow<'a, Value> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(RunMistake::TooLarge(RunLimit::Text(MAX_TEXT_BYTES)).into());
        }
        self.make(text.len() / size_of::<Value>())?;
        self.charge(10 + text.len() / 8)?;
        Ok(Value::text(text))
    }

    pub(super) fn text(&mut self, pieces: &[Piece], args: &[Arg]) -> Flow<'a, Value> {
        let (mut text, mut values) = (String::new(), args.iter().map(|&arg| self.get(arg)));
        for piece in pieces {
            match piece {
                _ if text.len() > MAX_TEXT_BYTES => break,
                Piece::Literal(words) => text += words,
                Piece::Source(span) => text += &self.engine.quote(*span),
                Piece::Value(ty) => {
                    text += &self.engine.prose(&values.next().unwrap_or_default(), ty)
                }
                Piece::Figure(ty) => {
                    text += &self.engine.figure(&values.next().unwrap_or_default(), ty)
                }
            }
        }
        self.admit_text(text)
    }

    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        args: &[Arg],
        is_int: bool,
    ) -> Flow<'a, Value> {
        let arguments: SmallVec<[Value; 3]> = self.values(args);
        let (values, count) = match &arguments[..] {
            [Value::List(items)] => (&items[..], 0),
            [Value::List(items), count] => (&items[..], count.int()),
            several => (several, 0),
        };
        self.charge(if builtin == Builtin::Count { 0 } else { values.len() })?;
        let taken = (count.max(0) as usize).min(values.len());
        match builtin {
            Builtin::Count => Ok(Value::Int(values.len() as i64)),
            Builtin::First => self.list(values[..taken].into()),
            Builtin::Last => self.list(values[values.len() - taken..].into()),
            // The compiler rolls for the draw itself. This gives the sides of its die.
            Builtin::Draw if count == taken as i64 => Ok(Value::Int(values.len() as i64)),
            Builtin::Draw => Err(RunMistake::BadDraw { wanted: count, left: values.len() }.into()),
            _ if values.iter().any(Value::is_estimate) && builtin != Builtin::Sorted => {
                self.estimated_builtin(builtin, values)
            }
            _ => self.apply_builtin(builtin, values, is_int),
        }
    }

    pub(super) fn apply_builtin(
        &mut self,
        builtin: Builtin,
        values: &[Value],
        is_int: bool,
    ) -> Flow<'a, Value> {
        let empty = |function| RunMistake::EmptyList { function };
        Ok(match builtin {
            Builtin::Floor | Builtin::Ceil | Builtin::Round => {
                Value::Int(number::rounded(builtin, &values[0])?)
            }
            Builtin::Abs if values[0].compare(&Value::Int(0)).is_ge() => values[0].clone(),
            Builtin::Abs => self.sum(&Value::Int(0), &values[0], true, is_int)?,
            Builtin::Clamp => match values {
                [_, low, high] if low.compare(high).is_gt() => {
                    return Err(RunMistake::CrossedBounds.into());
                }
                [value, low, _] if value.compare(low).is_lt() => low.clone(),
                [value, _, high] if value.compare(high).is_gt() => high.clone(),
                _ => values[0].clone(),
            },
            Builtin::Min | Builtin::Max
                if !values.is_empty() && values.iter().all(Value::is_int) =>
            {
                let most = builtin == Builtin::Max;
                values[1..].iter().fold(values[0].clone(), |best, it| best.extreme(it, most))
            }
            Builtin::Min => {
                values.iter().min_by(|a, b| a.compare(b)).ok_or_else(|| empty("min"))?.clone()
            }
            Builtin::Max => {
                values.iter().max_by(|a, b| a.compare(b)).ok_or_else(|| empty("max"))?.clone()
            }
            Builtin::Sum => values
                .iter()
                .try_fold(Value::Int(0), |total, value| self.sum(&total, value, false, is_int))?,
            Builtin::RoundTo => {
                let scale =
                    Value::from(RBig::from(10).pow(values[1].int().clamp(-100, 100) as isize));
                let scaled = self.exact(Arithmetic::Multiply, &values[0], &scale)?.ratio();
                let whole = (scaled + RBig::ONE / RBig::from(2)).floor();
                self.exact(Arithmetic::Divide, &RBig::from(whole).into(), &scale)?
            }
            Builtin::Sorted => self.sorted(values, |it| it, |it| it)?,
            Builtin::SortedBy => self.sorted(values, |it| &it.items()[0], |it| &it.items()[1])?,
            Builtin::HighestBy | Builtin::LowestBy => {
                let (name, sign) = if builtin == Builtin::HighestBy {
                    ("highest", Ordering::Greater)
                } else {
                    ("lowest", Ordering::Less)
                };
                let best = values
                    .iter()
                    .map(Value::items)
                    .reduce(|best, it| if it[1].compare(&best[1]) == sign { it } else { best });
                best.ok_or_else(|| empty(name))?[0].clone()
            }
            Builtin::Matches => self.matches(values)?,
            Builtin::Repeated => self.repeated(&values[0], values[1].int())?,
            Builtin::Average => self.average(&values[0])?,
            Builtin::Maximum => self.most(&values[0])?,
            Builtin::Templates => self.templates(TemplateId(values[0].int() as u32))?,
            Builtin::Count | Builtin::First | Builtin::Last | Builtin::Draw | Builtin::Roll => {
                unreachable!("{builtin:?} does not look at its values")
            }
            Builtin::Any => values.iter().any(Value::is_true).into(),
            Builtin::All => values.iter().all(Value::is_true).into(),
        })
    }
}
