//! A file's bytes, unpacked, with progress.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, PoisonError};

use flate2::bufread::MultiGzDecoder;

use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::printable;

pub type Bytes = Box<dyn BufRead>;

/// What messages call the file.
pub fn name(path: &str) -> String {
    if path == "-" { "standard input".into() } else { printable(path) }
}

pub fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::input("the file ends too early; was it cut short?"),
        _ => Error::input(error.to_string()),
    }
}

/// A file that can be read from its start any number of times.
pub struct Source(Arc<File>);

impl Source {
    pub fn open(path: &str) -> Result<Self> {
        if path == "-" && io::stdin().is_terminal() {
            return Err(Error::input("it is the terminal; pipe the data in"));
        }
        if path == "-" {
            return Self::spooled(path, || Ok(io::stdin()));
        }
        match std::fs::metadata(path) {
            Ok(about) if about.is_dir() => Err(Error::input("this is a folder, not a file")),
            Ok(about) if about.is_file() => {
                Ok(Self(Arc::new(File::open(path).map_err(unreadable)?)))
            }
            Ok(_) => Self::spooled(path, || File::open(path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(missing(path)),
            Err(error) => Err(unreadable(error)),
        }
    }

    /// A pipe gives its bytes once, and a restart may need them again, so they go to a nameless
    /// temporary file for the life of the process.
    fn spooled<R: Read>(path: &str, open: impl FnOnce() -> io::Result<R>) -> Result<Self> {
        static SPOOLED: Mutex<Vec<(String, Arc<File>)>> = Mutex::new(Vec::new());
        let mut spooled = SPOOLED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, file)) = spooled.iter().find(|(known, _)| known == path) {
            return Ok(Self(Arc::clone(file)));
        }
        let mut pipe = open().map_err(unreadable)?;
        let file = tempfile::tempfile()
            .and_then(|mut file| io::copy(&mut pipe, &mut file).map(|_| Arc::new(file)))
            .map_err(|error| {
                Error::failure(format!("cannot copy it to a temporary file: {error}"))
            })?;
        spooled.push((path.into(), Arc::clone(&file)));
        Ok(Self(file))
    }

    pub fn bytes(&self, exec: &Exec) -> Result<Bytes> {
        const BUFFER: usize = 1 << 16;
        let len = self.0.metadata().map_err(unreadable)?.len();
        let cursor = Cursor { file: Arc::clone(&self.0), at: 0, len, exec: exec.clone() };
        let mut bytes = BufReader::with_capacity(BUFFER, cursor);
        Ok(match bytes.fill_buf().map_err(unreadable)? {
            [0x1f, 0x8b, ..] => {
                Box::new(BufReader::with_capacity(BUFFER, MultiGzDecoder::new(bytes)))
            }
            _ => Box::new(bytes),
        })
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
    file: Arc<File>,
    at: u64,
    len: u64,
    exec: Exec,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let percent = |at: u64| at * 100 / self.len.max(1);
        let (before, read) = (percent(self.at), self.file.read_at(buffer, self.at)?);
        self.at += read as u64;
        if percent(self.at) != before {
            self.exec.report(Some(percent(self.at) as f64 / 100.0));
        }
        Ok(read)
    }
}
