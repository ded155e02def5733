//! Statistics that depend only on the order of the values.

/// The least and the greatest value. NaN is ignored. With no values, the first exceeds the second.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values.into_iter().fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)))
}

/// The indices of the finite values, from the highest value to the lowest. Ties keep their order.
pub fn ranking(values: &[f64]) -> Vec<usize> {
    // Flipping the other bits of a negative float makes the integers sort as the floats do.
    let key = |value: f64| {
        let bits = value.to_bits() as i64;
        bits ^ ((bits >> 63) & i64::MAX)
    };
    let finite = values.iter().zip(0..).filter(|(value, _)| value.is_finite());
    let mut order: Vec<(i64, usize)> = finite.map(|(&value, index)| (key(-value), index)).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}

/// The values in rising order, each with its index.
///
/// Each value and its index are packed into one integer, which sorts twice as fast as a pair.
pub fn rising(values: impl Iterator<Item = f32>) -> Vec<(f32, u32)> {
    let pack = |(value, index): (f32, i64)| (i64::from(sort_key(value)) << 32) | index;
    let mut keys: Vec<i64> = values.zip(0..).map(pack).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| (of_sort_key((key >> 32) as i32), key as u32)).collect()
}

/// An integer that sorts as the float does, and faster.
pub fn sort_key(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The inverse of [`sort_key`], whose flip undoes itself.
pub fn of_sort_key(key: i32) -> f32 {
    f32::from_bits(sort_key(f32::from_bits(key as u32)) as u32)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_of_both_signs_are_ordered_and_ties_keep_their_order() {
        assert_eq!(ranking(&[-2.0, 3.0, f64::NAN, -0.5, 3.0, 0.0]), [1, 4, 5, 3, 0]);
        let sorted = rising([1.5, -2.0, 0.0, -7.0, -2.0].into_iter());
        assert_eq!(sorted, [(-7.0, 3), (-2.0, 1), (-2.0, 4), (0.0, 2), (1.5, 0)]);
    }
}
