// Attention and the ops that come with it. B is the batch, H the heads, S the
// sequence and D the size of a head.

#include "Expansion.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::decompose;

/// [B, S, H * D] -> [B, S, H, D]
static Expr splitHeads(Expr x, int64_t heads) {
  return x.reshape(
      {x.getExtent(0), x.getExtent(1), heads, x.getExtent(2) / heads});
}

/// [B, S, H, D] -> [B, S, H * D]
static Expr mergeHeads(Expr x) {
  return x.reshape(
      {x.getExtent(0), x.getExtent(1), x.getExtent(2) * x.getExtent(3)});
}

/// size^exponent, of the element type of `model`.
static Expr power(Expr model, Size size, double exponent) {
  if (!size.tensor)
    return model.like(std::pow(double(size.number), exponent));
  return combine("Pow", size.tensor.widen(), exponent).cast(model.getType());
}

/// Repeats each head of [B, H, S, D] in place, until there are `heads`.
static Expr repeatHeads(Expr x, Size heads) {
  Size copies = heads / x.getExtent(1);
  if (copies.is(1))
    return x;
  return x.owner
      ->make("Expand", {x.unsqueeze(2), x.owner->list({copies, 1, 1})})
      .reshape({x.getExtent(0), heads, x.getExtent(2), x.getExtent(3)});
}

/// Whether the last axis of `mask` is as long as axis 2 of `keys`.
static bool coversKeys(Expr mask, Expr keys) {
  std::optional<Dims> own = getDims(mask.value.getType());
  std::optional<Dims> other = getDims(keys.value.getType());
  return own && !own->empty() && other && other->size() == 4 &&
         own->back().isSame((*other)[2]);
}

/// Adds the masks to `scores`, which are [B, H, queries, keys].
static Expr applyMasks(Expansion &e, Expr scores, Expr q, Expr keys) {
  Expr never = scores.like(-INFINITY);
  Size length = keys.getExtent(2);
  if (Expr mask = e[3]) {
    Expr bias = mask.getType().isInteger(1) ? where(mask, 0, never)
                                            : mask.cast(scores.getType());
    if (!coversKeys(mask, keys))
      bias = e.make("Pad", {bias, e.list({0, length - mask.getExtent(-1)}),
                            never, e.list({-1})});
    scores = scores + bias;
  }
  if (e.getInt("is_causal")) {
    Expr last = e.iota(q.getExtent(2)).unsqueeze(1);
    if (e[4])
      last = last + e.list(e[4].getExtent(2));
    scores = scores + where(e.iota(length) > last, never, 0);
  }
  if (e[6])
    scores =
        scores + where(e.iota(length) < e[6].unsqueeze({1, 2, 3}), 0, never);
  return scores;
}

static Results expandAttention(Expansion &e) {
  Expr q = e[0], k = e[1], v = e[2];
  int64_t heads = e.getInt("q_num_heads"), shared = e.getInt("kv_num_heads");
  bool isPacked = q.getRank() == 3;
  if (isPacked ? heads < 1 || shared < 1 : q.getRank() != 4)
    return {};
  if (isPacked) {
    q = splitHeads(q, heads).transpose({0, 2, 1, 3});
    k = splitHeads(k, shared).transpose({0, 2, 1, 3});
    v = splitHeads(v, shared).transpose({0, 2, 1, 3});
  }
  k = e[4] ? e.make("Concat", {e[4], k}, {{"axis", 2}}) : k;
  v = e[5] ? e.make("Concat", {e[5], v}, {{"axis", 2}}) : v;

  // Each factor takes the root of the scale, so that 16 bits do not overflow.
  double scale = e.getFloat("scale");
  Expr root = isGiven(e.op, "scale") ? q.like(std::sqrt(std::abs(scale)))
                                     : power(q, q.getExtent(3), -0.25);
  Size count = isPacked ? heads : q.getExtent(1);
  Expr product =
      e.make("MatMul", {q * (scale < 0 ? root.apply("Neg") : root),
                        repeatHeads(k * root, count).transpose({0, 1, 3, 2})});
  double cap = e.getFloat("softcap");
  Expr capped = cap > 0 ? (product / cap).apply("Tanh") * cap : product;
  Expr masked = applyMasks(e, capped, q, k);
  Expr weights = masked.cast(e.getDataType("softmax_precision", q.getType()))
                     .apply("Softmax", {{"axis", 3}});
  Expr y = e.make("MatMul", {weights.cast(v.getType()), repeatHeads(v, count)})
               .cast(q.getType());

  std::array stages{product, capped, masked, weights};
  auto stage = uint64_t(e.getInt("qk_matmul_output_mode"));
  if (stage >= stages.size())
    return {};
  return {isPacked ? mergeHeads(y.transpose({0, 2, 1, 3})) : y, k, v,
          stages[stage].cast(q.getType())};
}

