//! What each instruction does, or where that is written.

use std::cmp::Ordering;

use smallvec::smallvec;

use super::{Recovery, dice_values};

use super::number::Operator;
use super::roll::NaturalRoll;
use super::{
    Address, Flow, Machine, Omitted, PowerValue, Prompt, Stop, Task, Value, lists, seconds,
};
use crate::check::typed::{Arithmetic, Comparison, ConditionId, CreatureId, Id, TemplateId, Type};
use crate::compile::{Arg, Instruction, MAX_DEFAULTS, Op};
use crate::diagnostic::run::{RunLimit, RunMistake};

impl<'a> Machine<'a> {
    #[inline(always)]
    pub(super) fn execute(&mut self, instruction: &'a Instruction) -> Flow<'a> {
        let (args, out) = (&instruction.args[..], instruction.out);
        // A method could not be handed a value that takes `&mut self` to work out.
        macro_rules! give {
            ($value:expr) => {{
                let value = Value::from($value);
                self.put(out, value)
            }};
        }
        match &instruction.op {
            Op::Move => give!(self.get(args[0])),
            Op::Int(value) => give!(*value),
            Op::Number(number) => give!((**number).clone()),
            Op::Literal(text) => give!(Value::Text(text.clone())),
            Op::Text(pieces) => give!(self.text(pieces, args)?),

            Op::List => give!(self.list(self.values(args))?),
            Op::Push => give!(self.push(out, self.get(args[1]))?),
            Op::Without => give!(self.without(&self.get(args[0]), self.int(args[1]))?),
            Op::Range => give!(self.range(self.int(args[0]), self.int(args[1]))?),
            Op::Creatures => give!(self.creatures()?),
            Op::InPlay => give!(self.world.is_listed(self.int(args[0]))),
            Op::Item => give!(lists::item(&self.get(args[0]), self.int(args[1]))?),
            Op::Contains => give!(self.contains(&self.get(args[0]), &self.get(args[1]))?),
            Op::Whole(op) => {
                give!(self.get(args[0]).operate(Operator::Whole(*op), &self.get(args[1]))?)
            }
            Op::Exact(Arithmetic::Add) if let Some(list) = self.append(instruction)? => give!(list),
            Op::Exact(op) => give!(self.exact(*op, &self.get(args[0]), &self.get(args[1]))?),
            &Op::Quotient { up } => {
                give!(self.get(args[0]).operate(Operator::Quotient { up }, &self.get(args[1]))?)
            }
            Op::Compare(how) => {
                give!(self.compare(*how, &self.get(args[0]), &self.get(args[1]))?)
            }
            Op::Not => give!(self.int(args[0]) == 0),
            Op::Builtin { builtin, whole } => give!(self.builtin(*builtin, args, *whole)?),
            Op::RoundLength => give!(self.round_length()?),
            Op::Const(id) => match self.engine.consts[id.index()].get() {
                Some(value) => give!(value.clone()),
                None => self.call(self.image.constant(*id), out, smallvec![Value::NOBODY])?,
            },
            Op::Remember(id) => _ = self.engine.consts[id.index()].set(self.get(args[0])),

            Op::Jump => self.jump_if(true, instruction),
            Op::Unless => self.jump_if(self.int(args[0]) == 0, instruction),
            Op::IfGiven => self.jump_if(self.get(args[0]) != Value::Void, instruction),
            Op::Loop if self.counters.is_forking() && !self.is_nested() => Err(Stop::Loop)?,
            Op::Loop => self.jump_if(true, instruction),
            Op::Next => match self.get(args[0]).items().get(self.int(args[1]) as usize) {
                Some(item) => give!(item.clone()),
                None => self.jump_if(true, instruction),
            },
            Op::Call(id) => self.call_with(self.image.function(*id), out, args)?,
            Op::Scenario(id) => self.call_with(self.image.scenario(*id), out, args)?,
            Op::Return => self.leave(self.get(args[0]))?,
            Op::Broken => Err(RunMistake::Unchecked)?,
            Op::DeepDefaults => Err(RunMistake::NestedTooDeep(RunLimit::Defaults(MAX_DEFAULTS)))?,

            Op::Load(cell) if let Some(value) = self.lent_to(*cell, args)? => give!(value),
            Op::Load(cell) => {
                let address = self.locate(*cell, args)?;
                self.counters.record_read(address);
                give!(self.load(address)?);
            }
            Op::Touch(id) => _ = self.slot(*id, args)?,
            Op::Store(cell) => {
                let address = self.locate(*cell, &args[1..])?;
                self.store(address, self.get(args[0]))?;
                // An `=` counts even if it changes nothing.
                self.record_figure(address);
            }
            Op::Add { cell, subtract } => {
                self.add(*cell, &args[1..], self.get(args[0]), *subtract)?
            }
            Op::Bound { cell, raise } => {
                self.bound(self.locate(*cell, &args[1..])?, self.int(args[0]), *raise)?
            }
            Op::Test(cell, how) if let Some(value) = self.lent_to(*cell, &args[1..])? => {
                give!(holds(*how, value.int().cmp(&self.int(args[0]))))
            }
            Op::Test(cell, how) if self.world.tape().is_some() => {
                give!(self.load(self.locate(*cell, &args[1..])?)?.holds(*how, &self.get(args[0])))
            }
            Op::Test(cell, how) => {
                give!(self.test(self.locate(*cell, &args[1..])?, *how, self.int(args[0]))?)
            }
            Op::Formula(id) => self.call_with(self.formula(self.slot(*id, args)?), out, args)?,
            Op::Maximum(id) => give!(self.bounds(self.slot(*id, args)?)?.1),
            Op::Replacement(id) => self.replacement(self.slot(*id, args)?, instruction)?,
            Op::NextModifier(id) => self.next_modifier(self.slot(*id, args)?, instruction)?,
            Op::Modify(id) => {
                let rolled = args.get(3).map(|&amounts| self.get(amounts));
                let rolled = rolled.as_ref().map_or(&[][..], Value::items);
                give!(self.modify(self.slot(*id, args)?, self.get(args[2]), rolled)?);
            }
            Op::Now if self.is_stored_unread(out) => give!(0),
            Op::Now => give!(seconds(self.load(Address::Clock(self.outer.len()))?.int())),
            Op::Acting => give!(self.world.turn.map_or(Value::NOBODY, Value::from)),
            Op::Outcome => {
                give!(self.require(Omitted::Outcome).map(|()| i64::from(self.world.outcome))?)
            }
            Op::EventField(event, field) => give!(self.event_field(*event, *field)?),
            Op::SetEventField(event, field) => {
                self.set_event_field(*event, *field, self.get(args[0]))?
            }
            Op::Answering(event) => give!(self.events.last().is_some_and(|it| it.event == *event)),
            Op::OfTemplate { attribute, maximum } => give!(self.of_template(
                TemplateId(self.int(args[0]) as u32),
                *attribute,
                self.int(args[1]),
                *maximum
            )?),

            Op::Roll(dice) => self.before_roll(dice, instruction)?,
            Op::Pools(region) => self.before_pools(region, instruction)?,
            Op::Multiset => match self.get(args[0]) {
                Value::List(items) if self.defers() => {
                    give!(self.sorted(&items, |it| it, |it| it)?)
                }
                _ => {}
            },
            Op::UnlessDefers => self.jump_if(!self.defers(), instruction),
            Op::UnlessDeferred => self.jump_if(self.stack.ledger.is_empty(), instruction),
            Op::KeepDice(term, shows_count) => {
                give!(dice_values::kept(self.term(term, instruction), *shows_count)?)
            }
            Op::Parts => give!(self.parts(self.get(args[0]))),
            Op::Arm => {
                self.stack.naturals.push(NaturalRoll::new(self.int(args[0]), self.int(args[1])))
            }
            Op::IfArmed => self.jump_if(self.awaited().is_some(), instruction),
            Op::Natural => {
                give!(self.stack.naturals.pop().and_then(|it| it.face).unwrap_or(Value::Int(0)))
            }
            Op::Running => give!(self.running().map_or(Value::NOBODY, |(_, it)| it.into())),
            Op::Opponent => give!(self.opponent(self.get(args[0]), self.int(args[1]) != 0)),
            Op::Odds(code) => {
                self.require(Omitted::Anything)?;
                self.pin_counters(|_| true)?;
                Err(Stop::Odds(code))?;
            }

            Op::Stacks => give!(self.stacks(args)?),
            Op::OwnArgument(at) => give!(self.own_application(args[1]).map_or_else(
                || self.get(args[0]),
                |it| self.world.conditions[it].arguments[*at as usize].clone()
            )),
            Op::SetArgument(at) => {
                give!(self.set_argument(args[1], *at as usize, self.get(args[0]))?)
            }
            Op::Source => give!(
                self.running()
                    .map_or(self.get(args[0]), |(frame, _)| self.register_of(frame, 0).clone())
            ),
            Op::NeedsArguments => Err(RunMistake::NeedsArguments {
                condition: self.engine.show(&self.get(args[0]), &Type::Condition),
            })?,
            Op::Argument(id, at) => give!(self.argument(self.creature(args[0])?, *id, *at)?),
            Op::Apply(application) => self.apply(application, args)?,
            Op::Remove => self.remove(ConditionId(self.int(args[0]) as u32), &args[1..])?,
            Op::Spawn(attributes) => give!(self.spawn(
                TemplateId(self.int(args[0]) as u32),
                attributes,
                &self.values::<Vec<_>>(&args[1..])
            )?),
            Op::Dismiss => self.dismiss(CreatureId(self.int(args[0]) as u32))?,
            Op::Drop => self.drop_holder(&self.get(args[0])),

            Op::IfUnheard(event) => {
                self.jump_if(!self.may_be_heard(*event, self.creature(args[0])?), instruction)
            }
            Op::Fire { event, everyone } => self.fire(*event, *everyone, args, out)?,
            Op::Turn => self.turn(self.creature(args[0])?)?,
            Op::Wait => self.wait(&self.get(args[0]))?,
            Op::Settle => self.tasks.push(Task::Settle),

            Op::Power(id) => give!(PowerValue::new(CreatureId(self.int(args[0]) as u32), *id, 0)),
            Op::Member(member) => self.member(&self.get(args[0]), *member, out)?,
            Op::HasTrait(id) => give!(
                matches!(self.get(args[0]), Value::Power(it) if self.fits(it.power, &Type::Trait(*id)))
            ),
            Op::Reread(context) => self.reread(self.power(args[1]), *context, out)?,
            Op::Known(filter) => give!(self.known_list(self.creature(args[0])?, filter)?),
            Op::Maintained(filter) => give!(self.maintained_list(self.creature(args[0])?, filter)?),
            Op::Command(verb, given, when) => {
                self.command(*verb, given, when.as_ref(), args, out)?
            }

            Op::Mode => self.enter_mode(self.int(args[0]) as usize),
            Op::Allow(counted) => self.allow(*counted, self.int(args[0]), &self.get(args[1]))?,
            Op::Missing(input) => self.missing(*input)?,
            Op::Aim { aim, repeats } => self.aim(*aim, *repeats, args)?,
            Op::Afford(resources) => self.afford(resources, instruction)?,
            Op::Pay(resources) => self.pay(resources, args)?,
            Op::Confirm => self.confirm()?,
            Op::Spend { counted, until, any } => self.spend(
                *counted,
                until.map(if *any { Recovery::OnAny } else { Recovery::On }),
                args,
            )?,
            Op::Maintain { durations, kept } => {
                self.maintain(&args[..*durations as usize], kept)?
            }
            Op::Recall => give!(self.recall(out, self.power(args[1]))),
            Op::Keep => self.keep(args[0], self.power(args[1])),
            Op::Elapsed => give!(self.elapsed(self.power(args[0]))?),
            Op::Release => self.release(self.power(args[0]).active),
            Op::Choose(choice) => self.set_choice(self.this(), *choice, self.get(args[0]))?,
            Op::IfChosen(choice) => self.jump_if(self.is_chosen(*choice)?, instruction),
            Op::Acquire => self.acquire()?,
            Op::EndUses => self.end_uses(self.power(args[0]), &self.get(args[1])),
            Op::Unheard if self.is_refusal_heard() => {}
            Op::Unheard | Op::Refuse => self.refuse(args.first().map(|&why| self.string(why)))?,
            Op::Commit => self.commit(args.first().map(|&outcome| self.int(outcome) as u32)),

            Op::Line => Err(Stop::Line(self.span()))?,
            Op::Supply => Err(Stop::Supply(args.iter().map(|&face| self.int(face)).collect()))?,
            Op::Answers(types) => Err(Stop::Answers(
                args.iter().map(|&it| self.get(it)).zip(types.iter().cloned()).collect(),
            ))?,
            Op::Pick(_) if self.get(args[1]).items().is_empty() => self.jump_if(true, instruction),
            Op::Pick(ty) => Err(Stop::Prompt(Box::new(Prompt::Pick {
                question: self.string(args[0]),
                options: self.get(args[1]),
                ty: ty.clone(),
            })))?,
            Op::Ask => Err(Stop::Prompt(Box::new(Prompt::Ask(self.string(args[0])))))?,
            Op::Otherwise => self.note_else(),
            Op::Report(column) => Err(Stop::Report(*column, self.get(args[0])))?,
            Op::Unexpected => Err(RunMistake::ExpectFailed { found: self.string(args[0]) })?,
            Op::Enter => {
                self.pin_counters(|address| address.part().is_some())?;
                self.outer.push(self.world.clone());
            }
            Op::Leave => self.world = self.outer.pop().expect("a scenario was entered"),
            Op::Note(note) => self.note(note, args),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn jump_if(&mut self, condition: bool, instruction: &Instruction) {
        if condition {
            self.stack.frame.at = instruction.target;
        }
    }

    pub(super) fn power(&self, arg: Arg) -> PowerValue {
        self.get(arg).power()
    }

    fn string(&self, arg: Arg) -> String {
        self.get(arg).as_str().into()
    }

    #[inline(never)]
    fn creatures(&mut self) -> Flow<'a, Value> {
        self.list(self.world.roster.iter().map(|&id| id.into()).collect())
    }
}

#[inline]
pub(super) fn holds(comparison: Comparison, order: Ordering) -> bool {
    match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::NotEqual => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::GreaterOrEqual => order.is_ge(),
    }
}
