// The exact least-cost way to give each element one label, where a label's further takers may cost more.
#pragma once

#include <climits>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace mkb::labelling {

struct Offer {
  int label = 0;  // an index into the quotas
  double cost = 0;
};

struct Quota {
  int min = 0, max = INT_MAX;
  int free = 1;            // so many takers pay nothing more,
  double repeat_cost = 0;  // and each of the rest pays this
};

struct Assignment {
  std::vector<int> choices;  // for each element, an index into its offers
  double cost = 0;
};

// Nothing if the quotas cannot be met. An offer of infinite cost is never taken. Among equals, earlier elements get
// their earlier offers. Adds the work done to `steps`.
std::optional<Assignment> assign(std::span<const std::vector<Offer>> offers, std::span<const Quota> quotas,
                                 int64_t& steps);

}  // namespace mkb::labelling
