// The one exception that mkb throws on purpose. Its message is for the user: it names the cause and the fix.
#pragma once

#include <stdexcept>
#include <string>

namespace mkb {

enum class Fault {
  invalid,      // the input is wrong
  not_found,    // it names something that is not stored
  conflict,     // it cannot be done in the present state
  outdated,     // someone else changed it since the caller read it
  too_large,    // it passes a stated limit
  unavailable,  // the disk or the store failed; trying later may work
};

class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

}  // namespace mkb
