//! Text, CSV and charts.

use super::{ask, project};

#[test]
fn tables_for_people() {
    let questions: [&[&str]; 7] = [
        &["2d4", "--exact"],
        &["d200"],
        &["if d4 == 1 then Edge.Poor else Edge.Good"],
        &["d2 * 90 seconds"],
        &["2d3", "-e", "d6"],
        &["contest()", "--sweep", "bonus=0..2"],
        &[
            "Mage uses Lull on Guard",
            "-e",
            "Mage uses Lull on Chief; turn Chief",
            "--sweep",
            "difficulty=10,15",
        ],
    ];
    let shown =
        questions.map(|it| format!("$ {it:?}\n{}", ask("odds", it[0], &it[1..]).exits(0).stdout));
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn many_outcomes_are_grouped_unless_all_are_asked_for() {
    let grouped = ask("odds", "200d6", &[]).exits(0).stdout;
    assert!(grouped.lines().count() < 50 && grouped.lines().all(|it| it.chars().count() <= 80));
    assert!(grouped.contains("≤ ") && grouped.contains("each of the 1,001 outcomes"), "{grouped}");
    assert_eq!(ask("odds", "200d6", &["--all"]).exits(0).stdout.lines().count(), 4 + 1_001);
    assert_eq!(ask("odds", "200d6", &["--format", "csv"]).stdout.lines().count(), 1 + 1_001);
}

#[test]
fn the_cut_off_is_always_shown() {
    for more in [&[][..], &["-e", "d4"], &["--sweep", "difficulty=1,2"]] {
        assert!(ask("odds", "d6!", more).exits(0).stdout.contains("\ncut off: "));
        let csv = ask("odds", "d6!", &[more, &["--format", "csv"]].concat()).exits(0).stdout;
        let last: Vec<_> = csv.lines().filter_map(|line| line.rsplit(',').next()).collect();
        assert!(last[0] == "unresolved" && last[1].parse::<f64>().unwrap() > 0.0, "{csv}");
    }
}

#[test]
fn csv_has_numbers_as_numbers_and_text_as_text() {
    let csv = |script| ask("odds", script, &["--exact", "--format", "csv"]).exits(0).stdout;
    let heading = "report,value,p,at_least,at_most,exact,unresolved\n";
    let numbers = "value,-1,0.5,1,0.5,1/2,0\nvalue,-0.5,0.5,0.5,1,1/2,0\n";
    assert_eq!(csv("-d2 / 2"), heading.to_owned() + numbers);
    let texts = "value,'=1+1,0.5,,,1/2,0\nvalue,\"a, \"\"b\"\"\",0.5,,,1/2,0\n";
    assert_eq!(csv(r#"["=1+1", "a, \"b\""][d2]"#), heading.to_owned() + texts);
}

#[test]
fn a_chart_has_a_mark_for_each_figure_and_keeps_text_as_text() {
    let project = project();
    let chart = |arguments: &[&str]| {
        project.pow(&[&["odds", "rules.pow", "--chart", "odds.svg"], arguments].concat()).exits(0);
        project.read("odds.svg")
    };
    assert_eq!(chart(&["-e", "3d6"]).matches("<rect x=").count(), 16);
    let sweep =
        chart(&["-e", "d20 < difficulty", "-e", "d12 < difficulty", "--sweep", "difficulty=1..5"]);
    assert_eq!(sweep.matches("<circle").count(), 10);
    assert!(sweep.contains(">d12 &lt; difficulty</text>") && sweep.contains(">difficulty</text>"));
    assert!(sweep.contains("prefers-color-scheme:dark"));
    assert!(chart(&["-e", r#""<b>&""#]).contains(">&lt;b&gt;&amp;</text>"));
}

#[test]
fn a_chart_never_replaces_the_rules() {
    let project = project();
    project.pow(&["odds", "-e", "d4", "--chart", "rules.pow"]).exits(2);
    assert_eq!(project.read("rules.pow"), super::RULES);
}
