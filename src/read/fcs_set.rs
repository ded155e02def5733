//! Several FCS files that are searched as one table, with a further column that names each row's file.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::cytometer::Cytometer;
use super::fcs;
use super::non_rows::NonRows;
use super::parts::{PartRow, Place, numbers_padded};
use super::row::RowVisitor;
use super::row_source::RowSource;
use super::settings::ReadSettings;
use super::sheet::{ColumnType, Sheet};
use super::source::{self, Source};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::{counted, quoted, some_of};
use crate::warning::{Warning, WarningKind};

/// The name of the further column.
pub const FILE_COLUMN: &str = "file";

/// The files in `folder` that are named like FCS files, in the order of their names. Workspaces and
/// reports are usually kept beside them, and are passed over.
pub fn in_folder(folder: &Path) -> Vec<PathBuf> {
    let is_named_fcs = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        !name.starts_with('.') && name.trim_end_matches(".gz").ends_with(".fcs") && !path.is_dir()
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(is_named_fcs).collect();
    files.sort_by_cached_key(|path| (numbers_padded(&path.to_string_lossy()), path.clone()));
    files
}

/// The files are opened one at a time, since a plate has more than a process may hold open.
struct FileSet {
    files: Vec<Member>,
    compensate: bool,
    exec: Exec,
}

struct Member {
    path: String,
    /// What the further column and messages call it.
    name: String,
    /// The names of its own columns, and their detectors.
    columns: Vec<String>,
    cytometer: Cytometer,
    /// Where it has each column of the table.
    places: Vec<Place>,
}

/// Opens these files, and those in these folders. There must be at least one path.
pub fn open(paths: &[&str], settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
    let paths = all_files(paths)?;
    let mut files = Vec::new();
    let mut types = Vec::new();
    let mut warnings = Vec::new();
    let mut rows: usize = 0;
    let mut compensated = 0;
    for (path, name) in paths.iter().zip(short_names(&paths)) {
        exec.check()?;
        let (sheet, cytometer) =
            open_file(path, settings.compensate, exec).map_err(|error| error.at(quoted(&name)))?;
        rows = rows.saturating_add(sheet.len.unwrap_or(0));
        compensated += usize::from(sheet.form == fcs::COMPENSATED_FORM);
        warnings.extend(sheet.warnings.into_iter().map(|warning| (warning, name.clone())));
        if files.is_empty() {
            types = sheet.types;
        }
        let path = path.clone();
        files.push(Member { path, name, columns: sheet.names, cytometer, places: Vec::new() });
    }
    let mut warnings = merged(warnings, files.len());
    warnings.extend(other_instrument(&files));

    let shared = place_shared_channels(&mut files, &mut warnings)?;
    let first = &files[0];
    let mut columns: Vec<_> =
        shared.iter().map(|&own| (first.columns[own].clone(), types[own])).collect();
    columns.push((FILE_COLUMN.into(), ColumnType::Other));
    let detectors = shared.iter().map(|&own| first.cytometer.detectors[own].clone()).collect();
    let cytometer = Cytometer { model: first.cytometer.model.clone(), detectors };
    let mut form = counted(files.len(), "FCS file");
    match compensated {
        0 => {}
        all if all == files.len() => form += ", compensated",
        some => form += &format!(", {some} of them compensated"),
    }

    let set = FileSet { files, compensate: settings.compensate, exec: exec.clone() };
    let mut sheet = Sheet::new(&form, columns, Box::new(set));
    sheet.len = Some(rows);
    sheet.cytometer = Some(cytometer);
    sheet.warnings = warnings;
    sheet.make_names_unique();
    Ok(sheet)
}

/// Replaces each folder by its files.
fn all_files(paths: &[&str]) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for &path in paths {
        if path == "-" || !Path::new(path).is_dir() {
            files.push(path.to_owned());
            continue;
        }
        let within = in_folder(Path::new(path));
        if within.is_empty() {
            return Err(Error::input("this folder has no FCS file").at(source::name(path)));
        }
        files.extend(within.iter().map(|file| file.to_string_lossy().into_owned()));
    }
    let mut seen = HashSet::new();
    for file in &files {
        if !seen.insert(Path::new(file).canonicalize().unwrap_or(file.into())) {
            return Err(Error::input(format!("{} is given twice", source::name(file))));
        }
    }
    Ok(files)
}

/// Each file's name, with as many of its folders as are needed to tell all the files apart.
fn short_names(paths: &[String]) -> Vec<String> {
    let ending = |path: &String, parts: usize| {
        let slash = path.rmatch_indices('/').nth(parts - 1);
        path[slash.map_or(0, |(offset, _)| offset + 1)..].to_owned()
    };
    let deepest = paths.iter().map(|path| path.split('/').count()).max().unwrap_or(0);
    let mut candidates =
        (1..deepest).map(|parts| Vec::from_iter(paths.iter().map(|path| ending(path, parts))));
    let are_distinct =
        |names: &Vec<String>| HashSet::<&String>::from_iter(names).len() == names.len();
    candidates.find(are_distinct).unwrap_or_else(|| paths.to_vec())
}

fn open_file(path: &str, compensate: bool, exec: &Exec) -> Result<(Sheet, Cytometer)> {
    let source = Source::open(path, &exec.silent())?;
    if !fcs::is_fcs(&source)? {
        return Err(Error::input("it is not an FCS file, and only those can be searched together"));
    }
    let mut sheet = fcs::open(source, compensate)?;
    let cytometer = sheet.cytometer.take().expect("an FCS file describes its cytometer");
    Ok((sheet, cytometer))
}

