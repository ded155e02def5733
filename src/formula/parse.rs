//! Reads a formula by recursive descent. As in mathematics, `-y^2` is −(y²) and `2^3^2` is 2⁹.

use super::{Binary, Step, Unary};
use crate::error::{Error, Result};
use crate::text::{quoted, suggestion};

const LONGEST: usize = 1000;
const DEEPEST: usize = 50;

const FUNCTIONS: [(&str, Step); 11] = [
    ("abs", Step::Unary(Unary::Abs)),
    ("sign", Step::Unary(Unary::Sign)),
    ("sqrt", Step::Unary(Unary::Sqrt)),
    ("exp", Step::Unary(Unary::Exp)),
    ("log", Step::Unary(Unary::Log)),
    ("tanh", Step::Unary(Unary::Tanh)),
    ("cosh", Step::Unary(Unary::Cosh)),
    ("sin", Step::Unary(Unary::Sin)),
    ("cos", Step::Unary(Unary::Cos)),
    ("max", Step::Binary(Binary::Max)),
    ("min", Step::Binary(Binary::Min)),
];

pub fn is_of_a_name(letter: char) -> bool {
    letter.is_alphabetic() || letter.is_ascii_digit() || letter == '_'
}

pub fn is_reserved(name: &str) -> bool {
    ["y", "pi"].contains(&name) || FUNCTIONS.iter().any(|(function, _)| *function == name)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    variable: &'a str,
    constant: &'a mut dyn FnMut(&str) -> std::result::Result<f64, String>,
    depth: usize,
    steps: Vec<Step>,
}

pub fn steps(
    text: &str,
    variable: &str,
    constant: &mut dyn FnMut(&str) -> std::result::Result<f64, String>,
) -> Result<Vec<Step>> {
    if text.len() > LONGEST {
        return Err(Error::input(format!("a formula has at most {LONGEST} characters")));
    }
    let rest = text.trim_start();
    let mut parser = Parser { text, rest, variable, constant, depth: 0, steps: Vec::new() };
    parser.sum()?;
    match parser.rest.chars().next() {
        None => Ok(parser.steps),
        Some(')') => Err(parser.fault("this bracket closes nothing")),
        Some(_) => Err(parser.fault("one of + - * / ^ must stand here")),
    }
}

impl Parser<'_> {
    fn fault(&self, words: &str) -> Error {
        let column = 1 + self.text[..self.text.len() - self.rest.len()].chars().count();
        let place = match self.rest {
            "" => format!("at the end of {}", quoted(self.text)),
            rest => {
                format!("in {} at character {column}, before {}", quoted(self.text), quoted(rest))
            }
        };
        Error::input(words).at(place)
    }

    fn skip(&mut self, len: usize) {
        self.rest = self.rest[len..].trim_start();
    }

    /// Whether one of `signs` comes next. It is then passed over.
    fn takes(&mut self, signs: &[&str]) -> bool {
        let sign = signs.iter().find(|sign| self.rest.starts_with(**sign));
        sign.inspect(|sign| self.skip(sign.len())).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        match self.takes(&[sign]) {
            true => Ok(()),
            false => Err(self.fault(&format!("{} is missing", quoted(sign)))),
        }
    }

    fn sum(&mut self) -> Result<()> {
        self.chain(Self::product, [(&["+"], Binary::Add), (MINUS, Binary::Subtract)])
    }

    fn product(&mut self) -> Result<()> {
        self.chain(Self::power, [(&["*", "·", "×"], Binary::Multiply), (&["/"], Binary::Divide)])
    }

    fn chain(
        &mut self,
        part: fn(&mut Self) -> Result<()>,
        operators: [(&[&str], Binary); 2],
    ) -> Result<()> {
        part(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(signs, _)| self.takes(signs)) {
            part(self)?;
            self.steps.push(Step::Binary(operator));
        }
        Ok(())
    }

    /// With any signs before it.
    fn power(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(self.fault("it is nested too deeply"));
        } else if self.takes(&["+"]) {
            self.power()?;
        } else if self.takes(MINUS) {
            self.power()?;
            self.steps.push(Step::Unary(Unary::Negate));
        } else {
            self.operand()?;
            if self.takes(&["^", "**"]) {
                self.power()?;
                match self.steps.pop_if(
                    |last| matches!(*last, Step::Number(n) if n.fract() == 0.0 && n.abs() < 100.0),
                ) {
                    Some(Step::Number(n)) => {
                        self.steps.push(Step::Unary(Unary::WholePower(n as i32)))
                    }
                    _ => self.steps.push(Step::Binary(Binary::Power)),
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<()> {
        if self.takes(&["("]) {
            self.sum()?;
            self.expect(")")
        } else if self.takes(&["|"]) {
            self.sum()?;
            self.steps.push(Step::Unary(Unary::Abs));
            self.expect("|")
        } else if self.rest.starts_with(char::is_alphabetic) {
            self.name()
        } else {
            self.number()
        }
    }

    fn number(&mut self) -> Result<()> {
        let most = self.rest.find(|c: char| !c.is_ascii_digit() && !".eE+-".contains(c));
        let mut lens = (1..=most.unwrap_or(self.rest.len())).rev();
        match lens.find_map(|len| Some((len, self.rest[..len].parse::<f64>().ok()?))) {
            Some((len, number)) if number.is_finite() => {
                self.skip(len);
                self.steps.push(Step::Number(number));
                Ok(())
            }
            Some(_) => Err(self.fault("the number is too large")),
            None => Err(self.fault("a number, a name or a bracket must stand here")),
        }
    }

    fn name(&mut self) -> Result<()> {
        let (name, after) =
            self.rest.split_at(self.rest.find(|c| !is_of_a_name(c)).unwrap_or(self.rest.len()));
        let function = FUNCTIONS.iter().find(|(function, _)| *function == name);
        let step = match function {
            Some(&(_, step)) => step,
            None if name == self.variable => Step::Variable,
            None if name == "pi" => Step::Number(std::f64::consts::PI),
            None if after.starts_with('(') => {
                let names = FUNCTIONS.map(|(name, _)| name);
                let (all, nearest) = (names.join(", "), suggestion(name, names));
                return Err(
                    self.fault(&format!("there is no such function (there are {all}){nearest}"))
                );
            }
            None => Step::Number((self.constant)(name).map_err(|words| self.fault(&words))?),
        };
        self.skip(name.len());
        if function.is_some() {
            self.expect("(")?;
            self.sum()?;
            if matches!(step, Step::Binary(_)) {
                self.expect(",")?;
                self.sum()?;
            }
            self.expect(")")?;
        }
        self.steps.push(step);
        Ok(())
    }
}

/// The second is what a paper's text gives when it is pasted.
const MINUS: &[&str] = &["-", "−"];
