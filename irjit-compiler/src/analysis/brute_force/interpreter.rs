//! Runs the integer arithmetic and the control flow of a function, with no help from the compiler.

use crate::prelude::*;

/// Iterations that are run at each end of a loop. No loop carries a value, so the rest can be left out.
const ITERATIONS_AT_AN_END: i128 = 2;

/// Where a memref's elements lie.
#[derive(Clone)]
pub(crate) struct View {
    /// The address of the element at index zero.
    pub start: i128,
    pub sizes: Vec<i128>,
    pub strides: Vec<i128>,
}

/// Is called for each op that neither computes nor branches. `None` ends the run.
type Observer<'o, 'm> = dyn FnMut(&mut Interpreter<'m>, Op) -> Option<()> + 'o;

pub(crate) struct Interpreter<'m> {
    module: &'m Module,
    /// The signed value of each integer, so true is -1.
    pub integers: FxHashMap<Value, i128>,
    pub views: FxHashMap<Value, View>,
    /// The loops that are running, each with the value of its induction variable.
    pub iteration: Vec<(Op, i128)>,
}

/// The signed value of the low `width` bits.
pub(super) fn wrap(number: i128, width: u32) -> i128 {
    number << (128 - width) >> (128 - width)
}

impl<'m> Interpreter<'m> {
    /// Gets ready to run `function`, whose arguments are the integers and then the views.
    pub fn new(module: &'m Module, function: Op, integers: &[i128], views: &[View]) -> Self {
        let (first, rest) = module[module.body(function)].args.split_at(integers.len());
        Self {
            module,
            integers: first.iter().copied().zip(integers.iter().copied()).collect(),
            views: rest.iter().copied().zip(views.iter().cloned()).collect(),
            iteration: Vec::new(),
        }
    }

    pub fn get(&self, value: Value) -> i128 {
        self.integers[&value]
    }

    /// Gives `None` where a run would fail a check of its own, as by a division by zero.
    pub fn run(&mut self, block: Block, observe: &mut Observer<'_, 'm>) -> Option<()> {
        let module = self.module;
        for &id in &module[block].ops {
            let op = &module[id];
            match (op.kind, &op.operands[..]) {
                (OpKind::Arith(kind), _) => {
                    let number = wrap(self.compute(kind, op)?, self.width(op.result()));
                    self.integers.insert(op.result(), number);
                }
                (OpKind::MemRef(MemRef::Dim), &[memref, dim]) => {
                    let size = self.views[&memref].sizes[self.get(dim) as usize];
                    self.integers.insert(op.result(), size);
                }
                (OpKind::Scf(Scf::If), &[condition]) => {
                    if let Some(taken) =
                        module.blocks(id).nth(usize::from(self.get(condition) == 0))
                    {
                        self.run(taken, observe)?;
                    }
                }
                (OpKind::Scf(Scf::For), _) => {
                    for value in self.iterations(id)? {
                        self.integers.insert(scf::For::of(module, id).induction_var, value);
                        self.iteration.push((id, value));
                        self.run(module.body(id), observe)?;
                        self.iteration.pop();
                    }
                }
                _ if op.def().has(Traits::TERMINATOR) => {}
                _ => observe(self, id)?,
            }
        }
        Some(())
    }

    /// The first and the last values of a loop's induction variable.
    pub fn iterations(&self, of: Op) -> Option<Vec<i128>> {
        let [lower, upper, step] = scf::For::of(self.module, of).range().map(|it| self.get(it));
        let count = (step > 0).then(|| (upper - lower + step - 1).div_euclid(step))?;
        let first = 0..count.min(ITERATIONS_AT_AN_END);
        let last = (count - ITERATIONS_AT_AN_END).max(ITERATIONS_AT_AN_END)..count;
        Some(first.chain(last).map(|at| lower + at * step).collect())
    }

    fn width(&self, value: Value) -> u32 {
        self.module.ty(value).width().expect("an integer")
    }

