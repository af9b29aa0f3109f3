//! Affine expressions, maps and sets.

use super::{Operand, Parser};
use crate::diagnostic::{Diagnostic, nearest};
use crate::ir::{AffineExpr, AffineMap, AffineOp, IntegerSet, SetConstraint};
use crate::limits::{MAX_AFFINE_DEPTH, MAX_AFFINE_INPUTS};
use crate::source::Span;
use crate::syntax::Parsed;

/// The values that expressions name, in the order in which they first come.
#[derive(Clone, Debug, Default)]
pub struct AffineOperands {
    /// Those written `%i`.
    pub dims: Vec<Operand>,
    /// Those written `symbol(%n)`.
    pub symbols: Vec<Operand>,
}

impl AffineOperands {
    /// The map that gives `results`, with its operands.
    pub fn into_map(self, results: Vec<AffineExpr>) -> (AffineMap, Vec<Operand>) {
        let (dims, symbols) = (self.dims.len() as u32, self.symbols.len() as u32);
        (AffineMap { dims, symbols, results: results.into() }, [self.dims, self.symbols].concat())
    }
}

/// What the leaves of an expression are.
enum Leaves<'a, 'v> {
    /// Names from the head of a map or set, of which the first `dims` are dimensions.
    Declared {
        names: Vec<&'a str>,
        dims: usize,
    },
    Values(&'v mut AffineOperands),
}

/// An expression, with what would otherwise take a walk to learn.
struct Term {
    expr: AffineExpr,
    depth: usize,
    has_dims: bool,
}

impl Term {
    fn leaf(expr: AffineExpr) -> Self {
        Self { has_dims: expr.dim().is_some(), depth: 0, expr }
    }

    fn combine(self, op: AffineOp, rhs: Self) -> Self {
        let (depth, has_dims) = (self.depth.max(rhs.depth) + 1, self.has_dims || rhs.has_dims);
        match AffineExpr::binary(op, self.expr, rhs.expr) {
            expr @ AffineExpr::Binary(..) => Self { expr, depth, has_dims },
            leaf => Self::leaf(leaf),
        }
    }

    fn negated(self) -> Self {
        self.combine(AffineOp::Mul, Self::leaf(AffineExpr::Const(-1)))
    }
}

/// Adds from the left; but a long sum by halves, so that its tree stays shallow.
fn sum(mut terms: Vec<Term>, by_halves: bool) -> Term {
    if by_halves && terms.len() > 2 {
        let right = terms.split_off(terms.len() / 2);
        return sum(terms, true).combine(AffineOp::Add, sum(right, true));
    }
    let total = terms.into_iter().reduce(|total, term| total.combine(AffineOp::Add, term));
    total.unwrap_or(Term::leaf(AffineExpr::Const(0)))
}

impl<'a> Parser<'a> {
    /// `(d0)[s0] -> (d0 + s0)`, without `affine_map<`.
    pub fn affine_map(&mut self) -> Parsed<AffineMap> {
        let (mut leaves, dims, symbols) = self.affine_head()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| Ok(p.affine_sum(&mut leaves)?.expr))?;
        Ok(AffineMap { dims, symbols, results: results.into() })
    }

    /// `(d0)[s0] : (d0 >= s0)`, without `affine_set<`.
    pub fn integer_set(&mut self) -> Parsed<IntegerSet> {
        let (mut leaves, dims, symbols) = self.affine_head()?;
        self.expect(":")?;
        let mut constraints = self.list("(", ")", |p| p.affine_constraint(&mut leaves))?;
        if constraints.is_empty() {
            constraints.push(SetConstraint::Zero(AffineExpr::Const(0)));
        }
        Ok(IntegerSet { dims, symbols, constraints: constraints.into() })
    }

    /// `%i + symbol(%n)`. Values that `operands` lacks are added to it.
    pub fn affine_expr_of_values(&mut self, operands: &mut AffineOperands) -> Parsed<AffineExpr> {
        Ok(self.affine_sum(&mut Leaves::Values(operands))?.expr)
    }

    /// `[%i + 1, symbol(%n)]`, with any brackets: a map and its operands.
    pub fn affine_map_of_values(
        &mut self,
        open: &str,
        close: &str,
    ) -> Parsed<(AffineMap, Vec<Operand>)> {
        let mut operands = AffineOperands::default();
        let results = self.list(open, close, |p| p.affine_expr_of_values(&mut operands))?;
        Ok(operands.into_map(results))
    }

    fn affine_head(&mut self) -> Parsed<(Leaves<'a, 'static>, u32, u32)> {
        let mut names = Vec::new();
        let mut declare = |p: &mut Self| {
            let span = p.here();
            let name = p.word()?;
            if names.contains(&name) {
                return Err(Diagnostic::invalid(span, format!("`{name}` is declared twice")));
            }
            names.push(name);
            check_inputs(names.len(), span)
        };
        let dims = self.list("(", ")", &mut declare)?.len();
        let symbols = if self.at("[") { self.list("[", "]", declare)?.len() } else { 0 };
        Ok((Leaves::Declared { names, dims }, dims as u32, symbols as u32))
    }

