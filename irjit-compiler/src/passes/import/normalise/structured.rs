//! Parallel loops become nests of `scf.for`, and switches become conditionals or branches.

use crate::prelude::*;

/// The most cases of a switch that are tested one after another.
const LONGEST_CHAIN: usize = 8;

pub(super) fn lower(b: &mut Builder, kind: Scf, op: Op) -> Option<Values> {
    match kind {
        Scf::Parallel => Some(parallel(b, op)),
        Scf::Forall if b[op].results.is_empty() => Some(forall(b, op)),
        Scf::IndexSwitch => {
            let blocks: Vec<_> = b.blocks(op).collect();
            let scf::IndexSwitch { selector, cases } = scf::IndexSwitch::of(b, op);
            let cases = Vec::from_iter(cases.into_iter().zip(blocks[1..].iter().copied()));
            Some(match cases.len() {
                ..=LONGEST_CHAIN => chain(b, selector, &cases, blocks[0]),
                _ => jump_table(b, op, &cases, blocks[0]),
            })
        }
        _ => None,
    }
}

/// Gets the induction variables and the carried values, and gives the next ones.
type Body<'a> = dyn FnMut(&mut Builder, &[Value], &[Value]) -> Values + 'a;

/// One loop for each of `ranges` that `indices` does not cover yet.
pub(super) fn parallel_nest(
    b: &mut Builder,
    ranges: &[[Value; 3]],
    indices: &[Value],
    inits: &[Value],
    body: &mut Body,
) -> Values {
    let Some(&range) = ranges.get(indices.len()) else { return body(b, indices, inits) };
    b.for_loop(range, inits, |b, induction_var, carried| {
        parallel_nest(b, ranges, &[indices, &[induction_var]].concat(), carried, body)
    })
}

fn parallel(b: &mut Builder, op: Op) -> Values {
    let scf::Parallel { lower, upper, steps, inits, body } = scf::Parallel::of(b, op);
    let ranges: Vec<_> = (0..steps.len()).map(|at| [lower[at], upper[at], steps[at]]).collect();
    let reductions: Vec<_> = b.blocks(b.terminator(body)).collect();
    parallel_nest(b, &ranges, &[], &inits, &mut |b, indices, carried| {
        let parts = b.move_body(body, indices);
        (0..parts.len())
            .map(|at| b.move_body(reductions[at], &[carried[at], parts[at]])[0])
            .collect()
    })
}

fn forall(b: &mut Builder, op: Op) -> Values {
    let scf::Forall { lower, upper, steps, body, .. } = scf::Forall::of(b, op);
    let lists = [lower, upper, steps].map(|list| b.mixed_list(&list));
    let ranges: Vec<_> = (0..lists[0].len()).map(|at| lists.each_ref().map(|it| it[at])).collect();
    parallel_nest(b, &ranges, &[], &[], &mut |b, indices, _| b.move_body(body, indices))
}

fn chain(b: &mut Builder, selector: Value, cases: &[(i64, Block)], default: Block) -> Values {
    let Some((&(case, block), rest)) = cases.split_first() else {
        return b.move_body(default, &[]);
    };
    let matches = b.cmp_imm(IntPredicate::Eq, selector, case);
    b.if_else(matches, |b| b.move_body(block, &[]), |b| chain(b, selector, rest, default))
}

fn jump_table(b: &mut Builder, op: Op, cases: &[(i64, Block)], default: Block) -> Values {
    let flag = b.resize_int(scf::IndexSwitch::of(b, op).selector, &Type::I64, true);
    let region = b.new_region();
    let entry = b.new_block(region, []);
    let values = cases.iter().map(|case| Attr::i64(case.0));
    let values = Dense::new(Type::vector(&[cases.len() as i64], Type::I64), values);
    let mut switch = NewOp::new(Cf::Switch)
        .operand(flag)
        .with(cf::Switch::cases, Some(values.into()))
        .with(cf::Switch::case_operand_counts, vec![0; cases.len()]);
    for block in std::iter::once(default).chain(cases.iter().map(|case| case.1)) {
        b[block].parent = region;
        b[region].blocks.push(block);
        switch = switch.successor(block);
    }
    b.at_end_of(entry).build(switch);
    let types = b.types(&b[op].results);
    b.values(NewOp::new(Scf::ExecuteRegion).results(types).region(region))
}