    fn unsigned(&self, value: Value) -> u128 {
        self.get(value) as u128 & (u128::MAX >> (128 - self.width(value)))
    }

    fn compute(&self, kind: Arith, op: &Operation) -> Option<i128> {
        Some(match (kind, &op.operands[..]) {
            (Arith::Constant, []) => self.constant(op.result()),
            (Arith::ExtSI | Arith::TruncI | Arith::IndexCast, &[from]) => self.get(from),
            (Arith::ExtUI | Arith::IndexCastUI, &[from]) => self.unsigned(from) as i128,
            (Arith::Select, &[pick, yes, no]) => {
                self.get(if self.get(pick) != 0 { yes } else { no })
            }
            (Arith::CmpI, &[lhs, rhs]) => {
                self.compare(arith::CmpI::of(self.module, op).predicate, lhs, rhs).into()
            }
            (_, &[lhs, rhs]) => self.binary(kind, lhs, rhs)?,
            _ => unimplemented!("{}", op.kind),
        })
    }

    fn constant(&self, value: Value) -> i128 {
        self.module.constant_int(value).map(i128::from).unwrap_or_else(|| {
            // Guards have constants of 128 bits.
            let text = self.module.constant(value).expect("a constant").to_string();
            text.trim_end_matches(" : i128").parse().expect("an integer")
        })
    }

    fn compare(&self, predicate: IntPredicate, lhs: Value, rhs: Value) -> bool {
        let signed = self.get(lhs).cmp(&self.get(rhs));
        let unsigned = self.unsigned(lhs).cmp(&self.unsigned(rhs));
        match predicate {
            IntPredicate::Eq => signed.is_eq(),
            IntPredicate::Ne => signed.is_ne(),
            IntPredicate::Slt => signed.is_lt(),
            IntPredicate::Sle => signed.is_le(),
            IntPredicate::Sgt => signed.is_gt(),
            IntPredicate::Sge => signed.is_ge(),
            IntPredicate::Ult => unsigned.is_lt(),
            IntPredicate::Ule => unsigned.is_le(),
            IntPredicate::Ugt => unsigned.is_gt(),
            IntPredicate::Uge => unsigned.is_ge(),
        }
    }

    fn binary(&self, kind: Arith, lhs: Value, rhs: Value) -> Option<i128> {
        let (a, b, width) = (self.get(lhs), self.get(rhs), self.width(lhs));
        let (x, y) = (self.unsigned(lhs), self.unsigned(rhs));
        let fitting = |quotient: i128| (wrap(quotient, width) == quotient).then_some(quotient);
        let floor = |a: i128, b: i128| (a * b.signum()).checked_div_euclid(b.abs());
        let shift = || (y < width.into()).then_some(y);
        Some(match kind {
            Arith::AddI => a.wrapping_add(b),
            Arith::SubI => a.wrapping_sub(b),
            Arith::MulI => a.wrapping_mul(b),
            Arith::AndI => a & b,
            Arith::OrI => a | b,
            Arith::XOrI => a ^ b,
            Arith::MinSI => a.min(b),
            Arith::MaxSI => a.max(b),
            Arith::MinUI => x.min(y) as i128,
            Arith::MaxUI => x.max(y) as i128,
            Arith::DivSI => fitting(a.checked_div(b)?)?,
            Arith::FloorDivSI => fitting(floor(a, b)?)?,
            Arith::CeilDivSI => fitting(-floor(-a, b)?)?,
            Arith::RemSI => a.checked_rem(b)?,
            Arith::DivUI => x.checked_div(y)? as i128,
            Arith::CeilDivUI => (y != 0).then(|| x.div_ceil(y))? as i128,
            Arith::RemUI => x.checked_rem(y)? as i128,
            Arith::ShLI => a << shift()?,
            Arith::ShRSI => a >> shift()?,
            Arith::ShRUI => (x >> shift()?) as i128,
            _ => unimplemented!("{kind:?}"),
        })
    }
}
