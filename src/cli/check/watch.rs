//! `--watch`: checking again whenever anything that the last check looked at has changed.
//!
//! It polls, which works alike on every system, on network folders, and for files not yet there.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use crate::host::disk::Disk;
use crate::host::failure::{Failure, Outcome};
use crate::host::output;
use crate::load::Workspace;
use crate::source::{Entry, Files};

const PAUSE: Duration = Duration::from_millis(150);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

pub(super) fn run(check: impl Fn(Workspace) -> Outcome) -> Outcome {
    let mut first = true;
    loop {
        let disk = WatchedDisk::default();
        match check(Workspace::new(disk.clone())) {
            // Later on, a path may be missing only because an editor is saving it.
            Err(failure @ Failure::Call { .. }) if first => return Err(failure),
            Err(Failure::ClosedPipe) => return Ok(()),
            Err(failure) => _ = failure.report(),
            Ok(()) => {}
        }
        first = false;
        output::note("watching for changes; Ctrl-C stops");
        while disk.seen().is_current() {
            thread::sleep(PAUSE);
        }
        let gap = if io::stderr().is_terminal() { CLEAR_SCREEN } else { "\n" };
        _ = io::stderr().write_all(gap.as_bytes());
    }
}

/// The disk, with a record of how each path stood just before it was used.
#[derive(Clone, Default)]
struct WatchedDisk(Arc<Mutex<Seen>>);

#[derive(Default)]
struct Seen {
    stamps: HashMap<PathBuf, Stamp>,
    listings: HashMap<PathBuf, Option<Vec<PathBuf>>>,
}

#[derive(PartialEq)]
enum Stamp {
    Absent,
    /// With no time, since files of no interest come and go in it.
    Folder,
    File {
        length: u64,
        modified: Option<SystemTime>,
    },
}

impl Stamp {
    fn of(path: &Path) -> Self {
        match fs::metadata(path) {
            Err(_) => Self::Absent,
            Ok(found) if found.is_dir() => Self::Folder,
            Ok(found) => Self::File { length: found.len(), modified: found.modified().ok() },
        }
    }
}

impl Seen {
    fn is_current(&self) -> bool {
        self.stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
            && self.listings.iter().all(|(path, files)| Disk.pow_files_below(path).ok() == *files)
    }
}

impl WatchedDisk {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for WatchedDisk {
    fn locate(&self, path: &Path) -> io::Result<Entry> {
        self.seen().stamps.entry(path.into()).or_insert_with(|| Stamp::of(path));
        Disk.locate(path)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        Disk.read(file)
    }

    fn pow_files_below(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let files = Disk.pow_files_below(folder);
        self.seen().listings.entry(folder.into()).or_insert_with(|| files.as_ref().ok().cloned());
        files
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        Disk.names_in(folder)
    }
}
