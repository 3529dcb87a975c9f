//! Seeded changes to our own files, put through every stage. None may panic, and a program that
//! checks may never meet the `unchecked` error. `POW_MUTANTS=0..50000` tries more seeds.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use powlang::assist::{Assistant, Origin};
use powlang::{Console, Diagnostic, Look, MemoryFiles, Rules, Session, Sources, State};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::pow::files_in;

const SEEDS: Range<u64> = 0..150;

/// A mutant may well never end, and is not waited for.
const PATIENCE: Duration = Duration::from_millis(200);

/// Each is put in place of a word or a number, which `$` stands for.
const SURROUNDINGS: &str = r#"0 | -1 | 9223372036854775807 | (1 / 3) | d4 | (2d6kh1) | nobody | self
    | this | target | targets | source | acting | now | elapsed | training | saved | check.total
    | save.margin | outcome | reason | creatures | [] | "" | true | (0 seconds) | [$] | [$, $][2]
    | "{$}" | ($ + $) | ($ / 2) | ($ == $) | ($ in []) | ($ in [$]) | ($)d($) | max($, $) | base($)
    | maximum($) | count([$ for _x in 1..2]) | (if d2 == 1 then $ else $) | $.$ | self.$ | target.$
    | (if true { $ } else { fail }) | (match $ { else => $ }) | (if ask "?" else true then $ else $)
    | this.$ | nobody.$ | $[1] | $() | known($)[1] | maintained($)[1] | mean { $ } | (self tries $)"#;

/// Each is added as a line, with a name from the file in place of `$`.
const LINES: &str = r#"drop | skip | break | fail | refuse "no" | maintain | repeatable | training 2
    | target one | target any | target self | wait 1 day | turn $ | say "{$}" | let _x = $ | $ = $
    | $ += 1 | $ += d4 | self uses $ | self learns $ | self drops $ | self readies $ | grants $
    | apply $ to self while maintained | remove $ from self | fire $ | fire $ on self | trigger $
    | trigger any $ always | frequency 1 per $ | cost 1 $ | cost 1 $ per round | check d4 vs $
    | needs $ == $ | requires $ == $ | card "A" = "{$}" | end { say "{$}" } | on round { say "{$}" }
    | passive { $ += 1 } | maintain { while $ == $ } | learning { say "{$}" } | after { say "{$}" }
    | failure { say "{$}" } | before { say "{$}" } | every 1 round { say "{$}" } | knows $"#;

const JSON_VALUES: &str = r#"null | -1 | 0 | 70000 | 9223372036854775807 | 1.5 | "" | true | []"#;

struct Mutator(Xoshiro256PlusPlus);

impl Mutator {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u64() as usize % count
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    fn pick_from_table(&mut self, table: &'static str) -> &'static str {
        self.pick(&table.split('|').collect::<Vec<_>>()).trim()
    }

    /// Half of the changes take a word from close by, which is the likeliest to check.
    fn change(&mut self, text: &str, surroundings: &'static str) -> String {
        let words = words(text);
        let at = self.below(words.len());
        let near = self.pick(&words[at.saturating_sub(30)..words.len().min(at + 30)]).clone();
        let (word, other) = (words[at].clone(), &text[near.clone()]);
        let (place, new) = match self.below(8) {
            0 | 1 => (word, other.into()),
            2..=4 => (word.clone(), self.pick_from_table(surroundings).replace('$', &text[word])),
            5 => (line_at(text, word.start), String::new()),
            kind => {
                let line = match kind {
                    6 => text[line_at(text, near.start)].into(),
                    _ => self.pick_from_table(LINES).replace('$', other),
                };
                let end = line_at(text, word.start).end;
                (end..end, format!("\n{line}"))
            }
        };
        [&text[..place.start], &new, &text[place.end..]].concat()
    }
}

fn words(text: &str) -> Vec<Range<usize>> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    let start = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    words.filter(|it| !it.is_empty()).map(|it| start(it)..start(it) + it.len()).collect()
}

fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
    start..text[at..].find('\n').map_or(text.len(), |it| at + it)
}

/// A file's rules without their comments, and the lines of each of its tests.
struct Original {
    rules: String,
    scripts: Vec<String>,
}

impl Original {
    fn all() -> Vec<Self> {
        let folders = ["tests/conformance", "tests/language"];
        let files = folders.into_iter().flat_map(|folder| files_in(folder, "pow"));
        let originals = files.map(|(_, text)| Self::of(&text));
        let stands_alone = |it: &Self| Rules::from_text("a.pow", &it.rules).is_ok();
        originals
            .filter(|it| it.rules.len() > 100 && !it.scripts.is_empty())
            .filter(stands_alone)
            .collect()
    }

    fn of(text: &str) -> Self {
        let (mut rules, mut scripts) = (String::new(), Vec::new());
        let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        while let Some(line) = lines.next() {
            if !line.starts_with("test ") {
                rules += &format!("{line}\n");
            } else if line.ends_with('{') {
                let body = lines.by_ref().take_while(|&line| line != "}");
                let played = body.filter(|line| !line.trim_start().starts_with("dice "));
                let played = played.map(|line| line.replace("expect ", "let _seen = "));
                scripts.push(played.collect::<Vec<_>>().join("\n"));
            }
        }
        Self { rules, scripts }
    }
}

