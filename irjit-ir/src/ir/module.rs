//! The arenas that hold a module, and the ways to walk and change it.
//!
//! There are no use lists. A pass takes a block's operations out and puts back what it wants, which
//! keeps every pass linear. What is not put back stays in the arena, unreachable.

use super::walk::{Blocks, Walk};
use super::{Attr, Block, Name, NewOp, Op, Operation, Region, Type, Value, Values};
use crate::dialects::{Builtin, OpKind};
use crate::source::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

/// Values with the values that stand for them.
pub type ValueMap = FxHashMap<Value, Value>;

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    /// It is a result of this operation.
    Result(Op),
    /// It is an argument of this block.
    Argument(Block),
    /// The parser has seen it used, but not yet defined.
    Pending,
}

/// What a module knows of a [`Value`].
#[derive(Clone, Debug)]
pub struct ValueData {
    /// Its type.
    pub ty: Type,
    /// Where it comes from.
    pub def: Def,
    /// Its name in the source without the `%`, or empty.
    pub name: Name,
}

/// What a module knows of a [`Block`].
#[derive(Clone, Debug)]
pub struct BlockData {
    /// Its arguments.
    pub args: Values,
    /// Its operations, in order.
    pub ops: Vec<Op>,
    /// The region that it belongs to.
    pub parent: Region,
}

/// What a module knows of a [`Region`].
#[derive(Clone, Debug, Default)]
pub struct RegionData {
    /// Its blocks, the entry first.
    pub blocks: SmallVec<[Block; 1]>,
    /// The operation that it belongs to.
    pub parent: Option<Op>,
}

/// A `builtin.module` with everything in it. Index it by any id.
#[derive(Clone, Debug)]
pub struct Module {
    ops: Vec<Operation>,
    blocks: Vec<BlockData>,
    regions: Vec<RegionData>,
    values: Vec<ValueData>,
    edits: u64,
    /// The outermost `builtin.module`.
    pub root: Op,
    /// For each symbol whose text names type parameters, their positions.
    pub generic_symbols: FxHashMap<Op, Vec<usize>>,
}

macro_rules! index_by {
    ($($id:ty => $arena:ident: $data:ty,)*) => {$(
        impl Index<$id> for Module {
            type Output = $data;

            #[inline]
            fn index(&self, id: $id) -> &$data {
                &self.$arena[id.index()]
            }
        }

        impl IndexMut<$id> for Module {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $data {
                self.edits += 1;
                &mut self.$arena[id.index()]
            }
        }
    )*};
}

index_by! {
    Op => ops: Operation,
    Block => blocks: BlockData,
    Region => regions: RegionData,
    Value => values: ValueData,
}

impl Default for Module {
    fn default() -> Self {
        let mut module = Self {
            ops: vec![],
            blocks: vec![],
            regions: vec![],
            values: vec![],
            edits: 0,
            root: Op::new(0),
            generic_symbols: FxHashMap::default(),
        };
        let region = module.new_region();
        module.new_block(region, []);
        module.root = module.create(NewOp::new(Builtin::Module).region(region), Span::default());
        module
    }
}

/// Reading.
impl Module {
    /// The block that holds the module's functions and globals.
    pub fn top(&self) -> Block {
        self.body(self.root)
    }

    /// The entry block of a region that has one.
    pub fn entry(&self, region: Region) -> Block {
        self[region].blocks[0]
    }

    /// The entry block of an operation's first region.
    pub fn body(&self, op: Op) -> Block {
        self.entry(self[op].regions[0])
    }

    /// The last operation of a block that has one.
    pub fn terminator(&self, block: Block) -> Op {
        self[block].ops[self[block].ops.len() - 1]
    }

    /// What the last operation of a block passes on.
    pub fn yielded(&self, block: Block) -> &[Value] {
        &self[self.terminator(block)].operands
    }

    /// A number that grows whenever any part of the module is borrowed for writing. While it stays
    /// the same, so does the IR.
    pub fn edits(&self) -> u64 {
        self.edits
    }

    /// The type of a value.
    pub fn ty(&self, value: Value) -> &Type {
        &self[value].ty
    }

