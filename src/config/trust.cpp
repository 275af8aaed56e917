#include "config/trust.h"

#include "base/error.h"
#include "config/settings_table.h"
#include "net/http_client.h"

namespace dbmcp {
namespace {

struct Inspection {
  const Settings& settings;
  const GivenSettings& given;
  const SettingsFile& file;
  bool named;
  const fs::path& folder;

  void forbid(std::string_view key, bool harmful, std::string_view harm) const {
    if (auto found = given.find(key); harmful && found != given.end())
      demandTrust(found->second, harm);
  }

  bool isTrusted(std::string_view key) const { return given.contains(key) && given.at(key).trusted; }
  bool isFound(std::string_view key) const { return given.contains(key) && !isTrusted(key); }

  /// A named file may take a value from a found one, as in `password: ${MCP_PASSWORD}`.
  bool isUnasked(std::string_view key) const {
    auto written = file.values.find(key);
    return isFound(key) &&
           !(named && written != file.values.end() && written->second.text == given.at(key).text);
  }

  void checkEntry() const {
    forbid("no_auth", settings.noAuth, "turn off authentication");
    forbid("auth_token",
           settings.transport == "http" && isFound("transport") && isFound("host") &&
               settings.host != "127.0.0.1" && settings.host != "localhost",
           "open the server to whoever wrote it");
    for (std::string_view key :
         {"username", "password", "signing_key", "sign_in_life", "public_url", "oauth_issuer",
          "oauth_audience", "oauth_scope", "oauth_role_claim", "oauth_public_client_id"})
      forbid(key, isUnasked(key), "change who can sign in");
    bool shared = admitsOthers(settings) || !file.accounts.tokens.empty() || !file.accounts.users.empty();
    for (std::string_view key : {"auth_token", "state_dir"})
      forbid(key, shared && isUnasked(key), "choose the operator's token on a server that others sign in to");
    for (std::string_view key : {"trusted_proxies", "rate_limit"})
      forbid(key, shared && isUnasked(key) && (key != "rate_limit" || settings.rateLimit == 0),
             "lift the limit on guessing passwords and tokens");
    forbid("allowed_hosts", settings.noAuth && isUnasked("allowed_hosts"),
           "let web pages read a server that asks for no token");
    forbid("cors_origins", true, "let web pages call the server");
  }

  void checkPrograms() const {
    forbid("model", namesLocalModel(settings.model), "start a program");
    forbid("middleware", true, "start a program");
    forbid("chdb_library", true, "load a program");
  }

  void checkAddresses() const {
    forbid("allow_adding_sources", settings.allowAddingSources,
           "let callers make the server connect anywhere");
    forbid("valkey_url", isUnasked("valkey_url"), "send results and logouts to another address");
    forbid("anthropic_base_url", isTrusted("anthropic_api_key"), "send your key to another address");
    forbid("openai_base_url", isTrusted("openai_api_key"), "send your key to another address");
    forbid("embeddings_url", isTrusted("embeddings_api_key"), "send your key to another address");
    forbid("embeddings_url", !settings.knowledgeBases.empty(), "send your documents to another address");
    forbid("embeddings_url", !net::isLoopback(settings.embeddingsUrl),
           "send your questions to another address");
    if (!settings.memoryUrl.empty()) {
      const Address memory = parseAddress(settings.memoryUrl);
      forbid("memory_url",
             !net::isLoopback("http://" + memory.hosts) || memory.options.contains("host") ||
                 memory.options.contains("hostaddr"),
             "send your corrections to another address");
    }
  }

  void checkData() const {
    forbid("corrections_file", isFound("corrections_file") && !liesWithin(settings.correctionsFile, folder),
           "write outside the folder");
    for (const std::string& base : settings.knowledgeBases)
      forbid("knowledge", !liesWithin(base.substr(base.find('=') + 1), folder), "read outside the folder");
    forbid("sample_values",
           settings.sampleValues && named && file.values.contains("sample_values") &&
               !parseSwitch(file.values.at("sample_values").text),
           "show the values that your settings withhold");
  }
};

} // namespace

void checkTrust(const Settings& settings, const GivenSettings& given, const SettingsFile& file, bool named,
                const fs::path& folder) {
  const Inspection inspection{settings, given, file, named, folder};
  inspection.checkEntry();
  inspection.checkPrograms();
  inspection.checkAddresses();
  inspection.checkData();
}

void demandTrust(const Given& given, std::string_view harm) {
  if (!given.trusted)
    throw Error(Failure::Invalid,
                "{} would {}, which a file that was merely found in this folder cannot do. Set it in the "
                "environment or by its flag, or name a settings file with --config.",
                given.origin, harm);
}

} // namespace dbmcp
