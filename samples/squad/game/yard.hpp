// A small stealth game without a picture. It knows nothing of Arbitree. All its state is plain data, so a save is a copy.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

struct Point {
    double x, y;
};

enum class Role { Guard, Archer, Brute };
enum class EventKind { Noise, Hit, Stun };
enum class Op { Stand, Move, Path, Claim, Heal, Strike, Shoot, Slam, Look, Aim, Roar, Stagger };
enum class PathState { None, Pending, Ready };

struct Command {
    Op op;
    Point at;
    double speed;
    int target;
};

struct Event {
    EventKind kind;
    Point at;
};

struct Thief {
    Point at, goal;
    double hp;
};

struct Guard {
    bool is_alive;
    Role role;
    Point at, posts[2];
    double hp, respawn_at;
    // What has happened since it last decided.
    Event events[8];
    int event_count;
    // Where the last of those came from.
    Point sound;
    // The thief that it attacks and the cover that it has claimed, or -1.
    int target, cover;
    PathState path;
    double path_ready_at;
    // It goes on with this until it decides anew.
    Command doing;
    double decided_at;
};

// Each squad has a yard of its own.
struct Squad {
    Guard guards[4];
    Thief thieves[2];
};

struct Wall {
    double x, y, width, height;
};

constexpr Wall WALLS[] = {{10, 5, 2, 5}, {18, 13, 5, 2}, {27, 5, 2, 5}};
constexpr Point COVERS[] = {{9, 7.5}, {13, 7.5}, {20.5, 12}, {20.5, 16}, {26, 7.5}, {30, 7.5}};
constexpr Point POSTS[4][2] = {{{4, 2.5}, {16, 2.5}}, {{15, 11}, {25, 11}}, {{22, 2.5}, {36, 2.5}}, {{33, 12}, {33, 5}}};
constexpr Role ROLES[] = {Role::Guard, Role::Guard, Role::Archer, Role::Brute};
constexpr Thief NEW_THIEF = {{2, 21}, {2, 21}, 100};

inline double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

inline bool is_in_wall(Point at) {
    return std::any_of(std::begin(WALLS), std::end(WALLS), [&](const Wall &wall) {
        return at.x > wall.x && at.x < wall.x + wall.width && at.y > wall.y && at.y < wall.y + wall.height;
    });
}

inline bool raycast(Point from, Point to) {
    for (int step = 1; step < 10; step++) {
        if (is_in_wall({from.x + (to.x - from.x) * step / 10, from.y + (to.y - from.y) * step / 10})) return false;
    }
    return true;
}

// One step towards `to`, sliding along walls.
inline Point moved(Point at, Point to, double step) {
    const double gap = distance(at, to);
    if (gap <= step) return to;
    const Point next = {at.x + (to.x - at.x) / gap * step, at.y + (to.y - at.y) / gap * step};
    if (!is_in_wall(next)) return next;
    return is_in_wall({at.x, next.y}) ? Point{at.x + step, at.y} : Point{at.x, at.y + step};
}

struct Game {
    struct Counters {
        double time = 0;
        uint64_t dice = 1, deaths = 0, thieves_caught = 0;
    } now;
    std::vector<Squad> squads;

    // The guards spawn in the first frame.
    explicit Game(size_t guards) : squads((guards + 3) / 4, Squad{{}, {NEW_THIEF, NEW_THIEF}}) {}

    size_t size() const { return squads.size() * 4; }
    Squad &squad_of(size_t guard) { return squads[guard / 4]; }
    Guard &guard(size_t number) { return squad_of(number).guards[number % 4]; }

    double random() {
        now.dice = now.dice * 6364136223846793005u + 1442695040888963407u;
        return static_cast<double>(now.dice >> 11) / 9007199254740992.0;
    }

    static void tell(Squad &squad, Event event, double radius) {
        for (Guard &guard : squad.guards) {
            const bool hears = guard.is_alive && distance(guard.at, event.at) < radius;
            if (hears && guard.event_count < 8) guard.events[guard.event_count++] = event;
        }
    }

    void request_path(size_t number) {
        guard(number).path = PathState::Pending;
        guard(number).path_ready_at = now.time + 0.3 + 0.1 * static_cast<double>(number % 5);
    }

    void carry_out(size_t number, const Command &command) {
        Squad &squad = squad_of(number);
        Guard &me = guard(number);
        switch (command.op) {
        case Op::Claim:
            for (int cover = 0; cover < 6; cover++) {
                if (distance(COVERS[cover], command.at) < 0.1) me.cover = cover;
            }
            break;
        case Op::Strike:
        case Op::Shoot:
        case Op::Slam:
            me.target = command.target;
            squad.thieves[command.target & 1].hp -= command.op == Op::Slam ? 15 : 4;
            break;
        default: me.doing = command;
        }
    }

    // One frame, of 8 to 33 ms.
    void advance() {
        const double dt = 0.008 + 0.025 * random();
        now.time += dt;
        for (size_t number = 0; number < size(); number++) advance_guard(number, dt);
        for (Squad &squad : squads) {
            for (Thief &thief : squad.thieves) advance_thief(squad, thief, dt);
        }
    }

  private:
    void advance_guard(size_t number, double dt) {
        Guard &me = guard(number);
        const auto &posts = POSTS[number % 4];
        if (!me.is_alive && now.time >= me.respawn_at) {
            me = {true, ROLES[number % 4], posts[0], {posts[0], posts[1]}, 100, 0, {}, 0, {}, -1, -1, PathState::None, 0, {}, now.time};
        }
        if (!me.is_alive) return;
        if (me.path == PathState::Pending && now.time >= me.path_ready_at) me.path = PathState::Ready;
        if (me.doing.op == Op::Move) me.at = moved(me.at, me.doing.at, me.doing.speed * dt);
        if (me.doing.op == Op::Heal) me.hp = std::min(100.0, me.hp + 15 * dt);
    }

    void advance_thief(Squad &squad, Thief &thief, double dt) {
        if (thief.hp <= 0) {
            thief = NEW_THIEF;
            now.thieves_caught++;
        }
        if (distance(thief.at, thief.goal) < 0.5 && random() < dt) thief.goal = {40 * random(), 23 * random()};
        thief.at = moved(thief.at, thief.goal, 5 * dt);
        if (random() < 0.1 * dt) tell(squad, {EventKind::Noise, thief.goal}, 10);
        if (random() < 0.05 * dt) tell(squad, {EventKind::Stun, thief.at}, 4);
        for (Guard &guard : squad.guards) {
            if (!guard.is_alive || distance(guard.at, thief.at) > 3 || random() > 0.7 * dt) continue;
            if (guard.event_count < 8) guard.events[guard.event_count++] = {EventKind::Hit, thief.at};
            guard.hp -= 35;
            if (guard.hp <= 0) {
                guard.is_alive = false;
                guard.respawn_at = now.time + 1;
                now.deaths++;
            }
        }
    }
};