    /// The types of some values.
    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value).clone()).collect()
    }

    /// The operation that a value is a result of.
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        if let Def::Result(op) = self[value].def { Some(op) } else { None }
    }

    /// The operation that a value is a result of, if it is the op `kind`.
    pub fn defined_by(&self, value: Value, kind: impl Into<OpKind>) -> Option<&Operation> {
        self.defining_op(value).map(|op| &self[op]).filter(|op| op.is(kind))
    }

    /// The block in which a value is defined.
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self[value].def {
            Def::Result(op) => self[op].parent,
            Def::Argument(block) => Some(block),
            Def::Pending => None,
        }
    }

    /// The attribute that a constant op gives a value.
    pub fn constant(&self, value: Value) -> Option<&Attr> {
        let op = &self[self.defining_op(value)?];
        op.attrs.get("value").filter(|_| op.def().has(crate::table::Traits::CONSTANT))
    }

    /// The value of an integer constant that fits an `i64`.
    pub fn constant_int(&self, value: Value) -> Option<i64> {
        self.constant(value)?.as_int()
    }

    /// The value of a constant `true` or `false`.
    pub fn constant_bool(&self, value: Value) -> Option<bool> {
        self.constant(value)?.as_bool()
    }

    /// The operation whose region holds a block.
    pub fn owner(&self, block: Block) -> Option<Op> {
        self[self[block].parent].parent
    }

    /// The operation whose region holds `op`.
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.owner(self[op].parent?)
    }

    /// `op`, then each operation around it, from the inside out.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(op), |&op| self.parent_op(op))
    }

    /// Whether a value is defined in one of the regions of `op`, at any depth.
    pub fn is_defined_in(&self, value: Value, op: Op) -> bool {
        let owner = self.defining_block(value).and_then(|block| self.owner(block));
        owner.is_some_and(|owner| self.ancestors(owner).any(|ancestor| ancestor == op))
    }

    /// The blocks of all the regions of `op`.
    #[inline]
    pub fn blocks(&self, op: Op) -> impl DoubleEndedIterator<Item = Block> {
        Blocks::of(self, op)
    }

    /// `op` and every operation inside it, in the order written.
    pub fn walk(&self, op: Op) -> impl Iterator<Item = Op> {
        Walk::from(self, op)
    }

    /// The operations directly inside `table` that have a `sym_name`, by that name.
    pub fn symbols(&self, table: Op) -> FxHashMap<Name, Op> {
        let mut symbols = FxHashMap::default();
        for block in self.blocks(table) {
            symbols.reserve(self[block].ops.len());
            for &op in &self[block].ops {
                if let Some(Attr::Str(name)) = self[op].attrs.get("sym_name") {
                    symbols.insert(name.clone(), op);
                }
            }
        }
        symbols
    }

    /// Whether any value, reachable or not, has a type that passes `test`.
    pub fn has_value_of(&self, test: fn(&Type) -> bool) -> bool {
        self.values.iter().any(|value| test(&value.ty))
    }

    /// An upper bound on [`Value::index`], for dense side tables.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// An upper bound on [`Op::index`], for dense side tables.
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }
}

