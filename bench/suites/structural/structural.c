#include "driver.h"
typedef struct {
  float x, y, z;
} Value;
#include "../../sparse-set.h"

static Set positions, velocities;
static int count, creates, entities[CAPACITY];
static double seen;

static void setup(void) {
  count = param("count");
  creates = is_entry("createDestroy");
  for (int i = 0; !creates && i < count; i++) add(&positions, entities[i] = create(), (Value){0, 0, 0});
}

static void run(void) {
  for (int i = 0; i < count; i++) {
    if (creates) add(&positions, entities[i] = create(), (Value){i, 1, 2});
    add(&velocities, entities[i], (Value){i, 3, 4});
  }
  seen += velocities.count + velocities.values[velocities.rows[entities[count - 1]]].x;
  for (int i = 0; i < count; i++) {
    remove_component(&velocities, entities[i]);
    if (creates) remove_component(&positions, entities[i]), destroy(entities[i]);
  }
}

static int result(double *out) {
  out[0] = positions.count, out[1] = velocities.count, out[2] = seen;
  return 3;
}
