#include "llm/endpoint.h"

#include "base/text.h"

#include <array>

namespace dbmcp::llm {
namespace {

constexpr std::string_view defaultLocalModel = "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M";

struct Vendor {
  std::string Settings::* key;
  std::string Settings::* givenUrl;
  std::string_view keySetting;
  std::string_view urlSetting;
  std::string_view url;
  std::string_view model;

  bool isSetIn(const Settings& settings) const {
    return !(settings.*key).empty() || !(settings.*givenUrl).empty();
  }

  std::string_view urlIn(const Settings& settings) const {
    std::string_view given = settings.*givenUrl;
    while (given.ends_with('/'))
      given.remove_suffix(1);
    return given.empty() ? url : given;
  }
};

constexpr Vendor anthropic{&Settings::anthropicApiKey, &Settings::anthropicBaseUrl, "ANTHROPIC_API_KEY",
                           "ANTHROPIC_BASE_URL",       "https://api.anthropic.com", "claude-sonnet-5-6"};
constexpr Vendor openAi{&Settings::openaiApiKey, &Settings::openaiBaseUrl,    "OPENAI_API_KEY",
                        "OPENAI_BASE_URL",       "https://api.openai.com/v1", "gpt-6.2-sol"};

constexpr auto apiPrefixes = std::to_array<std::pair<std::string_view, const Api*>>({
    {"anthropic:", &anthropicMessages},
    {"responses:", &openAiResponses},
    {"chat:", &chatCompletions},
});

/// OpenAI's hosted models take tools only through Responses, also behind a gateway.
bool hostedByOpenAi(std::string_view name) {
  return (name.starts_with("gpt-") && !name.starts_with("gpt-oss")) ||
         (name.size() > 1 && name[0] == 'o' && isDigit(name[1]));
}

const Api& apiFor(const Settings& settings) {
  std::string_view name = settings.model;
  bool compatibleServer = openAi.urlIn(settings) != openAi.url;
  if (name.starts_with("claude"))
    return anthropic.isSetIn(settings) || !compatibleServer ? anthropicMessages : chatCompletions;
  if (hostedByOpenAi(name) && settings.anthropicBaseUrl.empty())
    return openAiResponses;
  if (anthropic.isSetIn(settings) && (name.empty() || !openAi.isSetIn(settings)))
    return anthropicMessages;
  return compatibleServer && !hostedByOpenAi(name) ? chatCompletions : openAiResponses;
}

Endpoint endpointFor(const Api& api, std::string_view name, const Settings& settings) {
  const Vendor& vendor = &api == &anthropicMessages ? anthropic : openAi;
  if (!vendor.isSetIn(settings))
    throw Error(Failure::Invalid, "MCP_MODEL={} needs {}, or {} for a server of your own.", settings.model,
                vendor.keySetting, vendor.urlSetting);
  std::string url(vendor.urlIn(settings));
  if (!url.starts_with("http://") && !url.starts_with("https://"))
    throw Error(Failure::Invalid, "{} must begin with http:// or https://.", vendor.urlSetting);
  if (name.empty() && &api != &chatCompletions)
    name = vendor.model;
  return {&api, std::move(url), settings.*vendor.key, std::string(name), vendor.keySetting};
}

LocalModel localModelNamed(std::string_view name) {
  if (matchesWildcard("*.gguf", name)) {
    name.remove_prefix(name.find(':') + 1);
    return {name.starts_with('~') ? resolvePath(name, {}).string() : std::string(name), true};
  }
  std::string_view repository = name.contains(':') ? name.substr(name.find(':') + 1) : "";
  return {std::string(repository.empty() ? defaultLocalModel : repository)};
}

} // namespace

Chosen chooseModel(const Settings& settings) {
  std::string_view name = settings.model;
  for (auto [prefix, api] : apiPrefixes)
    if (name.starts_with(prefix))
      return endpointFor(*api, name.substr(prefix.size()), settings);

  if (namesLocalModel(name))
    return localModelNamed(name);
  if (name.empty() && !anthropic.isSetIn(settings) && !openAi.isSetIn(settings))
    throw Error(Failure::Invalid,
                "No model is set. For a hosted one, set ANTHROPIC_API_KEY or OPENAI_API_KEY.\n"
                "With no key, MCP_MODEL=local runs a small open model here (it needs llama.cpp and 2.5 GB).\n"
                "For Ollama or another server, set OPENAI_BASE_URL, such as http://localhost:11434/v1.");
  return endpointFor(apiFor(settings), name, settings);
}

} // namespace dbmcp::llm
