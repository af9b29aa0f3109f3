//! How affine expressions, maps and sets display.

use super::types::Commas;
use crate::ir::{AffineExpr, AffineMap, AffineOp, IntegerSet, SetConstraint};
use std::fmt::{Display, Formatter, Result, Write};

/// Writes a dimension or a symbol.
type Leaf<'a> = dyn FnMut(&mut dyn Write, &AffineExpr) -> Result + 'a;

pub(super) fn write_expr(out: &mut dyn Write, expr: &AffineExpr, leaf: &mut Leaf<'_>) -> Result {
    let (op, (lhs, rhs)) = match expr {
        AffineExpr::Const(value) => return write!(out, "{value}"),
        AffineExpr::Binary(op, sides) => (*op, &**sides),
        _ => return leaf(out, expr),
    };
    let operator = match op {
        AffineOp::Add => return write_sum(out, lhs, rhs, leaf),
        AffineOp::Mul => " * ",
        AffineOp::Mod => " mod ",
        AffineOp::FloorDiv => " floordiv ",
        AffineOp::CeilDiv => " ceildiv ",
    };
    write_bracketed(out, lhs, is_sum(lhs), leaf)?;
    out.write_str(operator)?;
    write_bracketed(out, rhs, matches!(rhs, AffineExpr::Binary(..)), leaf)
}

fn write_sum(
    out: &mut dyn Write,
    lhs: &AffineExpr,
    rhs: &AffineExpr,
    leaf: &mut Leaf<'_>,
) -> Result {
    write_expr(out, lhs, leaf)?;
    let factor = match rhs {
        AffineExpr::Binary(AffineOp::Mul, sides) => sides.1.constant(),
        _ => rhs.constant(),
    };
    let subtracts = factor.is_some_and(|factor| factor < 0 && factor != i64::MIN);
    let term = if subtracts { -rhs.clone() } else { rhs.clone() };
    out.write_str(if subtracts { " - " } else { " + " })?;
    write_bracketed(out, &term, is_sum(&term), leaf)
}

fn is_sum(expr: &AffineExpr) -> bool {
    matches!(expr, AffineExpr::Binary(AffineOp::Add, _))
}

fn write_bracketed(
    out: &mut dyn Write,
    expr: &AffineExpr,
    brackets: bool,
    leaf: &mut Leaf<'_>,
) -> Result {
    out.write_str(if brackets { "(" } else { "" })?;
    write_expr(out, expr, leaf)?;
    out.write_str(if brackets { ")" } else { "" })
}

impl Display for AffineExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write_expr(f, self, &mut |out, leaf| match leaf {
            Self::Symbol(at) => write!(out, "s{at}"),
            _ => write!(out, "d{}", leaf.dim().unwrap_or(0)),
        })
    }
}

fn write_head(f: &mut Formatter<'_>, dims: u32, symbols: u32) -> Result {
    write!(f, "({})", Commas((0..dims).map(AffineExpr::Dim)))?;
    if symbols > 0 {
        write!(f, "[{}]", Commas((0..symbols).map(AffineExpr::Symbol)))?;
    }
    Ok(())
}

/// Without `affine_map<`.
impl Display for AffineMap {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write_head(f, self.dims, self.symbols)?;
        write!(f, " -> ({})", Commas(&self.results[..]))
    }
}

/// Without `affine_set<`.
impl Display for IntegerSet {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write_head(f, self.dims, self.symbols)?;
        write!(f, " : ({})", Commas(&self.constraints[..]))
    }
}

impl Display for SetConstraint {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Zero(expr) => write!(f, "{expr} == 0"),
            Self::NotNegative(expr) => write!(f, "{expr} >= 0"),
        }
    }
}
