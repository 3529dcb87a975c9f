//! Scripts, tests and scenarios.

use std::sync::atomic::AtomicBool;

use super::builder::{Builder, registers};
use super::expr::NOTHING;
use super::image::formula;
use super::{Arg, Code, GoalCode, Image, Op, Register, Role, growth};
use crate::check::Footprint;
use crate::check::typed::{
    Arguments, Body, Command, Comparison, Expr, ExprKind, Id, Scenario, ScenarioId, Type, Verb,
};
use crate::source::Span;

/// What becomes of one of a scenario's reports.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    Kept(Register),
    /// Tabulated on the spot, so that exact odds need not carry it with the others.
    Tabulated(u32),
    /// Compared with a figure on the spot, so that best play need not know it exactly.
    Compared(Comparison, i64),
    Ignored,
}

/// A script, or a `chance` or `mean` block, compiled for its odds.
#[derive(Debug)]
pub(crate) struct QueryCode {
    /// Plays it, and reports on its subject.
    pub code: Code,
    pub subject: Reported,
    /// Of its last statement.
    pub span: Span,
    pub footprint: Footprint,
    /// Whether all that it reports is sure to stay small. See `growth`.
    pub is_linear: bool,
    /// If it ends in `uses`, whose refusal is one more outcome: the same with that as an error.
    pub insisting: Option<Code>,
    /// Whether it is for best play, and so runs on the image that stops at decisions.
    pub decides: bool,
    /// Of a `highest` or `lowest` block.
    pub goal: Option<GoalCode>,
    /// The registers that it is given creatures in, or lists of them.
    pub creatures: Vec<Register>,
    /// Set once any play of it has left a decision to its `else`.
    pub took_else: AtomicBool,
}

/// What `odds` and `sim` tabulate.
#[derive(Clone, Debug)]
pub(crate) enum Reported {
    /// The last value, as the only report.
    Value(Type),
    Reports(ScenarioId),
    /// Whatever changes, and the `outcome` if it ends in a use.
    Changes {
        outcome: bool,
    },
}

impl Reported {
    fn of(block: &Expr) -> Self {
        match &block.ty {
            Type::Reports(id) => Self::Reports(*id),
            Type::Nothing | Type::Event(_) => Self::Changes { outcome: last_use(block).is_some() },
            ty => Self::Value(ty.clone()),
        }
    }
}

impl QueryCode {
    /// `start` makes a builder in the block's scope.
    pub(super) fn new<'a>(block: &'a Expr, start: impl Fn() -> Builder<'a>) -> Self {
        let compile = |insist| {
            let mut builder = start();
            (builder.logged, builder.scripted) = (false, true);
            builder.tabulate(block, insist);
            builder.finish(NOTHING, Role::Script)
        };
        let Builder { image, decides, scope, .. } = start();
        let mut creatures = Vec::new();
        block.walk(&mut |it| {
            if let (ExprKind::Local(id), Type::Creature) = (&it.kind, it.ty.innermost().0)
                && let Arg::Register(register) = scope.places[id.index()]
            {
                creatures.push(register);
            }
        });
        Self {
            code: compile(false),
            subject: Reported::of(block),
            span: split(block).0.span,
            footprint: Footprint::of_play(&image.program, block),
            is_linear: growth::is_linear(&image.program, block, block),
            insisting: last_use(block).map(|_| compile(true)),
            decides,
            goal: None,
            creatures,
            took_else: AtomicBool::new(false),
        }
    }
}

fn last_use(block: &Expr) -> Option<&Command> {
    match &split(block).0.kind {
        ExprKind::Command(command) if command.verb == Verb::Use => Some(command),
        _ => None,
    }
}

impl Image {
    /// Code for a script or a test that is given `[nobody, variables...]`, and the register of each
    /// of its locals.
    pub(crate) fn script(&self, body: &Body, given: usize) -> (Code, Vec<Arg>) {
        let mut builder = Builder::new(self, 1 + given);
        builder.scripted = true;
        let (value, places) = builder.within(body, &registers(1, given), |builder| {
            let (last, rest) = split(&body.expr);
            for statement in rest {
                builder.line(statement);
                builder.step(statement);
            }
            builder.line(last);
            (builder.block(std::slice::from_ref(last)), builder.scope.places.clone())
        });
        (builder.finish(value, Role::Script), places)
    }

    pub(crate) fn query_code(&self, body: &Body, given: usize) -> QueryCode {
        QueryCode::new(&body.expr, || {
            let mut builder = Builder::new(self, 1 + given);
            builder.enter(body, &registers(1, given));
            builder
        })
    }
}

pub(super) fn scenario(image: &Image, scenario: &Scenario) -> Code {
    let mut builder = Builder::new(image, 1 + scenario.parameters.len());
    let kept: Vec<_> = scenario.reports.iter().map(|_| builder.register()).collect();
    let arguments = registers(1, scenario.parameters.len());
    builder.emit(Op::Enter, []);
    builder.play(scenario, &arguments, kept.iter().copied().map(Destination::Kept).collect());
    builder.emit(Op::Leave, []);
    let reports = builder.value(Op::List, kept.into_iter().map(Arg::Register));
    builder.finish(reports, formula(&scenario.heading))
}

