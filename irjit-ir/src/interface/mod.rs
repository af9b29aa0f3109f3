//! What a module looks like from Rust: its functions' signatures, their safety, and its imports.

mod access;
pub mod attributes;
mod builtins;
mod digest;
mod safety;
mod signature;
mod types;
mod variants;
mod weights;

pub use builtins::Builtin;
pub use types::{Access, Boundary, Element, Scalar, Signature};
pub use variants::Variant;

use crate::analysis::symbols::{SymbolGraph, closure};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialects::{Func, Gpu, llvm};
use crate::ir::{Attr, FunctionType, LlvmType, Module, Name, Op, Operation, Type};
use crate::source::{Source, Span};
use crate::table::Traits;
use access::AccessAnalysis;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A module's functions, in the order written.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The functions that have a body, private ones too.
    pub kernels: Vec<Kernel>,
    /// The declarations.
    pub imports: Vec<Import>,
    /// The convention that `irjit.convention` on the module asks for towards C.
    pub convention: Option<Convention>,
}

/// How memrefs are passed to and from C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    /// As pointers, offset, sizes and strides.
    #[default]
    Descriptor,
    /// As one pointer.
    BarePointer,
}

/// A function with a body.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name in the IR.
    pub symbol: Name,
    /// Its `irjit.name`, or else its symbol. This need not be a valid Rust identifier.
    pub name: Name,
    /// Where it is defined.
    pub span: Span,
    /// Whether it gets a wrapper.
    pub public: bool,
    /// The `///` lines above it, without their slashes.
    pub docs: Vec<String>,
    /// Its MLIR type.
    pub ty: Type,
    /// The names of its arguments without the `%`. They need not be valid Rust identifiers.
    pub param_names: Vec<Name>,
    /// For each argument, what it may do to the elements.
    pub access: Vec<Access>,
    /// The positions of the arguments that have `irjit.specialize`.
    pub specialized: Vec<usize>,
    /// Each combination of the values that those list.
    pub variants: Vec<Variant>,
    /// The positions of the module's type parameters that it depends on.
    pub type_parameters: Vec<usize>,
    /// The positions of the arguments that have `irjit.weight`, each with the attribute's key.
    weights: Vec<(usize, Option<Name>)>,
    /// Its Rust signature, or the error to give if Rust is asked to call it.
    pub signature: Result<Signature, Diagnostic>,
    /// Why irjit cannot make it safe, if it cannot.
    pub hazard: Option<Unsafety>,
    /// The [`Import`]s that it may reach, by position.
    pub imports: Vec<usize>,
    /// Whether it may reach a launch or a `gpu.alloc`.
    pub uses_gpu: bool,
}

/// What makes a kernel unsafe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsafety {
    /// The op responsible.
    pub span: Span,
    /// Names the op and the reason: "`llvm.load` uses a raw pointer".
    pub reason: String,
}

/// A function without a body.
#[derive(Clone, Debug)]
pub struct Import {
    /// Its name in the IR.
    pub symbol: Name,
    /// Where it is declared.
    pub span: Span,
    /// What provides it.
    pub provider: Provider,
}

/// What provides an [`Import`] when Rust calls the module.
#[derive(Clone, Debug)]
pub enum Provider {
    /// irjit does.
    Builtin(Builtin),
    /// A Rust function of this signature does, unless the type has no Rust form.
    Host(Result<Signature, Diagnostic>),
    /// A C symbol does.
    C,
}

impl Interface {
    /// Works out the interface of a verified module.
    pub fn of(module: &Module, source: &Source, diagnostics: &mut Diagnostics) -> Self {
        attributes::check(module, diagnostics);
        let graph = SymbolGraph::of(module);
        let mut hazards = safety::hazards(module, &graph);
        let top = &module[module.top()].ops;
        let functions: Vec<Op> =
            top.iter().copied().filter(|&op| function_type(&module[op]).is_some()).collect();
        let access = AccessAnalysis::new(module, &graph, &functions, !hazards.is_empty());
        let (declarations, definitions): (Vec<Op>, Vec<Op>) =
            functions.iter().partition(|&&op| module.is_declaration(op));

        let mut reached = FxHashMap::<Op, Vec<usize>>::default();
        for (position, &declaration) in declarations.iter().enumerate() {
            graph
                .reaching(declaration)
                .into_iter()
                .for_each(|op| reached.entry(op).or_default().push(position));
        }
        let wants_gpu = |op: Op| module[op].is(Gpu::Launch) || module[op].is(Gpu::Alloc);
        let gpu_users = functions.iter().copied().filter(|&it| module.walk(it).any(wants_gpu));
        let gpu_users = closure(gpu_users, |op| graph.referrers(op));
        let import = |id: Op| {
            let (op, ty) = (&module[id], function_type(&module[id]).unwrap_or_default());
            let host = || Provider::Host(signature::of(module, id, &ty, &access));
            Import {
                symbol: op.symbol_name().into(),
                span: op.span,
                provider: Provider::fixed_for(op).unwrap_or_else(host),
            }
        };
        let kernel = |id: Op| {
            let kernel = Kernel::new(module, id, source, &access);
            kernel.check_pinned_access(&module[id], diagnostics);
            kernel.check_weights(diagnostics);
            Kernel {
                variants: variants::listed(&module[id], diagnostics),
                type_parameters: crate::generic::reached(module, &graph, id, source.bindings()),
                hazard: hazards.remove(&id),
                imports: reached.remove(&id).unwrap_or_default(),
                uses_gpu: gpu_users.contains(&id),
                ..kernel
            }
        };
        Self {
            kernels: definitions.into_iter().map(kernel).collect(),
            imports: declarations.into_iter().map(import).collect(),
            convention: module[module.root]
                .attrs
                .get(attributes::CONVENTION)
                .and_then(attributes::convention),
        }
    }

