// The bytes of one connection that a server accepted, with TLS or without.
#pragma once

#include "base/files.h"
#include "base/handle.h"

#include <array>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace dbmcp::net {

/// A certificate chain and its key, in PEM files. Any thread may use it.
class TlsIdentity {
public:
  /// Throws Invalid, naming the file.
  TlsIdentity(fs::path certificate, fs::path key);

  /// Files that were renewed are read again. While they do not fit together, the old ones serve.
  std::shared_ptr<ssl_ctx_st> current();

private:
  using Stamps = std::array<std::optional<FileStamp>, 2>;

  Stamps stamps() const { return {stampOf(certificate_), stampOf(key_)}; }

  fs::path certificate_;
  fs::path key_;
  std::mutex mutex_;
  Stamps read_;
  std::shared_ptr<ssl_ctx_st> context_;
};

/// One thread at a time may use it, but for `peerHasGone`.
class Stream {
public:
  /// The longest that `receive` waits. It is set once, so that a request costs no system call for it.
  static constexpr std::chrono::seconds tick{2};

  /// Borrows a blocking socket. `patience` is how long the peer may take none of what is sent.
  Stream(int socket, TlsIdentity* tls, std::chrono::seconds patience);

  /// How many bytes came, which may be none; or nothing once the connection has ended.
  std::optional<std::size_t> receive(std::span<char> bytes);
  /// In one write where it can. False if the peer has gone, or is too slow.
  bool send(std::array<std::string_view, 3> parts);
  void endSending();
  bool peerHasGone() const;

private:
  bool sendPlain(std::array<std::string_view, 3> parts) const;
  bool sendEncrypted(std::string_view bytes);
  /// After a TLS call that made no progress: whether the socket became ready, or nothing if it never will.
  std::optional<bool> awaitTls(std::chrono::seconds limit);

  int socket_;
  std::chrono::seconds patience_;
  std::shared_ptr<ssl_st> tls_;
};

} // namespace dbmcp::net