/// Runs `work`, and raises the flag that it is given whenever patience runs out.
fn with_patience(work: impl FnOnce(Arc<AtomicBool>)) {
    let (flag, (done, is_done)) = (Arc::new(AtomicBool::new(false)), mpsc::channel::<()>());
    let raised = flag.clone();
    thread::spawn(move || {
        if is_done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            raised.store(true, Ordering::Relaxed);
        }
    });
    work(flag);
    drop(done);
}

#[track_caller]
fn assert_sound(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        let drawn = diagnostic.render(sources, Look::default());
        assert_ne!(diagnostic.code, "unchecked", "{drawn}");
    }
}

/// Does what an editor would, and says whether the text has no error.
fn edit(text: &str, mutator: &mut Mutator) -> bool {
    let (mut assistant, path) = (Assistant::new(MemoryFiles::default()), Path::new("a.pow"));
    assistant.edit(path, Some(text.into()));
    let file = assistant.file(Origin::Own(path)).unwrap();
    let checks = !assistant.diagnostics(file).iter().any(Diagnostic::is_error);
    let offset = mutator.pick(&words(text)).start as u32;
    assistant.hover(file, offset);
    assistant.complete(file, offset);
    assistant.format(file);
    checks
}

fn play(rules: &Rules, script: &str, mutator: &mut Mutator) {
    let mut session = Session::new(rules, 1);
    with_patience(|flag| {
        session.interrupt_on(flag);
        assert_sound(
            &session.run(&format!("chance {{\n{script}\ntrue }}")).diagnostics,
            rules.sources(),
        );
    });
    with_patience(|flag| {
        session.interrupt_on(flag);
        assert_sound(&session.run(script).diagnostics, rules.sources());
        session.sheets();
        let saved = session.state().to_text();
        let mut reopened = session.clone();
        let state = State::from_bytes("a.json", saved.as_bytes(), rules.sources()).unwrap();
        reopened.load(&state).unwrap();
        reopen(&mut reopened, &mutator.change(&saved, JSON_VALUES), script);
    });
}

/// Plays on from a state file that has been edited, if it still opens.
fn reopen(session: &mut Session, saved: &str, script: &str) {
    let sources = session.rules().sources().clone();
    if let Ok(state) = State::from_bytes("a.json", saved.as_bytes(), &sources) {
        let (Ok(found) | Err(found)) = session.load(&state);
        assert_sound(&found, &sources);
        assert_sound(&session.run(&format!("wait 1 minute\n{script}")).diagnostics, &sources);
    }
}

fn show(rules: &Rules, text: &str) {
    let mut console = Console::new(Session::new(rules, 1), 1);
    for line in text.lines() {
        match line.split([' ', '(', ':']).take(2).collect::<Vec<_>>()[..] {
            ["power" | "action" | "trait" | "condition", name] => {
                _ = rules.card(name).map(|it| it.html())
            }
            ["character", name] => _ = console.enter(&format!(":powers {name}"), None),
            _ => {}
        }
    }
}

/// Says whether the mutant checked.
fn try_mutant(original: &Original, mutator: &mut Mutator, text: &str) -> bool {
    if !edit(text, mutator) {
        return false;
    }
    let rules = Rules::from_text("a.pow", text).unwrap();
    show(&rules, text);
    for script in &original.scripts {
        let changed = mutator.below(3) == 0 && !words(script).is_empty();
        let script = if changed { mutator.change(script, SURROUNDINGS) } else { script.clone() };
        panic::catch_unwind(AssertUnwindSafe(|| play(&rules, &script, mutator)))
            .unwrap_or_else(|_| panic!("in the script\n{script}"));
    }
    true
}

fn seeds() -> Range<u64> {
    let Ok(range) = env::var("POW_MUTANTS") else { return SEEDS };
    let (first, end) = range.split_once("..").expect("a range such as 0..1000");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn a_changed_file_is_refused_or_plays_soundly() {
    let originals = Original::all();
    let (mut checked, mut failed) = (0, Vec::new());
    for seed in seeds() {
        let mut mutator = Mutator(Xoshiro256PlusPlus::seed_from_u64(seed));
        let original = mutator.pick(&originals);
        let text = mutator.change(&original.rules, SURROUNDINGS);
        match panic::catch_unwind(AssertUnwindSafe(|| try_mutant(original, &mut mutator, &text))) {
            Ok(checks) => checked += usize::from(checks),
            Err(_) => {
                let new = text.lines().filter(|&line| original.rules.lines().all(|it| it != line));
                failed.push((seed, new.collect::<Vec<_>>().join("\n")));
            }
        }
    }
    assert!(failed.is_empty(), "these seeds failed, with these new lines: {failed:#?}");
    assert!(checked * 20 > seeds().count(), "only {checked} mutants checked");
}
