#include "rewright/Passes/loops/PrintCfgGraph.td.h"

#include "mlir/IR/AsmState.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

/// `text` as the inside of a quoted label, with its lines flush left.
static std::string escape(StringRef text) {
  std::string label;
  for (char c : text) {
    if (c == '\n' || c == '"' || c == '\\')
      label += '\\';
    label += c == '\n' ? 'l' : c;
  }
  return label;
}

static void printGraph(FunctionOpInterface function, bool printOps,
                       size_t maxLength, raw_ostream &out) {
  AsmState state(function, OpPrintingFlags()
                               .skipRegions()
                               .elideLargeElementsAttrs()
                               .useLocalScope()
                               .assumeVerified());
  DenseMap<Block *, size_t> numbers;
  for (auto [number, block] : llvm::enumerate(function.getFunctionBody()))
    numbers[&block] = number;

  out << "digraph \"" << escape(function.getName()) << "\" {\n"
      << "  node [shape = box, fontname = monospace];\n";
  for (auto [number, block] : llvm::enumerate(function.getFunctionBody())) {
    std::string label = "^bb" + std::to_string(number) + "\n";
    for (Operation &op : llvm::make_range(
             printOps ? block.begin() : block.end(), block.end())) {
      std::string line;
      llvm::raw_string_ostream stream(line);
      op.print(stream, state);
      label += line.size() > maxLength ? line.substr(0, maxLength) + "...\n"
                                       : line + "\n";
    }
    out << "  bb" << number << " [label = \"" << escape(label) << "\"];\n";
    for (Block *successor : block.getSuccessors())
      out << "  bb" << number << " -> bb" << numbers[successor] << ";\n";
  }
  out << "}\n";
}

LogicalResult rewright::PrintCfgGraph::run(ModuleOp module) {
  module.walk([&](FunctionOpInterface function) {
    if (function.isExternal())
      return;
    // Standard error has no buffer.
    std::string graph;
    llvm::raw_string_ostream out(graph);
    printGraph(function, printOps, maxLabelLen, out);
    llvm::errs() << graph;
  });
  markAllAnalysesPreserved();
  return success();
}
