//! How formulas read on a card, and what a character's own cards add.

use crate::pow::{Project, repository};

const RULES: &str = r#"
enum Depth { Shallow "shallow", Deep "deep" }
stat mage_level: int = 1
stat wits: int = 0
stat hidden: bool = false
derived focus "focus bonus" = mage_level + wits
derived difficulty = 10 + ceil(mage_level / 2)
roll Will = d20 + wits
resource oil max 10
event hit(damage: int)
event rest
condition Stunned
condition Shield(amount: int) { Will += amount }
fn tier(n: int) -> int = match n { ..4 => 1, else => 2 }
fn forever() -> int { var n = 0; while n >= 0 { n = 1 }; n }
trait Plain {}
trait Spell {
  field boosted: bool = false
  field base: int = 3
  input extra: int = 0
  let price = base + extra + (if boosted then 5 else 0)
  card type = "Spell"
  card "Base" = base if boosted
}
power Basic {}
"#;

fn text_of(text: &str, name: &str) -> String {
    let rules = powlang::Rules::from_text("rules.pow", &format!("{RULES}\n{text}")).unwrap();
    rules.card(name).unwrap().text().split_whitespace().skip(2).collect::<Vec<_>>().join(" ")
}

/// The lines of the card of a power with these clauses.
fn card(traits: &str, clauses: &str) -> String {
    text_of(&format!("power Probe: {traits} {{\n{clauses}\n}}"), "Probe")
}

fn assert_cards(cases: &[(&str, &str)]) {
    let wrong =
        cases.iter().map(|&(clauses, expected)| (clauses, expected, card("Plain", clauses)));
    let wrong: Vec<_> = wrong.filter(|(_, expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "(clauses, expected, found): {wrong:#?}");
}

#[test]
fn simple_clauses_read_as_a_rulebook_prints_them() {
    assert_cards(&[
        (
            "target one; save Will vs difficulty",
            "Target One Save Will save, Difficulty 10 + half your mage level (rounded up)",
        ),
        (
            "target many max 3; save Will - 2 vs 15",
            "Target Up to 3 Save Will save at −2, Difficulty 15",
        ),
        ("check d20 + focus vs 10 + 5 + 0", "Check d20 + your focus bonus against Difficulty 15"),
        (
            "check d20 vs 10 + (if hidden then 2 else 0)",
            "Check d20 against Difficulty 10 (+2 if you are hidden)",
        ),
        (
            "check d20 vs if hidden then 2 else 0",
            "Check d20 against Difficulty 0 (+2 if you are hidden)",
        ),
        ("check 4d6kh3 vs tier(9)", "Check 4d6kh3 against Difficulty 2"),
        (
            "check d20 vs 10 + min(wits, 3)",
            "Check d20 against Difficulty 10 + (your wits, at most 3)",
        ),
        ("check d6 - d6 vs wits + 4 - wits", "Check d6 − d6 against Difficulty 4"),
        (
            "requires mage_level >= 3 and self knows Basic",
            "Requires Your mage level is at least 3 and you know Basic",
        ),
        (
            "needs not (self has Stunned or wits < 1)",
            "Needs You are not Stunned and your wits are at least 1",
        ),
        ("frequency 1 per rest", "Frequency Once per rest"),
        ("frequency 3 per 10 minutes", "Frequency 3 times per 10 minutes"),
        ("trigger hit when hit.damage > 4", "Trigger Hit (only if the damage is more than 4)"),
        ("cost d4 oil; cost 0 oil; cost d4 oil", "Cost d4 oil, plus d4 oil"),
        (
            "target many; cost 1 + 2 * count(targets) oil",
            "Target One or more Cost 3 oil (+2 per target after the first)",
        ),
        (
            "maintain { for 1 hour; cost 1 oil per turn_start }",
            "Duration Maintained; up to 1 hour Upkeep 1 oil per turn",
        ),
        ("passive when hidden { Will += 2 }", "Passive +2 Will (only if you are hidden)"),
    ]);
}

#[test]
fn a_figure_is_never_given_at_its_default_alone() {
    assert_cards(&[
        (
            "input depth: Depth = Shallow; check d20 vs match depth { Shallow => 10, Deep => 15 }",
            "Choose Depth (shallow or deep; normally shallow) \
             Check d20 against Difficulty 10 (shallow) or 15 (deep), by depth",
        ),
        (
            "input slot: int in 3..9 = 3; target many max slot + 2; cost (slot + 5)d6 oil",
            "Target Up to 5 (+1 per slot above 3) Choose Slot (3 to 9; normally 3) \
             Cost 8d6 oil (+1d6 per slot above 3)",
        ),
        (
            "input n: int in 1..9 = 1; check d20 vs wits + tier(n)",
            "Choose N (1 to 9; normally 1) Check d20 against your wits + the tier \
             Tier 1 (1 to 4) or 2 (5 to 9), by n",
        ),
    ]);
    assert_eq!(
        card("Spell", "boosted = true; cost price oil"),
        "Base 3 Choose Extra (normally 0) Cost Oil equal to 8 + extra"
    );
}

#[test]
fn an_option_that_is_refused_is_not_offered() {
    let text = "trait Rolled {
        field limit: int
        input take: int in [0, 10, 20] = 0
        needs take <= limit
        card \"Kind\" = \"rolled\"
        check (if take == 0 then d20 else take) vs 9
      }
      power Never: Rolled { limit = 0 }
      power Ten: Rolled { limit = 10 }";
    assert_eq!(text_of(text, "Never"), "Kind Rolled Check d20 against Difficulty 9");
    assert_eq!(
        text_of(text, "Ten"),
        "Kind Rolled Choose Take (0 or 10; normally 0) Check d20 (0) or 10 (10), by take against Difficulty 9"
    );
}

