//! A study as CSV, in which no text of a user's can pass for a formula.

use super::figures::{fractions, one_line};
use super::topic::topics;
use super::trend::trends as trends_of;
use crate::diagnostic::printable_line;
use crate::play::odds::{Method, Odds, Outcome, Point, Scale, Study};

/// A row for each outcome of each report.
pub(super) fn outcomes(study: &Study) -> String {
    let has_scripts = study.scripts.len() > 1;
    let mut headings: Vec<_> = study.sweep.iter().map(|sweep| &*sweep.name).collect();
    headings.extend(has_scripts.then_some("script"));
    headings.extend(["report", "value", "p", "at_least", "at_most"]);
    headings.extend(match study.method {
        Method::Floats => &["unresolved"][..],
        Method::Fractions => &["exact", "unresolved"],
        Method::Sampling(_) => &["low", "high", "trials"],
    });
    let mut csv = line(headings.into_iter().map(text));
    for (script, point, odds) in study.answers() {
        let origin =
            point.map(swept).into_iter().chain(has_scripts.then(|| text(&one_line(script))));
        let origin: Vec<_> = origin.collect();
        let last = odds.trials.map_or_else(|| number(odds.unresolved), |trials| trials.to_string());
        for report in &odds.reports {
            let totals = report.at_least().into_iter().zip(report.at_most());
            let each = report.outcomes.iter().zip(totals).zip(fractions(&report.outcomes));
            for ((outcome, (at_least, at_most)), exact) in each {
                let total =
                    |p| if report.scale == Scale::Names { String::new() } else { number(p) };
                let mut cells = origin.clone();
                cells.extend([text(&report.name), value(outcome, report.scale), number(outcome.p)]);
                cells.extend([total(at_least), total(at_most)].into_iter().chain(exact));
                cells.extend(
                    report.interval(outcome.p).into_iter().flat_map(<[f64; 2]>::from).map(number),
                );
                csv += &line(cells.into_iter().chain([last.clone()]));
            }
        }
    }
    csv
}

/// A row for each point of the sweep, and columns for each trend.
pub(super) fn trends(study: &Study) -> String {
    let mut columns: Vec<(String, Vec<String>)> = Vec::new();
    if let Some(sweep) = &study.sweep {
        columns.push((sweep.name.clone(), sweep.points.iter().map(swept).collect()));
    }
    for topic in topics(study) {
        for trend in trends_of(&topic, usize::MAX) {
            let mut name = topic.name.to_owned();
            name.extend(trend.value.iter().map(|value| format!(" = {value}")));
            if study.scripts.len() > 1 {
                name = format!("{}: {name}", trend.entrant.script);
            }
            let mut add = |figure: &str, cells: Vec<Option<String>>| {
                if cells.iter().any(Option::is_some) {
                    let cells = cells.into_iter().map(Option::unwrap_or_default).collect();
                    columns.push((format!("{name} {figure}"), cells));
                }
            };
            let estimates = || trend.estimates.iter();
            let has_mean = matches!(topic.scale, Scale::Number | Scale::Time);
            let figure = if has_mean { "mean" } else { "chance" };
            add(figure, estimates().map(|it| Some(number(it.figure))).collect());
            add("exact", estimates().map(|it| Some(text(&it.exact?.to_string()))).collect());
            add("low", estimates().map(|it| Some(number(it.interval?.0))).collect());
            add("high", estimates().map(|it| Some(number(it.interval?.1))).collect());
            let rows = trend.entrant.rows.iter().filter(|_| has_mean);
            add("sd", rows.map(|report| report.deviation().map(number)).collect());
        }
    }
    let cut = |row: &Vec<Odds>| row.iter().map(|it| it.unresolved).fold(0.0, f64::max);
    columns.push(("unresolved".into(), study.rows.iter().map(cut).map(number).collect()));
    let row =
        |row| line(columns.iter().map(|(_, cells)| cells.get(row).cloned().unwrap_or_default()));
    let headings = line(columns.iter().map(|(heading, _)| text(heading)));
    [headings].into_iter().chain((0..study.rows.len()).map(row)).collect()
}

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(",") + "\n"
}

/// With all its digits.
fn number(number: f64) -> String {
    if number == 0.0 || (1e-5..1e16).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

/// Any number is one that a spreadsheet can use.
fn value(outcome: &Outcome, scale: Scale) -> String {
    match (outcome.value.as_int(), outcome.number) {
        (Some(whole), _) => whole.to_string(),
        (_, Some(amount)) if scale == Scale::Number => number(amount),
        _ => text(&outcome.value.to_string()),
    }
}

fn swept(point: &Point) -> String {
    point.number().map_or_else(|| text(&point.0), number)
}

/// A spreadsheet takes what follows an apostrophe as text.
fn text(text: &str) -> String {
    let text = printable_line(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let guard = if is_formula { "'" } else { "" };
    match text.contains([',', '"', ';', '\t']) {
        true => format!("\"{guard}{}\"", text.replace('"', "\"\"")),
        false => format!("{guard}{text}"),
    }
}
