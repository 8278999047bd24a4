// A step makes columns that every learner can read from one that they cannot, or not well.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/record.h"
#include "features/tally.h"
#include "poolwise/table.h"

namespace poolwise {

// A step is immutable. To add a kind, write a file like date_parts.cc and add its loader to
// steps.cc.
class Step {
 public:
  explicit Step(std::size_t source) : source_(source) {}
  // Throws FileError unless the record's column has one of `types`.
  Step(const Record& record, const Schema& schema, std::initializer_list<ColumnType> types);
  virtual ~Step() = default;

  std::size_t source() const { return source_; }
  // Returns numbers and categories, which have no names, for the rows of a conformed table.
  virtual std::vector<Column> Apply(const Table& table, EncodingTally& tally,
                                    const Context& context) const = 0;
  // The record's "kind" tells which class reads it back.
  virtual Record Save() const = 0;

 protected:
  Record RecordOfKind(std::string kind) const;

 private:
  std::size_t source_;
};

using StepPtr = std::shared_ptr<const Step>;

struct FittedStep {
  StepPtr step;
  // These are for the training rows. Where they use labels, they are cross-fitted, and so differ
  // from what `Apply` would give. A step that found nothing of use has none.
  std::vector<Column> columns;
  // Trees can ignore a column, but learners that measure distances would be thrown by these.
  bool only_for_trees = false;
};

}  // namespace poolwise
