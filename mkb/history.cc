// The methods of KnowledgeBase that are about the audit records.
#include <fmt/core.h>

#include "mkb/parts.h"

namespace mkb {

Page<AuditRecord> KnowledgeBase::history(const PageRequest& page, const std::string& schema,
                                         const std::string& target) const {
  Pager<AuditRecord> pager(page);
  const auto visit = [&](AuditRecord record, std::string_view cursor) {
    const bool wanted = target.empty() || (record.target == target && (schema.empty() || record.schema == schema));
    return !wanted || pager(std::move(record), cursor);
  };
  parts_->ledger.read().each_audit_record(visit, page.after, schema.empty() ? target : schema);
  return std::move(pager.page);
}

AuditRecord KnowledgeBase::audit_record(uint64_t revision) const {
  return parts_->ledger.read().audit_record(revision);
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
