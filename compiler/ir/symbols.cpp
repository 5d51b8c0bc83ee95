#include "ir/symbols.hpp"

namespace gpol::ir {
namespace {

// Names are short, and std::hash is a call into a library that is cold in a controller.
template <typename T>
std::size_t hash_of_run(std::span<const T> run) {
  const std::string_view bytes(reinterpret_cast<const char*>(run.data()), run.size_bytes());
  if (bytes.size() > 16) return std::hash<std::string_view>{}(bytes);
  std::uint64_t hash = 0;
  for (const char byte : bytes) hash = hash * 131 + static_cast<unsigned char>(byte);
  hash *= 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

}  // namespace

template <typename T>
std::optional<Handle> Symbols::search(RunTable<T> Symbols::* table, std::span<const T> run,
                                      std::size_t hash) const {
  if (run.empty()) return 0;
  // What a base gained after it was extended has handles that mean something else here.
  Handle visible = kMaxHandle;
  for (const Symbols* layer = this; layer != nullptr; layer = layer->base_) {
    const auto found = (layer->*table).find(run, hash);
    if (found && *found < visible) return found;
    visible = (layer->*table).first();
  }
  return std::nullopt;
}

Handle Symbols::intern(std::string_view text) {
  const std::span<const char> run(text);
  const std::size_t hash = hash_of_run(run);
  const auto known = search(&Symbols::texts_, run, hash);
  return known ? *known : texts_.add(run, hash);
}

Handle Symbols::intern(std::span<const Entry> entries) {
  const std::size_t hash = hash_of_run(entries);
  const auto known = search(&Symbols::lists_, entries, hash);
  return known ? *known : lists_.add(entries, hash);
}

std::optional<Handle> Symbols::find(std::string_view text) const {
  const std::span<const char> run(text);
  return search(&Symbols::texts_, run, hash_of_run(run));
}

std::string_view Symbols::text(Handle handle) const {
  if (handle <= kEmptyText || handle >= texts_.end()) return "";
  if (handle < texts_.first()) return base_->text(handle);
  const std::span<const char> run = texts_.at(handle);
  return {run.data(), run.size()};
}

}  // namespace gpol::ir
