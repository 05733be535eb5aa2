// All that joins the game to its graph.
#pragma once

#include <arbitree.hpp>

#include <map>

#include "yard.hpp"

// These follow the `interface` in squad.json.
struct Target {
    int id;
    Point at;
    double distance, hp;
    int attackers;
};

struct Cover {
    Point at;
    double distance;
    bool taken;
};

struct Observation {
    Point at, posts[2], sound;
    double hp;
    Target targets[2];
    int target_count, yard;
    Cover covers[6];
    PathState path;
};

ARBITREE_CHOICE(PathState, "none", "pending", "ready")
ARBITREE_CHOICE(Op, "stand", "move", "path", "claim", "heal", "strike", "shoot", "slam", "look", "aim", "roar", "stagger")
ARBITREE_STRUCT(Point, ARBITREE_FIELD(x), ARBITREE_FIELD(y))
ARBITREE_STRUCT(Command, ARBITREE_FIELD(op), ARBITREE_FIELD(at), ARBITREE_FIELD(speed), ARBITREE_FIELD(target))
ARBITREE_STRUCT(Target, ARBITREE_FIELD(id), ARBITREE_FIELD(at), ARBITREE_FIELD(distance), ARBITREE_FIELD(hp),
                ARBITREE_FIELD(attackers))
ARBITREE_STRUCT(Cover, ARBITREE_FIELD(at), ARBITREE_FIELD(distance), ARBITREE_FIELD(taken))
ARBITREE_STRUCT(Observation, ARBITREE_FIELD(at), ARBITREE_FIELD(posts), ARBITREE_FIELD(hp), ARBITREE_FIELD(sound),
                ARBITREE_LIST(targets, target_count), ARBITREE_FIELD(covers), ARBITREE_FIELD(path), ARBITREE_FIELD(yard))

class Brains {
  public:
    Brains(Game &game, const std::string &graph, const std::string &options)
        : game_(game), agent_of_(game.size(), ARBITREE_NO_AGENT), host_(graph, options, functions()) {}

    arbitree::Host &host() { return host_; }

    // A guard near a thief decides ten times a second, and others half as often.
    void think() {
        std::vector<size_t> agents;
        std::vector<Observation> observations;
        std::vector<double> dts;
        for (size_t number = 0; number < game_.size(); number++) {
            follow_life(number);
            Guard &guard = game_.guard(number);
            const double dt = game_.now.time - guard.decided_at;
            if (!guard.is_alive || dt < (is_near_thief(number) ? 0.1 : 0.2)) continue;
            agents.push_back(agent_of_[number]);
            send_events(number);
            observations.push_back(observe(number));
            dts.push_back(dt);
            guard.decided_at = game_.now.time;
            guard.target = -1;
            guard.doing = {};
        }
        host_.tick(agents, observations, dts);
        for (size_t agent : agents) {
            for (const Command &command : host_.commands<Command>(agent)) game_.carry_out(guard_of_.at(agent), command);
        }
    }

    // Empty for a guard that is dead.
    std::string save(size_t guard) const { return agent_of_[guard] == ARBITREE_NO_AGENT ? "" : host_.save(agent_of_[guard]); }

    void load(size_t guard, const std::string &saved) {
        if (!saved.empty()) join(guard, host_.load(saved));
    }

  private:
    // Each lambda changes only its own agent's guard, so the host may call them on all cores.
    arbitree::Functions functions() {
        using arbitree::Call;
        using arbitree::Status;
        arbitree::Functions all;
        all.query("visible", [this](Call call) {
            static const arbitree::Path to = "arguments.0";
            return raycast(guard(call).at, call.get<Point>(to));
        });
        all.job(
            "find_path",
            [this](Call call) {
                game_.request_path(guard_of_.at(call.agent()));
                return 0;
            },
            [this](Call call, int64_t) { return guard(call).path == PathState::Ready ? Status::Success : Status::Running; },
            [this](Call call, int64_t) { guard(call).path = PathState::None; });
        return all;
    }

    Guard &guard(arbitree::Call call) { return game_.guard(guard_of_.at(call.agent())); }

    void join(size_t guard, size_t agent) {
        agent_of_[guard] = agent;
        guard_of_[agent] = guard;
    }

    // A guard has an agent for as long as it lives.
    void follow_life(size_t number) {
        static const char *const roles[] = {"guard", "archer", "brute"};
        const Guard &guard = game_.guard(number);
        if (guard.is_alive && agent_of_[number] == ARBITREE_NO_AGENT) {
            const std::string name = "yard " + std::to_string(number / 4) + ", post " + std::to_string(number % 4);
            join(number, host_.add_agent(roles[static_cast<int>(guard.role)], name.c_str()));
        } else if (!guard.is_alive && agent_of_[number] != ARBITREE_NO_AGENT) {
            host_.remove_agent(std::exchange(agent_of_[number], ARBITREE_NO_AGENT));
        }
    }

    void send_events(size_t number) {
        static const char *const names[] = {"noise", "hit", "stun"};
        Guard &guard = game_.guard(number);
        std::for_each_n(guard.events, std::exchange(guard.event_count, 0), [&](const Event &event) {
            host_.send(agent_of_[number], names[static_cast<int>(event.kind)]);
            guard.sound = event.at;
        });
    }

    bool is_near_thief(size_t number) {
        const Thief *thieves = game_.squad_of(number).thieves;
        return std::any_of(thieves, thieves + 2, [&](const Thief &it) { return distance(it.at, game_.guard(number).at) < 10; });
    }

    Observation observe(size_t number) {
        const Squad &squad = game_.squad_of(number);
        const Guard &me = game_.guard(number);
        const auto count_allies = [&](auto test) {
            const auto counts = [&](const Guard &other) { return &other != &me && other.is_alive && test(other); };
            return static_cast<int>(std::count_if(squad.guards, squad.guards + 4, counts));
        };
        Observation seen{};
        seen.at = me.at;
        seen.hp = me.hp;
        seen.path = me.path;
        seen.sound = me.sound;
        seen.yard = static_cast<int>(number / 4);
        std::copy_n(me.posts, 2, seen.posts);
        for (int id = 0; id < 2; id++) {
            const Thief &thief = squad.thieves[id];
            if (thief.hp <= 0 || distance(me.at, thief.at) >= 7 || !raycast(me.at, thief.at)) continue;
            const int attackers = count_allies([&](const Guard &other) { return other.target == id; });
            seen.targets[seen.target_count++] = {id, thief.at, distance(me.at, thief.at), thief.hp, attackers};
        }
        for (int cover = 0; cover < 6; cover++) {
            const bool is_taken = count_allies([&](const Guard &other) { return other.cover == cover; }) > 0;
            seen.covers[cover] = {COVERS[cover], distance(me.at, COVERS[cover]), is_taken};
        }
        return seen;
    }

    Game &game_;
    std::vector<size_t> agent_of_;
    std::map<size_t, size_t> guard_of_;
    // It is last, as closing it calls the lambdas, which use the members above.
    arbitree::Host host_;
};
