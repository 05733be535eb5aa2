// Two robots on one graph, with a behavior in C++. `patrol GRAPH [OPTIONS]`
#include <arbitree.h>

#include <cstdio>
#include <memory>
#include <string>

struct Robot {
    double battery;
    int charges;
};

static void charge(arbitree_call *call, const char *name, void *user) {
    const std::string function = name;
    const double battery = arbitree_call_number(call, "world.battery");
    if (function == "applicable") {
        arbitree_call_return(call, battery < arbitree_call_number(call, "params.low") ? "true" : "false");
    } else if (function == "committed") {
        arbitree_call_return(call, battery < 90 ? "true" : "false");
    } else if (function == "gain_control") {
        static_cast<Robot *>(user)[static_cast<int>(arbitree_call_number(call, "agent"))].charges++;
    } else if (function == "command") {
        arbitree_call_return(call, R"({"power": 10.0})");
    }
}

static int fail() {
    std::fprintf(stderr, "%s\n", arbitree_error());
    return 1;
}

int main(int count, char **arguments) {
    Robot robots[] = {{100, 0}, {30, 0}};
    const arbitree_native natives[] = {{"charge", "behavior", charge, robots}};
    const char *options = count > 2 ? arguments[2] : R"({"roles": ["robot", "robot"]})";
    const std::unique_ptr<arbitree_host, decltype(&arbitree_close)> host(
        arbitree_open(count > 1 ? arguments[1] : "patrol.json", options, natives, 1), arbitree_close);
    if (!host) return fail();

    for (int tick = 0; tick < 70; tick++) {
        std::string seen[2];
        for (int agent : {0, 1}) seen[agent] = "{\"battery\": " + std::to_string(robots[agent].battery) + "}";
        const char *observations[] = {seen[0].c_str(), seen[1].c_str()};
        if (!arbitree_tick(host.get(), observations, 2)) return fail();
        for (int agent : {0, 1}) robots[agent].battery += arbitree_number(host.get(), agent, "commands.0.power");
    }
    for (int agent : {0, 1}) std::printf("Robot %d has charged %d times.\n", agent, robots[agent].charges);
}
