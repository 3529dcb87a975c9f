//! `pow run`.

use serde_json::json;

use crate::pow::{Project, Run, repository};

fn run(arguments: &[&str]) -> Run {
    Project::new().pow(&[&["run"], arguments].concat())
}

fn tour(arguments: &[&str]) -> Run {
    run(&[&[repository("tests/conformance/tour.pow").to_str().unwrap()], arguments].concat())
}

#[test]
fn the_last_value_stands_alone_on_the_last_line() {
    let cases = [
        ("1 + 2", "3"),
        ("-7 / 2", "-7/2"),
        ("1 < 2", "true"),
        ("\"a {1}\"", "a 1"),
        ("90 minutes", "90 minutes"),
        ("[\"a\", \"b\"]", "[\"a\", \"b\"]"),
    ];
    for (script, value) in cases {
        let expected = Run { status: 0, stdout: format!("{value}\n"), stderr: String::new() };
        assert_eq!(run(&["-e", script]), expected);
    }
    assert_eq!(run(&["-e", "let n = 1"]).exits(0).stdout, "");
}

#[test]
fn each_e_is_a_line_and_f_reads_a_file_or_standard_input() {
    assert_eq!(run(&["-e", "let n = 2 # two", "-e", "n * n"]).stdout, "4\n");
    let project = Project::new().file("scene.txt", "\u{FEFF}let n = 3\r\nn * n\r\n");
    assert_eq!(project.pow(&["run", "-f", "scene.txt"]).stdout, "9\n");
    assert_eq!(project.pow_with_input(&["run", "-f", "-"], "5").stdout, "5\n");
}

#[test]
fn a_wrong_call_exits_with_2() {
    run(&[]).exits(2);
    run(&["gone.pow", "-e", "1"]).exits(2);
    run(&["-e", "d6", "--dice", "six"]).exits(2);
    assert!(run(&["-f", "gone.txt"]).exits(2).stderr.contains("cannot read `gone.txt`"));
}

#[test]
fn a_seed_is_told_only_if_dice_were_rolled_and_replays_them() {
    let first = run(&["-e", "20d100"]).exits(0);
    let seed: String = first.stderr.chars().filter(char::is_ascii_digit).collect();
    let again = run(&["-e", "20d100", "--seed", &seed]);
    assert_eq!((&again.stdout, &*again.stderr), (&first.stdout, ""));
    assert_ne!(run(&["-e", "20d100"]).stdout, first.stdout);
    assert_eq!(run(&["-e", "d6", "--dice", "2"]).stderr, "");
}

#[test]
fn dice_supply_the_first_faces_and_must_all_fit() {
    assert_eq!(run(&["-e", "d20 + dF", "--dice", "12, -1"]).stdout.lines().last(), Some("11"));
    assert!(run(&["-e", "d20 + 3d1", "--dice", "12"]).exits(0).stdout.ends_with("\n15\n"));
    assert!(run(&["-e", "d6", "--dice", "7"]).exits(1).stderr.contains("[no-such-face]"));
    assert!(run(&["-e", "d6", "--dice", "1,2"]).exits(1).stderr.contains("[unused-dice]"));
}

#[test]
fn set_overrides_a_const() {
    let run = tour(&["--set", "strain_window=2 days", "-e", "strain_window"]);
    assert_eq!(run.exits(0).stdout, "2 days\n");
}

#[test]
fn set_gives_a_stat_a_value_as_its_sheet_would() {
    let rules = "stat level: int = 1\nresource hp max 4 * level\ncharacter Ada {}";
    let project = Project::new().file("a.pow", rules);
    let run = |set, script| project.pow(&["run", "a.pow", "--set", set, "-e", script]);
    assert_eq!(run("Ada.level=5", "Ada.hp").exits(0).stdout, "20\n");
    assert_eq!(run("Ada.level=5", "const extra = 1; Ada.hp + extra").exits(0).stdout, "21\n");
    assert!(run("Ada.levle=5", "1").exits(1).stderr.contains("did you mean `level`?"));
    assert!(run("Ada.hp=9", "1").exits(1).stderr.contains("the nearest that it can hold is 4"));
}

#[test]
fn a_sheet_beyond_its_bounds_plays_with_a_warning() {
    let project = Project::new().file("a.pow", "resource hp max 10\ncharacter Ogre { hp = 25 }");
    let run = project.pow(&["run", "a.pow", "-e", "Ogre.hp"]).exits(0);
    assert!(run.stdout == "10\n" && run.stderr.contains("warning[sheet-out-of-bounds]"));
}

