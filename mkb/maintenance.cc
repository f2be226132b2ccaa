#include "mkb/maintenance.h"

#include <fmt/core.h>

#include <utility>

#include "mkb/decisions.h"
#include "mkb/ledger.h"
#include "mkb/store/folder.h"

namespace mkb {
namespace {

constexpr size_t kCopyStepBytes = size_t{8} << 20;

void copy_facts(const Snapshot& from, Database& to) {
  std::vector<Write> writes;
  size_t bytes = 0;
  for (const Family family : {Family::facts, Family::schemas}) {
    from.scan({family, ""}, [&](std::string_view key, std::string_view value) {
      writes.push_back({{family, std::string(key)}, std::string(value)});
      bytes += value.size();
      if (bytes > kCopyStepBytes) {
        to.write(std::exchange(writes, {}));
        bytes = 0;
      }
      return true;
    });
  }
  to.write(writes);
}

// Notes what is wrong, and goes on wherever it can.
class Checker {
 public:
  explicit Checker(Facts facts) : facts_(std::move(facts)) {}

  std::vector<std::string> problems() {
    attempt([&] { facts_.each_schema(checking(&Checker::check_schema)); });
    attempt([&] { facts_.each_mapping(checking(&Checker::check_mapping)); });
    attempt([&] { facts_.each_domain(checking(&Checker::check_domain)); });
    attempt([&] { facts_.each_audit_record(checking(&Checker::check_audit_record)); });
    attempt([&] { facts_.training(); });
    attempt([&] { check_totals(); });
    return problems_;
  }

 private:
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      problems_.emplace_back(error.what());
    }
  }

  template <class T>
  Visit<T> checking(void (Checker::*check)(const T&)) {
    return [this, check](const T& item, std::string_view /*cursor*/) {
      attempt([&] { (this->*check)(item); });
      return true;
    };
  }

  void check_schema(const SchemaInfo& info) {
    ++found_.schemas;
    found_.elements += info.elements;
    for (uint32_t version = 1; version <= info.version; ++version)
      facts_.skeleton(facts_.version(info.id, version).info);
    if (facts_.schema(info).elements.size() != info.elements) {
      problems_.push_back(fmt::format("The schema \"{}\" should have {} elements.", info.id, info.elements));
    }
    facts_.each_mapping([&](const StoredMapping&, std::string_view) { return ++indexed_mappings_; }, {}, {}, info.id);
  }

  void check_mapping(const StoredMapping& mapping) {
    ++found_.mappings;
    found_.decisions += count_decisions(mapping.decisions);
    const Skeleton source = facts_.skeleton(facts_.schema_info(mapping.decisions.source));
    const Skeleton target = facts_.skeleton(facts_.schema_info(mapping.decisions.target));
    check_edit({.decisions = mapping.decisions, .withdraw = mapping.newcomers}, {}, {source, target});
  }

  void check_domain(const StoredDomain& domain) {
    ++found_.domains;
    if (followed(domain, facts_.skeleton(facts_.schema_info(domain.id))).stale != domain.stale) {
      problems_.push_back(fmt::format("The domain \"{}\" does not fit its schema.", domain.id));
    }
  }

  void check_audit_record(const AuditRecord& /*record*/) { ++found_.revision; }

  void check_totals() {
    const Totals totals = facts_.totals();
    const auto compare = [&](uint64_t found, uint64_t expected, std::string_view what) {
      if (found != expected)
        problems_.push_back(fmt::format("There are {} {}, and should be {}.", found, what, expected));
    };
    compare(found_.revision, totals.revision, "audit records");
    compare(found_.schemas, totals.schemas, "schemas");
    compare(found_.elements, totals.elements, "elements");
    compare(found_.mappings, totals.mappings, "mappings");
    compare(indexed_mappings_, totals.mappings, "mappings in the index by target");
    compare(found_.decisions, totals.decisions, "decisions");
    compare(found_.domains, totals.domains, "domains");
  }

  const Facts facts_;
  Totals found_;
  uint64_t indexed_mappings_ = 0;
  std::vector<std::string> problems_;
};

}  // namespace

std::vector<std::string> check_facts(const Facts& facts) { return Checker(facts).problems(); }

Statistics copy_store(const std::filesystem::path& from, const std::filesystem::path& to, bool salvage) {
  const Database source(from, salvage ? Access::salvage : Access::read_only);
  Statistics statistics;
  make_store(to, [&](Database& copy) {
    copy_facts(source.snapshot(), copy);
    Batch batch(Facts(copy.snapshot()).totals());
    batch.totals.erase_revision = 0;  // what was deleted has not come along
    copy.write(batch.take());
    statistics = statistics_of(batch.totals, &copy);
  });
  return statistics;
}

CheckReport check_store(const std::filesystem::path& folder) {
  const Database database(folder, Access::read_only);
  const Facts facts(database.snapshot());
  return {statistics_of(facts.totals(), &database), check_facts(facts)};
}

}  // namespace mkb
