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
            module[id].operands[0] = same.origin(op.operands[0]);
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
            let yielded = |block, at: usize| module[module.terminator(block)].operands[at];
            for (at, &result) in
                op.results.iter().enumerate().filter(|(_, it)| is_ranked_memref(**it))
            {
                let earlier = match op.kind {
                    OpKind::MemRef(MemRef::Cast) | OpKind::Irjit(Irjit::Own) => {
                        Some(op.operands[0])
                    }
                    OpKind::Scf(Scf::For) => {
                        let (body, init) = (module.body(id), op.group(3)[at]);
                        let carried = module[body].args[at + 1];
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
