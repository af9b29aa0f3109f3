//! The `arith` dialect: integer and floating-point arithmetic.

mod syntax;
mod verify;

use super::prelude::*;
use crate::table::constraint::constraints;

pub(super) const ENUMS: &[&EnumDef] = &[FastMath::DEF, Overflow::DEF];

keyword_flags! {
    /// The liberties that a floating-point op allows.
    FastMath "fast-math flags"
    in Storage::Dialect { dialect: "arith", mnemonic: "fastmath", angled: true }; {
        NONE "none" = 0, REASSOC "reassoc" = 1, NNAN "nnan" = 2, NINF "ninf" = 4, NSZ "nsz" = 8,
        ARCP "arcp" = 16, CONTRACT "contract" = 32, AFN "afn" = 64, FAST "fast" = 127,
    }
}

keyword_flags! {
    /// Promises that an integer op does not wrap. irjit does not rely on them.
    Overflow "overflow flags"
    in Storage::Dialect { dialect: "arith", mnemonic: "overflow", angled: true }; {
        NONE "none" = 0, NSW "nsw" = 1, NUW "nuw" = 2,
    }
}

keyword_enum! {
    /// How `arith.cmpi` compares.
    IntPredicate "an integer comparison" in Storage::Int(64); {
        Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge",
        Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
    }
}

keyword_enum! {
    /// How `arith.cmpf` compares.
    FloatPredicate "a float comparison" in Storage::Int(64); {
        False "false", Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "true",
    }
}

keyword_enum! {
    /// How an atomic update or a parallel reduction combines two values.
    AtomicKind "a kind of update" in Storage::Int(64); {
        AddF "addf", AddI "addi", AndI "andi", Assign "assign", MaximumF "maximumf",
        MaxNumF "maxnumf", MaxS "maxs", MaxU "maxu", MinimumF "minimumf", MinNumF "minnumf",
        MinS "mins", MinU "minu", MulF "mulf", MulI "muli", OrI "ori", XorI "xori",
    }
}

keyword_enum! {
    /// How `arith.truncf` rounds.
    Rounding "a rounding mode" in Storage::Int(32); {
        ToNearestEven "to_nearest_even", Downward "downward", Upward "upward",
        TowardZero "toward_zero", ToNearestAway "to_nearest_away",
    }
}

impl AtomicKind {
    /// Whether it can combine two values of type `ty`.
    pub fn accepts(self, ty: &Type) -> bool {
        match self.combiner() {
            Some(op) => (op.def().operands[0].constraint.accepts)(ty) && ty.shaped().is_none(),
            None => true,
        }
    }

    /// The op that combines the two values, unless the new one just replaces the old.
    pub fn combiner(self) -> Option<Arith> {
        Some(match self {
            Self::Assign => return None,
            Self::AddF => Arith::AddF,
            Self::AddI => Arith::AddI,
            Self::AndI => Arith::AndI,
            Self::MaximumF => Arith::MaximumF,
            Self::MaxNumF => Arith::MaxNumF,
            Self::MaxS => Arith::MaxSI,
            Self::MaxU => Arith::MaxUI,
            Self::MinimumF => Arith::MinimumF,
            Self::MinNumF => Arith::MinNumF,
            Self::MinS => Arith::MinSI,
            Self::MinU => Arith::MinUI,
            Self::MulF => Arith::MulF,
            Self::MulI => Arith::MulI,
            Self::OrI => Arith::OrI,
            Self::XorI => Arith::XOrI,
        })
    }
}

/// The `fastmath` attribute.
pub const FASTMATH: AttrDef = optional_attr("fastmath", AttrKind::keyword(FastMath::DEF));
const OVERFLOW: AttrDef = optional_attr("overflowFlags", AttrKind::keyword(Overflow::DEF));
const ROUNDING: AttrDef = optional_attr("roundingmode", AttrKind::keyword(Rounding::DEF));

pub(super) const ELEMENTWISE: OpDef = OpDef::new(Effects::Pure).with(Traits::ELEMENTWISE);

pub(super) const INT_BINARY: OpDef = ELEMENTWISE
    .operands(&[one("lhs", INT_LIKE), one("rhs", INT_LIKE).same_as("lhs")])
    .results(&[one("result", INT_LIKE).same_as("lhs")])
    .format("$lhs, $rhs attr-dict : type($lhs)");
