//! Loads rules from a text, plays a duel a line at a time, and reads the results.
//!
//! Run it with `cargo run --example duel`.

use std::error::Error;

use powlang::{Look, Rules, Session, Value};

const RULES: &str = "
    resource hp max 12
    roll Dodge = d20 + 2

    action Spark {
      target one
      save Dodge vs 14
      effect { if not saved { target.hp -= 2d4 } }
    }

    character Mage {}
    character Goblin {}
";

fn main() -> Result<(), Box<dyn Error>> {
    let mut session = Session::new(&Rules::from_text("duel.pow", RULES)?, 7);
    let rounds = duel(&mut session)?;
    println!("The goblin falls in round {rounds}.");
    Ok(())
}

/// The rounds that the mage needs.
fn duel(session: &mut Session) -> Result<u32, String> {
    let mut rounds = 0;
    while play(session, "Goblin.hp")?.and_then(|hp| hp.as_int()) > Some(0) {
        play(session, "turn Mage; Mage uses Spark on Goblin")?;
        rounds += 1;
    }
    Ok(rounds)
}

/// Prints what happens, and yields the script's last value.
fn play(session: &mut Session, script: &str) -> Result<Option<Value>, String> {
    let played = session.run(script);
    for entry in &played.log {
        println!("{}{}", "  ".repeat(entry.depth), entry.text);
    }
    match played.error() {
        Some(error) => Err(error.render(session.rules().sources(), Look::default())),
        None => Ok(played.value),
    }
}

#[test]
fn two_strong_sparks_and_a_dodge_take_three_rounds() -> Result<(), Box<dyn Error>> {
    let mut session = Session::new(&Rules::from_text("duel.pow", RULES)?, 0);
    session.supply_dice(&[11, 4, 4, 12, 1, 2, 2]);
    assert_eq!(duel(&mut session)?, 3);
    Ok(())
}
