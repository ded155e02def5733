//! `data.meta`: a second table, with a row for each row of the data, whose columns are carried.

use std::borrow::Cow;
use std::io::Read;
use std::ops::ControlFlow;

use super::format;
use super::non_rows::NonRows;
use super::notation::Notation;
use super::records::TextFile;
use super::row::{Row, RowVisitor};
use super::row_source::RowSource;
use super::settings::{NonRowPolicy, ReadSettings};
use super::sheet::{ColumnType, Sheet, default_name, ensure_few_columns};
use super::source::{self, Source, unreadable};
use super::text_column::TextColumn;
use crate::choice::OrAuto;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::linalg::SparseRow;
use crate::text::counted;
use crate::warning::{Warning, WarningKind};

/// The name of the one column of a file with a text on each line.
const LINES_COLUMN: &str = "text";
/// Up to this many lines above the header are tried as a title.
const MOST_TITLE_LINES: usize = 8;

/// The second table, held whole.
struct MetaTable {
    /// What messages call its file.
    name: String,
    columns: Vec<MetaColumn>,
    len: usize,
    warnings: Vec<Warning>,
}

struct MetaColumn {
    name: String,
    column_type: ColumnType,
    notation: Notation,
    cells: TextColumn,
}

/// The sheet with the columns of the table at `path` after its own. Of the `settings`, which are the
/// data's, only the encoding holds for that table too.
pub fn with_meta(
    mut sheet: Sheet,
    path: &str,
    settings: &ReadSettings,
    exec: &Exec,
) -> Result<Sheet> {
    let name = source::name(path);
    let mut table = MetaTable::read(path, &settings.encoding, &sheet, &exec.silent())
        .map_err(|error| error.at(format!("data.meta {name}")))?;
    // The sheet's own length may be an estimate, so only a count can refuse the table.
    if sheet.len != Some(table.len) {
        table.ensure_len(count_rows(&sheet)?)?;
    }

    let width = sheet.names.len();
    sheet.notations.resize(width, Notation::POINT.clone());
    for column in &table.columns {
        sheet.names.push(column.name.clone());
        sheet.types.push(column.column_type);
        sheet.notations.push(column.notation.clone());
    }
    ensure_few_columns(sheet.names.len())?;
    for mut warning in table.warnings.drain(..) {
        warning.message = format!("{name}: {}", warning.message);
        sheet.warnings.push(warning);
    }
    sheet.make_names_unique();
    sheet.len = Some(table.len);
    sheet.rows = Box::new(Joined { data: sheet.rows, width, table });
    Ok(sheet)
}

