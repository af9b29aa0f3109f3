//! Views of the `func` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::func::*;

views! {
    Function for Func[Func] {
        name: Name = Attribute("sym_name"),
        ty: Type = Attribute("function_type"),
        visibility: Option<Name> = Attribute("sym_visibility"),
        no_inline: bool = Attribute("no_inline"),
        /// A declaration has none.
        entry: Option<Block> = Entry("body"),
    }
    Call for Func[Call] {
        callee: Name = Attribute("callee"),
        args: Values = Operand("operands"),
    }
    CallIndirect for Func[CallIndirect] {
        callee: Value = Operand("callee"),
        args: Values = Operand("callee_operands"),
    }
    Constant for Func[Constant] {
        function: Name = Attribute("value"),
    }
}
