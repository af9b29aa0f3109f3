//! The `llvm` dialect: the part of LLVM IR that kernels use.
//!
//! Promises such as `nsw`, `exact` and `inbounds` are parsed and dropped.

mod constant;
mod layout;
mod syntax;
mod verify;

pub use constant::{constant_bytes, initial_bytes, scalar_constant};
pub use layout::{Footprint, element_offsets, member, signature};

use super::arith::{FloatPredicate, IntPredicate};
use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[FastMath::DEF, Linkage::DEF];

keyword_flags! {
    /// The liberties that a floating-point op allows, with the bits that `arith` gives them.
    FastMath "fast-math flags"
    in Storage::Dialect { dialect: "llvm", mnemonic: "fastmath", angled: true }; {
        NONE "none" = 0, REASSOC "reassoc" = 1, NNAN "nnan" = 2, NINF "ninf" = 4, NSZ "nsz" = 8,
        ARCP "arcp" = 16, CONTRACT "contract" = 32, AFN "afn" = 64, FAST "fast" = 127,
    }
}

keyword_enum! {
    /// Who else can see a function or a global.
    Linkage "a linkage" in Storage::Dialect { dialect: "llvm", mnemonic: "linkage", angled: true }; {
        External "external", AvailableExternally "available_externally", LinkOnce "linkonce",
        LinkOnceOdr "linkonce_odr", Weak "weak", WeakOdr "weak_odr", Appending "appending",
        Internal "internal", Private "private", ExternWeak "extern_weak", Common "common",
    }
}

/// `!llvm.ptr`
pub fn pointer_type() -> Type {
    Type::Llvm(LlvmType::Pointer { address_space: 0 }.into())
}

/// Whether `ty` is a pointer.
pub fn is_pointer(ty: &Type) -> bool {
    matches!(ty, Type::Llvm(ty) if matches!(**ty, LlvmType::Pointer { .. }))
}

/// Whether `ty` is a scalar that `test` takes, or a vector of such that LLVM has.
fn lanes_of(ty: &Type, test: fn(&Type) -> bool) -> bool {
    test(if ty.is_vector() && ty.rank() == 1 { ty.element() } else { ty })
}

constraints! {
    VALUE "a type that LLVM has" => when |ty| Footprint::of(ty).is_some(),
    POINTER "a pointer" => when is_pointer,
    SIGNLESS "a signless integer" => when Type::is_signless_int,
    INTS "a signless integer or a 1-D vector of them" => when |ty| lanes_of(ty, Type::is_signless_int),
    BOOLS "`i1` or a 1-D vector of it" => when |ty| lanes_of(ty, |it| *it == Type::I1),
    FLOATS "a float or a 1-D vector of them" => when |ty| lanes_of(ty, Type::is_float),
    COMPARABLE "a pointer, a signless integer or a 1-D vector of them"
        => when |ty| is_pointer(ty) || lanes_of(ty, Type::is_signless_int),
    LANES "a 1-D vector" => when |ty| ty.is_vector() && Footprint::of(ty).is_some(),
    INT_LANES "a 1-D vector of integers" => when |ty| ty.is_vector() && lanes_of(ty, Type::is_signless_int),
    FLOAT_LANES "a 1-D vector of floats" => when |ty| ty.is_vector() && lanes_of(ty, Type::is_float),
}

const FASTMATH: AttrDef = optional_attr("fastmathFlags", AttrKind::keyword(FastMath::DEF));
const LINKAGE: AttrDef = optional_attr("linkage", AttrKind::keyword(Linkage::DEF));
const NAME: AttrDef = required_attr("sym_name", AttrKind::SYMBOL_NAME);
const ALIGNMENT: AttrDef = optional_attr("alignment", AttrKind::I64);
const ELEMENT_TYPE: AttrDef = required_attr(
    "elem_type",
    AttrKind::new("a type with a size", |it| it.as_type().and_then(Footprint::of).is_some()),
);
const POSITION: AttrDef = required_attr("position", AttrKind::I64_ARRAY);
const AS_CALL: &str = "($a) attr-dict : functional-type(operands, results)";
const AS_BINARY_CALL: &str = "($a, $b) attr-dict : functional-type(operands, results)";
const AS_TERNARY_CALL: &str = "($a, $b, $c) attr-dict : functional-type(operands, results)";

