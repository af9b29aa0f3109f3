//! The `vector` dialect: values of many lanes.

use super::arith::FASTMATH;
use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[CombiningKind::DEF, Punctuation::DEF];

keyword_enum! {
    /// How a reduction combines lanes.
    CombiningKind "a kind of reduction"
    in Storage::Dialect { dialect: "vector", mnemonic: "kind", angled: true }; {
        Add "add", Mul "mul", MinUI "minui", MinSI "minsi", MinNumF "minnumf", MaxUI "maxui",
        MaxSI "maxsi", MaxNumF "maxnumf", And "and", Or "or", Xor "xor", MinimumF "minimumf",
        MaximumF "maximumf",
    }
}

keyword_enum! {
    /// What `vector.print` writes after its value: a newline by default.
    Punctuation "punctuation"
    in Storage::Dialect { dialect: "vector", mnemonic: "punctuation", angled: true }; {
        None "no_punctuation", NewLine "newline", Comma "comma", Open "open", Close "close",
    }
}

const INDICES: Slot = many("indices", INDEX);
const READ: Slot = one("base", RANKED_MEMREF).read();
const WRITTEN: Slot = one("base", RANKED_MEMREF).written();
const MASK: Slot = one("mask", VECTOR);
const POSITION: AttrDef = required_attr("static_position", AttrKind::I64_ARRAY);
const GIVES_VECTOR: OpDef = OpDef::new(Effects::Pure).results(&[one("result", VECTOR)]);
const LOAD: OpDef = GIVES_VECTOR.effects(Effects::Memory);
const STORE: OpDef = OpDef::new(Effects::Memory);

dialect! {
    /// The ops of the `vector` dialect.
    Vector "vector" {
        Print "print" => OpDef::new(Effects::Observable)
            .operands(&[optional("source", ANY)])
            .attrs(&[
                optional_attr("punctuation", AttrKind::keyword(Punctuation::DEF)),
                optional_attr("stringLiteral", AttrKind::STRING),
            ])
            .format("{$source : type($source)} {str $stringLiteral} {punctuation <$punctuation>} attr-dict"),
        Broadcast "broadcast" => GIVES_VECTOR.operands(&[one("source", ANY)]),
        Step "step" => GIVES_VECTOR,
        Extract "extract" => OpDef::new(Effects::Checked)
            .operands(&[one("source", VECTOR), many("dynamic_position", INDEX)])
            .results(&[one("result", ANY)])
            .attrs(&[POSITION]),
        Insert "insert" => GIVES_VECTOR
            .effects(Effects::Checked)
            .operands(&[one("valueToStore", ANY), one("dest", VECTOR), many("dynamic_position", INDEX)])
            .attrs(&[POSITION]),
        Shuffle "shuffle" => GIVES_VECTOR
            .operands(&[one("v1", VECTOR), one("v2", VECTOR)])
            .attrs(&[required_attr("mask", AttrKind::I64_ARRAY)]),
        ShapeCast "shape_cast" => GIVES_VECTOR.operands(&[one("source", VECTOR)]),
        BitCast "bitcast" => GIVES_VECTOR.operands(&[one("source", VECTOR)]),
        Reduction "reduction" => OpDef::new(Effects::Pure)
            .operands(&[one("vector", VECTOR), optional("acc", ANY).element_of("vector")])
            .results(&[one("dest", ANY).element_of("vector")])
            .attrs(&[required_attr("kind", AttrKind::keyword(CombiningKind::DEF)), FASTMATH]),
        Load "load" => LOAD.operands(&[READ, INDICES]),
        Store "store" => STORE.operands(&[one("valueToStore", VECTOR), WRITTEN, INDICES]),
        MaskedLoad "maskedload" => LOAD.operands(&[READ, INDICES, MASK, one("pass_thru", VECTOR)]),
        MaskedStore "maskedstore" => STORE.operands(&[WRITTEN, INDICES, MASK, one("valueToStore", VECTOR)]),
        ExpandLoad "expandload" => LOAD.operands(&[READ, INDICES, MASK, one("pass_thru", VECTOR)]),
        CompressStore "compressstore" => STORE.operands(&[WRITTEN, INDICES, MASK, one("valueToStore", VECTOR)]),
        Gather "gather" => LOAD.operands(&[READ, INDICES, one("offsets", VECTOR), MASK, one("pass_thru", VECTOR)]),
        Scatter "scatter" => STORE
            .operands(&[WRITTEN, INDICES, one("offsets", VECTOR), MASK, one("valueToStore", VECTOR)]),
    }
}
