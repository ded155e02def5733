//! The instructions of the stack machine that a formula is compiled for.

/// One step of a formula in postfix order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    /// Pushes the variable's value.
    Variable,
    /// Pushes a constant.
    Number(f64),
    /// Replaces the top of the stack with a function of it.
    Unary(Unary),
    /// Replaces the top two entries with a function of them. The top one is the right operand.
    Binary(Binary),
}

/// A function of one argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Negate,
    /// A power with a small integer exponent, which is far quicker than the general one.
    IntegerPower(i32),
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

/// A function of two arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Max,
    Min,
}
