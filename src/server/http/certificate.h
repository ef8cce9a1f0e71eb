#pragma once

#include <memory>
#include <string>

#include "base/result.h"

namespace ingle {

// A certificate with its chain and its private key, ready for TLS.
class Certificate {
 public:
  // Both files are PEM, and may be the same. A failure names the file and what is wrong with it. Expiry is logged.
  static Result<std::shared_ptr<const Certificate>> load(const std::string& chain_file, const std::string& key_file);

  Certificate(const Certificate&) = delete;
  Certificate& operator=(const Certificate&) = delete;
  ~Certificate();

  const std::string& chain_pem() const { return chain_pem_; }
  const std::string& key_pem() const { return key_pem_; }

  // For a gnutls_session_t before its handshake. This must last as long as the session is used.
  void present_in(void* session) const;

 private:
  Certificate() = default;

  std::string chain_pem_;
  std::string key_pem_;
  void* credentials_ = nullptr;  // A gnutls_certificate_credentials_t.
};

}  // namespace ingle
