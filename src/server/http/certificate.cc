#include "server/http/certificate.h"

#include <fmt/core.h>
#include <gnutls/gnutls.h>
#include <gnutls/x509.h>

#include "base/files.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time.h"

namespace ingle {
namespace {

gnutls_datum_t datum_of(std::string& text) {
  return {reinterpret_cast<unsigned char*>(text.data()), static_cast<unsigned>(text.size())};
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// `mark` is the end of the line that starts such a block.
Result<std::string> read_pem(const std::string& path, std::string_view what, std::string_view mark) {
  const Result<std::string> content = read_file(path, kMiB);
  if (!content) return fail(Fault::kUsage, fmt::format("the TLS {}: {}", what, content.error().message));
  std::string text = to_utf8(*content);
  if (holds(text, mark) && !holds(text, std::string_view("\0", 1))) return text;
  return fail(Fault::kUsage, fmt::format("{} holds no {} in PEM, which starts with -----BEGIN {}", path, what, mark));
}

// The first of the chain is the server's own.
Result<Nanos> expiry_of(std::string& chain, const std::string& path) {
  gnutls_x509_crt_t certificate = nullptr;
  const gnutls_datum_t pem = datum_of(chain);
  int code = gnutls_x509_crt_init(&certificate);
  if (code >= 0) code = gnutls_x509_crt_import(certificate, &pem, GNUTLS_X509_FMT_PEM);
  const Nanos seconds = code >= 0 ? gnutls_x509_crt_get_expiration_time(certificate) : 0;
  gnutls_x509_crt_deinit(certificate);
  if (code < 0)
    return fail(Fault::kUsage, fmt::format("the certificate in {} is damaged: {}", path, gnutls_strerror(code)));
  return seconds < 0 || seconds > kMaxTime / kSecond ? kMaxTime : seconds * kSecond;
}

}  // namespace

Result<std::shared_ptr<const Certificate>> Certificate::load(const std::string& chain_file,
                                                             const std::string& key_file) {
  const std::shared_ptr<Certificate> loaded(new Certificate);
  INGLE_ASSIGN(loaded->chain_pem_, read_pem(chain_file, "certificate", "CERTIFICATE-----"));
  INGLE_ASSIGN(loaded->key_pem_, read_pem(key_file, "private key", "PRIVATE KEY-----"));
  INGLE_ASSIGN(const Nanos expiry, expiry_of(loaded->chain_pem_, chain_file));
  if (holds(loaded->key_pem_, "BEGIN ENCRYPTED") || holds(loaded->key_pem_, "4,ENCRYPTED"))
    return fail(Fault::kUsage, fmt::format("the key in {} has a passphrase; `openssl pkey` removes it", key_file));

  gnutls_certificate_credentials_t credentials = nullptr;
  int code = gnutls_certificate_allocate_credentials(&credentials);
  loaded->credentials_ = credentials;
  const gnutls_datum_t chain = datum_of(loaded->chain_pem_);
  const gnutls_datum_t key = datum_of(loaded->key_pem_);
  if (code >= 0) code = gnutls_certificate_set_x509_key_mem(credentials, &chain, &key, GNUTLS_X509_FMT_PEM);
  if (code == GNUTLS_E_CERTIFICATE_KEY_MISMATCH)
    return fail(Fault::kUsage,
                fmt::format("the key in {} is not that of the first certificate in {}", key_file, chain_file));
  if (code < 0)
    return fail(Fault::kUsage, fmt::format("cannot use {} with {}: {}", key_file, chain_file, gnutls_strerror(code)));
  if (expiry < system_clock().now())
    log_warning(
        fmt::format("the certificate in {} expired at {}, so clients will refuse it", chain_file, format_time(expiry)));
  return loaded;
}

Certificate::~Certificate() {
  if (credentials_ != nullptr)
    gnutls_certificate_free_credentials(static_cast<gnutls_certificate_credentials_t>(credentials_));
}

void Certificate::present_in(void* session) const {
  gnutls_credentials_set(static_cast<gnutls_session_t>(session), GNUTLS_CRD_CERTIFICATE, credentials_);
}

}  // namespace ingle
