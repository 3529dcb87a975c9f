//! Fractions, beside those of Icepool 2.2 for the same dice and fights.

use serde_json::Value as Json;

use crate::pow::{Project, repository};

/// A script, how many outcomes Icepool gives it, and the FNV-1a hash of `value=n/d;` for each.
const DIGESTS: [(&str, usize, u64); 13] = [
    ("3d6", 16, 0xbd660992102782b8),
    ("100d6", 501, 0x7cc0486adf54e0b1),
    ("4d6kh3", 16, 0x49edb5c63d497225),
    ("20d20kh10", 191, 0x6f275b905f5c9e93),
    ("100d10kh50", 451, 0x63e8fd185dc10131),
    ("50d10cs>=8", 51, 0x3d15852c1da27437),
    ("sum(4d6kh3 for _ in 1..6)", 91, 0x13f64172547a1d95),
    ("10d6kh3 - 8d8kh3", 37, 0x7b5b657cf691c760),
    ("let end = tire(); 100 * end.levels + end.made", 11, 0x977bead48b6536e6),
    ("let end = tire(50); 100 * end.levels + end.made", 14, 0x6d1a91d1d7b11bc6),
    ("fight()", 30, 0xc610b0da2083810a),
    ("duel(60, 8)", 3, 0x6cf82c2d6d698c0e),
    ("grudge(25, 6)", 3, 0xb03ba10a7d35105a),
];

fn exact(script: &str) -> Json {
    let rules = repository("benches/peers/duel.pow");
    let arguments = ["odds", rules.to_str().unwrap(), "-e", script, "--exact", "--format", "json"];
    Project::new().pow(&arguments).exits(0).json()
}

fn fnv(text: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

#[test]
fn every_fraction_is_the_same() {
    for (script, count, digest) in DIGESTS {
        let odds = exact(script);
        let outcomes = odds["reports"][0]["outcomes"].as_array().unwrap();
        let entry = |it: &Json| format!("{}={};", it["value"], it["exact"].as_str().unwrap());
        let text: String = outcomes.iter().map(entry).collect();
        assert_eq!((outcomes.len(), fnv(&text)), (count, digest), "{script}");
        assert_eq!(odds["unresolved"], 0.0, "{script}");
    }
}

#[test]
fn exploding_dice_agree_to_within_the_cut_off() {
    let odds = exact("10d6!");
    let cut = odds["unresolved"].as_f64().unwrap();
    assert!(0.0 < cut && cut < 1e-9, "{cut}");
    // Icepool stops a die after 9 explosions, which takes a total of at least 69.
    let known = [(10, 1.65381716879202e-8), (25, 0.00898265466262953), (60, 0.007995403633748564)];
    for (total, p) in known {
        let outcomes = odds["reports"][0]["outcomes"].as_array().unwrap();
        let found = outcomes.iter().find(|it| it["value"] == total).unwrap();
        assert!((found["p"].as_f64().unwrap() - p).abs() <= cut + 1e-16, "{found}");
    }
}
