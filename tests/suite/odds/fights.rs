//! The shortcuts that keep fights exact: each gives what play gives, and makes a large question small.

use dashu_ratio::RBig;
use powlang::odds::audit_plans;
use powlang::{Rules, Session};

use super::enumeration::Enumeration;
use crate::pow::{AUDIT, Project, repository};

pub(super) fn session(rules: &str) -> Session {
    audit_plans(AUDIT);
    Session::new(&Rules::from_text("rules", rules).unwrap_or_else(|error| panic!("{error}")), 0)
}

#[track_caller]
pub(super) fn assert_equals_play(session: &Session, script: &str) {
    println!("{script}");
    let (all, odds) = (Enumeration::new(session, script, 3_000), session.exact_odds(script));
    assert_eq!(odds.is_err(), all.error.is_some(), "{odds:?}, and in play {:?}", all.error);
    if let Ok(odds) = odds {
        assert!(all.unexplored.is_zero());
        all.confirm(&odds.reports[0], 0.0, Clone::clone);
    }
}

/// The chance of each value, in order.
#[track_caller]
pub(super) fn chances(session: &Session, script: &str) -> Vec<RBig> {
    let odds = session.exact_odds(script).unwrap();
    let outcomes = odds.reports[0].outcomes.iter();
    outcomes.map(|it| it.exact.as_ref().unwrap().to_string().parse().unwrap()).collect()
}

fn fraction(text: &str) -> RBig {
    text.parse().unwrap()
}

const BLOWS: &str = r#"
resource hp max 500
stat tally: int
event damaged(amount: int)
event casting
on damaged { hp -= damaged.amount }
action Strike { target one; effect { if d20 >= 8 { fire damaged(amount = 2d6 + 4) on target } } }
action Flurry { target one; effect { repeat 8 { self uses Strike on target } } }
character A
character D
"#;

#[test]
fn rules_that_are_never_reached_do_not_multiply_the_work() {
    let script = "repeat 2 { A uses Flurry on D; D uses Flurry on A }; A.hp - D.hp > 20";
    let plain = chances(&session(BLOWS), script);
    for idle in [
        r#"condition Beast { on casting { refuse "a beast cannot cast" } }"#,
        r#"condition Warded { on damaged { refuse "it is warded" } }"#,
        "on damaged { tally += damaged.amount * damaged.amount }
         condition Spent { on damaged when tally > 100 { hp -= tally } }",
    ] {
        assert_eq!(chances(&session(&format!("{BLOWS}{idle}")), script), plain, "{idle}");
    }
}

#[test]
fn a_refusal_after_dice_still_undoes_the_use() {
    let session = session(
        r#"resource hp max 30
        event hit
        condition Warded { on hit { if d4 == 1 { refuse "warded" } } }
        action Jab { target one; effect { target.hp -= d3; fire hit on target; hp -= 1 } }
        action Feint { target one; effect { hp -= 2; self tries Jab on target; if 3d2 == 6 { refuse "seen" } } }
        character A
        character B"#,
    );
    for script in [
        "apply Warded to B; repeat 2 { A tries Jab on B }; [A.hp, B.hp]",
        "if d100 == 1 { apply Warded to B }; A tries Jab on B; [A.hp, B.hp]",
        "apply Warded to B; A tries Feint on B; [A.hp, B.hp]",
    ] {
        assert_equals_play(&session, script);
    }
}

#[test]
fn a_stat_that_is_seldom_read_is_kept() {
    let session = session("stat x: int\nstat y: int\nstat z: int\nstat w: int\ncharacter A");
    for script in [
        "A.x = d3; if d100 == 1 then A.x else 0",
        "A.x += d3; let first = A.x > 1; let die = d100; if die == 1 then A.x + 5 else if first then 1 else 0",
        "A.x = d2; A.y = d2; A.z = d2; A.w = d2; match d100 { 1 => A.x, 2 => A.y, 3 => A.z, 4 => A.w, else => 0 }",
        "repeat 2 { A.x += d6 }; let high = A.x > 7; repeat 2 { A.x += d3 }; high",
        "if d2 == 1 { wait 1 second }; d100 == 1 and now > 0 seconds",
    ] {
        assert_equals_play(&session, script);
    }
}

