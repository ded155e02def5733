//! What 10x Genomics' Cell Ranger writes: a matrix of genes by cells, as a folder or an HDF5 file.

use std::path::{Path, PathBuf};

use csv::{ReaderBuilder, StringRecord, Trim};
use encoding_rs_io::DecodeReaderBytesBuilder;
use hdf5_reader::group::Group;

use super::annotated::{AnnotatedMatrix, Annotation};
use super::hdf5::{self, damaged};
use super::hdf5_matrix::CompressedMatrix;
use super::hdf5_text::texts_of;
use super::mtx::MtxFile;
use super::stored::{Shape, StoredMatrix};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::read::settings::{ReadSettings, unknown_key};
use crate::read::sheet::{ColumnType, MatrixKind, Sheet};
use crate::read::source::{Source, unreadable};
use crate::read::text_column::TextColumn;
use crate::text::{counted, pasteable, quoted, some_of, thousands};
use crate::warning::WarningKind;

/// The type of the features that are genes. Others are antibodies, guides or peaks.
const GENES: &str = "Gene Expression";

/// The names of a matrix's features, with their types if the file has any.
struct Features {
    names: TextColumn,
    types: TextColumn,
}

/// The three files of a folder. Archives such as GEO put a sample's name in front of each.
pub struct TenxFiles {
    matrix: PathBuf,
    features: PathBuf,
    barcodes: PathBuf,
}

/// What stands before `matrix.mtx` in a file's name.
fn prefix_of(matrix: &Path) -> Option<&str> {
    let name = matrix.file_name()?.to_str()?;
    name.strip_suffix(".gz").unwrap_or(name).strip_suffix("matrix.mtx")
}

impl TenxFiles {
    /// The files that `path` stands for, if it is a folder with a matrix, or a matrix that has the
    /// others beside it.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        if !path.is_dir() || path == Path::new("-") {
            return Ok(Self::beside(path).ok());
        }
        let files = path.read_dir().map_err(unreadable)?.flatten().map(|entry| entry.path());
        // macOS leaves a file whose name begins with `._` beside each that it copies.
        let is_matrix = |file: &PathBuf| prefix_of(file).is_some_and(|own| !own.starts_with('.'));
        let mut matrices: Vec<_> = files.filter(is_matrix).collect();
        matrices.sort();
        // A matrix may be there both packed and unpacked.
        matrices.dedup_by(|a, b| prefix_of(a) == prefix_of(b));
        match &matrices[..] {
            [] => Ok(None),
            [only] => Self::beside(only).map(Some),
            [first, ..] => Err(Error::input(format!(
                "this folder has the matrices of {}; name one, such as {}",
                counted(matrices.len(), "sample"),
                pasteable(&first.to_string_lossy())
            ))),
        }
    }

    fn beside(matrix: &Path) -> Result<Self> {
        let prefix = prefix_of(matrix).ok_or_else(|| Error::input("it is no 10x matrix"))?;
        let sibling = |names: &[&str]| {
            let paths = names.iter().flat_map(|name| {
                ["", ".gz"].map(|end| matrix.with_file_name(format!("{prefix}{name}{end}")))
            });
            paths.into_iter().find(|path| path.is_file()).ok_or_else(|| {
                let name = quoted(&format!("{prefix}{}", names[0]));
                Error::input(format!("this folder has a 10x matrix, but no {name} beside it"))
            })
        };
        Ok(Self {
            matrix: matrix.into(),
            features: sibling(&["features.tsv", "genes.tsv"])?,
            barcodes: sibling(&["barcodes.tsv"])?,
        })
    }

    pub fn paths(&self) -> [&Path; 3] {
        [&self.matrix, &self.features, &self.barcodes]
    }

    pub fn open(&self, settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
        let name = |path: &Path| quoted(&path.file_name().unwrap_or_default().to_string_lossy());
        let source = |path: &Path| Source::open(&path.to_string_lossy(), exec);
        let features = source(&self.features).and_then(|own| feature_lines(&own));
        let features = features_of(&features.map_err(|error| error.at(name(&self.features)))?);
        let barcodes = source(&self.barcodes).and_then(|own| lines_of(&own, b'\t'));
        let barcodes = barcodes.map_err(|error| error.at(name(&self.barcodes)))?;
        let barcodes: TextColumn = barcodes.iter().flat_map(|line| line.get(0)).collect();

        let in_matrix = |error: Error| error.at(name(&self.matrix));
        let file = source(&self.matrix).and_then(MtxFile::open).map_err(in_matrix)?;
        let by_cells = Shape { rows: barcodes.len(), columns: features.names.len() };
        // Some other programs use these names for a matrix of cells by genes.
        let has_genes_in_rows = file.shape == by_cells.transposed();
        if !has_genes_in_rows && file.shape != by_cells {
            return Err(Error::input(format!(
                "{} is {} x {}, but {} has {} and {} has {}",
                name(&self.matrix),
                thousands(file.shape.rows),
                thousands(file.shape.columns),
                name(&self.features),
                counted(by_cells.columns, "line"),
                name(&self.barcodes),
                thousands(by_cells.rows),
            )));
        }
        let matrix = Box::new(file.read(has_genes_in_rows).map_err(in_matrix)?);
        into_sheet("10x folder", matrix, barcodes, features, settings, exec)
    }
}

/// The cells of each line that is not blank. R writes them in quotes.
fn lines_of(source: &Source, delimiter: u8) -> Result<Vec<StringRecord>> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(source.bytes()?);
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let lines = reader.from_reader(text).into_records();
    let lines = lines.filter(|line| !line.as_ref().is_ok_and(|cells| cells.as_slice().is_empty()));
    lines.map(|line| line.map_err(|error| unreadable(error.into()))).collect()
}

