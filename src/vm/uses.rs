//! Starting a use, a learning or a `drops`, and taking it back if it is refused.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::events::Firing;
use super::log::Bookmark;
use super::machine::Registers;
use super::symmetry::Visitor;
use super::{
    Address, Flow, Guarded, Handle, Machine, Omitted, Order, PowerValue, Prompt, Shift, Stop, Task,
    Value, World,
};
use crate::check::typed::{CreatureId, Given, Guard, Power, PowerId, UseVarId, Verb};
use crate::compile::{Aim, Arg, Layout, NONE, PowerFrame, Register, Role};
use crate::diagnostic::counted;
use crate::diagnostic::run::RunMistake;

/// The variant of `Outcome`.
pub(crate) const REFUSED: u32 = 2;

#[derive(Clone, Debug, Hash)]
pub(super) struct Transaction {
    pub this: PowerValue,
    pub kind: TransactionKind,
    on_refusal: OnRefusal,
    /// How many callers, events and natural rolls there were before it began.
    depths: [usize; 3],
    out: Register,
    /// What to go back to, if it can be refused after changing something.
    undo: Option<Arc<Undo>>,
    /// Whether a plan has let that go.
    is_past_undoing: bool,
    /// The order to try again, if there are later copies of the power.
    retry: Option<Arc<Order>>,
    pub bookmark: Bookmark,
    /// For the log: a bit for each input that the order gave.
    pub given: u64,
}

#[derive(Clone, Debug, Hash)]
struct Undo {
    world: World,
    shifts: SmallVec<[Shift; 2]>,
    /// The event that it answers, whose fields it may assign.
    answered: Option<Firing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum TransactionKind {
    Use,
    Learn,
    Drop,
    Ready,
}

/// What a refusal comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum OnRefusal {
    /// An error.
    Insist,
    /// `false`.
    Try,
    /// A trigger that is passed over.
    Answer(Consent),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Consent {
    Always,
    Given,
    Unasked,
}

impl TransactionKind {
    pub(super) fn verb(self) -> &'static str {
        match self {
            TransactionKind::Use => "use",
            TransactionKind::Learn => "learn",
            TransactionKind::Drop => "drop",
            TransactionKind::Ready => "ready",
        }
    }
}

impl Transaction {
    pub(super) fn is_undoable(&self) -> bool {
        self.undo.is_some()
    }

    /// Giving a trigger its inputs or targets is a yes.
    pub(super) fn accept(&mut self) {
        self.on_refusal = OnRefusal::Answer(Consent::Given);
    }

    /// Puts counters' values into the world that it would go back to.
    pub(super) fn pin(&mut self, addresses: &[Address], values: &[i64], layout: &Layout) {
        let Some(undo) = &mut self.undo else { return };
        let Undo { world, shifts, .. } = Arc::make_mut(undo);
        for address in addresses {
            let cell = match *address {
                Address::Slot(_, slot) if world.holds(slot.of) => world.stored_mut(slot, layout),
                Address::Clock(_) => &mut world.now,
                Address::Slot(..) | Address::Register(_) | Address::Timer(_) => continue,
            };
            if let Value::Counter(counter) = *cell {
                *cell = Value::Int(shifts[counter as usize].apply(values[counter as usize]));
            }
        }
    }

    pub(super) fn earlier_world(&self) -> Option<&World> {
        self.undo.as_deref().map(|undo| &undo.world)
    }

    pub(super) fn earlier_world_mut(&mut self) -> Option<&mut World> {
        self.undo.as_mut().map(|undo| &mut Arc::make_mut(undo).world)
    }

    /// Visits the creatures that it names outside that world.
    pub(super) fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.one(&mut self.this.owner);
        self.retry.iter_mut().for_each(|it| visitor.order(Arc::make_mut(it)));
        let answered = self.undo.iter_mut().flat_map(|it| &mut Arc::make_mut(it).answered);
        answered.for_each(|it| visitor.firing(it));
    }

    /// All but its earlier world, with its depths counted from `base`.
    pub(super) fn outline(&self, base: [usize; 3]) -> impl std::hash::Hash {
        let Self { this, kind, on_refusal, depths, out, undo, is_past_undoing, retry, .. } = self;
        let depths: [usize; 3] = std::array::from_fn(|at| depths[at].wrapping_sub(base[at]));
        (this, kind, on_refusal, depths, out, undo.is_some(), is_past_undoing, retry)
    }

    /// The event that it answers, as it was.
    pub(super) fn earlier_event(&self) -> Option<&Firing> {
        self.undo.as_ref()?.answered.as_ref()
    }

    pub(super) fn order(&self) -> Option<&Order> {
        self.retry.as_deref()
    }
}

