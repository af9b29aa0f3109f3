//! The text of a random function over integers.

use crate::prelude::*;
use fastrand::Rng;
use irjit_ir::syntax::{Audience, parse};
use irjit_ir::{Diagnostics, Source};

pub(crate) struct Writer {
    pub rng: Rng,
    pub text: String,
    /// Whether some numbers lie near the ends of their type, so that arithmetic wraps.
    pub wraps: bool,
    /// The integers in scope, with their types.
    scope: Vec<(String, &'static str)>,
    names: usize,
}

impl Writer {
    /// Begins a function of these integers, and then the `memrefs`.
    pub fn new(seed: u64, integers: &[&'static str], memrefs: &str) -> Self {
        let mut rng = Rng::with_seed(seed);
        let wraps = rng.bool();
        let mut w = Self { rng, text: String::new(), wraps, scope: Vec::new(), names: 0 };
        let params = Vec::from_iter(integers.iter().map(|ty| format!("{}: {ty}", w.declare(ty))));
        w.line(&format!("func.func @f({}, {memrefs}) {{", params.join(", ")));
        w
    }

    /// Ends the function, and gives it in a verified module.
    pub fn finish(&mut self) -> (Module, Op) {
        self.line("return\n}");
        let (source, mut diagnostics) = (Source::new("random", &self.text), Diagnostics::default());
        let module = parse(&source, Audience::Compiler, &mut diagnostics);
        if !diagnostics.has_errors() {
            irjit_ir::verify::verify(&module, &mut diagnostics);
        }
        assert!(!diagnostics.has_errors(), "{}", diagnostics.render(&source, false));
        let function = module.functions()[0];
        (module, function)
    }

    pub fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// A small number of this many bits, or now and then one that is about to wrap.
    pub fn number(&mut self, width: u32) -> i128 {
        if !(self.wraps && self.one_in(4)) {
            return self.rng.i128(-2..9);
        }
        let quarter = 1 << (width - 2);
        let far = self.pick(&[-2, -1, 1, 2]) * quarter + self.rng.i128(-3..4);
        super::interpreter::wrap(far, width)
    }

    pub fn line(&mut self, text: &str) {
        self.text += text;
        self.text.push('\n');
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// A new name for an integer that later ops may use.
    pub fn declare(&mut self, ty: &'static str) -> String {
        let name = self.fresh();
        self.scope.push((name.clone(), ty));
        name
    }

    /// Writes an op, and gives the name of its result.
    pub fn op(&mut self, text: &str) -> String {
        let name = self.fresh();
        self.line(&format!("{name} = {text}"));
        name
    }

    /// As [`op`](Self::op), for an integer that later ops may use.
    pub fn integer(&mut self, ty: &'static str, text: &str) -> String {
        let name = self.op(text);
        self.scope.push((name.clone(), ty));
        name
    }

    pub fn constant(&mut self, number: i128, ty: &str) -> String {
        self.op(&format!("arith.constant {number} : {ty}"))
    }

    pub fn binary(&mut self, name: &str, lhs: &str, rhs: &str, ty: &'static str) -> String {
        self.integer(ty, &format!("arith.{name} {lhs}, {rhs} : {ty}"))
    }

    /// An integer in scope, most often a recent one.
    pub fn variable(&mut self, ty: &str) -> String {
        let fitting = Vec::from_iter(self.scope.iter().filter(|it| it.1 == ty));
        let at = self.rng.usize(..fitting.len()).max(self.rng.usize(..fitting.len()));
        fitting[at].0.clone()
    }

    pub fn operand(&mut self, ty: &str) -> String {
        if !self.one_in(3) {
            return self.variable(ty);
        }
        let number = self.number(if ty == "i8" { 8 } else { 64 });
        self.constant(number, ty)
    }

    /// Writes a region that `header` opens.
    pub fn region(
        &mut self,
        header: impl FnOnce(&mut Self) -> String,
        body: impl FnOnce(&mut Self),
    ) {
        let outside = self.scope.len();
        let header = header(self);
        self.line(&format!("{header} {{"));
        body(self);
        self.line("}");
        self.scope.truncate(outside);
    }

    /// Writes an `scf.for`, whose `body` gets the induction variable.
    pub fn for_loop(&mut self, ty: &'static str, body: impl FnOnce(&mut Self, String)) {
        let lower = if self.one_in(2) { self.constant(0, ty) } else { self.operand(ty) };
        let upper = match self.rng.u8(..6) {
            // The end of a tile.
            0 => {
                let (size, end) = (self.constant(4, ty), self.variable(ty));
                let tile_end = self.binary("addi", &lower, &size, ty);
                self.binary("minsi", &tile_end, &end, ty)
            }
            _ => self.operand(ty),
        };
        let step = match self.pick(&[1, 1, 1, 2, 3, 4, 0]) {
            0 => self.variable(ty),
            step => self.constant(step, ty),
        };
        let (variable, suffix) = (self.fresh(), if ty == "index" { "" } else { " : i8" });
        let header = format!("scf.for {variable} = {lower} to {upper} step {step}{suffix}");
        let declared = variable.clone();
        self.region(
            |w| {
                w.scope.push((declared, ty));
                header
            },
            |w| body(w, variable),
        );
    }
}
