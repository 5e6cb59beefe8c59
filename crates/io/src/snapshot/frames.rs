//! A file as a run of small frames, each with a checksum. This is the only user of bincode.
//!
//! No frame is larger than a limit and no list is longer than the file could hold, so a damaged
//! file cannot ask for much memory.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use bincode::config::{self, Config};
use bincode::{BorrowDecode, Encode};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Also ends the file, so that one that is cut short is known at once.
pub(crate) const MAGIC: &[u8; 16] = b"relsep snapshot\0";
pub(super) const VERSION: u32 = 2;
/// The bytes of items in a frame: few enough to stay in the cache from checksum to copy.
const ITEM_BYTES: usize = 1 << 16;
const FRAME_BYTES: usize = 2 * ITEM_BYTES;

fn config() -> impl Config {
    config::standard()
        .with_fixed_int_encoding()
        .with_limit::<FRAME_BYTES>()
}

pub(super) fn damaged() -> io::Error {
    io::Error::new(
        ErrorKind::InvalidData,
        "the snapshot is damaged; pack it again",
    )
}

pub(super) fn require(holds: bool) -> io::Result<()> {
    holds.then_some(()).ok_or_else(damaged)
}

/// What a list may hold. Its items are stored end to end, so that reading them is a plain copy.
pub(super) trait Item: Copy + Default + Send {
    const BYTES: usize;
    fn encode(items: &[Self]) -> Vec<u8>;
    fn decode(bytes: &[u8], items: &mut [Self]);
}

macro_rules! items {
    ($($item:ty as $stored:ty),*) => {$(
        impl Item for $item {
            const BYTES: usize = size_of::<$stored>();

            fn encode(items: &[Self]) -> Vec<u8> {
                items.iter().flat_map(|&item| (item as $stored).to_le_bytes()).collect()
            }

            fn decode(bytes: &[u8], items: &mut [Self]) {
                for (item, &stored) in items.iter_mut().zip(bytes.as_chunks().0) {
                    *item = <$stored>::from_le_bytes(stored) as Self;
                }
            }
        }
    )*};
}

items!(u8 as u8, u32 as u32, i64 as i64, f64 as f64, usize as u64);

pub(super) struct Writer<'a>(&'a mut dyn Write);

impl<'a> Writer<'a> {
    pub(super) fn start(out: &'a mut dyn Write) -> io::Result<Self> {
        out.write_all(MAGIC)?;
        out.write_all(&VERSION.to_le_bytes())?;
        Ok(Self(out))
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.0.write_all(MAGIC)
    }

    pub(super) fn value(&mut self, value: impl Encode) -> io::Result<()> {
        let frame = bincode::encode_to_vec(value, config()).map_err(io::Error::other)?;
        self.0.write_all(&(frame.len() as u32).to_le_bytes())?;
        self.0.write_all(&crc32fast::hash(&frame).to_le_bytes())?;
        self.0.write_all(&frame)
    }

    pub(super) fn list<T: Item>(&mut self, items: &[T]) -> io::Result<()> {
        self.value(items.len())?;
        items
            .chunks(ITEM_BYTES / T::BYTES)
            .try_for_each(|chunk| self.value(T::encode(chunk)))
    }

    /// As JSON, whose named fields let later releases add to it.
    pub(super) fn document(&mut self, document: &impl Serialize) -> io::Result<()> {
        self.list(&serde_json::to_vec(document)?)
    }
}

pub(super) struct Reader {
    file: BufReader<File>,
    pub(super) version: u32,
    size: u64,
    frame: Frame,
}

#[derive(Default)]
struct Frame {
    bytes: Vec<u8>,
    checksum: u32,
}

fn word(file: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes).map_err(|_| damaged())?;
    Ok(u32::from_le_bytes(bytes))
}

impl Frame {
    fn fill(&mut self, file: &mut impl Read) -> io::Result<()> {
        let len = word(file)? as usize;
        require(len <= FRAME_BYTES)?;
        self.checksum = word(file)?;
        self.bytes.resize(len, 0);
        file.read_exact(&mut self.bytes).map_err(|_| damaged())
    }

    fn decode<'a, T: BorrowDecode<'a, ()>>(&'a self) -> io::Result<T> {
        require(crc32fast::hash(&self.bytes) == self.checksum)?;
        let decoded = bincode::borrow_decode_from_slice(&self.bytes, config());
        decoded.map(|(value, _)| value).map_err(|_| damaged())
    }
}

impl Reader {
    pub(super) fn start(mut file: File) -> io::Result<Self> {
        let (size, mut end) = (file.metadata()?.len(), [0; MAGIC.len()]);
        if size > 2 * MAGIC.len() as u64 {
            file.seek(SeekFrom::End(-(MAGIC.len() as i64)))?;
            file.read_exact(&mut end)?;
        }
        if end != *MAGIC {
            return Err(io::Error::other(
                "the snapshot is cut short; pack or copy it again",
            ));
        }
        file.seek(SeekFrom::Start(MAGIC.len() as u64))?;
        let mut reader = Self {
            file: BufReader::new(file),
            version: VERSION,
            size,
            frame: Frame::default(),
        };
        match word(&mut reader.file)? {
            version @ 1..=VERSION => Ok(Self { version, ..reader }),
            other => Err(io::Error::other(format!(
                "the snapshot has format version {other}, and this release reads up to \
                 {VERSION}; upgrade relsep"
            ))),
        }
    }

    pub(super) fn value<'a, T: BorrowDecode<'a, ()>>(&'a mut self) -> io::Result<T> {
        self.frame.fill(&mut self.file)?;
        self.frame.decode()
    }

    /// Threads take turns at the file, as most of the time goes on first touching the list's memory.
    pub(super) fn list<T: Item>(&mut self) -> io::Result<Vec<T>> {
        let len: usize = self.value()?;
        require(len as u64 <= self.size / T::BYTES as u64)?;
        let mut items = vec![T::default(); len];
        let chunks = items.chunks_mut(ITEM_BYTES / T::BYTES);
        let turns = (0..chunks.len()).into_par_iter().with_min_len(2);
        let next = Mutex::new((&mut self.file, chunks));
        turns.try_for_each_init(Frame::default, |frame, _| {
            let mut next = next.lock().map_err(|_| damaged())?;
            frame.fill(next.0)?;
            let chunk = next.1.next().unwrap_or_default();
            drop(next);
            let bytes: &[u8] = frame.decode()?;
            require(bytes.len() == chunk.len() * T::BYTES).map(|()| T::decode(bytes, chunk))
        })?;
        Ok(items)
    }

    pub(super) fn document<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        serde_json::from_slice(&self.list()?).map_err(|_| damaged())
    }
}
