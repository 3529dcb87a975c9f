//! Diagnostics as the protocol has them, and their fixes as code actions.

use gen_lsp_types::{self as lsp, Uri};
use serde_json::json;

use super::documents::Documents;
use super::positions::{Locator, offset};
use super::transport::Answer;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Span;

impl Documents {
    /// What to tell the editor of a document's diagnostics, unless it knows already.
    pub(super) fn news(&mut self, uri: Uri) -> Option<lsp::PublishDiagnosticsParams> {
        let Some(document) = self.open.get(&uri) else {
            return Some(lsp::PublishDiagnosticsParams {
                uri,
                version: None,
                diagnostics: Vec::new(),
            });
        };
        let file = if document.is_library() { None } else { self.file(&uri) };
        let found = file.map(|file| self.assistant.diagnostics(file)).unwrap_or_default();
        let mut locator = self.locator();
        let diagnostics: Vec<_> = found.iter().map(|it| convert(it, &mut locator)).collect();
        let document = self.open.get_mut(&uri)?;
        let known =
            document.published.replace(diagnostics.clone()).is_some_and(|old| old == diagnostics);
        (!known).then_some(lsp::PublishDiagnosticsParams {
            uri,
            version: Some(document.version),
            diagnostics,
        })
    }

    pub(super) fn code_actions(&mut self, params: lsp::CodeActionParams) -> Answer {
        let is_wanted =
            params.context.only.is_none_or(|kinds| kinds.contains(&lsp::CodeActionKind::QuickFix));
        let Some(file) = self.file(&params.text_document.uri).filter(|_| is_wanted) else {
            return Ok(json!([]));
        };
        let [start, end] = [params.range.start, params.range.end]
            .map(|at| offset(self.assistant.source(file), at));
        let diagnostics = self.assistant.fixable(Span { file, start, end });
        let (mut locator, mut actions) = (self.locator(), Vec::new());
        for diagnostic in diagnostics {
            let converted = convert(&diagnostic, &mut locator);
            for fix in diagnostic.fixes {
                let changes = Some(locator.changes(fix.edits)?);
                actions.push(lsp::CodeAction {
                    title: fix.title,
                    kind: Some(lsp::CodeActionKind::QuickFix),
                    diagnostics: Some(vec![converted.clone()]),
                    is_preferred: Some(fix.certain),
                    edit: Some(lsp::WorkspaceEdit { changes, ..Default::default() }),
                    ..Default::default()
                });
            }
        }
        Ok(json!(actions))
    }
}

fn convert(diagnostic: &Diagnostic, locator: &mut Locator) -> lsp::Diagnostic {
    let help = diagnostic.help.as_ref().map(|help| format!("help: {help}"));
    let lines = [Some(diagnostic.message.clone()), diagnostic.label.clone(), help];
    let related = diagnostic.related.iter().filter_map(|(span, note)| {
        Some(lsp::DiagnosticRelatedInformation {
            location: locator.location(*span).ok()?,
            message: note.clone(),
        })
    });
    lsp::Diagnostic {
        related_information: Some(related.collect()),
        range: diagnostic.span.map(|span| locator.range(span)).unwrap_or_default(),
        severity: Some(match diagnostic.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
        }),
        code: Some(lsp::Code::String(diagnostic.code.into())),
        source: Some("pow".into()),
        message: lsp::Message::String(lines.into_iter().flatten().collect::<Vec<_>>().join("\n")),
        ..Default::default()
    }
}
