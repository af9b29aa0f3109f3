//! What each function needs of its callers: stack, and the turn at the mutable globals.
//!
//! A frame is touched before its function can check anything, so the caller checks. It does so only
//! for functions that recurse, are called indirectly or need much; the room that the runtime leaves
//! below the limit covers the rest.
//!
//! Frames are estimated, as checks are written before LLVM lays them out. LLVM then reports each
//! that is much larger than its estimate, and the code is emitted again with the size reported.

use super::memory::static_bytes;
use super::prelude::*;
use super::types::{part_count, stored_size};
use crate::OptLevel;
use crate::analysis::roots::root;
use std::collections::hash_map::Entry;

/// The stack that a chain of calls may take without a check.
const UNCHECKED_BYTES: u64 = 32 << 10;

/// In optimised code, spilled registers share their slots, so few values have one at a time.
const SPILL_BYTES: u64 = 256 << 10;

/// The bytes in the frames that LLVM has made larger than their estimates.
#[derive(Default)]
pub(in crate::llvm) struct MeasuredFrames {
    pub functions: FxHashMap<Op, u64>,
    /// The largest of the functions that each stand for one op, and that any other may call.
    pub helpers: u64,
}

#[derive(Clone, Copy, Default)]
struct Needs {
    /// Its own frame.
    frame: u64,
    /// The stack that it takes, with what it calls without a check.
    stack: u64,
    /// Whether callers must check that there is that much.
    checked: bool,
}

#[derive(Default)]
pub(in crate::llvm) struct CallGraph {
    needs: FxHashMap<Op, Needs>,
    /// The functions that each one calls or takes the address of.
    references: FxHashMap<Op, Vec<Op>>,
    /// The functions whose own ops use a mutable global.
    mutating: FxHashSet<Op>,
    /// The functions that some function calls or takes the address of.
    referenced: FxHashSet<Op>,
    /// The functions whose address is taken, each once.
    pub address_taken: Vec<Op>,
    helper_frame: u64,
    /// The stack that an indirect call may need.
    pub indirect_stack: u64,
    /// Whether any function has a stack check.
    pub checks_stack: bool,
    /// Whether any code, here or in C, may ask where a memref's storage lies.
    pub measures_storage: bool,
}

impl CallGraph {
    pub fn of(
        ir: &Module,
        symbols: &FxHashMap<Name, Op>,
        level: OptLevel,
        measured: &MeasuredFrames,
    ) -> Self {
        let functions = ir.functions();
        let mut graph = Self {
            needs: FxHashMap::default(),
            references: functions.iter().map(|&function| (function, vec![])).collect(),
            mutating: FxHashSet::default(),
            referenced: FxHashSet::default(),
            address_taken: Vec::new(),
            helper_frame: measured.helpers,
            indirect_stack: 0,
            checks_stack: false,
            measures_storage: functions.iter().any(|&function| ir.is_declaration(function)),
        };
        let mut taken = FxHashSet::<Op>::default();
        for &function in &functions {
            for id in ir.walk(function) {
                let op = &ir[id];
                let callee = op.referenced_function().and_then(|name| symbols.get(name));
                graph.references.entry(function).or_default().extend(callee);
                graph.referenced.extend(callee);
                taken.extend(callee.filter(|_| op.is(Func::Constant)));
                graph.checks_stack |= op.is(Func::CallIndirect);
                graph.measures_storage |= may_measure_lent(ir, id);
                let global = memref::GetGlobal::cast(ir, op).and_then(|it| symbols.get(&it.name));
                if global.is_some_and(|&global| !memref::Global::of(ir, global).is_constant) {
                    graph.mutating.insert(function);
                }
            }
        }
        let frame = |function| {
            measured
                .functions
                .get(&function)
                .copied()
                .unwrap_or_else(|| frame_bytes(ir, function, level))
        };
        functions.iter().for_each(|&function| graph.measure_from(function, &frame));
        graph.checks_stack |= graph.needs.values().any(|needs| needs.checked);
        let stacks = taken.iter().map(|function| graph.needs[function].stack);
        graph.indirect_stack = stacks.max().unwrap_or(0);
        graph.address_taken = functions.into_iter().filter(|it| taken.contains(it)).collect();
        graph
    }

