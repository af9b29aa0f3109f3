//! Operations: one that is in a module, and one that is being put together.

use super::{Attr, Attrs, Block, Extent, Fact, Facts, Region, Type, Value};
use crate::dialects::OpKind;
use crate::source::Span;
use crate::table::{OpDef, Role, Slot, group_sizes};
use smallvec::SmallVec;

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// An operation. Cloning one is cheap, and frees a pass to change the module while it reads it.
#[derive(Clone, Debug)]
#[repr(C)] // What every walk reads comes first, where it tends to share a cache line.
pub struct Operation {
    /// Which op it is.
    pub kind: OpKind,
    /// The block that it is in.
    pub parent: Option<Block>,
    /// The regions.
    pub regions: SmallVec<[Region; 2]>,
    /// The operands of all groups, one group after another.
    pub operands: Values,
    /// How many operands each of the definition's groups has.
    pub segments: SmallVec<[u32; 4]>,
    /// The results.
    pub results: Values,
    /// The attributes, inherent and discardable alike.
    pub attrs: Attrs,
    /// What passes have found out about it.
    pub facts: Facts,
    /// The blocks that it may branch to.
    pub successors: SmallVec<[Block; 2]>,
    /// The source that it came from.
    pub span: Span,
}

/// An entry of a list such as `[%i, 4]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mixed {
    /// A number in the attribute.
    Static(i64),
    /// An operand.
    Dynamic(Value),
}

impl Mixed {
    /// What a type can say of this.
    pub fn extent(self) -> Extent {
        match self {
            Self::Static(value) => Extent::Static(value),
            Self::Dynamic(_) => Extent::Dynamic,
        }
    }

    /// The operand, if it is one.
    pub fn value(self) -> Option<Value> {
        if let Self::Dynamic(value) = self { Some(value) } else { None }
    }

    /// Fills the dynamic ones of `extents` from `values`, as far as those last.
    pub fn merge(extents: impl IntoIterator<Item = Extent>, values: &[Value]) -> Vec<Self> {
        let mut values = values.iter().copied();
        let entry = |extent| match extent {
            Extent::Static(value) => Some(Self::Static(value)),
            Extent::Dynamic => values.next().map(Self::Dynamic),
        };
        extents.into_iter().map_while(entry).collect()
    }
}

impl Operation {
    /// The op's entry in its dialect's table.
    #[inline]
    pub fn def(&self) -> &'static OpDef {
        self.kind.def()
    }

    /// Whether this is the op `kind`.
    pub fn is(&self, kind: impl Into<OpKind>) -> bool {
        self.kind == kind.into()
    }

    /// Takes the attributes and the facts of `original`, whose work this op does.
    pub fn inherit(&mut self, original: &Operation) {
        (self.attrs, self.facts) = (original.attrs.clone(), original.facts.clone());
    }

    /// The first result.
    pub fn result(&self) -> Value {
        self.results[0]
    }

    /// The first `N` operands: `let [lhs, rhs] = op.first_operands();`
    pub fn first_operands<const N: usize>(&self) -> [Value; N] {
        std::array::from_fn(|at| self.operands[at])
    }

    /// Where in `operands` the group numbered `group` lies.
    pub fn group_range(&self, group: usize) -> std::ops::Range<usize> {
        let mut range = 0..0;
        for &size in &self.segments[..=group] {
            range = range.end..range.end + size as usize;
        }
        range
    }

    /// The operands of the group numbered `group`.
    pub fn group(&self, group: usize) -> &[Value] {
        &self.operands[self.group_range(group)]
    }

    /// The first `N` groups of operands: `let [memref, indices] = op.groups();`
    pub fn groups<const N: usize>(&self) -> [&[Value]; N] {
        std::array::from_fn(|group| self.group(group))
    }

    /// The values in a slot, numbered as by [`OpDef::slot_number`].
    pub fn slot_values(&self, slot: usize) -> &[Value] {
        let def = self.def();
        let Some(group) = slot.checked_sub(def.operands.len()) else { return self.group(slot) };
        if def.results.len() == 1 {
            return &self.results;
        }
        let Some(sizes) = group_sizes(def.results, self.results.len()) else { return &[] };
        &self.results[sizes[..group].iter().sum::<u32>() as usize..][..sizes[group] as usize]
    }

    /// Each operand with the slot that it fills.
    pub fn slotted_operands(&self) -> impl Iterator<Item = (&'static Slot, Value)> {
        let (slots, mut group, mut end) = (self.def().operands, 0, 0);
        self.operands.iter().enumerate().map_while(move |(at, &operand)| {
            while end <= at {
                end += *self.segments.get(group)? as usize;
                group += 1;
            }
            Some((slots.get(group - 1)?, operand))
        })
    }

    /// The operands of the groups that have `role`.
    pub fn operands_with(&self, role: Role) -> Values {
        let mut operands = Values::new();
        for (group, slot) in self.def().operands.iter().enumerate() {
            if slot.role == role {
                operands.extend_from_slice(self.group(group));
            }
        }
        operands
    }

    /// Replaces the operands of the group numbered `group`.
    pub fn set_group(&mut self, group: usize, values: &[Value]) {
        let range = self.group_range(group);
        self.operands.drain(range.clone());
        self.operands.insert_from_slice(range.start, values);
        self.segments[group] = values.len() as u32;
    }

    /// The list whose numbers are in the attribute `name` and whose values are in `group`.
    pub fn mixed(&self, name: &str, group: usize) -> Vec<Mixed> {
        Mixed::merge(self.attrs.ints(name).into_iter().map(Extent::from_marked), self.group(group))
    }
}

