//! Older spellings of MLIR, turned into today's as they are parsed. Nothing behind the parser knows
//! of them.
//!
//! The parser calls the functions here at each place where an old text may differ. Each spelling
//! gets one warning, which names the current one.

mod attributes;
mod gpu;
mod linalg;
mod loops;
mod renames;
mod standard;
mod tensor;
mod vector;

pub(crate) use attributes::{alias_value, attribute, eat_entry_colon, enum_case};
pub(crate) use gpu::{capture_launch_arguments, launch_arguments, untyped_reduction};
pub(crate) use standard::{at_bare_label, bare_block_name, names_all_results, scalar_type};

use crate::diagnostic::Diagnostic;
use crate::dialects::{Arith, Func, Linalg, Llvm, MemRef, OpKind, Scf, Tensor, Vector};
use crate::ir::{Attr, NewOp, Op, Type, Value};
use crate::source::Span;
use crate::syntax::{Draft, Parsed, Parser};
use rustc_hash::FxHashMap;
use std::fmt::Display;
use std::sync::LazyLock;

/// What a file has shown of its age. Spellings that would hide mistakes in today's IR are taken
/// only once it has.
#[derive(Default)]
pub(crate) struct Age {
    /// It has a function from before the `func` dialect.
    bare_functions: bool,
    /// It has a `cfgfunc`, an `mlfunc` or an `extfunc`.
    function_kinds: bool,
    /// It has an `scf.reduce` that is no terminator.
    separate_reductions: bool,
    /// It has a `gpu.launch` with `args(…)`.
    launch_arguments: bool,
}

/// The name of an op, where it stands in the text.
#[derive(Clone, Copy)]
pub(crate) struct Spelling<'a> {
    pub(crate) name: &'a str,
    pub(crate) span: Span,
    /// How many results the text names.
    pub(crate) named_results: usize,
}

/// Parses what follows an op's name. If that turns out to be today's syntax, it gives `None`.
type Rewrite = fn(&mut Parser<'_>, Spelling<'_>) -> Parsed<Option<Op>>;

#[derive(Clone, Copy, Default)]
struct Rule {
    /// The op that it has become, if one op takes its operands as they are.
    successor: Option<OpKind>,
    /// How to parse it, if not as its successor.
    rewrite: Option<Rewrite>,
}

fn rule(name: &str) -> Option<Rule> {
    static RULES: LazyLock<FxHashMap<&str, Rule>> = LazyLock::new(|| {
        let mut rules = FxHashMap::<&str, Rule>::default();
        for (old, new) in renames::all() {
            rules.entry(old).or_default().successor = OpKind::from_name(&new);
        }
        let rewrites = [
            standard::REWRITES,
            loops::REWRITES,
            vector::REWRITES,
            tensor::REWRITES,
            linalg::REWRITES,
            gpu::REWRITES,
        ];
        for &(old, rewrite) in rewrites.into_iter().flatten() {
            rules.entry(old).or_default().rewrite = Some(rewrite);
        }
        rules
    });
    RULES.get(name.strip_prefix("std.").unwrap_or(name)).copied()
}

/// Whether an op was once called `name`.
pub(crate) fn is_op_name(name: &str) -> bool {
    rule(name).is_some()
}

/// Parses what follows an op's name, if the op is spelled in an older way.
pub(crate) fn custom_op(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let Some(rule) = rule(old.name) else { return Ok(None) };
    let start = p.checkpoint();
    if let Some(rewrite) = rule.rewrite {
        match rewrite(p, old)? {
            Some(op) => return Ok(Some(op)),
            None => p.restore(start),
        }
    }
    let Some(kind) = rule.successor else { return Ok(None) };
    let mut draft = old.parse_as(p, kind)?;
    p.emit(&mut draft).map(Some)
}

/// The op that the generic form once called `name`.
pub(crate) fn generic_name(p: &mut Parser<'_>, name: &str, span: Span) -> Option<OpKind> {
    let kind = rule(name)?.successor?;
    renamed(p, span, name, kind);
    Some(kind)
}

/// Brings the attributes of an op in the generic form up to date. It was called `name`.
pub(crate) fn generic_attributes(p: &mut Parser<'_>, name: &str, op: &mut Draft, operands: usize) {
    attributes::generic(p, op);
    gpu::generic_launch(p, op, operands);
    linalg::add_transposing_maps(name, op);
}

/// Brings an op up to date once it has been parsed, in either form.
pub(crate) fn draft(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    match op.kind {
        OpKind::Builtin(_) => attributes::drop_old_data_layout(p, op),
        OpKind::Func(Func::Func) | OpKind::Llvm(Llvm::Func) => attributes::no_alias(p, op),
        OpKind::Gpu(_) => gpu::keywords(p, op),
        OpKind::Linalg(Linalg::Map) => linalg::add_output_argument(p, op),
        OpKind::Scf(Scf::Parallel) => loops::gather_reductions(p, op),
        OpKind::Vector(Vector::TransferRead | Vector::TransferWrite) => vector::masked(p, op),
        OpKind::Vector(Vector::Extract | Vector::Insert) => return vector::position(p, op),
        OpKind::Tensor(Tensor::ExpandShape) | OpKind::MemRef(MemRef::ExpandShape) => {
            return tensor::output_shape(p, op);
        }
        _ => {}
    }
    Ok(())
}

impl Spelling<'_> {
    /// Warns that the op is now a `kind`, and begins one.
    fn becomes(self, p: &mut Parser<'_>, kind: impl Into<OpKind>) -> Box<Draft> {
        let mut draft = Box::new(Draft::new(kind, self.span));
        draft.named_results = self.named_results;
        if self.name != draft.kind.name() {
            renamed(p, self.span, self.name, draft.kind);
        }
        draft
    }

    /// Parses the op as if it were called `kind`.
    fn parse_as(self, p: &mut Parser<'_>, kind: impl Into<OpKind>) -> Parsed<Box<Draft>> {
        let mut draft = self.becomes(p, kind);
        p.custom_form(&mut draft).map(|()| draft)
    }
}

fn renamed(p: &mut Parser<'_>, span: Span, old: impl Display, new: impl Display) {
    p.warn_once(Diagnostic::warning(span, format!("`{old}` is now spelled `{new}`")));
}

/// Puts an op with one result before the one that is being parsed.
fn value(p: &mut Parser<'_>, new: NewOp, span: Span) -> Value {
    let op = p.append(new, span);
    p.module[op].result()
}

fn index_constant(p: &mut Parser<'_>, number: i64, span: Span) -> Value {
    value(
        p,
        NewOp::new(Arith::Constant).attr("value", Attr::index(number)).result(Type::Index),
        span,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rename_leads_from_no_op_to_an_op() {
        for (old, new) in renames::all() {
            assert!(OpKind::from_name(old).is_none(), "`{old}` is still an op");
            assert!(OpKind::from_name(&new).is_some(), "`{new}` is no op");
        }
    }
}
