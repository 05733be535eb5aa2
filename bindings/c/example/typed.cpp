// Checks of arbitree.hpp, and of the calls without JSON that it stands on. `typed FOLDER`
#include <arbitree.hpp>

#include <cstring>
#include <fstream>

using arbitree::Call;
using arbitree::Status;

enum class Mood : unsigned char { Calm, Angry };
ARBITREE_CHOICE(Mood, "calm", "angry")

struct Point {
    float x;
    double y;
};
ARBITREE_STRUCT(Point, ARBITREE_FIELD(x), ARBITREE_FIELD(y))

struct Everything {
    bool flag, has_goal;
    signed char small;
    uint64_t large;
    Mood mood;
    const char *text;
    Point goal, points[3];
    short count, grid[2][2];
};
ARBITREE_STRUCT(Everything, ARBITREE_FIELD(flag), ARBITREE_FIELD(small), ARBITREE_FIELD(large), ARBITREE_FIELD(mood),
                ARBITREE_FIELD(text), ARBITREE_OPTIONAL(goal, has_goal), ARBITREE_LIST(points, count), ARBITREE_FIELD(grid))

static int failures;
static std::string folder;

#define EXPECT(holds) expect(holds, __LINE__)
#define THROWS(statement, cause) expect(throws([&] { statement; }, cause), __LINE__)

static void expect(bool holds, int line) {
    if (!holds) {
        failures++;
        std::printf("line %d: the latest error is: %s\n", line, arbitree_error());
    }
}

static bool throws(const std::function<void()> &statement, const char *cause) {
    try {
        statement();
    } catch (const arbitree::Error &error) {
        return std::strstr(error.what(), cause);
    }
    return false;
}

static std::string graph(const std::string &nodes, const std::string &more = "") {
    std::ofstream(folder + "/typed.json") << R"({"version": 2, "root": "top", )" << more << R"("nodes": {)" << nodes << "}}";
    return folder + "/typed.json";
}

static void values_go_both_ways() {
    arbitree::Host host(graph(R"("top": {"type": "behavior", "expr": "ctx.world"})"));
    Everything sent{true, false, -5, 1ull << 40, Mood::Angry, "é", {}, {{1, 2}, {3, 4}, {}}, 2, {{1, 2}, {3, -4}}};
    host.tick(0, sent);
    EXPECT(std::string(host.get<arbitree::Json>(0, "commands.0").text) ==
           R"({"flag":true,"goal":null,"grid":[[1,2],[3,-4]],"large":1099511627776,"mood":"angry",)"
           R"("points":[{"x":1.0,"y":2.0},{"x":3.0,"y":4.0}],"small":-5,"text":"é"})");
    const Everything back = host.commands<Everything>(0).at(0);
    EXPECT(back.small == -5 && back.large == sent.large && back.mood == Mood::Angry && !back.has_goal);
    EXPECT(back.count == 2 && back.points[1].y == 4 && back.grid[1][1] == -4 && std::string(back.text) == "é");

    THROWS(host.commands<Point>(0), "`command` has the field `flag`, which its struct lacks");
    THROWS(host.get<unsigned>(0, "commands.0.small"), "is -5, which its integer type cannot hold");
    THROWS(host.get<Mood>(0, "commands.0.text"), "is no name of its choice");
    sent.count = 4;
    THROWS(host.tick(0, sent), "`observation.points` has a count of 4, and room for 3");
    EXPECT(host.commands<Everything>(0).empty());
    THROWS(host.tick(7, Point{}), "there is no agent 7");
    THROWS(host.tick(0, Point{}, -0.5), "`dt`");
    host.set(0, "board.name", "Rex");
    EXPECT(host.get<std::string>(0, "board.name") == "Rex");
    THROWS(host.set(0, "name", 1), "name a key");
}

static void a_job_starts_once_it_has_passed_and_is_cancelled_once() {
    std::string log;
    arbitree::Functions functions;
    const auto start = [&](Call call) { return log += "start " + call.get<std::string>("command") + ";", 7; };
    const auto cancel = [&](Call call, int64_t ticket) {
        log += "cancel " + std::to_string(ticket) + ";";
        call.emit("brake");
    };
    functions.job("go", start, [](Call, int64_t) { return Status::Running; }, cancel).commands([](Call) { return "dock"; });
    functions.verifier("safe", [](Call call) {
        call.answer("it is blocked");
        return call.get<bool>("world") || call.get<std::string>("command") != "dock";
    });
    const std::string path = graph(R"(
        "top": {"type": "priority", "verifier": "safe", "children": ["go", {"node": "stop", "last_resort": true}]},
        "safe": {"type": "verifier", "native": "safe"}, "go": {"type": "action", "native": "go"},
        "stop": {"type": "behavior", "expr": "\"stop\""})");
    {
        arbitree::Host host(path, R"({"trace": true})", functions);
        for (int tick = 0; tick < 3; tick++) host.tick(0, false);
        EXPECT(log.empty() && host.get<std::string>(0, "trace.nodes.go.reason") == "it is blocked");
        for (int tick = 0; tick < 3; tick++) host.tick(0, true);
        const std::string saved = host.save(0);
        host.remove_agent(0);
        EXPECT(log == "start dock;cancel 7;" && host.commands<std::string>(0) == std::vector<std::string>{"brake"});
        THROWS(host.load(saved.substr(0, saved.size() - 1)), "damaged");
        EXPECT(host.load(saved) == 0);
    }
    EXPECT(log == "start dock;cancel 7;cancel 7;");
}

static void an_exception_costs_only_its_own_agent() {
    arbitree::Functions functions;
    functions.action("count", [](Call call) {
        if (call.agent() == 1) throw std::runtime_error("out of order");
        call.set("this", call.has("this") ? call.get<int>("this") + 1 : 0);
        call.emit(call.get<int>("this"));
        return Status::Success;
    });
    functions.query("twice", [](Call call) { return 2 * call.get<int>("arguments.0") + call.agent(); });
    arbitree::Host host(graph(R"("top": {"type": "sequence", "children": ["count", "ask"]},
                                 "count": {"type": "action", "native": "count"},
                                 "ask": {"type": "action", "expr": "ctx.emit(ctx.world.twice(10)); Status::Success"})",
                              R"json("on_finish": "restart", "interface": {"queries": {"twice(n: int)": "int"}},)json"),
                        R"({"roles": ["a", "b", "c"]})", functions);
    for (int tick = 0; tick < 2; tick++) host.tick({2, 1, 0}, std::vector<Point>(3));
    EXPECT(host.commands<int>(2) == (std::vector{1, 22}) && host.commands<int>(1).empty());
    EXPECT(host.get<std::string>(1, "severity") == "degraded" && host.get<std::string>(0, "severity") == "ok");
    EXPECT(host.get<std::string>(0, "health.flags.0.cause") == "out of order");
    host.reset_agent(2);
    host.tick(2, Point{});
    EXPECT(host.commands<int>(2) == (std::vector{0, 22}));
}

int main(int count, char **arguments) {
    folder = arguments[count - 1];
    values_go_both_ways();
    a_job_starts_once_it_has_passed_and_is_cancelled_once();
    an_exception_costs_only_its_own_agent();
    return failures != 0;
}
