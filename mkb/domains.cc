// The methods of KnowledgeBase that are about domains.
#include <fmt/core.h>

#include "learners/constraints/handler.h"
#include "mkb/parts.h"

namespace mkb {
namespace {

constexpr size_t kMaxSuggestionSources = 200;
constexpr size_t kMaxSuggestionValues = 2'000'000;

// With no `after`, it deletes the domain.
AuditRecord& stage_domain(Change& change, const std::string& id, const std::optional<StoredDomain>& before,
                          std::optional<StoredDomain> after, Action action) {
  AuditRecord& record = change.audit(action, id);
  if (before) record.domain_before = before->domain;
  if (after) {
    record.domain_after = after->domain;
    after->revision = record.revision;
    change.batch.put_domain(*after, !before);
    change.lesson.domains.emplace_back(id, live_domain(*after));
  } else {
    change.batch.delete_domain(id);
    change.lesson.removed_domains.push_back(id);
  }
  return record;
}

StoredDomain fitted_domain(const Facts& facts, const std::string& id, const Domain& domain) {
  return followed({.id = id, .domain = domain}, facts.skeleton(facts.schema_info(id)));
}

}  // namespace

AuditRecord& undo_in_domain(Change& change, const AuditRecord& done, const Author& author) {
  const std::optional<StoredDomain> before = change.facts.find_domain(done.schema);
  check_expected(author, before ? before->revision : 0, "domain");
  if ((before ? std::optional(before->domain) : std::nullopt) != done.domain_after) {
    throw Error(Fault::conflict,
                fmt::format("The domain has changed since revision {}. Undo the later change first.", done.revision));
  }
  std::optional<StoredDomain> after;
  if (done.domain_before) after = fitted_domain(change.facts, done.schema, *done.domain_before);
  return stage_domain(change, done.schema, before, std::move(after), Action::undo);
}

StoredDomain KnowledgeBase::put_domain(const std::string& id, const Domain& domain, const Author& author) {
  StoredDomain after;
  parts_->ledger.write(author.who, [&](Change& change) {
    after = fitted_domain(change.facts, id, domain);
    const std::optional<StoredDomain> before = change.facts.find_domain(id);
    check_expected(author, before ? before->revision : 0, "domain");
    for (const std::string& label : after.stale) {
      if (before && std::ranges::binary_search(before->stale, label)) continue;
      throw Error(Fault::invalid,
                  fmt::format(R"(The schema "{}" has no element "{}". A label is the path of one of its )"
                              "elements.",
                              id, label));
    }
    after.revision = before && before->domain == domain
                         ? before->revision
                         : stage_domain(change, id, before, after, Action::put_domain).revision;
  });
  return after;
}

void KnowledgeBase::delete_domain(const std::string& id, const Author& author) {
  parts_->ledger.write(author.who, [&](Change& change) {
    const StoredDomain before = change.facts.domain(id);
    check_expected(author, before.revision, "domain");
    stage_domain(change, id, before, std::nullopt, Action::delete_domain);
  });
}

StoredDomain KnowledgeBase::domain(const std::string& id) const { return parts_->ledger.read().domain(id); }

Page<StoredDomain> KnowledgeBase::domains(const PageRequest& page) const {
  Pager<StoredDomain> pager(page);
  parts_->ledger.read().each_domain(std::ref(pager), page.after);
  return std::move(pager.page);
}

std::vector<Constraint> KnowledgeBase::suggested_constraints(const std::string& id) const {
  const Facts facts = parts_->ledger.read();
  const Domain domain = facts.domain(id).domain;
  std::vector<MappedSource> sources;
  size_t values = 0;
  const auto add = [&](StoredMapping mapping, std::string_view /*cursor*/) {
    const auto schema = std::make_shared<Schema>(facts.schema(facts.schema_info(mapping.decisions.source)));
    for (const Element& element : schema->elements) values += element.values.size();
    sources.push_back({schema, std::move(mapping.decisions)});
    return sources.size() < kMaxSuggestionSources && values < kMaxSuggestionValues;
  };
  facts.each_mapping(add, {}, {}, id);
  std::vector<Constraint> suggested = suggest_constraints(facts.schema(facts.schema_info(id)), sources);
  std::erase_if(suggested, [&](const Constraint& rule) { return std::ranges::count(domain.constraints, rule) > 0; });
  return suggested;
}

}  // namespace mkb
