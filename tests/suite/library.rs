//! The crate as a program that embeds it uses it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use powlang::{Diagnostic, LoadError, LogEntry, MemoryFiles, Person, Played, Rules, Session};

const RULES: &str = r#"
resource hp max 20
resource mana max 5
event hit(damage: int)
on hit { hp -= hit.damage }
enum Stance { Low, High }
power Block { trigger hit; cost 1 mana; effect { hit.damage -= 2 } }
power Deflect {
  trigger hit
  input stance: Stance
  target many
  effect { if stance == High { target.hp -= hit.damage } }
}
action Venture { effect { if ask "Press on?" else false { hp -= 1 } } }
character Ada { knows Block }
character Bo { knows Deflect }
character Cy {}
"#;

fn session() -> Session {
    Session::new(&Rules::from_text("rules.pow", RULES).unwrap(), 1)
}

#[track_caller]
fn shown(played: Played) -> String {
    assert_eq!(played.diagnostics, []);
    played.value.unwrap().to_string()
}

fn code(played: &Played) -> Option<&str> {
    played.error().map(|error| error.code)
}

/// Gives the replies in order, and keeps all that it sees and is asked.
#[derive(Default)]
struct Scripted {
    replies: Vec<&'static str>,
    heard: Vec<String>,
}

impl Person for Scripted {
    fn see(&mut self, log: &[LogEntry]) {
        self.heard.extend(log.iter().map(|entry| entry.text.clone()));
    }

    fn decide(&mut self, question: &str) -> Option<bool> {
        self.reply(question, None).map(|reply| reply == "yes")
    }

    fn reply(&mut self, question: &str, mistake: Option<&Diagnostic>) -> Option<String> {
        self.heard.push(mistake.map_or(question, |mistake| mistake.code).into());
        (!self.replies.is_empty()).then(|| self.replies.remove(0).into())
    }
}

