/* A lidar in plain C: each ray marches through the twin's own table of strides, one after another.
   It only casts the rays. It does not move a robot, add noise or obstacles, or sense. */
#include <math.h>
#include <stdint.h>

/* Poses are rows of column, row and heading. Returns the mean length of a ray, in cells. */
double cast(const uint8_t *strides, int columns, const double *poses, int count,
            const double *cosines, const double *sines, int rays, double reach) {
    double sum = 0;
    for (const double *pose = poses; pose < poses + 3 * count; pose += 3) {
        double c = cos(pose[2]), s = sin(pose[2]);
        for (int ray = 0; ray < rays; ray++) {
            double right = c * cosines[ray] - s * sines[ray], up = s * cosines[ray] + c * sines[ray];
            double length = 0, stride;
            do {
                int row = (int)(pose[1] + length * up), column = (int)(pose[0] + length * right);
                length += stride = 0.5 * strides[row * columns + column];
            } while (stride > 0 && length < reach);
            sum += length < reach ? length : reach;
        }
    }
    return sum / count / rays;
}
