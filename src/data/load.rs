//! Makes a data set of a file, of a synthetic model, or of a program's own matrix.

use std::sync::Arc;

use super::dataset::{Dataset, Holdout, StreamedFile};
use super::labels::Labels;
use super::select;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::pipeline::{self, CarriedColumns, DataSettings, Fitted, Pipeline};
use crate::read::{self, source};
use crate::synthetic::{FIRST_HELD_OUT, PlantedModel};
use crate::table::{FileRow, Table, TableRow};
use crate::text::{counted, quoted};
use crate::warning::{Warning, WarningKind};

/// No method can find a direction among fewer rows.
const FEWEST_ROWS: usize = 3;
/// This many further synthetic rows measure the information gain to about 0.01 bits.
const SYNTHETIC_HELD_OUT: usize = 2000;

/// Reads or draws the rows that the settings describe. If a `stored` pipeline is given, they go
/// through that one, in place of one that is fitted to them.
pub fn load(
    settings: &DataSettings,
    seed: u64,
    stored: Option<&Pipeline>,
    exec: &Exec,
) -> Result<Dataset> {
    let data = if settings.path.is_empty() {
        from_model(settings, seed, stored, exec)?
    } else {
        from_file(settings, stored, exec)?
    };
    let selected = select::classes_and_sample(data, settings, seed).and_then(with_enough_rows);
    selected.map_err(|error| error.at(settings.source_name()))
}

/// Of the settings, only `like` is read.
pub fn from_matrix<T: Copy + Into<f64>>(
    matrix: faer::MatRef<'_, T>,
    settings: &DataSettings,
) -> Result<Dataset> {
    let fitted = pipeline::fit_matrix(matrix, settings)?;
    let hash = content_hash(&fitted.table, fitted.pipeline.outputs(), None, &fitted.carried);
    with_enough_rows(assemble(fitted, None, None, hash)?)
}

fn from_file(settings: &DataSettings, stored: Option<&Pipeline>, exec: &Exec) -> Result<Dataset> {
    let in_file = |error: Error| error.at(settings.source_name());
    let stamp = settings.stamp();
    let reading = exec.doing("reading the data");
    let fitted =
        settings.open(&reading).and_then(|sheet| pipeline::fit(&sheet, settings, stored, &reading));
    let mut fitted = stamp.verify(fitted).map_err(in_file)?;

    let labels = labels_of(&fitted, settings, exec)?;
    let streamed = fitted.sample_gigabytes.map(|gigabytes| StreamedFile { gigabytes, stamp });
    if streamed.is_some() && !settings.classes.is_empty() {
        return Err(Error::input(
            "data.classes needs the whole file in memory; use --where, or raise data.memory_gb",
        ));
    }
    if settings.synthetic.is_customised() {
        let message = "a model's keys, such as data.rows, do nothing to a file; data.sample takes some of its rows";
        fitted.warnings.push(Warning::new(WarningKind::IgnoredKey, message));
    }
    let columns = fitted.pipeline.outputs();
    let hash = content_hash(&fitted.table, columns, labels.as_ref(), &fitted.carried);
    Ok(Dataset { streamed, ..assemble(fitted, labels, None, hash).map_err(in_file)? })
}

/// The labels of the table's rows, from the label file or the label column.
fn labels_of(fitted: &Fitted, settings: &DataSettings, exec: &Exec) -> Result<Option<Labels>> {
    let rows = fitted.table.file_rows.iter();
    if !settings.label_file.is_empty() {
        let exec = exec.doing("reading the labels");
        let all = read::labels(&settings.label_file, fitted.summary.rows, &settings.reading, &exec)
            .map_err(|error| error.at(source::name(&settings.label_file)))?;
        return Ok(Some(Labels::from_cells(rows.map(|row| all.get(row.0)), &settings.label_names)));
    }
    Ok(fitted.carried.named(&settings.label).map(|column| {
        let cells = rows.map(|&row| fitted.carried.cell(column, row));
        Labels::from_cells(cells, &settings.label_names)
    }))
}

