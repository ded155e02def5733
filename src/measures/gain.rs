//! Information gain in bits: H(label) − H(label | y > t).

/// A row's score and label.
pub type Labelled = (f64, u32);

/// The gain on `held_out` of the threshold that is best on `training`.
pub fn information_gain(mut training: Vec<Labelled>, held_out: &[Labelled], classes: usize) -> f64 {
    best_threshold(&mut training, classes)
        .map_or(0.0, |threshold| gain(held_out, threshold, classes))
}

/// With no rows to spare: each half chooses the threshold for the other, and the gains are
/// averaged. Every class is dealt evenly to the halves.
pub fn two_fold_gain(rows: &[Labelled], classes: usize) -> f64 {
    let mut next_half: Vec<usize> = (0..classes).map(|class| class % 2).collect();
    let mut halves = [Vec::new(), Vec::new()];
    for &row in rows {
        let half = &mut next_half[row.1 as usize];
        halves[*half].push(row);
        *half = 1 - *half;
    }
    let [first, second] = halves;
    (information_gain(first.clone(), &second, classes) + information_gain(second, &first, classes))
        / 2.0
}

fn n_log_n(count: usize) -> f64 {
    count as f64 * (count.max(1) as f64).log2()
}

fn counts<'a>(rows: impl IntoIterator<Item = &'a Labelled>, classes: usize) -> Vec<usize> {
    let mut counts = vec![0; classes];
    rows.into_iter().for_each(|&(_, label)| counts[label as usize] += 1);
    counts
}

/// n·H, for n rows with these counts.
fn total_entropy(counts: &[usize]) -> f64 {
    n_log_n(counts.iter().sum()) - counts.iter().copied().map(n_log_n).sum::<f64>()
}

fn gain(rows: &[Labelled], threshold: f64, classes: usize) -> f64 {
    let side = |above| {
        total_entropy(&counts(rows.iter().filter(|row| (row.0 > threshold) == above), classes))
    };
    ((total_entropy(&counts(rows, classes)) - side(true) - side(false)) / rows.len().max(1) as f64)
        .max(0.0)
}

/// Moves the rows across the threshold one at a time, keeping Σ c·log c of both sides up to date.
fn best_threshold(rows: &mut [Labelled], classes: usize) -> Option<f64> {
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let n_log_n: Vec<f64> = (0..=rows.len()).map(n_log_n).collect();
    let (mut below, mut above) = (vec![0; classes], counts(&*rows, classes));
    let mut class_terms: f64 = above.iter().map(|&count| n_log_n[count]).sum();
    let mut best: Option<(f64, f64)> = None;
    for (before, pair) in rows.windows(2).enumerate() {
        let (below, above) = (&mut below[pair[0].1 as usize], &mut above[pair[0].1 as usize]);
        class_terms +=
            n_log_n[*below + 1] - n_log_n[*below] + n_log_n[*above - 1] - n_log_n[*above];
        (*below, *above) = (*below + 1, *above - 1);
        let entropy = n_log_n[before + 1] + n_log_n[rows.len() - before - 1] - class_terms;
        if pair[0].0 < pair[1].0 && best.is_none_or(|(least, _)| entropy < least) {
            best = Some((entropy, pair[0].0.midpoint(pair[1].0)));
        }
    }
    best.map(|(_, threshold)| threshold)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_perfect_split_gains_the_entropy_of_the_labels() {
        let rows: Vec<_> =
            (0..400).map(|i| if i < 100 { (9.0, 1) } else { (f64::from(i % 7), 0) }).collect();
        assert!((two_fold_gain(&rows, 2) - 0.811_278).abs() < 1e-6);
    }

    #[test]
    fn the_threshold_comes_from_the_training_rows_alone() {
        let training = vec![(0.0, 0), (1.0, 0), (2.0, 1), (3.0, 1)];
        assert_eq!(information_gain(training.clone(), &[(1.4, 0), (1.6, 1)], 2), 1.0);
        assert_eq!(information_gain(training, &[(2.0, 0), (3.0, 1)], 2), 0.0);
    }
}
