//! An op as far as it has been parsed, and how it becomes an operation.

use super::{Operand, Parser};
use crate::advice;
use crate::diagnostic::{Diagnostic, count};
use crate::dialects::OpKind;
use crate::ir::{Attr, Attrs, Block, NewOp, Region, Type};
use crate::source::Span;
use crate::syntax::Parsed;
use crate::table::{Arity, Slot, TypeRule, group_sizes};
use smallvec::SmallVec;

type Types = SmallVec<[Type; 2]>;

/// An op as far as it has been parsed.
///
/// Groups go by their names in the table, and may be filled in any order. Types that are not given
/// follow from the slots' rules and constraints, or else from the operands' definitions. Regions
/// left out at the end have no blocks, and implicit terminators are added.
pub struct Draft {
    /// Which op it is.
    pub kind: OpKind,
    /// Its name in the text.
    pub span: Span,
    /// Its attributes.
    pub attrs: Attrs,
    /// Its regions, in the table's order.
    pub regions: SmallVec<[Region; 2]>,
    /// Its successors, in the table's order.
    pub successors: SmallVec<[Block; 2]>,
    /// How many results the text names.
    pub named_results: usize,
    /// The groups of operands, then those of results.
    groups: Vec<Group>,
}

#[derive(Clone, Default)]
struct Group {
    operands: SmallVec<[Operand; 2]>,
    types: Option<Types>,
}

impl Draft {
    /// An op with nothing in it.
    pub fn new(kind: impl Into<OpKind>, span: Span) -> Self {
        let kind = kind.into();
        let mut groups = Vec::new();
        groups.resize_with(kind.def().operands.len() + kind.def().results.len(), Group::default);
        let (attrs, regions, successors) = Default::default();
        Self { kind, span, attrs, regions, successors, named_results: 0, groups }
    }

    /// Adds an operand to a group.
    pub fn operand(&mut self, group: &str, operand: Operand) {
        self.operands(group, [operand]);
    }

    /// Adds operands to a group.
    pub fn operands(&mut self, group: &str, operands: impl IntoIterator<Item = Operand>) {
        self.add_operands(self.number(group), operands);
    }

    /// Adds a type to those of a group of operands or results.
    pub fn ty(&mut self, group: &str, ty: Type) {
        self.types(group, [ty]);
    }

    /// Adds types to those of a group of operands or results. There must be one for each value.
    pub fn types(&mut self, group: &str, types: impl IntoIterator<Item = Type>) {
        self.add_types(self.number(group), types);
    }

    /// Gives the types of the operands of all groups, once those are there.
    pub fn operand_types(&mut self, types: Vec<Type>) -> Parsed {
        let groups = self.kind.def().operands.len();
        let total = self.groups.iter().map(|group| group.operands.len()).sum();
        if types.len() != total {
            return Err(self.miscounted(total, types.len()));
        }
        let mut types = types.into_iter();
        for group in &mut self.groups[..groups] {
            group.types = Some(types.by_ref().take(group.operands.len()).collect());
        }
        Ok(())
    }

    /// Gives the types of the results of all groups.
    pub fn result_types(&mut self, types: Vec<Type>) -> Parsed {
        let def = self.kind.def();
        let sizes = group_sizes(def.results, types.len())
            .ok_or_else(|| self.invalid(format!("cannot have {}", count(types.len(), "result"))))?;
        let mut types = types.into_iter();
        for (group, size) in self.groups[def.operands.len()..].iter_mut().zip(sizes) {
            group.types = Some(types.by_ref().take(size as usize).collect());
        }
        Ok(())
    }

    /// The operands that a group has so far.
    pub fn group(&self, group: &str) -> &[Operand] {
        self.operands_at(self.number(group))
    }

    /// The types that have been given for a group.
    pub fn types_of(&self, group: &str) -> &[Type] {
        self.groups[self.number(group)].types.as_deref().unwrap_or_default()
    }

    /// An error about this op. The message follows its name.
    pub fn invalid(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::invalid(self.span, format!("`{}` {message}", self.kind))
    }

    /// A refusal of this op. The message follows its name.
    pub fn unsupported(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::unsupported(self.span, format!("`{}` {message}", self.kind))
    }

    pub(crate) fn add_operands(&mut self, at: usize, operands: impl IntoIterator<Item = Operand>) {
        for operand in operands {
            self.groups[at].operands.push(operand);
        }
    }

    pub(crate) fn add_types(&mut self, at: usize, types: impl IntoIterator<Item = Type>) {
        let known = self.groups[at].types.get_or_insert_default();
        for ty in types {
            known.push(ty);
        }
    }

    /// Empties a group, and gives its operands with their types.
    pub(crate) fn take(&mut self, group: &str) -> Vec<(Operand, Type)> {
        let at = self.number(group);
        let Group { operands, types } = std::mem::take(&mut self.groups[at]);
        operands.into_iter().zip(types.unwrap_or_default()).collect()
    }

