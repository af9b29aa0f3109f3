//! Affine expressions, maps and sets.

use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

/// The operator of a binary affine expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

impl AffineOp {
    /// The result, unless it overflows or the divisor is not positive.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            _ if rhs <= 0 => None,
            Self::Mod => Some(lhs.rem_euclid(rhs)),
            Self::FloorDiv => Some(lhs.div_euclid(rhs)),
            Self::CeilDiv => Some(lhs.div_euclid(rhs) + i64::from(lhs.rem_euclid(rhs) != 0)),
        }
    }
}

/// An expression over dimensions and symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// `dN`
    Dim(u32),
    /// `sN`
    Symbol(u32),
    /// A number.
    Const(i64),
    /// An operator with its two sides. Make one with [`AffineExpr::binary`].
    Binary(AffineOp, Arc<(AffineExpr, AffineExpr)>),
}

impl AffineExpr {
    /// `lhs op rhs`, with constants folded and kept on the right.
    pub fn binary(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        use AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
        if let Some(value) = lhs.constant().zip(rhs.constant()).and_then(|(a, b)| op.apply(a, b)) {
            return Self::Const(value);
        }
        match (op, lhs.constant(), rhs.constant()) {
            (Add | Mul, Some(_), None) => Self::binary(op, rhs, lhs),
            (Add, _, Some(0)) | (Mul | FloorDiv | CeilDiv, _, Some(1)) => lhs,
            (Mul, _, Some(0)) | (Mod, _, Some(1)) => Self::Const(0),
            (Add | Mul, _, Some(outer)) => {
                if let Self::Binary(inner_op, sides) = &lhs
                    && *inner_op == op
                    && let Some(both) = sides.1.constant().and_then(|inner| op.apply(inner, outer))
                {
                    return Self::binary(op, sides.0.clone(), Self::Const(both));
                }
                Self::Binary(op, Arc::new((lhs, rhs)))
            }
            _ => Self::Binary(op, Arc::new((lhs, rhs))),
        }
    }

    /// The value of a constant.
    pub fn constant(&self) -> Option<i64> {
        if let Self::Const(value) = self { Some(*value) } else { None }
    }

    /// The number of a lone dimension.
    pub fn dim(&self) -> Option<usize> {
        if let Self::Dim(dim) = self { Some(*dim as usize) } else { None }
    }

    /// Whether `test` holds for this or for any expression inside it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || matches!(self, Self::Binary(_, sides) if sides.0.any(test) || sides.1.any(test))
    }

    /// Whether any dimension occurs.
    pub fn has_dims(&self) -> bool {
        self.any(&|expr| expr.dim().is_some())
    }

    /// Whether dimension `dim` occurs.
    pub fn uses_dim(&self, dim: usize) -> bool {
        self.any(&|expr| expr.dim() == Some(dim))
    }

    /// This with each dimension replaced by what `dim` gives for its number.
    pub fn map_dims(&self, dim: &impl Fn(usize) -> Self) -> Self {
        match self {
            Self::Dim(number) => dim(*number as usize),
            Self::Binary(op, sides) => {
                Self::binary(*op, sides.0.map_dims(dim), sides.1.map_dims(dim))
            }
            _ => self.clone(),
        }
    }

    /// The coefficient of each of `dims` dimensions and the constant term, if that is all there is.
    pub fn linear(&self, dims: usize) -> Option<(Vec<i64>, i64)> {
        let (mut coefficients, mut constant) = (vec![0i64; dims], 0i64);
        let mut pending = vec![(self, 1i64)];
        while let Some((expr, scale)) = pending.pop() {
            match expr {
                Self::Dim(dim) => {
                    let coefficient = coefficients.get_mut(*dim as usize)?;
                    *coefficient = coefficient.checked_add(scale)?;
                }
                Self::Const(value) => constant = constant.checked_add(value.checked_mul(scale)?)?,
                Self::Binary(AffineOp::Add, sides) => {
                    pending.extend([(&sides.0, scale), (&sides.1, scale)]);
                }
                Self::Binary(AffineOp::Mul, sides) => {
                    pending.push((&sides.0, scale.checked_mul(sides.1.constant()?)?));
                }
                _ => return None,
            }
        }
        Some((coefficients, constant))
    }
}

impl Add for AffineExpr {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::binary(AffineOp::Add, self, other)
    }
}

impl Sub for AffineExpr {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::binary(AffineOp::Add, self, -other)
    }
}

impl Mul<i64> for AffineExpr {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self::binary(AffineOp::Mul, self, Self::Const(factor))
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

/// `(dims)[symbols] -> (results)`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// How many dimensions it takes.
    pub dims: u32,
    /// How many symbols it takes.
    pub symbols: u32,
    /// What it gives.
    pub results: Arc<[AffineExpr]>,
}

impl AffineMap {
    /// A map with no symbols.
    pub fn new(dims: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims: dims as u32, symbols: 0, results: results.into_iter().collect() }
    }

    /// The map that gives the `picked` ones of `dims` dimensions.
    pub fn projection(dims: usize, picked: impl IntoIterator<Item = usize>) -> Self {
        Self::new(dims, picked.into_iter().map(|dim| AffineExpr::Dim(dim as u32)))
    }

    /// The map that gives its dimensions as they are.
    pub fn identity(dims: usize) -> Self {
        Self::projection(dims, 0..dims)
    }

    /// How many operands it takes: dimensions, then symbols.
    pub fn input_count(&self) -> usize {
        (self.dims + self.symbols) as usize
    }

    /// Whether it gives its dimensions as they are.
    pub fn is_identity(&self) -> bool {
        self.results.iter().map(AffineExpr::dim).eq((0..self.dims as usize).map(Some))
    }

    /// The dimension that each result is, if they are all different lone dimensions.
    pub fn projected_dims(&self) -> Option<Vec<usize>> {
        let dims: Vec<_> = self.results.iter().map(AffineExpr::dim).collect::<Option<_>>()?;
        dims.iter().enumerate().all(|(at, dim)| !dims[..at].contains(dim)).then_some(dims)
    }

    /// Whether it only reorders its dimensions.
    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.dims as usize && self.projected_dims().is_some()
    }

    /// Whether dimension `dim` occurs in any result.
    pub fn uses_dim(&self, dim: usize) -> bool {
        self.results.iter().any(|expr| expr.uses_dim(dim))
    }

    /// This applied to the results of `inner`. Neither may have symbols.
    pub fn compose(&self, inner: &Self) -> Self {
        let substitute = |expr: &AffineExpr| expr.map_dims(&|dim| inner.results[dim].clone());
        Self::new(inner.dims as usize, self.results.iter().map(substitute))
    }
}

/// One condition of an [`IntegerSet`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// `expr == 0`
    Zero(AffineExpr),
    /// `expr >= 0`
    NotNegative(AffineExpr),
}

/// `(dims)[symbols] : (constraints)`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    /// How many dimensions it takes.
    pub dims: u32,
    /// How many symbols it takes.
    pub symbols: u32,
    /// The conditions, all of which hold inside the set.
    pub constraints: Arc<[Constraint]>,
}
