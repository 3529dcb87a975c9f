//! Simulation of fights that are too large for a graph. The suite's audit plays each trial a second
//! time with no memo, and the command fails unless the world, the dice and the steps are the same.

use crate::pow::{Project, repository};

/// The mean of the first report, and its standard error.
fn mean(project: &Project, file: &str, script: &str, trials: u32) -> (f64, f64) {
    let count = trials.to_string();
    let flags = ["--trials", &count, "--seed", "1", "--threads", "1", "--format", "json"];
    let odds = project.pow(&[&["sim", file, "-e", script], &flags[..]].concat()).exits(0).json();
    let [mean, deviation] = ["mean", "sd"].map(|it| odds["reports"][0][it].as_f64().unwrap());
    (mean, deviation / f64::from(trials).sqrt())
}

#[test]
fn a_party_fights_as_long_as_its_twin_in_lua() {
    // Of a million trials of benches/peers/party.lua.
    const ROUNDS: f64 = 6.452;
    let party = repository("benches/peers/party.pow");
    let (rounds, error) = mean(&Project::new(), party.to_str().unwrap(), "battle()", 150);
    assert!((rounds - ROUNDS).abs() < 4.0 * error, "{rounds}");
}

#[test]
fn a_fight_of_fifth_edition_is_replayed_as_it_is_played() {
    let fight =
        "encounter([Paladin, Rogue, Cleric, Wizard], [Ogre, Ghoul, Wolf], level = 3).rounds";
    let (rounds, _) = mean(&Project::new(), "fifth_edition", fight, 7);
    assert!((1.0..=30.0).contains(&rounds));
}

/// Each power has something that two paths may differ in where they would otherwise be joined.
const BRAWL: &str = r#"
resource hp max 60
resource wind max 3 refill on turn_start
stat grudge: int
stat luck: int
roll Blow = d6 + luck
event struck(amount: int)
on struck { hp -= struck.amount }

condition Braced(left: int = 2) {
  on struck when left > 0 { struck.amount -= 1; left -= 1 }
}
condition Marked { Blow -= 1 }
condition Inspired { Blow += 1 }
condition Vengeful { on any struck when struck.subject != self { grudge += 1 } }
condition Cursed { Blow -= 2 }

fn strike(foe: creature) { fire struck(amount = max(1, Blow)) on foe }

action Jab { target one; effect { strike(target) } }
action Brace { effect { apply Braced to self for 1 round } }
action Mark { target one; effect { apply Marked to target until next_turn_end } }
action Brood { effect { apply Vengeful to self while hp > 40 } }
action Lunge {
  target one
  frequency 1 per 2 rounds
  cost 1 wind
  effect {
    if d2 == 1 { apply Marked to self until struck }
    strike(target)
    if d2 == 1 { remove Braced from target }
    strike(target)
    if target.hp mod 3 == 0 { refuse "it slips" }
  }
}
action Chant {
  target one
  frequency 1 per any turn_end
  var verses = 0
  effect { apply Inspired to target while maintained }
  maintain {
    for 2 rounds
    on struck { verses += 1; if verses > 1 { drop } }
  }
}

character Ash {}
character Bree {}
character Cole {}

fn act() {
  let foe = draw(creatures - [self])
  let whim = d6
  if whim == 1 { self uses Brace }
  if whim == 2 { self uses Mark on foe }
  if whim == 3 and hp > 40 { self uses Brood }
  if whim == 4 { self tries Chant on foe }
  # Trees that took these never to happen must be dropped when they do.
  if d100 == 1 { luck += 1 }
  if d100 == 1 { apply Cursed to foe for 1 round }
  if not (self tries Lunge on foe) { self uses Jab on foe }
}

scenario brawl() {
  var faces = 0
  repeat 4 {
    for c in creatures { turn c; c.act(); faces += d4 }
  }
  report faces
  report left = sum(c.hp + c.grudge for c in creatures)
}
"#;

#[test]
fn paths_are_joined_only_where_they_play_alike() {
    let (faces, error) =
        mean(&Project::new().file("brawl.pow", BRAWL), "brawl.pow", "brawl()", 400);
    assert!((faces - 12.0 * 2.5).abs() < 4.0 * error, "{faces}");
}

/// Timers of every kind, which fall due in a round, between two, or on one creature's turn; and
/// steps that depend on who applied a condition.
const VIGIL: &str = r#"
resource hp max 200
resource focus max 9
roll Blow = d6

condition Sore { Blow -= 1 }
condition Burning { every 1 round { hp -= 1 } }
condition Festering { every 2 rounds { source.hp += 1 } }
condition Leeched { on turn_start { source.hp += 2; hp -= 2 } }
condition Owing { end { source.hp -= 3 } }
condition Warded(depth: int) highest depth { Blow += depth }

action Vex {
  target one
  effect {
    let whim = d8
    if whim <= 2 { apply Sore to target for 2 rounds }
    if whim == 3 { apply Burning to target for 2 rounds }
    if whim == 4 { apply Festering to target for 3 rounds }
    if whim == 5 { apply Leeched to target for 1 round }
    if whim == 6 { apply Owing to target for 1 round }
    if whim == 7 { apply Warded(d2) to target for d2 * 1 round }
    if whim == 8 and d4 == 1 { apply Sore to target for 1.5 rounds }
    if target has Sore by self and d2 == 1 { remove Sore from target by self }
    target.hp -= Blow
  }
}
action Hold {
  target one
  frequency 1 per 2 rounds
  effect { apply Burning to target while maintained }
  maintain { for 2 rounds; cost 1 focus per 1 round }
}

character Ash {}
character Bree {}
character Cole {}

scenario vigil() {
  var faces = 0
  repeat 4 {
    for c in creatures {
      faces += d4
      if d6 > 1 {
        turn c
        if d6 == 1 { c tries Hold on Ash } else { c uses Vex on if d2 == 1 then Ash else Bree }
      }
    }
  }
  report faces
  report left = sum(c.hp + c.focus for c in creatures)
}
"#;

#[test]
fn timers_and_sources_are_replayed_as_they_are_played() {
    let (faces, error) =
        mean(&Project::new().file("vigil.pow", VIGIL), "vigil.pow", "vigil()", 400);
    assert!((faces - 12.0 * 2.5).abs() < 4.0 * error, "{faces}");
}