const WRAPPING: OpDef = INT_BINARY
    .attrs(&[OVERFLOW])
    .format("$lhs, $rhs {overflow<$overflowFlags>} attr-dict : type($lhs)");
const ROUNDING_DOWN: OpDef = INT_BINARY
    .attrs(&[optional_attr("isExact", AttrKind::UNIT)])
    .format("$lhs, $rhs {exact $isExact} attr-dict : type($lhs)");
const MUL_EXTENDED: OpDef = INT_BINARY
    .results(&[one("low", INT_LIKE).same_as("lhs"), one("high", INT_LIKE).same_as("lhs")]);

pub(super) const FLOAT_UNARY: OpDef = ELEMENTWISE
    .operands(&[one("operand", FLOAT_LIKE)])
    .results(&[one("result", FLOAT_LIKE).same_as("operand")])
    .attrs(&[FASTMATH])
    .format("$operand {fastmath<$fastmath>} attr-dict : type($operand)");
pub(super) const FLOAT_BINARY: OpDef = ELEMENTWISE
    .operands(&[one("lhs", FLOAT_LIKE), one("rhs", FLOAT_LIKE).same_as("lhs")])
    .results(&[one("result", FLOAT_LIKE).same_as("lhs")])
    .attrs(&[FASTMATH])
    .format("$lhs, $rhs {fastmath<$fastmath>} attr-dict : type($lhs)");

macro_rules! cast {
    ($from:expr => $to:expr) => {
        ELEMENTWISE
            .operands(&[one("in", $from)])
            .results(&[one("out", $to)])
            .format("$in attr-dict : type($in) to type($out)")
            .verify(verify::cast)
    };
}

constraints! {
    INT_DATA "signless integers or `index`" => when |ty| is_signless_or_index(ty.element()),
    BITS "signless integers or floats"
        => when |ty| ty.element().is_signless_int() || ty.element().is_float(),
}

const SCALING: OpDef = ELEMENTWISE
    .operands(&[one("in", FLOAT_LIKE), one("scale", FLOAT_LIKE)])
    .results(&[one("out", FLOAT_LIKE)])
    .attrs(&[ROUNDING, FASTMATH])
    .format(
        "$in, $scale {$roundingmode} {fastmath<$fastmath>} attr-dict \
         : type($in), type($scale) to type($out)",
    )
    .with(Traits::REFUSED)
    .verify(|op| Err(op.unsupported("(scale with `arith.mulf` or `arith.divf` instead)")));

