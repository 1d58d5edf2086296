#include "driver.h"

static int count;
static float dt, *positions[3], *velocities[3];

static void setup(void) {
  count = param("count");
  dt = 1.0f / 64;
  for (int axis = 0; axis < 3; axis++) {
    positions[axis] = calloc(count, sizeof(float));
    velocities[axis] = calloc(count, sizeof(float));
    for (int i = 0; i < count; i++) velocities[axis][i] = (float[]){1, 2, -4}[axis];
  }
}

static void move(float *restrict x, float *restrict y, float *restrict z, const float *vx, const float *vy,
                 const float *vz, float step) {
  for (int i = 0; i < count; i++) {
    x[i] += vx[i] * step;
    y[i] += vy[i] * step;
    z[i] += vz[i] * step;
  }
}

static void run(void) {
  move(positions[0], positions[1], positions[2], velocities[0], velocities[1], velocities[2], dt);
}

static int result(double *out) {
  out[0] = count;
  for (int axis = 0; axis < 3; axis++) {
    out[1 + axis] = 0;
    for (int i = 0; i < count; i++) out[1 + axis] += positions[axis][i];
  }
  return 4;
}
