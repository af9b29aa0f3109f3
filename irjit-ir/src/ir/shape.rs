//! Shapes and layouts of vectors, tensors and memrefs.

use super::{AffineExpr, AffineMap, AffineOp, Attr, Type};
use std::ops::{Add, Mul};

/// A size, stride or offset in a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// Known at compile time.
    Static(i64),
    /// `?`
    Dynamic,
}

impl Extent {
    /// How MLIR's attributes spell a dynamic extent.
    pub const DYNAMIC_MARK: i64 = i64::MIN;

    /// Reads an entry of an attribute such as `static_sizes`.
    pub fn from_marked(value: i64) -> Self {
        if value == Self::DYNAMIC_MARK { Self::Dynamic } else { Self::Static(value) }
    }

    /// The value, if it is static.
    pub fn known(self) -> Option<i64> {
        match self {
            Self::Static(value) => Some(value),
            Self::Dynamic => None,
        }
    }

    /// Whether this is `?`.
    pub fn is_dynamic(self) -> bool {
        self == Self::Dynamic
    }

    /// Whether the two could be equal at run time.
    pub fn admits(self, other: Self) -> bool {
        self == other || self.is_dynamic() || other.is_dynamic()
    }

    fn combine(self, other: Self, op: fn(i64, i64) -> Option<i64>) -> Self {
        self.known().zip(other.known()).and_then(|(a, b)| op(a, b)).into()
    }
}

impl From<Option<i64>> for Extent {
    fn from(value: Option<i64>) -> Self {
        value.map_or(Self::Dynamic, Self::Static)
    }
}

impl From<i64> for Extent {
    fn from(value: i64) -> Self {
        Self::Static(value)
    }
}

/// Dynamic if either is, or on overflow.
impl Add for Extent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, i64::checked_add)
    }
}

/// Zero if either is; else dynamic if either is, or on overflow.
impl Mul for Extent {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let zero = Self::Static(0);
        if self == zero || other == zero { zero } else { self.combine(other, i64::checked_mul) }
    }
}

/// Where the elements of a memref lie: at `offset + Σ index · stride`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strided {
    /// The place of the element at index zero.
    pub offset: Extent,
    /// The distance between neighbours in each dimension.
    pub strides: Vec<Extent>,
}

impl Strided {
    /// The dense row-major layout of `shape`.
    pub fn row_major(shape: &[Extent]) -> Self {
        let mut strides = vec![Extent::Static(1); shape.len()];
        for dim in (1..shape.len()).rev() {
            strides[dim - 1] =
                if strides[dim].is_dynamic() { Extent::Dynamic } else { strides[dim] * shape[dim] };
        }
        Self { offset: Extent::Static(0), strides }
    }

    /// The dense layout of `shape` whose dimensions lie in `order`, from the outside in.
    fn permuted(shape: &[Extent], order: &[usize]) -> Self {
        let stored = Self::row_major(&order.iter().map(|&dim| shape[dim]).collect::<Vec<_>>());
        let mut layout = stored.clone();
        order.iter().zip(stored.strides).for_each(|(&dim, stride)| layout.strides[dim] = stride);
        layout
    }

    /// The layout that says nothing.
    pub fn dynamic(rank: usize) -> Self {
        Self { offset: Extent::Dynamic, strides: vec![Extent::Dynamic; rank] }
    }

    fn from_map(map: &AffineMap) -> Option<Self> {
        let [expr] = &map.results[..] else { return None };
        let zero = Extent::Static(0);
        let mut layout = Self { offset: zero, strides: vec![zero; map.dims as usize] };
        layout.accumulate(expr, Extent::Static(1))?;
        Some(layout)
    }

    fn accumulate(&mut self, expr: &AffineExpr, scale: Extent) -> Option<()> {
        match expr {
            AffineExpr::Dim(dim) => {
                let stride = self.strides.get_mut(*dim as usize)?;
                *stride = *stride + scale;
            }
            AffineExpr::Binary(AffineOp::Add, sides) => {
                self.accumulate(&sides.0, scale)?;
                self.accumulate(&sides.1, scale)?;
            }
            _ if !expr.has_dims() => self.offset = self.offset + scale * expr.constant().into(),
            AffineExpr::Binary(AffineOp::Mul, sides) => {
                let (lhs, rhs) = &**sides;
                let (term, factor) = if rhs.has_dims() { (rhs, lhs) } else { (lhs, rhs) };
                self.accumulate(term, scale * factor.constant().into())?;
            }
            _ => return None,
        }
        Some(())
    }
}

/// The layout in a memref type, as written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Layout {
    /// None: dense, row-major, at offset zero.
    #[default]
    Identity,
    /// `strided<…>`
    Strided(Strided),
    /// An affine map other than the identity.
    Map(AffineMap),
}

/// What vector, tensor and memref types are made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shaped {
    /// The sizes, or `None` for `*`. A vector's are all static.
    pub shape: Option<Vec<Extent>>,
    /// The type of each element.
    pub element: Type,
    /// A memref's layout.
    pub layout: Layout,
    /// A memref's memory space, or a tensor's encoding.
    pub space: Option<Attr>,
}

impl Shaped {
    /// With no layout and no memory space.
    pub fn new(shape: Option<Vec<Extent>>, element: Type) -> Self {
        Self { shape, element, layout: Layout::Identity, space: None }
    }

    /// The offset and strides, if this is ranked and its layout has them.
    pub fn strided(&self) -> Option<Strided> {
        match &self.layout {
            Layout::Identity => self.shape.as_deref().map(Strided::row_major),
            Layout::Strided(strided) => Some(strided.clone()),
            Layout::Map(map) => match map.projected_dims().filter(|_| map.is_permutation()) {
                Some(order) => {
                    let shape = self.shape.as_deref().filter(|it| it.len() == order.len())?;
                    Some(Strided::permuted(shape, &order))
                }
                None => Strided::from_map(map),
            },
        }
    }
}
