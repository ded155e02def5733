//! Takes a batch forwards through a list of layers, and a gradient backwards.

use super::layer::Layer;
use crate::linalg::Matrix;

/// A forward pass. It keeps each layer's output, which the backward pass needs.
pub struct ForwardPass<'a> {
    layers: &'a [Layer],
    input: &'a Matrix,
    outputs: Vec<Matrix>,
}

impl<'a> ForwardPass<'a> {
    /// Takes the batch through the layers.
    pub fn new(layers: &'a [Layer], input: &'a Matrix) -> Self {
        let mut pass = Self { layers, input, outputs: Vec::new() };
        for layer in layers {
            pass.outputs.push(layer.forward(pass.output()));
        }
        pass
    }

    /// The last layer's output.
    pub fn output(&self) -> &Matrix {
        self.outputs.last().unwrap_or(self.input)
    }

    /// Backpropagates a loss's gradient at the output. Its gradient in each layer's weights is
    /// added to that layer's entry of `weight_gradients`.
    pub fn backward(mut self, mut gradient: Matrix, weight_gradients: &mut [Vec<f32>]) {
        let layers = self.layers.iter().zip(weight_gradients);
        for (index, (layer, weight_gradient)) in layers.enumerate().rev() {
            if let Some(output) = self.outputs.pop()
                && layer.relu
            {
                backpropagate_relu(&mut gradient, &output);
            }
            // Now that this layer's output is removed, the last output is its input.
            let input = self.output();
            match layer.backward(input, gradient, weight_gradient, index > 0) {
                Some(input_gradient) => gradient = input_gradient,
                None => return,
            }
        }
    }
}

/// Sets the gradient to zero wherever a ReLU gave zero.
fn backpropagate_relu(gradient: &mut Matrix, output: &Matrix) {
    for (gradient_row, output_row) in gradient.iter_mut().zip(output.iter()) {
        for (gradient, &output) in gradient_row.iter_mut().zip(output_row) {
            *gradient = if output > 0.0 { *gradient } else { 0.0 };
        }
    }
}

/// The index of the highest value in each row.
pub fn highest(outputs: &Matrix) -> impl Iterator<Item = u32> + Clone {
    let argmax = |row: &[f32]| {
        let best = (0..).zip(row).max_by(|(_, a), (_, b)| a.total_cmp(b));
        best.map_or(0, |(index, _)| index)
    };
    outputs.iter().map(argmax)
}
