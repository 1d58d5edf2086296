void move(int count, float *restrict x, float *restrict y, float *restrict z, const float *vx, const float *vy,
          const float *vz, float dt) {
  for (int i = 0; i < count; i++) {
    x[i] += vx[i] * dt;
    y[i] += vy[i] * dt;
    z[i] += vz[i] * dt;
  }
}