#[test]
fn the_log_tells_dice_in_the_order_drawn() {
    let rules = "roll Dodge = d20 + 1
        resource slots \"spell slots\"[rank: 1..2] max 3
        enum Kind { Aid \"support\" }
        resource charge[Kind] max 1
        condition Nimble { Dodge = 2d20kh }
        power Feint { target one; cost 1 slots[2]; cost 1 charge[Aid]
            check Dodge vs target.Dodge }
        character Ada { knows Feint }
        character Bo {}";
    let script = "dice 12, 8, 1, 2, 3, 4, 5, 6
        Ada uses Feint on Bo
        apply Nimble to Bo
        say Bo.Dodge
        d4 + max(d6, d8) + d10";
    let run = Project::new().file("a.pow", rules).pow(&["run", "a.pow", "-e", script]).exits(0);
    let expected = [
        "Ada uses Feint on Bo",
        "  Ada pays 1 spell slot (rank 2), leaving 2",
        "  Ada pays 1 support charge, leaving 0",
        "  Ada rolls d20 [12]",
        "  Bo rolls Dodge: d20 [8] + 1 = 9",
        "  Ada checks Dodge: 12 (d20) + 1 = 13 against Difficulty 9: success",
        "Bo gains Nimble",
        "Nimble changes how Bo rolls Dodge",
    ];
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines[..expected.len()], expected);
    let nested = [
        "Rolled d4 [3]",
        "Rolled d6 [4]",
        "Rolled d8 [5]",
        "Rolled 3 (d4) + 5 (max(d6, d8)) + d10 [6] = 14",
        "14",
    ];
    assert_eq!(lines[lines.len() - nested.len()..], nested);
}

#[test]
fn a_refusal_exits_with_1_and_gives_the_figures() {
    let run = tour(&["-e", "Ysolde.oil = 1", "-e", "Ysolde uses Flare on Brute", "--dice", "3"]);
    let run = run.exits(1);
    assert!(run.stderr.contains("Ysolde cannot use Flare: needs 2 oil, has 1"), "{}", run.stderr);
    assert!(run.stdout.starts_with("Ysolde loses 6 oil, leaving 1\n"));
}

#[test]
fn a_state_keeps_the_lines_before_an_error_and_nothing_of_a_run_with_faces_over() {
    let project = Project::new().file("a.pow", "resource hp max 9\ncharacter Ada {}");
    let run = |rest: &[&str]| project.pow(&[&["run", "a.pow", "--state", "s.json"], rest].concat());
    let failed = run(&["-e", "Ada.hp = 5", "-e", "Ada.hp = 4; say 1 / 0"]).exits(1);
    assert!(failed.stderr.contains("are saved in `s.json`"), "{}", failed.stderr);
    run(&["-e", "Ada.hp -= d4", "--dice", "1,1"]).exits(1);
    assert_eq!(run(&["-e", "Ada.hp"]).stdout, "5\n");
}

#[test]
fn json_holds_the_value_the_log_and_the_state() {
    let report = run(&["-e", "2d6 / 2", "--dice", "3,4", "--format", "json"]).exits(0).json();
    assert_eq!((&report["value"], &report["shown"]), (&json!(3.5), &json!("7/2")));
    let line = json!({"kind": "roll", "depth": 0, "text": "Rolled 2d6 [3, 4] = 7"});
    assert_eq!((&report["log"], &report["state"]["format"]), (&json!([line]), &json!(2)));
    let reports = tour(&["-e", "brawl(brute_hp = 1)", "--format", "json"]).json();
    assert_eq!(reports["value"], json!({"rounds": 1, "won": true}));
    let failed = run(&["-e", "1 / 0", "--format", "json"]).exits(1).json();
    assert!(failed["value"].is_null() && failed["diagnostics"][0]["code"] == "division-by-zero");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let run = run(&["-e", "say \"\u{1b}[2J\"; \"\u{202E}\""]).exits(0);
    assert_eq!(run.stdout, "<U+001B>[2J\n<U+202E>\n");
}

