//! Compiles an arithmetic expression in `x` while the program runs, and applies it to a column:
//! `cargo run --example expression -- "sqrt(x * x + 1) / 2"`.

use irjit::{Buffer, Module, View};
use std::error::Error;
use std::fmt::Write;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FUNCTIONS: [&str; 6] = ["sqrt", "exp", "log", "sin", "cos", "tanh"];

/// The binary operators with their ops, from the loosest binding to the tightest.
const OPERATORS: [[(char, &str); 2]; 2] =
    [[('+', "arith.addf"), ('-', "arith.subf")], [('*', "arith.mulf"), ('/', "arith.divf")]];

/// Parses an expression, and writes one op for each step. Its methods return the name of a value.
struct Translator<'t> {
    rest: &'t str,
    ops: String,
}

impl<'t> Translator<'t> {
    fn binary(&mut self, level: usize) -> Result<String> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some((_, op)) = operators.iter().find(|(symbol, _)| self.eat(*symbol)) {
            let right = self.binary(level + 1)?;
            left = self.emit(&format!("{op} {left}, {right}"))?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<String> {
        if self.eat('-') {
            let value = self.operand()?;
            return self.emit(&format!("arith.negf {value}"));
        }
        if self.eat('(') {
            let value = self.binary(0)?;
            return if self.eat(')') { Ok(value) } else { Err("expected `)`".into()) };
        }
        match self.word() {
            "x" => Ok("%x".into()),
            name if FUNCTIONS.contains(&name) => {
                let value = self.operand()?;
                self.emit(&format!("math.{name} {value}"))
            }
            word => {
                let number: f64 = word.parse().map_err(|_| {
                    format!("expected `x`, a number or one of {FUNCTIONS:?}, but found `{word}`")
                })?;
                self.emit(&format!("arith.constant {:#018x}", number.to_bits()))
            }
        }
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'t str {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '.');
        let word;
        (word, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        word
    }

    fn emit(&mut self, op: &str) -> Result<String> {
        let value = format!("%v{}", self.ops.len());
        writeln!(self.ops, "{value} = {op} : f64")?;
        Ok(value)
    }
}

fn to_mlir(expression: &str) -> Result<String> {
    let mut translator = Translator { rest: expression, ops: String::new() };
    let result = translator.binary(0)?;
    let Translator { rest, ops } = translator;
    if !rest.is_empty() {
        return Err(format!("expected an operator, but found `{rest}`").into());
    }
    Ok(format!(
        "func.func @apply(%column: tensor<?xf64>) -> tensor<?xf64> {{
           %c0 = arith.constant 0 : index
           %n = tensor.dim %column, %c0 : tensor<?xf64>
           %mapped = tensor.generate %n {{
           ^bb0(%i: index):
             %x = tensor.extract %column[%i] : tensor<?xf64>
             {ops}
             tensor.yield {result} : f64
           }} : tensor<?xf64>
           return %mapped : tensor<?xf64>
         }}"
    ))
}

fn main() -> Result<()> {
    let expression = std::env::args().nth(1).unwrap_or_else(|| "sqrt(x * x + 1) / 2".into());
    let module = Module::compile(&to_mlir(&expression)?)?;
    let apply = module.kernel("apply")?.typed::<(View<f64, 1>,), Buffer<f64, 1>>()?;

    let column = [0.0, 0.75, 2.4, -1.0];
    let results = apply.call((View::new(&column, [column.len()])?,))?;
    for (x, y) in column.iter().zip(&results) {
        println!("x = {x:5}: {expression} = {y}");
    }
    Ok(())
}
