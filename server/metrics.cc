#include "server/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <fstream>

namespace mkb {
namespace {

size_t resident_bytes() {
  size_t total_pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

struct Metrics::Parts {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& requests =
      prometheus::BuildCounter().Name("mkb_requests_total").Help("Requests answered.").Register(registry);
  prometheus::Family<prometheus::Histogram>& seconds =
      prometheus::BuildHistogram().Name("mkb_request_seconds").Help("Time taken to answer.").Register(registry);
  prometheus::Histogram::BucketBoundaries buckets{0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30};
};

Metrics::Metrics() : parts_(std::make_unique<Parts>()) {}
Metrics::~Metrics() = default;

void Metrics::observe(const std::string& route, int status, double seconds) {
  parts_->requests.Add({{"route", route}, {"status", std::to_string(status)}}).Increment();
  parts_->seconds.Add({{"route", route}}, parts_->buckets).Observe(seconds);
}

std::string Metrics::text(const Statistics& store) const {
  std::vector<prometheus::MetricFamily> families = parts_->registry.Collect();
  const auto gauge = [&](const char* name, const char* help, double value) {
    families.push_back({name, help, prometheus::MetricType::Gauge, {{.gauge = {value}}}});
  };
  gauge("mkb_revision", "The store's revision.", store.revision);
  gauge("mkb_trained_revision", "The revision of the last retraining.", store.trained_revision);
  gauge("mkb_schemas", "Stored schemas.", store.schemas);
  gauge("mkb_elements", "Stored elements.", store.elements);
  gauge("mkb_mappings", "Stored mappings.", store.mappings);
  gauge("mkb_domains", "Stored domains.", store.domains);
  gauge("mkb_disk_bytes", "The size of the store's files.", store.disk_bytes);
  gauge("mkb_store_fault", "1 while writes fail.", store.fault.empty() ? 0 : 1);
  gauge("process_resident_memory_bytes", "Resident memory.", resident_bytes());
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace mkb
