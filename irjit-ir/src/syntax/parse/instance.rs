//! What a generic text means in one instance: its aliases, the signs in signatures, and its casts.

use super::{Argument, Parser};
use crate::diagnostic::Diagnostic;
use crate::dialects::{Arith, OpKind};
use crate::generic::Binding;
use crate::interface::Scalar;
use crate::interface::attributes::{UNSIGNED, holds_signless, parts, unsigned_parts};
use crate::ir::{Attr, FloatKind, NewOp, Op, Type};
use crate::syntax::Parsed;
use crate::table::Traits;
use std::cmp::Ordering;

#[derive(Default)]
pub(super) struct Instance<'a> {
    bindings: &'a [Binding],
    /// The position of a parameter for each time that the text so far names one.
    mentions: Vec<usize>,
    /// The sign of each type so far. A function type has those of its [`parts`].
    signs: Vec<Sign>,
}

/// Whether a type is unsigned, if it names a parameter, which then decides.
pub(super) type Sign = Option<bool>;

impl Instance<'_> {
    pub(super) fn binds(&self, alias: &str) -> bool {
        self.bindings.iter().any(|binding| binding.alias() == alias)
    }

    pub(super) fn mention(&mut self, parameters: &[usize]) {
        self.mentions.extend(parameters);
    }

    pub(super) fn mark(&self) -> usize {
        self.mentions.len()
    }

    /// The parameters that have been named since a mark, in the order of their first mentions.
    pub(super) fn since(&self, mark: usize) -> Vec<usize> {
        let mut distinct = Vec::new();
        for parameter in &self.mentions[mark..] {
            if !distinct.contains(parameter) {
                distinct.push(*parameter);
            }
        }
        distinct
    }

    pub(super) fn sign_mark(&self) -> usize {
        self.signs.len()
    }

    pub(super) fn signs_since(&self, mark: usize) -> &[Sign] {
        &self.signs[mark..]
    }

    /// Repeats the signs of an alias.
    pub(super) fn add_signs(&mut self, signs: &[Sign]) {
        self.signs.extend(signs);
    }

    /// Notes the sign of `ty`, which began at these marks.
    pub(super) fn note_sign(&mut self, ty: &Type, mark: usize, sign_mark: usize) {
        if !self.bindings.is_empty() && ty.as_function().is_none() {
            self.signs.truncate(sign_mark);
            let is_unsigned = self.names_unsigned_since(mark) && holds_signless(ty);
            self.signs.push((self.mark() > mark).then_some(is_unsigned));
        }
    }

    fn names_unsigned_since(&self, mark: usize) -> bool {
        self.mentions[mark..].iter().any(|&position| self.bindings[position].is_unsigned())
    }

    /// The first parameter that has been named since a mark.
    fn first_since(&self, mark: usize) -> Option<&Binding> {
        self.mentions.get(mark).map(|&position| &self.bindings[position])
    }
}

impl<'a> Parser<'a> {
    pub(super) fn bind(&mut self, bindings: &'a [Binding]) {
        self.instance.bindings = bindings;
        for (position, binding) in bindings.iter().enumerate() {
            self.aliases.define_parameter(binding.alias(), position, signless(binding.ty));
        }
    }

    /// An argument or a result. Each part of its type that names a parameter takes its sign from that.
    pub(super) fn signed(&mut self, parse: fn(&mut Self) -> Parsed<Argument>) -> Parsed<Argument> {
        let mark = self.instance.sign_mark();
        let mut argument = parse(self)?;
        let (Argument { ty, attrs, .. }, signs) = (&mut argument, self.instance.signs_since(mark));
        // The types in its attributes come after its own.
        if signs.iter().take(parts(ty).len()).any(Option::is_some)
            && let Some(written) = unsigned_parts(attrs.get(UNSIGNED), ty)
        {
            let unsigned: Vec<_> =
                signs.iter().zip(written).map(|(sign, written)| sign.unwrap_or(written)).collect();
            if !unsigned.contains(&true) {
                attrs.remove(UNSIGNED);
            } else if unsigned_parts(Some(&Attr::Unit), ty).as_ref() == Some(&unsigned) {
                attrs.set(UNSIGNED, Attr::Unit);
            } else {
                attrs.set(UNSIGNED, Attr::array(unsigned.into_iter().map(Attr::bool)));
            }
        }
        Ok(argument)
    }

