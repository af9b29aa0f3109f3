//! Gives a nest a second version for when its memrefs turn out, at run time, to be apart and to have
//! dense rows. That version reaches them through views that say so.

use super::nest::{is_innermost, open_loop};
use crate::analysis::dependence::memory::{has_distinct_elements, may_overlap};
use crate::analysis::dependence::{Accesses, Loop};
use crate::analysis::roots::root;
use crate::analysis::values::defined_values;
use crate::prelude::*;

/// The most pairs of memrefs to compare before a nest.
const MOST_PAIRS: usize = 24;

/// What would have to hold, and is not known to.
#[derive(Default)]
struct Hopes {
    /// Every memref that the nest accesses and does not define.
    memrefs: Vec<Value>,
    apart: Vec<[Value; 2]>,
    distinct_elements: Vec<Value>,
    dense_rows: Vec<Value>,
}

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut versions = FxHashSet::default();
    rewrite(module, module.root, |b, op| {
        let counted =
            open_loop(b, op).filter(|_| !b.ancestors(op).any(|it| versions.contains(&it)))?;
        let hopes = Hopes::of(b, counted)?;
        let needs_dense_rows = !hopes.dense_rows.is_empty();
        // LLVM makes such tests itself for a lone loop that it can vectorise.
        let is_plain = is_innermost(b, op)
            && counted.inits(b).is_empty()
            && !b.walk(op).any(|it| matches!(b[it].kind, OpKind::Math(_)));
        if !needs_dense_rows && (is_plain || hopes.apart.len() + hopes.distinct_elements.len() == 0)
        {
            return None;
        }
        context.remark(b.span, "tests at run time that its memrefs are apart, with dense rows");
        let (holds, group) = (hopes.test(b), versions.len() as i64);
        let mut version = |b: &mut Builder, mut map: ValueMap| {
            let copy = b.copy(op, &mut map);
            versions.insert(copy);
            b[copy].results.clone()
        };
        let tested = b.yielding_region(&[], |b, _| {
            let views = hopes.memrefs.iter().map(|&it| (it, hopes.view(b, it, group))).collect();
            version(b, views)
        });
        let plain = b.yielding_region(&[], |b, _| version(b, ValueMap::default()));
        let choice = NewOp::new(Scf::If).operand(holds).results(b.types(&b[op].results));
        Some(b.values(choice.region(tested).region(plain)))
    });
}

impl Hopes {
    fn of(module: &Module, counted: Loop) -> Option<Self> {
        let accesses = Accesses::of(module, counted)?;
        // Views have other types than their sources, so they cannot be passed on in their place.
        let passes_memrefs = |op: Op| {
            let is_made = module[op].is(MemRef::Alloc) || module[op].is(MemRef::Alloca);
            let is_stored =
                module[op].is(MemRef::Store) && module.ty(module[op].operands[0]).is_memref();
            is_stored || !is_made && defined_values(module, op).any(|it| module.ty(it).is_memref())
        };
        if module.walk(counted.op).any(passes_memrefs) {
            return None;
        }
        let is_written = |memref| accesses.list.iter().any(|it| it.writes && it.memref == memref);
        let mut hopes = Self::default();
        for access in accesses.list.iter().filter(|it| counted.is_given(module, it.memref)) {
            let (memref, ty) = (access.memref, module.ty(access.memref));
            // A vector access may leave its row, and so the span of its memref.
            if access.lanes > 1 || access.indices.is_none() {
                return None;
            }
            if hopes.memrefs.contains(&memref) {
                continue;
            }
            ty.element().byte_size()?;
            let may_collide = |&&other: &&Value| {
                (is_written(memref) || is_written(other))
                    && root(module, memref) != root(module, other)
                    && may_overlap(module, memref, other)
            };
            hopes.apart.extend(hopes.memrefs.iter().filter(may_collide).map(|&it| [it, memref]));
            if is_written(memref) && !has_distinct_elements(module, memref) {
                hopes.distinct_elements.push(memref);
            }
            if ty.strided()?.strides.iter().all(|it| it.is_dynamic()) && ty.rank() > 0 {
                hopes.dense_rows.push(memref);
            }
            hopes.memrefs.push(memref);
        }
        (hopes.apart.len() <= MOST_PAIRS).then_some(hopes)
    }

    fn test(&self, b: &mut Builder) -> Value {
        let mut conditions = Vec::new();
        for &pair in &self.apart {
            let [first, second] = pair.map(|memref| {
                let dimensions = b.dimensions(memref);
                b.byte_span(memref, &dimensions)
            });
            conditions.push(b.spans_are_apart(first, second));
        }
        for &memref in &self.distinct_elements {
            let dimensions = b.dimensions(memref);
            conditions.push(b.elements_are_distinct(&dimensions));
        }
        for &memref in &self.dense_rows {
            let last = b.strides(memref).pop();
            conditions.extend(last.map(|stride| b.cmp_imm(IntPredicate::Eq, stride, 1)));
        }
        b.all(&conditions)
    }

    fn view(&self, b: &mut Builder, memref: Value, group: i64) -> Value {
        let (mut ty, sizes, mut strides) =
            (b.ty(memref).clone(), b.sizes(memref), b.strides(memref));
        if let Some(mut layout) = ty.strided().filter(|_| self.dense_rows.contains(&memref)) {
            (layout.strides[sizes.len() - 1], strides[sizes.len() - 1]) = (1.into(), b.index(1));
            ty = ty.with_strided(layout);
        }
        let operands = [memref, b.index(0), b.offset(memref)];
        let view = NewOp::new(Irjit::View).operands(&operands).group(&sizes).group(&strides);
        b.values(view.result(ty).fact(Fact::Apart(group as usize)))[0]
    }
}
