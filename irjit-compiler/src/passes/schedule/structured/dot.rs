//! Sums of narrow products, as the machine's dot instructions compute them.
//!
//! A *word* is 32 bits that hold a group of factors which follow each other in the reduction.

use super::formula::Reader;
use super::problem::Problem;
use super::space::OUTPUT;
use crate::analysis::interval;
use crate::build::lanes_of;
use crate::machine::{DotInstruction, Narrow};
use crate::passes::schedule::distance::ByteDistance;
use crate::prelude::*;

/// A body `accumulator + x · y`, matched to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct DotProduct {
    pub instruction: DotInstruction,
    pub factors: [Factor; 2],
    /// Whether the instruction takes the factors the other way round.
    is_swapped: bool,
}

/// A factor is `value - zero_point`, and a word holds `value + bias`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Factor {
    /// Of the body. Without one, the factor is 1, and 0 in a distance.
    pub value: Option<Value>,
    zero_point: Option<Value>,
    bias: i64,
    /// The most that a word holds for it, whatever the sign. It is 1 for floats.
    magnitude: i64,
    narrow: Narrow,
}

impl Factor {
    /// Whether the factor differs from what a word holds, so that the sum needs a correction.
    pub fn is_offset(&self) -> bool {
        self.bias != 0 || self.zero_point.is_some()
    }

    /// The way to hold `value` as `narrow` that needs the least correction.
    fn of(
        module: &Module,
        problem: &Problem,
        value: Option<Value>,
        narrow: Narrow,
    ) -> Option<Self> {
        let plain = Self { value, zero_point: None, bias: 0, magnitude: 1, narrow };
        let Some([low, high]) = narrow.range() else {
            let input = arith::Cast::of(module, module.defined_by(value?, Arith::ExtF)?).input;
            let is_bf16 = *module.ty(input) == Type::Float(FloatKind::BF16);
            return is_bf16.then_some(Self { value: Some(input), ..plain });
        };
        let Some(value) = value else { return Some(plain) };
        let biased = |value| {
            let [least, most] = interval::of(module, value)?;
            let bias = (low - least).max(0) + (high - most).min(0);
            (most - least <= high - low).then_some(Self {
                value: Some(value),
                bias: bias as i64,
                magnitude: (least + bias).abs().max((most + bias).abs()).clamp(1, 1 << 16) as i64,
                ..plain
            })
        };
        biased(value).or_else(|| {
            let arith::Binary { lhs, rhs } =
                arith::Binary::of(module, module.defined_by(value, Arith::SubI)?);
            let mut sources = problem.body.sources(module, rhs).into_iter();
            let is_invariant =
                sources.all(|it| problem.space.axes().all(|axis| !axis.moves(module, it)));
            Some(Self { zero_point: Some(rhs), ..biased(lhs).filter(|_| is_invariant)? })
        })
    }
}

/// The factors of a body `accumulator + x · y`. A sum of integers that are no products is taken for
/// one of `x · 1`.
pub(super) fn factors(module: &Module, problem: &Problem) -> Option<[Option<Value>; 2]> {
    let (accumulator, result) = (problem.accumulator(module), problem.body.result(module));
    let op = &module[module.defining_op(result)?];
    let factors = match (op.kind, &op.operands[..], module.ty(result)) {
        (OpKind::Math(Math::Fma), &[x, y, sum], &Type::F32) if sum == accumulator => {
            [Some(x), Some(y)]
        }
        (OpKind::Arith(Arith::AddI), &[lhs, rhs], &Type::I32)
            if [lhs, rhs].contains(&accumulator) =>
        {
            let term = if lhs == accumulator { rhs } else { lhs };
            let product =
                module.defined_by(term, Arith::MulI).map(|it| arith::Binary::of(module, it));
            product.map_or([Some(term), None], |it| [Some(it.lhs), Some(it.rhs)])
        }
        _ => return None,
    };
    let is_free = |&it: &Value| !problem.body.sources(module, it).contains(&OUTPUT);
    (problem.combiner.is_some() && factors.iter().flatten().all(is_free)).then_some(factors)
}

impl DotProduct {
    /// The ways to multiply these [`factors`], the best first.
    pub fn all(
        module: &Module,
        problem: &Problem,
        instructions: &[DotInstruction],
        values: [Option<Value>; 2],
    ) -> Vec<Self> {
        let allowed = instructions.iter().filter(|it| problem.is_approximate || !it.is_approximate);
        let ways = allowed.flat_map(|&it| [(it, false), (it, true)]);
        let matched = ways.filter_map(|(instruction, is_swapped)| {
            let factor = |at: usize| {
                Factor::of(
                    module,
                    problem,
                    values[at],
                    instruction.factors[at ^ usize::from(is_swapped)],
                )
            };
            let factors = [factor(0)?, factor(1)?];
            let pair = 2 * factors[0].magnitude * factors[1].magnitude;
            let is_exact = instruction.widening.is_none() || pair <= i16::MAX.into();
            is_exact.then_some(Self { instruction, factors, is_swapped })
        });
        let mut all: Vec<_> = matched.collect();
        all.sort_by_key(|it| (-it.group(), it.factors.iter().filter(|it| it.is_offset()).count()));
        all
    }

