//! The files of a data set, whether they lie in a folder, a zip archive or a tar archive.

use std::cell::RefCell;
use std::fs;
use std::io::Cursor;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use zip::ZipArchive;

use super::budget::Budget;
use super::input::{Input, read_all, read_error};
use super::unpacked_name;
use crate::error::{Error, Result, choices};

/// How many levels of subfolders are searched. PyTorch Geometric's `Planetoid/Cora/raw/` has three.
const MAX_DEPTH: usize = 3;
/// How many entries the search of subfolders looks at. It is a judgement: no data set has so many files, and a
/// home folder that was named by mistake is refused quickly.
const MAX_ENTRIES: usize = 10_000;
/// The signature of a zip archive's first file header.
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// The signature of an entry in a zip archive's directory.
const ZIP_ENTRY_MAGIC: &[u8] = b"PK\x01\x02";
/// An estimate of the memory that listing a file takes, beside its path.
const BYTES_PER_MEMBER: usize = 512;
/// The signature of a POSIX tar archive, and where it stands in the first header.
const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_RANGE: Range<usize> = 257..262;

/// A folder or an archive, as a list of files that can be opened.
pub(in crate::io) struct Bundle {
    /// The folder or the archive.
    pub path: PathBuf,
    /// Sorted by their paths.
    members: Vec<Member>,
    /// The archive, if it is a zip. Its members are unpacked only when they are opened.
    zip: Option<RefCell<ZipArchive<Cursor<Vec<u8>>>>>,
    /// What the members, and all that is made of them, count towards.
    pub budget: Budget,
}

/// A file in a [`Bundle`].
pub(in crate::io) struct Member {
    /// The file's name, without its folders and without `.gz` or `.bz2`.
    pub name: String,
    /// The bundle's path, followed by the file's path within the bundle.
    pub path: PathBuf,
    storage: Storage,
}

/// Where a member's bytes are.
enum Storage {
    /// In the file at its path.
    Disk,
    /// In the bundle's zip archive, at this index.
    Zip(usize),
    /// Already unpacked, since a tar archive can only be read from front to back.
    Memory(Rc<[u8]>),
}

impl Member {
    /// Whether both lie in the same folder.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.path.parent() == other.path.parent()
    }
}

impl Bundle {
    fn empty(path: &Path, budget: &Budget) -> Self {
        Self { path: path.into(), members: Vec::new(), zip: None, budget: budget.clone() }
    }

    /// The files in a folder, and if `recursive` those in its subfolders too.
    pub fn of_folder(path: &Path, recursive: bool, budget: &Budget) -> Result<Self> {
        let mut bundle = Self::empty(path, budget);
        let mut pending = vec![(path.to_owned(), 0)];
        let mut entries_seen = 0;
        while let Some((folder, depth)) = pending.pop() {
            let entries = fs::read_dir(&folder).map_err(|error| Error::io(&folder, error))?;
            for entry in entries.flatten() {
                entries_seen += 1;
                if recursive && entries_seen > MAX_ENTRIES {
                    let message = "the folder holds too many files; name the data set's own";
                    return Err(Error::input(path, message));
                }
                let entry = entry.path();
                if entry.is_file() {
                    bundle.add(entry, Storage::Disk)?;
                } else if recursive && entry.is_dir() && depth < MAX_DEPTH && !is_hidden(&entry) {
                    pending.push((entry, depth + 1));
                }
            }
        }
        bundle.sort_members();
        Ok(bundle)
    }

    /// The files in a zip or a tar archive.
    pub fn of_archive(input: Input) -> Result<Self> {
        let mut bundle = Self::empty(&input.path, &input.budget);
        let bytes = input.into_bytes()?;
        bundle.budget.spend(bytes.len(), 1)?;
        // Every record of a zip archive starts with these two letters, even in an archive without files.
        if bytes.starts_with(b"PK") {
            bundle.add_zip(bytes)?;
        } else {
            bundle.add_tar(&bytes)?;
        }
        bundle.sort_members();
        Ok(bundle)
    }

    fn add_zip(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.budget.spend(memchr::memmem::find_iter(&bytes, ZIP_ENTRY_MAGIC).count(), BYTES_PER_MEMBER)?;
        let zip =
            ZipArchive::new(Cursor::new(bytes)).map_err(|error| read_error(&self.path, error.into()))?;
        for index in 0..zip.len() {
            let name = zip.name_for_index(index).and_then(Result::ok).unwrap_or_default();
            let is_folder = name.ends_with('/');
            if !is_folder {
                // Some Windows programs write backslashes.
                let path = self.path.join(name.replace('\\', "/").trim_start_matches('/'));
                self.add(path, Storage::Zip(index))?;
            }
        }
        self.zip = Some(RefCell::new(zip));
        Ok(())
    }

