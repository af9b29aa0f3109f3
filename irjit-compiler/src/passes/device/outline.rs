//! Copies a launch into a function that needs nothing but its arguments.

use super::block::Thread;
use super::{Kernel, Obstacle, block, collectives, support};
use crate::analysis::effects::is_speculatable;
use crate::analysis::uses::captures;
use crate::passes::simplify::inline_call;
use crate::prelude::*;
use irjit_ir::interface::attributes::UNCHECKED;

/// Ops in the largest kernel, with all its calls inlined.
const MOST_OPS: usize = 100_000;
/// How deep calls may nest, and regions once they are inlined.
const MOST_DEPTH: usize = 64;
/// Bytes in the largest constant that a kernel holds itself. Others are copied for each launch.
const LARGEST_CONSTANT: u64 = 16 << 10;

/// A kernel, and what the host must give it.
pub(super) struct Outlined {
    pub kernel: Kernel,
    /// The host's values for the function's arguments.
    pub captured: Vec<Value>,
    /// The ops that give those of them that are globals. They are in no block yet.
    pub globals: Vec<Op>,
    /// The shared memory that comes before the dynamic part.
    pub shared_bytes: i64,
}

pub(super) fn outline(
    module: &mut Module,
    symbols: &FxHashMap<Name, Op>,
    launch: Op,
    number: usize,
) -> Result<Outlined, Obstacle> {
    let span = module[launch].span;
    let owner = module.ancestors(launch).find(|&op| module[op].is(Func::Func)).unwrap_or(launch);
    let name = entry_name(module[owner].symbol_name(), number);
    let (region, top_region) = (module.new_region(), module.new_region());
    let (entry, top) = (module.new_block(region, []), module.new_block(top_region, []));
    let root = module.create(NewOp::new(Builtin::Module).region(top_region), span);
    let new = NewOp::new(Func::Func).with(func::Function::name, Name::new(&name)).region(region);
    let function = Builder::new(module, top, span).build(new);

    let mut b = Builder::new(module, entry, span);
    let (thread, args) = Thread::begin(&mut b, launch);
    let mut shared = block::Shared::default();
    let attributions = shared.attributions(&mut b, launch)?;
    let body = b.body(launch);
    b.copy_body(body, &[args, attributions].concat());
    b.build(NewOp::new(Func::Return));

    let mut inliner = Inliner { symbols, is_unchecked: module[owner].attrs.has(UNCHECKED), ops: 0 };
    inliner.inline_all(module, function)?;
    if inliner.is_unchecked {
        module[function].attrs.set(UNCHECKED, Attr::Unit);
    }
    support::admit_source(module, function)?;
    collectives::lower(module, function, &thread, &mut shared)?;
    let shared_bytes = shared.finish(module, function, launch, &thread);
    let globals = share_globals(module, symbols, function, top);
    let captured = isolate(module, function)?;
    let kernel = Kernel { root, function, block: thread.constant_block };
    Ok(Outlined { kernel, captured, globals, shared_bytes })
}

/// A name that PTX allows, and that a profiler's user will recognise.
fn entry_name(function: &str, number: usize) -> String {
    let plain = |it: char| if it.is_ascii_alphanumeric() { it } else { '_' };
    format!("launch{number}_{}", function.chars().take(64).map(plain).collect::<String>())
}

struct Inliner<'a> {
    symbols: &'a FxHashMap<Name, Op>,
    /// Whether no function so far wants checks.
    is_unchecked: bool,
    ops: usize,
}

