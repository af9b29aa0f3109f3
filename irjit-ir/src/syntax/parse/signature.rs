//! The signature of a function, in any dialect.

use super::{Argument, Draft, Parser};
use crate::ir::{Attr, Attrs, Type};
use crate::syntax::Parsed;

/// `(%a: i32 {…}, …) -> (f32 {…})`
#[derive(Debug, Default)]
pub struct Signature {
    /// The arguments, which all have names or all lack them.
    pub args: Vec<Argument>,
    /// Whether `...` follows them.
    pub variadic: bool,
    /// The results, which have no names.
    pub results: Vec<Argument>,
}

impl Signature {
    /// The types of the arguments.
    pub fn input_types(&self) -> Vec<Type> {
        self.args.iter().map(|it| it.ty.clone()).collect()
    }

    /// The types of the results.
    pub fn result_types(&self) -> Vec<Type> {
        self.results.iter().map(|it| it.ty.clone()).collect()
    }

    /// Sets `arg_attrs` and `res_attrs`, where there is something to put in them.
    pub fn store_attrs(&self, attrs: &mut Attrs) {
        for (name, list) in [("arg_attrs", &self.args), ("res_attrs", &self.results)] {
            if list.iter().any(|it| !it.attrs.is_empty()) {
                attrs.set(
                    name,
                    Attr::array(list.iter().map(|it| Attr::Dict(it.attrs.clone().into()))),
                );
            }
        }
    }
}

impl Parser<'_> {
    /// A function's arguments and results.
    pub fn signature(&mut self) -> Parsed<Signature> {
        let mut signature = Signature::default();
        self.list("(", ")", |p| {
            if signature.variadic {
                return Err(p.expected("nothing after `...`"));
            }
            let named = signature.args.first().map_or(p.at_operand(), |it| it.name.is_some());
            if p.eat("...") {
                signature.variadic = true;
            } else {
                signature.args.push(p.signed(if named {
                    Self::argument
                } else {
                    Self::unnamed_argument
                })?);
            }
            Ok(())
        })?;
        if self.eat("->") {
            signature.results = if self.at("(") {
                self.list("(", ")", |p| p.signed(Self::unnamed_argument))?
            } else {
                vec![self.signed(|p| {
                    Ok(Argument { name: None, ty: p.ty()?, attrs: Attrs::default() })
                })?]
            };
        }
        Ok(signature)
    }

    /// A function's body, or an empty region if it has none.
    pub fn function_body(&mut self, op: &mut Draft, args: &[Argument]) -> Parsed {
        let named = args.first().is_some_and(|it| it.name.is_some());
        let body = match self.at("{") {
            true => self.region(if named { args } else { &[] })?,
            false => self.empty_region(),
        };
        op.regions.push(body);
        Ok(())
    }

    fn unnamed_argument(&mut self) -> Parsed<Argument> {
        let mut argument = Argument { name: None, ty: self.ty()?, attrs: Attrs::default() };
        self.attr_dict(&mut argument.attrs)?;
        self.eat_location()?;
        Ok(argument)
    }
}
