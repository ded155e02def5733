//! Statistics that depend only on the order of the values.

/// The least and the greatest value. NaN is ignored. With no values, the first exceeds the second.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)))
}

/// The indices of the finite values, from the highest value to the lowest.
pub fn ranking(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..values.len()).filter(|&j| values[j].is_finite()).collect();
    order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    order
}

/// The value that stands at this share of the way from the least to the greatest, or just before it.
/// There must be some values, and they are reordered.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    *values.select_nth_unstable_by((share * (values.len() - 1) as f64) as usize, f64::total_cmp).1
}

/// The median of the values that are not NaN: the upper of the middle two, if their number is
/// even. The NaN are removed from `values`, and the rest are reordered.
pub fn median(values: &mut Vec<f64>) -> Option<f64> {
    values.retain(|value| !value.is_nan());
    if values.is_empty() {
        return None;
    }
    let middle = values.len() / 2;
    let (_, median, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
    Some(*median)
}
