// Padding fills the last tile, and the outer dimensions may change places.
// run: --input=2x3xi32=1,2,3,4,5,6 --input=2x2x2xi32=0 --input=9 --expect=2x2x2xi32=1,2,4,5,3,9,6,9
func.func @f(%x: tensor<?x?xi32>, %out: tensor<?x?x2xi32>, %pad: i32) -> tensor<?x?x2xi32> {
  %r = linalg.pack %x padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %out : tensor<?x?xi32> -> tensor<?x?x2xi32>
  return %r : tensor<?x?x2xi32>
}

// -----

// There are too few tiles.
// run: --input=2x5xi32=1 --input=2x2x2xi32=0 --input=9
func.func @f(%x: tensor<?x?xi32>, %out: tensor<?x?x2xi32>, %pad: i32) -> tensor<?x?x2xi32> {
  %r = linalg.pack %x padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] // fails: dimension 1 has size 5, but the tiles hold 4
      into %out : tensor<?x?xi32> -> tensor<?x?x2xi32>
  return %r : tensor<?x?x2xi32>
}

// -----

// A tile size may be a value.
// run: --input=4xi32=1,2,3,4 --input=2x2xi32=0 --input=2 --expect=2x2xi32=1,2,3,4
func.func @f(%x: tensor<?xi32>, %out: tensor<?x?xi32>, %tile: index) -> tensor<?x?xi32> {
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%tile] into %out : tensor<?xi32> -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// With no padding, the tiles must be whole.
// run: --input=3xi32=1 --input=2x2xi32=0 --input=2
func.func @f(%x: tensor<?xi32>, %out: tensor<?x?xi32>, %tile: index) -> tensor<?x?xi32> {
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%tile] into %out : tensor<?xi32> -> tensor<?x?xi32> // fails: has size 3, but the tiles hold 4
  return %r : tensor<?x?xi32>
}

// -----

// The tile size must be that of the destination.
// run: --input=4xi32=1 --input=2x2xi32=0 --input=4
func.func @f(%x: tensor<?xi32>, %out: tensor<?x?xi32>, %tile: index) -> tensor<?x?xi32> {
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%tile] into %out : tensor<?xi32> -> tensor<?x?xi32> // fails: tiles of size 2, not 4
  return %r : tensor<?x?xi32>
}

// -----

// It must be positive.
// run: --input=0xi32=0 --input=2x0xi32=0 --input=0
func.func @f(%x: tensor<?xi32>, %out: tensor<?x?xi32>, %tile: index) -> tensor<?x?xi32> {
  %r = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%tile] into %out : tensor<?xi32> -> tensor<?x?xi32> // fails: the tile size 0 is not positive
  return %r : tensor<?x?xi32>
}

// -----

// Unpacking drops the padding.
// run: --input=2x2x2xi32=1,2,4,5,3,9,6,9 --input=2x3xi32=0 --expect=2x3xi32=1,2,3,4,5,6
func.func @f(%x: tensor<?x?x2xi32>, %out: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.unpack %x outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %out : tensor<?x?x2xi32> -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// It cannot give more than the tiles hold.
// run: --input=2x2x2xi32=1 --input=2x5xi32=0
func.func @f(%x: tensor<?x?x2xi32>, %out: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.unpack %x outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] // fails: has size 5, but the tiles hold 4
      into %out : tensor<?x?x2xi32> -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}
