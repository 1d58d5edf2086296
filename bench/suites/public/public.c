#include "driver.h"
typedef float Value;
#include "../../sparse-set.h"

enum { A, B, C, D, E, Z = 25, DATA, COMPONENTS };
static Set sets[COMPONENTS];
static double seen;
static void (*operation)(void);

static void spawn(int count, int components) {
  while (count--) {
    int entity = create();
    for (int c = 0; c < COMPONENTS; c++)
      if (components >> c & 1) add(&sets[c], entity, c + 1);
  }
}

static void twice(int c) {
  for (int row = 0; row < sets[c].count; row++) sets[c].values[row] *= 2;
}

static void swap(float *restrict first, float *restrict second, int count) {
  for (int row = 0; row < count; row++) {
    float kept = first[row];
    first[row] = second[row];
    second[row] = kept;
  }
}

static void packed5(void) {
  for (int c = A; c <= E; c++) twice(c);
}

// Entities were made in groups, so the rows of each pair run side by side.
static void simple_iter(void) {
  swap(sets[A].values, sets[B].values, sets[B].count);
  swap(sets[C].values + 1000, sets[D].values, sets[D].count);
  swap(sets[C].values + 2000, sets[E].values, sets[E].count);
}

static void frag_iter(void) { twice(DATA), twice(Z); }

static void entity_cycle(void) {
  for (int row = 0; row < sets[A].count; row++) add(&sets[B], create(), B + 1);
  seen += sets[B].count;
  while (sets[B].count) {
    int entity = sets[B].entities[sets[B].count - 1];
    remove_component(&sets[B], entity), destroy(entity);
  }
}

static void add_remove(void) {
  for (int row = 0; row < sets[A].count; row++) add(&sets[B], sets[A].entities[row], B + 1);
  seen += sets[B].count;
  while (sets[B].count) remove_component(&sets[B], sets[B].entities[sets[B].count - 1]);
}

static void setup(void) {
  if (is_entry("packed5")) {
    spawn(1000, 0b11111), operation = packed5;
  } else if (is_entry("simpleIter")) {
    spawn(1000, 0b11), spawn(1000, 0b111), spawn(1000, 0b1111), spawn(1000, 0b10111), operation = simple_iter;
  } else if (is_entry("fragIter")) {
    for (int c = A; c <= Z; c++) spawn(100, 1 << c | 1 << DATA);
    operation = frag_iter;
  } else {
    spawn(1000, 1 << A), operation = is_entry("entityCycle") ? entity_cycle : add_remove;
  }
}

static void run(void) { operation(); }

static int result(double *out) {
  for (int c = 0; c < COMPONENTS; c++) {
    out[c] = 0;
    for (int row = 0; row < sets[c].count; row++) out[c] += sets[c].values[row];
  }
  out[COMPONENTS] = seen;
  return COMPONENTS + 1;
}