    /// Fits the op that was just parsed to the parameters that it has named since `mark`, and gives
    /// the op whose results the text names.
    pub(super) fn instantiate(&mut self, op: Op, mark: usize) -> Parsed<Op> {
        let Some(first) = self.instance.first_since(mark) else { return Ok(op) };
        let has_no_sign = first.is_unsigned() || first.ty == Scalar::Bool;
        let operation = &self.module[op];
        if types_carry_signs(operation.kind) && self.instance.names_unsigned_since(mark) {
            let what = format!("`{}` on a type parameter that is unsigned", operation.kind);
            return Err(Diagnostic::unsupported(operation.span, what).with_help(
                "it would take the integers as signed: write a function for each type, as in `ui8`",
            ));
        }
        if operation.def().has(Traits::SYMBOL) {
            self.module.generic_symbols.insert(op, self.instance.since(mark));
        }
        Ok(self.fit_cast(op, has_no_sign))
    }

    /// If `op` is a cast between widths, makes it go the way that its types do.
    fn fit_cast(&mut self, op: Op, has_no_sign: bool) -> Op {
        let cast = &self.module[op];
        let (OpKind::Arith(written), &[operand], &[result]) =
            (cast.kind, &cast.operands[..], &cast.results[..])
        else {
            return op;
        };
        let (from, to) = (self.module.ty(operand).clone(), self.module.ty(result).clone());
        let (is_kind, widen, narrow): (fn(&Type) -> bool, _, _) = match written {
            Arith::ExtF | Arith::TruncF => (Type::is_float, Arith::ExtF, Arith::TruncF),
            Arith::ExtSI | Arith::ExtUI => (Type::is_signless_int, written, Arith::TruncI),
            Arith::TruncI if has_no_sign => (Type::is_signless_int, Arith::ExtUI, written),
            Arith::TruncI => (Type::is_signless_int, Arith::ExtSI, written),
            _ => return op,
        };
        if !is_kind(from.element()) || !is_kind(to.element()) {
            return op;
        }
        self.module[op].kind = match from.element().width().cmp(&to.element().width()) {
            Ordering::Less => widen,
            Ordering::Greater => narrow,
            Ordering::Equal if from.element() == to.element() => Arith::Bitcast,
            // Between `f16` and `bf16`, by way of a type that holds both.
            Ordering::Equal => {
                self.module[op].kind = widen.into();
                self.module[result].ty = to.with_element(Type::F32);
                let span = self.module[op].span;
                let last = self.append(NewOp::new(narrow).operand(result).result(to), span);
                // It is the one that rounds.
                self.module[last].attrs = std::mem::take(&mut self.module[op].attrs);
                return last;
            }
        }
        .into();
        op
    }
}

/// Whether the op reads an integer's sign from its type, in which no sign means a signed one.
fn types_carry_signs(kind: OpKind) -> bool {
    matches!(kind.name().split_once('.'), Some(("stablehlo" | "chlo", _)))
}

fn signless(scalar: Scalar) -> Type {
    match scalar {
        Scalar::Bool => Type::I1,
        Scalar::Usize => Type::Index,
        Scalar::F16 => Type::Float(FloatKind::F16),
        Scalar::BF16 => Type::Float(FloatKind::BF16),
        Scalar::F32 => Type::F32,
        Scalar::F64 => Type::F64,
        integer => Type::int(8 * integer.size() as u32),
    }
}
