// Opening, matching, jobs and upkeep. The other methods are in schemas.cc, mappings.cc, domains.cc and history.cc.
#include "mkb/knowledge_base.h"

#include "mkb/parts.h"

namespace mkb {

KnowledgeBase::KnowledgeBase(const OpenOptions& options) : parts_(std::make_unique<Parts>(options)) {}

KnowledgeBase::~KnowledgeBase() = default;

MatchAnswer KnowledgeBase::match(const SchemaRef& source, const SchemaRef& target, const MatchOptions& options) const {
  return parts_->ledger.memory().match(source, target, options);
}

std::vector<SearchHit> KnowledgeBase::similar_schemas(const SchemaRef& schema, size_t limit) const {
  return parts_->ledger.memory().similar_schemas(schema, limit);
}

std::vector<SearchHit> KnowledgeBase::similar_elements(const SchemaRef& schema, std::string_view path,
                                                       size_t limit) const {
  return parts_->ledger.memory().similar_elements(schema, path, limit);
}

std::vector<SearchHit> KnowledgeBase::find_elements(std::string_view words, size_t limit) const {
  return parts_->ledger.memory().find_elements(words, limit);
}

std::vector<AccuracyPoint> KnowledgeBase::accuracy() const { return parts_->ledger.memory().accuracy(); }

std::string KnowledgeBase::encoder_name() const { return parts_->ledger.memory().encoder_name(); }

bool KnowledgeBase::retrain(const Progress& progress, const std::string& who) {
  return retrain_ledger(
      parts_->ledger, [&](double share) { return !progress || progress(share); }, who);
}

Job KnowledgeBase::start_retraining(const std::string& who) { return parts_->worker.start(who, false); }

Job KnowledgeBase::cancel_job(uint64_t id) { return parts_->worker.cancel(id); }

Job KnowledgeBase::job(uint64_t id) const { return parts_->worker.job(id); }

std::vector<Job> KnowledgeBase::jobs() const { return parts_->worker.jobs(); }

Statistics KnowledgeBase::statistics() const { return parts_->ledger.statistics(); }

void KnowledgeBase::compact() {
  std::atomic<bool> never = false;
  parts_->ledger.compact(never);
}

}  // namespace mkb
