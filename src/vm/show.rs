//! Values in words and figures.

use dashu_base::Sign;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Engine, Slot, Value, seconds};
use crate::check::typed::{
    Attribute, AttributeKind, ChoiceId, ConditionId, CreatureId, Domain, Heading, PowerId,
    TemplateId, Type, Unit,
};
use crate::compile::StatusId;
use crate::diagnostic::run::RunMistake;
use crate::diagnostic::{counted, listed};
use crate::source::Span;

/// The most places that a number in a sentence is written to.
const PLACES: usize = 6;

impl Engine {
    /// What the log calls a creature.
    pub(crate) fn name(&self, id: CreatureId) -> &str {
        if id == CreatureId::NOBODY { "nobody" } else { self.heading(id).words() }
    }

    pub(crate) fn is_hidden(&self, status: StatusId) -> bool {
        self.layout.status(status).origin.heading(&self.program).hidden
    }

    pub(super) fn power_words(&self, power: PowerId) -> &str {
        self.program.powers[power].heading.words()
    }

    pub(super) fn status_words(&self, status: StatusId) -> &str {
        self.layout.status(status).origin.heading(&self.program).words()
    }

    /// As `named`.
    pub(super) fn choices<'v>(
        &'v self,
        choices: impl Iterator<Item = (ChoiceId, &'v Value)>,
    ) -> String {
        let choices = choices.map(|(id, value)| (&self.program.choices[id], value));
        self.named(choices.map(|(it, value)| (&it.heading, &it.ty, value)))
    }

