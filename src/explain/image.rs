//! Findings and clusters among images, as pictures.

use crate::measures::extent;
use crate::model::Finding;
use crate::model::explanation::Contrast;

pub struct Image {
    pub title: String,
    /// Whether its values run from −1 to 1, and not from 0.
    pub is_signed: bool,
    pub rows: Vec<Vec<f64>>,
}

/// The direction and, where there are members, their mean and the rest's, no larger than `most`.
pub fn images(
    finding: &Finding,
    contrasts: &[Contrast],
    shape: [usize; 2],
    most: [usize; 2],
) -> Vec<Image> {
    if finding.direction.score.weights.len() != shape[0].saturating_mul(shape[1])
        || most.contains(&0)
    {
        return Vec::new();
    }
    let size = shrunk(shape, most);
    let mut direction = resized(&finding.direction.score.weights, shape, size);
    let largest = direction.iter().flatten().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
    direction.iter_mut().flatten().for_each(|x| *x /= largest);
    let mut images =
        vec![Image { title: "the direction".into(), is_signed: true, rows: direction }];
    if !contrasts.is_empty() {
        let means = vec![
            ("members' mean".into(), contrasts.iter().map(|contrast| contrast.members).collect()),
            ("the rest's mean".into(), contrasts.iter().map(|contrast| contrast.rest).collect()),
        ];
        images.extend(mean_images(means, shape, size));
    }
    images
}

/// The size that is left when whole blocks of pixels are averaged until it is within `most`.
pub fn shrunk(shape: [usize; 2], most: [usize; 2]) -> [usize; 2] {
    let block = shape[0].div_ceil(most[0]).max(shape[1].div_ceil(most[1]));
    shape.map(|len| len.div_ceil(block))
}

/// Titled images, all on one scale.
pub fn mean_images(
    means: Vec<(String, Vec<f64>)>,
    shape: [usize; 2],
    size: [usize; 2],
) -> Vec<Image> {
    let (low, high) = extent(means.iter().flat_map(|(_, pixels)| pixels).copied());
    let image = |(title, mut pixels): (String, Vec<f64>)| {
        pixels.iter_mut().for_each(|x| *x = (*x - low) / (high - low).max(f64::MIN_POSITIVE));
        Image { title, is_signed: false, rows: resized(&pixels, shape, size) }
    };
    means.into_iter().map(image).collect()
}

/// Each new pixel is the mean of those that it covers.
fn resized(pixels: &[f64], shape: [usize; 2], size: [usize; 2]) -> Vec<Vec<f64>> {
    let covered = |axis: usize, place: usize| {
        let [first, next] = [place, place + 1].map(|edge| edge * shape[axis] / size[axis]);
        first..next.max(first + 1)
    };
    let mean = |y, x| {
        let block =
            covered(0, y).flat_map(|y| covered(1, x).map(move |x| pixels[y * shape[1] + x]));
        block.clone().sum::<f64>() / block.count() as f64
    };
    (0..size[0]).map(|y| (0..size[1]).map(|x| mean(y, x)).collect()).collect()
}
