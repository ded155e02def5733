//! Parses a formula by recursive descent. As in mathematics, `-y^2` is −(y²) and `2^3^2` is 2⁹.
//!
//! ```text
//! sum     = product { ("+" | "-") product }
//! product = factor { ("*" | "/") factor }
//! factor  = ("+" | "-") factor | operand [ "^" factor ]
//! operand = "(" sum ")" | "|" sum "|" | function "(" sum [ "," sum ] ")" | name | number
//! ```

use super::instruction::{Binary, Instruction, Unary};
use super::mistake::{FormulaMistake, MistakePosition};
use crate::text::{quoted, suggestion};

type Result<T> = std::result::Result<T, FormulaMistake>;

const MAX_LEN: usize = 1000;
/// This limit on nesting keeps the recursion from overflowing the stack.
const MAX_DEPTH: usize = 50;
/// An integer exponent below this is computed by repeated multiplication.
const MAX_INTEGER_EXPONENT: f64 = 100.0;

/// The ways to write each operator. Those outside ASCII come from formulas pasted from a paper.
const MINUS: &[&str] = &["-", "−"];
const TIMES: &[&str] = &["*", "·", "×"];
const POWER: &[&str] = &["^", "**"];

const FUNCTIONS: [(&str, Instruction); 11] = [
    ("abs", Instruction::Unary(Unary::Abs)),
    ("sign", Instruction::Unary(Unary::Sign)),
    ("sqrt", Instruction::Unary(Unary::Sqrt)),
    ("exp", Instruction::Unary(Unary::Exp)),
    ("log", Instruction::Unary(Unary::Log)),
    ("tanh", Instruction::Unary(Unary::Tanh)),
    ("cosh", Instruction::Unary(Unary::Cosh)),
    ("sin", Instruction::Unary(Unary::Sin)),
    ("cos", Instruction::Unary(Unary::Cos)),
    ("max", Instruction::Binary(Binary::Max)),
    ("min", Instruction::Binary(Binary::Min)),
];

/// Gives the value of a named constant, or a message that says why it has none.
pub type ConstantLookup<'a> = &'a mut dyn FnMut(&str) -> std::result::Result<f64, String>;

pub fn is_name_character(character: char) -> bool {
    character.is_alphabetic() || character.is_ascii_digit() || character == '_'
}

/// Whether the name already means something in the formula of an index.
pub fn is_reserved(name: &str) -> bool {
    ["y", "pi"].contains(&name) || function_named(name).is_some()
}

fn function_named(name: &str) -> Option<Instruction> {
    let (_, instruction) = FUNCTIONS.iter().find(|(function, _)| *function == name)?;
    Some(*instruction)
}

/// Turns the text into instructions.
pub fn compile(
    text: &str,
    variable: &str,
    constant: ConstantLookup<'_>,
) -> Result<Vec<Instruction>> {
    if text.len() > MAX_LEN {
        return Err(FormulaMistake {
            formula: text.into(),
            position: MistakePosition::Whole,
            reason: format!("a formula has at most {MAX_LEN} characters"),
        });
    }
    let rest = text.trim_start();
    let mut parser = FormulaParser { text, rest, variable, constant, depth: 0, output: Vec::new() };
    parser.sum()?;
    match parser.rest.chars().next() {
        None => Ok(parser.output),
        Some(')') => Err(parser.mistake("this bracket closes nothing")),
        Some(_) => Err(parser.mistake("one of + - * / ^ must stand here")),
    }
}

/// It has a method for each rule of the grammar, which consumes that part of the text and appends
/// its instructions.
struct FormulaParser<'a> {
    text: &'a str,
    /// The end of `text` that is still to be parsed. It never begins with a space.
    rest: &'a str,
    variable: &'a str,
    constant: ConstantLookup<'a>,
    /// How many factors are being parsed, one inside the other.
    depth: usize,
    output: Vec<Instruction>,
}

