//! The script that a command is given, and the log that comes of playing it.

use std::fmt::Write;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::failure::{Failure, Outcome};
use super::{disk, first_tries};
use crate::diagnostic::printable;
use crate::source::{MAX_FILE_BYTES, decode};
use crate::vm::LogEntry;

/// The deepest that a log is indented.
const DEEPEST: usize = 32;

#[derive(Args)]
#[group(id = "script", multiple = false)]
pub(crate) struct Script {
    /// A line of the script; may be repeated
    #[arg(short = 'e', long = "eval", value_name = "SCRIPT", allow_hyphen_values = true)]
    pub lines: Vec<String>,
    /// Read the script from a file, or with `-` from standard input
    #[arg(short = 'f', long = "file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
}

impl Script {
    /// What messages call it, and its text.
    pub(crate) fn read(&self, paths: &[PathBuf]) -> Outcome<(String, String)> {
        match &self.file {
            Some(path) => read_file(path),
            None if self.lines.is_empty() => Err(first_tries::missing_script(paths)),
            None => Ok(("-e".into(), self.lines.join("\n"))),
        }
    }
}

fn read_file(path: &Path) -> Outcome<(String, String)> {
    let (name, bytes) = if path.as_os_str() == "-" {
        ("<stdin>".into(), disk::read_capped(io::stdin().lock()))
    } else {
        (path.display().to_string(), File::open(path).and_then(disk::read_capped))
    };
    let bytes = bytes.map_err(|error| Failure::io(&format!("read `{name}`"), &error))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Failure::call(format!("`{name}` is larger than {} MB", MAX_FILE_BYTES >> 20)));
    }
    let decoded = decode(&bytes);
    if decoded.flaw.is_some() {
        let message = format!("`{name}` is not UTF-8 text");
        return Err(Failure::call_with_help(message, "save it again as UTF-8"));
    }
    Ok((name, decoded.text))
}

/// A seed for when none is given, short enough to type again.
pub(crate) fn any_seed() -> u64 {
    RandomState::new().hash_one(()) % 1_000_000_000
}

/// A log's lines, each indented by `margin` steps and its own depth.
pub(crate) fn log_text(log: &[LogEntry], margin: usize) -> String {
    let mut text = String::new();
    for entry in log {
        let indent = 2 * (margin + entry.depth.min(DEEPEST));
        for line in printable(&entry.text).split('\n') {
            _ = writeln!(text, "{:indent$}{line}", "");
        }
    }
    text
}
