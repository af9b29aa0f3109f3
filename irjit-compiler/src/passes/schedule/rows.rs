//! Tiles a contraction together with the ops that reduce its rows, as in attention or a search for the
//! nearest centre. A band of rows goes through all of them while it is in the cache, and the large
//! temporaries between them shrink to that band.

use super::structured::is_bystander;
use super::threads;
use crate::analysis::distinct::has_distinct_elements;
use crate::analysis::loops::is_cold;
use crate::analysis::roots::may_alias;
use crate::analysis::uses::Uses;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// Each two members are compared, so a bound keeps the pass linear.
const LONGEST: usize = 32;
/// The fewest rows that repay packing the other factor for each band.
const FEWEST_ROWS: i64 = 64;

pub(super) fn run(module: &mut Module, context: &Context) {
    let is_seed = |&op: &Op| Generic::of(module, op).is_some_and(|it| it.is_contraction(module));
    let seeds: Vec<_> = module.walk(module.root).filter(is_seed).collect();
    if seeds.is_empty() {
        return;
    }
    let (uses, mut taken) = (Uses::within(module, module.root), FxHashSet::default());
    for seed in seeds {
        let is_open = !taken.contains(&seed) && !is_cold(module, seed);
        let Some(chain) = is_open.then(|| Chain::of(module, context, &uses, seed)).flatten() else {
            continue;
        };
        taken.extend(chain.members.iter().map(|it| it.op));
        chain.build(module, context);
    }
}

struct Member {
    op: Op,
    generic: Generic,
    /// Its loop for each tiled dimension of the chain: the batches, and last the rows.
    loops: Vec<usize>,
}

/// Generics that follow one another, and work on the same rows.
struct Chain {
    block: Block,
    members: Vec<Member>,
    /// The first contraction's output, and its number of tiled dimensions, which come first.
    product: Value,
    tiled: usize,
    /// What they write and nothing else uses.
    temporaries: Vec<Value>,
}

impl Member {
    /// The dimension of `operand` that each tiled loop is, for those that move it.
    fn dims_in(&self, operand: &Operand) -> Option<Vec<Option<usize>>> {
        let results = &operand.map.results;
        let dim = |&tiled: &usize| match Vec::from_iter(
            (0..results.len()).filter(|&at| results[at].uses_dim(tiled)),
        )[..]
        {
            [] => Some(None),
            [at] if results[at].dim().is_some() => Some(Some(at)),
            _ => None,
        };
        self.loops.iter().map(dim).collect()
    }

    /// Whether each band is independent of the others within this op.
    fn is_tileable(&self, module: &Module) -> bool {
        let generic = &self.generic;
        let is_plain = |op: &Operation| {
            op.def().effects == Effects::Pure && op.regions.is_empty() || op.is(Linalg::Yield)
        };
        generic.is_reorderable(module)
            && generic.body_ops(module).all(|it| is_plain(&module[it]))
            && generic.operands().all(|it| self.dims_in(it).is_some())
            && generic.operands().all(|it| {
                !module.ty(it.value).is_memref() || module.ty(it.value).strided().is_some()
            })
            && generic.outputs.iter().all(|it| self.loops.iter().all(|&dim| it.map.uses_dim(dim)))
    }

    /// Whether what either writes, the other reaches only in the same band.
    fn agrees_with(&self, module: &Module, other: &Self) -> bool {
        [(self, other), (other, self)].into_iter().all(|(writer, other)| {
            writer.generic.outputs.iter().all(|written| {
                other.generic.operands().filter(|it| module.ty(it.value).is_memref()).all(|it| {
                    !may_alias(module, written.value, it.value)
                        || it.value == written.value && other.dims_in(it) == writer.dims_in(written)
                })
            })
        })
    }

    /// `op` with its loops matched to this member's, through a memref that one of them writes.
    fn neighbour(&self, module: &Module, op: Op) -> Option<Self> {
        let generic = Generic::of(module, op)?;
        let pairs =
            self.generic.operands().flat_map(|own| generic.operands().map(move |it| (own, it)));
        let is_written = |(own, it): &(&Operand, &Operand)| {
            self.generic.outputs.contains(own) || generic.outputs.contains(it)
        };
        let (own, theirs) = pairs.filter(|(own, it)| own.value == it.value).find(is_written)?;
        let loops = self.dims_in(own)?.into_iter().map(|dim| theirs.map.results[dim?].dim());
        Some(Self { op, loops: loops.collect::<Option<_>>()?, generic })
            .filter(|it| it.is_tileable(module))
    }
}

