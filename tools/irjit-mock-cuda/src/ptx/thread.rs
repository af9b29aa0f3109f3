//! One thread: its registers and frames, and the instructions that move data or control.

use super::compute::{self, compute};
use super::*;
use crate::memory::{JUNK, Memory};
use std::collections::HashMap;

/// Where shared and local memory lie among generic addresses.
const SHARED_WINDOW: u64 = 0x6000_0000_0000_0000;
const LOCAL_WINDOW: u64 = 0x7000_0000_0000_0000;
const WINDOW_BITS: u32 = 32;

/// A thread's own memory begins above zero, and ends where a card's does.
const LOCAL_START: usize = 256;
const MOST_LOCAL_BYTES: usize = 512 << 10;

pub const JUNK_WORD: u64 = u64::from_ne_bytes([JUNK; 8]);

/// What a launch's threads share.
pub(super) struct World<'w> {
    pub module: &'w Module,
    pub global: &'w mut Memory,
    /// That of the block which is running.
    pub shared: Vec<u8>,
    /// Each byte that has been written or read by `ld.nc`, and whether it was written.
    pub uses: HashMap<u64, bool>,
}

impl World<'_> {
    /// `ld.nc` promises that the kernel never writes what it reads.
    fn note_use(&mut self, mut bytes: Range<u64>, is_write: bool) -> Result {
        match bytes.find(|&byte| *self.uses.entry(byte).or_insert(is_write) != is_write) {
            Some(byte) => Err(format!("{byte:#x} is both written and read by `ld.nc`")),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum State<'m> {
    Running,
    /// At an instruction that other threads take part in.
    Waiting(&'m Instruction),
    Exited,
}

struct Frame<'m> {
    function: &'m Function,
    next: usize,
    registers: Vec<u64>,
    /// Where its variables begin in local memory.
    base: usize,
}

pub(super) struct Thread<'m> {
    pub state: State<'m>,
    specials: [u32; SPECIAL_REGISTERS.len()],
    frame: Frame<'m>,
    /// Each with the variables that take the results of its call.
    callers: Vec<(Frame<'m>, &'m [Operand])>,
    local: Vec<u8>,
    carry: bool,
}

impl<'m> Frame<'m> {
    /// Puts a frame on top of `local`.
    fn push(function: &'m Function, arguments: &[Vec<u8>], local: &mut Vec<u8>) -> Result<Self> {
        let base = local.len().next_multiple_of(LOCAL_START).max(LOCAL_START);
        if base + function.frame_bytes > MOST_LOCAL_BYTES {
            return Err("the thread has too much local memory".into());
        }
        local.resize(base + function.frame_bytes, JUNK);
        for (param, argument) in function.params.iter().zip(arguments) {
            local[base..][param.clone()].copy_from_slice(argument);
        }
        Ok(Self { function, next: 0, registers: vec![JUNK_WORD; function.register_count], base })
    }
}

/// The items of a list, or else the operand alone.
pub(super) fn items(operand: &Operand) -> &[Operand] {
    match operand {
        Operand::List(items) => items,
        alone => std::slice::from_ref(alone),
    }
}

fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

fn put_word(bytes: &mut [u8], word: u64) {
    bytes.copy_from_slice(&word.to_le_bytes()[..bytes.len()]);
}

/// What makes an address in the instruction's state space generic.
fn window(instruction: &Instruction) -> u64 {
    match instruction.which(&[Flag::shared, Flag::local, Flag::param]) {
        Some(Flag::shared) => SHARED_WINDOW,
        Some(_) => LOCAL_WINDOW,
        None => 0,
    }
}

impl<'m> Thread<'m> {
    pub(super) fn new(
        entry: &'m Function,
        arguments: &[Vec<u8>],
        specials: [u32; SPECIAL_REGISTERS.len()],
    ) -> Result<Self> {
        let mut local = Vec::new();
        let frame = Frame::push(entry, arguments, &mut local)?;
        Ok(Self {
            state: State::Running,
            specials,
            frame,
            callers: Vec::new(),
            local,
            carry: false,
        })
    }

