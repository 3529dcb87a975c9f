//! Dice terms, and the spellings of other tabletops, which are refused with ours beside them.

use super::Builder;
use super::expr::broken;
use crate::diagnostic::Mistake;
use crate::diagnostic::syntax::dice::{DiceSlip, Reading};
use crate::dice::{Condition, Die, End, Explode, Keep, Relation, Reroll, Term};
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::grammar::{Node, Rule};

/// A modifier as it was written.
struct Modifier<'a, 't> {
    /// In lower case.
    spelling: String,
    relation: &'a str,
    amount: Option<Node<'t>>,
    span: Span,
}

impl Modifier<'_, '_> {
    /// Its place in the order that modifiers apply, if the spelling is ours.
    fn rank(&self) -> Option<usize> {
        let ranks: [&[&str]; 6] =
            [&["ro", "rr"], &["!", "!!"], &["min"], &["max"], &["kh", "kl", "dh", "dl"], &["cs"]];
        ranks.iter().position(|spellings| spellings.contains(&self.spelling.as_str()))
    }

    fn takes_condition(&self) -> bool {
        matches!(self.spelling.as_str(), "ro" | "rr" | "!" | "!!" | "cs")
    }
}

impl<'a> Builder<'a> {
    pub(super) fn dice(&mut self, count: Option<Expr>, node: Node) -> Expr {
        let span = count.as_ref().map_or(node.span(), |count| count.span.to(node.span()));
        let mut nodes = node.children();
        let die = self.die(nodes.presume());
        let modifiers: Vec<_> = nodes.map(|node| self.modifier(node)).collect();
        if let Some((slip, span)) = self.dice_slip(span, &modifiers) {
            self.diagnostics.push(slip.at(span));
            return broken(span);
        }
        let mut term = Box::new(Term {
            count: count.unwrap_or_else(|| one(Span { end: span.start, ..span })),
            die,
            reroll: None,
            explode: None,
            min: None,
            max: None,
            keep: None,
            successes: None,
        });
        for modifier in &modifiers {
            self.modify(&mut term, modifier);
        }
        Expr { kind: ExprKind::Dice(term), span }
    }

    fn die(&mut self, node: Node) -> Die<Expr> {
        match node.rule() {
            Rule::percent => Die::Sides(Expr { kind: ExprKind::Int(100), span: node.span() }),
            Rule::fudge => Die::Fudge,
            Rule::faces => Die::Faces(self.exprs(&mut node.children())),
            _ => Die::Sides(self.primary(node)),
        }
    }

