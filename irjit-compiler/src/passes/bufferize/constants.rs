//! Constant tensors become constant globals, which share the attributes' bytes.

use crate::prelude::*;
use std::sync::Arc;

pub(super) struct Constants {
    /// The module's own symbols.
    taken: FxHashMap<Name, Op>,
    /// The global for some bytes, by their address, with a type.
    names: FxHashMap<(*const Vec<u8>, Type), String>,
    globals: Vec<Op>,
}

impl Constants {
    pub fn new(module: &Module) -> Self {
        Self {
            taken: module.symbols(module.root),
            names: FxHashMap::default(),
            globals: Vec::new(),
        }
    }

    /// A memref that holds `dense`.
    pub fn get(&mut self, b: &mut Builder, dense: &Dense) -> Value {
        let ty = super::buffer_type(&dense.ty);
        let name = self.names.entry((Arc::as_ptr(&dense.bytes), ty.clone())).or_insert_with(|| {
            let mut name = format!("__constant_{}", self.globals.len());
            while self.taken.contains_key(name.as_str()) {
                name.push('_');
            }
            let global = memref::constant_global(&name, ty.clone(), dense.clone());
            let span = b.span;
            self.globals.push(b.create(global, span));
            name
        });
        b.value(
            NewOp::new(MemRef::GetGlobal).with(memref::GetGlobal::name, Name::new(name)).result(ty),
        )
    }

    /// Adds the globals to the module.
    pub fn define(self, module: &mut Module) {
        self.globals.into_iter().for_each(|global| module.push(module.top(), global));
    }
}
