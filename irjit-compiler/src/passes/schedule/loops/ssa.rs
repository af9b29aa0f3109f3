//! Turns the loads and stores of some elements into values that loops and conditionals carry.

use crate::prelude::*;

/// Elements that are kept in values, numbered from zero.
#[derive(Default)]
pub(super) struct Promoted {
    /// The element that each load or store is of.
    accesses: FxHashMap<Op, usize>,
    /// The elements that are stored to inside each op.
    written: FxHashMap<Op, Vec<usize>>,
    /// What each element holds at the place that is being visited.
    pub current: Vec<Value>,
    loaded: ValueMap,
}

impl Promoted {
    /// Adds an element that holds `initial` at first, and that exactly `accesses` touch.
    pub fn add(&mut self, module: &Module, home: Block, initial: Value, accesses: &[Op]) {
        let element = self.current.len();
        self.current.push(initial);
        self.accesses.extend(accesses.iter().map(|&access| (access, element)));
        for &store in accesses.iter().filter(|&&it| module[it].is(MemRef::Store)) {
            for owner in owners(module, store, home) {
                let written = self.written.entry(owner).or_default();
                if written.last() != Some(&element) {
                    written.push(element);
                }
            }
        }
    }

    /// Whether values can take the place of `access`, starting from the block `home`.
    pub fn can_replace(module: &Module, home: Block, access: Op) -> bool {
        let carries = |op: Op| module[op].is(Scf::For) || module[op].is(Scf::If);
        module.ancestors(access).any(|op| module[op].parent == Some(home))
            && (module[access].is(MemRef::Load) || owners(module, access, home).all(carries))
    }

    /// Replaces the accesses inside `id`, and makes it give what it leaves in each element.
    pub fn visit(&mut self, module: &mut Module, id: Op) {
        self.update_operands(&mut module[id]);
        let written = self.written.remove(&id).unwrap_or_default();
        let before: Values = written.iter().map(|&element| self.current[element]).collect();
        let is_loop = module[id].is(Scf::For);
        if is_loop {
            let mut inits = scf::For::inits.get(module, &module[id]);
            inits.extend_from_slice(&before);
            module[id].set(scf::For::inits, inits);
        } else if !written.is_empty() && module.blocks(id).count() == 1 {
            let otherwise = module.new_block(module[id].regions[1], []);
            let end = module.create(NewOp::new(Scf::Yield), module[id].span);
            module.push(otherwise, end);
        }
        for block in module.blocks(id).collect::<Vec<_>>() {
            for (&element, &value) in written.iter().zip(&before) {
                let ty = module.ty(value).clone();
                self.current[element] =
                    if is_loop { module.add_argument(block, ty) } else { value };
            }
            self.visit_block(module, block);
            if !written.is_empty() {
                let end = module.terminator(block);
                let mut values = module[end].operands.clone();
                values.extend(written.iter().map(|&element| self.current[element]));
                module[end].set_group(0, &values);
            }
        }
        for (element, value) in written.into_iter().zip(before) {
            self.current[element] = module.add_result(id, module.ty(value).clone());
        }
    }

    fn visit_block(&mut self, module: &mut Module, block: Block) {
        for id in module.take_ops(block) {
            let Some(&element) = self.accesses.get(&id) else {
                self.visit(module, id);
                module.push(block, id);
                continue;
            };
            self.update_operands(&mut module[id]);
            match module[id].results.first() {
                Some(&result) => _ = self.loaded.insert(result, self.current[element]),
                None => self.current[element] = memref::Store::of(module, id).value,
            }
        }
    }

    fn update_operands(&self, op: &mut Operation) {
        for operand in &mut op.operands {
            *operand = *self.loaded.get(operand).unwrap_or(operand);
        }
    }
}

/// The ops around `access` that are in `home` or inside it.
fn owners(module: &Module, access: Op, home: Block) -> impl Iterator<Item = Op> {
    let inside = module.ancestors(access).take_while(move |&op| module[op].parent != Some(home));
    inside.filter_map(|op| module.parent_op(op))
}
