//! The keys to an op's operands and regions. Their constructors run at compile time, and panic
//! where a view disagrees with the op table.

use super::attribute::Attribute;
use irjit_ir::dialects::OpKind;
use irjit_ir::ir::*;
use irjit_ir::table::{Arity, Blocks, OpDef};
use std::marker::PhantomData;

/// A key through which a part of an op can be replaced.
pub(crate) trait Writable {
    type Value;

    fn write(self, op: &mut Operation, value: Self::Value);
}

pub(crate) trait SetField {
    /// Replaces a part of the op: `op.set(scf::For::step, step)`.
    fn set<K: Writable>(&mut self, key: K, value: K::Value);
}

impl SetField for Operation {
    fn set<K: Writable>(&mut self, key: K, value: K::Value) {
        key.write(self, value);
    }
}

/// A key through which a part of a new op can be given.
pub(crate) trait Initial {
    type Value;

    fn add(self, op: NewOp, value: Self::Value) -> NewOp;
}

pub(crate) trait WithField {
    /// Adds an attribute, or the next list such as `[%i, 4]`.
    fn with<K: Initial>(self, key: K, value: K::Value) -> NewOp;
}

impl WithField for NewOp {
    fn with<K: Initial>(self, key: K, value: K::Value) -> NewOp {
        key.add(self, value)
    }
}

/// `a == b`, at compile time.
pub(super) const fn same(a: &str, b: &str) -> bool {
    let (a, b, mut at) = (a.as_bytes(), b.as_bytes(), 0);
    while a.len() == b.len() && at < a.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len() && at == b.len()
}

/// What a group of operands is read as.
pub(crate) trait Group {
    const ARITY: Arity;

    fn of(values: &[Value]) -> Self;
    fn values(&self) -> &[Value];
}

impl Group for Value {
    const ARITY: Arity = Arity::One;

    fn of(values: &[Value]) -> Self {
        values[0]
    }

    fn values(&self) -> &[Value] {
        std::slice::from_ref(self)
    }
}

impl Group for Option<Value> {
    const ARITY: Arity = Arity::Optional;

    fn of(values: &[Value]) -> Self {
        values.first().copied()
    }

    fn values(&self) -> &[Value] {
        self.as_slice()
    }
}

impl Group for Values {
    const ARITY: Arity = Arity::Many;

    fn of(values: &[Value]) -> Self {
        Values::from_slice(values)
    }

    fn values(&self) -> &[Value] {
        self
    }
}

/// A group of operands. Where a view's ops call it differently, its names are joined by `|`. Only a
/// `Value` must be in the row of each.
pub(crate) struct Operand<T> {
    names: &'static str,
    /// Its number, if that is the same in each of the view's ops.
    group: Option<usize>,
    ty: PhantomData<T>,
}

const fn is_among(name: &str, mut names: &str) -> bool {
    let mut at = 0;
    while at < names.len() {
        if names.as_bytes()[at] == b'|' {
            let (first, rest) = names.split_at(at);
            if same(name, first) {
                return true;
            }
            (names, at) = (rest.split_at(1).1, 0);
        }
        at += 1;
    }
    same(name, names)
}

const fn group_named(row: &OpDef, names: &str) -> Option<usize> {
    let mut group = 0;
    while group < row.operands.len() {
        if is_among(row.operands[group].name, names) {
            return Some(group);
        }
        group += 1;
    }
    None
}

impl<T: Group> Operand<T> {
    pub(super) const fn new(mut kinds: &[OpKind], names: &'static str) -> Self {
        let (mut common, mut is_found) = (group_named(kinds[0].def(), names), false);
        while let [kind, rest @ ..] = kinds {
            let group = group_named(kind.def(), names);
            let arity = match group {
                Some(group) => kind.def().operands[group].arity,
                None => Arity::Optional,
            };
            // The arities are in order: each allows all that those before it do.
            assert!(arity as u8 <= T::ARITY as u8, "the row has no such operand of this arity");
            if !matches!((group, common), (Some(group), Some(common)) if group == common) {
                common = None;
            }
            (is_found, kinds) = (is_found || group.is_some(), rest);
        }
        assert!(is_found, "no row has this operand");
        Self { names, group: common, ty: PhantomData }
    }

