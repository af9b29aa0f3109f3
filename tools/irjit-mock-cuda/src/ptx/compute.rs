//! The instructions that make one value from others. A register's unused high bits mean nothing.

use super::Opcode::*;
use super::thread::JUNK_WORD;
use super::{Flag, Instruction, Opcode, Result, Type};
use half::f16;
use std::cmp::Ordering::{self, Equal, Greater, Less};

pub(super) fn compute(instruction: &Instruction, values: &[u64], carry: &mut bool) -> Result<u64> {
    let result = match (instruction.opcode, instruction.types[1], values) {
        (selp, _, &[a, b, choice]) => Some(if choice & 1 == 1 { a } else { b }),
        (setp, _, &[a, b]) => compare(instruction, a, b).map(u64::from),
        (cvt, _, &[a]) => Some(convert(instruction, a)),
        (opcode, Type::Float(bits), _) => float(opcode, instruction, bits, values),
        (opcode, ty, _) => (integer(opcode, instruction, values, carry))
            .or_else(|| bitwise(instruction, ty, values))
            .map(|value| value as u64),
    };
    result.ok_or_else(|| format!("{instruction:?} is not known"))
}

/// What an `atom` or a `red` leaves in memory.
pub(super) fn atomic(instruction: &Instruction, old: u64, a: u64, b: u64) -> Result<u64> {
    let ty = instruction.types[0];
    let opcodes = [
        (Flag::add, add),
        (Flag::and, and),
        (Flag::or, or),
        (Flag::xor, xor),
        (Flag::min, min),
        (Flag::max, max),
    ];
    let opcode = opcodes.into_iter().find(|&(flag, _)| instruction.has(flag)).map(|it| it.1);
    let result = match (opcode, ty) {
        (Some(opcode), Type::Float(bits)) => float(opcode, instruction, bits, &[old, a]),
        (Some(opcode), _) => {
            integer(opcode, instruction, &[old, a], &mut false).map(|it| it as u64)
        }
        _ if instruction.has(Flag::cas) => {
            Some(if ty.integer(old) == ty.integer(a) { b } else { old })
        }
        _ => instruction.has(Flag::exch).then_some(a),
    };
    result.ok_or_else(|| format!("{instruction:?} is not known"))
}

fn integer(
    opcode: Opcode,
    instruction: &Instruction,
    values: &[u64],
    carry: &mut bool,
) -> Option<i128> {
    let ty = instruction.types[0];
    let [a, b] = [0, 1].map(|at| values.get(at).map_or(0, |&value| ty.integer(value)));
    let product = a.wrapping_mul(b) >> if instruction.has(Flag::hi) { ty.bits() } else { 0 };
    Some(match opcode {
        add | addc | sub | subc => {
            let [a, b] = [a, b].map(|it| Type::Unsigned(ty.bits()).integer(it as u64));
            let b = b + i128::from(matches!(opcode, addc | subc) && *carry);
            let result = if matches!(opcode, add | addc) { a + b } else { a - b };
            if instruction.has(Flag::cc) {
                *carry = result >> ty.bits() != 0;
            }
            result
        }
        mul => product,
        mad => product.wrapping_add(values[2].into()),
        div => a.checked_div(b).unwrap_or(JUNK_WORD.into()),
        rem => a.checked_rem(b).unwrap_or(JUNK_WORD.into()),
        abs => a.abs(),
        neg => -a,
        min => a.min(b),
        max => a.max(b),
        and => a & b,
        or => a | b,
        xor => a ^ b,
        not => !a,
        _ => return None,
    })
}

fn bitwise(instruction: &Instruction, ty: Type, values: &[u64]) -> Option<i128> {
    let (a, bits) = (ty.integer(*values.first()?), ty.bits());
    let ones = |count: u64| (1i128 << (count & 0xff).min(bits.into())) - 1;
    let joined = |high: u64| (high as u32 as i128) << 32 | a;
    Some(match (instruction.opcode, &values[1..]) {
        (shl, &[by]) => a << (by as u32).min(bits),
        (shr, &[by]) => a >> (by as u32).min(bits),
        (popc, []) => a.count_ones().into(),
        (clz, []) => (a.leading_zeros() - (128 - bits)).into(),
        (brev, []) => ((a as u64).reverse_bits() >> (64 - bits)).into(),
        (bfe, &[from, len]) => {
            let field = a >> (from & 0xff).min(bits.into()) & ones(len);
            let is_negative = matches!(ty, Type::Signed(_)) && field > ones(len) >> 1;
            if is_negative { field | !ones(len) } else { field }
        }
        (bfi, &[into, from, len]) => {
            let from = (from & 0xff).min(bits.into());
            i128::from(into) & !(ones(len) << from) | (a & ones(len)) << from
        }
        (shf, &[high, by]) => {
            let by = if instruction.has(Flag::wrap) { by as u32 % 32 } else { (by as u32).min(32) };
            if instruction.has(Flag::l) { joined(high) << by >> 32 } else { joined(high) >> by }
        }
        (prmt, &[high, choices]) => (0..4).fold(0, |result, at| {
            let choice = choices >> (4 * at);
            let byte = (joined(high) >> (8 * (choice & 7))) as i8;
            let byte = if choice & 8 == 0 { byte } else { byte >> 7 };
            result | i128::from(byte as u8) << (8 * at)
        }),
        _ => return None,
    })
}