impl Chain {
    fn of(module: &Module, context: &Context, uses: &Uses, seed: Op) -> Option<Self> {
        let (block, generic) = (module[seed].parent?, Generic::of(module, seed)?);
        let product = generic.outputs[0].value;
        let mut loops = generic.outputs[0].map.projected_dims()?;
        loops.pop().filter(|_| !loops.is_empty())?;
        let bytes =
            module.ty(product).element_count().zip(module.ty(product).element().byte_size());
        let is_large = bytes.is_none_or(|(count, each)| {
            count.saturating_mul(each as i64) > 2 * context.machine.l2_share()
        });
        let first = Member { op: seed, generic, loops };
        if !context.chooser.takes(is_large) || !first.is_tileable(module) {
            return None;
        }
        let mut chain = Self {
            block,
            tiled: first.loops.len(),
            members: vec![first],
            product,
            temporaries: Vec::new(),
        };
        let ops = &module[block].ops;
        let (before, after) = ops.split_at(ops.iter().position(|&it| it == seed)?);
        let earlier = before.iter().rev().find(|&&it| !is_bystander(&module[it]));
        let fill = earlier
            .and_then(|&it| chain.admit(module, it))
            .filter(|it| it.generic.outputs[0].value == product);
        chain.members.splice(..0, fill);
        chain.extend(module, &after[1..]);

        let reduces = |it: &Member| {
            !it.generic.is_contraction(module) && !it.generic.outputs[0].map.is_permutation()
        };
        let is_own = |&memref: &Value| {
            let is_member = |user: &Op| chain.members.iter().any(|it| it.op == *user);
            let is_ours = |user: &Op| {
                is_member(user)
                    || module[*user].is(MemRef::Dealloc) && module[*user].parent == Some(block)
            };
            module.defined_by(memref, MemRef::Alloc).is_some_and(|it| it.parent == Some(block))
                && uses.of(memref).iter().all(is_ours)
        };
        let mut written: Vec<_> =
            chain.members.iter().flat_map(|it| &it.generic.outputs).map(|it| it.value).collect();
        written.sort_unstable();
        written.dedup();
        chain.temporaries = written.into_iter().filter(is_own).collect();
        (chain.members.iter().any(reduces) && chain.temporaries.contains(&product)).then_some(chain)
    }

    /// `op` as a further member, if it can be one.
    fn admit(&self, module: &Module, op: Op) -> Option<Member> {
        let member = self.members.iter().find_map(|it| it.neighbour(module, op))?;
        self.members.iter().all(|it| it.agrees_with(module, &member)).then_some(member)
    }

    /// Takes in the generics among `ops`, up to the next contraction. A fill waits for its user.
    fn extend(&mut self, module: &Module, ops: &[Op]) {
        let mut fills = Vec::new();
        for &op in ops.iter().filter(|&&it| !is_bystander(&module[it])).take(LONGEST) {
            let Some(member) = self.admit(module, op) else {
                let is_fill =
                    |it: Generic| it.inputs.iter().all(|it| !module.ty(it.value).is_memref());
                if !Generic::of(module, op).is_some_and(is_fill) {
                    return;
                }
                fills.push(op);
                continue;
            };
            let (count, is_last) = (self.members.len(), member.generic.is_contraction(module));
            self.members.push(member);
            for fill in std::mem::take(&mut fills).into_iter().rev() {
                let Some(member) = self.admit(module, fill) else {
                    return self.members.truncate(count);
                };
                self.members.insert(count, member);
            }
            if is_last {
                return;
            }
        }
    }

    /// Replaces the members by a loop over bands, where the last of them was.
    fn build(&self, module: &mut Module, context: &Context) {
        let mut ops = module.take_ops(self.block);
        let last = self.members[self.members.len() - 1].op;
        let rest =
            ops.split_off(ops.iter().position(|&it| it == last).map_or(ops.len(), |at| at + 1));
        module[self.block].ops = ops;
        let b = &mut Builder::new(module, self.block, module[last].span);
        self.bands(b, context);
        for member in &self.members {
            context.remark(
                b[member.op].span,
                format!("tiled by rows with {} other op(s)", self.members.len() - 1),
            );
        }
        b[self.block].ops.extend(rest);
        let is_gone = |op: Op| {
            let mut values = b[op].results.iter().chain(&b[op].operands);
            self.members.iter().any(|it| it.op == op)
                || values.any(|it| self.temporaries.contains(it))
        };
        let gone: FxHashSet<_> =
            b[self.block].ops.iter().copied().filter(|&it| is_gone(it)).collect();
        b.retain_ops(self.block, |it| !gone.contains(it));
    }

