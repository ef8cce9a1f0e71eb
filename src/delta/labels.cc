#include "delta/labels.h"

namespace ingle::delta {

Labels::Label Labels::parse(std::string_view message, const Strings& strings, Damage& damage) {
  using namespace label_field;
  Label label = {};
  uint64_t number = 0;
  Fields fields(message, damage);
  do {
    if (fields.has(kKey)) label.name = strings.check(fields.number(), damage);
    if (fields.has(kText)) label.text = strings.check(fields.number(), damage);
    if (fields.has(kNumber)) number = fields.large_number();
    if (fields.has(kUnit)) label.unit = strings.check(fields.number(), damage);
  } while (fields.more(kAll));

  if (!strings.is_empty(label.text)) {
    label.key = absorb(absorb(strings.key(label.name), {0, 1}), strings.key(label.text));
  } else if (number != 0 || !strings.is_empty(label.unit)) {
    label.key = absorb(absorb(strings.key(label.name), {number, 2}), strings.key(label.unit));
  }
  return label;
}

}  // namespace ingle::delta
