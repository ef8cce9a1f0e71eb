// What it means that a request to S3 went wrong.
#pragma once

#include "store/s3/transport.h"

namespace ingle::s3 {

struct Refusal {
  std::string message;      // One sentence, with no secret in it.
  int tries = 1;            // How many are worth making, in all.
  bool is_absence = false;  // Whether other requests would fare no better.
};

// Of an answer that does not settle its call, or the lack of one.
Refusal refusal_of(const Result<Answer>& answer, std::string_view action, std::string_view host,
                   const Settings& settings);

}  // namespace ingle::s3
