//! Principal components, and how many of them to search.

use faer::{Mat, MatRef};

use super::standardise::Standardiser;
use super::{Input, PrepareSettings, Rank};
use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::rows::products::{eigen, mean_outer_product, product};
use crate::text::{counted, thousands};
use crate::warning::Warning;

/// A component with less than this share of the largest variance is the rounding error of a
/// repeated or collinear column.
const NEGLIGIBLE: f64 = 1e-10;

/// The components to search, as columns. Whitening divides each by its standard deviation.
pub fn basis(
    input: Input<'_>,
    standardiser: &Standardiser,
    settings: PrepareSettings,
    warnings: &mut Vec<Warning>,
    exec: &Exec,
) -> Result<Mat<f64>> {
    let (rows, standardiser) = (&input.table.stored, standardiser.centred());
    let (len, dims) = (input.table.len(), input.table.dims());
    let columns = |range: std::ops::Range<usize>| {
        Mat::from_fn(len, range.len(), |i, j| {
            standardiser.value(rows.row(i)[range.start + j], range.start + j)
        })
    };
    // With more columns than rows, the Gram matrix is the smaller and has the same spectrum.
    let wide = dims > len;
    let working = exec.doing("computing the covariance");
    let moments = if wide {
        mean_outer_product(len, dims, &working, columns)? * (dims as f64 / len as f64)
    } else {
        mean_outer_product(dims, len, &working, |range| standardiser.block(rows, range))?
    };
    let working = exec.doing("finding principal components");
    let (variances, vectors) = eigen(moments.as_ref())?;

    let available = variances.iter().take_while(|&&v| v > NEGLIGIBLE * variances[0]).count().max(1);
    if available < standardiser.varying.min(len - 1) && !input.images {
        let message = format!(
            "the {} varying columns span only {}: some repeat or combine others, and share their weight",
            thousands(standardiser.varying),
            counted(available, "dimension")
        );
        warnings.push(Warning::new("collinear-columns", message));
    }
    let rank = choose_rank(settings.rank, input, available, warnings);

    let mut basis = vectors.get(.., ..rank).to_owned();
    if wide {
        // v = Xᵀw / √(nλ) for an eigenvector w of the Gram matrix.
        let parts = working.map(blocks(0..dims, 256), |range| {
            Ok(product(columns(range).transpose(), basis.as_ref()))
        })?;
        basis = Mat::from_fn(dims, rank, |i, k| {
            parts[i / 256][(i % 256, k)] / (len as f64 * variances[k]).sqrt()
        });
    }
    Ok(if settings.whiten { whitening(basis.as_ref(), &variances) } else { basis })
}

fn whitening(basis: MatRef<'_, f64>, variances: &[f64]) -> Mat<f64> {
    Mat::from_fn(basis.nrows(), basis.ncols(), |i, k| basis[(i, k)] / variances[k].sqrt())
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
            "rank-cut",
            format!(
                "{} are too few to search {} dimensions, so only the top {} searched; prepare.rank sets this",
                counted(len, "row"),
                thousands(available),
                if rank == 1 { "component is".into() } else { format!("{rank} components are") }
            ),
        )),
        Rank::Top(asked) if asked > rank => warnings.push(Warning::new(
            "rank-lowered",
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
