//! Type parameters: `for T in [f32, f64]`.
//!
//! A generic module is one text that is loaded once for each combination of types, with the alias
//! `!T` defined beforehand. Each of those *instances* is an ordinary [`Program`].

use crate::analysis::symbols::SymbolGraph;
use crate::dialects::MemRef;
use crate::interface::{Kernel, Scalar, Signature};
use crate::ir::{Module, Op};
use crate::limits::MAX_INSTANCES;
use crate::{Diagnostic, Program};
use irjit_abi::scalar::Class;
use std::collections::BTreeSet;
use std::fmt;

/// A type parameter, and the types that it may stand for.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name in Rust.
    pub name: String,
    /// The types, which are distinct.
    pub types: Vec<Scalar>,
}

/// What a type parameter stands for in one instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    alias: String,
    /// The type.
    pub ty: Scalar,
    /// Whether that is the first in its list.
    is_first: bool,
}

impl Binding {
    /// Binds the parameter that Rust calls `name`.
    pub fn new(name: &str, ty: Scalar) -> Self {
        Self { alias: format!("!{name}"), ty, is_first: true }
    }

    /// The parameter's name in Rust.
    pub fn name(&self) -> &str {
        &self.alias[1..]
    }

    pub(crate) fn alias(&self) -> &str {
        &self.alias
    }

    /// Whether the type is a signless integer with `irjit.unsigned`.
    pub(crate) fn is_unsigned(&self) -> bool {
        self.ty.class() == Class::Unsigned && self.ty != Scalar::Usize
    }
}

/// This is part of stored keys.
impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name(), self.ty.rust_name())
    }
}

/// What tells an instance in a message: ` (for T = f32)`, or nothing.
pub fn suffix(bindings: &[Binding]) -> String {
    let list: Vec<_> = bindings.iter().map(Binding::to_string).collect();
    if list.is_empty() { String::new() } else { format!(" (for {})", list.join(", ")) }
}

/// The bindings of each instance, unless they are too many. The last parameter varies fastest.
pub(crate) fn instances(parameters: &[Parameter]) -> Option<Vec<Vec<Binding>>> {
    let choices = |Parameter { name, types }: &Parameter| {
        types
            .iter()
            .map(|&ty| Binding { is_first: ty == types[0], ..Binding::new(name, ty) })
            .collect()
    };
    combinations(&parameters.iter().map(choices).collect::<Vec<_>>())
}

/// Each way to pick one item from every list, unless there are over [`MAX_INSTANCES`].
pub(crate) fn combinations<T: Clone>(lists: &[Vec<T>]) -> Option<Vec<Vec<T>>> {
    lists.iter().try_fold(vec![Vec::new()], |heads: Vec<Vec<T>>, list| {
        let longer = heads.iter().flat_map(|head| {
            list.iter().map(move |item| head.iter().chain([item]).cloned().collect())
        });
        (heads.len() * list.len() <= MAX_INSTANCES).then(|| longer.collect())
    })
}

/// The positions of the parameters that `function` depends on.
pub(crate) fn reached(
    module: &Module,
    graph: &SymbolGraph,
    function: Op,
    bindings: &[Binding],
) -> Vec<usize> {
    if bindings.is_empty() {
        return Vec::new();
    }
    let symbols = graph.reached_from(function);
    // Each instance has its own mutable globals, so whatever uses one must say whose.
    let is_state = |&op: &Op| module[op].is(MemRef::Global) && !module[op].attrs.has("constant");
    if symbols.iter().any(is_state) {
        return (0..bindings.len()).collect();
    }
    let named = symbols.iter().filter_map(|symbol| module.generic_symbols.get(symbol)).flatten();
    named.copied().collect::<BTreeSet<_>>().into_iter().collect()
}

impl Program {
    /// Whether a wrapper calls `kernel` in this instance. For a parameter that the kernel does not
    /// depend on, it takes the first type.
    pub fn is_called(&self, kernel: &Kernel) -> bool {
        let mut bindings = self.source.bindings().iter().enumerate();
        kernel.public
            && bindings.all(|(at, it)| it.is_first || kernel.type_parameters.contains(&at))
    }

    /// The kernels that [are called](Self::is_called).
    pub fn called_kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.interface.kernels.iter().filter(|kernel| self.is_called(kernel))
    }
}

/// A type of number in a generic signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number {
    /// The same in every instance.
    Fixed(Scalar),
    /// Whatever the parameter of this name stands for.
    Parameter(String),
}

/// The one signature that `kernel` has in all the `instances` of its module.
pub fn signature(kernel: &Kernel, instances: &[Program]) -> Result<Signature<Number>, Diagnostic> {
    let differs = || {
        let message = format!(
            "a signature of `@{}` that differs between instances in more than its type parameters",
            kernel.symbol
        );
        Diagnostic::unsupported(kernel.span, message).with_help(
            "write the function in its custom form, where a type parameter gives its sign to the signature",
        )
    };
    let own = kernel.signature.clone()?;
    let mut numbers = Vec::new();
    for instance in instances {
        let other = instance.interface.kernel(&kernel.symbol).ok_or_else(differs)?;
        let mut list = Vec::new();
        let outline = other.signature.clone()?.map(&mut |&scalar| list.push(scalar));
        if outline != own.map(&mut |_| ()) || other.hazard.is_some() != kernel.hazard.is_some() {
            return Err(differs());
        }
        numbers.push(list);
    }
    let (mut position, mut is_whole) = (0, true);
    let signature = own.map(&mut |&scalar| {
        let column: Vec<_> = numbers.iter().map(|list| list[position]).collect();
        position += 1;
        let bound = |at: usize| instances.iter().map(move |it| &it.source.bindings()[at]);
        let follows = |&at: &usize| bound(at).map(|it| &it.ty).eq(&column);
        match kernel.type_parameters.iter().copied().find(follows).and_then(|at| bound(at).next()) {
            Some(binding) => Number::Parameter(binding.name().to_owned()),
            None => {
                is_whole &= column.iter().all(|&other| other == scalar);
                Number::Fixed(scalar)
            }
        }
    });
    if is_whole { Ok(signature) } else { Err(differs()) }
}
