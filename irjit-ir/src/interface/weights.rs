//! Arguments that are given once, and not on every call.

use super::attributes::WEIGHT;
use super::{Access, Boundary, Kernel, Signature};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{Name, Operation};

/// The positions of the arguments of `function` that have `irjit.weight`, each with its key if the
/// attribute gives one.
pub(super) fn marked(function: &Operation) -> Vec<(usize, Option<Name>)> {
    let count = super::function_type(function).map_or(0, |ty| ty.inputs.len());
    let mark = |at| Some((at, function.arg_attrs(at)?.get(WEIGHT)?.as_str().map(Name::new)));
    (0..count).filter_map(mark).collect()
}

pub(super) fn check_declaration(declaration: &Operation, diagnostics: &mut Diagnostics) {
    if !marked(declaration).is_empty() {
        let message = format!("`{WEIGHT}` goes on an argument of a function with a body");
        diagnostics.push(Diagnostic::invalid(declaration.span, message));
    }
}

impl Kernel {
    /// Whether an argument has `irjit.weight`.
    pub fn has_weights(&self) -> bool {
        !self.weights.is_empty()
    }

    /// The positions of the arguments that have `irjit.weight`, in order.
    pub fn marked_weights(&self) -> Vec<usize> {
        self.weights.iter().map(|&(position, _)| position).collect()
    }

    /// As [`Self::marked_weights`], with each argument that could be marked and whose name is a key.
    pub fn weights_among(&self, is_key: impl Fn(&str) -> bool) -> Vec<usize> {
        let params = self.signature.as_ref().map_or(&[][..], |signature| &signature.params);
        let is_weight = |&at: &usize| {
            let could_be =
                matches!(params[at], Boundary::Array { shape: Some(_), access: Access::Read, .. });
            self.mark(at).is_some() || could_be && is_key(&self.param_names[at])
        };
        (0..params.len()).filter(is_weight).collect()
    }

    /// The names and the signature that are left for each call, without the arguments at the sorted
    /// positions `weights`.
    pub fn without(&self, weights: &[usize]) -> Result<(Vec<&Name>, Signature), &Diagnostic> {
        let Signature { params, results } = self.signature.as_ref()?;
        let passed = (0..params.len()).filter(|at| weights.binary_search(at).is_err());
        let (names, params) = passed.map(|at| (&self.param_names[at], params[at].clone())).unzip();
        Ok((names, Signature { params, results: results.clone() }))
    }

    /// The name of the type that stands for it once it has its weights, in upper camel case.
    pub fn type_name(&self) -> String {
        let words = self.name.split(|it: char| !it.is_alphanumeric()).flat_map(|word| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
        });
        words.collect()
    }

    /// The key under which the argument at `position` is looked up, if it is a weight.
    pub fn key(&self, position: usize) -> &str {
        self.mark(position).and_then(Option::as_ref).unwrap_or(&self.param_names[position])
    }

    /// Whether the IR leaves it open if the integers of the argument at `position` have a sign.
    pub fn is_signless(&self, position: usize) -> bool {
        self.ty.as_function().is_some_and(|ty| ty.inputs[position].element().is_signless_int())
    }

    fn mark(&self, position: usize) -> Option<&Option<Name>> {
        let found = self.weights.binary_search_by_key(&position, |&(at, _)| at);
        found.ok().map(|index| &self.weights[index].1)
    }

    pub(super) fn check_weights(&self, diagnostics: &mut Diagnostics) {
        for &(position, _) in self.weights.iter().filter(|it| self.access[it.0] == Access::Write) {
            let (name, symbol) = (&self.param_names[position], &self.symbol);
            let message = format!("`%{name}` has `{WEIGHT}`, but `@{symbol}` may write it");
            let help = "all calls share a weight, so copy it before you change it";
            diagnostics.push(Diagnostic::invalid(self.span, message).with_help(help));
        }
    }
}
