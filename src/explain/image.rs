//! Pictures of findings and clusters, for tables whose rows are images.
//!
//! A `shape` is the height and width of the table's images, and a `size` is that of a picture.

use std::ops::Range;

use crate::measures::extent;
use crate::model::Finding;
use crate::model::explanation::Contrast;

/// A picture that is ready to be drawn.
pub struct Image {
    pub title: String,
    /// The values run from −1 to 1 if this is true, and from 0 to 1 otherwise.
    pub is_signed: bool,
    pub rows: Vec<Vec<f64>>,
}

/// A picture of the finding's weights. If it has contrasts, pictures of the members' mean and of
/// the rest's mean follow. None of them is larger than `max_size`.
pub fn finding_images(
    finding: &Finding,
    contrasts: &[Contrast],
    shape: [usize; 2],
    max_size: [usize; 2],
) -> Vec<Image> {
    let weights = &finding.direction.score.weights;
    if weights.len() != shape[0].saturating_mul(shape[1]) || max_size.contains(&0) {
        return Vec::new();
    }
    let size = downsampled_size(shape, max_size);
    let mut rows = resize(weights, shape, size);
    let largest =
        rows.iter().flatten().map(|weight| weight.abs()).fold(f64::MIN_POSITIVE, f64::max);
    for weight in rows.iter_mut().flatten() {
        *weight /= largest;
    }
    let mut images = vec![Image { title: "the direction".into(), is_signed: true, rows }];

    if !contrasts.is_empty() {
        let members = contrasts.iter().map(|contrast| contrast.members).collect();
        let rest = contrasts.iter().map(|contrast| contrast.rest).collect();
        let means = vec![("members' mean".into(), members), ("the rest's mean".into(), rest)];
        images.extend(mean_images(means, shape, size));
    }
    images
}

/// The shape, divided by the smallest whole number that brings it within `max_size`.
pub fn downsampled_size(shape: [usize; 2], max_size: [usize; 2]) -> [usize; 2] {
    let factor = shape[0].div_ceil(max_size[0]).max(shape[1].div_ceil(max_size[1]));
    shape.map(|side| side.div_ceil(factor))
}

/// Makes a picture from each title and its pixels. All pictures share one scale of shades.
pub fn mean_images(
    means: Vec<(String, Vec<f64>)>,
    shape: [usize; 2],
    size: [usize; 2],
) -> Vec<Image> {
    let (low, high) = extent(means.iter().flat_map(|(_, pixels)| pixels).copied());
    let span = (high - low).max(f64::MIN_POSITIVE);
    let mut images = Vec::new();
    for (title, mut pixels) in means {
        for pixel in &mut pixels {
            *pixel = (*pixel - low) / span;
        }
        images.push(Image { title, is_signed: false, rows: resize(&pixels, shape, size) });
    }
    images
}

/// Resizes an image whose pixels are given row by row. Each new pixel is the mean of the old ones
/// that it covers.
fn resize(pixels: &[f64], shape: [usize; 2], size: [usize; 2]) -> Vec<Vec<f64>> {
    let [old_height, old_width] = shape;
    let [height, width] = size;
    let new_pixel = |y: usize, x: usize| {
        let old_rows = covered(y, height, old_height);
        let old_columns = covered(x, width, old_width);
        let count = old_rows.len() * old_columns.len();
        let block = old_rows.flat_map(|row| &pixels[row * old_width..][old_columns.clone()]);
        block.sum::<f64>() / count as f64
    };
    (0..height).map(|y| (0..width).map(|x| new_pixel(y, x)).collect()).collect()
}

/// The old pixels that a new one covers along one side. There is always at least one.
fn covered(index: usize, new_len: usize, old_len: usize) -> Range<usize> {
    let start = index * old_len / new_len;
    let end = (index + 1) * old_len / new_len;
    start..end.max(start + 1)
}
