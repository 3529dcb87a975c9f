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

/// The same of `benches/peers/pools.pow`, from `pools.py`. The interpreter alone refuses most of them.
const POOLS: [(&str, usize, u64); 54] = [
    ("best_of_six()", 16, 0x2310bc9b4149c9b8),
    ("better_half()", 91, 0xa1a2d6b838bf2818),
    ("best_character()", 91, 0x3f01ea7e766b6a41),
    ("outclassed()", 2, 0x5e819701911c66b1),
    ("dominates()", 2, 0xab9eb9734aaae130),
    ("snake_draft()", 91, 0x7821f7f57f0a7272),
    ("party_gap()", 17, 0x468c60da8eb49c0a),
    ("pushed_roll()", 2, 0xbad84a5d38359a37),
    ("lucky_night()", 2, 0x71131cdc72767c97),
    ("wanted_numbers()", 5, 0x1b4d9fb49bf215b9),
    ("hunger()", 5, 0x422cc0625e5793d2),
    ("narrative_dice()", 2, 0xbb79a4ee08db6584),
    ("volley()", 31, 0x6ab70adc80c50817),
    ("triangle()", 2, 0x87edb31b16ba3e7e),
    ("cortex_total()", 24, 0xc80877cfdd6440df),
    ("widest_set()", 10, 0xece235868f630f50),
    ("tallest_set()", 11, 0x363abb5518d01739),
    ("set_or_straight()", 45, 0xcad8805c48edc341),
    ("second_chance()", 8, 0x0f836927bbc50348),
    ("five_alike()", 2, 0x400775a1b51985c5),
    ("danger_dice()", 17, 0xbe3f9559d896a116),
    ("hurt_dice()", 13, 0x5d76b6c9179c93a4),
    ("paired_off()", 23, 0x242ee92159ed04bb),
    ("attrition()", 2, 0x780b4373db4a936b),
    ("green_and_red()", 3, 0xa4f01fdfa78ab50d),
    ("stress_dice()", 7, 0xed368f04fe691b14),
    ("high_bar()", 19, 0x6efd266c866c8876),
    ("face_to_face()", 9, 0xd87dcf8a2e4756f2),
    ("any_pair()", 2, 0xe83fc217009ce7d4),
    ("flush()", 2, 0xd31e8d44b42a082e),
    ("straight()", 2, 0x82b1c834d1ac9acf),
    ("partners()", 41, 0x70ed8baa35e6b339),
    ("recipe()", 2, 0x9facf7e3e3cb7004),
    ("two_hands()", 2, 0x85f0d6974ab20e1d),
    ("dealer()", 10, 0x97d15cf0e79e3c66),
    ("poker()", 9, 0xd44e2e8863325d2a),
    ("modifier_deck()", 22, 0xab4e7561bd98173f),
    ("second_wind()", 46, 0x93fd44f18dc5039b),
    ("empowered()", 41, 0x8a6bc1463556c208),
    ("longest_run()", 12, 0x1e7b1da3b7af3d95),
    ("farkle()", 40, 0xe0dcf3e528e79f7a),
    ("conquest()", 2, 0x46e9a6ee0ac128b7),
    ("spare_score()", 91, 0x59afb9b041e54913),
    ("opposed_pools()", 52, 0xc104e6cc72a51f05),
    ("wider_set()", 16, 0x24daa6e003ec88bd),
    ("shoot_out()", 31, 0x2b7b04f815b41e93),
    ("mulligan()", 12, 0xd4283537688b1ef9),
    ("first_ace()", 49, 0xca1b9fb4ca9b1fcb),
    ("no_repeats()", 13, 0x3af7423fcdba1f88),
    ("cauldron()", 18, 0x323b614558ca01da),
    ("shut_the_box()", 45, 0x44e8ce47f8f4e85c),
    ("mauling()", 31, 0x05756afa8cc90719),
    ("helping_hands()", 13, 0x6fe7b83fae202e75),
    ("kept_hand()", 12, 0x7c801b3192c5ad32),
];

fn exact(file: &str, script: &str) -> Json {
    let rules = repository(&format!("benches/peers/{file}"));
    let arguments = ["odds", rules.to_str().unwrap(), "-e", script, "--exact", "--format", "json"];
    Project::new().pow(&arguments).exits(0).json()
}

fn fnv(text: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

#[test]
fn every_fraction_is_the_same() {
    assert_digests("duel.pow", &DIGESTS);
}

#[test]
fn every_fraction_of_a_pool_or_a_deal_is_the_same() {
    assert_digests("pools.pow", &POOLS);
}

fn assert_digests(file: &str, digests: &[(&str, usize, u64)]) {
    for &(script, count, digest) in digests {
        let odds = exact(file, script);
        let outcomes = odds["reports"][0]["outcomes"].as_array().unwrap();
        let value = |it: &Json| it.as_bool().map_or(it.clone(), |holds| u8::from(holds).into());
        let entry =
            |it: &Json| format!("{}={};", value(&it["value"]), it["exact"].as_str().unwrap());
        let text: String = outcomes.iter().map(entry).collect();
        assert_eq!((outcomes.len(), fnv(&text)), (count, digest), "{script}");
        assert_eq!(odds["unresolved"], 0.0, "{script}");
    }
}

#[test]
fn exploding_dice_agree_to_within_the_cut_off() {
    let odds = exact("duel.pow", "10d6!");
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
