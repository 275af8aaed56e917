#include "llm/model.h"

#include "base/alarm.h"
#include "base/text.h"
#include "llm/reply_stream.h"
#include "llm/retry.h"

namespace dbmcp::llm {
namespace {

constexpr std::size_t maxErrorCharacters = 600;

std::string explanationIn(const std::string& body) {
  try {
    return errorMessage(parseJson(body, ""));
  } catch (const Error&) {
    return std::string(trim(body));
  }
}

} // namespace

Model::Model(Chosen chosen, const Redactor& redactor, Listener& listener, const std::stop_token& stop)
    : redactor_(redactor) {
  if (const auto* model = std::get_if<LocalModel>(&chosen)) {
    requireInstalled(*model);
    listener.onNotice(fmt::format("Loading {} with llama.cpp{}.", model->name,
                                  model->isFile ? "" : ", which downloads it the first time"));
    const LocalServer& server = local_.emplace(*model, stop);
    endpoint_ = server.endpoint();
    abilities_ = {.contextTokens = server.contextTokens(), .callsTools = server.callsTools(), .small = true};
    return;
  }
  endpoint_ = std::get<Endpoint>(std::move(chosen));
  if (endpoint_.model.empty()) {
    endpoint_.model = firstListedModel(listener, stop);
    listener.onNotice(fmt::format("Using {}; MCP_MODEL names another.", endpoint_.model));
  }
}

Reply Model::reply(const Conversation& conversation, Listener& listener, const std::stop_token& stop) {
  json::object fields = endpoint_.api->request(conversation);
  fields["model"] = endpoint_.model;
  fields["stream"] = true;
  std::string body = toJson(fields);
  std::string url = endpoint_.baseUrl + std::string(endpoint_.api->path);
  ReplyStream stream(*endpoint_.api);
  try {
    send({.method = "POST", .url = url, .headers = {{"Content-Type", "application/json"}}, .body = body},
         listener, stop, [&](const net::HttpResponse&, std::string_view bytes) {
           stream.feed(bytes, [&](std::string_view piece) { listener.onText(piece); });
           return true;
         });
    return stream.finish(url);
  } catch (const Error& error) {
    // APIs quote the key that they refuse. It is masked first, since one cut in two would not be found.
    throw Error(error.failure(), "{}", abbreviate(redactor_(error.what()), maxErrorCharacters));
  }
}

std::string Model::firstListedModel(Listener& listener, const std::stop_token& stop) {
  std::string url = endpoint_.baseUrl + "/models";
  json::value list = parseJson(send({.url = url}, listener, stop).body, "The server's list of models");
  if (const json::array* models = list.is_object() ? arrayAt(list.get_object(), "data") : nullptr)
    for (const json::value& model : *models)
      if (std::string id = model.is_object() ? textAt(model.get_object(), "id") : "";
          !id.empty() && !lower(id).contains("embed"))
        return id;
  throw Error(Failure::Unavailable, "{} lists no chat model. Load one there, or name one with MCP_MODEL.",
              url);
}

net::HttpResponse Model::send(net::HttpRequest request, Listener& listener, const std::stop_token& stop,
                              const net::HttpClient::BodyReader& reader) {
  const Api& api = *endpoint_.api;
  request.headers.insert(request.headers.end(), api.headers.begin(), api.headers.end());
  if (!endpoint_.apiKey.empty())
    request.headers.push_back({"Authorization", "Bearer " + endpoint_.apiKey});
  // A slow processor can take longer than any API over a long prompt.
  if (!local_)
    request.silenceTimeout = api.longestSilence;

  bool reading = false;
  net::HttpClient::BodyReader watchedReader = [&](const net::HttpResponse& head, std::string_view bytes) {
    reading = true;
    return reader(head, bytes);
  };
  for (int retries = 0;; ++retries) {
    net::HttpResponse response;
    try {
      response = http_.send(request, stop, reader ? watchedReader : nullptr);
    } catch (const Error& error) {
      bool broken = error.failure() == Failure::Disconnected || error.failure() == Failure::Timeout;
      if (reading && broken)
        throw Error(error.failure(), "The model's reply broke off before its end ({}). Ask again.",
                    error.what());
      if (reading || (!broken && error.failure() != Failure::Unavailable))
        throw;
      response.body = error.what();
    }
    if (response.ok())
      return response;
    std::optional<Seconds> wait = retryWait(response, retries, api.longestRetryWait);
    if (!wait)
      throw failureOf(response);
    listener.onNotice(fmt::format("Trying again in {:.1f} s. {}", wait->count(), failureOf(response).what()));
    sleepFor(std::chrono::duration_cast<Clock::duration>(*wait), stop);
  }
}

Error Model::failureOf(const net::HttpResponse& response) const {
  std::string url = redactor_(endpoint_.baseUrl);
  std::string cause = abbreviate(redactor_(explanationIn(response.body)), maxErrorCharacters);
  switch (response.status) {
  case 0:
    return {Failure::Unavailable, "Cannot reach the model at {}: {}", url, cause};
  case 401:
  case 403:
    return {Failure::Refused,
            "{} refused the key (HTTP {}); check {}: {}",
            url,
            response.status,
            endpoint_.keySetting,
            cause};
  case 404:
    return {Failure::Invalid, "{} answered HTTP 404; check MCP_MODEL and the base URL: {}", url, cause};
  default:
    return {Failure::Unavailable, "The model at {} answered HTTP {}: {}", url, response.status, cause};
  }
}

} // namespace dbmcp::llm
