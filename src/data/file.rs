//! Makes a data set of a file and its labels.

use super::exact::{Exact, keep_rows};
use super::gather::{Gathered, Numbers, gather};
use super::read::{self, Sheet, source};
use super::reshape::narrowed;
use super::{Cells, DataSettings, Dataset, Labels, Scaling, advice};
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::rows::{Matrix, Stored, Table};
use crate::warning::Warning;

pub fn read(settings: &DataSettings, exec: &Exec) -> Result<Dataset> {
    let reading = exec.doing("reading the data");
    let mut data = read::open(&settings.path, &settings.reading, &reading)
        .and_then(|sheet| dataset(&sheet, settings, &reading))
        .map_err(|error| error.at(source::name(&settings.path)))?;
    let of_file = (!settings.label_file.is_empty())
        .then(|| {
            read::labels(
                &settings.label_file,
                data.rows_in_file(),
                &settings.reading,
                &exec.doing("reading the labels"),
            )
        })
        .transpose()
        .map_err(|error| error.at(source::name(&settings.label_file)))?;
    let held =
        |all: Cells| (0..data.rows_read).map(|row| all.get(data.place_in_file(row))).collect();
    let of_file = of_file.map(|all| if data.streamed.is_some() { held(all) } else { all });
    if data.streamed.is_some() && !settings.classes.is_empty() {
        return Err(Error::input(
            "data.classes needs the whole file in memory; use --where, or raise data.memory_gb",
        ));
    }
    data.labels = of_file.as_ref().or(data.cells_of(&settings.label)).map(|cells| {
        Labels::from_cells(data.origins.iter().map(|&row| cells.get(row)), &settings.label_names)
    });
    if settings.shapes_a_model() {
        let message = "a model's keys, such as data.rows, do nothing to a file; data.sample takes some of its rows";
        data.warnings.push(Warning::new("ignored-key", message));
    }
    Ok(data.sealed())
}

pub fn dataset(sheet: &Sheet, settings: &DataSettings, exec: &Exec) -> Result<Dataset> {
    let Gathered {
        columns,
        numbers,
        gaps,
        rows_read,
        streamed,
        non_rows,
        mut origins,
        carried,
        asides,
        mut warnings,
    } = gather(sheet, settings, exec)?;
    let (mending, dims) = (gaps.mending(settings.missing, &columns), columns.len());
    keep_rows(&mut origins, 1, &mending.keeps);
    let (table, imputed, exact) = match numbers {
        Numbers::Exact(mut rows) => {
            let imputed = mending.apply_exactly(&mut rows, dims, &exec.silent())?;
            (narrowed(&rows, &columns, &columns)?, imputed, rows)
        }
        Numbers::Narrow((stored, frame)) => {
            let mut cells = stored.into_values();
            let imputed = mending.apply(&mut cells, dims).map(|medians| frame.widen(&medians));
            (
                Table { stored: Stored::Held(Matrix::new(cells, dims)), frame },
                imputed,
                Exact::new(dims),
            )
        }
    };
    warnings.extend(mending.warnings);
    let image = sheet.image.filter(|[height, width]| height * width == dims);
    if image.is_none() {
        let is_raw = settings.transform == Scaling::None;
        warnings.extend(advice::few_levels(&table, &columns));
        warnings.extend(is_raw.then(|| advice::skewed(&table, &columns)).flatten());
    }

    let mut data =
        Dataset { rows_read, streamed, origins, warnings, ..Dataset::plain(table, columns) };
    (data.recipe.carried, data.recipe.non_rows) = (asides, non_rows);
    let (passed, totals) = (mending.keeps.len(), mending.totals);
    data.recipe.leave_out(rows_read - passed, "by data.where");
    data.recipe.leave_out(data.rows_in_file() - rows_read, "of the search, to fit the memory");
    data.recipe.leave_out(totals, "as totals");
    data.recipe.leave_out(passed - totals - data.origins.len(), "for missing values");
    (data.recipe.form, data.recipe.imputed, data.recipe.image) =
        (sheet.form.clone(), imputed, image);
    data.carried = carried;
    data.reshaped(exact, settings, exec)
}
