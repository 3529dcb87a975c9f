//! Declarations that take parameters or hold a block: functions, events, records, scenarios, tests and the system.

use rustc_hash::FxHashMap;

use super::{ActiveDeclaration, Checker};
use crate::check::Item;
use crate::check::body::{Enclosing, LIST_DEPTH_LIMIT, Site, silence};
use crate::check::typed::{
    Body, EventId, Expr, ExprKind, Function, FunctionId, Heading, Parameter, Record, RecordId,
    ScenarioId, System, Test, Type,
};
use crate::diagnostic::Mistake;
use crate::diagnostic::check::{
    CycleKind, NameMistake, Purpose, RuleMistake, TypeCode, TypeMistake,
};
use crate::syntax::ast::{self, DeclarationKind as Ast};

struct Signature {
    parameters: Vec<Parameter>,
    returns: Type,
}

impl Checker {
    pub(super) fn routine_signature(&mut self, item: Item, it: &ActiveDeclaration) {
        if matches!(item, Item::Const(_) | Item::Scenario(_)) {
            self.tables.untyped.insert(item);
        }
        let Some(now) = self.signature(&it.written.ast.kind) else { return };
        if let Some((original, Some(was))) = it.original.zip(self.of_original(it, Self::signature))
            && !self.keeps(&now, &was)
        {
            self.override_mismatch(it.written, original, self.show(&was), self.show(&now));
            // Its uses were written for one signature or the other, so none is checked.
            let entries = self.tables.items.reach(it.heading.name.clone()).iter_mut();
            entries.for_each(|entry| entry.meaning = None);
        }
        let Signature { parameters, returns } = now;
        match item {
            Item::Function(id) => {
                let function = self.program.functions.get_mut(id);
                (function.parameters, function.returns) = (parameters, returns);
            }
            Item::Event(id) => self.program.events.get_mut(id).fields = parameters,
            Item::Record(id) => self.program.records.get_mut(id).fields = parameters,
            Item::Condition(id) => self.program.conditions.get_mut(id).parameters = parameters,
            Item::Scenario(id) => self.program.scenarios.get_mut(id).parameters = parameters,
            _ => {}
        }
    }

    fn signature(&mut self, kind: &Ast) -> Option<Signature> {
        let (written, returns) = match kind {
            Ast::Function { parameters, returns, .. } => (parameters, returns.as_ref()),
            Ast::Event { fields: parameters }
            | Ast::Record { fields: parameters }
            | Ast::Condition { parameters, .. }
            | Ast::Scenario { parameters, .. } => (parameters, None),
            _ => return None,
        };
        let mut seen = FxHashMap::default();
        let mut parameters: Vec<Parameter> = Vec::new();
        for parameter in written {
            let mut parameter = self.parameter(parameter, "parameter");
            let first = *seen.entry(parameter.heading.name.clone()).or_insert(parameters.len());
            if let Some(first) = parameters.get(first) {
                self.duplicate(&parameter.heading, &first.heading);
                parameter.default = Some(Body::pending());
            }
            parameters.push(parameter);
        }
        let returns = returns.map_or(Type::Nothing, |ty| self.plain().resolve_type(ty));
        Some(Signature { parameters, returns })
    }

    /// A parameter whose default is still to be checked.
    pub(super) fn parameter(
        &mut self,
        parameter: &ast::Parameter,
        noun: &'static str,
    ) -> Parameter {
        let mut typer = self.plain();
        let (heading, ty) = (Heading::of(&parameter.heading, 0), typer.resolve_type(&parameter.ty));
        typer.refer(heading.span, &heading, noun, Some(&ty));
        Parameter { heading, ty, default: parameter.default.as_ref().map(|_| Body::pending()) }
    }

    /// Whether all that could be said to the old signature can be said to the new.
    fn keeps(&self, now: &Signature, was: &Signature) -> bool {
        let same = |a: &Type, b: &Type| self.program.fits(a, b) && self.program.fits(b, a);
        let Some((kept, added)) = now.parameters.split_at_checked(was.parameters.len()) else {
            return false;
        };
        same(&now.returns, &was.returns)
            && kept.iter().zip(&was.parameters).all(|(now, was)| same(&now.ty, &was.ty))
            && added.iter().all(|parameter| parameter.default.is_some())
    }