impl FormulaParser<'_> {
    fn sum(&mut self) -> Result<()> {
        self.left_associative(Self::product, [(&["+"], Binary::Add), (MINUS, Binary::Subtract)])
    }

    fn product(&mut self) -> Result<()> {
        self.left_associative(Self::factor, [(TIMES, Binary::Multiply), (&["/"], Binary::Divide)])
    }

    /// Parses one or more terms that are joined by these operators.
    fn left_associative(
        &mut self,
        term: fn(&mut Self) -> Result<()>,
        operators: [(&[&str], Binary); 2],
    ) -> Result<()> {
        term(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(tokens, _)| self.accept(tokens)) {
            term(self)?;
            self.output.push(Instruction::Binary(operator));
        }
        Ok(())
    }

    fn factor(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.mistake("it is nested too deeply"));
        }
        if self.accept(&["+"]) {
            self.factor()?;
        } else if self.accept(MINUS) {
            self.factor()?;
            self.output.push(Instruction::Unary(Unary::Negate));
        } else {
            self.operand()?;
            if self.accept(POWER) {
                self.factor()?;
                self.emit_power();
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Raises the base to the exponent that was just parsed.
    fn emit_power(&mut self) {
        if let Some(&Instruction::Number(exponent)) = self.output.last()
            && exponent.fract() == 0.0
            && exponent.abs() < MAX_INTEGER_EXPONENT
        {
            self.output.pop();
            self.output.push(Instruction::Unary(Unary::IntegerPower(exponent as i32)));
        } else {
            self.output.push(Instruction::Binary(Binary::Power));
        }
    }

    fn operand(&mut self) -> Result<()> {
        if self.accept(&["("]) {
            self.sum()?;
            self.expect(")")
        } else if self.accept(&["|"]) {
            self.sum()?;
            self.output.push(Instruction::Unary(Unary::Abs));
            self.expect("|")
        } else if self.rest.starts_with(char::is_alphabetic) {
            self.name()
        } else {
            self.number()
        }
    }

    /// Parses the longest prefix that is a number.
    fn number(&mut self) -> Result<()> {
        let could_be_in_number = |c: char| c.is_ascii_digit() || ".eE+-".contains(c);
        let max_len = self.rest.find(|c| !could_be_in_number(c)).unwrap_or(self.rest.len());
        for len in (1..=max_len).rev() {
            let Ok(number) = self.rest[..len].parse::<f64>() else { continue };
            if !number.is_finite() {
                return Err(self.mistake("the number is too large"));
            }
            self.advance(len);
            self.output.push(Instruction::Number(number));
            return Ok(());
        }
        Err(self.mistake("a number, a name or a bracket must stand here"))
    }

    /// Parses the variable, a constant, or a call of a function.
    fn name(&mut self) -> Result<()> {
        let len = self.rest.find(|c| !is_name_character(c)).unwrap_or(self.rest.len());
        let (name, after) = self.rest.split_at(len);
        if let Some(function) = function_named(name) {
            self.advance(len);
            return self.call(function);
        }
        let instruction = if name == self.variable {
            Instruction::Variable
        } else if name == "pi" {
            Instruction::Number(std::f64::consts::PI)
        } else if after.starts_with('(') {
            let names = FUNCTIONS.map(|(name, _)| name);
            let list = names.join(", ");
            let hint = suggestion(name, names);
            return Err(
                self.mistake(&format!("there is no such function (there are {list}){hint}"))
            );
        } else {
            let value = (self.constant)(name).map_err(|message| self.mistake(&message))?;
            Instruction::Number(value)
        };
        self.advance(len);
        self.output.push(instruction);
        Ok(())
    }

    /// Parses the arguments of a function whose name has been consumed.
    fn call(&mut self, function: Instruction) -> Result<()> {
        self.expect("(")?;
        self.sum()?;
        if matches!(function, Instruction::Binary(_)) {
            self.expect(",")?;
            self.sum()?;
        }
        self.expect(")")?;
        self.output.push(function);
        Ok(())
    }

    /// Consumes `len` bytes, and any spaces after them.
    fn advance(&mut self, len: usize) {
        self.rest = self.rest[len..].trim_start();
    }

    /// Consumes one of the tokens if it comes next, and says whether it did.
    fn accept(&mut self, tokens: &[&str]) -> bool {
        for token in tokens {
            if self.rest.starts_with(token) {
                self.advance(token.len());
                return true;
            }
        }
        false
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(&[token]) {
            Ok(())
        } else {
            Err(self.mistake(&format!("{} is missing", quoted(token))))
        }
    }

    /// A mistake at the current position.
    fn mistake(&self, reason: &str) -> FormulaMistake {
        let position = if self.rest.is_empty() {
            MistakePosition::End
        } else {
            MistakePosition::Byte(self.text.len() - self.rest.len())
        };
        FormulaMistake { formula: self.text.into(), position, reason: reason.into() }
    }
}
