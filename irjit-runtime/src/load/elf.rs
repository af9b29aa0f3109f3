//! Lays out a relocatable ELF object in fresh pages and links it.
//!
//! The pages hold the code with a stub for each import, then the read-only data with a table of
//! addresses, then the writable data. They are filled while none of them is executable.

use super::relocate::{self, STUB_LEN, Target};
use super::{malformed, unavailable};
use crate::error::Result;
use crate::os::debugger::Registration;
use crate::os::{self, Mapping, Protection};
use irjit_abi::artifact::Arch;
use irjit_abi::settings::Settings;
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian, SymbolIndex};
use std::ops::Range;

type Header = FileHeader64<LittleEndian>;
const LE: LittleEndian = LittleEndian;

/// The small code model reaches no further.
const MAX_LEN: usize = i32::MAX as usize;

const ADDRESS_LEN: usize = size_of::<u64>();

pub(super) struct Linked {
    pub(super) pages: Pages,
    /// The functions that it exports, by their symbols.
    pub(super) exports: Vec<(String, *const u8)>,
    /// The addresses and the symbol of each function, if `perf` is to be told of them.
    pub(super) symbols: Vec<(Range<usize>, String)>,
}

/// Keeps an object mapped.
pub(super) struct Pages {
    _registration: Option<Registration>,
    _mapping: Mapping,
}

pub(super) fn link(
    object: &[u8],
    arch: Arch,
    resolve: &mut dyn FnMut(&str) -> Result<usize>,
) -> Result<Linked> {
    let object = Object::parse(object, arch)?;
    let layout = Layout::of(&object)?;
    let refused = |error| unavailable(format!("the system refused memory for code: {error}"));
    let mapping = Mapping::new(layout.len).map_err(refused)?;
    // SAFETY: the mapping is fresh, zeroed and writable, and this is its only reference.
    let bytes = unsafe { std::slice::from_raw_parts_mut(mapping.start(), layout.len) };
    let base = mapping.start().expose_provenance();
    let mut linker = Linker { object: &object, layout: &layout, bytes, base };
    linker.copy_sections()?;
    let addresses = linker.bind_symbols(resolve)?;
    linker.relocate(&addresses)?;
    let exports = linker.exports(&addresses, mapping.start());
    let Settings { perf_map, jitdump, .. } = *Settings::get();
    let symbols = if perf_map || jitdump { linker.symbols(&addresses) } else { Vec::new() };
    let registration = Registration::new(object.data, |at| Some(base + layout.section(at)?.start));
    // qemu refuses to protect no pages.
    for (protection, pages) in layout.segments.into_iter().filter(|(_, pages)| !pages.is_empty()) {
        mapping.protect(pages, protection).map_err(refused)?;
    }
    Ok(Linked { pages: Pages { _registration: registration, _mapping: mapping }, exports, symbols })
}

struct Object<'d> {
    data: &'d [u8],
    arch: Arch,
    sections: SectionTable<'d, Header>,
    symbols: SymbolTable<'d, Header>,
}

impl<'d> Object<'d> {
    fn parse(data: &'d [u8], arch: Arch) -> Result<Self> {
        let header = Header::parse(data).map_err(malformed)?;
        header.endian().map_err(malformed)?;
        let machine = match arch {
            Arch::X86_64 => elf::EM_X86_64,
            Arch::Aarch64 => elf::EM_AARCH64,
        };
        if header.e_type(LE) != elf::ET_REL || header.e_machine(LE) != machine {
            return Err(malformed("it is not a relocatable object for its architecture"));
        }
        let sections = header.sections(LE, data).map_err(malformed)?;
        let symbols = sections.symbols(LE, data, elf::SHT_SYMTAB).map_err(malformed)?;
        Ok(Self { data, arch, sections, symbols })
    }
}

/// How a section is mapped, if it is.
fn protection_of(section: &SectionHeader64<LittleEndian>) -> Result<Option<Protection>> {
    let has = |flag| section.sh_flags(LE).contains(flag);
    match (has(elf::SHF_EXECINSTR), has(elf::SHF_WRITE)) {
        _ if !has(elf::SHF_ALLOC) => Ok(None),
        _ if has(elf::SHF_TLS) => Err(malformed("it has thread-local data")),
        (true, true) => Err(malformed("a section is both writable and executable")),
        (true, false) => Ok(Some(Protection::Execute)),
        (false, true) => Ok(Some(Protection::Write)),
        (false, false) => Ok(Some(Protection::Read)),
    }
}

/// Where everything goes, as offsets into the mapping.
#[derive(Default)]
struct Layout {
    /// By the section's index.
    sections: Vec<Option<Range<usize>>>,
    /// One stub and one address for each symbol, by its index.
    stubs: usize,
    table: usize,
    segments: Vec<(Protection, Range<usize>)>,
    len: usize,
}

impl Layout {
    fn of(object: &Object<'_>) -> Result<Self> {
        let mut layout = Self { sections: vec![None; object.sections.len()], ..Self::default() };
        let symbols = object.symbols.len() as u64;
        for protection in [Protection::Execute, Protection::Read, Protection::Write] {
            let start = layout.len;
            for (index, section) in object.sections.enumerate() {
                if protection_of(section)? == Some(protection) {
                    let place = layout.reserve(section.sh_size(LE), section.sh_addralign(LE))?;
                    layout.sections[index.0] = Some(place);
                }
            }
            let mut per_symbol = |len| layout.reserve(symbols * len as u64, len as u64);
            match protection {
                Protection::Execute => layout.stubs = per_symbol(STUB_LEN)?.start,
                Protection::Read => layout.table = per_symbol(ADDRESS_LEN)?.start,
                Protection::Write => {}
            }
            let end = layout.reserve(0, os::page_size() as u64)?.end;
            layout.segments.push((protection, start..end));
        }
        Ok(layout)
    }

