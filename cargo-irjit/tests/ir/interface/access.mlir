// Each call of a function that returns its argument is followed on its own.
func.func private @write(%m: memref<i32>) {
  %zero = arith.constant 0 : i32
  memref.store %zero, %m[] : memref<i32>
  return
}
func.func private @same(%m: memref<i32>) -> memref<i32> {
  return %m : memref<i32>
}
func.func @f(%kept: memref<i32> {irjit.access = "read"}, %changed: memref<i32>) -> memref<i32> {
  %a = call @same(%kept) : (memref<i32>) -> memref<i32>
  %b = call @same(%changed) : (memref<i32>) -> memref<i32>
  call @write(%b) : (memref<i32>) -> ()
  return %a : memref<i32>
}

// -----

// A write is seen through a view, a loop's second round, a branch and a call.
func.func private @write(%m: memref<i32>) {
  %zero = arith.constant 0 : i32
  memref.store %zero, %m[] : memref<i32>
  return
}
func.func @f(%x: memref<2xi32> {irjit.access = "read"}, %y: memref<i32>, %n: index) { // error: `%x` has `irjit.access = "read"`, but `@f` may write it
  %view = memref.subview %x[0] [1] [1] : memref<2xi32> to memref<i32>
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %y, %b = %view) -> (memref<i32>, memref<i32>) {
    scf.yield %b, %a : memref<i32>, memref<i32>
  }
  cf.br ^end(%r#0 : memref<i32>)
^end(%m: memref<i32>):
  call @write(%m) : (memref<i32>) -> ()
  return
}

// -----

// And through a function value.
func.func private @write(%m: memref<i32>) {
  %zero = arith.constant 0 : i32
  memref.store %zero, %m[] : memref<i32>
  return
}
func.func private @apply(%g: (memref<i32>) -> (), %m: memref<i32>) {
  call_indirect %g(%m) : (memref<i32>) -> ()
  return
}
func.func @f(%x: memref<i32> {irjit.access = "read"}) { // error: may write it
  %g = constant @write : (memref<i32>) -> ()
  call @apply(%g, %x) : ((memref<i32>) -> (), memref<i32>) -> ()
  return
}

// -----

// One closure that writes says nothing of another of its type.
func.func @reads(%g: (memref<i32>) -> (), %x: memref<i32> {irjit.access = "read"}) {
  call_indirect %g(%x) : (memref<i32>) -> ()
  return
}
func.func @writes(%g: (memref<i32>) -> () {irjit.access = ["write"]}, %x: memref<i32> {irjit.access = "read"}) { // error: `@writes` may write it
  call_indirect %g(%x) : (memref<i32>) -> ()
  return
}

// -----

// A function value that arrives by any other way may be any function of its type.
func.func private @write(%m: memref<i32>) {
  %zero = arith.constant 0 : i32
  memref.store %zero, %m[] : memref<i32>
  return
}
#none = affine_map<() -> ()>
func.func @f(%x: memref<i32> {irjit.access = "read"}, %out: memref<i32>) { // error: may write it
  %g = constant @write : (memref<i32>) -> ()
  linalg.generic {indexing_maps = [#none, #none], iterator_types = []} ins(%g : (memref<i32>) -> ()) outs(%out : memref<i32>) {
  ^bb0(%h: (memref<i32>) -> (), %old: i32):
    func.call_indirect %h(%x) : (memref<i32>) -> ()
    linalg.yield %old : i32
  }
  return
}
