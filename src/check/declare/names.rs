//! Giving each declaration its id and its place in the namespace, and settling overrides.

use rustc_hash::FxHashMap;

use super::{ActiveDeclaration, Checker, SourceDeclaration};
use crate::check::collector::BufferedLint;
use crate::check::files::FileIndex;
use crate::check::tables::{Interface, NameBinding, Tables};
use crate::check::typed::{
    Attribute, AttributeKind, Body, Condition, Const, Cue, Enum, EnumId, Event, EventId, Function,
    Handler, Heading, Id, Power, Record, Resource, Rule, Scenario, Sheet, SheetKind, Trait, Type,
};
use crate::check::{Item, ParsedFile};
use crate::diagnostic::Mistake;
use crate::diagnostic::check::{NameMistake, Warning};
use crate::syntax::ast::{self, DeclarationKind as Ast, PowerKind};

impl Checker {
    pub(super) fn names<'a>(&mut self, units: &'a [ParsedFile]) -> Vec<ActiveDeclaration<'a>> {
        let (mut declared, mut overrides) = (Vec::new(), Vec::new());
        for unit in units {
            let Some(file) = self.tables.files.position(unit.source.id) else { continue };
            for ast in &unit.ast.declarations {
                match ast.overrides && name_of(ast).is_some() {
                    true => overrides.push(SourceDeclaration { ast, file }),
                    false => declared.push(ActiveDeclaration::new(SourceDeclaration { ast, file })),
                }
            }
        }
        self.apply_overrides(&mut declared, &overrides);
        for it in &mut declared {
            it.heading = Heading {
                hidden: it.written.ast.hidden,
                ..Heading::of(&it.written.ast.heading, self.tables.declared)
            };
            self.tables.declared += 1;
            // An override is seen by whoever sees the original.
            let file = it.original.unwrap_or(it.written).file;
            self.enter(it.written);
            it.item = self.allocate(it, file);
            if name_of(it.written.ast).is_some() {
                self.register(it, file);
            }
        }
        declared
    }

    fn apply_overrides<'a>(
        &mut self,
        declared: &mut Vec<ActiveDeclaration<'a>>,
        overrides: &[SourceDeclaration<'a>],
    ) {
        if overrides.is_empty() {
            return;
        }
        let names = declared
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(at, it)| Some((name_of(it.written.ast)?, at)));
        let mut names: Vec<_> = names.collect();
        names.sort_by_key(|&(_, at)| {
            !self.tables.files.is_built_in(Some(declared[at].written.file))
        });
        let originals: FxHashMap<&str, usize> = names.into_iter().collect();
        for &written in overrides {
            let name = &written.ast.heading.name;
            match originals.get(name.text.as_str()) {
                _ if matches!(written.ast.kind, Ast::Broken) => {}
                Some(&at) => self.replace(&mut declared[at], written),
                None => {
                    if !self.tables.files.visibility(written.file).partial {
                        let near = self.collector.nearest(&name.text, originals.keys().copied());
                        self.report(
                            NameMistake::NothingToOverride { name: name.text.to_string(), near }
                                .at(name.span),
                        );
                    }
                    declared.push(ActiveDeclaration::new(written));
                }
            }
        }
    }

    fn replace<'a>(&mut self, current: &mut ActiveDeclaration<'a>, written: SourceDeclaration<'a>) {
        let (files, name) = (&self.tables.files, &written.ast.heading.name);
        let original = current.original.unwrap_or(current.written);
        let imports = |one: SourceDeclaration, other: SourceDeclaration| {
            files.visibility(one.file).sees(other.file)
        };
        let (was, now) = (keyword(&original.ast.kind), keyword(&written.ast.kind));
        if !imports(written, original) {
            let (declared, file) =
                (original.ast.heading.name.span, files.unit(original.file).source.name.clone());
            self.report(
                NameMistake::NotImported { name: name.text.to_string(), declared, file }
                    .at(name.span),
            );
        } else if !interchangeable(was, now) {
            self.override_mismatch(written, original, was.into(), now.into());
        } else if current.original.is_none()
            || (imports(written, current.written) && written.file != current.written.file)
        {
            (current.written, current.original) = (written, Some(original));
        } else if !imports(current.written, written) || written.file == current.written.file {
            let first = current.written.ast.heading.name.span;
            self.report(
                NameMistake::RivalOverrides { name: name.text.to_string(), first }.at(name.span),
            );
        }
    }

    /// Makes room in the program for a declaration, with its types and code still to come.
    fn allocate(&mut self, it: &ActiveDeclaration, file: FileIndex) -> Option<Item> {
        let (program, heading, pending) = (&mut self.program, it.heading.clone(), Body::pending);
        let attribute = |heading, kind| Attribute { heading, ty: Type::Any, index: None, kind };
        let item = match &it.written.ast.kind {
            Ast::System { .. } | Ast::Test { .. } | Ast::Broken => return None,
            Ast::Enum { variants } => Item::Enum(self.enumeration(heading, variants, file)),
            Ast::Const { .. } => {
                Item::Const(program.consts.push(Const { heading, ty: Type::Any, value: pending() }))
            }
            Ast::Function { .. } => Item::Function(program.functions.push(Function {
                heading,
                parameters: Vec::new(),
                returns: Type::Any,
                body: pending(),
            })),
            Ast::Stat { .. } => Item::Attribute(
                program
                    .attributes
                    .push(attribute(heading, AttributeKind::Stat { default: pending() })),
            ),
            Ast::Derived { .. } => Item::Attribute(
                program.attributes.push(attribute(heading, AttributeKind::Derived(pending()))),
            ),
            Ast::Roll { .. } => Item::Attribute(
                program.attributes.push(attribute(heading, AttributeKind::Roll(pending()))),
            ),
            Ast::Resource(_) => {
                let resource =
                    Resource { max: pending(), min: None, start: None, refill: Vec::new() };
                Item::Attribute(
                    program
                        .attributes
                        .push(attribute(heading, AttributeKind::Resource(Box::new(resource)))),
                )
            }
            Ast::Event { .. } => {
                Item::Event(program.events.push(Event { heading, fields: Vec::new() }))
            }
            Ast::Record { .. } => {
                Item::Record(program.records.push(Record { heading, fields: Vec::new() }))
            }
            Ast::Condition { stacks, .. } => Item::Condition(program.conditions.push(Condition {
                heading,
                stacks: *stacks,
                ..Condition::default()
            })),
            Ast::Handler(_) => {
                let handler = Handler {
                    cue: Cue { event: EventId::ROUND, any: false, when: None },
                    body: pending(),
                };
                Item::Rule(program.handlers.push(Rule { heading, handler, anchor: None }))
            }
            Ast::Power { kind: PowerKind::Trait, .. } => {
                self.tables.traits.push(Interface::default());
                Item::Trait(program.traits.push(Trait { heading, traits: Vec::new() }))
            }
            Ast::Power { kind, .. } => {
                self.tables.powers.push(Interface::default());
                let action = *kind == PowerKind::Action;
                Item::Power(program.powers.push(Power { heading, action, ..Power::default() }))
            }
            &Ast::Character { kind, .. } => {
                let sheet = Sheet { heading, kind, ..Sheet::default() };
                match kind {
                    SheetKind::Template => Item::Template(program.templates.push(sheet)),
                    _ => Item::Creature(program.creatures.push(sheet)),
                }
            }
            Ast::Scenario { .. } => Item::Scenario(program.scenarios.push(Scenario {
                heading,
                parameters: Vec::new(),
                reports: Vec::new(),
                benchmark: None,
                body: pending(),
            })),
        };
        Some(item)
    }

    fn enumeration(
        &mut self,
        heading: Heading,
        variants: &[ast::Heading],
        file: FileIndex,
    ) -> EnumId {
        let id = EnumId::new(self.program.enums.len());
        let mut headings: Vec<Heading> = Vec::new();
        for variant in variants.iter().map(|variant| Heading::of(variant, heading.order)) {
            let meanings = self.tables.variants.reach(variant.name.clone());
            if let Some((_, position)) =
                meanings.last().map(|it| it.meaning).filter(|it| it.0 == id)
            {
                self.duplicate(&variant, &headings[position as usize]);
                continue;
            }
            meanings.push(NameBinding { meaning: (id, headings.len() as u32), file: Some(file) });
            self.plain().refer(variant.span, &variant, "variant", Some(&Type::Enum(id)));
            headings.push(variant);
        }
        self.program.enums.push(Enum { heading, variants: headings })
    }

    pub(super) fn duplicate(&mut self, second: &Heading, first: &Heading) {
        let mistake = NameMistake::DuplicateName {
            name: second.name.to_string(),
            first: first.span,
            overridable: false,
        };
        self.report(mistake.at(second.span));
    }

    /// A name that is declared twice keeps both meanings, so that neither's uses are reported. An
    /// author's own comes after a library's, and so hides it.
    fn register(&mut self, it: &ActiveDeclaration, file: FileIndex) {
        const MOST_MEANINGS: usize = 8;
        let Heading { name, span, .. } = &it.heading;
        let Tables { files, items, .. } = &mut *self.tables;
        let (entries, is_built_in) = (items.reach(name.clone()), files.is_built_in(Some(file)));
        let is_clock = |item| matches!((item, it.item), (Item::Event(id), Some(Item::Event(_))) if id <= EventId::TURN_END);
        let earlier = entries.iter().filter_map(|entry| Some((entry.meaning?, entry.file)));
        let first = earlier
            .filter(|&(item, file)| file.is_some() || is_clock(item))
            .min_by_key(|&(_, file)| files.is_built_in(file) != is_built_in);
        if entries.len() < MOST_MEANINGS
            || entries.last().is_some_and(|last| last.file != Some(file))
        {
            let at = entries.partition_point(|entry| !is_built_in || files.is_built_in(entry.file));
            entries.insert(at, NameBinding { meaning: it.item, file: Some(file) });
        }
        let Some((first, first_file)) = first.filter(|_| it.item.is_some()) else { return };
        let (name, first) = (name.to_string(), self.program.heading(first).span);
        if first_file.is_some() && files.is_built_in(first_file) != is_built_in {
            let (own, theirs) = if is_built_in { (first, *span) } else { (*span, first) };
            let warning = Warning::HidesLibraryName { name, theirs }.at(own);
            return self.collector.lints.push(BufferedLint { warning, if_modified: None });
        }
        let overridable =
            first_file.is_some_and(|it| it != file && files.visibility(file).sees(it));
        let mistake = NameMistake::DuplicateName { name, first, overridable }.at(*span);
        self.report(match first_file {
            Some(_) => mistake,
            None => mistake.help("this event is built in, so it needs no declaration"),
        });
    }
}

