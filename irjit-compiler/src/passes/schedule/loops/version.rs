//! Loop versioning: a nest gets a second version for when its memrefs turn out, at run time, to be
//! apart and to have dense rows. That version reaches them through views that say so.

use crate::analysis::dependence::{Accesses, Loop};
use crate::analysis::loops::is_innermost;
use crate::analysis::roots::root;
use crate::analysis::values::defined_values;
use crate::passes::schedule::assumptions::Assumptions;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

/// The most pairs of memrefs to compare before a nest.
const MOST_PAIRS: usize = 24;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut versions = FxHashSet::default();
    rewrite(module, module.root, |b, op| {
        let counted =
            open_loop(b, op).filter(|_| !b.ancestors(op).any(|it| versions.contains(&it)))?;
        let (memrefs, assumed) = assumptions(b, counted)?;
        let needs_dense_rows = !assumed.dense_rows.is_empty();
        // LLVM makes such tests itself for a lone loop that it can vectorise.
        let is_plain = is_innermost(b, op)
            && counted.inits(b).is_empty()
            && !b.walk(op).any(|it| matches!(b[it].kind, OpKind::Math(_)));
        if !needs_dense_rows
            && (is_plain || assumed.apart.len() + assumed.distinct_elements.len() == 0)
        {
            return None;
        }
        context.remark(b.span, "tests at run time that its memrefs are apart, with dense rows");
        let (holds, group) = (assumed.test(b), versions.len());
        let mut version = |b: &mut Builder, mut map: ValueMap| {
            let copy = b.copy(op, &mut map);
            versions.insert(copy);
            b[copy].results.clone()
        };
        let tested = b.yielding_region(&[], |b, _| {
            let views = memrefs.iter().map(|&it| (it, view(b, &assumed, it, group))).collect();
            version(b, views)
        });
        let plain = b.yielding_region(&[], |b, _| version(b, ValueMap::default()));
        let choice = NewOp::new(Scf::If).operand(holds).results(b.types(&b[op].results));
        Some(b.values(choice.region(tested).region(plain)))
    });
}

/// Every memref that a nest accesses and does not define, and what its fast version assumes of them.
fn assumptions(module: &Module, counted: Loop) -> Option<(Vec<Value>, Assumptions)> {
    let accesses = Accesses::of(module, counted)?;
    // Views have other types than their sources, so they cannot be passed on in their place.
    let passes_memrefs = |op: Op| {
        let is_made = module[op].is(MemRef::Alloc) || module[op].is(MemRef::Alloca);
        let is_stored =
            memref::Store::cast(module, op).is_some_and(|it| module.ty(it.value).is_memref());
        is_stored || !is_made && defined_values(module, op).any(|it| module.ty(it).is_memref())
    };
    if module.walk(counted.op).any(passes_memrefs) {
        return None;
    }
    let (mut memrefs, mut assumed) = (Vec::new(), Assumptions::default());
    for access in accesses.list.iter().filter(|it| counted.is_invariant(module, it.memref)) {
        let (memref, ty) = (access.memref, module.ty(access.memref));
        // A vector access may leave its row, and so the span of its memref.
        if access.lanes > 1 || access.indices.is_none() {
            return None;
        }
        if !memrefs.contains(&memref) {
            ty.element().byte_size()?;
            if ty.strided()?.strides.iter().all(|it| it.is_dynamic()) && ty.rank() > 0 {
                assumed.dense_rows.push(memref);
            }
            memrefs.push(memref);
        }
    }
    let is_written = |memref| accesses.list.iter().any(|it| it.writes && it.memref == memref);
    for &written in memrefs.iter().filter(|&&it| is_written(it)) {
        let others =
            memrefs.iter().copied().filter(|&it| root(module, it) != root(module, written));
        assumed.isolate(module, written, &others.collect::<Values>());
    }
    (assumed.apart.len() <= MOST_PAIRS).then_some((memrefs, assumed))
}

/// A view of `memref` that states what the test numbered `group` has shown.
fn view(b: &mut Builder, assumed: &Assumptions, memref: Value, group: usize) -> Value {
    let (mut ty, sizes, mut strides) = (b.ty(memref).clone(), b.sizes(memref), b.strides(memref));
    if let Some(mut layout) = ty.strided().filter(|_| assumed.dense_rows.contains(&memref)) {
        (layout.strides[sizes.len() - 1], strides[sizes.len() - 1]) = (1.into(), b.index(1));
        ty = ty.with_strided(layout);
    }
    let operands = [memref, b.index(0), b.offset(memref)];
    let view = NewOp::new(Irjit::View).operands(&operands).group(&sizes).group(&strides);
    b.values(view.result(ty).fact(Fact::Apart(group)))[0]
}