/// Gives each warning once, and says which files it is about unless that is all `file_count`.
fn merged(warnings: Vec<(Warning, String)>, file_count: usize) -> Vec<Warning> {
    let mut distinct: Vec<(Warning, Vec<String>)> = Vec::new();
    for (warning, file) in warnings {
        match distinct.iter_mut().find(|(known, _)| *known == warning) {
            Some((_, files)) => files.push(file),
            None => distinct.push((warning, vec![file])),
        }
    }
    let with_files = |(mut warning, files): (Warning, Vec<String>)| {
        if files.len() < file_count {
            warning.message = format!("{}: {}", some_of(&files), warning.message);
        }
        warning
    };
    distinct.into_iter().map(with_files).collect()
}

fn other_instrument(files: &[Member]) -> Option<Warning> {
    let mut named = files.iter().filter(|file| !file.cytometer.model.is_empty());
    let first = named.next()?;
    let other = named.find(|file| file.cytometer.model != first.cytometer.model)?;
    let [first, other] = [first, other]
        .map(|file| format!("{} from {}", quoted(&file.name), quoted(&file.cytometer.model)));
    let message = format!("the files come from different instruments: {first}, and {other}");
    Some(Warning::new(WarningKind::UnlikeFiles, message))
}

/// Fills in each file's `places`, and returns the first file's channels that all the others have.
fn place_shared_channels(files: &mut [Member], warnings: &mut Vec<Warning>) -> Result<Vec<usize>> {
    let counterparts: Vec<_> = files.iter().map(|file| file.counterparts_of(&files[0])).collect();
    let is_shared = |&channel: &usize| counterparts.iter().all(|own| own[channel].is_some());
    let shared: Vec<usize> = (0..files[0].columns.len()).filter(is_shared).collect();

    let mut left_out = Vec::new();
    for (file, counterparts) in files.iter_mut().zip(&counterparts) {
        let used: Vec<usize> = shared.iter().filter_map(|&channel| counterparts[channel]).collect();
        for (channel, name) in file.columns.iter().enumerate() {
            if !used.contains(&channel) && !left_out.contains(name) {
                left_out.push(name.clone());
            }
        }
        file.places = used.into_iter().map(Place::Stored).collect();
        file.places.push(Place::Constant(file.name.clone()));
    }
    if left_out.is_empty() {
        return Ok(shared);
    }
    let differs = |(file, counterparts): &(&Member, &Vec<Option<usize>>)| {
        counterparts.contains(&None) || file.columns.len() != counterparts.len()
    };
    let unlike = files.iter().zip(&counterparts).filter(differs).map(|(file, _)| &file.name);
    let cause = format!(
        "the panel of {} differs from that of {}",
        some_of(&Vec::from_iter(unlike)),
        quoted(&files[0].name)
    );
    if shared.is_empty() {
        return Err(Error::input(format!("{cause}, and no channel is in all the files")));
    }
    let message = format!("{cause}, so these channels are not read: {}", some_of(&left_out));
    warnings.push(Warning::new(WarningKind::UnlikeFiles, message));
    Ok(shared)
}

impl Member {
    /// For each channel of `first`, which of this file's channels measures the same.
    fn counterparts_of(&self, first: &Self) -> Vec<Option<usize>> {
        /// A channel's column name and its detector, which are the same if it has no marker.
        type Names<'a> = (&'a str, &'a str);
        // The surest rule comes first. One detector with two different markers is no match.
        let rules: [fn(Names<'_>, Names<'_>) -> bool; 3] = [
            |a, b| a == b,
            |a, b| a.0.eq_ignore_ascii_case(b.0),
            |a, b| a.1 == b.1 && (a.0 == a.1 || b.0 == b.1),
        ];
        let mut counterparts = vec![None; first.columns.len()];
        let mut is_taken = vec![false; self.columns.len()];
        for are_same in rules {
            for (channel, counterpart) in counterparts.iter_mut().enumerate() {
                if counterpart.is_none() {
                    *counterpart = (0..is_taken.len()).find(|&own| {
                        !is_taken[own] && are_same(first.names(channel), self.names(own))
                    });
                }
                if let Some(own) = *counterpart {
                    is_taken[own] = true;
                }
            }
        }
        counterparts
    }

    fn names(&self, channel: usize) -> (&str, &str) {
        (&self.columns[channel], &self.cytometer.detectors[channel].name)
    }
}

impl FileSet {
    /// Returns whether to go on to the next file.
    fn visit_file(&self, file: &Member, visit: RowVisitor<'_>) -> Result<ControlFlow<()>> {
        let (sheet, _) = open_file(&file.path, self.compensate, &self.exec)?;
        if sheet.names != file.columns {
            return Err(Error::input("its channels have changed since it was first read"));
        }
        PartRow::visit_all(&sheet, &file.places, visit)
    }
}

impl RowSource for FileSet {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        for (index, file) in self.files.iter().enumerate() {
            self.exec.report(Some(index as f64 / self.files.len() as f64));
            if self
                .visit_file(file, visit)
                .map_err(|error| error.at(quoted(&file.name)))?
                .is_break()
            {
                break;
            }
        }
        Ok(NonRows::default())
    }
}
