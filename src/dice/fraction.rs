//! Turning exact weights into fractions and floats.

use dashu_base::Gcd;
use dashu_int::UBig;
use dashu_ratio::Relaxed;

/// Factors of a denominator up to this are found by trial division.
const LARGEST_TRIAL: u64 = 1024;

/// The nearest float, however large the two are. The denominator is not 0.
pub(crate) fn ratio_to_f64(numerator: &UBig, denominator: &UBig) -> f64 {
    Relaxed::from_parts(numerator.clone().into(), denominator.clone()).to_f64().value()
}

/// Each weight over `total`, as a numerator and a denominator in lowest terms.
///
/// The total of dice has few prime factors, and trying each is far cheaper than a gcd.
pub(crate) fn lowest_terms(weights: &[UBig], total: &UBig) -> Vec<(UBig, UBig)> {
    let twos = total.trailing_zeros().unwrap_or(0);
    let mut rough = total >> twos;
    let mut primes = Vec::new();
    for candidate in (3..LARGEST_TRIAL).step_by(2) {
        if rough <= UBig::ONE {
            break;
        }
        match divide_out(&mut rough, candidate, usize::MAX) {
            0 => {}
            exponent => primes.push((candidate, exponent)),
        }
    }

    let reduce = |weight: &UBig| {
        let Some(zeros) = weight.trailing_zeros() else { return (UBig::ZERO, UBig::ONE) };
        let (mut numerator, mut common) = (weight >> zeros.min(twos), UBig::ONE);
        if !rough.is_one() {
            common = (&numerator).gcd(&rough);
            numerator /= &common;
        }
        for &(prime, exponent) in &primes {
            common *= UBig::from(prime).pow(divide_out(&mut numerator, prime, exponent));
        }
        let denominator = total >> zeros.min(twos);
        (numerator, if common.is_one() { denominator } else { denominator / common })
    };
    weights.iter().map(reduce).collect()
}

/// Divides by `prime` as often as it goes, up to `limit` times, a machine word at a time.
fn divide_out(number: &mut UBig, prime: u64, limit: usize) -> usize {
    let per_word = u64::MAX.ilog(prime) as usize;
    let mut removed = 0;
    loop {
        let wanted = per_word.min(limit - removed) as u32;
        let remainder = &*number % prime.pow(wanted);
        let found = (1..=wanted).take_while(|&n| remainder.is_multiple_of(prime.pow(n))).count();
        if found > 0 {
            *number /= prime.pow(found as u32);
        }
        removed += found;
        if found < per_word {
            return removed;
        }
    }
}
