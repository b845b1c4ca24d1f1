//! The files of a data set, whether they lie in a folder, a zip archive or a tar archive.

use std::cell::RefCell;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use zip::ZipArchive;

use super::input::{Input, failure, read_all};
use crate::error::{Error, Result, listed};
use crate::io::text::Source;
use crate::resources::Resources;

/// How far below a folder files are looked for, as in `Cora/raw/`, and how many.
const DEPTH: usize = 3;
const MOST_FILES: usize = 10_000;

pub(in crate::io) struct Bundle {
    pub path: PathBuf,
    members: Vec<Member>,
    zip: Option<RefCell<ZipArchive<Cursor<Vec<u8>>>>>,
    pub resources: Resources,
}

pub(in crate::io) struct Member {
    /// The file's own name, without its folders and without `.gz`.
    pub name: String,
    pub path: PathBuf,
    place: Place,
}

enum Place {
    Disk,
    Zip(usize),
    Memory(Rc<[u8]>),
}

impl Bundle {
    fn new(path: &Path, resources: &Resources) -> Self {
        Self { path: path.into(), members: Vec::new(), zip: None, resources: resources.clone() }
    }

    /// With `deep`, files are also looked for in the folders below.
    pub fn of_folder(path: &Path, deep: bool, resources: &Resources) -> Result<Self> {
        let (mut bundle, mut folders) = (Self::new(path, resources), vec![(path.to_owned(), 0)]);
        let mut seen = 0;
        while let Some((folder, depth)) = folders.pop() {
            for entry in fs::read_dir(&folder).map_err(|error| Error::io(&folder, error))?.flatten() {
                seen += 1;
                match entry.path() {
                    _ if deep && seen > MOST_FILES => {
                        return Err(Error::input(
                            path,
                            "the folder holds too many files; name the data set's own",
                        ));
                    }
                    path if path.is_file() => bundle.add(path, Place::Disk),
                    path if deep && path.is_dir() && depth < DEPTH && !is_hidden(&path) => {
                        folders.push((path, depth + 1))
                    }
                    _ => {}
                }
            }
        }
        Ok(bundle.sorted())
    }

    /// Whether a stream starts as an archive does.
    pub fn is_archive(input: &mut Input) -> Result<bool> {
        let start = input.start()?;
        Ok(start.starts_with(b"PK\x03\x04") || start.get(257..262) == Some(b"ustar"))
    }

    pub fn of_archive(input: Input, resources: &Resources) -> Result<Self> {
        let (path, bytes) = (input.path.clone(), input.into_bytes()?);
        let (mut bundle, damaged) = (Self::new(&path, resources), |error| failure(&path, error));
        if bytes.starts_with(b"PK") {
            let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(error.into()))?;
            for index in 0..zip.len() {
                let name = zip.name_for_index(index).and_then(Result::ok).unwrap_or_default();
                if !name.ends_with('/') {
                    bundle.add(path.join(name.replace('\\', "/").trim_start_matches('/')), Place::Zip(index));
                }
            }
            bundle.zip = Some(zip.into());
        } else {
            for entry in tar::Archive::new(&bytes[..]).entries().map_err(damaged)? {
                let entry = entry.map_err(damaged)?;
                if entry.header().entry_type() == tar::EntryType::Regular {
                    let (name, size) = (path.join(entry.path().map_err(damaged)?), entry.size() as usize);
                    let content = read_all(&name, entry, size, resources)?;
                    bundle.add(name, Place::Memory(content.into()));
                }
            }
        }
        Ok(bundle.sorted())
    }

    fn add(&mut self, path: PathBuf, place: Place) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !is_hidden(&path) {
            self.members.push(Member { name: name.strip_suffix(".gz").unwrap_or(&name).into(), path, place });
        }
    }

    /// A file that lies beside its packed form counts once.
    fn sorted(mut self) -> Self {
        self.members.sort_by(|a, b| a.path.cmp(&b.path));
        self.members.dedup_by(|a, b| a.name == b.name && a.path.parent() == b.path.parent());
        self
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The only member that `marks` a data set, if there is one.
    pub fn unique_member(&self, marks: impl Fn(&str) -> bool) -> Result<Option<&Member>> {
        let found: Vec<&Member> = self.members.iter().filter(|member| marks(&member.name)).collect();
        // PyG keeps a second, cleaned copy of some sets.
        let raw: Vec<&Member> = found
            .iter()
            .copied()
            .filter(|member| member.path.parent().is_some_and(|up| up.ends_with("raw")))
            .collect();
        match (&found[..], &raw[..]) {
            ([], _) => Ok(None),
            ([only], _) => Ok(Some(only)),
            ([first, rest @ ..], [only]) if rest.iter().all(|other| other.name == first.name) => {
                Ok(Some(only))
            }
            _ => {
                let inner = |member: &&Member| {
                    member.path.strip_prefix(&self.path).unwrap_or(&member.path).display().to_string()
                };
                let names = listed(found.iter().map(inner));
                Err(Error::input(
                    &self.path,
                    format!("there are several graphs or data sets: {names}; name one of these files"),
                ))
            }
        }
    }

    /// The member of this name beside `other`.
    pub fn beside(&self, other: &Member, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name && member.path.parent() == other.path.parent())
    }

    pub fn require(&self, other: &Member, name: &str) -> Result<&Member> {
        self.beside(other, name).ok_or_else(|| Error::input(&self.path, missing(name)))
    }

    pub fn open(&self, member: &Member) -> Result<Input> {
        let input = match (&member.place, &self.zip) {
            (Place::Memory(bytes), _) => Input::of_bytes(&member.path, bytes.clone()),
            (Place::Zip(index), Some(zip)) => {
                let mut zip = zip.borrow_mut();
                let file = zip.by_index(*index).map_err(|error| failure(&member.path, error.into()))?;
                let size = file.size() as usize;
                Input::of_bytes(&member.path, read_all(&member.path, file, size, &self.resources)?)
            }
            _ => Input::open(&member.path),
        };
        Ok(input?.with_resources(&self.resources))
    }

    pub fn bytes(&self, member: &Member) -> Result<Vec<u8>> {
        self.open(member)?.into_bytes()
    }

    pub fn text(&self, member: &Member) -> Result<Source> {
        Source::decode(self.open(member)?)
    }
}

pub(in crate::io) fn missing(name: &str) -> String {
    format!("the data set is incomplete: {name} is missing; download it again")
}

/// What macOS and version control leave among files.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}