    pub(crate) fn operands_at(&self, at: usize) -> &[Operand] {
        &self.groups[at].operands
    }

    fn number(&self, group: &str) -> usize {
        let number = self.kind.def().slot_number(group);
        number.unwrap_or_else(|| panic!("the row of `{}` has no group `{group}`", self.kind))
    }

    fn miscounted(&self, operands: usize, types: usize) -> Diagnostic {
        self.invalid(format!("has {} but {}", count(operands, "operand"), count(types, "type")))
    }

    /// How many values a group has, where no list of types says.
    fn size(&self, at: usize) -> usize {
        let def = self.kind.def();
        match def.slot(at).arity {
            _ if at < def.operands.len() => self.groups[at].operands.len(),
            Arity::One => 1,
            _ => self.named_results.saturating_sub(def.results.len() - 1),
        }
    }
}

fn repeated(ty: Type, count: usize) -> Types {
    let mut types = Types::new();
    for ty in std::iter::repeat_n(ty, count) {
        types.push(ty);
    }
    types
}

impl Parser<'_> {
    /// Looks up the draft's operands, and works out the types that it lacks.
    pub(crate) fn complete(&mut self, draft: &mut Draft) -> Parsed<NewOp> {
        let def = draft.kind.def();
        let mut new = NewOp::new(draft.kind);
        for at in 0..draft.groups.len() {
            self.infer(draft, at, draft.groups.len())?;
            let Group { operands, types } = &draft.groups[at];
            if at >= def.operands.len() {
                if types.is_none() && def.slot(at).arity == Arity::One {
                    return Err(draft.invalid(format!("has no type for `{}`", def.slot(at).name)));
                }
                for ty in types.as_deref().unwrap_or_default() {
                    new.result_types.push(ty.clone());
                }
                continue;
            }
            if let Some(types) = types.as_ref().filter(|types| types.len() != operands.len()) {
                return Err(draft.miscounted(operands.len(), types.len()));
            }
            for (position, &operand) in operands.iter().enumerate() {
                new.operands.push(self.resolve(operand, types.as_ref().map(|it| &it[position]))?);
            }
            new.segments.push(operands.len() as u32);
        }
        new.attrs = std::mem::take(&mut draft.attrs);
        new.regions = std::mem::take(&mut draft.regions);
        new.successors = std::mem::take(&mut draft.successors);
        Ok(new)
    }

    /// Gives a group its types if they can be known. `fuel` stops rules that go round in a circle.
    fn infer(&self, draft: &mut Draft, at: usize, fuel: usize) -> Parsed {
        if draft.groups[at].types.is_some() {
            return Ok(());
        }
        let def = draft.kind.def();
        let slot = def.slot(at);
        let mut types = match slot.constraint.only {
            _ if at < def.operands.len() && draft.size(at) == 0 => Some(Types::new()),
            Some(only) if matches!(slot.rule, TypeRule::Free) => {
                Some(repeated(only(), draft.size(at)))
            }
            _ if fuel > 0 => self.derive(draft, at, slot, fuel - 1)?,
            _ => None,
        };
        if types.is_none() && at < def.operands.len() {
            types = draft.operands_at(at).iter().map(|&it| self.type_of(it).cloned()).collect();
        }
        draft.groups[at].types = types;
        Ok(())
    }

    fn derive(
        &self,
        draft: &mut Draft,
        at: usize,
        slot: &Slot,
        fuel: usize,
    ) -> Parsed<Option<Types>> {
        let TypeRule::Derived { source, derive } = slot.rule else { return Ok(None) };
        let def = draft.kind.def();
        let apply = |draft: &Draft, ty: &Type| {
            derive(ty).ok_or_else(|| draft.invalid(format!("cannot take `{ty}` for `{source}`")))
        };
        let ty = match def.slot_number(source) {
            Some(from) => {
                self.infer(draft, from, fuel)?;
                let Some(types) = &draft.groups[from].types else { return Ok(None) };
                let constraint = def.slot(from).constraint;
                if let Some(ty) = types.iter().find(|ty| !(constraint.accepts)(ty)) {
                    let error = draft.invalid(constraint.complaint(source, ty));
                    return Err(advice::on_constraint(error, constraint, ty));
                }
                if slot.pairs_with(def.slot(from)) {
                    return types
                        .iter()
                        .map(|ty| apply(draft, ty))
                        .collect::<Parsed<_>>()
                        .map(Some);
                }
                types.first().cloned()
            }
            None => draft.attrs.get(source).and_then(Attr::carried_type),
        };
        let ty = ty.map(|ty| apply(draft, &ty)).transpose()?;
        Ok(ty.map(|ty| repeated(ty, draft.size(at))))
    }
}
