// oneDNN's primitives on the kernels' own layouts. Where it prefers another layout, every call pays
// for the copies. Each case gets the fastest of a few choices of layout.
#include "data.h"
#include <chrono>
#include <dnnl.hpp>
#include <string>
#include <vector>

using namespace dnnl;
using tag = memory::format_tag;
using type = memory::data_type;

static engine cpu(engine::kind::cpu, 0);
static stream queue(cpu);

// A primitive, between the copies to and from its layouts.
class Plan {
  std::vector<std::pair<primitive, std::unordered_map<int, memory>>> steps;

  void copy(memory from, memory to) {
    steps.push_back({reorder(from, to), {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}}});
  }

  memory as(memory given, memory::desc wanted) {
    if (given.get_desc() == wanted) return given;
    memory packed(wanted, cpu);
    copy(given, packed);
    return packed;
  }

public:
  Plan() = default;

  // It is empty if this CPU has no such primitive, or only the reference one, which takes seconds.
  Plan(const primitive_desc &desc, memory from, memory weights, memory to) {
    if (!desc || std::string(desc.impl_info_str()).rfind("ref", 0) == 0) return;
    std::unordered_map<int, memory> args = {{DNNL_ARG_SRC, as(from, desc.src_desc(0))}};
    if (weights) args[DNNL_ARG_WEIGHTS] = as(weights, desc.weights_desc(0));
    memory result = desc.dst_desc(0) == to.get_desc() ? to : memory(desc.dst_desc(0), cpu);
    args[DNNL_ARG_DST] = result;
    steps.push_back({primitive(desc), args});
    if (result != to) copy(result, to);
  }

  bool empty() const { return steps.empty(); }

  void run() const {
    for (auto &[step, args] : steps) step.execute(queue, args);
    queue.wait();
  }
};

static Plan fastest(const std::vector<Plan> &plans) {
  Plan best;
  auto least = std::chrono::steady_clock::duration::max();
  for (int round = 0; round < 8; round++)
    for (auto &plan : plans) {
      auto start = std::chrono::steady_clock::now();
      plan.run();
      auto time = std::chrono::steady_clock::now() - start;
      if (!plan.empty() && time < least) least = time, best = plan;
    }
  return best;
}

static memory::desc laid(memory array, tag layout) {
  return {array.get_desc().get_dims(), array.get_desc().get_data_type(), layout};
}

// An argument, with its axes in the order that oneDNN names them.
static memory view(const Array &array, tag layout, std::vector<int> axes, type element = type::f32) {
  memory::dims sizes;
  for (int axis : axes) sizes.push_back(array.sizes[axis]);
  return memory({sizes, element, layout}, cpu, array.start);
}

static memory matrix(const Array &array, type element) { return view(array, tag::ab, {0, 1}, element); }
static memory nchw(const Array &array) { return view(array, tag::nchw, {0, 1, 2, 3}); }
static memory nhwc(const Array &array) { return view(array, tag::nhwc, {0, 3, 1, 2}); }
static memory hwio(const Array &array) { return view(array, tag::hwio, {3, 2, 0, 1}); }
// An array's sizes beyond its rank are 1.
static memory depthwise_taps(const Array &array) { return view(array, tag::hwigo, {2, 3, 3, 0, 1}); }

const bool MAY_BE_EMPTY = true;

static Plan product(const Data &data, type left, type right, type sum, bool adds) {
  memory a = matrix(data.inputs[0], left), b = matrix(data.inputs[1], right), c = matrix(data.output, sum);
  primitive_attr attr;
  post_ops after;
  if (adds) after.append_sum(), attr.set_post_ops(after);
  auto with = [&](memory::desc weights) {
    return Plan(matmul::primitive_desc(cpu, a.get_desc(), weights, c.get_desc(), attr, MAY_BE_EMPTY), a, b, c);
  };
  return fastest({with(b.get_desc()), with(laid(b, tag::any))});
}

static Plan convolution(memory image, memory taps, memory out, long stride) {
  auto with = [&](memory::desc from, memory::desc to) {
    convolution_forward::primitive_desc desc(cpu, prop_kind::forward_inference, algorithm::convolution_direct, from,
                                             laid(taps, tag::any), to, {stride, stride}, {0, 0}, {0, 0}, {},
                                             MAY_BE_EMPTY);
    return Plan(desc, image, taps, out);
  };
  return fastest({with(image.get_desc(), out.get_desc()),
                  with(laid(image, tag::any), laid(out, tag::any)),
                  with(image.get_desc(), laid(out, tag::nChw16c)),
                  with(laid(image, tag::nChw16c), laid(out, tag::nChw16c))});
}

static Plan max_pool(memory image, memory out) {
  pooling_forward::primitive_desc desc(cpu, prop_kind::forward_inference, algorithm::pooling_max, image.get_desc(),
                                       out.get_desc(), {2, 2}, {3, 3}, {0, 0}, {0, 0}, {0, 0}, {}, MAY_BE_EMPTY);
  return Plan(desc, image, memory(), out);
}

static Plan plan(const std::string &name, const Data &data) {
  const Array &image = data.inputs[0], &taps = data.inputs[1], &out = data.output;
  if (name == "matmul") return product(data, type::f32, type::f32, type::f32, true);
  if (name == "matmul_i8") return product(data, type::s8, type::s8, type::s32, false);
  if (name == "matmul_u8i8") return product(data, type::u8, type::s8, type::s32, false);
  if (name == "matmul_bf16") return product(data, type::bf16, type::bf16, type::f32, false);
  if (name == "conv2d") return convolution(nhwc(image), hwio(taps), nhwc(out), 1);
  if (name == "depthwise") return convolution(nhwc(image), depthwise_taps(taps), nhwc(out), 1);
  if (name == "conv_stem") return convolution(nchw(image), nchw(taps), nchw(out), 2);
  if (name == "max_pool_nchw") return max_pool(nchw(image), nchw(out));
  return {};
}

const char *peer_version() {
  static std::string text = std::to_string(version()->major) + "." + std::to_string(version()->minor);
  return text.c_str();
}

Kernel peer_enter(const char *name, const Data *data) {
  static Plan current;
  current = plan(name, *data);
  if (current.empty()) return nullptr;
  return [](Data *) { current.run(); };
}
