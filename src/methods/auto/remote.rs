//! Fits `outlier_score`: how remote a row is from its neighbours, and how far it lies along the
//! axes that the most remote rows share. A rare group shares an axis; stray rows do not.

use faer::Mat;

use crate::error::Result;
use crate::exec::{Exec, blocks};
use crate::linalg::Matrix;
use crate::linalg::Whitener;
use crate::linalg::principal_axes;
use crate::linalg::products::{
    add_product, add_scaled, column, narrowed, normalise, product, widened,
};
use crate::methods::Context;
use crate::model::{LinearScore, OutlierScorer};
use crate::table::TableRow;

const CLIP: f64 = 3.0;
const AXES: usize = 8;
/// It holds several copies of the rows that it is fitted to.
const MOST_CELLS: usize = 3_200_000;
/// Fewer would hold too few of a rare group, however wide they are.
const FEWEST_ROWS: usize = 1000;

#[derive(Clone)]
pub struct Remote {
    pub scorer: OutlierScorer,
    /// Of each row that it was fitted to, standardised.
    pub scores: Vec<f64>,
    /// The scores of all rows given along each axis, a column each.
    pub along_axes: Mat<f32>,
}

impl Remote {
    /// `places` are rows of the table, in random order.
    pub fn fit(places: &[usize], context: &Context<'_>) -> Result<Self> {
        let ((centre, factor), exec) = (context.prepared.standard_units(), context.exec);
        let (dims, landmarks) =
            (centre.len(), (100_000 / centre.len()).clamp(256, 512).min(places.len()));
        let mut scorer = OutlierScorer {
            centre,
            factor,
            clip: CLIP,
            landmarks: [].into(),
            neighbours: (landmarks / 10).max(2),
            axes: Vec::new(),
            remoteness_weight: 0.0,
            axes_weight: 0.0,
            offset: 0.0,
            lone: Vec::new(),
            lone_weight: 0.0,
        };
        let fitted = places.len().min((MOST_CELLS / dims).max(FEWEST_ROWS));
        let rows = clipped(&scorer, &places[..fitted], context)?;
        // Two decimals keep result.json small.
        let rounded =
            |j: usize| (0..landmarks).map(|i| (rows.row(i)[j] * 100.0).round() / 100.0).collect();
        scorer.landmarks = (0..dims).map(rounded).collect();

        let remoteness = for_each_row(&rows, exec, |row| scorer.remoteness(row))?;
        scorer.axes = shared_axes(&rows, &remoteness, exec)?;
        let along = for_each_row(&rows, exec, |row| scorer.along_axes(row))?;
        let [(first, first_offset), (second, second_offset)] =
            [&remoteness, &along].map(|values| standardising(values));
        (scorer.remoteness_weight, scorer.axes_weight) = (first, second);
        scorer.offset = first_offset + second_offset;

        let mut scores: Vec<_> =
            remoteness.iter().zip(&along).map(|(&a, &b)| scorer.blend(a, b)).collect();
        let (least, most) = scores.iter().fold((0f64, 0f64), |(a, b), &y| (a.min(y), b.max(y)));
        scorer.lone_weight = 2.0 * (most - least).max(1.0);
        let (factor, offset) = standardising(&scores);
        scores.iter_mut().for_each(|score| *score = *score * factor + offset);
        let axes = Mat::from_fn(dims, scorer.axes.len(), |j, k| scorer.axes[k].weights[j] as f32);
        let mut along_axes =
            Mat::from_fn(places.len(), axes.ncols(), |_, k| scorer.axes[k].offset as f32);
        add_product(along_axes.get_mut(..fitted, ..), rows.view(), axes.as_ref());
        drop(rows);
        for some in blocks(fitted..places.len(), fitted) {
            let rows = clipped(&scorer, &places[some.clone()], context)?;
            add_product(along_axes.get_mut(some, ..), rows.view(), axes.as_ref());
        }
        Ok(Self { scorer, scores, along_axes })
    }

