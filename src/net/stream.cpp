#include "net/stream.h"

#include "base/error.h"
#include "base/log.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <functional>

namespace dbmcp::net {
namespace {

void setTimeout(int socket, int option, std::chrono::seconds timeout) {
  timeval value{.tv_sec = timeout.count()};
  ::setsockopt(socket, SOL_SOCKET, option, &value, sizeof value);
}

std::shared_ptr<SSL_CTX> serverContext(const fs::path& certificate, const fs::path& key) {
  auto require = [](int outcome, std::string_view setting, const fs::path& path) {
    if (outcome == 1)
      return;
    unsigned long error = ERR_peek_error();
    const char* reason = ERR_reason_error_string(error);
    ERR_clear_error();
    throw Error(Failure::Invalid, "{} cannot be used as {}: {}.", path.string(), setting,
                reason ? reason : systemMessage(ERR_GET_REASON(error)));
  };
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  // Or else a key with a passphrase would ask for it on the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  require(SSL_CTX_use_certificate_chain_file(context.get(), certificate.c_str()), "--tls-certificate",
          certificate);
  require(SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM), "--tls-key", key);
  require(SSL_CTX_check_private_key(context.get()), "--tls-key", key);
  return context;
}

} // namespace

TlsIdentity::TlsIdentity(fs::path certificate, fs::path key)
    : certificate_(std::move(certificate)), key_(std::move(key)), read_(stamps()),
      context_(serverContext(certificate_, key_)) {}

std::shared_ptr<SSL_CTX> TlsIdentity::current() {
  Stamps now = stamps();
  std::scoped_lock lock(mutex_);
  try {
    if (std::exchange(read_, now) != now)
      context_ = serverContext(certificate_, key_);
  } catch (const Error& error) {
    warn(fmt::format("The last certificate stays in use. {}", error.what()));
  }
  return context_;
}

Stream::Stream(int socket, TlsIdentity* tls, std::chrono::seconds patience)
    : socket_(socket), patience_(patience) {
  int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setTimeout(socket, SO_RCVTIMEO, tick);
  setTimeout(socket, SO_SNDTIMEO, patience);
  if (!tls)
    return;
  // Or else a handshake that trickles in would hold one call of OpenSSL's for as long as it liked.
  ::fcntl(socket, F_SETFL, O_NONBLOCK);
  tls_.reset(SSL_new(tls->current().get()), SSL_free);
  SSL_set_fd(tls_.get(), socket);
  SSL_set_accept_state(tls_.get());
}

std::optional<std::size_t> Stream::receive(std::span<char> bytes) {
  if (tls_) {
    ERR_clear_error();
    if (std::size_t count = 0; SSL_read_ex(tls_.get(), bytes.data(), bytes.size(), &count) == 1)
      return count;
    return awaitTls(tick) ? std::optional<std::size_t>(0) : std::nullopt;
  }
  ssize_t count = ::recv(socket_, bytes.data(), bytes.size(), 0);
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
    return std::nullopt;
  return static_cast<std::size_t>(std::max<ssize_t>(count, 0));
}

bool Stream::send(std::array<std::string_view, 3> parts) {
  return tls_ ? sendEncrypted(std::string(parts[0]).append(parts[1]).append(parts[2])) : sendPlain(parts);
}

bool Stream::sendPlain(std::array<std::string_view, 3> parts) const {
  while (std::ranges::any_of(parts, std::not_fn(&std::string_view::empty))) {
    std::array<iovec, parts.size()> vectors{};
    std::ranges::transform(parts, vectors.begin(), [](std::string_view part) {
      return iovec{const_cast<char*>(part.data()), part.size()};
    });
    msghdr message{.msg_iov = vectors.data(), .msg_iovlen = vectors.size()};
    ssize_t sent = ::sendmsg(socket_, &message, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR)
      return false;
    auto left = static_cast<std::size_t>(std::max<ssize_t>(sent, 0));
    for (std::string_view& part : parts) {
      std::size_t taken = std::min(left, part.size());
      part.remove_prefix(taken);
      left -= taken;
    }
  }
  return true;
}

bool Stream::sendEncrypted(std::string_view bytes) {
  for (std::size_t written = 0; !bytes.empty(); bytes.remove_prefix(std::exchange(written, 0))) {
    ERR_clear_error();
    if (SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &written) != 1 && awaitTls(patience_) != true)
      return false;
  }
  return true;
}

std::optional<bool> Stream::awaitTls(std::chrono::seconds limit) {
  int want = SSL_get_error(tls_.get(), 0);
  if (want != SSL_ERROR_WANT_READ && want != SSL_ERROR_WANT_WRITE)
    return std::nullopt;
  pollfd wanted{socket_, static_cast<short>(want == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT), 0};
  return ::poll(&wanted, 1, static_cast<int>(std::chrono::milliseconds(limit).count())) != 0;
}

void Stream::endSending() {
  if (tls_)
    SSL_shutdown(tls_.get());
  ::shutdown(socket_, SHUT_WR);
}

bool Stream::peerHasGone() const {
  // Unlike a read, this sees the end behind bytes that are still unread, such as TLS's goodbye.
#ifdef POLLRDHUP
  constexpr short ended = POLLRDHUP;
#else
  constexpr short ended = POLLHUP;
#endif
  pollfd wanted{socket_, ended, 0};
  return ::poll(&wanted, 1, 0) > 0;
}

} // namespace dbmcp::net
