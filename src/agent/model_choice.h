// The model that the settings ask for.
#pragma once

#include "config/settings.h"
#include "llm/endpoint.h"

namespace dbmcp::agent {

/// Throws, saying how to get a model, if the settings name none.
inline llm::Chosen chooseModel(const Settings& settings) {
  return llm::chooseEndpoint({settings.model,
                              {settings.anthropicApiKey, settings.anthropicBaseUrl},
                              {settings.openaiApiKey, settings.openaiBaseUrl}});
}

} // namespace dbmcp::agent
