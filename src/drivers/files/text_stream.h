// Bytes as UTF-8 text, a block at a time.
#pragma once

#include "drivers/files/bytes.h"

#include <array>
#include <memory>

struct UConverter;

namespace dbmcp::files {

bool isUtf8(std::string_view text);

/// The encoding is the byte-order mark's, or the option's, or UTF-16 where zeros show it, or UTF-8. Only
/// where the first bytes outside ASCII are not UTF-8 is it Windows-1252, which is what Excel saves.
class TextStream {
public:
  /// `input` must outlive it.
  TextStream(const Input& input, Bytes bytes);

  /// Returns false, and adds nothing, at the end.
  bool appendTo(std::string& text);

  /// Empty while all has been ASCII.
  const std::string& encoding() const { return encoding_; }

private:
  using Block = std::array<char, 256U << 10U>;
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;

  Converter open(const std::string& encoding) const;
  void refuseBinary(std::string_view start) const;
  void chooseEncoding(std::string_view& block);
  void convert(std::string_view block, std::string& text);

  const Input& input_;
  Bytes bytes_;
  std::unique_ptr<Block> block_;
  std::string encoding_;
  Converter from_{nullptr, nullptr};
  Converter to_{nullptr, nullptr};
  std::array<char16_t, 1024> pivot_{};
  char16_t* pivotRead_ = pivot_.data();
  char16_t* pivotWritten_ = pivot_.data();
  std::size_t lines_ = 0;
  bool started_ = false;
};

} // namespace dbmcp::files