#[test]
fn a_formula_that_reads_a_total_is_followed_for_every_value() {
    let session = session(
        "resource hp max 40
        stat limit: int = 50
        stat boosted: int = 30
        stat unread: int
        condition Boost { boosted += 3 }
        condition Cap { boosted at most 20 }
        fn twice(n: int) -> int = n + n
        fn half_gone() -> bool = 2 * hp <= limit
        character A
        character B",
    );
    for formula in [
        "2 * A.hp <= 51",
        "A.half_gone()",
        "A.hp * -3 < -70",
        "A.hp + 1 == 30 or A.hp - 1 != 33",
        "A.hp + 0 >= 55 / 2",
        "A.hp + 0 == 55 / 2",
        "twice(A.hp) > A.hp + 27",
        "twice(A.hp) - 2 * A.hp",
        "min(A.hp, 25)",
        "max(A.hp - 30, 1 / 2)",
        "A.hp * A.hp > 700",
        "A.hp mod 2",
        "100 / (A.hp - 29) > 0",
        "A.hp * 300000000000000000 > 0",
        "let had = A.hp; A.hp -= 27; A.hp == 0 and had > 23",
        "let had = A.hp; A.hp += 12; [had > 30, A.hp * 1 > 36, A.hp + 0 == 40]",
        "let had = A.hp; A.hp -= d2; had - A.hp + (if had > 30 then 5 else 0)",
        "var had = A.hp; if had > 30 { had = 2 }; had += 1; had < 25",
        "var had = A.hp; for n in [1, 2] { had = had - n }; had > 24",
        "A.unread = A.hp; A.hp > 30",
        "B.hp = A.hp; B.hp > 30",
        "A.hp - B.hp > -9",
        "[A.hp, 1][1] > 30",
        "A.boosted > 22",
        "apply Boost to A; A.boosted > 22",
        "apply Cap to A; A.boosted > 19",
    ] {
        let start = "let blow = d20; A.hp -= blow; A.boosted -= blow; B.hp -= d2";
        assert_equals_play(&session, &format!("{start}; {formula}"));
    }
}

const TIMERS: &str = "
stat ticks: int
stat fell_at: duration = 0 rounds
condition Ward { on turn_start { ticks += 1 }; end { ticks += 100 } }
condition Hex(depth: int) highest depth
power Hold { target one; effect { apply Ward to target while maintained }; maintain { for 4 rounds } }
character A { knows Hold }
character B
character C
scenario later() { wait 3 rounds; report warded = A has Ward }
";

#[test]
fn a_timer_runs_out_when_it_would_in_play() {
    let session = session(TIMERS);
    for (cast, end) in [
        ("apply Ward to A for 4 rounds", "A.ticks"),
        ("apply Ward to A for (d2 + 2) rounds", "wait 13 seconds; A.ticks"),
        ("apply Ward to [A, B, C] for 3 rounds", "[A.ticks, B has Ward, C has Ward]"),
        ("A tries Hold on B", "[B.ticks, count(A.maintained(Hold))]"),
        ("apply Hex(d2) to A for 3 rounds", "stacks(A, Hex)"),
        ("apply Ward to A for 5 rounds", "later().warded"),
        ("A.fell_at = now", "d2"),
        ("A.fell_at = now", "if d20 == 1 then A.fell_at else 0 rounds"),
    ] {
        let rounds = format!("repeat 4 {{ turn A; if d2 == 1 {{ {cast} }}; turn B }}");
        assert_equals_play(&session, &format!("{rounds}; {end}"));
    }
}

/// The first two dice that add up to a damage are passed through, and their ways merged.
#[test]
fn dice_in_a_row_give_the_same_odds_from_a_large_distribution() {
    let session = session("resource hp max 60\ncharacter A\ncharacter B");
    let spread = "let blow = d20; A.hp -= blow + d20; B.hp -= blow";
    let apart = "let first = d4; let second = d6; if first + second > 3 { B.hp -= first + second }";
    let joined = "let both = d4 + d6; if both > 3 { B.hp -= both }";
    let ask = |blow| {
        let rounds =
            format!("repeat 3 {{ if A.hp * 2 > B.hp {{ {blow} }} else {{ A.hp += d4 }} }}");
        chances(&session, &format!("{spread}; {rounds}; A.hp - B.hp"))
    };
    assert_eq!(ask(apart), ask(joined));
}