/// An operation that is not in a module yet. Give it its operand groups in the table's order;
/// those left out at the end are empty.
#[derive(Clone, Debug)]
#[must_use]
#[allow(missing_docs)]
pub struct NewOp {
    pub kind: OpKind,
    pub operands: Values,
    pub segments: SmallVec<[u32; 4]>,
    pub result_types: SmallVec<[Type; 1]>,
    pub attrs: Attrs,
    pub facts: Facts,
    pub regions: SmallVec<[Region; 2]>,
    pub successors: SmallVec<[Block; 2]>,
}

impl NewOp {
    /// An op with nothing in it.
    pub fn new(kind: impl Into<OpKind>) -> Self {
        Self {
            kind: kind.into(),
            operands: Values::new(),
            segments: SmallVec::new(),
            result_types: SmallVec::new(),
            attrs: Attrs::default(),
            facts: Facts::default(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// Adds a group of one operand.
    pub fn operand(self, value: Value) -> Self {
        self.group(&[value])
    }

    /// Adds a group of one operand for each of `values`.
    pub fn operands(self, values: &[Value]) -> Self {
        values.iter().fold(self, |op, &value| op.operand(value))
    }

    /// Adds one group of any size.
    pub fn group(mut self, values: &[Value]) -> Self {
        self.operands.extend_from_slice(values);
        self.segments.push(values.len() as u32);
        self
    }

    /// Adds a list such as `[%i, 4]`: a group of its values, and its numbers as the attribute `name`.
    pub fn mixed(self, name: &str, list: &[Mixed]) -> Self {
        let marked =
            list.iter().map(|entry| entry.extent().known().unwrap_or(Extent::DYNAMIC_MARK));
        self.group(&list.iter().filter_map(|entry| entry.value()).collect::<Values>())
            .attr(name, Attr::i64_array(marked))
    }

    /// Adds a result.
    pub fn result(self, ty: Type) -> Self {
        self.results([ty])
    }

    /// Adds results.
    pub fn results(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        self.result_types.extend(types);
        self
    }

    /// Sets an attribute.
    pub fn attr(mut self, name: &str, value: impl Into<Attr>) -> Self {
        self.attrs.set(name, value);
        self
    }

    /// Replaces all attributes.
    pub fn attrs(self, attrs: Attrs) -> Self {
        Self { attrs, ..self }
    }

    /// Takes the attributes and the facts of `original`, whose work this op does.
    pub fn inheriting(self, original: &Operation) -> Self {
        Self { attrs: original.attrs.clone(), facts: original.facts.clone(), ..self }
    }

    /// Adds a fact.
    pub fn fact(mut self, fact: Fact) -> Self {
        self.facts.add(fact);
        self
    }

    /// Adds a region.
    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    /// Adds a block to branch to.
    pub fn successor(mut self, block: Block) -> Self {
        self.successors.push(block);
        self
    }
}
