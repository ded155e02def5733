//! Turns a convolution into a matrix product, by copying each patch of an image into a column.
//! This is usually called im2col.

use faer::{MatMut, MatRef};
use serde::{Deserialize, Serialize};

use crate::linalg::products::add_scaled;

/// The window is centred on every second pixel, in both directions.
const STRIDE: usize = 2;
/// A stored window this wide is taken to be a mistake. The limit also keeps its size from overflowing.
const MAX_SIDE: usize = 100;

/// The geometry of a convolution: a square window that moves over an image, which is padded with
/// zeros. Images, patches and outputs are all ordered by row, then by column, then by channel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// The height, the width and the channels are those of the input image.
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    /// The side of the square in pixels. It is odd, so that the square has a centre.
    pub side: usize,
}

impl Window {
    /// Whether the window is well formed, and is made for images of this many numbers.
    pub fn is_valid_for(self, inputs: usize) -> bool {
        let len = self.height.checked_mul(self.width).and_then(|n| n.checked_mul(self.channels));
        len == Some(inputs) && self.side % 2 == 1 && self.side < MAX_SIDE
    }

    /// The height and width of the output.
    pub fn shape_after(self) -> [usize; 2] {
        [self.height, self.width].map(|len| len.div_ceil(STRIDE))
    }

    /// At how many positions the window is applied.
    pub fn positions(self) -> usize {
        self.shape_after().iter().product()
    }

    /// How many numbers lie under the window.
    pub fn patch_len(self) -> usize {
        self.side * self.side * self.channels
    }

    /// Allocates the buffers for one image's patches.
    pub fn patches(self) -> Patches {
        let [output_height, output_width] = self.shape_after();
        let padded_row_len = (self.width + self.side - 1) * self.channels;
        let mut strip_starts = Vec::with_capacity(self.positions() * self.side);
        for y in 0..output_height {
            for x in 0..output_width {
                let corner = STRIDE * (y * padded_row_len + x * self.channels);
                strip_starts.extend((0..self.side).map(|row| corner + row * padded_row_len));
            }
        }
        Patches {
            window: self,
            padded: vec![0.0; (self.height + self.side - 1) * padded_row_len],
            padded_row_len,
            strip_starts,
            values: vec![0.0; self.positions() * self.patch_len()],
        }
    }
}

/// The patches of one image. Taking a batch one image at a time keeps them in the cache.
pub struct Patches {
    window: Window,
    /// The image with its border of zeros.
    padded: Vec<f32>,
    padded_row_len: usize,
    /// A strip is one row of one patch. This gives where each strip begins in `padded`.
    strip_starts: Vec<usize>,
    /// The patches, one after the other.
    values: Vec<f32>,
}

impl Patches {
    /// Copies the image's patches, and returns them as the columns of a matrix.
    pub fn extract(&mut self, image: &[f32]) -> MatRef<'_, f32> {
        let window = self.window;
        self.padded.fill(0.0);
        let rows = image.chunks(window.width * window.channels);
        for (padded_row, row) in self.image_rows().zip(rows) {
            padded_row.copy_from_slice(row);
        }
        match window.side * window.channels {
            // With a constant length, so short a copy is compiled without a function call.
            5 => self.copy_strips(5),
            strip_len => self.copy_strips(strip_len),
        }
        MatRef::from_column_major_slice(&self.values, window.patch_len(), window.positions())
    }

    /// The patches as the columns of a matrix, to be written before [`sum_into`](Self::sum_into).
    pub fn as_matrix_mut(&mut self) -> MatMut<'_, f32> {
        let window = self.window;
        MatMut::from_column_major_slice_mut(
            &mut self.values,
            window.patch_len(),
            window.positions(),
        )
    }

    /// Sets `image` to the sum of the patches, each at its own position. As a linear map, this is
    /// the transpose of [`extract`](Self::extract).
    pub fn sum_into(&mut self, image: &mut [f32]) {
        let window = self.window;
        self.padded.fill(0.0);
        let strips = self.values.chunks(window.side * window.channels);
        for (strip, &start) in strips.zip(&self.strip_starts) {
            add_scaled(&mut self.padded[start..], 1.0, strip);
        }
        let rows = image.chunks_mut(window.width * window.channels);
        for (padded_row, row) in self.image_rows().zip(rows) {
            row.copy_from_slice(padded_row);
        }
    }

    /// The rows of `padded` from the image's first on, without their left and right borders.
    fn image_rows(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let Window { width, channels, side, .. } = self.window;
        let border = side / 2;
        let rows = self.padded.chunks_mut(self.padded_row_len).skip(border);
        rows.map(move |row| &mut row[border * channels..][..width * channels])
    }

    #[inline(always)]
    fn copy_strips(&mut self, strip_len: usize) {
        for (strip, &start) in self.values.chunks_exact_mut(strip_len).zip(&self.strip_starts) {
            strip.copy_from_slice(&self.padded[start..][..strip_len]);
        }
    }
}
