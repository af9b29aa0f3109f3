//! The relocations that LLVM emits for position-independent code in the small code model.

use super::malformed;
use crate::error::Result;
use irjit_abi::artifact::Arch;
use object::elf::{self, RelocationType};

pub(super) const STUB_LEN: usize = 16;

/// The addresses by which a symbol is reached.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) address: u64,
    /// Near the code: the symbol itself, or a stub that jumps to it.
    pub(super) callee: u64,
    /// Near the code: a place that holds `address`.
    pub(super) in_table: u64,
}

/// What a relocation patches.
pub(super) struct Place<'b> {
    pub(super) address: u64,
    /// From `address` to the end of its section.
    pub(super) bytes: &'b mut [u8],
}

impl Place<'_> {
    fn field<const N: usize>(&mut self) -> Result<&mut [u8; N]> {
        self.bytes.first_chunk_mut().ok_or_else(|| malformed("a relocation is outside its section"))
    }

    fn write_64(mut self, value: u64) -> Result<()> {
        *self.field()? = value.to_le_bytes();
        Ok(())
    }

    fn write_distance_32(mut self, to: u64) -> Result<()> {
        *self.field()? = signed_bits(to.wrapping_sub(self.address), 0, 32)?.to_le_bytes();
        Ok(())
    }

    /// Replaces `width` bits of an instruction, from bit `lowest` up.
    fn insert(&mut self, value: u32, lowest: u32, width: u32) -> Result<()> {
        let (field, mask) = (self.field()?, ((1 << width) - 1) << lowest);
        *field = (u32::from_le_bytes(*field) & !mask | (value << lowest) & mask).to_le_bytes();
        Ok(())
    }

    /// Patches an `adr` or `adrp`, whose immediate is in two parts.
    fn insert_split(&mut self, immediate: u32) -> Result<()> {
        self.insert(immediate, 29, 2)?;
        self.insert(immediate >> 2, 5, 19)
    }
}

/// `distance` in units of `1 << shift`, if that is exact and fits in `width` bits with a sign.
fn signed_bits(distance: u64, shift: u32, width: u32) -> Result<u32> {
    let (units, bound) = (distance.cast_signed() >> shift, 1i64 << (width - 1));
    if distance.trailing_zeros() < shift || !(-bound..bound).contains(&units) {
        return Err(malformed("a relocation cannot reach its symbol"));
    }
    Ok(units as u32)
}

/// Code that jumps to `address` from anywhere.
pub(super) fn stub(arch: Arch, address: u64) -> [u8; STUB_LEN] {
    let jump: [u8; 8] = match arch {
        // jmp [rip + 2]; int3; int3
        Arch::X86_64 => [0xFF, 0x25, 0x02, 0x00, 0x00, 0x00, 0xCC, 0xCC],
        // ldr x16, . + 8; br x16
        Arch::Aarch64 => [0x50, 0x00, 0x00, 0x58, 0x00, 0x02, 0x1F, 0xD6],
    };
    let mut stub = [0; STUB_LEN];
    stub[..8].copy_from_slice(&jump);
    stub[8..].copy_from_slice(&address.to_le_bytes());
    stub
}

pub(super) fn apply(
    arch: Arch,
    kind: RelocationType,
    place: Place<'_>,
    target: Target,
    addend: i64,
) -> Result<()> {
    let [address, callee, in_table] =
        [target.address, target.callee, target.in_table].map(|to| to.wrapping_add_signed(addend));
    let target = Target { address, callee, in_table };
    match arch {
        Arch::X86_64 => x86_64(kind, place, target),
        Arch::Aarch64 => aarch64(kind, place, target),
    }
}

fn x86_64(kind: RelocationType, place: Place<'_>, target: Target) -> Result<()> {
    let here = place.address;
    match kind {
        elf::R_X86_64_64 => place.write_64(target.address),
        elf::R_X86_64_PC64 => place.write_64(target.address.wrapping_sub(here)),
        elf::R_X86_64_PC32 => place.write_distance_32(target.address),
        elf::R_X86_64_PLT32 => place.write_distance_32(target.callee),
        elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX => {
            place.write_distance_32(target.in_table)
        }
        _ => Err(unknown(kind)),
    }
}

