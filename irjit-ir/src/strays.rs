//! Any op may carry any attribute. One whose name means something on another op is dropped, so that
//! no later code takes a global for a function, say, or a lowering hands the attribute to that op.

use crate::dialects::OpKind;
use crate::ir::Module;
use crate::table::Traits;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

pub(crate) fn drop_strays(module: &mut Module) {
    static DECLARED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        OpKind::all().flat_map(|kind| kind.def().attrs).map(|def| def.name).collect()
    });
    let strays = module.walk(module.root).flat_map(|id| {
        let (op, def) = (&module[id], module[id].def());
        let belongs = move |name: &str| {
            def.attr(name).is_some() || name == "sym_name" && def.has(Traits::SYMBOL)
        };
        let names = op.attrs.iter().map(|(name, _)| name);
        let strays = names.filter(move |name| !belongs(name) && DECLARED.contains(name.as_str()));
        strays.map(move |name| (id, name.clone()))
    });
    for (op, name) in strays.collect::<Vec<_>>() {
        module[op].attrs.remove(&name);
    }
}
