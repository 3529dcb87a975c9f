//! Powers of a polynomial, and weighted sums of its powers.

use super::Weight;
use super::budget::{Budget, TooLarge};
use super::polynomial::Polynomial;
use super::weight::Factor;

impl<W: Weight> Polynomial<W> {
    /// The sum of this many independent copies.
    pub(super) fn power(&self, exponent: usize, budget: &mut Budget) -> Result<Self, TooLarge> {
        let lowest = self.lowest() * exponent as i128;
        match (exponent, self.weights()) {
            (0, _) => return Ok(Self::single(0, W::one())),
            (1, _) => return Ok(self.clone()),
            (_, [only]) => {
                return Ok(Self::single(lowest, W::from_factor(only.to_factor().power(exponent))));
            }
            _ => self.foresee_power(exponent, budget)?,
        }
        if let Some(base) = self.dense()
            && let Some(weights) = W::power(&base, exponent, budget)?
        {
            let terms = (lowest..).zip(weights).filter(|(_, weight)| *weight != W::default());
            return Ok(Self::from_terms(terms));
        }
        if exponent <= self.steps_before_squaring() {
            return (1..exponent).try_fold(self.clone(), |power, _| power.times(self, budget));
        }
        let half = self.power(exponent / 2, budget)?;
        let even = half.times(&half, budget)?;
        if exponent % 2 == 1 { even.times(self, budget) } else { Ok(even) }
    }

    /// `coefficients[0] + coefficients[1] * self + coefficients[2] * self^2 + ...`
    ///
    /// Short stretches go by Horner's rule, and are then joined in pairs by Estrin's scheme.
    pub(super) fn series(&self, coefficients: &[W], budget: &mut Budget) -> Result<Self, TooLarge> {
        if let [only] = self.weights() {
            let term = |(exponent, coefficient): (usize, &W)| {
                let weight = only.to_factor().power(exponent).times(&coefficient.to_factor());
                (self.lowest() * exponent as i128, W::from_factor(weight))
            };
            return Ok(Self::from_terms(coefficients.iter().enumerate().map(term)));
        }
        self.foresee_power(coefficients.len() - 1, budget)?;
        let steps = self.steps_before_squaring();
        let stretches = coefficients.chunks(steps).map(|stretch| self.horner(stretch, budget));
        let mut parts = stretches.collect::<Result<Vec<_>, _>>()?;
        let mut leap: Option<Self> = None;
        while parts.len() > 1 {
            let leap = leap.insert(match &leap {
                Some(leap) => leap.times(leap, budget)?,
                None => self.power(steps, budget)?,
            });
            let mut unpaired = std::mem::take(&mut parts).into_iter();
            while let Some(mut low) = unpaired.next() {
                if let Some(high) = unpaired.next() {
                    low.add(high.times(leap, budget)?);
                }
                parts.push(low);
            }
        }
        Ok(parts.pop().unwrap_or_default())
    }

    fn horner(&self, coefficients: &[W], budget: &mut Budget) -> Result<Self, TooLarge> {
        coefficients.iter().rev().try_fold(Self::default(), |sum, coefficient| {
            let mut sum = if sum.weights().is_empty() { sum } else { sum.times(self, budget)? };
            sum.add(Self::single(0, coefficient.clone()));
            Ok(sum)
        })
    }

    fn steps_before_squaring(&self) -> usize {
        // Scattered sums seldom coincide, so squaring them only makes more pairs.
        self.dense().map_or(usize::MAX, |base| W::steps_before_squaring(&base))
    }

    /// Refuses at once a power that has too many sums even if they overlap as much as they can.
    fn foresee_power(&self, exponent: usize, budget: &mut Budget) -> Result<(), TooLarge> {
        let sums = self.weights().len().saturating_sub(1) as f64 * exponent as f64;
        budget.allocate(sums, W::words(self.weights()) * exponent as f64)
    }
}
