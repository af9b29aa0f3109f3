//! The targets of `custom_call` that are built in. Any other is a Rust function.

use super::verify::{contraction, control, has_shape, numeric, window};
use super::{ARRAY, BOOLS, INDICES, INEXACT};
use crate::dialects::{Expect, complex::part_of};
use crate::ir::{Attr, Extent, Operation, Type};
use crate::require;
use crate::verify::{Subject, Verdict};

/// A `custom_call` that irjit carries out itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// An op of the `check` dialect.
    Expect(Expect),
    /// A condition of `jax.export` on symbolic sizes.
    ShapeAssertion,
    /// A hint on placement, which gives its operand back.
    Annotation,
    /// A `reduce_window` whose five lists are operands.
    DynamicReduceWindow,
    /// A `chlo.top_k` whose `k` is an operand.
    DynamicTopK,
    /// The first elements in the order of a comparator, which XLA may approximate on other devices.
    ApproxTopK,
    /// A routine of LAPACK, as jaxlib calls it.
    Lapack(Lapack),
}

/// The routines of LAPACK that are built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lapack {
    /// Cholesky factorisation.
    Potrf,
    /// LU factorisation with row pivoting.
    Getrf,
    /// A triangular solve.
    Trsm,
    /// QR factorisation, as Householder reflectors.
    Geqrf,
    /// The product of such reflectors.
    Orgqr,
    /// The eigenvalues and eigenvectors of a Hermitian matrix.
    Syevd,
    /// Singular value decomposition.
    Gesdd,
    /// A tridiagonal solve.
    Gtsv,
}

impl Target {
    /// The target with this name.
    pub fn called(name: &str) -> Option<Self> {
        Some(match name {
            "check.expect_eq" => Self::Expect(Expect::Eq),
            "check.expect_almost_eq" => Self::Expect(Expect::AlmostEq),
            "check.expect_close" => Self::Expect(Expect::Close),
            "shape_assertion" => Self::ShapeAssertion,
            "Sharding" | "LayoutConstraint" | "annotate_device_placement" => Self::Annotation,
            "stablehlo.dynamic_reduce_window" => Self::DynamicReduceWindow,
            "stablehlo.dynamic_top_k" => Self::DynamicTopK,
            "ApproxTopK" | "stablehlo.dynamic_approx_top_k" => Self::ApproxTopK,
            _ => {
                let typed = name.strip_prefix("lapack_")?.strip_suffix("_ffi")?;
                Self::Lapack(match typed.strip_prefix(['s', 'd', 'c', 'z'])? {
                    "potrf" => Lapack::Potrf,
                    "getrf" => Lapack::Getrf,
                    "trsm" => Lapack::Trsm,
                    "geqrf" => Lapack::Geqrf,
                    "orgqr" | "ungqr" => Lapack::Orgqr,
                    "syevd" | "heevd" => Lapack::Syevd,
                    "gesdd" | "gesvd" => Lapack::Gesdd,
                    "gtsv" => Lapack::Gtsv,
                    _ => return None,
                })
            }
        })
    }
}

impl Lapack {
    /// The letter that a call gives for one of the routine's options, such as `L` for `uplo`.
    pub fn option(call: &Operation, name: &str) -> Option<char> {
        Some(char::from(u8::try_from(configured(call, name)?).ok()?))
    }
}

/// A number in the `backend_config` of a call.
pub fn configured(call: &Operation, name: &str) -> Option<i64> {
    let configs = ["mhlo.backend_config", "backend_config"].map(|it| call.attrs.get(it));
    configs.into_iter().flatten().filter_map(Attr::as_dict).find_map(|it| it.int(name))
}

