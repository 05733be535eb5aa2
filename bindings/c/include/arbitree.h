// Arbitree graphs inside a program in C or C++. This file is generated from the crate beside it.
//
// - Text is UTF-8 and ends in a zero. The library copies what you pass.
// - A function that fails returns false, NULL, NaN or ARBITREE_NO_AGENT, and arbitree_error() says why.
// - You free a host with arbitree_close(), and nothing else. Text from a host is valid until its next tick, and
//   text from a call until the callback returns.
// - Any thread may use a host, one at a time. No exception or longjmp may leave a callback.

#ifndef ARBITREE_H
#define ARBITREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What a function that returns an agent's number gives if it fails.
#define ARBITREE_NO_AGENT SIZE_MAX

// In place of a `dt`: the option `dt` holds. Without that, a graph that uses time refuses to tick.
#define ARBITREE_NO_DT -1.0

#define ARBITREE_SUCCESS 1

#define ARBITREE_FAILURE 2

#define ARBITREE_RUNNING 3

// A graph with its agents.
typedef struct arbitree_host arbitree_host;

// One call of a leaf or a query. It is valid until the callback returns.
typedef struct arbitree_call arbitree_call;

// A path that has been read once. It is valid until the program ends, for all hosts and threads.
typedef struct arbitree_path arbitree_path;

// Describes a type of yours. It is valid until the program ends, for all hosts and threads.
typedef struct arbitree_type arbitree_type;

// `function` is that of a script: `applicable`, `command`, `tick` and so on. For one that the leaf does not need,
// return without an answer.
typedef void (*arbitree_callback)(struct arbitree_call *call, const char *function, void *user);

// A leaf for the nodes that say `"native": name`.
typedef struct arbitree_native {
  const char *name;
  // `behavior`, `verifier`, `estimator`, `condition`, `action` or `control`
  const char *node_type;
  arbitree_callback callback;
  // It is passed to the callback, and must be valid until the host is closed.
  void *user;
} arbitree_native;

// A leaf with one function for each question, as a script has them. The others are NULL. It has one of `command`, `verify`,
// `cost`, `check`, `tick` and `next`, which says its type, or it is a job: an action with `start` and `poll`.
typedef struct arbitree_leaf {
  const char *name;
  // It is passed to each function, and must be valid until the host is closed.
  void *user;
  bool (*applicable)(struct arbitree_call *call, void *user);
  bool (*committed)(struct arbitree_call *call, void *user);
  void (*gain_control)(struct arbitree_call *call, void *user);
  void (*lose_control)(struct arbitree_call *call, void *user);
  // It gives the command with arbitree_call_answer(). That of a job is what verifiers judge before it starts.
  void (*command)(struct arbitree_call *call, void *user);
  // Before it returns false, it may give a reason as its answer.
  bool (*verify)(struct arbitree_call *call, void *user);
  double (*cost)(struct arbitree_call *call, void *user);
  bool (*check)(struct arbitree_call *call, void *user);
  // It returns ARBITREE_SUCCESS, ARBITREE_FAILURE or ARBITREE_RUNNING.
  int (*tick)(struct arbitree_call *call, void *user);
  void (*halt)(struct arbitree_call *call, void *user);
  // It gives a child's index or a status's name as its answer.
  void (*next)(struct arbitree_call *call, void *user);
  // It starts the work, and returns a ticket of your choice, which a saved agent holds.
  int64_t (*start)(struct arbitree_call *call, void *user);
  // It is asked in each tick from the start on, and returns a status.
  int (*poll)(struct arbitree_call *call, int64_t ticket, void *user);
  // It is called once for work that has started and not ended.
  void (*cancel)(struct arbitree_call *call, int64_t ticket, void *user);
} arbitree_leaf;

// The function behind `ctx.world.NAME(…)`. It reads `arguments.0` and so on, and gives an answer.
typedef struct arbitree_query {
  const char *name;
  void (*answer)(struct arbitree_call *call, void *user);
  void *user;
} arbitree_query;

// A member of a struct.
typedef struct arbitree_field {
  const char *name;
  const struct arbitree_type *holds;
  size_t offset;
  // NULL, or the type of a second member, at `guard_offset`. A bool says whether this member is there, and an integer
  // how many items of this array are in use.
  const struct arbitree_type *guard;
  size_t guard_offset;
} arbitree_field;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Decides for every agent, with the option `dt`. `observations` has JSON for each, in the order of their numbers.
bool arbitree_tick(const struct arbitree_host *host,
                   const char *const *observations,
                   size_t count);

// Decides for one agent, `dt` seconds after its last tick.
bool arbitree_tick_json(const struct arbitree_host *host,
                        size_t agent,
                        double dt,
                        const char *observation);

