//! `pow sim` beside programs written by hand for LuaJIT, and on fights that have no such twin.

use super::answer;
use super::timing::*;

/// A name, its script, so many trials, the least ratio that will do on one thread, and how far two
/// means of them may lie apart, which is about five standard errors.
const TWINS: [(&str, &str, u32, f64, f64); 2] =
    [("fight", "fight()", 3_000_000, 1.0, 0.015), ("party", "battle()", 1_000_000, 0.25, 0.01)];

const OTHERS: [(&str, &str, u32); 10] = [
    ("party.pow", "battle()", 100_000),
    ("party.pow", "battle(wounding = true)", 100_000),
    (
        "fifth_edition",
        "encounter([Fighter, Rogue], [GoblinWarrior, GoblinWarrior, Wolf], level = 2)",
        100_000,
    ),
    (
        "fifth_edition",
        "encounter([Fighter, Rogue, Cleric, Wizard], [Ogre, Ogre], level = 3)",
        100_000,
    ),
    (
        "fifth_edition",
        "encounter([Paladin, Rogue, Cleric, Wizard], [YoungRedDragon, Troll], level = 9)",
        10_000,
    ),
    ("melees/true20.pow", "melee()", 20_000),
    ("melees/renegade20.pow", "melee()", 20_000),
    ("melees/powers_that_be.pow", "melee()", 20_000),
    ("melees/risen.pow", "melee()", 20_000),
    ("melees/free_rads.pow", "melee()", 20_000),
];

pub fn compare() -> bool {
    let headings =
        ["script", "trials", "LuaJIT", "one thread", "ratio", "two threads", "ratio", "means"];
    table("Simulation, whole process, in µs a trial", &headings);
    let mut all_agree = true;
    for (name, script, trials, target, tolerance) in TWINS {
        let peer = process(luajit(&[&format!("{name}.lua"), &trials.to_string()]));
        let Some((theirs, printed)) = peer else {
            println!("\nLuaJIT is skipped: install `luajit`, or set LUAJIT to its path.");
            break;
        };
        let [(one, mean), (two, _)] =
            ["1", "2"].map(|it| play(&format!("{name}.pow"), script, trials, it));
        let agrees = printed[0].trim().parse().is_ok_and(|it: f64| (it - mean).abs() < tolerance);
        all_agree &= agrees;
        row(&[
            format!("`{script}`"),
            trials.to_string(),
            each(theirs, trials),
            each(one, trials),
            ratio(one, theirs, Some(target)),
            each(two, trials),
            ratio(two, theirs, None),
            if agrees { "agree" } else { "DIFFER" }.into(),
        ]);
    }

    table(
        "Other fights, whole process, in µs a trial",
        &["script", "trials", "one thread", "two threads", "MB on two"],
    );
    for (file, script, trials) in OTHERS {
        let [one, two] = ["1", "2"].map(|it| each(play(file, script, trials, it).0, trials));
        let count = trials.to_string();
        let command = [
            "peak.py",
            env!("CARGO_BIN_EXE_pow"),
            "sim",
            file,
            "-e",
            script,
            "--trials",
            &count,
            "--threads",
            "2",
        ];
        let peak = output(&mut python(&command))
            .and_then(|it| it.split_whitespace().next()?.parse::<f64>().ok());
        row(&[
            format!("`{}`", if script == "melee()" { file } else { script }),
            count,
            one,
            two,
            peak.map_or("skipped".into(), |it| format!("{it:.0}")),
        ]);
    }
    all_agree
}

/// The seconds that it takes, and the mean of its first report.
fn play(file: &str, script: &str, trials: u32, threads: &str) -> (f64, f64) {
    let flags = ["--trials", &trials.to_string(), "--threads", threads, "--seed", "1"];
    let (seconds, found) = answer("sim", file, script, &flags).expect(script);
    (seconds, found["reports"][0]["mean"].as_f64().expect(script))
}

fn each(seconds: f64, trials: u32) -> String {
    let microseconds = seconds * 1e6 / f64::from(trials);
    format!(
        "{microseconds:.*}",
        if microseconds < 10.0 { 2 } else { usize::from(microseconds < 100.0) }
    )
}
