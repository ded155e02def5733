//! A few layers on faer, each with its own backward pass. A batch has a row for each example.

mod window;

use faer::{MatMut, MatRef};
use serde::{Deserialize, Serialize, Serializer};

pub use window::Window;

use crate::linalg::Matrix;
use crate::linalg::products::{add_product, add_scaled, multiply_into};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    #[serde(flatten)]
    pub operation: Operation,
    /// Whether negative outputs become 0.
    pub relu: bool,
    /// Those of the first output or filter, then those of the second, and so on.
    #[serde(serialize_with = "on_one_line")]
    pub weights: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Operation {
    Dense {
        inputs: usize,
    },
    Conv(Window),
    Bias,
    /// Subtracts the batch's mean, then adds the weights. It is for training: a finished map has
    /// a `Bias` in its place.
    #[serde(skip)]
    Centre,
}

/// Pretty JSON would give each number a line.
pub fn on_one_line<S: Serializer>(list: &[f32], out: S) -> Result<S::Ok, S::Error> {
    serde_json::value::to_raw_value(list).map_err(serde::ser::Error::custom)?.serialize(out)
}

impl Operation {
    /// How many weights go into one output, where it is a weighted sum.
    pub fn fan_in(self) -> Option<usize> {
        match self {
            Self::Dense { inputs } => Some(inputs),
            Self::Conv(window) => Some(window.patch_len()),
            Self::Bias | Self::Centre => None,
        }
    }
}

impl Layer {
    /// How many outputs it makes of so many inputs, or `None` if they do not fit it.
    pub fn outputs(&self, given: usize) -> Option<usize> {
        let per = |fan_in: usize| {
            self.weights.len().checked_div(fan_in).filter(|&n| n * fan_in == self.weights.len())
        };
        match self.operation {
            Operation::Dense { inputs } if inputs == given => per(inputs),
            Operation::Conv(window) if window.suits(given) => {
                per(window.patch_len())?.checked_mul(window.places())
            }
            Operation::Bias | Operation::Centre if self.weights.len() == given => Some(given),
            _ => None,
        }
        .filter(|&outputs| outputs > 0)
    }

    fn filters(&self) -> MatRef<'_, f32> {
        let fan_in = self.operation.fan_in().unwrap_or(1);
        MatRef::from_row_major_slice(&self.weights, self.weights.len() / fan_in, fan_in)
    }

    fn forward(&self, input: &Matrix) -> Matrix {
        let (filters, len) = (self.filters(), input.len());
        let count = filters.nrows();
        let mut out = match self.operation {
            Operation::Dense { .. } => {
                let mut out = Matrix::zeros(len, count);
                multiply_into(out.view_mut().transpose_mut(), filters, input.view().transpose());
                out
            }
            Operation::Conv(window) => {
                let mut out = Matrix::zeros(len, window.places() * count);
                let mut patches = window.patches();
                for (image, out) in input.iter().zip(out.iter_mut()) {
                    let out = MatMut::from_column_major_slice_mut(out, count, window.places());
                    multiply_into(out, filters, patches.of(image));
                }
                out
            }
            Operation::Bias => shifted(input.clone(), &self.weights),
            Operation::Centre => shifted(centred(input.clone()), &self.weights),
        };
        if self.relu {
            out.iter_mut().flatten().for_each(|value| *value = value.max(0.0));
        }
        out
    }

    /// From the gradient at the output, before any ReLU: adds that of the weights to `sum`, and
    /// gives that of the input if it is wanted.
    fn backward(
        &self,
        input: &Matrix,
        at: Matrix,
        sum: &mut [f32],
        wanted: bool,
    ) -> Option<Matrix> {
        let filters = self.filters();
        let mut of_filters =
            MatMut::from_row_major_slice_mut(sum, filters.nrows(), filters.ncols());
        let blank = || wanted.then(|| Matrix::zeros(input.len(), input.dims()));
        match self.operation {
            Operation::Dense { .. } => {
                add_product(of_filters.transpose_mut(), input.view().transpose(), at.view());
                let mut before = blank()?;
                let out = before.view_mut().transpose_mut();
                multiply_into(out, filters.transpose(), at.view().transpose());
                Some(before)
            }
            Operation::Conv(window) => {
                let (mut before, mut patches) = (blank(), window.patches());
                for (example, (image, at)) in input.iter().zip(at.iter()).enumerate() {
                    let at = MatRef::from_column_major_slice(at, filters.nrows(), window.places());
                    let out = of_filters.as_mut().transpose_mut();
                    add_product(out, patches.of(image), at.transpose());
                    if let Some(before) = &mut before {
                        let fill =
                            |out: MatMut<'_, f32>| multiply_into(out, filters.transpose(), at);
                        patches.spread(fill, before.row_mut(example));
                    }
                }
                before
            }
            Operation::Bias | Operation::Centre => {
                at.iter().for_each(|row| add_scaled(sum, 1.0, row));
                Some(if self.operation == Operation::Centre { centred(at) } else { at })
            }
        }
    }
}

fn shifted(mut batch: Matrix, shift: &[f32]) -> Matrix {
    batch.iter_mut().for_each(|row| add_scaled(row, 1.0, shift));
    batch
}

fn centred(batch: Matrix) -> Matrix {
    let shift: Vec<f32> = batch.mean().iter().map(|mean| -mean).collect();
    shifted(batch, &shift)
}

/// A batch on its way through some layers: their input, then each one's output.
pub struct Pass<'a> {
    layers: &'a [Layer],
    input: &'a Matrix,
    outputs: Vec<Matrix>,
}

impl<'a> Pass<'a> {
    pub fn new(layers: &'a [Layer], input: &'a Matrix) -> Self {
        let mut pass = Self { layers, input, outputs: Vec::new() };
        layers.iter().for_each(|layer| pass.outputs.push(layer.forward(pass.output())));
        pass
    }

    pub fn output(&self) -> &Matrix {
        self.outputs.last().unwrap_or(self.input)
    }

    /// From a loss's gradient at the output, adds its gradient for each layer's weights to `sums`.
    pub fn backward(mut self, mut at: Matrix, sums: &mut [Vec<f32>]) {
        for (place, (layer, sum)) in self.layers.iter().zip(sums).enumerate().rev() {
            if let Some(output) = self.outputs.pop().filter(|_| layer.relu) {
                for (at, output) in at.iter_mut().zip(output.iter()) {
                    let cells = at.iter_mut().zip(output);
                    cells.for_each(|(at, &output)| *at = if output > 0.0 { *at } else { 0.0 });
                }
            }
            match layer.backward(self.output(), at, sum, place > 0) {
                Some(before) => at = before,
                None => return,
            }
        }
    }
}

/// Which of each row's values is highest.
pub fn highest(outputs: &Matrix) -> impl Iterator<Item = u32> + Clone {
    let of_row =
        |row: &[f32]| (0..).zip(row).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(k, _)| k);
    outputs.iter().map(of_row)
}

#[cfg(test)]
mod tests;
