//! Test results as JSON. Scripts depend on these keys.

use serde::Serialize;

use super::Case;
use super::coverage::Summary;
use crate::diagnostic::JsonDiagnostic;
use crate::source::Sources;
use crate::vm::LogEntry;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    passed: usize,
    failed: usize,
    tests: Vec<Test<'a>>,
    diagnostics: Vec<JsonDiagnostic<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Summary<'a>>,
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    file: &'a str,
    line: usize,
    passed: bool,
    failure: Option<JsonDiagnostic<'a>>,
    log: &'a [LogEntry],
}

impl<'a> Report<'a> {
    pub(super) fn of(report: &'a super::Report) -> Self {
        let sources = report.sources;
        Self {
            passed: report.passed(),
            failed: report.failed(),
            tests: report.cases.iter().map(|case| Test::of(case, sources)).collect(),
            diagnostics: report.diagnostics.iter().map(|it| it.to_json(sources)).collect(),
            coverage: report.coverage.as_ref().map(|coverage| Summary::of(coverage, sources)),
        }
    }
}

impl<'a> Test<'a> {
    fn of(Case { result, .. }: &'a Case, sources: &'a Sources) -> Self {
        Self {
            name: &result.name,
            file: sources.get(result.span.file).name(),
            line: sources.position(result.span).line,
            passed: result.failure.is_none(),
            failure: result.failure.as_ref().map(|failure| failure.to_json(sources)),
            log: &result.log,
        }
    }
}
