//! `pow odds` and `pow sim` beside their peers, in one run, as Markdown tables.
//!
//! `PYTHON=python3.12 cargo bench --bench peers` runs it all, and `-- exact sim` only those parts.
//! Each time is the least of up to 30 runs. It fails if an answer differs from a peer's.

mod exact;
mod limits;
mod pools;
mod simulation;
mod storm;
mod timing;

use std::process::ExitCode;

use serde_json::Value as Json;
use timing::*;

const LIBRARIES: [&str; 5] = ["true20", "renegade20", "powers_that_be", "risen", "free_rads"];
const MOST_MEGABYTES: f64 = 500.0;

/// Prints a table, and says whether the answers in it were right.
type Part = fn() -> bool;

fn main() -> ExitCode {
    let parts: [(&str, Part); 11] = [
        ("exact", exact::compare),
        ("best", storm::compare),
        ("pools", pools::compare),
        ("duels", limits::duels),
        ("crowds", limits::crowds),
        ("idle", limits::idle),
        ("refusals", limits::refusals),
        ("memory", memory),
        ("sim", simulation::compare),
        ("start", start_up),
        ("libraries", libraries),
    ];
    let named: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let chosen =
        parts.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|it| it == name));
    let wrong: Vec<_> = chosen.filter(|(_, part)| !part()).map(|(name, _)| name).collect();
    if wrong.is_empty() {
        return ExitCode::SUCCESS;
    }
    eprintln!("\nanswers differ in {wrong:?}");
    ExitCode::FAILURE
}

fn memory() -> bool {
    table(&format!("Peak memory of `{}`", exact::LONG_FIGHT), &["", "MB"]);
    let command =
        ["peak.py", env!("CARGO_BIN_EXE_pow"), "odds", "fight.pow", "-e", exact::LONG_FIGHT];
    for (name, flags) in [("floats", &[][..]), ("fractions", &["--exact"])] {
        let peak = output(&mut python(&[&command[..], flags].concat()));
        let cell = match peak.and_then(|it| it.trim().parse::<f64>().ok()) {
            Some(peak) if peak > MOST_MEGABYTES => format!("{peak:.0} MISSES {MOST_MEGABYTES}"),
            Some(peak) => format!("{peak:.0}"),
            None => "skipped: it takes Python on Unix".into(),
        };
        row(&[name, &cell]);
    }
    true
}

/// An ogre in all but name, which needs no bestiary.
const BRUTE: &str =
    "template Brute: Monster { armor_class = 11; hit_point_maximum = 68; knows Smash }
power Smash: MeleeAttack, Weapon { to_hit = 6; damage = 2d8 + 4; damage_type = Bludgeoning }
";

fn start_up() -> bool {
    table("Start-up", &["command", "ms", "ratio"]);
    let peer = process(python(&["-c", "import json"])).map(|(seconds, _)| seconds);
    let shown = peer.map_or("skipped: there is no Python".into(), milliseconds);
    row(&["`python3 -c \"import json\"`", &shown, ""]);
    let fifth = ["fifth_edition", "fifth_edition.monsters"];
    let folder = tempfile::tempdir().expect("a scratch folder");
    let file = |name: &str, text: String| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).expect("a scratch file");
        path.to_string_lossy().into_owned()
    };
    let (alone, _) = process(pow(&["odds", "-e", "3d6"])).expect("the odds of 3d6");
    let lead = |ours, target| peer.map(|it| ratio(ours, it, Some(target))).unwrap_or_default();
    row(&["`pow odds -e 3d6`".into(), milliseconds(alone), lead(alone, 1.0)]);
    for library in LIBRARIES.into_iter().chain(fifth) {
        let path = file("start.pow", format!("import {library}\n"));
        let (seconds, _) = process(pow(&["odds", &path, "-e", "3d6"])).expect("the odds of 3d6");
        let lead = lead(seconds, if fifth.contains(&library) { 0.5 } else { 1.0 });
        row(&[format!("the same, with `import {library}`"), milliseconds(seconds), lead]);
    }

    table("A fight against foes of your own, less its start", &["import", "ms a trial"]);
    for library in fifth {
        let path = file("fight.pow", format!("import fifth_edition\nimport {library}\n{BRUTE}"));
        let fight = "encounter([Fighter, Rogue, Cleric, Wizard], [Brute, Brute], level = 3)";
        let [few, many] = ["200", "2200"].map(|trials| {
            let sim = pow(&["sim", &path, "-e", fight, "--seed", "1", "--trials", trials]);
            process(sim).expect("the fight is played").0
        });
        row(&[format!("`{library}`"), milliseconds((many - few) / 2_000.0)]);
    }
    true
}

/// These have no peer, so the simulation is checked against the exact odds.
fn libraries() -> bool {
    let headings = ["library", "floats", "fractions", "100,000 trials", "answers"];
    table("A fight from each library, whole process, in ms", &headings);
    let mut all_agree = true;
    for library in LIBRARIES {
        let ask =
            |command, flags| answer(command, &format!("fights/{library}.pow"), "skirmish()", flags);
        let answers = [ask("odds", &[]), ask("odds", &["--exact"]), ask("sim", &["--seed", "1"])];
        let agrees = match &answers {
            [Some((_, floats)), _, Some((_, sampled))] => Some(means_agree(floats, sampled)),
            _ => None,
        };
        all_agree &= agrees != Some(false);
        let times =
            answers.map(|it| it.map_or("refused".into(), |(seconds, _)| milliseconds(seconds)));
        let verdict = agrees.map_or("unchecked", |it| if it { "agree" } else { "DIFFER" });
        row(&[&[library.into()], &times[..], &[verdict.into()]].concat());
    }
    all_agree
}

/// Whether each report's mean is within five standard errors of the exact one.
fn means_agree(exact: &Json, sampled: &Json) -> bool {
    let figure = |json: &Json| json.as_f64().unwrap_or(0.0);
    let mut reports = exact["reports"].as_array().into_iter().flatten().enumerate();
    reports.all(|(at, report)| {
        let error = figure(&report["sd"]) / figure(&sampled["trials"]).sqrt();
        (figure(&report["mean"]) - figure(&sampled["reports"][at]["mean"])).abs()
            <= 5.0 * error + 1e-9
    })
}

/// The seconds that a command takes, and what it answers.
fn answer(command: &str, file: &str, script: &str, flags: &[&str]) -> Option<(f64, Json)> {
    let arguments = [&[command, file, "-e", script, "--format", "json"], flags].concat();
    let (seconds, printed) = process(pow(&arguments))?;
    Some((seconds, serde_json::from_str(&printed[0]).ok()?))
}