fn from_model(
    settings: &DataSettings,
    seed: u64,
    stored: Option<&Pipeline>,
    exec: &Exec,
) -> Result<Dataset> {
    let model = PlantedModel::new(&settings.synthetic, seed)?;
    let len = settings.synthetic.rows;
    let drawing = exec.doing("drawing the rows");
    let table = Table::from_matrix(model.draw(0, len, &drawing)?);
    let names = model.class_names();
    let labels = (names.len() > 1).then(|| Labels::new(names, model.classes(0, len)));
    let columns: Vec<_> = (0..table.dims()).map(read::default_name).collect();
    let hash = content_hash(&table, &columns, labels.as_ref(), &CarriedColumns::default());

    let in_data = |error: Error| error.at(settings.source_name());
    let fitted = pipeline::fit_synthetic(table, settings, stored, exec).map_err(in_data)?;
    if settings.has_transforms() {
        // Rows that were dug into no longer follow the model. Their labels are those of the rows
        // as they were drawn.
        let as_drawn: Vec<_> = fitted.table.file_rows.iter().map(|row| TableRow(row.0)).collect();
        let labels = labels.map(|labels| labels.select(&as_drawn));
        return assemble(fitted, labels, None, hash).map_err(in_data);
    }
    let mut holdout = None;
    if labels.is_some() {
        holdout = Some(Holdout {
            table: Table::from_matrix(model.draw(FIRST_HELD_OUT, SYNTHETIC_HELD_OUT, &drawing)?),
            labels: model.classes(FIRST_HELD_OUT, SYNTHETIC_HELD_OUT),
        });
    }
    Ok(Dataset { holdout, ..assemble(fitted, labels, Some(model), hash).map_err(in_data)? })
}

fn assemble(
    fitted: Fitted,
    labels: Option<Labels>,
    model: Option<PlantedModel>,
    hash: String,
) -> Result<Dataset> {
    let Fitted {
        mut pipeline,
        table,
        untransformed,
        expression,
        filled,
        fitted_means_per_row,
        carried,
        examples,
        summary,
        mut warnings,
        ..
    } = fitted;
    let in_table = |&row: &FileRow| table.find(row).ok_or_else(|| no_example(row, &carried));
    let example_rows = examples.rows.iter().map(in_table).collect::<Result<_>>()?;
    warnings.extend(examples.note);
    // The pipeline keeps the table's frame, so that `apply` rounds new rows to f32 in the same way.
    // Synthetic rows are drawn in f32 and have no frame of their own, so a file that their result
    // is applied to is left to fit one.
    if model.is_none() {
        pipeline.frame = Some(table.frame.clone());
    }
    Ok(Dataset {
        table,
        untransformed,
        expression,
        filled,
        fitted_means_per_row,
        pipeline: Arc::new(pipeline),
        summary,
        carried,
        labels,
        holdout: None,
        examples: example_rows,
        streamed: None,
        model: model.map(Arc::new),
        warnings,
        hash,
    })
}

fn no_example(row: FileRow, carried: &CarriedColumns) -> Error {
    let id = carried.ids().map(|ids| carried.cell(ids, row)).filter(|id| !id.is_empty());
    let id = id.map(|id| format!(" ({})", quoted(id))).unwrap_or_default();
    Error::input(format!("{row}{id} is left out of the search, so it cannot be an example"))
        .at("data.like")
}

/// Saved runs store this to recognise their data, so the same data must keep its hash.
fn content_hash(
    table: &Table,
    columns: &[String],
    labels: Option<&Labels>,
    carried: &CarriedColumns,
) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    hasher.update(table.hash().as_bytes());
    let names = columns.iter().chain(labels.into_iter().flat_map(|labels| &labels.names));
    let cells = carried.columns.iter().flat_map(|column| column.cells.iter());
    for text in names.map(String::as_str).chain(cells) {
        hasher.update(text.as_bytes());
        hasher.update(&[0]);
    }
    if let Some(labels) = labels {
        hasher.update(bytemuck::cast_slice(&labels.of_row));
    }
    format!("{:032x}", hasher.digest128())
}

/// If too few rows are left, the error repeats the warnings that may say why.
fn with_enough_rows(data: Dataset) -> Result<Dataset> {
    use WarningKind::{MissingValues, OtherTables, RowsChosen};
    let rows = data.table.len();
    if rows >= FEWEST_ROWS {
        return Ok(data);
    }
    let mut message = format!(
        "there {} {} to search, and at least {FEWEST_ROWS} are needed",
        if rows == 1 { "is" } else { "are" },
        counted(rows, "row"),
    );
    for warning in &data.warnings {
        if [MissingValues, RowsChosen, OtherTables].into_iter().any(|kind| warning.is(kind)) {
            message += &format!("; {}", warning.message);
        }
    }
    Err(Error::input(message))
}
