//! `pursuit generate`: a synthetic data set as a file.

use std::io;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::args::Options;
use super::output::emit;
use super::signals;
use crate::data::{self, write};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::store::shown;

pub fn generate(
    options: &Options,
    truth: Option<&Path>,
    labels: Option<&Path>,
    exec: &Exec,
) -> Result<()> {
    signals::exit_on_signals();
    let out = options
        .out
        .as_deref()
        .ok_or_else(|| Error::input("generate needs --out FILE, or --out - for standard output"))?;
    let settings = options.spec(None)?.preset.settings;
    if !settings.data.path.is_empty() {
        return Err(Error::input(
            "generate needs a preset with a data.model; this one reads a file",
        ));
    }
    let name = out.to_string_lossy().to_lowercase();
    let format = match name
        .trim_end_matches(".gz")
        .rsplit('/')
        .next()
        .and_then(|name| name.rsplit_once('.'))
    {
        Some((_, "npy")) => write::npy,
        Some((_, "csv")) | None => write::csv,
        Some(_) => {
            return Err(Error::input(format!(
                "--out {}: the name must end in .csv, .csv.gz or .npy",
                shown(out)
            )));
        }
    };
    let data = data::load(&settings.data, settings.seed, None, exec)?;
    if labels.is_some() && data.labels.is_none() {
        return Err(Error::input("--labels: this model has no groups"));
    }

    emit(out, |out| {
        if !name.ends_with(".gz") {
            return format(&data, out);
        }
        let mut packed = io::BufWriter::new(GzEncoder::new(out, Compression::fast()));
        format(&data, &mut packed)?;
        packed.into_inner()?.finish().map(drop)
    })?;
    if let Some((path, model)) = truth.zip(data.model.as_ref()) {
        emit(path, |out| write::truth(model, data.table.len(), out))?;
    }
    if let Some((path, labels)) = labels.zip(data.labels.as_ref()) {
        emit(path, |out| write::labels(labels, out))?;
    }
    Ok(())
}
