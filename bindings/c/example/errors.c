// Every misuse is an error with a cause, and the host goes on afterwards.
#include <arbitree.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static int failures;
static arbitree_host *host;
static const char *const LOW[] = {"{\"battery\": 5, \"range\": Infinity}"};

#define EXPECT(holds) expect(holds, __LINE__)
#define FAILS(has_failed, cause) EXPECT((has_failed) && strstr(arbitree_error(), cause))

static void expect(bool holds, int line) {
    if (!holds) {
        failures++;
        printf("line %d: the latest error is: %s\n", line, arbitree_error());
    }
}

static void misuse(arbitree_call *call, const char *function, void *user) {
    (void)user;
    if (strcmp(function, "command") != 0) return;
    FAILS(!arbitree_tick(host, LOW, 1), "in use");
    FAILS(!arbitree_close(host), "in use");
    arbitree_call_fail(call, "the dock is gone");
    FAILS(!arbitree_call_json(call, "wrold"), "world");
    FAILS(!arbitree_call_json(call, "command"), "`command` has no");
    EXPECT(isinf(arbitree_call_number(call, "world.range")));
    
    EXPECT(!arbitree_call_return(call, "1"));
}

static void misread(arbitree_call *call, const char *function, void *user) {
    (void)function, (void)user;
    arbitree_call_return(call, arbitree_call_number(call, "world.batery") > 50 ? "false" : "true");
}

static void relay(arbitree_call *call, const char *function, void *user) {
    if (strcmp(function, "command") != 0) return;
    *(double *)user = arbitree_call_number(call, "event.hit");
    EXPECT(arbitree_call_raise(call, "hit", "7") && arbitree_call_return(call, "{\"power\": 1.0}"));
}

int main(int count, char **arguments) {
    const char *graph = arguments[count - 1], *const broken[] = {"{battery"};
    const arbitree_native native = {"charge", "behavior", misuse, NULL}, odd = {"charge", "behaviour", misuse, NULL};
    FAILS(!arbitree_open(NULL, NULL, NULL, 0), "the path is NULL");
    FAILS(!arbitree_open("missing.json", NULL, NULL, 0), "missing.json");
    FAILS(!arbitree_open(graph, NULL, NULL, 0), "charge");
    FAILS(!arbitree_open(graph, NULL, &odd, 1), "`behaviour`");
    FAILS(!arbitree_open(graph, "{\"sead\": 1}", &native, 1), "`sead`");
    FAILS(!arbitree_tick(NULL, LOW, 1), "the host is NULL");

    host = arbitree_open(graph, "{\"trace\": true, \"serve\": \"127.0.0.1:0\"}", &native, 1);
    FAILS(!arbitree_tick(host, broken, 1), "observation 0 is no JSON");
    FAILS(!arbitree_tick(host, NULL, 0), "0 observations for 1");
    EXPECT(arbitree_tick(host, LOW, 1));
    EXPECT(strcmp(arbitree_json(host, 0, "commands"), "[{\"power\":-4.0}]") == 0);
    EXPECT(strstr(arbitree_json(host, 0, "health"), "the dock is gone"));
    EXPECT(arbitree_number(host, 0, "trace.nodes.patrol.active") == 1);
    EXPECT(strncmp(arbitree_text(host, 0, "address"), "127.0.0.1:", 10) == 0);
    EXPECT(arbitree_set(host, 0, "goal", "[1, 2]") && arbitree_number(host, 0, "board.goal.1") == 2);
    FAILS(isnan(arbitree_number(host, 0, "status")), "is no number");
    FAILS(!arbitree_json(host, 1, "commands"), "no agent 1");
    FAILS(!arbitree_draw(host, "[1]"), "no shape");
    EXPECT(arbitree_reload(host) && arbitree_close(host) && arbitree_close(NULL));
    
    const arbitree_native careless = {"charge", "behavior", misread, NULL};
    host = arbitree_open(graph, NULL, &careless, 1);
    EXPECT(arbitree_tick(host, LOW, 1) && arbitree_number(host, 0, "commands.0.power") == -4);
    EXPECT(arbitree_number(host, 0, "health.ok") == 0);
    EXPECT(strstr(arbitree_json(host, 0, "health.flags"), "`world.batery` is no number: it is missing"));
    EXPECT(arbitree_close(host));

    double hit = 0;
    const arbitree_native relaying = {"charge", "behavior", relay, &hit};
    host = arbitree_open(graph, NULL, &relaying, 1);
    FAILS(!arbitree_send_json(host, 1, "hit", NULL), "no agent 1");
    EXPECT(arbitree_send_json(host, 0, "hit", "3") && arbitree_tick(host, LOW, 1) && hit == 3);
    EXPECT(arbitree_tick(host, LOW, 1) && hit == 7);
    EXPECT(arbitree_close(host));
    return failures != 0;
}