    fn reserve(&mut self, len: u64, alignment: u64) -> Result<Range<usize>> {
        let alignment = alignment.max(1);
        if !alignment.is_power_of_two() || alignment > os::page_size() as u64 {
            return Err(malformed(format!("a section asks for an alignment of {alignment}")));
        }
        let start = self.len.next_multiple_of(alignment as usize);
        let end = (start as u64).checked_add(len).filter(|&end| end <= MAX_LEN as u64);
        self.len = end.ok_or_else(|| malformed("it is larger than 2 GiB"))? as usize;
        Ok(start..self.len)
    }

    fn section(&self, index: usize) -> Option<Range<usize>> {
        self.sections.get(index)?.clone()
    }
}

struct Linker<'l> {
    object: &'l Object<'l>,
    layout: &'l Layout,
    bytes: &'l mut [u8],
    base: usize,
}

impl Linker<'_> {
    fn copy_sections(&mut self) -> Result<()> {
        for (index, section) in self.object.sections.enumerate() {
            if let Some(place) = self.layout.section(index.0) {
                // A section of zeros has no data.
                let data = section.data(LE, self.object.data).map_err(malformed)?;
                self.bytes[place][..data.len()].copy_from_slice(data);
            }
        }
        Ok(())
    }

    /// Finds each symbol that has an address, and fills in its stub and its entry in the table.
    fn bind_symbols(
        &mut self,
        resolve: &mut dyn FnMut(&str) -> Result<usize>,
    ) -> Result<Vec<Option<Target>>> {
        let mut targets = vec![None; self.object.symbols.len()];
        for (index, symbol) in self.object.symbols.enumerate().skip(1) {
            let section = self.object.symbols.symbol_section(LE, symbol, index);
            let stub = self.layout.stubs + index.0 * STUB_LEN;
            let entry = self.layout.table + index.0 * ADDRESS_LEN;
            let (address, callee) = match section.map_err(malformed)? {
                Some(section) => {
                    let Some(place) = self.layout.section(section.0) else { continue };
                    if symbol.st_value(LE) > place.len() as u64 {
                        return Err(malformed("a symbol lies outside its section"));
                    }
                    let address = self.base + place.start + symbol.st_value(LE) as usize;
                    (address, address)
                }
                None if symbol.is_undefined(LE) => match self.name(index)? {
                    "_GLOBAL_OFFSET_TABLE_" => continue,
                    name => (resolve(name)?, self.base + stub),
                },
                None => continue,
            };
            let [address, callee, in_table] =
                [address, callee, self.base + entry].map(|a| a as u64);
            self.bytes[entry..][..ADDRESS_LEN].copy_from_slice(&address.to_le_bytes());
            self.bytes[stub..][..STUB_LEN]
                .copy_from_slice(&relocate::stub(self.object.arch, address));
            targets[index.0] = Some(Target { address, callee, in_table });
        }
        Ok(targets)
    }

    fn name(&self, index: SymbolIndex) -> Result<&str> {
        let symbol = self.object.symbols.symbol(index).map_err(malformed)?;
        let name = self.object.symbols.symbol_name(LE, symbol).map_err(malformed)?;
        str::from_utf8(name).map_err(malformed)
    }

    fn relocate(&mut self, targets: &[Option<Target>]) -> Result<()> {
        for section in self.object.sections.iter() {
            if matches!(section.sh_type(LE), elf::SHT_REL | elf::SHT_CREL) {
                return Err(malformed("its relocations have an unknown form"));
            }
            let Some((entries, _)) = section.rela(LE, self.object.data).map_err(malformed)? else {
                continue;
            };
            let Some(patched) = self.layout.section(section.sh_info(LE) as usize) else { continue };
            for entry in entries {
                let target = targets.get(entry.r_sym(LE, false) as usize).copied().flatten();
                let target = target.ok_or_else(|| malformed("a relocation has no symbol"))?;
                let offset = usize::try_from(entry.r_offset(LE)).unwrap_or(usize::MAX);
                let place = relocate::Place {
                    address: ((self.base + patched.start) as u64).wrapping_add(offset as u64),
                    bytes: self.bytes[patched.clone()].get_mut(offset..).unwrap_or_default(),
                };
                let kind = entry.r_type(LE, false);
                relocate::apply(self.object.arch, kind, place, target, entry.r_addend(LE))?;
            }
        }
        Ok(())
    }

    fn symbols(&self, targets: &[Option<Target>]) -> Vec<(Range<usize>, String)> {
        let defined =
            self.object.symbols.enumerate().filter(|(_, it)| it.st_type() == elf::STT_FUNC);
        let named = defined.filter_map(|(index, symbol)| {
            let start = targets[index.0]?.address as usize;
            let end = start.checked_add(symbol.st_size(LE) as usize)?;
            Some((start..end, self.name(index).ok()?.to_owned()))
        });
        named.filter(|(code, _)| !code.is_empty()).collect()
    }

    /// Each global symbol that lies in the code, which begins at `start`.
    fn exports(&self, targets: &[Option<Target>], start: *const u8) -> Vec<(String, *const u8)> {
        let global = self.object.symbols.enumerate().filter(|(_, it)| !it.is_local());
        let named = global.filter_map(|(index, _)| {
            let offset = (targets[index.0]?.address as usize).checked_sub(self.base)?;
            let name = self.name(index).ok()?.to_owned();
            (offset < self.layout.stubs).then_some((name, start.wrapping_add(offset)))
        });
        named.collect()
    }
}
