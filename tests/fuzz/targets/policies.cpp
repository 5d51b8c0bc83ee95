#include <fmt/core.h>

#include "formatter.hpp"
#include "readers/json/json_request.hpp"
#include "targets/support.hpp"
#include "targets/targets.hpp"

namespace gpol::fuzz {
namespace {

std::optional<std::string> formatted(std::string_view text) {
  Sources sources;
  Diagnostics ignored;
  return format_policy(sources, sources.add("", std::string(text)), ignored);
}

}  // namespace

bool policy(std::string_view input) {
  const std::string_view text = take_part(input);
  if (const std::optional<std::string> once = formatted(text)) {
    ensure_same(*once, formatted(*once).value_or("a syntax error"), "formatting is idempotent");
  }
  const std::optional<Compilation> compilation = compile_in_memory(text, input);
  if (!compilation) return false;
  const std::string said = complaints(*compilation);
  const bool compiled = compilation->program != nullptr;
  ensure(compiled != has_errors(compilation->diagnostics), "a program or an error", said);
  ensure(said.find('\x1b') == std::string::npos, "no escape reaches the terminal", said);
  return compiled;
}

bool backends(std::string_view input) {
  const std::string text = fmt::format("{}{}", small_cluster(), take_part(input));
  std::optional<Compilation> compilation = compile_in_memory(text);
  if (!compilation || !compilation->program) return false;
  const engine::Policy interpreted(*compilation, engine::Backend::Interpreter);
  const engine::Policy native(std::move(*compilation));
  ensure(native.backend() == engine::Backend::Jit, "the JIT compiles", native.fallback_reason());

  readers::JsonRequestReader reader(native.site_options());
  Request request;
  for (const std::string_view line : lines_of(input)) {
    reader.read(line, request);
    ensure_same(decide(native, request), decide(interpreted, request),
                "the JIT and the interpreter agree");
  }
  return true;
}

}  // namespace gpol::fuzz