dialect! {
    /// The ops of the `arith` dialect.
    Arith "arith" {
        Constant "constant" => OpDef::new(Effects::Pure)
            .results(&[one("result", ANY).same_as("value")])
            .attrs(&[required_attr("value", AttrKind::TYPED)])
            .with(Traits::CONSTANT)
            .format("attr-dict $value")
            .verify(verify::constant),

        AddI "addi" => WRAPPING.with(Traits::COMMUTATIVE),
        SubI "subi" => WRAPPING,
        MulI "muli" => WRAPPING.with(Traits::COMMUTATIVE),
        DivSI "divsi" => ROUNDING_DOWN.effects(Effects::Checked),
        DivUI "divui" => ROUNDING_DOWN.effects(Effects::Checked),
        CeilDivSI "ceildivsi" => INT_BINARY.effects(Effects::Checked),
        CeilDivUI "ceildivui" => INT_BINARY.effects(Effects::Checked),
        FloorDivSI "floordivsi" => INT_BINARY.effects(Effects::Checked),
        RemSI "remsi" => INT_BINARY.effects(Effects::Checked),
        RemUI "remui" => INT_BINARY.effects(Effects::Checked),
        AndI "andi" => INT_BINARY.with(Traits::COMMUTATIVE),
        OrI "ori" => INT_BINARY.with(Traits::COMMUTATIVE),
        XOrI "xori" => INT_BINARY.with(Traits::COMMUTATIVE),
        ShLI "shli" => WRAPPING,
        ShRSI "shrsi" => ROUNDING_DOWN,
        ShRUI "shrui" => ROUNDING_DOWN,
        MaxSI "maxsi" => INT_BINARY.with(Traits::COMMUTATIVE),
        MaxUI "maxui" => INT_BINARY.with(Traits::COMMUTATIVE),
        MinSI "minsi" => INT_BINARY.with(Traits::COMMUTATIVE),
        MinUI "minui" => INT_BINARY.with(Traits::COMMUTATIVE),
        AddUIExtended "addui_extended" => INT_BINARY
            .results(&[one("sum", INT_LIKE).same_as("lhs"), one("overflow", BOOL_LIKE).mask_of("lhs")])
            .format("$lhs, $rhs attr-dict : type($lhs), type($overflow)"),
        MulSIExtended "mulsi_extended" => MUL_EXTENDED,
        MulUIExtended "mului_extended" => MUL_EXTENDED,

        NegF "negf" => FLOAT_UNARY,
        AddF "addf" => FLOAT_BINARY.with(Traits::COMMUTATIVE),
        SubF "subf" => FLOAT_BINARY,
        MulF "mulf" => FLOAT_BINARY.with(Traits::COMMUTATIVE),
        DivF "divf" => FLOAT_BINARY,
        RemF "remf" => FLOAT_BINARY,
        MaximumF "maximumf" => FLOAT_BINARY.with(Traits::COMMUTATIVE),
        MinimumF "minimumf" => FLOAT_BINARY.with(Traits::COMMUTATIVE),
        MaxNumF "maxnumf" => FLOAT_BINARY.with(Traits::COMMUTATIVE),
        MinNumF "minnumf" => FLOAT_BINARY.with(Traits::COMMUTATIVE),

        ExtSI "extsi" => cast!(FIXED_INT_LIKE => FIXED_INT_LIKE),
        ExtUI "extui" => cast!(FIXED_INT_LIKE => FIXED_INT_LIKE),
        TruncI "trunci" => cast!(FIXED_INT_LIKE => FIXED_INT_LIKE)
            .attrs(&[OVERFLOW])
            .format("$in {overflow<$overflowFlags>} attr-dict : type($in) to type($out)"),
        ExtF "extf" => cast!(FLOAT_LIKE => FLOAT_LIKE)
            .attrs(&[FASTMATH])
            .format("$in {fastmath<$fastmath>} attr-dict : type($in) to type($out)"),
        TruncF "truncf" => cast!(FLOAT_LIKE => FLOAT_LIKE)
            .attrs(&[ROUNDING, FASTMATH])
            .format("$in {$roundingmode} {fastmath<$fastmath>} attr-dict : type($in) to type($out)"),
        ScalingExtF "scaling_extf" => SCALING,
        ScalingTruncF "scaling_truncf" => SCALING,
        SIToFP "sitofp" => cast!(FIXED_INT_LIKE => FLOAT_LIKE),
        UIToFP "uitofp" => cast!(FIXED_INT_LIKE => FLOAT_LIKE),
        FPToSI "fptosi" => cast!(FLOAT_LIKE => FIXED_INT_LIKE),
        FPToUI "fptoui" => cast!(FLOAT_LIKE => FIXED_INT_LIKE),
        IndexCast "index_cast" => cast!(INT_DATA => INT_DATA),
        IndexCastUI "index_castui" => cast!(INT_DATA => INT_DATA),
        Bitcast "bitcast" => cast!(BITS => BITS),

        CmpI "cmpi" => INT_BINARY
            .results(&[one("result", BOOL_LIKE).mask_of("lhs")])
            .attrs(&[required_attr("predicate", AttrKind::keyword(IntPredicate::DEF))])
            .format("$predicate, $lhs, $rhs attr-dict : type($lhs)"),
        CmpF "cmpf" => FLOAT_BINARY
            .results(&[one("result", BOOL_LIKE).mask_of("lhs")])
            .attrs(&[required_attr("predicate", AttrKind::keyword(FloatPredicate::DEF)), FASTMATH])
            .format("$predicate, $lhs, $rhs {fastmath<$fastmath>} attr-dict : type($lhs)"),
        Select "select" => ELEMENTWISE
            .operands(&[
                one("condition", BOOL_LIKE),
                one("true_value", ANY).same_as("result").viewed(),
                one("false_value", ANY).same_as("result").viewed(),
            ])
            .results(&[one("result", ANY)])
            .directives(&[syntax::SELECT_TYPES])
            .format("$condition, $true_value, $false_value attr-dict : @types")
            .verify(verify::select),
    }
}
