//! What `pow check` says about bad programs: the conformance samples, newcomers' mistakes, and the
//! examples on the error pages.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::pow::{Project, Run, files_in, repository};

fn check(text: &str, options: &[&str]) -> Run {
    Project::new().file("a.pow", text).pow(&[&["check"], options].concat())
}

fn errors(path: &Path) -> Vec<Value> {
    let report = Project::new().pow(&["check", "--format", "json", path.to_str().unwrap()]).json();
    let diagnostics = report["diagnostics"].as_array().unwrap();
    diagnostics.iter().filter(|it| it["severity"] == "error").cloned().collect()
}

/// Compares the source and the messages below it with `snapshots/<folder>/<name>.snap`.
fn snapshot(folder: &str, name: &str, text: &str, run: &Run) {
    let said = run.stderr.lines().take_while(|line| !line.starts_with("checked "));
    let said: String = said.flat_map(|line| [line, "\n"]).collect();
    let shown =
        format!("{}\n{:-<80}\n{said}{}", powlang::printable(text.trim_end()), "", run.stdout);
    insta::with_settings!({
        snapshot_path => format!("snapshots/{folder}"),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, shown);
    });
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn conformance_errors_fall_on_the_marked_lines() {
    assert_marks("tests/conformance/errors");
}

#[test]
fn what_the_language_forbids_is_an_error() {
    assert_marks("tests/language/errors");
}

/// Each line marked `# error` has one and no other line does; `# error: word` must say that word.
fn assert_marks(folder: &str) {
    for (name, text) in files_in(folder, "pow") {
        let errors = errors(&repository(&format!("{folder}/{name}.pow")));
        let marks: Vec<_> = (1..)
            .zip(text.lines())
            .filter_map(|(number, line)| Some((number, line.split_once("# error")?.1)))
            .collect();
        let marked: BTreeSet<u64> = marks.iter().map(|(number, _)| *number).collect();
        let reported: BTreeSet<u64> =
            errors.iter().map(|it| it["line"].as_u64().unwrap()).collect();
        assert_eq!(reported, marked, "{name}: {errors:#?}");
        for (number, rest) in marks {
            let word = rest.trim_start_matches(':').trim();
            let says = |it: &Value| format!("{} {}", it["message"], it["help"]).contains(word);
            let said = errors.iter().any(|it| it["line"] == number && says(it));
            assert!(said, "{name}:{number} does not say `{word}`: {errors:#?}");
        }
    }
}

#[test]
fn each_newcomers_mistake_gets_exactly_one_error() {
    let mut faults = Vec::new();
    for (name, text) in files_in("tests/mistakes", "pow") {
        let run = check(&text, &[]);
        let errors = run.stderr.lines().filter(|line| line.starts_with("error[")).count();
        if (run.status, errors) == (1, 1) {
            snapshot("mistakes", &name, &text, &run);
        } else {
            faults.push(format!("{name} gives {errors} errors:\n{}", run.stderr));
        }
    }
    assert_none(&faults);
}

/// A fenced block on an error page.
struct Example {
    code: String,
    wrong: bool,
    text: String,
}

fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for (_, page) in files_in("docs/errors", "md") {
        let (mut lines, mut code) = (page.lines(), "");
        while let Some(line) = lines.next() {
            code = line.strip_prefix("## ").unwrap_or(code);
            if let "```pow" | "```pow wrong" = line {
                let body = lines.by_ref().take_while(|line| *line != "```");
                let text = body.flat_map(|line| [line, "\n"]).collect();
                examples.push(Example { code: code.into(), wrong: line != "```pow", text });
            }
        }
    }
    examples
}

impl Example {
    /// Through `pow check`, or through `pow test` if it checks clean and holds a test.
    fn run(&self) -> Run {
        let checked = check(&self.text, &["--deny-warnings"]);
        if checked.status == 0 && self.text.lines().any(|line| line.starts_with("test ")) {
            return Project::new().file("a.pow", &self.text).pow(&["test"]);
        }
        checked
    }
}

#[test]
fn each_wrong_example_gives_its_code() {
    let mut faults = Vec::new();
    let wrong: Vec<_> = examples().into_iter().filter(|example| example.wrong).collect();
    for section in wrong.chunk_by(|a, b| a.code == b.code) {
        for (number, example @ Example { code, text, .. }) in (1..).zip(section) {
            let run = example.run();
            let said = format!("{}{}", run.stderr, run.stdout);
            if run.status == 1 && said.contains(&format!("[{code}]")) {
                let name = if number == 1 { code.clone() } else { format!("{code}-{number}") };
                snapshot("codes", &name, text, &run);
            } else {
                faults.push(format!("{code} is not given by:\n{text}{said}"));
            }
        }
    }
    assert_none(&faults);
}

#[test]
fn each_repair_is_clean() {
    let examples = examples();
    let mut faults = Vec::new();
    for Example { code, .. } in examples.iter().filter(|example| example.wrong) {
        if !examples.iter().any(|other| other.code == *code && !other.wrong) {
            faults.push(format!("{code} has no repair"));
        }
    }
    for example in examples.iter().filter(|example| !example.wrong) {
        let run = example.run();
        if run.status != 0 {
            faults.push(format!("the repair of {}:\n{}{}", example.code, run.stderr, run.stdout));
        }
    }
    assert_none(&faults);
}
