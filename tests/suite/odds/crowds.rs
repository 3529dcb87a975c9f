//! Like creatures are merged where play cannot tell them apart, and nowhere else.

use dashu_ratio::RBig;
use powlang::{Rules, Session};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;

use super::best::seeds;
use super::enumeration::fractions;
use crate::pow::Project;

const RULES: &str = r#"
resource hp max most
stat most: int = 2
stat rival: creature
stat foes: [creature]
stat grudge[creature]: int = 0
derived leading = count(c for c in first(creatures, 2) if c has Marked)
roll Will = d2
event ping
record Pair(first: creature, second: creature)

condition Marked { prevents Once else "{self} is marked" }
condition Stuck { on turn_end { if d3 == 1 { drop } } }
condition Burning { on round { hp -= d2 - 1 } }
condition Rotting { every 1 round { if Hero.hp > 6 { Hero.hp -= hp } } }
condition Watchful { on any ping { if Hero.hp > 7 { Hero.hp -= 1; hp -= 1 } } }
condition Brittle { end { if Hero.hp > 4 { Hero.hp -= 2 * hp } } }
condition Shaky { Will -= 1 }
condition Bound(to: creature) { on ping { if to in creatures { to.hp -= 1 } } }

action Hex { target any; save Will vs 2; effect { if not saved { apply Marked to target } } }
action Wary { target any; effect { if d2 == 1 { target.hp -= 1 }; if target.hp == 0 { refuse "too far" } } }
action Bind { target any; effect { if d2 == 1 { apply Stuck to target while maintained } }; maintain }
action Jab { target one; effect { target.hp -= d2 - 1 } }
action Once { target one; frequency 1 per round per target; effect { target.hp -= 1 } }
action Riposte { trigger any ping; effect { Hero.hp -= hp } }

template Imp
character Hero { most = 9 }

fn tally(group: [creature]) -> int {
  var total = 0
  for g in group { total += g.hp }
  total
}

scenario aside(group: [creature]) {
  Hero uses Hex on group
  report marked = count(g for g in group if g has Marked)
}
"#;

/// All that has become of them, whatever their order.
const SUMMARY: &str =
    "[n, Hero.hp, sum(g.hp * (1 + 4 * stacks(g, Marked) + 16 * stacks(g, Stuck)) for g in mob)]";

fn session() -> Session {
    Session::new(&Rules::from_text("rules", RULES).unwrap_or_else(|error| panic!("{error}")), 0)
}

fn fraction(text: &str) -> RBig {
    text.parse().unwrap()
}

/// The chance of each number of successes.
fn binomial(tries: usize, chance: &RBig) -> Vec<RBig> {
    (0..tries).fold(vec![RBig::ONE], |so_far, _| {
        let at = |successes: Option<usize>| successes.and_then(|it| so_far.get(it).cloned());
        let (failure, each) = (RBig::ONE - chance, 0..=so_far.len());
        each.map(|it| {
            at(Some(it)).unwrap_or_default() * &failure
                + at(it.checked_sub(1)).unwrap_or_default() * chance
        })
        .collect()
    })
}

/// `expected` has the chance of each value from 0.
#[track_caller]
fn assert_odds(session: &Session, script: &str, expected: Vec<RBig>) {
    let odds = session.exact_odds(script).unwrap_or_else(|error| panic!("{error:?}"));
    let expected = expected.into_iter().enumerate().filter(|(_, chance)| !chance.is_zero());
    let expected = expected.map(|(value, chance)| (value.to_string(), chance));
    assert_eq!(fractions(&odds.reports[0]), expected.collect());
}

const MARKED: &str = "count(g for g in mob if g has Marked)";

// None of these could be answered unmerged, with a situation for each subset of the crowd.

#[test]
fn an_area_spell_on_a_crowd_is_binomial() {
    let script = format!("let mob = spawn 22 Imp; repeat 2 {{ Hero uses Hex on mob }}; {MARKED}");
    let expected = binomial(22, &fraction("3/4"));
    let floats = session().odds(&script).unwrap();
    for (found, expected) in floats.reports[0].outcomes.iter().zip(&expected) {
        assert!((found.p / expected.to_f64().value() - 1.0).abs() < 1e-12);
    }
    assert_odds(&session(), &script, expected);
}

