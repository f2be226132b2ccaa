#include "mkb/ledger.h"

#include <fmt/core.h>

#include <utility>

#include "mkb/decisions.h"

namespace mkb {
namespace {

constexpr size_t kRebuildStep = 10'000;  // elements or decisions that a rebuild holds at a time

std::vector<std::pair<std::string, Domain>> live_domains(const Facts& facts) {
  std::vector<std::pair<std::string, Domain>> domains;
  facts.each_domain([&](const StoredDomain& domain, std::string_view) {
    domains.emplace_back(domain.id, live_domain(domain));
    return true;
  });
  return domains;
}

}  // namespace

AuditRecord& Change::audit(Action action, const std::string& schema, const std::string& target) {
  return records.emplace_back(AuditRecord{++batch.totals.revision, now_in_milliseconds(), who, action, schema, target});
}

void check_expected(const Author& author, uint64_t revision, std::string_view what) {
  if (!author.expected || *author.expected == revision) return;
  throw Error(Fault::outdated,
              fmt::format("The {} has changed since you read it: {}. Read it again, then repeat your change.", what,
                          revision == 0 ? "it does not exist now" : fmt::format("it is now at revision {}", revision)));
}

Statistics statistics_of(const Totals& totals, const Database* database) {
  return {.revision = totals.revision,
          .trained_revision = totals.trained_revision,
          .schemas = totals.schemas,
          .elements = totals.elements,
          .mappings = totals.mappings,
          .domains = totals.domains,
          .disk_bytes = database ? database->disk_bytes() : 0,
          .erasing = totals.erase_revision != 0,
          .fault = database ? database->fault() : ""};
}

Ledger::Ledger(const OpenOptions& options)
    : database_(options.folder.empty() ? nullptr
                                       : std::make_unique<Database>(options.folder, options.access, options.env)),
      writable_(database_ && is_writing(options.access)),
      memory_(options.models, [this](const std::string& id, uint32_t version) -> std::shared_ptr<const Schema> {
        const Facts facts = read();
        const std::optional<SchemaInfo> info = facts.find_schema(id);
        return info && info->version == version ? std::make_shared<Schema>(facts.schema(*info)) : nullptr;
      }) {
  const auto learn = [this, options] {
    options.rebuild || read().derived_version() != kDerivedVersion ? rebuild(options) : restore();
  };
  learnt_ = std::async(std::launch::deferred, learn);
  if (writable_) learnt_.get();
}

const Memory& Ledger::memory() const {
  learnt_.get();
  return memory_;
}

void Ledger::restore() {
  const Facts facts = read();
  facts.each_derived([&](std::string_view key, std::string_view value) {
    memory_.restore(key, value);
    return true;
  });
  memory_.finish_restoring(facts.totals().revision, live_domains(facts));
}

// The version is written last, so a rebuild that is cut short starts again. A reader rebuilds in RAM alone.
void Ledger::rebuild(const OpenOptions& options) {
  Batch batch(read().totals());
  const uint64_t revision = batch.totals.revision;
  if (revision > 0 && options.log) options.log(fmt::format("Learning from {} schemas.", batch.totals.schemas));
  if (revision > 0 && writable_) database_->clear(Family::derived);
  memory_.finish_restoring(revision, {});

  FactChange lesson;
  size_t held = 0, done = 0;
  const auto hold = [&](size_t more) {
    held += more;
    if (held < kRebuildStep) return true;
    memory_.commit(stage(std::exchange(lesson, {}), batch));
    done += std::exchange(held, 0);
    if (options.rebuilding) options.rebuilding(1.0 * done / (batch.totals.elements + batch.totals.decisions));
    const std::vector<Write> writes = batch.take();
    if (writable_) database_->write(writes);
    return true;
  };
  const Facts facts = read();
  facts.each_schema([&](const SchemaInfo& info, std::string_view) {
    lesson.schemas.push_back(std::make_shared<Schema>(facts.schema(info)));
    return hold(info.elements);
  });
  facts.each_mapping([&](const StoredMapping& mapping, std::string_view) {
    lesson.mappings.push_back(live_mapping(mapping));
    return hold(count_decisions(mapping.decisions));
  });
  lesson.domains = live_domains(facts);
  if (std::optional<StoredTraining> training = facts.training();
      training && training->derived_version == kDerivedVersion) {
    lesson.training = std::move(training->result);
  } else {
    batch.totals.trained_revision = batch.totals.trained_from = batch.totals.trained_changes = 0;
  }
  if (revision > 0) memory_.commit(stage(std::move(lesson), batch));
  batch.put_derived_version(kDerivedVersion);
  if (writable_) database_->write(batch.take());
}

Memory::Update Ledger::stage(FactChange lesson, Batch& batch) const {
  lesson.revision = batch.totals.revision;
  Memory::Update update = memory_.prepare(std::move(lesson));
  for (DerivedRecord& record : std::exchange(update.records, {}))
    batch.put_derived(record.key, std::move(record.value));
  return update;
}

Statistics Ledger::statistics() const { return statistics_of(read().totals(), database_.get()); }

void Ledger::require_writable() const {
  if (writable_) return;
  throw Error(Fault::conflict, database_ ? "The store is open for reading only. Open it for writing."
                                         : "There is no store to write to. Name a folder for one.");
}

void Ledger::write(const std::string& who, const std::function<void(Change&)>& make) {
  require_writable();
  const std::lock_guard lock(writing_);
  if (!database_->fault().empty()) database_->recover();
  const Totals totals = read().totals();
  if (in_doubt_ && in_doubt_->first == totals.revision) memory_.commit(std::move(in_doubt_->second));
  in_doubt_.reset();

  Change change{read(), who, Batch(totals)};
  make(change);
  if (change.batch.totals == totals) return;
  for (const AuditRecord& record : change.records) change.batch.put_audit_record(record);
  if (!change.records.empty()) {
    in_doubt_.emplace(change.batch.totals.revision, stage(std::move(change.lesson), change.batch));
  }
  database_->write(change.batch.take());
  if (in_doubt_) memory_.commit(std::exchange(in_doubt_, {})->second);
}

void Ledger::compact(std::atomic<bool>& cancelled) {
  recover();
  const uint64_t erasing = read().totals().erase_revision;
  if (!database_->compact(cancelled)) return;
  write({}, [&](Change& change) {
    if (change.batch.totals.erase_revision == erasing) change.batch.totals.erase_revision = 0;
  });
}

}  // namespace mkb
