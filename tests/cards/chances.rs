//! Every chance on every sample character's cards, against plays of the power.

use std::sync::Arc;

use super::{block, changed, expr, libraries, play, sample, telling};
use crate::cards::phrase::{Phrase, phrase, title};
use crate::cards::prose::Block;
use crate::cards::rehearsal::Rehearsal;
use crate::cards::{Card, Press};
use crate::check::typed::{Body, ClauseKind, Context, ExprKind, Step, Targeting, Type};
use crate::dice::Generator;
use crate::vm::{PowerValue, Value};

const PLAYS: usize = 300;
/// How many of a library's cards are played, and how many uses of each.
const CARDS: usize = 20;
const USES: usize = 3;

#[test]
fn every_chance_on_every_card_is_how_often_play_gives_it() {
    let (mut generator, mut compared, mut wrong) = (Generator::new(14), 0, Vec::new());
    for (library, rules) in libraries() {
        let (engine, press) = (&rules.engine, Press::new(&rules.engine));
        let telling = changed(engine, |_, clauses| {
            // A chance is for a use that is allowed, which no character may be a fit target for yet.
            for clause in clauses.iter_mut() {
                if let ClauseKind::Target(
                    Targeting::One { filter } | Targeting::Many { filter, .. },
                ) = &mut Arc::make_mut(clause).kind
                {
                    *filter = None;
                }
            }
            let saved = expr(ExprKind::Context(Context::Saved), Type::Bool);
            for (step, expr) in
                [(Step::Effect, telling("effect", [saved])), (Step::Failure, telling("failed", []))]
            {
                clauses.insert(0, block(step, Body { locals: Vec::new(), expr }));
            }
        });
        let mut inspector = engine.inspect(engine.start.clone());
        let owners = engine.start.roster.iter();
        let all = owners.flat_map(|&who| inspector.all_powers(who).expect("it has powers"));
        let rolls = |this: &PowerValue| {
            let mut clauses = engine.program.powers[this.power].kinds();
            clauses.any(|it| {
                matches!(
                    it,
                    ClauseKind::Check { .. } | ClauseKind::Save { .. } | ClauseKind::Modes(_)
                )
            })
        };
        // Most of the sample is of those that are likely to print a chance.
        let (likely, rest) = all.partition(rolls);
        let cards =
            [sample(likely, CARDS, &mut generator), sample(rest, CARDS / 4, &mut generator)];
        for this in cards.concat() {
            let (card, mut uses) = (press.power(this), Vec::new());
            for (mode, name, reader) in
                press.reader_of(this).narrowed().modes(this.power, phrase![])
            {
                let each = Rehearsal::new(&press, this, mode).uses(&reader.settled()).into_iter();
                uses.extend(each.map(|how| (name.clone().capitalised(), reader.clone(), how)));
            }
            for (mode, reader, how) in sample(uses, USES, &mut generator) {
                let tried =
                    how.tried.as_ref().map(|it| format!(" with {}", reader.chosen(it.0, &it.1)));
                let target = how.target.map(|it| title(&engine.program.creatures[it].heading));
                let printed = ["Chance", "Chance to land"]
                    .map(|it| printed(&card, &mode, it, &tried, &target));
                let mut counts = [0; 2];
                for _ in (0..PLAYS).filter(|_| printed != [None; 2]) {
                    let targets = Value::list(how.target.map(Value::from));
                    let told = play(&telling, this, &how, targets, |die| generator.face(die));
                    counts[0] += usize::from(told.first().is_none_or(|it| it[0] != "failed"));
                    counts[1] +=
                        usize::from(told.first().is_some_and(|it| *it == ["effect", "false"]));
                }
                for (chance, count) in printed.into_iter().zip(counts) {
                    let Some(chance) = chance else { continue };
                    let error = (chance * (1.0 - chance) / PLAYS as f64).sqrt();
                    compared += 1;
                    // Four and a half standard errors, and one play for a chance that was rounded.
                    if (count as f64 / PLAYS as f64 - chance).abs()
                        > 4.5 * error + 1.5 / PLAYS as f64
                    {
                        let who = engine.name(this.owner);
                        wrong.push(format!(
                            "{library}: {who}'s {} on {target:?}: {chance}, but {count} in {PLAYS}",
                            card.title
                        ));
                    }
                }
            }
        }
    }
    println!("{compared} chances");
    assert!(wrong.is_empty() && compared > 100, "of {compared}: {wrong:#?}");
}

/// The chance that a line gives for one case and one target.
fn printed(
    card: &Card,
    mode: &Phrase,
    label: &str,
    case: &Option<String>,
    target: &Option<String>,
) -> Option<f64> {
    let is_heading = |it: &Block| matches!(it, Block::Heading(_));
    let head = card.blocks.iter().take_while(|it| !is_heading(it));
    let section =
        card.blocks.iter().skip_while(|it| !matches!(it, Block::Heading(it) if it == mode));
    let blocks = head.chain(section.skip(1).take_while(|it| !is_heading(it)));
    let mut lines = blocks.flat_map(|it| if let Block::Lines(all) = it { &all[..] } else { &[] });
    let line = lines.find(|it| it.is(label))?.value.to_string();
    let line =
        line.trim_end_matches(", were it allowed").trim_end_matches(", with the usual choices");
    let row =
        line.split("; ").find_map(|it| it.strip_suffix(case.as_deref().unwrap_or_default()))?;
    let end = if row.contains(" against ") { row.find(target.as_ref()?)? } else { row.len() };
    let before = &row[..row[..end].rfind('%')?];
    Some(before.rsplit(' ').next()?.parse::<f64>().ok()? / 100.0)
}
