#include "rewright/Driver/Module.h"
#include "PipelineText.h"

#include "rewright/Driver/Files.h"
#include "rewright/Driver/Guard.h"
#include "rewright/Support/Registration.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

#include <list>
#include <shared_mutex>

using namespace mlir;
using llvm::Error;
using llvm::Expected;
using rewright::DiagnosedError;
using rewright::Module;

char DiagnosedError::ID;

void DiagnosedError::log(raw_ostream &os) const {
  llvm::interleave(
      diagnostics, os,
      [&](const rewright::Diagnostic &entry) {
        if (!entry.file.empty())
          os << entry.file << ":" << entry.line << ":" << entry.column << ": ";
        os << entry.severity << ": " << entry.message;
      },
      "\n");
}

namespace {
/// MLIR's pass registry is global, so this is too.
struct Registrations {
  Registrations() {
    registerAllDialects(parts.emplace_back());
    registerAllExtensions(parts.back());
    parts.back().appendTo(all);
    rewright::registerUpstreamPasses();
  }

  static Registrations &get() {
    static Registrations registrations;
    return registrations;
  }

  std::shared_mutex mutex;
  std::list<DialectRegistry> parts;
  DialectRegistry all;
};
} // namespace

void rewright::extendModules(function_ref<void(DialectRegistry &)> add) {
  Registrations &known = Registrations::get();
  std::unique_lock lock(known.mutex);
  DialectRegistry added;
  add(added);
  known.parts.remove_if([&](const DialectRegistry &part) {
    return llvm::any_of(part.getDialectNames(), [&](StringRef name) {
      return name != "builtin" && added.getDialectAllocator(name);
    });
  });
  known.parts.push_back(std::move(added));
  known.all = DialectRegistry();
  for (const DialectRegistry &part : known.parts)
    part.appendTo(known.all);
}

Error rewright::checkPass(StringRef flag, StringRef options) {
  std::shared_lock lock(Registrations::get().mutex);
  return checkPipelineElement({flag, options, ""});
}

struct Module::State {
  /// Runs `work` with threads. It gathers diagnostics, and survives a crash.
  Error run(std::vector<rewright::Diagnostic> &reported,
            function_ref<Error()> work);

  std::mutex mutex;
  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  std::vector<rewright::Diagnostic> diagnostics;
};

static void record(const Diagnostic &diagnostic,
                   std::vector<rewright::Diagnostic> &list) {
  constexpr StringLiteral severities[] = {"note", "warning", "error", "remark"};
  rewright::Diagnostic &entry = list.emplace_back();
  entry.severity = severities[size_t(diagnostic.getSeverity())];
  entry.message = diagnostic.str();
  Location loc = diagnostic.getLocation();
  if (auto name = dyn_cast<NameLoc>(loc))
    entry.message.insert(0, "at '" + name.getName().str() + "': ");
  if (auto place = loc->findInstanceOf<FileLineColLoc>()) {
    entry.file = place.getFilename().str();
    entry.line = place.getLine();
    entry.column = place.getColumn();
  }
  for (const Diagnostic &note : diagnostic.getNotes())
    record(note, list);
}

Error Module::State::run(std::vector<rewright::Diagnostic> &reported,
                         function_ref<Error()> work) {
  std::scoped_lock lock(mutex);
  if (!context)
    return llvm::createStringError("an earlier crash destroyed this module");
  Error error = runGuarded([&](llvm::ThreadPoolInterface &pool) {
    ScopedDiagnosticHandler handler(
        context.get(),
        [&](mlir::Diagnostic &entry) { record(entry, reported); });
    context->setThreadPool(pool);
    Error result = work();
    context->disableMultithreading();
    return result;
  });
  if (error.isA<Crash>()) {
    std::ignore = module.release();
    std::ignore = context.release();
  }
  return error;
}

Expected<Module> Module::optimize(std::unique_ptr<llvm::MemoryBuffer> ir,
                                  ArrayRef<std::string> passes,
                                  bool allowUnregistered) {
  std::shared_lock lock(Registrations::get().mutex);
  Module result;
  State &state = *(result.state = std::make_shared<State>());
  state.context = std::make_unique<MLIRContext>(
      Registrations::get().all, MLIRContext::Threading::DISABLED);
  state.context->allowUnregisteredDialects(allowUnregistered);
  state.context->printOpOnDiagnostic(false);

  Error error = state.run(state.diagnostics, [&]() -> Error {
    auto manager = PassManager::on<ModuleOp>(state.context.get(),
                                             PassManager::Nesting::Implicit);
    for (const std::string &text : passes)
      if (Error error = addPipelineText(text, manager))
        return error;
    // Bytecode's constants may stay in the buffer, unless that is a mapped
    // file, which others can change.
    bool isMapped =
        ir->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap;
    auto sources = std::make_shared<llvm::SourceMgr>();
    sources->AddNewSourceBuffer(std::move(ir), SMLoc());
    ParserConfig config(state.context.get());
    state.module = isMapped ? parseSourceFile<ModuleOp>(*sources, config)
                            : parseSourceFile<ModuleOp>(sources, config);
    if (state.module && succeeded(manager.run(*state.module)))
      return Error::success();
    if (state.diagnostics.empty())
      state.diagnostics.push_back({"error", "a pass failed without a message"});
    return llvm::make_error<DiagnosedError>(state.diagnostics);
  });
  if (error)
    return error;
  return result;
}

Expected<Module> Module::optimize(ArrayRef<std::string> passes) const {
  std::string bytecode;
  llvm::raw_string_ostream os(bytecode);
  if (Error error = write(os, /*asBytecode=*/true))
    return error;
  auto buffer = copyIR(bytecode, "<module>");
  if (!buffer)
    return buffer.takeError();
  bytecode = {};
  return optimize(std::move(*buffer), passes,
                  state->context->allowsUnregisteredDialects());
}

Error Module::write(raw_ostream &os, bool asBytecode) const {
  std::vector<rewright::Diagnostic> reported;
  return state->run(reported, [&]() -> Error {
    if (!asBytecode) {
      state->module->print(os, OpPrintingFlags().assumeVerified());
      os << "\n";
    } else if (failed(writeBytecodeToFile(*state->module, os))) {
      return llvm::make_error<DiagnosedError>(reported);
    }
    return Error::success();
  });
}

std::map<std::string, int64_t> Module::countOps() const {
  std::scoped_lock lock(state->mutex);
  DenseMap<OperationName, int64_t> counts;
  if (state->module)
    state->module->getBody()->walk(
        [&](Operation *op) { ++counts[op->getName()]; });
  std::map<std::string, int64_t> byName;
  for (auto [name, count] : counts)
    byName[name.getStringRef().str()] = count;
  return byName;
}

ArrayRef<rewright::Diagnostic> Module::getDiagnostics() const {
  return state->diagnostics;
}
