//! Branches become `scf.if` and `scf.while`, in which threads that diverge meet again.
//!
//! Blocks are laid out in order, each loop as one piece. A flag for each block says that control
//! has got there, and its ops run under that flag. No block is copied, whatever the graph.

use crate::prelude::*;
use irjit_ir::Diagnostic;
use irjit_ir::analysis::cfg::{reverse_postorder, successors};
use std::collections::BTreeMap;

/// How deeply conditionals and loops are nested. Beyond this, blocks follow each other in a row.
const DEEPEST: usize = 48;

/// The first value that a branch could not carry. The launch that has it is of no use.
pub(super) type Refusal = std::cell::OnceCell<Diagnostic>;

/// Moves the ops of `region` to the builder's place, and gives the `results` that it ends with.
pub(super) fn inline(
    b: &mut Builder,
    refusal: &Refusal,
    region: Region,
    args: &[Value],
    results: &[Type],
) -> Values {
    let blocks = reverse_postorder(b, region);
    let depth = b.owner(b.block).map_or(0, |owner| b.ancestors(owner).count());
    let mut layout = Layout::new(b, refusal, &blocks);
    let mut state = State::default();
    let params = b[blocks[0]].args.iter().map(|&param| Var::Passed(param));
    state.values.extend(params.zip(args.iter().copied()));
    state.flags.insert(Some(blocks[0]), b.bool(true));
    let pieces = layout.pieces(b, &blocks);
    layout.sequence(b, &mut &pieces[..], &mut state, &Flags::new(), depth);
    let result = |(at, ty)| {
        state.values.get(&Var::Result(at)).copied().unwrap_or_else(|| layout.blank(b, ty))
    };
    results.iter().enumerate().map(result).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Var {
    /// Whether control is at a block, or for `None` has left the region.
    At(Option<Block>),
    /// What a branch has passed for this argument.
    Passed(Value),
    /// A value that other blocks use.
    Defined(Value),
    Result(usize),
}

/// Where control may be. Exactly one of the flags holds.
type Flags = BTreeMap<Option<Block>, Value>;

#[derive(Clone, Default)]
struct State {
    flags: Flags,
    values: BTreeMap<Var, Value>,
}

impl State {
    fn get(&self, var: Var) -> Option<Value> {
        if let Var::At(place) = var { self.flags.get(&place) } else { self.values.get(&var) }
            .copied()
    }

    fn set(&mut self, vars: &[Var], values: &[Value]) {
        for (&var, &value) in vars.iter().zip(values) {
            match var {
                Var::At(place) => self.flags.insert(place, value),
                _ => self.values.insert(var, value),
            };
        }
    }
}

/// One block, or the blocks of a loop with its head first.
struct Piece {
    blocks: Vec<Block>,
    repeats: bool,
}

struct Layout<'a> {
    refusal: &'a Refusal,
    predecessors: FxHashMap<Block, Vec<Block>>,
    /// For each block, those of its values that other blocks use, and those of others that it uses.
    exports: FxHashMap<Block, Vec<Value>>,
    imports: FxHashMap<Block, Vec<Value>>,
    /// How many blocks that use a value are yet to be laid out.
    users: FxHashMap<Value, usize>,
}

impl<'a> Layout<'a> {
    fn new(module: &Module, refusal: &'a Refusal, blocks: &[Block]) -> Self {
        let (predecessors, exports, imports, users) = Default::default();
        let mut layout = Self { refusal, predecessors, exports, imports, users };
        let mut seen = FxHashSet::default();
        for &block in blocks.iter().filter(|_| blocks.len() > 1) {
            for &next in successors(module, block) {
                layout.predecessors.entry(next).or_default().push(block);
            }
            let ops = module[block].ops.iter().flat_map(|&op| module.walk(op));
            for &value in ops.flat_map(|op| &module[op].operands) {
                let is_other =
                    |&home: &Block| home != block && module[home].parent == module[block].parent;
                let Some(home) = module.defining_block(value).filter(is_other) else { continue };
                if seen.insert((block, value)) {
                    layout.imports.entry(block).or_default().push(value);
                    let users = layout.users.entry(value).or_default();
                    layout.exports.entry(home).or_default().extend((*users == 0).then_some(value));
                    *users += 1;
                }
            }
        }
        layout
    }

