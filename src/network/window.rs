//! The patches of an image that a convolution multiplies its filters with.

use faer::{MatMut, MatRef};
use serde::{Deserialize, Serialize};

use crate::linalg::products::add_scaled;

/// A square that is centred on every second pixel, with zeros beyond the edge. Images, patches
/// and outputs all run by row, then by column, then by channel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    /// Odd.
    pub side: usize,
}

const STRIDE: usize = 2;

impl Window {
    /// Whether it is sound, and made for images of this many numbers.
    pub fn suits(self, inputs: usize) -> bool {
        let len = self.height.checked_mul(self.width).and_then(|n| n.checked_mul(self.channels));
        len == Some(inputs) && self.side % 2 == 1 && self.side < 100
    }

    /// The height and width of the output.
    pub fn shape_after(self) -> [usize; 2] {
        [self.height, self.width].map(|len| len.div_ceil(STRIDE))
    }

    pub fn places(self) -> usize {
        self.shape_after().iter().product()
    }

    pub fn patch_len(self) -> usize {
        self.side * self.side * self.channels
    }

    pub fn patches(self) -> Patches {
        let [down, across] = self.shape_after();
        let line = (self.width + self.side - 1) * self.channels;
        let corner = |place| STRIDE * (place / across * line + place % across * self.channels);
        let strips = |place| (0..self.side).map(move |y| corner(place) + y * line);
        Patches {
            window: self,
            line,
            strips: (0..down * across).flat_map(strips).collect(),
            padded: vec![0.0; (self.height + self.side - 1) * line],
            values: vec![0.0; self.places() * self.patch_len()],
        }
    }
}

/// Room for the patches of one image at a time, which keeps them in the cache.
pub struct Patches {
    window: Window,
    /// The length of a row of `padded`.
    line: usize,
    /// Where each row of each patch begins in `padded`.
    strips: Vec<usize>,
    padded: Vec<f32>,
    values: Vec<f32>,
}

impl Patches {
    /// The image's own rows within `padded`.
    fn inner(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let Window { width, channels, side, .. } = self.window;
        let lines = self.padded.chunks_mut(self.line).skip(side / 2);
        lines.map(move |line| &mut line[side / 2 * channels..][..width * channels])
    }

    /// A column for each place.
    pub fn of(&mut self, image: &[f32]) -> MatRef<'_, f32> {
        let window = self.window;
        self.padded.fill(0.0);
        let rows = image.chunks(window.width * window.channels);
        self.inner().zip(rows).for_each(|(inner, row)| inner.copy_from_slice(row));
        match window.side * window.channels {
            // Of a known length, so short a copy needs no call.
            5 => self.gather(5),
            len => self.gather(len),
        }
        MatRef::from_column_major_slice(&self.values, window.patch_len(), window.places())
    }

    #[inline(always)]
    fn gather(&mut self, len: usize) {
        for (strip, &first) in self.values.chunks_exact_mut(len).zip(&self.strips) {
            strip.copy_from_slice(&self.padded[first..][..len]);
        }
    }

    /// The transpose of [`of`](Self::of): `fill` writes patches, and `image` becomes their sum.
    pub fn spread(&mut self, fill: impl FnOnce(MatMut<'_, f32>), image: &mut [f32]) {
        let window = self.window;
        let (len, places) = (window.patch_len(), window.places());
        fill(MatMut::from_column_major_slice_mut(&mut self.values, len, places));
        self.padded.fill(0.0);
        for (strip, &first) in self.values.chunks(window.side * window.channels).zip(&self.strips) {
            add_scaled(&mut self.padded[first..], 1.0, strip);
        }
        let rows = image.chunks_mut(window.width * window.channels);
        self.inner().zip(rows).for_each(|(inner, row)| row.copy_from_slice(inner));
    }
}