fn count_rows(sheet: &Sheet) -> Result<usize> {
    let mut rows = 0;
    sheet.rows.for_each_row(&mut |_| {
        rows += 1;
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(rows)
}

impl MetaTable {
    fn read(path: &str, encoding: &str, data: &Sheet, exec: &Exec) -> Result<Self> {
        let lower_case = path.to_lowercase();
        let extension = lower_case.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
        if ["json", "jsonl", "ndjson"].contains(&extension) {
            return Err(Error::input(
                r#"JSON is not read; convert it with: python -c "import pandas; pandas.read_json('FILE', lines=True).to_parquet('meta.parquet')""#,
            ));
        }
        if extension == "txt" {
            // With one line more, the first is a header.
            let lines = Self::of_lines(path, encoding, exec)?;
            if data.len == Some(lines.len) || lines.len != count_rows(data)? + 1 {
                return Ok(lines);
            }
        }
        let plain = Self::of_table(path, encoding, 0, exec);
        if plain.as_ref().is_ok_and(|table| Some(table.len) == data.len) {
            return plain;
        }
        // Lines above the header are a title only if they name fewer columns than it does. Otherwise
        // a table with a row too many would lose its header, and fit.
        let rows = count_rows(data)?;
        let named_by_first_line = plain.as_ref().map_or(0, Self::named_columns);
        let fits = |table: &Self| table.len == rows && table.named_columns() > named_by_first_line;
        let may_have_title = plain.as_ref().map_or(true, |table| table.len > rows);
        for skip in (1..=MOST_TITLE_LINES).filter(|_| may_have_title) {
            if let Ok(mut table) = Self::of_table(path, encoding, skip, exec)
                && fits(&table)
            {
                let message = format!("skipped {} above its header", counted(skip, "line"));
                table.warnings.push(Warning::new(WarningKind::SkippedLines, message));
                return Ok(table);
            }
        }
        plain
    }

    fn named_columns(&self) -> usize {
        let is_named = |&(index, own): &(usize, &MetaColumn)| own.name != default_name(index);
        self.columns.iter().enumerate().filter(is_named).count()
    }

    /// A text on each line, with no header and no quotes.
    fn of_lines(path: &str, encoding: &str, exec: &Exec) -> Result<Self> {
        let mut text = String::new();
        let file = TextFile::new(Source::open(path, exec)?, encoding)?;
        file.decoded()?.read_to_string(&mut text).map_err(unreadable)?;
        let cells: TextColumn = text.lines().collect();
        let len = cells.len();
        let column = MetaColumn {
            name: LINES_COLUMN.into(),
            column_type: ColumnType::Other,
            notation: Notation::POINT.clone(),
            cells,
        };
        Ok(Self { name: source::name(path), columns: vec![column], len, warnings: Vec::new() })
    }

    fn of_table(path: &str, encoding: &str, skip: usize, exec: &Exec) -> Result<Self> {
        // Headers, titles and footers are told from rows by their lack of numbers. This table may
        // have none at all, so nothing is guessed.
        let settings = ReadSettings {
            header: OrAuto::Given(true),
            skip: OrAuto::Given(skip),
            skip_below: OrAuto::Given(0),
            non_rows: NonRowPolicy::Keep,
            encoding: encoding.into(),
            is_text_table: true,
            ..ReadSettings::default()
        };
        let sheet = format::open(path, &settings, exec)?;
        // Of an h5ad file, only the annotations are wanted.
        let is_unread =
            |column| matches!(sheet.types[column], ColumnType::Blank | ColumnType::Matrix);
        let mut cells = vec![TextColumn::default(); sheet.names.len()];
        let mut len = 0;
        sheet.rows.for_each_row(&mut |row| {
            exec.check()?;
            for (column, cells) in cells.iter_mut().enumerate() {
                if !is_unread(column) {
                    cells.push(&row.text(column));
                }
            }
            len += 1;
            Ok(ControlFlow::Continue(()))
        })?;

        let mut columns = Vec::new();
        for (column, cells) in cells.into_iter().enumerate() {
            let column_type = match sheet.types[column] {
                _ if is_unread(column) => continue,
                ColumnType::Numbers | ColumnType::Text => ColumnType::Other,
                carried => carried,
            };
            let name = sheet.names[column].clone();
            let notation = sheet.notation(column).clone();
            columns.push(MetaColumn { name, column_type, notation, cells });
        }
        // Its lists are not for searching, so advice on how to search them would mislead.
        let mut warnings = sheet.warnings.clone();
        warnings.retain(|warning| !warning.is(WarningKind::ListColumn));
        Ok(Self { name: source::name(path), columns, len, warnings })
    }

    fn ensure_len(&self, data_rows: usize) -> Result<()> {
        if self.len == data_rows {
            return Ok(());
        }
        let hint =
            if self.len + 1 == data_rows { "; its first line must name its columns" } else { "" };
        Err(Error::input(format!(
            "data.meta {} has {}, and the data has {}; it needs one for each, in the same order{hint}",
            self.name,
            counted(self.len, "row"),
            counted(data_rows, "row"),
        )))
    }
}

/// The data's rows, each followed by its cells in the table.
struct Joined {
    data: Box<dyn RowSource>,
    /// How many columns the data has.
    width: usize,
    table: MetaTable,
}

impl RowSource for Joined {
    fn for_each_row(&self, visit: RowVisitor<'_>) -> Result<NonRows> {
        let mut rows = 0;
        let mut flow = ControlFlow::Continue(());
        let non_rows = self.data.for_each_row(&mut |data| {
            // Rows beyond the table's end are only counted, for the error.
            if rows < self.table.len {
                flow = visit(&JoinedRow { data, joined: self, index: rows })?;
            }
            rows += 1;
            Ok(flow)
        })?;
        if flow.is_continue() {
            self.table.ensure_len(rows)?;
        }
        Ok(non_rows)
    }
}

struct JoinedRow<'a> {
    data: &'a dyn Row,
    joined: &'a Joined,
    index: usize,
}

impl JoinedRow<'_> {
    /// The cell and its notation, if the column is one of the table's.
    fn in_table(&self, column: usize) -> Option<(&str, &Notation)> {
        let own = &self.joined.table.columns[column.checked_sub(self.joined.width)?];
        Some((own.cells.get(self.index), &own.notation))
    }
}

impl Row for JoinedRow<'_> {
    fn number(&self, column: usize) -> Result<f64> {
        match self.in_table(column) {
            Some((cell, notation)) => notation.parse(cell),
            None => self.data.number(column),
        }
    }

    fn text(&self, column: usize) -> Cow<'_, str> {
        self.in_table(column).map_or_else(|| self.data.text(column), |(cell, _)| cell.into())
    }

    fn is_totals(&self) -> bool {
        self.data.is_totals()
    }

    fn limit(&self, column: usize) -> Option<f64> {
        match self.in_table(column) {
            Some((cell, notation)) => notation.parse_limit(cell),
            None => self.data.limit(column),
        }
    }

    fn matrix_cells(&self) -> Option<SparseRow<'_>> {
        self.data.matrix_cells()
    }

    fn append_numbers(&self, columns: &[usize], numbers: &mut Vec<f64>) -> Result<()> {
        // The data's format may have a quick way to give its own columns.
        let leading = columns.iter().take_while(|&&column| column < self.joined.width).count();
        self.data.append_numbers(&columns[..leading], numbers)?;
        for &column in &columns[leading..] {
            numbers.push(self.number(column)?);
        }
        Ok(())
    }
}
