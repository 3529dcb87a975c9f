//! A power's card: its system's lines, the generated ones, and what its traits say.

use crate::cards::{Card, Line, Phrase, Press, Reader, Rehearsal, phrase, title};
use crate::check::Item;
use crate::check::typed::{Body, Clause, ClauseKind, Context, Member, Power, Stage, TraitId};
use crate::vm::{PowerValue, Value};

const TRAINING: Context = Context::Member(Member::Training);

impl<'a> Press<'a> {
    /// Reads a power's formulas, with its owner's sheet, choices and training if it has an owner.
    pub(in crate::cards) fn reader_of(&'a self, this: PowerValue) -> Reader<'a> {
        let power = &self.program.powers[this.power];
        let mut reader = Reader::new(self, Some(Item::Power(this.power)), &power.clauses);
        (reader.this, reader.character) = (Some(this), Value::from(this.owner).creature());
        if let Some(known) = reader.character.and_then(|it| self.world.creature(it).copy(this)) {
            let choices = power.choices.iter().map(|&id| Context::Member(Member::Choice(id)));
            reader.bound.extend(choices.zip(known.choices.iter().cloned()));
            reader.bound.push((TRAINING, Value::Int(known.training.into())));
        }
        reader
    }

    pub(in crate::cards) fn power(&self, this: PowerValue) -> Card {
        let (power, reader) = (&self.program.powers[this.power], self.reader_of(this).narrowed());
        let mut modes = reader.modes(this.power, phrase![]);
        let rehearsal = |id| reader.character.map(|_| Rehearsal::new(self, this, id));
        let rehearsals: Vec<_> = modes.iter().map(|it| rehearsal(it.0)).collect();
        modes.iter_mut().zip(&rehearsals).for_each(|(mode, it)| mode.2.rehearsal = it.as_ref());
        let mut whole = reader.clone();
        whole.modes = &modes;
        let (lines, sections) = whole.sections(power);
        whole.assemble(Item::Power(this.power), whole.kind(power), lines, sections)
    }
}

impl<'a> Reader<'a> {
    /// The system's type line; else the traits that have titles; else all the traits.
    fn kind(&self, power: &'a Power) -> Phrase {
        let written = self.clauses.iter().rev().find_map(|clause| {
            let ClauseKind::Card { label: None, value, when } = &clause.kind else { return None };
            self.provided(self.by_mode(|it| Some(it.say(value)))?, when.as_ref())
        });
        let is_titled = |id: &TraitId| self.program.traits[*id].heading.title.is_some();
        let any_titled = power.traits.iter().any(is_titled);
        let traits = power.traits.iter().filter(|id| !any_titled || is_titled(id));
        let mut names: Vec<_> = traits.map(|&id| self.press.entry(Item::Trait(id))).collect();
        if power.action || names.is_empty() {
            names.insert(0, if power.action { "Action" } else { "Power" }.into());
        }
        written.unwrap_or(Phrase::joined(names, ", ").capitalised())
    }

    /// What a `needs` asks of an input is told before that input is settled.
    pub(super) fn lines(&self, power: &'a Power) -> Vec<Line> {
        let (mut lines, settled) = (self.demands(Stage::Learning), self.settled());
        lines.extend(self.line("Learning", |it| self.learning(it)));
        lines.extend(settled.unpaid().aiming().into_iter().flatten());
        lines.extend(self.unpaid().inputs(Some(power)));
        lines.extend(self.demands(Stage::Paying));
        lines.extend(settled.payment_and_rolls().into_iter().flatten());
        lines.extend(settled.chances(&lines).into_iter().flatten().flatten());
        lines.extend(settled.lasting().into_iter().flatten());
        lines.extend(power.traits.iter().map(|&id| settled.trait_line(id)));

        let mut own = settled.system_lines(power);
        for line in &mut lines {
            let written = own.iter().rfind(|it| it.is(&line.label.to_string()));
            line.value = written.unwrap_or(line).value.clone();
        }
        own.retain(|it| !lines.iter().any(|line| it.is(&line.label.to_string())));
        own.extend(lines);
        // "Your mana is at least 4" goes without saying under "4 mana".
        let cost = own.iter().find(|it| it.is("Cost")).map(|it| it.value.to_string());
        let price = cost.as_ref().and_then(|it| it.split(';').next()?.split_once(' '));
        let paid = price.map(|(n, of)| format!("your {of} is at least {n}")).unwrap_or_default();
        own.into_iter().filter(|it| !it.value.is_empty() && it.value.to_string() != paid).collect()
    }