fn attended(script: &str, replies: &[&'static str]) -> (String, Vec<String>) {
    let mut person = Scripted { replies: replies.into(), ..Scripted::default() };
    (shown(session().run_with(script, &mut person)), person.heard)
}

#[test]
fn rules_are_shared_between_threads_and_sessions_are_not() {
    let rules = Rules::from_text("rules.pow", RULES).unwrap();
    let play = |damage| shown(Session::new(&rules, 0).run(&format!("Cy.hp -= {damage}; Cy.hp")));
    let left = std::thread::scope(|scope| {
        [1, 2].map(|damage| scope.spawn(move || play(damage))).map(|it| it.join().unwrap())
    });
    assert_eq!(left, ["19", "18"]);
}

#[test]
fn rules_load_from_any_tree_of_files() {
    let mut files = MemoryFiles::default();
    files.insert("core.pow", "const reach = 5");
    files.insert("main.pow", "import \"core.pow\"\ntest \"reach\" { expect reach == 6 }");
    let results = Rules::from_paths(files, &["main.pow"]).unwrap().test();
    let failure = results[0].failure.as_ref().unwrap();
    assert_eq!((results.len(), &*results[0].name, failure.code), (1, "reach", "expect-failed"));
}

#[test]
fn rules_with_an_error_do_not_load() {
    let error = Rules::from_text("a.pow", "const reach = 1 / 0").unwrap_err();
    assert!(error.to_string().contains("a.pow:1:15"), "{error}");
    let missing = Rules::from_paths(MemoryFiles::default(), &["gone.pow"]);
    assert!(matches!(missing, Err(LoadError::Path(_))));
}

#[test]
fn values_are_read_by_type() {
    let mut session = session();
    let mut value = |script| session.run(script).value.unwrap();
    assert_eq!((value("3").as_int(), value("7 / 2").as_int()), (Some(3), None));
    assert_eq!((value("7 / 2").as_float(), value("1 < 2").as_bool()), (Some(3.5), Some(true)));
    assert_eq!(session.run("Ada.hp = 3").value, None);
}

#[test]
fn variables_last_from_script_to_script() {
    let mut session = session();
    assert_eq!(shown(session.run("var total = 1; let größe = 10; let step = 2; total")), "1");
    assert_eq!(shown(session.run("total += step; let step = \"two\"; total")), "3");
    assert_eq!(shown(session.run("\"{total + größe} {step}\"")), "13 two");
    let help = session.run("totla").diagnostics.remove(0).help.unwrap();
    assert!(help.contains("`total`"), "{help}");
}

#[test]
fn an_error_in_play_undoes_its_whole_line_and_no_other() {
    let mut session = session();
    let lines = "var n = 1; let kept = 5\nAda.hp = 10; n = 2\n\
        Ada.hp = 5; n = 3; let kept = 6; let lost = 7; dice 1; say n / 0\nAda.hp = 1";
    assert_eq!(code(&session.run(lines)), Some("division-by-zero"));
    assert_eq!(shown(session.run("dice 6; [Ada.hp, n, kept, d6]")), "[10, 2, 5, 6]");
    assert_eq!(code(&session.run("lost")), Some("unknown-name"));
}

#[test]
fn a_statement_over_several_lines_is_one_line() {
    let mut session = session();
    let lines = "for it in creatures {\n  it.hp = 1\n}; say 1 / (Cy.hp - 1)";
    assert_eq!(code(&session.run(lines)), Some("division-by-zero"));
    assert_eq!(shown(session.run("Ada.hp")), "20");
}

#[test]
fn dice_stay_rolled_after_an_error() {
    let mut session = session();
    session.supply_dice(&[1, 4]);
    assert_eq!(code(&session.run("6 / (d6 - 1)")), Some("division-by-zero"));
    assert_eq!(shown(session.run("6 / (d6 - 1)")), "2");
}

#[test]
fn a_mistake_in_the_text_plays_nothing() {
    let mut session = session();
    assert_eq!(code(&session.run("const extra = 1\nAda.hp = 1\nAda.hpp")), Some("unknown-name"));
    assert_eq!(shown(session.run("Ada.hp")), "20");
    assert_eq!(code(&session.run("extra")), Some("unknown-name"));
}

#[test]
fn declarations_extend_the_rules_and_keep_the_play() {
    let mut session = session();
    assert_eq!(shown(session.run("let hero = Ada; hero.hp = 7; hero.hp")), "7");
    let script =
        "stat luck: int = 2\naction Pray { effect { hp += luck } }\nhero uses Pray; hero.hp";
    assert_eq!(shown(session.run(script)), "9");
}

#[test]
fn a_person_decides_a_trigger_that_is_not_readied() {
    let script = "fire hit(5) on Ada; Ada.hp";
    let question = "Event: hit on Ada (damage = 5). Ada may answer with Block. Use it?";
    assert_eq!(attended(script, &["yes"]), ("17".into(), vec![question.into()]));
    assert_eq!(attended(script, &["no"]).0, "15");
    assert_eq!(attended(&format!("Ada.mana = 0; {script}"), &["yes"]), ("15".into(), vec![]));
}

#[test]
fn a_person_gives_a_trigger_its_targets_and_inputs_until_they_will_do() {
    let script = "fire hit(5) on Bo; [Ada.hp, Cy.hp]";
    let (left, heard) = attended(script, &["Ada, Cy", "3", "High"]);
    assert_eq!((&*left, heard.len(), &*heard[2]), ("[15, 15]", 3, "type-mismatch"));
    assert_eq!(attended(script, &["Ada"]).0, "[20, 20]");
}

#[test]
fn a_person_sees_the_log_and_answers_an_ask_that_no_line_has() {
    let (left, heard) = attended("answers true; repeat 3 { Cy uses Venture }; Cy.hp", &["yes"]);
    assert_eq!(left, "18");
    assert_eq!(heard[..3], ["Cy uses Venture", "Press on? yes", "Cy loses 1 hp, leaving 19"]);
    assert_eq!(heard.iter().filter(|it| *it == "Press on?").count(), 2);
}

#[test]
fn an_interrupt_stops_an_endless_line() {
    let mut session = session();
    session.interrupt_on(Arc::new(AtomicBool::new(true)));
    assert_eq!(code(&session.run("Ada.hp = 1; while Ada.hp > 0 {}")), Some("interrupted"));
    assert_eq!(shown(session.run("Ada.hp")), "20");
}

#[test]
fn tries_catches_only_its_own_refusal() {
    let mut session = session();
    let script =
        "action Costly { cost 9 mana }\naction Rash { effect { hp = 1; self uses Costly } }";
    assert_eq!(code(&session.run(&format!("{script}\nAda tries Rash"))), Some("refused"));
    assert_eq!(shown(session.run("Ada.hp")), "20");
}

#[test]
fn a_refused_drops_is_undone() {
    let mut session = session();
    let script =
        "action Cling { maintain { end { hp = 1; refuse \"it clings\" } } }\nAda uses Cling";
    let error = session.run(&format!("{script}\nAda drops Cling")).diagnostics.remove(0);
    assert_eq!(error.message, "Ada cannot drop Cling: it clings");
    assert_eq!(shown(session.run("[Ada.hp, count(Ada.maintained(Cling))]")), "[20, 1]");
}

#[test]
fn an_error_on_any_path_of_the_odds_comes_with_its_chance_and_dice() {
    let mut session = session();
    let played = session.run("mean { 12 / (d4 - 3) }");
    let error = played.error().unwrap().render(session.rules().sources(), Default::default());
    assert!(
        error.contains("divides by 0") && error.contains("1/4") && error.contains("d4 gives 3"),
        "{error}"
    );
}
