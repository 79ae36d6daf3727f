#include "rewright/OnnxIO/Errors.h"

#include "rewright/Dialect/ONNX/Model.h"

using namespace mlir;
using namespace rewright;

static std::string describe(StringRef file, const Diagnostic &diagnostic,
                            StringRef label) {
  std::string place = file.str();
  if (auto text = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
    place +=
        (":" + Twine(text.getLine()) + ":" + Twine(text.getColumn())).str();
  std::string node = onnx::Origin::of(diagnostic.getLocation()).describe();
  return (place + ": " + label + node + (node.empty() ? "" : ": ") +
          diagnostic.str())
      .str();
}

llvm::Error onnx::collectErrors(MLIRContext *context, StringRef file,
                                function_ref<LogicalResult()> work,
                                function_ref<void(StringRef)> warn) {
  SmallVector<std::string> lines;
  context->printOpOnDiagnostic(false);
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Warning && warn)
      warn(describe(file, diagnostic, ""));
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    lines.push_back(describe(file, diagnostic, ""));
    for (const Diagnostic &note : diagnostic.getNotes())
      lines.push_back(describe(file, note, "note: "));
  });
  if (succeeded(work()))
    return llvm::Error::success();
  return llvm::createStringError(
      lines.empty() ? file + ": failed" : Twine(llvm::join(lines, "\n")));
}
