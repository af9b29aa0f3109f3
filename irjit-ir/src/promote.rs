//! Turns values that a function makes itself into weights, which its callers pass on to it.

use crate::analysis::symbols::{SymbolGraph, closure};
use crate::diagnostic::Diagnostic;
use crate::dialects::Func;
use crate::interface::attributes::WEIGHT;
use crate::ir::{Attr, Module, Name, Op, Type, Value, ValueMap};
use crate::limits::MAX_ADDED_ARGUMENTS;
use rustc_hash::{FxHashMap, FxHashSet};

/// The functions that cannot get more arguments, because not all their callers can be changed.
pub struct Pinned(FxHashSet<Op>);

impl Pinned {
    /// Finds them in a module that has no nested ones.
    pub fn of(module: &Module) -> Self {
        let graph = SymbolGraph::of(module);
        let others = module.walk(module.root).filter(|&op| !module[op].is(Func::Call));
        let named = others.flat_map(|op| module[op].attrs.iter());
        let values = named.filter_map(|(_, attr)| graph.symbols.get(attr.as_symbol()?).copied());
        let foreign = graph.symbols.values().copied().filter(|&op| !module[op].is(Func::Func));
        Self(closure(values.chain(foreign), |op| graph.targets(op)))
    }

    /// Whether `op` lies in one of them, or in no function at all.
    pub fn holds(&self, module: &Module, op: Op) -> bool {
        let function = function_of(module, op);
        !module[function].is(Func::Func) || self.0.contains(&function)
    }
}

/// The op at the top of the module that holds `op`.
fn function_of(module: &Module, op: Op) -> Op {
    module.ancestors(op).find(|&it| module[it].parent == Some(module.top())).unwrap_or(op)
}

/// Replaces each of these ops by the weight that has its key. Each has one result and no effects,
/// and is not [`Pinned`]. New arguments come after the old ones.
pub fn to_weights(module: &mut Module, ops: &[(Op, Name)]) -> Result<(), Diagnostic> {
    let weight = |(op, key): &(Op, Name)| (key.clone(), module.ty(module[*op].result()).clone());
    let (mut weights, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number = |weight: (Name, Type)| {
        *numbers.entry(weight).or_insert_with_key(|weight| {
            weights.push(weight.clone());
            weights.len() - 1
        })
    };
    let uses: Vec<(Op, usize)> = ops.iter().map(|it| (it.0, number(weight(it)))).collect();
    let calls = calls_by_callee(module);
    let needs = needs(module, &uses, &calls)?;

    let mut arguments = FxHashMap::<(Op, usize), Value>::default();
    for (&function, needed) in &needs {
        let (body, mut marks) = (module.body(function), Vec::new());
        for &number in needed {
            let (key, ty) = &weights[number];
            marks.push((module[body].args.len(), key.clone()));
            let argument = module.add_argument(body, ty.clone());
            module[argument].name = argument_name(key);
            arguments.insert((function, number), argument);
        }
        let results = module[function].function_type().map(|ty| ty.results.clone());
        let ty = Type::function(module.types(&module[body].args), results.unwrap_or_default());
        module[function].attrs.set("function_type", Attr::Type(ty));
        mark(module, function, &marks);
    }
    for (callee, needed) in &needs {
        for &call in calls.get(callee).into_iter().flatten() {
            let caller = function_of(module, call);
            let passed = needed.iter().map(|&number| arguments[&(caller, number)]);
            let operands: Vec<_> = module[call].operands.iter().copied().chain(passed).collect();
            module[call].set_group(0, &operands);
        }
    }

    let argument = |&(op, number): &(Op, usize)| {
        (module[op].result(), arguments[&(function_of(module, op), number)])
    };
    let replacements: ValueMap = uses.iter().map(argument).collect();
    module.substitute(module.root, &replacements);
    let gone: FxHashSet<Op> = uses.iter().map(|&(op, _)| op).collect();
    let blocks: FxHashSet<_> = gone.iter().filter_map(|&op| module[op].parent).collect();
    blocks.into_iter().for_each(|block| module.retain_ops(block, |op| !gone.contains(op)));
    Ok(())
}

/// Gives `irjit.weight`, with a key, to the arguments of `function` at these positions.
pub fn mark(module: &mut Module, function: Op, keys: &[(usize, Name)]) {
    let positions = 0..module[module.body(function)].args.len();
    let old = positions.map(|at| module[function].arg_attrs(at).cloned().unwrap_or_default());
    let mut all: Vec<_> = old.collect();
    keys.iter().for_each(|(at, key)| _ = all[*at].set(WEIGHT, Attr::Str(key.clone())));
    let all = Attr::array(all.into_iter().map(|attrs| Attr::Dict(attrs.into())));
    module[function].attrs.set("arg_attrs", all);
}

/// The key, as far as a value's name can spell it.
fn argument_name(key: &str) -> Name {
    key.chars().map(|it| if it.is_ascii_alphanumeric() || it == '.' { it } else { '_' }).collect()
}

fn calls_by_callee(module: &Module) -> FxHashMap<Op, Vec<Op>> {
    let (symbols, mut calls) = (module.symbols(module.root), FxHashMap::<_, Vec<_>>::default());
    for call in module.walk(module.root).filter(|&op| module[op].is(Func::Call)) {
        if let Some(&callee) = module[call].referenced_function().and_then(|it| symbols.get(it)) {
            calls.entry(callee).or_default().push(call);
        }
    }
    calls
}

/// The weights that each function uses, itself or through calls, in the order of `uses`.
fn needs(
    module: &Module,
    uses: &[(Op, usize)],
    calls: &FxHashMap<Op, Vec<Op>>,
) -> Result<FxHashMap<Op, Vec<usize>>, Diagnostic> {
    let (mut needs, mut seen) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    let mut added = 0;
    for &(user, number) in uses {
        let mut pending = vec![user];
        while let Some(function) = pending.pop().map(|op| function_of(module, op)) {
            if seen.insert((function, number)) {
                let calls = calls.get(&function).map_or(&[][..], Vec::as_slice);
                needs.entry(function).or_default().push(number);
                pending.extend(calls);
                added += 1 + calls.len();
            }
            if added > MAX_ADDED_ARGUMENTS {
                let what = format!("weights that are passed on over {MAX_ADDED_ARGUMENTS} times");
                return Err(Diagnostic::unsupported(module[user].span, what));
            }
        }
    }
    Ok(needs)
}
