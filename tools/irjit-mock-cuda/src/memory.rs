//! What the driver has allocated, which is all that a kernel or a copy may reach.

use std::collections::BTreeMap;

/// What fresh memory and registers hold, so that no test passes by reading a lucky zero.
pub const JUNK: u8 = 0xa5;

const ALIGNMENT: usize = 256;

/// No page of the host has this address, so the host faults if it follows a pointer of the card's.
const FIRST_DEVICE_ADDRESS: u64 = 0x5000_0000_0000_0000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The card's alone.
    Device,
    /// The card's and the host's, at one address.
    Managed,
    /// The host's, mapped for the card.
    Pinned,
}

struct Allocation {
    kind: Kind,
    bytes: Vec<u8>,
    /// Where in `bytes` the allocation begins. It runs to their end.
    skipped: usize,
}

#[derive(Default)]
pub struct Memory {
    allocations: BTreeMap<u64, Allocation>,
    /// Addresses on the card are never used twice.
    device_bytes_given: u64,
}

impl Memory {
    pub fn allocate(&mut self, kind: Kind, len: usize) -> u64 {
        let mut bytes = vec![JUNK; len + ALIGNMENT];
        let host = bytes.as_mut_ptr().expose_provenance();
        let skipped = host.next_multiple_of(ALIGNMENT) - host;
        bytes.truncate(skipped + len);
        let mut address = (host + skipped) as u64;
        if kind == Kind::Device {
            address = FIRST_DEVICE_ADDRESS + self.device_bytes_given;
            self.device_bytes_given += (len + 1).next_multiple_of(ALIGNMENT) as u64;
        }
        self.allocations.insert(address, Allocation { kind, bytes, skipped });
        address
    }

    /// The kind of the allocation that begins at `address`.
    pub fn kind(&self, address: u64) -> Option<Kind> {
        self.allocations.get(&address).map(|it| it.kind)
    }

    pub fn free(&mut self, address: u64) {
        self.allocations.remove(&address);
    }

    /// The bytes at `address`, if one allocation has them all.
    pub fn bytes(&mut self, address: u64, len: usize) -> Result<&mut [u8], String> {
        let found = self.allocations.range_mut(..=address).next_back();
        found
            .and_then(|(start, it)| it.bytes[it.skipped..].get_mut((address - start) as usize..))
            .and_then(|rest| rest.get_mut(..len))
            .ok_or_else(|| format!("{len} bytes at {address:#x} are not in the card's memory"))
    }
}