    /// The strongly connected parts of `blocks`, which are in reverse postorder, in that order.
    fn pieces(&self, module: &Module, blocks: &[Block]) -> Vec<Piece> {
        let mut free: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let mut pieces = Vec::new();
        for &head in blocks {
            let (mut members, mut pending) = (std::collections::BTreeSet::new(), vec![head]);
            while let Some(block) = pending.pop() {
                if let Some(position) = free.remove(&block) {
                    members.insert(position);
                    pending.extend(self.predecessors.get(&block).into_iter().flatten());
                }
            }
            if !members.is_empty() {
                let repeats = members.len() > 1 || successors(module, head).contains(&head);
                pieces.push(Piece {
                    blocks: members.iter().map(|&at| blocks[at]).collect(),
                    repeats,
                });
            }
        }
        pieces
    }

    /// Lays out `pieces`, up to the first that control may also reach by the flags `elsewhere`.
    fn sequence(
        &mut self,
        b: &mut Builder,
        pieces: &mut &[Piece],
        state: &mut State,
        elsewhere: &Flags,
        depth: usize,
    ) {
        while let Some((piece, rest)) = pieces.split_first() {
            if piece.blocks.iter().any(|&block| elsewhere.contains_key(&Some(block))) {
                return;
            }
            *pieces = rest;
            let places = piece.blocks.iter().map(|&block| Some(block));
            let entries: Flags = places.filter_map(|it| state.flags.remove_entry(&it)).collect();
            if entries.is_empty() {
                continue;
            }
            if state.flags.is_empty() {
                self.piece(b, piece, entries, state, depth);
                continue;
            }
            let reached = any(b, entries.values());
            let mut others = elsewhere.clone();
            others.extend(&state.flags);
            self.guarded(b, reached, state, &mut |this, b, inner| {
                this.piece(b, piece, entries.clone(), inner, depth + 1);
                if depth < DEEPEST {
                    this.sequence(b, pieces, inner, &others, depth + 1);
                }
            });
        }
    }

    /// Runs `fill` under a condition. There, control is at none of the places that `state` has.
    fn guarded(
        &mut self,
        b: &mut Builder,
        condition: Value,
        state: &mut State,
        fill: &mut dyn FnMut(&mut Self, &mut Builder, &mut State),
    ) {
        let mut inner = State { flags: Flags::new(), values: state.values.clone() };
        let (mut vars, mut types) = Default::default();
        let yes = b.yielding_region(&[], |b, _| {
            fill(self, b, &mut inner);
            vars = self.changes(&inner, state);
            let values: Values = vars.iter().filter_map(|&var| inner.get(var)).collect();
            types = b.types(&values);
            values
        });
        let no = b.yielding_region(&[], |b, _| self.read(b, state, &vars, &types));
        let results =
            b.values(NewOp::new(Scf::If).operand(condition).results(types).region(yes).region(no));
        state.set(&vars, &results);
    }

    /// What is new in `after`, and may still be needed.
    fn changes(&self, after: &State, before: &State) -> Vec<Var> {
        let is_dead = |var| matches!(var, Var::Defined(value) if self.users[&value] == 0);
        let values = after.values.keys().copied();
        let values = values.filter(|&var| after.get(var) != before.get(var) && !is_dead(var));
        after.flags.keys().map(|&place| Var::At(place)).chain(values).collect()
    }

    fn read(&self, b: &mut Builder, state: &State, vars: &[Var], types: &[Type]) -> Values {
        let read = |(&var, ty)| state.get(var).unwrap_or_else(|| self.blank(b, ty));
        vars.iter().zip(types).map(read).collect()
    }

