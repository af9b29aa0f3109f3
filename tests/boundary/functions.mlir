!unary = (i32) -> i32
!line = memref<?xi32, strided<[?], offset: ?>>

func.func private @increment(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %y = arith.addi %x, %one : i32
  return %y : i32
}

func.func private @reciprocal(%x: i32) -> i32 {
  %hundred = arith.constant 100 : i32
  %y = arith.divsi %hundred, %x : i32
  return %y : i32
}

func.func @apply_twice(%f: !unary, %x: i32) -> i32 {
  %y = func.call_indirect %f(%x) : (i32) -> i32
  %z = func.call_indirect %f(%y) : (i32) -> i32
  return %z : i32
}

func.func @map_in_place(%f: (f32) -> f32, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %y[%i] : memref<?xf32>
    %w = func.call_indirect %f(%v) : (f32) -> f32
    memref.store %w, %y[%i] : memref<?xf32>
  }
  return
}

func.func @either(%first: i1, %f: !unary) -> !unary {
  %g = func.constant @reciprocal : !unary
  cf.cond_br %first, ^done(%f : !unary), ^done(%g : !unary)
^done(%h: !unary):
  return %h : !unary
}

func.func @with_increment(%user: (!unary) -> !unary, %x: i32) -> i32 {
  %f = func.constant @increment : !unary
  %g = func.call_indirect %user(%f) : (!unary) -> !unary
  %y = func.call_indirect %g(%x) : (i32) -> i32
  return %y : i32
}

func.func @get_apply_twice() -> ((!unary, i32) -> i32) {
  %f = func.constant @apply_twice : (!unary, i32) -> i32
  return %f : (!unary, i32) -> i32
}

func.func private @copy_of(%x: memref<?xi32>) -> (memref<?xi32>, !unary) {
  %f = func.constant @increment : !unary
  return %x, %f : memref<?xi32>, !unary
}

func.func @get_copy_of() -> ((memref<?xi32>) -> (memref<?xi32>, !unary)) {
  %f = func.constant @copy_of : (memref<?xi32>) -> (memref<?xi32>, !unary)
  return %f : (memref<?xi32>) -> (memref<?xi32>, !unary)
}

func.func @use_copy_of(%get: () -> ((memref<?xi32>) -> (memref<?xi32>, !unary)), %x: memref<?xi32>)
    -> (memref<?xi32>, i32) {
  %copy_of = func.call_indirect %get() : () -> ((memref<?xi32>) -> (memref<?xi32>, !unary))
  %y, %f = func.call_indirect %copy_of(%x) : (memref<?xi32>) -> (memref<?xi32>, !unary)
  %five = arith.constant 5 : i32
  %six = func.call_indirect %f(%five) : (i32) -> i32
  return %y, %six : memref<?xi32>, i32
}

/// Lends `count` elements from `read`, and as many from `written`, each `step` apart.
func.func @lend(%f: (!line, !line) -> () {irjit.access = ["read", "write"]}, %y: memref<8xi32>,
                %read: index, %written: index, %count: index, %step: index) {
  %a = memref.reinterpret_cast %y to offset: [%read], sizes: [%count], strides: [%step]
    : memref<8xi32> to !line
  %b = memref.reinterpret_cast %y to offset: [%written], sizes: [%count], strides: [%step]
    : memref<8xi32> to !line
  func.call_indirect %f(%a, %b) : (!line, !line) -> ()
  return
}

func.func @show(%f: (memref<*xi32>) -> index, %x: memref<2x3xi32>) -> index {
  %column = memref.subview %x[0, 1] [2, 1] [1, 1]
    : memref<2x3xi32> to memref<2x1xi32, strided<[3, 1], offset: 1>>
  %any = memref.cast %column : memref<2x1xi32, strided<[3, 1], offset: 1>> to memref<*xi32>
  %n = func.call_indirect %f(%any) : (memref<*xi32>) -> index
  return %n : index
}

func.func private @divide(i32, i32) -> (i32, i32)
func.func private @count_up(memref<?xi32> {irjit.access = "write"})
func.func private @compose_with_self(!unary) -> !unary
func.func private @sqrtf(f32) -> f32 attributes {irjit.host}

func.func @use_hosts(%y: memref<?xi32>, %f: !unary) -> (i32, i32, f32) {
  call @count_up(%y) : (memref<?xi32>) -> ()
  %seven = arith.constant 7 : i32
  %two = arith.constant 2 : i32
  %g = call @compose_with_self(%f) : (!unary) -> !unary
  %big = func.call_indirect %g(%seven) : (i32) -> i32
  %q, %r = call @divide(%big, %two) : (i32, i32) -> (i32, i32)
  %four = arith.constant 4.0 : f32
  %root = call @sqrtf(%four) : (f32) -> f32
  return %q, %r, %root : i32, i32, f32
}

func.func @get_divide() -> ((i32, i32) -> (i32, i32)) {
  %f = func.constant @divide : (i32, i32) -> (i32, i32)
  return %f : (i32, i32) -> (i32, i32)
}
