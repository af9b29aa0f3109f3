//! LLVM ends the process on what it cannot select, so every op is tried on every kind of type.

use super::*;
use std::fmt::Write;

const INT_BINARY: &str = "arith.addi arith.muli arith.divsi arith.remui arith.floordivsi \
    arith.ceildivui arith.shli arith.shrsi arith.maxsi arith.minui math.ipowi";
const INT_UNARY: &str = "math.absi math.ctlz math.cttz math.ctpop";
const INT_REDUCTIONS: &str = "add mul minsi maxui xor";
const INT_ATOMICS: &str = "addi maxs muli assign";
const FLOAT_BINARY: &str = "arith.addf arith.divf arith.remf arith.maximumf arith.minnumf \
    math.copysign math.powf math.atan2";
const FLOAT_UNARY: &str =
    "arith.negf math.floor math.round math.roundeven math.rsqrt math.exp math.erfc math.cbrt";
const FLOAT_REDUCTIONS: &str = "add mul minnumf maximumf";
const FLOAT_ATOMICS: &str = "addf minimumf assign";

/// A function that feeds each op from memory and stores its result, so that none is optimised away.
struct Kernel {
    element: &'static str,
    lanes: Option<u32>,
    body: String,
    count: usize,
}

impl Kernel {
    fn shaped(&self, element: &str) -> String {
        self.lanes.map_or(element.to_owned(), |lanes| format!("vector<{lanes}x{element}>"))
    }

    /// Adds ops from `%a` and `%b` to `%r`, all of the kernel's type `$`. `%t` is theirs to use.
    fn op(&mut self, text: &str) {
        let (n, ty) = (self.count, self.shaped(self.element));
        let text = text.replace("%a", &format!("%a{n}")).replace("%b", &format!("%b{n}"));
        let text = text.replace("%t", &format!("%t{n}")).replace("%r", &format!("%r{n}"));
        let memory = format!("memref<128x{ty}>");
        writeln!(
            self.body,
            "%i{n} = arith.constant {n} : index
             %a{n} = memref.load %x[%i{n}] : {memory}
             %b{n} = memref.load %y[%i{n}] : {memory}
             {}
             memref.store %r{n}, %x[%i{n}] : {memory}",
            text.replace('$', &ty)
        )
        .unwrap();
        self.count += 1;
    }

    /// Adds `text` once for each of `names`, which replaces its `^`.
    fn each(&mut self, names: &str, text: &str) {
        names.split_whitespace().for_each(|name| self.op(&text.replace('^', name)));
    }

    fn integer_ops(&mut self) {
        self.each(INT_BINARY, "%r = ^ %a, %b : $");
        self.each(INT_UNARY, "%r = ^ %a : $");
        self.each("arith.mulsi_extended arith.mului_extended", "%t, %r = ^ %a, %b : $");
        for float in ["f16", "bf16", "f64"].map(|float| self.shaped(float)) {
            for (to, back) in [("sitofp", "fptoui"), ("uitofp", "fptosi")] {
                self.op(&format!(
                    "%t = arith.{to} %a : $ to {float}\n%r = arith.{back} %t : {float} to $"
                ));
            }
        }
    }

    fn float_ops(&mut self) {
        self.each(FLOAT_BINARY, "%r = ^ %a, %b : $");
        self.each(FLOAT_UNARY, "%r = ^ %a : $");
        self.op("%r = math.fma %a, %b, %a : $");
        self.op("%t, %r = math.sincos %a : $");
        let int = self.shaped("i32");
        self.op(&format!("%t = arith.fptosi %b : $ to {int}\n%r = math.fpowi %a, %t : $, {int}"));
    }