/// The cells of each line of `features.tsv`. A spreadsheet may have saved it with commas or
/// semicolons. One of those is taken for the delimiter if no line has a tab, and every line has it.
fn feature_lines(source: &Source) -> Result<Vec<StringRecord>> {
    let lines = lines_of(source, b'\t')?;
    let is_in_every_line = |delimiter: &u8| {
        lines.iter().all(|line| line.len() == 1 && line[0].as_bytes().contains(delimiter))
    };
    match [b',', b';'].into_iter().find(is_in_every_line) {
        Some(delimiter) => lines_of(source, delimiter),
        None => Ok(lines),
    }
}

/// A line has a feature's id, then its name, and from version 3 on its type.
fn features_of(lines: &[StringRecord]) -> Features {
    let mut features = Features { names: TextColumn::default(), types: TextColumn::default() };
    for line in lines {
        let mut cells = line.iter();
        let id = cells.next().unwrap_or_default();
        features.names.push(cells.next().filter(|name| !name.is_empty()).unwrap_or(id));
        features.types.push(cells.next().unwrap_or(GENES));
    }
    features
}

/// A Matrix Market file with no names beside it. Its rows are the rows.
pub fn open_mtx(source: Source, settings: &ReadSettings) -> Result<Sheet> {
    let exec = source.exec.clone();
    let matrix = Box::new(MtxFile::open(source)?.read(settings.transpose)?);
    let form = if settings.transpose { "Matrix Market, transposed" } else { "Matrix Market" };
    let mut sheet = AnnotatedMatrix::bare(form.into(), matrix).into_sheet(false, &exec)?;
    if !settings.transpose {
        let message = "no barcodes.tsv and features.tsv lie beside the matrix, so its rows are taken as the samples; if they are genes, as 10x writes them, add --set data.transpose=true";
        sheet.warn(WarningKind::Transposed, message);
    }
    Ok(sheet)
}

/// Whether a group of an HDF5 file holds a matrix of Cell Ranger.
pub fn is_matrix(group: &Group) -> bool {
    ["barcodes", "indptr"].iter().all(|name| group.dataset(name).is_ok())
}

/// Version 3 has one group, called `matrix`. Version 2 has a group for each genome.
pub fn open_h5(groups: &[Group], settings: &ReadSettings, exec: &Exec) -> Result<Sheet> {
    let names: Vec<&str> = groups.iter().map(Group::name).collect();
    let mut settings = settings.clone();
    let group = match (groups, names.iter().position(|&name| name == settings.key)) {
        (_, Some(named)) => {
            settings.key.clear();
            &groups[named]
        }
        ([only], None) => only,
        _ if settings.key.is_empty() => {
            let genomes = some_of(&names);
            return Err(Error::input(format!(
                "it holds the genomes {genomes}; data.key picks one"
            )));
        }
        _ => return Err(unknown_key("genome", &settings.key, &names)),
    };
    let features = match group.group("features") {
        Ok(features) => Features {
            names: texts_of(&features, "name")?,
            types: texts_of(&features, "feature_type")?,
        },
        Err(_) => Features { names: texts_of(group, "gene_names")?, types: TextColumn::default() },
    };
    // A matrix of genes by cells that is stored column by column is one of cells by genes in rows.
    let shape = Shape::new(&hdf5::numbers(&group.dataset("shape").map_err(damaged)?)?)?;
    let matrix = Box::new(CompressedMatrix::open(group, shape.transposed())?);
    into_sheet("10x HDF5", matrix, texts_of(group, "barcodes")?, features, &settings, exec)
}

/// Only the features of one type are read: the genes, unless `data.key` names another.
fn into_sheet(
    form: &str,
    matrix: Box<dyn StoredMatrix>,
    barcodes: TextColumn,
    features: Features,
    settings: &ReadSettings,
    exec: &Exec,
) -> Result<Sheet> {
    if settings.transpose {
        return Err(Error::input(
            "the cells of a 10x matrix are read as rows; unset data.transpose",
        ));
    }
    let mut types: Vec<&str> = features.types.iter().collect();
    types.sort_unstable();
    types.dedup();
    let wanted = match &*settings.key {
        // With no genes among them, these may be no types at all, but notes such as chromosomes.
        "" => types.contains(&GENES).then_some(GENES),
        key if types.contains(&key) => Some(key),
        key => return Err(unknown_key("type of feature", key, &types)),
    };
    let annotated = AnnotatedMatrix {
        form: form.into(),
        kind: MatrixKind::Genes,
        matrix,
        row_names: Some(Annotation { name: "barcode".into(), cells: barcodes }),
        column_names: Some(Annotation { name: "features".into(), cells: features.names }),
        of_rows: Vec::new(),
    };
    let mut sheet = annotated.into_sheet(false, exec)?;
    let Some(wanted) = wanted else { return Ok(sheet) };
    let columns = sheet.types.iter_mut().zip(&mut sheet.names).zip(features.types.iter());
    for ((column_type, name), feature_type) in columns {
        // An antibody often has its gene's name, which must stay that of the column that is read.
        if feature_type != wanted && *column_type == ColumnType::Matrix {
            *column_type = ColumnType::Blank;
            name.clear();
        }
    }
    types.retain(|&own| own != wanted);
    if !types.is_empty() && settings.key.is_empty() {
        let message = format!(
            "read the features of type {}, and not {}; data.key picks one",
            quoted(wanted),
            some_of(&types)
        );
        sheet.warn(WarningKind::OtherTables, message);
    }
    Ok(sheet)
}
