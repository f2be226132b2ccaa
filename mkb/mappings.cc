// The methods of KnowledgeBase that are about decisions: mappings, domains, and undoing a change to either.
#include <fmt/core.h>

#include "learners/constraints/handler.h"
#include "mkb/parts.h"

namespace mkb {
namespace {

constexpr size_t kMaxSuggestionSources = 200;
constexpr size_t kMaxSuggestionValues = 2'000'000;

// A mapping that is about to be changed, with its schemas.
class OpenMapping {
 public:
  OpenMapping(Change& change, const std::string& source, const std::string& target, const Author& author)
      : change_(change),
        source_(change.facts.skeleton(change.facts.schema_info(source))),
        target_(change.facts.skeleton(change.facts.schema_info(target))),
        before_(change.facts.find_mapping(source, target).value_or(blank())) {
    check_expected(author, before_.revision, "mapping");
  }

  Ends ends() const { return {source_, target_}; }
  const StoredMapping& before() const { return before_; }
  StoredMapping blank() const { return {{source_.schema().id, target_.schema().id}}; }

  // Gives `after` its revision.
  AuditRecord& put(StoredMapping& after, Action action) {
    AuditRecord& record = audit(after, action);
    after.revision = record.revision;
    change_.batch.put_mapping(after, record.created ? nullptr : &before_);
    change_.lesson.mappings.push_back(live_mapping(after));
    return record;
  }

  AuditRecord& remove(Action action) {
    AuditRecord& record = audit(blank(), action);
    change_.batch.delete_mapping(before_);
    change_.batch.totals.deleted_revision = record.revision;
    change_.lesson.removed_mappings.emplace_back(record.schema, record.target);
    return record;
  }

 private:
  AuditRecord& audit(const StoredMapping& after, Action action) {
    AuditRecord& record = change_.audit(action, source_.schema().id, target_.schema().id);
    record.created = before_.revision == 0;
    describe_change(before_, after, record);
    change_.batch.totals.changes += std::max(count_decisions(record.added), count_decisions(record.removed));
    return record;
  }

  Change& change_;
  const Skeleton source_, target_;
  const StoredMapping before_;
};

StoredMapping edit_mapping(Ledger& ledger, const MappingEdit& edit, const Author& author, Action action) {
  if (edit.decisions.source == edit.decisions.target) {
    throw Error(Fault::invalid, "A schema cannot be mapped onto itself. Name two different schemas.");
  }
  StoredMapping after;
  ledger.write(author.who, [&](Change& change) {
    OpenMapping mapping(change, edit.decisions.source, edit.decisions.target, author);
    check_edit(edit, mapping.before(), mapping.ends());
    StoredMapping base = mapping.before();
    if (action == Action::put_mapping) base.decisions = mapping.blank().decisions;
    if (action == Action::put_mapping && !edit.keep_stale) base.stale.clear();
    after = patched(std::move(base), edit, mapping.ends().source);
    if (after.revision == 0 || after != mapping.before()) mapping.put(after, action);
  });
  return after;
}

AuditRecord& undo_in_mapping(Change& change, const AuditRecord& done, const Author& author) {
  OpenMapping mapping(change, done.schema, done.target, author);
  const Ends ends = mapping.ends();
  StoredMapping after =
      followed(reverted(mapping.before(), done, ends), ends, ends, {}, growth_of(change.facts, ends.target));
  const bool exists = mapping.before().revision != 0;
  const bool ends_empty = after.decisions == mapping.blank().decisions && after.stale.empty();
  if (exists && done.created && ends_empty) return mapping.remove(Action::undo);
  if (after == mapping.before() && (exists || done.created)) {
    throw Error(Fault::conflict,
                fmt::format("Nothing is left of revision {} to undo. Check the history.", done.revision));
  }
  return mapping.put(after, Action::undo);
}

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

}  // namespace

StoredMapping KnowledgeBase::put_mapping(const MappingEdit& edit, const Author& author) {
  return edit_mapping(parts_->ledger, edit, author, Action::put_mapping);
}

StoredMapping KnowledgeBase::patch_mapping(const MappingEdit& edit, const Author& author) {
  return edit_mapping(parts_->ledger, edit, author, Action::patch_mapping);
}

void KnowledgeBase::delete_mapping(const std::string& source, const std::string& target, const Author& author) {
  parts_->ledger.write(author.who, [&](Change& change) {
    change.facts.mapping(source, target);  // throws if there is none
    OpenMapping(change, source, target, author).remove(Action::delete_mapping);
  });
}

StoredMapping KnowledgeBase::mapping(const std::string& source, const std::string& target) const {
  return parts_->ledger.read().mapping(source, target);
}

Page<MappingInfo> KnowledgeBase::mappings(const PageRequest& page, const std::string& source,
                                          const std::string& target) const {
  Pager<MappingInfo> pager(page);
  const auto visit = [&](const StoredMapping& mapping, std::string_view cursor) {
    const Mapping& decisions = mapping.decisions;
    return pager({decisions.source, decisions.target, mapping.revision, decisions.correspondences.size(),
                  decisions.rejected.size(), decisions.unmatched.size(), mapping.stale.size()},
                 cursor);
  };
  parts_->ledger.read().each_mapping(visit, page.after, source, target);
  return std::move(pager.page);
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

AuditRecord KnowledgeBase::undo(uint64_t revision, const Author& author) {
  AuditRecord answer;
  parts_->ledger.write(author.who, [&](Change& change) {
    const AuditRecord done = change.facts.audit_record(revision);
    if (done.erased) {
      throw Error(Fault::conflict, fmt::format("Revision {} cannot be undone, since its schema was deleted. Restore a "
                                               "backup to get that back.",
                                               revision));
    }
    if (done.target.empty() && !done.domain_before && !done.domain_after) {
      throw Error(Fault::conflict, fmt::format("Revision {} changed no mapping and no domain, so it cannot be undone. "
                                               "To go back to an earlier schema, upload its file again.",
                                               revision));
    }
    AuditRecord& record =
        done.target.empty() ? undo_in_domain(change, done, author) : undo_in_mapping(change, done, author);
    record.undoes = revision;
    answer = record;
  });
  return answer;
}

}  // namespace mkb