    fn affine_constraint(&mut self, leaves: &mut Leaves<'a, '_>) -> Parsed<SetConstraint> {
        let lhs = self.affine_sum(leaves)?.expr;
        let relation = self.eat_one_of(&[">", "<", "="]).filter(|_| self.eat("="));
        let relation = relation.ok_or_else(|| self.expected("`>=`, `<=` or `==`"))?;
        let rhs = self.affine_sum(leaves)?.expr;
        Ok(match relation {
            ">" => SetConstraint::NotNegative(lhs - rhs),
            "<" => SetConstraint::NotNegative(rhs - lhs),
            _ => SetConstraint::Zero(lhs - rhs),
        })
    }

    fn affine_sum(&mut self, leaves: &mut Leaves<'a, '_>) -> Parsed<Term> {
        const LONG: usize = 64;
        let span = self.here();
        let mut terms = vec![self.affine_product(leaves)?];
        while let Some(sign) = self.eat_one_of(&["+", "-"]) {
            let term = self.affine_product(leaves)?;
            terms.push(if sign == "-" { term.negated() } else { term });
        }
        let long = terms.len() > LONG;
        check_depth(sum(terms, long), span)
    }

    fn affine_product(&mut self, leaves: &mut Leaves<'a, '_>) -> Parsed<Term> {
        let mut product = self.affine_factor(leaves)?;
        loop {
            let mark = self.mark();
            let op = match self.eat_one_of(&["*", "mod", "floordiv", "ceildiv"]) {
                None => return Ok(product),
                Some("*") => AffineOp::Mul,
                Some("mod") => AffineOp::Mod,
                Some("floordiv") => AffineOp::FloorDiv,
                Some(_) => AffineOp::CeilDiv,
            };
            let span = self.since(mark);
            let factor = self.affine_factor(leaves)?;
            if factor.has_dims && (product.has_dims || op != AffineOp::Mul) {
                let side = if op == AffineOp::Mul { "one side" } else { "the right side" };
                let message = format!("this is not affine: {side} must be free of dimensions");
                return Err(Diagnostic::invalid(span, message));
            }
            product = check_depth(product.combine(op, factor), span)?;
        }
    }

    fn affine_factor(&mut self, leaves: &mut Leaves<'a, '_>) -> Parsed<Term> {
        if self.eat("(") {
            let inner = self.nested(|p| p.affine_sum(leaves))?;
            return self.expect(")").map(|()| inner);
        }
        if self.peek() == b'-' && !self.byte(self.next + 1).is_ascii_digit() && self.eat("-") {
            return self.nested(|p| p.affine_factor(leaves)).map(Term::negated);
        }
        self.affine_leaf(leaves).map(Term::leaf)
    }

    fn affine_leaf(&mut self, leaves: &mut Leaves<'a, '_>) -> Parsed<AffineExpr> {
        let span = self.here();
        match leaves {
            _ if self.at_number() => self.integer().map(AffineExpr::Const),
            Leaves::Values(operands) if self.eat("symbol") => {
                self.expect("(")?;
                let at = self.affine_operand(&mut operands.symbols)?;
                self.expect(")").map(|()| AffineExpr::Symbol(at))
            }
            Leaves::Values(operands) => {
                self.affine_operand(&mut operands.dims).map(AffineExpr::Dim)
            }
            Leaves::Declared { names, dims } => {
                let word = self.word().map_err(|_| self.expected("an affine expression"))?;
                match names.iter().position(|&name| name == word) {
                    Some(at) if at < *dims => Ok(AffineExpr::Dim(at as u32)),
                    Some(at) => Ok(AffineExpr::Symbol((at - *dims) as u32)),
                    None => Err(Diagnostic::invalid(span, format!("`{word}` is not declared"))
                        .suggesting(nearest(word, names.iter().copied()))),
                }
            }
        }
    }

    fn affine_operand(&mut self, known: &mut Vec<Operand>) -> Parsed<u32> {
        let span = self.here();
        let operand = self.operand()?;
        let at = known.iter().position(|&it| self.same_operand(it, operand)).unwrap_or(known.len());
        if at == known.len() {
            known.push(operand);
        }
        check_inputs(known.len(), span).map(|()| at as u32)
    }
}

fn check_depth(term: Term, span: Span) -> Parsed<Term> {
    if term.depth <= MAX_AFFINE_DEPTH {
        return Ok(term);
    }
    let message = format!("an affine expression beyond the limit of {MAX_AFFINE_DEPTH} levels");
    Err(Diagnostic::unsupported(span, message))
}

fn check_inputs(count: usize, span: Span) -> Parsed {
    if count <= MAX_AFFINE_INPUTS {
        return Ok(());
    }
    let message = format!("an affine map beyond the limit of {MAX_AFFINE_INPUTS} inputs");
    Err(Diagnostic::unsupported(span, message))
}
