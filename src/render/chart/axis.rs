//! An axis: where a number falls along it, and the round numbers that label it.

pub(super) struct Axis {
    least: f64,
    greatest: f64,
    /// Where those two are drawn.
    ends: (f64, f64),
}

/// The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least `size`.
pub(in crate::render) fn round_step(size: f64) -> f64 {
    let power = 10f64.powf(size.log10().floor());
    let fits = |step: &f64| *step >= size * (1.0 - 1e-9);
    [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(fits).unwrap_or(10.0 * power)
}

impl Axis {
    pub(super) fn new(least: f64, greatest: f64, ends: (f64, f64)) -> Self {
        Self {
            least,
            greatest: if greatest > least { greatest } else { least + least.abs().max(1.0) },
            ends,
        }
    }

    /// Widened to end on multiples of `step`.
    pub(super) fn rounded(self, step: f64) -> Self {
        let (least, greatest) =
            ((self.least / step + 1e-9).floor(), (self.greatest / step - 1e-9).ceil());
        Self::new(least * step, greatest * step, self.ends)
    }

    /// To a tenth of a pixel.
    pub(super) fn place(&self, number: f64) -> f64 {
        let share = (number - self.least) / (self.greatest - self.least);
        tenths(self.ends.0 + share.clamp(0.0, 1.0) * (self.ends.1 - self.ends.0))
    }

    pub(super) fn step(&self, most_ticks: usize) -> f64 {
        round_step((self.greatest - self.least) / most_ticks as f64)
    }

    /// The place of each multiple of `step`, and its label once multiplied by `factor`.
    pub(super) fn ticks(&self, step: f64, factor: f64) -> Vec<(f64, String)> {
        const MOST: usize = 40;
        let places = (-(step * factor).log10().floor()).max(0.0) as usize;
        let first = (self.least / step - 1e-9).ceil();
        let numbers = (0..MOST).map(|count| (first + count as f64) * step);
        let label = |number: f64| match number.abs() < 1e9 && places < 7 {
            true => format!("{number:.places$}"),
            false => format!("{number:.2e}"),
        };
        numbers
            .take_while(|number| *number <= self.greatest + step * 1e-9)
            .map(|number| (self.place(number), label(number * factor)))
            .collect()
    }
}

pub(super) fn tenths(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}
