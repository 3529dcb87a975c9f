//! Diagnostics as the workflow commands from which GitHub Actions makes annotations.

use crate::diagnostic::{Diagnostic, Region, printable};
use crate::source::Sources;

pub(super) fn annotations(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    diagnostics.iter().map(|diagnostic| annotation(diagnostic, sources)).collect()
}

fn annotation(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let mut properties = format!("title={}", diagnostic.code);
    let mut message = diagnostic.message.clone();
    if let Some(span) = diagnostic.span {
        let Region { file, line, column, end_line, end_column } = Region::of(span, sources);
        properties += &format!(",file={},line={line},endLine={end_line}", property(file));
        // Columns are allowed only within one line.
        if line == end_line {
            properties += &format!(",col={column},endColumn={end_column}");
        }
        // The job's log shows the message alone.
        message = format!("{file}:{line}:{column}: {message}");
    }
    for (span, note) in &diagnostic.related {
        let Region { file, line, column, .. } = Region::of(*span, sources);
        message += &format!("\n{file}:{line}:{column}: {note}");
    }
    if let Some(help) = &diagnostic.help {
        message += &format!("\nhelp: {help}");
    }
    format!("::{} {properties}::{}\n", diagnostic.severity.name(), data(&message))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
