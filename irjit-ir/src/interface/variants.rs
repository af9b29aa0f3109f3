//! The values that `irjit.specialize = […]` lists, for which variants are pre-lowered.

use super::attributes::SPECIALIZE;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::generic::combinations;
use crate::ir::{Attr, Operation, Type};
use crate::limits::MAX_INSTANCES;
use irjit_abi::artifact::{Digest, DigestBuilder};

/// A value for each argument that lists some, after that argument's position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant(pub Vec<(usize, i128)>);

impl Variant {
    /// What stands for the hash of the module in the keys of this variant's artifacts. Published
    /// crates hold those, so it must never change.
    pub fn digest(&self, module: Digest) -> Digest {
        let mut digest = DigestBuilder::new("irjit variant");
        digest.field(module.0);
        for (position, value) in &self.0 {
            digest.field(format!("{position}={value}"));
        }
        digest.finish()
    }
}

/// The distinct values of a list for an argument of type `ty`, as its bytes read with a sign.
pub(super) fn values(list: &Attr, ty: &Type) -> Option<Vec<i128>> {
    let width = ty.width().filter(|_| ty.is_int_or_index())?.clamp(1, 128);
    let spare = 128 - width;
    let value = |item: &Attr| {
        let &Attr::Int(value, _) = item else { return None };
        let signed = value << spare >> spare;
        let fits = signed == value || value >> (width - 1) == 1;
        fits.then_some(if width == 1 { -signed } else { signed })
    };
    let mut values = list.as_array()?.iter().map(value).collect::<Option<Vec<_>>>()?;
    values.sort_unstable();
    values.dedup();
    (!values.is_empty()).then_some(values)
}

/// Every combination of the values that the arguments of `function` list.
pub(super) fn listed(function: &Operation, diagnostics: &mut Diagnostics) -> Vec<Variant> {
    let ty = super::function_type(function).unwrap_or_default();
    let lists = ty.inputs.iter().enumerate().filter_map(|(position, ty)| {
        let values = values(function.arg_attrs(position)?.get(SPECIALIZE)?, ty)?;
        Some(values.into_iter().map(|value| (position, value)).collect())
    });
    let Some(all) = combinations(&lists.collect::<Vec<_>>()) else {
        let message = format!("`{SPECIALIZE}` beyond the limit of {MAX_INSTANCES} combinations");
        diagnostics.push(Diagnostic::unsupported(function.span, message));
        return Vec::new();
    };
    all.into_iter().filter(|values| !values.is_empty()).map(Variant).collect()
}
