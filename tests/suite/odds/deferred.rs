//! Lists that are handed on, and whose dice are looked at only as far as they are asked about.

use super::fights::{assert_equals_play, chances, session};

/// `four()` has just enough hands to be deferred under the usual plan.
const RULES: &str = r#"
stat need: int = 2
stat tally: int
stat kept: [int]
stat padded: [int]
derived best = max([0] + kept)
event thrown(dice: [int])
fn four() -> [int] = [d3, d3, d3, d2]
fn hits(pool: [int]) -> int = count(f for f in pool if f >= need)
fn own_hits() -> int = hits(kept)
condition Lucky { on thrown { thrown.dice = [if f == 1 then d2 else f for f in thrown.dice] } }
condition Padded { padded += kept }
condition Noted(dice: [int]) { need += dice[2] }
condition Cowed { need += 1 }
action Throw {
  target many
  input size: int = 0
  let dice = if size > 0 then faces((size)d10) else four()
  needs count(f for f in dice if f == 1) != 3 or size > 0
  effect {
    target.tally += target.hits(dice)
    target.need += 1
    fire thrown(dice = dice) on target
  }
  after { if dice[1] == dice[2] { tally -= 10 } }
}
action Again { effect { kept = [d2, d2]; if 1 in kept { refuse "no ones" } } }
power Vow {
  let dice = four()
  maintain { on turn_start { tally += hits(dice); need += 1 } }
}
power Guard {
  trigger thrown always
  effect {
    thrown.dice = first(thrown.dice, 2)
    if sum(thrown.dice) < 4 { refuse "too low" }
  }
}
character A { knows Vow }
character B { need = 3 }
character C { knows Guard }
"#;

#[test]
fn a_list_that_is_handed_on_gives_what_play_gives() {
    let session = session(RULES);
    for script in [
        "if A tries Throw on [A, B] { A.tally += 100 }; A.tally + 10 * B.tally",
        "apply Lucky to A; let e = fire thrown(dice = four()) on A; sum(e.dice) - A.hits(e.dice)",
        "A.kept = four(); let before = A.own_hits(); A.need = 3; 10 * before + A.own_hits() + A.best",
        "A.kept = four(); B.kept = A.kept; A.kept -= [3]; A.kept += [d2]; sum(A.kept) - max(B.kept)",
        "A.kept = four(); let was = 3 in A.kept; A.kept = [d2, d2]; was and sum(A.kept) > 2",
        "A uses Vow; turn A; turn B; turn A; A.tally",
        // A refusal brings back a list that nothing else names.
        "A.kept = four(); let had = A.own_hits(); let done = A tries Again; had - A.own_hits()",
        "let e = fire thrown(dice = four()) on C; sum(e.dice)",
        // Only some hands would make these a mistake, and play has ruled them out.
        "A.kept = [f for f in four() if f > 2]; if 3 in A.kept { A.tally = 1; A.tally += max(A.kept) }; A.tally",
    ] {
        assert_equals_play(&session, script);
    }
}

#[test]
fn a_list_that_is_needed_whole_is_rolled_after_all() {
    let session = session(RULES);
    for script in [
        "A.kept = four(); A.kept",
        "A.kept = four(); for f in A.kept { A.tally = 3 * A.tally + f }; A.tally",
        r#"A.kept = four(); "{A.kept}" == "{[1, 2, 3, 1]}""#,
        "A.kept = four(); apply Padded to A; sum(A.padded)",
        "A.padded = four(); A.kept = [1]; apply Padded to A; sum(A.padded)",
        "A.kept = four(); apply Noted(A.kept) to A; A.need",
        "A.kept = four(); apply Cowed to A while 3 in A.kept; A.need",
        "A.kept = four(); repeat 30 { A.kept = [f mod 3 + 1 for f in A.kept] }; A.kept[1]",
        "A.kept = [f for f in four() if f > 2]; A.tally = 1; max(A.kept)",
    ] {
        assert_equals_play(&session, script);
    }
    let changes = session.exact_odds("A.kept = four()").unwrap();
    assert_eq!(changes.report("A.kept").unwrap().outcomes.len(), 54);
}

#[test]
fn a_large_pool_has_the_odds_that_it_has_in_one_block() {
    let session = session(RULES);
    let handed_on = "B.need = 8; let done = A tries Throw(size = 16) on B; 100 * B.tally + A.tally";
    let together = "let dice = faces(16d10)
        100 * count(f for f in dice if f >= 8) - (if dice[1] == dice[2] then 10 else 0)";
    assert_eq!(chances(&session, handed_on), chances(&session, together));
}

#[test]
fn exploding_dice_lose_no_more_than_is_owned_up_to() {
    let session = session(RULES);
    let odds = |script| session.odds(script).unwrap();
    let handed_on = odds(
        "A.kept = faces(4d6!); A.tally = count(A.kept); A.kept += faces(2d6!); A.tally + A.own_hits()",
    );
    let together = odds("let a = faces(4d6!); let b = faces(2d6!); count(a) + A.hits(a + b)");
    let [found, expected] = [&handed_on, &together].map(|it| &it.reports[0].outcomes);
    let total: f64 = found.iter().map(|it| it.p).sum();
    assert!(handed_on.unresolved < 1e-9 && (total + handed_on.unresolved - 1.0).abs() < 1e-12);
    for (found, expected) in found.iter().zip(expected).take(20) {
        assert!(found.value == expected.value && (found.p - expected.p).abs() < 1e-11);
    }
}
