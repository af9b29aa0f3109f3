//! Wherever the guard of a check holds, the check passes.

use super::{Expansion, Guard, Order, Prover, guard_for};
use crate::analysis::brute_force::{Interpreter, View, Writer, seeds};
use crate::prelude::*;

const PARAMS: [&str; 4] = ["index", "index", "i8", "i8"];
/// A condition from before all loops.
const FLAG: &str = "%flag";
const RUNS: usize = 16;

fn any_type(w: &mut Writer) -> &'static str {
    w.pick(&["index", "index", "i8"])
}

/// Defines an integer by one of the ops that the prover looks through, or by one that it must not.
fn arithmetic(w: &mut Writer, ty: &'static str) -> String {
    let lhs = w.variable(ty);
    match w.rng.u8(..13) {
        0..=6 => {
            let name = w.pick(&["addi", "addi", "subi", "subi", "muli", "minsi", "maxsi"]);
            let name = if w.one_in(4) {
                w.pick(&["minui", "maxui", "andi", "remui", "remsi"])
            } else {
                name
            };
            let rhs = w.operand(ty);
            w.binary(name, &lhs, &rhs, ty)
        }
        7..=9 => by_constant(w, &lhs, ty),
        10 => {
            let (name, from) =
                (w.pick(&["index_cast", "index_castui"]), if ty == "i8" { "index" } else { "i8" });
            let source = w.variable(from);
            w.integer(ty, &format!("arith.{name} {source} : {from} to {ty}"))
        }
        11 => {
            let pick = if w.one_in(2) { condition(w) } else { comparison(w, &lhs, ty) };
            let rhs = w.operand(ty);
            w.integer(ty, &format!("arith.select {pick}, {lhs}, {rhs} : {ty}"))
        }
        // An affine `mod`, as it is lowered.
        _ => {
            let modulus = w.operand(ty);
            let remainder = w.binary("remsi", &lhs, &modulus, ty);
            let corrected = w.binary("addi", &remainder, &modulus, ty);
            w.binary("minui", &remainder, &corrected, ty)
        }
    }
}

fn by_constant(w: &mut Writer, lhs: &str, ty: &'static str) -> String {
    let name = w.pick(&[
        "divsi",
        "divui",
        "floordivsi",
        "ceildivsi",
        "ceildivui",
        "shli",
        "shrsi",
        "shrui",
    ]);
    let number = w.pick(&[1, 2, 3, 4, 7]);
    let rhs = w.constant(number, ty);
    w.binary(name, lhs, &rhs, ty)
}

/// Checks a multiple of `row`, as the subscript of a flat array is.
fn check_multiple(w: &mut Writer, row: &str, ty: &'static str) {
    let stride = w.operand(ty);
    let product = w.binary("muli", row, &stride, ty);
    let passes = comparison(w, &product, ty);
    check(w, &passes);
}

fn comparison(w: &mut Writer, lhs: &str, ty: &str) -> String {
    let rhs = w.operand(ty);
    compare(w, lhs, &rhs, ty)
}

fn compare(w: &mut Writer, lhs: &str, rhs: &str, ty: &str) -> String {
    let predicate =
        w.pick(&["ult", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "eq", "ne"]);
    w.op(&format!("arith.cmpi {predicate}, {lhs}, {rhs} : {ty}"))
}

fn condition(w: &mut Writer) -> String {
    if w.one_in(6) {
        let (name, lhs, rhs) = (w.pick(&["andi", "ori"]), condition(w), condition(w));
        return w.op(&format!("arith.{name} {lhs}, {rhs} : i1"));
    }
    let ty = any_type(w);
    let lhs = w.variable(ty);
    comparison(w, &lhs, ty)
}

fn check(w: &mut Writer, condition: &str) {
    w.line(&format!("irjit.check assertion {condition}, [\"\"]()"));
}

/// Writes some integers with checks on them, and then a loop or a branch with more.
fn block(w: &mut Writer, depth: u32) {
    for _ in 0..w.rng.u8(1..3) {
        let ty = any_type(w);
        let value = arithmetic(w, ty);
        for _ in 0..2 {
            let passes = if w.one_in(4) { condition(w) } else { comparison(w, &value, ty) };
            check(w, &passes);
        }
    }
    if depth == 0 {
        return;
    }
    if w.one_in(3) {
        // What a branch teaches shows best in a check that compares the same two values.
        let ty = any_type(w);
        let (lhs, rhs) = (w.variable(ty), w.operand(ty));
        let holds = match w.rng.u8(..6) {
            0 | 1 => condition(w),
            2 => FLAG.to_owned(),
            _ => compare(w, &lhs, &rhs, ty),
        };
        for header in [format!("scf.if {holds}"), "else".into()] {
            let body = |w: &mut Writer| {
                let passes = compare(w, &lhs, &rhs, ty);
                check(w, &passes);
                check_multiple(w, &lhs, ty);
                block(w, depth - 1);
            };
            w.region(|_| header, body);
        }
    } else {
        let ty = any_type(w);
        w.for_loop(ty, |w, variable| {
            let passes = comparison(w, &variable, ty);
            check(w, &passes);
            let quotient = by_constant(w, &variable, ty);
            check_multiple(w, &quotient, ty);
            block(w, depth - 1);
        });
    }
}

