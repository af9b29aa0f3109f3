//! The memory accesses inside a loop.

use super::{Loop, unwrapped};
use crate::analysis::linear::Linear;
use crate::prelude::*;
use std::cell::OnceCell;
use std::rc::Rc;

/// The most ops, and the most accesses, in a loop that is analysed. Pairs of accesses are tested.
const MOST_OPS: usize = 4000;
pub(crate) const MOST_ACCESSES: usize = 200;

/// A read or write.
#[derive(Clone)]
pub(crate) struct Access {
    pub op: Op,
    pub memref: Value,
    pub writes: bool,
    /// The indices of its first element, unless it may reach any.
    pub indices: Option<Vec<Linear>>,
    /// How many elements it covers, one after another in memory.
    pub lanes: i64,
    /// The counted loops around it, from the analysed one inwards.
    pub loops: Vec<Loop>,
    /// Shared by all accesses of the loop, and worked out when first asked for.
    suspects: Rc<OnceCell<FxHashSet<Value>>>,
}

impl Access {
    /// Its indices, or none if it may reach any element.
    pub fn subscripts(&self) -> &[Linear] {
        self.indices.as_deref().unwrap_or_default()
    }

    /// Whether a subscript has a multiple of `value`.
    pub fn uses(&self, value: Value) -> bool {
        self.subscripts().iter().any(|it| it.coefficient(value) != 0)
    }

    /// Whether a subscript in the analysed loop may be in bounds only because its multiple of
    /// `value` has wrapped.
    pub(super) fn suspects(&self, module: &Module, value: Value) -> bool {
        self.suspects.get_or_init(|| unwrapped::suspects(module, self.loops[0])).contains(&value)
    }
}

/// All that a loop does besides computing.
#[derive(Default)]
pub(crate) struct Accesses {
    /// In the order written.
    pub list: Vec<Access>,
    /// Whether it has checks or allocates. The first failure must stay the first.
    pub can_fail: bool,
}

impl Accesses {
    /// Gives `None` for a loop that calls, prints, branches or is very large.
    pub fn of(module: &Module, outer: Loop) -> Option<Self> {
        let mut all = Self::default();
        for (count, id) in module.walk(outer.op).enumerate() {
            let op = &module[id];
            match (op.kind, op.def().effects) {
                _ if count > MOST_OPS || all.list.len() > MOST_ACCESSES => return None,
                (OpKind::Irjit(Irjit::Check), _)
                | (OpKind::MemRef(MemRef::Alloc | MemRef::Alloca | MemRef::Dealloc), _) => {
                    all.can_fail = true;
                }
                (OpKind::Scf(Scf::For | Scf::If | Scf::While | Scf::Yield | Scf::Condition), _)
                | (OpKind::MemRef(MemRef::Prefetch), _)
                | (_, Effects::Pure | Effects::Checked) => {}
                (OpKind::MemRef(_) | OpKind::Vector(_), Effects::Memory) => {
                    all.add(module, outer, id)
                }
                _ => return None,
            }
        }
        Some(all)
    }

    fn add(&mut self, module: &Module, outer: Loop, id: Op) {
        let op = &module[id];
        let inside = module.ancestors(id).take_while(|&it| it != outer.op);
        let mut loops: Vec<_> =
            inside.filter_map(|it| Loop::of(module, it)).chain([outer]).collect();
        loops.reverse();
        let lanes = match op.kind {
            OpKind::MemRef(MemRef::Load | MemRef::Store) => Some(1),
            OpKind::Vector(
                Vector::Load | Vector::Store | Vector::MaskedLoad | Vector::MaskedStore,
            ) => {
                let mut types = op.operands.iter().chain(&op.results).map(|&it| module.ty(it));
                types.find(|ty| ty.is_vector()).and_then(Type::element_count)
            }
            _ => None,
        };
        let group = lanes.and(op.def().slot_number("indices"));
        for (slot, memref) in op.slotted_operands() {
            if matches!(slot.role, Role::Read | Role::Written) {
                let linear =
                    |group| op.group(group).iter().map(|&it| Linear::of(module, it)).collect();
                self.list.push(Access {
                    op: id,
                    memref,
                    writes: slot.role == Role::Written,
                    indices: group.map(linear),
                    lanes: lanes.unwrap_or(1),
                    loops: loops.clone(),
                    suspects: self.list.first().map(|it| it.suspects.clone()).unwrap_or_default(),
                });
            }
        }
    }

    /// The access that `op` makes.
    pub fn of_op(&self, op: Op) -> Option<&Access> {
        self.list.iter().find(|it| it.op == op)
    }

    /// Each ordered pair of accesses of which at least one writes, an access with itself included.
    pub fn conflicts(&self) -> impl Iterator<Item = (&Access, &Access)> {
        let pairs = self.list.iter().flat_map(|a| self.list.iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| a.writes || b.writes)
    }
}