// As arbitree_tick_json(), with an observation of the type `holds`.
bool arbitree_tick_agent(const struct arbitree_host *host,
                         size_t agent,
                         double dt,
                         const struct arbitree_type *holds,
                         const void *observation);

// Decides for `count` agents. `agents`, `dts` and `observations` are arrays with an item for each. `dts` may be NULL.
// If an observation is wrong, this fails, that agent has no commands, and the others decide all the same.
// Many agents decide on all cores, unless there are leaves or queries of yours and the option `thread_safe` is not set.
bool arbitree_tick_agents(const struct arbitree_host *host,
                          size_t count,
                          const size_t *agents,
                          const double *dts,
                          const struct arbitree_type *holds,
                          const void *observations);

// Returns the new agent's number, which is the lowest that is free. The editor finds it by `role` and `name`, which may be NULL.
size_t arbitree_add_agent(const struct arbitree_host *host,
                          const char *role,
                          const char *name);

// Halts what runs in the agent, and frees its number. Until the next tick, removal or reset, its commands are those of its halting.
bool arbitree_remove_agent(const struct arbitree_host *host,
                           size_t agent);

// As arbitree_remove_agent(), but the agent starts anew.
bool arbitree_reset_agent(const struct arbitree_host *host, size_t agent);

// The agent's whole state, as `*size` bytes. They are valid until the next call of this function.
const void *arbitree_save(const struct arbitree_host *host, size_t agent, size_t *size);

// Adds an agent that goes on from what arbitree_save() has given. Returns its number: the one that it had, if that is free.
size_t arbitree_load(const struct arbitree_host *host,
                     const void *bytes,
                     size_t size);

// Gives an agent an event for its next tick. `json` is its data, or NULL for none.
bool arbitree_send_json(const struct arbitree_host *host,
                        size_t agent,
                        const char *name,
                        const char *json);

// As arbitree_send_json(), with data of the type `holds`.
bool arbitree_send(const struct arbitree_host *host,
                   size_t agent,
                   const char *name,
                   const struct arbitree_type *holds,
                   const void *data);

// Why this thread's latest failed call has failed. It is valid until the next one fails.
const char *arbitree_error(void);

// The number of the agent that the call is for.
size_t arbitree_call_agent(struct arbitree_call *call);

// What the leaf sees, as JSON. `path` starts with `world`, `params`, `board.KEY`, `event.NAME`, `this`, `node`, `agent`, `tick`, `time` or
// `children`, or with an argument of the function: `command`, `active` or `last`. A query has `arguments.0` and so on.
// What is not there is `null`. If a read fails, so does the leaf, so read a field that may be missing with this function.
const char *arbitree_call_json(struct arbitree_call *call,
                               const char *path);

// As arbitree_call_json(), for a string, without its quotes.
const char *arbitree_call_text(struct arbitree_call *call, const char *path);

// As arbitree_call_json(), for a number. True is 1 and false is 0.
double arbitree_call_number(struct arbitree_call *call, const char *path);

// Whether there is a value at `path`. `this` has none at first.
bool arbitree_call_has(struct arbitree_call *call, const struct arbitree_path *path);

// As arbitree_call_json(), into data of the type `holds`.
bool arbitree_call_get(struct arbitree_call *call,
                       const struct arbitree_path *path,
                       const struct arbitree_type *holds,
                       void *data);

// Writes `board.KEY`, or `this`: the node's own state, which a saved agent holds.
bool arbitree_call_put(struct arbitree_call *call,
                       const struct arbitree_path *path,
                       const struct arbitree_type *holds,
                       const void *data);

// As arbitree_call_return(), with data of the type `holds`.
bool arbitree_call_answer(struct arbitree_call *call,
                          const struct arbitree_type *holds,
                          const void *data);

// As arbitree_call_emit(), with data of the type `holds`.
bool arbitree_call_send(struct arbitree_call *call,
                        const struct arbitree_type *holds,
                        const void *data);

// Gives the function's answer: what a script would return, as JSON. A status needs its quotes: "\"running\"".
bool arbitree_call_return(struct arbitree_call *call,
                          const char *json);

// Makes the call an error, which costs the leaf's option this tick.
void arbitree_call_fail(struct arbitree_call *call, const char *message);

// Adds a command. If this or any other write or answer fails, so does the leaf.
bool arbitree_call_emit(struct arbitree_call *call, const char *json);

// Makes an event for the agent's next tick. `json` is its data, or NULL for none. It is undone if the option loses.
bool arbitree_call_raise(struct arbitree_call *call,
                         const char *name,
                         const char *json);

// Writes the blackboard. It is undone if the option loses.
bool arbitree_call_set(struct arbitree_call *call, const char *key, const char *json);

