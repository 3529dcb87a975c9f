//! The checker's verdicts: on the marked files in `tests/checker/`, across files, and at scale.

use crate::pow::{Project, files_in};

/// The file, line and code of each diagnostic.
fn verdicts(project: &Project, paths: &[&str]) -> Vec<(String, usize, String)> {
    let report = project.pow(&[&["check", "--format", "json"], paths].concat()).json();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_string();
    let all = report["diagnostics"].as_array().unwrap().iter();
    all.map(|it| (text(&it["file"]), it["line"].as_u64().unwrap() as usize, text(&it["code"])))
        .collect()
}

/// Checks files whose lines end in `  # code`, once for each diagnostic that they should get.
#[track_caller]
fn assert_marks(files: &[(&str, &str)]) {
    let project =
        files.iter().fold(Project::new(), |project, (name, text)| project.file(name, text));
    let mut marked = Vec::new();
    for (name, text) in files {
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| line.contains("  # ")) {
            let codes =
                line.rsplit("# ").next().unwrap().split(' ').filter(|code| !code.contains('('));
            marked.extend(codes.map(|code| (name.to_string(), number, code.to_string())));
        }
    }
    let mut found = verdicts(&project, &[]);
    marked
        .retain(|mark| found.iter().position(|it| it == mark).map(|at| found.remove(at)).is_none());
    assert!(
        marked.is_empty() && found.is_empty(),
        "not reported: {marked:?}\nnot marked: {found:?}"
    );
}

fn codes(text: String) -> Vec<String> {
    verdicts(&Project::new().file("a.pow", text), &[])
        .into_iter()
        .map(|(_, _, code)| code)
        .collect()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

#[test]
fn marked_files_get_exactly_their_diagnostics() {
    for (name, text) in files_in("tests/checker", "pow") {
        assert_marks(&[(&format!("{name}.pow"), &text)]);
    }
}

#[test]
fn a_file_sees_only_what_it_imports() {
    assert_marks(&[
        ("main.pow", "import \"a.pow\"\nimport \"b.pow\"\nconst both = left + right"),
        ("a.pow", "const left = 1\nenum Side { Port }"),
        ("b.pow", "const right = left  # not-imported unknown-name"),
    ]);
    assert_marks(&[("a.pow", "import \"gone.pow\"  # missing-import\nconst sum = from_there + 1")]);
}

#[test]
fn a_variant_is_not_made_ambiguous_by_a_file_that_is_not_imported() {
    assert_marks(&[
        ("main.pow", "import \"a.pow\"\nimport \"b.pow\"\nconst which = Fire  # ambiguous-variant"),
        ("a.pow", "enum Element { Fire }\nconst hot = Fire"),
        ("b.pow", "enum School { Fire }\nconst taught = Fire"),
    ]);
}

#[test]
fn every_kind_of_declaration_can_be_overridden() {
    let rules = "enum Size { Small }\nconst share = 1 / 2\nfn half(n: int) -> int = n\nstat level: int\n\
        derived rank = level\nroll Attack = d20\nresource slots[1..3] max 1\nevent hit(damage: int)\n\
        condition Dazed\nrule Mend on hit {}\ntrait Spell {}\npower Spark: Spell {}\n\
        character Lyra { knows Spark }\nscenario duel() { report won = true }";
    let house = "import \"rules.pow\"\nconst extra = 2\noverride enum Size { Tiny, Small }\n\
        override const share = 1\noverride fn half(n: int, up: bool = false) -> int = n + extra\n\
        override stat level: int = extra\noverride derived rank = level + extra\n\
        override roll Attack = 2d10\noverride resource slots[1..9] max extra\n\
        override event hit(damage: int, magic: bool = false)\noverride condition Dazed { level -= 1 }\n\
        override rule Mend on hit { say hit.magic }\noverride trait Spell { field circle: int = extra }\n\
        override power Spark: Spell { circle = 1 }\noverride character Lyra { level = 3 }\n\
        override scenario duel() { report won = false }\nconst still: int = share  # unrounded";
    assert_marks(&[("rules.pow", rules), ("house.pow", house)]);
}

#[test]
fn an_override_is_blamed_for_its_type_and_shows_what_it_breaks() {
    let rules = "const reach = 5\nfn bonus() -> int = 1\nderived total = bonus() + reach  # dice-not-allowed\n\
        stat level: int\nfn twice(n: int) -> int = 2 * n\nconst four = twice(2)";
    let house = "import \"rules.pow\"\noverride const reach = true  # override-mismatch\n\
        override fn bonus() -> int = d4\noverride const level = 3  # override-mismatch\n\
        override fn twice() -> int = 2  # override-mismatch";
    assert_marks(&[("rules.pow", rules), ("house.pow", house)]);
}

#[test]
fn of_two_overrides_the_importer_wins() {
    assert_marks(&[
        ("rules.pow", "const reach = 5"),
        ("a.pow", "import \"rules.pow\"\noverride const reach = 6"),
        ("above.pow", "import \"a.pow\"\noverride const reach = 7"),
        ("b.pow", "import \"rules.pow\"\noverride const reach = 8  # rival-overrides"),
        ("main.pow", "import \"a.pow\"\nimport \"b.pow\""),
    ]);
}

#[test]
fn a_new_file_is_judged_against_the_rules_that_were_checked_before_it() {
    let rules = "stat level: int\nderived rank = level\ntrait Item { field weight: int = 1 }\n\
        derived load = sum(p.weight for p in known(Item))  # dice-not-allowed";
    assert_marks(&[
        ("rules.pow", rules),
        ("proud.pow", "import \"rules.pow\"\ncondition Proud { level += rank }  # cycle"),
        ("sack.pow", "import \"rules.pow\"\npower Sack: Item { weight = d6 }"),
    ]);
}

#[test]
fn two_files_for_one_system_are_warned_of_a_shared_name() {
    assert_marks(&[
        ("rules.pow", "system \"Ours\""),
        ("a.pow", "import \"rules.pow\"\npower Spark {}\ncharacter Tester {}\ncondition Dazed"),
        (
            "b.pow",
            "import \"rules.pow\"\npower Spark {}  # name-clash\ncharacter Tester {}\ncondition Dazed  # allow(name-clash)",
        ),
        ("c.pow", "system \"Theirs\"\npower Spark {}"),
    ]);
}

#[test]
fn long_chains_of_declarations_do_not_overflow_the_stack() {
    const LENGTH: usize = 10_000;
    let link = |n| {
        format!("const c{n} = c{0}\nfn f{n}() -> int = f{0}()\ncharacter P{n}: P{0} {{}}", n + 1)
    };
    let ends = format!(
        "const c{LENGTH} = c0\nfn f{LENGTH}() -> int = d6\ncharacter P{LENGTH} {{}}\nderived top = f0()"
    );
    assert_eq!(codes(lines(LENGTH, link) + &ends), ["cycle", "dice-not-allowed"]);
    let traits = lines(LENGTH, |n| format!("trait T{}: T{n} {{}}", n + 1));
    assert_eq!(codes(traits + "trait T0 {}"), ["too-many-traits"]);
}

#[test]
fn every_one_of_many_mistakes_is_reported() {
    let found = codes(lines(5_000, |n| format!("stat level{n}: int\nderived rank{n} = levle{n}")));
    assert_eq!(found, ["unknown-name"; 5_000]);
}