    fn bands(&self, b: &mut Builder, context: &Context) {
        let (machine, sizes) = (&context.machine, b.sizes(self.product));
        let ((&rows, batches), columns) =
            (sizes[..self.tiled].split_last().expect("rows are tiled"), sizes[self.tiled]);
        let row_bytes = b.mul_imm(columns, b.element_bytes(self.product));
        let fitting = b.times_within(machine.l2_share() / 2, row_bytes);
        let height = b.max_imm(fitting, context.chooser.pick(FEWEST_ROWS, &[1, 3]));
        // Bands of nearly equal height, in whole register tiles.
        let count = b.divide(Arith::CeilDivUI, rows, height);
        let parts = b.max_imm(count, 1);
        let height = b.divide(Arith::CeilDivUI, rows, parts);
        let height = b.round_up(height, context.chooser.pick(machine.chains, &[1]));
        let height = b.max_imm(height, 1);
        let count = b.divide(Arith::CeilDivUI, rows, height);
        // The product is no longer allocated, so nothing has shown that its size fits.
        let mut tasks = count;
        for &size in batches {
            let most = b.index(i64::MAX);
            let divisor = b.max_imm(size, 1);
            let room = b.divide(Arith::DivUI, most, divisor);
            let fits = b.cmp(IntPredicate::Ule, tasks, room);
            b.check(
                fits,
                Hazard::Allocation,
                "an allocation of {} x {} rows is too large",
                &[tasks, size],
            );
            tasks = b.mul(tasks, size);
        }
        let shapes: Vec<_> = self.temporaries.iter().map(|&it| b.sizes(it)).collect();
        let cost = b.mul(height, columns);
        let cost = b.mul_imm(cost, self.members.len() as i64);
        threads::share(b, machine, tasks, cost, |b, [begin, end]| {
            let range = [begin, end, b.index(1)];
            b.for_op(range, &[], |b, mut task, _| {
                let mut firsts = Values::new();
                for &size in [batches, &[count]].concat().iter().rev() {
                    firsts.insert(0, b.divide(Arith::RemUI, task, size));
                    task = b.divide(Arith::DivUI, task, size);
                }
                firsts[self.tiled - 1] = b.mul(firsts[self.tiled - 1], height);
                let (mut counts, left) =
                    (vec![b.index(1); self.tiled], b.sub(rows, firsts[self.tiled - 1]));
                counts[self.tiled - 1] = b.min(left, height);
                let mut band =
                    Band { firsts: &firsts, counts: &counts, parts: FxHashMap::default() };
                for (&temporary, shape) in self.temporaries.iter().zip(&shapes) {
                    self.shrink(b, &mut band, temporary, shape.clone());
                }
                self.members.iter().for_each(|member| band.run(b, member));
                Values::new()
            });
        });
    }

    /// Makes the memory that stands for `temporary` in one band.
    fn shrink(&self, b: &mut Builder, band: &mut Band, temporary: Value, mut sizes: Vec<Value>) {
        let writer = |member: &Member| {
            member.dims_in(member.generic.outputs.iter().find(|it| it.value == temporary)?)
        };
        let Some(dims) = self.members.iter().find_map(writer) else { return };
        dims.iter().flatten().zip(band.counts).for_each(|(&dim, &count)| sizes[dim] = count);
        let smaller = b.alloc(&sizes, b.ty(temporary).element().clone());
        if b.defined_by(temporary, MemRef::Alloc)
            .is_some_and(|it| it.facts.has(Fact::Uninitialised))
        {
            b.marked(smaller, Fact::Uninitialised);
        }
        band.parts.insert((temporary, dims), smaller);
    }
}

/// One band: where it begins in each tiled dimension, and how much it has of that.
struct Band<'b> {
    firsts: &'b [Value],
    counts: &'b [Value],
    /// Its part of each memref, given the dimensions of that which are tiled.
    parts: FxHashMap<(Value, Vec<Option<usize>>), Value>,
}

impl Band<'_> {
    fn run(&mut self, b: &mut Builder, member: &Member) {
        let Member { op, generic, loops } = member;
        b.span = b[*op].span;
        let mut part = |it: &Operand| {
            let dims = member.dims_in(it).unwrap_or_default();
            Operand::new(self.part(b, it.value, dims), it.map.clone())
        };
        let [inputs, outputs] =
            [&generic.inputs, &generic.outputs].map(|all| all.iter().map(&mut part).collect());
        let tile = Generic::new(b, inputs, outputs, |b, args| {
            generic.copy_body_with(b, args, &mut |b, dim| {
                let index = b.loop_index(dim);
                loops
                    .iter()
                    .position(|&it| it == dim)
                    .map_or(index, |at| b.add(index, self.firsts[at]))
            })
        });
        Generic { iterators: generic.iterators.clone(), ..tile }.build(b);
    }

    fn part(&mut self, b: &mut Builder, memref: Value, dims: Vec<Option<usize>>) -> Value {
        if dims.iter().all(Option::is_none) {
            return memref;
        }
        let Self { firsts, counts, parts } = self;
        *parts.entry((memref, dims)).or_insert_with_key(|(_, dims)| {
            let (mut sizes, strides, mut shift) = (b.sizes(memref), b.strides(memref), b.index(0));
            for (at, dim) in dims.iter().enumerate().filter_map(|(at, dim)| Some((at, (*dim)?))) {
                (sizes[dim], shift) = (counts[at], b.advance(shift, firsts[at], strides[dim]));
            }
            let view = b.view(memref, shift, &sizes, &strides);
            if has_distinct_elements(b, memref) { b.marked(view, Fact::Distinct) } else { view }
        })
    }
}
