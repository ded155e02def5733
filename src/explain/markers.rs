//! The markers of a group of cells: the genes that its members express more than the others do.

use std::collections::HashMap;

use crate::data::Dataset;
use crate::model::explanation::Marker;

/// An explanation has at most this many markers.
const MAX_MARKERS: usize = 25;
/// Scanpy adds this to both sides of a fold change, so that one with no counts below is finite.
const PSEUDOCOUNT: f64 = 1e-9;

/// Sums of one gene's logs, over the members or over the other cells.
#[derive(Clone, Copy, Default)]
struct Sums {
    sum: f64,
    squares: f64,
    expressing: f64,
}

/// The markers, best first, each with its column in the table. Data that are not counts have none.
///
/// Genes are ranked by their correlation with being a member, which is the order of Student's t.
/// Unlike a fold change, it is low for a gene that only a few members express.
pub fn markers(is_member: &[bool], data: &Dataset) -> Vec<(usize, Marker)> {
    let (Some(expression), Some(counts)) = (&data.expression, data.pipeline.counts()) else {
        return Vec::new();
    };
    let inputs = data.pipeline.inputs();
    let mut sums = [(); 2].map(|()| vec![Sums::default(); inputs.len()]);
    let mut sizes = [0.0; 2];
    for (&row, &is_member) in data.table.file_rows.iter().zip(is_member) {
        let side = usize::from(is_member);
        sizes[side] += 1.0;
        for (gene, log) in expression.of(row).into_iter().flat_map(|cell| cell.iter()) {
            let own = &mut sums[side][gene];
            own.sum += f64::from(log);
            own.squares += f64::from(log).powi(2);
            own.expressing += 1.0;
        }
    }

    let columns: HashMap<&String, usize> = data.columns().iter().zip(0..).collect();
    let [others, members] = &sums;
    let mut markers = Vec::new();
    for ((gene, &others), &members) in counts.genes_of(inputs).into_iter().zip(others).zip(members)
    {
        // A dig may have dropped the gene from the table.
        if let Some(gene) = gene
            && let Some(&column) = columns.get(&gene.name)
        {
            markers.push((column, compare(&gene.name, [others, members], sizes)));
        }
    }
    markers.retain(|(_, marker)| marker.correlation > 0.0);
    markers.sort_by(|(_, a), (_, b)| b.correlation.total_cmp(&a.correlation));
    markers.truncate(MAX_MARKERS);
    markers
}

/// Both arrays have the other cells first, and then the members.
fn compare(gene: &str, [others, members]: [Sums; 2], [rest, size]: [f64; 2]) -> Marker {
    let all = rest + size;
    let members_mean = members.sum / size;
    let others_mean = others.sum / rest;
    let mean = (members.sum + others.sum) / all;
    let variance = (members.squares + others.squares) / all - mean * mean;
    let fold_change = (members_mean.exp_m1() + PSEUDOCOUNT) / (others_mean.exp_m1() + PSEUDOCOUNT);
    let correlation = (members_mean - others_mean) * (size * rest).sqrt() / all / variance.sqrt();
    Marker {
        gene: gene.into(),
        log2_fold_change: fold_change.log2(),
        members_expressing: members.expressing / size,
        others_expressing: others.expressing / rest,
        correlation: if correlation.is_finite() { correlation } else { 0.0 },
    }
}
