//! The CPU's vector instructions, as one contraction can use them.
//!
//! A *word* is a value of the sum's type. It holds one factor, or a group of narrow integers that
//! follow each other in the sum, for an instruction that multiplies and adds a group at once.

use super::emit::{Emit, lanes_of};
use crate::Target;
use crate::passes::schedule::contraction::problem::{A, B, OUT, Problem};
use crate::passes::schedule::contraction::product::Product;
use crate::prelude::*;
use irjit_abi::artifact::Arch;

/// An LLVM intrinsic that sums the products of narrow integers into 32-bit lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Widening {
    /// Of two signed 16-bit integers.
    Pairs(&'static str),
    /// Of four bytes. It takes the sum as well.
    Quads(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::passes::schedule::contraction) struct Simd {
    /// Words in a register.
    pub lanes: i64,
    /// The narrowest element, in bytes, for which masked loads and stores are instructions.
    maskable: i64,
    widening: Option<Widening>,
}

impl Simd {
    pub fn of(b: &Builder, problem: &Problem, target: &Target) -> Self {
        let bytes = match target.vector_bytes() {
            bytes if problem.product.ty.is_float() || target.has("avx512bw") => bytes,
            _ if target.has("avx2") => 32,
            _ => 16,
        };
        let maskable = match (target.has("avx512bw"), target.has("avx")) {
            (true, _) => 1,
            (_, true) => 4,
            _ => i64::MAX,
        };
        let lanes = bytes / b.element_bytes(problem.pointers[OUT]);
        Self { lanes, maskable, widening: widening(b, problem, target, bytes) }
    }

    /// Factors in a word.
    pub fn group(&self) -> i64 {
        match self.widening {
            None => 1,
            Some(Widening::Pairs(_)) => 2,
            Some(Widening::Quads(_)) => 4,
        }
    }

    pub fn can_mask(&self, b: &Builder, pointer: Value) -> bool {
        b.element_bytes(pointer) >= self.maskable
    }

    /// The words of a vector of factors that follow each other in the sum.
    pub fn words_along(&self, b: &mut Builder, factors: Value) -> Value {
        if self.widening.is_none() {
            return factors;
        }
        let count = b.ty(factors).element_count().unwrap_or(0);
        let narrow = b.cast(Arith::TruncI, factors, self.narrow(count));
        b.cast(Vector::BitCast, narrow, Type::vector(&[count / self.group()], Type::I32))
    }

    /// The word of a group of scalars, or the words of a group of vectors, lane by lane.
    pub fn words_across(&self, b: &mut Builder, group: &[Value]) -> Value {
        if self.widening.is_none() {
            return group[0];
        }
        let (bits, zero) = (32 / self.group(), b.int(0, &b.ty(group[0]).clone()));
        (0..).zip(group).fold(zero, |word, (position, &factor)| {
            let low = b.binary_imm(Arith::AndI, factor, (1 << bits) - 1);
            let placed = b.binary_imm(Arith::ShLI, low, position * bits);
            b.or(word, placed)
        })
    }

    /// As [`Product::accumulate`], for whole registers of words.
    pub fn accumulate(
        &self,
        b: &mut Builder,
        product: &Product,
        sum: Value,
        words: [Value; 2],
    ) -> Value {
        let Some(widening) = self.widening else { return product.accumulate(b, sum, words) };
        let [x, y] =
            words.map(|it| b.cast(Vector::BitCast, it, self.narrow(self.lanes * self.group())));
        let mut call = |name: &str, args: &[Value]| {
            let call = NewOp::new(Irjit::Intrinsic).group(args).attr("name", Attr::str(name));
            b.value(call.result(lanes_of(&Type::I32, self.lanes)))
        };
        match widening {
            Widening::Quads(name) => call(name, &[sum, x, y]),
            Widening::Pairs(name) => {
                let term = call(name, &[x, y]);
                b.add(sum, term)
            }
        }
    }

    fn narrow(&self, count: i64) -> Type {
        Type::vector(&[count], Type::int(32 / self.group() as u32))
    }
}

fn widening(b: &Builder, problem: &Problem, target: &Target, bytes: i64) -> Option<Widening> {
    use Arith::{ExtSI, ExtUI};
    let product = &problem.product;
    if product.ty != Type::I32 || product.subtracts || !product.scale.is_empty() {
        return None;
    }
    let source =
        |it: usize| Some((product.factors[it].extension()?, b.element_bytes(problem.pointers[it])));
    let sources = [source(A)?, source(B)?];
    let fit_i16 = sources.iter().all(|it| matches!(it, (ExtSI, 1 | 2) | (ExtUI, 1)));
    match (target.arch, sources) {
        (Arch::X86_64, _) if fit_i16 => Some(Widening::Pairs(match bytes {
            16 => "llvm.x86.sse2.pmadd.wd",
            32 => "llvm.x86.avx2.pmadd.wd",
            _ => "llvm.x86.avx512.pmaddw.d.512",
        })),
        (Arch::Aarch64, [(ExtSI, 1), (ExtSI, 1)]) if target.has("dotprod") => {
            Some(Widening::Quads("llvm.aarch64.neon.sdot.v4i32.v16i8"))
        }
        (Arch::Aarch64, [(ExtUI, 1), (ExtUI, 1)]) if target.has("dotprod") => {
            Some(Widening::Quads("llvm.aarch64.neon.udot.v4i32.v16i8"))
        }
        _ => None,
    }
}
