//! The editor's open documents, and the notifications that change them.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change, Uri};
use serde_json::Value;

use super::positions::{Locator, offset};
use super::transport::{Fault, parse};
use super::{copies, uri};
use crate::assist::{Assistant, Origin};
use crate::host::disk::Disk;
use crate::source::{FileId, SourceFile, is_pow};

pub(super) struct Documents {
    pub assistant: Assistant,
    pub open: HashMap<Uri, Document>,
    /// Those whose diagnostics may have changed, the one being typed in first.
    pub stale: VecDeque<Uri>,
}

pub(super) struct Document {
    path: PathBuf,
    text: String,
    pub version: i32,
    /// The diagnostics last sent for this version.
    pub published: Option<Vec<lsp::Diagnostic>>,
}

impl Documents {
    pub(super) fn new() -> Self {
        Self { assistant: Assistant::new(Disk), open: HashMap::new(), stale: VecDeque::new() }
    }

    pub(super) fn take_note(&mut self, method: &str, params: Value) -> Result<(), Fault> {
        match method {
            "textDocument/didOpen" => self.opened(parse(params)?),
            "textDocument/didChange" => self.changed(parse(params)?)?,
            "textDocument/didClose" => self.closed(parse(params)?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.reload(),
            "workspace/didChangeWorkspaceFolders" => self.folders_changed(parse(params)?),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn add_folder(&mut self, uri: &str) {
        let folders = &mut self.assistant.folders;
        let new = uri::to_path(uri).filter(|folder| !folders.contains(folder));
        folders.extend(new);
    }

    /// The file that a URI means, open or not.
    pub(super) fn file(&mut self, uri: &Uri) -> Option<FileId> {
        let path = self.open.get(uri).map(|it| it.path.clone()).or_else(|| uri::to_path(&uri.0))?;
        self.assistant.file(copies::original(&path).map_or(Origin::Own(&path), Origin::Library))
    }

    pub(super) fn locator(&mut self) -> Locator<'_> {
        let uris = self.open_files().into_iter().collect();
        Locator::new(&self.assistant, uris)
    }

    /// Reads the disk again, where anything may have changed.
    pub(super) fn reload(&mut self) {
        self.assistant.reload();
        self.mark_all_stale();
    }

    /// Keeps only what the editor has said.
    pub(super) fn start_afresh(&mut self) {
        let folders = std::mem::take(&mut self.assistant.folders);
        self.assistant = Assistant::new(Disk);
        self.assistant.folders = folders;
        self.open.values().for_each(|document| document.hand_to(&mut self.assistant));
    }

    fn opened(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        let path =
            uri::to_path(&uri.0).filter(|path| is_pow(path)).unwrap_or_else(|| stand_in(&uri));
        self.open.insert(uri.clone(), Document { path, text, version, published: None });
        self.edited(&uri);
    }

    fn changed(&mut self, params: lsp::DidChangeTextDocumentParams) -> Result<(), Fault> {
        let uri = params.text_document.text_document_identifier.uri;
        let not_open = || Fault::InvalidParams(format!("`{}` is not open", uri.0));
        let document = self.open.get_mut(&uri).ok_or_else(not_open)?;
        params.content_changes.into_iter().for_each(|change| document.apply(change));
        (document.version, document.published) = (params.text_document.version, None);
        self.edited(&uri);
        Ok(())
    }

    fn closed(&mut self, params: lsp::DidCloseTextDocumentParams) {
        if let Some(document) = self.open.remove(&params.text_document.uri) {
            self.assistant.edit(&document.path, None);
            self.stale.push_front(params.text_document.uri);
            self.mark_all_stale();
        }
    }

    fn folders_changed(&mut self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let removed: Vec<_> =
            params.event.removed.iter().filter_map(|it| uri::to_path(&it.uri.0)).collect();
        self.assistant.folders.retain(|folder| !removed.contains(folder));
        params.event.added.iter().for_each(|folder| self.add_folder(&folder.uri.0));
    }

    fn edited(&mut self, uri: &Uri) {
        self.open[uri].hand_to(&mut self.assistant);
        self.stale.retain(|stale| stale != uri);
        self.stale.push_front(uri.clone());
        let edited = Vec::from_iter(self.file(uri));
        for (file, uri) in self.open_files() {
            if !self.stale.contains(&uri) && self.assistant.sees(file, &edited) {
                self.stale.push_back(uri);
            }
        }
    }

    fn mark_all_stale(&mut self) {
        self.stale.retain(|uri| !self.open.contains_key(uri));
        self.stale.extend(self.open.keys().cloned());
    }

    fn open_files(&mut self) -> Vec<(FileId, Uri)> {
        let uris: Vec<_> = self.open.keys().cloned().collect();
        uris.into_iter().filter_map(|uri| Some((self.file(&uri)?, uri))).collect()
    }
}

impl Document {
    pub(super) fn is_library(&self) -> bool {
        copies::original(&self.path).is_some()
    }

    fn hand_to(&self, assistant: &mut Assistant) {
        if !self.is_library() {
            // Reading would drop a byte order mark, to which the editor gives a column.
            let text = self.text.strip_prefix('\u{feff}').map(|rest| format!(" {rest}"));
            assistant.edit(&self.path, Some(text.unwrap_or_else(|| self.text.clone())));
        }
    }

    fn apply(&mut self, change: Change) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let source = SourceFile::new(FileId::default(), "", std::mem::take(&mut self.text));
                let [start, end] =
                    [part.range.start, part.range.end].map(|at| offset(&source, at) as usize);
                self.text = source.text;
                self.text.replace_range(start.min(end)..start.max(end), &part.text);
            }
        }
    }
}

/// A path for a buffer that is no `.pow` file, in a folder of its own that nothing imports.
fn stand_in(uri: &Uri) -> PathBuf {
    let hash = xxhash_rust::xxh3::xxh3_64(uri.0.as_bytes());
    Path::new(&format!("<unsaved {hash:x}>")).join("untitled.pow")
}
