// Products of matrices, and the layers that are made of them.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

static void multiplyMatrices(Node &n, unsigned rhsOperand) {
  Shape lhs = n.shapeOfAtLeast(0, 1), rhs = n.shapeOfAtLeast(rhsOperand, 1);
  if (!lhs || !rhs)
    return;
  // A vector has no rows or no columns.
  Dims rows, columns;
  if (rhs->size() > 1)
    columns.push_back(rhs->pop_back_val());
  n.merge(lhs->pop_back_val(), rhs->pop_back_val());
  if (!lhs->empty())
    rows.push_back(lhs->pop_back_val());
  n.setShape(0, concat({n.broadcast(*lhs, *rhs), rows, columns}));
}

static void gemm(Node &n) {
  Dims lhs = n.shape(0, 2), rhs = n.shape(1, 2);
  if (n.integer("transA"))
    std::swap(lhs[0], lhs[1]);
  if (n.integer("transB"))
    std::swap(rhs[0], rhs[1]);
  n.merge(lhs[1], rhs[0]);
  Dims result = {lhs[0], rhs[1]};
  if (Shape bias = n.shape(2))
    n.broadcast(result, *bias);
  n.setShape(0, result);
}

static void einsum(Node &n) {
  std::string equation = getString(n.op, "equation").str();
  std::erase(equation, ' ');
  auto [left, right] = StringRef(equation).split("->");
  SmallVector<StringRef> terms;
  left.split(terms, ',');
  if (terms.size() != n.op->getNumOperands())
    return n.fail("has " + Twine(terms.size()) + " terms in its equation");

  // Ordered, as the letters of an implicit result are.
  std::map<char, Dim> extents;
  Shape batch = Dims();
  for (auto [operand, term] : llvm::enumerate(terms)) {
    auto [front, back] = term.split("...");
    size_t letters = front.size() + back.size();
    Shape shape = letters == term.size() ? n.shape(operand, letters)
                                         : n.shapeOfAtLeast(operand, letters);
    if (!shape) {
      batch.reset();
      shape.emplace(letters);
    }
    ArrayRef<Dim> rest = *shape;
    auto bind = [&](char letter, const Dim &extent) {
      Dim &bound = extents.try_emplace(letter, 1).first->second;
      bound = n.broadcast(bound, extent);
    };
    for (char letter : front)
      bind(letter, rest.consume_front());
    for (char letter : llvm::reverse(back))
      bind(letter, rest.consume_back());
    if (batch)
      batch = n.broadcast(*batch, rest);
  }

  std::string output = right.str();
  if (left.size() == equation.size()) {
    output = "...";
    for (char letter : llvm::make_first_range(extents))
      if (left.count(letter) == 1)
        output += letter;
  }
  Dims result;
  for (StringRef rest = output; !rest.empty();) {
    if (rest.consume_front("...")) {
      if (!batch)
        return;
      llvm::append_range(result, *batch);
      continue;
    }
    auto found = extents.find(rest.front());
    if (found == extents.end())
      return n.fail("has '" + rest.take_front() + "' only in its result");
    result.push_back(found->second);
    rest = rest.drop_front();
  }
  n.setShape(0, result);
}

static void recurrent(Node &n) {
  Dims input = n.shape(0, 3), recurrence = n.shape(2, 3);
  n.merge(input[2], n.shape(1, 3)[2]);
  Dim hidden = n.merge(n.scalar("hidden_size"), recurrence[2]);
  Dim directions = getString(n.op, "direction") == "bidirectional" ? 2 : 1;
  Dims all = {input[0], directions, input[1], hidden};
  Dims last = {directions, input[1], hidden};
  if (n.integer("layout")) {
    all = {input[0], input[1], directions, hidden};
    last = {input[0], directions, hidden};
  }
  n.setShape(0, all);
  n.setShape(1, last);
  n.setShape(2, last);
}

/// [batch, heads, length, size], from that or [batch, length, heads * size].
static Dims getHeads(Node &n, unsigned operand, StringRef countName) {
  Shape shape = n.shape(operand);
  if (!shape || shape->size() != 3)
    return n.shape(operand, 4);
  Dim heads = n.scalar(countName);
  return {(*shape)[0], heads, (*shape)[1], n.divide((*shape)[2], heads)};
}

static void attention(Node &n) {
  Dims query = getHeads(n, 0, "q_num_heads");
  Dims key = getHeads(n, 1, "kv_num_heads");
  Dims value = getHeads(n, 2, "kv_num_heads");
  key[0] = value[0] = query[0] = n.merge(query[0], n.merge(key[0], value[0]));
  key[3] = n.merge(query[3], key[3]);
  key[2] = value[2] = n.merge(key[2], value[2]);
  if (n.has(4))
    key[2] = value[2] = n.shape(4, 4)[2] + key[2];
  if (Shape given = n.shape(0); given && given->size() == 3)
    n.setShape(0, {query[0], query[2], query[1] * value[3]});
  else if (given)
    n.setShape(0, {query[0], query[1], query[2], value[3]});
  n.setShape(1, key);
  n.setShape(2, value);
  n.setShape(3, {query[0], query[1], query[2], key[2]});
}

static void linearAttention(Node &n) {
  Dims query = n.shape(0, 3), key = n.shape(1, 3), past = n.shape(3, 4);
  query[0] = n.merge(n.merge(query[0], key[0]), past[0]);
  query[1] = n.merge(query[1], key[1]);
  Dim queryHeads = n.scalar("q_num_heads"), heads = n.scalar("kv_num_heads");
  Dim keySize =
      n.merge(n.divide(query[2], queryHeads), n.divide(key[2], heads));
  Dim valueSize = n.merge(n.divide(n.shape(2, 3)[2], heads), past[3]);
  n.setShape(0, {query[0], query[1], queryHeads * valueSize});
  n.setShape(1, {query[0], heads, keySize, valueSize});
  if (!n.has(3))
    n.setElementType(1, getElementType(n.op->getOperand(0)));
}

static void flexAttention(Node &n) {
  Dims query = n.shape(0, 4);
  n.setType(0, getUnrankedLike(n.type(0)));
  n.setShape(0, {query[0], query[1], query[2], n.shape(2, 4)[3]});
}

void shapes::addLinearRules(Rules &rules) {
  rules.add("MatMul MatMulInteger", [](Node &n) { multiplyMatrices(n, 1); });
  rules.add("QLinearMatMul", [](Node &n) { multiplyMatrices(n, 3); });
  rules.add("Gemm", gemm);
  rules.add("Einsum", einsum);
  rules.add("GRU LSTM RNN", recurrent);
  rules.add("Attention", attention);
  rules.add("LinearAttention", linearAttention);
  rules.add("ai.onnx.preview.FlexAttention", flexAttention);
}
