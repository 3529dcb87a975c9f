//! `pow odds` and `pow sim`.

mod answers;
mod batches;
mod best;
mod charts;
mod crowds;
mod cut_offs;
mod deferred;
mod enumeration;
mod fights;
mod formats;
mod grammar;
mod grids;
mod icepool;
mod memo;
mod plans;
mod precision;
mod properties;
mod sampling;
mod sweeps;
mod values;

use serde_json::Value as Json;

use crate::pow::{Project, Run};

const RULES: &str = r#"
enum Edge { Poor, Even, Good }
const difficulty = 12
stat level: int = 1
stat skill[Edge]: int = 0
roll Will = d20 + level
resource hp max 4 * level
resource mana max level

condition Asleep

power Lull {
  requires level >= 2
  target one
  cost 2 mana
  save Will vs difficulty + level
  effect { if not saved { apply Asleep to target for 1 minute } }
}

action Jab { target one; effect { target.hp -= d4 } }

character Mage { level = 3; knows Lull }
character Guard { level = 2 }
character Twin: Guard { }
character Chief: Guard { level = 5 }

scenario contest(bonus: int, edge: Edge = Even, rest: duration = 1 round) {
  report total = bonus + match edge { Poor => 2d4kl, Even => d4, Good => 2d4kh }
  report health = Guard.hp
  report rested = rest >= 1 minute
}
"#;

fn project() -> Project {
    Project::new().file("rules.pow", RULES)
}

/// Runs a command on the rules, with one script and any more arguments.
fn ask(command: &str, script: &str, more: &[&str]) -> Run {
    project().pow(&[&[command, "rules.pow", "-e", script], more].concat())
}

/// The reports of `pow odds --exact`.
fn reports(script: &str, more: &[&str]) -> Vec<Json> {
    let run = ask("odds", script, &[more, &["--exact", "--format", "json"]].concat());
    run.exits(0).json()["reports"].as_array().unwrap().clone()
}

/// The exact mean of each report.
fn means(script: &str, more: &[&str]) -> Vec<String> {
    reports(script, more).iter().map(|it| it["exact_mean"].as_str().unwrap().into()).collect()
}

/// Rules with traits, templates and titles, whose dice are easy to reckon by hand.
const SPELLS: &str = r#"
enum Size { Small "small", Large "large" }
const sting: dice = d4
const share "share of the loot" = 0.5
const picks = [1, 2]
stat rank: int = 1
resource hp "hit points" max 40

trait Blast { field harm "harm done": dice; target one; effect { target.hp -= roll(harm) } }
trait Unheld { }
power Spark: Blast { harm = d4 }
power RimeLash "Rime Lash": Blast { harm = 2d6 }
power Doom: Blast { harm = 4d10; needs rank >= 3 else "too junior" }
power Twist {
  field harm: dice = d4
  input size: Size = Small
  match size { Small => { }, Large => { harm = d12 } }
}

template Monster { }
template Rat "Giant Rat": Monster { rank = 2 }
template Ogre: Monster { rank = 5 }
character Ada { knows Spark, RimeLash, Doom }
character Dummy { }

scenario volley "One volley"(spell: Blast, rank "caster's rank": int = 1) {
  Ada.rank = rank
  Ada uses spell on Dummy
  report damage = 40 - Dummy.hp
  report casts = 1
}
"#;

fn spells() -> Project {
    Project::new().file("spells.pow", SPELLS)
}

/// Runs a command on those, with one script and any more arguments.
fn ask_spells(command: &str, script: &str, more: &[&str]) -> Run {
    spells().pow(&[&[command, "spells.pow", "-e", script], more].concat())
}
