//! Exact odds where there is no peer: fifth edition's duels, and questions that must be refused.

use std::time::Instant;

use crate::timing::{FOLDER, milliseconds, python, row, table};
use crate::{answer, means_agree};

/// A hero, its level, and a monster that is about its match.
const DUELS: [(&str, u32, &str); 16] = [
    ("Fighter", 1, "Wolf"),
    ("Fighter", 5, "Owlbear"),
    ("Fighter", 5, "Troll"),
    ("Rogue", 1, "GoblinWarrior"),
    ("Rogue", 3, "Ogre"),
    ("Rogue", 3, "GiantSpider"),
    ("Paladin", 1, "Skeleton"),
    ("Paladin", 3, "Ogre"),
    ("Paladin", 3, "Ghoul"),
    ("Paladin", 5, "Owlbear"),
    ("Wizard", 1, "Zombie"),
    ("Wizard", 3, "Ogre"),
    ("Wizard", 5, "HellHound"),
    ("Cleric", 1, "Wolf"),
    ("Cleric", 3, "Ogre"),
    ("Cleric", 5, "Owlbear"),
];

const PARTY: &str = "encounter([Fighter, Rogue, Cleric, Wizard], [Ogre, Ogre], level = 3)";

const DUEL_SECONDS: f64 = 1.0;
const REFUSAL_SECONDS: f64 = 3.0;
const REFUSAL_MEGABYTES: f64 = 1_000.0;

/// Each is checked against a simulation.
pub fn duels() -> bool {
    let headings = ["hero", "monster", "floats", "fractions", "won", "answers"];
    table("Duels in fifth edition, whole process, in ms", &headings);
    let mut all_agree = true;
    for (hero, level, monster) in DUELS {
        let script = format!("encounter([{hero}], [{monster}], level = {level})");
        let ask = |command, flags| answer(command, "fifth_edition", &script, flags);
        let (floats, fractions) = (ask("odds", &[]), ask("odds", &["--exact"]));
        let (_, sampled) = ask("sim", &["--trials", "20000", "--seed", "1"]).expect(&script);
        let agrees = floats.iter().chain(&fractions).all(|(_, it)| means_agree(it, &sampled));
        all_agree &= agrees;
        let time = |answer: &Option<(f64, _)>| match answer {
            Some((seconds, _)) => within(*seconds * 1e3, DUEL_SECONDS * 1e3),
            None => "refused".into(),
        };
        let won = floats.as_ref().and_then(|(_, it)| it["reports"][0]["mean"].as_f64());
        row(&[
            format!("{hero} {level}"),
            monster.into(),
            time(&floats),
            time(&fractions),
            won.map_or(String::new(), |it| format!("{:.2}%", 100.0 * it)),
            if agrees { "agree" } else { "DIFFER" }.into(),
        ]);
    }
    all_agree
}

/// Each scenario of crowds.pow for ever more foes, checked against a simulation.
pub fn crowds() -> bool {
    let headings = ["scenario", "8", "12", "16", "24", "answers"];
    table("Crowds of like foes by their number, whole process, in ms", &headings);
    let mut all_agree = true;
    for name in ["web", "blast", "brawl", "swarm", "ambush"] {
        let (mut cells, mut agree) = (vec![format!("`{name}`")], true);
        for foes in &headings[1..5] {
            let ask =
                |command, flags| answer(command, "crowds.pow", &format!("{name}({foes})"), flags);
            let (_, sampled) = ask("sim", &["--trials", "20000", "--seed", "1"]).expect(name);
            let odds = ask("odds", &[]);
            agree &= odds.iter().all(|(_, it)| means_agree(it, &sampled));
            cells.push(odds.map_or("refused".into(), |(seconds, _)| milliseconds(seconds)));
        }
        all_agree &= agree;
        cells.push(if agree { "agree" } else { "DIFFER" }.into());
        row(&cells);
    }
    all_agree
}

/// The same question with and without a `refuse` that is never reached.
pub fn idle() -> bool {
    table("A `refuse` that is never reached, whole process, in ms", &["rules", "fractions"]);
    let [without, with] = ["blows.pow", "idle.pow"].map(|file| {
        let (seconds, odds) = answer("odds", file, "flurry()", &["--exact"]).expect(file);
        row(&[format!("`{file}`"), milliseconds(seconds)]);
        odds
    });
    without == with
}

/// Every scenario of hopeless.pow, and a party's fight, must be refused as too much work.
pub fn refusals() -> bool {
    table("Refusals, whole process", &["question", "ms", "MB", "cause"]);
    let text = std::fs::read_to_string(format!("{FOLDER}/hopeless.pow")).expect("hopeless.pow");
    let mut all_are_refused = true;
    let names = text.lines().filter_map(|it| it.strip_prefix("scenario ")?.split('(').next());
    let questions = names.map(|name| ("hopeless.pow", format!("{name}()")));
    for (rules, script) in questions.chain([("fifth_edition", PARTY.into())]) {
        let command = ["peak.py", env!("CARGO_BIN_EXE_pow"), "odds", rules, "-e", &script];
        let start = Instant::now();
        let Ok(output) = python(&command).output() else {
            println!("\nRefusals are skipped: they take Python on Unix.");
            return true;
        };
        let time = within(start.elapsed().as_secs_f64() * 1e3, REFUSAL_SECONDS * 1e3);
        let peak = String::from_utf8_lossy(&output.stdout).trim().parse().ok();
        let message = String::from_utf8_lossy(&output.stderr);
        let cause = message.lines().find_map(|it| it.split_once("too much work for exact odds: "));
        all_are_refused &= cause.is_some();
        row(&[
            format!("`{script}`"),
            time,
            peak.map_or(String::new(), |it| within(it, REFUSAL_MEGABYTES)),
            cause.map_or("NOT REFUSED".into(), |(_, it)| it.chars().take(70).collect()),
        ]);
    }
    all_are_refused
}

fn within(figure: f64, most: f64) -> String {
    if figure > most { format!("{figure:.0} MISSES {most}") } else { format!("{figure:.0}") }
}