/// A guard, as the code that tests it.
struct Test {
    block: Block,
    holds: Value,
    /// The loops whose induction variables it takes at their last value.
    loops: Vec<Op>,
}

impl Test {
    fn build(module: &mut Module, order: &Order, guard: &Guard) -> Self {
        let (region, mut loops) = (module.new_region(), Vec::new());
        let block = module.new_block(region, []);
        let holds =
            guard.build(&mut Builder::new(module, block, Default::default()), &mut |b, value| {
                if order.contains(value) {
                    loops.push(b.defining_block(value).and_then(|body| b.owner(body)).unwrap());
                }
                value
            });
        Self { block, holds, loops }
    }

    fn holds(&self, module: &Module, state: &mut Interpreter<'_>) -> bool {
        let variable = |of: Op| scf::For::of(module, of).induction_var;
        for &of in &self.loops {
            let last = state.iterations(of).and_then(|mut values| values.pop()).unwrap();
            state.integers.insert(variable(of), last);
        }
        state.run(self.block, &mut |_, _| unreachable!("a guard only computes")).unwrap();
        state.integers.extend(state.iteration.iter().map(|&(of, value)| (variable(of), value)));
        state.get(self.holds) != 0
    }
}

#[test]
fn a_check_passes_wherever_its_guard_holds() {
    let (mut proved, mut guards_held, mut guarded_failures) = (0, 0, 0);
    let seeds = seeds(600);
    let count = seeds.clone().count();
    for seed in seeds {
        let mut w = Writer::new(seed, &PARAMS, "%m: memref<?xi8>");
        let zero = w.constant(0, "index");
        w.integer("index", &format!("memref.dim %m, {zero} : memref<?xi8>"));
        let flag = condition(&mut w);
        w.line(&format!("{FLAG} = arith.andi {flag}, {flag} : i1"));
        block(&mut w, 2);
        let (mut module, function) = w.finish();

        // Each check has a guard, or none, for the whole function and for each loop around it.
        let mut tests = FxHashMap::<Op, Vec<Test>>::default();
        let is_scope = |&op: &Op| op == function || module[op].is(Scf::For);
        for scope in Vec::from_iter(module.walk(function).filter(is_scope)) {
            let order = Order::of(&module, scope);
            for check in
                Vec::from_iter(module.walk(scope).filter(|&op| module[op].is(Irjit::Check)))
            {
                let condition = irjit::Check::of(&module, check).condition;
                let whole =
                    Prover::at(&module, &order, check, Expansion::Whole).condition(condition);
                let guards = [guard_for(&module, &order, check), whole];
                proved += usize::from(scope == function && guards[0] == Some(Guard::ALWAYS));
                let is_of_use = |it: &Guard| scope != function || *it == Guard::ALWAYS;
                for guard in guards.into_iter().flatten().filter(is_of_use) {
                    tests.entry(check).or_default().push(Test::build(&mut module, &order, &guard));
                }
            }
        }

        for run in 0..RUNS {
            let integers = PARAMS.map(|ty| w.number(if ty == "i8" { 8 } else { 64 }));
            let size = w.number(64).max(0);
            let view = View { start: 0, sizes: vec![size], strides: vec![1] };
            let mut state = Interpreter::new(&module, function, &integers, &[view]);
            state.run(module.body(function), &mut |state, check| {
                let passes = state.get(irjit::Check::of(&module, check).condition) != 0;
                for test in tests.get(&check).into_iter().flatten().filter(|_| !passes || run == 0) {
                    let holds = test.holds(&module, state);
                    assert!(
                        passes || !holds,
                        "seed {seed}: with {integers:?} and the size {size}, `{}` fails under its guard\n{}",
                        &w.text[module[check].span.range()],
                        w.text
                    );
                    guards_held += usize::from(holds);
                    guarded_failures += usize::from(!passes);
                }
                Some(())
            });
        }
    }
    // A prover that knew nothing would be right too.
    assert!(proved > count / 2, "only {proved} checks were proved");
    assert!(guards_held > 4 * count, "guards held only {guards_held} times");
    assert!(guarded_failures > 40 * count, "guarded checks failed only {guarded_failures} times");
}
