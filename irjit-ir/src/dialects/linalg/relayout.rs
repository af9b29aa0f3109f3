//! `linalg.pack` and `linalg.unpack`, which cut a tensor into tiles and put it together again.

use super::Linalg;
use super::verify::dimensions;
use crate::dialects::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

/// How a packed tensor holds a plain one: it has a dimension for each of the plain one's, which
/// counts tiles, and then the dimensions of a tile.
#[derive(Clone, Debug)]
pub struct Tiling {
    /// The tensor that is not tiled.
    pub plain: Value,
    /// The tensor of tiles.
    pub packed: Value,
    /// The plain dimension behind each leading dimension of the packed tensor.
    pub outer: Vec<usize>,
    /// The plain dimension behind each dimension of a tile, with the tile's size.
    pub tiles: Vec<(usize, Mixed)>,
}

impl Tiling {
    /// The tiling of a verified `linalg.pack` or `linalg.unpack`.
    pub fn of(module: &Module, op: &Operation) -> Self {
        let [source, dest] = op.first_operands();
        let (plain, packed) = if op.is(Linalg::Pack) { (source, dest) } else { (dest, source) };
        let dims = |name| op.attrs.ints(name).into_iter().map(|dim| dim as usize);
        let mut outer: Vec<_> = dims("outer_dims_perm").collect();
        if outer.is_empty() {
            outer.extend(0..module.ty(plain).rank());
        }
        let sizes = op.mixed("static_inner_tiles", op.segments.len() - 1);
        Self { plain, packed, outer, tiles: dims("inner_dims_pos").zip(sizes).collect() }
    }

    /// The position among the tile's dimensions of the plain dimension `dim`, if it is tiled.
    pub fn tile_of(&self, dim: usize) -> Option<usize> {
        self.tiles.iter().position(|tile| tile.0 == dim)
    }
}

pub(super) fn verify(op: &Subject<'_>) -> Verdict {
    let tiling = Tiling::of(op.module, op);
    let (plain, packed) = (op.ty(tiling.plain), op.ty(tiling.packed));
    let tiled = dimensions(op, "inner_dims_pos", plain)?.len();
    dimensions(op, "outer_dims_perm", plain)?;
    require!(
        op,
        tiling.outer.len() == plain.rank(),
        "needs every dimension of `{plain}` in `outer_dims_perm`"
    );
    let sizes =
        crate::dialects::tensor::whole_list(op, "static_inner_tiles", op.segments.len() - 1)?;
    require!(op, sizes.len() == tiled, "needs {tiled} `inner_tiles`, but has {}", sizes.len());
    let rank = plain.rank() + tiled;
    require!(op, packed.rank() == rank, "needs a packed tensor of rank {rank}, but has `{packed}`");
    let padding = if op.is(Linalg::Pack) { op.group(2).first() } else { None };
    let element = plain.element();
    for found in [Some(packed.element()), padding.map(|&it| op.ty(it))].into_iter().flatten() {
        require!(op, found == element, "needs `{element}` for all elements, but has `{found}`");
    }
    for (&size, &stated) in sizes.iter().zip(&packed.shape()[plain.rank()..]) {
        require!(
            op,
            size.extent().known().is_none_or(|it| it > 0),
            "needs tile sizes that are positive"
        );
        require!(
            op,
            size.extent() == stated,
            "needs `{packed}` to end in the sizes of its `inner_tiles`"
        );
    }
    tile_counts(op, &tiling, op.is(Linalg::Pack) && padding.is_none())
}

fn tile_counts(op: &Subject<'_>, tiling: &Tiling, needs_whole_tiles: bool) -> Verdict {
    let (plain, packed) = (op.ty(tiling.plain), op.ty(tiling.packed));
    for (&dim, count) in tiling.outer.iter().zip(packed.shape()) {
        let Some(size) = plain.shape()[dim].known() else { continue };
        let tile =
            tiling.tile_of(dim).map_or(Some(1), |at| packed.shape()[plain.rank() + at].known());
        let is_whole = tile.or(count.known()).is_none_or(|it| it == 0 || size % it == 0);
        require!(
            op,
            is_whole || !needs_whole_tiles,
            "needs a `padding_value`: dimension {dim} of `{plain}` is not a whole number of tiles"
        );
        let wanted = tile.and_then(|tile| AffineOp::CeilDiv.apply(size, tile));
        if let Some((wanted, found)) = wanted.zip(count.known()) {
            require!(
                op,
                wanted == found,
                "cuts dimension {dim} of `{plain}` into {wanted}, but `{packed}` has room for {found}"
            );
        }
    }
    Ok(())
}