    fn show(&self, signature: &Signature) -> String {
        let show =
            |it: &Parameter| format!("{}: {}", it.heading.name, self.program.show_type(&it.ty));
        let parameters: Vec<_> = signature.parameters.iter().map(show).collect();
        let head = format!("{}({})", self.owner, parameters.join(", "));
        match &signature.returns {
            Type::Nothing => head,
            ty => format!("{head} -> {}", self.program.show_type(ty)),
        }
    }

    /// Fills in each default, which may read the parameters before it.
    pub(super) fn defaults(
        &mut self,
        mut parameters: Vec<Parameter>,
        written: &[ast::Parameter],
        site: Site,
    ) -> Vec<Parameter> {
        for (position, written) in written.iter().enumerate() {
            let Some(default) = &written.default else { continue };
            let Parameter { heading, ty, .. } = &parameters[position];
            let body = self.body(site, |typer| {
                typer.bind_parameters(&parameters[..position]);
                typer.expect_for(default, ty, Some(heading))
            });
            parameters[position].default = Some(body);
        }
        parameters
    }

    pub(super) fn function(
        &mut self,
        id: FunctionId,
        written: &[ast::Parameter],
        body: &ast::Expr,
    ) {
        let Function { parameters, returns, .. } = self.program.functions[id].clone();
        let site = Site::new(Enclosing::Function, Purpose::Play);
        let ((parameters, body), effects) = self.recording(|checker| {
            let parameters = checker.defaults(parameters, written, site);
            let body = checker.body(site, |typer| {
                typer.bind_parameters(&parameters);
                match returns {
                    Type::Any => typer.expr(body, &returns),
                    Type::Nothing => {
                        let mut steps = typer.branch(body, &returns);
                        silence(&mut steps);
                        steps
                    }
                    _ => typer.expect(body, &returns),
                }
            });
            (parameters, body)
        });
        if returns == Type::Nothing {
            self.suggest_arrow(id, &body);
        }
        self.tables.effects.insert(Item::Function(id), effects);
        let function = self.program.functions.get_mut(id);
        (function.parameters, function.body) = (parameters, body);
    }

    /// A function with no `->` that ends in an unused value was meant to give that value.
    fn suggest_arrow(&mut self, id: FunctionId, body: &Body) {
        let mut tails = Vec::new();
        body.expr.tails(&mut tails);
        let (heading, diagnostics) =
            (&self.program.functions[id].heading, &mut self.collector.diagnostics);
        let mut arrow = None;
        for tail in tails.into_iter().rev() {
            if diagnostics
                .pop_if(|it| it.is(TypeCode::UnusedValue) && it.span == Some(tail.span))
                .is_some()
            {
                arrow = Some(self.program.show_type(&tail.ty));
            }
        }
        if let Some(ty) = arrow {
            diagnostics.push(
                RuleMistake::MissingResultType { name: heading.name.to_string(), ty }
                    .at(heading.span),
            );
            self.tables.cascades.arrowless(heading.span);
        }
    }

    pub(super) fn event(&mut self, id: EventId, written: &[ast::Parameter]) {
        let fields = self.program.events[id].fields.clone();
        self.program.events.get_mut(id).fields =
            self.defaults(fields, written, Site::new(Enclosing::Nowhere, Purpose::EventDefault));
    }

    pub(super) fn record(&mut self, id: RecordId, written: &[ast::Parameter]) {
        let fields = self.program.records[id].fields.clone();
        self.program.records.get_mut(id).fields =
            self.defaults(fields, written, Site::new(Enclosing::Nowhere, Purpose::Const));
    }

