#pragma once

#include "arguments.h"
#include "console.h"

namespace poolwise::cli {

void RunTrain(const Arguments& arguments, Console& console);
void RunEvaluate(const Arguments& arguments, Console& console);
void RunBacktest(const Arguments& arguments, Console& console);
void RunPoolAdd(const Arguments& arguments, Console& console);
void RunPoolList(const Arguments& arguments, Console& console);
void RunPoolRemove(const Arguments& arguments, Console& console);
void RunPoolExport(const Arguments& arguments, Console& console);
void RunPoolMerge(const Arguments& arguments, Console& console);
void RunPoolFit(const Arguments& arguments, Console& console);
void RunPoolIndex(const Arguments& arguments, Console& console);
void RunPoolPin(const Arguments& arguments, Console& console);
void RunRank(const Arguments& arguments, Console& console);
void RunPredict(const Arguments& arguments, Console& console);
void RunAssess(const Arguments& arguments, Console& console);
void RunSuggest(const Arguments& arguments, Console& console);
void RunExplain(const Arguments& arguments, Console& console);
void RunStream(const Arguments& arguments, Console& console);
void RunMmd(const Arguments& arguments, Console& console);
void RunInspect(const Arguments& arguments, Console& console);

// Returns the task that was asked for, or else the stored one, or else the metric's.
std::optional<Task> TaskOf(const Arguments& arguments, std::optional<Task> stored = {});
// Throws FileError if there is no such file.
Pool OpenPool(const std::string& path, Console& console);
// Throws DataError if the pool has no members.
Schema SchemaOf(const Arguments& arguments, const Pool& pool, Console& console);
// Returns the options for reading a batch: the schema's columns by their types, the target as the
// task needs it, and the kept columns verbatim.
ReadOptions BatchOptions(const Arguments& arguments, std::optional<Schema> schema,
                         std::optional<Task> task = {});
// Reads all of a batch, and the columns that flags name. A group's rows may lie anywhere in the
// file.
std::pair<Table, BatchColumns> ReadWhole(const Arguments& arguments, const Pool& pool,
                                         Console& console, bool all_verbatim = false);
// `alarm` is the reason for one, or is empty.
void FailIfNovel(const Arguments& arguments, const std::string& alarm);

}  // namespace poolwise::cli