    fn add_tar(&mut self, bytes: &[u8]) -> Result<()> {
        let archive_path = self.path.clone();
        let damaged = |error| read_error(&archive_path, error);
        for entry in tar::Archive::new(bytes).entries().map_err(damaged)? {
            let mut entry = entry.map_err(damaged)?;
            if entry.header().entry_type() == tar::EntryType::Regular {
                let path = archive_path.join(entry.path().map_err(damaged)?);
                let size = entry.size() as usize;
                let content = read_all(&path, &mut entry, size, &self.budget)?;
                self.add(path, Storage::Memory(content.into()))?;
            }
        }
        Ok(())
    }

    /// Lists a file, unless it is hidden.
    fn add(&mut self, path: PathBuf, storage: Storage) -> Result<()> {
        if !is_hidden(&path) {
            // The path, the name, and the archive's own two copies.
            self.budget.spend(path.as_os_str().len(), 4)?;
            self.members.push(Member { name: unpacked_name(&path), path, storage });
        }
        Ok(())
    }

    /// Sorts the members by path. Of `a.csv` and `a.csv.gz` in one folder, only the first is kept.
    fn sort_members(&mut self) {
        self.members.sort_by(|a, b| a.path.cmp(&b.path));
        self.members.dedup_by(|a, b| a.name == b.name && a.is_sibling_of(b));
    }

    /// The files, sorted by their paths.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The member whose name `matches`, if there is one. It is an error if there are several.
    pub fn unique_member(&self, matches: impl Fn(&str) -> bool) -> Result<Option<&Member>> {
        let found: Vec<&Member> = self.members.iter().filter(|member| matches(&member.name)).collect();
        if found.len() <= 1 {
            return Ok(found.first().copied());
        }
        match raw_copy(&found) {
            Some(member) => Ok(Some(member)),
            None => Err(self.ambiguous(&found)),
        }
    }

    /// The error for a bundle in which each of the `candidates` could be meant.
    fn ambiguous(&self, candidates: &[&Member]) -> Error {
        let names = choices(candidates.iter().map(|member| {
            let within_bundle = member.path.strip_prefix(&self.path).unwrap_or(&member.path);
            within_bundle.display().to_string()
        }));
        let message = format!("there are several graphs or data sets: {names}; name one of these files");
        Error::input(&self.path, message)
    }

    /// The member of this name in the same folder as `other`.
    pub fn sibling(&self, other: &Member, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name && member.is_sibling_of(other))
    }

    /// As [`sibling`](Self::sibling), for a file without which the data set is incomplete.
    pub fn require_sibling(&self, other: &Member, name: &str) -> Result<&Member> {
        self.sibling(other, name).ok_or_else(|| Error::input(&self.path, missing_file_message(name)))
    }

    /// Opens a member, to be read within the bundle's memory limit.
    pub fn open(&self, member: &Member) -> Result<Input> {
        let path = &member.path;
        let budget = &self.budget;
        match &member.storage {
            Storage::Disk => Input::open_within(path, budget),
            Storage::Memory(bytes) => Input::of_bytes(path, bytes.clone(), budget),
            Storage::Zip(index) => {
                let mut zip = self.zip.as_ref().expect("the member is of this bundle").borrow_mut();
                let mut file = zip.by_index(*index).map_err(|error| read_error(path, error.into()))?;
                let size = file.size() as usize;
                Input::of_bytes(path, read_all(path, &mut file, size, budget)?, budget)
            }
        }
    }

    /// A member's whole content.
    pub fn bytes(&self, member: &Member) -> Result<Vec<u8>> {
        self.open(member)?.into_bytes()
    }
}

/// Whether these are the first bytes of a zip or a tar archive.
pub(in crate::io) fn starts_archive(head: &[u8]) -> bool {
    head.starts_with(ZIP_MAGIC) || head.get(TAR_MAGIC_RANGE) == Some(TAR_MAGIC)
}

/// PyTorch Geometric keeps some data sets twice: as published in `raw/`, and as a cleaned copy. If the
/// `candidates` are such copies of one file, this is the published one.
fn raw_copy<'a>(candidates: &[&'a Member]) -> Option<&'a Member> {
    let same_name = candidates.iter().all(|member| member.name == candidates[0].name);
    let is_raw = |member: &&Member| member.path.parent().is_some_and(|folder| folder.ends_with("raw"));
    let raw: Vec<&Member> = candidates.iter().copied().filter(is_raw).collect();
    if same_name && raw.len() == 1 { Some(raw[0]) } else { None }
}

/// What to say when a data set lacks the file `name`.
pub(in crate::io) fn missing_file_message(name: &str) -> String {
    format!("the data set is incomplete: {name} is missing; download it again")
}

/// Whether this is something that macOS or version control leaves among a user's files.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}
