//! Reading from the disk, and writing to it so that a file is always whole.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use atomic_write_file::AtomicWriteFile;
use ignore::{DirEntry, WalkBuilder};

use super::failure::{Failure, Outcome};
use crate::load::Workspace;
use crate::source::{Entry, EntryKind, FileId, Files, MAX_FILE_BYTES, SourceFile, decode, is_pow};

/// The computer's own files.
pub struct Disk;

impl Files for Disk {
    fn locate(&self, path: &Path) -> io::Result<Entry> {
        let path = or_here(path);
        let kind = match fs::metadata(path)? {
            found if found.is_file() => EntryKind::File,
            found if found.is_dir() => EntryKind::Folder,
            _ => return Ok(Entry { real_path: path.into(), kind: EntryKind::Special }),
        };
        Ok(Entry { real_path: fs::canonicalize(path)?, kind })
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        read_capped(File::open(file)?)
    }

    fn pow_files_below(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let root = fs::canonicalize(folder)?;
        // Within a repository, git reads no `.gitignore` above its top; elsewhere any one counts.
        let in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
        let followed = Mutex::default();
        let walk = WalkBuilder::new(folder)
            .ignore(false)
            .git_global(false)
            .require_git(in_repository)
            .follow_links(true)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| is_new_ground(entry, &root, &followed))
            .build();
        let mut files = Vec::new();
        for entry in walk {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    files.push(entry.into_path());
                }
                Ok(_) => {}
                Err(error) => files.extend(stumbled_on(error)?),
            }
        }
        files.retain(|file| is_pow(file));
        Ok(files)
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(or_here(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }
}

fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// A link to a folder is followed once, and not at all if it leads into or above the walk.
fn is_new_ground(entry: &DirEntry, root: &Path, followed: &Mutex<HashSet<PathBuf>>) -> bool {
    if !entry.path_is_symlink() || !entry.path().is_dir() {
        return true;
    }
    fs::canonicalize(entry.path()).is_ok_and(|target| {
        !target.starts_with(root)
            && !root.starts_with(&target)
            && followed.lock().is_ok_and(|mut followed| followed.insert(target))
    })
}

/// A link that leads nowhere is listed, so that it is reported if it bears a `.pow` name. A folder
/// that cannot be opened ends the walk, since its files would otherwise go unchecked.
fn stumbled_on(error: ignore::Error) -> io::Result<Option<PathBuf>> {
    match error {
        ignore::Error::WithDepth { err, .. } => stumbled_on(*err),
        ignore::Error::WithPath { path, .. } if path.is_dir() => match fs::read_dir(&path) {
            Err(error) => Err(io::Error::other(format!("`{}`: {error}", path.display()))),
            Ok(_) => Ok(None),
        },
        ignore::Error::WithPath { path, .. } => {
            let hidden =
                path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
            Ok((!hidden).then_some(path))
        }
        _ => Ok(None),
    }
}

/// Reads to the end, or to one byte past the limit on a file's size.
pub(crate) fn read_capped(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(8 << 10);
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Creates or replaces a file in one step. A link stays a link, and permissions stay as they are.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Outcome {
    let write = || {
        let real_path = link_target(path)?;
        match fs::metadata(&real_path) {
            Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            _ => {}
        }
        let mut file = AtomicWriteFile::open(real_path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(|error| Failure::io(&format!("write `{}`", path.display()), &error))
}

/// Where a path leads, whether or not a file is there yet.
pub(crate) fn link_target(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => match fs::read_link(path) {
            Ok(target) => link_target(&path.with_file_name(target)),
            Err(_) => Ok(path.into()),
        },
        resolved => resolved,
    }
}

/// Where one of the user's own files is on the disk.
pub(crate) fn own_path(workspace: &Workspace, file: FileId) -> Option<&Path> {
    workspace.place(file).filter(|place| !place.built_in).map(|place| &*place.real_path)
}

/// Saves new text for a file in the encoding that it came in, unless it has changed since `old`
/// was read.
pub(crate) fn rewrite(workspace: &Workspace, old: &SourceFile, text: &str) -> Outcome {
    let refuse = |why: &str| Failure::call(format!("cannot write `{}`: {why}", old.name));
    let path = own_path(workspace, old.id).ok_or_else(|| refuse("it is not a file of yours"))?;
    match Disk.read(path).map(|bytes| decode(&bytes)) {
        Ok(saved) if saved.text == old.text && saved.flaw.is_none() => {
            write_atomically(path, &saved.encode(text))
        }
        _ => Err(refuse("something else changed it meanwhile")),
    }
}
