//! `sweep.json`, which says which sweep a folder holds. It is written once.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{journal, reports};
use crate::error::{Error, Result};
use crate::preset::Preset;
use crate::result::VERSION;
use crate::schema::from_versioned_json;
use crate::store::files::{shown, stage, write_error};
use crate::store::staging::Access;
use crate::sweep::Plan;
use crate::text::printable;

const FILE_NAME: &str = "sweep.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// The version of `pursuit` that began the sweep.
    version: String,
    /// The text of the preset, with the defaults written out.
    preset: String,
    /// The hash of each file that the sweep reads.
    files: BTreeMap<String, String>,
}

impl Manifest {
    fn of(plan: &Plan) -> Result<Self> {
        let mut files = BTreeMap::new();
        for file in &plan.files {
            files.insert(file.clone(), hash_file(file).map_err(|error| error.at(printable(file)))?);
        }
        Ok(Self { format: FORMAT, version: VERSION.into(), preset: plan.preset.to_toml(), files })
    }

    /// Also returns its preset, parsed.
    fn read(path: &Path) -> Result<(Self, Preset)> {
        let attempt = || {
            let text = fs::read_to_string(path).map_err(|error| Error::input(error.to_string()))?;
            let manifest: Self = from_versioned_json(&text, "sweep", FORMAT)?;
            let preset = Preset::from_toml(&manifest.preset)?;
            Ok((manifest, preset))
        };
        attempt().map_err(|error: Error| error.at(shown(path)))
    }

    /// Fails if the file exists.
    fn write_new(&self, path: &Path) -> io::Result<()> {
        let staged =
            stage(path, Access::Umask, |out| Ok(serde_json::to_writer_pretty(out, self)?))?;
        staged.temporary.as_file().sync_all()?;
        staged.commit(|file| Ok(file.persist_noclobber(path)?))?;
        Ok(())
    }
}

/// The preset of the sweep that a folder holds, if it holds one.
pub fn stored_preset(folder: &Path) -> Result<Option<Preset>> {
    let path = folder.join(FILE_NAME);
    if !path.exists() {
        return Ok(None);
    }
    let (_, preset) = Manifest::read(&path)?;
    Ok(Some(preset))
}

/// Writes `sweep.json` if there is none, and checks `plan` against it. Of several processes that begin
/// at once, one writes the file and all are checked. Returns the version that began the sweep.
pub fn create_or_check(folder: &Path, plan: &Plan) -> Result<String> {
    let ours = Manifest::of(plan)?;
    let refuse = |reason: String| {
        Err(Error::input(format!("{} {reason}; choose another folder for --out", shown(folder))))
    };

    let path = folder.join(FILE_NAME);
    // This is looked for first. Another process writes `sweep.json` before any of these, so if one is
    // there and `sweep.json` is still missing afterwards, it belongs to someone else.
    let mut outputs = reports::NAMES.into_iter().chain([journal::FOLDER_NAME]);
    let existing_output = outputs.find(|name| folder.join(name).exists());
    if !path.exists() {
        if let Some(name) = existing_output {
            return refuse(format!("has its own {name}, and no {FILE_NAME}"));
        }
        if let Err(error) = ours.write_new(&path)
            && !path.exists()
        {
            return Err(write_error(&path, error));
        }
    }

    let (stored, stored_preset) = Manifest::read(&path)?;
    if let Some(key) = first_difference(&stored_preset, &plan.preset) {
        return refuse(format!("holds another sweep, which differs in {}", printable(&key)));
    }
    for (file, hash) in &ours.files {
        if stored.files.get(file) != Some(hash) {
            return refuse(format!(
                "holds a sweep of {}, which has changed since",
                printable(file)
            ));
        }
    }
    Ok(stored.version)
}

/// A key in which two sweeps differ. Values are compared, and not the presets' text, which varies
/// from version to version. The `figure` keys change no trial, so they do not count.
fn first_difference(stored: &Preset, wanted: &Preset) -> Option<String> {
    // A variant's keys may be in only one of the two.
    let mut differences = stored.settings.differences(&wanted.settings);
    differences.extend(wanted.settings.differences(&stored.settings));
    if let Some((key, _)) = differences.into_iter().find(|(key, _)| !key.starts_with("figure.")) {
        return Some(key);
    }

    let mut stored_axes = stored.sweep.swept();
    for axis in wanted.sweep.swept() {
        if stored_axes.next() != Some(axis) {
            return Some(format!("sweep.{}", axis.key));
        }
    }
    if let Some(axis) = stored_axes.next() {
        return Some(format!("sweep.{}", axis.key));
    }
    if stored.sweep.trials() != wanted.sweep.trials() {
        return Some("sweep.trials".into());
    }
    (stored.changes != wanted.changes).then(|| "changes".into())
}

fn hash_file(path: &str) -> Result<String> {
    if path == "-" || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return Err(Error::input("a sweep reads its data again and again, so it needs a file"));
    }
    let attempt = || -> io::Result<_> {
        let mut file = File::open(path)?;
        let mut hasher = Xxh3::new();
        let mut buffer = vec![0; 1 << 16];
        while let len @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..len]);
        }
        Ok(format!("{:016x}", hasher.digest()))
    };
    attempt().map_err(|error| Error::input(error.to_string()))
}