/// Changing.
impl Module {
    /// A region with no blocks, for an operation that is yet to be made.
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::new(self.regions.len() - 1)
    }

    /// Adds an empty block to the end of a region.
    pub fn new_block(&mut self, parent: Region, args: impl IntoIterator<Item = Type>) -> Block {
        let block = Block::new(self.blocks.len());
        self.blocks.push(BlockData { args: Values::new(), ops: Vec::new(), parent });
        for ty in args {
            self.add_argument(block, ty);
        }
        self[parent].blocks.push(block);
        block
    }

    /// A value with no name. The caller lists it in what `def` names.
    pub fn new_value(&mut self, ty: Type, def: Def) -> Value {
        self.values.push(ValueData { ty, def, name: Name::default() });
        Value::new(self.values.len() - 1)
    }

    /// Adds an argument to the end of a block's.
    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        let value = self.new_value(ty, Def::Argument(block));
        self[block].args.push(value);
        value
    }

    /// Adds a result to the end of an operation's.
    pub fn add_result(&mut self, op: Op, ty: Type) -> Value {
        let value = self.new_value(ty, Def::Result(op));
        self[op].results.push(value);
        value
    }

    /// Makes an operation that is in no block.
    pub fn create(&mut self, new: NewOp, span: Span) -> Op {
        let op = Op::new(self.ops.len());
        let NewOp { kind, operands, mut segments, result_types, attrs, facts, regions, successors } =
            new;
        segments.resize(segments.len().max(kind.def().operands.len()), 0);
        let mut results = Values::new();
        for ty in result_types {
            results.push(self.new_value(ty, Def::Result(op)));
        }
        for &region in &regions {
            self[region].parent = Some(op);
        }
        let parent = None;
        self.ops.push(Operation {
            kind,
            operands,
            segments,
            results,
            attrs,
            facts,
            regions,
            successors,
            parent,
            span,
        });
        op
    }

    /// Puts an operation at the end of a block.
    #[inline]
    pub fn push(&mut self, block: Block, op: Op) {
        self[op].parent = Some(block);
        self[block].ops.push(op);
    }

    /// Empties a block, and returns what it held.
    pub fn take_ops(&mut self, block: Block) -> Vec<Op> {
        std::mem::take(&mut self[block].ops)
    }

    /// As [`Self::take_ops`], for a walk that mostly gives the ops back as they were. It counts as
    /// no edit, so the caller must [note one](Self::note_edit) if it drops or moves an op.
    pub fn lend_ops(&mut self, block: Block) -> Vec<Op> {
        std::mem::take(&mut self.blocks[block.index()].ops)
    }

    /// Appends an op that [`Self::lend_ops`] took from this block, or that was made for it.
    #[inline]
    pub fn give_back(&mut self, block: Block, op: Op) {
        self.ops[op.index()].parent = Some(block);
        self.blocks[block.index()].ops.push(op);
    }

    /// Counts an edit that [`Self::edits`] would miss.
    pub fn note_edit(&mut self) {
        self.edits += 1;
    }

    /// Drops the ops of a block that fail `keep`. It counts as an edit only if one does.
    pub fn retain_ops(&mut self, block: Block, keep: impl FnMut(&Op) -> bool) {
        let ops = &mut self.blocks[block.index()].ops;
        let before = ops.len();
        ops.retain(keep);
        self.edits += u64::from(ops.len() != before);
    }

    /// Replaces operands as `map` says, in `op` and in everything inside it.
    pub fn substitute(&mut self, op: Op, map: &ValueMap) {
        for op in self.walk(op).collect::<Vec<_>>() {
            for operand in &mut self.ops[op.index()].operands {
                let new = map.get(operand).copied().unwrap_or(*operand);
                self.edits += u64::from(new != *operand);
                *operand = new;
            }
        }
    }

    /// A deep copy of `op` that is in no block. Operands are replaced as `map` says, and `map`
    /// gains every value that the copy defines.
    pub fn copy_op(&mut self, op: Op, map: &mut ValueMap) -> Op {
        let copy = self.copy_structure(op, map, &FxHashMap::default());
        // Only now is every value known: blocks need not be listed in order of dominance.
        self.substitute(copy, map);
        copy
    }

    fn copy_structure(
        &mut self,
        op: Op,
        map: &mut ValueMap,
        blocks: &FxHashMap<Block, Block>,
    ) -> Op {
        let Operation {
            kind,
            operands,
            segments,
            results,
            attrs,
            facts,
            regions,
            successors,
            span,
            ..
        } = self[op].clone();
        let regions =
            regions.iter().map(|&region| self.copy_region_structure(region, map)).collect();
        let successors =
            successors.iter().map(|block| *blocks.get(block).unwrap_or(block)).collect();
        let result_types = self.types(&results).into();
        let new =
            NewOp { kind, operands, segments, result_types, attrs, facts, regions, successors };
        let copy = self.create(new, span);
        map.extend(results.into_iter().zip(self[copy].results.iter().copied()));
        copy
    }

    fn copy_region_structure(&mut self, region: Region, map: &mut ValueMap) -> Region {
        let copy = self.new_region();
        let originals = self[region].blocks.clone();
        let mut blocks = FxHashMap::default();
        for &block in &originals {
            let new = self.new_block(copy, self.types(&self[block].args));
            map.extend(self[block].args.iter().copied().zip(self[new].args.iter().copied()));
            blocks.insert(block, new);
        }
        for block in originals {
            for op in self[block].ops.clone() {
                let op = self.copy_structure(op, map, &blocks);
                self.push(blocks[&block], op);
            }
        }
        copy
    }
}
