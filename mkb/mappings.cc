// The methods of KnowledgeBase that are about mappings.
#include <fmt/core.h>

#include "mkb/parts.h"

namespace mkb {
namespace {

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

}  // namespace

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

}  // namespace mkb
