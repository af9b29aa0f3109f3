//! Shares a module's functions out among codegen units, each of which becomes an object.
//!
//! Units are compiled on several threads, but which there are depends on the module alone. A unit
//! calls only into those before it, so that the loader can link them one by one.

use super::effort::{Effort, is_long_caller};
use crate::OptLevel;
use crate::analysis::loops::is_loop;
use crate::prelude::*;

/// Each unit costs LLVM a fixed millisecond, about as much as twenty ops do.
const LEAST_OPS: usize = 160;
/// Into how many parts the ops are shared out. As many long callers may get units of their own.
const MOST_UNITS: usize = 8;

pub(super) struct CodegenUnit {
    /// The functions that it defines for later units, and the entry point or steps that it holds.
    /// It also gets a private copy of any other that it needs and no earlier unit has.
    pub functions: Vec<Op>,
    /// How many ops they have.
    pub size: usize,
    pub level: OptLevel,
}

impl CodegenUnit {
    /// The one unit of an object that stands alone.
    pub fn whole(ir: &Module, level: OptLevel) -> Self {
        let functions = ir.functions().into_iter().filter(|&it| is_root(&ir[it])).collect();
        Self { functions, size: 0, level }
    }

    fn of(ir: &Module, functions: Vec<Op>, level: OptLevel) -> Self {
        let ops = || functions.iter().flat_map(|&it| ir.walk(it)).map(|it| &ir[it]);
        let is_wrapper = |it: Op| is_root(&ir[it]) && Effort::of(ir, it) != Effort::Full;
        let is_plain = functions.iter().any(|&it| is_long_caller(ir, it))
            && functions.iter().all(|&it| is_long_caller(ir, it) || is_wrapper(it))
            && !ops().any(is_loop);
        Self { size: ops().count(), functions, level: if is_plain { OptLevel::O0 } else { level } }
    }
}

/// Whether the runtime calls `function`.
pub(super) fn is_root(function: &Operation) -> bool {
    function.facts.has(Fact::EntryPoint) || function.facts.step().is_some()
}

pub(super) fn partition(ir: &Module, context: &Context) -> Vec<CodegenUnit> {
    let symbols = ir.symbols(ir.root);
    let order = callees_first(ir, &symbols);
    let total: usize = order.iter().map(|&it| ir.walk(it).count()).sum();
    let count = (total / context.chooser.pick(LEAST_OPS, &[16])).clamp(1, MOST_UNITS);

    let (mut groups, mut group, mut size) = (Vec::new(), Vec::new(), 0);
    let (mut moved, mut last) = (FxHashSet::default(), Vec::new());
    for function in order {
        let is_placed = |callee: Op| ir.is_declaration(callee) || moved.contains(&callee);
        if !can_stand_apart(ir, function) || !callees(ir, &symbols, function).all(is_placed) {
            last.push(function);
            continue;
        }
        moved.insert(function);
        let own = ir.walk(function).count();
        let wants_its_own = is_long_caller(ir, function) && groups.len() < 2 * MOST_UNITS;
        if size + own / 2 > total / count || wants_its_own {
            groups.push(std::mem::take(&mut group));
            size = 0;
        }
        group.push(function);
        size += own;
    }
    if size > total / count / 2 && count > 1 || last.iter().any(|&it| is_long_caller(ir, it)) {
        groups.push(std::mem::take(&mut group));
    }
    groups.push([group, last].concat());
    let groups = groups.into_iter().filter(|it| !it.is_empty());
    groups.map(|it| CodegenUnit::of(ir, it, context.options.opt_level)).collect()
}

/// Globals, function values and a device's code must each exist once, so their users stay together.
fn can_stand_apart(ir: &Module, function: Op) -> bool {
    let names_single_thing = |op: &Operation| {
        op.is(MemRef::GetGlobal)
            || op.is(Func::Constant)
            || op.is(Llvm::AddressOf)
            || op.is(Irjit::UsesDevice)
            || op.is(Irjit::Launch)
    };
    !ir.walk(function).any(|op| names_single_thing(&ir[op]))
}

fn callees(ir: &Module, symbols: &FxHashMap<Name, Op>, function: Op) -> impl Iterator<Item = Op> {
    ir.walk(function).filter_map(|op| symbols.get(ir[op].referenced_function()?).copied())
}

/// The functions with a body that the roots reach, each after its callees except in a cycle.
fn callees_first(ir: &Module, symbols: &FxHashMap<Name, Op>) -> Vec<Op> {
    enum Visit {
        Enter(Op),
        Leave(Op),
    }
    let mut roots = ir.functions();
    roots.retain(|&it| is_root(&ir[it]));
    // The entry point comes last, as it is the one that may be a long caller.
    roots.sort_by_key(|&it| !ir[it].facts.has(Fact::EntryPoint));
    let mut stack: Vec<_> = roots.into_iter().map(Visit::Enter).collect();
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Leave(function) => order.push(function),
            Visit::Enter(function) if !ir.is_declaration(function) && seen.insert(function) => {
                stack.push(Visit::Leave(function));
                stack.extend(callees(ir, symbols, function).map(Visit::Enter));
            }
            Visit::Enter(_) => {}
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm::effort::LONG_CALLER;
    use crate::{Options, Unit, pipeline};

    /// The level of the last unit, for a long list of calls of a function with this body.
    fn level_of_long_caller(callee: &str) -> OptLevel {
        let call = |at| format!("%v{} = call @callee(%v{at}) : (i64) -> i64\n", at + 1);
        let calls: String = (0..LONG_CALLER).map(call).collect();
        let text = format!(
            "memref.global @g : memref<i64> = dense<3>
             func.func private @callee(%a: i64) -> i64 attributes {{no_inline}} {{ {callee} }}
             func.func @f(%v0: i64) -> i64 {{ {calls} return %v{LONG_CALLER} : i64 }}"
        );
        let program = irjit_ir::load(&irjit_ir::Source::new("test.mlir", text)).unwrap();
        let options = Options::default();
        let context = Context::new(&program, Unit::Entry("f"), &options).unwrap();
        let module = pipeline::run(&context, None).unwrap();
        partition(&module, &context).pop().unwrap().level
    }

    #[test]
    fn a_long_caller_is_left_unoptimised_only_if_it_is_alone() {
        let square = "%r = arith.muli %a, %a : i64  return %r : i64";
        assert_eq!(level_of_long_caller(square), OptLevel::O0);
        let reads_global = "%g = memref.get_global @g : memref<i64>
            %k = memref.load %g[] : memref<i64>
            %r = arith.muli %a, %k : i64
            return %r : i64";
        assert_eq!(level_of_long_caller(reads_global), OptLevel::O3);
    }
}
