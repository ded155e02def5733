//! A file's bytes, unpacked, with progress.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, PoisonError};

use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::printable;

pub type Bytes = Box<dyn BufRead + Send>;

/// What messages call the file.
pub fn name(path: &str) -> String {
    if path == "-" { "standard input".into() } else { printable(path) }
}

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
    pub const BUFFER: usize = 1 << 16;

    pub fn open(path: &str, exec: &Exec) -> Result<Self> {
        if path == "-" && io::stdin().is_terminal() {
            return Err(Error::input("it is the terminal; pipe the data in"));
        }
        let file = match std::fs::metadata(path) {
            _ if path == "-" => piped(path, || Ok(io::stdin()))?,
            Ok(about) if about.is_dir() => {
                return Err(Error::input("this is a folder, not a file"));
            }
            Ok(about) if about.is_file() => Arc::new(File::open(path).map_err(unreadable)?),
            Ok(_) => piped(path, || File::open(path))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(missing(path)),
            Err(error) => return Err(unreadable(error)),
        };
        Ok(Self { file, exec: exec.clone() })
    }

    /// Of bytes that can be had only once, such as a member of an archive.
    pub fn copy_of(bytes: impl Read, exec: &Exec) -> Result<Self> {
        Ok(Self { file: spooled(Limited::new(bytes))?, exec: exec.clone() })
    }

    /// Its length in bytes, unless it is gzipped.
    pub fn plain_len(&self) -> Option<u64> {
        let mut first = [0; 2];
        let is_gzip = self.file.read_exact_at(&mut first, 0).is_ok() && first == [0x1f, 0x8b];
        self.file.metadata().ok().filter(|_| !is_gzip).map(|about| about.len())
    }

    pub fn bytes(&self) -> Result<Bytes> {
        let len = self.file.metadata().map_err(unreadable)?.len();
        let bytes =
            BufReader::with_capacity(Self::BUFFER, Cursor { source: self.clone(), at: 0, len });
        Ok(match self.plain_len() {
            Some(_) => Box::new(bytes),
            None => Box::new(BufReader::with_capacity(
                Self::BUFFER,
                Limited::new(MultiGzDecoder::new(bytes)),
            )),
        })
    }

    /// The unpacked bytes, for a format that is not read from front to back.
    pub fn seekable(&self) -> Result<File> {
        let file = match self.plain_len() {
            Some(_) => Arc::clone(&self.file),
            None => spooled(self.bytes()?)?,
        };
        let mut file = file.try_clone().map_err(unreadable)?;
        file.rewind().map(|()| file).map_err(unreadable)
    }
}

/// A pipe gives its bytes once, and a restart may need them again, so they are kept for the life
/// of the process.
fn piped<R: Read>(path: &str, open: impl FnOnce() -> io::Result<R>) -> Result<Arc<File>> {
    static PIPED: Mutex<Vec<(String, Arc<File>)>> = Mutex::new(Vec::new());
    let mut piped = PIPED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, file)) = piped.iter().find(|(known, _)| known == path) {
        return Ok(Arc::clone(file));
    }
    let file = spooled(Limited::new(open().map_err(unreadable)?))?;
    piped.push((path.into(), Arc::clone(&file)));
    Ok(file)
}

/// In a nameless temporary file.
fn spooled(bytes: impl Read) -> Result<Arc<File>> {
    let no_room = |error| {
        let folder = printable(&std::env::temp_dir().to_string_lossy());
        Error::failure(format!("cannot copy it to {folder}: {error}; set TMPDIR to another folder"))
    };
    let (mut file, mut bytes) =
        (tempfile::tempfile().map_err(no_room)?, BufReader::with_capacity(1 << 16, bytes));
    loop {
        let some = bytes.fill_buf().map_err(unreadable)?;
        if some.is_empty() {
            return Ok(Arc::new(file));
        }
        let len = file.write_all(some).map(|()| some.len()).map_err(no_room)?;
        bytes.consume(len);
    }
}

pub fn ensure_unpacks_within(bytes: u128, most: u64) -> io::Result<()> {
    match bytes > most.into() {
        true => Err(io::Error::other(format!(
            "it unpacks to more than the limit of {} GB; keep fewer of its rows",
            most / 1_000_000_000
        ))),
        false => Ok(()),
    }
}

pub const MOST_UNPACKED: u64 = 100_000_000_000;

struct Limited<R> {
    bytes: R,
    seen: u128,
}

impl<R> Limited<R> {
    fn new(bytes: R) -> Self {
        Self { bytes, seen: 0 }
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.bytes.read(buffer)?;
        self.seen += read as u128;
        ensure_unpacks_within(self.seen, MOST_UNPACKED).map(|()| read)
    }
}

fn missing(path: &str) -> Error {
    let fashion = path.contains("fashion-mnist");
    Error::input(match fashion {
        true => {
            "no such file. On Debian or Ubuntu, `sudo apt-get install dataset-fashion-mnist` installs Fashion-MNIST. \
             Elsewhere, download it from github.com/zalandoresearch/fashion-mnist, and add \
             `train-images-idx3-ubyte.gz --label-file train-labels-idx1-ubyte.gz` to this command"
        }
        false => "no such file",
    })
}

struct Cursor {
    source: Source,
    at: u64,
    len: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let percent = |at: u64| at * 100 / self.len.max(1);
        let (before, read) = (percent(self.at), self.source.file.read_at(buffer, self.at)?);
        self.at += read as u64;
        if percent(self.at) != before {
            self.source.exec.report(Some(percent(self.at) as f64 / 100.0));
        }
        Ok(read)
    }
}
