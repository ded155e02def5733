//! Images as the convolutional map sees them, and altered copies of them.

use rand::RngExt;

use crate::exec::Stream;
use crate::linalg::Matrix;
use crate::linalg::products::dot;
use crate::model::Pixels;
use crate::table::{Table, TableRow};

/// The background is the median along the edge. It becomes 0, as the padding is, and the rest gets
/// a mean square of 1.
pub fn pixel_units(table: &Table, [height, width]: [usize; 2], rows: &[usize]) -> Pixels {
    let is_edge =
        |j: &usize| [0, height - 1].contains(&(j / width)) || [0, width - 1].contains(&(j % width));
    let edge = |&row| {
        (0..).zip(table.row(TableRow(row))).filter(|(j, _)| is_edge(j)).map(|(_, pixel)| pixel)
    };
    let mut edges: Vec<f64> = rows.iter().flat_map(edge).collect();
    let middle = edges.len() / 2;
    let background = *edges.select_nth_unstable_by(middle, f64::total_cmp).1;
    let cells = || rows.iter().flat_map(|&row| table.row(TableRow(row)));
    // In two stages, so that no square leaves the range of f32.
    let largest = cells().fold(f64::MIN_POSITIVE, |most, x| most.max((x - background).abs()));
    let scaled = Pixels { background, factor: largest.recip() }.of(table, rows.iter().copied());
    let square = dot(scaled.as_slice(), scaled.as_slice()) / scaled.as_slice().len() as f64;
    Pixels { background, factor: 1.0 / (largest * square.sqrt().max(1e-6)) }
}

/// Each image moved by up to a ninth of its size, and made brighter or darker.
pub fn altered(images: &Matrix, shape: [usize; 2], random: &mut Stream) -> Matrix {
    let ([height, width], mut copies) = (shape, images.clone());
    for (image, copy) in images.iter().zip(copies.iter_mut()) {
        let [down, right] = shape.map(|len| {
            let most = (len as f64 / 9.0).round() as i32;
            random.random_range(-most..=most) as isize
        });
        let brightness = random.random_range(0.6..1.4);
        for (y, line) in copy.chunks_mut(width).enumerate() {
            let from = y.checked_add_signed(down).filter(|&y| y < height);
            for (x, pixel) in line.iter_mut().enumerate() {
                let source = from.zip(x.checked_add_signed(right).filter(|&x| x < width));
                *pixel = source.map_or(0.0, |(y, x)| brightness * image[y * width + x]);
            }
        }
    }
    copies
}
