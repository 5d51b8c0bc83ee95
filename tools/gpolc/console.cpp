#include "console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "command.hpp"
#include "support/text.hpp"

namespace gpol::cli {
namespace {

[[noreturn]] void fail_to_write() {
  // A reader that has gone away, as `head` does, is no news to the user.
  if (errno == EPIPE) throw Failure("");
  throw Failure(fmt::format("cannot write the output: {}", std::strerror(errno)));
}

std::string_view variable_or_empty(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool& output_has_colour() {
  static bool colour = has_colour(Stream::Out);
  return colour;
}

}  // namespace

void print(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_to_write();
}

void flush_output() {
  if (std::fflush(stdout) != 0) fail_to_write();
}

void print_aside(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

void warn(std::string_view message) {
  print_aside(fmt::format("gpolc: warning: {}\n", printable(message)));
}

bool has_colour(Stream stream) {
  return variable_or_empty("NO_COLOR").empty() && variable_or_empty("TERM") != "dumb" &&
         isatty(stream == Stream::Out ? STDOUT_FILENO : STDERR_FILENO) != 0;
}

void forbid_colour() { output_has_colour() = false; }

std::string paint(Style style, std::string_view text) {
  static constexpr std::array kCodes{"1", "2", "1;31", "1;32", "1;33", "36"};
  if (!output_has_colour()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<std::size_t>(style)], text);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace gpol::cli
