static const int SQUARES[] = {0, 1, 4, 9, 16, 25, 36, 49};
static int scratch[20000];
static int twice(int n) { return n * 2; }
static int negated(int n) { return -n; }
static int (*volatile STEPS[])(int) = {twice, negated};

// Constant data, zeroed data, pointers in data, and a stack.
void everything(int count, int *n, unsigned char *small, const float *optional, double add, const int *table) {
  for (int i = 0; i < count; i++) {
    volatile int local[1000];
    local[i % 1000] = SQUARES[n[i] & 7] + scratch[19999];
    scratch[i] = STEPS[n[i] & 1](local[i % 1000]);
    n[i] = ((volatile int *)scratch)[i] + add + table[1] + (optional ? optional[i] : 0);
    small[i]++;
  }
}

static int descend(volatile int *caller_frame, int depth) {
  volatile int frame[64];
  for (int i = 0; i < 64; i++) frame[i] = -1;
  return depth == 0 ? 0 : descend(frame, depth - 1) + frame[3] + 2;
}

void recurse(int count, int *n, int depth) {
  for (int i = 0; i < count; i++) n[i] = descend(n, depth);
}

void variable(int count, int *n, int size) {
  volatile int list[size];
  for (int i = 0; i < size; i++) list[i] = size;
  for (int i = 0; i < count; i++) n[i] = list[0];
}

int divide(int count, int *n, int by) {
  for (int i = 0; i < count; i++) n[i] /= by;
  return count;
}