    /// Control is at one of `entries`, and `state` has no flags.
    fn piece(
        &mut self,
        b: &mut Builder,
        piece: &Piece,
        entries: Flags,
        state: &mut State,
        depth: usize,
    ) {
        match piece.repeats {
            true => self.repeat(b, &piece.blocks, entries, state, depth),
            false => self.block(b, piece.blocks[0], state),
        }
    }

    fn repeat(
        &mut self,
        b: &mut Builder,
        blocks: &[Block],
        entries: Flags,
        state: &mut State,
        depth: usize,
    ) {
        let head = blocks[0];
        let begins_at_head = depth < DEEPEST && entries.keys().eq([&Some(head)]);
        let (carried, types) = self.carried(b, blocks, begins_at_head);
        let single = |&block: &Block| Piece { blocks: vec![block], repeats: false };
        let mut pieces = vec![single(&head)];
        pieces.extend(match depth < DEEPEST {
            true => self.pieces(b, &blocks[1..]),
            false => blocks[1..].iter().map(single).collect(),
        });
        let mut inner = State { flags: entries, values: state.values.clone() };
        let inits = self.read(b, &inner, &carried, &types);
        let (mut vars, mut results) = (carried.clone(), types.clone());
        let before = b.region(&types, |b, args| {
            inner.set(&carried, args);
            self.sequence(b, &mut &pieces[..], &mut inner, &Flags::new(), depth + 1);
            let mut values = self.read(b, &inner, &carried, &types);
            let staying =
                Vec::from_iter(blocks.iter().filter_map(|&it| inner.flags.remove(&Some(it))));
            let again = any(b, &staying);
            vars.extend(self.changes(&inner, state).into_iter().filter(|it| !carried.contains(it)));
            values.extend(vars[carried.len()..].iter().filter_map(|&var| inner.get(var)));
            results = b.types(&values);
            b.build(NewOp::new(Scf::Condition).operand(again).group(&values));
        });
        let after = b.yielding_region(&results, |_, args| args[..carried.len()].into());
        let repeated = NewOp::new(Scf::While).group(&inits).results(results);
        state.set(&vars, &b.values(repeated.region(before).region(after)));
        blocks.iter().for_each(|&block| _ = state.flags.remove(&Some(block)));
    }

    /// What one round of a loop hands to the next.
    fn carried(
        &mut self,
        module: &Module,
        blocks: &[Block],
        begins_at_head: bool,
    ) -> (Vec<Var>, Vec<Type>) {
        let mut carried = Vec::new();
        for &block in if begins_at_head { &blocks[..1] } else { blocks } {
            let typed = |var: fn(Value) -> Var| move |&it: &Value| (var(it), module.ty(it).clone());
            carried.extend(module[block].args.iter().map(typed(Var::Passed)));
            if !begins_at_head {
                let exports = self.exports.get(&block).map_or(&[][..], Vec::as_slice);
                // The next round may use them.
                exports.iter().for_each(|&value| *self.users.entry(value).or_default() += 1);
                carried.extend(exports.iter().map(typed(Var::Defined)));
                carried.push((Var::At(Some(block)), Type::I1));
            }
        }
        carried.into_iter().unzip()
    }

    fn block(&mut self, b: &mut Builder, block: Block, state: &mut State) {
        let mut map = ValueMap::default();
        for param in b[block].args.clone() {
            let passed = state.values.remove(&Var::Passed(param));
            map.insert(param, passed.unwrap_or_else(|| self.blank(b, &b.ty(param).clone())));
        }
        for value in self.imports.remove(&block).unwrap_or_default() {
            let defined = state.get(Var::Defined(value));
            map.insert(value, defined.unwrap_or_else(|| self.blank(b, &b.ty(value).clone())));
            self.users.entry(value).and_modify(|users| *users -= 1);
        }
        let end = b.terminator(block);
        for op in b.take_ops(block) {
            b.substitute(op, &map);
            if op != end {
                b.append(op);
            }
        }
        for &value in self.exports.get(&block).into_iter().flatten() {
            state.values.insert(Var::Defined(value), *map.get(&value).unwrap_or(&value));
        }
        let (end, block) = (b[end].clone(), b.block);
        leave(&mut Builder::new(b, block, end.span), &end, state);
    }

