//! Memrefs that are sure to have the sizes of an earlier one.

use crate::build::fold::fold;
use crate::prelude::*;

/// Makes each `memref.dim` ask the earliest memref that has its answer. Equal sizes can then be one
/// value, and a size can leave the loop that carries its memref.
pub(super) fn forward_sizes(module: &mut Module, function: Op) {
    let dims: Vec<_> = module.walk(function).filter(|&op| module[op].is(MemRef::Dim)).collect();
    if dims.is_empty() {
        return;
    }
    let mut same = SameShape(ValueMap::default());
    same.visit(module, function);
    for id in dims {
        let op = &module[id];
        if fold(module, op.kind, &op.operands, &op.attrs, &Type::Index).is_none() {
            let source = memref::Dim::of(module, op).source;
            if same.origin(source) != source {
                module[id].set(memref::Dim::source, same.origin(source));
            }
        }
    }
}

struct SameShape(ValueMap);

impl SameShape {
    /// The earliest memref with the sizes of `memref`.
    fn origin(&self, mut memref: Value) -> Value {
        while let Some(&earlier) = self.0.get(&memref) {
            memref = earlier;
        }
        memref
    }

    fn visit(&mut self, module: &Module, scope: Op) {
        for &id in module.blocks(scope).flat_map(|block| &module[block].ops) {
            self.visit(module, id);
            let op = &module[id];
            let is_ranked_memref =
                |value| module.ty(value).is_memref() && !module.ty(value).is_unranked();
            let yielded = |block, at: usize| module.yielded(block)[at];
            for (at, &result) in
                op.results.iter().enumerate().filter(|(_, it)| is_ranked_memref(**it))
            {
                let earlier = match op.kind {
                    OpKind::MemRef(MemRef::Cast) => Some(memref::Cast::of(module, op).source),
                    OpKind::Irjit(Irjit::Own) => Some(irjit::Own::of(module, op).source),
                    OpKind::Scf(Scf::For) => {
                        let scf::For { body, inits, carried, .. } = scf::For::of(module, op);
                        let (init, carried) = (inits[at], carried[at]);
                        let keeps_shape = self.origin(yielded(body, at)) == carried;
                        self.0.extend(keeps_shape.then_some((carried, self.origin(init))));
                        keeps_shape.then_some(init)
                    }
                    OpKind::Scf(Scf::If) => {
                        let mut sides =
                            module.blocks(id).map(|block| self.origin(yielded(block, at)));
                        sides.next().filter(|&first| sides.all(|other| other == first))
                    }
                    _ => None,
                };
                if let Some(earlier) = earlier.filter(|&it| {
                    is_ranked_memref(it) && module.ty(it).rank() == module.ty(result).rank()
                }) {
                    self.0.insert(result, self.origin(earlier));
                }
            }
        }
    }
}
