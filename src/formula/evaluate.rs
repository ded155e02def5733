//! Executes a formula's instructions on a batch of points, with forward-mode automatic
//! differentiation.
//!
//! Everything here is inlined, so that it is compiled for the caller's vector instructions.

use super::instruction::{Binary, Instruction, Unary};

/// This many points go through each instruction together, which spreads the cost of decoding it.
pub const BATCH_LEN: usize = 128;

/// A batch of dual numbers: the values of a subexpression, and its derivatives in the variable.
#[derive(Clone)]
pub struct DualBatch {
    pub values: [f64; BATCH_LEN],
    pub derivatives: [f64; BATCH_LEN],
}

/// Executes one instruction. The first `depth` entries of the stack are in use, and the new depth
/// is returned. Entries are never removed, so that their memory is reused.
#[inline(always)]
pub fn execute<T: Copy + Into<f64>>(
    instruction: Instruction,
    points: &[T],
    stack: &mut Vec<DualBatch>,
    depth: usize,
) -> usize {
    if depth == stack.len() {
        stack.push(DualBatch { values: [0.0; BATCH_LEN], derivatives: [0.0; BATCH_LEN] });
    }
    let (used, [next, ..]) = stack.split_at_mut(depth) else { return depth };
    match (instruction, used) {
        (Instruction::Variable, _) => {
            for (value, &point) in next.values.iter_mut().zip(points) {
                *value = point.into();
            }
            next.derivatives.fill(1.0);
            depth + 1
        }
        (Instruction::Number(number), _) => {
            next.values.fill(number);
            next.derivatives.fill(0.0);
            depth + 1
        }
        (Instruction::Unary(function), [.., operand]) => {
            apply_unary(function, operand);
            depth
        }
        (Instruction::Binary(function), [.., left, right]) => {
            apply_binary(function, left, right);
            depth - 1
        }
        // The parser never emits a function without its operands.
        _ => depth,
    }
}

/// The chain rule. Where the inner function is flat the result is 0, even if the outer one is
/// infinitely steep there.
#[inline(always)]
fn chain_rule(outer: f64, inner: f64) -> f64 {
    if inner == 0.0 { 0.0 } else { outer * inner }
}

impl DualBatch {
    /// Applies a function, which returns its value and its derivative.
    #[inline(always)]
    fn map(&mut self, function: impl Fn(f64) -> (f64, f64)) {
        for i in 0..BATCH_LEN {
            let (value, derivative) = function(self.values[i]);
            self.values[i] = value;
            self.derivatives[i] = chain_rule(derivative, self.derivatives[i]);
        }
    }

    /// Applies a function of two arguments, which returns its value and both partial derivatives.
    #[inline(always)]
    fn combine(&mut self, right: &Self, function: impl Fn(f64, f64) -> (f64, f64, f64)) {
        for i in 0..BATCH_LEN {
            let (value, by_left, by_right) = function(self.values[i], right.values[i]);
            self.derivatives[i] = chain_rule(by_left, self.derivatives[i])
                + chain_rule(by_right, right.derivatives[i]);
            self.values[i] = value;
        }
    }
}

#[inline(always)]
fn apply_unary(function: Unary, operand: &mut DualBatch) {
    let sign = |x: f64| if x == 0.0 { 0.0 } else { 1f64.copysign(x) };
    match function {
        Unary::Negate => operand.map(|x| (-x, -1.0)),
        Unary::IntegerPower(0) => operand.map(|_| (1.0, 0.0)),
        // The common powers are written out, so that they can be vectorised.
        Unary::IntegerPower(2) => operand.map(|x| (x * x, 2.0 * x)),
        Unary::IntegerPower(3) => operand.map(|x| (x * x * x, 3.0 * x * x)),
        Unary::IntegerPower(4) => operand.map(|x| ((x * x) * (x * x), 4.0 * x * x * x)),
        Unary::IntegerPower(n) => operand.map(|x| (x.powi(n), f64::from(n) * x.powi(n - 1))),
        Unary::Abs => operand.map(|x| (x.abs(), sign(x))),
        Unary::Sign => operand.map(|x| (sign(x), 0.0)),
        Unary::Sqrt => operand.map(|x| (x.sqrt(), 0.5 / x.sqrt())),
        Unary::Exp => operand.map(|x| {
            let value = libm::exp(x);
            (value, value)
        }),
        Unary::Log => operand.map(|x| (libm::log(x), x.recip())),
        Unary::Tanh => operand.map(|x| {
            let value = libm::tanh(x);
            (value, 1.0 - value * value)
        }),
        Unary::Cosh => operand.map(|x| {
            // One exponential gives both cosh x = (eˣ + e⁻ˣ)/2 and sinh x = (eˣ − e⁻ˣ)/2.
            let half_exp = libm::exp(x) / 2.0;
            (half_exp + 0.25 / half_exp, half_exp - 0.25 / half_exp)
        }),
        Unary::Sin => operand.map(libm::sincos),
        Unary::Cos => operand.map(|x| (libm::cos(x), -libm::sin(x))),
    }
}

#[inline(always)]
fn apply_binary(function: Binary, left: &mut DualBatch, right: &DualBatch) {
    let choose = |takes_left: bool, a, b| if takes_left { (a, 1.0, 0.0) } else { (b, 0.0, 1.0) };
    match function {
        Binary::Add => left.combine(right, |a, b| (a + b, 1.0, 1.0)),
        Binary::Subtract => left.combine(right, |a, b| (a - b, 1.0, -1.0)),
        Binary::Multiply => left.combine(right, |a, b| (a * b, b, a)),
        Binary::Divide => left.combine(right, |a, b| (a / b, b.recip(), -a / (b * b))),
        Binary::Power => left.combine(right, |a, b| {
            let value = libm::pow(a, b);
            let by_base = if a == 0.0 { b * libm::pow(a, b - 1.0) } else { b * value / a };
            // A power below 1 has a cusp at 0. Its derivative there is taken as 0, as for abs.
            let by_base = if by_base.is_infinite() { 0.0 } else { by_base };
            (value, by_base, value * libm::log(a))
        }),
        // Unlike `f64::max` and `f64::min`, these give NaN if either operand is NaN.
        Binary::Max => left.combine(right, |a, b| choose(a >= b || a.is_nan(), a, b)),
        Binary::Min => left.combine(right, |a, b| choose(a <= b || a.is_nan(), a, b)),
    }
}
