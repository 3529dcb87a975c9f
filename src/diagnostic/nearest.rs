//! The name that was most likely meant.

/// The candidate within a slip or two of `name`, whatever its case. Ties go to the first by spelling.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = (name.chars().count() / 3).min(3);
    let close = |candidate: &'a str| {
        let comparable = candidate.len().abs_diff(name.len()) <= 2 * allowed;
        let distance =
            comparable.then(|| strsim::osa_distance(&name, &candidate.to_lowercase()))?;
        (distance <= allowed).then_some((distance, candidate))
    };
    candidates.into_iter().filter_map(close).min().map(|(_, candidate)| candidate)
}
