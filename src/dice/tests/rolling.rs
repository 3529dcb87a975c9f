//! Rolling with given faces, with a seed, and with terms that cannot be rolled.

use super::term;
use crate::dice::{Die, Flaw, Generator, Roll};

fn roll(text: &str, faces: &[i64]) -> Roll {
    let mut faces = faces.iter();
    let roll = term(text).roll::<Flaw>(|_| Ok(*faces.next().unwrap())).unwrap();
    assert_eq!(faces.next(), None, "{text} left a face unused");
    roll
}

#[test]
fn the_log_shows_what_became_of_each_face() {
    let cases: &[(&str, &[i64], i64, &str)] = &[
        ("0d6", &[], 0, "[]"),
        ("4d6kh3", &[5, 3, 6, 1], 14, "[5, 3, 6, 1 dropped]"),
        ("3d6dh1", &[4, 4, 2], 6, "[4, 4 dropped, 2]"),
        ("2d6kh5", &[4, 2], 6, "[4, 2]"),
        ("2d6dl5", &[4, 2], 0, "[4 dropped, 2 dropped]"),
        ("2d6ro1!", &[1, 4, 6, 2], 12, "[1 rerolled to 4, 6!, 2]"),
        ("d6ro1!", &[1, 6, 1, 1], 7, "[1 rerolled to 6!, 1 rerolled to 1]"),
        ("d6rr<=2", &[1, 2, 3], 3, "[1 rerolled to 2 rerolled to 3]"),
        ("2d6!!kh1", &[6, 4, 5], 10, "[6! + 4 = 10, 5 dropped]"),
        ("2d6!kh1", &[6, 4, 5], 6, "[6!, 4 dropped, 5 dropped]"),
        ("d6!min2max5", &[6, 1], 7, "[6! lowered to 5, 1 raised to 2]"),
        ("d6!!max8", &[6, 5], 8, "[6! + 5 = 11 lowered to 8]"),
        ("3d10kl2cs>=8", &[9, 3, 10], 1, "[9 success, 3, 10 dropped]"),
    ];
    for &(text, faces, total, log) in cases {
        let roll = roll(text, faces);
        assert_eq!((roll.total(), roll.to_string().as_str()), (total, log), "{text}");
    }
}

#[test]
fn faces_are_the_kept_dice_highest_first() {
    assert_eq!(roll("4d6kl3", &[2, 6, 1, 4]).faces(), [4, 2, 1]);
}

#[test]
fn long_rolls_are_abbreviated() {
    let many = roll("150d6", &[2; 150]);
    assert_eq!(many.total(), 300);
    assert_eq!(many.to_string(), format!("[{}and 50 more]", "2, ".repeat(100)));
    let deep = roll("d6!!", &[&[6; 50][..], &[1]].concat());
    assert_eq!(deep.to_string(), format!("[{}... 1 = 301]", "6! + ".repeat(20)));
}

#[test]
fn flawed_terms_are_refused() {
    let cases = [
        ("(-1)d6", Flaw::NegativeCount(-1)),
        ("100001d6", Flaw::TooManyDice(100_001)),
        ("d0", Flaw::NoSides(0)),
        ("2d6dl(-2)", Flaw::NegativeKeep { drop: true, count: -2 }),
        ("d6min5max2", Flaw::CrossedLimits { min: 5, max: 2 }),
        ("d6rr<=6", Flaw::EndlessReroll),
        ("d{2, 2}rr2", Flaw::EndlessReroll),
        ("d1!", Flaw::EndlessExplosion),
        ("dF!>=(-1)", Flaw::EndlessExplosion),
        ("d6rr<=5!", Flaw::EndlessExplosionAfterReroll),
        ("d2rr1!!", Flaw::EndlessExplosionAfterReroll),
        ("2d9223372036854775807", Flaw::Overflow),
        ("2d6min9223372036854775807", Flaw::Overflow),
    ];
    for (text, flaw) in cases {
        assert_eq!(term(text).validate(), Err(flaw), "{text}");
    }
    for text in ["100000d6", "d6ro<=6", "d2ro1!", "d3rr1!", "d3rr2!1", "d9223372036854775807"] {
        assert_eq!(term(text).validate(), Ok(()), "{text}");
    }
}

#[test]
fn nearly_endless_rolls_stop() {
    for text in ["100d1000000rr>=2", "100d1000000!>=2"] {
        assert_eq!(term(text).total(&mut Generator::new(1)), Err(Flaw::TooManyDraws));
    }
}

/// The figures come from a separate implementation of SplitMix64 and xoshiro256++.
#[test]
fn a_seed_always_replays() {
    let d20s = |mut generator: Generator| [(); 8].map(|()| generator.face(&Die::Sides(20)));
    assert_eq!(Generator::new(0).next_u64(), 5_987_356_902_031_041_503);
    assert_eq!(d20s(Generator::new(42)), [17, 7, 20, 15, 16, 12, 3, 13]);
    assert_eq!(d20s(Generator::for_block(42, 7)), [4, 7, 1, 11, 4, 14, 19, 4]);
}
