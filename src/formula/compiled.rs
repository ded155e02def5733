//! A formula that has been parsed, and can be evaluated.

use super::evaluate::{BATCH_LEN, execute};
use super::instruction::Instruction;
use super::mistake::FormulaMistake;
use super::parse::{self, ConstantLookup};
use crate::exec::vectorised;

/// A formula, as instructions in postfix order.
#[derive(Clone, Debug)]
pub struct Formula(Vec<Instruction>);

impl Formula {
    /// Parses a formula in the named variable. `constant` is asked for any other name. It gives
    /// the value, or a message that says why there is none.
    pub fn parse(
        text: &str,
        variable: &str,
        constant: ConstantLookup<'_>,
    ) -> Result<Self, FormulaMistake> {
        parse::compile(text, variable, constant).map(Self)
    }

    /// Whether a constant could have this name: it must be a word that has no meaning yet.
    pub fn is_free(name: &str) -> bool {
        let is_word =
            name.starts_with(char::is_alphabetic) && name.chars().all(parse::is_name_character);
        is_word && !parse::is_reserved(name)
    }

    /// Whether the variable does not appear.
    pub fn is_constant(&self) -> bool {
        !self.0.contains(&Instruction::Variable)
    }

    /// The value and the derivative at one point.
    pub fn at(&self, point: f64) -> (f64, f64) {
        let mut result = (0.0, 0.0);
        self.along(&[point], |_, values, derivatives| result = (values[0], derivatives[0]));
        result
    }

    /// Evaluates the formula at many points, a batch at a time. For each batch, `receive` gets the
    /// index of its first point, the values, and the derivatives.
    pub fn along<T: Copy + Into<f64>>(
        &self,
        points: &[T],
        mut receive: impl FnMut(usize, &[f64], &[f64]),
    ) {
        let mut stack = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for (index, batch) in points.chunks(BATCH_LEN).enumerate() {
                    let mut depth = 0;
                    for &instruction in &self.0 {
                        depth = execute(instruction, batch, &mut stack, depth);
                    }
                    let result = &stack[0];
                    let len = batch.len();
                    receive(index * BATCH_LEN, &result.values[..len], &result.derivatives[..len]);
                }
            },
        );
    }
}
