//! Fits the regression of `data.given`: of every searched column on the given ones, by least squares.

use faer::Mat;

use super::raw_rows::Passes;
use super::steps::Pipeline;
use super::transform::{Operation, Transform};
use crate::error::{Error, Result};
use crate::linalg::products::{add_product, eigen, product};
use crate::text::counted;

/// A share of a variance below this is rounding error. `prepare` ignores components from here on too.
const NEGLIGIBLE_SHARE: f64 = 1e-10;

pub struct Regression {
    pub transform: Transform,
    /// The columns of which only rounding error is left. Scaling would make that look like data.
    pub explained: Vec<String>,
}

/// The sums of the rows as the pipeline leaves them, about their means.
struct Moments {
    rows: usize,
    means: Vec<f64>,
    squares: Vec<f64>,
    /// The products of each given column with every input.
    products: Mat<f64>,
}

/// `given` are some of the pipeline's inputs. The others are regressed on them.
pub fn fit_regression(
    pipeline: &Pipeline,
    passes: &Passes<'_>,
    given: &[String],
) -> Result<Regression> {
    let names = pipeline.inputs();
    let on = pipeline.positions_of(given)?;
    let targets: Vec<usize> = (0..names.len()).filter(|column| !on.contains(column)).collect();
    let Moments { rows, means, squares, products } = Moments::of(pipeline, passes, &on)?;
    // Like `prepare`, it asks for two rows for each direction that it takes from them.
    if 2 * on.len() > rows {
        return Err(Error::input(format!(
            "{} are too few to fit {}",
            counted(rows, "row"),
            counted(on.len(), "effect")
        )));
    }
    let gram = Mat::from_fn(on.len(), on.len(), |i, j| products[(i, on[j])]);
    let slopes = product(pseudo_inverse(&gram)?.as_ref(), products.as_ref());

    let mut explained = Vec::new();
    for &column in &targets {
        let fitted: f64 = (0..on.len()).map(|j| slopes[(j, column)] * products[(j, column)]).sum();
        if squares[column] - fitted < NEGLIGIBLE_SHARE * squares[column] {
            explained.push(names[column].clone());
        }
    }
    // An indicator is taken about 0, so that only the rows of its own category cost any work.
    let first_indicator = pipeline.read_inputs().len();
    let centre = |&column: &usize| if column < first_indicator { means[column] } else { 0.0 };
    let slopes_on = |j: usize| targets.iter().map(|&column| slopes[(j, column)]).collect();
    let operation = Operation::Regress {
        on: given.to_vec(),
        centres: on.iter().map(centre).collect(),
        slopes: (0..on.len()).map(slopes_on).collect(),
    };
    let columns = targets.iter().map(|&column| names[column].clone()).collect();
    Ok(Regression { transform: Transform { operation, columns }, explained })
}

impl Moments {
    fn of(pipeline: &Pipeline, passes: &Passes<'_>, on: &[usize]) -> Result<Self> {
        let dims = pipeline.inputs().len();
        let so_far = |block| pipeline.apply_steps(block);
        let mut rows = 0;
        let mut means = vec![0.0; dims];
        // A running mean stays exact in a constant column, whose squares are then exactly 0.
        passes.for_each(&so_far, &mut |block| {
            for row in block.numbers.iter() {
                rows += 1;
                let weight = (rows as f64).recip();
                for (mean, value) in means.iter_mut().zip(row) {
                    *mean += weight * (value - *mean);
                }
            }
            Ok(())
        })?;

        let mut squares = vec![0.0; dims];
        let mut products = Mat::zeros(on.len(), dims);
        passes.for_each(&so_far, &mut |mut block| {
            for row in block.numbers.iter_mut() {
                for ((value, mean), sum) in row.iter_mut().zip(&means).zip(&mut squares) {
                    *value -= mean;
                    *sum += *value * *value;
                }
            }
            let given = block.numbers.select_columns(on);
            add_product(products.as_mut(), given.view().transpose(), block.numbers.view());
            Ok(())
        })?;
        Ok(Self { rows, means, squares, products })
    }
}

/// Given columns may be constant or repeat each other, as a region does its sites. The matrix is
/// scaled to a unit diagonal first, so that their units do not decide what is negligible.
fn pseudo_inverse(gram: &Mat<f64>) -> Result<Mat<f64>> {
    let size = gram.nrows();
    let scale = |j: usize| if gram[(j, j)].is_normal() { gram[(j, j)].sqrt().recip() } else { 0.0 };
    let correlations = Mat::from_fn(size, size, |i, j| scale(i) * gram[(i, j)] * scale(j));
    let (values, vectors) = eigen(correlations.as_ref())?;
    let rank = values.partition_point(|&value| value > NEGLIGIBLE_SHARE);
    let root = Mat::from_fn(size, rank, |i, k| scale(i) * vectors[(i, k)] / values[k].sqrt());
    Ok(product(root.as_ref(), root.transpose()))
}
