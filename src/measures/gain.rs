//! The information gain of a threshold t on a score y, in bits: H(label) − H(label | y > t).

/// A row's score and label.
pub type Labelled = (f64, u32);

/// Chooses the best threshold on the `training` rows, and returns its gain on the `held_out` rows.
pub fn information_gain(mut training: Vec<Labelled>, held_out: &[Labelled], classes: usize) -> f64 {
    match best_threshold(&mut training, classes) {
        Some(threshold) => gain(held_out, threshold, classes),
        None => 0.0,
    }
}

/// The gain by stratified two-fold cross-validation, for when no rows are held out. Each half of
/// the rows chooses the threshold for the other, and the two gains are averaged.
pub fn two_fold_gain(rows: &[Labelled], classes: usize) -> f64 {
    // The rows of each class go to the two halves in turn.
    let mut next_half: Vec<usize> = (0..classes).map(|class| class % 2).collect();
    let mut halves = [Vec::new(), Vec::new()];
    for &(score, label) in rows {
        let half = &mut next_half[label as usize];
        halves[*half].push((score, label));
        *half = 1 - *half;
    }
    let [first, second] = halves;
    let gain_on_second = information_gain(first.clone(), &second, classes);
    let gain_on_first = information_gain(second, &first, classes);
    (gain_on_second + gain_on_first) / 2.0
}

/// n·log₂ n, which is 0 for n = 0.
fn n_log_n(count: usize) -> f64 {
    count as f64 * (count.max(1) as f64).log2()
}

fn class_counts<'a>(rows: impl IntoIterator<Item = &'a Labelled>, classes: usize) -> Vec<usize> {
    let mut counts = vec![0; classes];
    for &(_, label) in rows {
        counts[label as usize] += 1;
    }
    counts
}

/// n·H(label) = n·log n − Σ c·log c, for n rows whose classes have the counts c.
fn total_entropy(counts: &[usize]) -> f64 {
    n_log_n(counts.iter().sum()) - counts.iter().copied().map(n_log_n).sum::<f64>()
}

fn gain(rows: &[Labelled], threshold: f64, classes: usize) -> f64 {
    let is_above = |&&(score, _): &&Labelled| score > threshold;
    let all = total_entropy(&class_counts(rows, classes));
    let above = total_entropy(&class_counts(rows.iter().filter(is_above), classes));
    let below = total_entropy(&class_counts(rows.iter().filter(|row| !is_above(row)), classes));
    ((all - above - below) / rows.len().max(1) as f64).max(0.0)
}

/// The threshold that leaves the least entropy, or `None` if all scores are equal. It sorts the
/// rows and moves them below the threshold one at a time, updating the entropy as it goes.
fn best_threshold(rows: &mut [Labelled], classes: usize) -> Option<f64> {
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let n_log_n: Vec<f64> = (0..=rows.len()).map(n_log_n).collect();
    let mut counts_below = vec![0; classes];
    let mut counts_above = class_counts(&*rows, classes);
    // This is Σ c·log c over the classes on both sides.
    let mut class_terms: f64 = counts_above.iter().map(|&count| n_log_n[count]).sum();

    let mut least_entropy = f64::INFINITY;
    let mut threshold = None;
    for rows_below in 1..rows.len() {
        let (score, label) = rows[rows_below - 1];
        let (next_score, _) = rows[rows_below];
        let below = &mut counts_below[label as usize];
        let above = &mut counts_above[label as usize];
        class_terms +=
            n_log_n[*below + 1] - n_log_n[*below] + n_log_n[*above - 1] - n_log_n[*above];
        *below += 1;
        *above -= 1;

        let entropy = n_log_n[rows_below] + n_log_n[rows.len() - rows_below] - class_terms;
        if score < next_score && entropy < least_entropy {
            least_entropy = entropy;
            threshold = Some(score.midpoint(next_score));
        }
    }
    threshold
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
