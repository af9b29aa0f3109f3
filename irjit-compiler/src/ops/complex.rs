//! Views of the `complex` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::complex::*;

views! {
    Constant for Complex[Constant] {
        /// The real part, then the imaginary one.
        parts: Vec<Attr> = Attribute("value"),
    }
    Create for Complex[Create] {
        real: Value = Operand("real"),
        imaginary: Value = Operand("imaginary"),
    }
    /// An op on one or two numbers.
    Function for Complex[
        Bitcast, Re, Im, Abs, Angle, Conj, Cos, Exp, ExpM1, Log, Log1p, Neg, Rsqrt, Sign, Sin, Sqrt,
        Tan, Tanh, Add, Sub, Mul, Div, Atan2, Pow, PowI, Eq, Neq
    ] {
        lhs: Value = Operand("lhs|complex|operand"),
        rhs: Option<Value> = Operand("rhs"),
    }
}
