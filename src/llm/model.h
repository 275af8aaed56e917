// A language model, behind whichever API the settings choose. One thread at a time may use it.
#pragma once

#include "base/secrets.h"
#include "llm/endpoint.h"
#include "llm/local_server.h"

#include <stop_token>

namespace dbmcp::llm {

/// Is told of progress, on the thread that waits for it. It ignores what it does not override.
class Listener {
public:
  virtual ~Listener() = default;

  /// The next piece of the reply's text.
  virtual void onText(std::string_view /*piece*/) {}
  /// A sentence about a delay, or about a choice made for the user.
  virtual void onNotice(std::string_view /*notice*/) {}
};

struct Abilities {
  std::size_t contextTokens = 128'000;
  bool callsTools = true;
  bool small = false; ///< Apt to answer from memory when it should look.
};

class Model {
public:
  /// Starts the model if it is a local one. `redactor` must outlive it.
  Model(Chosen chosen, const Redactor& redactor, Listener& listener, const std::stop_token& stop);

  const std::string& name() const { return endpoint_.model; }
  const Abilities& abilities() const { return abilities_; }

  /// Returns only a whole reply: one that was cut short, for any reason, is an Error.
  Reply reply(const Conversation& conversation, Listener& listener, const std::stop_token& stop);

private:
  std::string firstListedModel(Listener& listener, const std::stop_token& stop);
  net::HttpResponse send(net::HttpRequest request, Listener& listener, const std::stop_token& stop,
                         const net::HttpClient::BodyReader& reader = {});
  Error failureOf(const net::HttpResponse& response) const;

  const Redactor& redactor_;
  std::optional<LocalServer> local_;
  Endpoint endpoint_;
  Abilities abilities_;
  net::HttpClient http_;
};

} // namespace dbmcp::llm