    /// A value that stands in until the real one is there, and is never used. For a flag, false.
    fn blank(&self, b: &mut Builder, ty: &Type) -> Value {
        let sizes = Vec::from_iter(ty.shape().iter().map(|size| size.known().unwrap_or(0)));
        match ty {
            _ if *ty == Type::I1 => b.bool(false),
            Type::MemRef(_) | Type::Tensor(_) if ty.is_unranked() => {
                let ranked = self.blank(b, &ty.with_shape(&[Extent::Static(0)]));
                let cast: OpKind =
                    if ty.is_memref() { MemRef::Cast.into() } else { Tensor::Cast.into() };
                b.cast(cast, ranked, ty.clone())
            }
            Type::MemRef(_) => {
                let nothing = Type::memref(&[Extent::Static(0)], ty.element().clone());
                let (nothing, zero) =
                    (b.value(NewOp::new(MemRef::Alloca).result(nothing)), b.index(0));
                let sizes = Vec::from_iter(sizes.into_iter().map(|size| b.index(size)));
                b.view_as(ty.clone(), nothing, zero, &sizes, &vec![zero; sizes.len()])
            }
            Type::Tensor(_) => {
                let sizes =
                    vec![b.index(0); ty.shape().iter().filter(|it| it.is_dynamic()).count()];
                b.value(NewOp::new(Tensor::Empty).group(&sizes).result(ty.clone()))
            }
            _ => {
                if ty.as_function().is_some() {
                    let message = "a function value that crosses a branch inside a launch";
                    self.refusal.get_or_init(|| Diagnostic::unsupported(b.span, message));
                }
                b.value(NewOp::new(Ub::Poison).result(ty.clone()))
            }
        }
    }
}

/// Notes where the terminator `end` takes control, and with what.
fn leave(b: &mut Builder, end: &Operation, state: &mut State) {
    if end.successors.is_empty() {
        if end.is(Ub::Unreachable) {
            let never = b.bool(false);
            b.check(never, Hazard::Assertion, "`ub.unreachable` was reached", &[]);
        }
        state.values.extend((0..).map(Var::Result).zip(end.operands.iter().copied()));
        state.flags.insert(None, b.bool(true));
        return;
    }
    let edges = end.successors.iter().zip(end.successor_operands()).zip(conditions(b, end));
    for ((&next, passed), taken) in edges {
        let earlier = state.flags.get(&Some(next)).copied();
        for (param, &value) in b[next].args.clone().into_iter().zip(&end.operands[passed]) {
            let other = state.get(Var::Passed(param)).filter(|_| earlier.is_some());
            let value = other.map_or(value, |other| b.select(taken, value, other));
            state.values.insert(Var::Passed(param), value);
        }
        state.flags.insert(Some(next), earlier.map_or(taken, |earlier| b.or(earlier, taken)));
    }
}

/// For each successor of a branch, whether it is taken.
fn conditions(b: &mut Builder, branch: &Operation) -> Vec<Value> {
    match branch.kind {
        OpKind::Cf(Cf::CondBr) => {
            let condition = cf::CondBr::of(b, branch).condition;
            vec![condition, b.not(condition)]
        }
        OpKind::Cf(Cf::Switch) => {
            let (mut taken, mut unmatched) = (Vec::new(), b.bool(true));
            let switch = cf::Switch::of(b, branch);
            for case in switch.case_values() {
                let case = b.constant_of(case);
                let matches = b.cmp(IntPredicate::Eq, switch.selector, case);
                let differs = b.not(matches);
                taken.push(b.and(unmatched, matches));
                unmatched = b.and(unmatched, differs);
            }
            taken.insert(0, unmatched);
            taken
        }
        _ => vec![b.bool(true)],
    }
}

fn any<'v>(b: &mut Builder, flags: impl IntoIterator<Item = &'v Value>) -> Value {
    let none = b.bool(false);
    flags.into_iter().fold(none, |any, &flag| b.or(any, flag))
}
