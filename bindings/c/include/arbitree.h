// Arbitree graphs inside a program in C or C++. This file is generated from the crate beside it.
//
// - Text is UTF-8 and ends in a zero. The library copies what you pass.
// - A function that fails returns false, NULL or NaN, and arbitree_error() says why.
// - You free a host with arbitree_close(), and nothing else. Text from a host is valid until its next tick, and
//   text from a call until the callback returns.
// - Any thread may use a host, one at a time. No exception or longjmp may leave a callback.

#ifndef ARBITREE_H
#define ARBITREE_H

#include <stdbool.h>
#include <stddef.h>

// A graph with its agents.
typedef struct arbitree_host arbitree_host;

// One call of a leaf. It is valid until the callback returns.
typedef struct arbitree_call arbitree_call;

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

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's latest failed call has failed. It is valid until the next one fails.
const char *arbitree_error(void);

// Loads the graph at `path`. `options` is NULL, or a JSON object with any of `seed`, `roles`, `reload`, `serve`,
// `token`, `allow_control`, `record` and `trace`.
struct arbitree_host *arbitree_open(const char *path,
                                    const char *options,
                                    const struct arbitree_native *natives,
                                    size_t native_count);

// Ends the recording, stops serving, and frees the host. It fails from within a callback. NULL does no harm.
bool arbitree_close(struct arbitree_host *host);

// Decides for every agent. `observations` has JSON for each of them.
bool arbitree_tick(const struct arbitree_host *host, const char *const *observations, size_t count);

// A result of the latest tick, as JSON. `path` starts with `commands`, `status`, `board`, `trace`, `health`,
// `trouble` or `address`, and may go on into that, as in `commands.0.speed`. What is not there is `null`.
// `health` is that of all agents, and `health.ok` sums it up. `trouble` says why a reload or the recording failed.
const char *arbitree_json(const struct arbitree_host *host,
                          size_t agent,
                          const char *path);

// As arbitree_json(), for a string, without its quotes.
const char *arbitree_text(const struct arbitree_host *host, size_t agent, const char *path);

// As arbitree_json(), for a number. True is 1 and false is 0.
double arbitree_number(const struct arbitree_host *host, size_t agent, const char *path);

// Writes an agent's blackboard between ticks.
bool arbitree_set(const struct arbitree_host *host,
                  size_t agent,
                  const char *key,
                  const char *json);

// Sets a figure for the editor to show and plot.
bool arbitree_metric(const struct arbitree_host *host, const char *name, double number);

// Sets the picture for the next ticks. `json` is a drawing, as a simulator sends one.
bool arbitree_draw(const struct arbitree_host *host, const char *json);

// Reads the files again. It fails if one has an error, and that one stays as it was.
bool arbitree_reload(const struct arbitree_host *host);

// What the leaf sees, as JSON. `path` starts with `world`, `params`, `board.KEY`, `node`, `agent`, `tick`, `time` or
// `children`, or with an argument of the function: `command`, `active` or `last`. What is not there is `null`.
// If a read fails, so does the leaf, so read a field that may be missing with this function.
const char *arbitree_call_json(struct arbitree_call *call,
                               const char *path);

// As arbitree_call_json(), for a string, without its quotes.
const char *arbitree_call_text(struct arbitree_call *call, const char *path);

// As arbitree_call_json(), for a number. True is 1 and false is 0.
double arbitree_call_number(struct arbitree_call *call, const char *path);

// Gives the function's answer: what a script would return, as JSON. A status needs its quotes: "\"running\"".
bool arbitree_call_return(struct arbitree_call *call,
                          const char *json);

// Makes the call an error, which costs the leaf's option this tick.
void arbitree_call_fail(struct arbitree_call *call, const char *message);

// Adds a command. If this, arbitree_call_set() or arbitree_call_return() fails, so does the leaf.
bool arbitree_call_emit(struct arbitree_call *call, const char *json);

// Writes the blackboard. It is undone if the option loses.
bool arbitree_call_set(struct arbitree_call *call, const char *key, const char *json);

// Explains the call's result in the debugger.
bool arbitree_call_note(struct arbitree_call *call, const char *note);

// A number from 0 to below 1, which the same seed gives again.
double arbitree_call_random(struct arbitree_call *call);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ARBITREE_H */
