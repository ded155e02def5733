//! `pursuit generate`: writes a synthetic data set to a file.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::args::Options;
use super::output::emit;
use super::signals;
use crate::data::{self, Dataset, write};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::store::shown;

pub fn generate(
    options: &Options,
    truth_path: Option<&Path>,
    labels_path: Option<&Path>,
    exec: &Exec,
) -> Result<()> {
    signals::die_on_signals();
    let Some(path) = options.out.as_deref() else {
        return Err(Error::input("generate needs --out FILE, or --out - for standard output"));
    };
    let settings = options.spec(options.inputs(&[])?)?.preset.settings;
    if !settings.data.path.is_empty() {
        return Err(Error::input(
            "generate needs a preset with a data.model; this one reads a file",
        ));
    }
    let format = OutputFormat::from_path(path)?;
    let data = data::load(&settings.data, settings.seed, None, exec)?;
    if labels_path.is_some() && data.labels.is_none() {
        return Err(Error::input("--labels: this model has no groups"));
    }

    emit(path, |out| format.write(&data, out))?;
    if let (Some(path), Some(model)) = (truth_path, &data.model) {
        emit(path, |out| write::truth(model, data.table.len(), out))?;
    }
    if let (Some(path), Some(labels)) = (labels_path, &data.labels) {
        emit(path, |out| write::labels(labels, out))?;
    }
    Ok(())
}

/// How the rows are written, as the file's name says.
struct OutputFormat {
    write_rows: fn(&Dataset, &mut dyn Write) -> io::Result<()>,
    is_gzipped: bool,
}

impl OutputFormat {
    /// A name with no extension, such as `-`, gets CSV.
    fn from_path(path: &Path) -> Result<Self> {
        let lowercase = path.to_string_lossy().to_lowercase();
        let name = lowercase.trim_end_matches(".gz").rsplit('/').next().unwrap_or_default();
        let write_rows = match name.rsplit_once('.') {
            Some((_, "npy")) => write::npy,
            Some((_, "csv")) | None => write::csv,
            Some(_) => {
                return Err(Error::input(format!(
                    "--out {}: the name must end in .csv, .csv.gz or .npy",
                    shown(path)
                )));
            }
        };
        Ok(Self { write_rows, is_gzipped: lowercase.ends_with(".gz") })
    }

    fn write(&self, data: &Dataset, out: &mut dyn Write) -> io::Result<()> {
        if !self.is_gzipped {
            return (self.write_rows)(data, out);
        }
        let mut compressed = io::BufWriter::new(GzEncoder::new(out, Compression::fast()));
        (self.write_rows)(data, &mut compressed)?;
        compressed.into_inner()?.finish()?;
        Ok(())
    }
}
