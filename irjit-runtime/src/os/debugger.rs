//! GDB's JIT interface, which LLDB reads too: a list of objects in memory, and a function on which
//! the debugger keeps a breakpoint to learn of each change.

use crate::sync::lock;
use object::LittleEndian as LE;
use object::elf::FileHeader64;
use object::read::elf::FileHeader;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::sync::{Arc, Mutex};

/// A symbol that no other version of irjit in the program has.
macro_rules! own {
    ($name:literal) => {
        concat!("irjit_debugger_", $name, "_", env!("CARGO_PKG_VERSION"))
    };
}

/// Defines an [`own`] symbol here.
macro_rules! define {
    ($name:literal) => {
        concat!(
            ".globl \"",
            own!($name),
            "\"\n.hidden \"",
            own!($name),
            "\"\n\"",
            own!($name),
            "\":"
        )
    };
}

// The debugger looks for two names, which another JIT in the program may define as well. So they
// are weak second names, and the code below never reaches a list that is not its own. Link-time
// optimisation puts all crates' assembly in one file, which can define a name only once.
std::arch::global_asm!(
    ".pushsection .data.irjit_debugger, \"aw\", %progbits",
    ".balign 8",
    define!("list"),
    ".ifndef __jit_debug_descriptor",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, %object",
    ".size __jit_debug_descriptor, 24",
    "__jit_debug_descriptor:",
    ".endif",
    ".long 1",
    ".zero 20",
    ".popsection",
    ".pushsection .text.irjit_debugger, \"ax\", %progbits",
    ".balign 4",
    define!("notify"),
    ".ifndef __jit_debug_register_code",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, %function",
    "__jit_debug_register_code:",
    "ret",
    ".size __jit_debug_register_code, . - __jit_debug_register_code",
    ".else",
    "ret",
    ".endif",
    ".popsection",
);

// SAFETY: both are defined above. The list is all atomics, and the function only returns.
unsafe extern "C" {
    #[link_name = own!("list")]
    safe static LIST: List;
    #[link_name = own!("notify")]
    safe fn notify();
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct List {
    version: AtomicU32,
    action: AtomicU32,
    relevant: AtomicPtr<Node>,
    first: AtomicPtr<Node>,
}

/// Only the debugger follows its pointers.
#[repr(C)]
struct Node {
    next: AtomicPtr<Node>,
    previous: AtomicPtr<Node>,
    object: AtomicPtr<u8>,
    len: u64,
}

/// The nodes in the order of the list.
static NODES: Mutex<Vec<Arc<Node>>> = Mutex::new(Vec::new());

/// An object that debuggers know of, until this is dropped.
pub(crate) struct Registration {
    node: Arc<Node>,
    _object: Vec<u8>,
}

impl Registration {
    /// Announces `object` if it has debug information. `address` gives where the section with an
    /// index was mapped.
    pub(crate) fn new(object: &[u8], address: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let mut object = with_addresses(object, address)?;
        let (start, len) = (AtomicPtr::new(object.as_mut_ptr()), object.len() as u64);
        let (next, previous) = Default::default();
        let node = Arc::new(Node { next, previous, object: start, len });
        let mut nodes = lock(&NODES);
        link(nodes.last(), Some(&node));
        nodes.push(node.clone());
        announce(REGISTER, &node);
        Some(Self { node, _object: object })
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut nodes = lock(&NODES);
        let Some(at) = nodes.iter().rposition(|node| Arc::ptr_eq(node, &self.node)) else { return };
        nodes.remove(at);
        link(nodes[..at].last(), nodes.get(at));
        announce(UNREGISTER, &self.node);
    }
}

fn pointer(node: Option<&Arc<Node>>) -> *mut Node {
    node.map_or(null_mut(), |node| Arc::as_ptr(node).cast_mut())
}

fn link(previous: Option<&Arc<Node>>, next: Option<&Arc<Node>>) {
    previous.map_or(&LIST.first, |node| &node.next).store(pointer(next), Relaxed);
    next.inspect(|node| node.previous.store(pointer(previous), Relaxed));
}

fn announce(action: u32, node: &Arc<Node>) {
    LIST.action.store(action, Relaxed);
    LIST.relevant.store(pointer(Some(node)), Relaxed);
    notify();
}

/// A copy of `object` whose sections say where they lie. The debugger relocates the rest itself.
fn with_addresses(object: &[u8], address: impl Fn(usize) -> Option<usize>) -> Option<Vec<u8>> {
    let header = FileHeader64::<LE>::parse(object).ok()?;
    let sections = header.sections(LE, object).ok()?;
    sections.section_by_name(LE, b".debug_info")?;
    let mut copy = object.to_vec();
    let table = copy.get_mut(usize::try_from(header.e_shoff(LE)).ok()?..)?;
    let (headers, _) =
        object::slice_from_bytes_mut::<object::elf::SectionHeader64<LE>>(table, sections.len())
            .ok()?;
    for (index, section) in headers.iter_mut().enumerate() {
        section.sh_addr.set(LE, address(index).unwrap_or(0) as u64);
    }
    Some(copy)
}
