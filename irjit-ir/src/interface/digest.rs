//! The hash that ties compiled code to a module's text and interface.
//!
//! Published crates hold artifacts under these hashes, so what goes into one must never change.
//! The interface is part of it because Rust's safety rests on it: if a later release saw another
//! interface in the same text, the old code would no longer be found.

use super::{Access, Boundary, Element, Provider, Scalar, Signature};
use crate::{Diagnostic, Program};
use irjit_abi::artifact::{Digest, DigestBuilder};

impl Program {
    /// The hash of the text and the interface. The file's name and line endings do not count.
    pub fn digest(&self) -> Digest {
        let mut digest = DigestBuilder::new("irjit module");
        match self.source.text() {
            text if text.contains('\r') => digest.field(text.replace("\r\n", "\n")),
            text => digest.field(text),
        };
        for binding in self.source.bindings() {
            digest.field(binding.to_string());
        }
        for kernel in self.interface.kernels.iter().filter(|kernel| kernel.public) {
            let safety = if kernel.hazard.is_some() { "unsafe" } else { "safe" };
            digest.field(kernel.symbol.as_str()).field(safety).field(spell(&kernel.signature));
        }
        for import in &self.interface.imports {
            digest.field(import.symbol.as_str()).field(match &import.provider {
                Provider::Builtin(_) => "built in".to_owned(),
                Provider::Host(signature) => spell(signature),
                Provider::C => "C".to_owned(),
            });
        }
        digest.finish()
    }
}

fn spell(signature: &Result<Signature, Diagnostic>) -> String {
    signature.as_ref().map(spell_signature).unwrap_or_default()
}

fn spell_signature(Signature { params, results }: &Signature) -> String {
    let list = |types: &[Boundary]| types.iter().map(spell_type).collect::<Vec<_>>().join(",");
    format!("({})({})", list(params), list(results))
}

/// Sizes are left out: compiled code checks them itself.
fn spell_type(ty: &Boundary) -> String {
    match ty {
        Boundary::Value(element) => spell_element(element),
        Boundary::Array { element, shape, access } => {
            let access = if *access == Access::Write { "write" } else { "read" };
            let rank = shape.as_ref().map_or("*".to_owned(), |shape| shape.len().to_string());
            format!("{access} {rank} {}", spell_element(element))
        }
        Boundary::Function(signature) => spell_signature(signature),
    }
}

fn spell_element(element: &Element) -> String {
    match element {
        Element::Scalar(scalar) => spell_scalar(*scalar).to_owned(),
        Element::Complex(part) => format!("complex {}", spell_scalar(*part)),
        Element::Vector(lane, lengths) => {
            let lane = spell_scalar(*lane).to_owned();
            lengths.iter().fold(lane, |text, length| format!("{text} {length}"))
        }
    }
}

fn spell_scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "Bool",
        Scalar::I8 => "I8",
        Scalar::I16 => "I16",
        Scalar::I32 => "I32",
        Scalar::I64 => "I64",
        Scalar::I128 => "I128",
        Scalar::U8 => "U8",
        Scalar::U16 => "U16",
        Scalar::U32 => "U32",
        Scalar::U64 => "U64",
        Scalar::U128 => "U128",
        Scalar::Usize => "Usize",
        Scalar::F16 => "F16",
        Scalar::BF16 => "BF16",
        Scalar::F32 => "F32",
        Scalar::F64 => "F64",
    }
}
