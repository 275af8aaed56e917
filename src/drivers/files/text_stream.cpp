#include "drivers/files/text_stream.h"

#include <unicode/ucnv.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <utility>

namespace dbmcp::files {
namespace {

bool isAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }

bool isAllAscii(std::string_view text) {
  return isAscii(
      std::ranges::fold_left(text, '\0', [](char all, char c) { return static_cast<char>(all | c); }));
}

/// With no byte-order mark, it shows in the zeros between the first letters.
std::string utf16Of(std::string_view block) {
  if (block.size() < 4 || (block[0] == 0) == (block[1] == 0) || (block[0] == 0) != (block[2] == 0) ||
      (block[1] == 0) != (block[3] == 0))
    return "";
  return block[0] == 0 ? "UTF-16BE" : "UTF-16LE";
}

/// An export may have a stray control character, but not one in every thirty.
bool isBinary(std::string_view block, std::optional<char> delimiter) {
  constexpr std::size_t sample = 4096;
  constexpr std::size_t share = 30;
  block = block.substr(0, sample);
  auto controls = static_cast<std::size_t>(std::ranges::count_if(block, [&](char c) {
    return static_cast<unsigned char>(c) < '\x1a' && (c < '\t' || c > '\r') && c != delimiter;
  }));
  return controls > 2 && controls * share > block.size();
}

} // namespace

bool isUtf8(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, std::to_address(text.begin()), static_cast<std::int32_t>(text.size()),
                &status);
  return status != U_INVALID_CHAR_FOUND;
}

TextStream::TextStream(const Input& input, Bytes bytes)
    : input_(input), bytes_(std::move(bytes)), block_(std::make_unique_for_overwrite<Block>()) {}

TextStream::Converter TextStream::open(const std::string& encoding) const {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0)
    throw input_.fault(0, fmt::format("'{}' is not the name of an encoding", encoding));
  return converter;
}

void TextStream::refuseBinary(std::string_view start) const {
  if (isBinary(start, input_.options.delimiter))
    throw input_.fault(
        0,
        "it is binary, not text. Check its extension or, if it is text after all, set the option encoding");
}

void TextStream::chooseEncoding(std::string_view& block) {
  if (!std::exchange(started_, true)) {
    std::int32_t length = 0;
    UErrorCode status = U_ZERO_ERROR;
    const char* marked = ucnv_detectUnicodeSignature(
        std::to_address(block.begin()), static_cast<std::int32_t>(block.size()), &length, &status);
    bool usual = marked && std::string_view(marked) != "UTF-7" && std::string_view(marked).starts_with("UTF");
    encoding_ = usual ? marked : input_.options.encoding;
    block.remove_prefix(usual ? static_cast<std::size_t>(length) : 0);
    if (encoding_.empty())
      encoding_ = utf16Of(block);
    if (encoding_.empty())
      refuseBinary(block);
  }
  if (encoding_.empty() && !isAllAscii(block)) {
    const auto* first = std::ranges::find_if_not(block, isAscii);
    const auto* last = std::find_if(first, block.end(), isAscii);
    bool mayGoOn = last == block.end() && block.size() == block_->size();
    encoding_ = mayGoOn || isUtf8({first, last}) ? "UTF-8" : "windows-1252";
  }
  if (!encoding_.empty()) {
    from_ = open(encoding_);
    to_ = open("UTF-8");
  }
}

void TextStream::convert(std::string_view block, std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  std::size_t start = text.size();
  text.resize_and_overwrite(start + (4 * (block.size() + pivot_.size())), [&](char* out, std::size_t room) {
    char* target = out + start;
    const char* source = std::to_address(block.begin());
    ucnv_convertEx(to_.get(), from_.get(), &target, out + room, &source, source + block.size(), pivot_.data(),
                   &pivotRead_, &pivotWritten_, pivot_.data() + pivot_.size(), 0,
                   static_cast<UBool>(block.empty()), &status);
    return static_cast<std::size_t>(target - out);
  });
  if (U_FAILURE(status) != 0)
    throw input_.fault(lines_ + 1 + static_cast<std::size_t>(std::ranges::count(text.substr(start), '\n')),
                       fmt::format("the bytes here are not {}", encoding_),
                       "encoding=windows-1252 (or whichever it is)");
}

bool TextStream::appendTo(std::string& text) {
  std::size_t start = text.size();
  std::string_view block(block_->data(), bytes_(*block_));
  bool more = !block.empty();
  bool first = !started_;
  if (!from_)
    chooseEncoding(block);
  if (from_)
    convert(block, text);
  else
    text.append(block);
  std::string_view added = std::string_view(text).substr(start);
  if (first)
    refuseBinary(added);
  lines_ += static_cast<std::size_t>(std::ranges::count(added, '\n'));
  return more;
}

} // namespace dbmcp::files
