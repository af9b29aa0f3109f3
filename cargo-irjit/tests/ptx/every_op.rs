//! Every op on numbers, for every kind of type, on values at the edges. LLVM must have an instruction
//! for each, or it would end the process, and a device must get the CPU's bits.

use crate::{LEVELS, assemble, lower, output, run};
use std::fmt::Write;

const KERNEL: &str = include_str!("every_op.mlir");

/// How many lines the kernel prints for each op.
const THREADS: usize = 100;

const INTEGERS: &[&str] = &["i1", "i8", "i16", "i24", "i32", "i64", "i128", "i200"];
const FLOATS: &[&str] = &["f16", "bf16", "f32", "f64"];

fn width(element: &str) -> u32 {
    element.trim_start_matches(char::is_alphabetic).parse().unwrap()
}

/// The ops of one kernel, whose operands are `%x` and `%y`.
struct Sweep {
    element: &'static str,
    /// Zero for scalars.
    lanes: usize,
    /// The text of each, and the element type of the `%r` that it defines.
    ops: Vec<(String, String)>,
}

impl Sweep {
    fn of(element: &'static str, lanes: usize) -> Self {
        let mut sweep = Self { element, lanes, ops: Vec::new() };
        if FLOATS.contains(&element) {
            sweep.add_floats()
        } else {
            sweep.add_integers()
        }
        sweep.add("arith.select", "%r = $ %mask, %x, %y : !mask, !t");
        sweep.add("up", "%r, %valid = gpu.shuffle $ %x, %three, %four : !t");
        sweep.add("captured", "%r = arith.select %mask, %x, %$ : !mask, !t");
        if lanes > 0 {
            sweep.add_vectors();
        }
        sweep
    }

    fn shaped(&self, element: &str) -> String {
        if self.lanes == 0 { element.into() } else { format!("vector<{}x{element}>", self.lanes) }
    }

    /// One op for each of `names`, which goes where `text` has a `$`.
    fn add_giving(&mut self, element: &str, names: &str, text: &str) {
        let ops = names.split_whitespace().map(|name| (text.replace('$', name), element.into()));
        self.ops.extend(ops);
    }

    fn add(&mut self, names: &str, text: &str) {
        self.add_giving(self.element, names, text);
    }

    fn add_cast(&mut self, names: &str, to: &str) {
        self.add_giving(to, names, &format!("%r = arith.$ %x : !t to {}", self.shaped(to)));
    }

    fn add_atomics(&mut self, kinds: &str) {
        if self.lanes == 0 && width(self.element) <= 64 {
            let text = "memref.store %x, %cells[%t] : !cells
                %old = memref.atomic_rmw $ %y, %cells[%t] : (!t, !cells) -> !t
                %r = memref.load %cells[%t] : !cells";
            self.add(kinds, text);
        }
    }

    fn add_reductions(&mut self, kinds: &str) {
        self.add(kinds, "%r = gpu.subgroup_reduce $ %x cluster(size = 4) : (!t) -> !t");
        if self.lanes > 0 {
            let text = "%all = vector.reduction <$>, %x : !t into !e
                %r = vector.broadcast %all : !e to !t";
            self.add(kinds, text);
        } else {
            self.add("add", "%r = gpu.all_reduce $ %x {} : (!t) -> !t");
        }
    }

    fn add_integers(&mut self) {
        let binary = "addi subi muli andi ori xori shli shrsi shrui maxsi maxui minsi minui";
        self.add(binary, "%r = arith.$ %x, %y : !t");
        self.add("mulsi_extended mului_extended", "%low, %r = arith.$ %x, %y : !t");
        self.add_giving("i1", "addui_extended", "%sum, %r = arith.$ %x, %y : !t, !mask");
        self.add_giving("i1", "eq slt uge", "%r = arith.cmpi $, %x, %y : !t");
        self.add("absi ctlz cttz ctpop", "%r = math.$ %x : !t");
        if self.element != "i1" {
            let divide = format!(
                "%two = arith.constant {} : !t
                %half = arith.shrui %y, %two : !t
                %divisor = arith.ori %half, %two : !t
                %r = arith.$ %x, %divisor : !t",
                if self.lanes == 0 { "2" } else { "dense<2>" }
            );
            self.add("divsi divui remsi remui ceildivsi ceildivui floordivsi", &divide);
            self.add("ipowi", &divide.replace("arith.$ %x, %divisor", "math.$ %divisor, %x"));
        }
        FLOATS.iter().for_each(|to| self.add_cast("sitofp uitofp", to));
        for to in INTEGERS.iter().filter(|&&to| to != self.element).collect::<Vec<_>>() {
            self.add_cast(
                if width(to) < width(self.element) { "trunci" } else { "extsi extui" },
                to,
            );
        }
        self.add_atomics("addi andi assign maxs maxu mins minu muli ori xori");
        self.add_reductions("add mul minsi maxui xor");
    }

