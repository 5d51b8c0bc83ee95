#include "engine/report/json_writer.hpp"

#include <fmt/core.h>

#include "support/utf8.hpp"

namespace gpol::engine {

void JsonWriter::separate() {
  if (!out_.empty() && out_.back() != '{' && out_.back() != '[' && out_.back() != ':') out_ += ',';
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  out_ += bracket;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_ += bracket;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  out_ += ':';
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view value) {
  open('"');
  while (!value.empty()) {
    const char byte = value.front();
    std::size_t size = 1;
    if (byte == '"' || byte == '\\') {
      out_ += {'\\', byte};
    } else if (byte >= ' ' && byte <= '~') {
      out_ += byte;
    } else {
      const utf8::Character character = utf8::first(value);
      const char32_t code = character.valid ? character.code : 0xfffd;
      size = character.size;
      // Controls and Unicode's line ends are escaped, so that a line stays a line to any reader.
      if (!character.valid || code < 0xa0 || code == 0x2028 || code == 0x2029) {
        out_ += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(code));
      } else {
        out_ += value.substr(0, size);
      }
    }
    value.remove_prefix(size);
  }
  return close('"');
}

JsonWriter& JsonWriter::texts(const std::vector<std::string>& values) {
  open('[');
  for (const std::string& value : values) text(value);
  return close(']');
}

JsonWriter& JsonWriter::number(std::int64_t value) { return raw(std::to_string(value)); }

JsonWriter& JsonWriter::raw(std::string_view json) {
  separate();
  out_ += json;
  return *this;
}

}  // namespace gpol::engine
