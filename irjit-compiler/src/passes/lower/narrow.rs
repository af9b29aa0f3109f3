//! Integer vectors are computed in lanes as narrow as their values, or the bits of them that
//! anything looks at, allow.
//!
//! An op is narrowed only if its operands are at hand in narrow lanes, because they are extended from
//! those or the same in all. Its result is extended in turn, so the narrow lanes spread forwards and
//! no conversion is added.

use crate::analysis::interval::Intervals;
use crate::analysis::values::uniform_constant;
use crate::prelude::*;

pub(super) const PASS: Pass = Pass::optimising("narrow-lanes", run).on(is_source);

fn is_source(kind: OpKind) -> bool {
    matches!(kind, OpKind::Vector(_))
}

fn run(module: &mut Module, context: &Context) {
    let ops: Vec<_> = module.walk(module.root).collect();
    let (intervals, demanded) = (Intervals::of(module, &ops), demanded_bits(module, &ops));
    let register = context.machine.integer_vector_bytes;
    let mut plans = FxHashMap::default();
    for &id in &ops {
        let Some(&last) = module[id].operands.last() else { continue };
        let ty = module.ty(last);
        let bytes = ty.element_count().zip(ty.element().byte_size()).map(|it| it.0 * it.1 as i64);
        if ty.is_vector()
            && ty.rank() == 1
            && ty.element().is_int_or_index()
            && let Some(plan) = Narrowing::of(module, &module[id], &intervals, &demanded)
            && context.chooser.takes(bytes > Some(register))
        {
            plans.insert(id, plan);
        }
    }
    if !plans.is_empty() {
        rewrite_inner_first(module, module.root, |b, op| {
            Some(smallvec![plans.get(&op)?.apply(b, op)?])
        });
    }
}

fn bits_of(module: &Module, value: Value) -> u32 {
    module.ty(value).element().width().unwrap_or(u32::MAX)
}

/// By how much `op` shifts, if it is a shift by a constant within its width.
fn shift(module: &Module, op: &Operation) -> Option<u32> {
    let by = uniform_constant(module, arith::Binary::cast(module, op)?.rhs)?.as_int()?;
    u32::try_from(by).ok().filter(|&by| by < bits_of(module, op.result()))
}

/// How many of each vector's low bits its users look at.
fn demanded_bits(module: &Module, ops: &[Op]) -> FxHashMap<Value, u32> {
    use Arith::*;
    let mut demanded = FxHashMap::<Value, u32>::default();
    for op in ops.iter().rev().map(|&it| &module[it]) {
        // In a region of several blocks, the walk may not have met all of a result's uses yet.
        let is_settled = op.parent.is_some_and(|it| module[module[it].parent].blocks.len() == 1);
        let result = op.results.first().filter(|_| is_settled);
        let own = result.map(|it| bits_of(module, *it).min(*demanded.get(it).unwrap_or(&0)));
        let bits = match op.kind {
            OpKind::Arith(AddI | SubI | MulI | AndI | OrI | XOrI | Select | TruncI) => own,
            OpKind::Arith(IndexCast | IndexCastUI | ExtSI | ExtUI) => own,
            OpKind::Arith(ShLI) => own.filter(|_| shift(module, op).is_some()),
            OpKind::Arith(ShRUI | ShRSI) => own.zip(shift(module, op)).map(|it| it.0 + it.1),
            _ => None,
        };
        for &operand in op.operands.iter().filter(|&&it| module.ty(it).is_vector()) {
            let known = demanded.entry(operand).or_default();
            *known = bits.unwrap_or(u32::MAX).max(*known);
        }
    }
    demanded
}

/// How an op can be done in narrower lanes.
struct Narrowing {
    kind: OpKind,
    /// The fewest bits that will do.
    bits: u32,
    /// Whether the values are to be read as signed there.
    is_signed: bool,
}