#[test]
fn a_condition_is_said_with_when_it_is_applied() {
    assert_cards(&[
        (
            "target one; save Will vs 9; effect { if not saved { apply Stunned to target for 1 hour } }",
            "Target One Save Will save, Difficulty 9 Can apply Stunned for 1 hour (on a failed save)",
        ),
        (
            "check d20 vs 9; failure { apply Stunned to self }",
            "Check d20 against Difficulty 9 Can apply Stunned (on you, on a failure)",
        ),
        ("effect { if 1 > 2 { apply Stunned to self } }", ""),
    ]);
}

#[test]
fn what_cannot_be_said_plainly_is_left_to_its_authors_words() {
    let tangle = "count(n for n in 1..wits if n mod 3 == 0) > 1";
    assert_cards(&[
        (
            &format!("needs {tangle} else \"{{self}} is too dull\""),
            "Can be refused The user is too dull",
        ),
        (&format!("needs {tangle} else \"needs a sharp mind\""), "Needs A sharp mind"),
        (&format!("needs {tangle}"), "Needs A further condition"),
        ("needs oil > 2 else \"{self} has {oil}\"", "Needs Your oil is more than 2"),
        (
            "## One for each third wit.\nlet edge = count(n for n in 1..wits if n mod 3 == 0)\ncheck d20 + edge vs 9",
            "Check d20 + the edge against Difficulty 9 Edge One for each third wit.",
        ),
        ("let r = 2d6; check r - r vs 9", "Check The r − the r against Difficulty 9 R 2d6"),
        ("check d20 vs forever()", "Check d20 against the forever"),
        ("card \"Odd\" = [1, 2][3]", "Odd A varying amount"),
        (
            r#"cost 1 oil; needs hidden else "no"; card "Cost" = "a drop"; card "Needs" = """#,
            "Cost A drop",
        ),
    ]);
}

