//! When each tensor is read and updated, by position in the text.
//!
//! It chooses between a view and a copy, and spares an `irjit.own` where nothing can be shared.

use crate::analysis::effects::may_write;
use crate::prelude::*;

type Position = u32;

#[derive(Default)]
struct Life {
    /// How many uses need its elements.
    uses: usize,
    /// The end of the last op that may need them, through any views.
    last_read: Position,
    /// The ops that may write its memory if they can have it alone, the last first.
    updates: Vec<Position>,
}

#[derive(Default)]
pub(super) struct Lifetimes {
    /// The position of each op, and that of the last op inside it.
    positions: FxHashMap<Op, (Position, Position)>,
    lives: FxHashMap<Value, Life>,
    /// The ops that may write a memref, the last first.
    writes: Vec<Position>,
}

/// What an op does with one of its tensor operands.
enum Use {
    Sizes,
    Read,
    /// Its result shares the memory.
    View,
    Update,
    /// Anything may become of it.
    Escape,
}

fn classify(op: &Operation, at: usize, role: Role) -> Use {
    use Tensor::{Bitcast, Cast, CollapseShape, ExpandShape, ExtractSlice, Reshape};
    match (op.kind, at) {
        (OpKind::Tensor(Tensor::Dim | Tensor::Rank), _) => Use::Sizes,
        (
            OpKind::Tensor(Bitcast | Cast | CollapseShape | ExpandShape | ExtractSlice | Reshape),
            0,
        ) => Use::View,
        (OpKind::Tensor(Reshape), _) | (OpKind::Tensor(_), 0) => Use::Read,
        (OpKind::Tensor(_), _) => Use::Update,
        (OpKind::Bufferization(Bufferization::MaterializeInDestination), 0) => Use::View,
        _ if role == Role::Read => Use::Read,
        _ if role == Role::Written => Use::Update,
        _ => Use::Escape,
    }
}

impl Lifetimes {
    pub fn of(module: &Module) -> Self {
        let mut this = Self::default();
        let ops: Vec<_> = module.walk(module.root).collect();
        for (at, &op) in ops.iter().enumerate().rev() {
            let last = module.blocks(op).rev().find_map(|block| module[block].ops.last());
            let end = last.map_or(at as Position, |last| this.positions[last].1);
            this.positions.insert(op, (at as Position, end));
            this.writes.extend(may_write(module, &module[op]).then_some(at as Position));
        }
        for &op in ops.iter().rev() {
            for (at, (slot, value)) in module[op].slotted_operands().enumerate() {
                if module.ty(value).is_tensor() {
                    this.record(module, op, value, classify(&module[op], at, slot.role));
                }
            }
        }
        this
    }

    fn record(&mut self, module: &Module, user: Op, tensor: Value, how: Use) {
        // A use in a loop lasts as long as the loop, and one in another block for ever.
        let home = module.defining_block(tensor);
        let outermost = module.ancestors(user).find(|&op| module[op].parent == home);
        let end = outermost.map_or(Position::MAX, |op| self.positions[&op].1);
        let end = match how {
            Use::Sizes => return,
            Use::Read | Use::Update => end,
            Use::View => {
                module[user].results.iter().map(|&it| self.last_read(it)).fold(end, Position::max)
            }
            Use::Escape => Position::MAX,
        };
        let life = self.lives.entry(tensor).or_default();
        life.uses += 1;
        life.last_read = life.last_read.max(end);
        life.updates
            .extend(matches!(how, Use::Update | Use::Escape).then_some(self.positions[&user].0));
    }

    fn last_read(&self, tensor: Value) -> Position {
        self.lives.get(&tensor).map_or(0, |life| life.last_read)
    }

    /// Whether one of `events` comes after `op` while its result `view` is still needed.
    fn outlasts(&self, op: Op, view: Value, events: &[Position]) -> bool {
        let start = self.positions[&op].0;
        let later = &events[..events.partition_point(|&at| at > start)];
        later.last().is_some_and(|&first| first <= self.last_read(view))
    }

    /// Whether the result `view` of `op` would make an update of `source` copy all of it.
    pub fn outlasts_update(&self, op: Op, view: Value, source: Value) -> bool {
        self.lives.get(&source).is_some_and(|life| self.outlasts(op, view, &life.updates))
    }

    /// Whether any memref may be written while the result `view` of `op` is needed.
    pub fn outlasts_write(&self, op: Op, view: Value) -> bool {
        self.last_read(view) == Position::MAX || self.outlasts(op, view, &self.writes)
    }

    pub fn use_count(&self, tensor: Value) -> usize {
        self.lives.get(&tensor).map_or(0, |life| life.uses)
    }
}
