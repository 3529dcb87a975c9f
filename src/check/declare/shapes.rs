//! What each trait and power offers to other code: its traits, fields, choices and inputs.

use compact_str::CompactString;

use super::{Checker, Declarations, Declared};
use crate::check::body::kind;
use crate::check::facts::{Aim, Named, Owner, Shape};
use crate::check::typed::*;
use crate::diagnostic::Mistake;
use crate::diagnostic::check::{Loop, NameMistake, RuleMistake};
use crate::source::Span;
use crate::syntax::ast::{self, ClauseKind as Ast};

/// Each power lists all its traits, so a long chain of them would take quadratic time.
const TRAIT_LIMIT: usize = 256;

/// A trait or a power whose clauses are still to be checked.
pub(super) struct Shaped<'a> {
    pub owner: Owner,
    pub declared: &'a Declared<'a>,
    /// Each with what it declares.
    pub clauses: Vec<(&'a ast::Clause, Option<Named>)>,
}

impl Checker {
    /// Yields the traits, parents first, and then the powers.
    pub(super) fn shapes<'a>(
        &mut self,
        declared: &'a [Declared<'a>],
        by_item: &Declarations<'a>,
    ) -> Vec<Shaped<'a>> {
        let mut links = Vec::new();
        for it in declared {
            if let (Some(owner @ Owner::Trait(_)), Some((parents, _))) = (it.owner(), parts_of(it))
            {
                self.enter(it.written);
                links.push((owner.item(), self.links(parents)));
            }
        }
        let traits = self
            .ordered(&links, Loop::Parents)
            .into_iter()
            .map(|(item, circular)| (by_item[&item], circular));
        let powers = declared.iter().filter(|it| matches!(it.owner(), Some(Owner::Power(_))));
        traits
            .chain(powers.map(|it| (it, false)))
            .filter_map(|(it, circular)| self.shape(it, circular))
            .collect()
    }

    fn shape<'a>(&mut self, declared: &'a Declared<'a>, circular: bool) -> Option<Shaped<'a>> {
        let (owner, (parents, clauses)) = (declared.owner()?, parts_of(declared)?);
        self.enter(declared.written);
        let mut shape =
            Shape { open: circular, settled: matches!(owner, Owner::Power(_)), ..Shape::default() };
        let traits =
            self.ancestors(if circular { &[] } else { parents }, &declared.heading, &mut shape);
        for &id in &traits {
            self.inherit(id, &mut shape, declared.heading.span);
        }
        let clauses =
            clauses.iter().map(|clause| (clause, self.outline(clause, &mut shape))).collect();
        shape.incomplete |= shape.open;
        match owner {
            Owner::Trait(id) => self.program.traits.get_mut(id).traits = traits,
            Owner::Power(id) => {
                let power = self.program.powers.get_mut(id);
                power.traits = traits;
                for named in &shape.given {
                    match *named {
                        Named::Choice(id) => power.choices.push(id),
                        Named::Input { var, .. } => power.inputs.push(var),
                        _ => {}
                    }
                }
            }
        }
        *self.facts.shape_mut(owner) = shape;
        Some(Shaped { owner, declared, clauses })
    }

    /// Parents first, left to right, each once.
    fn ancestors(
        &mut self,
        parents: &[ast::Name],
        heading: &Heading,
        shape: &mut Shape,
    ) -> Vec<TraitId> {
        let mut traits = Vec::new();
        for name in parents {
            let Some(parent) = self.plain().resolve(name, &kind::TRAIT) else {
                shape.open = true;
                continue;
            };
            for &id in self.program.traits[parent].traits.iter().chain([&parent]) {
                if !traits.contains(&id) {
                    traits.push(id);
                }
            }
            if traits.len() > TRAIT_LIMIT {
                if !traits.iter().any(|&id| self.facts.traits[id].open) {
                    self.report(
                        RuleMistake::TooManyTraits {
                            name: heading.name.to_string(),
                            most: TRAIT_LIMIT,
                        }
                        .at(heading.span),
                    );
                }
                shape.open = true;
                return Vec::new();
            }
        }
        traits
    }

    fn inherit(&mut self, id: TraitId, shape: &mut Shape, heir: Span) {
        let parent = &self.facts.traits[id];
        shape.open |= parent.open;
        shape.incomplete |= parent.incomplete;
        shape.maintained |= parent.maintained;
        shape.triggered |= parent.triggered;
        shape.trained |= parent.trained;
        if parent.own_aim != Aim::None {
            shape.aim = parent.own_aim;
        }
        let clashes = parent
            .own_members
            .iter()
            .filter_map(|(name, named)| Some((shape.add(name, *named)?, *named)));
        for (first, second) in clashes.collect::<Vec<_>>() {
            let (Some((first, _)), Some((second, _))) =
                (first.declaration(&self.program), second.declaration(&self.program))
            else {
                continue;
            };
            if self.facts.blamed.insert((first.span, second.span)) {
                let mistake = NameMistake::DuplicateName {
                    name: first.name.to_string(),
                    first: first.span,
                    overridable: false,
                };
                let mistake = mistake
                    .at(heir)
                    .label("two of its traits declare it")
                    .related(second.span, "declared again here");
                self.report(mistake.help("rename one, or move it to a trait that both build on"));
            }
        }
    }

    /// Takes from a clause what other code needs to know, and yields any name that it declares.
    fn outline(&mut self, clause: &ast::Clause, shape: &mut Shape) -> Option<Named> {
        if let Ast::Broken(_) = clause.kind {
            self.unreadable(clause.span);
        }
        let (name, named) = match &clause.kind {
            Ast::Field(field) => {
                let Parameter { heading, ty, .. } = self.parameter(field, "field");
                (&field.heading.name, Named::Field(self.program.fields.push(Field { heading, ty })))
            }
            Ast::Choice(written) => {
                let choice = self.parameter(written, "choice");
                (&written.heading.name, Named::Choice(self.program.choices.push(choice)))
            }
            Ast::Input { parameter, .. } => {
                let Parameter { heading, ty, default } = self.parameter(parameter, "input");
                let var = self.program.use_vars.push(Local { heading, ty, mutable: false });
                (&parameter.heading.name, Named::Input { var, required: default.is_none() })
            }
            Ast::Let(ast::Binding { heading, mutable, .. }) => {
                let local =
                    Local { heading: Heading::of(heading, 0), ty: Type::Any, mutable: *mutable };
                (&heading.name, Named::Let(self.program.use_vars.push(local)))
            }
            Ast::Broken(Some(name)) => {
                shape.incomplete = true;
                (name, Named::Broken)
            }
            Ast::Trigger { event, .. }
                if self.plain().view.find(&event.text, &kind::EVENT).is_none() =>
            {
                shape.incomplete = true;
                (event, Named::Broken)
            }
            other => {
                shape.observe(other);
                return None;
            }
        };
        match shape.add(&name.text, named) {
            None => shape.own_members.push((name.text.clone(), named)),
            Some(first) => self.redeclared(name, first, named),
        }
        Some(named)
    }

    fn redeclared(&mut self, name: &ast::Name, first: Named, second: Named) {
        let (Some((heading, _)), false) =
            (first.declaration(&self.program), second == Named::Broken)
        else {
            return;
        };
        let mistake = NameMistake::DuplicateName {
            name: name.text.to_string(),
            first: heading.span,
            overridable: false,
        };
        self.report(match first {
            Named::Field(_) => mistake
                .at(name.span)
                .help(format!("to set the field, write just `{} = ...`", name.text)),
            _ => mistake.at(name.span),
        });
    }
}