#[test]
fn a_crowd_that_is_already_in_play_is_merged() {
    let mut session = session();
    assert_eq!(session.run("let mob = spawn 22 Imp").error(), None);
    assert_odds(
        &session,
        &format!("Hero uses Hex on mob; {MARKED}"),
        binomial(22, &fraction("1/2")),
    );
}

#[test]
fn the_last_of_a_crowd_is_still_in_its_turn() {
    let script = "let mob = spawn 20 Imp; apply Stuck to mob; for g in mob { turn g }
        count(g for g in mob if not g has Stuck)";
    assert_odds(&session(), script, binomial(19, &fraction("1/3")));
}

#[test]
fn an_event_on_everyone_reaches_each_of_a_crowd_once() {
    let script = "let mob = spawn 20 Imp; apply Burning to mob; wait 1 round
        count(g for g in mob if g.hp == 1)";
    assert_odds(&session(), script, binomial(20, &fraction("1/2")));
}

#[test]
fn a_mob_attacks_until_its_target_falls() {
    let script = "let mob = spawn 20 Imp; Hero uses Hex on mob
        for g in mob { if Hero.hp == 0 { break }; if not g has Marked { g uses Jab on Hero } }
        9 - Hero.hp";
    let mut expected = binomial(20, &fraction("1/4"));
    let fallen = expected.drain(9..).fold(RBig::ZERO, |sum, it| sum + it);
    expected.push(fallen);
    assert_odds(&session(), script, expected);
}

#[test]
fn random_targets_fill_a_crowd_as_balls_do_bins() {
    let script =
        format!("let mob = spawn 30 Imp; repeat 8 {{ apply Marked to draw(mob) }}; {MARKED}");
    let mut expected = vec![RBig::ONE];
    for _ in 0..8 {
        let mut next = vec![RBig::ZERO; expected.len() + 1];
        for (filled, chance) in expected.iter().enumerate() {
            let again = RBig::from(filled) / RBig::from(30);
            next[filled + 1] += chance * (RBig::ONE - &again);
            next[filled] += chance * again;
        }
        expected = next;
    }
    assert_odds(&session(), &script, expected);
}

#[test]
fn a_crowd_rolls_initiative_in_as_many_orders_as_there_are_places() {
    let script = "spawn 15 Imp; var ahead = 0
        for c in sorted(c for c in creatures by d6) { if c == Hero { break }; ahead += 1 }; ahead";
    // The hero wins ties, since he is declared first.
    let mut expected = vec![RBig::ZERO; 16];
    for higher in 0..6 {
        let each = binomial(15, &(RBig::from(higher) / RBig::from(6)));
        expected.iter_mut().zip(each).for_each(|(sum, it)| *sum += it / RBig::from(6));
    }
    assert_odds(&session(), script, expected);
}

#[test]
fn a_mistake_in_a_crowd_names_the_creature_that_makes_it() {
    let script = "let mob = spawn 9 Imp; Hero uses Hex on mob; mob[4] uses Once on Hero; 1";
    let error = format!("{:?}", session().odds(script).unwrap_err());
    assert!(error.contains("Imp 4 is marked"), "{error}");
}

/// The audit answers each again with its crowd merged, however small, and panics at any difference.
fn audit(scripts: impl Iterator<Item = String>) {
    let scripts = scripts.map(|it| format!("var mob = spawn 3 Imp\nvar n = 0\n{it}\n{SUMMARY}"));
    let project = Project::new().file("rules.pow", RULES);
    for script in scripts {
        let mut command = project.command(&["odds", "rules.pow", "--exact", "-e", &script]);
        let output = command.env("POW_AUDIT", "60").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        let is_played = output.status.success() || message.contains("with probability");
        assert!(is_played, "{script}\n{message}");
    }
}

fn statements() -> Vec<&'static str> {
    let lines = include_str!("../../odds/crowds.txt").lines();
    lines.filter(|it| !it.is_empty() && !it.starts_with('#')).collect()
}

#[test]
fn merging_changes_the_answer_to_no_statement() {
    let varied = "Hero uses Hex on mob; draw(mob).hp -= d2";
    audit(statements().into_iter().map(|it| format!("{varied}\n{it}\nfire ping; wait 1 round")));
}

#[test]
fn merging_changes_the_answer_to_no_run_of_statements() {
    let statements = statements();
    audit(seeds(40).map(|seed| {
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut any = |among: &[&'static str]| *among.choose(&mut generator).unwrap();
        let first = &statements[..statements.len() / 3];
        [any(first), any(&statements), any(&statements)].join("\n")
    }));
}