fn aarch64(kind: RelocationType, mut place: Place<'_>, target: Target) -> Result<()> {
    const PAGE: u64 = 4096;
    let here = place.address;
    let near = |to: u64, shift, width| signed_bits(to.wrapping_sub(here), shift, width);
    let pages = |to: u64| signed_bits((to - to % PAGE).wrapping_sub(here - here % PAGE), 12, 21);
    let in_page = |to: u64, shift| signed_bits(to % PAGE, shift, 13);
    match kind {
        elf::R_AARCH64_ABS64 => place.write_64(target.address),
        elf::R_AARCH64_PREL64 => place.write_64(target.address.wrapping_sub(here)),
        elf::R_AARCH64_PREL32 => place.write_distance_32(target.address),
        elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26 => {
            place.insert(near(target.callee, 2, 26)?, 0, 26)
        }
        elf::R_AARCH64_CONDBR19 => place.insert(near(target.callee, 2, 19)?, 5, 19),
        elf::R_AARCH64_ADR_PREL_LO21 => place.insert_split(near(target.address, 0, 21)?),
        elf::R_AARCH64_ADR_PREL_PG_HI21 => place.insert_split(pages(target.address)?),
        elf::R_AARCH64_ADR_GOT_PAGE => place.insert_split(pages(target.in_table)?),
        elf::R_AARCH64_LD64_GOT_LO12_NC => place.insert(in_page(target.in_table, 3)?, 10, 12),
        elf::R_AARCH64_ADD_ABS_LO12_NC | elf::R_AARCH64_LDST8_ABS_LO12_NC => {
            place.insert(in_page(target.address, 0)?, 10, 12)
        }
        elf::R_AARCH64_LDST16_ABS_LO12_NC => place.insert(in_page(target.address, 1)?, 10, 12),
        elf::R_AARCH64_LDST32_ABS_LO12_NC => place.insert(in_page(target.address, 2)?, 10, 12),
        elf::R_AARCH64_LDST64_ABS_LO12_NC => place.insert(in_page(target.address, 3)?, 10, 12),
        elf::R_AARCH64_LDST128_ABS_LO12_NC => place.insert(in_page(target.address, 4)?, 10, 12),
        _ => Err(unknown(kind)),
    }
}

fn unknown(kind: RelocationType) -> crate::error::Error {
    malformed(format!("it has a relocation of the unknown type {}", kind.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HERE: u64 = 0x10_0FF0;

    fn patch(arch: Arch, kind: RelocationType, word: u32, to: u64) -> Option<u32> {
        let mut bytes = word.to_le_bytes();
        let target = Target { address: to, callee: to, in_table: to };
        apply(arch, kind, Place { address: HERE, bytes: &mut bytes }, target, 0).ok()?;
        Some(u32::from_le_bytes(bytes))
    }

    #[test]
    fn aarch64_instructions_are_patched() {
        let patch = |kind, word, to| patch(Arch::Aarch64, kind, word, to);
        // bl . - 8
        assert_eq!(patch(elf::R_AARCH64_CALL26, 0x9400_0000, HERE - 8), Some(0x97FF_FFFE));
        // adrp x8, . + 5 pages
        assert_eq!(patch(elf::R_AARCH64_ADR_GOT_PAGE, 0x9000_0008, 0x10_5008), Some(0xB000_0028));
        // ldr x8, [x8, 4088]
        assert_eq!(patch(elf::R_AARCH64_LD64_GOT_LO12_NC, 0xF940_0108, 0x5FF8), Some(0xF947_FD08));
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        assert_eq!(patch(Arch::Aarch64, elf::R_AARCH64_CALL26, 0, HERE + (1 << 27)), None);
        assert_eq!(patch(Arch::Aarch64, elf::R_AARCH64_LDST64_ABS_LO12_NC, 0, 4), None);
        assert_eq!(patch(Arch::X86_64, elf::R_X86_64_PC32, 0, HERE + (1 << 31)), None);
        assert_eq!(patch(Arch::X86_64, elf::R_X86_64_PC32, 0, HERE - 1), Some(u32::MAX));
        assert_eq!(patch(Arch::X86_64, elf::R_X86_64_64, 0, 0), None);
    }
}
