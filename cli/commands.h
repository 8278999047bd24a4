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
void RunStream(const Arguments& arguments, Console& console);
void RunMmd(const Arguments& arguments, Console& console);
void RunInspect(const Arguments& arguments, Console& console);

// Throws FileError if there is no such file.
Pool OpenPool(const std::string& path, Console& console);
// Returns the options for reading a batch: the schema's columns by their types, the target as text,
// and the kept columns verbatim.
ReadOptions BatchOptions(const Arguments& arguments, std::optional<Schema> schema);

}  // namespace poolwise::cli
