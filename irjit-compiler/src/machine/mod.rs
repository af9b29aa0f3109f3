//! What the passes know of the processor that they compile for. Its numbers live here alone.

mod caches;
mod costs;
mod dot;

pub use caches::Caches;
pub(crate) use costs::{cost, latency};
pub(crate) use dot::{DotInstruction, Narrow, NeighbourSums};

use crate::Target;
use crate::chooser::Chooser;
use irjit_abi::artifact::Arch;
use irjit_ir::ir::Type;

/// The bytes in a line of the data caches.
pub(crate) const CACHE_LINE: i64 = 64;
/// The bytes of a vector register within which a shuffle is cheapest.
pub(crate) const SHUFFLE_BYTES: i64 = 16;
/// The most vectors that are transposed in registers together.
pub(crate) const MOST_TRANSPOSED_ROWS: i64 = 16;

/// The accumulators that a kernel keeps in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RegisterTile {
    pub rows: i64,
    /// In each row.
    pub vectors: i64,
}

/// A CPU core, or one thread of a GPU.
#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// The width of a vector register.
    pub vector_bytes: i64,
    /// How much of that integer instructions use.
    pub integer_vector_bytes: i64,
    pub vector_registers: i64,
    /// Whether a fused multiply-add is one instruction.
    pub has_fma: bool,
    /// The bytes of the narrowest element whose masked loads and stores are instructions.
    pub narrowest_masked: Option<i64>,
    /// The bytes of the narrowest element whose chosen lanes one instruction packs together.
    pub narrowest_compressed: Option<i64>,
    /// Whether one instruction loads lanes of 32 bits or more from any places.
    pub has_gather: bool,
    /// Whether one instruction moves the bytes of a register to any places.
    pub permutes_bytes: bool,
    /// Whether any bitwise function of three registers is one instruction.
    pub has_ternary_logic: bool,
    /// Whether `maximumf` and its kin are instructions.
    pub has_float_extremes: bool,
    /// Whether a vector's division takes longer than six multiplications.
    pub has_slow_division: bool,
    /// Whether comparisons give masks in registers of their own, and not as lanes of all ones.
    pub has_mask_registers: bool,
    /// Whether additions and multiplications can widen their operands as they go.
    pub has_widening_arithmetic: bool,
    /// Whether nontemporal stores save reading the lines that they fill. ARM's plain ones do that.
    pub has_nontemporal_stores: bool,
    /// The fastest first.
    pub dot_instructions: Vec<DotInstruction>,
    pub neighbour_sums: Option<NeighbourSums>,
    /// The tiles for an outer product, the best for an unknown width first. Each leaves registers for
    /// the factors and a product.
    tiles: &'static [(i64, i64)],
    /// How many independent additions hide the latency of one.
    pub chains: i64,
    /// From this [`latency`] on, a core no longer overlaps one iteration's formula with the next.
    pub longest_chain: i64,
    pub caches: Caches,
    /// How many rows may be read side by side before the prefetchers lose track.
    pub streams: i64,
    /// How far ahead of its reads a loop asks for a stream from the second-level cache.
    pub prefetch_bytes: i64,
    /// The least [`cost`] of the work that is worth handing to a thread that is at hand.
    pub task_cost: i64,
    /// The least cost of a call's parallel loops that is worth waking a thread for.
    pub wake_cost: i64,
}

impl Machine {
    /// A thread of a CUDA device. Its registers are scalar, and it starts no other threads.
    #[cfg(feature = "cuda")]
    pub const CUDA: Self = Self {
        vector_bytes: 4,
        integer_vector_bytes: 4,
        vector_registers: 255,
        has_fma: true,
        narrowest_masked: None,
        narrowest_compressed: None,
        has_gather: false,
        permutes_bytes: false,
        has_ternary_logic: false,
        has_float_extremes: true,
        has_slow_division: false,
        has_mask_registers: true,
        has_widening_arithmetic: false,
        has_nontemporal_stores: false,
        dot_instructions: Vec::new(),
        neighbour_sums: None,
        tiles: &[(1, 1)],
        chains: 1,
        longest_chain: i64::MAX,
        caches: Caches::kib(128, 4096),
        streams: 1,
        prefetch_bytes: 0,
        task_cost: i64::MAX,
        wake_cost: i64::MAX,
    };

