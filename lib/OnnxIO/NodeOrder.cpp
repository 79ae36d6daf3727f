#include "Importer.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

namespace {
using Names = SmallVector<StringRef, 3>;

struct Links {
  StringRef name;
  Names inputs, outputs;
};
} // namespace

static FailureOr<Links> readLinks(const Bytes &node, unsigned depth,
                                  Location loc);

/// Adds the names that `graph` takes from the graphs around it.
static LogicalResult addCaptures(const GraphProto &graph, Names &captures,
                                 unsigned depth, Location loc) {
  if (depth > maxGraphDepth)
    return emitError(loc) << "subgraphs nest more than " << maxGraphDepth
                          << " deep";
  DenseSet<StringRef> defined;
  Names used;
  for (const ValueInfoProto &input : graph.input)
    defined.insert(input.name);
  for (const ValueInfoProto &output : graph.output)
    used.push_back(output.name);
  for (const Bytes &bytes : graph.initializer) {
    TensorProto tensor;
    if (failed(decode(bytes, tensor, loc)))
      return failure();
    defined.insert(tensor.name);
  }
  for (const Bytes &node : graph.node) {
    FailureOr<Links> links = readLinks(node, depth, loc);
    if (failed(links))
      return failure();
    llvm::append_range(used, links->inputs);
    defined.insert_range(links->outputs);
  }
  llvm::copy_if(used, std::back_inserter(captures),
                [&](StringRef name) { return defined.insert(name).second; });
  return success();
}

static FailureOr<Links> readLinks(const Bytes &node, unsigned depth,
                                  Location loc) {
  NodeProto proto;
  if (failed(decode(node, proto, loc)))
    return failure();
  Links links = {proto.name, Names(ArrayRef(proto.input)),
                 Names(ArrayRef(proto.output))};
  for (const AttributeProto &attribute : proto.attribute) {
    if (attribute.g &&
        failed(addCaptures(*attribute.g, links.inputs, depth + 1, loc)))
      return failure();
    for (const GraphProto &graph : attribute.graphs)
      if (failed(addCaptures(graph, links.inputs, depth + 1, loc)))
        return failure();
  }
  return links;
}

FailureOr<std::vector<unsigned>> onnx::orderNodes(ArrayRef<Bytes> nodes,
                                                  Location loc) {
  std::vector<Links> links;
  links.reserve(nodes.size());
  DenseMap<StringRef, unsigned> producers(nodes.size());
  for (const Bytes &node : nodes) {
    FailureOr<Links> read = readLinks(node, 0, loc);
    if (failed(read))
      return failure();
    for (StringRef output : read->outputs)
      if (!output.empty())
        producers.try_emplace(output, links.size());
    links.push_back(std::move(*read));
  }

  // A depth-first search, in which a node gives up its inputs one by one.
  enum State : char { New, Open, Done };
  std::vector<State> states(nodes.size(), New);
  std::vector<unsigned> order, stack;
  for (unsigned root = 0; root < nodes.size(); ++root) {
    if (states[root] == New)
      stack.push_back(root);
    while (!stack.empty()) {
      Links &top = links[stack.back()];
      states[stack.back()] = top.inputs.empty() ? Done : Open;
      if (top.inputs.empty()) {
        order.push_back(stack.back());
        stack.pop_back();
        continue;
      }
      StringRef input = top.inputs.pop_back_val();
      auto producer = producers.find(input);
      if (producer == producers.end() || states[producer->second] == Done)
        continue;
      if (states[producer->second] == Open)
        return emitError(
                   NameLoc::get(StringAttr::get(loc.getContext(), top.name)))
               << "the graph has a cycle: the value '" << input
               << "' depends on itself";
      stack.push_back(producer->second);
    }
  }
  return order;
}
