//! Arrow files and streams. Feather is another name for the files.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use arrow_ipc::reader::{FileReader, StreamReader};

use crate::error::{Error, Result};
use crate::limits;
use crate::raw::RawTable;
use crate::source::Wanted;
use crate::source::stream::Stream;

pub(in crate::source) fn read(
    path: &Path,
    file: File,
    name: &str,
    wanted: Wanted<'_>,
    stream: &mut Stream<'_>,
) -> Result<RawTable> {
    let bytes = file.metadata().map_or(0, |metadata| metadata.len());
    let mut file = BufReader::new(file);
    let is_file = array(&mut file).is_ok_and(|start| start == *b"ARROW1\0\0");
    let mut size = Size::default();
    // What is wrong with a damaged file is for the library to say.
    let _ = size.add_messages(&mut file, if is_file { 8 } else { 0 });
    limits::check_cells(size.rows, size.columns.min(limits::COLUMNS), bytes)
        .and_then(|()| limits::check_unpacked(size.unpacked, bytes))
        .map_err(|cause| Error::file(path, cause))?;
    file.rewind().map_err(|error| Error::file(path, error))?;

    let fault = |error| {
        let cause = format_args!("the file is cut short, or is not Arrow ({error})");
        Error::file(path, cause)
    };
    let table = RawTable::empty(name, path.display());
    if is_file {
        let batches = FileReader::try_new(file, None).map_err(fault)?;
        super::read(table, batches.schema().fields(), batches, wanted, stream)
    } else {
        let batches = StreamReader::try_new(file, None).map_err(fault)?;
        super::read(table, batches.schema().fields(), batches, wanted, stream)
    }
}

/// What the batches say of themselves. The library would unpack one whole, whatever its size.
#[derive(Default)]
struct Size {
    rows: usize,
    columns: usize,
    unpacked: u64,
}

impl Size {
    fn add_messages(&mut self, file: &mut BufReader<File>, mut start: u64) -> Option<()> {
        loop {
            file.seek(SeekFrom::Start(start)).ok()?;
            // Marks of continuation and padding come before the length.
            let mut words = (0..16).map_while(|_| array(file).ok().map(i32::from_le_bytes));
            let len = words.find(|&word| word > 0)?;
            let mut bytes = Vec::new();
            file.by_ref()
                .take(len as u64)
                .read_to_end(&mut bytes)
                .ok()?;
            let message = arrow_ipc::root_as_message(&bytes).ok()?;
            let body = file.stream_position().ok()?;
            start = body.checked_add(message.bodyLength().try_into().ok()?)?;
            let batch = message.header_as_record_batch();
            if let Some(batch) = batch {
                self.rows = self.rows.saturating_add(batch.length() as usize);
                self.columns = batch.nodes()?.len();
            }
            let batch = batch.or_else(|| message.header_as_dictionary_batch()?.data());
            let packed = batch.filter(|batch| batch.compression().is_some());
            for buffer in packed
                .and_then(|batch| batch.buffers())
                .into_iter()
                .flatten()
            {
                if buffer.length() > 0 {
                    let start = body.checked_add_signed(buffer.offset())?;
                    file.seek(SeekFrom::Start(start)).ok()?;
                    let len = i64::from_le_bytes(array(file).ok()?).max(0);
                    self.unpacked = self.unpacked.saturating_add(len as u64);
                }
            }
        }
    }
}

fn array<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}