pub(super) fn verify(op: &Subject<'_>) -> Verdict {
    let name = op.attrs.str("call_target_name").unwrap_or_default();
    require!(op, !name.is_empty() && !name.contains('\0'), "needs the name of its target");
    let Some(target) = Target::called(name) else {
        return match op.attrs.has("computation") {
            true => Err(op.unsupported(format!("of `@{name}` with `called_computations`"))),
            false => Ok(()),
        };
    };
    let on_tensors = op.operands.iter().chain(&op.results).all(|&it| (ARRAY.accepts)(op.ty(it)));
    require!(op, on_tensors, "of `@{name}` needs tensors");
    let counts = |operands: usize, results: usize| {
        let fits = op.operands.len() == operands && op.results.len() == results;
        require!(op, fits, "of `@{name}` needs {operands} operands and {results} results");
        Ok(())
    };
    match target {
        Target::Expect(_) => counts(2, 0).and_then(|()| numeric::expectation(op)),
        Target::Annotation => counts(1, 1).and_then(|()| numeric::same_elements(op)),
        Target::ShapeAssertion => {
            counts(op.operands.len().max(1), 0)?;
            let fits = |(at, &it)| {
                op.ty(it).rank() == 0 && (if at == 0 { BOOLS } else { INDICES }.accepts)(op.ty(it))
            };
            require!(
                op,
                op.operands.iter().enumerate().all(fits),
                "needs a condition, then scalars"
            );
            Ok(())
        }
        Target::DynamicReduceWindow => {
            counts(2 * op.results.len().max(1) + 5, op.results.len().max(1))?;
            window::dynamic_reduce_window(op)
        }
        Target::DynamicTopK => {
            counts(2, 2)?;
            let k = op.ty(op.operands[1]);
            require!(op, k.rank() == 0 && (INDICES.accepts)(k), "needs a scalar integer for `k`");
            control::top_k(op)
        }
        Target::ApproxTopK => {
            let count = op.results.len().max(1);
            counts(op.operands.len().clamp(2 * count, 2 * count + 1), count)?;
            control::approx_top_k(op)
        }
        Target::Lapack(routine) => {
            match routine {
                Lapack::Potrf | Lapack::Geqrf => counts(1, 2)?,
                Lapack::Getrf | Lapack::Syevd => counts(1, 3)?,
                Lapack::Gesdd => counts(1, 5)?,
                Lapack::Gtsv => counts(4, 5)?,
                Lapack::Orgqr => counts(2, 1)?,
                // Older exports pass a factor as well.
                Lapack::Trsm => counts(op.operands.len().clamp(2, 3), 1)?,
            }
            lapack(op, routine)
        }
    }
}

fn lapack(op: &Subject<'_>, routine: Lapack) -> Verdict {
    let matrix = op.ty(op.operands[if routine == Lapack::Gtsv { 3 } else { 0 }]);
    let (true, [batch @ .., rows, columns]) = ((INEXACT.accepts)(matrix), matrix.shape()) else {
        return Err(op.invalid(format!("needs matrices of floats, but has `{matrix}`")));
    };
    let option = |name, letters: &str| {
        let is_known = Lapack::option(op, name).is_some_and(|it| letters.contains(it));
        require!(op, is_known, "needs its option `{name}` to be a letter of \"{letters}\"");
        Ok(())
    };
    let (element, result) = (matrix.element(), |at: usize| op.ty(op.results[at]));
    let least = Extent::from(rows.known().zip(columns.known()).map(|(m, n)| m.min(n)));
    let diagonal = [batch, &[least]].concat();
    let real = part_of(element).unwrap_or(element.clone());
    if !matches!(routine, Lapack::Trsm | Lapack::Gtsv) {
        has_shape(op, "its result", result(0), matrix.shape(), element)?;
    }
    match routine {
        Lapack::Potrf => {
            option("uplo", "LU")?;
            require!(op, rows.admits(*columns), "needs square matrices");
            has_shape(op, "its status", result(1), batch, &Type::I32)
        }
        Lapack::Getrf => {
            has_shape(op, "its pivots", result(1), &diagonal, &Type::I32)?;
            has_shape(op, "its status", result(2), batch, &Type::I32)
        }
        Lapack::Geqrf => has_shape(op, "its factors", result(1), &diagonal, element),
        Lapack::Orgqr => {
            let factors = [batch, &[Extent::Dynamic]].concat();
            has_shape(op, "its factors", op.ty(op.operands[1]), &factors, element)
        }
        Lapack::Syevd => {
            option("uplo", "LU").and_then(|()| option("mode", "VN"))?;
            require!(op, rows.admits(*columns), "needs square matrices");
            has_shape(op, "its eigenvalues", result(1), &diagonal, &real)?;
            has_shape(op, "its status", result(2), batch, &Type::I32)
        }
        Lapack::Gesdd => {
            option("mode", "ASN")?;
            let [left, right] = match Lapack::option(op, "mode") {
                Some('A') => [*rows, *columns],
                Some('S') => [least; 2],
                _ => [Extent::Dynamic; 2],
            };
            has_shape(op, "its singular values", result(1), &diagonal, &real)?;
            for (at, sides) in [(2, [*rows, left]), (3, [right, *columns])] {
                has_shape(op, "its vectors", result(at), &[batch, &sides].concat(), element)?;
            }
            has_shape(op, "its status", result(4), batch, &Type::I32)
        }
        Lapack::Gtsv => {
            let band = [batch, &[*rows]].concat();
            for &it in op.operands[..3].iter().chain(&op.results[..3]) {
                has_shape(op, "each diagonal", op.ty(it), &band, element)?;
            }
            has_shape(op, "its solution", result(3), matrix.shape(), element)?;
            has_shape(op, "its status", result(4), batch, &Type::I32)
        }
        Lapack::Trsm => {
            let options = [("side", "LR"), ("uplo", "LU"), ("trans_x", "NTC"), ("diag", "NU")];
            options.into_iter().try_for_each(|(name, letters)| option(name, letters))?;
            if let Some(&factor) = op.operands.get(2) {
                has_shape(op, "its factor", op.ty(factor), &[], element)?;
            }
            contraction::solves(op, Lapack::option(op, "side") == Some('L'))
        }
    }
}
