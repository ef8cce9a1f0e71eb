/* One function for each kind of control flow. record.sh disassembles it. */
#define APART __attribute__((noinline))
volatile int sink;
int table[64];

APART int leaf(int x) { return sink = x * 7 + table[x & 63]; }
APART __attribute__((noreturn)) void abort(void) {
  sink = 1;
  __builtin_trap();
}

APART void nested(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < sink; j++)
      for (int k = 0; k < sink; k++) sink = i + j + k;
}

APART int tail(int x) { return leaf(x + sink); }
APART int tail_pointer(int (*next)(int), int x) { return next(x + sink); }

APART int interpret(const unsigned char *code, int x) {
  for (;;) {
    switch (*code++) {
      case 0: return x;
      case 1: x = leaf(x); break;
      case 2: x *= sink; break;
      case 3: x ^= sink; break;
      case 4: x -= sink; break;
      case 5: x <<= sink; break;
      case 6: sink = x; break;
      default: abort();
    }
  }
}

void _start(void) {}
