// What the files that implement KnowledgeBase share.
#pragma once

#include <algorithm>

#include "mkb/decisions.h"
#include "mkb/ledger.h"
#include "mkb/worker.h"

namespace mkb {

struct KnowledgeBase::Parts {
  explicit Parts(const OpenOptions& options) : ledger(options), worker(ledger, options) {}

  Ledger ledger;
  Worker worker;
};

// Fills a page from a visit of the facts.
template <class T>
class Pager {
 public:
  explicit Pager(const PageRequest& request) : limit_(std::max<size_t>(request.limit, 1)) {}

  // False once the page is full, and known not to be the last.
  bool operator()(T item, std::string_view cursor) {
    if (page.items.size() == limit_) {
      page.next = last_;
      return false;
    }
    page.items.push_back(std::move(item));
    last_ = cursor;
    return true;
  }

  Page<T> page;

 private:
  size_t limit_;
  std::string last_;
};

// Each adds to the change what takes `done` back, and answers with its record.
AuditRecord& undo_in_mapping(Change& change, const AuditRecord& done, const Author& author);
AuditRecord& undo_in_domain(Change& change, const AuditRecord& done, const Author& author);

// Reads each earlier version once. `facts` and `target` must outlive it.
Growth growth_of(const Facts& facts, const Skeleton& target);

}  // namespace mkb
