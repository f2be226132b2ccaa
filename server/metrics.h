// What Prometheus scrapes. Safe to call from many threads.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "mkb/store/records.h"

namespace mkb {

class Metrics {
 public:
  Metrics();
  ~Metrics();

  // `route` must come from a small set, since each is a series of its own.
  void observe(const std::string& route, int status, double seconds);

  // The requests so far, the store and the process, in the text format.
  std::string text(const Statistics& store) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mkb
