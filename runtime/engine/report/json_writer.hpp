// Writes compact JSON into a string.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpol::engine {

// It puts in the commas; the caller keeps keys, values and brackets in order.
class JsonWriter {
 public:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& key(std::string_view name);

  // A byte that is not UTF-8 becomes U+FFFD.
  JsonWriter& text(std::string_view value);
  JsonWriter& texts(const std::vector<std::string>& values);
  JsonWriter& number(std::int64_t value);
  JsonWriter& truth(bool value) { return raw(value ? "true" : "false"); }
  JsonWriter& null() { return raw("null"); }
  // `json` is a whole value.
  JsonWriter& raw(std::string_view json);

  std::string take() { return std::move(out_); }

 private:
  void separate();

  std::string out_;
};

}  // namespace gpol::engine