const PURE: OpDef =
    OpDef::new(Effects::Pure).directives(&[syntax::PROMISES]).verify(verify::fits_registers);
const RAW: OpDef = PURE.effects(Effects::Unsafe);
const ENDS_BLOCK: OpDef = OpDef::new(Effects::Control).with(Traits::TERMINATOR);
const NO_VALUE: OpDef = PURE.results(&[one("res", VALUE)]).format("attr-dict : type($res)");

/// An op on operands `a`, `b` and so on, which all have the type of its result.
macro_rules! uniform {
    ($types:expr $(, $more:literal)*) => {
        PURE.operands(&[one("a", $types) $(, one($more, $types).same_as("a"))*])
            .results(&[one("res", $types).same_as("a")])
    };
}

const INT_BINARY: OpDef =
    uniform!(INTS, "b").format("@promises$a, $b@promises attr-dict : type($a)");
const DIVISION: OpDef = INT_BINARY.effects(Effects::Checked);
const FLOAT_BINARY: OpDef =
    uniform!(FLOATS, "b").attrs(&[FASTMATH]).format("$a, $b attr-dict : type($a)");
const FLOAT_1: OpDef = uniform!(FLOATS).attrs(&[FASTMATH]).format(AS_CALL);
const FLOAT_2: OpDef = FLOAT_BINARY.format(AS_BINARY_CALL);
const FLOAT_3: OpDef = uniform!(FLOATS, "b", "c").attrs(&[FASTMATH]).format(AS_TERNARY_CALL);
const INT_1: OpDef = uniform!(INTS).format(AS_CALL);
const INT_2: OpDef = INT_BINARY.format(AS_BINARY_CALL);
const INT_3: OpDef = uniform!(INTS, "b", "c").format(AS_TERNARY_CALL);
const WITH_OVERFLOW: OpDef = uniform!(INTS, "b").results(&[one("res", VALUE).derived("a", |ty| {
    let fields = vec![ty.clone(), ty.with_element(Type::I1)];
    Some(Type::Llvm(LlvmType::Struct { fields, packed: false }.into()))
})]);
const REDUCE_INTS: OpDef =
    PURE.operands(&[one("a", INT_LANES)]).results(&[one("res", ANY).element_of("a")]);
const REDUCE_FLOATS: OpDef =
    REDUCE_INTS.operands(&[one("a", FLOAT_LANES)]).attrs(&[FASTMATH]).format(AS_CALL);
const ACCUMULATE: OpDef = REDUCE_INTS
    .operands(&[one("start", FLOAT).element_of("a"), one("a", FLOAT_LANES)])
    .attrs(&[FASTMATH]);
const COPY: OpDef = RAW.operands(&[one("dst", POINTER), one("src", POINTER), one("len", SIGNLESS)]);
const MASKED_ALIGNMENT: AttrDef = required_attr("alignment", AttrKind::I32);
const MASKED_STORE: OpDef = RAW
    .operands(&[one("value", LANES), one("data", POINTER), one("mask", BOOLS).mask_of("value")])
    .verify(verify::masked_access);
const LIFETIME: OpDef = RAW.operands(&[one("ptr", POINTER)]).format("$ptr attr-dict : type($ptr)");

macro_rules! cast {
    ($from:expr => $to:expr) => {
        PURE.operands(&[one("arg", $from)])
            .results(&[one("res", $to)])
            .format("@promises$arg@promises attr-dict : type($arg) to type($res)")
            .verify(verify::cast)
    };
}

