//! Takes every second or fourth lane with shuffles that stay within the halves of a register.
//!
//! Where moving a lane to the other half is slow, the lanes are first gathered in a *scrambled* order,
//! and one shuffle then puts them right. An elementwise op does not mind the order, so that shuffle
//! moves down to its result: a window of nine strided loads needs it once.

use crate::analysis::uses::Uses;
use crate::analysis::values::uniform_constant;
use crate::machine::SHUFFLE_BYTES;
use crate::prelude::*;

pub(super) const PASS: Pass =
    Pass::optimising("deinterleave", run).on(|op| op == Vector::Shuffle.into());

const HALVES: i64 = 2;

fn run(module: &mut Module, context: &Context) {
    if !context.chooser.takes(context.machine.integer_vector_bytes == HALVES * SHUFFLE_BYTES) {
        return;
    }
    let uses = Uses::within(module, module.root);
    let blocks = module.walk(module.root).flat_map(|op| module.blocks(op));
    let orders: FxHashMap<_, _> = blocks.flat_map(|it| plan(module, &uses, it)).collect();
    if orders.is_empty() {
        return;
    }
    let mut scrambled = ValueMap::default();
    rewrite_inner_first(module, module.root, |b, op| {
        let order = *orders.get(b[op].results.first()?)?;
        let value = match vector::Shuffle::cast(b, op) {
            Some(shuffle) => order.gather_all(b, shuffle.first, shuffle.mask[0]),
            None => {
                let operands = b[op].operands.iter();
                let mut map = operands.filter_map(|it| Some((*it, *scrambled.get(it)?))).collect();
                let copy = b.copy(op, &mut map);
                b[copy].result()
            }
        };
        let result = order.put_right(b, value);
        scrambled.insert(result, value);
        Some(smallvec![result])
    });
}

/// The results in `block` that are to be made in a scrambled order.
fn plan(module: &Module, uses: &Uses, block: Block) -> FxHashMap<Value, Order> {
    let (mut gathered, mut all) = (FxHashMap::default(), FxHashMap::default());
    for &op in &module[block].ops {
        if let Some(order) = Order::of_shuffle(module, op) {
            gathered.insert(module[op].result(), order);
            all.insert(module[op].result(), order);
        } else if let Some(order) = Order::of_elementwise(module, &module[op], &all) {
            all.insert(module[op].result(), order);
        }
    }
    let takes_scrambled = |&user: &Op| {
        !module[user].is(Vector::Shuffle)
            && module[user].results.first().is_some_and(|it| all.contains_key(it))
    };
    let put_right: Vec<_> =
        all.keys().filter(|&&it| !uses.of(it).iter().all(takes_scrambled)).collect();
    let has_mask = put_right.iter().any(|&&it| *module.ty(it).element() == Type::I1);
    if put_right.len() < gathered.len() && !has_mask { all } else { gathered }
}

/// Each half of a register has a chunk of lanes from the same half of each of `stride` registers.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Order {
    stride: i64,
    /// The bits in a lane.
    bits: u32,
}

impl Order {
    /// For a shuffle that takes whole registers at a stride.
    fn of_shuffle(module: &Module, op: Op) -> Option<Self> {
        let vector::Shuffle { first, mask, .. } = vector::Shuffle::cast(module, op)?;
        let (ty, count) = (module.ty(first), mask.len() as i64);
        let bits = ty.element().width().filter(|it| matches!(it, 8 | 16 | 32 | 64))?;
        let stride = [2, 4].into_iter().find(|it| Some(it * count) == ty.element_count())?;
        let (order, phase) = (Self { stride, bits }, *mask.first()?);
        let suits = ty.rank() == 1
            && order.chunk() > 0
            && count % order.register() == 0
            && (0..stride).contains(&phase)
            && mask.iter().copied().eq((0..count).map(|lane| lane * stride + phase));
        suits.then_some(order)
    }

    /// For an elementwise op on vectors that are uniform, or have one of the `known` orders. Its lanes
    /// must keep their width, or they would move between registers.
    fn of_elementwise(
        module: &Module,
        op: &Operation,
        known: &FxHashMap<Value, Self>,
    ) -> Option<Self> {
        let order = *op.operands.iter().find_map(|it| known.get(it))?;
        let &[result] = &op.results[..] else { return None };
        let fits = |&value: &Value| {
            let source = vector::Broadcast::defining(module, value).map_or(value, |it| it.source);
            known.get(&value) == Some(&order)
                || !module.ty(source).is_vector()
                || uniform_constant(module, value).is_some()
        };
        let suits = op.def().has(Traits::ELEMENTWISE)
            && [1, order.bits].contains(&module.ty(result).element().width()?)
            && op.operands.iter().all(fits);
        suits.then_some(order)
    }

    fn register(self) -> i64 {
        HALVES * self.half()
    }

    /// The lanes in half a register.
    fn half(self) -> i64 {
        8 * SHUFFLE_BYTES / i64::from(self.bits)
    }

    fn chunk(self) -> i64 {
        self.half() / self.stride
    }

    fn put_right(self, b: &mut Builder, value: Value) -> Value {
        let (register, chunk) = (self.register(), self.chunk());
        let source = |lane: i64| {
            let number = lane % register / chunk;
            let within = number % HALVES * self.half() + number / HALVES * chunk + lane % chunk;
            lane / register * register + within
        };
        b.shuffle(value, value, (0..b.ty(value).element_count().unwrap_or(0)).map(source))
    }

    /// The even or the odd `unit`s of lanes in each half of `first`, and then those of `second`.
    fn unzip(self, b: &mut Builder, [first, second]: [Value; 2], unit: i64, parity: i64) -> Value {
        let (half, register) = (self.half(), self.register());
        let source = |lane: i64| {
            let (operand, at) = (lane % half / (half / 2), lane % (half / 2));
            operand * register + lane / half * half + (at / unit * 2 + parity) * unit + at % unit
        };
        b.shuffle(first, second, (0..register).map(source))
    }

    /// One register with every `stride`th lane of `sources`, from the lane `phase` on.
    fn gather(self, b: &mut Builder, sources: &[Value], phase: i64) -> Value {
        if let [first, second] = *sources {
            return self.unzip(b, [first, second], 1, phase);
        }
        let (half, chunk) = (self.half(), self.chunk());
        let by_phase =
            |lane: i64| lane / half * half + lane % chunk * self.stride + lane % half / chunk;
        let mut pairs = Values::new();
        for pair in sources.chunks(2) {
            let first = b.shuffle(pair[0], pair[0], (0..self.register()).map(by_phase));
            let second = b.shuffle(pair[1], pair[1], (0..self.register()).map(by_phase));
            pairs.push(self.unzip(b, [first, second], chunk, phase % 2));
        }
        self.unzip(b, [pairs[0], pairs[1]], chunk, phase / 2)
    }

    /// Every `stride`th lane of `whole`, from the lane `phase` on.
    fn gather_all(self, b: &mut Builder, whole: Value, phase: i64) -> Value {
        let (register, lanes) = (self.register(), b.ty(whole).element_count().unwrap_or(0));
        let slice =
            |number: i64| b.shuffle(whole, whole, number * register..(number + 1) * register);
        let sources: Values = (0..lanes / register).map(slice).collect();
        let groups = sources.chunks(self.stride as usize);
        let parts: Values = groups.map(|it| self.gather(b, it, phase)).collect();
        b.concatenate(&parts)
    }
}
