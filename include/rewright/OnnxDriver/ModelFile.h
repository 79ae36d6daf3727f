// The steps from a model's file through passes to another file.

#ifndef REWRIGHT_ONNXDRIVER_MODELFILE_H
#define REWRIGHT_ONNXDRIVER_MODELFILE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "rewright/OnnxDriver/Simplify.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rewright::onnx {

/// A model as IR. Each error starts with the name of the file it came from.
class ModelFile {
public:
  /// Reads a model or, from a `.mlir` or `.mlirbc` file, its IR. "-" is
  /// standard input. The file must not change in place while `context` lives.
  static llvm::Expected<ModelFile> load(mlir::MLIRContext &context,
                                        llvm::StringRef path);

  /// `bytes` must outlive `context`.
  static llvm::Expected<ModelFile> loadBytes(mlir::MLIRContext &context,
                                             llvm::StringRef bytes);

  mlir::ModuleOp getModule() const { return *module; }
  llvm::StringRef getName() const { return name; }

  /// Applies the options on the inputs, then runs the passes.
  llvm::Error transform(const SimplifyOptions &options);

  /// These write the model and describe what they wrote. External data goes to
  /// "<path>.data".
  llvm::Expected<ModelSummary> save(llvm::StringRef path) const;
  llvm::Expected<ModelSummary> save(llvm::raw_ostream &os) const;

  /// Writes the IR with its locations: bytecode to a `.mlirbc` file, else text.
  llvm::Error saveIR(llvm::StringRef path) const;

  /// The IR as it is now, with the size of the files that were read.
  ModelSummary summarize() const;

private:
  static llvm::Expected<ModelFile>
  import(mlir::MLIRContext &context, std::unique_ptr<llvm::MemoryBuffer> bytes,
         llvm::StringRef path);
  std::vector<std::string> getExternalFiles() const;
  std::string chooseDataPath(llvm::StringRef output) const;

  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::string name;
  uint64_t size = 0;
};

} // namespace rewright::onnx

#endif // REWRIGHT_ONNXDRIVER_MODELFILE_H
