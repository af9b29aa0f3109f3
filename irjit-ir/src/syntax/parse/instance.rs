//! What a generic text means in one instance: its aliases, the signs in signatures, and its casts.

use super::{Argument, Parser};
use crate::dialects::{Arith, OpKind};
use crate::generic::Binding;
use crate::interface::Scalar;
use crate::interface::attributes::{UNSIGNED, holds_signless};
use crate::ir::{Attr, FloatKind, NewOp, Op, Type};
use crate::syntax::Parsed;
use crate::table::Traits;
use std::cmp::Ordering;

#[derive(Default)]
pub(super) struct Instance<'a> {
    bindings: &'a [Binding],
    /// The position of a parameter for each time that the text so far names one.
    mentions: Vec<usize>,
}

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

    /// An argument or a result. If its type names a parameter, that decides its sign.
    pub(super) fn signed(&mut self, parse: fn(&mut Self) -> Parsed<Argument>) -> Parsed<Argument> {
        let mark = self.instance.mark();
        let mut argument = parse(self)?;
        let named = self.instance.since(mark);
        let is_unsigned = named.iter().any(|&at| self.instance.bindings[at].is_unsigned());
        if is_unsigned && holds_signless(&argument.ty) {
            argument.attrs.set(UNSIGNED, Attr::Unit);
        } else if !named.is_empty() && argument.ty.as_function().is_none() {
            argument.attrs.remove(UNSIGNED);
        }
        Ok(argument)
    }

    /// Fits the op that was just parsed to the parameters that it has named since `mark`, and gives
    /// the op whose results the text names.
    pub(super) fn instantiate(&mut self, op: Op, mark: usize) -> Op {
        let Some(is_unsigned) = self.instance.first_since(mark).map(Binding::is_unsigned) else {
            return op;
        };
        if self.module[op].def().has(Traits::SYMBOL) {
            self.module.generic_symbols.insert(op, self.instance.since(mark));
        }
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
            Arith::TruncI if is_unsigned => (Type::is_signless_int, Arith::ExtUI, written),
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
                return self.append(NewOp::new(narrow).operand(result).result(to), span);
            }
        }
        .into();
        op
    }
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
