//! `vector.transfer_read` and `vector.transfer_write`: how to read them, and their rules.

use super::memory::{one_index_each, updates_its_tensor};
use super::{Vector, sizes};
use crate::ir::{AffineExpr, AffineMap, Attr, Module, Operation, Type, Value};
use crate::require;
use crate::verify::{Subject, Verdict};

/// The parts of a transfer.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// The vector that is read or written.
    pub vector: Value,
    /// The memref or tensor.
    pub base: Value,
    /// Where in it the transfer starts.
    pub indices: Vec<Value>,
    /// The mask, whose dimensions are in the order of the base's.
    pub mask: Option<Value>,
    /// For each dimension of the vector, the base's that it runs along, or none for a broadcast.
    /// Those of an element that is itself a vector are not listed.
    pub dims: Vec<Option<usize>>,
    /// For each of `dims`, whether it is promised to stay inside the base.
    pub in_bounds: Vec<bool>,
}

impl Transfer {
    /// The number of the mask's group of operands, in reads and writes alike.
    pub(super) const MASK_GROUP: usize = 3;

    /// Reads a transfer.
    pub fn of(op: &Operation) -> Self {
        let reads = op.is(Vector::TransferRead);
        let map = op.attrs.get("permutation_map").and_then(Attr::as_map);
        let in_bounds = op.attrs.get("in_bounds").and_then(Attr::as_array).unwrap_or_default();
        Self {
            vector: if reads { op.result() } else { op.operands[0] },
            base: op.operands[usize::from(!reads)],
            indices: op.group(1 + usize::from(!reads)).to_vec(),
            mask: op.group(Self::MASK_GROUP).first().copied(),
            dims: map.iter().flat_map(|map| map.results.iter().map(AffineExpr::dim)).collect(),
            in_bounds: in_bounds.iter().map(|it| it.as_bool() == Some(true)).collect(),
        }
    }

    /// The dimensions of the vector that are not broadcast, in the order of the base's.
    pub fn dims_in_base_order(&self) -> Vec<usize> {
        let mut order: Vec<_> =
            (0..self.dims.len()).filter(|&it| self.dims[it].is_some()).collect();
        order.sort_by_key(|&dim| self.dims[dim]);
        order
    }

    /// The type that a mask must have.
    pub(super) fn mask_type(&self, module: &Module) -> Type {
        mask_type(self.dims.iter().copied(), module.ty(self.vector))
    }
}

/// The type of the mask of a transfer of `vector` along `dims`.
pub(super) fn mask_type(dims: impl Iterator<Item = Option<usize>>, vector: &Type) -> Type {
    let mut along: Vec<_> = dims.zip(sizes(vector)).filter(|(dim, _)| dim.is_some()).collect();
    along.sort_unstable();
    let shape: Vec<_> = along.into_iter().map(|(_, size)| size).collect();
    Type::vector(if shape.is_empty() { &[1] } else { &shape }, Type::I1)
}

/// The map that the custom form leaves out, if the types have one.
pub(super) fn default_map(base: &Type, vector: &Type) -> Option<AffineMap> {
    if base.rank() == 0 && sizes(vector) == [1] {
        return Some(AffineMap::new(0, [AffineExpr::Const(0)]));
    }
    let rank = vector.rank().checked_sub(base.element().rank())?;
    Some(AffineMap::projection(base.rank(), base.rank().checked_sub(rank)?..base.rank()))
}

fn row_bits(ty: &Type) -> i64 {
    let bits = ty.element().width().map(u64::from).or_else(|| Some(8 * ty.byte_size()?));
    sizes(ty).last().unwrap_or(&1) * bits.unwrap_or(0) as i64
}

fn verify_map(op: &Subject, transfer: &Transfer) -> Verdict {
    let Some(map) = op.attrs.get("permutation_map").and_then(Attr::as_map) else { return Ok(()) };
    let (base, vector) = (op.ty(transfer.base), op.ty(transfer.vector));
    require!(
        op,
        map.symbols == 0 && map.dims as usize == base.rank(),
        "needs a permutation map that takes the {} dimensions of `{base}` and no symbols",
        base.rank()
    );
    require!(
        op,
        map.results.len() + base.element().rank() == vector.rank(),
        "has a permutation map with {} results for `{vector}`",
        map.results.len()
    );
    for (at, expr) in map.results.iter().enumerate() {
        let is_fine = match expr {
            AffineExpr::Dim(_) => !map.results[..at].contains(expr),
            _ => expr.constant() == Some(0),
        };
        require!(op, is_fine, "needs each result of its map to be 0 or a different dimension");
    }
    require!(
        op,
        op.is(Vector::TransferRead) || !transfer.dims.contains(&None),
        "cannot broadcast a dimension"
    );
    require!(
        op,
        transfer.in_bounds.len() == map.results.len(),
        "needs {} entries in `in_bounds`",
        map.results.len()
    );
    Ok(())
}

pub(super) fn verify(op: &Subject) -> Verdict {
    let transfer = Transfer::of(op);
    let (base, vector) = (op.ty(transfer.base), op.ty(transfer.vector));
    let element = base.element();
    one_index_each(op, base, &transfer.indices)?;
    require!(op, !op.attrs.has("masked"), "has `masked`, whose opposite `in_bounds` replaces it");
    require!(
        op,
        element.element().width().is_some()
            && row_bits(vector).checked_rem(row_bits(element)).is_none_or(|rest| rest == 0),
        "needs each row of `{vector}` to hold a whole number of rows of `{element}`"
    );
    verify_map(op, &transfer)?;
    if let Some(mask) = transfer.mask {
        let expected = transfer.mask_type(op.module);
        require!(op, !element.is_vector(), "cannot mask elements that are vectors");
        require!(op, *op.ty(mask) == expected, "needs a mask of type `{expected}`");
    }
    if op.is(Vector::TransferWrite) {
        updates_its_tensor(op, base)?;
    }
    if element.element() != vector.element() || !vector.shape().ends_with(element.shape()) {
        return Err(op.unsupported(format_args!("that takes `{element}` for a part of `{vector}`")));
    }
    Ok(())
}
