/* One life on the trails in plain scalar C: a peer for benchmarks/trails.py.
 *
 * It uses what a C programmer would: float arithmetic, the indices of the 16 active inputs
 * instead of 48 products, only the picked macro action's actor, and a small fast generator. */
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { SIZE = 500, POINTS = 16, COLOURS = 3, INPUTS = POINTS * COLOURS, TRAILS = 2, LINE = 1024 };
static const float PI = 3.14159265f;

typedef struct { float x, y, cos, sin, heading; } Pose;
typedef struct { int on[POINTS]; } Retina;
typedef struct { float w[INPUTS]; } Unit;
typedef struct { Unit turn, speed; } Actor;
typedef struct { float turn, speed; } Action;

static float uniform(uint64_t *state) { /* xorshift64* */
    *state ^= *state >> 12, *state ^= *state << 25, *state ^= *state >> 27;
    return (*state * 0x2545F4914F6CDD1DULL >> 40) * 0x1p-24f;
}

static float clip(float x, float low, float high) { return x < low ? low : x > high ? high : x; }

static float output(const Unit *unit, const Retina *x) {
    float sum = 0;
    for (int p = 0; p < POINTS; p++) sum += unit->w[x->on[p]];
    return 1 / (1 + expf(-sum));
}

static void teach(Unit *unit, float error, float out, const Retina *x) {
    float step = 0.1f * error * out * (1 - out);
    for (int p = 0; p < POINTS; p++) unit->w[x->on[p]] += step;
}

static Action intend(const Actor *actor, const Retina *x) {
    return (Action){output(&actor->turn, x), output(&actor->speed, x)};
}

static Action explore(Action o, uint64_t *random) {
    float radius = 0.3f * sqrtf(-2 * logf(1 - uniform(random))), angle = 2 * PI * uniform(random);
    return (Action){clip(o.turn + radius * cosf(angle), 0, 1),
                    clip(o.speed + radius * sinf(angle), 0, 1)};
}

static void teach_actor(Actor *actor, float s, Action a, Action o, const Retina *x) {
    teach(&actor->turn, s * (a.turn - o.turn), o.turn, x);
    teach(&actor->speed, s * (a.speed - o.speed), o.speed, x);
}

static Pose random_pose(uint64_t *random) {
    float x = 20 + 460 * uniform(random), y = 20 + 460 * uniform(random);
    float heading = 2 * PI * uniform(random);
    return (Pose){x, y, cosf(heading), sinf(heading), heading};
}

static void move(Pose *pose, Action a) {
    pose->heading += (a.turn - 0.5f) * PI / 3;
    if (pose->heading > PI) pose->heading -= 2 * PI;
    if (pose->heading < -PI) pose->heading += 2 * PI;
    pose->cos = cosf(pose->heading), pose->sin = sinf(pose->heading);
    pose->x = clip(pose->x + 10 * a.speed * pose->cos, 20, SIZE - 20);
    pose->y = clip(pose->y + 10 * a.speed * pose->sin, 20, SIZE - 20);
}

static Retina sense(const uint8_t *floor, const Pose *pose) {
    Retina x;
    for (int p = 0; p < POINTS; p++) {
        float ahead = 25 + 10 * (p / 4), left = -15 + 10 * (p % 4);
        float px = pose->x + ahead * pose->cos - left * pose->sin;
        float py = pose->y + ahead * pose->sin + left * pose->cos;
        int inside = px >= 0 && px < SIZE && py >= 0 && py < SIZE;
        x.on[p] = COLOURS * p + (inside ? floor[(int)py * SIZE + (int)px] : 0);
    }
    return x;
}

static int touches(const Pose *pose, const float *target) {
    float dx = target[0] - pose->x, dy = target[1] - pose->y;
    float beyond = dx * pose->cos + dy * pose->sin - 60;
    float aside = fabsf(dy * pose->cos - dx * pose->sin) - 20;
    return beyond * beyond + aside * aside <= 30 * 30;
}

static void childhood(const uint8_t *floor, const Unit *genes, int cycles, Actor *actor,
                      uint64_t *random) {
    Unit evaluator = {0};
    Pose pose = random_pose(random);
    Retina last_x = {0};
    Action last_a = {0}, last_o = {0};
    float last_v = 0;
    for (int cycle = 0; cycle < cycles; cycle++) {
        Retina x = sense(floor, &pose);
        Action o = intend(actor, &x), a = explore(o, random);
        float v = output(&evaluator, &x);
        if (cycle > 0) {
            float s = output(genes, &x) * last_a.speed + 10 * (0.9f * v - last_v);
            teach(&evaluator, s, last_v, &last_x);
            teach_actor(actor, s, last_a, last_o, &last_x);
        }
        move(&pose, a);
        last_x = x, last_a = a, last_o = o, last_v = v;
    }
}

/* Return the targets reached in the last quarter of one trail's turn. */
static int adulthood(const uint8_t *floor, const float *line, int cycles, Actor *actors,
                     Pose *pose, uint64_t *random) {
    Unit evaluator = {0}, macro_actor[TRAILS + 1] = {0};
    memset(&actors[TRAILS], 0, sizeof(Actor));
    const float *target = line + 2 * (int)(LINE * uniform(random));
    Retina last_x = {0};
    Action last_a = {0}, last_o = {0};
    float last_v = 0, last_m = 0;
    int last_k = 0, reached = 0;
    for (int cycle = 0; cycle < cycles; cycle++) {
        Retina x = sense(floor, pose);
        float m[TRAILS + 1], total = 0, v = output(&evaluator, &x);
        for (int k = 0; k <= TRAILS; k++) total += m[k] = output(&macro_actor[k], &x);
        float left = total * uniform(random);
        int k = 0;
        while (k < TRAILS && (left -= m[k]) >= 0) k++;
        Action o = intend(&actors[k], &x), a = k == TRAILS ? explore(o, random) : o;
        int reward = touches(pose, target);
        if (reward) target = line + 2 * (int)(LINE * uniform(random));
        if (cycle >= cycles - cycles / 4) reached += reward;
        if (cycle > 0) {
            float s = reward + 10 * (0.9f * v - last_v);
            teach(&evaluator, s, last_v, &last_x);
            teach(&macro_actor[last_k], s, last_m, &last_x);
            if (last_k == TRAILS) teach_actor(&actors[TRAILS], s, last_a, last_o, &last_x);
        }
        move(pose, a);
        last_x = x, last_a = a, last_o = o, last_v = v, last_m = m[k], last_k = k;
    }
    return reached;
}

/* Return the fitness. `floor` is [y][x], `lines` [trail][point][x, y], `genes` [trail][input]. */
double live(const uint8_t *floor, const float *lines, const Unit *genes, int child_cycles,
            int adult_cycles, int life) {
    uint64_t random = 0x9E3779B97F4A7C15ULL * (life + 1);
    Actor actors[TRAILS + 1] = {0};
    for (int k = 0; k < TRAILS; k++) childhood(floor, &genes[k], child_cycles, &actors[k], &random);
    Pose pose = random_pose(&random);
    int reached = 0;
    for (int trail = 0; trail < TRAILS; trail++)
        reached += adulthood(floor, lines + 2 * LINE * trail, adult_cycles, actors, &pose, &random);
    return reached / (TRAILS * (adult_cycles / 4) * 0.02);
}
