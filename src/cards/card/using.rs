//! The lines for the steps of a use: when and on whom, its inputs, its cost and its rolls.

use crate::cards::{Figure, Line, Phrase, Reader, Shape, phrase};
use crate::check::Item;
use crate::check::typed::{
    Body, Clause, ClauseKind, Context, Cost, Cue, EventId, Period, Power, Targeting, Type,
    contexts_used,
};

type Said = Option<Phrase>;

impl<'a> Reader<'a> {
    /// One line for all the clauses that `say` has words for.
    pub(super) fn line(&self, label: &str, say: impl Fn(&'a ClauseKind) -> Said) -> Option<Line> {
        Line::of(label, [Phrase::joined(self.kinds().filter_map(say), "; ")])
    }

    pub(super) fn aiming(&self) -> [Option<Line>; 3] {
        let frequency = self.line("Frequency", |clause| {
            let ClauseKind::Frequency { uses, per, any, per_target } = clause else { return None };
            let (uses, per) = (self.read(uses), self.period(per));
            let per = per.then(if *any { " (anyone’s)" } else { "" });
            let per = per.then(if *per_target { " for each target" } else { "" });
            Some(match uses.int() {
                Some(1) => phrase!["once ", per],
                Some(_) => phrase![self.words(&uses), " times ", per],
                None => phrase!["uses ", per, " equal to ", self.words(&uses)],
            })
        });
        let trigger = self.line("Trigger", |clause| {
            let ClauseKind::Trigger { cues, always } = clause else { return None };
            let reader = self.in_general();
            let cue = |c: &'a Cue| reader.provided(self.occasion(c.event, c.any), c.when.as_ref());
            let words = Phrase::joined(cues.iter().filter_map(cue), "; or ");
            Some(words.then(if *always { "; not optional" } else { "" }))
        });
        [frequency, trigger, self.line("Target", |it| self.target(it))]
    }

    fn target(&self, clause: &'a ClauseKind) -> Said {
        let ClauseKind::Target(targeting) = clause else { return None };
        let (count, filter) = match targeting {
            Targeting::Fixed(who) => return Some(self.in_general().say(who)),
            Targeting::One { filter } => (phrase!["one"], filter),
            Targeting::Many { optional, max, filter, repeats } => {
                let any = if *optional { "any number" } else { "one or more" };
                let most = |it| self.sum_words(&self.sum(&self.read(it)).at_least(), &phrase![]);
                let count = max.as_ref().map_or(any.into(), |it| phrase!["up to ", most(it)]);
                (count.then(if *repeats { ", the same or different" } else { "" }), filter)
            }
        };
        let test = filter.as_ref().and_then(|it| self.in_general().plainly(it));
        let rest = test.and_then(|it| self.words(&it).after("the target "));
        let which = if targeting.is_single() { " that " } else { ", each of which " };
        match rest.filter(|it| !it.to_string().contains("the target")) {
            Some(rest) if rest == "is not you".into() => Some(count.then(", other than you")),
            Some(rest) => Some(phrase![count, which, rest]),
            None => self.in_general().provided(count, filter.as_ref()),
        }
    }

    /// The inputs that leave something to choose. A power leaves out those with a default that are
    /// a shared rule's, or that only its other modes read.
    pub(super) fn inputs(&self, power: Option<&Power>) -> Option<Line> {
        let is_step = |it: &Clause| !matches!(it.kind, ClauseKind::Field(..) | ClauseKind::Let(..));
        let (powers, read) = (&self.program.powers, contexts_used(self.clauses, is_step));
        let modes = power.iter().flat_map(|it| &it.mode).flat_map(|it| &powers[it.of].modes);
        let by_any: Vec<_> =
            modes.flat_map(|&it| contexts_used(&powers[it].clauses, is_step)).collect();
        self.line("Choose", |clause| {
            let ClauseKind::Input { var, within, default } = clause else { return None };
            let (of, span) = (Context::UseVar(*var), self.program.use_vars[*var].heading.span);
            let is_shared = power.and(self.owner(span)).is_some_and(|id| self.press.is_shared(id));
            let is_idle =
                by_any.contains(&of) && !read.contains(&of) && !self.variable(of)?.is_mode;
            self.offer(of, within.as_ref()).filter(|_| default.is_none() || !is_shared && !is_idle)
        })
    }

    /// "depth (shallow or deep; normally shallow)".
    pub(super) fn offer(&self, of: Context, list: Option<&'a Body>) -> Said {
        let variable = self.variable(of)?;
        let usual = self.formula(of).and_then(|it| self.plainly(it));
        let is_usual =
            |value| variable.is_mode || usual.as_ref().and_then(Figure::value) == Some(value);
        let allowed = match (variable.values.as_deref(), list) {
            (Some([only]), _) if is_usual(only) => return None,
            (Some([_, _]), _) if variable.ty == Type::Bool => "yes or no".into(),
            (Some(values), _) => self.list_words(values, &variable.ty, "or"),
            (_, Some(it)) => self.plainly(it).map_or("within limits".into(), |it| self.words(&it)),
            _ => self.sort(&variable.ty),
        };
        // A flag is off unless it is chosen, a text's default is only an example, and one with
        // brackets of its own would be hard to read.
        let is_telling = |it: &Figure| match variable.ty {
            Type::Bool => it.truth() == Some(true),
            Type::Text | Type::List(_) | Type::Creature => false,
            _ => !self.words(it).to_string().contains('('),
        };
        let usual = usual.filter(is_telling).map(|it| phrase!["normally ", self.words(&it)]);
        Some(self.name(of)?.remarking(Phrase::joined([allowed, usual.unwrap_or_default()], "; ")))
    }

    /// What values of a type are, where they are not listed. A number goes without saying.
    pub(super) fn sort(&self, ty: &Type) -> Phrase {
        let entry = |item| self.press.entry(item);
        match ty {
            Type::Creature => "a creature".into(),
            Type::Template => "a kind of creature".into(),
            Type::List(item) => match self.domain(item, None) {
                Some(all) => phrase!["any of ", self.list_words(&all, item, "and")],
                None if **item == Type::Creature => "any creatures".into(),
                None => "a list".into(),
            },
            &Type::Trait(id) => phrase!["anything with the trait ", entry(Item::Trait(id))],
            &Type::Power(id) => entry(Item::Power(id)),
            _ => phrase![],
        }
    }

    pub(super) fn payment_and_rolls(&self) -> [Option<Line>; 3] {
        let costs = self.clauses.iter().filter_map(|clause| {
            let ClauseKind::Cost(cost) = &clause.kind else { return None };
            self.unpaid().cost(cost, phrase![])
        });
        let cost = Line::of("Cost", [Phrase::joined(costs, ", plus ")]);
        let check = self.line("Check", |clause| {
            let ClauseKind::Check { roll, against, when } = clause else { return None };
            let words = self.say(roll).then(self.difficulty(against, " against Difficulty "));
            self.provided(words, when.as_ref())
        });
        let save = self.line("Save", |clause| {
            let ClauseKind::Save { roll, against, when } = clause else { return None };
            self.provided(self.save(roll, self.difficulty(against, ", Difficulty ")), when.as_ref())
        });
        [cost, check, save]
    }

    /// With its `opening` if it starts with a number, and so does not say what it is.
    fn difficulty(&self, against: &'a Body, opening: &str) -> Phrase {
        let figure = self.read(against);
        let words = self.words(&figure);
        let is_bare = words.to_string().starts_with(|it: char| it.is_ascii_digit());
        phrase![if is_bare && !figure.is_rolled() { opening } else { " against " }, words]
    }

    /// "Will save at −2, Difficulty 15".
    fn save(&self, roll: &'a Body, against: Phrase) -> Phrase {
        let mut bonus = self.sum(&self.read(roll));
        let first = bonus.terms.first().and_then(|it| it.words.after("the target’s "));
        let Some(name) = first else { return self.say(roll).then(against) };
        bonus.terms.remove(0);
        let (lower, bonus) = (name.to_string().to_lowercase(), Figure::from(bonus));
        let is_named_so = ["save", "throw", "roll", "test"].iter().any(|it| lower.contains(it));
        let name = name.then(if is_named_so { "" } else { " save" });
        match (bonus.int(), self.words(&bonus)) {
            (Some(0), _) => phrase![name, against],
            (Some(1..), words) => phrase![name, " at +", words, against],
            (Some(_), words) => phrase![name, " at ", words, against],
            (None, words) => phrase![name, against, "; the target adds ", words],
        }
    }

    /// "2 oil `per` turn", unless it comes to nothing.
    pub(super) fn cost(&self, cost: &'a Cost, per: Phrase) -> Said {
        let index = cost.index.as_ref().map(|it| self.read(it));
        let name = self.indexed(cost.resource, index.as_ref()).then(per);
        let is_plural = self.press.entry(Item::Attribute(cost.resource)).is_plural();
        let amount = self.read(&cost.amount);
        let sum = self.sum(&amount).at_least();
        let is_plain = sum.terms.iter().all(|it| !it.named || matches!(it.shape, Shape::Rider(_)));
        let words = match amount.int() {
            _ if self.program.attributes[cost.resource].heading.hidden => return None,
            Some(..=0) => return None,
            Some(1) if is_plural => phrase!["1 of your ", name],
            _ if is_plain => self.sum_words(&sum, &phrase![" ", name]),
            _ => phrase![name, " equal to ", self.words(&amount)],
        };
        self.provided(words, cost.when.as_ref())
    }

    /// "per rest", "per hour", "per 10 minutes".
    pub(super) fn period(&self, period: &'a Period) -> Phrase {
        let span = match period {
            Period::Event(EventId::TURN_START | EventId::TURN_END) => "turn".into(),
            Period::Event(event) => self.press.entry(Item::Event(*event)),
            Period::Span(span) => self.operand(&self.read(span)),
        };
        let whole = ["end of the ", "the end of the ", "start of the ", "the start of the "];
        let span = whole.iter().find_map(|it| span.after(it)).unwrap_or(span);
        phrase!["per ", span.after("1 ").filter(|it| !it.to_string().contains(' ')).unwrap_or(span)]
    }

    /// An event of the user's, or of anyone's, as a moment.
    pub(super) fn occasion(&self, event: EventId, any: bool) -> Phrase {
        let whose = if any { "anyone’s" } else { "your" };
        match event {
            EventId::TURN_START => phrase!["the start of ", whose, " turn"],
            EventId::TURN_END => phrase!["the end of ", whose, " turn"],
            EventId::ROUND => "a new round".into(),
            _ => self.press.entry(Item::Event(event)).then(if any { ", for anyone" } else { "" }),
        }
    }
}
