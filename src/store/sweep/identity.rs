//! `sweep.json`, which says what sweep a folder holds. It is written once.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::DERIVED;
use crate::error::{Error, Result};
use crate::preset::Preset;
use crate::schema::from_versioned_json;
use crate::store::{shown, staged, unwritable};
use crate::sweep::Plan;
use crate::text::printable;

const NAME: &str = "sweep.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Identity {
    format: u32,
    /// Of the program that began it.
    version: String,
    /// Its text, with the defaults written out.
    preset: String,
    /// The hash of each file that it reads.
    files: BTreeMap<String, String>,
}

fn read(folder: &Path) -> Result<(Identity, Preset)> {
    let path = folder.join(NAME);
    let attempt = || {
        let text = fs::read_to_string(&path).map_err(|error| Error::input(error.to_string()))?;
        let identity: Identity = from_versioned_json(&text, "sweep", FORMAT)?;
        let preset = Preset::from_toml(&identity.preset)?;
        Ok((identity, preset))
    };
    attempt().map_err(|error: Error| error.at(shown(&path)))
}

/// `None` if the folder holds no sweep.
pub fn stored_preset(folder: &Path) -> Result<Option<Preset>> {
    folder.join(NAME).exists().then(|| Ok(read(folder)?.1)).transpose()
}

/// Of any number of processes that begin at once, one writes the file, and all are checked against it.
pub fn claim(folder: &Path, plan: &Plan) -> Result<()> {
    let files = plan.files.iter().map(|file| Ok((file.clone(), hash_of(file)?)));
    let version = env!("CARGO_PKG_VERSION").into();
    let own = Identity {
        format: FORMAT,
        version,
        preset: plan.preset.to_toml(),
        files: files.collect::<Result<_>>()?,
    };
    let refusal = |words: String| {
        Err(Error::input(format!("{} {words}; choose another folder for --out", shown(folder))))
    };

    let path = folder.join(NAME);
    let in_the_way = DERIVED.into_iter().chain(["journal"]).find(|name| folder.join(name).exists());
    if !path.exists() {
        if let Some(name) = in_the_way {
            return refusal(format!("has its own {name}, and no {NAME}"));
        }
        let write = || {
            let file = staged(&path, |out| Ok(serde_json::to_writer_pretty(out, &own)?))?;
            file.as_file().sync_all()?;
            file.persist_noclobber(&path).map_err(io::Error::from)
        };
        if let Err(error) = write()
            && !path.exists()
        {
            return Err(unwritable(&path, error));
        }
    }
    let (stored, preset) = read(folder)?;
    if let Some(key) = difference(&preset, &plan.preset) {
        return refusal(format!("holds another sweep, which differs in {}", printable(&key)));
    }
    match own.files.iter().find(|(file, hash)| stored.files.get(*file) != Some(hash)) {
        Some((file, _)) => {
            refusal(format!("holds a sweep of {}, which has changed since", printable(file)))
        }
        None => Ok(()),
    }
}

/// A key in which two sweeps differ. How they are shown does not count.
fn difference(a: &Preset, b: &Preset) -> Option<String> {
    let both_ways =
        a.settings.differences(&b.settings).into_iter().chain(b.settings.differences(&a.settings));
    let setting = both_ways.map(|(key, _)| key).find(|key| !key.starts_with("figure."));
    let [of_a, of_b] = [a, b].map(|preset| preset.sweep.swept().collect::<Vec<_>>());
    let place = (0..of_a.len().max(of_b.len())).find(|&i| of_a.get(i) != of_b.get(i));
    let axis =
        place.and_then(|i| of_b.get(i).or(of_a.get(i))).map(|axis| format!("sweep.{}", axis.key));
    let trials = (a.sweep.trials() != b.sweep.trials()).then(|| "sweep.trials".into());
    setting.or(axis).or(trials).or((a.changes != b.changes).then(|| "changes".into()))
}

fn hash_of(path: &str) -> Result<String> {
    if path == "-" || fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(Error::input("a sweep reads its data again and again, so it needs a file")
            .at(printable(path)));
    }
    let attempt = || -> io::Result<_> {
        let (mut file, mut hash, mut block) = (File::open(path)?, Xxh3::new(), vec![0; 1 << 16]);
        while let len @ 1.. = file.read(&mut block)? {
            hash.update(&block[..len]);
        }
        Ok(format!("{:016x}", hash.digest()))
    };
    attempt().map_err(|error| Error::input(error.to_string()).at(printable(path)))
}