    fn vector_ops(&mut self, compare: &str, reductions: &str) {
        let (element, mask, offsets) = (self.element, self.shaped("i1"), self.shaped("i32"));
        let (masked, base) =
            (format!("%t = arith.{compare}, %a, %b : $\n"), format!("memref<?x{element}>"));
        let types = format!("{base}, {mask}, $");
        let scattered = format!("{base}, {offsets}, {mask}, $");
        self.each(
            "maskedload expandload",
            &format!("{masked}%r = vector.^ %z[%k], %t, %a : {types} into $"),
        );
        self.op(&format!("{masked}%r = vector.gather %z[%k][%o], %t, %a : {scattered} into $"));
        let stores = [
            format!("maskedstore %z[%k], %t, %a : {types}"),
            format!("compressstore %z[%k], %t, %a : {types}"),
            format!("scatter %z[%k][%o], %t, %a : {scattered}"),
        ];
        for store in stores {
            self.op(&format!("{masked}vector.{store}\n%r = arith.select %t, %a, %b : {mask}, $"));
        }
        let insert = format!("%r = vector.insert %t, %b[%k] : {element} into $");
        self.each(
            reductions,
            &format!("%t = vector.reduction <^>, %a : $ into {element}\n{insert}"),
        );
        self.op(&format!("%t = vector.extract %a[%k] : {element} from $\n{insert}"));
    }

    fn of(element: &'static str, lanes: Option<u32>) -> String {
        let mut kernel = Self { element, lanes, body: String::new(), count: 0 };
        let (compare, reductions, atomics) = if element.starts_with('i') {
            kernel.integer_ops();
            ("cmpi slt", INT_REDUCTIONS, INT_ATOMICS)
        } else {
            kernel.float_ops();
            ("cmpf ult", FLOAT_REDUCTIONS, FLOAT_ATOMICS)
        };
        match lanes {
            Some(_) => kernel.vector_ops(compare, reductions),
            None => {
                kernel.each(atomics, "%r = memref.atomic_rmw ^ %a, %z[%k] : ($, memref<8x$>) -> $")
            }
        }
        let (ty, offsets) = (kernel.shaped(element), kernel.shaped("i32"));
        let size = if lanes.is_some() { "?" } else { "8" };
        format!(
            "func.func @on_{element}_{}(%x: memref<128x{ty}>, %y: memref<128x{ty}>,
                 %z: memref<{size}x{element}>, %k: index, %o: {offsets}, %v: {ty}) -> {ty} {{
               {}
               return %v : {ty}
             }}\n",
            lanes.unwrap_or(0),
            kernel.body
        )
    }
}

fn lowers_for(target: &str, cpu: &str) {
    let scalars = ["i1", "i7", "i33", "i64", "i128", "i200", "f16", "bf16", "f32", "f64"]
        .map(|it| (it, None));
    let vectors = [
        ("i1", 5),
        ("i4", 2),
        ("i8", 17),
        ("i24", 3),
        ("i128", 1),
        ("f16", 3),
        ("bf16", 8),
        ("f64", 1),
    ];
    let types = scalars.into_iter().chain(vectors.map(|(element, lanes)| (element, Some(lanes))));
    let module: String = types.map(|(element, lanes)| Kernel::of(element, lanes)).collect();
    for level in ["-O0", "-O3"] {
        let assembly = output(
            lower("descriptor", "asm").args(["--target", target, "--cpu", cpu, level]),
            &module,
        );
        assert!(assembly.contains("on_i1_0:") && assembly.contains("on_f64_1:"));
        let is_support = |word: &&str| {
            word.starts_with("__")
                && word.ends_with(char::is_alphanumeric)
                && !assembly.contains(&format!("\n{word}:"))
        };
        let support: Vec<_> = assembly.split(['\t', ' ', '\n', '@']).filter(is_support).collect();
        assert!(support.is_empty(), "{cpu} {level} needs more than libc: {support:?}");
    }
}

#[test]
fn baseline() {
    lowers_for("x86_64-unknown-linux-gnu", "x86-64");
}

#[test]
fn avx2() {
    lowers_for("x86_64-unknown-linux-gnu", "x86-64-v3");
}

#[test]
fn avx512() {
    lowers_for("x86_64-unknown-linux-gnu", "sapphirerapids");
}

#[test]
fn aarch64() {
    lowers_for("aarch64-unknown-linux-gnu", "generic");
}
