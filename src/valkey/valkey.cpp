#include "valkey/valkey.h"

#include "base/error.h"
#include "base/handle.h"
#include "base/log.h"
#include "base/text.h"

#include <fcntl.h>
#include <hiredis/hiredis.h>

#include <algorithm>
#include <span>

namespace dbmcp {
namespace {

using namespace std::chrono_literals;

constexpr auto checkInterval = 100ms;
constexpr auto requestPatience = 100ms;
constexpr auto fullPatience = 1000ms;
/// The server is slow when no check in `slowFor` was answered as quickly as this.
constexpr auto quick = 20ms;
constexpr auto slowFor = 500ms;
constexpr auto betweenWarnings = 30s;
constexpr std::size_t mostIdleLinks = 64;
constexpr int usualPort = 6379;

Address addressOf(const std::string& url) {
  if (url.starts_with("redis://") || url.starts_with("valkey://"))
    if (Address address = parseAddress(url); address.endpoints().size() == 1 && address.options.empty() &&
                                             std::ranges::all_of(address.database, isDigit))
      return address;
  throw Error(Failure::Invalid,
              "MCP_VALKEY_URL must be valkey://[USER:PASSWORD@]HOST[:PORT][/NUMBER], or the "
              "same with redis://. For TLS, put a tunnel on this machine in between.");
}

timeval timevalOf(std::chrono::microseconds time) {
  return {.tv_sec = time / 1s, .tv_usec = static_cast<suseconds_t>((time % 1s).count())};
}

void flatten(const redisReply& reply, Valkey::Reply& values) {
  if (reply.type == REDIS_REPLY_ERROR)
    throw Error(Failure::Unavailable, "{}", std::string_view(reply.str, reply.len));
  if (reply.type == REDIS_REPLY_ARRAY)
    for (const redisReply* item : std::span(reply.element, reply.elements))
      flatten(*item, values);
  else if (reply.type == REDIS_REPLY_INTEGER)
    values.push_back(std::to_string(reply.integer));
  else
    values.emplace_back(std::string_view(reply.str, reply.len));
}

} // namespace

struct Valkey::Link {
  Handle<redisContext, redisFree> context;
  std::chrono::milliseconds timeout{};

  Link(const Address& address, std::chrono::milliseconds patience) {
    Address::Endpoint endpoint = address.endpoints().front();
    timeval limit = timevalOf(patience);
    redisOptions options{};
    options.options = REDIS_OPT_PREFER_IP_UNSPEC;
    options.connect_timeout = &limit;
    REDIS_OPTIONS_SET_TCP(&options, endpoint.host.c_str(), endpoint.port.value_or(usualPort));
    context.reset(redisConnectWithOptions(&options));
    if (!context || context->err)
      throw Error(Failure::Unavailable, "{}", context ? context->errstr : "Out of memory");
    ::fcntl(context->fd, F_SETFD, FD_CLOEXEC);
    if (address.password)
      send(address.user.empty() ? Words{"AUTH", *address.password}
                                : Words{"AUTH", address.user, *address.password},
           patience);
    if (!address.database.empty())
      send({"SELECT", address.database}, patience);
  }

  Reply send(const Words& command, std::chrono::milliseconds patience) {
    if (std::exchange(timeout, patience) != patience)
      redisSetTimeout(context.get(), timevalOf(patience));
    std::vector<const char*> words;
    std::vector<std::size_t> sizes;
    for (std::string_view word : command) {
      words.push_back(std::to_address(word.begin()));
      sizes.push_back(word.size());
    }
    Handle<redisReply, freeReplyObject> reply(static_cast<redisReply*>(
        redisCommandArgv(context.get(), static_cast<int>(words.size()), words.data(), sizes.data())));
    if (!reply)
      throw Error(Failure::Unavailable, "{}", errno == EAGAIN ? "No answer in time" : context->errstr);
    Reply values;
    flatten(*reply, values);
    return values;
  }
};

Valkey::Valkey(const std::string& url, std::string_view meanwhile, Chore chore)
    : address_(addressOf(url)), meanwhile_(meanwhile), chore_(std::move(chore)),
      watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

Valkey::~Valkey() = default;

std::optional<Valkey::Reply> Valkey::ask(const Words& command) {
  try {
    return well_ ? std::optional(send(command, requestPatience)) : std::nullopt;
  } catch (const Error& error) {
    well_ = false;
    complain(error.what());
    return std::nullopt;
  }
}

Valkey::Reply Valkey::insist(const Words& command) { return send(command, fullPatience); }

Valkey::Reply Valkey::send(const Words& command, std::chrono::milliseconds patience) {
  std::unique_ptr<Link> link;
  if (std::scoped_lock lock(mutex_); !idle_.empty()) {
    link = std::move(idle_.back());
    idle_.pop_back();
  }
  try {
    if (!link)
      link = std::make_unique<Link>(address_, patience);
    Reply reply = link->send(command, patience);
    if (std::scoped_lock lock(mutex_); idle_.size() < mostIdleLinks)
      idle_.push_back(std::move(link));
    return reply;
  } catch (const Error&) {
    std::scoped_lock lock(mutex_);
    idle_.clear(); // If the server has restarted, they are all dead.
    throw;
  }
}

void Valkey::watch(const std::stop_token& stop) {
  Clock::time_point lastQuick = Clock::now();
  for (bool going = true; going; going = sleepFor(checkInterval, stop)) {
    try {
      Clock::time_point start = Clock::now();
      insist({"PING"});
      if (Clock::now() - start < quick)
        lastQuick = start;
      well_ = Clock::now() - lastQuick < slowFor;
      if (!well_)
        complain("It answers slowly");
      if (chore_)
        chore_(*this);
      touch_ = Touch::Kept;
    } catch (const std::exception& error) {
      well_ = false;
      touch_ = Touch::Lost;
      complain(error.what());
    }
    touch_.notify_all();
  }
}

void Valkey::complain(std::string_view problem) {
  Clock::time_point now = Clock::now();
  if (Clock::time_point due = nextWarning_;
      now >= due && nextWarning_.compare_exchange_strong(due, now + betweenWarnings))
    warn(fmt::format("Valkey at {} cannot be used ({}). Until it can, {}.", address_.hosts, problem,
                     meanwhile_));
}

} // namespace dbmcp