impl<'a> ActiveDeclaration<'a> {
    fn new(written: SourceDeclaration<'a>) -> Self {
        Self { written, original: None, heading: Heading::default(), item: None }
    }
}

/// The name by which other code can refer to a declaration.
fn name_of(declaration: &ast::Declaration) -> Option<&str> {
    let name = declaration.heading.name.text.as_str();
    let titled = matches!(declaration.kind, Ast::System { .. } | Ast::Test { .. });
    (!titled && !name.is_empty()).then_some(name)
}

fn keyword(kind: &Ast) -> &'static str {
    match kind {
        Ast::System { .. } => "system",
        Ast::Enum { .. } => "enum",
        Ast::Const { .. } => "const",
        Ast::Function { .. } => "fn",
        Ast::Stat { .. } => "stat",
        Ast::Derived { .. } => "derived",
        Ast::Roll { .. } => "roll",
        Ast::Resource(_) => "resource",
        Ast::Event { .. } => "event",
        Ast::Condition { .. } => "condition",
        Ast::Handler(_) => "rule",
        Ast::Power { kind: PowerKind::Power, .. } => "power",
        Ast::Power { kind: PowerKind::Action, .. } => "action",
        Ast::Power { kind: PowerKind::Trait, .. } => "trait",
        Ast::Character { kind: SheetKind::Character, .. } => "character",
        Ast::Character { kind: SheetKind::Object, .. } => "object",
        Ast::Character { kind: SheetKind::Template, .. } => "template",
        Ast::Record { .. } => "record",
        Ast::Scenario { benchmark: Some(_), .. } => "benchmark",
        Ast::Scenario { .. } => "scenario",
        Ast::Test { .. } => "test",
        Ast::Broken => "",
    }
}

/// Whether a declaration with the second keyword may override one with the first.
fn interchangeable(was: &str, now: &str) -> bool {
    const ALIKE: [[&str; 2]; 2] = [["stat", "derived"], ["power", "action"]];
    was == now
        || was.is_empty()
        || ALIKE.iter().any(|pair| pair.contains(&was) && pair.contains(&now))
}
