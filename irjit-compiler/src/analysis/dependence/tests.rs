//! Two accesses that touch one element are said to meet, in the order in which they did.

use super::{Accesses, Loop, carries_dependence, may_meet};
use crate::analysis::brute_force::{Interpreter, View, Writer, seeds};
use crate::prelude::*;
use std::cmp::Ordering;

const PARAMS: [&str; 2] = ["index"; 2];
const RUNS: usize = 6;
const LENGTH: i128 = 64;
const SIDE: i128 = 8;
const LANES: i128 = 3;

/// A memref in scope.
#[derive(Clone)]
struct Array {
    name: String,
    ty: String,
    sizes: Vec<i128>,
}

impl Array {
    fn new(name: &str, sizes: &[i128], layout: &str) -> Self {
        let shape = String::from_iter(sizes.iter().map(|size| format!("{size}x")));
        Self { name: name.into(), ty: format!("memref<{shape}i32{layout}>"), sizes: sizes.into() }
    }
}

/// A view of `source`, whose elements may overlap each other, or else new memory.
fn new_array(w: &mut Writer, source: &Array) -> Array {
    if w.one_in(4) {
        let array = Array::new("", &[LENGTH], "");
        return Array { name: w.op(&format!("memref.alloc() : {}", array.ty)), ..array };
    }
    // A view is checked against its source, so its shift has not wrapped.
    let shift = if w.wraps { w.constant(2, "index") } else { w.operand("index") };
    let strides = w.pick(&[[SIDE, 1], [1, SIDE], [1, 1], [2, 1], [0, 1], [-1, SIDE]]);
    let array = Array::new("", &[SIDE; 2], &format!(", strided<{strides:?}, offset: ?>"));
    let [side, row, column] = [SIDE, strides[0], strides[1]].map(|it| w.constant(it, "index"));
    let name = w.op(&format!(
        "irjit.view {} + {shift} offset {shift} sizes[{side}, {side}] strides[{row}, {column}] : {} to {}",
        source.name, source.ty, array.ty
    ));
    Array { name, ..array }
}

fn subscript(w: &mut Writer, variables: &[String]) -> String {
    let [first, second] = [0; 2].map(|_| variables[w.rng.usize(..variables.len())].clone());
    let apply = |w: &mut Writer, name: &str, lhs: &str| {
        let rhs = w.operand("index");
        w.binary(name, lhs, &rhs, "index")
    };
    match w.rng.u8(..10) {
        0..=2 => first,
        3..=5 => {
            let name = w.pick(&["addi", "addi", "subi", "muli"]);
            apply(w, name, &first)
        }
        // A row and a column.
        6 | 7 => {
            let row = apply(w, "muli", &first);
            w.binary("addi", &row, &second, "index")
        }
        8 => {
            let (name, inner) =
                (w.pick(&["addi", "subi", "muli", "minsi", "remsi"]), subscript(w, variables));
            apply(w, name, &inner)
        }
        _ => w.operand("index"),
    }
}

/// Reads, writes, or does both to one place.
fn access(w: &mut Writer, array: &Array, variables: &[String]) {
    let indices = Vec::from_iter(array.sizes.iter().map(|_| subscript(w, variables)));
    let place = format!("{}[{}] : {}", array.name, indices.join(", "), array.ty);
    let is_vector = array.sizes.len() == 1 && w.one_in(4);
    let (dialect, value, place) = match is_vector {
        true => ("vector", "%lanes", format!("{place}, vector<{LANES}xi32>")),
        false => ("memref", "%number", place),
    };
    let kind = w.rng.u8(..4);
    let touch = |w: &mut Writer| {
        if kind < 2 {
            w.op(&format!("{dialect}.load {place}"));
        }
        if kind > 0 {
            w.line(&format!("{dialect}.store {value}, {place}"));
        }
    };
    if !w.wraps {
        return touch(w);
    }
    // Only a comparison lets an access run whose subscript has wrapped.
    let mut is_inside = w.constant(1, "i1");
    for (index, &size) in indices.iter().zip(&array.sizes) {
        let size = w.constant(size, "index");
        let is_below = w.op(&format!("arith.cmpi ult, {index}, {size} : index"));
        is_inside = w.op(&format!("arith.andi {is_inside}, {is_below} : i1"));
    }
    w.region(|_| format!("scf.if {is_inside}"), touch);
}

fn nest(w: &mut Writer, arrays: &[Array], variables: &[String], depth: u32) {
    w.for_loop("index", |w, variable| {
        let (mut arrays, variables) = (arrays.to_vec(), [variables, &[variable]].concat());
        if w.one_in(6) {
            arrays.push(new_array(w, &arrays[0]));
        }
        let accesses = if depth > 1 { w.rng.u8(..2) } else { w.rng.u8(1..4) };
        for _ in 0..accesses {
            let at = w.rng.usize(..arrays.len());
            access(w, &arrays[at], &variables);
        }
        if depth > 1 {
            nest(w, &arrays, &variables, depth - 1);
        }
    });
}

/// One run of an access.
struct Touch {
    op: Op,
    iteration: Vec<(Op, i128)>,
}