    pub fn of(target: &Target) -> Self {
        let widest = |features: [&str; 2]| match features.map(|it| target.has(it)) {
            [true, _] => 64,
            [_, true] => 32,
            _ => 16,
        };
        let (vector_bytes, integer_vector_bytes) =
            (widest(["avx512f", "avx"]), widest(["avx512bw", "avx2"]));
        let is_arm = target.arch == Arch::Aarch64;
        let vector_registers = if is_arm || target.has("avx512f") { 32 } else { 16 };
        let tiles: &[_] = match vector_registers {
            32 => &[(6, 4), (8, 3), (8, 2), (8, 1)],
            _ => &[(6, 2), (8, 1)],
        };
        Self {
            vector_bytes,
            integer_vector_bytes,
            vector_registers,
            has_fma: is_arm || target.has("fma"),
            narrowest_masked: match (target.has("avx512bw"), target.has("avx")) {
                (true, _) => Some(1),
                (_, true) => Some(4),
                _ => None,
            },
            narrowest_compressed: match (target.has("avx512vbmi2"), target.has("avx512vl")) {
                (true, true) => Some(1),
                (_, true) => Some(4),
                _ => None,
            },
            has_gather: target.has("avx2"),
            permutes_bytes: target.has("avx512vbmi"),
            has_ternary_logic: target.has("avx512f"),
            has_float_extremes: is_arm,
            has_slow_division: !is_arm,
            has_mask_registers: target.has("avx512f"),
            has_widening_arithmetic: is_arm,
            has_nontemporal_stores: !is_arm,
            dot_instructions: dot::instructions(target, integer_vector_bytes),
            neighbour_sums: NeighbourSums::of(target, integer_vector_bytes),
            tiles,
            chains: 8,
            longest_chain: 60,
            caches: target.caches,
            streams: 8,
            prefetch_bytes: 1024,
            task_cost: 1 << 16,
            wake_cost: 1 << 21,
        }
    }

    /// This machine, or for random plans one whose numbers make small kernels meet every transform.
    pub fn varied(self, chooser: &Chooser) -> Self {
        let (task_cost, wake_cost) =
            chooser.pick((self.task_cost, self.wake_cost), &[(1, 1), (16, 64), (256, 512)]);
        let tiny =
            [Caches { l1: 256, l2: 1024, l3: 128 }, Caches { l3: 1024, ..Caches::kib(2, 8) }];
        Self {
            narrowest_masked: chooser.pick(self.narrowest_masked, &[None, Some(1)]),
            has_ternary_logic: chooser.takes(self.has_ternary_logic),
            has_mask_registers: chooser.takes(self.has_mask_registers),
            caches: chooser.pick(self.caches, &tiny),
            streams: chooser.pick(self.streams, &[2, 3]),
            task_cost,
            wake_cost,
            ..self
        }
    }

    /// The best tile for an outer product with so many `columns`: the first that wastes fewest lanes.
    /// One of a single register needs a load for each multiplication, and is the last resort.
    pub fn outer_product(&self, columns: Option<i64>, lanes: i64) -> RegisterTile {
        let cost = |&&(_, vectors): &&(i64, i64)| {
            let covered = ((columns? - 1) / (vectors * lanes) + 1).saturating_mul(vectors);
            Some(covered.saturating_mul(if vectors == 1 { 3 } else { 2 }))
        };
        self.tile_of(self.tiles.iter().min_by_key(cost).map_or(1, |tile| tile.1))
    }

    /// The tile with so many vectors in each row.
    pub fn tile_of(&self, vectors: i64) -> RegisterTile {
        let rows = self.tiles.iter().find(|tile| tile.1 == vectors).map_or(1, |tile| tile.0);
        RegisterTile { rows, vectors }
    }

    /// The vectors in a row of the widest tile.
    pub fn most_vectors(&self) -> i64 {
        self.tiles.iter().map(|tile| tile.1).max().unwrap_or(1)
    }

    /// How many of these numbers fill a register.
    pub fn lanes(&self, element: &Type) -> i64 {
        let bytes = if element.is_float() { self.vector_bytes } else { self.integer_vector_bytes };
        (bytes / element.byte_size().unwrap_or(1).max(1) as i64).max(1)
    }

    /// Whether masked loads and stores of these numbers are instructions.
    pub fn can_mask(&self, element: &Type) -> bool {
        self.narrowest_masked.zip(element.byte_size()).is_some_and(|(least, it)| it as i64 >= least)
    }

    /// Whether one instruction packs the chosen of so many lanes of these numbers together.
    pub fn can_compress(&self, element: &Type, lanes: i64) -> bool {
        let bytes = element.byte_size().unwrap_or(0) as i64;
        self.narrowest_compressed.is_some_and(|least| bytes >= least)
            && (SHUFFLE_BYTES..=self.vector_bytes).contains(&(bytes * lanes))
    }

    /// Whether a gather of these numbers is an instruction.
    pub fn can_gather(&self, element: &Type) -> bool {
        self.has_gather && element.byte_size() >= Some(4)
    }

    /// The most bytes that stay in the first-level cache while other data streams through it.
    pub fn l1_share(&self) -> i64 {
        self.caches.l1 / 2
    }

    /// The same for the second-level cache.
    pub fn l2_share(&self) -> i64 {
        self.caches.l2 / 2
    }

    /// The most bytes that stay in the third-level cache from one pass over them to the next.
    pub fn l3_share(&self) -> i64 {
        self.caches.l3 / 4 * 3
    }
}
