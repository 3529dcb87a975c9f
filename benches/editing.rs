//! The time from a keystroke to its diagnostics, through a real `pow lsp`.

#[path = "../tests/suite/lsp/wire.rs"]
mod wire;

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wire::Wire;

const URI: &str = "untitled:homebrew";
const USUAL_POWERS: usize = 20;
const TARGET: Duration = Duration::from_millis(20);

/// Typed a letter at a time, so that most versions of the file have a mistake.
const TYPED: &str = "power Daze: Adept, Fatiguing {
  target one
  save Will vs save_difficulty
  effect { if not saved { apply Stunned to target for 1 round } }
}
";

fn main() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pow"));
    command.arg("lsp");
    let mut wire = Wire::to(command);
    wire.ask("initialize", json!({ "capabilities": {} }));
    wire.receive();

    println!("From an edit to its diagnostics, with `true20` imported (target: {TARGET:?}):");
    let usual = measure(&mut wire, USUAL_POWERS);
    measure(&mut wire, 10 * USUAL_POWERS);

    wire.ask("shutdown", Value::Null);
    wire.receive();
    assert_eq!(wire.hang_up(), Some(0));
    println!("The usual file {} the target.", if usual < TARGET { "meets" } else { "misses" });
}

/// Prints the times for a file of so many powers, and gives the 95th percentile.
fn measure(wire: &mut Wire, powers: usize) -> Duration {
    let mut text = homebrew(powers);
    let document = json!({ "uri": URI, "languageId": "pow", "version": 0, "text": text });
    let opening = time(wire, "textDocument/didOpen", json!({ "textDocument": document }), true);
    let mut times = Vec::new();
    for (version, letter) in (1..).zip(TYPED.chars()) {
        text.push(letter);
        let params = json!({ "textDocument": { "uri": URI, "version": version }, "contentChanges": [{ "text": text }] });
        times.push(time(wire, "textDocument/didChange", params, version == TYPED.len()));
    }
    times.sort();
    let [median, high, worst] =
        [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    println!(
        "{:>5} lines: median {median:.1?}, 95th percentile {high:.1?}, worst {worst:.1?} of {} edits; opening {opening:.1?}",
        text.lines().count(),
        times.len(),
    );
    high
}

fn time(wire: &mut Wire, method: &str, params: Value, is_correct: bool) -> Duration {
    let start = Instant::now();
    wire.notify(method, params);
    let reply = wire.receive();
    let elapsed = start.elapsed();
    let diagnostics = reply["params"]["diagnostics"].as_array().expect("an edit gets diagnostics");
    assert!(!is_correct || diagnostics.is_empty(), "{reply}");
    elapsed
}

fn homebrew(powers: usize) -> String {
    let power = |number| {
        format!(
            "
## Rattles a mind, for longer the more that it misses its save by.
power Rattle{number} \"Rattle {number}\": Adept, Fatiguing {{
  input force: int in 1..3 = 1
  target many max 3
  let rounds_lost = force + d4
  save Will vs save_difficulty + force
  effect {{
    if not saved {{ apply Stunned to target for (rounds_lost - save.margin) rounds }}
  }}
}}
"
        )
    };
    let sheet = "\ncharacter Reader { adept_level = 4; knows Rattle1, Rattle2 }\n\n";
    format!("import true20\n{}{sheet}", (1..=powers).map(power).collect::<String>())
}
