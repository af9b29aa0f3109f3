//! Arithmetic on sizes and strides that cannot overflow, and checks of them against a type.

use crate::prelude::*;
use irjit_ir::limits::MAX_RANK;

/// A view that is about to be made.
#[derive(Clone)]
pub(super) struct Geometry {
    pub source: Value,
    /// Where it begins, in elements of the source from the source's first.
    pub shift: Value,
    pub offset: Value,
    pub sizes: Vec<Value>,
    pub strides: Vec<Value>,
}

impl Geometry {
    /// The whole of a ranked memref.
    pub fn of(b: &mut Builder, source: Value) -> Self {
        Self {
            source,
            shift: b.index(0),
            offset: b.offset(source),
            sizes: b.sizes(source),
            strides: b.strides(source),
        }
    }

    /// The view, as a value of type `ty`. The emitter trusts types, so all that `ty` states is checked.
    pub fn finish(&self, b: &mut Builder, ty: &Type) -> Value {
        self.check_against(b, ty);
        self.build(b, ty)
    }

    pub fn build(&self, b: &mut Builder, ty: &Type) -> Value {
        let view = NewOp::new(Irjit::View).operands(&[self.source, self.shift, self.offset]);
        b.value(view.group(&self.sizes).group(&self.strides).result(ty.clone()))
    }

    /// Checks the sizes, strides and offset that `ty` states.
    pub fn check_against(&self, b: &mut Builder, ty: &Type) {
        for (dim, (&size, stated)) in self.sizes.iter().zip(ty.shape()).enumerate() {
            if let Some(stated) = stated.known() {
                let stated = b.index(stated);
                b.check_same_size(
                    size,
                    stated,
                    &format!("dimension {dim} has size {{}}, but the type says {{}}"),
                );
            }
        }
        let Some(layout) = ty.strided() else { return };
        let wanted: Vec<Option<Value>> = if ty.has_identity_layout() {
            b.row_major_strides(&self.sizes).into_iter().map(Some).collect()
        } else {
            layout.strides.iter().map(|stride| Some(b.index(stride.known()?))).collect()
        };
        let empty = b.is_empty(&self.sizes);
        for (dim, wanted) in wanted.into_iter().enumerate() {
            let Some(wanted) = wanted else { continue };
            let fits = b.has_stride(self.sizes[dim], self.strides[dim], wanted);
            let fits = b.or(fits, empty);
            let message = format!("dimension {dim} has stride {{}}, but the type says {{}}");
            b.check(fits, Hazard::ShapeMismatch, &message, &[self.strides[dim], wanted]);
        }
        if let Some(stated) = layout.offset.known() {
            let stated = b.index(stated);
            let fits = b.cmp(IntPredicate::Eq, self.offset, stated);
            let fits = b.or(fits, empty);
            b.check(
                fits,
                Hazard::ShapeMismatch,
                "the offset is {}, but the type says {}",
                &[self.offset, stated],
            );
        }
    }
}

/// A ranked memref as it is, or an unranked one with its dimensions padded to the largest rank.
pub(crate) fn padded(b: &mut Builder, memref: Value) -> Value {
    if !b.ty(memref).is_unranked() {
        return memref;
    }
    let ranked = b.cast(MemRef::Cast, memref, padded_type(b.ty(memref)));
    b.marked(ranked, Fact::Proven)
}

pub(super) fn padded_type(unranked: &Type) -> Type {
    unranked.with_shape(&[Extent::Dynamic; MAX_RANK]).with_strided(Strided::dynamic(MAX_RANK))
}

pub(super) fn has_no_elements(b: &mut Builder, memref: Value) -> Value {
    let ranked = padded(b, memref);
    let sizes = b.sizes(ranked);
    b.is_empty(&sizes)
}

pub(super) fn rank_of(b: &mut Builder, memref: Value) -> Value {
    b.cast(MemRef::Rank, memref, Type::Index)
}

pub(super) fn check_sizes(b: &mut Builder, sizes: &[Value], hazard: Hazard) {
    for (dim, &size) in sizes.iter().enumerate() {
        let fine = b.cmp_imm(IntPredicate::Sge, size, 0);
        b.check(fine, hazard, &format!("dimension {dim} has the negative size {{}}"), &[size]);
    }
}

pub(super) fn widen(b: &mut Builder, index: Value) -> Value {
    b.resize_int(index, &Type::I128, true)
}

/// The product of sizes that are not negative, or the least `index` if it does not fit.
pub(super) fn exact_product(b: &mut Builder, sizes: &[Value]) -> Value {
    if let [size] = sizes {
        return *size;
    }
    let (one, too_large) = (b.int(1, &Type::I128), b.int(1i128 << 63, &Type::I128));
    let product = sizes.iter().fold(one, |product, &size| {
        let size = widen(b, size);
        let product = b.mul(product, size);
        b.min(product, too_large)
    });
    b.resize_int(product, &Type::Index, true)
}

/// The least and the greatest of `start + Σ index · stride` over a view that is not empty, as
/// `i128`s. Where one is far beyond any `index`, it is only sure to be far beyond.
pub(crate) fn reach(
    b: &mut Builder,
    start: Value,
    sizes: &[Value],
    strides: &[Value],
) -> [Value; 2] {
    let [zero, least, most] = [0, -1i128 << 100, 1 << 100].map(|it| b.int(it, &Type::I128));
    let [mut low, mut high] = [widen(b, start); 2];
    for (&size, &stride) in sizes.iter().zip(strides) {
        let last = b.binary_imm(Arith::SubI, size, 1);
        let [last, stride] = [last, stride].map(|it| widen(b, it));
        let span = b.mul(last, stride);
        let (down, up) = (b.min(span, zero), b.max(span, zero));
        let (down, up) = (b.max(down, least), b.min(up, most));
        (low, high) = (b.add(low, down), b.add(high, up));
    }
    [low, high]
}

/// Whether the `i128`s `low` and `high` lie in `first..end`.
pub(crate) fn lies_within(
    b: &mut Builder,
    [low, high]: [Value; 2],
    first: Value,
    end: Value,
) -> Value {
    let [first, end] = [first, end].map(|it| widen(b, it));
    let (above, below) =
        (b.cmp(IntPredicate::Sge, low, first), b.cmp(IntPredicate::Slt, high, end));
    b.and(above, below)
}
