//! Kernels as plain functions, so that all which sees through a call sees through a launch.

use super::{Gpu, KERNEL, LAUNCH_ARGS, WORKGROUP_COUNT, new_launch};
use crate::dialects::prelude::*;
use crate::dialects::{Arith, Func};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each `gpu.launch_func` with its kernel.
pub(crate) struct KernelLaunches(FxHashMap<Op, Kernel>);

#[derive(Clone, Copy)]
struct Kernel {
    function: Op,
    workgroup_count: usize,
}

impl KernelLaunches {
    /// Looks the kernels up, while they are still in their modules.
    pub(crate) fn of(module: &Module) -> Self {
        let mut tables = FxHashMap::default();
        let mut find = |table, name: &Name| {
            tables.entry(table).or_insert_with(|| module.symbols(table)).get(name).copied()
        };
        let launches = module.walk(module.root).filter(|&op| module[op].is(Gpu::LaunchFunc));
        let resolved = launches.filter_map(|op| {
            let Attr::Symbol(path) = module[op].attrs.get("kernel")? else { return None };
            let is_table = |it: &Op| module[*it].def().has(Traits::SYMBOL_TABLE);
            let function = path.iter().try_fold(module.ancestors(op).find(is_table)?, &mut find)?;
            Some((op, Kernel { function, workgroup_count: module.attributions(function)[0].len() }))
        });
        Self(resolved.collect())
    }

    /// Makes each a `gpu.launch` that calls its kernel, once the kernels have their final names.
    pub(crate) fn rewrite(self, module: &mut Module) {
        let blocks = FxHashSet::from_iter(self.0.keys().filter_map(|&op| module[op].parent));
        let mut blocks = Vec::from_iter(blocks);
        blocks.sort_by_key(|block| block.index());
        for block in blocks {
            for op in module.take_ops(block) {
                let op = self.0.get(&op).map_or(op, |&kernel| as_launch(module, block, op, kernel));
                module.push(block, op);
            }
        }
    }
}

/// The launch that stands for `old`. What it needs first goes at the end of `block`.
fn as_launch(module: &mut Module, block: Block, old: Op, kernel: Kernel) -> Op {
    let old = module[old].clone();
    let append = |module: &mut Module, block, new| {
        let op = module.create(new, old.span);
        module.push(block, op);
        op
    };
    let sizes = old.launch_sizes().map(|size| {
        if *module.ty(size) == Type::Index {
            return size;
        }
        let cast =
            append(module, block, NewOp::new(Arith::IndexCast).operand(size).result(Type::Index));
        module[cast].result()
    });
    let params = &module[module.body(kernel.function)].args;
    let memory = module.types(&params[old.kernel_operands().len()..]);
    let region = module.new_region();
    let body =
        module.new_block(region, std::iter::repeat_n(Type::Index, LAUNCH_ARGS).chain(memory));
    let args = [old.kernel_operands(), &module[body].args[LAUNCH_ARGS..]].concat();
    let callee = Attr::symbol(module[kernel.function].symbol_name());
    append(module, body, NewOp::new(Func::Call).group(&args).attr("callee", callee));
    append(module, body, NewOp::new(Gpu::Terminator));
    let shared_size = old.dynamic_shared_size();
    let launch = new_launch(old.group(0), sizes, shared_size, region, kernel.workgroup_count);
    let launch = module.create(launch, old.span);
    for &token in &old.results {
        module[token].def = Def::Result(launch);
    }
    module[launch].results = old.results;
    launch
}

/// Makes a function of a `gpu.module` a private `func.func`, which takes its attributions last.
pub(crate) fn into_plain_function(module: &mut Module, op: Op) {
    if module[op].is(Gpu::Func) {
        for end in Vec::from_iter(module.blocks(op).map(|block| module.terminator(block))) {
            if module[end].is(Gpu::Return) {
                module[end].kind = Func::Return.into();
            }
        }
        let inputs = module.types(&module[module.body(op)].args);
        let function = &mut module[op];
        if function.attrs.has("arg_attrs") {
            let attrs = |at| function.arg_attrs(at).cloned().unwrap_or_default();
            let all = Attr::array((0..inputs.len()).map(|at| Attr::Dict(attrs(at).into())));
            function.attrs.set("arg_attrs", all);
        }
        let results = function.function_type().map(|ty| ty.results.clone()).unwrap_or_default();
        function.attrs.set("function_type", Attr::Type(Type::function(inputs, results)));
        function.kind = Func::Func.into();
        let own = Gpu::Func.def().attrs.iter().map(|def| def.name);
        for name in own.chain([WORKGROUP_COUNT, "no_inline"]) {
            if name == "no_inline" || function.def().attr(name).is_none() {
                function.attrs.remove(name);
            }
        }
    }
    if module[op].is(Func::Func) {
        module[op].attrs.remove(KERNEL);
        module[op].attrs.set("sym_visibility", Attr::str("private"));
    }
}
