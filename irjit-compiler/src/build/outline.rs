//! Private functions for generated code that runs from more than one place.

use crate::prelude::*;

/// What a function knows of one of its values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Param {
    /// It is this `index` in every call, and is not passed.
    Fixed(i64),
    Passed(Type),
}

impl Param {
    /// The parameter for `arg`, which is fixed if it is a constant `index` that `is_fixed` takes.
    pub fn of(module: &Module, arg: Value, is_fixed: impl Fn(i64) -> bool) -> Self {
        match (module.ty(arg), module.constant_int(arg)) {
            (Type::Index, Some(value)) if is_fixed(value) => Self::Fixed(value),
            (ty, _) => Self::Passed(ty.clone()),
        }
    }
}

/// Adds a function with this body to the module, and gives its name.
pub(crate) fn private_function(b: &mut Builder, body: Region, results: Vec<Type>) -> String {
    let (top, symbols) = (b.top(), b.symbols(b.root));
    let mut name = format!("{}{}", Function::PREFIX, symbols.len());
    while symbols.contains_key(name.as_str()) {
        name.push('_');
    }
    let inputs = b.types(&b[b.entry(body)].args);
    let function = NewOp::new(Func::Func)
        .with(func::Function::name, name.as_str().into())
        .with(func::Function::visibility, Some("private".into()))
        .with(func::Function::ty, Type::function(inputs, results));
    b.at_end_of(top).build(function.region(body));
    name
}

/// A function with no results.
pub(crate) struct Function {
    name: String,
    params: Vec<Param>,
}

impl Function {
    /// How the name of each begins.
    pub const PREFIX: &str = "irjit.kernel.";

    /// Adds a function to the module. `body` gets a value for each parameter.
    pub fn define(
        b: &mut Builder,
        params: Vec<Param>,
        body: impl FnOnce(&mut Builder, &[Value]),
    ) -> Self {
        let passed = |it: &Param| if let Param::Passed(ty) = it { Some(ty.clone()) } else { None };
        let types: Vec<_> = params.iter().filter_map(passed).collect();
        let region = b.region(&types, |b, args| {
            let mut args = args.iter().copied();
            let value = |param: &Param| match param {
                Param::Fixed(value) => Some(b.index(*value)),
                Param::Passed(_) => args.next(),
            };
            let values: Vec<_> = params.iter().filter_map(value).collect();
            body(b, &values);
            b.build(NewOp::new(Func::Return));
        });
        Self { name: private_function(b, region, Vec::new()), params }
    }

    /// Appends a call, given a value for each parameter.
    pub fn call(&self, b: &mut Builder, args: &[Value]) {
        let passed = args.iter().zip(&self.params).filter(|(_, it)| matches!(it, Param::Passed(_)));
        let args: Vec<_> = passed.map(|(&arg, _)| arg).collect();
        b.build(
            NewOp::new(Func::Call).group(&args).with(func::Call::callee, self.name.as_str().into()),
        );
    }
}
