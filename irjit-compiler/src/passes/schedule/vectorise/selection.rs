//! Argmax and its kin: a loop keeps some values, the payloads, of the iteration that has the best
//! key, or of the last one that passes a test.
//!
//! Each lane keeps only its best key and the position of that, in 32 bits. After the loop, the
//! payloads are computed again for the one position that wins.

use crate::analysis::dependence::{Accesses, Loop};
use crate::analysis::effects::is_computation;
use crate::analysis::uses::{Uses, backward_slice};
use crate::passes::schedule::comparison::{Comparison, Order};
use crate::passes::schedule::reduction::Combiner;
use crate::prelude::*;

/// The longest range whose positions fit their lanes.
pub(super) const LONGEST: i64 = i32::MAX as i64;
/// The position in a lane where no iteration has won.
const NOWHERE: i64 = -1;

pub(super) struct Selection {
    pub wins: Test,
    pub key: Option<Key>,
    /// The number of each among the carried values, and what a winning iteration makes it.
    payloads: Vec<(usize, Value)>,
    /// The ops that compute those.
    slice: Vec<Op>,
}

/// Whether a condition has a certain value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Test {
    pub condition: Value,
    pub expected: bool,
}

pub(super) struct Key {
    /// Its number among the carried values.
    pub at: usize,
    /// How a better key compares with a worse.
    order: Order,
    /// Whether the last of equal keys wins.
    takes_last: bool,
    /// The op that gives the next key, unless a select does.
    extreme: Option<Arith>,
}

impl Test {
    /// What passes it, if `condition` stands for its condition.
    pub fn passed(self, b: &mut Builder, condition: Value) -> Value {
        if self.expected { condition } else { b.not(condition) }
    }
}

/// The test on which the carried value numbered `at` is replaced, and what replaces it.
fn replacement(module: &Module, view: &scf::For, at: usize) -> Option<(Test, Value)> {
    let arith::Select { condition, if_true, if_false } =
        arith::Select::defining(module, view.yielded(module)[at])?;
    let expected = if_false == view.carried[at];
    let new = if expected { if_true } else { if_false };
    (expected != (if_true == view.carried[at])).then_some((Test { condition, expected }, new))
}

impl Selection {
    /// The selection that the carried value numbered `at` is replaced by.
    pub fn of(
        module: &Module,
        uses: &Uses,
        view: &scf::For,
        accesses: &Accesses,
        at: usize,
    ) -> Option<Self> {
        let (wins, _) = replacement(module, view, at)?;
        let is_only_yielded =
            |at: usize| uses.of(view.yielded(module)[at]) == [module.terminator(view.body)];
        let payload = |at: usize| {
            let (test, new) = replacement(module, view, at)?;
            (test == wins && uses.of(view.carried[at]).len() == 1 && is_only_yielded(at))
                .then_some((at, new))
        };
        let payloads: Vec<_> = (0..view.carried.len()).filter_map(payload).collect();
        let key = Key::of(module, view, wins).filter(|key| {
            let selects = payloads.len() + usize::from(key.extreme.is_none());
            uses.of(view.carried[key.at]).len() == 2
                && is_only_yielded(key.at)
                && uses.of(wins.condition).len() == selects
                && !(key.heeds_nan() && accesses.list.iter().any(|it| it.writes))
        });

        let news: Values = payloads.iter().map(|it| it.1).collect();
        let (slice, args) = backward_slice(module, view.body, &news);
        let can_run_again = |&op: &Op| match accesses.of_op(op) {
            Some(load) => !accesses.may_change(module, load),
            None => module[op].regions.is_empty() && is_computation(&module[op]),
        };
        let is_sound =
            args.iter().all(|&it| it == view.induction_var) && slice.iter().all(can_run_again);
        Some(Self { wins, key, payloads, slice }).filter(|it| is_sound && it.has(at))
    }

    pub fn has(&self, at: usize) -> bool {
        self.key.as_ref().is_some_and(|it| it.at == at) || self.payloads.iter().any(|it| it.0 == at)
    }

    /// Gives each lane a key in `state`, and gives the first positions.
    pub fn start(&self, b: &mut Builder, state: &mut [Value], width: i64) -> Value {
        let mut bits = 32;
        if let Some(Key { at, .. }) = self.key {
            // Lanes as wide as the key's need no conversion of the comparison's mask.
            bits = b.ty(state[at]).width().unwrap_or(bits).max(bits);
            state[at] = b.splat(state[at], width);
        }
        b.int(NOWHERE, &Type::vector(&[width], Type::int(bits)))
    }

