//===- EmitExamples.cpp - A lit test for each example ---------------------===//

#include "Library.h"

using namespace llvm;

namespace rewright::gen {

/// `text` as one word of a RUN line.
static std::string quoteForLit(StringRef text) {
  std::string word = "\"";
  for (char c : text) {
    if (c == '"' || c == '\\')
      word += '\\';
    if (c == '%')
      word += '%';
    word += c == '\n' ? ' ' : c;
  }
  return word + "\"";
}

std::map<std::string, std::string> emitExamples(const Library &library) {
  std::map<std::string, std::string> files;
  for (const File &file : library.files) {
    for (const Pass &pass : file.passes) {
      for (auto [index, example] : enumerate(pass.examples)) {
        std::string name = pass.flag + "." + utostr(index + 1);
        std::string flag = "--" + pass.flag;
        if (!example.options.empty())
          flag += "=" + example.options;
        // The IR and the checks stay out of the test file, where lit would read
        // them. The checks keep the line numbers that they have in the record.
        files[name + ".mlir"] = dedent(example.input.text) + "\n";
        files[name + ".checks"] =
            std::string(std::max(example.checks.loc.line, 1U) - 1, '\n') +
            example.checks.text + "\n";
        files[name + ".test"] = expand(
            "RUN: @not@%opt @flag@ < \"%S/@name@.mlir\" 2>&1 | "
            "FileCheck \"%S/@name@.checks\"\n",
            {{"not", example.expectsFailure ? "not " : ""},
             {"flag", quoteForLit(flag)},
             {"name", name}});
      }
    }
  }
  return files;
}

} // namespace rewright::gen