    fn modifier<'t>(&self, node: Node<'t>) -> Modifier<'a, 't> {
        let mut nodes = node.children();
        Modifier {
            spelling: self.written(nodes.presume()).to_ascii_lowercase(),
            relation: nodes.maybe(Rule::relation).map_or("", |relation| self.written(relation)),
            amount: nodes.next(),
            span: node.span(),
        }
    }

    fn modify(&mut self, term: &mut Term<Expr>, modifier: &Modifier) {
        let amount = modifier.amount.map(|amount| self.primary(amount));
        let relation = match modifier.relation {
            "" => Relation::Exactly,
            "<=" | "≤" => Relation::AtMost,
            _ => Relation::AtLeast,
        };
        let condition = |value| Condition { relation, value };
        match modifier.spelling.as_str() {
            spelling @ ("ro" | "rr") => {
                let once = spelling == "ro";
                term.reroll = amount.map(|value| Reroll { once, when: condition(value) });
            }
            spelling @ ("!" | "!!") => {
                let compound = spelling == "!!";
                term.explode = Some(Explode { compound, when: amount.map(condition) });
            }
            "min" => term.min = amount,
            "max" => term.max = amount,
            "cs" => term.successes = amount.map(condition),
            spelling => {
                let unwritten = Span { start: modifier.span.end, ..modifier.span };
                term.keep = Some(Keep {
                    drop: spelling.starts_with('d'),
                    end: if spelling.ends_with('h') { End::Highest } else { End::Lowest },
                    count: amount.unwrap_or_else(|| one(unwritten)),
                });
            }
        }
    }

    /// The first thing wrong with a term, and the stretch that a rewrite replaces.
    fn dice_slip(&self, span: Span, modifiers: &[Modifier]) -> Option<(DiceSlip, Span)> {
        let own = modifiers.iter().find_map(|modifier| self.modifier_slip(span, modifier));
        own.or_else(|| self.order_slip(span, modifiers))
            .map(|slip| (slip, span))
            .or_else(|| self.glued_comparison(span, modifiers))
    }

    fn modifier_slip(&self, term: Span, modifier: &Modifier) -> Option<DiceSlip> {
        let Modifier { spelling, relation, .. } = modifier;
        let amount = modifier.amount.map_or("", |amount| self.written(amount));
        let before = self.source.snippet(Span { end: modifier.span.start, ..term });
        let after = self.source.snippet(Span { start: modifier.span.end, ..term });
        let reading =
            |ours: String, meaning| Reading { dice: format!("{before}{ours}{after}"), meaning };
        let respelt = |ours: &str, meaning| reading(format!("{ours}{relation}{amount}"), meaning);
        let written = self.source.snippet(term).to_string();
        let readings = match (spelling.as_str(), *relation) {
            ("r", _) => {
                vec![respelt("ro", "to reroll once"), respelt("rr", "to reroll until clear")]
            }
            ("k", _) => {
                vec![respelt("kh", "to keep the highest"), respelt("kl", "to keep the lowest")]
            }
            ("x" | "e", _) => vec![respelt("!", "to explode")],
            ("pl" | "d", _) => vec![respelt("dl", "to drop the lowest")],
            ("ph", _) => vec![respelt("dh", "to drop the highest")],
            ("mi", _) => vec![respelt("min", "to raise each low die")],
            ("ma", _) => vec![respelt("max", "to lower each high die")],
            _ if modifier.rank().is_none() => {
                return Some(DiceSlip::UnknownDiceModifier { spelling: spelling.clone() });
            }
            (_, "") if amount.is_empty() && matches!(modifier.rank(), Some(0 | 2 | 3 | 5)) => {
                let example = reading(format!("{spelling}2"), "").dice;
                return Some(DiceSlip::IncompleteDice { spelling: spelling.clone(), example });
            }
            (_, "") => return None,
            _ if !modifier.takes_condition() => {
                let sign = if *relation == "=" { "==" } else { relation };
                let readings =
                    vec![reading(format!("{spelling} {sign} {amount}"), "to compare the total")];
                return Some(DiceSlip::GluedComparison { written, readings });
            }
            (_, "=") => vec![reading(format!("{spelling}{amount}"), "for exactly that face")],
            (_, "<" | ">") => vec![
                reading(format!("{spelling}{relation}={amount}"), "to include that face"),
                reading(format!("{spelling}{}", strictly(relation, amount)), "to leave it out"),
            ],
            _ => return None,
        };
        Some(match readings.len() {
            1 => DiceSlip::ForeignDice { written, readings },
            _ => DiceSlip::AmbiguousDice { written, readings },
        })
    }

    fn order_slip(&self, term: Span, modifiers: &[Modifier]) -> Option<DiceSlip> {
        if modifiers.is_sorted_by(|a, b| a.rank() < b.rank()) {
            return None;
        }
        let mut sorted: Vec<_> = modifiers.iter().collect();
        sorted.sort_by_key(|modifier| modifier.rank());
        let written = |modifier: &Modifier| self.source.snippet(modifier.span).to_string();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0].rank() == pair[1].rank()) {
            let (first, second) = (written(pair[0]), written(pair[1]));
            return Some(DiceSlip::RepeatedDiceModifier { first, second });
        }
        let mut ordered =
            self.source.snippet(Span { end: modifiers[0].span.start, ..term }).to_string();
        ordered.extend(sorted.into_iter().map(written));
        Some(DiceSlip::DiceModifierOrder { ordered })
    }

    /// `10d6>4` counts successes on some tabletops, and compares the total on others.
    fn glued_comparison(&self, term: Span, modifiers: &[Modifier]) -> Option<(DiceSlip, Span)> {
        let after = &self.source.text[term.end as usize..];
        let signs = ["<=", ">=", "==", "!=", "<", ">", "≤", "≥", "≠"];
        let sign = signs.into_iter().find(|sign| after.starts_with(sign))?;
        let rest = after[sign.len()..].trim_start_matches(' ');
        let value =
            &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        let span = Span { end: term.end + (after.len() - rest.len() + value.len()) as u32, ..term };
        let dice = self.source.snippet(term);
        let mut readings = vec![Reading {
            dice: format!("{dice} {sign} {value}"),
            meaning: "to compare the total",
        }];
        let mut offer = |ours: String, meaning| {
            readings.push(Reading { dice: format!("{dice}{ours}"), meaning });
        };
        let counts = modifiers.iter().any(|modifier| modifier.spelling == "cs");
        let face = if value.parse::<i64>().is_ok() { value.into() } else { format!("({value})") };
        match sign {
            _ if counts || value.is_empty() => {}
            "≠" => {}
            "!=" => offer(format!("!{face}"), "to explode on that face"),
            "==" => offer(format!("cs{face}"), "to count the dice that show it"),
            "<" | ">" => {
                offer(format!("cs{sign}={face}"), "to count dice, that face included");
                offer(format!("cs{}", strictly(sign, &face)), "to count dice, that face left out");
            }
            _ => offer(format!("cs{sign}{face}"), "to count the dice that meet it"),
        }
        let written = self.source.snippet(span).into();
        Some((DiceSlip::GluedComparison { written, readings }, span))
    }
}

fn one(span: Span) -> Expr {
    Expr { kind: ExprKind::Int(1), span }
}

/// `>4` as `>=5`, and `<(n)` as `<=((n) - 1)`.
fn strictly(sign: &str, amount: &str) -> String {
    let (step, operator) = if sign == ">" { (1, '+') } else { (-1, '-') };
    match amount.parse::<u32>().map(|face| i64::from(face) + step) {
        Ok(face) if face >= 0 => format!("{sign}={face}"),
        _ => format!("{sign}=({amount} {operator} 1)"),
    }
}
