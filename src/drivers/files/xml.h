// As much of XML as a workbook's parts use, read as a stream of tags. No DTD or outside entity is ever read.
#pragma once

#include "drivers/files/text_stream.h"

namespace dbmcp::files {

class XmlReader {
public:
  /// `input` must outlive it.
  XmlReader(const Input& input, Bytes bytes) : input_(input), stream_(input, std::move(bytes)) {}

  /// Moves to the next tag. `<a/>` is met twice: it opens, and it closes.
  bool next();

  /// Names are without their prefixes.
  bool opens(std::string_view name) const { return !closing_ && name_ == name; }
  bool closes(std::string_view name) const { return closing_ && name_ == name; }
  /// Empty if the tag has none such.
  std::string attribute(std::string_view name) const;
  /// What stood between the tag before and this one.
  const std::string& text() const { return text_; }

private:
  /// Reads on until `end` is found, and returns what is before it.
  std::optional<std::string_view> takeUntil(std::string_view end, std::size_t from = 0);
  bool comesNext(std::string_view text);
  std::string_view takeTag();

  const Input& input_;
  TextStream stream_;
  std::string buffer_;
  std::size_t at_ = 0;
  std::string_view name_;
  std::string_view attributes_;
  std::string text_;
  bool closing_ = false;
  bool selfClosing_ = false;
};

void appendCodePoint(std::string& out, std::uint32_t point);

} // namespace dbmcp::files