/// A block's last statement, and those before it.
pub(super) fn split(block: &Expr) -> (&Expr, &[Expr]) {
    match &block.kind {
        ExprKind::Block(statements) => statements.split_last().unwrap_or((block, &[])),
        _ => (block, &[]),
    }
}

impl<'a> Builder<'a> {
    fn line(&mut self, statement: &Expr) {
        self.span = statement.span;
        self.emit(Op::Line, []);
    }

    fn play(&mut self, scenario: &'a Scenario, arguments: &[Arg], reports: Vec<Destination>) {
        (self.scripted, self.reports) = (true, reports);
        self.temporary(|this| _ = this.body(&scenario.body, arguments));
    }

    pub(super) fn report(&mut self, position: u32, value: &'a Expr) {
        match self.reports[position as usize] {
            Destination::Kept(register) => {
                let value = self.expr(value);
                self.assign(register, value);
            }
            Destination::Tabulated(column) => {
                let value = self.expr(value);
                self.emit(Op::Report(column), [value]);
            }
            Destination::Compared(comparison, figure) => {
                let figure = self.int(figure);
                let holds = self.compare_with(comparison, value, figure);
                self.emit(Op::Report(0), [holds]);
            }
            Destination::Ignored => self.discard(value),
        }
    }

    /// Plays a block and reports on its `Reported`.
    fn tabulate(&mut self, block: &'a Expr, insist: bool) {
        let last = match &block.kind {
            ExprKind::Block(statements) => self.steps_to_last(statements).unwrap_or(block),
            _ => block,
        };
        match (&last.kind, Reported::of(block)) {
            _ if let Some(command) = last_use(block).filter(|_| !insist) => {
                self.span = last.span;
                self.command(command, Verb::Try);
            }
            (_, Reported::Changes { .. }) => self.step(last),
            (ExprKind::Scenario(id, arguments), _) => self.tabulate_scenario(*id, arguments, Some),
            (ExprKind::Item(reports, wanted), _)
                if let ExprKind::Scenario(id, arguments) = &reports.kind =>
            {
                self.tabulate_scenario(*id, arguments, |position| {
                    (position == *wanted).then_some(0)
                });
            }
            (ExprKind::Compare(comparison, left, right), _)
                if let (ExprKind::Item(reports, wanted), ExprKind::Int(figure)) =
                    (&left.kind, &right.kind)
                    && let ExprKind::Scenario(id, arguments) = &reports.kind
                    && let scenario = &self.program.scenarios[*id]
                    && self.decides
                    && left.ty == Type::Int
                    && is_made_once(&scenario.body.expr, *wanted) =>
            {
                let mut reports = vec![Destination::Ignored; scenario.reports.len()];
                reports[*wanted as usize] = Destination::Compared(*comparison, *figure);
                let arguments = self.arguments(&scenario.parameters, arguments);
                self.play(scenario, &arguments, reports);
            }
            (_, Reported::Reports(id)) => {
                let reports = self.expr(last);
                for column in 0..self.program.scenarios[id].reports.len() as u32 {
                    let value = self.value(Op::Item, [reports, Arg::Int(column as i32 + 1)]);
                    self.emit(Op::Report(column), [value]);
                }
            }
            (_, Reported::Value(_)) => {
                let value = self.expr(last);
                self.emit(Op::Report(0), [value]);
            }
        }
    }

    /// Nothing follows it, so it needs no copy of the world to play on.
    fn tabulate_scenario(
        &mut self,
        id: ScenarioId,
        given: &'a Arguments,
        column: impl Fn(u32) -> Option<u32>,
    ) {
        let scenario = &self.program.scenarios[id];
        let arguments = self.arguments(&scenario.parameters, given);
        let columns: Vec<_> = (0..scenario.reports.len() as u32).map(column).collect();
        let destination = |(position, column): (u32, &Option<u32>)| match column {
            None => Destination::Ignored,
            Some(column) if is_made_once(&scenario.body.expr, position) => {
                Destination::Tabulated(*column)
            }
            Some(_) => Destination::Kept(self.register()),
        };
        let reports: Vec<_> = (0..).zip(&columns).map(destination).collect();
        self.play(scenario, &arguments, reports.clone());
        for (destination, column) in reports.into_iter().zip(columns) {
            if let (Destination::Kept(register), Some(column)) = (destination, column) {
                self.emit(Op::Report(column), [Arg::Register(register)]);
            }
        }
    }
}

/// Whether a report is made by one statement alone, outside any branch or loop.
fn is_made_once(body: &Expr, position: u32) -> bool {
    let makes = |expr: &Expr| matches!(expr.kind, ExprKind::Report(made, _) if made == position);
    let mut count = 0;
    body.walk(&mut |expr| count += usize::from(makes(expr)));
    let (last, rest) = split(body);
    count == 1 && rest.iter().chain([last]).any(makes)
}
