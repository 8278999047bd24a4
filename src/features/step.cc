#include "features/step.h"

#include "base/sequence.h"

namespace poolwise {

Step::Step(const Record& record, const Schema& schema, std::initializer_list<ColumnType> types)
    : source_(record.GetCount("source", schema.fields.size() - 1)) {
  RequireStored(Contains(types, schema.fields[source_].type), "step");
}

Record Step::RecordOfKind(std::string kind) const {
  Record record;
  record.PutOne("kind", std::move(kind)).PutCount("source", source_);
  return record;
}

}  // namespace poolwise
