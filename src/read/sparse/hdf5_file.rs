//! Tells the kinds of HDF5 file apart by what they hold, and opens each.

use hdf5_reader::group::Group;

use super::annotated::AnnotatedMatrix;
use super::hdf5::{self, damaged};
use super::hdf5_matrix::FoundMatrix;
use super::{h5ad, tenx};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::read::settings::{ReadSettings, unknown_key};
use crate::read::sheet::Sheet;
use crate::read::source::Source;
use crate::text::{pasteable, quoted, some_of};

/// A file of no known kind is searched for matrices in at most this many groups, which also ends a
/// loop of links.
const MOST_GROUPS: usize = 200;

pub fn open(source: &Source, settings: &ReadSettings) -> Result<Sheet> {
    let exec = &source.exec;
    let root = hdf5::root(source)?;
    let mut groups = root.groups().map_err(damaged)?;
    refuse_other_layouts(&groups)?;
    if h5ad::is_h5ad(&root) {
        return h5ad::open(&root, settings, exec);
    }
    groups.retain(tenx::is_matrix);
    if groups.is_empty() {
        open_plain(root, settings, exec)
    } else {
        tenx::open_h5(&groups, settings, exec)
    }
}

/// These layouts keep names, or some of the columns, where reading one matrix would lose them.
fn refuse_other_layouts(groups: &[Group]) -> Result<()> {
    let has = |name: &str| groups.iter().any(|group| group.name() == name);
    let (what, code) = if has("row_attrs") && has("col_attrs") {
        ("a loom file", "import anndata; anndata.io.read_loom('FILE').write('cells.h5ad')")
    } else if has("mod") {
        ("a MuData file", "import mudata; mudata.read('FILE')['rna'].write('cells.h5ad')")
    } else if groups.iter().any(|group| group.attribute("pandas_type").is_ok()) {
        ("a store of pandas", "import pandas; pandas.read_hdf('FILE').to_parquet('table.parquet')")
    } else {
        return Ok(());
    };
    Err(Error::input(format!(r#"this is {what}; convert it with: python -c "{code}""#)))
}

/// Opens the matrix that `data.key` names, or else the only one.
fn open_plain(root: Group, settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
    let mut matrices = all_matrices(root)?;
    let paths: Vec<&str> = matrices.iter().map(|(path, _)| &**path).collect();
    let index = match (settings.key.trim_start_matches('/'), &paths[..]) {
        (_, []) => return Err(Error::input("this HDF5 file holds no matrix of numbers")),
        ("", [_]) => 0,
        ("", [first, ..]) => {
            return Err(Error::input(format!(
                "it holds the matrices {}; data.key picks one, as in --set data.key={}",
                some_of(&paths),
                pasteable(first)
            )));
        }
        (key, _) => {
            let index = paths.iter().position(|&path| path == key);
            index.ok_or_else(|| unknown_key("matrix", key, &paths))?
        }
    };
    let (path, matrix) = matrices.swap_remove(index);
    let annotated = AnnotatedMatrix::bare(format!("HDF5, {}", quoted(&path)), matrix.open(exec)?);
    annotated.into_sheet(settings.transpose, exec)
}

/// Each matrix with its path, nearest the top first.
fn all_matrices(root: Group) -> Result<Vec<(String, FoundMatrix)>> {
    let mut matrices = Vec::new();
    let mut queue = std::collections::VecDeque::from([(String::new(), root)]);
    for _ in 0..MOST_GROUPS {
        let Some((prefix, group)) = queue.pop_front() else { break };
        let (groups, datasets) = group.member_names().map_err(damaged)?;
        for name in groups.iter().chain(&datasets) {
            if let Some(matrix) = FoundMatrix::within(&group, name) {
                matrices.push((format!("{prefix}{name}"), matrix));
            } else if let Ok(inner) = group.group(name) {
                queue.push_back((format!("{prefix}{name}/"), inner));
            }
        }
    }
    Ok(matrices)
}
