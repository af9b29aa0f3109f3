//! Checks the sizes of a launch, and puts all that its threads do into its one block.

use super::{host, structure, subgroup};
use crate::cuda::{LARGEST_SIZES, MOST_THREADS};
use crate::passes::import::gpu::thread_number;
use crate::prelude::*;
use irjit_ir::dialects::gpu::{
    LAUNCH_ARGS, SUBGROUP_SIZE, WORKGROUP_COUNT, is_shared_memory, new_launch,
};

pub(super) struct Scope<'a> {
    pub refusal: structure::Refusal,
    pub symbols: &'a FxHashMap<Name, Op>,
    /// The functions that must become part of a launch that calls them.
    pub inlined: &'a FxHashSet<Op>,
}

pub(super) fn lower(b: &mut Builder, scope: &Scope, id: Op) -> Values {
    let old = b[id].clone();
    let (sizes, shared_size) = (old.launch_sizes(), old.dynamic_shared_size());
    check_sizes(b, sizes, shared_size);
    let [workgroup, private] = b.attributions(id).map(|list| b.types(list));
    let params = [&vec![Type::Index; LAUNCH_ARGS][..], &workgroup].concat();
    let body = b.region(&params, |b, args| {
        let mut args = [&args[..LAUNCH_ARGS / 2], &sizes, &args[LAUNCH_ARGS..]].concat();
        args.extend(private.into_iter().map(|ty| b.value(NewOp::new(MemRef::Alloca).result(ty))));
        structure::inline(b, &scope.refusal, old.regions[0], &args, &[]);
        b.build(NewOp::new(Gpu::Terminator));
    });
    let span = b.span;
    let launch = b.create(new_launch(&[], sizes, shared_size, body, workgroup.len()), span);
    let mut kernel = Kernel { scope, body: b.entry(body), sizes, globals: FxHashMap::default() };
    rewrite(b, launch, |b, op| kernel.inline(b, op));
    rewrite_inner_first(b, launch, |b, op| kernel.lower(b, op));
    let count = b[kernel.body].args.len() - LAUNCH_ARGS;
    b[launch].attrs.set(WORKGROUP_COUNT, Attr::i64(count as i64));

    let empty = b.is_empty(&sizes);
    let has_threads = b.not(empty);
    b.if_then(has_threads, |b| b.append(launch));
    host::with_token(b, &old, Values::new())
}

fn check_sizes(b: &mut Builder, sizes: [Value; 6], shared_size: Option<Value>) {
    for (at, (size, most)) in sizes.into_iter().zip(LARGEST_SIZES).enumerate() {
        let (what, axis) = (["blocks", "threads"][at / 3], ["x", "y", "z"][at % 3]);
        let message = format!("a launch has from 0 to {most} {what} along {axis}, not {{}}");
        let fits = b.cmp_imm(IntPredicate::Ule, size, most);
        b.check(fits, Hazard::Assertion, &message, &[size]);
    }
    let threads = b.product(&sizes[3..]);
    let fits = b.cmp_imm(IntPredicate::Ule, threads, MOST_THREADS);
    let message = format!("a block has at most {MOST_THREADS} threads, not {{}}");
    b.check(fits, Hazard::Assertion, &message, &[threads]);
    if let Some(size) = shared_size {
        let size = b.resize_int(size, &Type::Index, true);
        let fits = b.cmp_imm(IntPredicate::Sge, size, 0);
        b.check(fits, Hazard::Allocation, "a block cannot share {} bytes", &[size]);
    }
}

struct Kernel<'a> {
    scope: &'a Scope<'a>,
    body: Block,
    sizes: [Value; 6],
    /// The attributions that stand for globals in workgroup memory.
    globals: FxHashMap<Op, Value>,
}

impl Kernel<'_> {
    fn inline(&self, b: &mut Builder, id: Op) -> Option<Values> {
        let op = b[id].clone();
        let region = match op.kind {
            OpKind::Scf(Scf::ExecuteRegion) => op.regions[0],
            OpKind::Func(Func::Call) => {
                let callee = self.scope.symbols.get(op.referenced_function()?)?;
                let copy = b.copy_op(*self.scope.inlined.get(callee)?, &mut ValueMap::default());
                b[copy].regions[0]
            }
            _ => return None,
        };
        let types = b.types(&op.results);
        Some(structure::inline(b, &self.scope.refusal, region, &op.operands, &types))
    }

    fn lower(&mut self, b: &mut Builder, id: Op) -> Option<Values> {
        let op = b[id].clone();
        if is_shared_memory(b, &op) {
            return self.shared_memory(b, &op).map(|memory| smallvec![memory]);
        }
        let OpKind::Gpu(kind) = op.kind else { return None };
        let ids = b[self.body].args.clone();
        let axis = gpu::Id::cast(b, id).map_or(0, |it| it.axis as usize);
        let number = |b: &mut Builder| thread_number(b, &ids[3..], &self.sizes[3..]);
        let in_subgroups = |b: &mut Builder, kind, value| {
            let size = b.index(SUBGROUP_SIZE);
            b.divide(kind, value, size)
        };
        Some(smallvec![match kind {
            Gpu::BlockId => ids[axis],
            Gpu::ThreadId => ids[3 + axis],
            Gpu::GridDim => self.sizes[axis],
            Gpu::BlockDim => self.sizes[3 + axis],
            Gpu::GlobalId => {
                let first = b.mul(ids[axis], self.sizes[3 + axis]);
                b.add(first, ids[3 + axis])
            }
            Gpu::SubgroupSize => b.index(SUBGROUP_SIZE),
            Gpu::LaneId | Gpu::SubgroupId => {
                let number = number(b);
                in_subgroups(
                    b,
                    if kind == Gpu::LaneId { Arith::RemUI } else { Arith::DivUI },
                    number,
                )
            }
            Gpu::NumSubgroups => {
                let threads = b.product(&self.sizes[3..]);
                in_subgroups(b, Arith::CeilDivUI, threads)
            }
            Gpu::Shuffle | Gpu::Rotate | Gpu::SubgroupBroadcast => {
                let (number, threads) = (number(b), b.product(&self.sizes[3..]));
                return Some(subgroup::exchange(b, &op, number, threads));
            }
            Gpu::AllReduce => subgroup::reduce_by_body(b, &op)?,
            _ => return None,
        }])
    }

    /// The attribution that stands for an allocation, or for a global with no initial value.
    fn shared_memory(&mut self, b: &mut Builder, op: &Operation) -> Option<Value> {
        let ty = b.ty(op.result()).clone();
        let Some(memref::GetGlobal { name }) = memref::GetGlobal::cast(b, op) else {
            return Some(b.add_argument(self.body, ty));
        };
        let global = *self.scope.symbols.get(&name)?;
        let is_blank =
            memref::Global::of(b, global).initial_value.is_none_or(|it| it == Attr::Unit);
        is_blank
            .then(|| *self.globals.entry(global).or_insert_with(|| b.add_argument(self.body, ty)))
    }
}
