use rand::RngExt;

use super::{ForwardPass, Layer, LayerKind, Window};
use crate::exec::stream;
use crate::linalg::Matrix;
use crate::linalg::products::dot;

fn random(len: usize, number: usize) -> Vec<f32> {
    let mut random = stream(1, "test", number);
    (0..len).map(|_| random.random_range(-1.0..1.0)).collect()
}

fn layer(operation: LayerKind, relu: bool, len: usize) -> Layer {
    Layer { operation, relu, weights: random(len, len) }
}

const WINDOW: Window = Window { height: 5, width: 4, channels: 2, side: 3 };

#[test]
fn a_convolution_is_the_sum_that_defines_it() {
    for window in [WINDOW, Window { height: 3, width: 7, channels: 1, side: 5 }] {
        let Window { height, width, channels, side } = window;
        let conv = layer(LayerKind::Conv(window), false, 3 * window.patch_len());
        let images =
            Matrix::new(random(2 * height * width * channels, 0), height * width * channels);
        for (output, got) in conv.forward(&images).row(1).iter().enumerate() {
            let filter = output % 3;
            let across = width.div_ceil(2);
            let term = |i: usize| {
                let y = (output / 3 / across * 2 + i / channels / side).checked_sub(side / 2)?;
                let x = (output / 3 % across * 2 + i / channels % side).checked_sub(side / 2)?;
                let pixel = || images.row(1)[(y * width + x) * channels + i % channels];
                (y < height && x < width).then(|| conv.filters()[(filter, i)] * pixel())
            };
            assert!((got - (0..window.patch_len()).filter_map(term).sum::<f32>()).abs() < 1e-5);
        }
    }
}

/// Each layer is put after a dense one. The dense layer's gradient then also checks the gradient
/// that the layer under test passes back.
#[test]
fn every_layer_has_the_gradient_that_finite_differences_give() {
    let operations = [
        (LayerKind::Dense { inputs: 40 }, 3 * 40),
        (LayerKind::Conv(WINDOW), 3 * 18),
        (LayerKind::Conv(Window { height: 8, width: 5, channels: 1, side: 5 }), 2 * 25),
        (LayerKind::Bias, 40),
        (LayerKind::Centre, 40),
    ];
    let input = Matrix::new(random(4 * 2, 0), 2);
    for ((operation, len), relu) in operations.into_iter().flat_map(|o| [(o, false), (o, true)]) {
        let layers =
            [layer(LayerKind::Dense { inputs: 2 }, false, 80), layer(operation, relu, len)];
        let pass = ForwardPass::new(&layers, &input);
        let gradient = Matrix::new(random(pass.output().as_slice().len(), 1), pass.output().dims());
        let mut sums = [vec![0.0; 80], vec![0.0; len]];
        pass.backward(gradient.clone(), &mut sums);
        let mut checked = 0;
        for (layer_index, i) in (0..80).map(|i| (0, i)).chain((0..len).map(|i| (1, i))) {
            let [low, high] = [-0.004, 0.004].map(|step| {
                let mut moved = layers.clone();
                moved[layer_index].weights[i] += step;
                ForwardPass::new(&moved, &input).output().as_slice().to_vec()
            });
            // There is no derivative across the kink of a ReLU.
            if low.iter().zip(&high).all(|(a, b)| (*a == 0.0) == (*b == 0.0)) {
                let slope =
                    (dot(&high, gradient.as_slice()) - dot(&low, gradient.as_slice())) / 0.008;
                assert!(
                    (slope - f64::from(sums[layer_index][i])).abs() < 1e-3,
                    "{operation:?} {i}"
                );
                checked += 1;
            }
        }
        assert!(checked > (80 + len) * 3 / 4, "{operation:?}: {checked}");
    }
}
