#include "base/text.h"
#include "guard/mongodb_flow.h"
#include "guard/rules.h"

namespace dbmcp {
namespace {

using mongodb::Request;
using mongodb::Stage;

constexpr sql::Words readingStages =
    "$addfields $bucket $bucketauto $count $densify $documents $facet $fill $geonear $graphlookup $group "
    "$limit $lookup $match $project $redact $replaceroot $replacewith $sample $search $searchmeta $set "
    "$setwindowfields $skip $sort $sortbycount $unionwith $unset $unwind $vectorsearch";
constexpr sql::Words writingStages = "$merge $out";
constexpr sql::Words javaScript = "$accumulator $code $function $where";
/// They hold accounts, other users' queries, or the writes to every database.
constexpr sql::Words closedCollections = "system.* oplog.rs";

void checkKeys(const json::value& value);

void checkKeys(const json::object& object) {
  for (const auto& [key, member] : object) {
    if (key.starts_with('$') && javaScript.contains(key))
      throw Error(Failure::Refused, "Refused: {} runs JavaScript on the server. Use $expr and its operators.",
                  std::string_view(key));
    if (key.starts_with("$_"))
      throw Error(Failure::Refused, "Refused: {} is internal to MongoDB.", std::string_view(key));
    checkKeys(member);
  }
}

void checkKeys(const json::value& value) {
  if (value.is_object())
    checkKeys(value.get_object());
  else if (value.is_array())
    for (const json::value& element : value.get_array())
      checkKeys(element);
}

void checkStage(const Stage& stage) {
  if (writingStages.contains(stage.name))
    throw Error(Failure::Refused, "Refused: {} writes, and run_mongo only reads.", stage.name);
  if (!readingStages.contains(stage.name))
    throw Error(
        Failure::Refused,
        "Refused: {} is not among the stages that only read documents, such as $match, $project, $group, "
        "$sort, $unwind, $lookup and $facet.",
        stage.name);
}

void checkCollection(std::string_view name) {
  if (name.find_first_of(std::string_view("$\0", 2)) != std::string_view::npos)
    throw Error(Failure::Refused,
                "Refused: a collection's name cannot hold a dollar sign or a null character.");
  if (closedCollections.contains(name))
    throw Error(Failure::Refused, "Refused: {} is one of MongoDB's own collections, which are closed.", name);
}

void check(const sql::Statement& statement, Intent intent, const Policy& policy) {
  if (intent == Intent::Write)
    throw Error(Failure::Refused, "Refused: db-mcp does not write to MongoDB.");
  Request request(statement.text);
  for (const Stage& stage : request.stages())
    checkStage(stage);
  for (const json::object* part : {&request.filter, &request.projection, &request.sort})
    checkKeys(*part);
  for (const json::value& stage : request.pipeline)
    checkKeys(stage);
  for (std::string_view name : request.collections())
    checkCollection(name);
  if (hidesAnything(policy.permissions))
    mongodb::checkAccess(request, policy);
}

} // namespace

const Rules mongodbRules{.check = check};

} // namespace dbmcp