    pub(super) fn get(&self, operand: &Operand) -> u64 {
        match operand {
            Operand::Register(at) => self.frame.registers[*at],
            Operand::Not(at) => !self.frame.registers[*at] & 1,
            Operand::Constant(value) => *value,
            Operand::Variable(place) => (self.frame.base + place.start) as u64,
            Operand::Special(at) => self.specials[*at].into(),
            Operand::Address(base, offset) => self.get(base).wrapping_add(*offset),
            Operand::Ignored => JUNK_WORD,
            Operand::List(_) | Operand::Name(_) => unreachable!("{operand:?} has no value"),
        }
    }

    pub(super) fn set(&mut self, operand: &Operand, value: u64) {
        match operand {
            Operand::Register(at) => self.frame.registers[*at] = value,
            Operand::Ignored => {}
            _ => unreachable!("{operand:?} cannot be written"),
        }
    }

    /// Runs one instruction, or begins to wait at it.
    pub(super) fn step(&mut self, world: &mut World<'m>) -> Result {
        let Frame { function, next, .. } = self.frame;
        let instruction = function.code.get(next).ok_or("a function ends without `ret`")?;
        self.frame.next += 1;
        if instruction.guard.as_ref().is_some_and(|guard| self.get(guard) & 1 == 0) {
            return Ok(());
        }
        self.execute(instruction, world).map_err(|fault| {
            format!(
                "line {} of the PTX, in thread {:?}: {fault}",
                instruction.line,
                &self.specials[..3]
            )
        })
    }

    fn execute(&mut self, instruction: &'m Instruction, world: &mut World<'m>) -> Result {
        use Opcode::*;
        match (instruction.opcode, &instruction.operands[..]) {
            (bar | barrier | shfl | vote, _) => self.state = State::Waiting(instruction),
            (fence | membar, _) => {}
            (trap, _) => return Err("it ran `trap`".into()),
            (exit, _) => self.state = State::Exited,
            (ret, _) => self.leave(),
            (bra, [target]) => self.frame.next = self.get(target) as usize,
            (brx, [index, targets]) => {
                let target = items(targets).get(self.get(index) as u32 as usize);
                self.frame.next = self.get(target.ok_or("no such branch target")?) as usize;
            }
            (call, [Operand::Constant(callee), arguments]) => {
                self.call(&[], *callee, arguments, world)?
            }
            (call, [results, Operand::Constant(callee), arguments]) => {
                self.call(items(results), *callee, arguments, world)?;
            }
            (cvta, [to, from]) => {
                let (address, by) = (self.get(from), window(instruction));
                let by = if instruction.has(Flag::to) { by.wrapping_neg() } else { by };
                self.set(to, address.wrapping_add(by));
            }
            (mov, [to, from]) => self.repack(instruction.types[0], items(to), items(from)),
            (ld | st | atom | red, _) => self.access(instruction, world)?,
            (_, [to, from @ ..]) if from.len() <= 4 => {
                let mut values = [0; 4];
                values.iter_mut().zip(from).for_each(|(value, operand)| *value = self.get(operand));
                let value = compute(instruction, &values[..from.len()], &mut self.carry)?;
                self.set(to, value);
            }
            _ => return Err("these operands are not known".into()),
        }
        Ok(())
    }

    /// `mov`, which may join or split the halves or quarters of a register.
    fn repack(&mut self, ty: Type, to: &[Operand], from: &[Operand]) {
        let [to_bits, from_bits] = [to, from].map(|parts| ty.bits() / parts.len() as u32);
        let part = |operand| Type::Unsigned(from_bits).integer(self.get(operand));
        let whole = from.iter().rfold(0, |whole, operand| whole << from_bits | part(operand));
        to.iter()
            .zip(0..)
            .for_each(|(operand, at)| self.set(operand, (whole >> (at * to_bits)) as u64));
    }