    /// Lets the lanes compete, until `width` are left: first for the best key, and then those that
    /// have it for the first or the last position.
    pub fn fold(&self, b: &mut Builder, state: &mut [Value], positions: &mut Value, width: i64) {
        let (all, ty) = (*positions, b.ty(*positions).clone());
        let lanes = ty.element_count().unwrap_or(width);
        let Some(key) = self.key.as_ref().filter(|_| lanes > width) else {
            *positions = Combiner::of(Arith::MaxSI).fold(b, all, 1, width);
            return;
        };
        let repeated = |b: &mut Builder, few| b.shuffle(few, few, (0..lanes).map(|it| it % width));
        let (keys, kind) = (state[key.at], key.extreme.unwrap_or(key.order.extremes()[0]));
        let best = Combiner::of(kind).without_nan().fold(b, keys, 1, width);
        let to_beat = repeated(b, best);
        let loses = key.order.holds(b, to_beat, keys);
        let tie = Combiner::of(if key.takes_last { Arith::MaxSI } else { Arith::MinSI });
        let neutral = tie.identity(b, &ty);
        let candidates = b.select(loses, neutral, all);
        *positions = tie.fold(b, candidates, 1, width);
        state[key.at] = best;
        if key.order.is_float() && key.extreme.is_none() {
            // The two zeros are equal, so the sign must come from the lane that has won.
            let winners = repeated(b, *positions);
            let (has_won, none) =
                (b.cmp(IntPredicate::Eq, all, winners), b.number(f64::NAN, &b.ty(keys).clone()));
            let won = b.select(has_won, keys, none);
            state[key.at] = Combiner::of(Arith::MaxNumF).fold(b, won, 1, width);
        }
    }

    /// Sets the payloads among `results` to those of the iteration at `position`, if there is one.
    pub fn recover_payloads(
        &self,
        b: &mut Builder,
        counted: Loop,
        position: Value,
        results: &mut [Value],
    ) {
        let olds: Values = self.payloads.iter().map(|it| results[it.0]).collect();
        let again = |b: &mut Builder| {
            let distance = b.resize_int(position, &Type::Index, true);
            let mut map =
                ValueMap::from_iter([(counted.induction_var, b.add(counted.lower, distance))]);
            self.slice.iter().for_each(|&op| _ = b.copy(op, &mut map));
            self.payloads.iter().map(|(_, new)| *map.get(new).unwrap_or(new)).collect()
        };
        let has_winner = b.cmp_imm(IntPredicate::Ne, position, NOWHERE);
        for (payload, value) in self.payloads.iter().zip(b.if_else(has_winner, again, |_| olds)) {
            results[payload.0] = value;
        }
    }
}

impl Key {
    /// The carried value that `wins` compares a candidate with, and that becomes the better of them.
    fn of(module: &Module, view: &scf::For, wins: Test) -> Option<Self> {
        let comparison = Comparison::of(module, wins.condition)?;
        let comparison = if wins.expected { comparison } else { comparison.negated() };
        let number = |it: &Comparison| view.carried.iter().position(|&key| key == it.rhs);
        let (at, Comparison { lhs: candidate, rhs: key, order, or_equal, if_nan }) =
            [comparison, comparison.swapped()]
                .into_iter()
                .find_map(|it| Some((number(&it)?, it)))?;
        // If a NaN wins, then anything wins after it, and the order of the iterations matters.
        if if_nan == Some(true) {
            return None;
        }
        if replacement(module, view, at) == Some((wins, candidate)) {
            return Some(Self { at, order, takes_last: or_equal, extreme: None });
        }
        let next = &module[module.defining_op(view.yielded(module)[at])?];
        let kind = *order.extremes().iter().find(|&&kind| next.is(kind))?;
        [[candidate, key], [key, candidate]]
            .iter()
            .any(|it| next.operands[..] == it[..])
            .then_some(Self { at, order, takes_last: or_equal, extreme: Some(kind) })
    }

    /// Whether the lanes are right only if the key is a number at the start and at the end.
    pub fn heeds_nan(&self) -> bool {
        self.extreme.is_some() && self.order.is_float()
    }
}
