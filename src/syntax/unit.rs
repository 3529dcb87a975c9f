//! The units of time: their names and their lengths.

use strum::{EnumString, IntoStaticStr, VariantArray, VariantNames};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Unit {
    Second,
    Round,
    Minute,
    Hour,
    Day,
    Week,
}

impl Unit {
    pub(crate) const NAMES: &[&str] = <Self as VariantNames>::VARIANTS;

    /// From the singular or the plural.
    pub(crate) fn named(word: &str) -> Option<Self> {
        word.strip_suffix('s').unwrap_or(word).parse().ok()
    }

    /// In the singular.
    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    /// `None` for a round, whose length is up to the rules.
    pub(crate) fn seconds(self) -> Option<i32> {
        match self {
            Self::Second => Some(1),
            Self::Round => None,
            Self::Minute => Some(60),
            Self::Hour => Some(3_600),
            Self::Day => Some(86_400),
            Self::Week => Some(604_800),
        }
    }

    /// So many seconds as a count of the largest unit of fixed length that divides them.
    pub(crate) fn largest_in(seconds: i64) -> (i64, Self) {
        let count = |&unit: &Self| {
            let size =
                unit.seconds().map(i64::from).filter(|size| seconds != 0 && seconds % size == 0)?;
            Some((seconds / size, unit))
        };
        <Self as VariantArray>::VARIANTS.iter().rev().find_map(count).unwrap_or((0, Self::Second))
    }
}