#[test]
fn a_trait_that_acts_has_a_line_and_what_all_share_is_said_once() {
    let mut text = "## Magic of any kind.
        trait Magic { needs wits > 0; before { oil += 1 } }
        ## Afterwards, lose {drain} oil.
        ##
        ## The rest of the rule.
        trait Draining: Magic { field drain: int = 1; card \"Kind\" = \"x\"; after { oil -= drain } }
        ## Unsaid.
        trait Risky: Magic { field risky: bool; card \"Risky\" = \"it may burst\" if risky; after { oil = 0 } }
        power Gulp: Draining { drain = 2d4 }
        power Safe: Risky { risky = false }
        power Bold: Risky { risky = true }
        ".to_string();
    assert!(
        text_of(&text, "Bold").ends_with(
            "Needs Your wits are more than 0 Magic Magic of any kind. Risky It may burst"
        )
    );
    text += "power A: Magic {}\npower B: Magic {}\noverride power Basic: Magic {}";
    let project = Project::new()
        .file("core.pow", RULES)
        .file("a.pow", format!("import \"core.pow\"\n{text}"));
    project.pow(&["doc", "a.pow", "--out", ".", "--format", "markdown"]);
    let page = project.read("index.md");
    let (shared, powers) = page.split_once("## Powers").unwrap();
    assert!(
        shared.contains("## Shared rules\n\n### Magic") && shared.contains("are more than 0"),
        "{page}"
    );
    let (powers, traits) = powers.split_once("## Traits").unwrap();
    assert!(powers.contains("- **[Draining](#draining):** Afterwards, lose 2d4 oil.\n"), "{page}");
    assert_eq!(powers.matches("[Risky](#risky):** It may burst").count(), 1, "{page}");
    assert!(
        !["Unsaid", "any kind", "more than 0", "The rest"].iter().any(|it| powers.contains(it)),
        "{page}"
    );
    assert!(traits.contains("Afterwards, lose *drain* oil.\n\nThe rest of the rule."), "{page}");
}

#[test]
fn a_description_has_live_figures() {
    let text = format!(
        "{RULES}
        ## Deals *{{damage}}* or {{2 * mage_level * 3}}, not `{{damage}}`, \\{{damage}} or {{nothing}}.
        power Bolt {{ let damage = (mage_level + 1)d6 + wits; effect {{ oil -= damage }} }}
        character Ann {{ mage_level = 2; wits = 4; knows Bolt }}"
    );
    let rest = "not {damage}, {damage} or {nothing}.";
    let general = powlang::Rules::from_text("a.pow", &text).unwrap().card("Bolt").unwrap().text();
    let general = general.split_whitespace().collect::<Vec<_>>().join(" ");
    let said = format!("Deals (1 + your mage level)d6 + your wits or 6 × your mage level, {rest}");
    assert!(general.ends_with(&said), "{general}");
    assert!(own_cards(&text, "Ann").contains("Deals *3d6 + 4* or 12, not"));
}

#[test]
fn modes_dice_values_and_tables_reach_the_card() {
    let text = include_str!("../cards/modes.pow");
    let rules = powlang::Rules::from_text("modes.pow", text).unwrap();
    assert_eq!(rules.warnings(), []);
    let cards = ["Kindle", "Barrage", "Parry", "Hushed"].map(|it| rules.card(it).unwrap().text());
    insta::assert_snapshot!(cards.join("\n") + "\n" + &own_cards(text, "Wren"));
}

#[test]
fn a_match_on_rising_ranges_lists_its_arms() {
    let said = |arms| card("Plain", &format!("check d20 vs match mage_level {{ {arms} }}"));
    let rising = "1 (up to 4), 2 (5 to 10), 3 (11) or 4 (otherwise), by your mage level";
    assert!(said("..4 => 1, 5..10 => 2, 11 => 3, else => 4").contains(rising));
    assert!(said("5..10 => 2, 1..7 => 1, else => 4").contains("a varying amount"));
}

#[test]
fn named_dice_that_are_rolled_twice_are_not_doubled() {
    let text =
        "stat blade: dice = 1d6\npower Probe: Plain { check roll(blade) + roll(blade) vs 7 }";
    assert!(text_of(text, "Probe").contains("Your blade + your blade"));
}

#[test]
fn formulas_that_double_at_each_step_stay_short() {
    let lets: String = (1..60).map(|n| format!("let n{n} = n{0} * n{0}\n", n - 1)).collect();
    assert!(card("Plain", &format!("let n0 = wits\n{lets}check d20 vs n59")).len() < 4_000);
}

fn own_cards(text: &str, who: &str) -> String {
    let project = Project::new().file("rules.pow", text);
    let run =
        project.pow(&["doc", "rules.pow", "--out", ".", "--format", "markdown", "--for", who]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    project.read("index.md")
}

#[test]
fn a_characters_cards_have_their_numbers_and_chances() {
    let tour = std::fs::read_to_string(repository("tests/conformance/tour.pow")).unwrap();
    let page = own_cards(&tour, "Ysolde");
    // d20 + 1 meets a defence of 13 on 9 faces, and d20 + 3 misses a Difficulty of 15 on 11.
    assert!(page.contains("- **Chance:** 45% against Brute, Runt or Chief\n"), "{page}");
    assert!(
        page.contains("Difficulty 15\n- **Chance to land:** 55% against Brute, Runt or Chief"),
        "{page}"
    );
    assert!(!own_cards(&tour, "Brute").contains("### Flare"));
}

#[test]
fn a_chance_names_what_it_depends_on() {
    let page = own_cards(
        &format!(
            "{RULES}
            power Keen {{ passive {{ Will += 3 }} }}
            power Jab {{ target one; needs false; cost 99 oil if hidden; check 2d6 vs 7 + target.wits }}
            power Dive {{ input depth: Depth; check Will vs if depth == Deep then 20 else 10 }}
            character Ann {{ wits = 1; knows Keen, Jab, Dive }}
            character Bo {{}}
            character Cy {{ wits = 5 }}"
        ),
        "Ann",
    );
    assert!(
        page.contains(
            "**Chance:** About 58.3% against Bo, about 2.8% against Cy, were it allowed\n"
        ),
        "{page}"
    );
    assert!(page.contains("**Check:** d20 + 4 against"), "{page}");
    assert!(
        page.contains("**Chance:** 75% with *depth* shallow; 25% with *depth* deep\n"),
        "{page}"
    );
}

#[test]
fn a_characters_figures_follow_the_cost_and_the_before() {
    let rules = |power: &str| {
        own_cards(
            &format!(
                "{RULES}\npower P {{ {power} }}\ncharacter Ann {{ knows P }}\ncharacter Bo {{}}"
            ),
            "Ann",
        )
    };
    for (power, expected) in [
        ("cost 6 oil; check d20 + oil vs 15", "d20 + 4 against Difficulty 15\n- **Chance:** 50%\n"),
        (
            "before { wits += 5 }; check d20 + wits vs 16",
            "d20 + 5 against Difficulty 16\n- **Chance:** 50%\n",
        ),
        (
            "cost d2 oil; check d2 + oil vs 11",
            "d2 + your [oil](#oil) against Difficulty 11\n- **Chance:** 25%\n",
        ),
        ("input n: int = 0; cost n oil; check d20 + oil vs 21", "d20 + your [oil](#oil) against"),
        (
            "target one; before { if d4 == 1 { fail } }; save Will - 10 vs 0; effect { say saved }",
            "**Chance:** 75%\n- **Chance to land:** About 33.8% against Bo\n",
        ),
    ] {
        let page = rules(power);
        assert!(page.contains(expected), "{power}: {page}");
    }
}

#[test]
fn a_description_that_states_dice_which_are_never_rolled_gets_a_warning() {
    let warnings = |doc: &str, power: &str| {
        let text = format!(
            "{RULES}\nfn blast() -> int = 4d10\ncondition Burning {{ on rest {{ oil -= 2d4 }} }}
            trait Hurts {{ field harm: int; effect {{ oil -= harm }} }}
            power Other: Hurts {{ harm = 7d8 }}\n## {doc}\npower P: Hurts {{ {power} }}"
        );
        let run = Project::new().file("a.pow", text).pow(&["check", "a.pow"]);
        (run.stdout + &run.stderr).matches("never rolls").count()
    };
    assert_eq!(warnings("Deals 7d8, or 5d6.", "harm = 5d8"), 2);
    assert_eq!(
        warnings("Deals 5d8, and 1d8 more for a d20 of 20. Add3d6.", "harm = 5d8 + Will"),
        0
    );
    assert_eq!(warnings("Deals 3d6 or {9d12}.", "harm = (wits)d6"), 0);
    assert_eq!(
        warnings("Deals 4d10, then 2d4.", "harm = blast(); effect { apply Burning to self }"),
        0
    );
    assert_eq!(warnings("Deals 4d10, then 2d4.", "harm = 1"), 2);
}

#[test]
fn the_repl_shows_a_card_in_general_or_as_play_has_left_it() {
    let text =
        format!("{RULES}\npower Jab {{ check d20 + wits vs 11 }}\ncharacter Ann {{ knows Jab }}");
    let project = Project::new().file("rules.pow", text);
    let run = project.pow_with_input(
        &["repl", "rules.pow"],
        ":card jab\nAnn.wits = 2\n:card Ann.Jab\n:card Jba\n",
    );
    assert!(
        run.stdout.contains("Jab\nPower\n\nCheck  d20 + your wits against Difficulty 11\n"),
        "{run:?}"
    );
    assert!(run.stdout.contains("Check   d20 + 2 against Difficulty 11\nChance  60%\n"), "{run:?}");
    assert!(run.stderr.contains("write it as `:card Jab`"), "{run:?}");
}

#[test]
fn braces_that_hold_no_formula_get_a_warning_at_their_place() {
    let text = "## The file's {own} words.\n\n\
        ## Deals {damge}, {damage + 1} or {(1 +}, not `{code}` or \\{this}.\n\
        power Spark {\n  ## As {2 * damage} or {a b}.\n  field damage: int = 3\n}\n\
        ## Twice {n}.\nfn twice(n: int) -> int = 2 * n\n\
        ## Gives {amount}.\n# allow(unread-figure)\n## And {nothing}.\ncondition Shield(amount: int)\n";
    let run = Project::new().file("a.pow", text).pow(&["check", "a.pow"]);
    let said = run.stdout + &run.stderr;
    assert_eq!((run.status, said.matches("cannot be worked out").count()), (0, 3), "{said}");
    for part in ["a.pow:3:10", "did you mean `damage`?", "`{(1 +}`", "a.pow:5:25"] {
        assert!(said.contains(part), "{part} in {said}");
    }
}

#[test]
fn a_use_that_cannot_be_kept_up_has_no_duration() {
    let card = card("Spell", "maintain { while boosted and wits > 0 }");
    assert!(!card.contains("Duration"), "{card}");
}

#[test]
fn a_test_that_every_value_passes_goes_unsaid() {
    let clauses = "input hours: int in 1..1000 = 1\ncard \"Time\" = \"long\" if hours > ";
    assert!(!card("Plain", &format!("{clauses}0")).contains("only if"));
    assert!(card("Plain", &format!("{clauses}1")).contains("only if"));
}

#[test]
fn each_mode_has_its_own_needs_and_explains_its_own_names() {
    let text = r#"
trait Forked {
  field reach: int = 30
  input far: bool = false
  needs wits > 0
  match far {
    ## It reaches {reach} feet.
    false => { let low "ease" = 5 + wits; check d20 vs low }
    true => { needs mage_level > 2; let high "strain" = 9 + wits; check d20 vs high }
  }
}
power Probe: Forked {}"#;
    let card = text_of(text, "Probe");
    let (near, far) = card.split_once("Far:").unwrap();
    assert!(
        near.contains("Not far:") && near.contains("reaches 30 feet. Ease 5 + your wits"),
        "{card}"
    );
    assert!(near.contains("more than 0") && !far.contains("more than 0"), "{card}");
    assert!(far.contains("more than 2") && far.ends_with("Strain 9 + your wits"), "{card}");
}

#[test]
fn a_mode_is_left_out_only_if_no_play_can_open_it() {
    let text = r#"
enum Way { Plain, Trained, Armed }
stat trained: bool
stat armed: bool
action Draw { effect { armed = true } }
power Strike {
  input way: Way = Plain
  match way { Plain => {}; Trained => { needs trained }; Armed => { needs armed } }
}
character Ash { knows Strike }"#;
    let page = own_cards(text, "Ash");
    assert!(page.contains("#### Armed") && !page.contains("#### Trained"), "{page}");
}

#[test]
fn a_condition_tells_its_form_and_which_application_counts() {
    let text = "template Wolf\ncondition Wild(rank: int) highest rank { becomes Wolf except wits }";
    let card = text_of(text, "Wild");
    assert!(
        card.contains("powers of Wolf, and keeps its own powers, resources and wits"),
        "{card}"
    );
    assert!(card.contains("Only the strongest counts, going by its rank"), "{card}");
}

#[test]
fn a_mode_does_not_offer_an_input_that_only_others_read() {
    let clauses = "input depth: Depth = Shallow\ninput extra: int in 0..3 = 0\n\
        match depth { Shallow => { cost 1 oil }; Deep => { cost extra oil } }";
    let card = card("Plain", clauses);
    let (shallow, deep) = card.split_once("Deep:").unwrap();
    assert!(!shallow.contains("Extra") && deep.contains("Choose Extra"), "{card}");
}

#[test]
fn a_mode_of_several_variants_settles_a_test_of_their_order() {
    let text = r#"
enum Work { Douse, Hinder, Raise, Lower }
power Probe {
  input work: Work = Douse
  target one
  save Will vs 10 if work <= Hinder
  match work { Douse | Hinder => { cost 1 oil }; Raise | Lower => { cost 2 oil } }
}"#;
    let card = text_of(text, "Probe");
    let (first, second) = card.split_once("Raise or Lower:").unwrap();
    assert!(first.contains("Will save") && !second.contains("save"), "{card}");
    assert!(!card.contains("only if"), "{card}");
}

#[test]
fn an_input_with_no_list_of_values_says_what_it_takes() {
    assert_cards(&[
        ("input form: template", "Choose Form (a kind of creature)"),
        ("input depths: [Depth] = []", "Choose Depths (any of shallow and deep)"),
        ("input foes: [creature] = []", "Choose Foes (any creatures)"),
        ("input copy: Spell", "Choose Copy (anything with the trait Spell)"),
    ]);
}

#[test]
fn a_doc_comment_above_a_setting_explains_the_field() {
    let rolled = "trait Rolled { field goal: int; check d20 vs goal; card \"Rolled\" = \"\" }";
    let probe =
        |goal| format!("{rolled}\npower Probe: Rolled {{\n## Wits, and {{1 + 1}}.\n{goal}\n}}");
    assert_eq!(
        text_of(&probe("goal = wits + 2"), "Probe"),
        "Check d20 against the goal Goal Wits, and 2."
    );
    assert_eq!(text_of(&probe("goal = 9"), "Probe"), "Check d20 against Difficulty 9");
}

#[test]
fn a_traits_words_for_its_check_give_way_to_a_powers_own_check() {
    let text = "trait Rolled { check d20 vs 9; card \"Check\" = \"the usual\" }
        power Usual: Rolled {}
        power Own: Rolled { check d6 vs 4 }";
    assert_eq!(text_of(text, "Usual"), "Check The usual");
    assert_eq!(text_of(text, "Own"), "Check d6 against Difficulty 4");
}

#[test]
fn a_line_that_hangs_on_bookkeeping_is_only_on_a_characters_card() {
    let text = "hidden stat foe: bool\npower Probe: Plain { card \"Uses\" = 3 if foe }";
    assert_eq!(text_of(text, "Probe"), "");
    let page =
        own_cards(&format!("{RULES}\n{text}\ncharacter Orc {{ foe = true; knows Probe }}"), "Orc");
    assert!(page.contains("**Uses:** 3"), "{page}");
}

#[test]
fn a_flag_reads_as_its_title_allows() {
    let said = |title| {
        let stat = format!("stat flag \"{title}\": bool");
        text_of(&format!("{stat}\npower Probe: Plain {{ needs flag }}"), "Probe")
    };
    assert_eq!(said("Weapon Training"), "Needs You have Weapon Training");
    assert_eq!(said("ready"), "Needs You count as “ready”");
}

#[test]
fn a_word_before_a_name_that_ends_in_it_is_said_once() {
    let line = |dc| card("Plain", &format!("card \"Save\" = \"Will, bonus {{{dc}}}, or fall\""));
    assert_eq!(line("focus"), "Save Will, your focus bonus, or fall");
    assert_eq!(line("wits"), "Save Will, bonus your wits, or fall");
}

#[test]
fn a_terms_own_table_stands_for_the_one_worked_out() {
    let rule = "fn toll(depth: Depth) -> int = count(it for it in Depth if it < depth) + 7";
    assert!(text_of(rule, "toll").contains("deep 8"));
    let own =
        text_of(&format!("## | Depth | Toll |\n## |---|---|\n## | shallow | 7 |\n{rule}"), "toll");
    assert!(own.contains("shallow 7") && !own.contains("deep"), "{own}");
}

#[test]
fn a_number_of_targets_counts_from_the_least_slot() {
    let card = card("Plain", "input slot: int in 2..9 = 2; target many max slot");
    assert!(card.contains("Up to 2 (+1 per slot above 2)"), "{card}");
}

#[test]
fn a_proviso_goes_before_a_line_of_several_sentences() {
    let card = card("Plain", "card \"Tiring\" = \"save or tire. It gets harder\" if hidden");
    assert_eq!(card, "Tiring Only if you are hidden: save or tire. It gets harder");
}

#[test]
fn modifiers_that_make_the_same_change_share_a_clause() {
    let card = text_of("condition Dull { wits -= 2; Will += 1; mage_level -= 2 }", "Dull");
    assert!(card.contains("−2 wits and mage level; +1 Will"), "{card}");
}

#[test]
fn a_conditions_line_leaves_its_tangles_to_its_comment_and_says_when_it_is_partial() {
    let card = |doc, body| text_of(&format!("## {doc}\ncondition Dull {{ {body} }}"), "Dull");
    assert_eq!(card("Foggy.", "wits at most 1"), "Effect Makes wits at most 1 Foggy.");
    assert_eq!(
        card("Few wits.", "wits at most 1; Will -= 2"),
        "Among its effects −2 Will Few wits."
    );
    assert_eq!(card("Dry.", "Will -= 2; on rest { oil = 0 }"), "Among its effects −2 Will Dry.");
}

#[test]
fn a_characters_cards_have_their_templates_words_and_the_powers_that_they_can_gain() {
    let text = r#"
stat level: int = 1
stat trained: bool
condition Armed { grants Swing }
power Swing { check d20 vs 9 }
fn is_armed() -> bool = self has Armed
power Draw {
  needs trained else "{self} is untrained"
  needs not is_armed() else "{self} is armed"
  effect { apply Armed to self }
}
## A knight of level {level}.
template Knight { trained = true; knows Draw }
character Ash: Knight { level = 4 }"#;
    let page = own_cards(text, "Ash");
    for part in ["A knight of level 4.", "### Swing", "refused:** The user is armed\n"] {
        assert!(page.contains(part), "{part} in {page}");
    }
}

#[test]
fn a_characters_cards_have_numbers_where_no_use_can_be_played() {
    let text = r#"
stat level: int = 1
event casting
power Storm {
  before { if level < 5 { refuse "too soon" }; fire casting on self }
  card "Reach" = "{10 * level} feet"
}
character Ash { level = 3; knows Storm }"#;
    let page = own_cards(text, "Ash");
    assert!(page.contains("**Reach:** 30 feet"), "{page}");
}

#[test]
fn a_characters_cards_leave_off_what_does_not_concern_them() {
    let text = r#"
enum Bulk { Slight, Stout }
stat bulk: Bulk
stat level: int = 1
resource ward max 999 start 0
derived guard = if bulk == Stout then 12 else 11
derived shove = if bulk == Stout then 4 else 2
condition Drained { level -= 1 }
power Barge { target one; check d20 + shove vs target.guard }
power Sprint { requires level >= 2 }
character Ash { level = 3; knows Sprint }
character Birch { knows Barge }"#;
    let page = own_cards(text, "Ash");
    assert!(page.contains("**Guard:** 11"), "{page}");
    assert!(!["Shove", "Ward", "Requires"].iter().any(|it| page.contains(it)), "{page}");
    assert!(own_cards(text, "Birch").contains("**Shove:** 2"));
}

#[test]
fn a_need_that_the_cost_says_is_left_off_and_a_product_keeps_its_brackets() {
    assert_cards(&[
        ("cost 2 oil; needs oil >= 2", "Cost 2 oil"),
        ("cost 2 oil; needs oil >= 3", "Needs Your oil is at least 3 Cost 2 oil"),
        (
            "check d20 vs 10 + 2 * (wits - 1)",
            "Check d20 against Difficulty 10 + 2 × (your wits − 1)",
        ),
    ]);
}