    /// Source text on one line.
    pub(crate) fn quote(&self, span: Span) -> String {
        self.sources.snippet(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// A value as a script would write it, except that text has no quotes unless it is in a list.
    pub(crate) fn show(&self, value: &Value, ty: &Type) -> String {
        let program = &self.program;
        let record = || {
            let each = program
                .parts_of(ty)
                .into_iter()
                .zip(value.items())
                .map(|((it, ty), value)| format!("{} = {}", it.name, self.figure(value, ty)));
            each.collect::<Vec<_>>().join(", ")
        };
        match (ty, value) {
            (Type::Bool, _) => value.is_true().to_string(),
            (Type::Duration, _) => self.duration(value),
            (Type::Creature, _) => {
                value.creature().map_or("nobody", |id| &self.heading(id).name).into()
            }
            (Type::Enum(id), _) => {
                program.enums[*id].variants[value.int() as usize].name.to_string()
            }
            (Type::List(item), _) => {
                let items: Vec<_> = value.items().iter().map(|it| self.figure(it, item)).collect();
                format!("[{}]", items.join(", "))
            }
            (Type::Event(id), _) => format!("{}({})", program.events[*id].heading.name, record()),
            (Type::Record(id), _) => format!("{}({})", program.records[*id].heading.name, record()),
            (Type::Condition | Type::Template, _) => self.declaration(value, ty).name.to_string(),
            (Type::AnyPower, Value::Int(_)) => "no power".into(),
            (_, Value::Dice(dice)) => dice.to_string(),
            (Type::Reports(_), _) => record(),
            (_, Value::Power(it)) => program.powers[it.power].heading.name.to_string(),
            (_, Value::Text(text)) => text.to_string(),
            (_, Value::Ratio(ratio)) => ratio.to_string(),
            (_, Value::Estimate(interval)) => format!("about {}", interval.decimal()),
            _ => value.int().to_string(),
        }
    }

    /// Of a condition or a template.
    fn declaration(&self, value: &Value, ty: &Type) -> &Heading {
        let id = value.int() as u32;
        if *ty == Type::Condition {
            &self.program.conditions[ConditionId(id)].heading
        } else {
            &self.program.templates[TemplateId(id)].heading
        }
    }

    /// As `show`, with text in quotes, and a long fraction as a decimal too.
    pub(crate) fn figure(&self, value: &Value, ty: &Type) -> String {
        match value {
            Value::Text(text) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            Value::Ratio(ratio)
                if *ty != Type::Duration && *ratio.denominator() > UBig::from(1_000u16) =>
            {
                let exact = Some(ratio.to_string()).filter(|exact| exact.len() <= 40);
                let near = ratio.to_f64().value();
                exact.map_or(format!("about {near}"), |exact| format!("{exact} (about {near:.9})"))
            }
            _ => self.show(value, ty),
        }
    }

    /// A value as it reads in a sentence: titles for names, decimals, and lists with "and".
    pub(crate) fn prose(&self, value: &Value, ty: &Type) -> String {
        match (ty, value) {
            (Type::Creature, _) => value.creature().map_or("nobody", |id| self.name(id)).into(),
            (Type::Enum(id), _) => {
                self.program.enums[*id].variants[value.int() as usize].words().into()
            }
            (Type::List(item), _)
                if matches!(
                    **item,
                    Type::Creature
                        | Type::Trait(_)
                        | Type::Power(_)
                        | Type::Condition
                        | Type::Template
                        | Type::Record(_)
                ) =>
            {
                match value.items() {
                    [] => "none".into(),
                    items => listed(items.iter().map(|it| self.prose(it, item)), "and"),
                }
            }
            (_, Value::Power(it)) => self.program.powers[it.power].heading.words().into(),
            (Type::Condition | Type::Template, _) => self.declaration(value, ty).words().into(),
            (Type::Record(id), _) => {
                let fields = self.program.parts_of(ty).into_iter().zip(value.items());
                format!(
                    "{}{}",
                    self.program.records[*id].heading.words(),
                    self.named(fields.map(|((name, ty), value)| (name, ty, value)))
                )
            }
            (Type::Number, Value::Ratio(ratio)) => decimal(ratio),
            _ => self.show(value, ty),
        }
    }

    /// The option that an answer of the type `given` means.
    pub(crate) fn chosen(
        &self,
        answer: &Value,
        given: &Type,
        options: &Value,
        ty: &Type,
    ) -> Result<Value, RunMistake> {
        let is_it = |it: &&Value| self.program.fits(given, ty) && it.compare(answer).is_eq();
        options.items().iter().find(is_it).cloned().ok_or_else(|| RunMistake::BadAnswer {
            answer: self.figure(answer, given),
            options: self.options(options, ty),
        })
    }

    /// "1, 2 or 3", cut short if they are many.
    pub(crate) fn options(&self, options: &Value, ty: &Type) -> String {
        const MOST: usize = 20;
        let shown = options.items().iter().take(MOST).map(|it| self.figure(it, ty));
        listed(shown.chain((options.items().len() > MOST).then(|| "another".into())), "or")
    }

    pub(crate) fn time(&self, ticks: i64) -> String {
        self.duration(&seconds(ticks))
    }

    /// In the largest unit that divides it, with any odd seconds of a long one apart.
    fn duration(&self, value: &Value) -> String {
        let &Value::Int(total) = value else {
            return format!("{} seconds", self.prose(value, &Type::Number));
        };
        let round = self.round.get().map_or(6, Value::int);
        match Unit::largest_in(total) {
            (_, Unit::Second) if total >= 600 => {
                let minutes = self.duration(&Value::Int(total - total % 60));
                format!("{minutes} {}", counted(total % 60, "second"))
            }
            (_, Unit::Second) if total != 0 && round > 1 && total % round == 0 => {
                counted(total / round, "round")
            }
            (count, unit) => counted(count, unit.name()),
        }
    }

    /// A slot as a script would name it: `Ada.slots[3]`.
    pub(crate) fn slot_path(&self, slot: Slot) -> String {
        format!("{}.{}", self.heading(slot.of).name, self.slot_name(slot))
    }

    /// As `slot_path`, without the owner.
    pub(crate) fn slot_name(&self, slot: Slot) -> String {
        let Attribute { heading, index, .. } = &self.program.attributes[slot.attribute];
        let key = index.map(|it| format!("[{}]", self.show(&Value::Int(slot.key), &it.ty())));
        format!("{}{}", heading.name, key.unwrap_or_default())
    }

    /// An attribute with its key: `hp`, `slots[3]`.
    pub(crate) fn slot_words(&self, slot: Slot) -> String {
        self.slot_called(slot, self.program.attributes[slot.attribute].heading.words())
    }

    /// "1 spell slot (level 2)", "3 hit points". A name with no title stays as it is written.
    pub(super) fn quantity(&self, amount: u64, slot: Slot) -> String {
        let title = self.program.attributes[slot.attribute].heading.title.as_ref();
        match title.filter(|_| amount == 1) {
            Some(title) => format!("1 {}", self.slot_called(slot, &singular(title))),
            None => format!("{amount} {}", self.slot_words(slot)),
        }
    }

    fn slot_called(&self, slot: Slot, words: &str) -> String {
        let Attribute { heading, index, kind, .. } = &self.program.attributes[slot.attribute];
        let Some(domain) = index else { return words.into() };
        let key = self.prose(&Value::Int(slot.key), &domain.ty());
        match (kind, domain) {
            (AttributeKind::Resource(_), Domain::Enum(id))
                if self.program.enums[*id].variants[slot.key as usize].title.is_some() =>
            {
                format!("{key} {words}")
            }
            _ if heading.title.is_none() => format!("{words}[{key}]"),
            (AttributeKind::Roll(_), Domain::Enum(_)) => format!("{key} {words}"),
            (_, Domain::Range(..))
                if let Some(name) = self.program.attributes[slot.attribute].index_name() =>
            {
                format!("{words} ({name} {key})")
            }
            _ => format!("{words} ({key})"),
        }
    }

    /// " (depth = 2, foe = Orc)", or nothing.
    pub(crate) fn named<'v>(
        &self,
        values: impl Iterator<Item = (&'v Heading, &'v Type, &'v Value)>,
    ) -> String {
        let each: Vec<_> = values
            .map(|(name, ty, value)| format!("{} = {}", name.words(), self.prose(value, ty)))
            .collect();
        if each.is_empty() { String::new() } else { format!(" ({})", each.join(", ")) }
    }
}

/// A decimal if a short one is exact or the fraction is long, and otherwise the fraction.
fn decimal(ratio: &RBig) -> String {
    let scaled = ratio * RBig::from(IBig::from(10).pow(PLACES));
    if !scaled.denominator().is_one() {
        let near = ratio.to_f64().value();
        return match *ratio.denominator() > UBig::from(1_000u16) && near.is_normal() {
            // Six places, or four figures of something small.
            true => format!("{near:.*}", PLACES.max((3.0 - near.abs().log10().floor()) as usize)),
            false => ratio.to_string(),
        };
    }
    let (sign, digits) = scaled.numerator().clone().into_parts();
    let digits = format!("{digits:0>width$}", digits = digits.to_string(), width = PLACES + 1);
    let (whole, places) = digits.split_at(digits.len() - PLACES);
    let text = format!("{}{whole}.{places}", if sign == Sign::Negative { "-" } else { "" });
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// Undoes an English plural: "hit point", "point of Lay On Hands". The first ending that fits counts.
fn singular(title: &str) -> String {
    #[rustfmt::skip]
    const ENDINGS: [(&str, &str); 13] = [
        ("ss", "ss"), ("us", "us"), ("is", "is"), ("aos", "aos"), ("sses", "ss"), ("ches", "ch"),
        ("shes", "sh"), ("xes", "x"), ("ies", "y"), ("lives", "life"), ("dice", "die"),
        ("Dice", "Die"), ("s", ""),
    ];
    let (noun, rest) = title.split_at(title.find(" of ").unwrap_or(title.len()));
    let one = |(many, one): &(&str, &str)| Some([noun.strip_suffix(many)?, one, rest].concat());
    ENDINGS.iter().find_map(one).unwrap_or_else(|| title.into())
}
