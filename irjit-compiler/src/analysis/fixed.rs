//! Which values are the same in every call, because they depend only on weights and constants.
//!
//! Only an op that [cannot fail](super::infallible) gives a fixed value, so errors stay where they
//! were written. A fixed tensor that an op makes therefore has a static shape.

use super::infallible::is_infallible;
use super::uses::inputs;
use crate::Unit;
use crate::prelude::*;
use crate::structured::Generic;

/// Work on constants below this many bytes costs a call too little to be worth a function.
const LARGE_CONSTANT_BYTES: usize = 1024;
/// How many times the elements of its sources a prepared tensor may have: in general, and where
/// the rest is padding.
const MOST_GROWTH: i64 = 4;
const MOST_PADDING: i64 = 64;
/// Cheap ops are copied to wherever they are needed. Bounding their chains keeps that linear.
const MOST_CHEAP_OPS: usize = 64;
/// Constants are prepared while compiling, which cannot be cancelled, so no op may take long.
const MOST_CONSTANT_ITERATIONS: i64 = 1 << 30;

/// How a fixed value comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It is a weight, with its number among the entry's weights.
    Weight(usize),
    /// It is a large constant.
    Constant,
    /// Its op is free, as a reshape is, or would only enlarge data, as a fill or a broadcast does.
    /// So the op runs wherever the value is needed.
    Cheap,
    /// Its op runs once, before the first call.
    Prepared,
}

#[derive(Clone, Copy)]
struct Fixed {
    kind: Kind,
    /// How many elements of weights, constants and prepared tensors it stands for.
    footprint: i64,
    from_weight: bool,
    /// Whether a weight or a large constant goes into it.
    from_data: bool,
    /// How many cheap ops lie between it and other kinds of value.
    cheap_ops: usize,
}

/// The fixed values of the entry point. There are none in code for C, which keeps no state.
#[derive(Default)]
pub(crate) struct FixedValues {
    pub entry: Option<Op>,
    values: FxHashMap<Value, Fixed>,
}

impl FixedValues {
    pub fn of(module: &Module, context: &Context) -> Self {
        let mut this = Self::only_weights(module, context);
        if let Some(entry) = this.entry {
            module.walk(entry).skip(1).for_each(|op| this.add(module, op));
        }
        this
    }

    /// Knows of no op yet.
    pub fn only_weights(module: &Module, context: &Context) -> Self {
        let Unit::Entry(symbol) = context.unit else { return Self::default() };
        let Some(&entry) = module.symbols(module.root).get(symbol) else { return Self::default() };
        let weight = |(number, position): (usize, usize)| {
            let value = module[module.body(entry)].args[position];
            (value, Fixed::data(Kind::Weight(number), module.ty(value)))
        };
        let values = context.weights().into_iter().enumerate().map(weight).collect();
        Self { entry: Some(entry), values }
    }

    /// How `value` comes about, if it is fixed.
    pub fn kind(&self, value: Value) -> Option<Kind> {
        self.values.get(&value).map(|fixed| fixed.kind)
    }

    /// Whether `value` is fixed, and a weight or a large constant goes into it.
    pub fn is_data(&self, value: Value) -> bool {
        self.values.get(&value).is_some_and(|fixed| fixed.from_data)
    }

    /// Takes note of an op of the entry point, after those that make its inputs.
    pub fn add(&mut self, module: &Module, op: Op) {
        if let Some(fixed) = self.classify(module, op) {
            self.values.extend(module[op].results.iter().map(|&result| (result, fixed)));
        }
    }

    fn classify(&self, module: &Module, op: Op) -> Option<Fixed> {
        let is_fixed = |value| self.values.contains_key(value);
        if !module[op].operands.iter().all(is_fixed) || !is_infallible(module, op) {
            return None;
        }
        let result = module[op].results[0];
        if let Some(dense) = module.constant(result).and_then(Attr::as_dense)
            && dense.bytes.len() >= LARGE_CONSTANT_BYTES
        {
            return Some(Fixed::data(Kind::Constant, &dense.ty));
        }
        let is_listed = module.constant(result).and_then(Attr::as_dense).map(|it| !it.is_splat());
        let size = module[op].results.iter().map(|&it| elements(module.ty(it))).max()?;
        let mut fixed = Fixed {
            kind: Kind::Cheap,
            footprint: if is_listed == Some(true) { size } else { 0 },
            from_weight: false,
            from_data: false,
            cheap_ops: 1,
        };
        let mut reads_repeats = false;
        for value in inputs(module, op) {
            let input = self.values.get(&value)?;
            fixed.footprint = fixed.footprint.saturating_add(input.footprint);
            fixed.from_weight |= input.from_weight;
            fixed.from_data |= input.from_data;
            fixed.cheap_ops += input.cheap_ops;
            reads_repeats |= (1..elements(module.ty(value))).contains(&input.footprint);
        }
        let growth = match Generic::of(module, op) {
            Some(it)
                if !fixed.from_weight && iterations(module, &it) > MOST_CONSTANT_ITERATIONS =>
            {
                return None;
            }
            Some(it) if reads_repeats || module[it.body].ops.len() == 1 => 1,
            Some(_) => MOST_GROWTH,
            None if module[op].is(Tensor::InsertSlice) => MOST_PADDING,
            None => 0,
        };
        if fixed.from_data && (1..=fixed.footprint.saturating_mul(growth)).contains(&size) {
            return Some(Fixed { kind: Kind::Prepared, footprint: size, cheap_ops: 0, ..fixed });
        }
        fixed.footprint = fixed.footprint.min(size);
        (fixed.cheap_ops <= MOST_CHEAP_OPS).then_some(fixed)
    }
}

impl Fixed {
    fn data(kind: Kind, ty: &Type) -> Self {
        let from_weight = kind != Kind::Constant;
        Self { kind, footprint: elements(ty), from_weight, from_data: true, cheap_ops: 0 }
    }
}

fn elements(ty: &Type) -> i64 {
    ty.element_count().unwrap_or(1)
}

fn iterations(module: &Module, generic: &Generic) -> i64 {
    generic.extents(module).into_iter().filter_map(Extent::known).fold(1, i64::saturating_mul)
}
