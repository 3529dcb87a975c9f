//! For tests: answering each question again under other plans, and panicking if the answer differs.
//!
//! `POW_AUDIT=N` in the environment turns it on, and gives each other plan about `N` milliseconds of
//! work. One that needs more is passed over. Each simulated trial is played again without the memo.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::plan::{Options, Planner};
use super::trial::{self, Player};
use super::{Query, Solution};
use crate::diagnostic::best::BestCode;
use crate::diagnostic::odds::OddsMistake;
use crate::diagnostic::run::RunMistake;
use crate::diagnostic::{Diagnostic, Evaluated};
use crate::dice::Generator;
use crate::vm::{Plan, SymbolicMachine};

static MILLISECONDS: LazyLock<AtomicU64> = LazyLock::new(|| {
    std::env::var("POW_AUDIT").ok().and_then(|it| it.parse().ok()).unwrap_or(0).into()
});
static COMPARED: AtomicU64 = AtomicU64::new(0);

/// Turns the audit on for this process, and tells how many answers it has compared.
#[doc(hidden)]
pub fn audit_plans(milliseconds: u64) -> u64 {
    MILLISECONDS.fetch_max(milliseconds, Ordering::Relaxed);
    COMPARED.load(Ordering::Relaxed)
}

/// `ask` answers the same question under other options.
pub(super) fn audit(
    usual: Options,
    answer: &Evaluated<Solution>,
    ask: impl Fn(Options) -> Evaluated<Solution>,
) {
    let allowance = 1_000_000 * MILLISECONDS.load(Ordering::Relaxed);
    let is_unanswered = |answer: &Evaluated<Solution>| {
        let gave_up = |it: &Diagnostic| {
            OddsMistake::is_one(it)
                || it.is(BestCode::TooManySituations)
                || RunMistake::is_exhaustion(it)
        };
        answer.as_ref().is_err_and(|it| gave_up(it))
    };
    if allowance == 0
        || is_unanswered(answer)
        || answer.as_ref().is_ok_and(|it| it.effort > allowance)
    {
        return;
    }
    for planner in [Planner::Empty, Planner::CountingAll, Planner::OmittingAll, Planner::Merging] {
        let other = ask(Options { planner, allowance, ..usual });
        if !is_unanswered(&other) {
            COMPARED.fetch_add(1, Ordering::Relaxed);
            let difference = difference(answer, &other);
            assert_eq!(difference, None, "the usual plan and {planner:?} disagree");
        }
    }
}

pub(super) fn is_on() -> bool {
    MILLISECONDS.load(Ordering::Relaxed) > 0
}

/// So that every question of odds is also a test of the memo.
pub(super) fn play_some_trials(query: &Query) {
    let mut steps = 10_000 * MILLISECONDS.load(Ordering::Relaxed);
    let plan = Plan { started: query.world.now.int(), ..Plan::default() };
    let (mut player, mut generator) = (Player::default(), Generator::new(0));
    for _ in 0..16 {
        let mut machine = query.start(&plan);
        let played = player.play(query, &mut machine, &mut generator, |_, _| ());
        // Odds inside the script are worked out again in each trial.
        steps = steps.saturating_sub(machine.take_steps() + machine.take_nested_effort() / 100);
        if played.is_err() || steps == 0 {
            return;
        }
    }
}

/// A trial must end alike from its start without the memo.
pub(super) fn audit_trial<'a>(
    query: &Query,
    (mut plain, mut dice): (SymbolicMachine<'a>, Generator),
    remembered: (&SymbolicMachine<'a>, &Generator),
) {
    let ending = |mut machine: SymbolicMachine, mut dice: Generator| {
        machine.forget();
        (machine.identity(), machine.take_steps(), dice.next_u64())
    };
    plain.go_alone();
    plain.interrupt = None;
    let played = trial::play(query, &mut plain, &mut dice, |_, _| ());
    assert!(played.is_ok(), "a trial fails only without the memo");
    let remembered = ending(remembered.0.clone(), remembered.1.clone());
    assert_eq!(remembered, ending(plain, dice), "a trial differs without the memo");
}

fn difference(usual: &Evaluated<Solution>, other: &Evaluated<Solution>) -> Option<String> {
    let (usual, other) = match (usual, other) {
        (Ok(usual), Ok(other)) => (usual, other),
        (Err(_), Err(_)) => return None,
        (Err(error), _) | (_, Err(error)) => return Some(format!("only one gives {error:?}")),
    };
    let is_whole = usual.unresolved == 0.0 && other.unresolved == 0.0;
    let outcomes = |solution: &Solution| {
        let each = solution.reports.iter().flat_map(|report| {
            report.outcomes.iter().map(|it| ((report.name.clone(), it.value.clone()), it.clone()))
        });
        each.collect::<rustc_hash::FxHashMap<_, _>>()
    };
    let (usual, other) = (outcomes(usual), outcomes(other));
    usual.keys().chain(other.keys()).find_map(|key| {
        let [usual, other] = [&usual, &other].map(|all| all.get(key));
        let [p, other_p] = [usual, other].map(|it| it.map_or(0.0, |it| it.p));
        let [exact, other_exact] = [usual, other].map(|it| it.map(|it| &it.exact));
        ((p - other_p).abs() > 1e-9 || (is_whole && exact != other_exact))
            .then(|| format!("{key:?} has {p} or {other_p}"))
    })
}
