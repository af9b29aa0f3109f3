//! Runs a launch block by block, and lets a block's threads meet at barriers and in their warps.
//!
//! Each thread runs for as long as it can, which is the order most likely to show a missing barrier.

use super::thread::{JUNK_WORD, State, Thread, World, items};
use super::*;
use crate::memory::{JUNK, Memory};
use std::sync::Arc;

const WARP: usize = 32;

/// A thread gives way after this many instructions, since it may be waiting for another's write.
const TURN: usize = 10_000;

pub struct Launch {
    pub module: Arc<Module>,
    pub entry: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub arguments: Vec<Vec<u8>>,
}

/// Every index below `sizes`, with x changing fastest.
fn indices([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..z).flat_map(move |k| (0..y).flat_map(move |j| (0..x).map(move |i| [i, j, k])))
}

pub fn run(launch: &Launch, global: &mut Memory) -> Result {
    let Launch { module, grid, block, arguments, .. } = launch;
    let entry = &module.functions[launch.entry];
    let mut world = World { module, global, shared: Vec::new(), uses: Default::default() };
    indices(*grid).try_for_each(|block_id| {
        let threads = indices(*block).zip(0..).map(|(id, number)| {
            let specials = [&id[..], block, &block_id, grid, &[number % WARP as u32]].concat();
            Thread::new(entry, arguments, specials.try_into().expect("one for each"))
        });
        world.shared = vec![JUNK; launch.shared_bytes as usize];
        run_block(&mut threads.collect::<Result<Vec<_>>>()?, &mut world)
            .map_err(|fault| format!("block {block_id:?} of `{}`: {fault}", entry.name))
    })
}

fn run_block<'m>(threads: &mut [Thread<'m>], world: &mut World<'m>) -> Result {
    let is_running = |thread: &Thread<'_>| matches!(thread.state, State::Running);
    while threads.iter().any(is_running) {
        for thread in &mut *threads {
            for _ in 0..TURN {
                if !is_running(thread) {
                    break;
                }
                thread.step(world)?;
            }
        }
        threads.chunks_mut(WARP).try_for_each(meet_in_warp)?;
        meet_at_barrier(threads);
    }
    match threads.iter().find_map(waits_at) {
        Some(instruction) => Err(format!("threads wait for ever at line {}", instruction.line)),
        None => Ok(()),
    }
}

fn waits_at<'m>(thread: &Thread<'m>) -> Option<&'m Instruction> {
    if let State::Waiting(instruction) = thread.state { Some(instruction) } else { None }
}

fn is_barrier(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::bar | Opcode::barrier) && !instruction.has(Flag::warp)
}

fn has_exited(thread: &Thread<'_>) -> bool {
    matches!(thread.state, State::Exited)
}

/// As on a card, threads that have exited are not waited for.
fn meet_at_barrier(threads: &mut [Thread<'_>]) {
    if !threads.iter().all(|it| has_exited(it) || waits_at(it).is_some_and(is_barrier)) {
        return;
    }
    let vote = |thread| waits_at(thread)?.operands.last().map(|it| thread.get(it) & 1);
    let votes: Vec<u64> = threads.iter().filter_map(vote).collect();
    let ayes: u64 = votes.iter().sum();
    for thread in threads {
        let Some(barrier) = waits_at(thread) else { continue };
        let answer = barrier.which(&[Flag::popc, Flag::or, Flag::and]).map(|flag| match flag {
            Flag::popc => ayes,
            Flag::or => (ayes > 0).into(),
            _ => (ayes == votes.len() as u64).into(),
        });
        answer.into_iter().for_each(|answer| thread.set(&barrier.operands[0], answer));
        thread.state = State::Running;
    }
}

/// The kind of warp instruction that a thread waits at, and its mask. Only equal ones meet.
fn meeting(thread: &Thread<'_>) -> Option<(Opcode, u128, u32)> {
    let instruction = waits_at(thread).filter(|it| !is_barrier(it))?;
    Some((instruction.opcode, instruction.flags, thread.get(instruction.operands.last()?) as u32))
}

fn meet_in_warp(warp: &mut [Thread<'_>]) -> Result {
    for lane in 0..warp.len() {
        let Some(own @ (.., mask)) = meeting(&warp[lane]) else { continue };
        if mask >> lane & 1 == 0 {
            return Err(format!("lane {lane} is not in its own mask, {mask:#x}"));
        }
        let members = (0..warp.len()).filter(|&it| mask >> it & 1 == 1 && !has_exited(&warp[it]));
        let members: Vec<_> = members.collect();
        if members.iter().all(|&member| meeting(&warp[member]) == Some(own)) {
            exchange(warp, &members);
        }
    }
    Ok(())
}

/// Completes the `shfl`, `vote` or `bar.warp` at which `members` wait.
fn exchange(warp: &mut [Thread<'_>], members: &[usize]) {
    let mut offered = [JUNK_WORD; WARP];
    for &lane in members {
        let operand = waits_at(&warp[lane]).and_then(|it| it.operands.get(1));
        offered[lane] = operand.map_or(0, |operand| warp[lane].get(operand));
    }
    let ballot: u64 = members.iter().map(|&lane| (offered[lane] & 1) << lane).sum();
    for &lane in members {
        let thread = &mut warp[lane];
        let Some(instruction) = waits_at(thread) else { continue };
        let answers = match instruction.opcode {
            Opcode::shfl => {
                let [by, limits] = [2, 3].map(|at| thread.get(&instruction.operands[at]) as i32);
                let source = source_lane(instruction, lane as i32, by & 31, limits);
                vec![offered[source.unwrap_or(lane)], source.is_some().into()]
            }
            Opcode::vote if instruction.has(Flag::ballot) => vec![ballot],
            Opcode::vote if instruction.has(Flag::any) => vec![(ballot != 0).into()],
            Opcode::vote => vec![(ballot.count_ones() as usize == members.len()).into()],
            _ => vec![],
        };
        items(&instruction.operands[0]).iter().zip(answers).for_each(|(to, it)| thread.set(to, it));
        thread.state = State::Running;
    }
}

/// The lane that a `shfl` reads, if it is within the limits.
fn source_lane(shuffle: &Instruction, lane: i32, by: i32, limits: i32) -> Option<usize> {
    let (clamp, segment) = (limits & 31, limits >> 8 & 31);
    let (first, bound) = (lane & segment, lane & segment | clamp & !segment);
    let source = match shuffle.which(&[Flag::up, Flag::down, Flag::bfly]) {
        Some(Flag::up) => return (lane - by >= bound).then(|| (lane - by) as usize),
        Some(Flag::down) => lane + by,
        Some(_) => lane ^ by,
        None => first | by & !segment,
    };
    (source <= bound).then_some(source as usize)
}
