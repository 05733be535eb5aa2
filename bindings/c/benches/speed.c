/* The figures for C in docs/performance.md. Its arguments are a folder to write graphs into, and the path of wide.lua. */

#define _POSIX_C_SOURCE 200809L
#include <arbitree.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
  double x, y;
} World;

typedef enum { BT_WIDE, ARB_WIDE, BT_SCRIPT, IN_LUA, WORKS } Work;

static const arbitree_type *world_type, *int_type;
static const arbitree_path *command_path;
static arbitree_host *hosts[IN_LUA];
static lua_State *lua;
static int numbers[100];

static void require(bool holds) {
  if (!holds) {
    fprintf(stderr, "the benchmark has failed: %s\n", arbitree_error());
    exit(1);
  }
}

static bool holds(arbitree_call *call, void *number) {
  (void)call;
  return *(int *)number % 10 == 9;
}

static bool applies(arbitree_call *call, void *number) {
  (void)call;
  return *(int *)number >= 90;
}

static void offer(arbitree_call *call, void *number) {
  int command = *(int *)number % 10;
  arbitree_call_answer(call, int_type, &command);
}

static double cost(arbitree_call *call, void *user) {
  int command = 0;
  (void)user;
  arbitree_call_get(call, command_path, int_type, &command);
  return command;
}

static bool verify(arbitree_call *call, void *user) { return cost(call, user) != 0; }

static void write_children(FILE *file, const char *prefix) {
  for (int child = 0; child < 10; child++) {
    fprintf(file, "%s\"%s%d\"", child ? ", " : "\"children\": [", prefix, child);
  }
  fputs("]}", file);
}

static void write_graph(const char *path, Work work) {
  FILE *file = fopen(path, "w");
  require(file);
  fputs("{\"version\": 2, \"root\": \"root\", \"on_finish\": \"restart\", ", file);
  if (work == BT_SCRIPT) fputs("\"interface\": {\"observation\": {\"x\": \"float\", \"y\": \"float\"}}, ", file);
  fprintf(file, "\"nodes\": {\"root\": {\"type\": \"%s\", ", work == ARB_WIDE ? "priority" : "reactive_sequence");
  write_children(file, "n");
  for (int outer = 0; outer < 10; outer++) {
    char group[16];
    snprintf(group, sizeof group, "n%d", outer);
    fprintf(file, ", \"%s\": {\"type\": %s, ", group,
            work == ARB_WIDE ? "\"cost\", \"verifier\": \"verify\", \"estimator\": \"cost\"" : "\"reactive_fallback\"");
    write_children(file, group);
    for (int inner = 0; inner < 10; inner++) {
      fprintf(file, ", \"%s%d\": {\"type\": \"%s\", ", group, inner, work == ARB_WIDE ? "behavior" : "condition");
      if (work == BT_SCRIPT) {
        fprintf(file, "\"expr\": \"ctx.world.x * 2.0 + ctx.world.y < %s\"}", inner == 9 ? "2.5" : "1.5");
      } else {
        fprintf(file, "\"native\": \"leaf%d\"}", outer * 10 + inner);
      }
    }
  }
  if (work == ARB_WIDE) {
    fputs(", \"verify\": {\"type\": \"verifier\", \"native\": \"verify\"}", file);
    fputs(", \"cost\": {\"type\": \"estimator\", \"native\": \"cost\"}", file);
  }
  fputs("}}", file);
  fclose(file);
}

static arbitree_host *open_host(const char *folder, Work work) {
  char path[4096], names[100][16];
  arbitree_leaf leaves[102] = {[100] = {.name = "verify", .verify = verify}, {.name = "cost", .cost = cost}};
  for (int number = 0; number < 100; number++) {
    numbers[number] = number;
    snprintf(names[number], sizeof names[number], "leaf%d", number);
    leaves[number] = work == ARB_WIDE ? (arbitree_leaf){.applicable = applies, .command = offer} : (arbitree_leaf){.check = holds};
    leaves[number].name = names[number];
    leaves[number].user = &numbers[number];
  }
  snprintf(path, sizeof path, "%s/speed%d.json", folder, (int)work);
  write_graph(path, work);
  arbitree_host *host = arbitree_open_with(path, NULL, leaves, 102, NULL, 0);
  require(host);
  return host;
}

static void tick(Work work) {
  static const World world = {0.5, 1.0};
  if (work == IN_LUA) {
    lua_pushvalue(lua, -1);
    lua_call(lua, 0, 1);
    require(lua_toboolean(lua, -1));
    lua_pop(lua, 1);
  } else {
    require(arbitree_tick_agent(hosts[work], 0, 0.1, world_type, &world));
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
  enum { ROUNDS = 15, TICKS = 10000 };
  const char *names[] = {"bt-wide", "arb-wide", "bt-script", "bt-script in Lua"};
  const arbitree_field fields[] = {{.name = "x", .holds = arbitree_type_double(), .offset = offsetof(World, x)},
                                   {.name = "y", .holds = arbitree_type_double(), .offset = offsetof(World, y)}};
  world_type = arbitree_type_struct(fields, 2, sizeof(World));
  int_type = arbitree_type_int(sizeof(int), true);
  command_path = arbitree_resolve("command");
  lua = luaL_newstate();
  luaL_openlibs(lua);
  require(count == 3 && luaL_dofile(lua, arguments[2]) == LUA_OK);
  for (Work work = 0; work < IN_LUA; work++) hosts[work] = open_host(arguments[1], work);

  double best[WORKS];
  for (int turn = 0; turn < ROUNDS * WORKS; turn++) {
    Work work = turn % WORKS;
    double started = now();
    for (int each = 0; each < TICKS; each++) tick(work);
    double taken = (now() - started) / TICKS;
    if (turn < WORKS || taken < best[work]) best[work] = taken;
  }
  require(arbitree_number(hosts[ARB_WIDE], 0, "commands.0") == 1);
  require(!strcmp(arbitree_text(hosts[BT_WIDE], 0, "status"), "success"));
  require(!strcmp(arbitree_text(hosts[BT_SCRIPT], 0, "status"), "success"));
  for (Work work = 0; work < WORKS; work++) {
    printf("%-18s %6.2f µs, %5.2f times Lua's bt-script\n", names[work], best[work] * 1e6, best[work] / best[IN_LUA]);
  }
  for (Work work = 0; work < IN_LUA; work++) arbitree_close(hosts[work]);
  lua_close(lua);
}