    /// Puts at the very top the few rows, if any, that lie `further` times as far along this
    /// direction as all others. Clipping hides them, and one or two rows make no shared axis.
    pub fn note_lone_rows(&mut self, direction: &[f32], further: f32, context: &Context<'_>) {
        let (prepared, rank) = (context.prepared, direction.len());
        let scores = product(prepared.rows.view().get(.., ..rank), column(direction));
        let mut sizes: Vec<f32> = scores.col(0).iter().map(|y| y.abs()).collect();
        let most = (sizes.len() / 500).max(2);
        if sizes.len() < 10 * most {
            return;
        }
        sizes.select_nth_unstable_by(most + 2, |a, b| b.total_cmp(a));
        sizes[..most + 2].sort_unstable_by(|a, b| b.total_cmp(a));
        let Some(last) = (0..most).rev().find(|&k| sizes[k] > further * sizes[k + 2]) else {
            return;
        };
        let bound = f64::from(sizes[last].midpoint(sizes[last + 1]));
        let weights = prepared.weights(column(direction));
        for sign in [1.0, -1.0] {
            if scores.col(0).iter().any(|&y| sign * f64::from(y) > bound) {
                let weights: Vec<_> = weights.col(0).iter().map(|w| w * sign / bound).collect();
                self.scorer.lone.push(LinearScore { offset: prepared.offset(&weights), weights });
            }
        }
    }
}

/// These rows of the table, as the scorer sees them.
pub fn clipped(scorer: &OutlierScorer, places: &[usize], context: &Context<'_>) -> Result<Matrix> {
    Matrix::from_blocks(places.len(), context.table.dims(), context.exec, |range, out| {
        for (mut out, &row) in out.row_iter_mut().zip(&places[range]) {
            out.copy_from(faer::RowRef::from_slice(
                &scorer.clipped(&context.table.row(TableRow(row))),
            ));
        }
    })
}

fn for_each_row(
    rows: &Matrix,
    exec: &Exec,
    work: impl Fn(&[f32]) -> f64 + Sync,
) -> Result<Vec<f64>> {
    let of_block = |range: std::ops::Range<usize>| {
        Ok(range.map(|row| work(rows.row(row))).collect::<Vec<_>>())
    };
    Ok(exec.map(blocks(0..rows.len(), 128), of_block)?.concat())
}

/// The factor and offset that give mean 0 and variance 1; zeros if the values are all the same.
fn standardising(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let variance = values.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / values.len() as f64;
    let factor = if variance > 1e-12 * mean * mean { variance.sqrt().recip() } else { 0.0 };
    (factor, -mean * factor)
}

/// The tail is the most remote twentieth of the rows. Whitened by the other rows, each has a direction
/// v; the axes are the top eigenvectors of the tail's mean of vvᵀ, weighted by their eigenvalues.
fn shared_axes(rows: &Matrix, remoteness: &[f64], exec: &Exec) -> Result<Vec<LinearScore>> {
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by(|&a, &b| remoteness[b].total_cmp(&remoteness[a]));
    let (tail, ordinary) = order.split_at(rows.len().div_ceil(20));
    let mean = rows.select(ordinary).mean();
    let centred = |places: &[usize]| {
        let mut some = rows.select(places);
        some.iter_mut().for_each(|row| add_scaled(row, -1.0, &mean));
        some
    };
    let whitener = Whitener::new(centred(ordinary), exec)?;
    let mut directions =
        narrowed(whitener.times(widened(centred(tail).view().transpose()), false).as_ref());
    (0..tail.len()).for_each(|j| normalise(directions.col_as_slice_mut(j)));
    let cells =
        directions.col_iter().flat_map(|v| v.iter().map(|&x| if x.is_finite() { x } else { 0.0 }));
    let (shares, axes) = principal_axes(&Matrix::new(cells.collect(), rows.dims()), AXES, exec)?;
    let axis = |(axis, share): (faer::ColRef<'_, f64>, f64)| {
        let through_zero =
            LinearScore { weights: axis.iter().map(|w| w * share).collect(), offset: 0.0 };
        LinearScore { offset: -through_zero.of(&mean), ..through_zero }
    };
    Ok(whitener
        .times(axes, true)
        .col_iter()
        .zip(shares)
        .map(axis)
        .filter(|axis| axis.offset.is_finite())
        .collect())
}