impl Narrowing {
    fn of(
        module: &Module,
        op: &Operation,
        intervals: &Intervals,
        demanded: &FxHashMap<Value, u32>,
    ) -> Option<Self> {
        use Arith::*;
        // All of `values` fit these bits.
        let holding = |kind: OpKind, values: &[Value]| {
            let ranges: Vec<_> =
                values.iter().map(|&it| intervals.get(module, it)).collect::<Option<_>>()?;
            let is_signed = ranges.iter().any(|it| it[0] < 0);
            let size = |it: i128| i128::BITS - if it < 0 { !it } else { it }.leading_zeros();
            let bits = ranges.into_iter().flatten().map(size).max()? + u32::from(is_signed);
            Some(Self { kind, bits, is_signed })
        };
        if op.is(Math::AbsI) {
            // A spare bit lets the operand be read as signed, and the result fit.
            let exact = holding(op.kind, &op.operands)?;
            return Some(Self { bits: exact.bits + 1, is_signed: true, ..exact });
        }
        let OpKind::Arith(kind) = op.kind else { return None };
        let demanded = || demanded.get(&op.result()).copied().unwrap_or(0);
        // The low bits of the result come from the low bits of the operands.
        let modular = || {
            let exact = holding(op.kind, &op.results)?;
            Some(Self { bits: exact.bits.min(demanded()), ..exact })
        };
        let in_order = |[signed, unsigned]: [Arith; 2], needs_unsigned: bool| {
            let exact =
                holding(op.kind, &op.operands).filter(|it| !(it.is_signed && needs_unsigned))?;
            Some(Self { kind: if exact.is_signed { signed } else { unsigned }.into(), ..exact })
        };
        // Few CPUs multiply or shift bytes.
        let at_least = |bits: u32| move |it: Self| Self { bits: it.bits.max(bits).max(16), ..it };
        match kind {
            AddI | SubI | AndI | OrI | XOrI | Select => modular(),
            MulI => modular().map(at_least(0)),
            ShLI => modular().map(at_least(shift(module, op)? + 1)),
            ShRUI | ShRSI => {
                let by = shift(module, op)?;
                let bits = demanded().saturating_add(by);
                let low = Self { kind: ShRUI.into(), bits, is_signed: false };
                let exact = in_order([ShRSI, ShRUI], kind == ShRUI).filter(|it| it.bits <= bits);
                Some(at_least(by + 1)(exact.unwrap_or(low)))
            }
            MinSI | MinUI => in_order([MinSI, MinUI], kind == MinUI),
            MaxSI | MaxUI => in_order([MaxSI, MaxUI], kind == MaxUI),
            DivSI | DivUI | RemSI | RemUI => {
                uniform_constant(module, arith::Binary::of(module, op).rhs)?
                    .as_int()
                    .filter(|&it| it > 0)?;
                let (divides, needs_unsigned) =
                    (matches!(kind, DivSI | DivUI), matches!(kind, DivUI | RemUI));
                in_order(if divides { [DivSI, DivUI] } else { [RemSI, RemUI] }, needs_unsigned)
                    .map(at_least(0))
            }
            // Extending with the sign keeps the unsigned order as well as the signed.
            CmpI => holding(op.kind, &op.operands),
            _ => None,
        }
    }

    fn apply(&self, b: &mut Builder, id: Op) -> Option<Value> {
        let op = b[id].clone();
        let (condition, operands) = op.operands.split_at(usize::from(op.is(Arith::Select)));
        let sources: Vec<_> =
            operands.iter().map(|&it| Source::of(b, it)).collect::<Option<_>>()?;
        let needed = sources.iter().map(|it| it.bits(b)).fold(self.bits, u32::max);
        let bits =
            [8, 16, 32].into_iter().find(|&it| needed <= it && it < bits_of(b, operands[0]))?;
        let ty = b.ty(operands[0]).with_element(Type::int(bits));
        let narrow: Values = sources.into_iter().map(|it| it.build(b, &ty)).collect();
        if let Some(arith::CmpI { predicate, .. }) = arith::CmpI::cast(b, id) {
            let predicate = if self.is_signed { predicate } else { unsigned(predicate) };
            return Some(b.cmp(predicate, narrow[0], narrow[1]));
        }
        let new = NewOp::new(self.kind).operands(&[condition, &narrow].concat());
        let result = b.value(new.result(ty));
        Some(b.resize_int(result, &b.ty(op.result()).clone(), self.is_signed))
    }
}

fn unsigned(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::{Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    match predicate {
        Slt => Ult,
        Sle => Ule,
        Sgt => Ugt,
        Sge => Uge,
        other => other,
    }
}

/// Where a vector's low bits can be had for nothing.
enum Source {
    Extended { narrow: Value, is_signed: bool },
    Splat(Value),
    Constant(Dense),
}

impl Source {
    fn of(module: &Module, value: Value) -> Option<Self> {
        if let Some(constant) = module.constant(value) {
            return constant.as_dense().cloned().map(Self::Constant);
        }
        let op = &module[module.defining_op(value)?];
        if let Some(vector::Broadcast { source }) = vector::Broadcast::cast(module, op) {
            return (!module.ty(source).is_vector()).then_some(Self::Splat(source));
        }
        let narrow = arith::Cast::cast(module, op)?.input;
        let is_signed = op.is(Arith::ExtSI) || op.is(Arith::IndexCast);
        let is_unsigned = op.is(Arith::ExtUI) || op.is(Arith::IndexCastUI);
        match bits_of(module, narrow).cmp(&bits_of(module, value)) {
            _ if !is_signed && !is_unsigned => None,
            std::cmp::Ordering::Less => Some(Self::Extended { narrow, is_signed }),
            std::cmp::Ordering::Equal => Self::of(module, narrow),
            std::cmp::Ordering::Greater => None,
        }
    }

    /// The narrowest lanes that it has them in.
    fn bits(&self, module: &Module) -> u32 {
        if let Self::Extended { narrow, .. } = self { bits_of(module, *narrow) } else { 0 }
    }

    fn build(self, b: &mut Builder, ty: &Type) -> Value {
        match self {
            Self::Extended { narrow, is_signed } => b.resize_int(narrow, ty, is_signed),
            Self::Splat(scalar) => {
                let low = b.resize_int(scalar, ty.element(), false);
                b.cast(Vector::Broadcast, low, ty.clone())
            }
            Self::Constant(dense) => {
                let whole = |at| dense.get(at).as_big_int().unwrap_or_default();
                let low = |at| Attr::big_int(whole(at), ty.element().clone());
                let count = if dense.is_splat() { 1 } else { dense.len() };
                b.constant_of(Dense::new(ty.clone(), (0..count).map(low)).into())
            }
        }
    }
}