static Results expandRotary(Expansion &e) {
  bool isPacked = e[0].getRank() == 3;
  int64_t heads = e.getInt("num_heads"),
          given = e.getInt("rotary_embedding_dim");
  if (isPacked ? heads < 1 : e[0].getRank() != 4)
    return {};
  Expr x = isPacked ? splitHeads(e[0], heads) : e[0];
  auto lookUp = [&](Expr table) {
    return (e[3] ? e.make("Gather", {table, e[3]}) : table)
        .unsqueeze(isPacked ? 2 : 1);
  };
  Expr cos = lookUp(e[1]), sin = lookUp(e[2]);

  Size size = x.getExtent(3), turned = given ? given : size, half = turned / 2;
  bool interleaves = e.getInt("interleaved") != 0;
  Expr a = interleaves ? x.slice(3, 0, turned, 2) : x.slice(3, 0, half, 1);
  Expr b = interleaves ? x.slice(3, 1, turned, 2) : x.slice(3, half, turned, 1);
  SmallVector<Expr> parts{a * cos - b * sin, a * sin + b * cos};
  if (interleaves)
    parts = {
        e.make("Concat", {parts[0].unsqueeze(4), parts[1].unsqueeze(4)},
               {{"axis", 4}})
            .reshape({x.getExtent(0), x.getExtent(1), x.getExtent(2), turned})};
  if (given && !size.is(given))
    parts.push_back(x.slice(3, turned, size, 1));
  Expr y =
      parts.size() == 1 ? parts[0] : e.make("Concat", parts, {{"axis", 3}});
  return {isPacked ? y.reshapeLike(e[0]) : y};
}

static Results expandCausalConv(Expansion &e) {
  Size channels = e[1].getExtent(0), past = e[1].getExtent(2) - 1;
  StringRef activation = getString(e.op, "activation");
  if (channels.tensor ||
      !llvm::is_contained({"none", "silu", "swish"}, activation))
    return {};
  Expr padded = e[3] ? e.make("Concat", {e[3], e[0]}, {{"axis", 2}})
                     : e.make("Pad", {e[0], e.list({0, 0, past, 0, 0, 0})});
  Expr y = e.make("Conv", {padded, e[1], e[2]}, {{"group", channels.number}});
  return {activation == "none" ? y : y.widen().apply("Swish").cast(y.getType()),
          padded.slice(2, e[0].getExtent(2), INT64_MAX, 1)};
}

/// A Scan over the sequence. Its state is [B, H, Dk, Dv]; a key or value is one
/// row for each head, and the queries that share a head are several.
static Results expandLinearAttention(Expansion &e) {
  int64_t heads = e.getInt("kv_num_heads"), queries = e.getInt("q_num_heads");
  StringRef rule = getString(e.op, "update_rule");
  if (heads < 1 || queries < 1 || queries % heads != 0 ||
      rule.contains("gated") != bool(e[4]) ||
      rule.contains("delta") != bool(e[5]))
    return {};
  Type f32 = e.builder.getF32Type();
  Size batch = e[0].getExtent(0), length = e[0].getExtent(1);
  Size keySize = e[1].getExtent(2) / heads,
       valueSize = e[2].getExtent(2) / heads;
  auto steps = [&](Expr x, Size count, Size rows, Size columns) {
    return x.cast(f32)
        .reshape({batch, length, count, rows, columns})
        .transpose({1, 0, 2, 3, 4});
  };
  Expr q = steps(e[0], heads, queries / heads, keySize);
  SmallVector<Expr> inputs{
      e[3] ? e[3].cast(f32)
           : e.make("Expand",
                    {q.like(0), e.list({batch, heads, keySize, valueSize})}),
      q, steps(e[1], heads, 1, keySize), steps(e[2], heads, 1, valueSize)};
  if (e[4])
    inputs.push_back(
        steps(e[4], heads, e[4].getExtent(2) / heads, 1).apply("Exp"));
  if (e[5])
    inputs.push_back(steps(e[5], e[5].getExtent(2), 1, 1));

  Type any = UnrankedTensorType::get(f32);
  Operation *scan = e.createOp(
      "Scan", llvm::map_to_vector(inputs, [](Expr x) { return x.value; }),
      {{"num_scan_inputs", inputs.size() - 1}}, {any, any});
  e.buildBody(scan, SmallVector<Type>(inputs.size(), any),
              [&](ArrayRef<Expr> in) -> SmallVector<Expr> {
                Expr state = e[4] ? in[0] * in[4] : in[0], k = in[2], v = in[3];
                if (e[5])
                  v = (v - e.make("MatMul", {k, state})) * in.back();
                state = state + k.transpose({0, 1, 3, 2}) * v;
                return {state, e.make("MatMul", {in[1], state})};
              });
  Expr y = e.wrap(scan->getResult(1))
               .transpose({1, 0, 2, 3, 4})
               .reshape({batch, length, valueSize * queries});
  double scale = e.getFloat("scale");
  y = y * (scale != 0 ? y.like(scale) : power(y, keySize, -0.5));
  return {y.cast(e[0].getType()),
          e.wrap(scan->getResult(0)).cast((e[3] ? e[3] : e[0]).getType())};
}

void decompose::addAttentionRules(Rules &rules) {
  rules["Attention"] = expandAttention;
  rules["RotaryEmbedding"] = expandRotary;
  rules["CausalConvWithState"] = expandCausalConv;
  rules["LinearAttention"] = expandLinearAttention;
}
