//! One layer of a network, with its forward and backward computations.

use faer::{MatMut, MatRef};
use serde::{Deserialize, Serialize, Serializer};

use super::window::Window;
use crate::linalg::Matrix;
use crate::linalg::products::{add_product, add_scaled, multiply_into};

/// An affine operation with its weights, which may be followed by a ReLU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    #[serde(flatten)]
    pub operation: LayerKind,
    /// Whether negative outputs become 0.
    pub relu: bool,
    /// All weights of the first output or filter, then all of the second, and so on.
    #[serde(serialize_with = "on_one_line")]
    pub weights: Vec<f32>,
}

/// What a layer does with its weights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum LayerKind {
    /// Each output is a weighted sum of all inputs.
    Dense { inputs: usize },
    /// Each filter is applied at every position of the window.
    Conv(Window),
    /// Adds one weight to each input.
    Bias,
    /// Subtracts the batch's mean, and then adds the weights. It is used only in training. A
    /// finished network has a `Bias` in its place.
    #[serde(skip)]
    Centre,
}

/// Serialises a list on one line. Pretty JSON would give each number a line of its own.
pub fn on_one_line<S: Serializer>(list: &[impl Serialize], out: S) -> Result<S::Ok, S::Error> {
    serde_json::value::to_raw_value(list).map_err(serde::ser::Error::custom)?.serialize(out)
}

impl LayerKind {
    /// How many weights go into one output, if the outputs are weighted sums.
    pub fn fan_in(self) -> Option<usize> {
        match self {
            Self::Dense { inputs } => Some(inputs),
            Self::Conv(window) => Some(window.patch_len()),
            Self::Bias | Self::Centre => None,
        }
    }
}

impl Layer {
    /// The number of outputs for this number of inputs. Returns `None` if the inputs, the operation
    /// and the weights do not fit together, as can happen in a stored result that was edited.
    pub fn outputs(&self, inputs: usize) -> Option<usize> {
        let filter_count = |fan_in: usize| {
            let count = self.weights.len().checked_div(fan_in)?;
            (count * fan_in == self.weights.len()).then_some(count)
        };
        let outputs = match self.operation {
            LayerKind::Dense { inputs: expected } if expected == inputs => filter_count(inputs)?,
            LayerKind::Conv(window) if window.is_valid_for(inputs) => {
                filter_count(window.patch_len())?.checked_mul(window.positions())?
            }
            LayerKind::Bias | LayerKind::Centre if self.weights.len() == inputs => inputs,
            _ => return None,
        };
        (outputs > 0).then_some(outputs)
    }

    /// The weights as a matrix, with a row for each output or filter.
    pub(super) fn filters(&self) -> MatRef<'_, f32> {
        let fan_in = self.operation.fan_in().unwrap_or(1);
        MatRef::from_row_major_slice(&self.weights, self.weights.len() / fan_in, fan_in)
    }

    pub(super) fn forward(&self, input: &Matrix) -> Matrix {
        let filters = self.filters();
        let filter_count = filters.nrows();
        let mut output = match self.operation {
            LayerKind::Dense { .. } => {
                let mut output = Matrix::zeros(input.len(), filter_count);
                multiply_into(output.view_mut().transpose_mut(), filters, input.view().transpose());
                output
            }
            LayerKind::Conv(window) => {
                let positions = window.positions();
                let mut output = Matrix::zeros(input.len(), positions * filter_count);
                let mut patches = window.patches();
                for (image, out) in input.iter().zip(output.iter_mut()) {
                    let out = MatMut::from_column_major_slice_mut(out, filter_count, positions);
                    multiply_into(out, filters, patches.extract(image));
                }
                output
            }
            LayerKind::Bias => add_to_rows(input.clone(), &self.weights),
            LayerKind::Centre => add_to_rows(subtract_mean(input.clone()), &self.weights),
        };
        if self.relu {
            for row in output.iter_mut() {
                for value in row {
                    *value = value.max(0.0);
                }
            }
        }
        output
    }

    /// Takes the loss's gradient at the output, before any ReLU. Adds the gradient in the weights
    /// to `weight_gradient`, and returns the gradient at the input. That may be `None` if it is not
    /// needed.
    pub(super) fn backward(
        &self,
        input: &Matrix,
        output_gradient: Matrix,
        weight_gradient: &mut [f32],
        needs_input_gradient: bool,
    ) -> Option<Matrix> {
        let filters = self.filters();
        let (filter_count, fan_in) = filters.shape();
        // This has a column for each filter.
        let mut filter_gradient =
            MatMut::from_row_major_slice_mut(weight_gradient, filter_count, fan_in).transpose_mut();
        let new_input_gradient =
            || needs_input_gradient.then(|| Matrix::zeros(input.len(), input.dims()));
        match self.operation {
            LayerKind::Dense { .. } => {
                add_product(filter_gradient, input.view().transpose(), output_gradient.view());
                let mut input_gradient = new_input_gradient()?;
                let out = input_gradient.view_mut().transpose_mut();
                multiply_into(out, filters.transpose(), output_gradient.view().transpose());
                Some(input_gradient)
            }
            LayerKind::Conv(window) => {
                let mut input_gradient = new_input_gradient();
                let mut patches = window.patches();
                let examples = input.iter().zip(output_gradient.iter());
                for (example, (image, gradient)) in examples.enumerate() {
                    let gradient =
                        MatRef::from_column_major_slice(gradient, filter_count, window.positions());
                    let image_patches = patches.extract(image);
                    add_product(filter_gradient.as_mut(), image_patches, gradient.transpose());
                    if let Some(input_gradient) = &mut input_gradient {
                        multiply_into(patches.as_matrix_mut(), filters.transpose(), gradient);
                        patches.sum_into(input_gradient.row_mut(example));
                    }
                }
                input_gradient
            }
            LayerKind::Bias | LayerKind::Centre => {
                for row in output_gradient.iter() {
                    add_scaled(weight_gradient, 1.0, row);
                }
                if self.operation == LayerKind::Centre {
                    Some(subtract_mean(output_gradient))
                } else {
                    Some(output_gradient)
                }
            }
        }
    }
}

fn add_to_rows(mut batch: Matrix, shift: &[f32]) -> Matrix {
    for row in batch.iter_mut() {
        add_scaled(row, 1.0, shift);
    }
    batch
}

fn subtract_mean(batch: Matrix) -> Matrix {
    let shift: Vec<f32> = batch.mean().iter().map(|mean| -mean).collect();
    add_to_rows(batch, &shift)
}
