//! The cards of what powers refer to: conditions, traits and a system's terms.

use crate::cards::{
    Block, Card, Figure, Line, Phrase, Press, Reader, grouped, name_in, phrase, title,
};
use crate::check::Item;
use crate::check::typed::{
    AttributeKind, Becomes, Body, Condition, ConditionId, Context, ExprKind, Form, Local, Stage,
    TraitId, Type,
};

impl Press<'_> {
    pub(in crate::cards) fn condition(&self, id: ConditionId) -> Card {
        let (condition, item) = (&self.program.conditions[id], Item::Condition(id));
        let reader = Reader::new(self, Some(item), &[]);
        let included = condition.includes.iter().map(|it| Item::Condition(it.condition));
        let included = included.filter(|&it| !self.program.heading(it).hidden);
        let shown = included.clone().count();
        let included = Phrase::listed(included.map(|it| self.entry(it)), "and");
        let mut lines = Vec::from_iter(Line::of("Includes", [included]));
        let Condition { parameters, parts, includes, .. } = condition;
        let is_ruled = reader.comment().is_some_and(|it| it.1) && !parts.prevents.is_empty();
        let is_said = !is_ruled && !parts.modifiers.iter().any(|it| reader.is_described(it));
        let is_whole = is_said && parts.handlers.is_empty() && includes.len() == shown;
        let label = if is_whole { "Effect" } else { "Among its effects" };
        lines.extend(Line::of(label, [reader.effects(parts)]));
        let form = parts.becomes.iter().map(|Becomes { form, except }| {
            let form = match *form {
                Form::Named(id) => title(&self.program.templates[id].heading),
                Form::Argument(at) => format!("the {}", title(&parameters[at as usize].heading)),
            };
            let kept = except.iter().filter(|&&id| !self.program.attributes[id].heading.hidden);
            let mut all = vec!["powers".into(), "resources".into()];
            all.extend(kept.map(|&id| self.entry(Item::Attribute(id))));
            let kept = Phrase::listed(all, "and");
            phrase!["it has the stats, rolls and powers of ", form, ", and keeps its own ", kept]
        });
        lines.extend(Line::of("Form", form));
        let by = |it| reader.plainly(it).map(|it| phrase![", going by ", reader.words(&it)]);
        let only = |it| phrase!["only the strongest counts", by(it).unwrap_or_default()];
        lines.extend(Line::of("If repeated", condition.highest.iter().map(only)));
        let kind = if condition.stacks { "Condition that stacks" } else { "Condition" };
        reader.assemble(item, kind.into(), lines, Vec::new())
    }

    /// All that its powers' cards leave to it: what it demands and offers, and what its names mean.
    pub(in crate::cards) fn of_trait(&self, id: TraitId) -> Card {
        let (item, mut clauses) = (Item::Trait(id), Vec::new());
        let holder = self.program.declared_powers().find(|(_, it)| it.traits.contains(&id));
        if let Some((holder, power)) = holder {
            clauses.clone_from(&power.clauses);
            clauses.retain(|it| self.owner(Item::Power(holder), it.span) == Some(id));
        }
        let reader = Reader::new(self, Some(item), &clauses).narrowed();
        let (mut lines, settled) = (reader.demands(Stage::Learning), reader.settled());
        lines.extend(reader.inputs(None));
        lines.extend(reader.demands(Stage::Paying));
        let meanings = clauses.iter().filter_map(|clause| {
            let name = name_in(&clause.kind).filter(|&it| settled.bound_value(it).is_none());
            let Context::UseVar(id) = name? else { return None };
            // A `var` is only the trait's working.
            let heading = &Some(&self.program.use_vars[id]).filter(|it| !it.mutable)?.heading;
            Some(Line::new(title(heading), reader.summary(heading.span, &heading.doc)?))
        });
        reader.assemble(item, "Trait".into(), lines, vec![Block::Lines(meanings.collect())])
    }

    /// A stat, a resource, a constant, a function or an event that has a doc comment or a formula.
    pub(in crate::cards) fn term(&self, item: Item) -> Option<Card> {
        let (program, reader) = (self.program, Reader::new(self, Some(item), &[]));
        let (heading, mut lines) = (program.heading(item), Vec::new());
        let label = |id| if self.is_fixed(id) { "Value" } else { "Normally" };
        let formula = match item {
            Item::Const(id) => Some(("Value", &program.consts[id].value)),
            Item::Function(id) => Some(("Value", &program.functions[id].body)),
            Item::Attribute(id) => match &program.attributes[id].kind {
                AttributeKind::Stat { .. } => None,
                AttributeKind::Derived(body) => Some((label(id), body)),
                AttributeKind::Roll(body) => Some(("Roll", body)),
                AttributeKind::Resource(resource) => {
                    let events = resource.refill.iter().map(|&it| reader.occasion(it, false));
                    lines.extend(Line::of("Refills on", [Phrase::listed(events, "or")]));
                    Some(("Maximum", &resource.max))
                }
            },
            _ => None,
        };
        // A table of the author's own stands for the one that would be worked out.
        let prose = reader.prose(heading, heading.doc.as_deref());
        let (mut table, has_table) = (None, prose.iter().any(|it| matches!(it, Block::Table(_))));
        if let Some((label, body)) = formula {
            let is_relay = heading.doc.is_some() && matches!(body.expr.kind, ExprKind::Call { .. });
            let is_single = reader.blanks(body).len() == 1;
            match reader.part(body, &body.expr, reader.blanks(body)) {
                Some(it) if let Some(rows) = reader.records(&it) => table = Some(rows),
                // A function that only hands on to another has said more in its own comment.
                Some(it) if is_relay && reader.words(&it).after("the ").is_some() => {}
                Some(it) => lines.extend(Line::of(label, [reader.words(&it).unbracketed()])),
                None if is_single && !has_table => table = reader.table(body, title(heading)),
                None => {}
            }
        }
        let kind = if let Item::Function(_) = item { "rule" } else { program.noun(item) };
        let has_words = heading.doc.is_some() || !lines.is_empty() || table.is_some();
        let (kind, table) = (phrase![kind].capitalised(), table.into_iter().collect());
        (has_words && heading.span.end > 0).then(|| reader.assemble(item, kind, lines, table))
    }
}

impl<'a> Reader<'a> {
    /// A list of records, with a column for each field.
    pub(in crate::cards) fn records(&self, figure: &Figure) -> Option<Block> {
        let Figure::Known(list, Type::List(ty)) = figure else { return None };
        let fields = matches!(**ty, Type::Record(_)).then(|| self.program.parts_of(ty))?;
        let mut rows = vec![fields.iter().map(|it| phrase![title(it.0)].capitalised()).collect()];
        for record in list.items() {
            let cells = record.items().iter().zip(&fields);
            rows.push(cells.map(|(it, of)| self.value_words(it, of.1)).collect());
        }
        Some(Block::Table(rows))
    }

    /// A formula of one parameter, for each variant of its enum.
    fn table(&self, body: &'a Body, name: String) -> Option<Block> {
        let (Local { heading, ty, .. }, mut cases) = (body.locals.first()?, Vec::new());
        for value in self.domain(ty, None)? {
            let given = vec![Figure::Known(value.clone(), ty.clone())];
            cases.push((value, self.words(&self.part(body, &body.expr, given)?)));
        }
        let top = [title(heading), name].map(|it| phrase![it].capitalised()).into();
        let row = |(values, words): (Vec<_>, _)| vec![self.list_words(&values, ty, "or"), words];
        Some(Block::Table([top].into_iter().chain(grouped(cases).into_iter().map(row)).collect()))
    }
}
