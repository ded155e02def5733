//! A finding among images, as pictures.

use crate::report::Finding;
use crate::report::explanation::Contrast;

pub struct Image {
    pub title: &'static str,
    /// Whether its values run from −1 to 1, and not from 0.
    pub is_signed: bool,
    pub rows: Vec<Vec<f64>>,
}

/// The direction and, where there are members, their mean and the rest's. Blocks of pixels are
/// averaged until the height and width are within `most`.
pub fn images(
    finding: &Finding,
    contrasts: &[Contrast],
    [height, width]: [usize; 2],
    most: [usize; 2],
) -> Vec<Image> {
    if finding.weights.len() != height.saturating_mul(width) || most.contains(&0) {
        return Vec::new();
    }
    let block = height.div_ceil(most[0]).max(width.div_ceil(most[1]));
    let shrunk = |value: &dyn Fn(usize) -> f64| -> Vec<Vec<f64>> {
        let mean = |top: usize, left: usize| {
            let pixels = (top..height.min(top + block))
                .flat_map(|y| (left..width.min(left + block)).map(move |x| y * width + x));
            pixels.clone().map(value).sum::<f64>() / pixels.count() as f64
        };
        (0..height)
            .step_by(block)
            .map(|top| (0..width).step_by(block).map(|left| mean(top, left)).collect())
            .collect()
    };
    let mut direction = shrunk(&|j| finding.weights[j]);
    let largest = direction.iter().flatten().fold(f64::MIN_POSITIVE, |most, x| most.max(x.abs()));
    direction.iter_mut().flatten().for_each(|x| *x /= largest);
    let mut images = vec![Image { title: "the direction", is_signed: true, rows: direction }];
    if !contrasts.is_empty() {
        let means = contrasts.iter().flat_map(|contrast| [contrast.members, contrast.rest]);
        let (low, high) =
            means.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        let shade = |x: f64| (x - low) / (high - low).max(f64::MIN_POSITIVE);
        let mean = |title, of: fn(&Contrast) -> f64| Image {
            title,
            is_signed: false,
            rows: shrunk(&|j| shade(of(&contrasts[j]))),
        };
        images.extend([
            mean("members' mean", |contrast| contrast.members),
            mean("the rest's mean", |contrast| contrast.rest),
        ]);
    }
    images
}