/// Runs the function, and gives the touches of each address.
fn touches(mut state: Interpreter<'_>, module: &Module, function: Op) -> Vec<Vec<Touch>> {
    let (mut by_address, mut allocations) = (FxHashMap::<i128, Vec<Touch>>::default(), 0);
    state.run(module.body(function), &mut |state, id| {
        let op = &module[id];
        let numbers = |values: &[Value]| Vec::from_iter(values.iter().map(|&it| state.get(it)));
        let (memref, indices) = match (op.kind, &op.operands[..]) {
            (OpKind::MemRef(MemRef::Alloc), []) => {
                allocations += 1;
                let view =
                    View { start: allocations << 100, sizes: vec![LENGTH], strides: vec![1] };
                state.views.insert(op.result(), view);
                return Some(());
            }
            (OpKind::Irjit(Irjit::View), [source, shift, _, layout @ ..]) => {
                let (sizes, strides) = layout.split_at(layout.len() / 2);
                let start = state.views[source].start + state.get(*shift);
                let view = View { start, sizes: numbers(sizes), strides: numbers(strides) };
                state.views.insert(op.result(), view);
                return Some(());
            }
            (
                OpKind::MemRef(MemRef::Load) | OpKind::Vector(Vector::Load),
                [memref, indices @ ..],
            )
            | (_, [_, memref, indices @ ..]) => (memref, numbers(indices)),
            _ => unimplemented!("{}", op.kind),
        };
        let View { start, sizes, strides } = &state.views[memref];
        let lanes = if matches!(op.kind, OpKind::Vector(_)) { LANES } else { 1 };
        if indices.iter().zip(sizes).all(|(&index, &size)| 0 <= index && index + lanes <= size) {
            let first = start + indices.iter().zip(strides).map(|(a, b)| a * b).sum::<i128>();
            for address in first..first + lanes {
                let touch = Touch { op: id, iteration: state.iteration.clone() };
                by_address.entry(address).or_default().push(touch);
            }
        }
        Some(())
    });
    by_address.into_values().collect()
}

/// Seen from the loop `outer`, `first` and `second` touched one element, with their induction
/// variables in this `order`.
#[derive(PartialEq, Eq, Hash)]
struct Meeting {
    outer: Op,
    first: Op,
    second: Op,
    order: Vec<Ordering>,
}

/// A meeting for each loop of which both touches are in one run.
fn meetings(first: &Touch, second: &Touch) -> impl Iterator<Item = Meeting> {
    let common = first.iteration.iter().zip(&second.iteration).take_while(|(a, b)| a.0 == b.0);
    let order = Vec::from_iter(common.map(|(a, b)| a.1.cmp(&b.1)));
    let levels = order.len().min(1 + order.iter().take_while(|it| it.is_eq()).count());
    (0..levels).map(move |level| Meeting {
        outer: first.iteration[level].0,
        first: first.op,
        second: second.op,
        order: order[level..].to_vec(),
    })
}

#[test]
fn accesses_that_touch_one_element_may_meet() {
    let (mut carried, mut independent) = (0, 0);
    let seeds = seeds(600);
    let count = seeds.clone().count();
    for seed in seeds {
        let (line, grid) =
            (Array::new("%line", &[LENGTH], ""), Array::new("%grid", &[SIDE; 2], ""));
        let params = format!(
            "%line: {}, %grid: {}, %number: i32, %lanes: vector<{LANES}xi32>",
            line.ty, grid.ty
        );
        let mut w = Writer::new(seed, &PARAMS, &params);
        let arrays = match w.rng.u8(..8) {
            0..=2 => vec![line],
            3 | 4 => vec![grid],
            5 => vec![line, grid],
            6 => vec![new_array(&mut w, &line)],
            _ => vec![line.clone(), new_array(&mut w, &line)],
        };
        let depth = w.pick(&[1, 2, 2, 2, 3]);
        nest(&mut w, &arrays, &[], depth);
        let (module, function) = w.finish();

        let mut seen = FxHashMap::default();
        for _ in 0..RUNS {
            let integers = PARAMS.map(|_| w.number(64));
            // Nothing says that the two arguments are apart.
            let views = [
                View { start: 0, sizes: vec![LENGTH], strides: vec![1] },
                View { start: 1, sizes: vec![SIDE; 2], strides: vec![SIDE, 1] },
            ];
            let state = Interpreter::new(&module, function, &integers, &views);
            for mut group in touches(state, &module, function) {
                // Where all iterations touch one element, a sample of the pairs shows every order.
                w.rng.shuffle(&mut group);
                group.truncate(12);
                let pairs =
                    group.iter().flat_map(|a| group.iter().flat_map(move |b| meetings(a, b)));
                seen.extend(pairs.map(|meeting| (meeting, integers)));
            }
        }

        for outer in module.walk(function).filter_map(|op| Loop::of(&module, op)) {
            let accesses = Accesses::of(&module, outer).unwrap();
            let access = |op: Op| accesses.list.iter().find(|it| it.op == op).unwrap();
            let is_said_to_carry = carries_dependence(&module, &accesses);
            let mut carries = false;
            for (meeting, integers) in seen.iter().filter(|(it, _)| it.outer == outer.op) {
                let (first, second, order) =
                    (access(meeting.first), access(meeting.second), &meeting.order);
                let line = |op: Op| &w.text[module[op].span.range()];
                for known in 1..=order.len() {
                    assert!(
                        may_meet(&module, first, second, &order[..known]),
                        "seed {seed}: with {integers:?}, `{}` and `{}` meet in the order {order:?}\n{}",
                        line(first.op),
                        line(second.op),
                        w.text
                    );
                }
                carries |= order[0].is_ne() && (first.writes || second.writes);
            }
            assert!(
                is_said_to_carry || !carries,
                "seed {seed}: a dependence is missed\n{}",
                w.text
            );
            carried += usize::from(carries);
            independent += usize::from(!is_said_to_carry && accesses.conflicts().next().is_some());
        }
    }
    // An analysis that knew nothing would be right too.
    assert!(carried > count / 4, "only {carried} loops carried a dependence");
    assert!(independent > count / 8, "only {independent} loops were shown to carry none");
}
