#include "learners/fusion/forest.h"

#include <cmath>

#include "schema/error.h"
#include "schema/parallel.h"

namespace mkb {
namespace {

constexpr size_t kLanes = 8;  // rows that go down a tree side by side, so that their loads overlap
constexpr size_t kRowsForAThread = 512;

// Each value twice: with a missing one below every threshold, and above.
void spread_row(const Sheet& sheet, size_t row, float* inputs) {
  constexpr float kHuge = std::numeric_limits<float>::max();
  for (const Signal& signal : sheet.signals) {
    const float value = signal.values[row];
    *inputs++ = std::isnan(value) ? -kHuge : std::min(value, kHuge);
    *inputs++ = std::isnan(value) ? kHuge : std::min(value, kHuge);
  }
}

size_t next_node(const Forest::Node* tree, size_t at, const float* inputs) {
  return 2 * at + 1 + static_cast<size_t>(inputs[tree[at].input] >= tree[at].threshold);
}

}  // namespace

std::vector<float> Forest::predict(const Sheet& sheet) const {
  const size_t width = 2 * sheet.signals.size();
  if (signature != sheet.signature() ||
      std::ranges::any_of(nodes, [&](const Node& node) { return node.input >= width; })) {
    throw Error(Fault::invalid,
                "The fusion model was trained for another version of mkb. Train it again with mkb-train.");
  }
  const size_t rows = sheet.pairs.size();
  std::vector<float> sums(rows + kLanes, bias);
  parallel_for((rows + kRowsForAThread - 1) / kRowsForAThread, [&](size_t share) {
    std::vector<float> inputs(kLanes * width);
    for (size_t first = share * kRowsForAThread; first < std::min(rows, (share + 1) * kRowsForAThread);
         first += kLanes) {
      for (size_t lane = 0; lane < std::min(kLanes, rows - first); ++lane)
        spread_row(sheet, first + lane, &inputs[lane * width]);
      for (const Node* tree = nodes.data(); tree != nodes.data() + nodes.size(); tree += kNodes) {
        std::array<size_t, kLanes> at{};
        for (int depth = 0; depth < kDepth; ++depth) {
#pragma GCC unroll 8
          for (size_t lane = 0; lane < kLanes; ++lane) at[lane] = next_node(tree, at[lane], &inputs[lane * width]);
        }
#pragma GCC unroll 8
        for (size_t lane = 0; lane < kLanes; ++lane) sums[first + lane] += tree[at[lane]].value;
      }
    }
  });
  sums.resize(rows);
  return sums;
}

void Forest::attribute(const Sheet& sheet, size_t row, std::span<float, kEvidenceNames.size()> effects) const {
  std::vector<float> inputs(2 * sheet.signals.size());
  spread_row(sheet, row, inputs.data());
  for (const Node* tree = nodes.data(); tree != nodes.data() + nodes.size(); tree += kNodes) {
    for (size_t at = 0; at < kNodes / 2;) {
      const size_t next = next_node(tree, at, inputs.data());
      const Signal& signal = sheet.signals[tree[at].input / 2];
      if (!std::isnan(signal.values[row]))
        effects[static_cast<size_t>(signal.evidence)] += tree[next].value - tree[at].value;
      at = next;
    }
  }
}

}  // namespace mkb