// Explains the call's result in the debugger.
bool arbitree_call_note(struct arbitree_call *call, const char *note);

// A number from 0 to below 1, which the same seed gives again.
double arbitree_call_random(struct arbitree_call *call);

// Loads the graph at `path`. `options` is NULL, or a JSON object with any of `seed`, `roles`, `dt`, `reload`, `serve`,
// `token`, `allow_control`, `record`, `record_last`, `trace` and `thread_safe`.
struct arbitree_host *arbitree_open(const char *path,
                                    const char *options,
                                    const struct arbitree_native *natives,
                                    size_t native_count);

// As arbitree_open(), with leaves that have a function for each question, and with the queries of the graph's interface.
struct arbitree_host *arbitree_open_with(const char *path,
                                         const char *options,
                                         const struct arbitree_leaf *leaves,
                                         size_t leaf_count,
                                         const struct arbitree_query *queries,
                                         size_t query_count);

// Halts what runs, ends the recording, stops serving, and frees the host. It fails from within a callback. NULL does no harm.
bool arbitree_close(struct arbitree_host *host);

// Sets a figure for the editor to show and plot.
bool arbitree_metric(const struct arbitree_host *host, const char *name, double number);

// Sets the picture for the next ticks. `json` is a drawing, as a simulator sends one.
bool arbitree_draw(const struct arbitree_host *host, const char *json);

// Reads the files again. It fails if one has an error or a new warning, and then none is taken.
bool arbitree_reload(const struct arbitree_host *host);

// Writes the seconds that the option `record_last` keeps.
bool arbitree_write_recording(const struct arbitree_host *host, const char *path);

// Reads a path once, for the functions that take no JSON.
const struct arbitree_path *arbitree_resolve(const char *path);

// A result of the latest tick, as JSON. `path` starts with `commands`, `status`, `board`, `trace` or `severity`, which are
// the agent's, or with `health`, `agents`, `trouble` or `address`. It may go on into that, as in `commands.0.speed`. What is
// not there is `null`. `health.ok` sums up all agents. `trouble` says why a reload or the recording failed.
const char *arbitree_json(const struct arbitree_host *host,
                          size_t agent,
                          const char *path);

// As arbitree_json(), for a string, without its quotes.
const char *arbitree_text(const struct arbitree_host *host, size_t agent, const char *path);

// As arbitree_json(), for a number. True is 1 and false is 0.
double arbitree_number(const struct arbitree_host *host, size_t agent, const char *path);

// As arbitree_json(), into data of the type `holds`. A member of a struct becomes zero if the value lacks that field. A
// field that the struct lacks is an error.
bool arbitree_get(const struct arbitree_host *host,
                  size_t agent,
                  const struct arbitree_path *path,
                  const struct arbitree_type *holds,
                  void *data);

// How many commands the agent's latest tick has given. It is 0 if that tick has failed.
size_t arbitree_command_count(const struct arbitree_host *host, size_t agent);

// One of those commands, as arbitree_get() would give it.
bool arbitree_command(const struct arbitree_host *host,
                      size_t agent,
                      size_t index,
                      const struct arbitree_type *holds,
                      void *data);

// Writes an agent's blackboard between ticks.
bool arbitree_set(const struct arbitree_host *host,
                  size_t agent,
                  const char *key,
                  const char *json);

// As arbitree_set(), with a path such as `board.goal`, and data of the type `holds`.
bool arbitree_put(const struct arbitree_host *host,
                  size_t agent,
                  const struct arbitree_path *path,
                  const struct arbitree_type *holds,
                  const void *data);

// `bool`
const struct arbitree_type *arbitree_type_bool(void);

// An integer of `size` bytes, as in `arbitree_type_int(sizeof(int), true)`.
const struct arbitree_type *arbitree_type_int(size_t size, bool is_signed);

// `float`
const struct arbitree_type *arbitree_type_float(void);

// `double`
const struct arbitree_type *arbitree_type_double(void);

// A `const char *` that is a string.
const struct arbitree_type *arbitree_type_text(void);

// A `const char *` that is any value as JSON.
const struct arbitree_type *arbitree_type_json(void);

// An enum of `size` bytes that counts from 0. The graph sees its values as these strings.
const struct arbitree_type *arbitree_type_choice(const char *const *names,
                                                 size_t count,
                                                 size_t size);

// An array of `length` items.
const struct arbitree_type *arbitree_type_array(const struct arbitree_type *item, size_t length);

// A struct of `size` bytes. The graph sees it as a map with these fields, and no others.
const struct arbitree_type *arbitree_type_struct(const struct arbitree_field *fields,
                                                 size_t count,
                                                 size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ARBITREE_H */