    /// The function with a body that is called `symbol`.
    pub fn kernel(&self, symbol: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.symbol == symbol)
    }

    /// The declaration that is called `symbol`.
    pub fn import(&self, symbol: &str) -> Option<&Import> {
        self.imports.iter().find(|import| import.symbol == symbol)
    }
}

impl Kernel {
    fn new(module: &Module, id: Op, source: &Source, access: &AccessAnalysis) -> Self {
        let op = &module[id];
        let ty = function_type(op).unwrap_or_default();
        let (symbol, positions) = (Name::new(op.symbol_name()), 0..ty.inputs.len());
        let is_specialized =
            |&at: &usize| op.arg_attrs(at).is_some_and(|it| it.has(attributes::SPECIALIZE));
        Self {
            name: op.attrs.str(attributes::NAME).map_or_else(|| symbol.clone(), Name::new),
            symbol,
            span: op.span,
            public: op.is(Func::Func) && op.is_public(),
            docs: docs_above(source, op.span),
            param_names: module[module.body(id)]
                .args
                .iter()
                .map(|&arg| module[arg].name.clone())
                .collect(),
            access: positions.clone().map(|at| access.of_argument(id, at)).collect(),
            specialized: positions.filter(is_specialized).collect(),
            weights: weights::marked(op),
            signature: signature::of(module, id, &ty, access),
            ty: Type::Function(ty),
            variants: Vec::new(),
            type_parameters: Vec::new(),
            hazard: None,
            imports: Vec::new(),
            uses_gpu: false,
        }
    }

    fn check_pinned_access(&self, op: &Operation, diagnostics: &mut Diagnostics) {
        for (position, (name, &access)) in self.param_names.iter().zip(&self.access).enumerate() {
            let pinned = op
                .arg_attrs(position)
                .and_then(|attrs| attributes::access(attrs.get(attributes::ACCESS)?));
            if (pinned, access) == (Some(Access::Read), Access::Write) {
                let message = format!(
                    "`%{name}` has `irjit.access = \"read\"`, but `@{}` may write it",
                    self.symbol
                );
                diagnostics.push(Diagnostic::invalid(self.span, message));
            }
        }
    }
}

impl Provider {
    /// What provides a declaration, unless that is a Rust function.
    fn fixed_for(declaration: &Operation) -> Option<Self> {
        if takes_more_arguments(declaration) {
            return Some(Self::C);
        }
        if declaration.attrs.has(attributes::HOST) {
            return None;
        }
        let builtin = Builtin::find(declaration.symbol_name(), &*function_type(declaration)?);
        match builtin {
            _ if declaration.attrs.has(attributes::EXTERN_C) => Some(Self::C),
            Some(builtin) => Some(Self::Builtin(builtin)),
            None => (!declaration.is(Func::Func)).then_some(Self::C),
        }
    }
}

/// Whether a function's parameters end in `...`, which only C can provide.
fn takes_more_arguments(function: &Operation) -> bool {
    let ty = function.attrs.get("function_type").and_then(Attr::as_type);
    ty.and_then(llvm::signature).is_some_and(|(_, variadic)| variadic)
}

/// The type of a function of any dialect.
fn function_type(op: &Operation) -> Option<Arc<FunctionType>> {
    if op.regions.is_empty() || !op.def().has(Traits::SYMBOL) {
        return None;
    }
    match op.attrs.get("function_type")?.as_type()? {
        Type::Function(ty) => Some(ty.clone()),
        Type::Llvm(ty) => {
            let LlvmType::Function { inputs, result, .. } = &**ty else { return None };
            let is_void = matches!(result, Type::Llvm(result) if **result == LlvmType::Void);
            Some(Arc::new(FunctionType {
                inputs: inputs.clone(),
                results: Vec::from_iter((!is_void).then(|| result.clone())),
            }))
        }
        _ => None,
    }
}

/// The `///` lines directly above the op that begins its line at `span`.
fn docs_above(source: &Source, span: Span) -> Vec<String> {
    let (above, indent) =
        source.text()[..span.start as usize].rsplit_once('\n').unwrap_or_default();
    if !indent.trim().is_empty() {
        return Vec::new();
    }
    let doc = |line: &str| {
        Some(line.trim().strip_prefix("///").filter(|it| !it.starts_with('/'))?.to_owned())
    };
    let mut docs: Vec<_> = above.rsplit('\n').map_while(doc).collect();
    docs.reverse();
    docs
}
