#include "driver.h"

typedef struct {
  float x, y, z;
} Vector;

static int count;
static float dt;
static Vector *positions, *velocities;

static void setup(void) {
  count = param("count");
  dt = 1.0f / 64;
  positions = calloc(count, sizeof(Vector));
  velocities = calloc(count, sizeof(Vector));
  for (int i = 0; i < count; i++) velocities[i] = (Vector){1, 2, -4};
}

static void move(Vector *restrict position, const Vector *velocity, float step) {
  for (int i = 0; i < count; i++) {
    position[i].x += velocity[i].x * step;
    position[i].y += velocity[i].y * step;
    position[i].z += velocity[i].z * step;
  }
}

static void run(void) { move(positions, velocities, dt); }

static int result(double *out) {
  out[0] = count;
  out[1] = out[2] = out[3] = 0;
  for (int i = 0; i < count; i++) out[1] += positions[i].x, out[2] += positions[i].y, out[3] += positions[i].z;
  return 4;
}
