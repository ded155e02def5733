//! The scaling of images for the convolutional map, and their random augmentation.

use std::ops::Range;

use rand::RngExt;

use crate::exec::Stream;
use crate::linalg::Matrix;
use crate::linalg::products::dot;
use crate::model::Pixels;
use crate::table::{Table, TableRow};

/// An augmented image is shifted by at most its height or width divided by this.
const SHIFT_DIVISOR: f64 = 9.0;
/// Its pixels are multiplied by a factor from this range.
const BRIGHTNESS: Range<f32> = 0.6..1.4;

/// Chooses the background and the scale of the pixels, from these rows of the table.
///
/// The background is the median pixel along the images' edges. It becomes 0, like the padding of a
/// convolution. The scale gives the pixels a mean square of 1.
pub fn pixel_units(table: &Table, [height, width]: [usize; 2], rows: &[usize]) -> Pixels {
    let mut edge_pixels = Vec::new();
    for &row in rows {
        for (j, pixel) in table.row(TableRow(row)).into_iter().enumerate() {
            let (y, x) = (j / width, j % width);
            if y == 0 || y == height - 1 || x == 0 || x == width - 1 {
                edge_pixels.push(pixel);
            }
        }
    }
    let middle = edge_pixels.len() / 2;
    let (_, &mut background, _) = edge_pixels.select_nth_unstable_by(middle, f64::total_cmp);

    // The pixels are first scaled to at most 1, so that no square leaves the range of f32.
    let pixels = rows.iter().flat_map(|&row| table.row(TableRow(row)));
    let largest = pixels.map(|pixel| (pixel - background).abs()).fold(f64::MIN_POSITIVE, f64::max);
    let scaled = Pixels { background, factor: largest.recip() }.of(table, rows.iter().copied());
    let mean_square = dot(scaled.as_slice(), scaled.as_slice()) / scaled.as_slice().len() as f64;
    Pixels { background, factor: 1.0 / (largest * mean_square.sqrt().max(1e-6)) }
}

/// A copy of each image, shifted at random and made brighter or darker. Pixels that come from
/// outside the image are 0.
pub fn augmented(images: &Matrix, [height, width]: [usize; 2], random: &mut Stream) -> Matrix {
    let mut copies = images.clone();
    for (image, copy) in images.iter().zip(copies.iter_mut()) {
        let shift_y = random_shift(height, random);
        let shift_x = random_shift(width, random);
        let brightness = random.random_range(BRIGHTNESS);
        for (y, line) in copy.chunks_mut(width).enumerate() {
            let source_y = y.checked_add_signed(shift_y).filter(|&y| y < height);
            for (x, pixel) in line.iter_mut().enumerate() {
                let source_x = x.checked_add_signed(shift_x).filter(|&x| x < width);
                *pixel = match (source_y, source_x) {
                    (Some(y), Some(x)) => brightness * image[y * width + x],
                    _ => 0.0,
                };
            }
        }
    }
    copies
}

/// A shift in pixels along a side of this length.
fn random_shift(side: usize, random: &mut Stream) -> isize {
    let limit = (side as f64 / SHIFT_DIVISOR).round() as i32;
    random.random_range(-limit..=limit) as isize
}