    /// The `card` lines, or else every field. In a system that writes such lines for its powers, an
    /// action's fields are only its workings.
    fn system_lines(&self, power: &'a Power) -> Vec<Line> {
        let is_line = |it: &ClauseKind| matches!(it, ClauseKind::Card { label: Some(_), .. });
        let has_lines = power.kinds().any(is_line) || power.action && self.press.has_card_lines;
        let is_hidden = |part: &_| self.press.reads_stat(part, true);
        let is_bookkeeping = |it: &'a Body| it.expr.any(is_hidden) && self.plainly(it).is_none();
        let mut lines = Vec::<Line>::new();
        let mut own = power.clauses.iter().filter(|it| self.owner(it.span).is_none());
        let has_own_check = own.any(|it| matches!(it.kind, ClauseKind::Check { .. }));
        for Clause { kind, span, .. } in power.clauses.iter().map(|it| &**it) {
            // A trait's words for its check do not hold for one that the power has put in its place.
            let is_stale = has_own_check && self.owner(*span).is_some();
            let (label, value, when) = match kind {
                ClauseKind::Card { when: Some(it), .. } if is_bookkeeping(it) => continue,
                ClauseKind::Card { label: Some(it), .. } if it == "Check" && is_stale => continue,
                ClauseKind::Card { label: Some(label), value, when } => (label, value, when),
                ClauseKind::Field(id, value) if !has_lines => {
                    (&title(&self.program.fields[*id].heading), value, &None)
                }
                _ => continue,
            };
            let sure = self.say(value);
            let Some(words) = self.provided(sure.clone(), when.as_ref()) else { continue };
            match lines.iter_mut().find(|it| it.is(label)) {
                Some(earlier) if words == sure => earlier.value = words.capitalised(),
                Some(earlier) => earlier.value.push(phrase!["; or ", words]),
                None => lines.push(Line::new(&**label, words)),
            }
        }
        lines
    }

    /// The first paragraph of a trait that does something in a block, which no other line could
    /// tell. It is empty, and so only keeps a place, if the trait words that line itself.
    fn trait_line(&self, id: TraitId) -> Line {
        let (heading, mut acts, mut is_written) = (&self.program.traits[id].heading, false, false);
        let mut line = Line::new(self.press.entry(Item::Trait(id)), phrase![]);
        for clause in self.clauses.iter().filter(|it| self.owner(it.span) == Some(id)) {
            match &clause.kind {
                ClauseKind::Card { label: Some(label), .. } => is_written |= line.is(label),
                ClauseKind::Maintain(it) => acts |= it.parts.bodies().next().is_some(),
                ClauseKind::Passive { parts, .. } => acts |= !parts.handlers.is_empty(),
                kind => acts |= matches!(kind, ClauseKind::Step(..)),
            }
        }
        if acts && !is_written && !self.press.is_shared(id) {
            line.value = self.summary(heading.span, &heading.doc).unwrap_or_default();
        }
        line
    }

    fn learning(&self, clause: &ClauseKind) -> Option<Phrase> {
        use ClauseKind as K;
        Some(match (clause, self.bound_value(TRAINING)) {
            (K::Choice(id), _) => {
                let choice = Context::Member(Member::Choice(*id));
                match self.bound_value(choice) {
                    Some(value) => self.chosen(choice, value),
                    None => phrase!["choose ", self.offer(choice, None)?],
                }
            }
            (K::Training(most), None) => format!("up to training {most}").into(),
            (K::Training(most), Some(it)) => format!("training {} of {most}", it.int()).into(),
            (K::Repeatable, None) => "may be learned more than once".into(),
            // Listed, so that a new kind of clause must be given its line, here or among those of a use.
            (K::Requires(_) | K::Learning(_) | K::Repeatable | K::Field(..), _) => return None,
            (K::Input { .. } | K::Target(_) | K::Frequency { .. } | K::Let(..), _) => return None,
            (K::Trigger { .. } | K::Modes(_) | K::Needs(_) | K::Cost(_), _) => return None,
            (K::Check { .. } | K::Save { .. } | K::Step(..) | K::Maintain(_), _) => return None,
            (K::Passive { .. } | K::Card { .. }, _) => return None,
        })
    }
}
