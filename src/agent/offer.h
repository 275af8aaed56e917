// Which of the server's tools a model is offered, and in what words. Pure.
#pragma once

#include "agent/roster.h"
#include "llm/model.h"

namespace dbmcp::agent {

/// Whatever a server claims of write_sql, it is not.
bool isOffered(const Tool& tool);

/// For a conversation that starts with `briefing`.
std::vector<llm::ToolSpec> offer(std::span<const Tool> tools, const llm::Abilities& abilities,
                                 const Roster& roster, std::string_view briefing);

} // namespace dbmcp::agent
