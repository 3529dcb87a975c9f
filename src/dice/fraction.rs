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

/// Divides by `prime` as often as it goes, up to `limit` times, and says how often that was.
fn divide_out(number: &mut UBig, prime: u64, limit: usize) -> usize {
    if &*number % prime != 0 {
        return 0;
    }
    let prime = UBig::from(prime);
    let found = number.remove(&prime).unwrap_or(0);
    if found > limit {
        *number *= prime.pow(found - limit);
    }
    found.min(limit)
}
