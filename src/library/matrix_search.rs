//! The search of a bare matrix, with no pipeline.

use crate::data;
use crate::error::Result;
use crate::exec::Exec;
use crate::job::Job;
use crate::preset::Preset;
use crate::schema::Report;
use crate::text::some_of;
use crate::warning::{Warning, WarningKind};

/// Runs the preset's methods on `rows`, an f32 or f64 matrix with a row for each observation, on
/// all cores. A row with a NaN is left out, with a warning. Of the preset's `[data]`, only `like`,
/// which counts rows from 1, and `p` are read, and a warning names any other key that is set there.
/// [`analyse`](crate::analyse) follows them all.
///
/// # Errors
/// If the preset's keys do not fit together, or no method can run on these rows.
pub fn search<T: Copy + Into<f64>>(rows: faer::MatRef<'_, T>, preset: &Preset) -> Result<Report> {
    let given = &preset.settings;
    let mut preset = preset.clone();
    preset.settings.data = Default::default();
    preset.settings.data.like.clone_from(&given.data.like);
    preset.settings.data.synthetic.p = given.data.synthetic.p;
    preset.validate()?;
    let ignored: Vec<_> =
        preset.settings.differences(given).into_iter().map(|(key, _)| key).collect();

    let data = data::from_matrix(rows, &preset.settings.data)?;
    let exec = Exec::new(None)?;
    let mut job = Job::on(data.into(), Vec::new(), preset, false, &exec)?;
    job.run("searching", &exec)?;
    let mut result = job.outcome(&exec)?.result;
    result.ensure_a_method_ran()?;
    if !ignored.is_empty() {
        let message = format!(
            "search takes the matrix as it is, and ignores {}; analyse follows such keys",
            some_of(&ignored)
        );
        result.warnings.push(Warning::new(WarningKind::IgnoredKey, message));
    }
    Ok(Report::of(&result))
}
