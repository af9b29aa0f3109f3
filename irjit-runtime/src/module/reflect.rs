//! A program's interface, in the runtime's own terms.

use crate::acquire::Prelowered;
use crate::call::types::{Signature, Type};
use crate::element::ElementType;
use crate::entry::Entry;
use crate::error::{Error, ErrorKind, Result};
use crate::sync::lock;
use crate::weights::param::WeightParam;
use irjit_ir::interface::{self, Access, Boundary, Element};
use irjit_ir::{Diagnostic, Source};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// A function that Rust can call.
pub(super) struct Function {
    pub(super) is_public: bool,
    pub(super) signature: Signature,
    pub(super) param_names: Vec<String>,
    /// For each parameter and then each result, its sizes if it is a ranked memref or tensor.
    pub(super) shapes: Vec<Option<Vec<Option<usize>>>>,
    pub(super) docs: String,
    /// Why it is not safe, with the place.
    pub(super) hazard: Option<String>,
    pub(super) plain: Entry,
    pub(super) cancellable: Entry,
    /// The function of the arguments that remain, for each choice of weights so far.
    remainders: Mutex<HashMap<Vec<usize>, Arc<Self>>>,
}

impl Function {
    pub(super) fn of(kernel: &interface::Kernel, source: &Source) -> Option<Self> {
        Self::without(kernel, source, &[])
    }

    /// The function of the arguments that are not at the sorted positions `weights`.
    fn without(kernel: &interface::Kernel, source: &Source, weights: &[usize]) -> Option<Self> {
        let (names, signature) = &kernel.without(weights).ok()?;
        let entry = |is_cancellable| {
            let (symbol, name) = (kernel.symbol.to_string(), kernel.name.to_string());
            let is_specialized = !kernel.specialized.is_empty();
            let mut entry = Entry::of(
                symbol.into(),
                name.into(),
                is_specialized,
                is_cancellable,
                Prelowered::NONE,
            );
            entry.weights = Some(weights.to_vec());
            entry.using_gpu(kernel.uses_gpu)
        };
        let docs = kernel.docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
        Some(Self {
            is_public: kernel.public,
            signature: convert(signature),
            param_names: names.iter().map(ToString::to_string).collect(),
            shapes: signature.params.iter().chain(&signature.results).map(shape).collect(),
            docs: docs.collect::<Vec<_>>().join("\n"),
            hazard: kernel
                .hazard
                .as_ref()
                .map(|hazard| format!("{}: {}", source.place(hazard.span), hazard.reason)),
            plain: entry(false),
            cancellable: entry(true),
            remainders: Mutex::default(),
        })
    }

    /// As [`Self::without`], but made once, so that its code is too.
    pub(super) fn remainder(
        &self,
        kernel: &interface::Kernel,
        source: &Source,
        weights: &[usize],
    ) -> Arc<Self> {
        let make = || Self::without(kernel, source, weights).expect("it has a signature").into();
        lock(&self.remainders).entry(weights.to_vec()).or_insert_with(make).clone()
    }

    /// The argument at `position` as a weight, if it can be one. `kernel` is this function's.
    pub(super) fn weight<'f>(
        &'f self,
        kernel: &'f interface::Kernel,
        position: usize,
    ) -> Option<WeightParam<'f>> {
        let Type::View { element, .. } = &self.signature.params[position] else { return None };
        Some(WeightParam {
            key: kernel.key(position),
            element: element.clone(),
            is_signless: kernel.is_signless(position),
            shape: self.shapes[position].as_deref()?,
        })
    }

    pub(super) fn name(&self) -> &str {
        &self.plain.name
    }
}

/// A function's Rust signature, or why it has none.
pub(super) fn signature(
    signature: &Result<interface::Signature, Diagnostic>,
    source: &Source,
) -> Result<Signature> {
    let refused = |why: &Diagnostic| Error::new(ErrorKind::Signature, why.render(source, false));
    signature.as_ref().map(convert).map_err(refused)
}

fn convert(signature: &interface::Signature) -> Signature {
    let params = signature.params.iter().map(|param| boundary(param, false));
    let results = signature.results.iter().map(|result| boundary(result, true));
    Signature { params: params.collect(), results: results.collect() }
}

fn boundary(ty: &Boundary, is_result: bool) -> Type {
    match ty {
        Boundary::Value(value) => Type::Scalar(element(value)),
        Boundary::Function(signature) => Type::Func(convert(signature)),
        Boundary::Array { element: held, shape, access } => {
            let (element, rank) = (element(held), shape.as_ref().map(Vec::len));
            match access {
                _ if is_result => Type::Buffer { element, rank },
                Access::Read => Type::View { element, rank },
                Access::Write => Type::ViewMut { element, rank },
            }
        }
    }
}

fn shape(ty: &Boundary) -> Option<Vec<Option<usize>>> {
    let Boundary::Array { shape: Some(shape), .. } = ty else { return None };
    Some(shape.iter().map(|size| size.known().map(|size| size as usize)).collect())
}

fn element(element: &Element) -> ElementType {
    let scalar = ElementType::of_scalar;
    match element {
        Element::Scalar(number) => scalar(*number),
        Element::Complex(part) => ElementType::Complex(Box::new(scalar(*part))),
        Element::Vector(lane, lengths) => (lengths.iter().rev())
            .fold(scalar(*lane), |inner, &length| ElementType::Vector(Box::new(inner), length)),
    }
}