impl Shape {
    /// Yields what the name already means, if anything.
    fn add(&mut self, name: &CompactString, named: Named) -> Option<Named> {
        if let Some(&first) = self.members.get(name).filter(|&&first| first != Named::Broken) {
            self.incomplete = true;
            return Some(first);
        }
        self.members.insert(name.clone(), named);
        if let Named::Choice(_) | Named::Input { .. } = named {
            self.given.push(named);
        }
        None
    }

    fn observe(&mut self, clause: &Ast) {
        match clause {
            Ast::Target(targeting) => {
                self.own_aim = match targeting {
                    ast::Targeting::One { .. } => Aim::One,
                    ast::Targeting::Many { optional: true, .. } => Aim::Any,
                    ast::Targeting::Many { .. } => Aim::Many,
                    ast::Targeting::Fixed(_) => Aim::Fixed,
                };
                self.aim = self.own_aim;
            }
            Ast::Trigger { .. } => self.triggered = true,
            Ast::Training(_) => self.trained = true,
            Ast::Maintain(_) => self.maintained = true,
            Ast::Broken(_) => self.incomplete = true,
            _ => {}
        }
    }
}

fn parts_of<'a>(it: &Declared<'a>) -> Option<(&'a [ast::Name], &'a [ast::Clause])> {
    match &it.written.ast.kind {
        ast::DeclarationKind::Power { traits, clauses, .. } => Some((traits, clauses)),
        _ => None,
    }
}
