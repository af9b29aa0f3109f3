//! The `func` dialect: functions and calls.

mod syntax;
mod verify;

pub use verify::signature as verify_signature;

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

dialect! {
    /// The ops of the `func` dialect.
    Func "func" {
        Func "func" => OpDef::new(Effects::Control)
            .attrs(&[
                required_attr("sym_name", AttrKind::SYMBOL_NAME),
                required_attr("function_type", AttrKind::FUNCTION_TYPE),
                optional_attr("sym_visibility", AttrKind::STRING),
                optional_attr("arg_attrs", AttrKind::DICTS),
                optional_attr("res_attrs", AttrKind::DICTS),
                optional_attr("no_inline", AttrKind::UNIT),
            ])
            .regions(&[region("body", Blocks::Any)])
            .with(Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::AFFINE_SCOPE))
            .syntax(syntax::FUNC)
            .verify(verify::function),
        Return "return" => OpDef::new(Effects::Control)
            .operands(&[many("operands", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Func(Func::Func)])
            .format("attr-dict {$operands : type($operands)}")
            .verify(verify::return_),
        Call "call" => OpDef::new(Effects::Call)
            .operands(&[many("operands", ANY)])
            .results(&[many("results", ANY)])
            .attrs(&[
                required_attr("callee", AttrKind::SYMBOL),
                optional_attr("arg_attrs", AttrKind::DICTS),
                optional_attr("res_attrs", AttrKind::DICTS),
                optional_attr("no_inline", AttrKind::UNIT),
            ])
            .format("$callee($operands) attr-dict : functional-type($operands, $results)")
            .verify(verify::call),
        CallIndirect "call_indirect" => OpDef::new(Effects::Call)
            .operands(&[one("callee", FUNCTION), many("callee_operands", ANY)])
            .results(&[many("results", ANY)])
            .syntax(syntax::CALL_INDIRECT)
            .verify(verify::call_indirect),
        Constant "constant" => OpDef::new(Effects::Pure)
            .results(&[one("result", FUNCTION)])
            .attrs(&[required_attr("value", AttrKind::SYMBOL)])
            .with(Traits::CONSTANT)
            .format("attr-dict $value : type($result)")
            .verify(verify::constant),
    }
}

/// Reading a `func.func`.
impl Operation {
    /// The name of the symbol that this op defines, or nothing.
    pub fn symbol_name(&self) -> &str {
        self.attrs.str("sym_name").unwrap_or_default()
    }

    /// The type of a function.
    pub fn function_type(&self) -> Option<&FunctionType> {
        self.attrs.get("function_type")?.as_type()?.as_function().map(|ty| &**ty)
    }

    /// Whether the symbol is visible outside its module.
    pub fn is_public(&self) -> bool {
        self.attrs.str("sym_visibility").is_none_or(|visibility| visibility == "public")
    }

    /// The attributes of a function's argument.
    pub fn arg_attrs(&self, position: usize) -> Option<&Attrs> {
        self.attrs.get("arg_attrs")?.as_array()?.get(position)?.as_dict()
    }

    /// The attributes of a function's result.
    pub fn result_attrs(&self, position: usize) -> Option<&Attrs> {
        self.attrs.get("res_attrs")?.as_array()?.get(position)?.as_dict()
    }

    /// The function that a `func.call` or `func.constant` names.
    pub fn referenced_function(&self) -> Option<&Name> {
        match self.kind {
            OpKind::Func(Func::Call) => self.attrs.get("callee")?.as_symbol(),
            OpKind::Func(Func::Constant) => self.attrs.get("value")?.as_symbol(),
            _ => None,
        }
    }
}

impl Module {
    /// Whether a function has no body.
    pub fn is_declaration(&self, function: Op) -> bool {
        self.blocks(function).next().is_none()
    }

    /// The function whose argument `value` is, and its position.
    pub fn argument_of(&self, value: Value) -> Option<(Op, usize)> {
        let Def::Argument(block) = self[value].def else { return None };
        let function =
            self.owner(block).filter(|&op| self[op].is(Func::Func) && self.body(op) == block)?;
        Some((function, self[block].args.iter().position(|&arg| arg == value)?))
    }

    /// The `func.func`s at the top of the module.
    pub fn functions(&self) -> Vec<Op> {
        self[self.top()].ops.iter().copied().filter(|&op| self[op].is(Func::Func)).collect()
    }
}
