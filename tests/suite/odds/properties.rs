//! Generated dice and programs, whose odds must be the same however they are found.
//!
//! `POW_SEEDS=1000..2000 cargo test odds::properties` tries others.

use std::panic::{self, AssertUnwindSafe};

use dashu_ratio::RBig;
use powlang::odds::{Distribution, Odds, Simulation};
use powlang::{Diagnostic, Rules, Session};
use serde_json::Value as Json;

use super::enumeration::Enumeration;
use super::grammar::Writer;

const MOST_PLAYS: usize = 600;
/// Not a whole number of blocks.
const TRIALS: u64 = 2_100;

/// Rules, a script to play first, and the script to ask about.
struct Case {
    rules: String,
    prelude: String,
    script: String,
}

/// Checks a case for each seed. `check` says whether the case told anything, as most must.
fn for_each(
    count: u64,
    write: impl Fn(&mut Writer) -> Case,
    check: impl Fn(&Session, &str) -> bool,
) {
    let seeds = std::env::var("POW_SEEDS").map_or(0..count, |range| {
        let (from, to) = range.split_once("..").unwrap();
        from.parse().unwrap()..to.parse().unwrap()
    });
    powlang::odds::audit_plans(crate::pow::AUDIT);
    let (mut telling, mut failed) = (0, Vec::new());
    for seed in seeds.clone() {
        let Case { rules, prelude, script } = write(&mut Writer::new(seed));
        let checked = panic::catch_unwind(AssertUnwindSafe(|| {
            let loaded =
                Rules::from_text("rules", &rules).unwrap_or_else(|error| panic!("{error}"));
            let mut session = Session::new(&loaded, seed);
            assert_eq!(session.run(&prelude).error(), None);
            check(&session, &script)
        }));
        match checked {
            Ok(told) => telling += usize::from(told),
            Err(_) => {
                eprintln!(
                    "seed {seed}:\n{rules}\n--- after\n{prelude}\n--- the odds of\n{script}\n"
                );
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty(), "the seeds that failed: {failed:?}");
    assert!(2 * telling >= seeds.clone().count(), "only {telling} of {seeds:?} told anything");
}

fn expression(writer: &mut Writer) -> Case {
    Case { rules: String::new(), prelude: String::new(), script: writer.write("<expression>") }
}

/// Pools, lists and deals, which are asked about in every way that `vm::pools` traces.
fn lists(writer: &mut Writer) -> Case {
    let [rules, script] = ["<list rules>", "<list script>"].map(|it| writer.write(it));
    Case { rules, prelude: String::new(), script }
}

/// The same, where they are handed on. The audit defers them, however few their dice.
fn held_lists(writer: &mut Writer) -> Case {
    let [rules, script] = ["<held rules>", "<held script>"].map(|it| writer.write(it));
    Case { rules, prelude: String::new(), script }
}

fn scenario(rounds: &str) -> impl Fn(&mut Writer) -> Case {
    move |writer| {
        let rules = writer.write("<rules>\nscenario scene() {\n<scene>\n<reports>\n}");
        let rules = rules.replace('$', &writer.write(rounds));
        Case { rules, prelude: String::new(), script: "scene()".into() }
    }
}

/// A scene that starts with timers running and powers maintained.
fn mid_play(writer: &mut Writer) -> Case {
    let script = writer.write("<scene>\n<figure>").replace('$', &writer.write("<2|3|4>"));
    Case { rules: writer.write("<rules>"), prelude: writer.write("<prelude>"), script }
}

fn bare_use(writer: &mut Writer) -> Case {
    let [rules, prelude, script] =
        ["<rules>", "<prelude>", "<aftermath>\n<use>"].map(|template| writer.write(template));
    Case { rules, prelude, script }
}

/// `None` if it is too much work.
fn answered(odds: Result<Odds, Vec<Diagnostic>>) -> Option<Odds> {
    odds.inspect_err(|errors| assert_eq!(errors[0].code, "too-much-work", "{errors:?}")).ok()
}

fn part<'a>(report: &Distribution, value: &'a Json) -> &'a Json {
    if report.name == "value" { value } else { &value[&report.name] }
}

fn equals_enumeration(session: &Session, script: &str) -> bool {
    let all = Enumeration::new(session, script, MOST_PLAYS);
    let odds = session.exact_odds(script);
    if let Some(error) = &all.error {
        assert!(odds.is_err(), "the odds pass over a path that ends in: {error}");
        return false;
    }
    let Some(odds) = answered(odds) else { return false };
    for report in &odds.reports {
        all.confirm(report, odds.unresolved, |value| part(report, value).clone());
    }
    assert_agreement(session, script, &odds);
    all.unexplored < RBig::ONE / RBig::from(100)
}

