#include "rewright/OnnxIO/Bytes.h"

#include "rewright/Dialect/ONNX/MappedFiles.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace rewright::onnx;

uint64_t Bytes::size() const {
  uint64_t total = 0;
  for (const Piece &piece : pieces)
    total = SaturatingMultiplyAdd<uint64_t>(piece.bytes.size(), piece.repeats,
                                            total);
  return total;
}

StringRef Bytes::flatten(std::string &storage) const {
  if (pieces.size() == 1 && pieces[0].repeats == 1)
    return pieces[0].bytes;
  raw_string_ostream os(storage);
  write(os);
  return storage;
}

void Bytes::write(raw_ostream &os) const {
  constexpr uint64_t batch = 4096;
  for (auto [bytes, repeats] : pieces) {
    if (repeats >= batch) {
      std::string many;
      for (uint64_t i = 0; i < batch; ++i)
        many += bytes;
      for (; repeats >= batch; repeats -= batch)
        os << many;
    }
    for (; repeats != 0; --repeats)
      readInParts(bytes, [&](StringRef part) { os << part; });
  }
}