    /// The sum of `term` by an `instruction` for distances, in which the biases cancel.
    pub fn of_distances(module: &Module, instruction: DotInstruction, term: Value) -> Option<Self> {
        let ByteDistance { x, y, bias } = ByteDistance::of(module, term)?;
        let factor =
            |value| Factor { value, zero_point: None, bias, magnitude: 255, narrow: Narrow::U8 };
        Some(Self { instruction, factors: [Some(x), y].map(factor), is_swapped: false })
    }

    /// Factors in a word.
    pub fn group(&self) -> i64 {
        self.instruction.group()
    }

    /// Whether the instruction flushes subnormal numbers to zero.
    pub fn flushes(&self) -> bool {
        self.instruction.factors.contains(&Narrow::Bf16)
    }

    fn narrow_type(&self) -> Type {
        Type::int(self.instruction.factors[0].bits())
    }

    /// The bits that words hold for the factor `side`, in `width` lanes.
    pub fn narrow(
        &self,
        b: &mut Builder,
        problem: &Problem,
        side: usize,
        width: i64,
        read: &mut Reader,
    ) -> Value {
        let (factor, ty) = (self.factors[side], lanes_of(&self.narrow_type(), width));
        let Some(value) = factor.value else { return b.int(!self.instruction.is_distance, &ty) };
        let value = problem.body.evaluate(b, value, width, &[], read);
        if self.flushes() {
            return b.cast(Arith::Bitcast, value, ty);
        }
        let narrow = b.cast(Arith::TruncI, value, ty);
        b.add_imm(narrow, factor.bias)
    }

    /// The words of a vector of narrow factors that follow each other in the reduction.
    pub fn words_along(&self, b: &mut Builder, narrow: Value) -> Value {
        let count = b.ty(narrow).element_count().unwrap_or(0) / self.group();
        b.cast(Vector::BitCast, narrow, Type::vector(&[count], Type::I32))
    }

    /// The word of a group of scalars, or the words of a group of vectors, lane by lane.
    pub fn words_across(&self, b: &mut Builder, group: &[Value]) -> Value {
        let ty = b.ty(group[0]).with_element(Type::I32);
        let (bits, zero) = (32 / self.group(), b.int(0, &ty));
        (0..).zip(group).fold(zero, |word, (position, &narrow)| {
            let wide = b.resize_int(narrow, &ty, false);
            let placed = b.binary_imm(Arith::ShLI, wide, position * bits);
            b.or(word, placed)
        })
    }

    /// Adds the products of two registers of words to a register of sums.
    pub fn accumulate(&self, b: &mut Builder, sums: Value, mut words: [Value; 2]) -> Value {
        let ty = b.ty(sums).clone();
        let element =
            if self.flushes() { Type::Float(FloatKind::BF16) } else { self.narrow_type() };
        let narrow = lanes_of(&element, ty.element_count().unwrap_or(1) * self.group());
        words.rotate_left(self.is_swapped.into());
        let [x, y] = words.map(|it| b.cast(Vector::BitCast, it, narrow.clone()));
        let DotInstruction { intrinsic, accumulates, widening, is_distance, .. } = self.instruction;
        let products = match widening {
            _ if accumulates => return b.intrinsic(intrinsic, &[sums, x, y], ty),
            _ if is_distance => {
                let wide = lanes_of(&Type::I64, ty.element_count().unwrap_or(2) / 2);
                let distances = b.intrinsic(intrinsic, &[x, y], wide);
                b.cast(Vector::BitCast, distances, ty)
            }
            Some(widening) => {
                let halves = lanes_of(&Type::int(16), 2 * ty.element_count().unwrap_or(1));
                let args = [b.intrinsic(intrinsic, &[x, y], halves.clone()), b.int(1, &halves)];
                b.intrinsic(widening, &args, ty)
            }
            None => b.intrinsic(intrinsic, &[x, y], ty),
        };
        b.add(sums, products)
    }

    /// Adds all that the words of the factor `side` hold to a register of sums.
    pub fn add_up(&self, b: &mut Builder, sums: Value, side: usize, words: Value) -> Value {
        let ones = (0..self.group()).map(|at| 1 << (at * 32 / self.group())).sum::<i64>();
        let mut pair = [b.int(ones, &b.ty(words).clone()); 2];
        pair[side] = words;
        self.accumulate(b, sums, pair)
    }

    /// What the factor `side` has more than a word holds for it, in a reduction of `terms`. Without
    /// any, the operand that has its zero point need not exist.
    pub fn offset(&self, b: &mut Builder, problem: &Problem, side: usize, terms: Value) -> Value {
        let Factor { zero_point, bias, .. } = self.factors[side];
        let negated = b.int(-bias, &Type::I32);
        let Some(zero_point) = zero_point else { return negated };
        let offset = |b: &mut Builder| {
            let zero_point = problem.body.evaluate(b, zero_point, 1, &[], &mut |b, operand| {
                let zero = b.index(0);
                b.read(problem.space.pointers[operand], zero, 1)
            });
            smallvec![b.sub(negated, zero_point)]
        };
        let any = b.cmp_imm(IntPredicate::Sgt, terms, 0);
        b.if_else(any, offset, |_| smallvec![negated])[0]
    }
}