#[test]
fn a_pool_takes_stats_and_named_rolls_as_they_stand() {
    let session = session(
        "stat need: int = 2
        resource hp max 30
        roll Knack = d2 + need
        condition Lucky { Knack += d2; need -= 1 }
        fn hits(pool: [int]) -> int = count(f for f in pool if f >= need)
        fn dares(pool: [int]) -> int = count(f for f in pool if 10 * f > hp)
        character A
        template Imp { need = 3; Knack = d3 }",
    );
    for script in [
        "A.need = d3; let pool = faces(3d3); A.hits(pool)",
        "let pool = faces(3d3); let before = A.hits(pool); A.need += d2; [before, A.hits(pool)]",
        "if d2 == 1 { apply Lucky to A }; sum(first(sorted([A.Knack for _ in 1..3]), 2))",
        "let imp = spawn Imp; let pool = faces(3d3); imp.hits(pool) - A.hits(pool)",
        "let imp = spawn Imp; matches([c.Knack for c in [A, imp, imp]])",
        "A.hp -= d20; let pool = faces(2d3); A.dares(pool)",
        "let imp = spawn Imp; if d2 == 1 { dismiss imp }; let pool = faces(2d3); imp.hits(pool)",
    ] {
        assert_equals_play(&session, script);
    }
}

const PARTY: &str = "
stat speed: int
stat initiative: int
resource hp max 30
roll Initiative = d20 + speed
character A { speed = 1 }
character B
character C { speed = 2 }
character D
";

#[test]
fn sorting_by_dice_gives_the_orders_of_play() {
    let session = session(PARTY);
    for script in [
        "sorted(c for c in creatures by d3 + c.speed)",
        "sorted(c for c in [A, B, C] by max(d3, d3) - c.speed)",
        "sorted(c for c in creatures if c != B by if c == A then 2 else d4)",
        "sorted(n for n in 1..4 by [d2, n mod 2])",
        "sorted(n for n in 1..3 by d4 / n)",
        "sorted(n for n in 1..3 by sum(d2 for _ in 1..n))",
        "sorted(n for n in 1..3 by sorted(m for m in 1..2 by d2)[1] + d2)",
        "sorted(n for n in [7] by d4)",
        "sorted(n for n in 1..3 if d2 == 1 by d3)",
        "sorted(d2 for n in 1..3 by d3)",
        "A.hp -= d20; sorted(c for c in [A, B] by if c.hp > 20 then d3 else d2)",
        "sorted(n for n in 1..3 by 6 / (d3 - n))",
    ] {
        assert_equals_play(&session, script);
    }
}

#[test]
fn rolled_initiative_costs_its_orders() {
    let session = session(PARTY);
    // The first of 6 goes first if no other beats its face f: the sum of f^5, over 20^6.
    let ways: u64 = (1..=20u64).map(|face| face.pow(5)).sum();
    let found = chances(&session, "sorted(n for n in 1..6 by d20)[1] == 1");
    assert_eq!(found[1], RBig::from(ways) / RBig::from(20u64.pow(6)));
    let refusal = &session.odds("sorted(n for n in 1..12 by d20)[1]").unwrap_err()[0];
    assert!(refusal.message.contains("12 items in too many orders"), "{}", refusal.message);
}

#[test]
fn a_stat_is_forgotten_once_it_is_last_read() {
    let session = session(PARTY);
    let fight = "repeat 4 { for c in order { c.hp -= d6 } }; order[1].hp > 15";
    let direct = format!("let order = sorted(c for c in [A, B, C] by c.Initiative); {fight}");
    let stored = format!(
        "for c in [A, B, C] {{ c.initiative = c.Initiative }}
        let order = sorted(c for c in [A, B, C] by c.initiative); {fight}"
    );
    // 4d6 is at most 14 in 721 of 1,296 ways.
    let expected = ["575/1296", "721/1296"].map(fraction);
    assert_eq!(chances(&session, &direct), expected);
    assert_eq!(chances(&session, &stored), expected);
}