    fn group(&self, op: &Operation) -> Option<usize> {
        self.group.or_else(|| group_named(op.def(), self.names))
    }

    pub fn get(&self, _: &Module, op: &Operation) -> T {
        T::of(self.group(op).map_or(&[], |group| op.group(group)))
    }

    /// Where the group lies among all the operands of `op`, which must have it.
    pub fn range(&self, op: &Operation) -> std::ops::Range<usize> {
        op.group_range(self.group(op).expect("the op has this group"))
    }
}

impl Operand<Value> {
    /// Where it lies among all the operands of `op`.
    pub fn position(&self, op: &Operation) -> usize {
        self.range(op).start
    }
}

impl<T: Group> Writable for Operand<T> {
    type Value = T;

    fn write(self, op: &mut Operation, value: T) {
        op.set_group(self.group(op).expect("the op has this group"), value.values());
    }
}

/// A list such as `[%i, 4]`: a group of operands, and the attribute that has its numbers.
pub(crate) struct List<T> {
    values: Operand<Values>,
    numbers: Attribute<Vec<i64>>,
    ty: PhantomData<T>,
}

impl List<Vec<Mixed>> {
    pub(super) const fn new(kinds: &[OpKind], values: &'static str, numbers: &'static str) -> Self {
        let (values, numbers) = (Operand::new(kinds, values), Attribute::new(kinds, numbers));
        Self { values, numbers, ty: PhantomData }
    }

    pub fn get(&self, module: &Module, op: &Operation) -> Vec<Mixed> {
        let extents = self.numbers.get(module, op).into_iter().map(Extent::from_marked);
        Mixed::merge(extents, &self.values.get(module, op))
    }
}

impl Initial for List<Vec<Mixed>> {
    type Value = Vec<Mixed>;

    fn add(self, op: NewOp, list: Vec<Mixed>) -> NewOp {
        op.mixed(self.numbers.name, &list)
    }
}

/// The number of the region called `name`, which is the same in each of `kinds`.
const fn region_named(mut kinds: &[OpKind], name: &str, needs_block: bool) -> usize {
    let (regions, mut at) = (kinds[0].def().regions, 0);
    while !same(regions[at].name, name) {
        at += 1;
    }
    while let [kind, rest @ ..] = kinds {
        let region = kind.def().regions[at];
        assert!(same(region.name, name), "the row has no such region");
        assert!(!needs_block || matches!(region.blocks, Blocks::One), "it may have no block");
        kinds = rest;
    }
    at
}

/// What the entry block of a region is read as.
pub(crate) trait EntryBlock {
    const IS_SURE: bool;

    fn of(blocks: &[Block]) -> Self;
}

impl EntryBlock for Block {
    const IS_SURE: bool = true;

    fn of(blocks: &[Block]) -> Self {
        blocks[0]
    }
}

impl EntryBlock for Option<Block> {
    const IS_SURE: bool = false;

    fn of(blocks: &[Block]) -> Self {
        blocks.first().copied()
    }
}

/// The entry block of a region.
pub(crate) struct Entry<T>(usize, PhantomData<T>);

impl<T: EntryBlock> Entry<T> {
    pub(super) const fn new(kinds: &[OpKind], region: &str) -> Self {
        Self(region_named(kinds, region, T::IS_SURE), PhantomData)
    }

    pub fn get(&self, module: &Module, op: &Operation) -> T {
        T::of(&module[op.regions[self.0]].blocks)
    }
}

/// The arguments of a region's block from the one numbered `first` on. A `Value` is that one alone.
pub(crate) struct Arguments<T> {
    block: Entry<Block>,
    first: usize,
    ty: PhantomData<T>,
}

impl<T: Group> Arguments<T> {
    pub(super) const fn new(kinds: &[OpKind], region: &str, first: usize) -> Self {
        Self { block: Entry::new(kinds, region), first, ty: PhantomData }
    }

    pub fn get(&self, module: &Module, op: &Operation) -> T {
        T::of(&module[self.block.get(module, op)].args[self.first..])
    }
}
