#include "mkb/store/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

constexpr size_t kMaxIdSize = 200;

}  // namespace

int64_t now_in_milliseconds() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

bool is_schema_id(std::string_view text) {
  const auto allowed = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' || c == '_' ||
           c == '-';
  };
  return !text.empty() && text.size() <= kMaxIdSize && std::ranges::all_of(text, allowed);
}

void check_schema_id(std::string_view id) {
  if (is_schema_id(id)) return;
  throw Error(Fault::invalid, fmt::format("\"{}\" is not a schema id. Use 1 to {} letters, digits, '.', '_' and '-'.",
                                          clipped(id, kMaxIdSize), kMaxIdSize));
}

std::string_view action_name(Action action) { return kActionNames[static_cast<size_t>(action)]; }

std::string_view job_state_name(JobState state) {
  constexpr std::string_view kNames[] = {"queued", "running", "done", "failed", "cancelled"};
  return kNames[static_cast<size_t>(state)];
}

}  // namespace mkb