fn to_f64(bits: u32, value: u64) -> f64 {
    match bits {
        16 => f16::from_bits(value as u16).to_f64(),
        32 => f32::from_bits(value as u32).into(),
        _ => f64::from_bits(value),
    }
}

/// As on a card, a narrow NaN keeps neither its sign nor its payload.
fn from_f64(bits: u32, value: f64) -> u64 {
    match bits {
        16 | 32 if value.is_nan() => (1 << (bits - 1)) - 1,
        16 => f16::from_f64(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Rounding twice, by way of `f64`, gives the same result for all of these but `fma`.
fn float(opcode: Opcode, instruction: &Instruction, bits: u32, values: &[u64]) -> Option<u64> {
    let [a, b, c] = [0, 1, 2].map(|at| values.get(at).map_or(0.0, |&value| to_f64(bits, value)));
    let result = match opcode {
        add => a + b,
        sub => a - b,
        mul => a * b,
        div => a / b,
        fma if bits == 32 => (a as f32).mul_add(b as f32, c as f32).into(),
        fma => a.mul_add(b, c),
        rcp => a.recip(),
        sqrt => a.sqrt(),
        abs => a.abs(),
        neg => -a,
        copysign => b.copysign(a),
        min | max if instruction.has(Flag::NaN) && (a.is_nan() || b.is_nan()) => f64::NAN,
        min | max if a.is_nan() => b,
        min | max if b.is_nan() => a,
        min => std::cmp::min_by(a, b, f64::total_cmp),
        max => std::cmp::max_by(a, b, f64::total_cmp),
        _ => return None,
    };
    Some(from_f64(bits, result))
}

fn compare(instruction: &Instruction, a: u64, b: u64) -> Option<bool> {
    use Flag::*;
    /// Each comparison, the one that also holds for a NaN, and the orders for which both hold.
    const COMPARISONS: [(Flag, Flag, &[Ordering]); 7] = [
        (eq, equ, &[Equal]),
        (ne, neu, &[Less, Greater]),
        (lt, ltu, &[Less]),
        (le, leu, &[Less, Equal]),
        (gt, gtu, &[Greater]),
        (ge, geu, &[Greater, Equal]),
        (hs, hs, &[Greater, Equal]),
    ];
    let order = match instruction.types[0] {
        Type::Float(bits) => to_f64(bits, a).partial_cmp(&to_f64(bits, b)),
        ty => Some(ty.integer(a).cmp(&ty.integer(b))),
    };
    if let Some(flag) = instruction.which(&[num, nan]) {
        return Some(order.is_some() == (flag == num));
    }
    let mut comparisons = COMPARISONS.into_iter();
    let (_, unordered, orders) =
        comparisons.find(|it| instruction.has(it.0) || instruction.has(it.1))?;
    Some(order.map_or(instruction.has(unordered), |order| orders.contains(&order)))
}

fn convert(instruction: &Instruction, value: u64) -> u64 {
    let round = |value: f64| match instruction.which(&[Flag::rni, Flag::rzi, Flag::rmi, Flag::rpi])
    {
        Some(Flag::rni) => value.round_ties_even(),
        Some(Flag::rzi) => value.trunc(),
        Some(Flag::rmi) => value.floor(),
        Some(_) => value.ceil(),
        None => value,
    };
    match instruction.types {
        [Type::Float(to), Type::Float(from)] => from_f64(to, round(to_f64(from, value))),
        [Type::Float(32), from] => (from.integer(value) as f32).to_bits().into(),
        [Type::Float(to), from] => from_f64(to, from.integer(value) as f64),
        [to, Type::Float(from)] => {
            let least = to.integer(1 << (to.bits() - 1)).min(0);
            (round(to_f64(from, value)) as i128).clamp(least, least + (1 << to.bits()) - 1) as u64
        }
        [to, from] => to.integer(from.integer(value) as u64) as u64,
    }
}
