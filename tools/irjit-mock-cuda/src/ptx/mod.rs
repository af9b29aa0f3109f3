//! An interpreter for the PTX that irjit's compiler makes.
//!
//! [`parse`] reads a module, [`block`] takes a block's threads in turn and lets them meet, [`thread`]
//! steps one of them, and [`compute`] holds the arithmetic.

mod block;
mod compute;
mod parse;
mod printf;
mod thread;

pub use block::{Launch, run};

use std::ops::Range;

/// Declares an enum whose variants are spelled as in PTX.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident: $($word:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[allow(non_camel_case_types)]
        enum $name { $($word),* }

        impl $name {
            fn named(word: &str) -> Option<Self> {
                match word { $(stringify!($word) => Some(Self::$word),)* _ => None }
            }
        }
    };
}

words! {
    Opcode: abs add addc and atom bar barrier bfe bfi bra brev brx call clz copysign cvt cvta div exit
    fence fma ld mad max membar min mov mul neg not or popc prmt rcp red rem ret selp setp shf shfl shl
    shr sqrt st sub subc trap vote xor
}

words! {
    /// What may follow an opcode, besides types. Those that would change a result in ways that the
    /// interpreter does not know, such as `ftz` and `approx`, are left out and so refused.
    Flag: global shared local param to v2 v4 nc volatile relaxed acquire release acq_rel sc cta gpu gl
    sys uni sync aligned warp red idx up down bfly ballot all any lo hi wide cc l r wrap clamp rn rni
    rzi rmi rpi NaN eq ne lt le gt ge equ neu ltu leu gtu geu num nan add and or xor min max exch cas
    popc hs
}

/// How an instruction reads a register's bits.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Type {
    /// Also untyped bits, and a predicate, which has one.
    Unsigned(u32),
    Signed(u32),
    Float(u32),
}

impl Type {
    fn named(word: &str) -> Option<Self> {
        let bits = word.get(1..).and_then(|bits| bits.parse().ok()).filter(|&bits| bits <= 64);
        match word.as_bytes().first()? {
            _ if word == "pred" => Some(Self::Unsigned(1)),
            b'b' | b'u' => bits.map(Self::Unsigned),
            b's' => bits.map(Self::Signed),
            b'f' => bits.map(Self::Float),
            _ => None,
        }
    }

    fn bits(self) -> u32 {
        let (Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits)) = self;
        bits
    }

    fn bytes(self) -> usize {
        self.bits() as usize / 8
    }

    /// The low bits of `value` as a number of this type, or as unsigned if it is a float.
    fn integer(self, value: u64) -> i128 {
        let unused = 64 - self.bits();
        match self {
            Self::Signed(_) => ((value << unused) as i64 >> unused).into(),
            _ => (value << unused >> unused).into(),
        }
    }
}

#[derive(Clone, Debug)]
enum Operand {
    Register(usize),
    /// The opposite of a predicate.
    Not(usize),
    /// Also the address of a module's variable, and the place of a label or a function.
    Constant(u64),
    /// The address of a local variable or a parameter, by its place in the frame.
    Variable(Range<usize>),
    /// `%tid.x` and its kin, by their place in [`SPECIAL_REGISTERS`].
    Special(usize),
    /// `[base+offset]`
    Address(Box<Operand>, u64),
    /// `{a, b}`, `(a, b)` or `a|b`
    List(Vec<Operand>),
    /// A label or a function. None is left once the module is read.
    Name(String),
    /// `_`
    Ignored,
}

const SPECIAL_REGISTERS: [&str; 13] = [
    "%tid.x",
    "%tid.y",
    "%tid.z",
    "%ntid.x",
    "%ntid.y",
    "%ntid.z",
    "%ctaid.x",
    "%ctaid.y",
    "%ctaid.z",
    "%nctaid.x",
    "%nctaid.y",
    "%nctaid.z",
    "%laneid",
];