dialect! {
    /// The ops of the `llvm` dialect.
    Llvm "llvm" {
        Func "func" => OpDef::new(Effects::Control)
            .attrs(&[
                NAME,
                required_attr("function_type", AttrKind::new("an `!llvm.func` type", |it| {
                    it.as_type().and_then(signature).is_some()
                })),
                LINKAGE,
                optional_attr("arg_attrs", AttrKind::DICTS),
                optional_attr("res_attrs", AttrKind::DICTS),
            ])
            .regions(&[region("body", Blocks::Any)])
            .with(Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::AFFINE_SCOPE))
            .syntax(syntax::FUNC)
            .verify(verify::func),
        Return "return" => ENDS_BLOCK
            .operands(&[optional("arg", VALUE)])
            .format("attr-dict {$arg : type($arg)}")
            .verify(verify::returns),
        /// Without a `callee`, it calls its first operand.
        Call "call" => OpDef::new(Effects::Call)
            .operands(&[many("callee_operands", VALUE), many("op_bundle_operands", VALUE)])
            .results(&[optional("result", VALUE)])
            .attrs(&[
                optional_attr("callee", AttrKind::SYMBOL),
                optional_attr("var_callee_type", AttrKind::TYPE),
                optional_attr("op_bundle_sizes", AttrKind::I32_ARRAY),
            ])
            .syntax(syntax::CALL)
            .verify(verify::call),
        /// Calls a pointer in C's convention. Only the first `fixed` arguments are declared, if
        /// that is given.
        CallPointer "call_pointer" => RAW
            .operands(&[one("callee", POINTER), many("args", VALUE)])
            .results(&[optional("result", VALUE)])
            .attrs(&[optional_attr("fixed", AttrKind::I64)])
            .with(Traits::INTERNAL),
        Br "br" => ENDS_BLOCK
            .operands(&[many("args", VALUE)])
            .successors(&[("dest", Arity::One)])
            .format("$dest{($args : type($args))} attr-dict"),
        CondBr "cond_br" => ENDS_BLOCK
            .operands(&[one("condition", I1), many("ifTrue", VALUE), many("ifFalse", VALUE)])
            .attrs(&[optional_attr("branch_weights", AttrKind::I32_ARRAY)])
            .successors(&[("trueDest", Arity::One), ("falseDest", Arity::One)])
            .format(
                "$condition {weights($branch_weights)}, $trueDest{($ifTrue : type($ifTrue))}, \
                 $falseDest{($ifFalse : type($ifFalse))} attr-dict",
            ),
        Switch "switch" => ENDS_BLOCK
            .operands(&[one("value", SIGNLESS), many("defaultOperands", VALUE), many("caseOperands", VALUE)])
            .attrs(&[
                optional_attr("case_values", AttrKind::TYPED),
                required_attr("case_operand_segments", AttrKind::I32_ARRAY),
            ])
            .successors(&[("defaultDestination", Arity::One), ("caseDestinations", Arity::Many)])
            .directives(&[syntax::CASES])
            .format(
                "$value : type($value), $defaultDestination{($defaultOperands : type($defaultOperands))} \
                 @cases attr-dict",
            )
            .verify(super::cf::verify_cases),
        Unreachable "unreachable" => ENDS_BLOCK.format("attr-dict"),

        Global "mlir.global" => OpDef::new(Effects::Pure)
            .attrs(&[
                NAME,
                required_attr("global_type", ELEMENT_TYPE.kind),
                optional_attr("value", AttrKind::ANY),
                optional_attr("constant", AttrKind::UNIT),
                LINKAGE,
                optional_attr("alignment", AttrKind::ALIGNMENT),
            ])
            .regions(&[region("initializer", Blocks::AtMostOne)])
            .with(Traits::ISOLATED.union(Traits::SYMBOL))
            .syntax(syntax::GLOBAL)
            .verify(verify::global),
        AddressOf "mlir.addressof" => RAW
            .results(&[one("res", POINTER)])
            .attrs(&[required_attr("global_name", AttrKind::SYMBOL)])
            .format("$global_name attr-dict : type($res)")
            .verify(verify::address_of),
        Constant "mlir.constant" => NO_VALUE
            .attrs(&[required_attr("value", AttrKind::ANY)])
            .format("($value) attr-dict : type($res)")
            .verify(verify::constant),
        Undef "mlir.undef" => NO_VALUE,
        Poison "mlir.poison" => NO_VALUE,
        Zero "mlir.zero" => NO_VALUE,

        Add "add" => INT_BINARY,
        Sub "sub" => INT_BINARY,
        Mul "mul" => INT_BINARY,
        SDiv "sdiv" => DIVISION,
        UDiv "udiv" => DIVISION,
        SRem "srem" => DIVISION,
        URem "urem" => DIVISION,
        And "and" => INT_BINARY,
        Or "or" => INT_BINARY,
        Xor "xor" => INT_BINARY,
        Shl "shl" => INT_BINARY,
        LShr "lshr" => INT_BINARY,
        AShr "ashr" => INT_BINARY,
        FAdd "fadd" => FLOAT_BINARY,
        FSub "fsub" => FLOAT_BINARY,
        FMul "fmul" => FLOAT_BINARY,
        FDiv "fdiv" => FLOAT_BINARY,
        FRem "frem" => FLOAT_BINARY,
        FNeg "fneg" => FLOAT_1.format("$a attr-dict : type($a)"),
        ICmp "icmp" => uniform!(COMPARABLE, "b")
            .results(&[one("res", BOOLS).mask_of("a")])
            .attrs(&[required_attr("predicate", AttrKind::keyword(IntPredicate::DEF))])
            .directives(&[syntax::PREDICATE])
            .format("@predicate $a, $b attr-dict : type($a)"),
        FCmp "fcmp" => FLOAT_BINARY
            .results(&[one("res", BOOLS).mask_of("a")])
            .attrs(&[required_attr("predicate", AttrKind::keyword(FloatPredicate::DEF)), FASTMATH])
            .directives(&[syntax::PREDICATE])
            .format("@predicate $a, $b attr-dict : type($a)"),
        Select "select" => PURE
            .operands(&[one("condition", BOOLS), one("a", VALUE), one("b", VALUE).same_as("a")])
            .results(&[one("res", VALUE).same_as("a")])
            .format("$condition, $a, $b attr-dict : type($condition), type($a)")
            .verify(verify::select),
        Freeze "freeze" => uniform!(VALUE).format("$a attr-dict : type($a)"),

        Trunc "trunc" => cast!(INTS => INTS),
        ZExt "zext" => cast!(INTS => INTS),
        SExt "sext" => cast!(INTS => INTS),
        FPTrunc "fptrunc" => cast!(FLOATS => FLOATS),
        FPExt "fpext" => cast!(FLOATS => FLOATS),
        SIToFP "sitofp" => cast!(INTS => FLOATS),
        UIToFP "uitofp" => cast!(INTS => FLOATS),
        FPToSI "fptosi" => cast!(FLOATS => INTS),
        FPToUI "fptoui" => cast!(FLOATS => INTS),
        Bitcast "bitcast" => cast!(VALUE => VALUE).verify(verify::bitcast),
        PtrToInt "ptrtoint" => cast!(POINTER => SIGNLESS).effects(Effects::Unsafe),
        IntToPtr "inttoptr" => cast!(SIGNLESS => POINTER).effects(Effects::Unsafe),
        AddrSpaceCast "addrspacecast" => cast!(POINTER => POINTER).effects(Effects::Unsafe),

        ExtractElement "extractelement" => OpDef::new(Effects::Checked)
            .operands(&[one("vector", LANES), one("position", SIGNLESS)])
            .results(&[one("res", ANY).element_of("vector")])
            .format("$vector[$position : type($position)] attr-dict : type($vector)"),
        InsertElement "insertelement" => OpDef::new(Effects::Checked)
            .operands(&[one("vector", LANES), one("value", ANY).element_of("vector"), one("position", SIGNLESS)])
            .results(&[one("res", LANES).same_as("vector")])
            .format("$value, $vector[$position : type($position)] attr-dict : type($vector)"),
        ShuffleVector "shufflevector" => uniform!(LANES, "b")
            .results(&[one("res", LANES)])
            .attrs(&[required_attr("mask", AttrKind::I32_ARRAY)])
            .directives(&[syntax::INFERRED])
            .format("$a, $b $mask attr-dict : type($a)@inferred")
            .verify(super::vector::verify_shuffle),
        ExtractValue "extractvalue" => PURE
            .operands(&[one("container", VALUE)])
            .results(&[one("res", VALUE)])
            .attrs(&[POSITION])
            .directives(&[syntax::INFERRED])
            .format("$container$position attr-dict : type($container)@inferred")
            .verify(|op| verify::member_is(op, op.result())),
        InsertValue "insertvalue" => PURE
            .operands(&[one("container", VALUE), one("value", VALUE)])
            .results(&[one("res", VALUE).same_as("container")])
            .attrs(&[POSITION])
            .directives(&[syntax::INFERRED])
            .format("$value, $container$position attr-dict : type($container)@inferred")
            .verify(|op| verify::member_is(op, op.operands[1])),

        Alloca "alloca" => RAW
            .operands(&[one("arraySize", SIGNLESS)])
            .results(&[one("res", POINTER)])
            .attrs(&[ELEMENT_TYPE, ALIGNMENT])
            .format("$arraySize x $elem_type attr-dict : functional-type(operands, results)"),
        Load "load" => RAW
            .operands(&[one("addr", POINTER)])
            .results(&[one("res", VALUE)])
            .format("@promises$addr@promises attr-dict : type($addr) -> type($res)")
            .verify(verify::access),
        Store "store" => RAW
            .operands(&[one("value", VALUE), one("addr", POINTER)])
            .format("@promises$value, $addr@promises attr-dict : type($value), type($addr)")
            .verify(verify::access),
        GetElementPtr "getelementptr" => RAW
            .operands(&[one("base", POINTER), many("dynamicIndices", SIGNLESS)])
            .results(&[one("res", POINTER)])
            .attrs(&[ELEMENT_TYPE, required_attr("rawConstantIndices", AttrKind::I32_ARRAY)])
            .directives(&[syntax::PROMISES, syntax::INDICES])
            .format("@promises$base[@indices] attr-dict : functional-type(operands, results), $elem_type")
            .verify(verify::element_pointer),
        MaskedLoad "intr.masked.load" => RAW
            .operands(&[one("data", POINTER), one("mask", BOOLS), optional("pass_thru", LANES)])
            .results(&[one("res", LANES)])
            .attrs(&[MASKED_ALIGNMENT])
            .format("$data, $mask{, $pass_thru} attr-dict : functional-type(operands, results)")
            .verify(verify::masked_access),
        MaskedStore "intr.masked.store" => MASKED_STORE
            .attrs(&[MASKED_ALIGNMENT])
            .format("$value, $data, $mask attr-dict : type($value), type($mask) into type($data)"),
        ExpandLoad "intr.masked.expandload" => RAW
            .operands(&[one("data", POINTER), one("mask", BOOLS), one("passthru", LANES)])
            .results(&[one("res", LANES)])
            .verify(verify::masked_access),
        CompressStore "intr.masked.compressstore" => MASKED_STORE,
        MemCpy "intr.memcpy" => COPY,
        MemMove "intr.memmove" => COPY,
        MemSet "intr.memset" => RAW.operands(&[
            one("dst", POINTER),
            one("val", Constraint::new("`i8`", |ty| *ty == Type::I8)),
            one("len", SIGNLESS),
        ]),
        LifetimeStart "intr.lifetime.start" => LIFETIME,
        LifetimeEnd "intr.lifetime.end" => LIFETIME,

        Trap "intr.trap" => OpDef::new(Effects::Checked),
        Assume "intr.assume" => PURE
            .operands(&[one("cond", I1)])
            .attrs(&[optional_attr("op_bundle_sizes", AttrKind::I32_ARRAY)])
            .directives(&[syntax::NO_BUNDLES])
            .format("$cond@unbundled attr-dict : type($cond)"),
        Expect "intr.expect" => INT_BINARY,

        FAbs "intr.fabs" => FLOAT_1,
        Sqrt "intr.sqrt" => FLOAT_1,
        Exp "intr.exp" => FLOAT_1,
        Exp2 "intr.exp2" => FLOAT_1,
        Log "intr.log" => FLOAT_1,
        Log2 "intr.log2" => FLOAT_1,
        Log10 "intr.log10" => FLOAT_1,
        Sin "intr.sin" => FLOAT_1,
        Cos "intr.cos" => FLOAT_1,
        Tan "intr.tan" => FLOAT_1,
        Asin "intr.asin" => FLOAT_1,
        Acos "intr.acos" => FLOAT_1,
        Atan "intr.atan" => FLOAT_1,
        Sinh "intr.sinh" => FLOAT_1,
        Cosh "intr.cosh" => FLOAT_1,
        Tanh "intr.tanh" => FLOAT_1,
        Ceil "intr.ceil" => FLOAT_1,
        Floor "intr.floor" => FLOAT_1,
        FTrunc "intr.trunc" => FLOAT_1,
        Round "intr.round" => FLOAT_1,
        RoundEven "intr.roundeven" => FLOAT_1,
        Rint "intr.rint" => FLOAT_1,
        NearbyInt "intr.nearbyint" => FLOAT_1,
        Atan2 "intr.atan2" => FLOAT_2,
        Pow "intr.pow" => FLOAT_2,
        CopySign "intr.copysign" => FLOAT_2,
        MaxNum "intr.maxnum" => FLOAT_2,
        MinNum "intr.minnum" => FLOAT_2,
        Maximum "intr.maximum" => FLOAT_2,
        Minimum "intr.minimum" => FLOAT_2,
        PowI "intr.powi" => FLOAT_2.operands(&[one("a", FLOATS), one("b", SIGNLESS)]),
        Fma "intr.fma" => FLOAT_3,
        FMulAdd "intr.fmuladd" => FLOAT_3,

        Abs "intr.abs" => uniform!(INTS),
        Ctlz "intr.ctlz" => uniform!(INTS),
        Cttz "intr.cttz" => uniform!(INTS),
        CtPop "intr.ctpop" => INT_1,
        BitReverse "intr.bitreverse" => INT_1,
        ByteSwap "intr.bswap" => INT_1.verify(verify::byte_swap),
        SMax "intr.smax" => INT_2,
        SMin "intr.smin" => INT_2,
        UMax "intr.umax" => INT_2,
        UMin "intr.umin" => INT_2,
        SAddSat "intr.sadd.sat" => INT_2,
        UAddSat "intr.uadd.sat" => INT_2,
        SSubSat "intr.ssub.sat" => INT_2,
        USubSat "intr.usub.sat" => INT_2,
        FShl "intr.fshl" => INT_3,
        FShr "intr.fshr" => INT_3,
        SAddWithOverflow "intr.sadd.with.overflow" => WITH_OVERFLOW,
        UAddWithOverflow "intr.uadd.with.overflow" => WITH_OVERFLOW,
        SSubWithOverflow "intr.ssub.with.overflow" => WITH_OVERFLOW,
        USubWithOverflow "intr.usub.with.overflow" => WITH_OVERFLOW,
        SMulWithOverflow "intr.smul.with.overflow" => WITH_OVERFLOW,
        UMulWithOverflow "intr.umul.with.overflow" => WITH_OVERFLOW,

        ReduceAdd "intr.vector.reduce.add" => REDUCE_INTS,
        ReduceMul "intr.vector.reduce.mul" => REDUCE_INTS,
        ReduceAnd "intr.vector.reduce.and" => REDUCE_INTS,
        ReduceOr "intr.vector.reduce.or" => REDUCE_INTS,
        ReduceXor "intr.vector.reduce.xor" => REDUCE_INTS,
        ReduceSMax "intr.vector.reduce.smax" => REDUCE_INTS,
        ReduceSMin "intr.vector.reduce.smin" => REDUCE_INTS,
        ReduceUMax "intr.vector.reduce.umax" => REDUCE_INTS,
        ReduceUMin "intr.vector.reduce.umin" => REDUCE_INTS,
        ReduceFAdd "intr.vector.reduce.fadd" => ACCUMULATE,
        ReduceFMul "intr.vector.reduce.fmul" => ACCUMULATE,
        ReduceFMax "intr.vector.reduce.fmax" => REDUCE_FLOATS,
        ReduceFMin "intr.vector.reduce.fmin" => REDUCE_FLOATS,
        ReduceFMaximum "intr.vector.reduce.fmaximum" => REDUCE_FLOATS,
        ReduceFMinimum "intr.vector.reduce.fminimum" => REDUCE_FLOATS,
    }
}
