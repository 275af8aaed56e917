#include "drivers/files/xml.h"

#include "base/text.h"
#include "drivers/files/record.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <utility>

namespace dbmcp::files {
namespace {

std::optional<std::uint32_t> pointOf(std::string_view entity) {
  for (auto [name, c] : {std::pair{"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}})
    if (entity == name)
      return c;
  if (!entity.starts_with('#'))
    return std::nullopt;
  bool hex = entity.starts_with("#x");
  std::uint32_t point = 0;
  const char* last = std::to_address(entity.end());
  auto [end, error] =
      std::from_chars(std::to_address(entity.begin()) + (hex ? 2 : 1), last, point, hex ? 16 : 10);
  return error == std::errc{} && end == last ? std::optional(point) : std::nullopt;
}

void appendDecoded(std::string& out, std::string_view text) {
  constexpr std::size_t longestEntity = 12;
  for (std::size_t at = 0; (at = text.find_first_of("&\r")) != std::string_view::npos;) {
    out.append(text.substr(0, at));
    text.remove_prefix(at);
    std::size_t end = text.substr(0, longestEntity).find(';');
    std::optional<std::uint32_t> point;
    if (text[0] == '&' && end != std::string_view::npos)
      point = pointOf(text.substr(1, end - 1));
    if (point)
      appendCodePoint(out, *point);
    else if (!text.starts_with("\r\n"))
      out += text[0] == '\r' ? '\n' : '&';
    text.remove_prefix(point ? end + 1 : 1);
  }
  out.append(text);
}

std::string_view withoutPrefix(std::string_view name) { return name.substr(name.find(':') + 1); }

} // namespace

void appendCodePoint(std::string& out, std::uint32_t point) {
  if (point > 0x10FFFF || U_IS_SURROGATE(point))
    point = 0xFFFD;
  std::array<std::uint8_t, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, point);
  out.append(bytes.begin(), bytes.begin() + length);
}

std::optional<std::string_view> XmlReader::takeUntil(std::string_view end, std::size_t from) {
  std::size_t found = 0;
  while ((found = buffer_.find(end, at_ + from)) == std::string::npos) {
    buffer_.erase(0, std::exchange(at_, 0));
    if (buffer_.size() > maxRecordBytes || text_.size() > maxRecordBytes)
      throw input_.fault(0, "a value is longer than 64 MiB");
    if (!stream_.appendTo(buffer_))
      return std::nullopt;
  }
  std::size_t start = std::exchange(at_, found + end.size());
  return std::string_view(buffer_).substr(start, found - start);
}

bool XmlReader::comesNext(std::string_view text) {
  while (buffer_.size() - at_ < text.size())
    if (!stream_.appendTo(buffer_))
      return false;
  return std::string_view(buffer_).substr(at_).starts_with(text);
}

/// A `>` may stand inside an attribute's quotes.
std::string_view XmlReader::takeTag() {
  char quote = 0;
  for (std::size_t seen = 0; std::optional<std::string_view> tag = takeUntil(">", seen);) {
    for (char c : tag->substr(seen))
      if (quote == 0 ? c == '"' || c == '\'' : c == quote)
        quote = quote == 0 ? c : '\0';
    if (quote == 0)
      return *tag;
    seen = tag->size() + 1;
    at_ -= seen;
  }
  throw input_.fault(0, "the workbook is damaged: a tag has no end");
}

bool XmlReader::next() {
  text_.clear();
  if (std::exchange(selfClosing_, false))
    return closing_ = true;
  while (std::optional<std::string_view> text = takeUntil("<")) {
    appendDecoded(text_, *text);
    if (comesNext("!") && comesNext("!--")) {
      takeUntil("-->");
    } else if (constexpr std::string_view data = "![CDATA["; comesNext("!") && comesNext(data)) {
      text_.append(takeUntil("]]>").value_or(data).substr(data.size()));
    } else {
      std::string_view tag = takeTag();
      closing_ = tag.starts_with('/');
      tag.remove_prefix(closing_ ? 1 : 0);
      selfClosing_ = tag.ends_with('/');
      tag.remove_suffix(selfClosing_ ? 1 : 0);
      const auto* space = std::ranges::find_if(tag, isSpace);
      name_ = withoutPrefix({tag.begin(), space});
      attributes_ = {space, tag.end()};
      return true;
    }
  }
  return false;
}

std::string XmlReader::attribute(std::string_view name) const {
  std::string value;
  for (std::string_view rest = attributes_; rest.contains('=');) {
    std::size_t equals = rest.find('=');
    std::size_t opening = rest.find_first_of("\"'", equals);
    std::size_t closing = opening == std::string_view::npos ? opening : rest.find(rest[opening], opening + 1);
    if (closing == std::string_view::npos)
      break;
    if (withoutPrefix(trim(rest.substr(0, equals))) == name) {
      appendDecoded(value, rest.substr(opening + 1, closing - opening - 1));
      break;
    }
    rest.remove_prefix(closing + 1);
  }
  return value;
}

} // namespace dbmcp::files