/// The address of dynamic shared memory in its own space.
const SHARED_START: u64 = 0x400;

/// Stands for `vprintf` in a call.
const VPRINTF: u64 = u64::MAX;

#[derive(Debug)]
struct Instruction {
    line: usize,
    guard: Option<Operand>,
    opcode: Opcode,
    /// One bit for each [`Flag`].
    flags: u128,
    /// The first type that is named and the last, which differ only in a conversion.
    types: [Type; 2],
    operands: Vec<Operand>,
}

impl Instruction {
    fn has(&self, flag: Flag) -> bool {
        self.flags >> flag as u32 & 1 == 1
    }

    /// The first of `flags` that it has.
    fn which(&self, flags: &[Flag]) -> Option<Flag> {
        flags.iter().copied().find(|&flag| self.has(flag))
    }
}

/// A kernel or a function. Parameters, its own and those of its calls, lie in its frame.
#[derive(Default)]
pub struct Function {
    name: String,
    is_entry: bool,
    pub most_threads: u32,
    pub params: Vec<Range<usize>>,
    results: Vec<Range<usize>>,
    register_count: usize,
    frame_bytes: usize,
    code: Vec<Instruction>,
}

pub struct Module {
    pub functions: Vec<Function>,
}

impl Module {
    pub fn entry(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|it| it.is_entry && it.name == name)
    }
}

/// Why a module cannot be read, or why a kernel faulted.
type Result<T = ()> = std::result::Result<T, String>;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::{Kind, Memory};

    /// Runs `body` in two threads, with the address of 8 bytes in `%a` and the thread's id in `%t`.
    fn run_pair(body: &str) -> Result<Vec<u8>> {
        let text = format!(
            ".extern .shared .align 4 .b8 pool[];
             .entry k(.param .u64 p) {{
               .reg .b64 %a; .reg .b32 %t, %v; .reg .pred %p;
               ld.param.u64 %a, [p]; mov.u32 %t, %tid.x; setp.eq.u32 %p, %t, 0;
               {body} ret;
             }}"
        );
        let mut memory = Memory::default();
        let (module, address) =
            (Module::load(&text, &mut memory)?, memory.allocate(Kind::Device, 8));
        let (module, arguments) = (module.into(), vec![address.to_le_bytes().into()]);
        let (grid, block) = ([1; 3], [2, 1, 1]);
        run(&Launch { module, entry: 0, grid, block, shared_bytes: 4, arguments }, &mut memory)?;
        Ok(memory.bytes(address, 8)?.to_vec())
    }

    #[test]
    fn a_missing_barrier_shows() {
        let first_reads = |barrier: &str| {
            let read = "ld.shared.u32 %v, [pool]; @%p st.global.u32 [%a], %v;";
            run_pair(&format!("@!%p st.shared.u32 [pool], 7; {barrier} {read}")).unwrap()[0]
        };
        assert_eq!([first_reads("barrier.sync 0;"), first_reads("")], [7, crate::memory::JUNK]);
    }

    #[test]
    fn faults_are_told() {
        for (body, fault) in [
            ("st.global.u32 [%a+8], 0;", "not in the card's memory"),
            ("ld.global.nc.u32 %v, [%a]; st.global.u8 [%a+3], 0;", "both written and read"),
            ("ld.global.u32 %v, [%a+2];", "misaligned"),
            ("ld.shared.u32 %v, [pool+4];", "outside shared or local memory"),
            ("@%p barrier.sync 0; @!%p bar.warp.sync 3;", "wait for ever"),
            ("shfl.sync.idx.b32 %v, %t, 0, 31, 1;", "not in its own mask"),
            ("ex2.approx.f32 %v, %v;", "`ex2.approx.f32` is not known"),
            ("add.ftz.f32 %v, %v, %v;", "`add.ftz.f32` is not known"),
        ] {
            let told = run_pair(body).unwrap_err();
            assert!(told.contains(fault), "{body} gave: {told}");
        }
    }
}