/// Every creature that targets name, with lists spread out.
pub(super) fn flattened(targets: &Value) -> SmallVec<[Value; 4]> {
    targets.one_or_many().iter().flat_map(Value::one_or_many).cloned().collect()
}

impl<'a> Machine<'a> {
    pub(super) fn command(
        &mut self,
        verb: Verb,
        given: &[Given],
        when: Option<&Arc<Guard>>,
        args: &[Arg],
        out: Register,
    ) -> Flow<'a> {
        let who = self.creature(args[0])?;
        // A power value that is the creature's own stands for that copy or that use.
        let (this, exact) = match self.get(args[1]) {
            Value::Power(value) if value.owner == who => (value, true),
            Value::Power(value) => (PowerValue::new(who, value.power, 0), false),
            named => (PowerValue::new(who, PowerId(named.int() as u32), 0), false),
        };
        let mut order = Order::new(this.power, self.get(args[2]));
        order.when = when.map(|guard| {
            let captured = args[3 + given.len()..].iter().map(|&it| self.get(it));
            Guarded {
                guard: guard.clone(),
                values: [who.into()].into_iter().chain(captured).collect(),
            }
        });
        let mut training = None;
        for (given, &arg) in given.iter().zip(&args[3..]) {
            match *given {
                Given::Input(input) => order.inputs.push((input, self.get(arg))),
                Given::Choice(choice) => order.choices.push((choice, self.get(arg))),
                Given::Training => training = Some(self.int(arg)),
            }
        }
        let on_refusal = if matches!(verb, Verb::Try | Verb::TryLearn) {
            OnRefusal::Try
        } else {
            OnRefusal::Insist
        };
        match verb {
            Verb::Use | Verb::Try => {
                self.attempt(who, &order, if exact { this.copy } else { 0 }, on_refusal, out)
            }
            Verb::Learn | Verb::TryLearn => {
                self.learn_power(who, &order, training, on_refusal, out)
            }
            Verb::Knows => {
                self.knows(who, &order, training).map(|knows| self.put(out, knows.into()))
            }
            Verb::Drop => {
                let given = smallvec![who.into(), Value::Power(this), order.targets];
                self.begin(this, TransactionKind::Drop, on_refusal, out, true);
                self.call(self.image.dropping(), out, given)
            }
            Verb::Ready => self.ready(who, order),
            Verb::Unready => {
                self.unready(who, &order);
                Ok(())
            }
        }
    }

    /// Uses the first copy, from `first` on, that has the order's choices.
    pub(super) fn attempt(
        &mut self,
        who: CreatureId,
        order: &Order,
        first: u16,
        on_refusal: OnRefusal,
        out: Register,
    ) -> Flow<'a> {
        let code = self.image.using(order.power);
        let copies = self.matching_copies(who, order)?;
        let mut copies = copies.into_iter().filter(|&copy| copy >= first);
        let (copy, more) = (copies.next(), copies.next().is_some());
        let mut this = PowerValue::new(who, order.power, copy.unwrap_or(0));
        let cues = self.program().powers[order.power].cues();
        let is_answer = matches!(on_refusal, OnRefusal::Answer(_));
        let why = match copy {
            None => Some(self.why_unknown(who, order)?),
            Some(_) if !cues.is_empty() && !is_answer => {
                let events = cues.iter().map(|it| self.program().events[it.event].heading.words());
                Some(format!(
                    "it can be used only in answer to {}",
                    crate::diagnostic::listed(events, "or")
                ))
            }
            Some(_) => self.prevention(who, order.power)?,
        };
        if why.is_some() {
            self.begin(this, TransactionKind::Use, on_refusal, out, false);
            return self.refuse(why.filter(|_| !is_answer));
        }
        if code.needs_id {
            this.active = self.world.new_handle();
        }
        let told = order
            .inputs
            .iter()
            .filter(|_| self.log.is_some())
            .filter_map(|(input, _)| code.frame.register(*input));
        let given =
            told.fold(0, |bits, register| bits | 1 << (register - PowerFrame::VARIABLES).min(63));
        let transaction = self.begin(this, TransactionKind::Use, on_refusal, out, code.undoable);
        (transaction.retry, transaction.given) = (more.then(|| Arc::new(order.clone())), given);
        self.call(
            &code.code,
            out,
            smallvec![who.into(), Value::Power(this), order.targets.clone()],
        )?;
        for (input, value) in &order.inputs {
            self.put(code.frame.register(*input).unwrap_or(NONE), value.clone());
        }
        Ok(())
    }

    /// Step 2 of an event, for one power and its `nth` standing order.
    pub(super) fn offer(
        &mut self,
        owner: CreatureId,
        power: PowerId,
        always: bool,
        nth: usize,
    ) -> Flow<'a> {
        let is_cause = |it: &Transaction| {
            it.kind == TransactionKind::Use && (it.this.owner, it.this.power) == (owner, power)
        };
        let bare = Order::new(power, self.engine.empty.clone());
        if !self.world.holds(owner) {
            return Ok(());
        }
        self.world.read_orders();
        let readied = self
            .world
            .creature(owner)
            .readied
            .iter()
            .filter(|order| order.power == power)
            .nth(nth)
            .cloned();
        let (order, consent) = match &readied {
            Some(order) => (&**order, Consent::Given),
            None if nth > 0 => return Ok(()),
            None if always => (&bare, Consent::Always),
            None if self.attended => (&bare, Consent::Unasked),
            None => return Ok(()),
        };
        if self.transactions.iter().any(is_cause) || self.matching_copies(owner, order)?.is_empty()
        {
            return Ok(());
        }
        if let Some(when) = &order.when
            && !self.holds(when)?
        {
            return Ok(());
        }
        self.attempt(owner, order, 0, OnRefusal::Answer(consent), NONE)
    }

    /// Goes on from the start of a mode's code, with the targets and inputs so far.
    pub(super) fn enter_mode(&mut self, position: usize) {
        let this = self.this();
        let Power { modes, inputs, .. } = &self.program().powers[this.mode];
        let (mode, stack) = (modes[position], &mut self.stack);
        let (code, base) = (&self.image.using(mode).code, stack.frame.base as usize);
        stack.registers.truncate(base + PowerFrame::VARIABLES as usize + inputs.len());
        stack.registers.resize(base + code.registers as usize, Value::Void);
        (stack.frame.code, stack.frame.at) = (code, 0);
        self.put(PowerFrame::THIS, PowerValue { mode, ..this }.into());
    }

    pub(super) fn begin(
        &mut self,
        this: PowerValue,
        kind: TransactionKind,
        on_refusal: OnRefusal,
        out: Register,
        undoable: bool,
    ) -> &mut Transaction {
        let mut bookmark = Bookmark::default();
        self.narrate(|log| bookmark = log.began(this, kind));
        let depths = [self.stack.callers.len(), self.events.len(), self.stack.naturals.len()];
        let undo = undoable.then(|| {
            let answered =
                self.events.last().filter(|_| matches!(on_refusal, OnRefusal::Answer(_))).cloned();
            Arc::new(Undo {
                world: self.world.clone(),
                shifts: self.counters.shifts.clone(),
                answered,
            })
        });
        self.transactions.push_mut(Transaction {
            this,
            kind,
            on_refusal,
            depths,
            out,
            undo,
            is_past_undoing: false,
            retry: None,
            bookmark,
            given: 0,
        })
    }

    /// The power whose code is running.
    pub(super) fn this(&self) -> PowerValue {
        self.power(Arg::Register(PowerFrame::THIS))
    }

    pub(super) fn commit(&mut self, outcome: Option<u32>) {
        if self.image.covering && outcome.is_some() {
            self.reach_granters();
        }
        if let Some(transaction) = self.transactions.pop() {
            self.narrate(|log| log.committed(transaction.this, outcome.is_some_and(|it| it != 0)));
        }
        outcome.inspect(|&outcome| self.set_outcome(outcome));
    }

    fn set_outcome(&mut self, outcome: u32) {
        self.world.outcome = outcome;
        self.world_changed(|it| it.outcome);
    }

    /// Whether anyone will read the reason for a refusal.
    pub(super) fn is_refusal_heard(&self) -> bool {
        self.log.is_some()
            || self.transactions.last().is_none_or(|it| it.on_refusal == OnRefusal::Insist)
    }

    /// The outermost use under way that a refusal could undo.
    pub(crate) fn undoable_power(&self) -> Option<PowerId> {
        self.transactions.iter().find(|it| it.is_undoable()).map(|it| it.this.power)
    }

    /// At a roll: lets go of the earlier worlds that the plan omits, which would keep counters in
    /// the machine and tell apart plays that have come to the same.
    pub(crate) fn forgo_undoing(&mut self) {
        let Some(plan) = self.counters.plan else { return };
        for it in self.transactions.iter_mut().filter(|it| it.is_undoable()) {
            // A trigger may yet be declined.
            let is_offer = self.attended && matches!(it.on_refusal, OnRefusal::Answer(_));
            if !is_offer && plan.omissions.contains(Omitted::Undoing(it.this.power)) {
                (it.undo, it.is_past_undoing) = (None, true);
            }
        }
    }

    /// Undoes the innermost transaction.
    pub(super) fn refuse(&mut self, why: Option<String>) -> Flow<'a> {
        if let Some(late) = self.transactions.last().filter(|it| it.is_past_undoing) {
            self.require(Omitted::Undoing(late.this.power))?;
        }
        let Some(transaction) = self.transactions.pop() else {
            return Err(RunMistake::NothingToRefuse { why: why.unwrap_or_default() }.into());
        };
        let Transaction {
            this, kind, on_refusal, depths: [callers, events, naturals], out, ..
        } = transaction;
        let rule = (self.stack.callers.len() > callers).then(|| self.span());
        self.unwind(callers);
        self.events.truncate(events);
        self.stack.naturals.truncate(naturals);
        if let Some(undo) = &transaction.undo {
            let Undo { world, shifts, answered } = (**undo).clone();
            (self.world, self.counters.shifts) = (world, shifts);
            if let Some(answered) = answered {
                self.events[events - 1] = answered;
            }
        }
        if kind == TransactionKind::Learn {
            self.judging = None;
        }

        let is_hidden = on_refusal == OnRefusal::Try && self.is_in_hidden_function();
        let tells = transaction.retry.is_none()
            && match on_refusal {
                OnRefusal::Try => !is_hidden,
                OnRefusal::Answer(consent) => consent == Consent::Given,
                _ => false,
            };
        self.narrate(|log| {
            if is_hidden {
                log.log.retract(transaction.bookmark);
            }
            log.refused(&transaction, why.as_deref(), tells)
        });
        if let Some(order) = transaction.retry {
            self.tasks.push(Task::Retry {
                who: this.owner,
                order,
                first: this.copy + 1,
                on_refusal,
                out,
            });
            return Ok(());
        }
        if kind == TransactionKind::Use && !matches!(on_refusal, OnRefusal::Answer(_)) {
            self.set_outcome(REFUSED);
        }
        self.put(out, false.into());
        if on_refusal != OnRefusal::Insist {
            return Ok(());
        }
        let (who, power) =
            (self.engine.name(this.owner).into(), self.engine.power_words(this.power).into());
        Err(RunMistake::Refused {
            who,
            verb: kind.verb(),
            power,
            why: why.unwrap_or_default(),
            rule,
        }
        .into())
    }

    /// The words of an offer, if the running use is a trigger that someone could still be asked about.
    fn open_offer(&self, consents: &[Consent]) -> Option<String> {
        let transaction = self.transactions.last().filter(|_| self.attended)?;
        let is_open =
            consents.iter().any(|&consent| transaction.on_refusal == OnRefusal::Answer(consent));
        let (engine, this, event) =
            (self.engine, transaction.this, self.events.last().filter(|_| is_open)?);
        let cause = engine.event_words(event.event, Some(event.subject), &event.fields);
        Some(format!(
            "{cause}. {} may answer with {}",
            engine.name(this.owner),
            engine.power_words(this.power)
        ))
    }

    pub(super) fn confirm(&mut self) -> Flow<'a> {
        match self.open_offer(&[Consent::Unasked]) {
            Some(offer) => Err(Stop::Prompt(Box::new(Prompt::Confirm { offer })).into()),
            None => Ok(()),
        }
    }

    pub(super) fn missing(&mut self, input: UseVarId) -> Flow<'a> {
        match self.open_offer(&[Consent::Unasked, Consent::Given, Consent::Always]) {
            Some(offer) => Err(Stop::Prompt(Box::new(Prompt::Input { offer, input })).into()),
            None => self.refuse(Some(format!(
                "`{}` must be given",
                self.program().use_vars[input].heading.name
            ))),
        }
    }

    /// Checks the targets, and leaves them as a creature or as a flat list.
    pub(super) fn aim(&mut self, aim: Aim, repeats: bool, args: &[Arg]) -> Flow<'a> {
        let given = self.get(args[0]);
        match (aim, &given) {
            (Aim::One, &Value::Int(id)) if self.world.holds(CreatureId(id as u32)) => return Ok(()),
            (Aim::Unaimed, Value::List(none)) if none.is_empty() => return Ok(()),
            _ => {}
        }
        let targets = flattened(&given);
        let most = match aim {
            Aim::Unaimed => 0,
            Aim::One => 1,
            Aim::Many | Aim::Any | Aim::Picked => {
                args.get(1).map_or(i64::MAX, |&most| self.int(most))
            }
        };
        if targets.is_empty()
            && matches!(aim, Aim::One | Aim::Many)
            && let Some(offer) =
                self.open_offer(&[Consent::Unasked, Consent::Given, Consent::Always])
        {
            return Err(Stop::Prompt(Box::new(Prompt::Targets { offer })).into());
        }
        if let Some(why) = self.why_misaimed(&targets, aim, most, repeats) {
            return self.refuse(Some(why));
        }
        let targets =
            if aim == Aim::One { targets[0].clone() } else { self.list(targets.into_vec())? };
        self.put(PowerFrame::TARGETS, targets);
        Ok(())
    }

    fn why_misaimed(
        &self,
        targets: &[Value],
        aim: Aim,
        most: i64,
        repeats: bool,
    ) -> Option<String> {
        let mut sorted: SmallVec<[i64; 4]> = targets.iter().map(Value::int).collect();
        sorted.sort_unstable();
        let given = targets.len();
        Some(match sorted.first() {
            None if matches!(aim, Aim::Unaimed | Aim::Any) => return None,
            None if aim == Aim::Picked => "there is no one for it to affect".into(),
            None => "it needs a target".into(),
            Some(_) if aim == Aim::Unaimed => "it takes no target".into(),
            Some(..0) => "its target is `nobody`".into(),
            Some(_)
                if let Some(gone) = targets
                    .iter()
                    .filter_map(Value::creature)
                    .find(|&it| !self.world.holds(it)) =>
            {
                format!("{} is no longer in play", self.engine.name(gone))
            }
            Some(_) if given as i64 > most => {
                let limit = if aim == Aim::One { "" } else { "at most " };
                format!(
                    "it takes {limit}{}, but was given {given}",
                    counted(most.max(0) as usize, "target")
                )
            }
            Some(_) if repeats => return None,
            Some(_) => {
                let twice = sorted.windows(2).find(|pair| pair[0] == pair[1])?[0];
                format!("{} is its target twice", self.engine.name(CreatureId(twice as u32)))
            }
        })
    }

    /// The registers of the use that a power value stands for: one that is maintained, or under way.
    /// Only those that are `wanted` may be read.
    pub(super) fn use_frame(
        &self,
        this: PowerValue,
        wanted: impl Fn(Register) -> bool,
    ) -> Option<Registers> {
        let running = self.frames().rfind(|frame| {
            let is_this = |it: &PowerValue| *it == this || (this.active == Handle::NONE && it.without_use() == this);
            matches!(frame.code.role, Role::Use(_))
                && matches!(self.register_of(frame, PowerFrame::THIS), Value::Power(it) if is_this(it))
        });
        self.world.tape().inspect(|tape| tape.read_use(running));
        let registers = |base: u32| {
            self.stack.registers[base as usize..][..self.image.using(this.mode).frame.len()].into()
        };
        let maintained = self.world.find_use(this.active).map(|at| &self.world.uses[at]);
        maintained.inspect(|it| self.world.read_kept(it, wanted));
        maintained.map(|it| it.frame()).or(running.map(|frame| registers(frame.base)))
    }
}