impl Inliner<'_> {
    /// Each round inlines one level of calls.
    fn inline_all(&mut self, module: &mut Module, function: Op) -> Result<(), Obstacle> {
        for depth in 0.. {
            let calls = module.walk(function).filter(|&op| module[op].is(Func::Call));
            let calls: Vec<_> = calls.collect();
            if calls.is_empty() {
                break;
            }
            let callees = calls.iter().map(|&call| Ok((call, self.callee(module, call, depth)?)));
            let callees = callees.collect::<Result<FxHashMap<_, _>, _>>()?;
            rewrite_inner_first(module, function, |b, call| {
                Some(inline_call(b, *callees.get(&call)?, &b[call].clone()))
            });
        }
        Ok(())
    }

    fn callee(&mut self, module: &Module, call: Op, depth: usize) -> Result<Op, Obstacle> {
        let name = module[call].referenced_function().map_or("", |name| name.as_str());
        let refuse = |why| Obstacle::at(&module[call], format!("a call of `@{name}`, {why},"));
        let callee = self.symbols.get(name).copied().filter(|&it| !module.is_declaration(it));
        let callee = callee.ok_or_else(|| refuse("which has no body in the IR"))?;
        self.ops += module.walk(callee).count();
        if depth > MOST_DEPTH || self.ops > MOST_OPS || module.ancestors(call).count() > MOST_DEPTH
        {
            return Err(refuse("which recurses or is too large to inline"));
        }
        self.is_unchecked &= module[callee].attrs.has(UNCHECKED);
        Ok(callee)
    }
}

/// Copies small constants to the kernel's module, whose block is `top`. The host passes the other
/// globals as arguments: this gives the ops by which it gets them.
fn share_globals(
    module: &mut Module,
    symbols: &FxHashMap<Name, Op>,
    function: Op,
    top: Block,
) -> Vec<Op> {
    let (mut copied, mut passed) = (FxHashSet::default(), Vec::<Op>::new());
    rewrite(module, function, |b, id| {
        let name = memref::GetGlobal::cast(b, id)?.name;
        let global = *symbols.get(&name)?;
        let bytes = block::byte_size(b.ty(b[id].result()));
        let is_small = bytes.is_some_and(|it| it <= LARGEST_CONSTANT);
        if memref::Global::of(b, global).is_constant
            && is_small
            && support::is_alignment_kept(b, &b[global])
        {
            if copied.insert(global) {
                b.at_end_of(top).copy(global, &mut ValueMap::default());
            }
            return None;
        }
        let known = passed.iter().copied().find(|&op| memref::GetGlobal::of(b, op).name == name);
        let getter = known.unwrap_or_else(|| {
            passed.push(b.copy_op(id, &mut ValueMap::default()));
            passed[passed.len() - 1]
        });
        Some(b[getter].results.clone())
    });
    passed
}

/// Turns the host's values in `function` into its arguments, and gives them.
fn isolate(module: &mut Module, function: Op) -> Result<Vec<Value>, Obstacle> {
    let (entry, span) = (module.body(function), module[function].span);
    let (outer, mut map) = (captures(module, function), ValueMap::default());
    let ops = module.take_ops(entry);
    let mut b = Builder::new(module, entry, span);
    outer.into_iter().for_each(|value| repeat_if_telling(&mut b, value, &mut map));
    ops.into_iter().for_each(|op| b.append(op));
    module.substitute(function, &map);

    let captured = captures(module, function);
    let types = module.types(&captured);
    if let Some(ty) = types.iter().find(|ty| !support::is_argument_type(ty)) {
        return Err(Obstacle::at(&module[function], format!("a launch that takes in a `{ty}`")));
    }
    let args = captured.iter().zip(types).map(|(&it, ty)| (it, module.add_argument(entry, ty)));
    let map = args.collect();
    module.substitute(function, &map);
    restate_type(module, function);
    Ok(captured)
}

/// Works out a constant or a memref's size again, as those fold ops and prove checks.
fn repeat_if_telling(b: &mut Builder, value: Value, map: &mut ValueMap) {
    let Some(id) = b.defining_op(value).filter(|_| !map.contains_key(&value)) else { return };
    if (b[id].is(Arith::Constant) || b[id].is(MemRef::Dim)) && is_speculatable(b, &b[id]) {
        if let Some(dim) = memref::Dim::cast(b, id) {
            repeat_if_telling(b, dim.index, map);
        }
        b.copy(id, map);
    }
}

/// Makes a kernel's type agree with its arguments.
pub(super) fn restate_type(module: &mut Module, function: Op) {
    let ty = Type::function(module.types(&module[module.body(function)].args), Vec::new());
    module[function].set(func::Function::ty, ty);
}
