//! Gives a file's bytes any number of times, even if it is gzipped or a pipe, and reports progress.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::printable;

/// The limit on unpacked bytes, which keeps a small archive from filling the disk.
pub const MOST_UNPACKED: u64 = 100_000_000_000;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// A reader of a file's unpacked bytes.
pub type Bytes = Box<dyn BufRead + Send>;

/// What messages call the file.
pub fn name(path: &str) -> String {
    if path == "-" { "standard input".into() } else { printable(path) }
}

/// Turns a failure to read into a message for the user.
pub fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::input("the file ends too early; was it cut short?"),
        io::ErrorKind::OutOfMemory => Error::input("it is too large for this machine's memory"),
        _ => Error::input(error.to_string()),
    }
}

/// A file that can be read from its start any number of times.
#[derive(Clone)]
pub struct Source {
    file: Arc<File>,
    pub exec: Exec,
}

impl Source {
    /// How many bytes are read from the file at a time.
    pub const BUFFER: usize = 1 << 16;

    /// Opens a file, or standard input if the path is `-`.
    pub fn open(path: &str, exec: &Exec) -> Result<Self> {
        if path == "-" && io::stdin().is_terminal() {
            return Err(Error::input("it is the terminal; pipe the data in"));
        }
        let file = match std::fs::metadata(path) {
            _ if path == "-" => copy_of_pipe(path, || Ok(io::stdin()))?,
            Ok(metadata) if metadata.is_dir() => {
                return Err(Error::input("this is a folder, not a file"));
            }
            Ok(metadata) if metadata.is_file() => Arc::new(File::open(path).map_err(unreadable)?),
            Ok(_) => copy_of_pipe(path, || File::open(path))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(not_found(path)),
            Err(error) => return Err(unreadable(error)),
        };
        Ok(Self { file, exec: exec.clone() })
    }

    pub fn of_file(file: File, exec: &Exec) -> Self {
        Self { file: Arc::new(file), exec: exec.clone() }
    }

    /// Makes a temporary copy of bytes that can be read only once, such as a member of an archive.
    pub fn copy_of(bytes: &mut dyn Read, exec: &Exec) -> Result<Self> {
        Ok(Self { file: temporary_copy(&mut SizeLimited::new(bytes))?, exec: exec.clone() })
    }

    /// The file's length in bytes, unless it is gzipped.
    pub fn plain_len(&self) -> Option<u64> {
        let mut magic = [0; 2];
        if self.file.read_exact_at(&mut magic, 0).is_ok() && magic == GZIP_MAGIC {
            return None;
        }
        Some(self.file.metadata().ok()?.len())
    }

    /// A new reader of the unpacked bytes, from their start.
    pub fn bytes(&self) -> Result<Bytes> {
        let len = self.file.metadata().map_err(unreadable)?.len();
        let reader = ProgressReader { source: self.clone(), offset: 0, len };
        let stored = BufReader::with_capacity(Self::BUFFER, reader);
        if self.plain_len().is_some() {
            return Ok(Box::new(stored));
        }
        let unpacked = SizeLimited::new(MultiGzDecoder::new(stored));
        Ok(Box::new(BufReader::with_capacity(Self::BUFFER, unpacked)))
    }

    /// The unpacked bytes as a file, for a format that is not read from front to back.
    pub fn seekable(&self) -> Result<File> {
        let shared = match self.plain_len() {
            Some(_) => Arc::clone(&self.file),
            None => temporary_copy(&mut self.bytes()?)?,
        };
        let mut file = shared.try_clone().map_err(unreadable)?;
        file.rewind().map_err(unreadable)?;
        Ok(file)
    }
}

/// A pipe gives its bytes once, and a restart may need them again. So its copy is kept for the life
/// of the process.
fn copy_of_pipe<R: Read>(path: &str, open: impl FnOnce() -> io::Result<R>) -> Result<Arc<File>> {
    static COPIES: Mutex<Vec<(String, Arc<File>)>> = Mutex::new(Vec::new());
    let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, file)) = copies.iter().find(|(known, _)| known == path) {
        return Ok(Arc::clone(file));
    }
    let file = temporary_copy(&mut SizeLimited::new(open().map_err(unreadable)?))?;
    copies.push((path.into(), Arc::clone(&file)));
    Ok(file)
}

/// Copies bytes to a nameless temporary file. Unlike `io::copy`, this tells a failure to read, which
/// is the input's fault, from a failure to write.
fn temporary_copy(bytes: &mut dyn Read) -> Result<Arc<File>> {
    let cannot_write = |error| {
        let folder = printable(&std::env::temp_dir().to_string_lossy());
        Error::failure(format!("cannot copy it to {folder}: {error}; set TMPDIR to another folder"))
    };
    let mut file = tempfile::tempfile().map_err(cannot_write)?;
    let mut reader = BufReader::with_capacity(Source::BUFFER, bytes);
    loop {
        let buffer = reader.fill_buf().map_err(unreadable)?;
        let len = buffer.len();
        if len == 0 {
            return Ok(Arc::new(file));
        }
        file.write_all(buffer).map_err(cannot_write)?;
        reader.consume(len);
    }
}

pub fn ensure_unpacks_within(bytes: u128, limit: u64) -> io::Result<()> {
    if bytes <= limit.into() {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it unpacks to more than the limit of {} GB; keep fewer of its rows",
        limit / 1_000_000_000
    )))
}

/// A reader that fails once it has given more than [`MOST_UNPACKED`] bytes.
struct SizeLimited<R> {
    reader: R,
    bytes_read: u128,
}

impl<R> SizeLimited<R> {
    fn new(reader: R) -> Self {
        Self { reader, bytes_read: 0 }
    }
}

impl<R: Read> Read for SizeLimited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        self.bytes_read += read as u128;
        ensure_unpacks_within(self.bytes_read, MOST_UNPACKED)?;
        Ok(read)
    }
}

fn not_found(path: &str) -> Error {
    // Built-in presets name files in this folder, which the user may not have installed.
    if Path::new(path).parent().is_some_and(|folder| folder.ends_with("fashion-mnist")) {
        return Error::input(
            "no such file. On Debian or Ubuntu, `sudo apt-get install dataset-fashion-mnist` installs Fashion-MNIST. \
             Elsewhere, download it from github.com/zalandoresearch/fashion-mnist, and add \
             `train-images-idx3-ubyte.gz --label-file train-labels-idx1-ubyte.gz` to this command",
        );
    }
    Error::input("no such file")
}

/// Reads the stored bytes, and reports each further per cent of them. It keeps its own offset, so
/// that several readers can share the file.
struct ProgressReader {
    source: Source,
    offset: u64,
    len: u64,
}

impl ProgressReader {
    fn percent(&self) -> u64 {
        self.offset * 100 / self.len.max(1)
    }
}

impl Read for ProgressReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let percent_before = self.percent();
        let read = self.source.file.read_at(buffer, self.offset)?;
        self.offset += read as u64;
        if self.percent() != percent_before {
            self.source.exec.report(Some(self.percent() as f64 / 100.0));
        }
        Ok(read)
    }
}
