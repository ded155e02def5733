//! Principal components, and how many of them to search.

use faer::Mat;

use super::quick::Covariance;
use super::standardise::Standardiser;
use super::{Input, PrepareSettings, Rank, Scale};
use crate::error::Result;
use crate::exec::Exec;
use crate::linalg::Centred;
use crate::text::{counted, thousands};
use crate::warning::{Warning, WarningKind};

/// The components to search, as columns. Whitening divides each by its standard deviation.
pub fn basis(
    input: Input<'_>,
    standardiser: &Standardiser,
    settings: PrepareSettings,
    warnings: &mut Vec<Warning>,
    exec: &Exec,
) -> Result<Mat<f64>> {
    let (stored, standardiser) = (&input.table.store, standardiser.centred());
    let (len, dims) = (input.table.len(), input.table.dims());
    let columns = |range: std::ops::Range<usize>| {
        let part = stored.select(0..len, range.clone());
        Mat::from_fn(len, range.len(), |i, j| standardiser.value(part.row(i)[j], range.start + j))
    };
    let keep = |available| {
        if available < standardiser.varying.min(len - 1) && !input.images {
            let or_tiny = if matches!(settings.scale, Scale::None | Scale::Common) {
                ", or are too small beside them to count"
            } else {
                ""
            };
            let message = format!(
                "the {} varying columns span only {}: some repeat or combine others{or_tiny}",
                thousands(standardiser.varying),
                counted(available, "dimension")
            );
            warnings.push(Warning::new(WarningKind::CollinearColumns, message));
        }
        choose_rank(settings.rank, input, available, warnings)
    };
    let rows = |range| standardiser.block(stored, range);
    let (variances, axes) =
        Centred { len, dims, rows: &rows, columns: &columns }.principal(keep, exec)?;
    let scale = |k: usize| if settings.whiten { variances[k].sqrt() } else { 1.0 };
    Ok(Mat::from_fn(dims, axes.ncols(), |i, k| axes[(i, k)] / scale(k)))
}

/// The same by a quicker way, in the two cases where that matters and is sound.
pub fn quick_basis(
    Input { table, images, .. }: Input<'_>,
    standardiser: &Standardiser,
    settings: PrepareSettings,
    exec: &Exec,
) -> Result<Option<Mat<f64>>> {
    let (len, dims) = (table.len(), table.dims());
    let is_usual = settings.whiten && settings.rank == Rank::Auto && settings.scale != Scale::None;
    let covariance = || Covariance::new(table, &standardiser.centred(), exec);
    Ok(match auto_rank(len, dims, images) {
        rank if is_usual && settings.any_basis && rank == dims => covariance()?.any_basis(),
        rank if is_usual && images && len >= 20 * dims => covariance()?.leading_basis(rank, exec),
        _ => None,
    })
}

fn choose_rank(
    asked: Rank,
    input: Input<'_>,
    available: usize,
    warnings: &mut Vec<Warning>,
) -> usize {
    let len = input.table.len();
    let rank = match asked {
        Rank::Auto => auto_rank(len, available, input.images),
        Rank::Full => available,
        Rank::Top(rank) => rank.min(available),
    };
    match asked {
        Rank::Auto if rank < available && !input.images => warnings.push(Warning::new(
            WarningKind::RankCut,
            format!(
                "{} are too few to search {} dimensions, so only the top {} searched; prepare.rank sets this",
                counted(len, "row"),
                thousands(available),
                if rank == 1 { "component is".into() } else { format!("{rank} components are") }
            ),
        )),
        Rank::Top(asked) if asked > rank => warnings.push(Warning::new(
            WarningKind::RankLowered,
            format!("prepare.rank is {asked}, but the rows span only {}", counted(rank, "dimension")),
        )),
        _ => {}
    }
    rank
}

/// A hidden direction need have no special variance, so a table keeps every component while there
/// are two rows for each. Below that, whitened rows can be made to show any shape, and only the
/// leading components are safe. In images the faint components are single pixels at the edge.
fn auto_rank(rows: usize, available: usize, images: bool) -> usize {
    let leading = (rows / 30).max(10).min(rows / 5).clamp(1, available);
    match images {
        true => leading.min(50),
        false if rows >= 2 * available => available,
        false => leading,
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