#[test]
fn the_log_tells_a_roll_on_one_line_with_where_each_number_came_from() {
    let rules = "enum Class { Mage }
        stat knack \"class knack\"[Class]: int = 2
        stat poise: int = 1
        fn pool(size: int) -> int = (size)d10 + knack[Mage]
        roll Dodge = pool(2) + poise
        condition Braced { poise += 3 }
        power Duck { training 2; check Dodge vs 2 * poise; effect { say (poise - 4)d6 } }
        character Ada { knows Duck }";
    let script = "apply Braced to Ada; Ada learns Duck; dice 1, 7; Ada uses Duck";
    let run = Project::new().file("a.pow", rules).pow(&["run", "a.pow", "-e", script]).exits(0);
    let expected = [
        "Ada gains Braced",
        "Ada reaches training 2 in Duck",
        "Ada uses Duck",
        "  Ada checks Dodge: 2d10 [1, 7] + 2 (Mage class knack) + 4 (poise, with +3 from Braced) \
         = 14 against Difficulty 8 (with poise +3 from Braced): success",
        "  0",
    ];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn the_log_keeps_the_rules_own_code_and_hidden_attempts_out() {
    let rules = "enum Ability { Wits }
        stat edge \"edge\"[Ability]: int = 2
        resource mana max 3
        roll Save \"save\"[Ability] = d20 + edge[Wits]
        condition Dazed { on rolling { rolling.disadvantage = 1 } }
        action Fizzle { before { mana -= 1; refuse \"no\" } }
        action Daze { effect { apply Dazed to self for 1 hour while mana > 0 } }
        hidden fn attempt() -> bool = self tries Fizzle
        character Ada";
    let script = "let used = Ada.attempt(); Ada uses Daze
        dice 9, 4; let saved = Ada saves Save[Wits] vs 9
        let who = draw(creatures); apply Dazed to Ada while Ada.mana > 1";
    let run = Project::new().file("a.pow", rules).pow(&["run", "a.pow", "-e", script]).exits(0);
    let expected = [
        "Ada uses Daze",
        "  Ada gains Dazed for up to 1 hour",
        "Ada's Dazed takes effect",
        "  The roll has disadvantage",
        "Ada makes a Wits save: 2d20kl1 [9 dropped, 4] + 2 (Wits edge) = 6 against Difficulty 9: failure",
        "Picked Ada at random",
        "Ada renews Dazed while `Ada.mana > 1`",
    ];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn the_log_of_a_scene() {
    let scene = "turn Ysolde
        Ysolde readies Shutter
        apply Heartened(2) to Brute for 1 minute
        dice 1, 4, 10, 3
        Ysolde uses Flare(heat = 2) on Brute, Runt
        turn Brute
        dice 4, 1
        Brute uses Strike on Ysolde
        turn Ysolde
        fire rest
        dice 20
        Ysolde uses ClingingFlame on Brute
        if not Ysolde tries ClingingFlame on Runt { say \"The wick gutters.\" }
        dice 2
        turn Brute
        wait 2 hours
        fire encounter on Ysolde
        fire rest on Ysolde
        dice 1
        Ysolde uses ClingingFlame on Runt
        dice 1, 4, 2, 3, 6, 2
        4d6kh3 + d6!";
    insta::assert_snapshot!(tour(&["-e", scene]).exits(0).stdout);
}

#[test]
fn a_value_that_is_set_declares_nothing_else() {
    let project = Project::new().file("a.pow", "const limit = 1");
    let run = project.pow(&["run", "a.pow", "--set", "limit=2; const b = 1", "-e", "b"]).exits(1);
    assert!(run.stderr.contains("is not one value, as `limit` needs"));
}

#[test]
fn the_log_leaves_out_hidden_events_and_what_a_hidden_function_tries() {
    let rules = "enum Way { Left, Right }\nroll Duck[Way] = d20\nresource hp max 9\n\
        hidden event struck(amount: int)\non struck { struck.amount += 1; hp -= struck.amount }\n\
        action Fly { needs hp > 9 }\ncharacter Ada\n\
        hidden fn quietly(who: creature) -> bool = who tries Fly\n";
    let project = Project::new();
    project.write("a.pow", rules);
    let script = "let flew = quietly(Ada); fire struck(2) on Ada; dice 7; let ducked = Ada saves Duck[Left] vs 5";
    let run = project.pow(&["run", "a.pow", "-e", script]).exits(0);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(
        lines,
        [
            "Ada loses 3 hp, leaving 6",
            "Ada saves with Duck[Left]: d20 [7] against Difficulty 5: success"
        ]
    );
}

#[test]
fn a_part_of_a_library_is_named_as_it_is_imported() {
    let run = Project::new().pow(&["run", "true20.samples", "-e", "Ilvane in creatures"]).exits(0);
    assert_eq!(run.stdout, "true\n");
}

#[test]
fn the_log_counts_one_in_the_singular_and_keeps_a_hidden_turn_quiet() {
    let rules = "resource wins \"successes\" max 3\nresource pool \"points of Luck\" max 3
        character Ada
        hidden fn pass(who: creature) { turn who }";
    let script = "Ada.wins -= 1; Ada.pool -= 2; Ada.pool += 1; pass(Ada); turn Ada";
    let run = Project::new().file("a.pow", rules).pow(&["run", "a.pow", "-e", script]);
    for part in ["loses 1 success,", "loses 2 points of Luck,", "gains 1 point of Luck,"] {
        assert!(run.stdout.contains(part), "{part} in {run:?}");
    }
    assert_eq!(run.stdout.matches("turn begins").count(), 1, "{run:?}");
}
