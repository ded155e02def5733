//! CURE's loss: the quartic h(x) = (x² − 1)²/4, which has its minima at ±1.

use super::settings::{CureSettings, LossKind};
use crate::methods::index::Index;

/// The clipped loss is h up to |x| = a. From there it is a cubic whose curvature falls to zero at
/// b = a + `width`, and beyond b it is a line. So it is twice differentiable, and a far row cannot
/// dominate it.
#[derive(Clone, Copy, PartialEq)]
pub struct QuarticLoss {
    /// The point a. The plain loss is h everywhere, and has the largest f32 here.
    limit: f32,
    width: f32,
    /// h′(a)
    slope: f32,
    /// h″(a)
    curvature: f32,
}

impl QuarticLoss {
    pub fn new(settings: &CureSettings) -> Self {
        let a = settings.clip_start as f32;
        let limit = if settings.loss == LossKind::Plain { f32::MAX } else { a };
        Self {
            limit,
            width: settings.clip_width as f32,
            slope: a * a * a - a,
            curvature: 3.0 * a * a - 1.0,
        }
    }

    /// Splits |x| into the lengths that fall in the quartic, the cubic and the linear piece.
    #[inline(always)]
    fn parts(&self, x: f32) -> (f32, f32, f32) {
        // Unlike `f32::min`, this is a single vector instruction.
        let smaller = |a: f32, b: f32| if b < a { b } else { a };
        let inner = smaller(x.abs(), self.limit);
        let cubic = smaller(x.abs() - inner, self.width);
        (inner, cubic, x.abs() - inner - cubic)
    }
}

impl Index for QuarticLoss {
    fn name(&self) -> &str {
        "loss"
    }

    #[inline(always)]
    fn value(&self, x: f32) -> f32 {
        let (inner, t, beyond) = self.parts(x);
        let cubic = self.slope * t + self.curvature * t * t * (0.5 - t / (6.0 * self.width));
        (inner * inner - 1.0).powi(2) / 4.0
            + cubic
            + (self.slope + self.width * self.curvature / 2.0) * beyond
    }

    #[inline(always)]
    fn slope(&self, x: f32) -> f32 {
        let (inner, t, _) = self.parts(x);
        1f32.copysign(x)
            * (inner * inner * inner - inner + self.curvature * t * (1.0 - t / (2.0 * self.width)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clipped_loss_is_continuous_in_value_slope_and_curvature_at_both_joints() {
        for (a, width) in [(2.0, 2.0), (1.2, 0.5)] {
            let loss = QuarticLoss::new(&CureSettings {
                clip_start: a,
                clip_width: width,
                ..CureSettings::default()
            });
            for joint in [a, a + width, -a, -a - width].map(|joint| joint as f32) {
                let (left, right, h) = (joint.next_down(), joint.next_up(), 2e-3);
                assert!((loss.value(left) - loss.value(right)).abs() < 1e-4);
                assert!((loss.slope(left) - loss.slope(right)).abs() < 1e-4);
                let curvature = |from: f32| (loss.slope(from + h) - loss.slope(from)) / h;
                assert!((curvature(joint - h) - curvature(joint)).abs() < 0.03, "{joint}");
            }
            for x in (-60..60).map(|tenth| tenth as f32 / 10.0) {
                let difference = (loss.value(x + 0.01) - loss.value(x - 0.01)) / 0.02;
                assert!((difference - loss.slope(x)).abs() < 2e-3, "{x}");
            }
        }
    }

    #[test]
    fn it_has_the_values_of_its_definition() {
        let clipped = QuarticLoss::new(&CureSettings::default());
        let plain =
            QuarticLoss::new(&CureSettings { loss: LossKind::Plain, ..CureSettings::default() });
        assert_eq!([0.0, 1.0, -2.0].map(|x| clipped.value(x)), [0.25, 0.0, 2.25]);
        // 9/4 + 6·2 + 11·4/2 − 11·8/12 at b, and 17 for each unit beyond.
        assert!((clipped.value(5.0) - (28.916_666 + 17.0)).abs() < 1e-4);
        assert_eq!((plain.value(5.0), plain.slope(-5.0)), (144.0, -120.0));
    }
}