    /// Measures callees before their callers. Every cycle has an edge back to an open function.
    fn measure_from(&mut self, root: Op, frame: &dyn Fn(Op) -> u64) {
        if self.needs.contains_key(&root) {
            return;
        }
        let (mut path, mut open) = (vec![(root, 0)], FxHashSet::from_iter([root]));
        self.needs.insert(root, Needs::default());
        while let Some((function, next)) = path.pop() {
            let callees = &self.references[&function];
            if let Some(&callee) = callees.get(next) {
                path.push((function, next + 1));
                if let Entry::Vacant(unseen) = self.needs.entry(callee) {
                    unseen.insert(Needs::default());
                    open.insert(callee);
                    path.push((callee, 0));
                } else if open.contains(&callee) {
                    self.needs.entry(callee).or_default().checked = true;
                }
                continue;
            }
            let unchecked = callees.iter().map(|it| self.needs[it]).filter(|it| !it.checked);
            let below = unchecked.map(|needs| needs.stack).fold(self.helper_frame, u64::max);
            let needs = self.needs.entry(function).or_default();
            needs.frame = frame(function);
            needs.stack = needs.frame + below;
            needs.checked |= needs.stack > UNCHECKED_BYTES;
            open.remove(&function);
        }
    }

    /// The stack that callers of `function` must check for, if they must.
    pub fn checked_stack(&self, function: Op) -> Option<u64> {
        Some(self.needs[&function]).filter(|needs| needs.checked).map(|needs| needs.stack)
    }

    /// The largest frame of `function` for which the checks hold. The excess of a checked function,
    /// and that of all the unchecked ones below it, each stay within [`UNCHECKED_BYTES`].
    pub fn largest_frame(&self, function: Op) -> u64 {
        let frame = self.needs[&function].frame;
        frame + frame.min(UNCHECKED_BYTES)
    }

    pub fn largest_helper_frame(&self) -> u64 {
        self.helper_frame + (4 << 10)
    }

    /// Whether only Rust or C calls `function`, and its frame may be part of their way in.
    pub fn is_light_root(&self, function: Op) -> bool {
        !self.referenced.contains(&function) && self.checked_stack(function).is_none()
    }

    pub fn reaches_mutable_global(&self, root: Op) -> bool {
        let (mut pending, mut seen) = (vec![root], FxHashSet::from_iter([root]));
        while let Some(function) = pending.pop() {
            if self.mutating.contains(&function) {
                return true;
            }
            pending.extend(self.references[&function].iter().filter(|&&it| seen.insert(it)));
        }
        false
    }
}

/// A generous estimate of a function's frame.
fn frame_bytes(ir: &Module, function: Op, level: OptLevel) -> u64 {
    let (mut memory, mut values, mut largest) = (256, 0, 0);
    for op in ir.walk(function) {
        if ir[op].is(MemRef::Alloca) {
            let alignment = memref::Alloc::of(ir, op).alignment.unwrap_or(64) as u64;
            memory += static_bytes(ir.ty(ir[op].result())).unwrap_or(0) + alignment + 64;
        }
        if ir[op].is(Irjit::Launch) {
            // Each argument is written out as words, and a memref is described twice over.
            memory +=
                ir[op].operands.iter().map(|&it| 2 * stored_size(ir.ty(it)) + 64).sum::<u64>();
        }
        let args = ir.blocks(op).flat_map(|block| &ir[block].args);
        for ty in ir[op].results.iter().chain(args).map(|&value| ir.ty(value)) {
            // A vector may be padded, and may have a second copy for access by lane.
            let bytes = if ty.is_vector() { 2 * stored_size(ty) } else { stored_size(ty) };
            let bytes = bytes.max(8 * part_count(ty) as u64);
            (values, largest) = (values + bytes, largest.max(bytes));
        }
    }
    memory + if level == OptLevel::O0 { values } else { values.min(SPILL_BYTES + 8 * largest) }
}

/// Whether `op` may ask how far the storage of an argument reaches. Storage that has just proved
/// to be unique is counted, and so is not an argument's.
fn may_measure_lent(ir: &Module, op: Op) -> bool {
    let asked = |op: Op| root(ir, ir[op].operands[0]);
    let is_counted = || {
        let choice = scf::If::cast(ir, ir.parent_op(op)?)?;
        let test = ir.defining_op(choice.condition).filter(|&it| ir[it].is(Irjit::IsUnique))?;
        Some(ir[op].parent == Some(choice.then_block) && asked(test) == asked(op))
    };
    ir[op].is(Irjit::IsLent) || ir[op].is(Irjit::Capacity) && is_counted() != Some(true)
}
