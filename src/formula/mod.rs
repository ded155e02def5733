//! Formulas in one variable, with their slopes: an index in y, or a swept value in d.

mod parse;
#[cfg(test)]
mod tests;

use crate::error::Result;
use crate::exec::vectorised;

/// Steps on a stack, in postfix order.
#[derive(Clone, Debug)]
pub struct Formula(Vec<Step>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Variable,
    Number(f64),
    Unary(Unary),
    Binary(Binary),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unary {
    Negate,
    WholePower(i32),
    Abs,
    Sign,
    Sqrt,
    Exp,
    Log,
    Tanh,
    Cosh,
    Sin,
    Cos,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Max,
    Min,
}

/// So many places go through each step together, which pays for choosing the step.
const LANES: usize = 128;

/// Values with their slopes, which the chain rule carries through every step.
#[derive(Clone)]
struct Duals {
    values: [f64; LANES],
    slopes: [f64; LANES],
}

impl Formula {
    /// `constant` gives the value of any other name, or the reason why it has none.
    pub fn parse(
        text: &str,
        variable: &str,
        constant: &mut dyn FnMut(&str) -> std::result::Result<f64, String>,
    ) -> Result<Self> {
        parse::steps(text, variable, constant).map(Self)
    }

    /// Whether a constant could have this name.
    pub fn is_free(name: &str) -> bool {
        let is_word =
            name.starts_with(char::is_alphabetic) && name.chars().all(parse::is_of_a_name);
        is_word && !parse::is_reserved(name)
    }

    pub fn is_constant(&self) -> bool {
        !self.0.contains(&Step::Variable)
    }

    /// The value and the slope.
    pub fn at(&self, place: f64) -> (f64, f64) {
        let mut found = (0.0, 0.0);
        self.along(&[place], |_, values, slopes| found = (values[0], slopes[0]));
        found
    }

    /// Hands `take` the values and slopes at some of `places` at a time, with the first one's position.
    pub fn along<T: Copy + Into<f64>>(
        &self,
        places: &[T],
        mut take: impl FnMut(usize, &[f64], &[f64]),
    ) {
        let mut stack = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for (number, some) in places.chunks(LANES).enumerate() {
                    let mut top = 0;
                    for step in &self.0 {
                        top = step.take(some, &mut stack, top);
                    }
                    let Duals { values, slopes } = &stack[0];
                    take(number * LANES, &values[..some.len()], &slopes[..some.len()]);
                }
            },
        );
    }
}

impl Step {
    /// `top` entries of the stack are in use; returns how many are afterwards.
    #[inline(always)]
    fn take<T: Copy + Into<f64>>(self, places: &[T], stack: &mut Vec<Duals>, top: usize) -> usize {
        if top == stack.len() {
            stack.push(Duals { values: [0.0; LANES], slopes: [0.0; LANES] });
        }
        let (used, [free, ..]) = stack.split_at_mut(top) else { return top };
        match (self, used) {
            (Self::Variable, _) => {
                free.values.iter_mut().zip(places).for_each(|(value, &y)| *value = y.into());
                free.slopes.fill(1.0);
                top + 1
            }
            (Self::Number(number), _) => {
                free.values.fill(number);
                free.slopes.fill(0.0);
                top + 1
            }
            (Self::Unary(function), [.., last]) => {
                function.apply(last);
                top
            }
            (Self::Binary(operator), [.., left, right]) => {
                operator.apply(left, right);
                top - 1
            }
            _ => top,
        }
    }
}

/// A flat inner function stays flat, even where the outer one is infinitely steep.
#[inline(always)]
fn chained(outer: f64, inner: f64) -> f64 {
    if inner == 0.0 { 0.0 } else { outer * inner }
}

impl Duals {
    #[inline(always)]
    fn map(&mut self, function: impl Fn(f64) -> (f64, f64)) {
        for i in 0..LANES {
            let (value, slope) = function(self.values[i]);
            (self.values[i], self.slopes[i]) = (value, chained(slope, self.slopes[i]));
        }
    }

    /// `function` gives its value and both partial derivatives.
    #[inline(always)]
    fn join(&mut self, other: &Self, function: impl Fn(f64, f64) -> (f64, f64, f64)) {
        for i in 0..LANES {
            let (value, left, right) = function(self.values[i], other.values[i]);
            self.slopes[i] = chained(left, self.slopes[i]) + chained(right, other.slopes[i]);
            self.values[i] = value;
        }
    }
}

impl Unary {
    #[inline(always)]
    fn apply(self, x: &mut Duals) {
        let sign = |x: f64| if x == 0.0 { 0.0 } else { 1f64.copysign(x) };
        match self {
            Self::Negate => x.map(|x| (-x, -1.0)),
            Self::WholePower(0) => x.map(|_| (1.0, 0.0)),
            Self::WholePower(2) => x.map(|x| (x * x, 2.0 * x)),
            Self::WholePower(3) => x.map(|x| (x * x * x, 3.0 * x * x)),
            Self::WholePower(4) => x.map(|x| ((x * x) * (x * x), 4.0 * x * x * x)),
            Self::WholePower(n) => x.map(|x| (x.powi(n), f64::from(n) * x.powi(n - 1))),
            Self::Abs => x.map(|x| (x.abs(), sign(x))),
            Self::Sign => x.map(|x| (sign(x), 0.0)),
            Self::Sqrt => x.map(|x| (x.sqrt(), 0.5 / x.sqrt())),
            Self::Exp => x.map(|x| [libm::exp(x); 2].into()),
            Self::Log => x.map(|x| (libm::log(x), x.recip())),
            Self::Tanh => x.map(|x| {
                let value = libm::tanh(x);
                (value, 1.0 - value * value)
            }),
            Self::Cosh => x.map(|x| {
                let half = libm::exp(x) / 2.0;
                (half + 0.25 / half, half - 0.25 / half)
            }),
            Self::Sin => x.map(libm::sincos),
            Self::Cos => x.map(|x| (libm::cos(x), -libm::sin(x))),
        }
    }
}

impl Binary {
    #[inline(always)]
    fn apply(self, left: &mut Duals, right: &Duals) {
        let pick = |is_left: bool, a, b| if is_left { (a, 1.0, 0.0) } else { (b, 0.0, 1.0) };
        match self {
            Self::Add => left.join(right, |a, b| (a + b, 1.0, 1.0)),
            Self::Subtract => left.join(right, |a, b| (a - b, 1.0, -1.0)),
            Self::Multiply => left.join(right, |a, b| (a * b, b, a)),
            Self::Divide => left.join(right, |a, b| (a / b, b.recip(), -a / (b * b))),
            Self::Power => left.join(right, |a, b| {
                let value = libm::pow(a, b);
                let along_a = if a == 0.0 { b * libm::pow(a, b - 1.0) } else { b * value / a };
                // At 0 a power below 1 has a cusp, which is taken as flat, like that of abs.
                (value, if along_a.is_infinite() { 0.0 } else { along_a }, value * libm::log(a))
            }),
            Self::Max => left.join(right, |a, b| pick(a >= b || a.is_nan(), a, b)),
            Self::Min => left.join(right, |a, b| pick(a <= b || a.is_nan(), a, b)),
        }
    }
}