/// Floats are the fractions rounded, and sampling comes close to both.
fn assert_agreement(session: &Session, script: &str, exact: &Odds) {
    let floats = session.odds(script).unwrap();
    let simulation = Simulation { trials: TRIALS, seed: 1, threads: 1 };
    let sampled = session.sim(script, simulation).unwrap();
    assert_eq!(sampled, session.sim(script, Simulation { threads: 3, ..simulation }).unwrap());
    assert!(floats.unresolved < 1e-9 && exact.unresolved < 1e-9);
    assert!(sampled.reports.iter().all(|it| exact.report(&it.name).is_some()));
    for report in &exact.reports {
        let [floats, sampled] = [&floats, &sampled].map(|odds| odds.report(&report.name));
        let (floats, total) = (floats.unwrap(), report.at_least()[0]);
        assert!(
            (total + exact.unresolved - 1.0).abs() < 1e-9,
            "`{}` adds up to {total}",
            report.name
        );
        for value in report.outcomes.iter().chain(&floats.outcomes).map(|it| json(&it.value)) {
            let (p, float) = (chance(report, &value), chance(floats, &value));
            assert!((p - float).abs() < 1e-9, "`{}` = {value}: {p}, or {float}", report.name);
        }
        for it in sampled.iter().flat_map(|it| &it.outcomes) {
            assert_plausible(report, &json(&it.value), it.p, TRIALS as f64);
        }
    }
}

fn json(value: &powlang::Value) -> Json {
    serde_json::to_value(value).unwrap()
}

fn chance(report: &Distribution, value: &Json) -> f64 {
    report.outcomes.iter().find(|it| json(&it.value) == *value).map_or(0.0, |it| it.p)
}

/// A value that was seen can happen, and was seen about as often as it should be.
fn assert_plausible(report: &Distribution, value: &Json, share: f64, trials: f64) {
    let p = chance(report, value);
    let allowed = 5.0 * (p * (1.0 - p) / trials).sqrt() + 5.0 / trials;
    let name = &report.name;
    assert!(p > 0.0 && (share - p).abs() <= allowed, "`{name}` = {value}: seen {share}, not {p}");
}

#[test]
fn dice_equal_enumeration() {
    for_each(80, expression, equals_enumeration);
}

#[test]
fn lists_equal_enumeration() {
    for_each(150, lists, equals_enumeration);
}

#[test]
fn held_lists_equal_enumeration() {
    for_each(60, held_lists, equals_enumeration);
}

#[test]
fn scenarios_equal_enumeration() {
    for_each(40, scenario("<2|3|4|5>"), equals_enumeration);
}

#[test]
fn scripts_in_mid_play_equal_enumeration() {
    for_each(20, mid_play, equals_enumeration);
}

#[test]
fn scenarios_too_long_to_enumerate_agree_with_plays() {
    const PLAYS: usize = 100;
    for_each(10, scenario("<6|8|12>"), |session, script| {
        let Some(odds) = answered(session.exact_odds(script)) else { return false };
        assert_agreement(session, script, &odds);
        let mut session = session.clone();
        let plays: Vec<_> = (0..PLAYS).map(|_| json(&session.run(script).value.unwrap())).collect();
        for (report, play) in
            odds.reports.iter().flat_map(|it| plays.iter().map(move |play| (it, play)))
        {
            let count = plays.iter().filter(|it| part(report, it) == part(report, play)).count();
            assert_plausible(report, part(report, play), count as f64 / PLAYS as f64, PLAYS as f64);
        }
        true
    });
}

#[test]
fn a_bare_use_reports_all_that_changes() {
    let stats = ["A", "B", "C"].map(|who| ["hp", "mana", "tally"].map(|it| format!("{who}.{it}")));
    let stats = stats.as_flattened();
    let reading = format!("[{}]", stats.join(", "));
    for_each(30, bare_use, |session, script| {
        let (before, last) = script.rsplit_once('\n').unwrap();
        let tried = format!("{before}\nlet done = {}\n{reading}", last.replace("uses", "tries"));
        let all = Enumeration::new(session, &tried, MOST_PLAYS);
        let odds = match session.exact_odds(script) {
            Err(errors) if errors[0].code == "refused" => return false,
            odds => odds.unwrap(),
        };
        let start = json(&session.clone().run(&reading).value.unwrap());
        for (at, stat) in stats.iter().enumerate() {
            let part = |values: &Json| values[at].clone();
            match odds.report(stat) {
                Some(report) => all.confirm(report, odds.unresolved, part),
                None => {
                    let unchanged = start[at].to_string();
                    assert!(all.chances(part).keys().all(|it| *it == unchanged), "{stat}");
                }
            }
        }
        assert_agreement(session, script, &odds);
        all.unexplored.is_zero()
    });
}

#[test]
fn about_19_intervals_in_20_hold_the_truth() {
    const SEEDS: u64 = 400;
    let session = Session::new(&Rules::from_text("rules", "").unwrap(), 0);
    for (script, truth) in [("d20 >= 18", 0.15), ("2d6 + d4", 9.5)] {
        let holds = |&seed: &u64| {
            let odds = session.sim(script, Simulation { trials: 300, seed, threads: 1 }).unwrap();
            let (low, high) = odds.reports[0].mean_interval().unwrap();
            (low..=high).contains(&truth)
        };
        // 380 are expected, with a deviation of 4.4.
        let held = (0..SEEDS).filter(holds).count();
        assert!((365..=394).contains(&held), "{held} of {SEEDS} for `{script}`");
    }
}