    fn add_floats(&mut self) {
        self.add("addf subf mulf divf remf maximumf minimumf", "%r = arith.$ %x, %y : !t");
        // Either zero is right where the two meet.
        self.add("maxnumf minnumf", "%m = arith.$ %x, %y : !t\n%r = math.absf %m : !t");
        self.add("negf", "%r = arith.$ %x : !t");
        self.add_giving("i1", "oeq one ult ord", "%r = arith.cmpf $, %x, %y : !t");
        self.add_giving("i1", "isfinite isinf isnan isnormal", "%r = math.$ %x : !t");
        let unary =
            "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1
            floor log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc";
        self.add(unary, "%r = math.$ %x : !t");
        self.add("atan2 copysign powf", "%r = math.$ %x, %y : !t");
        self.add("fma", "%r = math.$ %x, %y, %x : !t");
        self.add("clampf", "%r = math.$ %x to [%y, %captured] : !t");
        self.add("sincos", "%sin, %r = math.$ %x : !t");
        let power = self.shaped("i32");
        let text =
            format!("%n = arith.fptosi %y : !t to {power}\n%r = math.$ %x, %n : !t, {power}");
        self.add("fpowi", &text);
        INTEGERS.iter().for_each(|to| self.add_cast("fptosi fptoui", to));
        for to in FLOATS.iter().filter(|to| width(to) != width(self.element)).collect::<Vec<_>>() {
            self.add_cast(if width(to) < width(self.element) { "truncf" } else { "extf" }, to);
        }
        self.add_atomics("addf assign maximumf minimumf mulf");
        self.add_reductions("add mul maximumf");
    }

    fn add_vectors(&mut self) {
        let load = "%r = vector.$ %table[%j], %mask, %x : !table, !mask, !t into !t";
        self.add("maskedload expandload", load);
        let places = self.shaped("index");
        let step = format!("%places = vector.step : {places}");
        let types = format!("{places}, !mask, !t");
        self.add(
            "gather",
            &format!(
                "{step}\n%r = vector.$ %table[%j][%places], %mask, %x : !table, {types} into !t"
            ),
        );
        let stores = [
            ("maskedstore compressstore", "%cells[%own], %mask, %y : !cells, !mask, !t".into()),
            ("scatter", format!("%cells[%own][%places], %mask, %y : !cells, {types}")),
        ];
        for (names, operands) in stores {
            let text = format!(
                "{step}
                vector.store %x, %cells[%own] : !cells, !t
                vector.$ {operands}
                %r = vector.load %cells[%own] : !cells, !t"
            );
            self.add(names, &text);
        }
        let moved = "%lane = vector.extract %x[%picked] : !e from !t
            %r = vector.$ %lane, %y[%picked] : !e into !t";
        self.add("insert", moved);
    }

    /// Makes `%word`, whose lanes are `i64`s that show the bits of `%r`. All NaNs look alike.
    fn digest(&self, element: &str) -> String {
        let (bits, words) = (width(element), self.shaped("i64"));
        let [ty, int, mask] = [element, &format!("i{bits}"), "i1"].map(|it| self.shaped(it));
        let number = |it: &str| if self.lanes == 0 { it.into() } else { format!("dense<{it}>") };
        let raw = match FLOATS.contains(&element) {
            true => format!(
                "%nan = arith.cmpf uno, %r, %r : {ty}
                %ones = arith.constant {} : {int}
                %bits = arith.bitcast %r : {ty} to {int}
                %raw = arith.select %nan, %ones, %bits : {mask}, {int}",
                number("-1")
            ),
            false => format!("%raw = arith.bitcast %r : {ty} to {int}"),
        };
        let word = match bits {
            ..64 => format!("%word = arith.extui %raw : {int} to {words}"),
            64 => format!("%word = arith.bitcast %raw : {int} to {words}"),
            _ => format!(
                "%most = arith.constant {} : {int}
                %top = arith.shrui %raw, %most : {int}
                %both = arith.addi %raw, %top : {int}
                %word = arith.trunci %both : {int} to {words}",
                number(&(bits - 63).to_string())
            ),
        };
        format!("{raw}\n{word}")
    }

