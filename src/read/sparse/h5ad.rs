//! anndata's h5ad files: matrices of cells by genes, with a data frame on the cells.

use hdf5_reader::group::Group;

use super::annotated::{AnnotatedMatrix, Annotation};
use super::data_frame::{DataFrame, Parts};
use super::hdf5::damaged;
use super::hdf5_matrix::FoundMatrix;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::read::settings::{ReadSettings, unknown_key};
use crate::read::sheet::{MatrixKind, Sheet, ensure_few_columns};
use crate::text::{pasteable, quoted, some_of};
use crate::warning::WarningKind;

const MAIN: &str = "X";

/// A matrix with a row for each cell.
struct Candidate {
    /// What `data.key` calls it, such as `X`, `raw`, `layers/counts` or `obsm/X_pca`.
    key: String,
    matrix: FoundMatrix,
    /// The data frame that names its columns, if they are genes.
    genes: Option<&'static str>,
}

impl Candidate {
    /// The key without the group that it lies in.
    fn short_key(&self) -> &str {
        self.key.split_once('/').map_or(&self.key, |(_, name)| name)
    }
}

pub fn is_h5ad(root: &Group) -> bool {
    ["obs", "var"].iter().all(|name| root.group(name).is_ok() || root.dataset(name).is_ok())
}

pub fn open(root: &Group, settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
    let mut candidates = candidates(root)?;
    let chosen = candidates.remove(choose(&candidates, &settings.key)?);
    let cells = DataFrame::read(root, "obs", "obs_names", Parts::All)?;
    let genes = chosen.genes.map(|path| DataFrame::read(root, path, "var_names", Parts::Index));
    let genes = genes.transpose()?;

    let name = chosen.short_key().to_owned();
    let matrix = chosen.matrix.open(exec).map_err(|error| error.at(quoted(&chosen.key)))?;
    let (kind, column_names) = match genes {
        Some(genes) => (MatrixKind::Genes, genes.index),
        None => (MatrixKind::Coordinates, numbered(&name, matrix.shape().columns)?),
    };
    let annotated = AnnotatedMatrix {
        form: format!("h5ad, {}", quoted(&chosen.key)),
        kind,
        matrix,
        row_names: Some(cells.index),
        column_names: Some(column_names),
        of_rows: cells.columns,
    };
    let mut sheet = annotated.into_sheet(settings.transpose, exec)?;

    if !candidates.is_empty() && settings.key.is_empty() {
        let others: Vec<&str> = candidates.iter().map(|own| &*own.key).collect();
        let message = format!(
            "read {}, and not {}; data.key picks one, as in --set data.key={}",
            quoted(&chosen.key),
            some_of(&others),
            pasteable(others[0])
        );
        sheet.warn(WarningKind::OtherTables, message);
    }
    if !cells.unread.is_empty() {
        let message = format!("columns of `obs` that are not read: {}", some_of(&cells.unread));
        sheet.warn(WarningKind::ListColumn, message);
    }
    Ok(sheet)
}

/// Names for the columns of an entry of `obsm`: `X_pca_1`, `X_pca_2`, and so on.
fn numbered(name: &str, columns: usize) -> Result<Annotation> {
    ensure_few_columns(columns)?;
    let cells = (1..=columns).map(|number| format!("{name}_{number}")).collect();
    Ok(Annotation { name: name.into(), cells })
}

fn candidates(root: &Group) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    let mut add = |key: String, matrix: Option<FoundMatrix>, genes| {
        candidates.extend(matrix.map(|matrix| Candidate { key, matrix, genes }));
    };
    add(MAIN.into(), FoundMatrix::within(root, MAIN), Some("var"));
    for (folder, genes) in [("layers", Some("var")), ("obsm", None)] {
        let Ok(group) = root.group(folder) else { continue };
        let (groups, datasets) = group.member_names().map_err(damaged)?;
        for name in groups.iter().chain(&datasets) {
            add(format!("{folder}/{name}"), FoundMatrix::within(&group, name), genes);
        }
    }
    match root.group("raw") {
        Ok(raw) => add("raw".into(), FoundMatrix::within(&raw, MAIN), Some("raw/var")),
        Err(_) => add("raw".into(), FoundMatrix::within(root, "raw.X"), Some("raw.var")),
    }
    // Up to anndata 0.6, `obsm` is one dataset of records, with a field for each entry.
    if let Ok(records) = root.dataset("obsm") {
        for (name, matrix) in FoundMatrix::fields_of(&records) {
            add(format!("obsm/{name}"), Some(matrix), None);
        }
    }
    Ok(candidates)
}

/// The index of the matrix that `key` names. With no key it is `X`, or else the only one.
fn choose(candidates: &[Candidate], key: &str) -> Result<usize> {
    let keys: Vec<&str> = candidates.iter().map(|own| &*own.key).collect();
    if keys.is_empty() {
        return Err(Error::input("this h5ad file holds no matrix of numbers"));
    }
    if key.is_empty() {
        return if keys[0] == MAIN || keys.len() == 1 {
            Ok(0)
        } else {
            Err(Error::input(format!("it has no `X`, but {}; data.key picks one", some_of(&keys))))
        };
    }
    let in_full = keys.iter().position(|&own| own == key);
    in_full
        .or_else(|| candidates.iter().position(|own| own.short_key() == key))
        .ok_or_else(|| unknown_key("matrix", key, &keys))
}