#[test]
fn a_summary_serves_only_the_situations_that_play_alike() {
    let session = session(
        "resource hp max 30
        stat ward: int
        stat mark: int
        stat lucky[1..2]: int
        event tried(face: int, passed: bool = false)
        on tried { tried.passed = tried.face > 8 }
        on tried when tried.face == 2 { tried.passed = ward > 0 or lucky[2] > 0 }
        on tried when tried.face == 3 { mark = 0 }
        condition Blessed { on tried when tried.face == 4 { tried.passed = true; drop } }
        fn attempt() -> bool = (fire tried(face = d12) on self).passed
        action Jab {
          input force: int = 1
          target one
          effect {
            if attempt() { target.hp -= force + count(n for n in [1, 2] if d2 == n) }
            if target.mark == 9 and d2 == 1 { refuse \"marked\" }
          }
        }
        character A
        character B",
    );
    // The first situations are left to the graph, and the last differs from those that are summarised.
    for last in [
        "A.ward = 1",
        "B.ward = 1",
        "A.lucky[2] = 1",
        "A.mark = 5",
        "B.mark = 9",
        "B.hp = 2",
        "apply Blessed to A",
        "force = 3",
    ] {
        let script = format!(
            "let n = d6; var force = 1; if n == 6 {{ {last} }}
            A tries Jab(force = force) on B; [n, B.hp, A.mark, if A has Blessed then 1 else 0]"
        );
        assert_equals_play(&session, &script);
    }
}

const KINDS: &str = "
stat tally: int
event striking(amount: int)
on striking { striking.amount = max(striking.amount, 0) }
fn blow() -> int {
  let parts = [3d6, 3d6, 3d6]
  var total = 0
  for part in parts { total += (fire striking(amount = part) on self).amount }
  total
}
action Strike { effect { tally = blow() } }
character A
";

#[test]
fn several_kinds_of_damage_are_added_up_once_for_all_situations() {
    let session = session(KINDS);
    // With nothing in common between the situations, that is 200 times 4,096 ways.
    let script = "let n = d200; A uses Strike; A.tally - n > 30";
    assert_eq!(chances(&session, script), chances(&session, "9d6 - d200 > 30"));
}

#[test]
fn a_mistake_past_a_summary_tells_each_of_its_rolls() {
    let script = "let n = d6; A uses Strike; 1 / (n + A.tally - 60)";
    let mistake = &session(KINDS).odds(script).unwrap_err()[0];
    assert_eq!(mistake.message.matches("3d6 gives 18").count(), 3, "{}", mistake.message);
}

#[test]
fn what_is_left_of_a_turn_is_kept_if_it_is_read_before_the_next() {
    let session = session(
        "resource moves max 2 refill on turn_start
        character A
        character B",
    );
    let turns = "turn A; A.moves -= d2; turn B; B.moves -= d2";
    for rest in [
        "let die = d100; if die == 1 then A.moves else 7",
        "d100 == 1 and A.moves > 0",
        "let die = d100; A.moves += 1; die == 1 and A.moves == 2",
        "let die = d100; A.moves = 1; if die == 1 then A.moves else 7",
        "let die = d3; turn A; A.moves -= die; let more = d2; A.moves + more",
    ] {
        assert_equals_play(&session, &format!("{turns}; {rest}"));
    }
}

#[test]
fn a_duel_in_fifth_edition_is_exact_and_agrees_with_simulation() {
    let library = repository("powers/fifth_edition");
    let ask = |command, more: &[&str]| {
        let script = "encounter([Fighter], [Wolf], level = 1)";
        let arguments = [command, library.to_str().unwrap(), "-e", script, "--format", "json"];
        Project::new().pow(&[&arguments[..], more].concat()).exits(0).json()
    };
    let (exact, sampled) = (ask("odds", &[]), ask("sim", &["--trials", "400", "--seed", "1"]));
    assert_eq!(exact["unresolved"], 0.0);
    for at in 0..3 {
        let figure =
            |json: &serde_json::Value, key: &str| json["reports"][at][key].as_f64().unwrap();
        let allowed = 4.0 * figure(&exact, "sd") / 400f64.sqrt();
        assert!((figure(&exact, "mean") - figure(&sampled, "mean")).abs() < allowed);
    }
}