    fn source(&self) -> String {
        let mut ops = String::new();
        for (at, (text, element)) in self.ops.iter().enumerate() {
            let digest = self.digest(element);
            let store = format!(
                "%op = arith.constant {at} : index\nmemref.store %word, %out[%op, %t] : !out"
            );
            writeln!(ops, "scf.execute_region {{\n{text}\n{digest}\n{store}\nscf.yield\n}}")
                .unwrap();
        }
        let (is_float, bits) = (FLOATS.contains(&self.element), width(self.element));
        let convert = match (is_float, bits) {
            (true, 64) => "arith.bitcast %float : f64",
            (true, _) => "arith.truncf %float : f64",
            (false, _) => "arith.trunci %integer : i256",
        };
        let holes = [
            ("$OPS", ops),
            ("$LANES", self.lanes.max(1).to_string()),
            ("$COUNT", self.ops.len().to_string()),
            ("$CONVERT", convert.into()),
            ("$ELEMENT", self.element.into()),
            ("$TYPE", self.shaped(self.element)),
            ("$MASK", self.shaped("i1")),
            ("$WORDS", self.shaped("i64")),
            ("$LOAD", if self.lanes == 0 { "memref.load" } else { "vector.load" }.into()),
            ("$AS_T", if self.lanes == 0 { "" } else { ", !t" }.into()),
            ("$AS_MASK", if self.lanes == 0 { "" } else { ", !mask" }.into()),
        ];
        holes.iter().fold(KERNEL.into(), |text: String, (hole, it)| text.replace(hole, it))
    }

    fn check(&self, level: &str) {
        let (source, name) = (self.source(), format!("{} at {level}", self.shaped(self.element)));
        assemble(&output(lower(&source, &["--emit", "ptx", level]), &name), &["sm_80"], &name);
        // The CPU uses the device's formulas here, in place of the C library.
        let fusing = ["--target", "x86_64-unknown-linux-gnu", "--cpu", "x86-64-v3"];
        let expanded = ["math", "device-math"].iter().fold(source.clone(), |text, pass| {
            output(
                lower(&text, &[&["--emit", "mlir", "--only", pass], &fusing[..]].concat()),
                &name,
            )
        });
        let cpu = output(run(&expanded, "cpu", &["-O0"]), &name);
        let cuda = output(run(&source, "cuda", &[level]), &name);
        assert_eq!([cpu.lines().count(), cuda.lines().count()], [self.ops.len() * THREADS; 2]);
        let lines =
            cpu.lines().zip(cuda.lines()).enumerate().filter(|(_, (cpu, cuda))| cpu != cuda);
        let mut wrong: Vec<_> =
            lines.map(|(at, pair)| (&self.ops[at / THREADS].0, at % THREADS, pair)).collect();
        wrong.dedup_by_key(|it| it.0);
        assert!(wrong.is_empty(), "on {name}, as (op, thread, (CPU, device)): {wrong:#?}");
    }
}

/// LLVM packs vectors of two and of four. `IRJIT_ALL_SHAPES=1` tries each shape at each level.
fn sweep(elements: &[&'static str]) {
    let all = std::env::var_os("IRJIT_ALL_SHAPES").is_some();
    for &element in elements {
        let usual = [(0, "-O3"), (if width(element) == 8 { 4 } else { 2 }, "-O0")];
        for lanes in [0, 1, 2, 3, 4] {
            let levels = LEVELS.into_iter().filter(|&level| all || usual.contains(&(lanes, level)));
            levels.for_each(|level| Sweep::of(element, lanes).check(level));
        }
    }
}

#[test]
fn narrow_integers() {
    sweep(&INTEGERS[..4]);
}

#[test]
fn wide_integers() {
    sweep(&INTEGERS[4..]);
}

#[test]
fn narrow_floats() {
    sweep(&FLOATS[..2]);
}

#[test]
fn wide_floats() {
    sweep(&FLOATS[2..]);
}
