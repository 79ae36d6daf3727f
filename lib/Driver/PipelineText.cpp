#include "PipelineText.h"

#include "rewright/Support/Pipeline.h"
#include "rewright/Support/Registration.h"
#include "rewright/Support/Spelling.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using namespace rewright;

std::vector<PipelineElement> rewright::splitPipeline(StringRef text) {
  std::vector<PipelineElement> elements;
  SmallVector<StringRef> anchors;
  const char *done = text.begin();
  for (StringRef piece : splitOutsideBraces(text, "(),")) {
    size_t closed = std::count(done, piece.begin(), ')');
    anchors.pop_back_n(std::min(closed, anchors.size()));
    done = piece.end();
    if (text.drop_front(done - text.begin()).ltrim().starts_with("(")) {
      anchors.push_back(piece);
      continue;
    }
    StringRef flag = piece.split('{').first;
    elements.push_back({flag.trim(), piece.drop_front(flag.size()),
                        anchors.empty() ? "" : anchors.back()});
  }
  return elements;
}

/// MLIR can print an entry's options only to standard output.
static std::vector<HelpEntry::Option>
listOptions(const mlir::PassRegistryEntry &entry) {
  outs().flush();
  int capture = memfd_create("help", 0), original = dup(STDOUT_FILENO);
  if (capture < 0 || original < 0)
    return {};
  dup2(capture, STDOUT_FILENO);
  entry.printHelpStr(kHelpIndent, entry.getPassArgument().size() +
                                      entry.getOptionWidth() + 4 * kHelpIndent);
  outs().flush();
  dup2(original, STDOUT_FILENO);
  auto text = MemoryBuffer::getOpenFile(capture, "help", uint64_t(-1));
  close(original);
  close(capture);
  std::vector<HelpEntry> entries = parseHelp(text ? (*text)->getBuffer() : "");
  return entries.empty() ? std::vector<HelpEntry::Option>()
                         : entries[0].options;
}

/// In an opt tool, the flags of all passes are values of one option.
static std::vector<std::string> listFlags() {
  const auto &options = cl::getRegisteredOptions();
  std::vector<std::string> flags;
  for (const auto &[name, option] : options)
    if (option == options.lookup("canonicalize"))
      flags.push_back(name.str());
  sort(flags);
  return flags;
}

Error rewright::checkPipelineElement(const PipelineElement &element) {
  const mlir::PassRegistryEntry *entry = lookupPassOrPipeline(element.flag);
  if (!entry)
    return createStringError("there is no pass '" + element.flag + "'" +
                             didYouMean(element.flag, listFlags()));
  std::string cause;
  mlir::OpPassManager scratch(mlir::OpPassManager::Nesting::Implicit);
  if (succeeded(entry->addToPipeline(scratch, element.options,
                                     [&](const Twine &message) {
                                       cause = StringRef(message.str()).trim();
                                       return failure();
                                     })))
    return Error::success();
  return createStringError("'" + element.flag +
                           "' does not take the options '" + element.options +
                           (cause.empty() ? "'" : "': ") + cause);
}

namespace {
struct RunSteps : mlir::PassWrapper<RunSteps, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RunSteps)

  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    addDependentDialects(steps, registry);
  }

  void runOnOperation() override {
    // Each step has already invalidated analyses and been verified.
    markAllAnalysesPreserved();
    if (failed(runSteps(getOperation(), "optimize", steps,
                        [&](mlir::OpPassManager &manager) {
                          return runPipeline(manager, getOperation());
                        })))
      signalPassFailure();
  }

  std::vector<Step> steps;
};
} // namespace

Error rewright::addPipelineText(StringRef text, mlir::OpPassManager &manager) {
  text = text.trim();
  auto pass = std::make_unique<RunSteps>();
  bool isNested = false;
  for (PipelineElement element : splitPipeline(text)) {
    if (!element.options.empty() && !element.options.ends_with("}"))
      return createStringError("the options of '" + element.flag +
                               "' lack their '}'");
    element.options = unwrapValue(element.options);
    if (Error error = checkPipelineElement(element))
      return error;
    pass->steps.push_back({element.flag, element.options.str()});
    isNested |= !element.anchor.empty();
  }
  if (!isNested) {
    manager.addPass(std::move(pass));
    return Error::success();
  }
  if (text.ends_with(")") &&
      (text.consume_front("builtin.module(") || text.consume_front("any(")))
    text = text.drop_back();
  std::string message;
  raw_string_ostream os(message);
  return succeeded(mlir::parsePassPipeline(text, manager, os))
             ? Error::success()
             : createStringError(StringRef(message).trim());
}

static void suggest(const PipelineElement &element, StringRef tool) {
  auto note = [&]() -> raw_ostream & { return WithColor::note(errs(), tool); };
  const mlir::PassRegistryEntry *entry = lookupPassOrPipeline(element.flag);
  if (!entry) {
    if (std::string hint = didYouMean(element.flag, listFlags()); !hint.empty())
      note() << "there is no pass '" << element.flag << "'" << hint << "\n";
    return;
  }

  std::vector<HelpEntry::Option> options = listOptions(*entry);
  auto flags = map_to_vector(options, std::mem_fn(&HelpEntry::Option::flag));
  for (StringRef given :
       splitOutsideBraces(unwrapValue(element.options), " \n")) {
    auto [flag, values] = given.split('=');
    const auto *known = find(flags, flag);
    if (known == flags.end()) {
      std::string hint = didYouMean(flag, flags);
      note() << "'" << element.flag << "' has no option '" << flag << "'"
             << (!hint.empty()   ? hint
                 : flags.empty() ? "; it has none"
                                 : "; it has " + join(flags, ", "))
             << "\n";
      continue;
    }
    const std::vector<std::string> &choices =
        options[known - flags.begin()].values;
    for (StringRef value : splitOutsideBraces(unwrapValue(values), ","))
      if (std::string hint = didYouMean(value, choices);
          !hint.empty() && !is_contained(choices, value))
        note() << "option '" << flag << "' has no value '" << value << "'"
               << hint << "\n";
  }
}

void rewright::suggestSpellings(ArrayRef<const char *> arguments,
                                StringRef tool) {
  for (auto [index, argument] : enumerate(arguments)) {
    if (argument[0] != '-')
      continue;
    auto [flag, value] = StringRef(argument).ltrim('-').split('=');
    if (flag == "pass-pipeline" || flag == "p") {
      if (value.empty() && index + 1 < arguments.size())
        value = arguments[index + 1];
      for (const PipelineElement &element : splitPipeline(value))
        suggest(element, tool);
    } else if (lookupPassOrPipeline(flag)) {
      suggest({flag, value, ""}, tool);
    }
  }
}
