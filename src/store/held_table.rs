//! Writes a table that a program holds into its result folder, so that the preset there has its rows.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as PhysicalType};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use crate::data;
use crate::error::Error;
use crate::exec::blocks;
use crate::job::Outcome;
use crate::pipeline::{ColumnRole, DataSettings};
use crate::read::{ColumnType, HeldCells, HeldTable};
use crate::warning::{Warning, WarningKind};

/// The subfolder that holds the table.
pub const FOLDER: &str = "searched-table";
/// A row group has about this many cells.
const CELLS_IN_A_GROUP: usize = 1 << 22;

/// Writes the table in the [`FOLDER`] of `result_folder`. Returns the settings that read it, with
/// paths from that folder.
pub fn write(
    table: &HeldTable,
    outcome: &Outcome,
    result_folder: &Path,
) -> io::Result<DataSettings> {
    let mut settings = DataSettings { held: None, ..outcome.preset.settings.data.clone() };
    let folder = result_folder.join(FOLDER);
    fs::create_dir(&folder)?;
    let write_columns = |name: &str, first: usize| {
        write_parquet(table, first..table.columns.len(), &folder.join(name), outcome)?;
        io::Result::Ok(format!("{FOLDER}/{name}"))
    };
    if let Some(name) = table.numbers.write(&folder).map_err(io::Error::other)? {
        settings.path = format!("{FOLDER}/{name}");
        if table.added > 0 {
            settings.meta = write_columns("meta.parquet", table.columns.len() - table.added)?;
        }
    } else {
        settings.path = write_columns("table.parquet", 0)?;
        keep_roles(table, outcome, &mut settings);
    }
    Ok(settings)
}

/// The file has plain text for categories, dates and ids, which would be searched if it spelt numbers.
fn keep_roles(table: &HeldTable, outcome: &Outcome, settings: &mut DataSettings) {
    use ColumnRole::{Counter, Date, Identifier, MostlyEmpty, RowNames, Text};
    let had_no_id = settings.id.is_empty();
    for (name, cells) in &table.columns {
        let HeldCells::Text(column_type, _) = cells else { continue };
        let role = outcome.data.carried.named(name).map(|column| column.role);
        let was_guessed =
            matches!(role, Some(Counter | Date | Identifier | MostlyEmpty | RowNames | Text));
        match column_type {
            _ if !was_guessed => {}
            ColumnType::Text => {}
            ColumnType::Id | ColumnType::RowNames if had_no_id => settings.id.push(name.clone()),
            _ => settings.exclude.push(name.clone()),
        }
    }
}

/// A warning, if the table that was written does not give the rows that were searched.
pub fn change_warning(
    written: &DataSettings,
    outcome: &Outcome,
    result_folder: &Path,
) -> io::Result<Option<Warning>> {
    let mut settings = written.clone();
    for path in [&mut settings.path, &mut settings.meta].into_iter().filter(|own| !own.is_empty()) {
        *path = result_folder.join(&*path).to_string_lossy().into();
    }
    let is_the_same = match data::load(&settings, outcome.result.seed, None, &outcome.exec) {
        Ok(data) => data.table.hash() == outcome.data.table.hash(),
        Err(error) if error.is_bad_input() => false,
        Err(error) => return Err(io::Error::other(error)),
    };
    let message = format!(
        "the table has changed since it was searched, so a search of {} will find other results than those saved",
        written.path
    );
    Ok((!is_the_same).then(|| Warning::new(WarningKind::ChangedTable, message)))
}

fn write_parquet(
    table: &HeldTable,
    columns: Range<usize>,
    path: &Path,
    outcome: &Outcome,
) -> io::Result<()> {
    let offsets = &table.offsets()[columns.clone()];
    let columns = &table.columns[columns];
    let fields = columns.iter().map(|(name, cells)| field(name, cells).map(Arc::new));
    let schema = Type::group_type_builder("table").with_fields(fields.collect::<Result<_, _>>()?);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file =
        SerializedFileWriter::new(File::create(path)?, schema.build()?.into(), properties.into())?;

    let has_numbers = columns.iter().any(|(_, cells)| cells.width() > 0);
    let width = if has_numbers { table.width() } else { 0 };
    for rows in blocks(0..table.len, CELLS_IN_A_GROUP.div_ceil(width + columns.len())) {
        let read = || if has_numbers { table.dense_rows(rows.clone()) } else { Ok(Vec::new()) };
        let numbers =
            outcome.exec.check().and_then(|()| read()).map_err(io::Error::other::<Error>)?;
        let mut group = file.next_row_group()?;
        for ((_, cells), &offset) in columns.iter().zip(offsets) {
            let Some(mut column) = group.next_column()? else { break };
            if let HeldCells::Text(_, cells) = cells {
                let cells: Vec<ByteArray> = rows.clone().map(|row| cells.get(row).into()).collect();
                column.typed::<ByteArrayType>().write_batch(&cells, None, None)?;
            } else {
                let own =
                    numbers.chunks_exact(width).flat_map(|row| &row[offset..][..cells.width()]);
                let own: Vec<f64> = own.copied().collect();
                // Every item of a list is present, and all but the first continue their row.
                let is_list = matches!(cells, HeldCells::List(_));
                let present = is_list.then(|| vec![1; own.len()]);
                let continues = |item: usize| i16::from(!item.is_multiple_of(cells.width()));
                let repeats = is_list.then(|| Vec::from_iter((0..own.len()).map(continues)));
                column.typed::<DoubleType>().write_batch(
                    &own,
                    present.as_deref(),
                    repeats.as_deref(),
                )?;
            }
            column.close()?;
        }
        group.close()?;
    }
    file.into_inner()?.sync_all()
}

fn field(name: &str, cells: &HeldCells) -> parquet::errors::Result<Type> {
    let (physical, logical, repetition) = match cells {
        HeldCells::Numbers => (PhysicalType::DOUBLE, None, Repetition::REQUIRED),
        HeldCells::List(_) => (PhysicalType::DOUBLE, None, Repetition::REPEATED),
        HeldCells::Text(..) => {
            (PhysicalType::BYTE_ARRAY, Some(LogicalType::String), Repetition::REQUIRED)
        }
    };
    let builder = Type::primitive_type_builder(name, physical);
    builder.with_logical_type(logical).with_repetition(repetition).build()
}
