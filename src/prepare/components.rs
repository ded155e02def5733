//! Principal components, and how many of them to search.

use std::ops::Range;

use faer::Mat;

use super::quick::{QuickCovariance, truncated_basis};
use super::settings::{PrepareInput, PrepareSettings, Rank, Scale};
use super::standardise::Standardiser;
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::{Centred, is_worth_truncating};
use crate::text::{counted, thousands};
use crate::warning::{Warning, WarningKind};

/// Images and counts have their covariance summed in single precision only with this many rows for each
/// column. With fewer, it is a small part of the cost.
const QUICK_ROWS_PER_COLUMN: usize = 20;

/// The principal components to search, as columns, computed in double precision. If the rows are
/// to be whitened, each is divided by its standard deviation.
pub fn basis(
    input: PrepareInput<'_>,
    standardiser: &Standardiser,
    settings: PrepareSettings,
    warnings: &mut Vec<Warning>,
    exec: &Exec,
) -> Result<Mat<f64>> {
    let store = &input.table.store;
    let len = input.table.len();
    let dims = input.table.dims();
    let standardiser = standardiser.centred();
    let rows = |range| standardiser.block(store, range);
    let columns = |range: Range<usize>| {
        let part = store.select(0..len, range.clone());
        Mat::from_fn(len, range.len(), |i, j| standardiser.value(part.row(i)[j], range.start + j))
    };
    // Centred rows span no more dimensions than their degrees of freedom.
    let most = standardiser.varying.min(input.degrees_of_freedom).max(1);
    let expected = choose_rank(settings.rank, input, most, &mut Vec::new());
    let rank_to_keep = |available: usize| {
        if available < most && !input.kind.is_noisy() {
            warnings.push(collinearity_warning(standardiser.varying, available, settings.scale));
        }
        choose_rank(settings.rank, input, available.min(most), warnings)
    };
    let centred = Centred { len, dims, rows: &rows, columns: &columns };
    let (variances, axes) = centred.principal(expected, rank_to_keep, exec)?;
    let scale = |k: usize| if settings.whiten { variances[k].sqrt() } else { 1.0 };
    Ok(Mat::from_fn(dims, axes.ncols(), |i, k| axes[(i, k)] / scale(k)))
}

/// A whitening basis from products in single precision. It serves two cases: a table that
/// keeps every dimension, in any basis, and the leading components of many images or cells. Returns `None`
/// in other cases, and if single precision proves too coarse.
pub fn quick_basis(
    input: PrepareInput<'_>,
    standardiser: &Standardiser,
    settings: PrepareSettings,
    exec: &Exec,
) -> Result<Option<Mat<f64>>> {
    let Some(rank) = quick_rank(input, settings) else { return Ok(None) };
    let len = input.table.len();
    let dims = input.table.dims();
    let covariance = || QuickCovariance::new(input.table, &standardiser.centred(), exec);
    if settings.any_basis && rank == dims {
        Ok(covariance()?.cholesky_basis())
    } else if input.kind.is_noisy() && len >= QUICK_ROWS_PER_COLUMN * dims {
        Ok(covariance()?.principal_basis(rank, exec))
    } else if input.kind.is_noisy() && is_worth_truncating(len, dims, rank) {
        truncated_basis(input.table, &standardiser.centred(), rank, exec)
    } else {
        Ok(None)
    }
}

/// How many components are kept if none is negligible, for settings that allow single precision.
pub fn quick_rank(input: PrepareInput<'_>, settings: PrepareSettings) -> Option<usize> {
    let is_allowed =
        settings.whiten && settings.rank == Rank::Auto && settings.scale != Scale::None;
    is_allowed.then(|| auto_rank(effective_rows(input), input.table.dims(), input.kind.is_noisy()))
}

fn collinearity_warning(varying_columns: usize, dimensions: usize, scale: Scale) -> Warning {
    let mut message = format!(
        "the {} varying columns span only {}: some repeat or combine others",
        thousands(varying_columns),
        counted(dimensions, "dimension")
    );
    if matches!(scale, Scale::None | Scale::Common) {
        message += ", or are too small beside them to count";
    }
    Warning::new(WarningKind::CollinearColumns, message)
}

/// How many of the `available` components to keep. It warns if that is fewer than a user would expect.
fn choose_rank(
    requested: Rank,
    input: PrepareInput<'_>,
    available: usize,
    warnings: &mut Vec<Warning>,
) -> usize {
    match requested {
        Rank::Full => available,
        Rank::Top(rank) if rank <= available => rank,
        Rank::Top(rank) => {
            let dimensions = counted(available, "dimension");
            let message = format!("prepare.rank is {rank}, but the rows span only {dimensions}");
            warnings.push(Warning::new(WarningKind::RankLowered, message));
            available
        }
        Rank::Auto => {
            let rows = input.table.len();
            let rank = auto_rank(effective_rows(input), available, input.kind.is_noisy());
            if rank < available && !input.kind.is_noisy() {
                let message = format!(
                    "{} are too few to search {} dimensions at once, so directions on many columns are sought in only the top {}; prepare.rank sets this",
                    counted(rows, "row"),
                    thousands(available),
                    counted(rank, "component"),
                );
                warnings.push(Warning::new(WarningKind::RankCut, message));
            }
            rank
        }
    }
}

/// How many rows would have the table's degrees of freedom, if only their one mean were subtracted.
fn effective_rows(input: PrepareInput<'_>) -> usize {
    input.degrees_of_freedom + 1
}

/// The rule of `Rank::Auto`.
///
/// A hidden direction need not have a large variance, so a table keeps every component as long as
/// it has two rows for each. With fewer, whitened rows can be projected to show any shape, and only
/// the leading components are safe. Images and counts always keep only the leading ones, because
/// their faint components are single pixels at the edge, or the noise of single genes.
fn auto_rank(rows: usize, available: usize, is_noisy: bool) -> usize {
    const MAX_NOISY_RANK: usize = 50;
    // One component for every 30 rows, raised to 10 as far as that leaves 5 rows for each.
    let leading = (rows / 30).max(10).min(rows / 5).clamp(1, available);
    if is_noisy {
        leading.min(MAX_NOISY_RANK)
    } else if rows >= 2 * available {
        available
    } else {
        leading
    }
}

#[cfg(test)]
mod tests {
    use super::auto_rank;

    #[test]
    fn the_rule_for_auto_rank_is_as_documented() {
        assert_eq!(auto_rank(600, 300, false), 300);
        assert_eq!(auto_rank(599, 300, false), 19);
        assert_eq!(auto_rank(100, 99, false), 10);
        assert_eq!(auto_rank(3, 2, false), 1);
        assert_eq!(auto_rank(600, 599, true), 20);
        assert_eq!(auto_rank(60_000, 784, true), 50);
    }
}
