//! Constants and arithmetic. Whatever takes a type also takes vectors of it.

use crate::prelude::*;
use irjit_ir::dialects::arith::FloatPredicate;

macro_rules! binary_ops {
    ($($name:ident => $op:ident,)*) => {$(
        pub fn $name(&mut self, lhs: Value, rhs: Value) -> Value {
            self.binary(Arith::$op, lhs, rhs)
        }
    )*};
}

impl Builder<'_> {
    /// The value of a number or of dense elements.
    pub fn constant_of(&mut self, attr: Attr) -> Value {
        self.values(
            NewOp::new(Arith::Constant).results(attr.ty()).with(arith::Constant::value, attr),
        )[0]
    }

    /// `element`, in every lane if `ty` is a vector.
    pub fn splat_of(&mut self, element: Attr, ty: &Type) -> Value {
        self.constant_of(if ty.shaped().is_some() {
            Dense::new(ty.clone(), [element]).into()
        } else {
            element
        })
    }

    pub fn index(&mut self, value: i64) -> Value {
        self.constant_of(Attr::index(value))
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant_of(Attr::bool(value))
    }

    pub fn int(&mut self, value: impl Into<i128>, ty: &Type) -> Value {
        self.splat_of(Attr::int(value, ty.element().clone()), ty)
    }

    /// The number of a float or integer type that is nearest to `value`.
    pub fn number(&mut self, value: f64, ty: &Type) -> Value {
        match ty.element() {
            Type::Float(kind) => self.splat_of(Attr::float(value, *kind), ty),
            _ => self.int(value as i128, ty),
        }
    }

    pub fn mixed(&mut self, entry: Mixed) -> Value {
        match entry {
            Mixed::Static(value) => self.index(value),
            Mixed::Dynamic(value) => value,
        }
    }

    pub fn mixed_list(&mut self, list: &[Mixed]) -> Vec<Value> {
        list.iter().map(|&entry| self.mixed(entry)).collect()
    }

    /// An op whose result has the type of its one operand.
    pub fn unary(&mut self, kind: impl Into<OpKind>, operand: Value) -> Value {
        self.cast(kind, operand, self.ty(operand).clone())
    }

    /// An op whose result has the type of the first of its two operands.
    pub fn binary(&mut self, kind: impl Into<OpKind>, lhs: Value, rhs: Value) -> Value {
        self.value(NewOp::new(kind).operands(&[lhs, rhs]).result(self.ty(lhs).clone()))
    }

    /// An op with one operand and a result of type `ty`.
    pub fn cast(&mut self, kind: impl Into<OpKind>, operand: Value, ty: Type) -> Value {
        self.value(NewOp::new(kind).operand(operand).result(ty))
    }

    /// An integer or index as another such type, extended as `signed` says.
    pub fn resize_int(&mut self, value: Value, ty: &Type, signed: bool) -> Value {
        let (from, to) = (self.ty(value).element(), ty.element());
        let kind = match (*from == Type::Index || *to == Type::Index, signed) {
            _ if from == to => return value,
            (true, true) => Arith::IndexCast,
            (true, false) => Arith::IndexCastUI,
            _ if to.width() < from.width() => Arith::TruncI,
            (false, true) => Arith::ExtSI,
            (false, false) => Arith::ExtUI,
        };
        self.cast(kind, value, ty.clone())
    }

    /// An integer, or each lane, as the nearest `index`. So one that is out of range fails its check.
    pub fn nearest_index(&mut self, mut value: Value, signed: bool) -> Value {
        let ty = self.ty(value).clone();
        let width = ty.element().width().unwrap_or(64);
        if !signed && width >= 64 {
            value = self.binary_imm(Arith::MinUI, value, i64::MAX);
        } else if width > 64 {
            value = self.binary_imm(Arith::MinSI, value, i64::MAX);
            value = self.binary_imm(Arith::MaxSI, value, i64::MIN);
        }
        self.resize_int(value, &ty.with_element(Type::Index), signed)
    }

    binary_ops! {
        add => AddI, sub => SubI, mul => MulI, and => AndI, or => OrI, min => MinSI, max => MaxSI,
    }

    /// A division whose divisor the caller knows to be fine, so that it gets no check.
    pub fn divide(&mut self, kind: Arith, lhs: Value, rhs: Value) -> Value {
        let ty = self.ty(lhs).clone();
        self.value(NewOp::new(kind).operands(&[lhs, rhs]).result(ty).fact(Fact::Proven))
    }

    /// An integer op with a constant on the right.
    pub fn binary_imm(&mut self, kind: Arith, lhs: Value, rhs: i64) -> Value {
        let rhs = self.int(rhs, &self.ty(lhs).clone());
        self.binary(kind, lhs, rhs)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_imm(Arith::XOrI, value, -1)
    }

    /// Whether all of some `i1`s hold.
    pub fn all(&mut self, conditions: &[Value]) -> Value {
        let yes = self.bool(true);
        conditions.iter().fold(yes, |all, &condition| self.and(all, condition))
    }

    /// The product of some `index` values.
    pub fn product(&mut self, factors: &[Value]) -> Value {
        let one = self.index(1);
        factors.iter().fold(one, |product, &factor| self.mul(product, factor))
    }

    /// The product of unsigned `factors`, or `most` if that is less. The square of `most` must fit.
    pub fn capped_product(&mut self, factors: &[Value], most: i64) -> Value {
        let one = self.index(1);
        factors.iter().fold(one, |product, &factor| {
            let factor = self.binary_imm(Arith::MinUI, factor, most);
            let product = self.mul(product, factor);
            self.binary_imm(Arith::MinUI, product, most)
        })
    }

    /// `Σ lhs · rhs` over `index` values.
    pub fn dot(&mut self, lhs: &[Value], rhs: &[Value]) -> Value {
        let zero = self.index(0);
        lhs.iter().zip(rhs).fold(zero, |sum, (&lhs, &rhs)| {
            let term = self.mul(lhs, rhs);
            self.add(sum, term)
        })
    }

    pub fn cmp(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        let ty = self.ty(lhs).with_element(Type::I1);
        self.value(
            NewOp::new(Arith::CmpI)
                .operands(&[lhs, rhs])
                .with(arith::CmpI::predicate, predicate)
                .result(ty),
        )
    }

    pub fn cmp_imm(&mut self, predicate: IntPredicate, lhs: Value, rhs: i64) -> Value {
        let rhs = self.int(rhs, &self.ty(lhs).clone());
        self.cmp(predicate, lhs, rhs)
    }

    pub fn cmp_float(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
        let ty = self.ty(lhs).with_element(Type::I1);
        self.value(
            NewOp::new(Arith::CmpF)
                .operands(&[lhs, rhs])
                .with(arith::CmpF::predicate, predicate)
                .result(ty),
        )
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.value(
            NewOp::new(Arith::Select).operands(&[condition, yes, no]).result(self.ty(yes).clone()),
        )
    }

    /// An affine expression over `dims` and `symbols`. A divisor that is not a positive constant is
    /// checked.
    pub fn affine(&mut self, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) -> Value {
        let (op, sides) = match expr {
            AffineExpr::Dim(dim) => return dims[*dim as usize],
            AffineExpr::Symbol(symbol) => return symbols[*symbol as usize],
            AffineExpr::Const(value) => return self.index(*value),
            AffineExpr::Binary(op, sides) => (op, sides),
        };
        let (lhs, rhs) =
            (self.affine(&sides.0, dims, symbols), self.affine(&sides.1, dims, symbols));
        if !matches!(op, AffineOp::Add | AffineOp::Mul) {
            let positive = self.cmp_imm(IntPredicate::Sgt, rhs, 0);
            self.check(
                positive,
                Hazard::Arithmetic,
                "the affine divisor {} is not positive",
                &[rhs],
            );
        }
        match op {
            AffineOp::Add => self.add(lhs, rhs),
            AffineOp::Mul => self.mul(lhs, rhs),
            AffineOp::FloorDiv => self.divide(Arith::FloorDivSI, lhs, rhs),
            AffineOp::CeilDiv => self.divide(Arith::CeilDivSI, lhs, rhs),
            AffineOp::Mod => {
                // This form, with its minimum, shows the result's range to the analysis.
                let remainder = self.divide(Arith::RemSI, lhs, rhs);
                let corrected = self.add(remainder, rhs);
                self.binary(Arith::MinUI, remainder, corrected)
            }
        }
    }

    /// The results of an affine map, whose operands are its dimensions and then its symbols.
    pub fn affine_map(&mut self, map: &AffineMap, operands: &[Value]) -> Vec<Value> {
        let (dims, symbols) = operands.split_at(map.dims as usize);
        map.results.iter().map(|expr| self.affine(expr, dims, symbols)).collect()
    }
}
