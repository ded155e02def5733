//! The members against the rest, column by column.

use crate::data::Dataset;
use crate::model::Finding;
use crate::model::explanation::Contrast;
use crate::table::Table;

/// Of the lower members, the rest and the upper members.
struct Moments {
    counts: [f64; 3],
    /// In the file's units.
    means: [Vec<f64>; 3],
    rest_sds: Vec<f64>,
}

impl Moments {
    fn new(table: &Table, parts: &[u8]) -> Self {
        let (mut counts, mut squares) = ([0.0; 3], vec![0.0; table.dims()]);
        let mut sums = [(); 3].map(|()| vec![0.0; table.dims()]);
        table.store.for_each_row(
            0..parts.len(),
            #[inline(always)]
            |place, row| {
                let part = usize::from(parts[place]);
                counts[part] += 1.0;
                sums[part].iter_mut().zip(row).for_each(|(sum, &x)| *sum += f64::from(x));
                if part == 1 {
                    squares.iter_mut().zip(row).for_each(|(sum, &x)| *sum += f64::from(x).powi(2));
                }
            },
        );
        let (frame, columns) = (&table.frame, 0..table.dims());
        let mean = |part: usize, j: usize| sums[part][j] / f64::max(counts[part], 1.0);
        let sd = |j: usize| {
            (squares[j] / counts[1] - mean(1, j).powi(2)).max(0.0).sqrt() * frame.unit[j]
        };
        Self {
            means: [0, 1, 2].map(|part| {
                columns.clone().map(|j| frame.shift[j] + frame.unit[j] * mean(part, j)).collect()
            }),
            rest_sds: columns.map(sd).collect(),
            counts,
        }
    }
}

pub fn of_columns(finding: &Finding, scores: &[f64], data: &Dataset) -> Vec<Contrast> {
    let parts: Vec<u8> = scores.iter().map(|&y| finding.direction.bounds.side(y) as u8).collect();
    let searched = Moments::new(&data.table, &parts);
    let Moments { counts: [below, _, above], means: [lower, rest, upper], .. } = &searched;
    let pull = |(j, weight): (usize, &f64)| {
        weight * (above * (upper[j] - rest[j]) + below * (rest[j] - lower[j]))
    };
    let pulls: Vec<f64> = finding.direction.score.weights.iter().enumerate().map(pull).collect();
    let whole = pulls.iter().sum::<f64>().max(1e-100);

    let written = data.untransformed.as_ref().map(|table| Moments::new(table, &parts));
    let Moments { means: [lower, rest, upper], rest_sds, .. } =
        written.as_ref().unwrap_or(&searched);
    let contrast = |j: usize| Contrast {
        share: pulls[j] / whole,
        members: if *above > 0.0 { upper[j] } else { lower[j] },
        lower_members: (*above > 0.0 && *below > 0.0).then_some(lower[j]),
        rest: rest[j],
        rest_sd: rest_sds[j],
    };
    (0..pulls.len()).map(contrast).collect()
}

pub fn separation(scores: &[f64], is_member: &[bool]) -> Option<f64> {
    let mean = |members: bool, of: &dyn Fn(f64) -> f64| {
        let own = scores.iter().zip(is_member).filter(|(_, is)| **is == members);
        own.clone().map(|(&y, _)| of(y)).sum::<f64>() / own.count() as f64
    };
    let centre = mean(false, &|y| y);
    let separation =
        mean(true, &|y| (y - centre).abs()) / mean(false, &|y| (y - centre).powi(2)).sqrt();
    (separation < 1e4).then_some(separation)
}