    /// The bytes at a generic address, which must be a multiple of their number.
    fn bytes<'b>(
        &'b mut self,
        world: &'b mut World<'m>,
        address: u64,
        len: usize,
    ) -> Result<&'b mut [u8]> {
        if !address.is_multiple_of(len as u64) {
            return Err(format!("{len} bytes at {address:#x} are misaligned"));
        }
        let (memory, first) = match address >> WINDOW_BITS << WINDOW_BITS {
            SHARED_WINDOW => (&mut world.shared[..], SHARED_WINDOW + SHARED_START),
            LOCAL_WINDOW => (&mut self.local[LOCAL_START..], LOCAL_WINDOW + LOCAL_START as u64),
            _ => return world.global.bytes(address, len),
        };
        let rest = memory.get_mut(address.wrapping_sub(first) as usize..);
        rest.and_then(|rest| rest.get_mut(..len)).ok_or_else(|| {
            format!("{len} bytes at {address:#x} are outside shared or local memory")
        })
    }

    fn access(&mut self, instruction: &Instruction, world: &mut World<'m>) -> Result {
        let (ty, operands) = (instruction.types[0], &instruction.operands);
        let at = usize::from(matches!(instruction.opcode, Opcode::ld | Opcode::atom));
        let address = self.get(&operands[at]).wrapping_add(window(instruction));
        let is_windowed =
            [SHARED_WINDOW, LOCAL_WINDOW].contains(&(address >> WINDOW_BITS << WINDOW_BITS));
        if instruction.has(Flag::global) && is_windowed {
            return Err(format!("{address:#x} is not a global address"));
        }
        let mut values = [0; 4];
        let given = operands[at + 1..].iter().flat_map(items);
        values.iter_mut().zip(given).for_each(|(value, operand)| *value = self.get(operand));
        let lanes =
            if instruction.has(Flag::v4) { 4 } else { 1 + usize::from(instruction.has(Flag::v2)) };
        let (len, is_write) = (lanes * ty.bytes(), instruction.opcode != Opcode::ld);
        if !is_windowed && (is_write || instruction.has(Flag::nc)) {
            world.note_use(address..address.wrapping_add(len as u64), is_write)?;
        }
        let bytes = self.bytes(world, address, len)?;
        match instruction.opcode {
            Opcode::st => {
                bytes.chunks_mut(ty.bytes()).zip(values).for_each(|(to, it)| put_word(to, it))
            }
            Opcode::ld => {
                values.iter_mut().zip(bytes.chunks(ty.bytes())).for_each(|(to, it)| *to = word(it))
            }
            _ if address >> WINDOW_BITS == LOCAL_WINDOW >> WINDOW_BITS => {
                return Err("local memory has no atomics".into());
            }
            _ => {
                let old = word(bytes);
                put_word(bytes, compute::atomic(instruction, old, values[0], values[1])?);
                values[0] = old;
            }
        }
        for (to, value) in operands[..at].iter().flat_map(items).zip(values) {
            self.set(to, ty.integer(value) as u64);
        }
        Ok(())
    }

    fn variable(&mut self, operand: &Operand) -> &mut [u8] {
        let Operand::Variable(place) = operand else { unreachable!("{operand:?} is no parameter") };
        &mut self.local[self.frame.base..][place.clone()]
    }

    fn call(
        &mut self,
        results: &'m [Operand],
        callee: u64,
        arguments: &Operand,
        world: &mut World<'m>,
    ) -> Result {
        let arguments: Vec<_> =
            items(arguments).iter().map(|it| self.variable(it).to_vec()).collect();
        if callee == VPRINTF {
            let mut load = |address, len| self.bytes(world, address, len).map(|bytes| word(bytes));
            return printf::print(word(&arguments[0]), word(&arguments[1]), &mut load);
        }
        let frame =
            Frame::push(&world.module.functions[callee as usize], &arguments, &mut self.local)?;
        self.callers.push((std::mem::replace(&mut self.frame, frame), results));
        Ok(())
    }

    fn leave(&mut self) {
        let Some((caller, results)) = self.callers.pop() else { return self.state = State::Exited };
        let Frame { function, base, .. } = std::mem::replace(&mut self.frame, caller);
        let variables = self.local.split_off(base);
        for (to, from) in results.iter().zip(&function.results) {
            self.variable(to).copy_from_slice(&variables[from.clone()]);
        }
    }
}
