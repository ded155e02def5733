//! A plane on which the sample is seen, and how it turns.
//!
//! A direction is held as its scores in the sample, centred and of length 1. The dot product of two
//! is then their correlation, so the plane turns among whitened rows, where the search works, and a
//! frame costs the same however many columns there are.

use std::f64::consts::FRAC_PI_2;

use crate::linalg::products::{add_scaled, dot, normalise};

/// The most that an axis turns in one tick, in radians. A right angle takes about three seconds.
const FASTEST_TURN: f64 = 0.05;
/// Near its goal an axis turns by this share of what is left, so that it comes to rest gently.
const EASING: f64 = 0.25;
/// What is left of a unit vector below this length is too little to see, or only rounding error.
const NEGLIGIBLE: f64 = 0.005;
/// Two directions span a plane if the sine of their angle is above this. Nearer ones would show
/// little but their noise.
const LEAST_SINE: f64 = 0.2;
/// A goal is replaced by its mirror image, which is nearer, below this correlation. It is under zero
/// so that an unrelated finding keeps its own sign.
const MIRROR_BELOW: f64 = -0.2;

/// The scores, centred and scaled to length 1. Constant scores have no direction.
pub fn direction_of(scores: &[f64]) -> Option<Vec<f32>> {
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let length = scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>().sqrt();
    let varies = scores.iter().any(|&score| score != scores[0]) && length.is_normal();
    varies.then(|| scores.iter().map(|score| ((score - mean) / length) as f32).collect())
}

/// The direction of the part of `vector` that is perpendicular to the orthonormal `axes`, if that
/// part is longer than `least`.
fn perpendicular(vector: &[f32], axes: &[&[f32]], least: f64) -> Option<Vec<f32>> {
    let mut rest = vector.to_vec();
    for axis in axes {
        let along = dot(&rest, axis);
        add_scaled(&mut rest, -along as f32, axis);
    }
    let is_long_enough = dot(&rest, &rest).sqrt() > least;
    normalise(&mut rest);
    is_long_enough.then_some(rest)
}

/// Two orthonormal directions.
#[derive(Clone)]
pub struct Plane {
    pub across: Vec<f32>,
    pub up: Vec<f32>,
}

impl Plane {
    /// The plane of two directions, with the first across, unless they are nearly the same.
    pub fn spanned(across: &[f32], other: &[f32]) -> Option<Self> {
        Some(Self { up: perpendicular(other, &[across], LEAST_SINE)?, across: across.to_vec() })
    }

    /// A direction's correlations with the two axes.
    pub fn correlations(&self, direction: &[f32]) -> [f64; 2] {
        [dot(&self.across, direction), dot(&self.up, direction)]
    }

    /// Turns one tick's worth towards `goal`. Unless `both_axes`, the vertical one is only carried
    /// along. Returns whether there was any way to go.
    pub fn turn_towards(&mut self, goal: &Self, both_axes: bool) -> bool {
        let mut has_moved = self.turn_axis(self.across.clone(), &goal.across);
        if both_axes && let Some(up) = perpendicular(&goal.up, &[&self.across], NEGLIGIBLE) {
            has_moved |= self.turn_axis(self.up.clone(), &up);
        }
        has_moved
    }

    fn turn_axis(&mut self, axis: Vec<f32>, goal: &[f32]) -> bool {
        let Some(towards) = perpendicular(goal, &[&axis], NEGLIGIBLE) else { return false };
        let cosine = dot(&axis, goal).clamp(-1.0, 1.0);
        let sign = if cosine < MIRROR_BELOW { -1.0 } else { 1.0 };
        let angle = (sign * cosine).acos();
        self.rotate(&axis, &towards, sign * (EASING * angle).min(FASTEST_TURN));
        true
    }

    /// Turns a column into the plane by `angle`, or out of it if that is negative. It stops once the
    /// column lies in the plane, or is uncorrelated with it. A column that lies in the plane leaves
    /// it towards the first of the `spare` directions that does not.
    pub fn turn_column(
        &mut self,
        column: &[f32],
        angle: f64,
        mut spare: impl Iterator<Item = Vec<f32>>,
    ) {
        let [x, y] = self.correlations(column);
        let cosine = x.hypot(y).min(1.0);
        let mut shadow = self.up.clone();
        if cosine > NEGLIGIBLE {
            shadow.fill(0.0);
            add_scaled(&mut shadow, x as f32, &self.across);
            add_scaled(&mut shadow, y as f32, &self.up);
            normalise(&mut shadow);
        }
        let outside = |vector: &[f32]| perpendicular(vector, &[&self.across, &self.up], NEGLIGIBLE);
        if let Some(towards) = outside(column).or_else(|| spare.find_map(|other| outside(&other))) {
            let elevation = cosine.acos();
            self.rotate(&shadow, &towards, angle.min(elevation).max(elevation - FRAC_PI_2));
        }
    }

    /// Applies the rotation that takes `from` by `angle` towards `to`. The two are orthonormal.
    fn rotate(&mut self, from: &[f32], to: &[f32], angle: f64) {
        let (sin, cos) = angle.sin_cos();
        for axis in [&mut self.across, &mut self.up] {
            let a = dot(axis, from);
            let b = dot(axis, to);
            add_scaled(axis, (a * (cos - 1.0) - b * sin) as f32, from);
            add_scaled(axis, (b * (cos - 1.0) + a * sin) as f32, to);
        }
        // Rounding errors would add up over a long tour.
        normalise(&mut self.across);
        if let Some(up) = perpendicular(&self.up, &[&self.across], NEGLIGIBLE) {
            self.up = up;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plane(across: [f32; 3], up: [f32; 3]) -> Plane {
        Plane::spanned(&across, &up).unwrap()
    }

    #[test]
    fn a_plane_reaches_any_other_in_small_steps_and_stays_orthonormal() {
        let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        for goal in [plane(y, x), plane(y, z), plane(z, y), plane([-0.8, 0.6, 0.0], z)] {
            let mut now = plane(x, y);
            let mut before = now.clone();
            let mut ticks = 0;
            while now.turn_towards(&goal, true) {
                ticks += 1;
                assert!(ticks < 100 && dot(&now.across, &now.up).abs() < 1e-5);
                assert!(dot(&now.across, &before.across).min(dot(&now.up, &before.up)) > 0.99);
                before = now.clone();
            }
            assert!(dot(&now.across, &goal.across).abs() > 0.999);
            assert!(dot(&now.up, &goal.up).abs() > 0.999);
        }
    }

    #[test]
    fn a_column_turns_all_the_way_out_and_in_and_no_further() {
        let column = [0.6, 0.8, 0.0];
        let mut now = plane([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
        for (angle, expected) in [(-0.3, 0.0), (0.3, 1.0)] {
            for _ in 0..10 {
                now.turn_column(&column, angle, [vec![0.0, 0.0, 1.0]].into_iter());
            }
            let [x, y] = now.correlations(&column);
            assert!((x.hypot(y) - expected).abs() < 0.01, "{x} {y}");
        }
    }
}