    /// Reports records that hold themselves or lie too deep, and cuts them loose.
    pub(super) fn nested_records(&mut self, declared: &[ActiveDeclaration]) {
        let held = |field: &Parameter| match field.ty.innermost() {
            (&Type::Record(id), _) => Some((Item::Record(id), field.heading.span)),
            _ => None,
        };
        let links = declared.iter().filter_map(|it| match it.item? {
            item @ Item::Record(id) => {
                Some((item, self.program.records[id].fields.iter().filter_map(held).collect()))
            }
            _ => None,
        });
        for (item, circular) in self.ordered(&links.collect::<Vec<_>>(), CycleKind::Records) {
            let Item::Record(id) = item else { continue };
            let depth = |field: &Parameter| match field.ty.innermost() {
                (Type::Record(id), lists) => {
                    lists + self.tables.record_depths.get(id).unwrap_or(&0)
                }
                (_, lists) => lists,
            };
            let Record { heading, fields } = &self.program.records[id];
            let depth = 1 + fields.iter().map(depth).max().unwrap_or(0);
            if depth > LIST_DEPTH_LIMIT {
                self.report(TypeMistake::ListTooDeep { most: LIST_DEPTH_LIMIT }.at(heading.span));
            }
            if circular || depth > LIST_DEPTH_LIMIT {
                self.program
                    .records
                    .get_mut(id)
                    .fields
                    .iter_mut()
                    .for_each(|field| field.ty = Type::Any);
            } else {
                self.tables.record_depths.insert(id, depth);
            }
        }
    }

    pub(super) fn scenario(
        &mut self,
        id: ScenarioId,
        written: &[ast::Parameter],
        defaults: Purpose,
        block: &ast::Block,
    ) {
        let site = Site::new(Enclosing::Scenario, Purpose::Play);
        let parameters = self.program.scenarios[id].parameters.clone();
        let parameters =
            self.defaults(parameters, written, Site::new(Enclosing::Nowhere, defaults));
        let mut reports = Vec::new();
        let body = self.body(site, |typer| {
            typer.bind_parameters(&parameters);
            let steps = typer.steps(block);
            reports = typer.take_reports(&steps);
            steps
        });
        let scenario = self.program.scenarios.get_mut(id);
        (scenario.parameters, scenario.reports, scenario.body) = (parameters, reports, body);
    }

    pub(super) fn test(&mut self, it: &ActiveDeclaration, block: &ast::Block) {
        let before = self.collector.diagnostics.len();
        let body = self.steps(Site::new(Enclosing::Test, Purpose::Play), block);
        let expects =
            body.expr.any(|part| matches!(part.kind, ExprKind::Expect { .. } | ExprKind::Broken));
        if !expects && before == self.collector.diagnostics.len() {
            self.report(RuleMistake::TestWithoutExpect.at(it.heading.span));
        }
        self.program.tests.push(Test { heading: it.heading.clone(), body });
    }

    pub(super) fn system(&mut self, it: &ActiveDeclaration, settings: &[(ast::Name, ast::Expr)]) {
        let mut round = None;
        let ((), effects) = self.recording(|checker| {
            for (name, value) in settings {
                if name.text == "round" {
                    round = Some(checker.formula(
                        Site::new(Enclosing::Nowhere, Purpose::Const),
                        value,
                        &Type::Duration,
                    ));
                } else {
                    checker.plain().unknown_member("a system".into(), "setting", name, ["round"]);
                }
            }
        });
        if let Some(System { heading, .. }) =
            self.program.system.as_ref().filter(|_| !it.written.ast.overrides)
        {
            let mistake =
                NameMistake::TwoSystems { first: heading.span, title: heading.name.to_string() };
            return self.report(mistake.at(it.heading.span));
        }
        self.tables.round = effects;
        self.program.system = Some(System { heading: it.heading.clone(), round });
    }
}

impl Expr {
    /// The expressions that it may end with.
    fn tails<'a>(&'a self, found: &mut Vec<&'a Expr>) {
        let branches = self.branches();
        found.extend(branches.is_empty().then_some(self));
        branches.into_iter().for_each(|branch| branch.tails(found));
    }
}
