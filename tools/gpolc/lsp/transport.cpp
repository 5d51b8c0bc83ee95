#include "lsp/transport.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "command.hpp"
#include "console.hpp"
#include "support/input_limits.hpp"

namespace gpol::lsp {
namespace {

// Unbuffered, so that poll can tell whether more is waiting.
bool read_exactly(char* into, std::size_t size) {
  while (size > 0) {
    const ssize_t count = read(STDIN_FILENO, into, size);
    if (count <= 0) return false;
    into += count;
    size -= static_cast<std::size_t>(count);
  }
  return true;
}

std::optional<std::string> read_header_line() {
  std::string line;
  for (char letter = 0; line.size() < limits::kEditorHeaderBytes; line += letter) {
    if (!read_exactly(&letter, 1)) return std::nullopt;
    if (letter == '\n') return line.substr(0, line.find('\r'));
  }
  throw cli::Failure(
      fmt::format("a message header is longer than {} bytes", limits::kEditorHeaderBytes));
}

}  // namespace

std::optional<std::string> read_message() {
  constexpr std::string_view kLength = "Content-Length:";
  std::size_t length = 0;
  std::optional<std::string> line;
  while ((line = read_header_line()) && !line->empty()) {
    if (strncasecmp(line->c_str(), kLength.data(), kLength.size()) != 0) continue;
    const std::size_t digits = std::min(line->find_first_not_of(' ', kLength.size()), line->size());
    std::from_chars(line->data() + digits, line->data() + line->size(), length);
  }
  if (!line) return std::nullopt;
  if (length == 0)
    throw cli::Failure("a message has no Content-Length; this command is for editors to run");
  if (length > limits::kEditorMessageBytes)
    throw cli::Failure(
        fmt::format("a message is over the limit of {} MiB", limits::kEditorMessageBytes >> 20));
  std::string body(length, '\0');
  if (!read_exactly(body.data(), length)) return std::nullopt;
  return body;
}

bool message_is_waiting() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, 0) > 0;
}

void write_message(std::string_view body) {
  cli::print(fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
  cli::flush_output();
}

}  // namespace gpol::lsp
