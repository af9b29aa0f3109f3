//! The `index` dialect: arithmetic on `index`.

use super::arith::IntPredicate;
use super::prelude::*;
use crate::require;
use crate::table::constraint::constraints;
use crate::verify::{Subject, Verdict};

pub(super) const ENUMS: &[&EnumDef] = &[&PREDICATE];

/// How `index.cmp` compares: the cases of [`IntPredicate`], in an attribute of this dialect.
pub const PREDICATE: EnumDef = EnumDef {
    storage: Storage::Dialect { dialect: "index", mnemonic: "cmp_predicate", angled: false },
    ..*IntPredicate::DEF
};

constraints! {
    ANY_INT "an integer or `index`" => when Type::is_int_or_index,
}

const NULLARY: OpDef = OpDef::new(Effects::Pure).results(&[one("result", INDEX)]);
const BINARY: OpDef =
    NULLARY.operands(&[one("lhs", INDEX), one("rhs", INDEX)]).format("$lhs, $rhs attr-dict");
const DIVISION: OpDef = BINARY.effects(Effects::Checked);
const CONSTANT: OpDef = NULLARY.with(Traits::CONSTANT).format("attr-dict $value");
const CAST: OpDef = OpDef::new(Effects::Pure)
    .operands(&[one("input", ANY_INT)])
    .results(&[one("output", ANY_INT)])
    .format("$input attr-dict : type($input) to type($output)")
    .verify(cast);

dialect! {
    /// The ops of the `index` dialect.
    Index "index" {
        Constant "constant" => CONSTANT.attrs(&[required_attr("value", AttrKind::INDEX)]),
        BoolConstant "bool.constant" => CONSTANT
            .results(&[one("result", I1)])
            .attrs(&[required_attr("value", AttrKind::BOOL)]),
        /// Gives 64.
        SizeOf "sizeof" => NULLARY.format("attr-dict"),
        Add "add" => BINARY,
        Sub "sub" => BINARY,
        Mul "mul" => BINARY,
        DivS "divs" => DIVISION,
        DivU "divu" => DIVISION,
        CeilDivS "ceildivs" => DIVISION,
        CeilDivU "ceildivu" => DIVISION,
        FloorDivS "floordivs" => DIVISION,
        RemS "rems" => DIVISION,
        RemU "remu" => DIVISION,
        MaxS "maxs" => BINARY,
        MaxU "maxu" => BINARY,
        MinS "mins" => BINARY,
        MinU "minu" => BINARY,
        Shl "shl" => BINARY,
        ShrS "shrs" => BINARY,
        ShrU "shru" => BINARY,
        And "and" => BINARY,
        Or "or" => BINARY,
        XOr "xor" => BINARY,
        CastS "casts" => CAST,
        CastU "castu" => CAST,
        Cmp "cmp" => BINARY
            .results(&[one("result", I1)])
            .attrs(&[required_attr("pred", AttrKind::keyword(&PREDICATE))])
            .format("$pred($lhs, $rhs) attr-dict"),
    }
}

fn cast(op: &Subject) -> Verdict {
    let (from, to) = (op.ty(op.operands[0]), op.ty(op.result()));
    require!(
        op,
        (*from == Type::Index) != (*to == Type::Index),
        "needs `index` on exactly one side, so it cannot turn `{from}` into `{to}`"
    );
    Ok(())
}
