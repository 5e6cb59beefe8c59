//! A file in a folder or zip archive, and its bytes once they are unpacked.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::limits;

/// The most levels of folders. Past them, as in a loop of links, a folder is listed as a file.
const DEPTH: usize = 12;

type Archive = Arc<Mutex<ZipArchive<BufReader<File>>>>;

#[derive(Clone)]
pub(super) struct Entry {
    /// An archive stands in this as a folder would.
    pub(super) path: PathBuf,
    member: Option<(Archive, usize)>,
}

/// The plain bytes of an entry, not yet read.
pub(super) struct Opened {
    pub(super) file: File,
    /// The first few, which tell the format. Looking into a pipe would use it up, so it has none.
    pub(super) start: Vec<u8>,
}

impl Entry {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, member: None }
    }

    pub(super) fn is_on_disk(&self) -> bool {
        self.member.is_none()
    }

    /// The files below a folder, sorted. A folder that is hidden or cannot be listed counts as one.
    pub(super) fn below(folder: &Path) -> Result<Vec<Self>> {
        fn list(folder: &Path, depth: usize) -> io::Result<Vec<Entry>> {
            let mut all = Vec::new();
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                let path = entry.path();
                // Opening a pipe would wait for a writer, so only its extension makes it a table.
                if path.extension().is_none() && path.exists() && !path.is_file() && !path.is_dir()
                {
                    continue;
                }
                let enters = depth < DEPTH && !is_hidden && path.is_dir();
                match enters.then(|| list(&path, depth + 1)) {
                    Some(Ok(inner)) => all.extend(inner),
                    _ => all.push(Entry::new(path)),
                }
            }
            Ok(all)
        }
        let mut all = list(folder, 0).map_err(|error| Error::file(folder, error))?;
        all.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(all)
    }

    /// The files in this zip archive, sorted.
    pub(super) fn members(&self) -> Result<Vec<Self>> {
        let fault = |cause: &dyn std::fmt::Display| Error::file(&self.path, cause);
        if !self.is_on_disk() {
            return Err(fault(
                &"an archive within an archive is not read; unpack the outer one",
            ));
        }
        let file = self.open()?.file;
        let packed = file.metadata().map_or(0, |metadata| metadata.len());
        let archive = ZipArchive::new(BufReader::new(file)).map_err(|error| {
            fault(&format_args!(
                "the file is cut short, or is not a zip archive ({error})"
            ))
        })?;
        if archive.has_duplicate_names() {
            return Err(fault(&"two of its files have the same name"));
        }
        limits::check_unpacked(unpacked_size(&archive), packed).map_err(|cause| fault(&cause))?;
        let names = archive
            .file_names()
            .map(|name| Ok(name?.replace('\\', "/")));
        let names: zip::result::ZipResult<Vec<_>> = names.collect();
        let names = names.map_err(|error| fault(&error))?.into_iter();
        let archive = Arc::new(Mutex::new(archive));
        let member = |(index, name): (usize, String)| {
            let steps = Path::new(&name).components();
            let steps = steps.filter(|step| matches!(step, Component::Normal(_)));
            Self {
                path: self.path.join(steps.collect::<PathBuf>()),
                member: Some((archive.clone(), index)),
            }
        };
        let files = names.enumerate().filter(|(_, name)| !name.ends_with('/'));
        let mut members: Vec<_> = files.map(member).collect();
        members.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(members)
    }

    /// What is packed goes to a temporary file with no name, so that every reader has a plain one.
    pub(super) fn open(&self) -> Result<Opened> {
        self.try_open().map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::file(&self.path, "the file is cut short"),
            _ => Error::file(&self.path, error),
        })
    }

    fn try_open(&self) -> io::Result<Opened> {
        let Opened { file, start } = Opened::new(match &self.member {
            None => File::open(&self.path)?,
            Some((archive, index)) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                let member = archive.by_index(*index)?;
                let size = member.size();
                spool(member, || Ok(size))?
            }
        })?;
        let consumed = || (&file).stream_position();
        match start[..] {
            [0x1f, 0x8b, ..] => Opened::new(spool(MultiGzDecoder::new(&file), consumed)?),
            // The second is a frame to skip, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Opened::new(spool(zstd::Decoder::new(&file)?, consumed)?)
            }
            _ => Ok(Opened { file, start }),
        }
    }
}

impl Opened {
    fn new(mut file: File) -> io::Result<Self> {
        let mut start = Vec::new();
        let metadata = file.metadata()?;
        if metadata.is_file() || metadata.is_dir() {
            (&file).take(16).read_to_end(&mut start)?;
            file.rewind()?;
        }
        Ok(Self { file, start })
    }
}

/// The size that an archive declares. The library stops at a member that is larger.
pub(in crate::source) fn unpacked_size(archive: &ZipArchive<impl Read + Seek>) -> u64 {
    let members = (0..archive.len()).flat_map(|index| archive.by_index_data(index));
    members.fold(0, |sum, member| sum.saturating_add(member.size()))
}

/// `packed` gives the number of bytes that those so far have come from.
fn spool(mut bytes: impl Read, packed: impl Fn() -> io::Result<u64>) -> io::Result<File> {
    let no_room = |error| {
        let folder = std::env::temp_dir();
        io::Error::other(format!(
            "it cannot be unpacked in {}: {error}",
            folder.display()
        ))
    };
    let mut file = tempfile::tempfile().map_err(no_room)?;
    let (mut chunk, mut len) = (Vec::new(), 0);
    while bytes.by_ref().take(1 << 18).read_to_end(&mut chunk)? > 0 {
        len += chunk.len() as u64;
        limits::check_unpacked(len, packed()?).map_err(io::Error::other)?;
        io::Write::write_all(&mut file, &chunk).map_err(no_room)?;
        chunk.clear();
    }
    file.rewind().map(|()| file)
}
